"""A second look at the columns [X y] as they were before the solver overwrote them.

Only a column that nearly depends on others, or a nearly exact fit, needs one. So the columns are
made again when first asked for, and an ordinary fit pays nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arithmetic import CACHE_CELLS, Array, paired_dots, quietly
from ..data.factors import Factor
from ..formula.design import Design


def from_data(design: Design) -> list[bool]:
    """Whether each column of X comes straight from the data, with no arithmetic done on it.

    A factor only picks out rows, so x, g and x:g do. x:z and I(x^2) are computed.
    """
    variables, values = design.formula.variables, design.values
    straight = [True]  # the intercept is term 0
    for term in design.formula.terms:
        numeric = [variables[name].kind for name in term if not isinstance(values[name], Factor)]
        straight.append(numeric in ([], ["name"]))
    return [straight[term] for term in design.assign]


@dataclass(eq=False)
class Originals:
    """Every answer is a share of a column's own size, so that units do not matter."""

    make: Callable[[], Array]  # the columns, in a new array
    weights: Array | None
    from_data: Sequence[bool]  # for each column but the response

    @cached_property
    def columns(self) -> Array:
        """With rows of weight zero blanked, and scaled by powers of two so that squares fit."""
        columns = self.make()
        if self.weights is not None:
            columns *= self.weights[..., None, :] > 0
        largest = np.maximum(columns.max(axis=-1), -columns.min(axis=-1))
        np.ldexp(columns, -np.frexp(largest)[1][..., None], out=columns)
        return columns

    @cached_property
    def centred(self) -> Array:
        """The share of each column's sum of squares that lies about its mean."""
        return self.shares_about_the_mean(np.ones_like)

    @cached_property
    def spread(self) -> Array:
        """The same with zeros left out. That is none of an indicator, and x:g within its group."""
        return self.shares_about_the_mean(lambda x: (x != 0).astype(float))

    @quietly
    def shares_about_the_mean(self, included: Callable[[Array], Array]) -> Array:
        shares: Array = np.zeros(self.columns.shape[:-1])
        weights = 1 if self.weights is None else self.weights[..., None, :]
        step = 1 + CACHE_CELLS // self.columns[..., 0, :].size  # so that copies stay small
        for j in range(0, self.columns.shape[-2], step):
            x = self.columns[..., j : j + step, :]
            w = included(x) * weights
            deviations = x - (paired_dots(w, x) / w.sum(axis=-1))[..., None]
            about_the_mean = paired_dots(w * deviations, deviations)
            shares[..., j : j + step] = about_the_mean / paired_dots(w * x, x)
        return np.where(np.isnan(shares), 0, shares)  # a column of zeros has none

    @cached_property
    def grid(self) -> Array:
        """The largest power of two that divides a whole column, as a share of its largest value.

        Rounding leaves values on a grid of about ε. Counts and Unix times lie on a far coarser one.
        """
        some = self.columns[:, :: 1 + self.columns.shape[1] // 4096]
        fractions, exponents = np.frexp(some)
        bits = np.ldexp(fractions, 53).astype(np.int64)
        last_bits = np.ldexp((bits & -bits).astype(float), exponents - 53)
        grid: Array = last_bits.min(axis=1, where=some != 0, initial=1)
        return grid
