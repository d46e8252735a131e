"""What the harnesses record of a student's code, and how that code finds the course's files."""

import json
import math
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from students import needs_r, needs_sandbox, write

from slr.grading.handed_in.submissions import collect_one
from slr.grading.questions.assignment import read_assignment
from slr.grading.questions.datasets import set_questions
from slr.grading.running import sandbox
from slr.grading.running.machine import Machine, MachineFault
from slr.grading.running.records import Named

pytestmark = needs_sandbox

WEIGHTS = [115, 117, 120, 123, 126, 129, 132, 135, 139, 142, 146, 150, 154, 159, 164]
WOMEN = "height,weight\n" + "".join(f"{58 + i},{w}\n" for i, w in enumerate(WEIGHTS))
SCRIPT = 'data = "women.csv"\nformula = "weight ~ height"\n[[task]]\npoints = { slope = 1 }\n'
LINE = pytest.approx([-87.5166666666667, 3.45])  # R's, for its data set `women`
SLOPE_P = pytest.approx(1.09097295e-14, rel=1e-6, abs=0)


def r_has(package):
    has = (
        shutil.which("Rscript")
        and not subprocess.run(
            ["Rscript", "-e", f"quit(status = !nzchar(system.file(package = '{package}')))"]
        ).returncode
    )
    return pytest.mark.skipif(not has, reason=f"R's {package} is not installed")


def notebook(*cells, kernel="python3"):
    cells = [{"cell_type": "code", "source": cell} for cell in cells]
    return json.dumps({"metadata": {"kernelspec": {"name": kernel}}, "cells": cells})


def attempts(tmp_path, files, task=SCRIPT, beside=None):
    """What the first of the files does with each task."""
    write(tmp_path, {"hw.toml": task, "women.csv": WOMEN} | (beside or {}))
    write(tmp_path / "in", files)
    assignment, submission = read_assignment(tmp_path / "hw.toml"), collect_one(tmp_path / "in")
    [program] = [each for each in submission.programs if each.file == next(iter(files))]
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(assignment, [submission], Path(folder), [tmp_path], None)
        return machine.run(program, [question.job for question in set_questions(assignment)])


def attempt_of(*arguments, **options):
    [attempt] = attempts(*arguments, **options)
    return attempt


def runs(*arguments, **options):
    attempt = attempt_of(*arguments, **options)
    assert not attempt.syntax_errors + attempt.loading + attempt.errors
    return attempt.runs


def output(run):
    """Each piece's place, and its text or value."""
    return [piece for step in run.steps for piece in step.output]


def shown(run):
    return [value for _, value in output(run) if not isinstance(value, str)]


def text(run):
    return "".join(value for _, value in output(run) if isinstance(value, str))


def models(run):
    return [model for step in run.steps for model in step.models]


def assigned(run):
    return {name: value for step in run.steps for name, value in step.assigned.items()}


def numbers(model):
    return {key: values.tolist() for key, values in model.numbers.items()}


PY_FIT = """import pandas as pd, statsmodels.formula.api as smf
fit = smf.ols("weight ~ height", pd.read_csv("women.csv")).fit()
"""


def test_python_summaries_are_values_however_they_are_shown(tmp_path):
    ways = [
        "print(fit.summary())",
        "print(fit.summary().tables[1])",
        "print(f'{fit.summary()}')",
        "print(fit.summary().as_text())",
        "def main():\n    for _ in [1]: display(fit.summary2())\nmain()",
        "fit.summary()",
    ]
    run = runs(tmp_path, {"a.py": PY_FIT + "\n".join(ways)})[0]
    assert len(shown(run)) == len(ways) and not text(run).strip()
    for model in shown(run):
        assert (model.response, model.terms) == ("weight", ["(Intercept)", "height"])
        assert numbers(model)["coefficients"] == LINE
        assert numbers(model)["p_values"][1] == SLOPE_P
    assert numbers(assigned(run)["fit"]) == {"coefficients": LINE}


def test_python_steps(tmp_path):
    code = PY_FIT + "b = fit.params['height'] * -2.5\nprint('Slope:', 3.45)\nfound = {}\n"
    code += "found['b'] = 1\nprint(fit.conf_int())\n"
    *_, product, sentence, _, stored, table, _ = runs(tmp_path, {"a.py": code})[0].steps
    assert (product.place, product.literals) == ("line 3", {2.5})
    assert "fit" in product.uses and "b" not in product.uses
    assert product.assigned == {"b": pytest.approx(-8.625)}
    assert sentence.output == [("line 4", "Slope: 3.45\n")] and sentence.literals == {3.45}
    assert stored.assigned == {"found": Named(["b"], [1])}
    assert table.output[0][1].rows == ["Intercept", "height"]


