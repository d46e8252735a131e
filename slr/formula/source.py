"""A fit's way back to columns that its formula did not use, such as the one that names clusters.

To copy them all would make every fit pay for what few need. So a fit keeps a table of its own that
shares the columns' memory. Sorting the user's frame, or replacing a column, does not reach it.
Writing into a shared list or array does, and so that is looked for before a column is given out.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.arguments import require
from ..base.arithmetic import is_decimal
from ..base.errors import InputError
from ..data.columns import Column, column_names, find_column, read_column
from ..data.factors import Factor

SAMPLE = 256  # cells of each list or array that are remembered


def shared(values: Any) -> Any:
    """A frame or a column that pandas or polars will copy if the original is written to."""
    if hasattr(type(values), "iloc"):
        return values.copy(deep=False)
    return values.clone() if hasattr(type(values), "clone") else values


def sample(values: Any) -> Any:
    """Evenly spaced cells of a list or an array, in a form that == compares as a whole."""
    if isinstance(values, list):
        return values[:: len(values) // SAMPLE + 1]
    if isinstance(values, np.ndarray) and values.ndim:
        return values[:: len(values) // SAMPLE + 1].tobytes()
    return None


class Source:
    """The data as they were fitted."""

    def __init__(self, data: Any = None) -> None:
        self.table, self.samples = shared(data), {}
        if self.table is data and data is not None:
            self.table = {name: shared(data[name]) for name in column_names(data)}
            self.samples = {name: sample(values) for name, values in self.table.items()}

    def __reduce__(self) -> Any:
        return Source, ()  # a saved fit must not carry off columns that are no part of it

    def column(self, name: str, fitted: Mapping[str, Column]) -> Any:
        """A column's values, if neither it nor those that were `fitted` have been written over."""
        cure = f"Fit again, or give the values of {name} in the order of the fitted rows."
        require(self.table is not None, f"A saved or copied fit has no column {name!r}. {cure}")
        names = column_names(self.table)
        try:
            key = find_column(name, names)
        except InputError as problem:
            raise InputError(f"{problem} A fit knows only the columns it was made with.") from None
        is_intact = sample(self.table[key]) == self.samples.get(key) and all(
            still_holds(self.table[find_column(used, names)], column)
            for used, column in fitted.items()
        )
        require(is_intact, f"The data have been changed since the fit. {cure}")
        return self.table[key]


def still_holds(values: Any, then: Column) -> bool:
    """Whether a column of numbers is as it was. Rows cannot move unless the response does."""
    if isinstance(then, Factor) or is_decimal(then):  # the oracle leaves no time for changes
        return True
    now = read_column(values, "The column", categories=True)
    return not isinstance(now, Factor) and np.array_equal(now, then, equal_nan=True)
