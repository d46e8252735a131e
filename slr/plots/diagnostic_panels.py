"""R's six diagnostic panels, none of which shows a pattern if the model is right, and Q-Q plots."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy import special

from ..base.arguments import require, require_fit
from ..base.arithmetic import Array, quietly
from ..data.columns import read_numbers
from ..linear.diagnostics import counted_labels, influence, leave_each_out
from ..linear.lm import Fit, counted
from ..series.arima import ArimaFit
from . import canvas
from .canvas import GREY, INK, LITERAL, RED, label, legend, points, shortened, sticks
from .smoothing import lowess
from .tags import GAP, tag
from .variables import residuals_name

LABELLED = 3  # extreme points in each panel
COOK_LEVELS = 0.5, 1.0


@quietly
def diagnostics(fit: Fit, which: Any = (1, 2, 3, 4, 5, 6), ax: Any = None) -> Figure:
    """The panels of R's plot(fit, which). `ax` holds one Axes for each.

    1 residuals against fitted values, 2 normal quantiles, 3 scale and location, 4 Cook's distance,
    5 residuals against leverage, 6 Cook's distance against leverage.

    A row of leverage 1 has no standardised residual, so panels 2 to 6 name it in a footnote.
    """
    require_fit(fit, Fit, "slr.lm (for slr.arima, use slr.plots.check_residuals)")
    chosen = np.ravel(np.array(which, object)).tolist()
    require(
        chosen and all(number in range(1, 7) for number in chosen),
        f"which must hold numbers from 1 to 6, not {which!r}.",
    )
    draw, axes = DiagnosticPanels(fit), canvas.axes_for(ax, len(chosen))
    panels = draw.curvature, draw.normality, draw.spread, draw.cook, draw.leverage, draw.pull
    for number, each in zip(chosen, axes):
        panels[int(number) - 1](each)
        if number != 1:
            draw.name_rows_left_out(each)
    return canvas.figure_of(axes[0])


@quietly
def qq(source: Any, ax: Any = None) -> Figure:
    """Any numbers, or a fit's residuals, against the quantiles of the normal distribution.

    This is R's qqnorm with qqline. For a linear fit, it is the second panel of `diagnostics`.
    """
    if isinstance(source, Fit):
        return diagnostics(source, which=2, ax=ax)
    if isinstance(source, ArimaFit):
        # Differencing uses up the first d observations. Their residuals are 0 only by convention.
        name, values = "Residuals", source.residuals[source.observed[source.order[1] :]]
    else:
        name = str(getattr(source, "name", None) or "Sample quantiles")
        values = read_numbers(source, "The sample", missing=True)
        require(np.isfinite(values).any(), "A Q-Q plot needs at least one value.")
    (axes,) = canvas.axes_for(ax, 1)
    points(axes, normal_scores(values), values)
    quartile_line(axes, values)
    return label(axes, "Theoretical quantiles", name, "Normal Q-Q")


def normal_scores(values: Array) -> Array:
    """Where a value of each one's rank would lie in a standard normal sample."""
    known = np.flatnonzero(np.isfinite(values))
    n, scores = len(known), np.full(len(values), np.nan)
    a = 3 / 8 if n <= 10 else 1 / 2  # the plotting positions of R's ppoints
    shares = (np.arange(1, n + 1) - a) / (n + 1 - 2 * a)
    scores[known[np.argsort(values[known], kind="stable")]] = special.ndtri(shares)
    return scores


def quartile_line(ax: Axes, values: Array) -> None:
    """The line that normal values would follow. It joins the quartiles, which outliers leave be."""
    known = values[np.isfinite(values)]
    if len(known):
        quartiles = zip(special.ndtri([0.25, 0.75]), np.quantile(known, [0.25, 0.75]))
        ax.axline(*quartiles, color=GREY, linestyle="--")


