"""Parts that a person marks, and the code, output and figures that the person is shown."""

import base64
import importlib.util
import json

import pytest
from students import needs_r, needs_sandbox, write
from test_harness import SCRIPT, WOMEN, notebook, r_has

from slr.base.errors import InputError
from slr.grading.classroom import grade
from slr.grading.handed_in.sources import read_source
from slr.grading.handed_in.submissions import collect_one
from slr.grading.questions.assignment import read_assignment
from slr.grading.questions.datasets import set_questions
from slr.grading.review.work import PNG_START, figures_of
from slr.grading.running.machine import Machine
from slr.grading.running.records import read_run

PLOT = "by_hand = { plot = 2 }\n"
ONLY_PLOT = "[[task]]\n" + PLOT
PYPLOT = "import matplotlib.pyplot as plt\n"
FIT = "import numpy as np\nx, y = np.loadtxt('women.csv', delimiter=',', skiprows=1).T\n"
FIT += "slope = np.polyfit(x, y, 1)[0]\n"
needs_pyplot = pytest.mark.skipif(
    not importlib.util.find_spec("matplotlib"), reason="matplotlib is not installed"
)


def assignment(tmp_path, text):
    write(tmp_path, {"hw.toml": text, "women.csv": WOMEN})
    return read_assignment(tmp_path / "hw.toml")


def marked(tmp_path, files, text=SCRIPT + PLOT):
    write(tmp_path / "in", files)
    read = assignment(tmp_path, text)
    return grade(read, set_questions(read), [collect_one(tmp_path / "in")], [tmp_path])[0]


def output(mark):
    return {(e["task"], e["place"]): e["text"] for e in mark.work["files"][0]["output"]}


def drawn(mark):
    figures = mark.work["files"][0]["figures"]
    assert all(base64.b64decode(each["png"]).startswith(b"\x89PNG") for each in figures)
    return [each["place"] for each in figures]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SCRIPT + "by_hand = { slope = 1 }", "both 'points' and 'by_hand'"),
        (SCRIPT + "by_hand = { plot = -1 }", "0 or more"),
        (SCRIPT + "by_hand = { plot = true }", "0 or more"),
        (SCRIPT + 'by_hand = { "" = 1 }', "needs a name"),
        ("[[task]]\nby_hand = {}", "asks for nothing"),
    ],
)
def test_bad_parts_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        assignment(tmp_path, text)


def test_tasks_of_one_name_are_numbered(tmp_path):
    text = "".join(f'{ONLY_PLOT}name = "{name}"\n' for name in ("a", "a", "a (2)"))
    assert [task.name for task in assignment(tmp_path, text).tasks] == ["a", "a (3)", "a (2)"]


def test_blocks_are_numbered_as_places_are():
    text = "Intro\n```{r}\n1\n```\nIt rises.\n```\nquoted\n```\n```{r}\n2\n```{r}\n3"
    blocks = [(b.kind, b.line) for b in read_source("a.Rmd", text.encode()).blocks]
    assert blocks == [("prose", 1), ("code", 2), ("prose", 5), ("code", 9), ("code", 11)]


@needs_sandbox
def test_a_notebook_gives_its_prose_and_not_its_stored_output(tmp_path):
    stored = [{"data": {"text/html": "<b>stored</b>"}}]
    cells = [{"cell_type": "markdown", "source": ["It ", "rises\ud800"]}, {"cell_type": "raw"}]
    cells += [{"cell_type": "code", "source": FIT + "1 / 0", "outputs": stored}]
    mark = marked(tmp_path, {"a.ipynb": json.dumps({"cells": cells})}, SCRIPT)
    assert mark.work["files"][0]["blocks"] == [
        {"kind": "prose", "cell": "", "line": 1, "text": "It rises?"},
        {"kind": "code", "cell": "cell 1", "line": 1, "text": FIT + "1 / 0"},
    ]
    assert output(mark)[None, "cell 1, line 3"] == "slope = 3.45"
    assert "ZeroDivisionError" in output(mark)[None, "cell 1, line 4"]
    assert mark.tasks[0].findings["slope"].file == "a.ipynb"


@needs_sandbox
def test_forbidden_work_can_be_read_and_long_output_is_cut(tmp_path):
    code = FIT + "for i in range(9999): print('line', i)"
    mark = marked(tmp_path, {"a.py": code}, 'forbid = ["polyfit"]\n' + SCRIPT)
    assert mark.status.startswith("forbidden")
    assert len(shown := output(mark)[None, "line 4"]) < 2100
    assert shown.endswith("line 9998\ni = 9998")


@needs_sandbox
@needs_r
def test_a_summary_reads_as_its_table(tmp_path):
    mark = marked(tmp_path, {"a.R": "summary(lm(weight ~ height, women))"}, SCRIPT)
    formula, heading, _, slope, *rest = output(mark)[None, "line 1"].splitlines()
    assert formula == "weight ~ height"
    assert heading.split()[:2] == ["coefficients", "std_errors"]
    assert slope.split()[:2] == ["height", "3.45"]
    assert "df_residual = 13" in rest


