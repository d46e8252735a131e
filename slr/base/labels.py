"""The labels of rows, and pairing values by them.

A pandas Series carries its rows' labels, its *index*, and sorting or filtering a frame moves them
with the values. So values that have an index are paired with the data by it, never by position.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from .arithmetic import Array
from .errors import InputError

ABSENT = -1  # stands for the row of a period that the data lack
BY_POSITION = "To pair by position, use .to_numpy()."


@dataclass(frozen=True, eq=False)
class RowLabels(Sequence[str]):
    """The labels of some rows of the data, made only when read. Without any, R's "1", "2", …"""

    positions: Array | range
    labels: Any = None  # of all the rows: a pandas index, or a file's row names

    def __len__(self) -> int:
        return len(self.positions)

    @overload
    def __getitem__(self, key: int) -> str: ...
    @overload
    def __getitem__(self, key: slice | Array) -> "RowLabels": ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return RowLabels(self.positions[key], self.labels)
        if isinstance(key, np.ndarray):
            return RowLabels(np.asarray(self.positions)[key], self.labels)
        if self.positions[key] == ABSENT:
            return "absent"
        if self.labels is None:
            return str(self.positions[key] + 1)
        label = self.labels[self.positions[key]]
        parts = label if isinstance(label, tuple) else (label,)
        return " ".join(str(part).removesuffix(" 00:00:00") for part in parts)

    def for_pandas(self) -> Any:
        """The labels as they came. pandas numbers rows without any from 0."""
        if not isinstance(self.positions, range) and ABSENT in self.positions:
            known = iter(self[self.positions != ABSENT].for_pandas())
            return [
                f"absent {i}" if k == ABSENT else next(known) for i, k in enumerate(self.positions)
            ]
        if self.labels is None:
            return self.positions
        if is_index(self.labels):
            return self.labels[np.asarray(self.positions)]
        return list(self)


def is_index(value: Any) -> bool:
    """Whether this is a pandas index. slr itself does not need pandas, so it does not import it."""
    return hasattr(type(value), "get_indexer")


def as_array(rows: Array | range) -> Array:
    """The positions of rows. A range stands for all of them, which numpy would list slowly."""
    return np.arange(len(rows)) if isinstance(rows, range) else rows


def index_of(values: Any) -> Any:
    """The index of a Series or a frame, or of a factor or result made from one. Otherwise None."""
    index = getattr(values, "index", None)
    return index if index is not None and is_index(index) else None


def require_same_index(columns: Mapping[str, Any]) -> None:
    """Columns that stand side by side must label their rows alike, if they label them at all."""
    indexes = [(name, i) for name, values in columns.items() if (i := index_of(values)) is not None]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise InputError(
                f"{name} and {indexes[0][0]} have different indexes. To pair them by index, put "
                f"them in one DataFrame. {BY_POSITION}"
            )


def pairing(values: Any, labels: Any, name: str) -> Array | slice:
    """Which of the values belongs to each row of data whose rows have these labels."""
    if (index := index_of(values)) is None:
        return slice(None)
    if not is_index(labels):
        is_shuffled = index.dtype.kind in "iu" and not index.is_monotonic_increasing
        if is_shuffled and np.array_equal(np.sort(index), np.arange(len(index))):
            raise InputError(
                f"The index of {name} puts the rows in another order, but the data have no index. "
                f"To pair by index, use .sort_index(). {BY_POSITION}"
            )
        return slice(None)
    if index.equals(labels):
        return slice(None)
    if not index.is_unique:
        raise InputError(
            f"The index of {name} repeats labels, and is not the data's. {BY_POSITION}"
        )
    places: Array = index.get_indexer(labels)
    if (places < 0).any():
        absent = RowLabels(np.flatnonzero(places < 0), labels)[0]
        raise InputError(
            f"The index of {name} lacks the data's row {absent!r}. To pair by index and leave such "
            f"rows out, use .reindex(data.index). {BY_POSITION}"
        )
    return places
