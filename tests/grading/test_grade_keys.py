"""The keys setup, subset and given, the argument design, and what --check warns of."""

import io

import numpy as np
import pandas as pd
import pytest
from students import grade, needs_r, needs_sandbox, write

from slr.base.errors import InputError
from slr.grading.command import main
from slr.grading.output.record import edition_of
from slr.grading.questions.assignment import read_assignment
from slr.grading.questions.course_files import with_files
from slr.grading.questions.datasets import set_questions

Y = [2.3, 2.9, 4.4, 4.1, 6.2, 6.8, 6.1, 7.9, 7.2, 8.8, 8.1, 9.6]
Z = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
FILE = "x,y,z\n" + "".join(f"{x},{y},{z}\n" for x, y, z in zip(range(1, 13), Y, Z))
DATA = 'data = "d.csv"\n'
SLOPE = "[[task]]\npoints = { slope = 1 }\n"
R = 'd <- read.csv("d.csv")\n'
PY = 'import numpy as np, pandas as pd\nd = pd.read_csv("d.csv")\n'


def function(arguments, more="", points="slope = 1"):
    return f'[[task]]\nfunction = "f"\narguments = {arguments}\npoints = {{ {points} }}\n{more}\n'


def assignment(folder, text, data=FILE):
    write(folder, {"hw.toml": text, "d.csv": data, "load.R": R, "load.py": PY})
    return read_assignment(folder / "hw.toml")


def questions(folder, text, data=FILE):
    return set_questions(assignment(folder, text, data))


def scores(folder, text, submissions, beside=None):
    write(folder, {"d.csv": FILE, **(beside or {})})
    return {name: float(row["score"]) for name, row in grade(folder, text, submissions).items()}


CONDITIONS = {
    "z > 2": lambda d: d.z > 2,
    "y < 8": lambda d: d.y < 8,
    "y > 4 & z != 9": lambda d: (d.y > 4) & (d.z != 9),
    "y > 0.8 * x": lambda d: d.y > 0.8 * d.x,
    "y > mean(y)": lambda d: d.y > d.y.mean(),
    "abs(y - mean(y)) < sd(y)": lambda d: abs(d.y - d.y.mean()) < d.y.std(),
}


@pytest.mark.parametrize("subset", CONDITIONS)
def test_a_subset_is_the_same_rows_in_every_copy(tmp_path, subset):
    task = function(["x", "y", "X", "design", "z"])
    (asked,) = questions(tmp_path, f'{DATA}subset = "{subset}"\n{task}')
    rows, slopes = CONDITIONS[subset](pd.read_csv(io.StringIO(FILE))), []
    for run, slope in zip(asked.job["runs"], asked.examiner.expected("slope"), strict=True):
        whole = pd.read_csv(io.StringIO(run["csv"]))
        assert CONDITIONS[subset](whole).equals(rows)
        part = whole[rows]
        wanted = part.x, part.y, part[["x"]], np.c_[np.ones(len(part)), part.x], part.z
        for given, right in zip(run["arguments"], wanted, strict=True):
            np.testing.assert_allclose(given, right)
        np.testing.assert_allclose(slope, np.polyfit(part.x, part.y, 1)[0])
        slopes.append(slope[0])
    assert [abs(slope / slopes[0] - 1) > 0.05 for slope in slopes] == [False, True, True]


def test_with_a_subset_every_file_is_whole(tmp_path):
    data = FILE + "13,,7\n14,0,1\nNA,3,8\n"
    (asked,) = questions(
        tmp_path, DATA + 'formula = "log(y) ~ x"\nsubset = "z > 2"\n' + SLOPE, data
    )
    for run in with_files(asked.task, asked.job["runs"], tmp_path):
        own, clean = (pd.read_csv(run["files"][name]) for name in ("d.csv", "data.csv"))
        assert len(own) == 15 and own.equals(clean)
        assert "\n13,,7\n" in (tmp_path / run["files"]["d.csv"]).read_text()


