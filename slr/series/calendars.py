"""Even steps through time: from dates or numbers to the periods 0, 1, 2, …, and back.

Months have 28 to 31 days, but each is one step. So dates that all fall at the same place in their
months are counted in months, and any other times by their own numbers.
"""

from typing import NamedTuple

import numpy as np

from ..base.arithmetic import Array
from ..data.frames import SEVERAL_ZONES
from ..data.times import DAY, Clock, Times, clock_of, converted, for_reading, is_moment, on_clock

# In periods. A month's last working day, and decimal years as agencies round them, stay within
# it. One absent period is always outside it.
UNEVENNESS = 0.2


class Calendar(NamedTuple):
    """Period k is at the count start + k·step."""

    start: float
    step: float
    clock: Clock | None
    into_month: np.timedelta64 | None  # if months are counted. Their last days are at −1 day
    slack: float  # how far, in periods, a time may lie from its step

    def periods(self, times: Array) -> Array:
        """The period of each time, which is not whole for a time that lies between two."""
        places: Array = (counts(times, self.into_month) - self.start) / self.step
        return np.where(abs(places - places.round()) <= self.slack, places.round(), places)

    def times(self, periods: Array) -> Array:
        """When each period is, as numbers or as numpy's dates."""
        found = self.start + self.step * periods
        if self.into_month is None:
            return for_reading(on_clock(found, self.clock))
        return found.round().astype("datetime64[M]") + self.into_month  # type: ignore[no-any-return]


def counts(times: Array, into_month: np.timedelta64 | None) -> Array:
    """The times as months since 1970 if months are counted, and otherwise as they are."""
    if into_month is None:
        return np.asarray(times, float)
    moments = for_reading(times) - into_month
    months = moments.astype("datetime64[M]")
    return months.astype(float) + (moments - months) / np.timedelta64(31, "D")  # type: ignore[no-any-return]


def place_in_month(times: Array) -> np.timedelta64 | None:
    """How far into its month every one of these dates falls, if that is the same for all."""
    if not is_moment(times) or (abs(np.diff(times)) * times.clock.unit < 27 * DAY).any():  # type: ignore[attr-defined]
        return None
    first, day = for_reading(times[:1])[0], np.timedelta64(1, "D")
    for moment in first + day, first:  # the day after a month's last is always a first
        into_month: np.timedelta64 = first - moment.astype("datetime64[M]")
        if not (counts(times, into_month) % 1).any():
            return into_month
    return None


def on_the_wall(times: Array) -> Array:
    """A day is one step even when the clocks change, so days are counted in local time."""
    if not isinstance(times, Times) or times.clock.zone in (None, SEVERAL_ZONES):
        return times
    is_daily = abs(np.diff(times)).min() * times.clock.unit >= 0.9 * DAY
    return converted(times, Clock(1)) if is_daily else times


def calendar_through(times: Array, periods: Array) -> Calendar | None:
    """The calendar that puts these times at these periods, if there is one. NaN is passed over."""
    known = np.isfinite(times)
    times, periods = times[known], periods[known]
    if len(times) < 2 or times[0] == times[-1]:
        return None
    times = on_the_wall(times)
    into_month = place_in_month(times)
    first, last = counts(times[[0, -1]], into_month)
    step = (last - first) / (periods[-1] - periods[0])
    # Small whole numbers were counted, not rounded: 0, 2, 5, 7 are no steps of 2⅓.
    is_counted = clock_of(times) is None and abs(step) < 20 and not (times % 1).any()
    slack = 1e-9 if is_counted or into_month is not None else UNEVENNESS
    calendar = Calendar(last - step * periods[-1], step, clock_of(times), into_month, slack)
    return calendar if (calendar.periods(times) == periods).all() else None


def spaced(times: Array) -> Array | None:
    """The period of each of these rising times, where some periods may be absent.

    >>> spaced(np.array([1990.0, 1995, 2010, 2015]))
    array([0., 1., 4., 5.])
    """
    into_month = place_in_month(times)
    steps = np.diff(counts(times, into_month))
    if not len(steps):
        return np.zeros(len(times))
    # The shortest steps are one period. If no two rows are neighbours, as in periods 0, 2 and 5,
    # whole numbers still show the period: it is the longest that divides every step.
    lengths = [steps[steps < 1.5 * steps.min()].mean()]
    if not (steps % 1).any() and (into_month is not None or clock_of(times) is None):
        lengths.append(np.gcd.reduce(steps.astype(np.int64)))
    for length in lengths:
        periods: Array = np.append(0, (steps / length).round().cumsum())
        if calendar_through(times, periods):
            return periods
    return None