def test_an_estimator_is_recorded_when_it_is_fitted(tmp_path):
    pytest.importorskip("sklearn")
    code = "import pandas as pd\nfrom sklearn.linear_model import LinearRegression\n"
    code += "d = pd.read_csv('women.csv')\nm = LinearRegression()\nm.fit(d[['height']], d.weight)\n"
    assert numbers(assigned(runs(tmp_path, {"a.py": code})[0])["m"])["coefficients"] == LINE


@needs_r
def test_r_steps(tmp_path):
    code = """m <- lm(weight ~ height, women)
    main <- function() for (i in 1) { print(summary(m)); k <<- 2 }
    main()
    (b <- coef(m) * -2.5)
    anova(m)
    pander::pander(data.frame(term = c("a", "b"), estimate = 1:2))
    str(women); warning("odd"); View(women); utils::install.packages("x")
    cat("Slope:", 3.45, "\\n"); sprintf("n = %d", nrow(women))
    """
    [run] = runs(tmp_path, {"a.R": code})  # it opens no file, so there are no altered copies
    summary, product, anova, tidy = shown(run)
    assert numbers(summary)["coefficients"] == LINE and not run.is_data_opened
    assert numbers(summary)["p_values"][1] == SLOPE_P
    assert numbers(assigned(run)["m"]) == {"coefficients": LINE}
    assert run.steps[2].assigned == {"k": 2} and run.steps[2].uses == ["main"]
    step = run.steps[3]
    assert (step.place, step.uses, step.literals) == ("line 4", ["coef", "m"], {2.5})
    assert step.assigned == {"b": product} and product.names == ["(Intercept)", "height"]
    assert anova.rows == ["height", "Residuals"] and math.isnan(anova.cells[1, 3])
    assert (tidy.rows, tidy.columns, tidy.cells.tolist()) == (["a", "b"], ["estimate"], [[1], [2]])
    assert text(run) == "Slope: 3.45 \nn = 15\n"


@pytest.mark.parametrize(
    "name, code",
    [
        (
            "a.py",
            "def f():\n    print('a:', 1.5)\n    print('b:', [2, 3], end='')\n    no\n\nf()\n4",
        ),
        pytest.param(
            "a.R",
            "f <- function() {\n cat('a: 1.5\\n')\n cat('b: '); print(2:3)\n no\n}\nf()\n4",
            marks=needs_r,
        ),
    ],
)
def test_output_is_in_order_with_the_line_that_printed_it(tmp_path, name, code):
    [run] = attempt_of(tmp_path, {name: code}).runs
    pieces = [("line 2", "a: 1.5\n"), ("line 3", "b: "), ("line 3", [2, 3]), ("line 7", 4)]
    assert output(run) == pieces
    assert [bool(step.errors) for step in run.steps] == [False, True, False, False]
    assert run.errors[0].startswith("line 4: ")


@pytest.mark.parametrize(
    "name, code",
    [
        ("a.py", "for i in range(3000):\n    print('x' * 50)\n    print(i)"),
        pytest.param(
            "a.R", "for (i in 0:2999) {\n cat(strrep('x', 50))\n print(i) }", marks=needs_r
        ),
    ],
)
def test_the_end_of_long_output_is_kept(tmp_path, name, code):
    [run] = runs(tmp_path, {name: code})
    assert shown(run) == list(range(2800, 3000)) and 25_000 < len(text(run)) <= 50_000


def test_python_models_are_recorded_and_a_bare_fit_shows_nothing(tmp_path):
    pytest.importorskip("sklearn")
    code = (
        PY_FIT
        + """from sklearn.linear_model import LinearRegression
d = pd.read_csv("women.csv")
def f():
    return LinearRegression().fit(d[["height"]], y=d.weight)
f()
print(fit, [smf.glm("weight ~ height", d).fit()])
for _ in range(30): f()
"""
    )
    run = runs(tmp_path, {"a.py": code})[0]
    assert shown(run) == [[None]] and len(models(run)) == 3 + 20
    about = [(model.place, model.formula or None) for model in models(run)[:3]]
    assert about == [("line 2", "weight ~ height"), ("line 6", None), ("line 8", "weight ~ height")]
    for model in models(run):
        assert (model.response, model.n, model.terms[1]) == ("weight", 15, "height")
        assert numbers(model) == {"coefficients": LINE}


