"""The fitted model as a curve: over the data, predictor by predictor, its slope, its forecast."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from ..base.arguments import require, require_fit, require_level
from ..base.arithmetic import Array, hypotenuse, quietly
from ..formula import predictors
from ..formula.design import Design
from ..linear.lm import Fit
from ..linear.model import Model, read_new_rows, require_model
from ..linear.prediction import predict
from ..linear.slopes import estimate, slope_at
from ..series.arima import ArimaFit
from ..words.scenarios import counted_rows
from ..words.wording import numeral
from . import canvas
from .canvas import BLUE, GREY, INK, SHADED, Entries
from .curve_rows import CurveRows, is_grouping, rows_by_category
from .variables import categories, column_at, response_scale, time_axis

BANDS = "confidence", "prediction"
MOST_BANDED = 3  # lines, beyond which their bands would hide them and the data
MOST_TERMS = 24
DASHED: dict[str, Any] = {"linestyle": "--", "linewidth": 0.8}
# A white edge keeps a line in sight over a dense cloud of points of its own colour.
EDGE = withStroke(linewidth=2.8, foreground="white")


def columns_of(design: Design) -> list[str]:
    """The data's columns that the terms use, in this order: numbers, factors, and 0/1 columns."""
    names = predictors.sources(design, predictors.variables(design)[: len(design.values)])
    names = sorted(names, key=lambda name: not predictors.is_categorical(design, name))
    return sorted(names, key=lambda name: is_grouping(design, name))


def has_curve(fit: Model) -> bool:
    """Whether there is a predictor to draw against, and a level for the curve to lie at."""
    return bool(columns_of(fit.design)) and not fit.order[1]


def require_curve(fit: Model, level: float) -> None:
    require_model(fit)
    require_level(level)
    require(has_curve(fit), "A curve needs a model with a predictor, and without differencing.")


def draw_curves(
    ax: Axes,
    fit: Model,
    along: CurveRows,
    level: float,
    bands: Any,
    original: bool,
    plain: str = BLUE,
    through_data: bool = False,
) -> tuple[Entries, Array]:
    """A curve for each group. Returns the legend's entries, and where the data lie on the axis."""
    design, percent = fit.design, f"{100 * level:.10g}%"
    y_name, undo = response_scale(design, original)
    if along.discrete:
        x_name, across = along.x, along.numbers.astype(float)
        canvas.name_levels(ax, categories(design.column(along.x)).levels)
    else:
        x_name, place = along.axis(ax, original)
        across = place(None)
    by = categories(design.column(along.by)) if along.by else None
    entries: Entries = []
    on_top: dict[str, Any] = {"zorder": 3, "path_effects": [EDGE] if fit.n > 300 else []}
    for k, (members, (name, _, colour, marker)) in enumerate(zip(along.groups, canvas.groups(by))):
        if not len(members):
            continue
        grid, colour = along.grid(members, through_data), colour if by else plain
        rows = along.rows(members, grid)
        mean, se, *ends, _ = np.array([estimate(fit, c, level) for c in along.columns(rows).T]).T
        se_new = hypotenuse(se, fit.sigma * along.new_spread(members, grid))
        heights = undo(np.array([mean, *ends, *fit.bounds(mean, se_new, level)]))
        if along.discrete:
            dodge = 0.8 * ((k + 0.5) / len(along.groups) - 0.5)  # the groups stand side by side
            x = grid + dodge
            # The points stand beside their interval, which they would hide, unless joined to it.
            across[members] += dodge - (0 if through_data else 0.12 / len(along.groups))
        else:
            x = place(rows)
        order = np.argsort(x, kind="stable")
        x, (mean, lower, upper, *new) = x[order], heights[:, order]
        (line,) = ax.plot(x, mean, marker if along.discrete else "-", color=colour, **on_top)
        entries += [(line, name)] if by else []
        if "confidence" in bands and along.discrete:
            ax.vlines(x, lower, upper, colors=colour, linewidth=3, alpha=0.5)
        elif "confidence" in bands:
            ax.fill_between(x, lower, upper, color=colour, **SHADED)
        if "prediction" in bands and along.discrete:
            ax.vlines(x, new[0], new[1], color=colour, **DASHED, **on_top)
        elif "prediction" in bands:
            ax.plot(x, np.transpose(new), color=colour, **DASHED, **on_top)
    canvas.label(ax, x_name, y_name, along.caption())
    shade = GREY if by else plain  # every group has these bands, so their key is no one's
    keys = {
        "confidence": Patch(color=shade, alpha=0.5 if along.discrete else 0.2, linewidth=0),
        "prediction": Line2D([], [], color=shade, **DASHED),
    }
    return entries + [(keys[band], f"{percent} {band}") for band in keys if band in bands], across


