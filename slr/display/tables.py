"""Numbers with labels: R's named vector and its matrix."""

import copy
import html
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any, Self, overload

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..base.arithmetic import Array, plain, read_only
from ..base.errors import InputError, suggestion
from ..base.hints import no_attribute
from ..base.labels import RowLabels, is_index, pairing
from .ends import MOST_COLUMNS, MOST_ROWS, TextTable, ends, labels_at, note, with_gap
from .r_format import format_numbers, lay_out_vector

ARRAY_METHODS = {"shape", "ndim", "size", "T", "tolist", "any", "all"}
ARRAY_METHODS |= {"sum", "mean", "var", "std", "min", "max", "argmin", "argmax"}


class UnknownLabel(InputError, KeyError):
    """A label that a table does not have."""

    __str__ = InputError.__str__  # a KeyError would put its message in quotes


def position(labels: Sequence[str], label: str) -> int:
    """Where a label stands, in another letter case if need be."""
    label = unicodedata.normalize("NFC", label)
    found = [i for i, known in enumerate(labels) if known == label] or [
        i for i, known in enumerate(labels) if known.casefold() == label.casefold()
    ]
    if len(found) > 1:
        raise UnknownLabel(f"{label!r} labels positions {found}. Ask for one by its position.")
    if not found:
        raise UnknownLabel(f"Nothing is labelled {label!r}. {suggestion(label, labels[:5000])}")
    return found[0]


def select(labels: Sequence[str], key: Any) -> tuple[Any, Sequence[str] | None]:
    """A key as a numpy index, and the labels that it leaves (None where it picks just one)."""
    if isinstance(key, str):
        return position(labels, key), None
    if isinstance(key, int | np.integer):
        return key, None
    if isinstance(key, slice):
        return key, labels[key]
    wanted = np.array([position(labels, k) if isinstance(k, str) else k for k in key])
    if isinstance(labels, RowLabels) and wanted.dtype == bool:
        wanted = wanted[pairing(key, labels.for_pandas(), "the mask")]
    index = np.arange(len(labels))[wanted.tolist()]
    return index, labels[index] if isinstance(labels, RowLabels) else [labels[i] for i in index]


def pandas_labels(labels: Sequence[str]) -> Any:
    return labels.for_pandas() if isinstance(labels, RowLabels) else list(labels)


def distinct(labels: Sequence[str]) -> list[str]:
    """Labels fit to be keys: a repeat gets a number, so that no value is lost.

    >>> distinct(["g2", "x", "g2"])
    ['g2', 'x', 'g2.1']
    """
    taken, repeats, keys = set(labels), Counter[str](), []
    for label in labels:
        key = label
        while repeats[label] and key in taken:
            key = f"{label}.{repeats[label]}"
            repeats[label] += 1
        repeats[label] = repeats[label] or 1
        taken.add(key)
        keys.append(key)
    return keys


class Labelled(NDArrayOperatorsMixin):
    """What vectors and tables share: in arithmetic, they are their bare arrays."""

    values: Array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        def bare(items: Any) -> tuple[Any, ...]:
            return tuple(x.values if isinstance(x, Labelled) else x for x in items)

        if "out" in options:
            options["out"] = bare(options["out"])
        return getattr(ufunc, method)(*bare(inputs), **options)

    def round(self, decimals: int = 0, out: Any = None) -> Self:
        """Rounding is for reading, so it keeps the labels. numpy.round calls this too."""
        rounded = copy.copy(self)
        rounded.values = read_only(self.values.round(decimals, out).copy())
        return rounded

    def __round__(self, ndigits: int = 0) -> Self:
        return self.round(ndigits)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        yield from self.values.tolist()

    def __getattr__(self, name: str) -> Any:
        if name in ARRAY_METHODS:
            return getattr(self.values, name)
        hint = "Index it by label or position, or use its .values, .to_dict() or .to_pandas()"
        if name in vars(self).get("columns", ()):
            hint = f"For that column, index it with [{name!r}]"
        raise no_attribute(f"A {type(self).__name__}", name, hint)


class Vector(Labelled):
    """Values with labels.

    >>> heights = Vector(np.array([1.5, 1.75]), ["ash", "elm"])
    >>> heights["elm"], heights[0], heights.to_dict()
    (1.75, 1.5, {'ash': 1.5, 'elm': 1.75})
    """

    def __init__(self, values: Array, labels: Sequence[str], na: str = "NA") -> None:
        self.values, self.labels, self.na = read_only(values), labels, na

    @overload
    def __getitem__(self, key: str | int) -> float: ...
    @overload
    def __getitem__(self, key: slice | list[Any] | Array) -> "Vector": ...
    def __getitem__(self, key: Any) -> Any:
        index, labels = select(self.labels, key)
        found = self.values[index]
        return plain(found) if labels is None else Vector(found, labels, self.na)

    @property
    def index(self) -> Any:
        """The pandas index of the rows, if they had one, by which they are paired with data."""
        has_index = isinstance(self.labels, RowLabels) and is_index(self.labels.labels)
        return pandas_labels(self.labels) if has_index else None

    def __contains__(self, label: object) -> bool:
        return label in self.labels

    def to_dict(self) -> dict[str, Any]:
        """{label: value}"""
        return dict(zip(distinct(self.labels), self))

    def to_pandas(self) -> Any:
        """A Series. Rows keep the data's own index, so that it lines up with them again."""
        return import_module("pandas").Series(self.values.copy(), pandas_labels(self.labels))

    def to_string(self) -> str:
        """The text with every value, however many."""
        return self.text(len(self))

    def __repr__(self) -> str:
        return self.text(MOST_ROWS)

    def text(self, most: int) -> str:
        if not len(self):
            return "numeric(0)"
        shown = ends(len(self), most)
        cells = with_gap(format_numbers(self.values[shown], na=self.na), len(self))
        text = lay_out_vector(labels_at(self.labels, shown), cells)
        return text + note(f"{len(self):,} values", len(self) <= most)

    def _repr_html_(self) -> str:
        return Table(self.values[:, None], self.labels, [""], self.na)._repr_html_()


