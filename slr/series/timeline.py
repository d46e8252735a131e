"""When each row is: the one answer for `arima`, forecasts, tests of autocorrelation and plots.

All of them rest on which rows are neighbours in time. Shuffle the rows and the errors seem to have
no memory; close up an absent year and a forecast seems surer than it is. Hence the rule:

    rows are consecutive periods, unless the data hold a time that says otherwise.

slr then refuses, since only the user knows which is meant. `time="year"` places each row, so that
absent periods are gaps. `time=False` takes the rows as they stand.
"""

from typing import Any, NamedTuple

import numpy as np

from ..base import limits
from ..base.arguments import require
from ..base.arithmetic import Array, read_only
from ..base.errors import InputError
from ..base.labels import ABSENT, RowLabels, as_array, is_index, pairing
from ..data.columns import column_names, find_column
from ..data.factors import label
from ..data.time_columns import (
    TIME_NAME,
    first_value,
    is_date,
    read_time,
    time_columns,
    with_joined_dates,
)
from ..data.times import for_reading, is_moment
from ..formula.design import Design
from ..formula.new_rows import keys_for
from .calendars import Calendar, calendar_through, spaced

MOST_PERIODS = 100_000_000
CONSECUTIVE = "time=False (--no-time) takes the rows as consecutive periods"


class Timeline(NamedTuple):
    """The periods 0, 1, 2, … of a series."""

    rows: Array  # the row of the data for each, or ABSENT
    calendars: dict[str, Calendar]  # for each time that steps with them, the one in use first
    as_they_stand: bool = False  # whether the user said time=False

    def periods_of(self, rows: Array | range) -> Array:
        """The period of each of these rows of the data."""
        periods = np.empty(self.rows.max() + 2, np.intp)  # ABSENT, as −1, has the last place
        periods[self.rows] = np.arange(len(self.rows))
        return periods[as_array(rows)]


def timeline_of(design: Design, time: Any, data: Any = None) -> Timeline:
    """The periods of a model's chosen rows. `time` may name any column of `data`, if given."""
    rows, unknown = as_array(design.chosen), design.undecided
    if len(unknown):  # within the series, a row whose condition is missing is a gap
        rows = np.union1d(rows, unknown[(rows[0] < unknown) & (unknown < rows[-1])])
    if time is None or time is False:
        return consecutive(rows, {} if time is False else held_times(design), time is False)
    columns = design.data | with_joined_dates(design.times)
    if data is not None and isinstance(time, str):
        columns |= {key: data[key] for key in keys_for([time], column_names(data))}
    name, times = given_time(time, columns, design.labels, design.n_data)
    is_idle = ~np.isfinite(times[rows]) & ~np.isin(rows, as_array(design.rows))
    return placed(rows[~is_idle], name, times, design.labels)


def timeline_beside(n: int, index: Any, time: Any) -> Timeline:
    """The periods of a bare series of n values, which may have a pandas index."""
    rows, columns = np.arange(n), time_columns({}, index)
    if time is None or time is False:
        return consecutive(rows, {} if time is False else columns, time is False)
    return placed(rows, *given_time(time, columns, index, n), index)


def held_times(design: Design) -> dict[str, Any]:
    """The columns that may be times, less the response: in `time ~ distance` it is a result."""
    response = list(design.formula.variables[design.formula.response].names())
    results = keys_for(response, list(design.times))
    columns = {name: design.times[name] for name in design.times if name not in results}
    return with_joined_dates(columns)


def given_time(time: Any, columns: dict[str, Any], labels: Any, n: int) -> tuple[str, Array]:
    """The name and the values of a `time` that is given as either."""
    require(time is not True, "time takes a column's name, its values, or False.")
    if isinstance(time, str):
        try:
            name = find_column(time, list(columns))
        except InputError as problem:
            raise InputError(f"{problem} Or pass the values: time=data[{time!r}].") from None
        times = read_time(columns[name], name)
    else:
        name = str(getattr(time, "name", None) or ("index" if is_index(time) else "time"))
        times = read_time(time, name)
        times = None if times is None else times[pairing(time, labels, "time")]
    if times is None:
        raise InputError(f"The time must hold numbers or dates, but {name} holds categories.")
    require(len(times) == n, f"time has {len(times)} values, but the data have {n} rows.")
    return name, times


