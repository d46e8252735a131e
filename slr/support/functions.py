"""The functions that a formula may call. Each takes a `Call`, then R's arguments."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import arithmetic, limits
from .arithmetic import Array, like
from .columns import Column, as_factor, factor, label
from .errors import suggestion
from .factors import Factor, logical

if TYPE_CHECKING:
    from .expressions import Scope


class Misuse(Exception):
    """A fault in an expression, before it is known where in the formula to point."""


def missing(column: Column) -> Array:
    """Which rows have no value."""
    return column.codes < 0 if isinstance(column, Factor) else column != column


def is_text(column: Column) -> bool:
    return isinstance(column, Factor) and not column.logical


def one(value: Any) -> Column:
    """A value that must be a single column."""
    if isinstance(value, tuple) or getattr(value, "ndim", 1) > 1:
        raise Misuse("This needs a single column")
    return value  # type: ignore[no-any-return]


class Call:
    """What a formula's function may ask of its surroundings."""

    def __init__(self, scope: "Scope", text: str) -> None:
        self.scope, self.text = scope, text

    def numbers(self, value: Any) -> Array:
        return self.scope.numbers(one(value))

    def option(self, value: Any) -> Any:
        """A single number, or TRUE or FALSE."""
        if len(x := self.numbers(value)) != 1 or x[0] != x[0]:
            raise Misuse("An option must be a single number, TRUE or FALSE")
        return x[0]

    def learn(self, what: str, x: Array, statistic: Callable[[Array], Any]) -> Any:
        """A statistic of the values that are present, taken once from the fitted data."""

        def compute() -> Any:
            present = x[finite] if not (finite := arithmetic.is_finite(x)).all() else x
            return statistic(present) if len(present) else like(x, "NaN")

        return self.scope.learn((what, self.text), compute)


def mean(x: Array) -> Any:
    return x[0] + (x - x[0]).sum() / len(x)  # exact for a constant, and for a large offset


def root_mean_square(x: Array, divisor: int) -> Any:
    largest = abs(x).max() or like(x, 1)
    return largest * np.sqrt(((x / largest) ** 2).sum() / like(x, divisor))


def summarising(statistic: Callable[[Array], Any]) -> Callable[..., Array]:
    return lambda call, x, na_rm=None: np.array([call.learn("", call.numbers(x), statistic)])


def transforming(function: Callable[[Array], Array]) -> Callable[..., Array]:
    return lambda call, x: function(call.numbers(x))


def logarithm(call: Call, x: Any, base: Any = None) -> Any:
    logs = arithmetic.log(call.numbers(x))
    return logs if base is None else logs / arithmetic.log(call.option(base))


def scale(call: Call, x: Any, center: Any = None, scale: Any = None) -> Any:
    """Each option is TRUE (learn it), FALSE (skip the step) or the number to use."""

    def chosen(option: Any, what: str, statistic: Callable[[Array], Any], neutral: int) -> Any:
        if isinstance(option, np.ndarray):
            return call.option(option)
        return call.learn(what, x, statistic) if option is None or call.option(option) else neutral

    x = call.numbers(x)
    x = x - chosen(center, "center", mean, 0)
    return x / chosen(scale, "scale", lambda v: root_mean_square(v, len(v) - 1), 1)


def poly(call: Call, x: Any, degree: Any = None, raw: Any = None) -> Array:
    """The powers of x, or by default polynomials that are uncorrelated and of unit length."""
    x, highest = call.numbers(x), 1 if degree is None else call.option(degree)
    if not 1 <= highest <= limits.DEGREE or highest % 1:
        raise Misuse(f"The degree must be a whole number from 1 to the limit of {limits.DEGREE}")
    degree = int(highest)
    limits.require_within(len(x) * degree, limits.CELLS, "cells in the design matrix")
    if raw is not None and call.option(raw):
        return np.array([x**power for power in range(1, degree + 1)]).T

    def distinct(v: Array) -> int:
        return few if (few := len(set(v[:1000].tolist()))) > degree else len(np.unique(v))

    if not call.learn("distinct", x, distinct) > degree:
        raise Misuse(f"A degree of {degree} needs at least {degree + 1} distinct values")
    x = x - call.learn("mean", x, mean)
    x = x / call.learn("range", x, lambda v: abs(v).max())
    # Gram–Schmidt on 1, x, x², …: x times one polynomial is already orthogonal to all but the
    # last two, so each new polynomial needs only those two removed, and its length set to 1.
    before, last = 0, np.sqrt(call.learn("constant", x, lambda v: 1 / like(v, len(v))))
    size, basis = 0, np.empty((degree, len(x)), x.dtype)
    for k in range(degree):
        new = x * last - size * before
        new -= call.learn(f"slope {k}", new * last, np.sum) * last
        size = call.learn(f"size {k}", new, lambda v: np.sqrt(v @ v))
        basis[k] = new / size
        before, last = last, basis[k]
    return basis.T


def make_factor(call: Call, x: Any, levels: Any = None) -> Factor:
    result = as_factor(one(x))
    if levels is None:
        return result
    items = levels if isinstance(levels, tuple) else (levels,)
    return factor(result, [as_factor(one(item))[0] for item in items])


def relevel(call: Call, x: Any, ref: Any) -> Factor:
    if not is_text(x):
        raise Misuse("relevel() needs a factor: wrap numbers in factor()")
    assert isinstance(x, Factor)
    if not call.scope.learning:
        return x  # new rows take the fit's order of levels
    if is_text(ref):
        first = ref[0]
    else:
        by_number = dict(enumerate(x.levels, start=1))
        first = by_number.get(call.option(ref), f"number {label(call.option(ref))}")
    if first not in x.levels:
        raise Misuse(f"There is no level {first!r}. {suggestion(str(first), x.levels)}")
    return x.with_levels([first, *(level for level in x.levels if level != first)])


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "I": lambda call, x: x,
    "offset": lambda call, x: call.numbers(x),
    "c": lambda call, *items: items,
    "is.na": lambda call, x: logical(missing(one(x))),
    "factor": make_factor,
    "as.factor": make_factor,
    "relevel": relevel,
    "poly": poly,
    "scale": scale,
    "log": logarithm,
    "sqrt": transforming(np.sqrt),
    "abs": transforming(abs),
    **{
        f: transforming(getattr(arithmetic, f))
        for f in ("log2", "log10", "log1p", "exp", "sin", "cos")
    },
    "mean": summarising(mean),
    "sd": summarising(lambda x: root_mean_square(x - mean(x), len(x) - 1)),
    "min": summarising(np.min),
    "max": summarising(np.max),
}
