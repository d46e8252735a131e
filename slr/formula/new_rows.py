"""New data as people give them: a table, one row of a frame, or a lone value beside a list."""

import numbers
from collections.abc import Iterable, Mapping, Sized
from contextlib import suppress
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..data.columns import find_column, is_file, is_table
from .design import Design
from .new_weights import weight_columns
from .predictors import variables


def from_row(design: Design, newdata: Any) -> Any:
    """One row of a frame, by column. Anything else is left as it is."""
    if hasattr(type(newdata), "_asdict"):  # a namedtuple, as from pandas' itertuples
        return newdata._asdict()
    if is_labelled_row(newdata, design):
        has_name = getattr(newdata, "name", None) is not None  # which labels the prediction
        return newdata.to_frame().T if has_name else newdata.to_dict()
    return newdata


def as_table(design: Design, newdata: Any, also: Iterable[str] = ()) -> Any:
    """The new rows as columns of one length: those that the model needs, and `also` these."""
    newdata = from_row(design, newdata)
    if isinstance(newdata, Mapping) and any(map(is_lone, newdata.values())):
        used = [*needed_columns(design), *weight_columns(design), *also]
        return with_lone_values_repeated(newdata, used)
    if is_table(newdata) or is_file(newdata):
        return newdata
    needed = needed_columns(design)
    is_value = len(needed) == 1 and isinstance(newdata, numbers.Real)
    example = ", ".join(f"{name!r}: {newdata if is_value else '[...]'}" for name in needed)
    raise InputError(f"New data must name their columns, as in slr.predict(fit, {{{example}}})")


def needed_columns(design: Design) -> list[str]:
    """The columns from which the predictors and offsets are worked out."""
    mentioned = dict.fromkeys(name for node in variables(design) for name in node.names())
    return [name for name in mentioned if name in design.data]


def keys_for(names: Iterable[str], keys: list[Any]) -> list[Any]:
    """The keys that these names mean. Whoever reads a column that is absent will say so."""
    found = []
    for name in names:
        with suppress(InputError):
            found.append(name if name in keys else find_column(name, keys))
    return found


def is_labelled_row(values: Any, design: Design) -> bool:
    """In pandas, a row and a column are both a Series. A row is labelled by the model's columns."""
    is_series = getattr(values, "ndim", None) == 1 and hasattr(values, "to_dict")
    return is_series and bool(keys_for(design.data, list(values.to_dict())))


def is_lone(value: Any) -> bool:
    return isinstance(value, str) or not isinstance(value, Sized) or getattr(value, "ndim", 1) == 0


def with_lone_values_repeated(columns: Mapping[Any, Any], needed: list[str]) -> Any:
    """A lone value holds in every row. A short list does not, as it may have lost a value."""
    used = {key: columns[key] for key in keys_for(needed, list(columns))}
    lone = {key: np.asarray(value)[()] for key, value in used.items() if is_lone(value)}
    lengths = [len(value) for key, value in used.items() if key not in lone]
    if not lone or not lengths:
        return columns
    repeated = {key: [value] * lengths[0] for key, value in lone.items()}
    return (columns if isinstance(columns, dict) else dict(columns)) | repeated
