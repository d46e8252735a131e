"""A mark is sure and right, or it is open. And students are told what they fitted instead."""

import pytest
from helpers import TWELVE
from students import grade, needs_r, needs_sandbox, write

pytestmark = [needs_sandbox, needs_r]

Z = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
DATA = "x,y,z,g\n" + "".join(
    f"{x},{y},{z},{g}\n" for x, y, z, g in zip(TWELVE["x"], TWELVE["y"], Z, "aabbbccaddcd")
)
R = 'd <- read.csv("d.csv")\n'
FIT = R + "m <- lm(y ~ x, d)\n"
SUMMARY = FIT + "summary(m)\n"
PY = 'import numpy as np, pandas as pd\nd = pd.read_csv("d.csv")\nb = np.polyfit(d.x, d.y, 1)[0]\n'


def script(points, top='formula = "y ~ x"'):
    return f'data = "d.csv"\n{top}\n[[task]]\npoints = {{ {points} }}\n'


def marks(folder, assignment, files, beside=None):
    """Each student's score, and how many of their marks are open."""
    rows = grade(write(folder, {"d.csv": DATA, **(beside or {})}), assignment, files)
    return {name: (float(row["score"]), int(row["open"])) for name, row in rows.items()}


def told(folder, student):
    return " ".join((folder / f"results/feedback/{student}.txt").read_text("utf-8").split())


def test_plainly_right_or_absent_work_is_settled(tmp_path):
    right = {
        "label.py": PY + 'print(f"Slope (12 plots): {b:.4f}")',
        "unit.py": PY + 'print(f"Slope: {b:.3f}%")',
        "share.py": PY + 'print(f"Slope: {b:.1%}")',
        "logged.py": PY + 'import logging\nlogging.warning("slope: %.4f", b)',
        "interval.py": PY + 'print(f"Q1 slope: {b:.3f} (0.5, 0.7)")',
        "descent.py": PY + 'for k in range(9): print("slope:", b * (1 - 0.1**k))',
        "idle package.R": "library(notInstalled)\n" + SUMMARY,
        "second model.R": SUMMARY + 'cat("Slope of model 2:", coef(lm(y ~ z, d))[2])',
    }
    absent = {"plot.R": R + "head(d)\nplot(d$x, d$y)", "unshown.R": FIT}
    found = marks(tmp_path, script("slope = 1"), right | absent)
    assert found == {name.split(".")[0]: (int(name in right), 0) for name in right | absent}


def test_undeserved_full_marks_are_never_settled(tmp_path):
    typed = 'def main():\n    print("slope:", 0.6217)\n    print("r_squared:", 0.922)\nmain()'
    files = {
        "typed.py": PY.partition("b =")[0] + typed,
        "every digit.py": "slope = 0.6216783216783217\nr_squared = 0.92204",
        "disguised.R": FIT + "slope <- 0.3 + 0.3217\nr_squared <- 0.9 + 0.022",
        "stub.R": "f <- function(x, y) list(slope = 0.6217, r_squared = 0.922)\nf(NULL, NULL)",
        "numbered.R": SUMMARY + 'cat("Q1 slope:", sd(d$y), "\\n")',
        "sentence.R": SUMMARY + 'cat("So my answer for the slope is", 6.217, "\\n")',
        "guesses.R": R + "cov(d$x, d$y) / c(var(d$y), var(d$x))\ncor(d$x, d$y)^2",
        "loop.R": R + "for (f in c(x ~ y, y ~ x)) print(summary(lm(f, d)))",
        "list.R": R + "lapply(c(y ~ z, y ~ x), function(f) summary(lm(f, d)))",
    }
    found = marks(tmp_path, script("slope = 1, r_squared = 1"), files)
    assert [name for name in found if found[name] == (2, 0)] == []


def test_another_line_under_the_same_name_is_open_and_keeps_its_points(tmp_path):
    files = {
        "origin.R": SUMMARY + "slope <- sum(d$x * d$y) / sum(d$x^2)\nslope",
        "reversed.R": SUMMARY + "slope <- cov(d$x, d$y) / var(d$y)\nslope",
        "centimetres.R": SUMMARY + "slope <- cov(2.54 * d$x, d$y) / var(2.54 * d$x)",
    }
    assert set(marks(tmp_path, script("slope = 1"), files).values()) == {(1, 1)}


