"""Assignments in, results out."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT
from students import (
    HOMEWORK,
    ONE_TASK,
    RIGHT,
    SLOPE,
    brief,
    grade,
    needs_r,
    needs_sandbox,
    write,
)

from slr.base.errors import InputError
from slr.grading.command import main
from slr.grading.running import sandbox

EXAMPLE = ROOT / "docs" / "examples" / "homework"


@needs_sandbox
@needs_r
def test_the_example_class_is_graded_as_the_manual_shows(tmp_path, capsys):
    rows = grade(tmp_path, (EXAMPLE / "homework.toml").read_text(), EXAMPLE / "submissions")
    assert {name: brief(row) for name, row in rows.items()} == {
        "student1": ("8", "graded", ""),
        "student2": ("6", "graded", "variance-over-n-minus-1"),
        "student3": ("5", "graded", "mixed-ddof no-abs"),
        "student4": ("7", "graded", "intervals-swapped"),
        "student5": ("0", "forbidden: uses lm", ""),
    }
    manual = (ROOT / "docs" / "grading.md").read_text(encoding="utf-8")
    assert (tmp_path / "results/grades.csv").read_text("utf-8") in manual
    quoted = manual[manual.index("  slope_se: 0 of 2") :].partition("```")[0]
    assert quoted in (tmp_path / "results/feedback/student2.txt").read_text("utf-8")
    assert "1  no-abs: The p-value mishandles the sign of t." in capsys.readouterr().out


@needs_sandbox
def test_every_student_gets_a_status_and_the_machine_is_blamed_for_its_own_faults(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(sandbox, "r", lambda: None)
    files = {
        "needs.py": "import not_installed\ndef regress(x, y): return not_installed.fit(x, y)",
        "unused.py": "import not_installed" + SLOPE,
        "typo.py": "def regress(x, y):\n    import json.nothing",
        "slip.py": "def regress(x, y):\n    import nunpy",
        "r.R": "1",
        "syntax.py": "def regress(:",
        "empty.py": "",
        "raises.py": "def regress(x, y): raise ValueError(f'{x[0]} \\x1b[2J')",
    }
    rows = grade(tmp_path, ONE_TASK, files)
    assert {name: brief(row)[:2] for name, row in rows.items()} == {
        "needs": ("", "not graded: the package not_installed is not installed"),
        "unused": ("1", "graded"),
        "typo": ("0", "error"),
        "slip": ("0", "error"),
        "r": ("", "not graded: R (Rscript) is not installed"),
        "syntax": ("0", "syntax error"),
        "empty": ("0", "missing function"),
        "raises": ("0", "error"),
    }
    assert r"line 1: ValueError: # \x1b[" in (tmp_path / "results/feedback/raises.txt").read_text()


def test_a_script_left_with_its_starting_values_by_a_missing_package_is_not_scored(tmp_path):
    files = {"ada.py": "slope = 0\nimport not_installed\nslope = not_installed.fit()"}
    assert (
        grade(tmp_path, "[[task]]\npoints.slope = 1", files, "--no-sandbox")["ada"]["score"] == ""
    )


@needs_sandbox
def test_forbidden_names_in_python(tmp_path):
    files = {
        "alias.py": "from numpy import polyfit as f",
        "attribute.py": "import numpy as np\ndef f(): np.linalg.lstsq",
        "nickname.py": "import numpy\nnumpy.corrcoef",
        "itself.py": "import slr\nfit = slr.lm",
        "indirect.py": "def f(): __import__('slr.simple')",
        "innocent.py": "# no polyfit\nnote = 'import slr'\ndef polyfit(): pass\nslr = polyfit()"
        "\nimport math as lm\nlm.sqrt(2)",
    }
    assignment = 'forbid = ["polyfit", "numpy.linalg", "np.corrcoef", "lm"]\n' + ONE_TASK
    rows = grade(tmp_path, assignment, {name: code + SLOPE for name, code in files.items()})
    assert brief(rows.pop("innocent")) == ("1", "graded", "")
    assert {(row["score"], row["status"][:9]) for row in rows.values()} == {("0", "forbidden")}


@needs_sandbox
@needs_r
def test_forbidden_names_and_missing_packages_in_r(tmp_path):
    files = {
        "qualified.R": "regress <- function(x, y) { lm <- stats::lm(y ~ x); coef(lm)[2] }",
        "own.R": "# lm(y ~ x)\nlm <- function(x, y) cov(x, y) / var(x)\n"
        "regress <- function(...) lm(...)",
        "needs.R": "require(notInstalled)\nregress <- function(x, y) fit(x, y)",
    }
    rows = grade(tmp_path, 'forbid = ["lm"]\n' + ONE_TASK, files)
    assert {name: brief(row)[:2] for name, row in rows.items()} == {
        "qualified": ("0", "forbidden: uses lm"),
        "own": ("1", "graded"),
        "needs": ("", "not graded: the package notInstalled is not installed"),
    }


def test_own_data_formula_and_level(tmp_path):
    rng = np.random.default_rng(0)
    rows = [f"{m:.2f},{a:.2f},{b:.2f}" for m, a, b in rng.uniform(1, 9, (12, 3))]
    write(tmp_path, {"birds.csv": "\n".join(["mass,wing,tail", *rows, "NA,1,2"])})
    assignment = """
        data = "birds.csv"
        formula = "log(mass) ~ log(wing) + tail"
        level = 0.9
        [[task]]
        points = { coefficients = 1, std_errors = 1, coefficient_lower = 1, coefficient_upper = 1 }
    """
    script = """
