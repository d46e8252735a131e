"""What makes a pass: estimates checked, keys spelt right, required keys and known failures."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import slr
from slr.cli import main
from slr.conformance.catalogue import built_in
from slr.reference.quantities import NUMBERS

CASES = {case.id: case for case in built_in()}
SMALLEST, SMALL = "textbook-three-points", "textbook-five-points"
BOTH = [SMALLEST, SMALL]


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def giving(*keys, wrong=(), **extra):
    """A function with the right values of these keys, and a wrong n in the `wrong` cases."""

    def answer(request):
        report = CASES[request["id"]].report
        fault = {"n": -1} if request["id"] in wrong else {}
        return {key: report[key] for key in keys if key in report} | extra | fault

    return answer


@pytest.mark.parametrize("key", NUMBERS)
def test_a_pass_needs_estimates_or_predictions(key):
    result = slr.conform(giving(key), "clusters-even")
    assert result.counts["passed"] == 1
    assert bool(result) == (key in ("coefficients", "fitted", "residuals", "predicted"))
    assert ("No estimates or predictions were checked" in str(result)) == (not result)


def test_refusals_are_not_a_pass():
    def refusing(request):
        fit = CASES[request["id"]].fit
        return {"error": "singular"} if fit.solution.aliased.any() else {"skip": True}

    result = slr.conform(refusing)
    assert not result and not result.failures


def test_assert_matches_checks_whatever_it_is_given():
    data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    slr.assert_matches({"r_squared": 0.6}, "y ~ x", data)
    with pytest.raises(slr.InputError, match="Did you mean 'r_squared'"):
        slr.assert_matches({"rSquared": 0.6}, "y ~ x", data)


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("coeficients", "coefficients"),
        ("coefficient", "coefficients"),
        ("Coefficients", "coefficients"),
        ("stdErrors", "std_errors"),
        ("std.error", "std_errors"),
        ("pvalue", "p_values"),
        ("tValue", "t_values"),
        ("adjRSquared", "adj_r_squared"),
        ("rsqared", "r_squared"),
        ("sigam", "sigma"),
        ("AIC", "aic"),
        ("cooks_distances", "cooks_distance"),
        ("predictionUpper", "prediction_upper"),
    ],
)
def test_a_key_that_is_nearly_ours_fails_even_a_known_case(key, meant):
    for known in [], [SMALL]:
        result = slr.conform(giving("fitted", **{key: 1}), SMALL, known=known)
        assert not result and result.counts["failed"] == 1 and not result.causes
        assert result.to_dict()["misspelt_keys"] == {key: meant}
        assert f"Did you mean {meant!r}" in str(result)


def test_foreign_keys_are_harmless():
    keys = "elapsed rank version notes ns p aicc sigma2 z_values residual_se predictors filter"
    keys = [*keys.split(), "coefficient_names", "prediction_time", "df_model", "", "σ"]
    result = slr.conform(giving("coefficients", **dict.fromkeys(keys, 1)), SMALL)
    assert result and result.unknown_keys == keys


@pytest.mark.parametrize("keys", ["sigma", ["coefficients", "sigma"], {"sigma"}])
def test_a_required_key_must_be_in_every_answer(keys):
    assert slr.conform(giving("coefficients", "sigma"), BOTH, require=keys)
    result = slr.conform(giving("coefficients"), ["textbook", "rescaling"], require=keys)
    assert not result and not result.counts["passed"] and not result.causes
    assert "sigma is required, but was left out" in str(result)


@pytest.mark.parametrize(
    ("case", "answer", "failed"),
    [
        (SMALL, {"skip": True}, 0),
        (SMALL, {}, 1),
        ("aliasing-total", {"error": "singular"}, 0),
        ("arma-ar1-xreg", {"n": 3}, 0),
    ],
)
def test_only_an_answer_needs_the_required_key(case, answer, failed):
    assert slr.conform(lambda _: answer, case, require="sigma").counts["failed"] == failed


def test_a_key_is_not_required_of_a_case_without_it():
    assert slr.conform(giving("coefficients"), "arma", require="r_squared")
    assert not slr.conform(giving("coefficients"), "arma", require="sigma")


def test_known_failures_show_but_do_not_fail_the_run():
    result = slr.conform(giving("coefficients", wrong=[SMALL]), BOTH, known=iter(BOTH))
    found = result.to_dict()
    assert result and found["counts"] == {"passed": 1, "failed": 1, "skipped": 0}
    assert (found["known_failures"], found["known_but_passed"]) == ([SMALL], [SMALLEST])
    assert found["smallest_failure"] is None
    assert f"take them off the list:\n  {SMALLEST}" in str(result)
    assert str(result).endswith("PASS: 1 passed, 1 failed (1 known), 0 skipped.")


def test_known_crashes_alone_are_not_a_pass():
    assert not slr.conform(lambda request: 1 / 0, BOTH, known=BOTH)


def test_a_known_file_as_people_save_it():
    text = f"\ufeff {SMALL}\t# n is off\r\n\r\n# café\r\nweights-zeros-line\r\nnist-Filip"
    Path("known.txt").write_bytes(text.encode())
    for known in "known.txt", Path("known.txt"):
        assert slr.conform(giving("coefficients", wrong=[SMALL]), BOTH, known=known)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": "sigam"}, "Did you mean 'sigma'"),
        ({"require": 3}, "must be a key"),
        ({"known": ["textbook-five-point"]}, f"Did you mean '{SMALL}'"),
        ({"known": ["textbook"]}, "the group 'textbook'"),
        ({"known": SMALL}, "or a list"),
        ({"known": "absent.txt"}, "Cannot read"),
        ({"known": "wide.txt"}, "not UTF-8"),
        ({"known": 3}, "must be a path"),
    ],
)
def test_bad_options(options, message):
    Path("wide.txt").write_text(SMALL, encoding="utf-16")
    with pytest.raises(slr.InputError, match=message):
        slr.conform(giving("coefficients"), SMALL, **options)


def command(*keys, wrong=()):
    """The same as a program, whose text has quotes and line breaks for the shell to keep."""
    answers = {id: giving(*keys, wrong=wrong)({"id": id}) | {"id": id} for id in BOTH}
    Path("it's here.json").write_text(json.dumps(answers))
    text = """import json, sys  # é \\ $HOME
