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
import decimal
import math
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.arithmetic import Array, like, quietly
from ..base.errors import InputError
from ..data.columns import column_names, find_column
from ..formula.design import Design, build_design, same
from ..linear.lm import Fit, fit_design
from ..linear.rank import RankRule
from ..reference.oracle import CONTEXT, cells_of, without_roundoff
from ..reference.report import report
from .expectations import numbers_of

SAME_COLUMN = 1e-6  # of its largest value: more than rounding, and less than a change of meaning


class Arrays(NamedTuple):
    """All the numbers that a report depends on. Matrices have a row for each column of X."""

    x: Array
    y: Array
    offset: Array | None
    weights: Array | None
    new_x: Array | None
    new_offset: Array | None


@dataclasses.dataclass(frozen=True, eq=False)
class Tabulated(Design):
    """A design whose columns, for the data and for the new rows, are already worked out."""

    arrays: Arrays

    def code(self, values: Any, n: int, spare: int = 0) -> Array:
        return np.vstack([self.arrays.x, np.empty((spare, n), object)])

    def new_columns(self, newdata: Any) -> tuple[Array, Array | None]:
        assert self.arrays.new_x is not None
        return self.arrays.new_x, self.arrays.new_offset


@dataclasses.dataclass(frozen=True, eq=False)
class Reading:
    """The oracle's model on other numbers. Nothing is worked out until it is asked for."""

    original: Fit
    arrays: Arrays
    newdata: Any
    level: float
    cluster: Any

    @cached_property
    def fit(self) -> Fit:
        design, arrays = self.original.design, self.arrays
        fields = {field.name: getattr(design, field.name) for field in dataclasses.fields(Design)}
        fields |= {"y": arrays.y, "offset": arrays.offset, "weights": arrays.weights}
        with decimal.localcontext(CONTEXT):
            return without_roundoff(fit_design(Tabulated(**fields, arrays=arrays), RankRule()))

    @property
    def keeps_rank(self) -> bool:
        return same(self.fit.solution.aliased, self.original.solution.aliased)

    @cached_property
    def numbers(self) -> dict[str, Array]:
        with decimal.localcontext(CONTEXT):
            return numbers_of(report(self.fit, self.newdata, self.level, self.cluster))

    def truth(self, key: str) -> Array:
        # Many libraries give nothing but these, and the rest of a report costs more than the fit.
        return self.fit.coefficients.astype(float) if key == "coefficients" else self.numbers[key]


def binary(values: Any) -> Any:
    """The exact value of the float nearest to each number."""
    if values is None:
        return None
    return np.frompyfunc(CONTEXT.create_decimal_from_float, 1, 1)(values.astype(float))


def arrays_of(design: Design, newdata: Any) -> Arrays:
    new_x, new_offset = (None, None) if newdata is None else design.new_columns(newdata)
    return Arrays(design.columns(), design.y, design.offset, design.weights, new_x, new_offset)


def rounded(arrays: Arrays) -> Arrays:
    return Arrays(*map(binary, arrays))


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

    return all(close(a, b) for a, b in zip(one, other) if a is not None and b is not None)


def candidates(design: Design, decimals: Arrays, data: Any, newdata: Any) -> Iterator[Arrays]:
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
    weights = binary(design.weights)
    with suppress(InputError):  # sqrt(0.1 - x) may have a value in only one reading
        floats = arrays_of(build_design(formula.source, data, subset=rows), newdata)
        if floats.x.shape == decimals.x.shape and not has_decimals:
            yield rounded(floats)._replace(weights=weights)
        exact = build_design(formula.source, BinaryTable(data), subset=rows, exact=True)
        arrays = arrays_of(exact, None if newdata is None else BinaryTable(newdata))
        # The formula's own numbers are still decimals, so here x > 0.1 would hold for x = 0.1.
        if arrays.x.shape == decimals.x.shape and is_close(arrays, floats):
            yield arrays._replace(weights=weights)


def without_aliased(arrays: Arrays, fit: Fit) -> Arrays:
    dropped, zero = fit.solution.aliased[:, None], like(arrays.y, 0)
    new_x = None if arrays.new_x is None else np.where(dropped, zero, arrays.new_x)
    return arrays._replace(x=np.where(dropped, zero, arrays.x), new_x=new_x)


@quietly
def other_readings(fit: Fit, data: Any, newdata: Any, level: float, cluster: Any) -> list[Reading]:
    """Those that differ from the oracle's, and from one another. Whole numbers have none."""
    with decimal.localcontext(CONTEXT):
        decimals = arrays_of(fit.design, newdata)
        distinct = [without_aliased(decimals, fit)]
        for candidate in candidates(fit.design, decimals, data, newdata):
            arrays = without_aliased(candidate, fit)
            if not any(all(map(same, arrays, seen)) for seen in distinct):
                distinct.append(arrays)
    return [Reading(fit, arrays, newdata, level, cluster) for arrays in distinct[1:]]