@quietly
def fitted_line(
    fit: Model,
    x: str | None = None,
    by: Any = None,
    level: float = 0.95,
    bands: Any = "auto",
    original: bool = False,
    segments: bool = False,
    ax: Any = None,
) -> Figure:
    """The data and the fit against the predictor `x`, with a line for each group of `by`.

    Both default to the first that the model has. `by` may instead be the values of a column that
    is not in the model, which only colours the points. `original` undoes logarithms, and then the
    curve is the median. `segments` joins each point to the line. If the model has other
    predictors, the points are partial residuals: the line, plus each row's residual.

    `bands` is "confidence", "prediction", both or None. "auto" is both, for up to three lines.
    """
    require_curve(fit, level)
    design = fit.design
    x = first_predictor(fit) if x is None else predictors.find_source(design, x)
    by = first_factor(design, columns_of(design), x) if by is None else by
    title, colours = "", None
    if by is not None:
        title, column = column_at(design, by, np.asarray(design.rows), "by")
        colours = categories(column)
    lines_by = title if isinstance(by, str) and title in set(columns_of(design)) - {x} else None

    along, plain = CurveRows(design, x, lines_by), INK if colours else BLUE
    bands = bands_to_draw(fit, along, bands)
    (axes,) = canvas.axes_for(ax, 1)
    through_data = segments or (design.weights is not None and not along.discrete)
    entries, across = draw_curves(axes, fit, along, level, bands, original, plain, through_data)
    y, points = along.partial_response(fit), "Partial residuals" if along.holds_others else ""
    on_line = y - fit.errors
    if "prediction" in bands and (weight := along.common_weight):
        y = on_line + fit.errors * np.sqrt(np.asarray(design.weights) / weight)
        points = f"{points or 'Residuals'} scaled to the median weight, {numeral(weight)}"
    canvas.entitle(axes, along.caption(points))

    undo, shown = response_scale(design, original)[1], counted_rows(design)
    across, y, on_line = across[shown], undo(y[shown]), undo(on_line[shown])
    if segments:
        canvas.sticks(axes, across, on_line, y)
    dots = [
        (canvas.points(axes, across, y, rows, colour, marker), name)
        for name, rows, colour, marker in canvas.groups(colours[shown] if colours else None)
    ]
    if lines_by:  # colours repeat after a few groups, so the key shows each line's marker too
        marks = {name: dot for dot, name in dots if not along.discrete}
        entries = [((line, marks[k]) if k in marks else line, k) for line, k in entries]
    canvas.legend(axes, dots + entries if colours and not lines_by else entries, title)
    return canvas.figure_of(axes)


def bands_to_draw(fit: Model, along: CurveRows, bands: Any) -> tuple[str, ...]:
    """The bands that were asked for, or those that there is room for."""
    asked = (bands,) if isinstance(bands, str) else tuple(bands or ())
    if asked == ("auto",):  # at categories, the groups stand side by side and never overlap
        asked = BANDS if along.discrete or len(along.groups) <= MOST_BANDED else ()
    require(set(asked) <= set(BANDS), f"bands can hold 'confidence' and 'prediction', not {asked}.")
    if any(fit.order):  # a new error must be independent of those so far
        return tuple(set(asked) - {"prediction"})
    return asked


def first_predictor(fit: Model) -> str:
    """The time column of a series, or else the first numeric column."""
    names = columns_of(fit.design)
    time = None if isinstance(fit, Fit) else time_axis(fit)[0]
    return time if time in names else names[0]


def first_factor(design: Design, names: list[str], x: str) -> str | None:
    """The first of these columns, other than x, with few enough categories to tell apart."""
    for name in (name for name in names if name != x and is_grouping(design, name)):
        if sum(len(rows) > 0 for rows in rows_by_category(design, name)) <= len(canvas.PALETTE):
            return name
    return None


@quietly
def terms(fit: Model, level: float = 0.95, original: bool = False, ax: Any = None) -> Figure:
    """A panel for each predictor: the mean response with its confidence band, over a rug of data.

    Where a predictor interacts with a factor, there is a line for each level.
    """
    require_curve(fit, level)
    design, names = fit.design, columns_of(fit.design)
    require(len(names) <= MOST_TERMS, f"Over {MOST_TERMS} predictors: draw some with fitted_line.")
    axes = canvas.axes_for(ax, len(names))
    for x, each in zip(names, axes):
        by = first_factor(design, [*CurveRows(design, x, None).held], x)
        along = CurveRows(design, x, by)
        entries, across = draw_curves(each, fit, along, level, BANDS[:1], original)
        if not along.discrete:
            rug = across[canvas.visible(across, 0 * across)]
            foot = each.get_xaxis_transform()
            each.plot(rug, 0 * rug, marker=2, linestyle="", color=INK, transform=foot)
        canvas.legend(each, entries[:-1], by or "")
    return canvas.figure_of(axes[0])


@quietly
def slope(fit: Model, x: str, level: float = 0.95, ax: Any = None) -> Figure:
    """How the slope in `x` changes along x, with its confidence band."""
    require_model(fit)
    design, x = fit.design, predictors.find_source(fit.design, x)
    along = CurveRows(design, x, None)
    (members,) = along.groups
    rows = along.rows(members, along.grid(members))
    used = predictors.source_columns(design)
    value, _, lower, upper = slope_at(fit, x, {name: rows[name] for name in used}, level).values.T
    (axes,) = canvas.axes_for(ax, 1)
    across = canvas.on_calendar(axes, rows[x])
    axes.plot(across, value, color=BLUE)
    axes.fill_between(across, lower, upper, color=BLUE, **SHADED)
    axes.axhline(0, color=GREY, linestyle=":")
    return canvas.label(axes, x, f"Slope of {design.formula.response}", along.caption(means=False))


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
    canvas.trace(axes, past, y)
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
        band = axes.fill_between(x, lower, upper, color=BLUE, **SHADED)
    else:  # a band would speak for the periods between, which were not forecast
        (line,) = axes.plot(x, centre, "o", color=BLUE)
        band = axes.vlines(x, lower, upper, colors=BLUE, alpha=0.3, linewidth=4)
    interval = f"{100 * level:.10g}% prediction"
    canvas.legend(axes, [(observed, "Observed"), (line, "Forecast"), (band, interval)])
    return canvas.label(axes, name, y_name)
