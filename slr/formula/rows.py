"""Which rows a model uses, and with what weights."""

from typing import Any

import numpy as np

from ..base.arithmetic import Array, is_finite
from ..base.errors import InputError, listing
from ..base.labels import is_index, pairing
from ..data.columns import Column, find_column, read_column
from ..data.factors import Factor, is_text, missing
from ..data.times import Times
from .expressions import Evaluator
from .syntax import Node, name_node, parse


def weights_expression(weights: str, columns: list[Any]) -> Node:
    """A column's name, however it is spelled, or else an expression."""
    try:
        find_column(weights, columns)
    except InputError:
        return parse(weights)
    return name_node(weights)


def read_weights(weights: Any, scope: Evaluator) -> Array:
    """Weights from an expression, or from values: one for each row."""
    if isinstance(weights, str):
        column = scope.variable(weights_expression(weights, scope.names), weights)
    else:
        column = scope.one_a_row(scope.beside(weights, "weights"), "weights")
    if is_text(column):
        raise InputError("The weights must be numbers, but they hold text.")
    w = scope.numbers(column)
    if (wrong := (w > 10**100) | ((w != 0) & (w * 10**100 < 1))).any():
        row = int(wrong.argmax())
        raise InputError(
            "A weight cannot be negative, and must be 0 or lie between 1e-100 and 1e100, but "
            f"{scope.row(row)} has {w[row]}. Rescale them, or correct that row."
        )
    return w


def subset_rows(subset: Any, scope: Evaluator) -> tuple[Array | range, Array]:
    """The positions chosen, and those of the rows for which a condition is missing."""
    none = np.zeros(0, np.intp)
    if not scope.n:
        raise InputError("The data have no rows.")
    if subset is None:
        return range(scope.n), none
    if is_index(subset) and subset.dtype != bool and is_index(scope.labels):
        return labelled_rows(subset, scope.labels), none
    if isinstance(subset, str):
        chosen = scope.variable(parse(subset), subset)
    else:
        chosen = read_column(subset, "subset")
    if isinstance(chosen, Factor) and chosen.logical:
        if not isinstance(subset, str):
            chosen = chosen[pairing(subset, scope.labels, "subset")]
        if len(chosen) != scope.n:
            raise InputError(
                f"The subset has {len(chosen)} values, but the data have {scope.n} rows."
            )
        return np.flatnonzero(chosen.codes == 1), np.flatnonzero(missing(chosen))
    if isinstance(subset, str) or isinstance(chosen, Factor | Times):
        raise InputError("The subset must be a mask, row numbers, or a condition such as 'x > 0'.")
    return numbered_rows(chosen, scope, can_be_labels=not isinstance(subset, range)), none


def labelled_rows(wanted: Any, index: Any) -> Array:
    """The rows that a pandas index names."""
    if not index.is_unique:
        raise InputError("The data's index repeats labels, so give the subset as a mask.")
    rows: Array = index.get_indexer(wanted)
    if (rows < 0).any():
        raise InputError(f"The subset has the label {wanted[rows.argmin()]}, but no row does.")
    return rows


def numbered_rows(numbers: Array, scope: Evaluator, can_be_labels: bool) -> Array:
    """Row numbers from 0, unless they could as well be a mask or the labels of other rows."""
    if len(numbers) > 2 and ((numbers == 0) | (numbers == 1)).all():
        raise InputError(
            "The subset has only 0 and 1, which could be a mask or the first two rows. "
            "For a mask, give True and False, as subset == 1 does."
        )
    wrong = ~((numbers >= 0) & (numbers < scope.n) & (numbers % 1 == 0))
    if wrong.any():
        raise InputError(
            f"The subset has the row number {numbers[wrong][0]:g}, but the {scope.n} rows are "
            "numbered from 0. To leave rows out, pass a mask."
        )
    rows, index = numbers.astype(np.intp), scope.labels
    could_be = can_be_labels and is_index(index) and index.dtype.kind in "iu"
    if could_be and np.isin(rows, index).all() and set(index[rows]) != set(rows.tolist()):
        raise InputError(
            "The subset's numbers could be positions or labels of the index, which are different "
            "rows. Fit data.iloc[numbers] for positions, or data.loc[numbers] for labels."
        )
    return rows


def any_in_row(flags: Array) -> Array:
    return flags if flags.ndim == 1 else flags.any(axis=1)  # type: ignore[return-value]


def complete_rows(
    values: dict[str, Column], chosen: Array | range, scope: Evaluator
) -> Array | range:
    """Those of the chosen rows that have every value."""
    flawed = {
        name: value
        for name, value in values.items()
        if not (value.codes >= 0 if isinstance(value, Factor) else is_finite(value)).all()
    }
    if isinstance(chosen, range) and not flawed:
        return chosen
    rows = np.arange(len(chosen)) if isinstance(chosen, range) else chosen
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
                f"{name} is infinite in {scope.row(complete[infinite][0])}. "
                "Correct that value, or leave the row out with a subset."
            )
    return complete
