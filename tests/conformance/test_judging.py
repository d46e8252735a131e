"""The edges of the rules that judge one answer, and the words of its faults."""

import math
from fractions import Fraction

import numpy as np
import pytest
from helpers import FIVE

from slr.conformance import conventions
from slr.conformance.case import Case
from slr.conformance.catalogue import built_in
from slr.conformance.judging import (
    CaseVerdict,
    Finding,
    has_full_marks,
    is_nearer,
    judge,
    judge_values,
)
from slr.conformance.tolerances import Target
from slr.reference.comparison import correct_digits

CASES = {case.id: case for case in built_in()}


def own(formula, data=FIVE, **options):
    return Case("", "", "", formula, data, **options)


def test_digits_at_their_limits():
    assert correct_digits(0, 0) == 16 and correct_digits(1, math.inf) == 0
    assert repr(correct_digits(0, 1)) == "0.0"  # a fault would print −0.0


def test_a_fault_names_the_term_or_the_row():
    verdict = judge(own("y ~ x"), {"coefficients": [2.2, 6], "fitted": [2.8, 3.4, 4, 4.6, 9]})
    assert [fault.split()[0] for fault in verdict.faults] == ["coefficients[x]", "fitted[4]"]


@pytest.mark.parametrize(
    ("low", "high", "why"),
    [
        (1, 2, "rounding could put it only between 1 and 2"),
        (0, 0, "rounding could put it only between 0 and 0"),
        (math.nan, math.nan, "these data do not determine it"),
    ],
)
def test_an_undefined_value_may_lie_in_its_range(low, high, why):
    def fault(value):
        target = Target(np.array([math.nan]), math.inf, low=low, high=high)
        return judge_values("f_statistic", np.array([value]), target, [], None).fault

    assert not fault(low) and not fault(high)
    assert fault(3) == f"f_statistic is 3.0, but should be undefined: {why}"


@pytest.mark.parametrize("sign", [1, -1])
def test_an_infinite_t_may_be_vast_however_many_digits_are_asked(sign):
    case = own("y ~ 0 + x", {"x": [1, 2, 3], "y": [2 * sign, 4 * sign, 6 * sign]})
    assert not judge(case, {"t_values": sign * 1e16}, 10).faults
    assert judge(case, {"t_values": -sign * 1e16}, 10).faults


@pytest.mark.parametrize(("share", "status"), [(0.005, "skipped"), (0.015, "failed")])
@pytest.mark.parametrize("name", ["arma-ar1-xreg", "arma-ar1-tiny-units"])
def test_only_an_answer_near_least_squares_has_ignored_the_order(name, share, status):
    case = CASES[name]  # its least squares σ is the larger
    sigma = math.sqrt(
        np.polyfit(case.data["x"], case.data["y"], 1, full=True)[1][0] / (case.fit.n - 2)
    )
    assert judge(case, {"sigma": sigma * (1 + share)}).status == status


def test_digits_can_be_asked_of_a_series():
    case = CASES["arma-ar1-xreg"]
    answer = {"sigma": 1.001 * case.stored["sigma"]}
    assert [judge(case, answer, digits).status for digits in (2, 4)] == ["passed", "failed"]


def test_faults_in_the_keys_are_listed_together():
    long = "terms" + "_" * 50
    verdict = judge(own("y ~ x"), {long: [], "n": 5}, required=["sigma"])
    words = f"the key {long[:40]!r} should be 'terms'; sigma is required, but was left out"
    assert verdict.findings == {"n": Finding(16), "keys": Finding(None, words)}


def test_a_fair_refusal_has_full_marks():
    verdict = judge(case := CASES["degenerate-one-row"], {"error": "too few rows"})
    assert verdict.case is case and verdict.findings == {"error": Finding(16)}


def test_an_empty_list_of_terms_leaves_every_coefficient_out():
    assert judge(own("y ~ x"), {"terms": [], "coefficients": []}).wrong("coefficients")


def test_a_zero_standard_error_marks_a_dropped_column():
    verdict = judge(own("y ~ x + I(2 * x)"), {"std_errors": [0.88**0.5, 0.08**0.5, 0]})
    assert not verdict.faults and verdict.conventions == {conventions.ZEROS}


