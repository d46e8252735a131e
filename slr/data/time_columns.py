"""Which columns of a table may say when its rows are, and reading them as dates or numbers.

A fit keeps these even if its formula does not use them: `level ~ 1` never reads the column of
years, but only the years can show that a row is absent. series/timeline.py decides what they mean.
"""

import copy
import datetime
import re
from contextlib import suppress
from typing import Any

import numpy as np

from ..base.arithmetic import Array, quietly
from ..base.errors import InputError
from ..base.labels import is_index
from .cells import read_typed
from .columns import column_names, read_column, read_numbers
from .factors import Factor
from .notation import DATE
from .times import clock_of, count_times, on_clock

TIME_NAME = re.compile(r"(date|time|datetime|timestamp|year|yr|quarter|month|week|day|period)s?")
# Such as fiscal_year and t, but also reaction_time: only their values can tell.
LIKE_A_TIME_NAME = re.compile(rf"{TIME_NAME.pattern}|hour|minute|qtr|^t$|^trend$")
QUARTER = re.compile(r"(\d{4})[- ]?Q([1-4])", re.IGNORECASE)
PARTS_OF_A_DATE = ("year", "month", "day"), ("year", "month"), ("year", "quarter")


def time_columns(data: Any, labels: Any) -> dict[str, Any]:
    """Copies of the index and the columns that hold dates, or whose names speak of time."""
    found = {
        k: values for k, values in label_columns(labels) if may_be_time(k, first_value(values))
    }
    is_pandas = hasattr(type(data), "iat") and len(data)  # a cell is far faster than a column
    for j, name in enumerate(column_names(data)):
        if may_be_time(name, data.iat[0, j] if is_pandas else first_value(data[name])):
            found[name] = data[name]
    return {str(name): copy.copy(values) for name, values in found.items()}


def may_be_time(name: Any, first: Any) -> bool:
    return is_date(first) or bool(LIKE_A_TIME_NAME.search(str(name).casefold()))


def is_date(value: Any) -> bool:
    if isinstance(value, str):
        return bool(DATE.fullmatch(value.strip()) or QUARTER.match(value))
    return isinstance(value, datetime.date | np.datetime64) or hasattr(value, "start_time")


def label_columns(labels: Any) -> list[tuple[Any, Any]]:
    """The name and values of a file's row names, or of each part of an index."""
    if labels is None or not len(labels):
        return []
    if not is_index(labels):
        return [("index", labels)]
    parts = map(labels.get_level_values, range(labels.nlevels))
    return [("index" if part.name is None else part.name, part) for part in parts]


def first_value(values: Any) -> Any:
    """The top of a column, where pandas must be told that 0 is no label. A lone value is itself."""
    if isinstance(values, list | tuple) or getattr(values, "shape", None):
        return getattr(values, "iloc", values)[0] if len(values) else None
    return values


def read_time(values: Any, name: str, may_be_dates: bool = True) -> Array | None:
    """Dates or numbers, however they are held. None for anything else, such as names of months."""
    if str(getattr(values, "dtype", "")).startswith("period"):
        values = getattr(values, "dt", values).to_timestamp()
    column = read_column(values, name, categories=True)
    if isinstance(column, Factor):
        texts = [*column.levels, "NA"]
        if "Q" in "".join(texts).upper():
            texts = [QUARTER.sub(first_month, text) for text in texts]
        meanings = read_column(read_typed(name, texts), name)
        if isinstance(meanings, Factor):
            return None
        column = meanings[column.codes]
    times = on_clock(np.asarray(column, float), clock_of(column))
    return with_digits_as_dates(times) if may_be_dates and not clock_of(times) else times


def first_month(quarter: re.Match[str]) -> str:
    return f"{quarter[1]}-{3 * int(quarter[2]) - 2:02}-01"


@quietly
def dates_from(year: Array, month: Array, day: Any = 1) -> Array | None:
    """The dates with these parts, or None if any is not a date."""
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    days = months + np.asarray(day - 1.0).astype("timedelta64[D]")
    is_real = (month >= 1) & (month <= 12) & (year % 1 + month % 1 + day % 1 == 0)
    is_real &= days.astype("datetime64[M]") == months
    return count_times(days, exact=False) if (is_real | np.isnat(days)).all() else None


def with_digits_as_dates(numbers: Array) -> Array:
    """202312 is followed by 202401, and not by 88 absent periods. So too for 20231231."""
    for digits in np.asarray(100 * numbers + 1), numbers:
        year = digits // 10_000
        if not ((year < 1500) | (year > 2500)).any():
            dates = dates_from(year, digits // 100 % 100, digits % 100)
            return numbers if dates is None else dates
    return numbers


def with_joined_dates(times: dict[str, Any]) -> dict[str, Any]:
    """Add a date that is spread over several columns, under a name such as "Year+Month"."""
    names = {name.casefold(): name for name in times}
    for parts in PARTS_OF_A_DATE:
        if set(parts) <= set(names):
            with suppress(InputError):  # the parts may be words
                year, month, *day = (read_numbers(times[names[k]], k, missing=True) for k in parts)
                dates = dates_from(year, 3 * month - 2 if "quarter" in parts else month, *day)
                if dates is not None:
                    return times | {"+".join(names[part] for part in parts): dates}
    return times
