"""Least squares that keeps its digits. Only arrays live here: no names, no formulas.

The normal equations of least_squares.py say that the residuals are *orthogonal* to every column of
X: the inner product a·b = Σaᵢbᵢ is zero, as it is for two arrows at right angles. (An arrow's
length is ‖a‖ = √(a·a).) That chapter ended by showing that forming X′X can cost every digit.

THE CURE. If the predictors were orthogonal, each normal equation would hold a single unknown, and
each slope would be found alone, as in simple.py. So we make them orthogonal (Gram–Schmidt). Regress
each column on those before it, and keep only its residuals, which we call q:

    for each column x, from left to right:
        for each earlier column q:
            x −= (q·x / q·q) × q

The first step, regressing on the column of ones, subtracts the means, so with one predictor this
*is* simple.py. Treat y as one more column, and what is left of it at the end is e. If nothing is
left of a predictor, it was a combination of earlier ones: it is *aliased*, and gets no coefficient.
(rank.py says how little counts as nothing.)

Each q is a combination of original columns, and we keep its *recipe*: q₂ = −x̄·1 + 1·x has the
recipe (−x̄, 1). The recipe of e is 1·y − b₁x₁ − … − bₚxₚ, so b needs no further solving.

A *weight* wᵢ makes point i count wᵢ times in the sum of squares, so that each inner product becomes
Σwᵢaᵢbᵢ. That is the same as multiplying row i by √wᵢ.

THE LAYOUT. `columns[j]` is column j, so that its values lie together in memory. Any axes in front,
written `...`, hold separate problems that are solved at once, such as bootstrap resamples.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arithmetic import (
    Array,
    Number,
    length,
    like,
    paired_dots,
    read_only,
    subtract_product,
    sum_over_stretches,
    zeros_and_identity,
)
from . import rounding_error
from .rank import Dependences, RankRule

UP_TO_ROUNDING = RankRule()
LONG = 2000  # rows, beyond which a pass over the columns is worth avoiding
TILE = 8  # processors multiply fastest in groups of this many columns


def inner_products(a: Array, b: Array, weights: Array | None) -> Array:
    """The table of Σwᵢaᵢbᵢ, with a row for each column in `a` and a column for each in `b`."""
    if weights is None:
        return a @ b.mT
    return sum_over_stretches(lambda a, b, w: a @ (b * w[..., None, :]).mT, a, b, weights)


def sums_of_squares(columns: Array, weights: Array | None) -> Array:
    """Each column's inner product with itself."""
    if weights is None:
        return paired_dots(columns, columns)
    return sum_over_stretches(lambda x, w: np.vecdot(x, x * w[..., None, :]), columns, weights)


def steps(start: int, stop: int) -> Iterator[tuple[slice, slice]]:
    """Which later columns to regress on which earlier ones, in order.

    One column at a time would do. But finishing the left half, taking it from the right half, and
    then finishing that, makes the work a few large products, which run far faster. The first column
    goes alone, so that large means are gone before anything else is rounded.

    >>> [("abcde"[later], "on", "abcde"[earlier]) for earlier, later in steps(0, 5)]
    [('bcde', 'on', 'a'), ('c', 'on', 'b'), ('de', 'on', 'bc'), ('e', 'on', 'd')]
    """
    if stop - start > 1:
        half = (stop - start) // 2
        if half > TILE:
            half = TILE * round(half / TILE)
        middle = start + half if start else 1
        yield from steps(start, middle)
        yield slice(start, middle), slice(middle, stop)
        yield from steps(middle, stop)


class Orthogonal(NamedTuple):
    """What `orthogonalise` learned about each column j and its orthogonal part qⱼ."""

    squares: Array  # qⱼ·qⱼ; 1 if aliased, so that dividing by it is harmless
    slopes: Array  # slopes[j, k]: of column j on qₖ
    recipes: Array  # recipes[j, k]: how much of column k is in qⱼ
    aliased: Array  # whether column j was nothing but a combination of earlier ones
    original: Array  # each column's sum of squares at the start
    units: Array | None  # what columns of extreme size were first divided by


