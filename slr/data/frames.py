"""What a table knows beyond its values: its rows' names, its times' zone, and its flaws."""

import functools
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.arithmetic import Array
from ..base.errors import suggestion
from ..base.hints import no_attribute
from ..base.labels import RowLabels, index_of
from ..display.ends import MOST_COLUMNS, MOST_ROWS, TextTable, ends
from ..display.r_format import format_numbers, printable
from ..display.tables import UnknownLabel

SEVERAL_ZONES = "several"


class Frame(dict[str, Array]):
    """A file's columns by name, and the names of its rows if it has any."""

    def __init__(self, columns: Mapping[str, Array], row_names: Sequence[str] | None = None):
        super().__init__(columns)
        self._row_names, self._as_read = row_names, dict(columns)

    @property
    def row_names(self) -> Sequence[str] | None:
        """None once every column has been replaced, as the rows may then be in another order."""
        unchanged = any(self.get(name) is column for name, column in self._as_read.items())
        return self._row_names if unchanged else None

    def copy(self) -> "Frame":
        return Frame(self, self.row_names)

    def __or__(self, more: Any) -> Any:
        joined = self.copy()
        joined.update(more)
        return joined

    def __getitem__(self, key: Any) -> Array:
        with suppress(KeyError, TypeError):  # a list or a mask cannot be a key
            return super().__getitem__(key)
        if isinstance(key, str):
            raise UnknownLabel(
                f"The data have no column {key!r}. {suggestion(key, map(str, self))}"
            )
        if isinstance(key, list) and all(isinstance(name, str) for name in key):
            wanted, cure = "several columns", f"{{name: data[name] for name in {key}}}"
        else:
            wanted, rows = ("one row", [key]) if isinstance(key, int) else ("some rows", "rows")
            cure = f"{{name: column[{rows}] for name, column in data.items()}}"
        raise UnknownLabel(f"The data are a dict of columns. For {wanted}, use {cure}")

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            hint = "It is a dict of columns. For the methods of pandas, use pandas.DataFrame(data)"
            raise no_attribute("This table", name, f"Use data[{name!r}]" if name in self else hint)

    def to_string(self) -> str:
        """The text with every row and column, however many."""
        return self.text(sys.maxsize, sys.maxsize)

    def __repr__(self) -> str:
        return self.text(MOST_ROWS, MOST_COLUMNS)

    def text(self, most_rows: int, most_columns: int) -> str:
        arrays = [np.asanyarray(column) for column in self.values()]
        if len({array.shape for array in arrays}) != 1 or arrays[0].ndim != 1:
            return super().__repr__()  # what was put in it no longer makes a table
        labels = RowLabels(range(len(arrays[0])), self.row_names)
        rows, columns = ends(len(labels), most_rows), ends(len(arrays), most_columns)
        cells = [cell_texts(arrays[j][rows]) for j in columns]
        return TextTable(labels, list(map(str, self)), rows, columns, cells).plain()


def cell_texts(column: Array) -> list[str]:
    if column.dtype.kind == "f":
        return format_numbers(column)
    zone = " UTC" if isinstance(column, Zoned) else ""
    return ["NA" if cell is None else printable(f"{cell}{zone}") for cell in column.tolist()]


class Marked(np.ndarray[Any, Any]):
    """An array with attributes, which stay with it when it is sliced, copied or pickled."""

    @classmethod
    def of(cls, values: Array, **marks: Any) -> Array:
        marked = values.view(cls)
        vars(marked).update(marks)
        return marked

    def __array_finalize__(self, source: Any) -> None:
        vars(self).update(getattr(source, "__dict__", ()))

    def __reduce__(self) -> Any:
        return functools.partial(type(self).of, **vars(self)), (np.asarray(self),)


class MarkedNumbers(Marked):
    """Arithmetic on these gives plain numbers."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]


class Unreadable(Marked):
    """The texts of a file's column that was meant to hold numbers, and why it cannot.

    It is refused only when a model uses it, because most files have columns that nobody needs.
    """

    problem = ""


class Suspected(MarkedNumbers):
    """A file's numbers, which no model may use while they hold a likely code for missing."""

    code, problem = np.nan, ""


class Zoned(Marked):
    """Date-times in UTC, with the zone in which they were written."""

    zone: Any = None


def in_zones(times: Array, zones: Iterable[Any]) -> Array:
    """Times in UTC, marked with the zones that their values had."""
    found = {str(zone): zone for zone in zones}
    return Zoned.of(times, zone=found.popitem()[1] if len(found) == 1 else SEVERAL_ZONES)


def labels_of(data: Any, columns: Iterable[str] = ()) -> Any:
    """What the rows of the data are called, if anything. In a dict, these columns may say."""
    if isinstance(data, Frame):
        return data.row_names
    if not isinstance(data, Mapping):
        return index_of(data)
    indexes = (index_of(data.get(name)) for name in columns)
    return next((index for index in indexes if index is not None), None)
