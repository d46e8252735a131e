"""Right work earns full marks in any ordinary shape, and wrong work is read as it was meant."""

import json

import pytest
from students import HOMEWORK, RIGHT, SCRIPT, SIX, brief, grade, needs_r, needs_sandbox

pytestmark = needs_sandbox

UNPACK = "b0, b1, se, p, lo, hi = six(x, y, x_new)"
READ = "import numpy as np\nx, y = np.loadtxt('data.csv', delimiter=',', skiprows=1).T\n"
R_FIT = """
fit <- lm(y ~ x); table <- summary(fit)$coefficients; b <- coef(fit)
band <- predict(fit, data.frame(x = x_new), interval = "prediction")
"""
R_READ = "rm(list = ls())\nd <- read.csv('data.csv'); x <- d$x; y <- d$y; x_new <- 9" + R_FIT


def returning(value, top=""):
    return f"{top}\n{SIX}\ndef regress(x, y, x_new):\n    {UNPACK}\n    return {value}\n"


def r_returning(value):
    return f"rm(list = ls())\nregress <- function(x, y, x_new) {{{R_FIT}{value}\n}}"


def notebook(*cells, language="python"):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}})


FUNCTIONS = {
    "tuple.py": RIGHT,
    "names.py": returning("{'b0': b0, 'beta_1': b1, 'SE slope': se, 'p.value': p, 'PI': (lo, hi)}"),
    "odd names.py": returning("dict(zz=hi, a=b1, b=b0, spread=se, sig=p, floor=lo)"),
    "arrays.py": returning(
        "[np.array(b0), np.array([[b1]]), se, p, (lo, hi)]", "import numpy as np"
    ),
    "series.py": returning(
        "pd.Series([b1, b0, se, p, lo, hi], 'slope int stdErr pValue lwr upr'.split())",
        "import pandas as pd",
    ),
    "object.py": returning(
        "Fit(b1, b0, {'se': se, 'p': p}, [lo, hi])",
        "from __future__ import annotations\nimport dataclasses\n@dataclasses.dataclass\n"
        "class Fit:\n    m: Later; c: float; slope_test: dict; pred_int: list",
    ),
    "named tuple.py": returning(
        "namedtuple('T', 'slope intercept se p lower upper')(b1, b0, se, p, lo, hi)",
        "from collections import namedtuple",
    ),
    "two decimals.py": returning("[round(v, 2) for v in (b0, b1, se, p, lo, hi)]"),
    "three figures.py": returning("[f'{v:.3g}' for v in (b0, b1, se, p, lo, hi)]"),
    "untidy.py": "name = input('Name?')\nn = int(input())\n"
    'data = open("C:\\Users\\me\\notes.txt").read()\nprint("x" * 10**7)\nraise SystemExit\n'
    + returning("(y.fill(0), (b0, b1, se, p, lo, hi))[1]"),
    "book.ipynb": notebook("%matplotlib inline\n!pip install x", "def broken(:", RIGHT, "1 / 0"),
    "helper/main.py": "from tools import six as regress",
    "helper/tools.py": SIX,
}
R_FUNCTIONS = {
    "list.R": r_returning(
        "list(b0 = b[1], b1 = b[2], se.slope = table[2, 2], p.value = table[2, 4], pi = band)"
    ),
    "vector.R": r_returning(
        "c(intercept = b[1], slope = b[2], se = table[2, 2], p = table[2, 4], band[1, 2:3])"
    ),
    "unnamed.R": r_returning("c(b, table[2, 2], table[2, 4], band[2], band[3])"),
    "report.Rmd": "Text\n```{r a, eval=FALSE}\nstop()\n```\n```{r}\nnot R(\n```\n```{r}\n"
    + r_returning("data.frame(t(b), se = table[2, 2], p = table[2, 4], band)")
    + '\nsetwd("C:\\Users"); plot(1); q()\n```',
}
SCRIPTS = {
    "variables.py": f"{SIX}\n{READ}x_new = 9\n{UNPACK}",
    "prints.py": f"""{SIX}
def main():
    import numpy as np
    x, y = np.loadtxt("C:\\Users\\me\\hw 3.csv", delimiter=",", skiprows=1).T
    {UNPACK}
    print(f"1. Intercept (b0): {{b0:.2f}}\\nThe slope is {{b1:.3g}} (SE = {{se:.4f}}).")
    print(f"Two-sided p-value = {{p:.3e}}")
    print(f"95% prediction interval at x = 9: {{lo:.2f}} to {{hi:.2f}}")
    input("Press enter")
if __name__ == "__main__":
    main()
""",
    "decoys.py": f"{SIX}\n{READ}{UNPACK}\npv, sb, p, se, sigma2 = p, se, 2, y.std(), y.var()",
    "simulation.py": f"{SIX}\n{READ}{UNPACK}\ndraws = np.random.rand(2000, 2000)",
    "cells.ipynb": notebook(SIX, READ, "dict(zip('b0 b1 se p lo hi'.split(), six(x, y, 9)))"),
}
R_SCRIPTS = {
    "summary.R": R_READ + "print(summary(fit), digits = 5); print(band); rm(table, b, band)",
    "crowded.R": R_READ + "a <- z <- setNames(runif(3000), paste0('row', 1:3000))",
    "inline.Rmd": f"```{{r}}\n{R_READ}```\nThe slope is `r round(b[2], 3)`.",
    "kernel.ipynb": notebook(R_READ, language="R"),
}