def test_terms_are_worked_out_before_the_subset_as_in_lm(tmp_path):
    (asked,) = questions(tmp_path, DATA + 'formula = "y ~ scale(x)"\nsubset = "z > 2"\n' + SLOPE)
    d = pd.read_csv(io.StringIO(FILE))
    slope = np.polyfit(d.x[d.z > 2], d.y[d.z > 2], 1)[0] * d.x.std()
    np.testing.assert_allclose(next(asked.examiner.expected("slope")), slope)


def test_given_values_and_the_design_matrix(tmp_path):
    top = DATA + 'formula = "y ~ log(x)"\ngiven = { theta = [1, 2], steps = 5, alpha = 0.1 }\n'
    (asked,) = questions(tmp_path, top + function(["design", "theta", "steps", "alpha"]))
    design, *given = asked.job["runs"][0]["arguments"]
    np.testing.assert_allclose(design, np.c_[np.ones(12), np.log(range(1, 13))])
    assert repr(given) == "[[1.0, 2.0], 5, 0.1]"


REFUSED = {
    'subset = "x > 3"\n' + SLOPE: "generated data",
    DATA + 'subset = "x > 30"\n' + SLOPE: "leaves no rows",
    DATA + 'subset = "w > 3"\n' + SLOPE: "'w'",
    DATA + 'subset = "x * y == 2.3 | x * y == 5.8 | x * y == 31"\n' + SLOPE: "vary_data = false",
    'setup = "load.txt"\n' + SLOPE: r"\.py or an \.R",
    'setup = ["load.R", "more.r"]\n' + SLOPE: "both R",
    'setup = "absent.R"\n' + SLOPE: "no file",
    "setup = [1]\n" + SLOPE: "names in quotes",
    'setup = "load.R"\nsolution = "load.R"\n' + SLOPE: "can read 'setup'",
    "given = { k = 1 }\n" + SLOPE: "no function's 'arguments'",
    function(["x", "y"], "given = { k = 1 }"): "no function's 'arguments'",
    function(["x", "y"], "given = { x = [1, 2] }"): "slr supplies",
    function(["alpha"], "given = { alpha = 0.1 }", "slope_lower = 1"): "slr supplies",
}
for bad in "[]", "nan", '[1, "a"]', "[[1], [1, 2]]", "[[[1]]]", "{ csv = 1 }", "2020-01-01":
    REFUSED[function(["k"], f"given = {{ k = {bad} }}")] = "must be a finite number"


@pytest.mark.parametrize("text", REFUSED)
def test_what_cannot_be_meant_is_refused(tmp_path, text):
    with pytest.raises(InputError, match=REFUSED[text]):
        questions(tmp_path, text)


def test_a_tasks_setup_replaces_that_at_the_top(tmp_path):
    text = 'setup = ["load.R", "load.py"]\n' + SLOPE + SLOPE + 'setup = "load.R"\n'
    first, second = assignment(tmp_path, text).tasks
    assert [path.name for path in first.paths] == ["load.R", "load.py"]
    assert second.setup == (tmp_path / "load.R",)


@pytest.mark.parametrize("key", ['subset = "z > {}"', "given = {{ k = {} }}"])
def test_results_tell_assignments_apart_by_the_new_keys(tmp_path, key):
    texts = (DATA + function(["x", "y", "k"], key.format(value)) for value in (1, 2))
    one, other = (edition_of(assignment(tmp_path, text), tmp_path) for text in texts)
    assert one.marking != other.marking


def warnings(folder, capsys, text, beside=None):
    write(folder, {"hw.toml": text, "d.csv": FILE, **(beside or {})})
    assert main([str(folder / "hw.toml"), "--check"]) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "is_shared"),
    [
        (DATA + SLOPE + SLOPE, True),
        (SLOPE + SLOPE, True),
        (DATA + SLOPE + "[[task]]\npoints = { coefficients = 1 }\n", True),
        (DATA + SLOPE + SLOPE + 'subset = "z > 2"\n', False),
        (DATA + SLOPE + SLOPE + 'formula = "y ~ z"\n', False),
        (DATA + SLOPE + function(["x", "y"]), False),
    ],
)
def test_check_warns_of_a_shared_value(tmp_path, capsys, text, is_shared):
    assert ("share a true value" in warnings(tmp_path, capsys, text)) == is_shared


