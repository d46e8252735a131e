"""A series, and what its ARIMA fit expects to follow."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..base.arguments import require_fit
from ..base.arithmetic import quietly
from ..linear.model import read_new_rows
from ..linear.prediction import predict
from ..series.arima import ArimaFit
from . import canvas
from .canvas import BLUE
from .curves import response_scale
from .residual_plots import trace
from .time_axis import time_axis


@quietly
def forecast(
    fit: ArimaFit,
    newdata: Any = None,
    level: float = 0.95,
    time: Any = None,
    original: bool = False,
    ax: Any = None,
) -> Figure:
    """The series against its time column, and then the forecasts with their band.

    `newdata` is that of `slr.predict`: future regressors, or without any, a number of periods.
    `time` labels the axis, in place of the fit's own time. `original` undoes logarithms.
    """
    require_fit(fit, ArimaFit, "slr.arima (for slr.lm, use slr.plots.fitted_line)")
    newdata = read_new_rows(fit, newdata, "plots.forecast")
    design, (name, times) = fit.design, time_axis(fit, time)
    y_name, undo = response_scale(design, original)
    table = predict(fit, newdata, "prediction", level)
    horizons = fit.horizons(newdata, len(table))

    (axes,) = canvas.axes_for(ax, 1)
    past, y = canvas.on_calendar(axes, times), np.full(len(times), np.nan)
    y[fit.observed] = undo(design.y)
    trace(axes, past, y)
    observed = canvas.points(axes, past, y)  # the line alone would lose a value between two gaps

    order = np.argsort(horizons, kind="stable")
    periods = len(past) - 1 + horizons[order]
    if time is None and fit.timeline.calendars:
        x = canvas.on_calendar(axes, next(iter(fit.timeline.calendars.values())).times(periods))
    else:  # the axis only labels the periods, so it goes on at its mean step
        first, last = np.flatnonzero(np.isfinite(past))[[0, -1]]
        x = past[last] + (periods - last) * (past[last] - past[first]) / (last - first)
    centre, lower, upper = undo(table.values[order].T)
    is_unbroken = len(x) > 1 and (np.diff(horizons[order]) == 1).all() and np.isfinite(centre).all()
    band: Any
    if is_unbroken:
        (line,) = axes.plot(x, centre, color=BLUE)
        band = axes.fill_between(x, lower, upper, color=BLUE, alpha=0.2, linewidth=0)
    else:  # a band would speak for the periods between, which were not forecast
        (line,) = axes.plot(x, centre, "o", color=BLUE)
        band = axes.vlines(x, lower, upper, colors=BLUE, alpha=0.3, linewidth=4)
    interval = f"{100 * level:.10g}% prediction"
    canvas.legend(axes, [(observed, "Observed"), (line, "Forecast"), (band, interval)])
    return canvas.label(axes, name, y_name)
