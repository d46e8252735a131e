"""From whatever users hold (lists, arrays, pandas, polars) to numbers, times or factors.

Every column that comes out is a copy, so that later changes to the input cannot reach a fit.
"""

import dataclasses
import datetime
import io
import itertools
import numbers
import os
import re
import unicodedata
import zoneinfo
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np

from ..base import limits
from ..base.arithmetic import Array, to_decimal
from ..base.errors import InputError, listing, suggestion
from ..base.labels import RowLabels, index_of
from .factors import Factor, dictionary_order, is_missing, label, logical
from .frames import Suspected, Unreadable, in_zones
from .notation import AMOUNT, DATE_IN_DIGITS
from .times import Times, count_times, for_reading, from_objects, with_gaps

Column: TypeAlias = Array | Factor
DISGUISES = {"dates": (DATE_IN_DIGITS, "as.Date"), "numbers": (AMOUNT, "as.numeric")}


def fields_of(data: Any) -> Sequence[str]:
    """The names in a structured array. The type is asked first, as pandas is slow to say no."""
    return (hasattr(type(data), "dtype") and getattr(data.dtype, "names", None)) or ()


def column_names(data: Any) -> list[Any]:
    """The keys of a mapping, the fields of a structured array, or the columns of a frame."""
    if isinstance(data, Mapping):
        return list(data)
    if fields := fields_of(data):
        return list(fields)
    if hasattr(type(data), "collect"):
        raise InputError("The data are a lazy frame, which has no values yet. Call its .collect().")
    if hasattr(data, "columns"):
        return list(data.columns)
    cure = "Read a file with slr.read_csv." if is_file(data) else "Write {'x': x, 'y': y}."
    raise InputError(
        f"The data must map column names to columns, or be a data frame, not {type(data).__name__}."
        f" {cure}"
    )


def is_table(data: Any) -> bool:
    """Whether this has columns with names."""
    is_frame = hasattr(type(data), "collect") or hasattr(data, "columns")
    return isinstance(data, Mapping) or is_frame or bool(fields_of(data))


def is_data(data: Any) -> bool:
    """Whether this is a table or a column."""
    return is_table(data) or isinstance(data, list) or hasattr(data, "shape")


def is_file(data: Any) -> bool:
    """Whether this is a file, or looks like the name of one."""
    is_name = isinstance(data, str) and os.path.splitext(data)[1][1:].isalpha()
    return is_name or isinstance(data, os.PathLike | io.IOBase)


def find_column(name: str, names: Sequence[Any]) -> Any:
    """The column that a name means: itself, or the only one spelled nearly so (as R respells)."""
    if names.count(name) == 1:
        return name
    for respell in (
        lambda text: text,
        lambda text: unicodedata.normalize("NFC", text).strip(),
        lambda text: unicodedata.normalize("NFC", text).strip().casefold(),
        lambda text: re.sub(r"\W", ".", unicodedata.normalize("NFC", text).strip().casefold()),
    ):
        wanted = respell(name)
        found = [known for known in names if respell(str(known)) == wanted]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{name!r} could be any of the columns {listing(found)}. Name just one."
            )
    raise InputError(f"The data have no column {name!r}. {suggestion(name, map(str, names))}")


def distinct_values(values: Any) -> tuple[list[Any], Array]:
    """Each value once, and every row's place among them. All else can then work on the few."""
    seen: dict[Any, int] = defaultdict(itertools.count().__next__)  # a new value gets a new place
    places = np.fromiter(map(seen.__getitem__, values), np.intp, len(values))
    return list(seen), places


def categorise(distinct: list[Any], places: Array, from_text: bool = False) -> Factor:
    """A factor whose levels are as in a dictionary if any is text, and otherwise as they come."""
    kinds, labels = set(map(type, distinct)), distinct
    # Identifiers are too many to be fitted, so their order and spelling are not worth the time.
    if len(distinct) > limits.LEVELS and kinds <= {str, type(None)}:
        levels = [text for text in distinct if text is not None]
    else:
        labels = [None if is_missing(value) else label(value) for value in distinct]
        levels = [text for text in dict.fromkeys(labels) if text is not None]
        if any(issubclass(kind, str) for kind in kinds):
            levels.sort(key=dictionary_order)
    codes: dict[Any, int] = dict(zip(levels, itertools.count())) | {None: -1}
    recode = np.fromiter(map(codes.__getitem__, labels), np.intp, len(labels))
    return Factor(recode[places], tuple(levels), from_text=from_text)