def test_check_warns_of_a_round_value(tmp_path, capsys):
    task = "[[task]]\npoints = { slope = 1, df_residual = 1 }\n"
    told = warnings(tmp_path, capsys, DATA + task)
    assert "'df_residual' is too round" in told and "'slope' is too round" not in told
    assert "too round" not in warnings(tmp_path, capsys, task)


@needs_sandbox
def test_check_looks_at_a_solutions_values(tmp_path, capsys):
    key = PY + "n_large = (d.z > 7).sum()\nrise = slope = np.polyfit(d.x, d.y, 1)[0]\n"
    text = DATA + 'solution = "key.py"\n' + SLOPE + "[[task]]\npoints = { n_large = 1, rise = 1 }\n"
    told = warnings(tmp_path, capsys, text, {"key.py": key})
    assert "'n_large' is too round" in told and "'rise' of the second share" in told


@needs_sandbox
@needs_r
def test_setup_runs_first_and_gives_no_answers(tmp_path):
    beside = {"load.R": R, "load.py": PY + "slope = np.polyfit(d.x, d.y, 1)[0]\n"}
    work = {"r.R": "summary(lm(y ~ x, d))\n", "idle.py": "print(len(d))\n"}
    work |= {"python.py": "print('slope:', np.polyfit(d.x, d.y, 1)[0])\n"}
    text = DATA + 'setup = ["load.R", "load.py"]\n' + SLOPE
    assert scores(tmp_path, text, work, beside) == {"r": 1, "python": 1, "idle": 0}


@needs_sandbox
@needs_r
def test_tasks_with_their_own_rows_and_formulas_on_one_file(tmp_path):
    text = DATA + 'subset = "z > 2"\n' + SLOPE + SLOPE + 'subset = "y < 8"\n'
    text += SLOPE + 'subset = ""\nformula = "z ~ x"\n'
    last = "summary(lm(z ~ x, d))\n"
    right = "summary(lm(y ~ x, d[d$z > 2, ]))\nsummary(lm(y ~ x, d, subset = y < 8))\n" + last
    work = {"right.R": R + right, "whole.R": R + "summary(lm(y ~ x, d))\n" + last}
    assert scores(tmp_path, text, work) == {"right": 3, "whole": 1}


@needs_sandbox
@needs_r
def test_given_values_reach_both_languages(tmp_path):
    given = 'given = { theta = [1, 2], half = true, loss = "square", A = [[1, 2], [0, 1]] }'
    arguments = ["design", "y", "theta", "half", "loss", "A"]
    text = 'solution = "key.py"\n' + function(arguments, given, "cost = 1")
    key = "def f(X, y, theta, half, loss, A):\n    assert half is True and loss == 'square'\n"
    key += "    return ((X @ A @ theta - y) ** 2).mean() / 2\n"
    code = "f <- function(X, y, theta, half, loss, A) {\n"
    code += '  stopifnot(isTRUE(half), loss == "square")\n  mean((X %*% A %*% theta - y)^2) / 2 }\n'
    work = {"right.R": code, "double.R": code.replace(" / 2", "")}
    assert scores(tmp_path, text, work, {"key.py": key}) == {"right": 1, "double": 0}


@needs_sandbox
@needs_r
def test_one_wrong_divisor_costs_once(tmp_path):
    task = function(["formula", "data"], points="std_errors = 1, p_values = 1")
    code = "f <- function(f, d) { m <- lm(f, d); k <- nobs(m) - 2\n"
    code += "  s <- sqrt(diag(summary(m)$cov.unscaled) * deviance(m) / k)\n"
    code += "  list(std_errors = s, p_values = 2 * pt(-abs(coef(m) / s), k)) }\n"
    assert scores(tmp_path, 'formula = "y ~ a + b"\n' + task, {"s.R": code}) == {"s": 1}
