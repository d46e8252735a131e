"""Dates, date-times and durations: numbers that remember what they count.

As in R, a date counts days since 1970 and a date-time counts seconds. A regression needs only the
numbers. But 18,262 days is not 18,262 seconds, nor the year 18262, so until the numbers reach the
design matrix they keep their `Clock`. Two rules cover every meeting of two values:

    times of any kind are first put on one clock, and one without a zone is in the other's zone;
    a bare number is never a time, but it can be a count of days beside times that count days.
"""

import datetime
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.arithmetic import Array, floor, like, to_decimal
from ..base.errors import Misuse
from .frames import SEVERAL_ZONES, MarkedNumbers, in_zones

SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
DAY = SECONDS_IN["days"]
EPOCH = datetime.datetime(1970, 1, 1)
TICK = datetime.timedelta(microseconds=1)
HOW_TO_WRITE = "Write a date as '2024-01-31', or with a time as '2024-01-31 14:30'."


class Clock(NamedTuple):
    unit: int  # the seconds in what is counted
    is_duration: bool = False
    zone: Any = None  # with one, the count starts from midnight in UTC

    def __str__(self) -> str:
        return "durations" if self.is_duration else "dates" if self.unit == DAY else "date-times"


class Times(MarkedNumbers):
    """Counts on a clock. Choosing some of them keeps the clock, and numpy's arithmetic drops it."""

    clock = Clock(1)


def clock_of(value: Any) -> Clock | None:
    return value.clock if isinstance(value, Times) else None


def on_clock(counts: Array, clock: Clock | None) -> Array:
    """The counts as times, or as bare numbers if there is no clock."""
    return counts if clock is None else Times.of(counts, clock=clock)


def count_times(values: Array, exact: bool) -> Array:
    """From numpy's dates, date-times or durations."""
    is_duration = values.dtype.kind == "m"
    unit = DAY if np.datetime_data(values.dtype)[0] in ("Y", "M", "W", "D") else 1
    since = np.asarray(values) if is_duration else np.asarray(values) - np.datetime64("1970-01-01")
    counts = since / (np.timedelta64(1, "D") if unit == DAY else np.timedelta64(1, "s"))
    if exact:
        counts = np.array([to_decimal(count) for count in counts.tolist()], object)
    return on_clock(counts, Clock(unit, is_duration, getattr(values, "zone", None)))


