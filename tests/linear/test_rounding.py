"""The guards against rounding error, each on data that it alone gets right."""

from fractions import Fraction

import numpy as np
import pytest
from helpers import FIVE, assert_close, assert_refused

import slr
from slr.linear import diagnostics, rounding_error
from slr.linear.originals import Originals
from slr.linear.rank import Dependences
from slr.linear.solver import LONG, solve, unit_directions

K = np.arange(12.0)
WOBBLE = np.array([1, -1, 0, 1, 0, -1, -1, 1, 0, -1, 1, 0.0])
Y = np.array([1, 3, 2, 5, 4, 7, 9, 8, 8, 9, 3, 6.0])
TIMES = 1.7e9 + K
COPY = K + 1e-9 * WOBBLE  # of K, as a file with ten digits would hold it


def exact_line(x, y):
    """SSE, and the variance of a miss at any x in units of σ², from the floats as they are."""
    x, y = (np.array([Fraction(v) for v in values]) for values in (x, y))
    dx, dy = x - x.mean(), y - y.mean()
    slope = dx @ dy / (dx @ dx)

    def miss(new_x, new_y):
        far = Fraction(new_x) - x.mean()
        variance = 1 + Fraction(1, len(x)) + far**2 / (dx @ dx)
        return Fraction(new_y) - y.mean() - slope * far, variance

    return dy @ dy - slope * (dx @ dy), miss


def exact_rstudent(x, y, row):
    sse, miss = exact_line(np.delete(x, row), np.delete(y, row))
    size, variance = miss(x[row], y[row])
    return float(size) / float(variance * sse / (len(x) - 3)) ** 0.5


@pytest.fixture
def refits(monkeypatch):
    """The rows that are really left out and refitted."""
    rows, refit = [], diagnostics.refit_without
    monkeypatch.setattr(
        diagnostics, "refit_without", lambda fit, row: rows.append(row) or refit(fit, row)
    )
    return rows


def originals(*columns, weights=None):
    weights = None if weights is None else np.array(weights, float)
    return Originals(lambda: np.array(columns, float), weights, [])


def test_the_shares_about_the_mean():
    found = originals([1, 2, 3, 0], [5, 5, 5, 5], [0, 0, 0, 0], [0, 7, 7, 0])
    assert_close(found.centred, [5 / 14, 0, 0, 1 / 2])
    assert_close(found.spread, [2 / 14, 0, 0, 0])


@pytest.mark.parametrize("unit", [1e-300, -1e300])
def test_the_shares_take_weights_as_repeats_in_any_units(unit):
    x = np.array([0, 1, 3]) * unit
    found = originals([*x, 1e300], weights=[0.5, 1, 0.5, 0])
    assert_close(found.centred, originals([0, 1, 1, 3]).centred)
    assert_close(found.centred, [1 - 25 / 44])


def test_the_shares_of_many_long_columns():
    columns = [np.resize([1, k], 40_000) for k in range(7)]
    assert_close(originals(*columns).centred, [(k - 1) ** 2 / (2 + 2 * k * k) for k in range(7)])


@pytest.mark.parametrize("n", [4, 5000])
def test_the_grid_is_the_finest_bit_in_use(n):
    columns = [np.resize(c, n) for c in ([12, 0, 20, 24], [-3, 1, 0.25, 2], [0], [1 + 2.0**-52])]
    assert originals(*columns).grid.tolist() == [4 / 32, 0.25 / 4, 1, 2.0**-53]


def test_the_grid_of_a_short_column_sees_every_row():
    assert originals([2, 1, 2, 2]).grid.tolist() == [1 / 4]


