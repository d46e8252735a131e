"""What chapter 4 teaches, tried on the chapter and on `slr.arima`."""

import decimal
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from draws import UNITS, arrays, tables, take, with_ones
from exact import Exact, assert_same, fractions, invert
from helpers import assert_close
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import slr
from slr import arma

SERIES = tables(least=8, most=16, divisors=(1, 8))
GAPS = st.sets(st.integers(1, 6), max_size=2)  # the first period and the last are always seen
TENTHS = st.integers(-9, 9).map(lambda k: Fraction(k, 10))
ORDERS = st.sampled_from([(1, 0, 0), (0, 0, 1), (1, 0, 1)])
searches = settings(max_examples=settings().max_examples // 2)  # each takes hundreds of trials
pytestmark = pytest.mark.filterwarnings("ignore:.*converge")


def omega(phi, theta, periods):
    """The covariances of ARMA(1, 1) errors at these periods, in units of σ²."""
    variance = (1 + 2 * phi * theta + theta * theta) / (1 - phi * phi)
    gamma = [variance, phi * variance + theta]
    while len(gamma) <= max(periods):
        gamma.append(phi * gamma[-1])
    return np.array([[gamma[abs(s - t)] for s in periods] for t in periods])


def by_definition(X, y, covariances):
    """The best b, and the log of the normal density there. Nothing is whitened."""
    inverse, pivots = invert(covariances)  # the pivots multiply to the determinant
    b = invert(X.T @ inverse @ X)[0] @ X.T @ inverse @ y
    n, u = len(y), y - X @ b
    log_variance = math.log(2 * math.pi * float(u @ inverse @ u) / n)
    return b, -n / 2 * (log_variance + 1) - sum(map(math.log, pivots)) / 2


def observed(data, gaps=()):
    """The periods that are not gaps, with X and y there. They must leave errors to describe."""
    periods = [t for t in range(len(data["y"])) if t not in gaps]
    X, y = with_ones(data, "x")[periods], np.array(data["y"])[periods]
    line = Exact(fractions(X), fractions(y))
    assume(line.sse and line.kept.all())
    return periods, X, y


def with_gaps(data, gaps=()):
    return {"x": data["x"], "y": [None if t in gaps else y for t, y in enumerate(data["y"])]}


def floats(*values):
    return np.array(values, float)


def assert_same_height(found, expected):
    """Two searches stop at slightly different places, where the peak is nearly level."""
    assert_close(found, expected, rtol=0, atol=1e-5)


# AT A GIVEN φ AND θ


@given(SERIES, TENTHS)
def test_ar1_is_whitened_by_taking_off_a_share_of_the_last_value(data, phi):
    X, y, phi = with_ones(data, "x"), np.array(data["y"]), float(phi)
    white_X, white_y, log_stretch = arma.whiten(X, y, floats(phi), floats())
    squeeze = math.sqrt(1 - phi**2)
    assert_same(white_y, [squeeze * y[0], *(y[1:] - phi * y[:-1])])
    assert_same(white_X, [squeeze * X[0], *(X[1:] - phi * X[:-1])])
    assert_same(log_stretch, -math.log(squeeze))


@given(SERIES, TENTHS, TENTHS)
def test_whitening_gives_the_density_that_fractions_give(data, phi, theta):
    periods, X, y = observed(data)
    covariances = omega(phi, theta, periods)
    assert_same(arma.autocovariances(floats(phi), floats(theta), len(y)), covariances[0])
    _, expected = by_definition(fractions(X), fractions(y), covariances)
    assert_same(arma.log_likelihood(X, y, floats(phi), floats(theta)), expected)


@given(SERIES, TENTHS, TENTHS.filter(bool))
def test_the_data_cannot_tell_theta_from_its_inverse_or_past_from_future(data, phi, theta):
    _, X, y = observed(data)
    height = arma.log_likelihood(X, y, floats(phi), floats(theta))
    assert_same(arma.log_likelihood(X, y, floats(phi), floats(1 / theta)), height)
    assert_same(arma.log_likelihood(X[::-1], y[::-1], floats(phi), floats(theta)), height)


@given(SERIES, TENTHS)
def test_an_echo_that_cancels_the_memory_leaves_independent_errors(data, phi):
    _, X, y = observed(data)
    independent = slr.log_likelihood(slr.lm("y ~ x", data))
    assert_same(arma.log_likelihood(X, y, floats(phi), floats(-phi)), independent)
    assert_same(slr.arima("y ~ x", with_gaps(data), (0, 0, 0)).log_likelihood, independent)


# AT THE PEAK


@searches
@given(SERIES, GAPS, ORDERS)
def test_a_gap_only_strikes_its_row_and_column_out_of_the_covariances(data, gaps, order):
    periods, X, y = observed(data, gaps)
    fit = slr.arima("y ~ x", with_gaps(data, gaps), order)
    with decimal.localcontext(prec=60):  # the powers of a fitted φ are too long as fractions
        X, y = (np.vectorize(Decimal)(each) for each in (X, y))
        phi, theta = Decimal(float(sum(fit.ar))), Decimal(float(sum(fit.ma)))
        b, height = by_definition(X, y, omega(phi, theta, periods))
    assert_same_height(fit.log_likelihood, height)
    assert_close(fit.coefficients[-2:], b, rtol=1e-6, atol=1e-6)


@searches
@given(SERIES, ORDERS)
def test_no_other_phi_and_theta_make_the_data_more_probable(data, order):
    _, X, y = observed(data)
    fit, tried = slr.arima("y ~ x", with_gaps(data), order), np.linspace(-0.9, 0.9, 7)
    for phi in tried if order[0] else [0]:
        for theta in tried if order[2] else [0]:
            assert arma.log_likelihood(X, y, floats(phi), floats(theta)) < fit.log_likelihood + 1e-5


@searches
@given(SERIES, GAPS, ORDERS, st.data())
def test_time_puts_shuffled_rows_in_order_and_makes_absent_ones_gaps(data, gaps, order, more):
    periods, _, _ = observed(data, gaps)
    dated = with_gaps(data) | {"year": range(1990, 1990 + len(data["y"]))}
    shuffled = take(dated, more.draw(st.permutations(periods)))
    placed = slr.arima("y ~ x", shuffled, order, time="year")
    in_order = slr.arima("y ~ x", with_gaps(data, gaps), order)
    assert_same(placed.coefficients, in_order.coefficients)
    assert_same(placed.residuals, in_order.residuals)


@searches
@given(SERIES, GAPS, ORDERS, UNITS, UNITS, st.integers(-(10**4), 10**4))
def test_units_and_origins_leave_the_peak_as_high(data, gaps, order, a, b, origin):
    periods, _, _ = observed(data, gaps)
    x, y = arrays(with_gaps(data, gaps), "xy")
    fit = slr.arima("y ~ x", {"x": x, "y": y}, order)
    moved = slr.arima("y ~ x", {"x": a * (x + origin), "y": b * (y - origin)}, order)
    # Stretching each y by b spreads its density b times as thin.
    assert_same_height(moved.log_likelihood + len(periods) * math.log(b), fit.log_likelihood)


@searches
@given(SERIES, st.sampled_from([(1, 0), (0, 1)]))
def test_differencing_undoes_adding_up(data, terms):
    observed(data)
    (p, q), totals = terms, {name: np.cumsum([5, *data[name]]) for name in "xy"}
    fit = slr.arima("y ~ x", totals, (p, 1, q), time=False)
    changes = slr.arima("y ~ 0 + x", with_gaps(data), (p, 0, q))
    assert_same_height(fit.log_likelihood, changes.log_likelihood)


@searches
@given(SERIES, st.lists(st.integers(-9, 9), min_size=1, max_size=4))
def test_an_ar1_forecast_keeps_a_fading_share_of_the_last_error(data, new_x):
    _, X, y = observed(data)
    fit = slr.arima("y ~ x", with_gaps(data), (1, 0, 0))
    (phi, *b), k = fit.coefficients, np.arange(len(new_x))
    means = b[0] + b[1] * np.array(new_x) + phi ** (k + 1) * (y[-1] - X[-1] @ b)
    report = slr.report(fit, {"x": new_x})
    assert_same(report["predicted"], means)
    assert_same(report["se_fit"], fit.sigma * np.sqrt(np.cumsum(phi ** (2 * k))))


@given(SERIES, GAPS)
def test_durbin_watson_compares_neighbours_in_time_wherever_their_rows_are(data, gaps):
    periods, X, y = observed(data, gaps)
    e = Exact(fractions(X), fractions(y)).e
    dated = with_gaps(data) | {"year": range(1990, 1990 + len(data["y"]))}
    backwards = slr.lm("y ~ x", take(dated, periods[::-1]))
    placed = slr.durbin_watson(backwards, time="year")
    in_order = slr.durbin_watson(slr.lm("y ~ x", dated | with_gaps(data, gaps)))
    assert_same([placed.statistic, placed.p_value], [in_order.statistic, in_order.p_value])
    steps = np.diff(e)[np.diff(periods) == 1]  # none is taken across a gap
    assert_same(placed.statistic, (steps @ steps) / (e @ e))