def orthogonalise(
    columns: Array, weights: Array | None = None, rule: RankRule = UP_TO_ROUNDING
) -> Orthogonal:
    """Replace each of the columns [X y], in place, by its residuals on the columns before it."""
    count = columns.shape[-2]
    original = sums_of_squares(columns, weights)
    if (units := rounding_error.rescale(columns, original)) is not None:
        original = sums_of_squares(columns, weights)
    squares = original.copy()
    aliased = np.zeros(original.shape, bool)
    slopes, recipes = zeros_and_identity(columns)  # each column starts as 1 × itself

    def regress(later: slice, earlier: slice, roughly: bool = False) -> None:
        """Take from the later columns all that the earlier, orthogonal ones explain."""
        q, x = columns[..., earlier, :], columns[..., later, :]
        products = inner_products(x, q, weights)
        b = products / squares[..., None, earlier]  # Sxy / Sxx for each pair
        subtract_product(x, b, q)
        recipes[..., later, :] -= b @ recipes[..., earlier, :]
        slopes[..., later, earlier] += b
        measured = later
        if roughly:  # SSE = SST − SSR can lose digits, but it shows whether a column has shrunk
            squares[..., later] -= np.vecdot(b, products)
            measured = slice(later.start, later.start + 1)  # only this column is now finished
        squares[..., measured] = sums_of_squares(columns[..., measured, :], weights)

    def drop_if_aliased(j: int) -> None:
        """A column with nothing left brings no news, and its slope would be 0/0."""
        if np.count_nonzero(empty := rule.is_aliased(j, squares[..., j], recipes, original)):
            aliased[..., j] = empty
            columns[..., j, :][empty] *= 0
            squares[..., j] = np.where(empty, 1 + 0 * squares[..., j], squares[..., j])

    shrunk = original / 100  # a column below this has lost nine tenths of its length
    for earlier, later in steps(0, count):
        drop_if_aliased(earlier.stop - 1)  # the column that the step before has finished
        regress(later, earlier, roughly=columns.shape[-1] > LONG)
        # Subtracting most of a column leaves rounding errors that are large beside the rest, and
        # not orthogonal to anything. Regressing a second time removes them.
        if np.count_nonzero(needs_it := squares[..., later] < shrunk[..., later]):
            # Often only y has shrunk, so the tiles before the first that needs it are spared.
            # Taking out the means twice costs little, and so that is done for all.
            spared = needs_it.nonzero()[-1].min() // TILE * TILE if earlier.start else 0
            again = slice(later.start + spared, later.stop)
            regress(again, slice(0, earlier.stop))
            shrunk[..., again] = squares[..., again] / 100
    return Orthogonal(
        squares=squares,
        slopes=slopes,
        recipes=recipes,
        aliased=aliased,
        original=original,
        units=units,
    )


def coefficients_of(found: Orthogonal) -> Array:
    """b, read off the recipe e = y − Xb. It is 0 for an aliased column."""
    b: Array = 0 - found.recipes[..., -1, :-1]
    return b if found.units is None else b * found.units[..., -1:] / found.units[..., :-1]


@dataclass(frozen=True, eq=False)
class Solution:
    """A solved problem. Below, uⱼ = qⱼ/‖qⱼ‖ is the jth orthogonal direction, of length 1."""

    coefficients: Array  # b, with 0 where aliased
    aliased: Array
    residuals: Array  # e
    residual_length: Number  # ‖e‖ = √SSE
    effects: Array  # uⱼ·y: how far y reaches along each direction
    basis: Array  # the columns qⱼ, all zero where aliased
    lengths: Array  # ‖qⱼ‖
    recipes: Array  # recipes[j, k]: how much of xₖ is in uⱼ; all zero where j is aliased
    found: Orthogonal  # the working, from which these were read
    dependences: Dependences | None = None  # how aliased columns follow from the rest

    @cached_property
    def sizes(self) -> Array:
        """‖xⱼ‖, the length of each original column."""
        sizes: Array = np.sqrt(self.found.original[:-1])
        return sizes if self.found.units is None else sizes * self.found.units[:-1]

    @cached_property
    def recipes_cancel(self) -> bool:
        """Whether they combine columns so long, for a result of length 1, that digits are lost."""
        condition = length((self.recipes * self.sizes).ravel())
        return bool(condition * rounding_error.epsilon(self.recipes) * 10**12 > 1)