def test_a_row_of_no_weight_does_not_make_timestamps_a_copy_of_the_intercept():
    data = {"y": Y, "z": WOBBLE, "t": np.append(TIMES[:-1], 1), "w": [1] * 11 + [0]}
    rest = slr.lm("y ~ t", data, subset=range(11))
    assert_close(slr.lm("y ~ t", data, "w").coefficients, rest.coefficients)
    fits = slr.lm("y ~ t", data, "w"), slr.lm("y ~ poly(z, 2)", data, "w")
    assert_refused(lambda: slr.anova(*fits), "not nested")
    faint = slr.lm("y ~ 0 + t + z", data | {"w": [1] * 11 + [1e-40]}, "w")
    assert_close(slr.vif(faint), slr.vif(slr.lm("y ~ 0 + t + z", data, subset=range(11))))


def test_a_first_column_is_aliased_only_if_it_is_zero():
    data = FIVE | {"none": [0] * 5, "one": [1, 0, 0, 0, 0]}
    assert_close(slr.lm("y ~ 0 + none + x", data).coefficients, [None, 66 / 55])
    assert_close(slr.lm("y ~ 0 + one", data).coefficients, [2])


def test_nesting_and_the_variance_test_follow_the_fits_own_rule():
    data = {"y": Y, "k": K, "copy": COPY, "t": TIMES, "z": np.sin(K)}
    small, large = slr.lm("y ~ I(copy)", data), slr.lm("y ~ k + z", data, tol=1e-7)
    assert_close(slr.anova(small, large)[1, -1], slr.t_test(large, "z").p_value, 1e-6)
    for near in small, slr.lm("y ~ offset(copy)", data):
        assert_refused(lambda near=near: slr.anova(near, slr.lm("y ~ k + z", data)), "not nested")
    assert slr.anova(slr.lm("y ~ I(2 * copy)", data), slr.lm("y ~ k + I(copy)", data))[1, 2] == 1
    fits = (slr.lm("y ~ 0 + t + z", data, tol=tol) for tol in (None, 1e-7))
    assert [slr.breusch_pagan(fit).df for fit in fits] == [2, 1]


def test_a_dependence_allows_for_the_rounding_of_the_new_row():
    total = Dependences(np.array([[1.0, 1, -1]]), slack=np.zeros(1))
    rows = np.array([[0.1, 0.2, 0.3], [0.1, 0.2, 0.3 + 1e-9]]).T
    for unit in 1e-9, 1, 1e9:
        assert total.hold(rows * unit, np.eye(3)).tolist() == [True, False]


@pytest.mark.parametrize("slope", [1000, -1000, 0.125])
def test_residuals_in_the_last_bit_are_real_unless_the_line_dwarfs_them(slope):
    y = 1e15 + slope * K + WOBBLE / 8
    assert_close(slr.lm("y ~ x", {"x": K, "y": y}).sigma ** 2, exact_line(K, y)[0] / 10, 1e-6)


def test_a_response_that_varies_by_more_than_its_rounding_is_not_constant():
    y = 1e15 + WOBBLE / 4
    assert_close(slr.lm("y ~ 1", {"y": y}).sigma, WOBBLE.std(ddof=1) / 4)


def test_residuals_of_a_few_bits_are_real():
    x, y = K / 7, K / 7 + 2.0**-48 * WOBBLE
    for right in "x", "0 + x":
        assert 0.5 < slr.lm(f"y ~ {right}", {"x": x, "y": y}).sigma * 2**48 < 1


def test_a_line_through_the_origin_is_exact_far_from_it():
    x = 1.7e9 + K
    assert slr.lm("y ~ 0 + x", {"x": x, "y": 3 * x}).sigma == 0
    assert slr.lm("y ~ 0 + I(7 * x)", {"x": x, "y": 3 * x}).sigma == 0


def test_the_margin_for_an_exact_fit():
    """Rounding makes residuals of up to 2ε of the columns' length, beside a far longer line."""

    def is_exact(residual, effect):
        effects, one = np.array([1e30, effect]), np.ones(1)
        return rounding_error.exact_fit_noise(one, one, effects, residual**2, None) is not None

    edge = 2 * rounding_error.EPSILON
    assert is_exact(edge, 1) and not is_exact(1.01 * edge, 1)
    assert is_exact(edge, -1.01e7 * edge) and not is_exact(edge, -0.99e7 * edge)
    assert is_exact(edge / 2, 0) and not is_exact(0.51 * edge, 0)


