"""What chapters 1 to 3 teach, tried on the chapters' own code and checked in fractions."""

import math

import numpy as np
import pytest
from draws import LEVELS, arrays, tables, with_ones
from exact import Exact, assert_same, fractions, over, root
from helpers import assert_close
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import integrate

import slr
from slr import distributions, least_squares, simple

POINTS = tables(least=4)
DF = st.integers(1, 200)


def line_through(data):
    """Chapter 1's line, and the same in fractions."""
    assume(len(set(data["x"])) > 1)
    exact = Exact(fractions(with_ones(data, "x")), fractions(data["y"]))
    return simple.regress(data["x"], data["y"]), exact


def plane_through(data):
    """Chapter 3's fit on x and z, and the same in fractions."""
    X, y = with_ones(data, "xz"), np.array(data["y"])
    exact = Exact(fractions(X), fractions(y))
    assume(exact.kept.all() and exact.sst and least_squares.digits_lost(X, y) < 5)
    return least_squares.regress(X, y), exact


# CHAPTER 1


@given(POINTS)
def test_the_line_is_the_one_that_fractions_give(data):
    line, exact = line_through(data)
    assert_same([line.intercept, line.slope], exact.b)
    assert_same([line.intercept_se, line.slope_se], exact.std_errors)
    assert_same(line.residuals, exact.e)
    assert_same([line.sse, line.sst, line.sigma**2], [exact.sse, exact.sst, exact.variance])
    assert_same(line.r_squared, 1 - over(exact.sse, exact.sst))


@given(POINTS)
def test_the_line_passes_through_the_means_and_leaves_no_trend(data):
    (line, _), (x, y) = line_through(data), arrays(data, "xy")
    assert_same(line.predict(x.mean()), y.mean())
    assert_same([line.residuals.sum(), x @ line.residuals], [0, 0])


@given(POINTS, st.floats(-3, 3), st.floats(-3, 3))
def test_any_other_line_misses_by_more(data, lift, tilt):
    (line, _), (x, y) = line_through(data), arrays(data, "xy")
    other = line.predict(x) + lift + tilt * (x - x.mean())
    assert_same(sum((y - other) ** 2), line.sse + line.n * lift**2 + line.sxx * tilt**2)


@given(POINTS)
def test_f_is_t_squared_and_r_squared_is_the_square_of_r(data):
    line, exact = line_through(data)
    assume(exact.sse)
    assert_same(line.f_statistic, line.slope_t**2)
    assert_same(line.f_statistic, (exact.sst - exact.sse) / exact.variance)
    assert_same(line.correlation, np.corrcoef(data["x"], data["y"])[0, 1])
    assert_same(line.r_squared, line.correlation**2)


@given(POINTS)
def test_x_on_y_is_another_line_with_the_same_test(data):
    line, exact = line_through(data)
    assume(exact.sse)
    swapped = simple.regress(data["y"], data["x"])
    assert_same(line.slope * swapped.slope, line.r_squared)
    assert_same(swapped.slope_t, line.slope_t)


@given(POINTS, st.integers(-200, 200), LEVELS)
def test_the_library_gives_chapter_ones_tests_and_intervals(data, at, level):
    line, exact = line_through(data)
    assume(exact.sse)
    report = slr.report(slr.lm("y ~ x", data), {"x": [at]}, level)
    assert_same(report["t_values"], [line.intercept_t, line.slope_t])
    assert_same(report["p_values"], [line.intercept_p, line.slope_p])
    assert_same(report["adj_r_squared"], line.adj_r_squared)
    assert_same(report["anova_sum_sq"], [line.ssr, line.sse])
    for name, ends in {
        "coefficient": line.slope_interval(level),
        "mean": line.confidence_interval(at, level),
        "prediction": line.prediction_interval(at, level),
    }.items():
        assert_same([report[f"{name}_lower"][-1], report[f"{name}_upper"][-1]], ends, name)


@given(POINTS)
def test_an_interval_is_for_95_percent_unless_told(data):
    line, _ = line_through(data)
    assert line.slope_interval() == line.slope_interval(0.95)
    assert line.confidence_interval(1) == line.confidence_interval(1, 0.95)
    assert line.prediction_interval(1) == line.prediction_interval(1, 0.95)


# CHAPTER 2


@given(st.floats(0, 50), DF)
def test_a_p_value_is_the_area_of_two_tails(t, df):
    tail, _ = integrate.quad(distributions.t_density, t, np.inf, (df,), epsabs=0, epsrel=1e-11)
    assert_close(distributions.two_sided_tail(t, df), 2 * tail, rtol=1e-8)
    assert_close(simple.p_value(-t, df), 2 * tail, rtol=1e-8)
    assert_close(distributions.t_tail(t, df) + distributions.t_tail(-t, df), 1)