def test_one_calculation_does_not_settle_two_tasks(tmp_path):
    task = script("slope = 1") + '[[task]]\nname = "By lm"\npoints = { slope = 1 }\n'
    files = {
        "once.R": SUMMARY + "b <- coef(m)[2]\nb",
        "twice.R": SUMMARY + "cov(d$x, d$y) / var(d$x)",
    }
    assert marks(tmp_path, task, files) == {"once": (2, 1), "twice": (2, 0)}


def test_a_solutions_quantities_under_each_others_names_and_a_lucky_count(tmp_path):
    errors = PY + "e = d.y[8:] - np.polyval(np.polyfit(d.x[:8], d.y[:8], 1), d.x[8:])\n"
    key = errors + "test_mse = (e**2).mean()\ntest_rmse = test_mse**0.5\nn_large = sum(d.z > 7)"
    say = errors + 'print("{}:", (e**2).mean())\nprint("{}:", (e**2).mean() ** 0.5)\n'
    files = {
        "swapped.py": say.format("RMSE", "MSE"),
        "lucky.py": say.format("MSE", "RMSE") + "len('ab')",
    }
    task = script("test_mse = 1, test_rmse = 1, n_large = 1", 'solution = "key.py"')
    found = marks(tmp_path, task, files | {"key.py": key}, {"key.py": key})
    assert found["key"] == (3, 0) and found["swapped"] == (0, 2) and found["lucky"][1] == 1


def test_early_rounding_is_open_and_has_its_line(tmp_path):
    code = R + "t <- round(coef(summary(lm(y ~ x, d)))[2, 3], 1)\n2 * pt(-t, 10)\n"
    assert marks(tmp_path, script("slope_p = 1"), {"ada.R": code}) == {"ada": (0, 1)}
    assert "line 3" in told(tmp_path, "ada")


def test_students_are_told_what_they_fitted(tmp_path):
    files = {
        "formula.R": R + "summary(lm(y ~ x * g, d[1:11, ]))",
        "rescaled.R": R + "d$x <- d$x / 10\nlm(y ~ x + g, d)",
        "baseline.R": R + 'd$g <- relevel(factor(d$g), "c")\nlm(y ~ x + g, d)',
        "error.R": R + 'stop("early")\ne <- subset(dd, x > 0)\nstop("later")\nlm(y ~ x + g, e)',
    }
    found = marks(tmp_path, script("coefficients = 1", 'formula = "y ~ x + g"'), files)
    assert found == {"formula": (0, 0), "rescaled": (0, 0), "baseline": (0, 0), "error": (0, 1)}
    asked = "line 2 fits y ~ x * g on 11 rows; the question asks for y ~ x + g on 12"
    assert asked in told(tmp_path, "formula")
    assert "rescaled" in told(tmp_path, "rescaled") and "another level" in told(
        tmp_path, "baseline"
    )
    assert "line 3: object 'dd' not found" in told(tmp_path, "error")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("predict(m, data.frame(x = 8.25))", "line 3 predicts at 8.25"),
        ("predict(m, data = data.frame(x = 8))", "new values went unused"),
        ("predict(m, data.frame(x = 8), interval = 'confidence', level = 0.8)", "the level 80%"),
    ],
)
def test_the_right_model_asked_the_wrong_thing(tmp_path, call, words):
    task = script("predicted = 1, mean_lower = 1", "newdata.x = 8")
    assert marks(tmp_path, task, {"ada.R": FIT + call})["ada"][1] == 0
    assert words in told(tmp_path, "ada")


@pytest.mark.parametrize(("worth", "still_open"), [(1, 1), (0, 0)])
def test_a_doubt_holds_nothing_back_if_its_quantity_has_no_points(tmp_path, worth, still_open):
    code = PY + "slope = b\nintercept = undefined"
    found = marks(tmp_path, script(f"slope = 1, intercept = {worth}"), {"ada.py": code})
    assert found == {"ada": (1, still_open)}
