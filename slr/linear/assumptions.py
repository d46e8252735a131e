"""Checking the model as a whole: overlapping predictors, unequal scatter, the wrong scale for y."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, special

from ..base.arguments import require, require_fit, require_level
from ..base.arithmetic import Array, length, quietly, read_only
from ..data.columns import read_numbers
from ..display.printing import HypothesisTest
from ..display.tables import Printed, Table, Vector
from ..distributions import chi_squared_tail
from .lm import (
    Fit,
    counted,
    counted_directions,
    estimated_columns,
    require_scatter,
    weighted_residuals,
)
from .originals import Originals, from_data
from .rank import RankRule
from .solver import Solution, solve

LADDER = [k / 10 for k in range(-20, 21)]  # of powers
NO_PEAK = (
    "These data do not settle on a power: the likelihood stays high as far out as it can be "
    "computed. That happens when the model fits the largest or smallest responses exactly."
)


def vif(fit: Fit) -> Vector | Table:
    """How many times larger each term's variance is than if the predictors were uncorrelated.

    A slope's variance is σ²/Sxx, but only the part of x that the other predictors leave unexplained
    counts towards Sxx. If they explain a share R² of it, the variance grows by 1/(1 − R²).

    A factor has several coefficients, so Fox and Monette compare the squared volumes of their joint
    confidence regions. Then the result is a table, whose last column, like √VIF, is the typical
    growth in a standard error.

    Only a model that cannot shift its level has Sxx and R² taken about zero, not about the mean.
    """
    require_fit(fit, Fit)
    solution, assign = fit.solution, np.array(fit.design.assign)
    if rewritten := hidden_intercept(fit):
        solution, assign = rewritten, np.array([0, *assign])
    kept = ~solution.aliased & (assign > 0)
    require(kept.any(), "The model has no predictors.")
    # Each column of `cov_root` is how one estimate errs. The inverse runs the recipes backwards,
    # so each column of `predictors` is a centred predictor, in the orthogonal directions.
    cov_root = solution.recipes[np.ix_(kept, kept)]
    cov_root = cov_root / length(cov_root.T)  # units cancel in the ratio
    predictors = np.linalg.inv(cov_root.T)
    labels, rows = fit.design.formula.labels, []
    for term in range(1, len(labels) + 1):
        own = assign[kept] == term
        # With one column, the volumes are the lengths SE/σ and √Sxx. Alone it would have
        # SE = σ/√Sxx, so their squared product is the growth in its variance, 1/(1 − R²).
        gvif = np.exp(2 * (log_volume(cov_root[:, own]) + log_volume(predictors[:, own])))
        df = own.sum()
        rows.append([gvif, df, gvif ** (1 / (2 * df))] if df else [np.nan, 0, np.nan])
    table = Table(np.array(rows), labels, ("GVIF", "Df", "GVIF^(1/(2*Df))"))
    return table if max(table["Df"]) > 1 else Vector(table.values[:, 0], labels)


def log_volume(vectors: Array) -> Any:
    """The log of the volume that columns span: the product of their orthogonal parts' lengths."""
    return np.log(abs(np.linalg.qr(vectors).R.diagonal())).sum()


def solve_with_intercept(fit: Fit, response: Array, weights: Array | None = None) -> Solution:
    """Regress on a column of ones and the fit's predictors, on the rows that count."""
    skip = int(fit.design.formula.intercept)
    predictors = counted(fit, estimated_columns(fit))[skip:-1]

    def columns() -> Array:
        return np.vstack([np.ones(fit.n), predictors, response])

    originals = Originals(columns, weights, [True, *from_data(fit.design)[skip:]])
    return solve(columns(), weights, RankRule(fit.rule.tol, originals=originals))


@quietly
def hidden_intercept(fit: Fit) -> Solution | None:
    """The same model with its intercept written out, if other columns hold it.

    In y ~ 0 + g the groups' indicators add up to 1, so a column of ones adds nothing to the rank.
    """
    if fit.design.formula.intercept:
        return None
    weights = None if fit.design.weights is None else counted(fit, fit.design.weights)
    solution = solve_with_intercept(fit, counted(fit, fit.design.y), weights)
    return solution if np.count_nonzero(~solution.aliased) == fit.rank else None


@quietly
def breusch_pagan(fit: Fit) -> HypothesisTest:
    """Does the scatter change with the predictors? A small p-value says that it does.

    A squared residual is a rough estimate of its own point's variance. If the variance is constant,
    the predictors explain the squares only by luck, and then n·R² is about χ² (Koenker's form):
    n·R² = SSR/(SST/n) is a sum of squared effects, each divided by its variance.

    Unequal scatter leaves b unbiased, but its standard errors wrong. The remedy is `slr.robust`,
    whose errors allow for it, or weights if you know how the variance changes.
    """
    require_scatter(fit)
    squares = (counted(fit, weighted_residuals(fit)) / fit.sigma) ** 2
    auxiliary = solve_with_intercept(fit, squares)
    df = int(np.count_nonzero(~auxiliary.aliased)) - 1
    require(df, "The model has no predictor for the scatter to change with.")
    explained = (auxiliary.effects[1:] ** 2).sum()
    statistic = float(fit.n * explained / (explained + auxiliary.residual_length**2))
    return HypothesisTest(
        "studentized Breusch-Pagan test", "BP", statistic, df, chi_squared_tail(statistic, df)
    )


