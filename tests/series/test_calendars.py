"""From dates or numbers to periods, and back."""

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close, assert_refused

import slr
from slr.data.time_columns import read_time
from slr.series.calendars import calendar_through, place_in_month, spaced
from slr.series.timeline import is_time, timeline_beside, times_at


def dates(*texts):
    return read_time(np.array(texts, "datetime64[D]"), "t")


def periods(times):
    found = spaced(times)
    return None if found is None else found.tolist()


@pytest.mark.parametrize("day", ["01", "15", "28"])
def test_months_with_no_two_neighbours_are_still_months(day):
    months = "2023-01", "2023-03", "2023-06", "2024-02"
    assert periods(dates(*(f"{month}-{day}" for month in months))) == [0, 2, 5, 13]


def test_the_ends_of_months_are_a_month_apart_even_in_february():
    ends = dates("2023-01-31", "2023-02-28", "2023-04-30", "2026-02-28")
    assert periods(ends) == [0, 1, 3, 37]
    calendar = calendar_through(ends, spaced(ends))
    assert calendar.times(np.array([13])).astype("datetime64[D]") == np.datetime64("2024-02-29")


def test_a_month_is_counted_in_seconds_too():
    firsts = read_time(np.array(["2023-01", "2023-03", "2023-06"], "datetime64[s]"), "t")
    assert periods(firsts) == [0, 2, 5]


def test_a_date_between_two_months_lies_between_their_periods():
    calendar = calendar_through(dates("2023-01-01", "2023-02-01"), np.array([3, 4]))
    assert_close(calendar.periods(dates("2023-03-11", "2023-05-01")), [5 + 10 / 31, 7])


def test_a_calendar_of_days_gives_dates_back():
    calendar = calendar_through(dates("2023-01-01", "2023-01-08"), np.array([2, 3]))
    assert calendar.times(np.array([0]))[0] == np.datetime64("2022-12-18")


@pytest.mark.parametrize("times", [[np.nan, np.nan, np.nan], [5, np.nan, np.nan], [5, 6, 5]])
def test_a_calendar_needs_two_times_that_differ(times):
    assert calendar_through(np.array(times), np.arange(3)) is None


@pytest.mark.parametrize("step, is_even", [(19, False), (20, True)])
def test_only_large_whole_steps_may_have_been_rounded(step, is_even):
    times = step * np.arange(4.0) + [0, 1, 0, 0]
    assert (calendar_through(times, np.arange(4)) is not None) == is_even


def test_a_weekly_date_may_be_a_day_late():
    assert periods(dates("2024-01-01", "2024-01-09", "2024-01-15", "2024-01-29")) == [0, 1, 2, 4]


def test_only_whole_numbers_and_months_show_a_period_that_no_step_has():
    assert periods(np.array([0.0, 2, 5])) == [0, 2, 5]
    assert periods(np.array([0.0, 2.01, 5.1, 7.11, 9.12])) is None
    assert periods(dates(*(f"2024-01-{1 + day:02}" for day in (0, 2, 5, 7, 9)))) is None


def test_the_period_is_the_mean_of_the_single_steps():
    assert periods(np.array([0, 0.5, 1.5, 2.5, 3.5, 4.5])) == [0, 1, 3, 5, 7, 9]


def test_hours_run_on_evenly_when_the_clocks_change():
    hours = pd.date_range("2024-10-26 22:00", periods=8, freq="h", tz="Europe/Paris")
    assert periods(read_time(hours, "t")) == list(range(8))


def test_days_keep_their_place_on_the_wall_when_the_clocks_change():
    days = pd.date_range("2024-03-29 09:00", periods=5, tz="Europe/Paris")
    calendar = calendar_through(read_time(days, "t"), np.arange(5))
    assert calendar.times(np.array([5]))[0] == np.datetime64("2024-04-03T09:00")


Y = np.sin(np.arange(12.0) ** 2)
MONTHS = pd.date_range("2020-01-01", periods=12, freq="MS")


def steps_ahead(fit, new):
    """A random walk's variance grows by σ² with each period."""
    return ((slr.predict(fit, new, se_fit=True).se_fit.values / fit.sigma) ** 2).round(9).tolist()


def test_new_dates_under_any_name_follow_an_index_of_dates():
    fit = slr.arima("y ~ 1", pd.DataFrame({"y": Y}, MONTHS), (0, 1, 0))
    assert steps_ahead(fit, {"when": ["2021-03-01"], "week": [7]}) == [3]


def test_months_written_as_digits_are_months_in_new_rows_too():
    fit = slr.arima("y ~ 1", {"y": Y, "month": 202001 + np.arange(12)}, (0, 1, 0))
    assert steps_ahead(fit, {"month": [202102]}) == [2]