@pytest.mark.parametrize(
    ("assignment", "files"),
    [
        pytest.param(HOMEWORK, FUNCTIONS, id="functions"),
        pytest.param(SCRIPT, SCRIPTS, id="scripts"),
        pytest.param(HOMEWORK, R_FUNCTIONS, id="R functions", marks=needs_r),
        pytest.param(SCRIPT, R_SCRIPTS, id="R scripts", marks=needs_r),
    ],
)
def test_right_work_gets_full_marks(tmp_path, assignment, files):
    rows = grade(tmp_path, assignment, files)
    students = {name.split("/")[0].rsplit(".", 1)[0] for name in files}
    assert {k: brief(row) for k, row in rows.items()} == dict.fromkeys(
        students, ("8", "graded", "")
    )


def test_a_right_value_nearby_does_not_excuse_the_answer_given(tmp_path):
    start = f"{SIX}\n{READ}{UNPACK}\n"
    files = {
        "printed.py": start + "print('p-value:', round(p / 2, 4))",
        "variable.py": start + "slope_p = p / 2",
        "labels.py": start + "print('Slope:', b0, 'Intercept:', b1)",
        "row.py": start + "print('Slope', b1, '±', se**2); del se",
        "vector.py": start + "std_errors = [x[0], se**2]; del se",
        "typed.py": "print('Intercept: 0\\nSlope: 0\\nSE: 1\\np: 0\\nPI: 0, 0')",
    }
    assert {k: brief(row) for k, row in grade(tmp_path, SCRIPT, files).items()} == {
        "printed": ("6", "graded", "one-sided"),
        "variable": ("6", "graded", "one-sided"),
        "labels": ("7", "graded", "coefficients-swapped"),
        "row": ("6", "graded", "no-square-root"),
        "vector": ("6", "graded", "no-square-root"),
        "typed": ("0", "missing answers", ""),
    }


def test_partial_and_misordered_answers(tmp_path):
    files = {
        "order.py": returning("b1, b0, se, p, lo, hi"),
        "short.py": returning("b0, b1"),
        "gap.py": returning("dict(intercept=b0, slope=b1, p=p, lower=lo, upper=hi)"),
        "coarse.py": returning("b0, b1, se, round(p, 1), lo, hi"),
    }
    assert {k: brief(row) for k, row in grade(tmp_path, HOMEWORK, files).items()} == {
        "order": ("7", "graded", "coefficients-swapped"),
        "short": ("2", "missing answers", ""),
        "gap": ("6", "missing answers", ""),
        "coarse": ("6", "graded", ""),
    }
    assert "rounded too far" in (tmp_path / "results/feedback/coarse.txt").read_text()


@needs_r
def test_r_names_that_mislead(tmp_path):
    rest = "table[2, 2], table[2, 4], band[2], band[3])"
    files = {
        "swapped.R": r_returning(
            "c(intercept = b[2], slope = b[1], se = table[2, 2], p = table[2, 4], band[1, 2:3])"
        ),
        "mean.R": r_returning(f"c(b, {rest}").replace('"prediction"', '"confidence"'),
    }
    assert {k: brief(row) for k, row in grade(tmp_path, HOMEWORK, files).items()} == {
        "swapped": ("7", "graded", "coefficients-swapped"),
        "mean": ("7", "graded", "intervals-swapped"),
    }