@pytest.mark.parametrize("unit", [1e-200, 1, -1e200])
def test_the_sizes_are_those_of_the_columns_as_given(unit):
    columns = np.array([[1.0, 1, 1, 1], [0, 3 * unit, 4 * unit, 0], [1, 2, 4, 3]])
    with np.errstate(over="ignore"):
        solution = solve(columns)
    assert_close(solution.sizes, [2, 5 * abs(unit)])
    assert_close(solution.coefficients, [2.5 - 1.75 * 18 / 51, 18 / 51 / unit])
    assert not solution.recipes_cancel


@pytest.mark.parametrize("offset, cancels", [(10, False), (1e3, False), (1e5, True)])
def test_recipes_cancel_once_they_would_lose_four_digits(offset, cancels):
    assert solve(np.array([K**0, offset + K, Y])).recipes_cancel is cancels


def test_a_prediction_beside_a_large_offset_keeps_its_digits():
    x = 1e14 + K
    fit, (sse, miss) = slr.lm("y ~ x", {"x": x, "y": Y}), exact_line(x, Y)
    found = slr.predict(fit, {"x": x}, se_fit=True)
    assert_close(found.fit, [-miss(v, 0)[0] for v in x], 1e-13)
    assert_close(found.se_fit**2, [(miss(v, 0)[1] - 1) * sse / 10 for v in x], 1e-13)


@pytest.mark.parametrize("n", [100, LONG + 1])
def test_the_directions_stay_orthogonal_when_a_late_column_nearly_depends(n):
    columns = np.random.default_rng(n).normal(size=(40, n))
    columns[0] = 1
    for late, early in (20, 3), (39, 5), (30, 26):
        columns[late] = columns[early] + 1e-8 * columns[late]
    solution = solve(columns)
    e = solution.residuals / solution.residual_length
    directions = np.vstack([unit_directions(solution, None), e])
    assert_close(directions @ directions.T, np.eye(40), atol=1e-13)


def test_a_refit_sees_the_small_residuals_beside_microseconds():
    x, y = np.append(1.7e15 + 1e8 * K, 0), np.append(1e8 * K + np.sin(K) / 8, 5)
    found = slr.influence(slr.lm("y ~ x", {"x": x, "y": y}))
    assert_close(found["rstudent"][12], exact_rstudent(x, y, 12), 1e-5)


def test_a_refit_keeps_a_column_that_has_only_its_last_bits_left():
    x, y = 2.0**52 + np.append(2 * K, 1e6), np.append(Y, 5)
    found = slr.influence(slr.lm("y ~ x", {"x": x, "y": y}))
    assert_close(found["rstudent"][12], exact_rstudent(x, y, 12))


@pytest.mark.parametrize("right", ["k + copy", "k + I(copy)"])
def test_a_refit_has_the_columns_of_the_fit(right, refits):
    data = {"y": Y + 1e7 * (K == 5), "k": K, "copy": COPY}
    same = "y ~ k" if right == "k + copy" else "y ~ k + I(1e9 * (copy - k))"
    found, expected = (slr.influence(slr.lm(formula, data)) for formula in (f"y ~ {right}", same))
    assert refits == [5, 5]
    assert_close(found["rstudent"][5], expected["rstudent"][5], 1e-5)


def test_an_outlier_from_an_exact_line_is_infinitely_far_out():
    data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 7, 8, 10]}
    assert slr.influence(slr.lm("y ~ x", data))["rstudent"][2] == np.inf
    assert slr.oracle("y ~ x", data)["rstudent"][2] is None