@needs_r
def test_r_models_are_recorded_and_behave_as_ever(tmp_path):
    code = """f <- function(d) {
      w <- d$weight; coef(stats::lm(w ~ height, d))[2]
    }
    b <- f(women)
    m <- glm(weight ~ 1, data = women)
    a <- aov(weight ~ ., women); m <- update(m, . ~ . + height)
    deparse(m$call)
    for (i in 1:30) lm(weight ~ height, women)
    """
    [run] = runs(tmp_path, {"a.R": code})
    assert text(run) == "glm(formula = weight ~ height, data = women)\n"
    assert [(m.place, m.formula, m.n) for m in models(run)] == [
        ("line 2", "w ~ height", 15),
        ("line 5", "weight ~ 1", 15),
        *[("line 6", "weight ~ height", 15)] * 2,
        *[("line 8", "weight ~ height", 15)] * 20,
    ]
    assert numbers(models(run)[0]) == {"coefficients": LINE}


def check_totals(tmp_path, name, start, readers):
    """Each reader's total weight follows the altered copies."""
    found = runs(tmp_path, {name: start + "\n".join(readers)})
    for run, scale in zip(found, (1, 10, 100), strict=True):
        assert run.is_data_opened and shown(run) == [scale * sum(WEIGHTS)] * len(readers)


def test_python_finds_the_data(tmp_path):
    start = "import os, pathlib, urllib.request, numpy as np, pandas as pd, polars as pl\n"
    start += "from google.colab import drive, files\ndrive.mount('/content/drive')\n"
    start += "os.chdir('/Users/me')\ndef total(f): return pd.read_csv(f).weight.sum()\n"
    readers = [
        r"total('C:\Users\me\WOMEN.CSV')",
        "total(os.path.join('..', 'data', 'Women (1).csv'))",
        "total('https://course.invalid/women.csv?raw=true')",
        "total(pathlib.Path('~/hw/women.csv').expanduser().open())",
        "total(urllib.request.urlretrieve('http://course.invalid/women.csv', 'mine.txt')[0])",
        "total(__import__('io').BytesIO(files.upload()['Women (2).csv']))",
        "np.loadtxt('/content/women.csv', delimiter=',', skiprows=1)[:, 1].sum()",
        "np.genfromtxt('http://course.invalid/women.csv', delimiter=',')[1:, 1].sum()",
        "pl.read_csv('data/women.csv')['weight'].sum()",
    ]
    check_totals(tmp_path, "a.py", start, readers)


@needs_r
def test_r_finds_the_data(tmp_path):
    start = "setwd('~/hw'); library(here)\ntotal <- function(f) sum(read.csv(f)$weight)\n"
    readers = [
        r"total('C:\Users\me\WOMEN.CSV')",
        "total(file.path('..', 'data', 'Women (1).csv'))",
        "total(here::here('data', 'women.csv'))",
        "total('https://course.invalid/women.csv?raw=true')",
        "total(url('https://course.invalid/women.csv'))",
        "if (!file.exists('my')) download.file('http://c.invalid/women.csv', 'my'); total('my')",
        "sum(scan('a/women.csv', list(0, 0), sep = ',', skip = 1)[[2]])",
    ]
    check_totals(tmp_path, "a.R", start, readers)


@r_has("readr")
@r_has("data.table")
def test_r_packages_find_the_data(tmp_path):
    readers = [
        "sum(read_csv('https://course.invalid/Women.csv')$weight)",
        "sum(data.table::fread('~/women.csv')$weight)",
    ]
    check_totals(tmp_path, "a.R", "library(readr)\n", readers)


@needs_r
def test_a_binary_file_arrives_whole(tmp_path):
    subprocess.run(["Rscript", "-e", "k <- 7; save(k, file = 'k.RData')"], cwd=tmp_path, check=True)
    code = "load('more/K.rdata'); k; rm(k); load(url('http://course.invalid/k.RData')); k"
    [run] = runs(tmp_path, {"a.R": code}, 'files = ["k.RData"]\n' + SCRIPT)
    assert shown(run) == [7, 7]


