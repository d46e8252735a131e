"""drop1, several fits side by side, and rounded results."""

import numpy as np
import pytest
from helpers import TWELVE, assert_close, assert_refused, dataset, fit_of, fixture, model_id

import slr

CARS, AIR = dataset("mtcars"), dataset("airquality")
LINE, PLANE = slr.lm("mpg ~ wt", CARS), slr.lm("mpg ~ wt + hp", CARS)


@pytest.mark.parametrize("case", fixture("drop1.json")["cases"], ids=model_id)
def test_drop1_is_rs(case):
    table = slr.drop1(fit_of(case))
    assert_close(table, case["table"], atol=1e-10)  # R's zero is a difference of two sums
    assert f"{table}\n" == case["text"]


def test_a_row_of_weight_zero_counts_for_nothing_in_drop1():
    weighted = slr.lm("mpg ~ wt + hp", CARS, weights="am")
    assert_close(slr.drop1(weighted), slr.drop1(slr.lm("mpg ~ wt + hp", CARS, subset="am == 1")))


@pytest.mark.parametrize(("unit", "origin"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_f_is_t_squared_in_any_units(unit, origin):
    data = TWELVE | {"x": np.add(TWELVE["x"], origin), "y": np.multiply(TWELVE["y"], unit)}
    t = slr.summary(slr.lm("y ~ x + w", TWELVE)).coefficients["t value"][1:]
    assert_close(slr.drop1(slr.lm("y ~ x + w", data))["F value"][1:], t**2)


def test_drop1_keeps_the_fits_rule_for_aliasing():
    data = TWELVE | {"x": np.add(TWELVE["x"], 1e9)}
    assert slr.drop1(slr.lm("y ~ x + w", data, tol=1e-7))["Df"][1:].tolist() == [0, 1]


def test_drop1_needs_a_linear_fit():
    assert_refused(lambda: slr.drop1(slr.arima("y ~ x", TWELVE, (1, 0, 0))), "slr.lm")


@pytest.mark.parametrize(("criterion", "heading"), [(slr.aic, "AIC"), (slr.bic, "BIC")])
def test_any_models_of_the_same_observations_stand_side_by_side(criterion, heading):
    fits = [
        slr.lm("y ~ x", TWELVE),
        slr.lm("y ~ x", TWELVE, weights="w"),
        slr.lm("y ~ w + I(2 * w) + offset(x)", TWELVE),
        slr.arima("y ~ x", TWELVE, (1, 0, 0)),
    ]
    table = criterion(*fits)
    assert table["df"].tolist() == [3, 3, 3, 4]
    assert table[heading].tolist() == [criterion(fit) for fit in fits]
    assert len(set(table.rows)) == 4 and table.rows[3] == "y ~ x, ARIMA(1, 0, 0)"


def test_a_series_with_gaps_or_out_of_order_is_the_same_observations():
    rows = np.random.default_rng(1).permutation(153)
    data = {"Ozone": AIR["Ozone"][rows], "t": rows}
    series = slr.arima("Ozone ~ 1", data, (1, 0, 0), time="t")
    assert slr.aic(slr.lm("Ozone ~ 1", data), series)[1, "AIC"] == slr.aic(series)


@pytest.mark.parametrize("criterion", [slr.aic, slr.bic])
@pytest.mark.parametrize(
    ("fits", "words"),
    [
        ([LINE, PLANE, slr.lm("log(mpg) ~ wt", CARS)], "different responses"),
        ([LINE, slr.lm("mpg ~ wt", CARS, weights="am")], "different rows"),
        ([slr.lm("Wind ~ Ozone", AIR), slr.lm("Wind ~ Temp", AIR)], "different rows"),
        ([slr.lm("mpg ~ wt", CARS, subset=np.arange(32) != i) for i in (0, 1)], "different rows"),
        ([slr.arima("y ~ 1", TWELVE, (0, d, 0)) for d in (0, 1)], "differenced"),
        ([LINE, 2], "needs a fit"),
        ([2, LINE], "needs a fit"),
    ],
)
def test_likelihoods_of_different_data_are_not_compared(criterion, fits, words):
    assert_refused(lambda: criterion(*fits), words)


@pytest.mark.parametrize("rounding", [round, np.round, np.around, lambda x, *n: x.round(*n)])
@pytest.mark.parametrize("digits", [(), (2,), (-1,)])
def test_rounding_keeps_the_labels(rounding, digits):
    for result in slr.coef(PLANE), slr.confint(PLANE), slr.anova(PLANE), slr.acf(PLANE):
        before, rounded = str(result), rounding(result, *digits)
        assert rounded.to_pandas().equals(result.to_pandas().round(*digits))
        assert str(result) == before


def test_a_p_value_that_is_rounded_to_zero_is_not_called_tiny():
    text = str(round(slr.drop1(PLANE), 2))
    assert "e-16" not in text and "<none>" in text and "252.63" in text