def as_factor(column: Column) -> Factor:
    """Any column as categories."""
    if isinstance(column, Factor):
        return Factor(column.codes, column.levels)
    column = for_reading(column)
    values = column.astype(float) if column.dtype == object else column
    distinct, places = np.unique(values, return_inverse=True)
    limits.require_within(len(distinct), limits.LEVELS, "distinct numbers for a factor")
    return categorise(distinct.tolist(), places)


def factor(values: Any, levels: Iterable[Any] | None = None) -> Factor:
    """Treat values as categories. The first of `levels` is the baseline.

    >>> factor(["low", "high", None, "low"], levels=["low", "high"])
    factor of 4 values with levels 'low', 'high'
    """
    result = as_factor(read_column(values, "The factor", categories=True))
    wanted = list(result.levels) if levels is None else [label(level) for level in levels]
    if len(set(wanted)) < len(wanted):
        raise InputError(f"The levels {listing(wanted)} name one level twice.")
    for level in set(result.present()) - set(wanted):
        raise InputError(f"{level!r} is not among the levels. {suggestion(level, wanted)}")
    return dataclasses.replace(result.with_levels(wanted), index=index_of(values))


def refuse_disguised(column: Factor, name: str, index: Any) -> None:
    """One typo makes pandas hold numbers as text, and it holds a file's dates so unless told.

    Those must not become a factor. But a few values that repeat, such as "4", "6" and "8", are
    how people mark groups.
    """
    count = int(np.count_nonzero(column.codes >= 0))
    enough = min(5, max(3, count))
    if len(column.levels) < enough:
        return
    for kind, (pattern, function) in DISGUISES.items():
        if sum(bool(pattern.fullmatch(level.strip())) for level in column.levels[:1000]) >= enough:
            fits = (bool(pattern.fullmatch(level.strip())) for level in column.levels)
            stray = np.flatnonzero(~np.array([*fits, True])[column.codes])
            if not len(stray):
                raise InputError(
                    f"{name} holds {kind} as text, such as {column.levels[0]!r}. Write {function}"
                    f"({name}) or convert the column, or write factor({name}) for categories."
                )
            if 4 * len(stray) <= count:
                refuse_cell(name, kind, RowLabels(stray, index)[0], column[stray[0]])


def refuse_cell(name: str, kind: str, row: str, cell: Any) -> None:
    raise InputError(
        f"{name} holds {kind}, but row {row} has {cell!r}. "
        "Correct that cell, or use factor() if the column holds categories."
    )


def read_text(values: Any, name: str, categories: bool, index: Any) -> Factor:
    """A column with text in it."""
    distinct, places = distinct_values(values)
    column = categorise(distinct, places, from_text=True)
    if not categories:
        if not all(isinstance(value, str) or is_missing(value) for value in distinct):
            rows = np.flatnonzero([isinstance(value, str) for value in values])
            refuse_cell(name, "numbers", RowLabels(rows, index)[0], values[rows[0]])
        refuse_disguised(column, name, index)
    return column