def test_two_times_must_agree_on_the_new_rows():
    fit = slr.arima("y ~ 1", {"y": Y, "date": MONTHS, "t": np.arange(12)}, (0, 1, 0))
    assert steps_ahead(fit, {"date": ["2021-02-01"], "t": [13]}) == [2]
    for t, words in [
        (14, "^t and date give different periods"),
        (11, "t = 11 is not after the last"),
        (12.5, r"t = 12\.5 lies between two periods\.$"),
    ]:
        assert_refused(lambda t=t: slr.predict(fit, {"date": ["2021-02-01"], "t": [t]}), words)


def test_a_counter_after_a_factor_that_skips_one_step_raises_a_doubt():
    fit = slr.arima("y ~ g + x", {"y": Y, "g": list("ab") * 6, "x": np.arange(12)}, (0, 0, 0))
    assert_refused(lambda: slr.predict(fit, {"g": "a", "x": [13]}), "^x steps evenly")


@pytest.mark.parametrize(
    "name, values, expected",
    [
        ("year", [1990, np.nan], False),
        ("year", [1990, 2000], True),
        ("year", [1, 1, 2, 3], False),
        ("year", [1, 1, 2, 3, 4], True),
        ("Year+Month", [1, 2, 90], True),
        ("reaction_time", [1, 2, 3, 8], True),
        ("reaction_time", [1, 2, 3, 9], False),
    ],
)
def test_numbers_are_a_time_if_they_tell_rows_apart(name, values, expected):
    assert is_time(name, np.array(values, float)) == expected


def test_dates_are_a_time_even_if_they_repeat_unless_they_were_joined_from_parts():
    twice = dates("2024-01-01", "2024-01-01")
    assert is_time("when", twice)
    assert not (is_time("Year+Month", twice) or is_time("when", twice[:1]))


def test_dates_come_before_numbers_and_other_columns_are_passed_over():
    columns = {"week": [1, {}, 3], "day": [1, 2], "t": [1, 2, 3], "when": MONTHS[:3]}
    assert list(times_at(np.arange(3), columns)) == ["when", "t"]
    years = {"Year": [2001, 2002, 2003], "Year+Month+Day": MONTHS[:3]}
    assert list(times_at(np.arange(3), years)) == ["Year"]


@pytest.mark.parametrize(
    "times, words",
    [
        ([1, 2, 2, 3, 9], "2 is followed by 2. "),
        ([1, 3, 2, 4, 9], "3 is followed by 2. "),
        ([0, 10, 20, 21, 31], r"20 is followed by 21. .*consecutive periods\.$"),
        (MONTHS[[0, 1, 2, 3, 5]], r"periods, as is usual for trading days\.$"),
    ],
)
def test_a_refusal_shows_the_step_that_is_out_of_line(times, words):
    with pytest.raises(slr.InputError, match=words):
        slr.arima("y ~ 1", {"y": Y[:5], "time": times}, (0, 0, 0))


@pytest.mark.parametrize(
    "time, words",
    [
        ([1, 1, 2], "but time is 1 in two"),
        (pd.Index([1, 1, 2]), "but index is 1 in two"),
        (pd.Index([1, 1, 2], name="week"), "but week is 1 in two"),
        (list("abc"), "but time holds categories"),
        ([1, {}, 2], "^time "),
        (pd.Series([1, 2, 3], list("abz")), "^The index of time lacks"),
        (pd.Series([1, 2, None], list("cba")), "^time is missing in row a,"),
        ([0, 1, 10**9], "^Too many periods from end to end of time: "),
    ],
)
def test_a_time_given_as_values_has_a_name_in_messages(time, words):
    assert_refused(lambda: slr.acf(pd.Series([1, 3, 2], list("abc")), time=time), words)


def test_rows_whose_condition_is_missing_are_gaps_next_to_either_end():
    mask = [True, None, *[True] * 8, None, True]
    fit = slr.arima("y ~ 1", {"y": Y}, (0, 0, 0), mask)
    assert np.flatnonzero(np.isnan(fit.residuals)).tolist() == [1, 10]


def test_a_subset_may_reorder_rows_but_not_repeat_them():
    fit = slr.arima("y ~ 1", {"y": Y}, (0, 0, 0), [3, 2, 5])
    assert_close(fit.residuals, Y[[3, 2, 5]] - Y[[3, 2, 5]].mean())
    assert_refused(lambda: slr.arima("y ~ 1", {"y": Y}, (0, 0, 0), [3, 3, 5]), "^The subset")


def test_a_bare_series_is_not_taken_as_it_stands_unless_told():
    assert not timeline_beside(3, None, None).as_they_stand
    assert timeline_beside(3, None, False).as_they_stand


def test_one_row_has_no_calendar():
    assert timeline_beside(1, None, [5]).calendars == {}


def test_the_last_but_one_day_of_each_month_is_not_its_end():
    days = dates("2023-01-30", "2023-02-27", "2023-03-30")
    assert place_in_month(days) is None
    assert place_in_month(dates("2023-01-31", "2023-02-28")) == np.timedelta64(-1, "D")
