"""The horizontal axis of a series: its time if it has one, and otherwise its rows."""

from typing import Any

import numpy as np

from ..base.arithmetic import Array
from ..base.labels import ABSENT
from ..data.time_columns import with_joined_dates
from ..linear.model import Model
from ..series.arima import ArimaFit
from ..series.timeline import given_time, held_times, times_at


def time_axis(fit: Model, time: Any = None) -> tuple[str, Array]:
    """A name, and a time for each of the fit's `residual_rows`. Draw it by `canvas.on_calendar`.

    A point is true at its own time whatever the order of the rows, so nothing is refused here.
    """
    design, rows = fit.design, np.asarray(fit.residual_rows)
    if time is not None and time is not False:
        columns = design.data | with_joined_dates(design.times)
        name, times = given_time(time, columns, design.labels, design.n_data)
        times = times[rows]
        times[rows == ABSENT] = np.nan
        return name, times
    if time is None and isinstance(fit, ArimaFit):
        for name, calendar in fit.timeline.calendars.items():
            return "Time" if name == "index" else name, calendar.times(np.arange(len(rows)))
    elif time is None:
        for name, times in times_at(rows, held_times(design), strict=False).items():
            return name, times
    return "Row", rows + 1.0
