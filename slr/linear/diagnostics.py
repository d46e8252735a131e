"""Which points carry the fit, and what would change without them.

The fitted values are weighted sums of the responses. The weight of a point's own response in its
own fitted value is its *leverage*, h. The farther a point is from the others in x, the nearer h is
to 1: it pulls the line to itself, and its residual is small however wrong it is.

Everything about leaving one point out follows from its h and its residual e, with no refitting.
Say the line fitted without the point misses it by m. Moving the point onto that line would leave
it no residual, and would move its fitted value by h·m. So m = e + h·m, and m = e/(1 − h).
"""

from typing import Any, NamedTuple

import numpy as np

from ..base.arguments import require_fit
from ..base.arithmetic import Array, is_decimal, length, like, nan_like, quietly
from ..base.labels import RowLabels
from ..display.tables import Table
from .lm import Fit, counted, counted_directions, estimated_columns, weighted_residuals
from .originals import Originals
from .rank import RankRule
from .rounding_error import epsilon
from .solver import Solution, solve


def leverage(fit: Fit) -> Array:
    """h for each row that counts. The values add up to the number of coefficients."""
    # ŷ = Σⱼ (uⱼ·y)uⱼ over the orthogonal directions, so yᵢ enters ŷᵢ with the weight Σⱼ uⱼᵢ².
    # With one predictor that is 1/n + (xᵢ − x̄)²/Sxx.
    h = np.full(len(fit.residuals), like(fit.sigma, 0))
    for q, size in zip(fit.solution.basis, fit.solution.lengths):
        h += (q / size) ** 2
    return counted(fit, h if fit.design.weights is None else h * fit.design.weights)


def counted_labels(fit: Fit) -> RowLabels:
    """The labels of the rows that count."""
    labels = fit.design.row_labels
    return labels if fit.n == len(labels) else labels[counted(fit, np.arange(len(labels)))]


class LeftOut(NamedTuple):
    """What leaving out each row shows, with residuals in units of s."""

    h: Array
    rest: Array  # 1 − h; NaN where that is zero
    e: Array
    variance: Array  # s² without the row
    refits: dict[int, Solution]  # for the few rows that needed one


def leave_each_out(fit: Fit) -> LeftOut:
    """Without a point, SSE falls by e·m and the degrees of freedom fall by one."""
    h, df = leverage(fit), fit.df_residual
    e = counted(fit, weighted_residuals(fit)) / fit.sigma
    rest = 1 - h
    # A point with h = 1 is fitted exactly whatever its y, and the others say nothing about it.
    rest[fitted_exactly(fit, np.flatnonzero(has_cancelled(rest)))] = nan_like(h)
    sse = df - e * e / rest
    refits = restore_lost_digits(fit, rest, e, sse)
    h[rest != rest] = like(h, 1)
    df_without = df - 1 if df > 1 else nan_like(h)  # with none left, there is no such s
    return LeftOut(h, rest, e, sse / df_without, refits)


@quietly
def influence(fit: Fit) -> Table:
    """Each row's leverage, standardised and studentised residual, Cook's distance and DFFITS."""
    require_fit(fit, Fit)
    h, rest, e, variance_without, _ = leave_each_out(fit)

    # The line moves towards each point, so residuals vary less than errors do. y = ŷ + e has
    # variance σ², of which ŷ has hσ². The two are uncorrelated, which leaves (1 − h)σ² for e.
    rstandard = e / np.sqrt(rest)

    # An outlier inflates s and so hides itself. Measured against the s of the other points, the
    # residual follows Student's t.
    rstudent = rstandard / np.sqrt(variance_without)

    # Without the point, its fitted value moves by h·m. DFFITS is that move in standard errors. The
    # squared moves of *all* the fitted values add up to h·m², and Cook's distance compares that
    # with their squared sampling errors, Σh·s² = rank·s². Both grow with e and with the leverage.
    pull = h / rest
    dffits = rstudent * np.sqrt(pull)
    cooks_distance = rstandard**2 * pull / fit.rank

    headings = "leverage", "rstandard", "rstudent", "cooks_distance", "dffits"
    columns = np.array([h, rstandard, rstudent, cooks_distance, dffits])
    return Table(columns.T, counted_labels(fit), headings, na="NaN")


