"""Array arithmetic that is the same on float64 and on `Decimal`.

The oracle runs slr's ordinary code on object arrays of 60-digit Decimals. Operators and `np.sqrt`
work on both kinds; the few things that differ are here. Decimal refuses to mix with a float, so
code that serves both writes its constants as integers.
"""

import decimal
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any, ParamSpec, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Number: TypeAlias = Any  # a float, or in the oracle a Decimal
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

CACHE_CELLS = 2**16  # float64 values that stay in a core's cache while they are worked on
PIECE = 8192
PI = Decimal("3.141592653589793238462643383279502884197169399375105820974944592307816406286209")


def quietly(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let 0/0 be NaN and 1/0 be infinite without a warning: here they are answers."""
    return np.errstate(all="ignore")(function)


def is_decimal(values: Any) -> bool:
    """Whether a number or an array belongs to the oracle's arithmetic."""
    return values.dtype.hasobject if type(values) is np.ndarray else type(values) is Decimal


def to_decimal(value: Any) -> Decimal:
    """A float is read as its shortest decimal, which is what its user typed.

    >>> to_decimal(0.1)
    Decimal('0.1')
    """
    return Decimal(str(value))


def like(model: Any, value: Any) -> Number:
    """A constant of the same kind as the numbers in `model`."""
    return to_decimal(value) if is_decimal(model) else np.float64(value)


def nan_like(model: Any) -> Number:
    """NaN, "not a number", of the same kind as the numbers in `model`."""
    return like(model, math.nan)


def plain(value: Number) -> float:
    """Python's own float in place of numpy's, for results that users see."""
    return cast(float, value) if isinstance(value, Decimal) else float(value)  # the oracle's stay


def read_only(values: Array) -> Array:
    """The same array, locked."""
    values.setflags(write=False)
    return values


def is_finite(values: Array) -> Array:
    """Where the values are neither NaN nor infinite."""
    return np.isfinite(values.astype(float, copy=False))  # type: ignore[no-any-return]


def length(vectors: Array) -> Number:
    """√Σv² along the last axis, even where the squares themselves would overflow.

    >>> float(length(np.array([3e200, 4e200])) / 1e200)  # doctest: +NUMBER
    5.00000000
    """
    if vectors.dtype.hasobject:
        return np.sqrt((vectors * vectors).sum(axis=-1) + Decimal(0))
    if vectors.shape[-1] > 1000:  # plain squares are far faster, and nearly always in range
        plain_length = np.sqrt(paired_dots(vectors, vectors))
        if np.all((plain_length > 1e-140) & (plain_length < 1e140)):
            return plain_length
    return np.hypot.reduce(vectors, axis=-1, initial=0.0)


def hypotenuse(a: Number, b: Number) -> Number:
    """√(a² + b²): how independent errors, or lengths at right angles, combine."""
    return np.sqrt(a * a + b * b) if is_decimal(a) else np.hypot(a, b)


def power(base: Array, exponent: Number) -> Array:
    """base^exponent. On some processors `**` takes four times as long if a base is negative."""
    if is_decimal(base) or not exponent > 2 or not (base < 0).any():
        return np.asarray(base**exponent)
    return np.asarray(np.float_power(base, exponent))


def lagged_products(a: Array, b: Array, most: int) -> Array:
    """Σaₜbₜ₊ⱼ, for j from 0 to `most`."""
    return np.correlate(np.concatenate([b, np.zeros(most)]), a)


def paired_dots(a: Array, b: Array) -> Array:
    """Σab along the last axis, in pieces too short for threads, which stall on a busy machine."""
    if (n := a.shape[-1]) <= PIECE:
        return np.vecdot(a, b)  # type: ignore[no-any-return]
    whole = n - n % PIECE
    pieces = (x[..., :whole].reshape(*x.shape[:-1], whole // PIECE, PIECE) for x in (a, b))
    sums: Array = np.vecdot(*pieces).sum(axis=-1)
    return sums + np.vecdot(a[..., whole:], b[..., whole:]) if whole < n else sums


def sum_over_stretches(part: Callable[..., Array], *arrays: Array) -> Array:
    """Add up `part` of each stretch of the last axis, so that its temporary arrays stay small."""
    if (n := arrays[0].shape[-1]) <= PIECE:
        return part(*arrays)
    total = part(*(x[..., :PIECE] for x in arrays))
    for start in range(PIECE, n, PIECE):
        total += part(*(x[..., start : start + PIECE] for x in arrays))
    return total


def subtract_product(target: Array, left: Array, right: Array) -> None:
    """target -= left @ right, a large target in stretches, so that no second copy of it exists."""
    n, is_outer = target.shape[-1], left.shape[-1] == 1  # where multiplying is the same, and faster
    if target.size <= CACHE_CELLS // 2:
        target -= left * right if is_outer else left @ right
    elif is_outer:  # a row at a time stays in the cache
        for start in range(0, n, CACHE_CELLS):
            cut = slice(start, start + CACHE_CELLS)
            for j in range(target.shape[-2]):
                stretch = target[..., j, cut]
                stretch -= left[..., j, :] * right[..., 0, cut]
    else:
        step = math.ceil(n / min(8, max(1, target.size // (4 * CACHE_CELLS))))
        for start in range(0, n, step):
            stretch = target[..., start : start + step]
            stretch -= left @ right[..., start : start + step]


def zeros_and_identity(columns: Array) -> tuple[Array, Array]:
    """Two square tables, with a row and a column for each of the columns, in their arithmetic."""
    *problems, count, _ = columns.shape
    tables = np.zeros((2, *problems, count * count), columns.dtype)
    tables[1, ..., :: count + 1] = 1
    if is_decimal(columns):
        tables += 0 * columns.flat[0]
    zeros, identity = tables.reshape(2, *problems, count, count)
    return zeros, identity


def decimal_wave(angle: Decimal, power: int) -> Decimal:
    """The Taylor series of the cosine (first power 0) or the sine (first power 1)."""
    if not angle.is_finite():
        return Decimal("NaN")
    with decimal.localcontext(prec=len(str(PI))):
        angle = angle.remainder_near(2 * PI)
        total = term = angle if power else Decimal(1)
        for k in range(power + 2, 100, 2):  # π¹⁰⁰/100! is below 1e-108
            term *= -angle * angle / (k * (k - 1))
            total += term
    return +total


def elementwise(on_floats: Any, on_decimal: Callable[[Decimal], Decimal]) -> Any:
    """One function from its two versions."""
    on_decimals = np.frompyfunc(on_decimal, 1, 1)
    return lambda x: on_decimals(x) if is_decimal(x) else on_floats(x)


log = elementwise(np.log, Decimal.ln)
log2 = elementwise(np.log2, lambda x: x.ln() / Decimal(2).ln())
log10 = elementwise(np.log10, Decimal.log10)
log1p = elementwise(np.log1p, lambda x: decimal.Context(prec=400, traps=[]).add(x, 1).ln())
exp = elementwise(np.exp, Decimal.exp)
sin = elementwise(np.sin, lambda x: decimal_wave(x, 1))
cos = elementwise(np.cos, lambda x: decimal_wave(x, 0))
floor = elementwise(np.floor, lambda x: x.to_integral_value(decimal.ROUND_FLOOR))


def pi(model: Any) -> Number:
    """π, to as many digits as `model` carries."""
    return +PI if is_decimal(model) else np.float64(math.pi)