for line in sys.stdin:
    print(json.dumps(json.load(open(sys.argv[1]))[json.loads(line)['id']]), flush=True)"""
    only = ["--only", SMALLEST, "--only", SMALL]
    return [*only, "--", sys.executable, "-IS", "-c", text, "it's here.json"]


def test_the_first_known_file_is_written_and_never_overwritten(capsys):
    faulty = command("coefficients", wrong=[SMALL])
    assert main(["conform", "--write-known", "known.txt", *faulty]) == 1
    assert main(["conform", "--known", "known.txt", *faulty]) == 0
    before = Path("known.txt").read_text()
    assert SMALL in before and SMALLEST not in before
    assert main(["conform", "--write-known", "known.txt", *command("n")]) == 2
    assert Path("known.txt").read_text() == before and "exists" in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")
def test_the_replay_line_judges_the_smallest_new_failure(capsys):
    Path("-my known.txt").write_text(SMALLEST)
    options = ["--require", "sigma", "--known=-my known.txt", "--timeout", "30"]
    assert main(["conform", *options, *command("coefficients")]) == 1
    line = capsys.readouterr().out.splitlines()[-1].partition("failing case: ")[2]
    assert line.startswith(f"slr conform --only {SMALL} ") and "--timeout 30" in line

    def replay():
        script = f'slr() {{ {shlex.quote(sys.executable)} -m slr "$@"; }}; {line}'
        return subprocess.run(["bash", "-c", script], capture_output=True, text=True)

    again = replay()
    assert again.returncode == 1 and f"{SMALL}: sigma is required" in again.stdout
    command("coefficients", "sigma")
    assert replay().returncode == 0


@pytest.mark.parametrize("answer", [{"error": "no fit"}, {"coefficients": [None, None]}])
def test_giving_up_on_degenerate_data_is_not_a_pass(answer):
    ids = [case.id for case in CASES.values() if case.group == "degenerate"]
    result = slr.conform(lambda request: answer, "degenerate", known=ids)
    assert result.counts["passed"] and not result


def test_a_value_that_does_not_exist_is_not_required():
    def defined(request):
        report = CASES[request["id"]].report
        return {key: report[key] for key in ("fitted", "sigma") if report[key] is not None}

    assert slr.conform(defined, "degenerate", require="sigma")
    assert not slr.conform(giving("fitted"), "degenerate", require="sigma")