def from_objects(moments: Sequence[Any]) -> Array:
    """numpy's times from Python's, with None for a gap."""
    zones = {getattr(moment, "tzinfo", None) for moment in moments if moment is not None}
    if None in zones and len(zones) > 1:
        raise TypeError("some of its times have a zone and some do not")
    kinds = set(map(type, moments)) - {type(None)}
    if not kinds or not all(issubclass(kind, datetime.datetime) for kind in kinds):
        return with_gaps(moments, "datetime64")
    # To count the ticks here is five times as fast as to let numpy do it.
    epoch = EPOCH if None in zones else EPOCH.replace(tzinfo=datetime.UTC)
    times = np.array([moment and (moment - epoch) // TICK for moment in moments], "datetime64[us]")
    return times if None in zones else in_zones(times, zones)


def with_gaps(values: Sequence[Any], kind: str) -> Array:
    """An array in the finest unit that the values have, with NaT for None."""
    present = [value for value in values if value is not None]
    return np.array(values, np.array(present, kind).dtype if present else f"{kind}[D]")


def parse_times(texts: Sequence[str | None], exact: bool) -> Array:
    """From text in the ISO form. A month stands for its first day."""

    def parse(text: str) -> datetime.date:
        full = f"{text}-01" if re.fullmatch(r"\d{4}-\d\d", text) else text
        try:
            kind = datetime.datetime if len(full) > len("2024-01-31") else datetime.date
            return kind.fromisoformat(full)
        except ValueError:
            raise Misuse(f"{text!r} is not a date. {HOW_TO_WRITE}") from None

    try:
        moments = from_objects([text if text is None else parse(text.strip()) for text in texts])
    except TypeError:
        raise Misuse("Some of these times have a zone and some do not.") from None
    return count_times(moments, exact)


def offsets_from_utc(seconds: Array, zone: Any, on_the_wall: bool) -> Array:
    """How far ahead of UTC a zone is at each time, which is in UTC unless it is `on_the_wall`."""
    advice = "Give the offset from UTC, as in '2024-01-31 00:00+01:00'."
    if zone == SEVERAL_ZONES:
        raise Misuse(f"These times have several offsets from UTC, and so no one zone. {advice}")

    def offset(count: float) -> float:
        moment = EPOCH + datetime.timedelta(seconds=count if count == count else 0)
        if not on_the_wall:
            moment = moment.replace(tzinfo=datetime.UTC).astimezone(zone)
            return (moment.utcoffset() or datetime.timedelta()).total_seconds()
        if zone.utcoffset(moment) != zone.utcoffset(moment.replace(fold=1)):
            raise Misuse(f"The clocks in {zone} were changed at {moment}. {advice}")
        return float(zone.utcoffset(moment).total_seconds())

    distinct, places = np.unique(seconds.astype(float), return_inverse=True)
    return np.array([like(seconds, offset(count)) for count in distinct.tolist()])[places]


def converted(times: Times, clock: Clock) -> Array:
    """The same moments, or lengths of time, counted on another clock."""
    own, counts = times.clock, np.asarray(times)
    changes_zone = not own.is_duration and (own.zone is None) != (clock.zone is None)
    if own.unit != clock.unit or changes_zone:
        seconds = counts * own.unit
        if changes_zone and own.zone is None:
            seconds = seconds - offsets_from_utc(seconds.real, clock.zone, on_the_wall=True)
        elif changes_zone:
            seconds = seconds + offsets_from_utc(seconds.real, own.zone, on_the_wall=False)
        counts = seconds / clock.unit
    return on_clock(counts, clock._replace(is_duration=own.is_duration))


def for_reading(times: Array) -> Array:
    """numpy's dates or date-times, as a clock on the wall shows them. Anything else is left be."""
    if not isinstance(times, Times) or times.clock.is_duration:
        return np.asarray(times)
    zone = SEVERAL_ZONES if times.clock.zone == SEVERAL_ZONES else None
    seconds = np.asarray(converted(times, Clock(1, zone=zone)), float)
    moments: Array = np.round(seconds * 1e6).astype("datetime64[us]")
    is_whole = times.clock.unit == DAY and not (seconds % DAY > 0).any()
    return moments.astype("datetime64[D]") if is_whole else moments


def as_dates(times: Times) -> Array:
    """The day on which each moment falls, in its own zone."""
    return on_clock(floor(np.asarray(converted(times, Clock(DAY)))), Clock(DAY))


def on_one_clock(a: Array, b: Array) -> tuple[Array, Array, Clock]:
    """Two values, of which at least one holds times, as counts of the same thing."""
    if isinstance(a, Times) and isinstance(b, Times):
        unit, zone = min(a.clock.unit, b.clock.unit), a.clock.zone or b.clock.zone
        clock = Clock(unit, a.clock.is_duration and b.clock.is_duration, zone)
        return np.asarray(converted(a, clock)), np.asarray(converted(b, clock)), clock
    times, numbers = (a, b) if isinstance(a, Times) else (b, a)
    assert isinstance(times, Times)
    if times.clock.unit != DAY and (abs(numbers) > 0).any():
        raise Misuse(
            f"Beside {times.clock}, a number could be days or seconds. Count the days with "
            "as.Date(t) or as.numeric(t2 - t1, units = 'days'), or the seconds with as.numeric(t)."
        )
    return np.asarray(a), np.asarray(b), times.clock


def is_moment(value: Any) -> bool:
    return isinstance(value, Times) and not value.clock.is_duration


def comparable(a: Array, b: Array) -> tuple[Array, Array, Clock | None]:
    """Two values to compare or choose between, as bare numbers, and the clock that they share."""
    if not isinstance(a, Times) and not isinstance(b, Times):
        return a, b, None
    if is_moment(a) != is_moment(b) and (a == a).any() and (b == b).any():
        kinds = " with ".join(str(clock_of(value) or "numbers") for value in (a, b))
        raise Misuse(f"This compares {kinds}. {HOW_TO_WRITE}")
    return on_one_clock(a, b)


def calculate(symbol: str, operation: Callable[[Any, Any], Array], a: Array, b: Array) -> Array:
    """Sums and differences of times are times. Anything else is a bare number."""
    count = isinstance(a, Times) + isinstance(b, Times)
    if count == 0 or (count == 1 and symbol not in "+-"):
        return operation(np.asarray(a), np.asarray(b))
    x, y, clock = on_one_clock(a, b)
    if symbol not in "+-":
        return operation(x, y)
    moments = is_moment(a) + is_moment(b) if symbol == "+" else is_moment(a) - is_moment(b)
    if moments not in (0, 1):  # the sum of two dates, or a number less a date
        raise Misuse(
            f"That is not a time. For arithmetic on counts, put as.numeric() round {clock}."
        )
    return on_clock(operation(x, y), clock if moments else Clock(clock.unit, is_duration=True))
