"""Changes to the data that must change nothing, or only what they are known to change."""

import numpy as np
import pandas as pd
from draws import FORMULAS, ORIGINS, UNITS, arrays, tables, take
from exact import assert_same, counted_rows, exactly, fitted, groups
from hypothesis import assume, given
from hypothesis import strategies as st

import slr

TABLES = tables(least=3, gaps=True)
OF_THE_MODEL = "coefficients", "std_errors", "sigma", "r_squared", "anova_sum_sq", "hc3_std_errors"
OF_EACH_ROW = "fitted", "residuals", "leverage", "rstandard", "rstudent", "cooks_distance"


def numbers_of(formula, data):
    """The report, with arrays for its lists and NaN for what is undefined."""
    report = slr.report(fitted(formula, data))
    keys = *OF_THE_MODEL, *OF_EACH_ROW, "t_values", "p_values", "f_statistic", "aic"
    return {key: np.array(report[key], float) for key in keys}


def assert_unchanged(after, before, keys):
    for key in keys:
        assert_same(after[key], before[key], key)


@given(FORMULAS, TABLES, st.data())
def test_the_order_of_the_rows_does_not_matter(formula, data, more):
    order = more.draw(st.permutations(range(len(data["y"]))))
    before, after = numbers_of(formula, data), numbers_of(formula, take(data, order))
    assert_unchanged(after, before, [*OF_THE_MODEL, "t_values", "f_statistic", "aic"])
    counted = counted_rows(formula, data)
    moved = [counted.index(row) for row in order if row in counted]
    for key in OF_EACH_ROW:
        assert_same(after[key], before[key][moved], key)


@given(tables(least=3), UNITS, UNITS)
def test_units_change_only_the_units(data, a, b):
    x, y = arrays(data, "xy")
    before = numbers_of("y ~ x + g", data)
    after = numbers_of("y ~ x + g", data | {"x": a * x, "y": b * y})
    units = np.full(len(before["coefficients"]), b)
    units[1] = b / a
    for key in "coefficients", "std_errors", "hc3_std_errors":
        assert_same(after[key] / units, before[key], key)
    for key in "sigma", "residuals":
        assert_same(after[key] / b, before[key], key)
    assert_unchanged(after, before, ["t_values", "p_values", "r_squared", "rstudent", "leverage"])


# Eighths can be added to a large origin with no rounding, so that the data stay the same data.
@given(tables(least=3, divisors=(1, 8)), ORIGINS, ORIGINS)
def test_origins_change_only_the_intercept(data, a, b):
    x, y = arrays(data, "xy")
    before = numbers_of("y ~ g + z + x", data)
    after = numbers_of("y ~ g + z + x", data | {"x": x + a, "y": y + b})
    for key in "coefficients", "std_errors":
        assert_same(after[key][1:], before[key][1:], key)
    assert_unchanged(after, before, ["residuals", "leverage", "sigma", "r_squared"])
    intercept, *_, slope = np.nan_to_num(before["coefficients"])
    size = 1 + abs(a) + abs(b)
    assert_same(after["coefficients"][0] / size, (intercept + b - a * slope) / size)


@given(TABLES, st.integers(-9, 9))
def test_adding_a_line_to_y_adds_it_to_the_fit(data, slope):
    fit, (x, y) = fitted("y ~ x + z", data), arrays(data, "xy")
    assume(fit.rank == 3)
    tilted = slr.lm("y ~ x + z", data | {"y": y + slope * x}, "w")
    assert_same(slr.coef(tilted), np.add(slr.coef(fit), [0, slope, 0]))
    assert_same(slr.residuals(tilted), slr.residuals(fit))
    assert_same(slr.coef(slr.lm(f"y ~ x + z + offset({-slope} * x)", data, "w")), slr.coef(tilted))


@given(FORMULAS, tables(least=3, weights=(1, 2, 3, 7)))
def test_whole_weights_give_the_line_of_repeated_rows(formula, data):
    weighted = fitted(formula, data)
    repeated = slr.lm(formula, take(data, np.repeat(range(len(data["w"])), data["w"])))
    assert_same(slr.coef(weighted), slr.coef(repeated))
    assert_same(slr.anova(weighted)["Sum Sq"], slr.anova(repeated)["Sum Sq"])
    # But a weight is precision, and not more observations.
    assert repeated.df_residual - weighted.df_residual == sum(data["w"]) - len(data["w"])


@given(FORMULAS, tables(least=3), st.integers(-99, 99))  # weights beyond 1e±100 are refused
def test_only_the_ratios_of_the_weights_matter(formula, data, power):
    unit = 10.0**power
    before = numbers_of(formula, data)
    after = numbers_of(formula, data | {"w": unit * np.array(data["w"])})
    assert_unchanged(after, before, ["coefficients", "std_errors", "r_squared", *OF_EACH_ROW])
    assert_same(after["sigma"] / np.sqrt(unit), before["sigma"])


@given(FORMULAS, TABLES)
def test_a_row_with_a_gap_or_no_weight_might_as_well_be_absent(formula, data):
    before, rest = numbers_of(formula, data), take(data, counted_rows(formula, data))
    after = numbers_of(formula, rest)
    assert_unchanged(after, before, ["sigma", "r_squared", "f_statistic", "aic", *OF_EACH_ROW])


@given(FORMULAS, TABLES)
def test_a_subset_is_the_table_of_its_rows(formula, data):
    chosen = fitted(formula, take(data, [i for i, c in enumerate(data["c"]) if c != "s"]))
    subset = slr.lm(formula, data, "w", subset="c != 's'")
    assert_same(slr.coef(subset), slr.coef(chosen))
    assert_same(slr.influence(subset), slr.influence(chosen))


@given(TABLES, st.permutations("abcd"))
def test_the_baseline_group_and_an_empty_group_change_no_fitted_value(data, levels):
    before = numbers_of("y ~ x + g + x:g", data)
    frame = pd.DataFrame(data | {"g": pd.Categorical(data["g"], levels)})
    after = slr.report(slr.lm("y ~ x * g", frame, "w"))
    assert_unchanged(after, before, ["sigma", "r_squared", "anova_sum_sq", *OF_EACH_ROW])


@given(TABLES)
def test_groups_alone_are_fitted_by_their_means(data):
    fit, rows = fitted("y ~ 0 + g", data), take(data, counted_rows("y ~ g", data))
    y, w = arrays(rows, "yw")
    for group, found in zip(groups("y ~ g", data), slr.coef(fit), strict=True):
        within = w * (np.array(rows["g"]) == group)
        assert_same(found, within @ y / within.sum() if within.any() else np.nan)


@given(tables(least=4))
def test_orthogonal_polynomials_fit_the_same_curve_as_powers(data):
    assume(len(set(data["x"])) > 2)
    found = numbers_of("y ~ poly(x, 2)", data)
    assert_same(found["residuals"], exactly("y ~ x + I(x^2)", data).e)
