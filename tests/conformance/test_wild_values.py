"""No allowance is so wide that it checks nothing, and real conventions are named, not failed."""

import ctypes.util
import json
import math
import sys

import numpy as np
import pytest
from helpers import FIVE, ROOT
from solvers import pivoting, solver

import slr
from slr.conformance import conventions
from slr.conformance.catalogue import built_in
from slr.conformance.judging import judge
from slr.reference.quantities import LIKELIHOOD

CASES = {case.id: case for case in built_in()}
ADAPTERS = ROOT / "scripts" / "adapters"
LINE = {"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]}


def wild_answers(case, fair, key):
    """The fair values, with the first or the last made far too high or far too low."""
    values = np.array(fair[key], float, ndmin=1)
    target = case.targets[key]
    size = np.fmax.reduce([1, *abs(values[np.isfinite(values)]), np.max(target.scale)])
    for place in {0, len(values) - 1}:
        for wild in 12345 * size, -12345 * size:
            changed = values.copy()
            changed[place] = wild
            yield {"coefficients": fair["coefficients"], key: changed}


@pytest.mark.parametrize("group", dict.fromkeys(case.group for case in built_in()))
def test_a_wild_value_fails_for_every_key_of_every_case(group):
    for case in (case for case in built_in() if case.group == group):
        right = {key: target.truth for key, target in case.targets.items()}
        assert judge(case, right).status == "passed", case.id
        for key in right:
            for answer in wild_answers(case, right, key):
                assert judge(case, answer).status == "failed", (case.id, key, answer[key])


@pytest.mark.parametrize("name", ["aliasing-constant", "aliasing-twice", "offsets-x-1e9"])
def test_dropping_another_column_excuses_no_wild_value(name):
    case = CASES[name]
    fair = pivoting(json.loads(case.request))
    fair["anova_sum_sq"] = case.report["anova_sum_sq"]
    for key in fair:
        for answer in wild_answers(case, fair, key):
            assert judge(case, answer).status == "failed", key


@pytest.mark.parametrize("key", ["std_errors", "t_values", "p_values", "coefficient_upper"])
def test_a_pseudoinverse_must_be_right_about_the_columns_that_share_nothing(key):
    case = CASES["aliasing-copy"]  # the intercept, x, u, and a copy of x
    request, right = json.loads(case.request), case.report[key]
    b = np.linalg.pinv(request["x"], 1e-10) @ request["y"]
    for of_u, status in (right[2], "passed"), (2 * right[2], "failed"):
        assert judge(case, {"coefficients": b, key: [right[0], 0.5, of_u, 0.5]}).status == status


@pytest.mark.parametrize("digits", [None, 10])
@pytest.mark.parametrize("key", LIKELIHOOD)
def test_the_likelihood_with_a_zero_weight(key, digits):
    def check(value):
        slr.assert_matches({key: value}, "y ~ x", FIVE, digits, weights=[0, 1, 2, 1, 4])

    x, y, w = np.array(FIVE["x"]), np.array(FIVE["y"]), np.array([0, 1, 2, 1, 4])
    sse = w @ (y - np.polyval(np.polyfit(x, y, 1, w=np.sqrt(w)), x)) ** 2
    for n in 4, 5:
        for weights_term in 0, math.log(8) / 2:
            value = weights_term - n * (math.log(2 * math.pi * sse / n) + 1) / 2
            check({"aic": 6 - 2 * value, "bic": 3 * math.log(n) - 2 * value}.get(key, value))
    check(-math.inf if key == "log_likelihood" else math.inf)  # statsmodels takes the log of 0
    for wild in -12345.0, 0.0, 12345.0, 1e300:
        with pytest.raises(AssertionError, match=key):
            check(wild)


@pytest.mark.parametrize("digits", [None, 10])
@pytest.mark.parametrize(
    "wrong",
    [{"aic": 3}, {"aic": -12345}, {"log_likelihood": -1e30}, {"f_statistic": 5},
     {"f_statistic": -1e30}, {"f_p_value": 0.1}, {"t_values": [None, -1e30]},
     {"t_values": [1e30, None]}, {"p_values": [2, 0]}, {"rstandard": [1e30] * 4}],
    ids=str,
)  # fmt: skip
def test_an_exact_fit_excuses_only_what_rounding_can_do(wrong, digits):
    fair = {"aic": -260, "f_statistic": 1e30, "t_values": [None, 1e15]}
    slr.assert_matches(fair, "y ~ x", LINE, digits)
    with pytest.raises(AssertionError, match=next(iter(wrong))):
        slr.assert_matches(wrong, "y ~ x", LINE, digits)


@pytest.mark.parametrize("n", range(3, 12))
def test_a_fit_that_is_exact_but_for_rounding_still_passes(n):
    x = np.arange(1, n + 1) / 7
    request = {"x": np.column_stack([x**0, x]), "y": 0.3 + x / 3, "weights": None, "level": 0.95}
    answer = solver()(request | {"new_x": [[1, 2]]})
    slr.assert_matches(answer, "y ~ x", {"x": x, "y": request["y"]}, None, newdata={"x": [2]})


def test_leverage_from_the_covariance_matrix_passes_only_while_it_keeps_a_digit():
    program = solver(covariance=True)
    assert slr.conform(program, ["offsets-x-1e6", "conditioning-twins-1e-5"])
    (verdict,) = slr.conform(program, "conditioning-twins-1e-10").verdicts
    assert verdict.wrong("leverage") and not verdict.wrong("coefficients")


@pytest.mark.parametrize(
    ("name", "b", "dropped"),
    [
        ("aliasing-copy", [1, 2, 3, None], "copy"),
        ("aliasing-copy", [1, None, 3, 4], "x"),
        ("conditioning-twins-1e-9", [1, 2, 0], "twin"),
        ("degenerate-constant-x", [None, 99], "(Intercept)"),
    ],
)
def test_a_fault_says_when_it_quotes_a_model_with_a_column_dropped(name, b, dropped):
    faults = judge(CASES[name], {"coefficients": b, "sigma": 99}).faults
    assert len(faults) == 2
    assert all(fault.endswith(f"(in the model with {dropped} dropped)") for fault in faults)


def test_the_shortest_line_after_scaling_by_powers_of_two():
    case = CASES["degenerate-constant-x"]  # seven 1s and seven 5s, whose sums are below 8 and 64
    request, scales = json.loads(case.request), np.array([8, 64])
    b = np.linalg.pinv(request["x"] / scales) @ request["y"] / scales
    verdict = judge(case, {"coefficients": b})
    assert verdict.status == "passed" and conventions.POWERS_OF_TWO in verdict.conventions
    assert judge(case, {"coefficients": b + [-0.05, 0.01]}).status == "failed"


def test_gsl_passes():
    if not ctypes.util.find_library("gsl"):
        pytest.skip("GSL is not installed")
    result = slr.conform([sys.executable, ADAPTERS / "gsl_multifit.py"], "degenerate", timeout=60)
    assert result and conventions.POWERS_OF_TWO in result.conventions


def test_statsmodels_sarimax_passes_where_it_finds_the_maximum():
    pytest.importorskip("statsmodels")
    cases = ["arma-ar1-xreg", "arma-arma11-missing-response", "arma-ima11-xreg"]
    result = slr.conform([sys.executable, ADAPTERS / "statsmodels_sarimax.py"], cases, timeout=60)
    assert result.counts["passed"] == result.conventions[conventions.OUTER_PRODUCT] == 3, str(
        result
    )


@pytest.mark.parametrize("name", ["ar1-xreg", "arma11-missing-response", "ima11-xreg"])
def test_forecasts_from_the_covariance_matrix_are_the_stored_ones(name):
    case = CASES[f"arma-{name}"]
    for end in "lower", "upper":
        truth = case.targets[f"mean_{end}"].truth
        np.testing.assert_allclose(truth, case.stored[f"prediction_{end}"], rtol=1e-6)
