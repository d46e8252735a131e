"""The time of a new row says which period a forecast is for."""

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close, assert_refused

import slr

Y = np.random.default_rng(0).normal(size=30).cumsum()
MONTHS = np.arange("2018-01", "2022-01", dtype="datetime64[M]")
CALENDARS = {
    "years": np.arange(1991.0, 2039),
    "a count that looks like 2000-01": np.arange(199_971.0, 200_019),
    "months": MONTHS.astype("datetime64[D]"),
    "rounded decimal years": (2018 + (np.arange(48) + 0.5) / 12).round(2),
}


@pytest.mark.parametrize("name", CALENDARS)
@pytest.mark.parametrize("term", ["t", "I(t - min(t))", "poly(t, 2)"])
def test_a_random_walk_spreads_as_the_root_of_the_horizon(name, term):
    t, ahead = CALENDARS[name], np.array([10, 1, 10, 4])
    fit = slr.arima(f"y ~ {term}", {"t": t[:30], "y": Y}, (0, 1, 0))
    found = slr.predict(fit, {"t": t[29 + ahead]}, se_fit=True)
    assert_close(found.se_fit, fit.sigma * np.sqrt(ahead))
    assert_close(found.fit, slr.predict(fit, {"t": t[30:]}).values[ahead - 1])


def test_gaps_and_subsets_keep_the_calendar():
    t = CALENDARS["years"]
    data = {"t": t[:36], "y": np.r_[Y[:9], np.nan, Y[10:], [np.nan] * 6]}
    fit = slr.arima("y ~ t", data, (0, 1, 0), subset="t > 1993 & t < 2024")
    new = {"t": [2021, 2030]}  # the last value is 2020's, and the series ends in 2023
    assert_close(slr.predict(fit, new, se_fit=True).se_fit, fit.sigma * np.sqrt([1, 10]))
    for text in slr.interpret(fit, new), slr.explain(fit, new):
        assert "in the data's last gap" in text and "eriod 7 after the data" in text


@pytest.mark.parametrize(
    "new, words",
    [
        ({"t": [2005], "k": [14]}, "t = 2005 is not after"),
        ({"t": [2021.5], "k": [30]}, "between two periods"),
        ({"t": [2022], "k": [30], "period": [30]}, "period and t give different periods"),
        ({"t": [1e9 + 1991], "k": [1e9]}, "limit"),
        ({"t": [2021], "k": [30], "period": [None, 30]}, "2 values for 1 new rows"),
        ({"t": [2021], "k": [30], "period": ["2021-01-01"]}, "period held numbers"),
    ],
)
def test_rows_that_are_no_future_period_are_refused(new, words):
    data = {"t": CALENDARS["years"][:30], "k": np.arange(30), "period": np.arange(30), "y": Y}
    fit = slr.arima("y ~ t + I(k^2)", data, (1, 0, 0))
    assert_refused(lambda: slr.predict(fit, new), words)


def test_a_regressor_that_ends_where_it_began_is_no_calendar():
    fit = slr.arima("y ~ pulse", {"pulse": np.eye(30)[12], "y": Y}, (0, 1, 0))
    found = slr.predict(fit, {"pulse": [0, 1, 0]}, se_fit=True)
    assert_close(found.se_fit, fit.sigma * np.sqrt([1, 2, 3]))


def spread(fit, new):
    """A random walk's variance grows by σ² a period, so this gives the horizons."""
    return (slr.predict(fit, new, se_fit=True).se_fit.values / fit.sigma) ** 2


def test_a_time_outside_the_formula_gives_the_horizon():
    fit = slr.arima("y ~ z", {"Year": CALENDARS["years"][:30], "z": Y**2, "y": Y}, (0, 1, 0))
    assert_close(spread(fit, {"year": [2030, 2022], "z": 1}), [10, 2])
    assert_close(spread(fit, {"year": 2030, "z": [1, 2]}), [10, 10])
    assert_close(spread(fit, {"z": [1, 2]}), [1, 2])
    assert_refused(lambda: spread(fit, {"year": [2021, None], "z": 1}), "missing in a new row")


def test_a_new_row_without_its_regressor_has_no_forecast():
    fit = slr.arima("y ~ year", {"year": CALENDARS["years"][:30], "y": Y}, (0, 1, 0))
    assert_close(spread(fit, {"year": [None, 2024]}), [None, 4])


@pytest.mark.parametrize("step", ["D", "W", "28D", "MS", "ME", "BME", "QS", "QE", "YE", "h"])
@pytest.mark.parametrize("zone", [None, "Europe/Oslo"])
def test_new_dates_are_counted_on_the_calendar_of_the_index(step, zone):
    dates = pd.date_range("2001-03-05", periods=230, freq=step, tz=zone)
    frame = pd.DataFrame({"y": np.resize(Y, 230)}, dates)
    fit, ahead = slr.arima("y ~ 1", frame[:30], (0, 1, 0)), np.array([1, 7, 12])
    assert_close(spread(fit, frame.iloc[29 + ahead]), ahead)
    assert_close(spread(fit, {"when": dates[29 + ahead]}), ahead)
    if step != "BME":  # whose steps are only roughly even
        assert_close(spread(fit, frame.iloc[[-1]]), [200])


def test_a_month_is_not_taken_for_the_end_of_the_month_before():
    ends = pd.date_range("2020-01", periods=30, freq="ME")
    fit = slr.arima("y ~ 1", {"month": ends, "y": Y}, (0, 1, 0))
    assert_refused(lambda: spread(fit, {"month": "2022-09"}), "between two periods")
    assert_refused(lambda: spread(fit, {"month": 9}), "month was fitted as")


@pytest.mark.parametrize("step", [0.5, -10])
def test_a_regressor_that_steps_evenly_raises_a_doubt_and_does_not_settle_it(step):
    data, new = (
        {"x": step * np.arange(30), "g": ["a", "b"] * 15, "y": Y},
        {"x": step * 39, "g": "a"},
    )
    fit = slr.arima("y ~ x + g", data, (0, 1, 0))
    assert_close(spread(fit, {"x": [step * 30, step * 31], "g": "a"}), [1, 2])
    assert_refused(lambda: spread(fit, new), "time='x'.*time=False")
    assert_close(spread(slr.arima("y ~ x + g", data, (0, 1, 0), time=False), new), [1])
    if step > 0:
        assert_close(spread(slr.arima("y ~ x + g", data, (0, 1, 0), time="x"), new), [10])
