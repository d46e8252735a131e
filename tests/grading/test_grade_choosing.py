"""All of a student's files count, and none is chosen for being right."""

from students import brief, grade, needs_r, needs_sandbox

pytestmark = needs_sandbox

ONE = '[[task]]\nfunction = "f"\npoints = { slope = 1 }\n'
TWO = ONE + '[[task]]\nfunction = "g"\npoints = { intercept = 1 }\n'
F = "import numpy as np\ndef f(x, y): return np.polyfit(x, y, 1)[0]\n"
G = "import numpy as np\ndef g(x, y): return np.polyfit(x, y, 1)[1]\n"
BAD = "def f(x, y): return y[0]\n"
LOAD = "import numpy as np\nx, y = np.loadtxt('data.csv', delimiter=',', skiprows=1).T\n"


def scores(*arguments):
    return {name: row["score"] for name, row in grade(*arguments).items()}


def test_the_newest_attempt_counts(tmp_path):
    pairs = {
        "better": (BAD, F),
        "worse": (F, BAD),
        "broken": (F, "def f(x, y): return 1 / 0"),
        "blank": (F, "def f(x, y): raise NotImplementedError"),
        "figure": (F, "import not_installed\nf = 'a figure'"),
    }
    files = {
        f"{name}_{id}_{id}0{i}_hw-{i}.py": code
        for id, (name, pair) in enumerate(pairs.items(), 1)
        for i, code in enumerate(pair, 1)
    }
    found = scores(tmp_path, ONE, files)
    assert found == {"better": "1", "worse": "0", "broken": "0", "blank": "1", "figure": "1"}
    summary = (tmp_path / "results/summary.txt").read_text()
    assert "files that were not marked" in summary and "'better'" in summary
    told = (tmp_path / "results/feedback/better.txt").read_text()
    assert "f has several answers: hw-2.py was marked, and not hw-1.py" in told
    worse = (tmp_path / "results/feedback/worse.txt").read_text()
    assert "hw-1.py, which was not marked, has the right value" in " ".join(worse.split())
    assert "not final" in worse and "not final" not in told
    assert "blank" not in summary and "figure" not in summary
    assert "File: hw-1.py" in (tmp_path / "results/feedback/blank.txt").read_text()


@needs_r
def test_one_file_for_each_task(tmp_path):
    files = {"ada/q1.py": F, "ada/q2.R": "g <- function(x, y) coef(lm(y ~ x))[[1]]"}
    for folder, code in ("q1", F), ("q2", G):
        files |= {f"bo/{folder}/helper.py": code, f"bo/{folder}/hw.py": "from helper import *"}
    assert scores(tmp_path, TWO, files) == {"ada": "2", "bo": "2"}


def test_scripts(tmp_path):
    slope, intercept = (
        f"{LOAD}print('{name}:', np.polyfit(x, y, 1)[{i}])\n"
        for i, name in enumerate(["slope", "intercept"])
    )
    files = {"ada/hw1.py": slope, "ada/hw2.py": intercept}
    files |= {"bo/hw.py": slope + intercept, "bo/plot.py": "import not_installed\nslope = 3"}
    task = "[[task]]\npoints = { slope = 1, intercept = 1 }"
    assert scores(tmp_path, task, files) == {"ada": "2", "bo": "2"}


def test_scripts_named_for_their_tasks(tmp_path):
    task = "[[task]]\npoints.slope = 1\n[[task]]\nformula = 'y ~ log(x)'\npoints.slope = 1"
    code = LOAD + "slope = np.polyfit({}, y, 1)[0]"
    files = {"ada/q1.py": code.format("x"), "ada/q2.py": code.format("np.log(x)")}
    assert scores(tmp_path, task, files) == {"ada": "2"}


@needs_r
def test_forbid_reaches_every_file_that_counts(tmp_path):
    own = "def f(x, y): return (x - x.mean()) @ y / ((x - x.mean()) @ x)"
    files = {"second/q1.py": own, "second/q2.py": G}
    files |= {"executed/hw.py": "exec(open('helper.py').read())\nf = f", "executed/helper.py": F}
    files |= {
        "chain/hw.R": "source('./helper.R')\nf <- function(x, y) h(x, y)",
        "chain/helper.R": "source('utils.R')",
        "chain/utils.R": "h <- function(x, y) coef(lm(y ~ x))[[2]]",
    }
    files |= {"unused/hw.py": own, "unused/plot.py": "import numpy\nnumpy.polyfit"}
    rows = grade(tmp_path, 'forbid = ["polyfit", "lm"]\n' + TWO, files)
    assert brief(rows.pop("unused"))[0] == "1"
    assert {row["status"][:9] for row in rows.values()} == {"forbidden"}


def test_stubs_earn_nothing(tmp_path):
    task = '[[task]]\nfunction = "f"\narguments = ["x", "y", "x_new"]\npoints = { intercept = 1,'
    task += " slope = 1, slope_se = 2, slope_p = 2, prediction_lower = 1, prediction_upper = 1 }"
    stubs = ["m, 0, 0, 0, m, m", "m, 0, 1, 1, m - 1, m + 1", "[1] * 6", "[float('nan')] * 6"]
    stubs += [
        "m - x.mean(), 1, 0, 0, x_new, x_new",
        "[m] * 6",
        "m, 0, y.std(), 1, y.min(), y.max()",
    ]
    code = "def f(x, y, x_new):\n    m = y.mean()\n    return "
    files = {f"s{i}.py": code + stub for i, stub in enumerate(stubs)}
    assert set(scores(tmp_path, task, files).values()) == {"0"}
