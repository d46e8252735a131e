"""Dates, date-times, durations and numbers are kept apart."""

import datetime
import pickle
import zoneinfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import TWELVE, assert_close, assert_refused

import slr
from slr.data.frames import in_zones

DAY = np.arange("2020-01-01", "2020-01-13", dtype="datetime64[D]")
X, W = np.array(TWELVE["x"]), np.array(TWELVE["w"])
DATA = TWELVE | {"day": DAY, "t": DAY.astype("M8[s]"), "end": DAY.astype("M8[s]") + W * 86400}
DATA |= {"span": W.astype("m8[D]"), "text": DAY.astype(str).tolist()}
TOKYO = pd.Series(pd.date_range("2020-01-01 03:00", periods=12, tz="Asia/Tokyo"))
ZONED = [
    TOKYO,
    list(TOKYO),
    pl.Series(list(TOKYO.dt.tz_localize(None))).dt.replace_time_zone("Asia/Tokyo"),
    in_zones(DAY.astype("M8[s]") - 6 * 3600, {datetime.timezone(datetime.timedelta(hours=9))}),
]
LINE = np.array([2.159090909091, 0.621678321678])  # from R, for y ~ x


@pytest.mark.parametrize(
    "term, expected",
    [
        ("I(end - day)", W * 86400),
        ("I(day - end)", W * -86400),
        ("as.numeric(end - day, units = 'days')", W),
        ("as.numeric(span, units = 'hours')", W * 24),
        ("I(as.Date(end) - day)", W),
        ("I((end - t) / span + x)", 1 + X),
        ("I(day + span - end + (t - min(t)))", (X - 1) * 86400),
        ("I(day - '2019-12-31')", X),
        ("I(day - as.Date('2019-12-31'))", X),
        ("I(as.Date(text) - median(day))", X - 6.5),
        ("I(day + 7 - min(day))", X + 6),
        ("I(day / 2)", (X + 18261) / 2),
        ("as.numeric(day)", X + 18261),
        ("I(pmax(day, '2020-01-05') - day)", np.maximum(5 - X, 0)),
        ("I(ifelse(x > 6, end, day) - day)", (X > 6) * W * 86400),
        ("I(ifelse(x > 0, day, NA) - '2020-01')", X - 1),
    ],
)
def test_arithmetic(term, expected):
    fit = slr.lm(f"y ~ 0 + {term}", DATA)
    assert_close(slr.model_matrix(fit).values[:, 0], expected)
    assert_close(slr.predict(pickle.loads(pickle.dumps(fit)), DATA), slr.fitted(fit))
    assert_close(slr.oracle(f"y ~ 0 + {term}", DATA)["coefficients"], fit.coefficients)


@pytest.mark.parametrize(
    "condition, n",
    [
        ("day > '2020-01-05'", 7),
        ("'2020-01-05' < day", 7),
        ("(day) >= '2020-01-05 12:00'", 7),
        ("t > '2020-01-05'", 7),
        ("day != '2020-01-05'", 11),
        ("!(day %in% c('2020-01-05', '2020-01-06'))", 10),
        ("t %in% c('2020-01-05', '2020-01-06', as.Date('2020-01-07'))", 3),
        ("day == t", 12),
        ("day == as.Date(text)", 12),
        ("end > day + 4", 4),
        ("end - t > span / span * 0", 12),
        ("span > 4", 4),
        ("day > max(day) - 7", 7),
        ("text != '2020-01-05'", 11),
    ],
)
def test_comparisons(condition, n):
    assert slr.lm("y ~ x", DATA, subset=condition).n == n


@pytest.mark.parametrize(
    "condition, words",
    [
        ("day > 2020", "compares dates with numbers"),
        ("day %in% 1:5", "compares dates with numbers"),
        ("t > span", "compares date-times with durations"),
        ("day > 2020-01-05", "in quotes"),
        ("x > 1/5/2020", "in quotes"),
        ("day > '2020'", "not a date"),
        ("day > '05/01/2020'", "not a date"),
        ("t > max(t) - 7", "days or seconds"),
        ("abs(end - t) > 3", "days or seconds"),
        ("day + day > day", "not a time"),
        ("2021 - day > 0", "not a time"),
        ("as.Date(x) > day", "text or date-times"),
        ("as.numeric(day, units = 'days') > 0", "for a duration"),
        ("as.numeric(span, units = 'day') > 0", "Did you mean 'days'"),
    ],
)
def test_what_could_count_anything_is_refused(condition, words):
    assert_refused(lambda: slr.lm("y ~ x", DATA, subset=condition), words)