def test_another_name_means_the_only_file_unless_that_is_named_too(tmp_path):
    check_totals(tmp_path, "a.py", "import pandas\n", ["pandas.read_csv('hw3.csv').weight.sum()"])
    attempt = attempt_of(tmp_path, {"a.py": "open('women.csv')\nopen('hw3.csv')"})
    assert attempt.errors[0] == "line 2: the file hw3.csv is missing"


@pytest.mark.parametrize("row", ['"{}";{};{}\r\n', "{}  {}  {}\n", '"{}, a",{},{}\n'])
def test_altered_copies_keep_the_layout(tmp_path, row):
    lines = [row.format("id", "height", "weight"), row.format("odd", "NA", 7)]
    lines += [row.format(f"r{i}", 58 + i, weight) for i, weight in enumerate(WEIGHTS)]
    saved = "# Women\n" + "".join(lines)
    code = "saved = open('women.csv', newline='').read()\nclean = open('data.csv').read()"
    first, second, _ = map(assigned, runs(tmp_path, {"a.py": code}, beside={"women.csv": saved}))
    assert first["saved"] == saved and "odd" not in first["clean"]
    weights = [line.rpartition(",")[2] for line in second["clean"].splitlines()[1:]]
    lines[2:] = [row.format(f"r{i}", 58 + i, weight) for i, weight in enumerate(weights)]
    assert second["saved"] == "# Women\n" + "".join(lines) != saved


def test_notebook_cells(tmp_path):
    cells = [
        "%matplotlib inline\n!pip install x\nhere = %pwd\nfiles = !ls\n1\n2",
        "%%writefile three.py\nimport json\nthree = 3",
        "\n%%time\nfrom three import three\nthree",
        "import slr, plotnine.themes\nslr.check({}, 'y ~ x', {})\n%time four = 4\nfour",
        "%%bash\nexit 1",
    ]
    result = attempt_of(tmp_path, {"a.ipynb": notebook(*cells)})
    [run] = result.runs
    places = {value: place for place, value in output(run)}
    assert places == {2: "cell 1, line 6", 3: "cell 3, line 4", 4: "cell 4, line 4"}
    assert not run.errors and "json" in result.names


DOCUMENT = """---
title: Homework
---
```{r setup, fig.cap = paste('a', later)}
# never eval=FALSE
later <- FALSE
knitr::kable(1)
```
```{r draft, eval=F}
2
```
```{r}
#| eval: false
3
```
```{r, eval=later}
4
```
```{r setup}
#| echo: false

<<draft>>
5
```
```{python}
6
```
It is done. The slope
is `r 3 + 0.45` or so. Also `{r} 7`.
"""


@r_has("knitr")
def test_r_markdown(tmp_path):
    [run] = runs(tmp_path, {"a.qmd": DOCUMENT})
    assert [(at, x.strip(". \n") if isinstance(x, str) else x) for at, x in output(run)] == [
        ("line 7", 1),
        ("line 22", 2),
        ("line 23", 5),
        ("line 29", "The slope is 3.45 or so"),
        ("line 29", "Also 7"),
    ]


def chunk(header, code=""):
    return f"```{{{header}}}\n{code}\n```\n"


@r_has("knitr")
def test_a_document_runs_as_knitr_runs_it(tmp_path):
    parts = [
        "---\nparams:\n  file: women.csv\n  k: {value: 2}\n---\n",
        chunk("r", "rm(list = ls()); sum(read.csv(params$file)$height) * params$k"),  # line 7
        chunk("r, child = 'parts/kid.Rmd'"),
        chunk("r, file = 'four.R'"),  # line 12
        chunk("r, cache = TRUE, dev = 'tikz'", "knitr::read_chunk('parts.R')"),
        chunk("r five"),  # line 18
        chunk("r, ref.label = 'last'"),  # line 21
        "````{verbatim}\n" + chunk("r", "0") + "````\n",
        "`r k <- 7`\n\n{{< include more.qmd >}}\n",
        chunk("r", "knitr::opts_chunk$set(eval = FALSE)"),
        chunk("r last", "6"),
        chunk("r", "lm(0)"),
        chunk("r, eval = TRUE", "knitr::knit_exit()"),
        chunk("r, eval = TRUE", "0"),
    ]
    files = {"a.Rmd": "".join(parts), "parts/kid.Rmd": "---\ntitle: A\n---\n" + chunk("r", "3")}
    files |= {"four.R": "4", "parts.R": "## ---- five\n5", "more.qmd": chunk("r", "abs(k)")}
    result = attempt_of(tmp_path, files)
    assert "abs" in result.names and "lm" not in result.names
    assert len(result.runs) == 3
    for run in result.runs:
        assert not run.errors
        assert [piece for piece in output(run) if str(piece[1]).strip()] == [
            ("line 7", 1950),
            ("kid.Rmd, line 5", 3),
            ("line 12", 4),
            ("line 18", 5),
            ("line 21", 6),
            ("more.qmd, line 2", 7),
        ]


