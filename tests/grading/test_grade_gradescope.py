"""The autograder when things go wrong. The only listener is the test's own, on loopback."""

import json
import os
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from students import ONE_TASK, SLOPE, needs_r, needs_sandbox, write

from slr.base.errors import InputError
from slr.grading import gradescope
from slr.grading.questions.assignment import read_assignment

pytestmark = needs_sandbox


def unpacked(folder, code=SLOPE, assignment=ONE_TASK, name="hw.py", hold=False):
    write(folder, {"homework.toml": assignment})
    gradescope.write_autograder(
        read_assignment(folder / "homework.toml"), folder / "a.zip", False, hold
    )
    root = write(folder / "autograder", {f"submission/{name}": code})
    with zipfile.ZipFile(folder / "a.zip") as archive:
        archive.extractall(root / "source")
    return root


def run(root):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", root / "source/run_autograder"], env={"PATH": path}, check=True)
    return json.loads((root / "results/results.json").read_text())


@pytest.mark.parametrize("damaged", ["assignment.toml", "slr/__init__.py"])
def test_there_are_always_results(tmp_path, damaged):
    root = unpacked(tmp_path)
    write(root / "source", {damaged: "private ["})
    found = run(root)
    assert found["score"] == 0 and "not your score" in found["output"]
    assert "private" not in found["output"]


def test_the_zip_carries_every_file(tmp_path):
    write(tmp_path, {"keys/key.py": SLOPE, "a/notes.txt": "a", "b/more.txt": "b"})
    top = 'solution = "keys/key.py"\nfiles = ["a/notes.txt", "b/more.txt"]\n'
    root = unpacked(tmp_path, assignment=top + ONE_TASK)
    carried = {path.name for path in (root / "source/data").rglob("*.*")}
    assert carried == {"key.py", "notes.txt", "more.txt"}
    assert run(root)["score"] == 1


def test_the_setup_travels(tmp_path):
    write(tmp_path, {"course/start.py": SLOPE.replace("regress", "given")})
    code = "def regress(x, y): return given(x, y)"
    assert run(unpacked(tmp_path, code, 'setup = "course/start.py"\n' + ONE_TASK))["score"] == 1


@pytest.mark.parametrize(
    ("code", "error"),
    [("def regress(x, y): return slope_of(x, y)", "slope_of"), ("def regress(x, y:", "Syntax")],
)
def test_a_student_is_shown_their_error(tmp_path, code, error):
    (test,) = run(unpacked(tmp_path, code))["tests"]
    assert error in test["output"] and test["visibility"] == "visible"


def test_an_open_mark_gets_the_best_reading(tmp_path):
    script = "[[task]]\npoints = { slope = 1 }\n"
    (test,) = run(unpacked(tmp_path, "slope = slope_of(x, y)", script))["tests"]
    assert test["score"] == 0 and "best reading" in test["output"]
    assert "settle" not in test["output"]


def test_parts_by_hand_are_left_to_the_rubric(tmp_path):
    more = 'by_hand = { units = 2 }\n[[task]]\nname = "Plot"\nby_hand = { axes = 3 }\n'
    found = run(unpacked(tmp_path, assignment=ONE_TASK + more))
    assert [(test["score"], test["max_score"]) for test in found["tests"]] == [(1, 1)]
    assert found["score"] == 1 and "1 of 1" in found["output"] and "Plot: axes" in found["output"]


@pytest.mark.parametrize(
    ("name", "code", "score"),
    [("hw.py", SLOPE, 1), ("hw.py", "def regress(x, y): 1 / 0", 0), ("hw.pdf", "", 0)],
)
def test_held_feedback_tells_nothing_early(tmp_path, name, code, score):
    found = run(unpacked(tmp_path, code, name=name, hold=True))
    tests = found.pop("tests")
    assert {test["visibility"] for test in tests} == {"after_due_date"}
    assert f"Score: {score} of 1" in tests[0]["output"]
    rest = {"output": gradescope.HELD, "output_format": "text", "visibility": "after_due_date"}
    assert found == {"score": score, **rest}


@needs_r
def test_the_tidyverse_fits_in_the_usual_container(tmp_path, monkeypatch):
    if subprocess.run(
        ["Rscript", "-e", "find.package('tidyverse')"], capture_output=True
    ).returncode:
        pytest.skip("needs the tidyverse")
    code = "library(tidyverse)\nregress <- function(x, y) pull(tibble(b = cov(x, y) / var(x)))\n"
    monkeypatch.setattr(gradescope, "MEMORY_LIMITS", ())
    assert gradescope.mark_submission(unpacked(tmp_path, code, name="hw.R"), False)["score"] == 1


def test_memory_is_held_within_the_container(tmp_path, monkeypatch):
    root = unpacked(tmp_path, "def regress(x, y): return len(bytearray(700 * 2**20))")
    monkeypatch.setattr(gradescope, "MEMORY_LIMITS", ())
    assert "out of memory" in gradescope.mark_submission(root, False)["output"]


def test_an_open_network_must_be_chosen(tmp_path, monkeypatch):
    def refuse():
        raise InputError("no sandbox")

    root = unpacked(tmp_path)
    monkeypatch.setattr(gradescope, "require_sandbox", refuse)
    monkeypatch.setattr(gradescope, "close_network", lambda: False)
    monkeypatch.setattr(gradescope, "grade", None)  # the code must not be run
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert "--allow-network" in gradescope.mark_submission(root, False)["output"]
    assert root.stat().st_mode & 0o077 == 0


def test_the_filter_closes_the_network_to_children():
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()}, 1)"
        program = f"""
import subprocess, sys
from slr.grading.running.network import close_network
def attempt(): return subprocess.run([sys.executable, "-c", {connect!r}]).returncode
print(attempt(), close_network(), attempt())
"""
        found = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    if "False" in found.stdout:
        pytest.skip("needs libseccomp, and a kernel that allows its filters")
    assert found.stdout.split() == ["0", "True", "1"] and "PermissionError" in found.stderr
