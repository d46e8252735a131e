"""Residuals by group and over time, and their autocorrelation."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..base.arguments import require
from ..base.arithmetic import Array, quietly
from ..data.columns import Column
from ..data.factors import Factor
from ..data.times import is_moment
from ..formula.predictors import is_categorical
from ..linear.lm import Fit, counted
from ..linear.model import Model, require_model
from ..series import autocorrelation
from ..words.wording import numeral, p_text
from . import canvas
from .canvas import BLUE, GREY, INK, RED, Entries
from .results import histogram
from .variables import categories, column_at, residuals_name, time_axis


@quietly
def residuals(fit: Model, against: Any = None, by: Any = None, ax: Any = None) -> Figure:
    """Residuals in the order of the rows, `against` a column, or as boxes `by` a factor.

    Each is the name of a column in the model, or any column's values. Given both, `by` colours the
    points, or splits each box if `against` is a factor too.
    """
    require_model(fit)
    design, (e, rows) = fit.design, fit.white_residuals()
    title, column = ("", None) if by is None else column_at(design, by, rows, "by")
    groups = None if column is None else categories(column)
    x: Column
    if against is not None:
        name, x = column_at(design, against, rows, "against")
    elif groups:
        require(
            isinstance(column, Factor) or len(groups.levels) <= canvas.MOST_GROUPS,
            f"by has over {canvas.MOST_GROUPS} different numbers. To plot them, use against=.",
        )
        name, x, groups = title, groups, None
    else:
        name, x = times_of_residuals(fit)
        if isinstance(fit, Fit) and not is_moment(x):  # even steps alone do not make a series
            name, x = "Row", rows + 1.0
    (axes,) = canvas.axes_for(ax, 1)
    if isinstance(x, Factor) or isinstance(against, str) and is_categorical(design, name):
        entries = boxes(axes, categories(x), e, groups)
    else:
        entries = scatter(axes, x, e, groups)
    canvas.legend(axes, entries if groups else [], title)
    return finish(axes, name, fit)


def times_of_residuals(fit: Model, time: Any = None) -> tuple[str, Array]:
    """The time axis, without the rows of weight zero."""
    name, times = time_axis(fit, time)
    return name, counted(fit, times) if isinstance(fit, Fit) else times


def scatter(ax: Axes, x: Array, e: Array, by: Factor | None = None) -> Entries:
    x = canvas.on_calendar(ax, x)
    if (np.diff(x[np.isfinite(x)]) > 0).all():
        canvas.trace(ax, x, e)
    return [(canvas.points(ax, x, e, *style), name) for name, *style in canvas.groups(by)]


def boxes(ax: Axes, x: Factor, e: Array, by: Factor | None) -> Entries:
    """A box for each level of x, and within that for each group."""
    groups, entries = [*canvas.groups(by)], []
    width = 0.8 / len(groups)
    for k, (name, rows, colour, marker) in enumerate(groups):
        codes, own = x.codes[rows], e[rows]
        values = [own[(codes == i) & ~np.isnan(own)] for i in range(len(x.levels))]
        drawn = ax.boxplot(
            values,
            positions=np.arange(len(values)) + (k + 0.5) * width - 0.4,
            widths=0.7 * width,
            manage_ticks=False,
            boxprops={"color": colour},
            medianprops={"color": colour if by else RED},
            flierprops={"marker": marker, "markeredgecolor": colour},
        )
        entries.append((drawn["boxes"][0], name))
    canvas.name_levels(ax, x.levels)
    return entries


def finish(ax: Axes, name: str, fit: Model) -> Figure:
    ax.axhline(0, color=GREY, linestyle=":")
    return canvas.label(ax, name, residuals_name(fit.design))


def acf(
    source: Any, lags: int | None = None, partial: bool = False, ax: Any = None, time: Any = None
) -> Figure:
    """The autocorrelations of a series or of a fit's residuals.

    If the values are independent, 95% of the bars past lag 0 stay between the dashed lines.
    """
    found = (autocorrelation.pacf if partial else autocorrelation.acf)(source, lags, time)
    (axes,) = canvas.axes_for(ax, 1)
    axes.vlines(found.lags, 0, found.values, colors=INK)
    axes.axhline(0, color=INK, linewidth=0.8)
    for bound in found.band, -found.band:
        axes.axhline(bound, color=BLUE, linestyle="--", linewidth=0.9)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return canvas.label(axes, "Lag", "Partial ACF" if partial else "ACF")


@quietly
def check_residuals(
    fit: Model, lags: int | None = None, ax: Any = None, time: Any = None
) -> Figure:
    """Are the residuals white noise? Their course over time, their ACF and their histogram.

    The title gives the Ljung–Box test, by default on 10 lags more than the ARMA coefficients.
    `time` places the rows of a linear fit, as in `slr.acf`. For an ARIMA fit it labels the axis.
    """
    require_model(fit)
    if ax is None:
        figure = canvas.Picture(figsize=(9, 6), layout="constrained")
        ax = [*figure.subplot_mosaic("aa;bc").values()]
    course, correlations, shape = canvas.axes_for(ax, 3)
    name, times = times_of_residuals(fit, time)
    scatter(course, times, fit.white_residuals()[0])
    finish(course, name, fit)
    time = time if isinstance(fit, Fit) else None
    acf(fit, lags, ax=correlations, time=time)
    histogram(fit, ax=shape)
    p, _, q = fit.order
    tested = min(p + q + 10, fit.n - 1) if lags is None else lags
    if lags is not None or tested > p + q:
        test = autocorrelation.ljung_box(fit, tested, time)
        result = f"Q = {numeral(test.statistic)} on {test.df} df, {p_text(test.p_value)}"
        canvas.entitle(course, f"Ljung–Box to lag {tested}: {result}")
    return canvas.figure_of(course)
