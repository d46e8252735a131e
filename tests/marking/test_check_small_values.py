"""Zero is not a small number, and placeholders earn nothing. FIVE has b = 2.2, 0.6 and s² = 0.8."""

import io
import math
import sys

import numpy as np
import pytest
from helpers import FIVE

import slr

SMALL = FIVE | {"y": np.multiply(FIVE["y"], 0.0301)}  # b₁ = 0.01806, with SE 0.008514
TINY = FIVE | {"x": np.multiply(FIVE["x"], 1000)}  # b₁ = 0.0006


def verdicts(answers, data=FIVE, **options):
    return slr.check(answers, "y ~ x", data, quiet=True, **options).verdicts


@pytest.mark.parametrize(
    "answers, data, kind",
    [
        ({"slope": 0.018}, SMALL, "right"),
        ({"slope": 0.02}, SMALL, "rounded"),
        ({"slope_se": 0.0085}, SMALL, "right"),
        ({"slope": 0}, TINY, "rounded"),
        ({"slope_se": 0}, TINY, "rounded"),
        ({"coefficients": [2.2, 0]}, TINY, "rounded"),
        ({"coefficients": [2.2, 0.0006]}, TINY, "right"),
        ({"residuals": [0] * 5}, FIVE | {"y": np.divide(FIVE["y"], 1000)}, "rounded"),
    ],
)
def test_small_values_need_two_figures(answers, data, kind):
    assert [verdict.kind for verdict in verdicts(answers, data)] == [kind]


def test_a_tiny_residual_may_be_rounded_as_its_neighbours_are():
    # These sum to zero and are orthogonal to x, so they are the residuals of y = x + e.
    e = np.array([1.2345, -1.236, 0.003, -1.236, 1.2345])
    data = {"x": FIVE["x"], "y": FIVE["x"] + e}
    assert verdicts({"residuals": e.round(2)}, data)[0].kind == "right"
    assert verdicts({"residuals": e * [1, 1, 0, 1, 1]}, data)[0].kind != "right"


@pytest.mark.parametrize(
    "answers",
    [
        {"slope": 0, "intercept": 4, "predicted": 4, "r_squared": 0, "slope_t": 0, "slope_p": 1},
        {"intercept": 0, "intercept_se": 0},
        {"slope": 1, "intercept": 1, "slope_se": 1, "slope_t": 1},
        {"slope_se": 0, "slope_t": math.inf, "slope_p": 0, "slope_lower": 0.6, "slope_upper": 0.6},
        {"prediction_lower": 5.8, "prediction_upper": 5.8},
        {"fitted": FIVE["y"], "residuals": [0] * 5, "sigma": 0, "r_squared": 1},
        {"fitted": [4] * 5, "residuals": np.subtract(FIVE["y"], 4)},
        {"slope": 0, "residuals": np.subtract(FIVE["y"], 4), "sigma": math.sqrt(6 / 3)},
        dict.fromkeys(["slope", "intercept", "slope_se", "intercept_se"], 1.2345),
        {"sigma": math.nan, "slope_se": math.nan},
    ],
)
def test_placeholders_earn_nothing(answers):
    assert not [v for v in verdicts(answers, newdata={"x": 6}) if v.earns_points]


def test_feedback_prints_where_the_encoding_lacks_its_symbols(monkeypatch):
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    slr.check({"slope_se": 0.2449}, "y ~ x", FIVE)
    pipe.seek(0)
    assert "variance-over-n-minus-1" in pipe.read()


@pytest.mark.parametrize("p, is_named", [(1.0, False), (math.erfc(1.5), True)])
def test_only_the_normal_tail_of_f_is_blamed_on_the_normal(p, is_named):
    # F = 4.5 is the square of t, and the normal's two tails beyond √4.5 hold erfc(1.5).
    (verdict,) = verdicts({"f_p_value": p})
    assert verdict.kind != "right" and ("z-for-t" in verdict.mistakes) == is_named