@quietly
def dfbetas(fit: Fit) -> Table:
    """How far each row moves each coefficient, in standard errors taken without that row."""
    require_fit(fit, Fit)
    left_out, kept = leave_each_out(fit), ~fit.solution.aliased
    recipes = fit.solution.recipes[:, kept]
    se = length(recipes.T)  # in units of s
    # b is linear in y: a row's y enters each effect through uⱼ, and each effect through its recipe.
    changes = (recipes / se).T @ counted_directions(fit)
    # Leaving a row out is the same as moving its y onto the line fitted without it, a move of m.
    changes *= left_out.e / left_out.rest
    for row, refit in left_out.refits.items():  # seen from the other side, the row pulls by e
        pulls = position_of(fit, row, refit) @ (refit.recipes[:, kept] / se)
        changes[:, row] = pulls * left_out.e[row]
    changes /= np.sqrt(left_out.variance)
    names = [name for name, keep in zip(fit.names, kept) if keep]
    return Table(changes.T, counted_labels(fit), names, na="NaN")


# TWO SUBTRACTIONS, which a first reading can skip. For just the points that matter most, 1 − h and
# SSE − e·m are differences of nearly equal numbers, and lose their digits. There can be only a few
# such points, so each of them is really left out.


def has_cancelled(share: Array) -> Array:
    """Whether a subtraction that left this share of the whole lost a quarter of the digits."""
    cancelled: Array = share < np.sqrt(np.sqrt(epsilon(share)))
    return cancelled


def restore_lost_digits(fit: Fit, rest: Array, e: Array, sse: Array) -> dict[int, Solution]:
    """Correct the three arrays in place wherever digits have cancelled. Return the refits."""
    doubtful = has_cancelled(rest)
    if fit.df_residual > 1:
        doubtful |= has_cancelled(sse / fit.df_residual)
    refits = {}
    for row in np.flatnonzero(doubtful).tolist():
        refit = refit_without(fit, row)
        if np.count_nonzero(~refit.aliased) < fit.rank:  # the row alone decided a coefficient
            rest[row] = nan_like(rest)
            continue
        # A prediction misses with variance σ²·(1 + ‖position‖²), and m with variance σ²/(1 − h).
        rest[row] = 1 / (1 + length(position_of(fit, row, refit)) ** 2)
        e[row] = at_row(fit, row, refit.residuals) * rest[row] / fit.sigma
        sse[row] = (refit.residual_length / fit.sigma) ** 2
        refits[row] = refit
    return refits


def refit_without(fit: Fit, row: int) -> Solution:
    """The fit with a weight of zero on one of the rows that count. Its residual is then m."""
    given, n = fit.design.weights, len(fit.residuals)
    weights = np.full(n, like(fit.sigma, 1)) if given is None else given.copy()
    weights[counted(fit, np.arange(n))[row]] *= 0
    originals = Originals(lambda: estimated_columns(fit), weights, [False] * len(fit.names))
    # The columns have been judged already, so only the loss of every digit may drop one now.
    precision = np.full(len(fit.names) + 1, epsilon(weights) / 8)
    rule = RankRule(precision=precision, originals=None if is_decimal(weights) else originals)
    return solve(estimated_columns(fit), weights, rule)


def at_row(fit: Fit, row: int, values: Array) -> Any:
    """The values (along the last axis) at one of the rows that count, times its √w."""
    w, found = fit.design.weights, counted(fit, values)[..., row]
    return found if w is None else found * np.sqrt(counted(fit, w)[row])


def position_of(fit: Fit, row: int, refit: Solution) -> Array:
    """Where a row lies along the directions of the fit that left it out."""
    position: Array = at_row(fit, row, refit.basis) / refit.lengths
    return position


def fitted_exactly(fit: Fit, rows: Array) -> Array:
    """Those of the rows that have h = 1, as every group of one does. This spares their refits.

    h = 1 when the predictors can make a column that is 1 at the row and 0 elsewhere: that is, when
    such a column would be aliased, because regressing it on them leaves only rounding error.
    """
    if not len(rows):
        return rows
    directions = counted_directions(fit)
    effects = directions[:, rows].T
    left = effects @ directions
    left[np.arange(len(rows)), rows] -= 1
    ingredients = length(effects @ fit.solution.recipes * fit.solution.sizes)
    # The second part is for the directions themselves, which are not quite at right angles.
    exact: Array = rows[length(left) <= epsilon(left) * (2 * ingredients + 1024)]
    return exact
