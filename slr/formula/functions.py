"""The functions that a formula may call. Each takes a `Call`, then R's arguments."""

import dataclasses
import functools
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from ..base import arithmetic, limits
from ..base.arithmetic import Array, like, nan_like
from ..base.errors import Misuse, suggestion
from ..data import times
from ..data.columns import Column, as_factor, categorise, distinct_values, factor
from ..data.factors import Factor, is_text, label, logical, missing
from ..data.notation import is_plain_number
from ..data.times import Times, clock_of, on_clock
from .scope import Scope


def one(value: Any) -> Column:
    """A value that must be a single column."""
    if isinstance(value, tuple) or getattr(value, "ndim", 1) > 1:
        raise Misuse("This needs a single column")
    return value  # type: ignore[no-any-return]


def text_as_times(text: Any, exact: bool) -> Array:
    return times.parse_times([*text.levels, None], exact)[text.codes]  # type: ignore[no-any-return]


def quantities(scope: Scope, a: Any, b: Any) -> tuple[Array, Array]:
    """Two values that meet, as numbers or times. Text beside times is a date."""
    has_times = isinstance(a, Times) or isinstance(b, Times)

    def read(value: Column) -> Array:
        if has_times and is_text(value):
            return text_as_times(value, scope.exact)
        return value if isinstance(value, Times) else scope.numbers(value)

    return read(one(a)), read(one(b))


class Call:
    """What a formula's function may ask of its surroundings."""

    def __init__(self, scope: Scope, text: str) -> None:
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
            return statistic(present) if len(present) else nan_like(x)

        return self.scope.learn((what, self.text), compute)


def mean(x: Array) -> Any:
    return x[0] + (x - x[0]).sum() / len(x)  # exact for a constant, and for a large offset


def root_mean_square(x: Array, divisor: int) -> Any:
    largest = abs(x).max() or like(x, 1)
    return largest * np.sqrt(((x / largest) ** 2).sum() / like(x, divisor))