def test_dates_held_as_text_are_not_categories():
    assert_refused(lambda: slr.lm("y ~ text", DATA), "as.Date.text..*factor")
    assert slr.lm("y ~ factor(day)", DATA).names[1] == "factor(day)2020-01-02"


@pytest.mark.parametrize("column", ["day", "t"])
@pytest.mark.parametrize(
    "new",
    [
        "2020-01-20",
        datetime.date(2020, 1, 20),
        pd.Timestamp("2020-01-20"),
        np.datetime64("2020-01-20"),
    ],
)
def test_new_rows_are_put_on_the_fits_clock(column, new):
    fit = slr.lm(f"y ~ {column}", DATA)
    assert_close(slr.predict(fit, {column: [new, None]}), [LINE @ [1, 20], None])
    assert_close(slr.predict(fit, {column: [None]}), [None])


@pytest.mark.parametrize(
    "column, new",
    [
        ("day", 2021),
        ("day", "2021"),
        ("t", 1.7e9),
        ("day", datetime.timedelta(3)),
        ("span", 3),
        ("x", datetime.date(2021, 1, 1)),
        ("x", datetime.timedelta(3)),
    ],
)
def test_new_rows_of_another_kind_are_refused(column, new):
    fit = slr.lm(f"y ~ poly({column}, 2)", DATA)
    for use in slr.predict, slr.report, slr.interpret, slr.explain:
        assert_refused(lambda use=use: use(fit, {column: [new]}), f"{column} was fitted as")
    assert_refused(lambda: slr.slope_at(fit, column, {column: [new]}), "was fitted as")


def test_the_slope_in_a_date_is_per_day():
    fit = slr.lm("y ~ pmax(day, '2020-01-05') + I(day - min(day))", DATA)
    slopes = slr.slope_at(fit, "day", {"day": ["2020-01-02", "2020-01-09"]})["slope"]
    assert_close(slopes, [fit.coefficients[2], fit.coefficients[1:].sum()])


@pytest.mark.parametrize("zoned", ZONED)
def test_a_time_without_a_zone_is_in_the_others(zoned):
    data = pickle.loads(
        pickle.dumps(DATA | {"z": zoned})
    )  # 03:00 in Tokyo is the day before in UTC
    for condition in "z >= '2020-01-05'", "as.Date(z) > '2020-01-04'", "z > day & x > 4":
        assert slr.lm("y ~ x", data, subset=condition).n == 8
    assert slr.lm("y ~ x", data, subset="z >= '2020-01-05 00:00Z'").n == 7
    assert_close(slr.model_matrix(slr.lm("y ~ 0 + I(z - day)", data)), [[3 * 3600]] * 12)
    fit = slr.lm("y ~ z", data)
    for new in "2020-01-20 03:00", "2020-01-19 18:00+00:00", datetime.datetime(2020, 1, 20, 3):
        assert_close(slr.predict(fit, {"z": [new]}), [LINE @ [1, 20]])
    assert "z = 2020-01-20 00:00:00" in slr.interpret(fit, {"z": ["2020-01-20"]})


def test_changes_of_the_clocks():
    oslo = zoneinfo.ZoneInfo("Europe/Oslo")
    data = TWELVE | {
        "z": [datetime.datetime(2020, month, 1, tzinfo=oslo) for month in range(1, 13)]
    }
    assert slr.lm("y ~ x", data, subset="z %in% c('2020-02-01', '2020-07-01', '2020-08')").n == 3
    assert_refused(lambda: slr.lm("y ~ x", data, subset="z > '2020-10-25 02:30'"), "were changed")
    offsets = data | {"z": [datetime.datetime.fromisoformat(str(z)) for z in data["z"]]}
    assert_refused(lambda: slr.lm("y ~ x", offsets, subset="z > '2020-07-01'"), "several offsets")
    assert slr.lm("y ~ x", offsets, subset="z > '2020-07-01 00:00+02:00'").n == 5
    mixed = data | {"z": [*data["z"][:-1], datetime.datetime(2020, 12, 1)]}
    assert_refused(lambda: slr.lm("y ~ z", mixed), "some do not")