def times_at(rows: Array, columns: dict[str, Any], strict: bool = True) -> dict[str, Array]:
    """Those of the columns that are times, at these rows. Dates come first.

    If `strict`, dates that cannot be read, as where day and month could be swapped, are refused.
    """
    found = {}
    for name, values in columns.items():
        try:
            times = read_time(values, name)
        except InputError as problem:
            if not (strict and is_date(first_value(values))):
                continue
            raise InputError(
                f"{name} may say when each row is, but it cannot be read. {problem} "
                f"Otherwise, {CONSECUTIVE}."
            ) from None
        is_spare = name.partition("+")[0] in found  # the years alone tell the rows apart
        if times is None or is_spare or len(times) <= rows.max():
            continue
        if is_time(name, times[rows]):
            found[name] = times[rows]
    return dict(sorted(found.items(), key=lambda item: not is_moment(item[1])))


def is_time(name: str, values: Array) -> bool:
    """Dates are. Numbers must tell rows apart, as months of the year or cars' years do not."""
    known = values[np.isfinite(values)]
    if len(known) < 2 or (is_moment(values) and "+" not in name):
        return len(known) > 1
    distinct = np.unique(known) if (np.diff(known) <= 0).any() else known
    if len(distinct) <= 0.75 * len(known):
        return False
    if all(TIME_NAME.fullmatch(part) for part in name.casefold().split("+")):
        return True
    periods = spaced(distinct)  # under a name like reaction_time, they must also look like steps
    return periods is not None and periods[-1] < 2 * len(distinct)


def consecutive(rows: Array, columns: dict[str, Any], as_they_stand: bool) -> Timeline:
    """A period for each row in turn, unless one of the columns is a time that says otherwise."""
    require(
        (np.diff(rows) > 0).all() or len(np.unique(rows)) == len(rows),
        "The subset repeats a row, but a time series has each period once.",
    )
    calendars, uneven = {}, {}
    for name, times in times_at(rows, columns).items():
        calendar = calendar_through(times, np.arange(len(rows)))
        if calendar and calendar.step > 0:
            calendars[name] = calendar
        else:
            uneven[name] = times[np.isfinite(times)]
    for name, times in uneven.items():
        # Beside the hour, the date is no rival: it repeats, but it never goes back.
        steps = np.diff(times)
        if not calendars or steps.min() != 0:
            raise InputError(refusal(name, times))
    return Timeline(read_only(rows), calendars, as_they_stand)


def refusal(name: str, times: Array) -> str:
    """Where a time fails to rise evenly, and the two cures."""
    steps = np.diff(times)
    i = int(steps.argmin() if steps.min() <= 0 else abs(steps - np.median(steps)).argmax())
    before, after = shown(times[i : i + 2])
    trading = ", as is usual for trading days" if is_moment(times) else ""
    return (
        f"{name} says when each row is, but it does not rise evenly from row to row: {before} is "
        f"followed by {after}. time={name!r} (--time {name}) places each row by it, so that absent "
        f"periods are gaps. {CONSECUTIVE}{trading}."
    )


def shown(times: Array) -> list[str]:
    return [label(time) for time in for_reading(times).tolist()]


def placed(rows: Array, name: str, times: Array, labels: Any) -> Timeline:
    """Each row at the period that its time gives."""
    if len(lost := rows[~np.isfinite(times[rows])]):
        raise InputError(f"{name} is missing in row {RowLabels(lost, labels)[0]}, which is in use.")
    rows = rows[np.argsort(np.asarray(times[rows]))]
    times = times[rows]
    if len(repeats := np.flatnonzero(np.diff(times) == 0)):
        raise InputError(
            f"A series has each period once, but {name} is {shown(times[repeats[:1]])[0]} in two "
            f"rows. Choose one series with a subset, or a finer time. Otherwise, {CONSECUTIVE}."
        )
    periods = spaced(times)
    if periods is None:
        raise InputError(
            f"The values of {name} are not whole steps apart. Give time= the number of each row's "
            f"period. Otherwise, {CONSECUTIVE}."
        )
    limits.require_within(int(periods[-1]), MOST_PERIODS, f"periods from end to end of {name}")
    in_turn = np.full(int(periods[-1]) + 1, ABSENT)
    in_turn[periods.astype(np.intp)] = rows
    calendar = calendar_through(times, periods)
    return Timeline(read_only(in_turn), {name: calendar} if calendar else {})
