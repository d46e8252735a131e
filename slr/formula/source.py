"""A fit's way back to columns that its formula did not use: the rows' times, and their clusters.

To copy them all would make every fit pay for what few need. So a fit keeps a table of its own that
shares the columns' memory. A frame's library sees to it that the user's later changes do not reach
that table. Lists and arrays have no such guard. Those that may be times are copied at once, and any
other is checked for changes before it is given out.
"""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arguments import require
from ..base.arithmetic import is_decimal
from ..base.errors import InputError
from ..base.labels import index_of
from ..data.columns import Column, column_names, find_column, read_column
from ..data.factors import Factor
from ..data.time_columns import time_columns

SAMPLE = 256  # cells of each list or array that are remembered


def shared(values: Any) -> Any:
    """A frame or a column of its own. pandas 3 and polars copy no cell until one is written to."""
    if hasattr(type(values), "iloc"):
        return copy.copy(values)  # which is a full copy in older pandas, as it must be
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

    def __init__(self, data: Any, labels: Any) -> None:
        self.table, self.samples = shared(data), {}
        if self.table is data:
            self.table = {name: shared(data[name]) for name in column_names(data)}
            self.samples = {name: sample(values) for name, values in self.table.items()}
            self.times = time_columns(self.table, labels)

    @cached_property
    def times(self) -> dict[str, Any]:
        """The columns that may say when each row is. A frame is searched only when asked."""
        return time_columns(self.table, index_of(self.table))

    def __getstate__(self) -> dict[str, Any]:
        """A saved fit must not carry off columns that are no part of it."""
        return {"table": None, "times": self.times}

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
