"""Results other than fits: distributions, the Box–Cox profile, and attenuation."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import special

from ..base.arguments import require, require_number
from ..base.arithmetic import Array, quietly
from ..base.errors import InputError
from ..display.tables import Table, position
from ..linear.assumptions import BoxCox
from ..linear.inference import confint
from ..linear.model import Model
from ..sampling.resampling import Bootstrap, PermutationTest
from ..sampling.simulation import SamplingDistribution
from ..words.wording import p_text
from .canvas import BLUE, GREY, RED, SKY, Entries, axes_for, label, legend, sticks
from .variables import residuals_name

FILLED = 0.84  # of a panel's height. The rest is left for the legend.
HEADINGS = "error_sd", "slope", "corrected"  # of a table of attenuation


def bars(ax: Axes, values: Array) -> None:
    values = values[np.isfinite(values)]
    if len(values) and np.ptp(values) > 1e-13 * abs(values).max():
        count = min(max(round(2 * len(values) ** (1 / 3)), 5), 80)  # Rice's rule
        ax.hist(values, count, density=True, color=SKY, edgecolor="white", linewidth=0.5)
    else:  # all in one place, which has no density
        ax.vlines(values[:1], 0, 1, colors=SKY, linewidth=8)


def normal_curve(ax: Axes, mean: float, sd: float, words: str) -> Entries:
    if not sd > 0:
        return []
    z = np.linspace(-3.8, 3.8, 153)
    (line,) = ax.plot(mean + sd * z, np.exp(-z * z / 2) / (sd * math.sqrt(2 * math.pi)), color=RED)
    return [(line, words)]


def marks(ax: Axes, places: Any, words: str, colour: str = RED, style: str = "-") -> Any:
    return [ax.axvline(x, ymax=FILLED, color=colour, linestyle=style) for x in places][0], words


def legend_above(ax: Axes, entries: Entries) -> None:
    low, high = ax.get_ylim()
    ax.set_ylim(low, low + (high - low) / FILLED)
    legend(ax, entries)


@quietly
def histogram(result: Any, coefficient: Any = None, level: float = 0.95, ax: Any = None) -> Figure:
    """The histogram of a result's replicates, or of a fit's residuals.

    A bootstrap shows the estimate and its percentile interval, a permutation test the observed
    value, and a sampling distribution the theory. `coefficient` is the first slope unless named.
    """
    (axes,), title = axes_for(ax, 1), ""
    if isinstance(result, Bootstrap | SamplingDistribution):
        names = result.replicates.columns
        first_slope = int(len(names) > 1 and names[0].strip("()").lower() == "intercept")
        j = first_slope if coefficient is None else position(names, str(coefficient))
        name = f"Coefficient of {names[j]}"
    if isinstance(result, Bootstrap):
        bars(axes, result.complete()[:, j])
        title, interval = f"Bootstrap of {result.method}", confint(result, level).values[j]
        entries = [
            marks(axes, [result.fit.coefficients[j]], "Estimate"),
            marks(axes, interval, f"{100 * level:.10g}% interval", BLUE, "--"),
        ]
    elif isinstance(result, SamplingDistribution):
        bars(axes, result.replicates.values[:, j])
        title = "Sampling distribution"
        entries = normal_curve(axes, result.truth[j], result.theoretical_std_errors[j], "Theory")
    elif isinstance(result, PermutationTest):
        bars(axes, result.replicates)
        name = f"Coefficient of {result.term}" if result.df == 1 else f"F for {result.term}"
        title = f"Permutation test: {p_text(result.p_value)}"
        entries = [marks(axes, [result.statistic], "Observed")]
        if result.df == 1 and result.alternative.startswith("two"):
            entries.append(marks(axes, [-result.statistic], "Its mirror image", style="--"))
    elif isinstance(result, Model):
        bars(axes, result.white_residuals()[0])
        name = residuals_name(result.design)
        entries = normal_curve(axes, 0, result.sigma, "Normal")
    else:
        raise InputError(
            "This needs a fit, or the result of slr.bootstrap, slr.permutation_test or "
            f"slr.sampling_distribution, not {type(result).__name__}."
        )
    legend_above(axes, entries)
    return label(axes, name, "Density", title)


def box_cox(result: BoxCox, ax: Any = None) -> Figure:
    """The log-likelihood of each power of y, with the best and its interval."""
    require(
        isinstance(result, BoxCox),
        f"This needs the result of slr.box_cox, not {type(result).__name__}.",
    )
    (axes,), order = axes_for(ax, 1), np.argsort(result.lambdas)
    axes.plot(result.lambdas[order], result.log_likelihood[order], color=BLUE)
    # The line only joins the listed powers, and can cut below a sharp peak or stop short of it.
    peak = result.cutoff + float(special.chdtri(1, 1 - result.level)) / 2
    axes.plot([result.best, *result.interval], [peak, result.cutoff, result.cutoff], ".", c=BLUE)
    axes.axhline(result.cutoff, color=GREY, linestyle=":")
    interval = marks(axes, result.interval, f"{100 * result.level:.10g}% interval", GREY, "--")
    legend_above(axes, [marks(axes, [result.best], "Best power"), interval])
    return label(axes, "λ", "Log-likelihood")


def attenuation(result: Table, truth: float | None = None, ax: Any = None) -> Figure:
    """The slopes from `slr.simulate_attenuation`, each joined to its correction.

    `truth` marks the slope with which the data were made.
    """
    require(
        isinstance(result, Table) and set(HEADINGS) <= set(result.columns),
        f"This needs the result of slr.simulate_attenuation, not {type(result).__name__}.",
    )
    if truth is not None:
        require_number(truth, "truth")
    order = np.argsort(result["error_sd"].values, kind="stable")
    sd, slope, corrected = (result[heading].values[order] for heading in HEADINGS)
    (axes,) = axes_for(ax, 1)
    sticks(axes, sd, slope, corrected)
    entries = [
        (axes.plot(sd, corrected, "s", color=RED)[0], "Corrected"),
        (axes.plot(sd, slope, "o-", color=BLUE)[0], "Fitted"),
    ]
    if truth is not None:
        entries.append((axes.axhline(truth, color=GREY, linestyle=":"), "Truth"))
    legend(axes, entries)
    return label(axes, "Standard deviation of the error in x", "Slope")
