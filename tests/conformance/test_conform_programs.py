"""`slr conform` with real processes: well behaved, badly behaved, and the shipped adapters."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from helpers import ROOT

import slr
from slr.cli import main
from slr.conformance import programs
from slr.conformance.testing import select, whole_suite

VICTIM = "missing-ends"
RIGHT = {case.id: case.report["coefficients"] for case in select(whole_suite(None), "missing")}
PROGRAM = """
import json, os, sys, time
for count, line in enumerate({source}):
    request = json.loads(line)
    right = {right}.get(request["id"])
    if {when}:
        {mischief}
    print(json.dumps({{"id": request["id"], "coefficients": right}}), flush={flush})
"""


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program(mischief="pass", when=f"request['id'] == {VICTIM!r}", flush=True, source="sys.stdin"):
    return [sys.executable, "-IS", "-c", PROGRAM.format(right=json.dumps(RIGHT), **locals())]


def failures(result):
    assert not result.counts["skipped"]
    return {verdict.case.id: verdict.faults[0] for verdict in result.failures}


@pytest.mark.parametrize(
    ("mischief", "words"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("os._exit(3)", "status 3"),
        ("sys.exit()", "status 0"),
        ("time.sleep(60)", "no answer in 1 s"),
        ("print('oops', flush=True); continue", "printed 'oops'"),
        ("os.write(1, bytes([255, 27, 10])); continue", "printed"),
        ("print('[' * 100000, flush=True); continue", "printed '[[["),
        ("request['id'] = 7", "with this id"),
        ("while True: print('x' * 100000, end='')", "flooded"),
    ],
)
def test_mischief_costs_one_case(mischief, words):
    found = failures(
        slr.conform(program(mischief), "missing", timeout=1 if "sleep" in mischief else 10)
    )
    assert list(found) == [VICTIM] and words in found[VICTIM]


def test_a_flood_of_short_lines(monkeypatch):
    monkeypatch.setattr(programs, "MOST_LINES", 100)
    found = failures(slr.conform(program("while True: print()"), "missing"))
    assert found == {VICTIM: "flooded its output"}


@pytest.mark.parametrize(
    "command",
    [
        program("print('fitting...', flush=True)", when=True),
        program("sys.stderr.write('warning' * 100000)"),
        program("request['id'] = [request['id']]"),
        program(flush=False),
        program(source="sys.stdin.readlines()"),
    ],
)
def test_noisy_and_buffering_programs_pass(command, monkeypatch):
    monkeypatch.setattr(programs, "PATIENCE", 0.1)
    assert slr.conform(command, "missing").counts["passed"] == 8


@pytest.mark.parametrize(
    ("when", "blamed"), [(f"request['id'] == {VICTIM!r}", [VICTIM]), ("count == 4", None)]
)
def test_answers_lost_in_a_buffer_are_asked_for_again(when, blamed, monkeypatch):
    monkeypatch.setattr(programs, "PATIENCE", 0.1)
    found = failures(slr.conform(program("os._exit(3)", when, flush=False), "missing"))
    assert len(found) == 1 and list(found) == (blamed or list(found))


def test_a_hang_on_the_first_case_costs_only_that():
    command = program("time.sleep(60)", when="request['id'] == 'missing-response'")
    found = failures(slr.conform(command, "missing", timeout=0.5))
    assert found == {"missing-response": "gave no answer in 1 s"}


def test_a_program_that_never_answers_is_given_up():
    result = slr.conform(program("time.sleep(60)", when=True), timeout=0.05)
    assert not result.counts["passed"] and "was not asked" in result.verdicts[-1].trouble


@pytest.mark.parametrize(
    ("mischief", "words"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (sys.exit, "raised SystemExit"),
        (lambda: None, "answered None"),
        pytest.param(
            lambda: time.sleep(60),
            "no answer in 0.3 s",
            marks=pytest.mark.skipif(os.name != "posix", reason="needs SIGALRM"),
        ),
    ],
)
def test_a_function_s_mischief_costs_one_case(mischief, words):
    def function(request):
        name = request.pop("id")  # its request is its own to change
        return mischief() if name == VICTIM else {"coefficients": RIGHT[name]}

    found = failures(slr.conform(function, "missing", timeout=0.3))
    assert list(found) == [VICTIM] and words in found[VICTIM]


def test_a_pass_exits_with_0_and_leaves_no_file(capsys):
    assert main(["conform", "--only", "missing", "--", *program()]) == 0
    assert "PASS: 8 passed" in capsys.readouterr().out
    assert os.listdir() == []


def test_the_failing_case_is_saved_beside_any_file_of_that_name(capsys, tmp_path):
    (mine := tmp_path / f"slr-failure-{VICTIM}.json").write_text("mine")
    assert main(["conform", "--json", "--only", "missing", "--", *program("1 / 0")]) == 1
    result = json.loads(capsys.readouterr().out)
    assert (result["passed"], result["smallest_failure"]) == (False, VICTIM)
    assert json.loads((tmp_path / result["replay"]).read_text())["id"] == VICTIM
    assert mine.read_text() == "mine"


def test_the_result_outlives_a_failure_to_save(capsys, tmp_path):
    (tmp_path / "file").touch()
    assert main(["conform", "--save", "file", "--only", VICTIM, "--", *program("1 / 0")]) == 1
    out, err = capsys.readouterr()
    assert "FAIL" in out and "not saved" in err


def test_a_program_s_words_stay_text(capsys):
    assert main(["conform", "--only", VICTIM, "--", *program("sys.exit(chr(27) + '[2J')")]) == 1
    out = capsys.readouterr().out
    assert "\x1b" not in out and r"\x1b[2J" in out and "Replay" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give the program"),
        (["--", "./absent"], "Cannot run './absent'"),
        (["--only", "wieghts", "--", "x"], "Did you mean 'weights'"),
        (["--timeout", "0", "--", "x"], "timeout must be"),
        (["--timeout", "1e30", "--", "x"], "at most"),
    ],
)
def test_bad_input(arguments, message, capsys):
    assert main(["conform", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_a_command_in_one_string_is_refused():
    with pytest.raises(slr.InputError, match="as a list"):
        slr.conform("node fit.js")


@pytest.mark.parametrize(
    ("runner", "adapter", "groups"),
    [
        ("node", "householder.js", []),
        ("Rscript", "r_lm.R", ["weights", "aliasing", "missing", "offsets", "arma-ima11-xreg"]),
        (sys.executable, "scipy_linregress.py", ["textbook"]),
        (sys.executable, "statsmodels_wls.py", ["weights", "aliasing"]),
    ],
)
def test_adapter(runner, adapter, groups):
    if not shutil.which(runner):
        pytest.skip(f"{runner} is not on the PATH")
    if runner == "Rscript" and subprocess.run([runner, "-e", "library(jsonlite)"]).returncode:
        pytest.skip("R has no jsonlite")
    result = slr.conform([runner, ROOT / "scripts" / "adapters" / adapter], groups, timeout=60)
    assert result, str(result)