def test_only_rows_whose_digits_cancel_are_refitted(refits):
    far = {"x": [*range(11), 1e4], "y": Y}
    slr.oracle("y ~ x", far)
    slr.influence(slr.lm("y ~ x", FIVE, subset=range(3)))
    alone = {"y": Y, "t": TIMES, "g": list("abcccccccccc"), "w": Y}
    slr.influence(slr.lm("y ~ I(t * (g == 'a')) + I(t + (g == 'b')) + t", alone, "w"))
    assert refits == []
    slr.influence(slr.lm("y ~ x", far))
    slr.influence(slr.lm("y ~ 1", {"y": np.append(np.resize(WOBBLE, 999), 1e4)}))
    assert refits == [11, 999]


def test_sparing_the_refits_of_groups_of_one_changes_nothing(monkeypatch):
    data = {"y": Y, "x": [*range(11), 1e9], "g": list("abbbbbbbbbbb")}
    spared = slr.oracle("y ~ x + g", data)
    monkeypatch.setattr(diagnostics, "fitted_exactly", lambda fit, rows: rows[:0])
    assert slr.oracle("y ~ x + g", data) == spared
    assert_close(slr.influence(slr.lm("y ~ x + g", data))["rstudent"], spared["rstudent"])


def test_a_row_can_be_studentised_only_with_two_degrees_of_freedom():
    x, y = K[:4], Y[:4]
    found = slr.influence(slr.lm("y ~ x", {"x": x, "y": y}))["rstudent"]
    assert_close(found, [exact_rstudent(x, y, row) for row in range(4)])
    three = {"x": x[:3], "y": y[:3]}
    assert np.isnan(slr.influence(slr.lm("y ~ x", three))["rstudent"]).all()
    assert slr.oracle("y ~ x", three)["rstudent"] == [None] * 3


def test_the_oracle_has_no_prediction_for_a_row_that_breaks_a_dependence():
    data, new = {"y": Y, "x": K, "z": 2 * K}, {"x": [1], "z": [3]}
    with pytest.warns(slr.DataWarning, match="break a dependence"):
        assert slr.oracle("y ~ x + z", data, newdata=new)["predicted"] == [None]


def test_a_sandwich_keeps_the_digits_of_a_far_points_residual():
    x, y = np.append(K, 1e13), np.append(Y, 3e13)
    slopes = [np.polyfit(K, Y, 1)[0], slr.lm("y ~ x", {"x": x, "y": y}).coefficients[1]]
    assert_close(slr.robust(slr.lm("y ~ x", {"x": x, "y": y})).std_errors[1], np.ptp(slopes), 1e-9)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_a_lone_row_is_found_through_columns_that_nearly_cancel(unit):
    t = unit * (1e8 + 100 * np.sin(K))
    fit = slr.lm("y ~ t + I(u)", {"y": Y, "t": t, "u": t / 3 + unit * (K == 4)})
    assert diagnostics.fitted_exactly(fit, np.arange(12)).tolist() == [4]


def test_without_an_intercept_an_offset_costs_its_full_rounding():
    def roundoff(first):
        columns = originals(first, 2.0**30 + K, 2.0**30 + K)
        return rounding_error.closer_estimate(np.array([0, 1.0, 0]), np.ones(3), columns)

    assert_close(roundoff(K), rounding_error.EPSILON**2)
    assert roundoff(K**0) < 1e-9 * roundoff(K)


def test_a_measured_column_is_charged_at_most_twice_epsilon():
    x = np.sqrt([2, 2, 3, 3]) * [1, -1, 1, -1]
    found = rounding_error.closer_estimate(np.array([0, 1.0]), np.ones(2), originals(x**0, x))
    assert_close(found, (2 * rounding_error.EPSILON) ** 2, atol=0)


def test_a_value_as_large_as_its_roundoff_is_zero():
    assert rounding_error.zero_within(np.array([-1.0, 1.5]), 1.0).tolist() == [0, 1.5]


def test_an_aliased_column_has_the_length_one_so_that_dividing_by_it_is_harmless():
    assert_close(solve(np.array([K**0, 2 * K**0, Y])).lengths, [12**0.5, 1])