class Table(Labelled):
    """A matrix with labels. Index it as table[row, column], or table[column] for a whole one.

    >>> table = Table(np.array([[1.0, 2.5], [3.0, 4.0]]), ["ash", "elm"], ["age", "height"])
    >>> table
        age height
    ash   1    2.5
    elm   3    4.0
    >>> table["elm", "age"], table["height"][0]
    (3.0, 2.5)
    """

    def __init__(
        self,
        values: Array,
        rows: Sequence[str] | None,  # None numbers them
        columns: Sequence[str],
        na: str = "NA",
        printer: Callable[["Table"], str] | None = None,
        undefined: Array | None = None,  # where a NaN is a 0/0, which R prints as NaN and not NA
    ) -> None:
        self.values, self.columns = read_only(values), columns
        self.rows = RowLabels(range(len(values))) if rows is None else rows
        self.na, self.printer, self.undefined = na, printer, undefined

    def round(self, decimals: int = 0, out: Any = None) -> Self:
        rounded = super().round(decimals, out)
        rounded.printer = None  # it would show a p-value that is rounded to 0 as < 2.2e-16
        return rounded

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, tuple):
            is_row = not isinstance(key, str) or (key not in self.columns and key in self.rows)
            key = (key, slice(None)) if is_row else (slice(None), key)
        (i, rows), (j, columns) = select(self.rows, key[0]), select(self.columns, key[1])
        found = self.values[i][..., j]
        if rows is not None and columns is not None:
            return Table(found, rows, columns, self.na)
        labels = rows if columns is None else columns
        return plain(found[()]) if labels is None else Vector(found, labels, self.na)

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """{column: {row: value}}, which `pandas.DataFrame` accepts."""
        return {name: self[:, j].to_dict() for j, name in enumerate(distinct(self.columns))}

    def to_pandas(self) -> Any:
        """A DataFrame. Rows keep the data's own index, so that it lines up with them again."""
        rows, columns = pandas_labels(self.rows), list(self.columns)
        return import_module("pandas").DataFrame(self.values.copy(), rows, columns)

    def by_column(self) -> dict[str, Array]:
        """{column: its bare array}, which `lm` and the plots accept as data."""
        return dict(zip(distinct(self.columns), self.values.T))

    def text_cells(self, most_rows: int, most_columns: int) -> TextTable:
        """The table, or its ends, as text. Each column has its own format."""
        height, width = self.values.shape
        rows, columns = ends(height, most_rows), ends(width, most_columns)
        shown = np.ix_(rows, columns)
        cells = [format_numbers(column, na=self.na) for column in self.values[shown].T]
        if self.undefined is not None:
            for i, j in np.argwhere((self.undefined & np.isnan(self.values))[shown]):
                cells[j][i] = "NaN"
        return TextTable(self.rows, self.columns, rows, columns, cells)

    def to_string(self) -> str:
        """The text with every row and column, however many."""
        return self.printer(self) if self.printer else self.text_cells(*self.values.shape).plain()

    def __repr__(self) -> str:
        return (
            self.to_string() if self.printer else self.text_cells(MOST_ROWS, MOST_COLUMNS).plain()
        )

    def _repr_html_(self) -> str:
        return self.text_cells(MOST_ROWS, MOST_COLUMNS).html()


class NamedArray(np.ndarray[Any, Any]):
    """A numpy array that also answers to names, as in fit.coefficients["x"].

    Whatever is computed from it has no names, since its values may be in another order.
    """

    labels: Sequence[str] | None = None

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, list) else [key]
        if any(isinstance(each, str) for each in keys):
            if self.labels is None:
                raise UnknownLabel("This copy has no names. slr.coef(fit) gives the estimates'.")
            key, _ = select(self.labels, key)
        return np.asarray(self)[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]  # a number, if the array has no dimensions

    def __reduce__(self) -> Any:
        return named_array, (np.asarray(self), self.labels)

    def __deepcopy__(self, memo: Any) -> Any:
        return named_array(np.array(self), self.labels)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def named_array(values: Array, labels: Sequence[str] | None) -> Array:
    named = values.view(NamedArray)
    named.labels = labels
    return named


class Printed:
    """A result that shows its text at the prompt and in a notebook, as R's results do."""

    def __repr__(self) -> str:
        return str(self)

    def __str__(self) -> str:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"