@quietly
def box_cox(fit: Fit, lambdas: Any = None, level: float = 0.95) -> "BoxCox":
    """Which rung of the ladder of powers, y^λ, makes the model fit best? λ = 0 is the log.

    Prefer a simple power within the interval. The log-likelihood is listed at `lambdas`, which are
    −2, −1.9, …, 2 unless given. The best power and its interval do not depend on them.
    """
    require_scatter(fit)
    powers = powers_to_list(fit, lambdas, level)
    profile = Profile(fit)
    height = functools.cache(profile.height)
    heights = read_only(np.array([height(power) for power in powers]))
    require(not np.isnan(heights).any(), "These powers of the response overflow. Try smaller ones.")

    # Twice the fall from the peak is about χ² on 1 df at the true power.
    fall = float(special.chdtri(1, 1 - level)) / 2
    rungs = ladder_past_the_peak(height, fall)
    # The peak and the interval can both lie between two rungs, so the rungs only say where to look.
    rungs = sorted({*rungs, *peaks(height, rungs)})
    best = max(rungs, key=height)
    cutoff = height(best) - fall
    inside = [i for i, power in enumerate(rungs) if height(power) >= cutoff]
    require_one_peak(profile, rungs, inside)
    low, high = (
        optimize.brentq(lambda p: height(p) - cutoff, rungs[i], rungs[i + 1])
        for i in (inside[0] - 1, inside[-1])
    )
    return BoxCox(read_only(powers), heights, best, level, cutoff, (low, high))


class Profile:
    """The log-likelihood of each power of y, when the coefficients and σ are the best for it.

    (y^λ − 1)/λ fits as y^λ does, and tends smoothly to log y as λ nears 0. But sums of squares in
    different units cannot be compared. Dividing y by its geometric mean puts that right: each
    power then stretches the data as much as it squeezes them, and the likelihoods are comparable.
    """

    def __init__(self, fit: Fit) -> None:
        y, weights = counted(fit, fit.design.y), fit.design.weights
        self.geometric_mean = np.exp(np.log(y).mean())
        self.scaled = y / self.geometric_mean
        self.directions = counted_directions(fit)
        self.root_w = 1 if weights is None else np.sqrt(counted(fit, weights))
        self.has_intercept = fit.design.formula.intercept or hidden_intercept(fit) is not None

    def sums_of_squares(self, power: float) -> tuple[float, float]:
        """Of the residuals, and of the transformed response itself."""
        z = special.boxcox(self.scaled, power)
        if not self.has_intercept:  # nothing absorbs the shift that the division caused
            z -= special.boxcox(1 / self.geometric_mean, power)
        z *= self.root_w
        total = z @ z
        z -= (self.directions @ z) @ self.directions
        return z @ z, total

    def height(self, power: float) -> float:
        # A power that fits exactly has a peak as high as rounding error lets it be.
        sse, total = self.sums_of_squares(power)
        return float(-len(self.scaled) / 2 * np.log(max(sse, 1e-32 * total)))


def ladder_past_the_peak(height: Callable[[float], float], fall: float) -> list[float]:
    """The usual powers, and more at either end until the log-likelihood has fallen far enough."""
    rungs = list(LADDER)
    for end in 0, -1:
        while not height(rungs[end]) < np.nanmax([*map(height, rungs)]) - fall:
            require(np.isfinite(height(rungs[end])), NO_PEAK)
            rungs = sorted([*rungs, 1.25 * rungs[end]])
    return rungs


def peaks(height: Callable[[float], float], rungs: list[float]) -> Iterator[float]:
    """The highest point around each rung that stands above its neighbours."""
    for before, rung, after in zip(rungs, rungs[1:], rungs[2:]):
        if height(before) < height(rung) >= height(after):
            found = optimize.minimize_scalar(
                lambda p: -height(p), bounds=(before, after), options={"xatol": 1e-10}
            )
            yield float(found.x)


def require_one_peak(profile: Profile, rungs: list[float], inside: list[int]) -> None:
    """The rungs above the cutoff must be neighbours, and the fall on either side must be real."""
    for outside in rungs[inside[0] - 1], rungs[inside[-1] + 1]:
        sse, total = profile.sums_of_squares(outside)
        require(sse > 1e-24 * total, NO_PEAK)  # or it was only rounding error taking over
    require(
        inside[-1] - inside[0] < len(inside),
        f"These data do not settle on a power: {rungs[inside[0]]:.3g} and {rungs[inside[-1]]:.3g} "
        "both suit them, but some powers in between do not.",
    )


def powers_to_list(fit: Fit, lambdas: Any, level: Any) -> Array:
    """The powers for a Box–Cox profile, if the model can have one."""
    require_level(level)
    design, y = fit.design, counted(fit, fit.design.y)
    require(fit.df_residual > 1, "Choosing a power would use up the fit's one degree of freedom.")
    require(
        (y > 0).all(), f"Powers need a positive response, but {design.formula.response} is not."
    )
    require(np.ptp(y), f"{design.formula.response} is constant, so no power of it is the best.")
    require(design.offset is None, "An offset is on the scale of y, so it cannot follow a power.")
    powers = np.array(LADDER) if lambdas is None else read_numbers(lambdas, "lambdas")
    require(len(powers), "lambdas is empty.")
    return powers


@dataclass(frozen=True, eq=False, repr=False)
class BoxCox(Printed):
    """How well each power of y suits the model."""

    lambdas: Array
    log_likelihood: Array  # up to a constant
    best: float
    level: float
    cutoff: float  # the log-likelihood above which a power is in the interval
    interval: tuple[float, float]

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"Box-Cox: the best power is {self.best:#.4g} (0 is the log).\n"
            f"Its {100 * self.level:g}% interval runs from {low:#.4g} to {high:#.4g}."
        )