def test_dropped_columns_are_named_only_where_the_program_dropped_some():
    case = own("y ~ x + I(2 * x) + I(3 * x)")
    (fault,) = judge(case, {"sigma": 9}).faults
    assert fault.endswith("(in the model with I(2 * x), I(3 * x) dropped)")
    (fault,) = judge(case, {"coefficients": [2.2, 0.1, 0.1, 0.1], "sigma": 9}).faults
    assert fault.endswith("are needed")
    assert judge(own("y ~ x"), {"sigma": 9}).faults[0].endswith("are needed")


def test_a_slope_for_a_constant_x_is_a_false_claim():
    case = CASES["degenerate-constant-x"]
    verdict = judge(case, {"coefficients": [np.mean(case.data["y"]) - 10, 2]})
    claim = "coefficients[x] is 2.0, but should be undefined: these data do not determine it"
    assert verdict.findings["coefficients"] == Finding(0, claim)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e-3, 1e-6), (1e3, 1)])
@pytest.mark.parametrize("multiple", [10, 0])
def test_shared_coefficients_may_be_a_thousand_times_the_size_of_rs(x_unit, y_unit, multiple):
    x, y = np.multiply(FIVE["x"], x_unit), np.multiply(FIVE["y"], y_unit)
    case = own("y ~ 0 + x + z", {"x": x, "z": x * multiple, "y": y})
    slope = x @ y / (x @ x)  # a column of zeros counts as if it were the longest

    def finding(size):
        moved = size * slope * (np.array([-1, 0.1]) / 2**0.5 if multiple else np.array([0, 1]))
        return judge(case, {"coefficients": [slope, 0] + moved}, 8).findings["coefficients"]

    assert not finding(990).fault
    vast = "coefficients are over 1000 times as large as a solution needs to be"
    assert finding(1010) == Finding(0, vast)


def test_a_response_of_zeros_sets_no_size_for_shared_coefficients():
    case = own("y ~ 0 + x + I(2 * x)", FIVE | {"y": [0] * 5})
    assert not judge(case, {"coefficients": [2, -1]}).faults


def test_a_convention_does_not_loosen_a_count():
    case = own("y ~ x", weights=[0, 1, 1, 1, 1])
    assert [judge(case, {"n": n}, 2).status for n in (5, 5.001)] == ["passed", "failed"]


def test_a_reading_that_loses_a_column_is_not_tried():
    case = own("y ~ x", FIVE | {"x": [10**17 + x for x in FIVE["x"]]})  # all one float
    assert judge(case, {"sigma": np.std(FIVE["y"], ddof=1)}, 10).wrong("sigma")


def test_only_the_conventions_of_the_nearest_reading_are_listed():
    x = [1e9 + k / 10 for k in FIVE["x"]]
    dx, dy = ([Fraction(v) - sum(map(Fraction, c)) / 5 for v in c] for c in (x, FIVE["y"]))
    sse = np.dot(dy, dy) - np.dot(dx, dy) ** 2 / np.dot(dx, dx)  # exactly, for the floats
    answer = {"aic": 5 * math.log(2 * math.pi * sse / 5) + 5 + 2 * 2}  # not counting σ
    case = own("y ~ x", FIVE | {"x": x})
    assert judge(case, answer, 12).conventions
    as_decimals = judge(case, answer | {"sigma": 0.8**0.5, "r_squared": 0.6}, 12)
    assert as_decimals.wrong("aic") and not as_decimals.conventions


def test_how_readings_are_compared():
    def verdict(*digits, fault=""):
        return CaseVerdict(None, fault, findings=dict(enumerate(map(Finding, digits))))

    assert has_full_marks(verdict(15, None))
    assert not has_full_marks(verdict(14.9)) and not has_full_marks(verdict(16, fault="wrong"))
    assert is_nearer(verdict(0.5), verdict(0)) and is_nearer(verdict(3), verdict(9, fault="wrong"))
    assert not is_nearer(verdict(0.05), verdict(0))


def test_digits_excuse_no_finite_value_for_zero_over_zero():
    case = own("y ~ x", FIVE | {"y": FIVE["x"]})
    assert [judge(case, {"rstandard": [1] * 5}, d).status for d in (None, 9)] == [
        "skipped",
        "failed",
    ]
