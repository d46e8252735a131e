"""Which points carry the fit, and what would change without them.

The fitted values are weighted sums of the responses. The weight of a point's own response in its
own fitted value is its *leverage*, h. The farther a point is from the others in x, the nearer h is
to 1: it pulls the line to itself, and its residual is small however wrong it is.

Everything about leaving one point out follows from its h and its residual e, with no refitting.
Say the line fitted without the point misses it by m. Moving the point onto that line would leave
it no residual, and would move its fitted value by h·m. So m = e + h·m, and m = e/(1 − h).
"""

import numpy as np

from .least_squares import unit_directions
from .model import Fit, counted, weighted_residuals
from .support import rounding
from .support.arguments import require_fit
from .support.arithmetic import Array, length, like, quietly
from .support.tables import RowNumbers, Table


def leverage(fit: Fit) -> Array:
    """h for each row that counts. The values add up to the number of coefficients."""
    # ŷ = Σⱼ (uⱼ·y)uⱼ over the orthogonal directions, so yᵢ enters ŷᵢ with the weight Σⱼ uⱼᵢ².
    # With one predictor that is 1/n + (xᵢ − x̄)²/Sxx.
    h = np.full(len(fit.residuals), like(fit.sigma, 0))
    for q, size in zip(fit.solution.basis, fit.solution.lengths):
        h += (q / size) ** 2
    return counted(fit, h if fit.design.weights is None else h * fit.design.weights)


def counted_labels(fit: Fit) -> RowNumbers:
    """The labels of the rows that count."""
    rows = fit.design.rows
    return RowNumbers(rows if fit.n == len(rows) else counted(fit, np.asarray(rows)))


@quietly
def influence(fit: Fit) -> Table:
    """Each row's leverage, standardised and studentised residual, Cook's distance and DFFITS."""
    require_fit(fit, Fit)
    h, df = leverage(fit), fit.df_residual
    rest = rounding.difference(1, h)  # 1 − h
    # A point with h = 1 is fitted exactly whatever its y, and the others say nothing about it.
    alone = rest == 0
    h[alone], rest[alone] = like(h, 1), like(h, "NaN")

    # The line moves towards each point, so residuals vary less than errors do. y = ŷ + e has
    # variance σ², of which ŷ has hσ². The two are uncorrelated, which leaves (1 − h)σ² for e.
    rstandard = counted(fit, weighted_residuals(fit)) / (fit.sigma * np.sqrt(rest))

    # An outlier inflates s and so hides itself. Without it, SSE falls by e·m, which is
    # s²·rstandard², and df falls by one. Measured against that s, the residual follows Student's t.
    squared = rstandard * rstandard
    df_without = df - 1 if df > 1 else like(h, "NaN")  # with none left, there is no such s
    rstudent = rstandard * np.sqrt(df_without / rounding.difference(df, squared))

    # Without the point, its fitted value moves by h·m. DFFITS is that move in standard errors. The
    # squared moves of *all* the fitted values add up to h·m², and Cook's distance compares that
    # with their squared sampling errors, Σh·s² = rank·s². Both grow with e and with the leverage.
    pull = h / rest
    dffits = rstudent * np.sqrt(pull)
    cooks_distance = squared * pull / fit.rank

    headings = "leverage", "rstandard", "rstudent", "cooks_distance", "dffits"
    columns = np.array([h, rstandard, rstudent, cooks_distance, dffits])
    return Table(columns.T, counted_labels(fit), headings, na="NaN")


@quietly
def dfbetas(fit: Fit) -> Table:
    """How far each row moves each coefficient, in standard errors taken without that row."""
    measures, kept = influence(fit).by_column(), ~fit.solution.aliased
    # Leaving a row out is the same as moving its y onto the line fitted without it, a move of
    # e/(1 − h). In units of that line's s, the move is rstudent/√(1 − h).
    move = measures["rstudent"] / np.sqrt(1 - measures["leverage"])
    # b is linear in y: a row's y enters each effect through uⱼ, and each effect through its recipe.
    recipes = fit.solution.recipes[:, kept]
    directions = counted(fit, unit_directions(fit.solution, fit.design.weights))
    changes = (recipes / length(recipes.T)).T @ directions
    changes *= move
    names = [name for name, keep in zip(fit.names, kept) if keep]
    return Table(changes.T, counted_labels(fit), names, na="NaN")