@r_has("knitr")
def test_a_bad_chunk_costs_only_itself(tmp_path):
    bad = [chunk("r, a = (", "0"), chunk("r, eval = unknown", "0"), chunk("r, child = 'no.Rmd'")]
    bad += [chunk("r, file = 'no.R'"), chunk("r", "not R("), "`r (`\n", chunk("r", "stop('x')")]
    good = chunk("r", "1")
    files = {"a.Rmd": good.join([*bad, chunk("r, child = 'b.Rmd'")]), "b.Rmd": bad[0] + good}
    result = attempt_of(tmp_path, files)
    [run] = result.runs
    assert shown(run) == [1] * 8 and result.syntax_errors[0].startswith("line 26: syntax error")
    assert all(step.place and len(step.errors) == 1 for step in run.steps if step.errors)
    assert run.errors[2:4] == [
        "line 13: the file no.Rmd is missing",
        "line 19: the file no.R is missing",
    ]


def test_magics_keep_their_values(tmp_path):
    cells = ["%pylab inline", "a, b = %time polyfit([0, 1], [1, 3], 1)\nc = %time np.sqrt(a + 7)"]
    cells += ["from IPython.display import *\ndisplay(Latex(f'{c:.0f}'))\nMarkdown(f'b: {b:.0f}')"]
    [run] = runs(tmp_path, {"a.ipynb": notebook(*cells)})
    assert output(run) == [("cell 3, line 2", "3\n"), ("cell 3, line 3", "b: 1\n")]


def test_what_python_logs_is_read_but_not_a_packages_warnings(tmp_path):
    code = """import logging, sys, numpy as np; open("women.csv")
log = logging.getLogger("hw"); log.addHandler(logging.StreamHandler())
log.warning("a: %.1f", 1)
print("b:", 2, file=sys.stderr); _ = sys.stderr.write("c")
_ = np.log(np.zeros(1)), np.mean([])
"""
    for run in runs(tmp_path, {"a.py": code}):
        assert text(run) == "a: 1.0\nb: 2\nc"


@needs_r
def test_what_r_writes_to_stderr_is_read(tmp_path):
    code = "message('a'); cat('b\\n', file = stderr()); writeLines('c', stderr())\n"
    code += "write('d', stderr()); write('e', ''); write('f', 'file'); x <- log(-1)"
    assert text(runs(tmp_path, {"a.R": code})[0]) == "a\nb\nc\nd\ne\n"


@pytest.mark.parametrize(
    "code, name",
    [
        ("from pylab import *\nf = lambda: polyfit(1)", "numpy.polyfit"),
        ("import matplotlib.pylab as p\nf = lambda: p.lstsq(1)", "numpy.linalg.lstsq"),
        ("from numpy import *\nf = linalg.lstsq", "numpy.linalg.lstsq"),
        ("from numpy import *\ncov = cov([1, 2]); polyfit = 1", "numpy.cov"),
    ],
)
def test_names_behind_a_star(tmp_path, code, name):
    names = attempt_of(tmp_path, {"a.py": code}).names
    assert name in names and ("numpy.polyfit" in names) == (name == "numpy.polyfit")


@needs_r
def test_r_functions_that_are_passed_on_are_used(tmp_path):
    code = """f <- function(by = nls, var) {
      lapply(l, lm); sapply(l, FUN = "glm"); g <- aov; do.call(lm.fit, l); Map(stats::cor, l)
      ?lsfit; geom_smooth(method = loess); d$sd; y ~ cov; median <- 1; c(median, var, fitted.lm)
    }"""
    names = attempt_of(tmp_path, {"a.R": code}).names
    assert names >= {"nls", "lm", "glm", "aov", "lm.fit", "stats::cor"}
    assert not names & {"lsfit", "loess", "sd", "cov", "median", "var", "fitted.lm"}


