"""`slope_at` with an offset, and at the rows of a frame that has columns the model does not use."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, assert_close

import slr
from slr.linear.slopes import estimate

CARS = pd.read_csv(ROOT / "fixtures/data/mtcars.csv")


@pytest.mark.parametrize("row", [CARS.iloc[3], CARS.iloc[[3]], list(CARS.itertuples())[3]])
def test_the_slope_at_one_row(row):
    fit = slr.lm("mpg ~ wt * hp", CARS)
    slope = fit.coefficients["wt"] + fit.coefficients["wt:hp"] * CARS["hp"][3]
    assert slr.slope_at(fit, "wt", row)["slope"][0] == pytest.approx(slope, rel=1e-12)


def test_an_offset_moves_the_slope_and_both_ends_of_its_interval():
    data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    plain, moved = (slr.lm(formula, data) for formula in ("y ~ x", "y ~ x + offset(3 * x)"))
    expected = [0.6, plain.std_errors[1], *slr.confint(plain).values[1]]
    assert_close(slr.slope_at(moved, "x").values, [expected])
    found = estimate(moved, np.array([0, 1, 3.0]), 0.95)
    assert_close(found.p_value, slr.t_test(plain, "x").p_value)
