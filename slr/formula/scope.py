"""The columns that a formula's names refer to, and what was learned from them.

Some functions learn from the data: scale(x) learns a mean and a standard deviation. Predicting
with the mean of the *new* rows would change the meaning of the coefficient, so whatever is learned
goes into a memory, which the fit keeps and prediction reuses.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..base import limits
from ..base.arithmetic import Array, to_decimal
from ..base.errors import InputError, Misuse
from ..base.labels import RowLabels, index_of, pairing, require_same_index
from ..data.columns import Column, column_names, find_column, plain_floats, read_column
from ..data.factors import Factor
from ..data.frames import labels_of


class Scope:
    """Reads each column once. Pass the `memory` of a fit to treat new rows as it did its own."""

    def __init__(self, data: Any, exact: bool = False, memory: dict[Any, Any] | None = None):
        self.data, self.names, self.exact = data, column_names(data), exact
        self.is_mapping = isinstance(data, Mapping)
        self.learning, self.memory = memory is None, dict(memory or {})
        self.columns: dict[str, Column] = {}  # those read so far
        self.keys: dict[str, Any] = {}  # what the data call each of them
        self.indexed: dict[str, Any] = {}  # in a dict, the first of them that had an index
        self.unchecked: set[str] = set()  # those so far read only as categories
        self.n: int | None = None
        # The system hands over one large block of memory several times as fast as many small ones.
        self.expected = 0  # columns to be read
        self.room: list[Array] = []

    def learn(self, key: Any, compute: Callable[[], Any]) -> Any:
        if key not in self.memory:
            self.memory[key] = compute()
        return self.memory[key]

    def constant(self, value: Any) -> Array:
        return np.array([to_decimal(value) if self.exact else float(value)])

    @property
    def labels(self) -> Any:
        """What the rows are called, if anything."""
        return labels_of(self.indexed or self.data, self.indexed)

    def row(self, position: int) -> str:
        """A row as its user knows it, for a message."""
        return f"row {RowLabels(range(position, position + 1), self.labels)[0]}"

    def column(self, name: str, categories: bool = False) -> Column:
        """A column of the data. With `categories`, text is text even if it looks like numbers."""
        known = self.columns.get(name)
        if known is None or (name in self.unchecked and not categories):
            key = find_column(name, self.names)
            values, self.keys[name] = self.data[key], key
            if self.is_mapping and index_of(values) is not None:
                self.indexed = self.indexed or {name: values}
                require_same_index(self.indexed | {name: values})
            known = self.columns[name] = self.read(values, name, categories)
            self.unchecked -= {name}
            if categories and self.learning and isinstance(known, Factor):
                self.unchecked.add(name)
        return known

    def read(self, values: Any, name: str, categories: bool = False) -> Column:
        floats = plain_floats(values) if self.room else None
        if floats is not None and len(floats) == self.n:
            np.copyto(self.room[-1], floats)
            return self.room.pop()
        column = read_column(values, name, self.exact, categories)
        if self.n is None:
            self.n, self.first = len(column), name
            if self.expected > 8 and self.n * self.expected <= limits.CELLS and not self.exact:
                self.room = list(np.empty((self.expected - 1, self.n)))
        return self.one_a_row(column, name)

    def one_a_row(self, column: Column, name: str) -> Column:
        if len(column) != self.n:
            raise InputError(f"{name} has {len(column)} rows, but {self.first} has {self.n}.")
        return column

    def beside(self, values: Any, name: str) -> Column:
        """Values that were given apart from the data, in the order of its rows."""
        column: Column = read_column(values, name, self.exact)[pairing(values, self.labels, name)]
        return column

    def numbers(self, value: Any) -> Array:
        """A value where arithmetic needs one: TRUE counts as 1, and times as their counts."""
        if isinstance(value, np.ndarray):
            return np.asarray(value)
        if isinstance(value, Factor) and value.logical:
            return np.concatenate([*map(self.constant, (0, 1, "NaN"))])[value.codes]
        shown = f", such as {value.levels[0]!r}" if getattr(value, "levels", None) else ""
        raise Misuse(f"This needs numbers, but has categories{shown}.")
