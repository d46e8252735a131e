"""Telling a small number from rounding error.

In exact arithmetic, a column that depends on earlier ones leaves nothing when they are subtracted.
In floating point it leaves dust, and the question is how much dust to expect. What is left is a
sum Σ cₖxₖ of original columns, each known only to a relative precision ε, so its squared length is
uncertain by about ε² Σ cₖ²‖xₖ‖². Call that the noise.

R instead compares what is left with 1e-7 of the column's own length. That drops a minute of
timestamps (they vary in the ninth digit), yet can keep `duration` beside `start` and `end`, whose
rounding is large next to it. The noise gets both right.
"""

from dataclasses import dataclass

import numpy as np

from .arithmetic import Array, Number, is_decimal, length, like, paired_dots

EPSILON = 2.0**-52  # the gap between 1 and the next float64
DECIMAL_EPSILON = 1e-57  # the same for the oracle's 60 digits, less a margin for long sums


def epsilon(model: Array) -> Number:
    """The relative precision of the arithmetic in which `model` is held."""
    return like(model, DECIMAL_EPSILON) if is_decimal(model) else EPSILON


def noise(recipe: Array, original_squares: Array) -> Number:
    """Σ cₖ²‖xₖ‖²: the squared size of all that went into a combination of columns."""
    return np.vecdot(recipe * recipe, original_squares)


@dataclass(frozen=True)
class RankRule:
    """When a column counts as dependent on those before it."""

    tol: Number = None  # R's rule instead: less than this share of its length is left
    precision: Number = None  # of the data, where that is coarser than the arithmetic's

    def limit(self, column: int | Array, recipes: Array, original_squares: Array) -> Number:
        """The squared length at or below which what is left of `column` is nothing."""
        if self.tol is not None:
            return self.tol**2 * original_squares[..., column]
        # 16ε covers data that passed through a file at 15 digits, as R and Excel write them.
        precision = self.precision or epsilon(recipes)
        return (16 * precision) ** 2 * noise(recipes[..., column, :], original_squares)


@dataclass(frozen=True, eq=False)
class Dependences:
    """For each aliased column, a combination of columns that is zero in the data."""

    combinations: Array
    slack: Array  # how far from zero rounding may have left each

    def hold(self, rows: Array, recipes: Array) -> Array:
        """Whether all of them are zero in each new row too, up to rounding."""
        reach = length((recipes @ rows).T)  # their errors grow as we go farther from the data
        own = epsilon(rows) * (abs(self.combinations) @ abs(rows))
        allowed = 4096 * (self.slack[:, None] * reach + own)
        return np.asarray(~np.any(abs(self.combinations @ rows) > allowed, axis=0))


def rescale(columns: Array, squares: Array) -> Array | None:
    """Divide extreme columns by powers of two, in place, and return those units.

    A square overflows beyond 1e154 and underflows below 1e-154. A power of two changes only the
    exponent, so it loses no digit. Ordinary data are left alone, and the answer is None.
    """
    if is_decimal(columns) or (squares.min() > 1e-120 and squares.max() < 1e120):
        return None
    largest = np.maximum(columns.max(axis=-1), -columns.min(axis=-1))
    units: Array = np.ldexp(1.0, np.frexp(largest)[1] - 1)
    columns /= units[..., None]
    return units


def exact_fit_noise(recipe: Array, original_squares: Array, effects: Array, rss: Number) -> Number:
    """How long rounding alone could make the residuals, if that is all they are; otherwise None.

    Left as dust, the residuals of an exact fit would give t values of 1e16 and an arbitrary R² for
    a constant response. But 1e15 + y still holds real residuals, so they must also be negligible
    beside the response's variation, unless that is dust too.
    """
    dust = (2 * epsilon(recipe)) ** 2 * noise(recipe, original_squares)
    if rss > dust:
        return None
    variation = rss + (effects[1:] ** 2).sum()
    return np.sqrt(dust) if rss * 10**14 <= variation or 4 * variation <= dust else None


def sweep_dust(values: Array, dust: Number) -> Array:
    """The values, with zero in place of any that are no larger than `dust`."""
    return np.where(abs(values) <= dust, like(values, 0), values)


def squares_or_zero(vectors: Array, scale: Number) -> Array:
    """Each vector's sum of squares, or zero if it is only rounding from numbers of size `scale`."""
    return sweep_dust(paired_dots(vectors, vectors), (2**12 * epsilon(vectors) * scale) ** 2)