@given(st.floats(0.01, 50), DF)
def test_the_square_of_t_is_f_on_one_degree_of_freedom(t, df):
    # Both t and −t square to f, and squaring stretches the axis by 2t.
    assert_close(distributions.f_density(t * t, 1, df), distributions.t_density(t, df) / t)


@given(st.floats(0.01, 100), DF, DF)
def test_f_upside_down_swaps_its_degrees_of_freedom(f, top, bottom):
    assert_close(distributions.f_tail(f, top, bottom) + distributions.f_tail(1 / f, bottom, top), 1)


@given(st.floats(0.001, 0.999999), DF)
def test_t_star_leaves_the_level_in_the_middle(level, df):
    assert_close(distributions.two_sided_tail(distributions.t_critical(level, df), df), 1 - level)


# CHAPTER 3


@given(POINTS)
def test_the_matrix_formulas_are_those_that_fractions_give(data):
    fit, exact = plane_through(data)
    assert_same(fit.coefficients, exact.b)
    assert_same(fit.covariance, exact.variance * exact.inverse)
    assert_same(fit.residuals, exact.e)
    assert_same(fit.leverage, exact.h)
    assert_same([fit.sst, fit.ssr, fit.sse], [exact.sst, exact.sst - exact.sse, exact.sse])


@given(POINTS)
def test_in_fractions_the_identities_hold_with_no_rounding_at_all(data):
    exact = Exact(fractions(with_ones(data, "xz")), fractions(data["y"]))
    X, H, mean = exact.X, exact.X @ exact.A, exact.y.mean()
    assert not (exact.e @ X).any()
    assert exact.sst == sum((X @ exact.b - mean) ** 2) + exact.sse
    assert (H == H.T).all() and (H @ X == X).all() and (H @ H == H).all()
    assert H.trace() == exact.kept.sum()


@given(POINTS)
def test_columns_that_depend_on_each_other_are_refused(data):
    X = with_ones(data, "xz")
    X[:, 2] = 3 - 2 * X[:, 1]
    with pytest.raises(slr.InputError, match="depend on one another"):
        least_squares.regress(X, data["y"])


@given(POINTS)
def test_each_new_axis_takes_its_square_out_of_sse(data):
    (fit, exact), X = plane_through(data), with_ones(data, "xz")
    axes = least_squares.axes_of(X)
    assert_same(axes @ axes.T, np.eye(3))
    assert_same(axes @ fit.residuals, np.zeros(3))
    falls = -np.diff([exact.first_columns(count).sse for count in (1, 2, 3)])
    assert_same(least_squares.sequential_sums_of_squares(X, data["y"]), falls)
    assert_same((axes[1:] @ data["y"]) ** 2, falls)


@given(POINTS)
def test_the_last_column_has_one_test_by_three_routes(data):
    (fit, exact), X = plane_through(data), with_ones(data, "xz")
    assume(exact.sse)
    by_t = fit.t_values[-1] ** 2, fit.p_values[-1]
    assert_same(least_squares.sequential_f_tests(X, data["y"])[-1], by_t)
    f, _ = least_squares.nested_f_test(least_squares.regress(X[:, :2], data["y"]), fit)
    assert_same(f, by_t[0])


@given(POINTS)
def test_cooks_distance_is_how_far_the_fit_moves_without_the_point(data):
    fit, exact = plane_through(data)
    assume(exact.sse)
    for row, h in enumerate(exact.h):
        moves = exact.X @ (exact.b - exact.without_row(row).b)
        distance = sum(moves**2) / (3 * exact.variance) if h < 1 else math.nan
        assert_close(fit.cooks_distance[row], distance, rtol=1e-6, atol=1e-9)


@given(POINTS, LEVELS)
def test_the_library_gives_chapter_threes_numbers(data, level):
    (chapter, exact), X = plane_through(data), with_ones(data, "xz")
    assume(exact.sse)
    fit = slr.lm("y ~ x + z", data)
    report = slr.report(fit)
    for key in vars(chapter).keys() & report.keys() | {"aic", "log_likelihood"}:
        assert_same(report[key], getattr(chapter, key), key)
    assert_same(chapter.residual_quartiles, np.quantile(exact.e.astype(float), np.arange(5) / 4))
    assert_same(slr.confint(fit, level), chapter.coefficient_intervals(level))
    for kind in "confidence", "prediction":
        ends = [getattr(chapter, f"{kind}_interval")(row, level) for row in X]
        assert_close(slr.predict(fit, data, kind, level)[:, 1:], ends, rtol=1e-7, atol=1e-8)
    assert_same([root(chapter.mean_at(row)[1]) for row in X], root(exact.variance * exact.h))