def median(x: Array) -> Any:
    return mean(np.sort(x)[(len(x) - 1) // 2 : len(x) // 2 + 1])


def standard_deviation(x: Array) -> Any:
    return root_mean_square(x - mean(x), len(x) - 1)


def summarising(statistic: Callable[[Array], Any], is_spread: bool = False) -> Callable[..., Array]:
    def summary(call: Call, x: Any, *, na_rm: Any = None) -> Array:
        value = np.array([call.learn("", call.numbers(x), statistic)])
        return value if is_spread else on_clock(value, clock_of(x))

    return summary


def transforming(function: Callable[[Array], Array]) -> Callable[..., Array]:
    return lambda call, x: function(call.numbers(x))


def logarithm(call: Call, x: Any, base: Any = None) -> Any:
    logs = arithmetic.log(call.numbers(x))
    return logs if base is None else logs / arithmetic.log(call.option(base))


def absolute(call: Call, x: Any) -> Array:
    values = call.numbers(x)  # numpy's abs would lose the imaginary part that slopes are found by
    return on_clock(np.where(values < 0, -values, values), clock_of(x))


def round_as_r(call: Call, x: Any, digits: Any = None) -> Array:
    """The nearer of the two candidates, as floats measure it, and the even one on a tie."""
    places = 0 if digits is None else call.option(digits)
    if places % 1 or abs(places) > 300:
        raise Misuse("The digits must be a whole number from -300 to 300")
    values, size = call.numbers(x), 10.0 ** abs(int(places))
    floats = values.real.astype(float)
    count = np.floor(floats * size if places >= 0 else floats / size)
    down, up = (k / size if places >= 0 else k * size for k in (count, count + 1))
    excess = (floats - down) - (up - floats)
    rounded = np.where((excess > 0) | ((excess == 0) & (count % 2 == 1)), up, down)
    if arithmetic.is_decimal(values):
        rounded = np.array([like(values, value) for value in rounded.tolist()])
    return np.where(abs(count) < 1e15, rounded, values)  # past that there is no digit to drop


def ifelse(call: Call, test: Any, yes: Any, no: Any) -> Column:
    chosen, unknown = call.numbers(test) != 0, missing(one(test))
    sides = one(yes), one(no)
    if any(map(is_text, sides)) and not any(isinstance(side, Times) for side in sides):
        if not all(is_text(side) or missing(side).all() for side in sides):
            raise Misuse("One answer is text and the other is not")
        texts = np.where(chosen, *(np.asarray(as_factor(side)) for side in sides))
        return categorise(*distinct_values(np.where(unknown, None, texts)))  # type: ignore[call-overload]
    a, b, clock = times.comparable(*quantities(call.scope, *sides))
    values = np.where(unknown, nan_like(a), np.where(chosen, a, b))
    if all(isinstance(side, Factor) for side in sides):
        return logical(values == 1, missing(values))
    return on_clock(values, clock)


def row_by_row(beats: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    """pmin or pmax. A missing value wins, unless na.rm is TRUE."""

    def extreme(call: Call, x: Any, y: Any, *more: Any, na_rm: Any = None) -> Array:
        skipping = na_rm is not None and call.option(na_rm)

        def better(left: Any, right: Any) -> Array:
            a, b, clock = times.comparable(*quantities(call.scope, left, right))
            return on_clock(np.where(beats(b, a) | missing(a if skipping else b), b, a), clock)

        return functools.reduce(better, more, better(x, y))

    return extreme


def as_numeric(call: Call, x: Any, units: Any = None) -> Array:
    """TRUE is 1, times are their counts, and text is the number that it spells."""
    if units is not None:
        if not (isinstance(x, Times) and x.clock.is_duration and is_text(units)):
            raise Misuse("units is for a duration, as in as.numeric(end - start, units = 'days')")
        if units[0] not in times.SECONDS_IN:
            raise Misuse(f"There is no unit {units[0]!r}. {suggestion(units[0], times.SECONDS_IN)}")
        x = times.converted(x, x.clock._replace(unit=times.SECONDS_IN[units[0]]))
    if not is_text(x):
        return call.numbers(x)
    if call.scope.learning and not x.from_text:
        raise Misuse(
            "For a factor, that could be its labels or its levels' positions. For the labels, "
            "write as.numeric(as.character(g)). For scores, write ifelse(g == 'high', 2, 1)"
        )
    for level in x.present():
        if not is_plain_number(level):
            raise Misuse(
                f"{level!r} is not a number. For 1 and 0, write as.numeric(g == {level!r})"
            )
    kind = Decimal if call.scope.exact else float
    spelled = [level if is_plain_number(level) else "NaN" for level in x.levels]
    return np.array([*map(kind, spelled), kind("NaN")])[x.codes]  # type: ignore[no-any-return]


def as_date(call: Call, x: Any) -> Array:
    moments = text_as_times(x, call.scope.exact) if is_text(x) else x
    if not (isinstance(moments, Times) and times.is_moment(moments)):
        raise Misuse(f"This needs text or date-times. {times.HOW_TO_WRITE}")
    return times.as_dates(moments)


def combine(call: Call, *items: Any) -> tuple[Any, ...]:
    return tuple(part for item in items for part in (item if isinstance(item, tuple) else [item]))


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
        return np.array([arithmetic.power(x, k) for k in range(1, degree + 1)]).T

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
    return factor(result, [as_factor(one(item))[0] for item in combine(call, levels)])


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


# These are learned once from the data, and are constant from then on.
SUMMARIES = {
    "mean": summarising(mean),
    "median": summarising(median),
    "sd": summarising(standard_deviation, is_spread=True),
    "min": summarising(np.min),
    "max": summarising(np.max),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "I": lambda call, x: x,
    "offset": lambda call, x: call.numbers(x),
    "c": combine,
    "ifelse": ifelse,
    "pmin": row_by_row(np.less),
    "pmax": row_by_row(np.greater),
    "as.numeric": as_numeric,
    "as.character": lambda call, x: dataclasses.replace(as_factor(one(x)), from_text=True),
    "as.Date": as_date,
    "round": round_as_r,
    "ceiling": transforming(lambda x: -arithmetic.floor(-x.real)),
    "floor": transforming(lambda x: arithmetic.floor(x.real)),
    "is.na": lambda call, x: logical(missing(one(x))),
    "factor": make_factor,
    "as.factor": make_factor,
    "relevel": relevel,
    "poly": poly,
    "scale": scale,
    "log": logarithm,
    "sqrt": transforming(np.sqrt),
    "abs": absolute,
    **{
        f: transforming(getattr(arithmetic, f))
        for f in ("log2", "log10", "log1p", "exp", "sin", "cos")
    },
    **SUMMARIES,
}
# These take text as it is, even where it looks like numbers or dates.
OF_TEXT = "factor", "as.factor", "as.numeric", "as.character", "as.Date", "is.na"
