"""Which rows a model uses, and with what weights."""

from typing import Any

import numpy as np

from .arithmetic import Array, is_finite
from .columns import Column, read_column
from .errors import InputError, listing
from .expressions import Scope
from .factors import Factor
from .functions import is_text, missing
from .syntax import parse


def read_weights(weights: Any, scope: Scope) -> Array | None:
    """Weights from a column's name or from an array."""
    if weights is None:
        return None
    column = scope.column(weights) if isinstance(weights, str) else scope.read(weights, "weights")
    if is_text(column):
        raise InputError("The weights must be numbers, but they hold text.")
    w = scope.numbers(column)
    if (w < 0).any():
        row = (w < 0).argmax()
        raise InputError(f"A weight cannot be negative, but row {row + 1} has {w[row]}.")
    if ((w > 10**100) | ((w > 0) & (w * 10**100 < 1))).any():
        raise InputError("Weights must be 0 or lie between 1e-100 and 1e100. Rescale them.")
    return w


def subset_rows(subset: Any, scope: Scope) -> tuple[Array, int]:
    """The positions chosen, and the number of rows for which a condition is missing."""
    if isinstance(subset, str):
        chosen = scope.variable(parse(subset), subset)
    else:
        chosen = read_column(subset, "subset")
    if isinstance(chosen, Factor) and chosen.logical:
        if len(chosen) != scope.n:
            raise InputError(
                f"The subset has {len(chosen)} values, but the data have {scope.n} rows."
            )
        return np.flatnonzero(chosen.codes == 1), int(missing(chosen).sum())
    if isinstance(subset, str) or isinstance(chosen, Factor) or chosen.dtype.kind != "f":
        raise InputError("The subset must be a mask, row numbers, or a condition such as 'x > 0'.")
    wrong = ~((chosen >= 0) & (chosen < scope.n) & (chosen % 1 == 0))
    if wrong.any():
        raise InputError(
            f"The subset has the row number {chosen[wrong][0]:g}, but the {scope.n} rows are "
            "numbered from 0. To leave rows out, pass a mask."
        )
    return chosen.astype(np.intp), 0


def any_in_row(flags: Array) -> Array:
    return flags if flags.ndim == 1 else flags.any(axis=1)  # type: ignore[return-value]


def choose_rows(values: dict[str, Column], subset: Any, scope: Scope) -> tuple[Array | range, int]:
    """The rows of the subset that have every value, and how many were dropped for lacking one."""
    if not scope.n:
        raise InputError("The data have no rows.")
    flawed = {
        name: value
        for name, value in values.items()
        if not (value.codes >= 0 if isinstance(value, Factor) else is_finite(value)).all()
    }
    if subset is None and not flawed:
        return range(scope.n), 0
    rows, undecided = (np.arange(scope.n), 0) if subset is None else subset_rows(subset, scope)
    if not len(rows):
        raise InputError("The subset leaves no rows.")
    gaps = {name: any_in_row(missing(value)) for name, value in flawed.items()}
    complete = rows[~np.logical_or.reduce(list(gaps.values()))[rows]] if gaps else rows
    if not len(complete):
        empty = [name for name in gaps if gaps[name][rows].all()]
        raise InputError(f"No rows are left: each has a missing value in {listing(empty or gaps)}.")
    for name, value in flawed.items():
        if (
            not isinstance(value, Factor)
            and (infinite := any_in_row(~is_finite(value))[complete]).any()
        ):
            raise InputError(
                f"{name} is infinite in row {complete[infinite][0] + 1}. "
                "Correct that value, or leave the row out with a subset."
            )
    return complete, undecided + len(rows) - len(complete)