SETUP = 'setup = ["load.R", "load.py"]\n' + SCRIPT
LOAD = {
    "load.R": "women <- Boston <- read.csv('women.csv'); print(lm(weight ~ height, women))\n"
    "fit <- function(x, y) 0",
    "load.py": PY_FIT + "women = pd.read_csv('women.csv'); print(1)\ndef fit(x, y): return 0",
}
R_TOTAL = "rm(list = ls()); attach(list(Boston = 0))\nf <- function(...) sum(Boston$weight)\n"
TOTALS = [
    ("a.py", "def f(*_): return women.weight.sum()\n"),
    pytest.param("a.R", R_TOTAL, marks=needs_r),
]


@pytest.mark.parametrize("name, code", TOTALS)
def test_setup_runs_before_a_script_and_gives_no_answers(tmp_path, name, code):
    result = attempt_of(tmp_path, {name: code + "f()"}, SETUP, LOAD)
    assert not {"lm", "statsmodels.formula.api"} & result.names
    for run, scale in zip(result.runs, (1, 10, 100), strict=True):
        assert [value for _, value in output(run)] == [scale * sum(WEIGHTS)]
        assert list(assigned(run)) == ["f"] and not models(run)


@pytest.mark.parametrize("name, code", TOTALS)
def test_setup_runs_before_each_call_of_a_function(tmp_path, name, code):
    task = SETUP + 'function = "f"\n[[task]]\nfunction = "fit"\npoints = { slope = 1 }\n'
    mine, setups = attempts(tmp_path, {name: code}, task, LOAD)
    totals = [run.returned for run in mine.runs]
    assert totals[0] == sum(WEIGHTS) and len(set(totals)) > 1 and not setups.found
    assert not any(output(run) or models(run) for run in mine.runs)


@pytest.mark.parametrize("suffix", ["py", pytest.param("R", marks=needs_r)])
def test_an_error_in_the_setup_is_not_the_students(tmp_path, suffix):
    with pytest.raises(MachineFault, match=rf"setup fails \(load.{suffix}, line 2: .*unknown"):
        attempt_of(tmp_path, {f"a.{suffix}": "1"}, SETUP, LOAD | {f"load.{suffix}": "1\nunknown"})


@pytest.mark.parametrize(
    "name, start, readers",
    [
        ("a.py", "import numpy, pandas", ["open", "numpy.loadtxt", "pandas.read_csv"]),
        pytest.param("a.R", "", ["read.csv", "load", "readRDS", "source"], marks=needs_r),
        pytest.param("a.R", "", ["readr::read_csv"], marks=r_has("readr")),
        pytest.param("a.R", "", ["data.table::fread"], marks=r_has("data.table")),
    ],
)
def test_a_missing_file_is_named(tmp_path, name, start, readers):
    lines = [start, *(f"{reader}('hw/Cars.txt')" for reader in readers)]
    attempt = attempt_of(tmp_path, {name: "\n".join(lines)})
    wanted = [f"line {i + 2}: the file Cars.txt is missing" for i in range(len(readers))]
    assert attempt.errors == wanted


def test_quarto_in_python(tmp_path):
    document = "Text\n```{python}\n#| eval: false\n1\n```\n```{python}\n2\n```\n"
    assert output(runs(tmp_path, {"a.qmd": document})[0]) == [("line 7", 2)]


@needs_r
@pytest.mark.parametrize(
    "book", [notebook("x <- 1\nx", kernel="ir"), notebook("%load_ext rpy2", "%%R\n(x <- 1)")]
)
def test_colab_in_r(tmp_path, book):
    assert shown(runs(tmp_path, {"a.ipynb": book})[0]) == [1]


def method(tmp_path, files, arguments='["x", "y"]'):
    task = SCRIPT + f'function = "fit"\narguments = {arguments}\n'
    return runs(tmp_path, files, task)[0].returned


@pytest.mark.parametrize("x", ["x", "x[:, 0]"])
def test_a_class_with_fit(tmp_path, x):
    code = "import numpy as np\nclass Scaler:\n    def fit(self, x): pass\n"
    code += f"class Line:\n    def fit(self, x, y): self.b, self.a = np.polyfit({x}, y, 1)\n"
    assert method(tmp_path, {"a.py": code}) == Named(["a", "b"], LINE)