import numpy as np
from scipy.special import stdtrit
mass, wing, tail = np.loadtxt("data.csv", delimiter=",", skiprows=1).T
X, y = np.c_[np.ones(len(mass)), np.log(wing), tail], np.log(mass)
beta, rss, *_ = np.linalg.lstsq(X, y, rcond=None)
se = np.sqrt(np.diag(np.linalg.inv(X.T @ X)) * rss / (len(y) - 3))
ci = beta[:, None] + np.outer(se, stdtrit(len(y) - 3, [0.05, 0.95]))
"""
    files = {
        "right.py": script,
        "ten.py": script.replace("np.log", "np.log10"),
        "level.py": script.replace("0.05, 0.95", "0.025, 0.975"),
        "origin.py": script.replace("np.ones(len(mass)), ", "").replace("- 3", "- 2"),
        "typed data.py": script.replace('"data.csv"', repr(["", *rows])),
    }
    graded = grade(tmp_path, assignment, files, "--no-sandbox")
    assert {name: brief(row) for name, row in graded.items()} == {
        "right": ("4", "graded", ""),
        "ten": ("3", "graded", "log-base"),
        "level": ("3", "graded", "wrong-level"),
        "origin": ("3", "graded", "no-intercept"),
        "typed data": ("4", "graded", ""),
    }


def test_the_instructor_is_told_what_their_data_cannot_show(tmp_path, capsys):
    x = np.random.default_rng(0).normal(size=(3000, 2))
    write(tmp_path, {"big.csv": "x,y\n" + "\n".join(f"{a},{a + e}" for a, e in x)})
    task = 'data = "big.csv"\nvary_data = false\n[[task]]\npoints = {slope_se = 1, slope_p = 1}'
    grade(tmp_path, task, {"ada.pdf": ""}, "--no-sandbox")
    warning = capsys.readouterr().out.partition("cannot be told")[2]
    assert all(id in warning for id in ("variance-over-n-minus-1", "no-abs", "one-sided"))


def test_names_stay_text(tmp_path, capsys):
    files = {"=1+1.pdf": "", "a\x1b[2Jb.pdf": "", "a\nb;@c.pdf": "", "Ada.pdf": "", "ada.pdf": ""}
    rows = grade(tmp_path, ONE_TASK, files, "--no-sandbox")
    assert set(rows) == {"'=1+1", r"a\x1b[2Jb", r"a\nb;'@c", "Ada", "ada"}
    assert "\x1b" not in capsys.readouterr().out
    assert len({path.name.lower() for path in (tmp_path / "results/feedback").iterdir()}) == 5


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("title = ", "Cannot read the assignment"),
        ('title = "x"', "no tasks"),
        ("format = 2\n" + ONE_TASK, "later release"),
        ("titel = 'x'\n" + ONE_TASK, "Did you mean 'title'"),
        ("level = 95\n" + ONE_TASK, "'level' must be from"),
        ("seed = true\n" + ONE_TASK, "whole number"),
        (ONE_TASK.replace("slope", "slop"), "Did you mean 'slope'"),
        (ONE_TASK.replace("1", "-1"), "0 or more"),
        (ONE_TASK.replace("slope", "predicted"), "place to predict at"),
        (ONE_TASK + "arguments = ['z']", "no argument 'z'"),
        (ONE_TASK + "formula = 'y ~ a + b'", "for one predictor"),
        (ONE_TASK + "formula = 'sqrt(y) ~ x'", "no data can be generated"),
        (ONE_TASK + "data = 'absent.csv'", "Cannot read"),
        (ONE_TASK + "forbid = ['lm']", "above"),
    ],
)
def test_bad_assignments(tmp_path, assignment, message):
    with pytest.raises(InputError, match=message):
        grade(tmp_path, assignment, {"ada.py": SLOPE}, "--no-sandbox")


@needs_sandbox
def test_gradescope(tmp_path):
    write(tmp_path, {"homework.toml": HOMEWORK})
    assert main([str(tmp_path / "homework.toml"), "--gradescope", str(tmp_path / "a.zip")]) == 0
    root = write(tmp_path / "autograder", {"submission/hw.py": RIGHT.replace("2 * stdtr", "stdtr")})
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(root / "source")
    subprocess.run(["bash", "-n", root / "source/setup.sh"], check=True)
    shutil.copy(root / "source/run_autograder", root)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "run_autograder"], cwd=root, env={"PATH": path}, check=True)
    found = json.loads((root / "results/results.json").read_text())
    (failed,) = [test for test in found["tests"] if test["status"] == "failed"]
    assert found["score"] == sum(test["score"] for test in found["tests"]) == 6
    assert (failed["name"], failed["max_score"]) == ("regress: slope_p", 2)
    assert "one-sided" in failed["output"] and failed["visibility"] == "visible"


def test_gradescope_keeps_an_edited_autograder(tmp_path):
    write(tmp_path, {"homework.toml": HOMEWORK})
    command = [str(tmp_path / "homework.toml"), "--gradescope", str(tmp_path / "a.zip")]
    assert main(command) == main(command) == 0
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("extra.sh", "pip install plotly")
    edited = (tmp_path / "a.zip").read_bytes()
    with pytest.raises(InputError, match="unedited"):
        main(command)
    assert (tmp_path / "a.zip").read_bytes() == edited


def test_gradescope_overwrites_nothing_else(tmp_path):
    write(tmp_path, {"homework.toml": HOMEWORK, "class.zip": "keep"})
    with pytest.raises(InputError, match="not an autograder"):
        main([str(tmp_path / "homework.toml"), "--gradescope", str(tmp_path / "class.zip")])