@needs_sandbox
def test_nothing_is_drawn_without_parts_by_hand(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(Machine, "draw", lambda machine, program, jobs: calls.extend(jobs) or [])
    assert drawn(marked(tmp_path, {"a.py": PYPLOT + "plt.plot([1, 2])"}, SCRIPT)) == calls == []


@needs_sandbox
@needs_pyplot
def test_each_figure_is_kept_once(tmp_path):
    code = PYPLOT + "plt.plot([1, 2])\nplt.savefig('a.png'); plt.title('A')\nplt.show()\n"
    code += "plt.hist([1, 2])\nplt.savefig('nowhere/b.svg'); plt.clf()\nplt.plot([3, 1])\n"
    mark = marked(tmp_path, {"a.py": code + "plt.figure()\n" + FIT})
    assert (mark.score, drawn(mark)) == (1, ["line 2", "line 5", "line 7"])


@needs_sandbox
@needs_pyplot
def test_a_cell_ends_its_figures_and_twelve_are_kept(tmp_path):
    many = "for i in range(20):\n    plt.figure(figsize=(1, 1)); plt.plot([0, i, 1])"
    book = notebook(PYPLOT + "plt.plot([1, 2])", "plt.plot([2, 1])", many)
    mark = marked(tmp_path, {"a.ipynb": book}, ONLY_PLOT)
    assert (mark.status, mark.score) == ("graded", 0)
    assert drawn(mark) == ["cell 1, line 2", "cell 2, line 1"] + ["cell 3, line 1"] * 10


@needs_sandbox
@needs_pyplot
def test_a_function_and_the_script_around_it_both_draw(tmp_path):
    code = PYPLOT + "def f(x, y):\n    plt.plot(x, y); plt.show()\n    return {'n': len(x)}\n"
    code += "if __name__ == '__main__':\n    plt.plot([1, 2]); print('Up')"
    mark = marked(tmp_path, {"a.py": code}, '[[task]]\nfunction = "f"\npoints = { n = 1 }\n' + PLOT)
    assert (mark.score, drawn(mark)) == (1, ["line 6", "line 3"])
    assert output(mark)["f", "f"] == "Returned:\nn: 5"
    assert output(mark)[None, "line 6"] == "Up"


@needs_sandbox
@needs_pyplot
def test_a_task_by_hand_borrows_the_data_and_needs_no_solution(tmp_path):
    write(tmp_path, {"key.py": FIT})
    text = 'solution = "key.py"\n[[task]]\n' + SCRIPT.replace("[[task]]\n", "") + ONLY_PLOT
    mark = marked(tmp_path, {"a.py": FIT + PYPLOT + "plt.plot(x, y)"}, text)
    assert (mark.status, mark.score, drawn(mark)) == ("graded", 1, ["line 5"])


@needs_sandbox
@needs_r
def test_r_keeps_each_page(tmp_path):
    code = "plot(women)\nabline(0, 2)\npar(mfrow = c(2, 2))\nplot(lm(weight ~ height, women))\n"
    mark = marked(tmp_path, {"a.R": code + "pdf('a.pdf')\nhist(1:9)\ndev.off()"})
    assert drawn(mark) == ["line 1", "line 4", "line 6"]


@needs_sandbox
@r_has("knitr")
@r_has("lattice")
@r_has("ggplot2")
def test_a_document_draws_with_every_system(tmp_path):
    chunks = ["par(mfrow = c(1, 2)); plot(1:3)", "plot(1:4)", "lattice::xyplot(1:3 ~ 1:3)"]
    chunks += ["library(ggplot2); ggplot(women, aes(height, weight)) + geom_point()"]
    chunks += [
        "ggsave('a.png')",
        "p <- ggplot(women, aes(height)) + geom_bar(); ggsave('b.pdf', p)",
    ]
    mark = marked(tmp_path, {"a.Rmd": "".join(f"```{{r}}\n{c}\n```\n" for c in chunks)})
    assert drawn(mark) == ["line 2", "line 5", "line 8", "line 11", "line 17"]


def test_only_a_modest_png_is_accepted():
    good = PNG_START + (640).to_bytes(4) + (480).to_bytes(4)
    bad = [b"<svg/>", PNG_START, PNG_START + (10**5).to_bytes(4) * 2, good + bytes(2**20)]
    figures = [{"hex": png.hex()} for png in [*bad, good, good]] + [{"hex": "zz"}, {"hex": 1}, 2]
    assert figures_of([read_run({"figures": each}) for each in (figures, "none")]) == [
        {"place": "", "png": base64.b64encode(good).decode()}
    ]