def solve(
    columns: Array, weights: Array | None = None, rule: RankRule = UP_TO_ROUNDING
) -> Solution:
    """Regress the last of the columns on the others. The array is overwritten.

    >>> solution = solve(np.array([[1.0, 1, 1, 1, 1], [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]]))
    >>> solution.coefficients.round(10), solution.residuals.round(10)
    (array([2.2, 0.6]), array([-0.8,  0.6,  1. , -0.6, -0.2]))
    """
    found = orthogonalise(columns, weights, rule)
    lengths = np.sqrt(found.squares[:-1])
    solution = Solution(
        coefficients=coefficients_of(found),
        aliased=found.aliased[:-1],
        residuals=read_only(columns[-1]),
        residual_length=np.sqrt(found.squares[-1]),
        effects=found.slopes[-1, :-1] * lengths,
        basis=read_only(columns[:-1]),
        lengths=lengths,
        recipes=found.recipes[:-1, :-1] / lengths[:, None],
        found=found,
    )
    return tidied(solution, weights, rule)


def positions(solution: Solution, rows: Array) -> Array:
    """Where each new row (given like the columns) lies along each direction uⱼ."""
    if not solution.recipes_cancel:
        return solution.recipes @ rows
    # Each number in a recipe has its own rounding error, and those do not cancel as the numbers do.
    # It is slower, but far more accurate, to put the new rows through the steps that the data took.
    slopes, units = solution.found.slopes, solution.found.units
    q = rows.copy() if units is None else rows / units[:-1, None]
    for earlier, later in steps(0, len(q)):
        subtract_product(q[later], slopes[later, earlier], q[earlier])
    q *= (~solution.aliased / solution.lengths)[:, None]
    return q


def fitted_at(solution: Solution, rows: Array) -> Array:
    """x·b for each new row. It is also Σ effectⱼ·positionⱼ, whose terms do not cancel."""
    if solution.recipes_cancel:
        return solution.effects @ positions(solution, rows)
    return solution.coefficients @ rows


def estimable(solution: Solution, rows: Array) -> Array:
    """Whether each new row (given like the columns) has one prediction, whichever was dropped.

    If total = a + b in all the data, they cannot tell how the response moves when it is not. So a
    new row must obey every such dependence.
    """
    if solution.dependences is None:
        return np.ones(rows.shape[1], bool)
    return solution.dependences.hold(rows, solution.recipes)


def unit_directions(solution: Solution, weights: Array | None) -> Array:
    """The directions uⱼ, times √w, so that they are orthogonal with no weights in sight."""
    directions: Array = solution.basis / solution.lengths[:, None]
    return directions if weights is None else directions * np.sqrt(weights)


def solve_for_each(recipes: Array, directions: Array, responses: Array) -> tuple[Array, Array]:
    """Coefficients and effects for other responses (times √w) on an X that is already solved."""
    effects = responses @ directions.T
    return effects @ recipes, effects  # ŷ = Σ effectⱼ·uⱼ, and each uⱼ has its recipe


def tidied(solution: Solution, weights: Array | None, rule: RankRule) -> Solution:
    """Bookkeeping for three unusual cases, which a first reading can skip."""
    found = solution.found
    roundoff = rounding_error.exact_fit_noise(
        found.recipes[-1], found.original, solution.effects, found.squares[-1], rule.originals
    )
    if found.units is not None:  # back to the data's own units
        y_unit = found.units[-1]
        roundoff = roundoff and roundoff * y_unit
        solution = replace(
            solution,
            residuals=read_only(solution.residuals * y_unit),
            residual_length=solution.residual_length * y_unit,
            effects=solution.effects * y_unit,
            recipes=solution.recipes / found.units[:-1],
        )
    if np.count_nonzero(aliased := solution.aliased):  # their recipes make zero, not a direction
        slack = rule.slack(np.flatnonzero(aliased), found.recipes, found.slopes, found.original)
        dependences = Dependences(solution.recipes[aliased], slack)
        solution.recipes[aliased] = like(slack, 0)
        solution = replace(solution, dependences=dependences)
    if roundoff is not None:  # an exact fit, in which what is only rounding error is truly zero
        fitted_rows = True if weights is None else weights > 0  # the others can still be missed
        solution = replace(
            solution,
            coefficients=rounding_error.zero_within(
                solution.coefficients, roundoff * length(solution.recipes.T)
            ),
            residuals=read_only(np.where(fitted_rows, like(roundoff, 0), solution.residuals)),
            residual_length=like(roundoff, 0),
            effects=rounding_error.zero_within(solution.effects, roundoff),
        )
    return solution
