"""Which period each new row of a forecast is for.

If the data run through the years 1991 to 2020, a row for 2030 is ten periods on, and its forecast
is far less sure than next year's. New rows that do not say when they are follow one by one.
"""

from typing import Any

import numpy as np

from ..base.arguments import require
from ..base.arithmetic import Array
from ..base.errors import InputError
from ..base.labels import ABSENT
from ..data.columns import column_names
from ..data.factors import Factor
from ..data.frames import labels_of
from ..data.time_columns import read_time, time_columns, with_joined_dates
from ..data.times import Times, is_moment
from ..formula.design import Design, as_times_like
from ..formula.new_rows import keys_for
from ..formula.predictors import source_columns
from .calendars import Calendar, calendar_through
from .timeline import Timeline, shown


def future_periods(design: Design, timeline: Timeline, newdata: Any, count: int) -> Array:
    """The period of each of `count` new rows: what its time says, or else the next in turn."""
    in_turn = len(timeline.rows) + np.arange(count)
    if timeline.as_they_stand or newdata is None or np.isscalar(newdata):
        return in_turn
    columns = with_joined_dates(time_columns(newdata, labels_of(newdata)))
    columns |= {str(key): newdata[key] for key in column_names(newdata)}
    last = timeline.periods_of(design.rows).max()
    said = {
        name: periods_by(calendar, name, columns[key], count, last)
        for name, calendar in timeline.calendars.items()
        for key in keys_for([name], list(columns)) or dates_like(calendar, columns)
    }
    if not said:
        require_no_other_calendar(design, timeline, columns, in_turn)
        return in_turn
    (first, periods), *others = said.items()
    for name, other in others:
        require(not (abs(other - periods) > 0).any(), f"{name} and {first} give different periods.")
    # A row without its regressor has no forecast, whenever it is.
    is_needed = keys_for(source_columns(design), [first])
    require(is_needed or np.isfinite(periods).all(), f"{first} is missing in a new row.")
    return np.where(np.isnan(periods), in_turn, periods)


def dates_like(calendar: Calendar, columns: dict[str, Any]) -> list[str]:
    """A series' dates may have been its index, which has no name to match the new rows' dates."""
    if calendar.clock is None or calendar.clock.is_duration:
        return []
    return [
        key for key, new in time_columns(columns, None).items() if is_moment(read_time(new, key))
    ]


def on_calendar(calendar: Calendar, name: str, values: Any, count: int) -> tuple[Array, Array]:
    """A column of new rows as times, and the period of each."""
    times = read_time(values, name, may_be_dates=calendar.clock is not None)
    if times is None or (calendar.clock is None and isinstance(times, Times)):
        raise InputError(f"{name} held {calendar.clock or 'numbers'}, but the new rows' does not.")
    if calendar.clock:
        times = as_times_like(calendar.clock, times, name, exact=False)
    require(len(times) in (1, count), f"{name} has {len(times)} values for {count} new rows.")
    times = times[np.arange(count) % len(times)]
    return times, np.where(np.isfinite(times), calendar.periods(times), np.nan)


def periods_by(calendar: Calendar, name: str, values: Any, count: int, last: int) -> Array:
    """The periods that a column of new rows gives, which must be whole ones after the `last`."""
    times, periods = on_calendar(calendar, name, values, count)
    faults = {
        "lies between two periods": periods % 1 > 0,
        "is not after the last period observed": periods <= last,
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(
                f"{name} says which period to forecast. "
                f"But {name} = {shown(times[rows])[0]} {fault}."
            )
    return periods


def require_no_other_calendar(
    design: Design, timeline: Timeline, columns: dict[str, Any], in_turn: Array
) -> None:
    """A regressor that steps evenly may be a time by another name, or a price that just did so."""
    periods = np.flatnonzero(timeline.rows != ABSENT)
    for name in source_columns(design):
        fitted = design.data[name]
        if isinstance(fitted, Factor):
            continue
        if calendar := calendar_through(fitted[timeline.rows[periods]], periods):
            (key,) = keys_for([name], list(columns))
            said = on_calendar(calendar, name, columns[key], len(in_turn))[1]
            require(
                not (abs(said - in_turn) > 0).any(),
                f"{name} steps evenly through the series, but not on into the new rows. If it says "
                f"which period to forecast, fit with time={name!r} (--time {name}). If they are "
                "simply the next periods, fit with time=False (--no-time).",
            )
