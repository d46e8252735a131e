"""Series at the edges of what is accepted, and what their fits and refusals say."""

import math

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close, assert_refused
from scipy.signal import lfilter

import slr
from slr.series import arima as fitting
from slr.series import banded, bordered, levinson
from slr.series.likelihood import Process, profile
from slr.series.search import Maximum

SHOCKS, X = np.random.default_rng(4).normal(size=(2, 60))
DATA = {"y": 3 + 2 * X + lfilter([1, 0.4], [1, -0.6], SHOCKS), "x": X}
FIT = slr.arima("y ~ x", DATA, (1, 0, 1), time=False)


def fit_at(point, order, flat, monkeypatch):
    """The fit that would follow if the search ended at this point."""

    def refine(search):
        process = Process(np.array(point), *order[:2])
        here = profile(process, search.columns, search.gaps)
        return Maximum(here, np.zeros((0, len(here.estimates()))), flat, True)

    monkeypatch.setattr(fitting.Search, "run", lambda self: None)
    monkeypatch.setattr(fitting, "refine", refine)
    return slr.arima("y ~ x", DATA, order)


@pytest.mark.parametrize(
    "atanh, flat, on_boundary", [(4.1, True, True), (-3.9, True, False), (4.1, False, False)]
)
def test_the_ar_boundary_is_a_level_likelihood_near_a_unit_root(
    atanh, flat, on_boundary, monkeypatch
):
    assert fit_at([atanh], (1, 0, 0), flat, monkeypatch).on_boundary == on_boundary


@pytest.mark.parametrize("distance, is_on", [(0.01, True), (0.03, False)])
def test_an_ma_root_is_on_the_circle_within_a_fiftieth_of_one_over_n(distance, is_on, monkeypatch):
    fit = fit_at([-1 + distance / 59], (0, 1, 1), False, monkeypatch)
    assert (fit.on_boundary, len(fit.notes)) == (is_on, 2 * is_on)


def test_the_call_says_that_rows_stand_as_they_are():
    assert "order = c(1, 0, 1), time = FALSE)" in str(
        slr.arima("y ~ x", DATA, (1, 0, 1), time=False)
    )


@pytest.mark.parametrize("d", [0, 1])
def test_the_slope_is_the_coefficient_after_the_arma_terms(d):
    fit = slr.arima("y ~ x", DATA, (1, d, 1))
    assert_close(slr.slope_at(fit, "x").values[0, :2], [fit.coefficients[-1], fit.std_errors[-1]])


def test_fits_with_and_without_ma_terms_can_be_compared():
    fits = [FIT, slr.arima("y ~ x", DATA, (1, 0, 0))]
    assert_close(slr.aic(*fits)["AIC"], [slr.aic(fit) for fit in fits])


def test_forecasts_keep_the_new_rows_labels_and_may_be_none():
    assert list(slr.predict(FIT, pd.DataFrame({"x": [1]}, ["next"])).labels) == ["next"]
    assert len(slr.predict(FIT, {"x": []})) == 0


def test_a_residual_belongs_to_each_row():
    assert FIT.white_residuals()[1].tolist() == list(range(60))


def test_a_far_stretch_of_time_keeps_its_digits_when_differenced():
    y = np.cumsum(np.cumsum(np.cumsum(np.cumsum(SHOCKS))))
    late = {"y": np.append(np.full(100_000, np.nan), y)}
    fits = (slr.arima("y ~ 1", data, (0, 4, 0)) for data in (late, {"y": y}))
    assert_close(*(fit.sigma for fit in fits))


def test_a_correlogram_is_labelled_by_lag():
    r, partial = slr.acf(SHOCKS), slr.pacf(SHOCKS)
    assert list(r.labels) == [str(k) for k in range(18)]  # R takes 10·log₁₀n lags
    assert (list(partial.labels), partial.lags.tolist()) == (r.labels[1:], list(range(1, 18)))
    assert_close(r.band, 1.959963984540054 / math.sqrt(60))
    assert_close(slr.acf([1, 3]), [1, -0.5])
    assert "NaN" in str(slr.acf([1, 1, 1]))


