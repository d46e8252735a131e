"""When a column counts as dependent on those before it, and what follows for new rows.

R drops a column when under 1e-7 of its length is left. That catches Celsius beside Fahrenheit,
saved to ten digits. But it also drops a minute of timestamps (they vary in the ninth digit) and the
cube of the year, and it can keep `duration` beside `start` and `end`, whose rounding is large next
to it. So slr drops a column for either of two reasons:

1. What is left is only the rounding error of the arithmetic (see rounding_error.py).
2. It comes straight from the data, which may have been saved with fewer digits than a float holds,
   and under 1e-7 of its *centred* length is left. A column that the formula computes has lost no
   digits of its own, so polynomials stay whole.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arithmetic import Array, Number, length
from .originals import Originals
from .rounding_error import epsilon, noise

DATA_PRECISION = 1e-7


class RankRule(NamedTuple):
    """The rule above. Without `originals` there is only its first reason."""

    tol: Number = None  # R's rule instead: less than this share of its length is left
    precision: Array | None = None  # of each column, in place of the arithmetic's ε
    originals: Originals | None = None

    def is_aliased(self, j: int, left: Array, recipes: Array, original_squares: Array) -> Array:
        """Whether `left`, the sum of squares that remains of column j, is nothing."""
        if j == 0 and self.tol is None:  # nothing has been taken from the first column
            is_zero: Array = left == 0
            return is_zero
        empty: Array = left <= self.limit(j, recipes, original_squares)
        if self.originals is None or not self.originals.from_data[j]:
            return empty
        if not np.count_nonzero(left <= DATA_PRECISION**2 * original_squares[..., j]):
            return empty  # centring only shortens a column, so there is no need to look
        nearly_empty: Array = left < self.data_limit(j, recipes, original_squares)
        return empty | nearly_empty

    def limit(self, column: int | Array, recipes: Array, original_squares: Array) -> Number:
        """The sum of squares that counts as nothing for the first reason, or by R's rule."""
        if self.tol is not None:
            return self.tol**2 * original_squares[..., column]
        recipe = recipes[..., column, :]
        # 16ε covers data that passed through a file at 15 digits, as R and Excel write them.
        if self.precision is None:
            return (16 * epsilon(recipes)) ** 2 * noise(recipe, original_squares)
        return noise(16 * self.precision * recipe, original_squares)

    def data_limit(self, column: int | Array, recipes: Array, original_squares: Array) -> Number:
        """The same for the second reason."""
        if self.tol is not None or self.originals is None:
            return 0 * original_squares[..., column]
        straight = np.array([*self.originals.from_data, False])
        own = (straight * self.originals.centred * original_squares)[..., column]
        # Zeros and indicators are exact, so what is left must also be negligible beside the spread
        # of the measurements that went into it. Otherwise `t * g` and `0 + t + g` would lose a
        # column to the timestamps t, whose size the groups have not yet taken up.
        measured = noise(recipes[..., column, :], self.originals.spread * original_squares)
        return DATA_PRECISION**2 * np.minimum(own, measured)

    def slack(self, aliased: Array, recipes: Array, slopes: Array, squares: Array) -> Array:
        """How far a new row may miss the dependence of each aliased column, with room to spare."""
        ingredients = abs(recipes) + abs(slopes) @ abs(recipes)  # before any of them cancelled
        rounded: Array = 4096 * np.sqrt(self.limit(aliased, ingredients, squares))
        saved: Array = 16 * np.sqrt(self.data_limit(aliased, recipes, squares))
        return rounded + saved


@dataclass(frozen=True, eq=False)
class Dependences:
    """For each aliased column, a combination of columns that is zero in the data."""

    combinations: Array
    slack: Array  # how far from zero each may be

    def hold(self, rows: Array, recipes: Array) -> Array:
        """Whether all of them are zero in each new row too, up to rounding."""
        reach = length((recipes @ rows).T)  # their errors grow as we go farther from the data
        own = 4096 * epsilon(rows) * (abs(self.combinations) @ abs(rows))
        allowed = self.slack[:, None] * reach + own
        return np.asarray(~np.any(abs(self.combinations @ rows) > allowed, axis=0))
