"""Where no answer exists a finite number fails, and where one does it must be right."""

import json
import math
import sys

import numpy as np
import pytest

import slr
from slr.cli import main
from slr.conformance.catalogue import built_in

CASES = {case.name: case for case in built_in() if case.group == "degenerate"}
EXACT = [name for name in CASES if name.startswith("exact")]
NO_DF = "two-points", "two-points-same-y", "n-equals-p", "n-below-p", "one-row", "one-row-origin"
MEAN = float(np.mean(CASES["constant-x"].data["y"]))


def status(name, **answer):
    return slr.conform(lambda request: answer, CASES[name].id).verdicts[0].status


def filled(name, key, value):
    return {key: [value] * len(CASES[name].targets[key].truth)}


@pytest.mark.parametrize("name", CASES)
def test_an_error_passes_only_where_some_answer_does_not_exist(name):
    assert status(name, error="cannot fit") == ("failed" if name in EXACT else "passed")


def test_an_exception_is_an_error():
    result = slr.conform(lambda request: 1 / 0, "degenerate")
    assert not result and {verdict.case.name for verdict in result.failures} == set(EXACT)


@pytest.mark.parametrize(
    ("ending", "expected"),
    [("1 / 0", "passed"), ("pass", "failed"), ("os.kill(os.getpid(), 9)", "failed")],
)
def test_a_process_may_end_with_an_error_but_in_no_other_way(ending, expected):
    command = [sys.executable, "-c", f"import os; input(); {ending}"]
    assert slr.conform(command, "degenerate-one-row").counts[expected] == 1


@pytest.mark.parametrize("name", NO_DF)
@pytest.mark.parametrize(
    "key", ["sigma", "std_errors", "t_values", "p_values", "f_statistic", "prediction_upper"]
)
def test_there_is_no_inference_without_residual_degrees_of_freedom(name, key):
    for value in None, math.nan, math.inf:
        assert status(name, **filled(name, key, value)) == "passed"
    for value in 0, 0.5, 1e16:
        assert status(name, **filled(name, key, value)) == "failed"


@pytest.mark.parametrize("name", ["constant-y", "constant-y-tenth", "constant-y-zero", "one-row"])
def test_a_constant_y_has_no_r_squared(name):
    assert status(name, r_squared=None) == "passed"
    assert {status(name, r_squared=value) for value in (0, 0.53, 1)} == {"failed"}


@pytest.mark.parametrize(
    ("name", "answer", "right"),
    [
        ("constant-x", {"coefficients": [MEAN, None]}, True),
        ("constant-x", {"coefficients": [None, None], "fitted": [None] * 7}, True),
        ("constant-x", {"coefficients": [MEAN, 0], "r_squared": None}, True),
        ("constant-x", {"coefficients": [MEAN / 26, 5 * MEAN / 26]}, True),
        ("constant-x", {"coefficients": [MEAN / 2, MEAN / 10]}, True),
        ("constant-x", {"coefficients": [MEAN - 10, 2]}, False),
        ("constant-x", {"coefficients": [None, 2]}, False),
        ("constant-x", {"coefficients": [0, 0]}, False),
        ("constant-x", {"coefficients": [MEAN + 1, None]}, False),
        ("constant-x", {"coefficients": [MEAN, None], "fitted": [None] * 7}, False),
        ("constant-x", {"coefficients": [MEAN, 0], "p_values": [None, 1]}, True),
        ("constant-x", {"coefficients": [MEAN, 0], "p_values": [None, 0]}, False),
        ("constant-x", {"coefficients": [MEAN / 2, MEAN / 10], "std_errors": [1, 0.4]}, False),
        ("constant-x-tenth", {"coefficients": [MEAN - 2.4, 24]}, False),
        ("constant-x-zero", {"coefficients": [MEAN, 1]}, False),
        ("constant-y", {"coefficients": [5, 1e-16], "sigma": 0, "t_values": [1e16, None]}, True),
        ("constant-y", {"coefficients": [None, None]}, False),
        ("constant-y", {"p_values": [0, 0.45]}, False),
        ("two-points", {"coefficients": [None, None]}, False),
        ("two-points", {"r_squared": None}, False),
        ("exact-whole-numbers", {"coefficients": [3, 2], "t_values": [1e15, math.inf]}, True),
        ("exact-whole-numbers", {"f_p_value": 1e-45, "log_likelihood": 165, "aic": -324}, True),
        ("exact-whole-numbers", {"sigma": 1e-15, "rstandard": [1, -1, 0.3, 0, 2]}, True),
        ("exact-whole-numbers", {"coefficients": [3, 2.001]}, False),
        ("exact-whole-numbers", {"sigma": None}, False),
        ("exact-whole-numbers", {"t_values": [0, 0]}, False),
        ("exact-whole-numbers", {"f_p_value": 1}, False),
        ("exact-whole-numbers", {"log_likelihood": 0}, False),
    ],
)
def test_conventions_pass_and_false_claims_fail(name, answer, right):
    assert status(name, **answer) == ("passed" if right else "failed")


def test_a_minimum_norm_solver_passes():
    def program(request):
        b = np.linalg.lstsq(request["x"], request["y"], rcond=None)[0]
        return {"coefficients": b, "predicted": request["new_x"] @ b}

    assert slr.conform(program, "degenerate").counts["passed"] == len(CASES)


def test_a_guard_against_zero_alone_is_caught_by_the_inexact_mean():
    def program(request):
        x, y = np.array(request["x"])[:, 1], np.array(request["y"])
        dx = x - x.mean()
        if not dx.any():
            return {"error": "x is constant"}
        slope = dx @ y / (dx @ dx)
        return {"coefficients": [y.mean() - slope * x.mean(), slope]}

    result = slr.conform(program, [case.id for name, case in CASES.items() if "constant" in name])
    assert [verdict.case.name for verdict in result.failures] == ["constant-x-tenth"]


def test_the_files_say_what_must_be_undefined(tmp_path):
    assert main(["cases", str(tmp_path), "--only", "degenerate"]) == 0
    two, exact = (
        json.loads((tmp_path / "degenerate" / f"degenerate-{name}.json").read_text())
        for name in ("two-points", "exact-line")
    )
    assert two["may_refuse"] and not exact["may_refuse"]
    assert two["must_be_undefined"]["sigma"] and not two["must_be_undefined"]["r_squared"]
    assert two["must_be_undefined"]["t_values"] == [True, True]
    assert exact["must_be_undefined"]["t_values"] == [False, False]


@pytest.mark.parametrize(("slope", "passes"), [(1e-13, True), (1e-7, False)])
def test_a_true_zero_needs_ten_digits_like_any_other_value(slope, passes):
    def nearly_flat(request):
        return {"coefficients": [request["y"][0], slope]}

    assert bool(slr.conform(nearly_flat, only=["degenerate-two-points-same-y"])) == passes