def read_objects(values: Any, name: str, exact: bool, categories: bool, index: Any) -> Column:
    """A column of Python objects, by the kinds that it holds."""
    # Any text settles the matter, and the first value usually shows it.
    kinds = {str} if len(values) and isinstance(values[0], str) else set(map(type, values))
    if kinds <= {float, int} and not exact:
        return np.array(values, float)
    if any(issubclass(kind, str) for kind in kinds):
        return read_text(values, name, categories, index)
    known = [None if is_missing(value) else value for value in values]
    kinds = set(map(type, known)) - {type(None)}

    def all_are(*wanted: Any) -> bool:
        return bool(kinds) and all(issubclass(kind, wanted) for kind in kinds)

    if all_are(bool, np.bool_):
        return logical(np.array(known, bool), [value is None for value in known])
    if all_are(datetime.date, np.datetime64):
        return count_times(from_objects(known), exact)
    if all_are(datetime.timedelta, np.timedelta64):
        return count_times(with_gaps(known, "timedelta64"), exact)
    if kinds and not all_are(numbers.Real, Decimal):
        raise TypeError(f"it holds {listing(sorted(kind.__name__ for kind in kinds))}")
    return np.array(list(map(with_all_digits, known)), object) if exact else np.array(known, float)


def with_all_digits(value: Any) -> Decimal:
    """Integers and Decimals keep all their digits."""
    if value is None or isinstance(value, Decimal):
        return Decimal("NaN") if value is None else value
    return to_decimal(int(value) if isinstance(value, numbers.Integral) else float(value))


def unwrapped(values: Any) -> Any:
    """The array that a column of pandas holds, which numpy is slow to find."""
    return values.to_numpy() if hasattr(type(values), "iloc") else values


def plain_floats(values: Any) -> Array | None:
    """The array itself, not a copy, if it is one column of float64."""
    array = unwrapped(values) if getattr(values, "dtype", None) is np.dtype(float) else None
    return array if type(array) is np.ndarray and array.ndim == 1 else None


def read_values(values: Any, name: str, exact: bool, categories: bool) -> Column:
    """A list, an array, or a column of pandas or polars."""
    if isinstance(values, list | tuple):
        return read_objects(values, name, exact, categories, None)
    dtype = getattr(values, "dtype", None)
    if (levels := getattr(dtype, "categories", None)) is not None and hasattr(levels, "__len__"):
        if hasattr(coded := getattr(values, "array", values), "codes"):  # pandas' category
            return Factor(np.array(coded.codes, np.intp), tuple(map(label, levels)))
        if type(dtype).__name__ == "Enum":  # polars'
            return categorise(*distinct_values(values)).with_levels(list(map(label, levels)))
    array = np.atleast_1d(unwrapped(values))
    if array.shape[1:] not in ((), (1,)):
        raise TypeError(f"it has the shape {array.shape}")
    array = array[:, 0] if array.ndim > 1 else array
    kind = "O" if np.ma.is_masked(array) else array.dtype.kind
    if kind in "fiu" and not exact:
        return np.array(array, float)
    if kind == "b":
        return logical(array)
    if kind in "Mm":
        zone = getattr(dtype, "time_zone", None)  # which polars keeps apart from the values
        return count_times(in_zones(array, [zoneinfo.ZoneInfo(zone)]) if zone else array, exact)
    cells = array if type(array) is np.ndarray and array.dtype == object else array.tolist()
    return read_objects(cells, name, exact, categories, index_of(values))


def read_column(values: Any, name: str, exact: bool = False, categories: bool = False) -> Column:
    """Floats (Decimals if `exact`), times, or a factor. A lone value is a column of one."""
    if isinstance(values, Factor):
        return Factor(values.codes.copy(), values.levels, values.logical, values.from_text)
    if isinstance(values, Times):
        return values.copy()
    if isinstance(values, Unreadable) and not categories:
        raise InputError(values.problem)
    if isinstance(values, Suspected) and (values.astype(float) == values.code).any():
        raise InputError(values.problem)
    try:
        return read_values(values, name, exact, categories)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not one column of numbers, text or dates: {error}.") from None


def read_numbers(values: Any, name: str, missing: bool = False) -> Array:
    """A sequence that must hold finite numbers, and may have gaps only if `missing`."""
    column = read_column(values, name)
    if isinstance(column, Factor | Times):
        raise InputError(f"{name} must hold numbers.")
    bad = np.isinf(column) if missing else ~np.isfinite(column)
    if bad.any():
        raise InputError(f"{name} is missing or infinite in row {bad.argmax() + 1}.")
    return column
