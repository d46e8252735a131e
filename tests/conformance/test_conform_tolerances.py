"""The tolerances against their purpose: what moving the data does to the oracle's answers."""

import math
from decimal import Decimal
from functools import partial

import numpy as np
import pytest
from helpers import FIVE, assert_close

from slr.conformance import conventions, tolerances
from slr.conformance.case import Case
from slr.conformance.judging import judge, judge_values, read_values
from slr.conformance.tolerances import Uncertain, positive, tail_error, through
from slr.reference.oracle import oracle
from slr.reference.quantities import COUNTS

EPSILON = 2.0**-52
# How many times the worst change a tolerance may be. Some allow for several fair formulas.
SLACK = {"r_squared": 15, "adj_r_squared": 15, "f_statistic": 7, "f_p_value": 7}
SLACK |= {"hc0_std_errors": 7, "hc1_std_errors": 7, "hc2_std_errors": 15, "hc3_std_errors": 30}


@pytest.fixture(autouse=True)
def no_floor(monkeypatch):
    monkeypatch.setattr(tolerances, "ENOUGH_DIGITS", 99)


def answers(formula, columns, weights, newdata, move):
    """The oracle's numbers, once each column has moved by these shares of its weighted length."""
    root_w = np.sqrt(weights or 1)
    data = {
        name: [
            Decimal(str(value)) + Decimal(step)
            for value, step in zip(values, shares * np.linalg.norm(values * root_w) / root_w)
        ]
        for (name, values), shares in zip(columns.items(), move)
    }
    return tolerances.numbers_of(oracle(formula, data, weights, newdata))


@pytest.mark.parametrize(
    "formula, x_unit, y_unit, weights",
    [
        ("y ~ x", 1, 1, None),
        ("y ~ x", 1e-3, 50, [4, 9, 0.25, 16, 100]),
        ("y ~ 0 + z + x", 1, 1, None),  # here every column can move
    ],
)
def test_tolerances_cover_the_worst_move_and_little_more(
    monkeypatch, formula, x_unit, y_unit, weights
):
    monkeypatch.setattr(tolerances, "TAIL_ERROR", 0)  # which allows for something else
    columns = {"x": np.multiply(FIVE["x"], x_unit), "y": np.multiply(FIVE["y"], y_unit)}
    columns |= {"z": np.array([3, 1, 2, 1, 1])} if "z" in formula else {}
    newdata = {"x": [9 * x_unit, 2 * x_unit], "z": [1, 2]}
    targets = Case("", "", "", formula, columns, newdata, weights).targets
    moved = partial(answers, formula, columns, weights, newdata)
    gamma = 16 * math.sqrt(5) * EPSILON  # the stated share
    # Nudging each cell in turn shows the direction in which an answer changes fastest.
    nudged = [moved(1e-8 * cell.reshape(-1, 5)) for cell in np.eye(5 * len(columns))]
    for key in (key for key in targets if key not in COUNTS):
        shares = []
        for i, (truth, allowance) in enumerate(zip(targets[key].truth, targets[key].allowance)):
            slopes = np.reshape([found[key][i] - truth for found in nudged], (-1, 5))
            lengths = np.linalg.norm(slopes, axis=1, keepdims=True)
            worst = gamma * slopes / np.where(lengths > 0, lengths, 1)
            shares += [abs(moved(move)[key][i] - truth) / allowance for move in (worst, -worst)]
        assert 1 / SLACK.get(key, 5) <= max(shares) <= 1, key


def test_special_functions_are_allowed_eight_digits():
    targets = Case("", "", "", "y ~ x", FIVE, {"x": [9]}).targets
    for key in "p_values", "f_p_value":
        assert_close(targets[key].allowance, 1e-8 * targets[key].truth, rtol=1e-3)
    for name in "coefficient", "mean", "prediction":
        lower, upper = targets[f"{name}_lower"], targets[f"{name}_upper"]
        assert_close(upper.allowance, 1e-8 * (upper.truth - lower.truth) / 2, rtol=1e-3)


def test_propagation():
    exact = through(lambda x: x, Uncertain(np.array([1.0, -8.0]), 0))
    assert exact.error.tolist() == [4 * EPSILON, 32 * EPSILON]
    with np.errstate(all="ignore"):
        assert through(lambda x: 1 / positive(x), Uncertain(1.0, 1.0)).error == math.inf
    assert math.isnan(positive(0))
    statistics = Uncertain(np.array([1.0, 1e3, 1]), np.array([0.5, 0, math.inf]))
    found = tail_error(lambda t: math.exp(-abs(t)), statistics)
    assert_close(found, [math.exp(-0.5) - (1 - 1e-8) * math.exp(-1), 1e-290, math.inf])