class DiagnosticPanels:
    """What the panels draw, for the rows that count."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.rows, table = fit, counted_labels(fit), influence(fit)
        self.h, self.r, self.d = (
            table[name].values for name in ("leverage", "rstandard", "cooks_distance")
        )
        self.fitted = counted(fit, fit.fitted_array())
        self.rest = leave_each_out(fit).rest  # 1 − h, with its digits even where h rounds to 1

    def name_rows_left_out(self, ax: Axes) -> None:
        """The fit passes through a row of leverage 1 wherever it lies. No row matters more."""
        rows = np.flatnonzero(np.isnan(self.rest))
        if not len(rows):
            return
        names = ", ".join(shortened(self.rows[i]) for i in rows[:LABELLED])
        if len(rows) > LABELLED:
            names += f" and {len(rows) - LABELLED:,} more"
        words = f"Leverage 1, so not shown: {'row' if len(rows) == 1 else 'rows'} {names}"
        ax.annotate(  # under the panel, where it hides no point
            canvas.wrapped(words, canvas.room(ax)[0] * 1.2), (0.5, 0), (0, -GAP),
            xycoords=ax.xaxis.label, textcoords="offset points", ha="center", va="top",
            color=RED, fontsize="small", **LITERAL,
        )  # fmt: skip

    def name_extremes(self, ax: Axes, x: Array, y: Array, size: Array) -> None:
        known = np.flatnonzero(np.isfinite(x) & np.isfinite(y) & (size > 0))
        for i in known[np.argsort(-size[known], kind="stable")[:LABELLED]]:
            tag(ax, self.rows[i], x[i], y[i])

    def scatter(self, ax: Axes, x: Array, y: Array, size: Array, smooth: bool = True) -> None:
        points(ax, x, y)
        ax.margins(y=0.1)
        known = np.isfinite(x) & np.isfinite(y)
        if not known.any():
            ax.text(0.5, 0.5, "Undefined for an exact fit", ha="center", transform=ax.transAxes)
        elif smooth:
            ax.plot(*lowess(x[known], y[known]), color=RED)
        self.name_extremes(ax, x, y, size)

    def curvature(self, ax: Axes) -> None:
        """A bend means that the mean is not what the formula says."""
        e, _ = self.fit.white_residuals()
        self.scatter(ax, self.fitted, e, abs(e))
        ax.axhline(0, color=GREY, linestyle=":")
        label(ax, "Fitted values", residuals_name(self.fit.design), "Residuals vs Fitted")

    def normality(self, ax: Axes) -> None:
        """A bend away from the line means that the errors are not normal."""
        self.scatter(ax, normal_scores(self.r), self.r, abs(self.r), smooth=False)
        quartile_line(ax, self.r)
        label(ax, "Theoretical quantiles", "Standardized residuals", "Q-Q Residuals")

    def spread(self, ax: Axes) -> None:
        """A trend means that σ is not constant. The root makes the sizes nearly symmetric."""
        self.scatter(ax, self.fitted, np.sqrt(abs(self.r)), abs(self.r))
        ax.set_ylim(bottom=0)
        label(ax, "Fitted values", "√|Standardized residuals|", "Scale-Location")

    def cook(self, ax: Axes) -> None:
        row = np.asarray(self.rows.positions) + 1.0
        sticks(ax, row, 0, self.d, INK)
        self.name_extremes(ax, row, self.d, self.d)
        ax.set_ylim(bottom=0)
        label(ax, "Row", "Cook's distance", "Cook's distance")

    def leverage(self, ax: Axes) -> None:
        """Cook's distance is r²h / ((1 − h)·rank), so its contours can be drawn on r and h."""
        self.scatter(ax, self.h, self.r, self.d, smooth=np.ptp(self.h) > 1e-10)
        ax.axhline(0, color=GREY, linestyle=":")
        right = min(1.0, 1.08 * self.h[self.rest > 0].max(initial=0)) or 1
        low, high = ax.get_ylim()
        ax.set(xlim=(0, right), ylim=(low - 0.08 * (high - low), high))  # with room for the legend
        h = np.linspace(right / 200, right, 200)
        for level in COOK_LEVELS:
            r = np.sqrt(level * self.fit.rank * (1 - h) / h)
            for side in r, -r:
                (line,) = ax.plot(h, side, color=GREY, linestyle="--", linewidth=0.9)
                tag(ax, f"{level:g}", h[-1], side[-1], GREY)
        legend(ax, [(line, "Cook's distance")], where="lower left")
        label(ax, "Leverage", "Standardized residuals", "Residuals vs Leverage")

    def pull(self, ax: Axes) -> None:
        """Against h/(1 − h), points with the same |r| lie on a line through the origin."""
        odds = self.h / self.rest
        self.scatter(ax, odds, self.d, self.d, smooth=np.ptp(self.h) > 1e-10)
        right, top = (max(limits) for limits in (ax.get_xlim(), ax.get_ylim()))
        ax.set(xlim=(0, right), ylim=(0, top))
        largest = np.fmax.reduce(abs(self.r), initial=0)
        for r in MaxNLocator(5).tick_values(0, largest)[1:] if largest and self.fit.rank else ():
            rise = r * r / self.fit.rank
            end = min(right, top / rise)
            ax.plot([0, end], [0, rise * end], color=GREY, linestyle="--", linewidth=0.9)
            tag(ax, f"{r:g}", 0.97 * end, 0.95 * rise * end, GREY)
        label(ax, "Leverage as h / (1 − h)", "Cook's distance", "Cook's distance vs Leverage")