def test_with_no_time_a_linear_fit_closes_up_its_missing_rows():
    fit = slr.lm("y ~ x", DATA | {"x": np.where(np.arange(60) == 9, np.nan, X)})
    assert_close(slr.acf(fit), slr.acf(fit.residuals))


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: slr.arima("y ~ x", DATA | {"x": 1e-9 * X}, None), "^The order must be three"),
        (lambda: slr.arima("y ~ x", DATA, (-1, 0, 0)), r"^The order's p \(AR terms\) must"),
        (lambda: slr.arima("y ~ x", DATA, (0, -1, 0)), r"^The order's d \(differences\) must"),
        (lambda: slr.arima("y ~ x", DATA, (0, 0, 31)), r"^The order's q \(MA terms\) must"),
        (
            lambda: slr.arima("y ~ 1", DATA, (1, 0, 0), range(2)),
            "1 regression coefficient needs 3 ",
        ),
        (lambda: slr.arima("y ~ x", DATA, (1, 0, 0), range(3)), "2 regression coefficients needs"),
        (
            lambda: slr.arima("y ~ x + z", DATA | {"z": (X / 3).round(10)}, (1, 0, 0)),
            "^Collinear regressors: nothing is left of 'z' after allowing",
        ),
        (
            lambda: slr.arima("y ~ I(x^0)", DATA, (0, 1, 0)),
            "after differencing and allowing for earlier",
        ),
        (
            lambda: slr.arima("I(0 * y) ~ 1", DATA, (0, 1, 0)),
            "exactly after differencing, so there are no errors for an ARMA",
        ),
        (lambda: slr.predict(FIT, {"x": [1]}, weights=1), "^Forecasts from slr.arima take no"),
        (
            lambda: slr.predict(slr.arima("y ~ 1", DATA, (0, 0, 0)), 0),
            "^The number of periods to forecast must",
        ),
        (
            lambda: slr.predict(FIT, {"x": np.zeros(10**6 + 1)}),
            "^Too many periods to forecast: 1,000,001",
        ),
        (
            lambda: slr.predict(
                slr.arima("y ~ 1", DATA | {"year": range(60)}, (0, 0, 0)), {"year": 10**7}
            ),
            "^Too many periods to forecast: ",
        ),
        (lambda: slr.predict(slr.arima("y ~ 1", DATA, (0, 0, 0)), 10**7), "from 1 to 1,000,000"),
        (lambda: slr.acf(["a", "b"]), "^The series "),
        (lambda: slr.acf([1, None]), "^The series needs at least 2"),
        (lambda: slr.acf(SHOCKS, -1), "^lags must"),
        (lambda: slr.acf(FIT, time=False), "^The periods of this fit are settled. Give time="),
        (lambda: slr.durbin_watson(slr.lm("y ~ x", DATA), "up"), "^alternative must"),
    ],
)
def test_a_refusal_names_its_cause(call, words):
    assert_refused(call, words)


def test_arguments_in_the_wrong_order_are_shown_the_call():
    with pytest.raises(slr.InputError, match=r" slr\.arima\(.*, order=\(p, d, q\)\)$"):
        slr.arima(DATA, "y ~ x", (1, 0, 0))


@pytest.mark.parametrize(
    "observed, order, columns, width",
    [(0, (1, 2, 0), 1, 16), (0, (1, 0, 4), 0, 14), (-1, (1, 0, 0), 2, 36)],
)
def test_a_series_too_large_to_hold_is_refused(observed, order, columns, width):
    most = slr.base.limits.CELLS // width
    fitting.checks.require_enough(most + observed, most, order, columns)
    assert_refused(
        lambda: fitting.checks.require_enough(most + 1 + observed, most + 1, order, columns),
        "^Too many cells for a series of this order: ",
    )


def test_one_row_more_than_the_coefficients_is_enough():
    assert slr.arima("y ~ x", DATA, (0, 0, 0), range(3)).n == 3


def test_a_root_on_the_circle_has_a_finite_point():
    assert_close(np.tanh([levinson.atanh_partials([1, c])[0] for c in (1, -1)]), [-1, 1])


def test_singular_equations_are_not_solved():
    band, weights = np.zeros((3, 1)), np.ones((3, 1))
    with pytest.raises(np.linalg.LinAlgError, match=r"^The matrix is singular.*\.$"):
        bordered.solve(band, weights, np.array([1]), np.ones((1, 3)))


@pytest.mark.parametrize("reach", [1, 5, 12])
def test_gaps_widen_the_band_by_only_half_of_the_filter(reach):
    places = np.array([20, 60], np.int64)
    assert bordered.narrowest_layout(100, 1, reach, places.tobytes())[1] == (reach + 1) // 2


def test_gaps_that_wait_for_the_same_value_keep_their_order():
    after = np.resize([3, 1], 100)
    of_g = bordered.lay_out(5, 1, 1, after, after).numbers[5:]
    assert of_g[1::2].tolist() == list(range(1, 51))


def test_small_equations_are_solved_unless_they_are_singular():
    assert_close(banded.solve_small(np.array([[1.0, 2], [3, 4]]), np.array([5.0, 11])), [1, 2])
    with pytest.raises(np.linalg.LinAlgError):
        banded.solve_small(np.ones((2, 2)), np.ones(2))