def test_what_a_verdict_holds():
    case = Case("", "", "", "y ~ x", FIVE)
    verdict = judge(
        case, {"sigma": "wide", "coefficients": [1], "aic": None, "skip": False, "error": None}
    )
    assert [finding.digits for finding in verdict.findings.values()] == [0, 0, 0]
    assert verdict.unknown_keys == [] and "aic is undefined, but" in verdict.findings["aic"].fault
    assert judge(case, {"error": "x" * 300}).trouble == "reported an error: " + "x" * 200
    assert judge(case, {"error": "no"}).case is judge(case, 3).case is case
    assert judge(case, {"n": 5.001}, digits=2).status == "failed"  # a count is never approximate
    assert judge(case, {"terms": "x", "coefficients": 0.6}).given["coefficients"][1] == 0.6
    late = judge(
        case, {"terms": ["x", "(Intercept)"], "coefficients": [1, 2, 3], "t_values": [4, 5]}
    )
    assert late.given["t_values"].tolist() == [5, 4]


def test_shared_coefficients_are_judged_by_their_fitted_values():
    case = Case("", "", "", "y ~ x + I(2 * x) + offset(x)", FIVE)
    nearly = {"coefficients": [2.2, -0.2, -0.1001]}
    assert judge(case, nearly, digits=2).status == "passed"
    assert judge(case, nearly).faults[0].startswith("(x @ coefficients)[4] is 5.199")


def test_zeros_for_a_dropped_column_stand_for_nan_in_every_list():
    case = Case("", "", "", "y ~ x + I(2 * x)", FIVE)
    answer = {"coefficients": [2.2, 0.6, 0], "p_values": [0.1, 0.1, 1], "fitted": [2.8, 3.4, 4]}
    verdict = judge(case, answer)
    assert conventions.ZEROS in verdict.conventions and verdict.given["fitted"][2] == 4
    assert np.isnan(verdict.given["p_values"]).tolist() == [False, False, True]


@pytest.mark.parametrize(
    "value, expected",
    [("NA", [None]), (["1.5", "NA"], [1.5, None]), ([[1], [2]], [1, 2]), ([[1, 2], [3, 4]], None),
     (True, None), ([1, True], None), ("x", None)],
)  # fmt: skip
def test_reading_values(value, expected):
    found = read_values(value)
    assert (
        found is None
        if expected is None
        else np.array_equal(found, np.array(expected, float), True)
    )


def test_answers_that_are_not_results():
    case = Case("", "", "", "y ~ x + I(2 * x)", FIVE)
    assert judge(case, {"skip": True, "sigma": 99}).status == "skipped"
    assert judge(case, [7]).faults == ["answered [7], which is not an object of results"]
    assert judge(case, {"sigma": "wide"}).faults == ["sigma is not numbers: 'wide'"]
    assert judge(case, {"error": "singular"}).case is case
    assert judge(case, {"terms": ["a", "b", "c"], "n": 5}).conventions == {conventions.NAMES}
    assert not judge(case, {"coefficients": [2.2, 0.6, None]}).conventions
    shared = {"coefficients": [2.2, -0.2, 0.4], "t_values": [2.2 / 0.88**0.5, 2, 3]}
    assert judge(case, shared).status == "passed"
    other = judge(case, {"coefficients": [2.2, None, 0.3], "std_errors": [0.88**0.5, 0.02**0.5]})
    assert other.status == "passed" and conventions.OTHER_COLUMN in other.conventions


def test_a_fault_counts_digits_against_the_scale():
    target = tolerances.Target(np.zeros(1), np.array([1e-6]), np.array([100.0]))
    fault = judge_values("sigma", np.array([0.01]), target, [], None).fault
    assert fault.endswith("4.0 correct digits, where 8.0 are needed")


def test_a_convention_is_held_to_the_digits_asked_for():
    aic = 5 * math.log(2 * math.pi * 2.4 / 5) + 5 + 2 * 2  # not counting σ
    assert (
        judge(Case("", "", "", "y ~ x", FIVE), {"aic": round(aic, 3)}, digits=4).status == "passed"
    )