@needs_r
def test_a_reference_class_with_fit(tmp_path):
    code = "Line <- setRefClass('Line', fields = list(b = 'numeric'), methods = list(\n"
    code += "  fit = function(x, y) { b <<- cov(x, y) / var(x) }))"
    value = method(tmp_path, {"a.R": code})
    assert (value.names, value.values) == (["b"], [pytest.approx(3.45)])


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.py": "from lib import fit",
            "lib/__init__.py": "from .line import fit",
            "lib/line.py": "def fit(x, y): return 1",
        },
        pytest.param(
            {"a.R": "source('~/hw/R/line.R')", "R/line.R": "fit <- function(x, y) 1"}, marks=needs_r
        ),
    ],
)
def test_helpers_in_subfolders(tmp_path, files):
    assert method(tmp_path, files) == 1


@pytest.mark.parametrize(
    "name, code",
    [
        ("a.py", "def fit(x, y):\n    b = 1\n    return mlb11\n"),
        pytest.param("a.R", "fit <- function(x, y) {\n  b <- 1\n  mean(mlb11)\n}", marks=needs_r),
    ],
)
def test_an_error_has_the_students_line(tmp_path, name, code):
    attempt = attempt_of(tmp_path, {name: code}, SCRIPT + 'function = "fit"\n')
    assert attempt.errors[0].startswith("line 3: ") and "mlb11" in attempt.errors[0]


@needs_r
@pytest.mark.parametrize(
    "code",
    [
        "a <- c(1,\n  2)\nSales = 13 + 0.5 Price, isn't it?\nsum(a)\n",
        "> a <- c(1,\n+ 2)\n7\n> sum(a)\n[1] 3\n",
    ],
)
def test_r_that_runs_only_a_line_at_a_time(tmp_path, code):
    result = attempt_of(tmp_path, {"a.R": code})
    assert output(result.runs[0]) == [("line 4", 3)]
    assert "syntax error" in result.syntax_errors[0]


def test_private_attributes_hold_answers_too(tmp_path):
    code = "class Line:\n    def fit(self, x, y):\n        self._slope = 2\n        return self\n"
    assert method(tmp_path, {"a.py": code}).names == ["_slope"]


def test_the_argument_data_is_clean_whatever_the_file_is_called(tmp_path):
    task = SCRIPT.replace("women.csv", "data.csv") + 'function = "f"\narguments = ["data"]\n'
    beside = {"data.csv": WOMEN.replace(",", ";") + "NA;7\n"}
    found = runs(tmp_path, {"a.py": "def f(d): return d.weight.sum()"}, task, beside)
    assert found[0].returned == sum(WEIGHTS)


def test_a_python_without_packages(tmp_path, monkeypatch):
    python = sandbox.python()
    bare = replace(python, command=[*python.command, "-S", "-E"])
    monkeypatch.setattr(sandbox, "python", lambda: bare)
    plots = "import matplotlib.pyplot as plt\ndef main():\n    _, ax = plt.subplots()\n"
    plots += "    ax.plot([1])\n    print(1)\nmain()"
    assert shown(runs(tmp_path / "plain", {"a.ipynb": notebook(plots)})[0]) == [1]
    with pytest.raises(MachineFault, match=r"IPython is not installed.*ipython"):
        attempt_of(tmp_path / "magic", {"a.ipynb": notebook("%matplotlib inline")})


@needs_r
def test_print_is_recorded_behind_a_packages_own(tmp_path):
    code = "attach(list(print = base::print), name = 'masking')\nfor (i in 1:2) print(i)"
    assert shown(runs(tmp_path, {"a.R": code})[0]) == [1, 2]


@pytest.mark.parametrize(
    "name, code",
    [
        ("a.py", "import sys; open('women.csv')\nlen(sys.stdin.read())"),
        pytest.param(
            "a.R",
            "d <- read.csv('women.csv'); closeAllConnections()\nlength(readLines('stdin'))",
            marks=needs_r,
        ),
    ],
)
def test_standard_input_is_empty_in_every_run(tmp_path, name, code):
    assert [shown(run) for run in runs(tmp_path, {name: code})] == [[0]] * 3


@r_has("knitr")
def test_numbers_count_as_written_in_text_and_not_in_comments(tmp_path):
    code = "f <- function() {  # it's 7.5\n  cat('#\\t1.5', -2e3)  # or 8.5\n}"
    [run] = runs(tmp_path, {"a.Rmd": chunk("r", code) + "## It's `r 3.5`\n"})
    assert [step.literals for step in run.steps] == [{1.5, 2000}, {3.5}, set()]
