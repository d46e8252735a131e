"""The same problem, as a library that works in floats receives it.

The oracle reads 1000000000.1 as that decimal. A library gets the nearest float, which is 2e-8 away,
so even its exact slope shares only 8 digits with the oracle's. Neither is wrong: they answer two
readings of the data. A column that the formula computes, such as x², can be read in more ways:

- worked out from the decimals and then rounded, as a request's `x` is;
- worked out exactly from the floats;
- worked out in floats.

Rank is not open to another reading. 0.1 + 0.2 is not 0.3 in floats, but a coefficient fitted to the
difference means nothing. So every reading drops just the columns that the oracle's fit dropped.
"""

import dataclasses
import math
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

from ..base.arithmetic import Array, like
from ..base.errors import InputError
from ..data.columns import column_names, find_column
from ..formula.design import Design, build_design
from ..linear.lm import Fit, fit_design
from ..reference.oracle import CONTEXT, cells_of, without_roundoff

SAME_COLUMN = 1e-6  # of its largest value: more than rounding, and less than a change of meaning

Arrays = dict[str, Any]  # all the numbers that a report depends on, with None for those it lacks


def arrays_of(design: Design, newdata: Any) -> Arrays:
    """Matrices have a row for each column of X."""
    new_x, new_offset = (None, None) if newdata is None else design.new_columns(newdata)
    own = {"x": design.columns(), "y": design.y, "offset": design.offset, "weights": design.weights}
    return own | {"new_x": new_x, "new_offset": new_offset}


@dataclasses.dataclass(frozen=True, eq=False)
class Tabulated(Design):
    """A design whose columns, for the data and for the new rows, are already worked out."""

    x: Array
    new_x: Array
    new_offset: Array | None

    def code(self, values: Any, n: int, spare: int = 0) -> Array:
        return np.vstack([self.x, np.empty((spare, n), object)])

    def new_columns(self, newdata: Any) -> tuple[Array, Array | None]:
        return self.new_x, self.new_offset


def refit(fit: Fit, arrays: Arrays) -> Fit:
    """The same model on other numbers."""
    fields = {field.name: getattr(fit.design, field.name) for field in dataclasses.fields(Design)}
    return without_roundoff(fit_design(Tabulated(**fields | arrays), fit.rule))


def zeroed(arrays: Arrays, dropped: Array) -> Arrays:
    """Columns are set to zero so that the solver drops just those."""
    matrices = (name for name in ("x", "new_x") if arrays[name] is not None)
    zero = like(arrays["y"], 0)
    return arrays | {name: np.where(dropped[:, None], zero, arrays[name]) for name in matrices}


def rounded(arrays: Arrays) -> Arrays:
    """The exact value of the float nearest to each number."""
    binary = np.frompyfunc(CONTEXT.create_decimal_from_float, 1, 1)
    return {name: None if a is None else binary(a.astype(float)) for name, a in arrays.items()}


@dataclasses.dataclass(frozen=True)
class BinaryTable:
    """A table that gives each float as the Decimal that it exactly is."""

    table: Any

    @property
    def columns(self) -> list[Any]:
        return column_names(self.table)

    def __getitem__(self, name: Any) -> Any:
        cells, floats = cells_of(self.table[name]), (float, np.floating)
        if not any(isinstance(cell, floats) and math.isfinite(cell) for cell in cells):
            return self.table[name]
        return [Decimal(float(cell)) if isinstance(cell, floats) else cell for cell in cells]


def is_close(one: Arrays, other: Arrays) -> bool:
    def close(a: Array, b: Array) -> bool:
        a, b = np.nan_to_num(a.astype(float)), np.nan_to_num(b.astype(float))
        room = SAME_COLUMN * abs(a).max(axis=-1, keepdims=True, initial=0)
        return a.shape == b.shape and bool((abs(a - b) <= room).all())

    return all(close(one[k], other[k]) for k in one if one[k] is not None and other[k] is not None)


def other_readings(design: Design, decimals: Arrays, data: Any, newdata: Any) -> Iterator[Arrays]:
    """The readings at the top of this file. Whoever gives Decimals means them: none is rounded."""
    formula, names = design.formula, column_names(data)
    given = (cells_of(data[find_column(name, names)]) for name in design.data)
    has_decimals = any(isinstance(cell, Decimal) for cells in given for cell in cells)
    if not has_decimals:
        yield rounded(decimals)
    computes = any(node.kind != "name" for node in formula.variables.values())
    if not (has_decimals or computes or any(len(term) > 1 for term in formula.terms)):
        return
    rows = None if isinstance(design.rows, range) else design.rows
    weights = rounded({"weights": design.weights})
    with suppress(InputError):  # sqrt(0.1 - x) may have a value in only one reading
        floats = arrays_of(build_design(formula.source, data, subset=rows), newdata)
        if floats["x"].shape == decimals["x"].shape and not has_decimals:
            yield rounded(floats) | weights
        exact = build_design(formula.source, BinaryTable(data), subset=rows, exact=True)
        arrays = arrays_of(exact, None if newdata is None else BinaryTable(newdata))
        # The formula's own numbers are still decimals, so here x > 0.1 would hold for x = 0.1.
        if arrays["x"].shape == decimals["x"].shape and is_close(arrays, floats):
            yield arrays | weights
