"""New data as people give them: a table, one row of a frame, or a lone value beside a list.

After a weighted fit, a prediction interval also needs each new response's weight. Only the ratios
of weights mean anything, so there is no natural weight to assume. Were the fit's weights all 100
times larger, an interval "at weight 1" would be 10 times as wide.
"""

import numbers
from collections.abc import Iterable, Mapping, Sized
from contextlib import suppress
from typing import Any

import numpy as np

from ..base.arguments import require
from ..base.arithmetic import Array, quietly
from ..base.errors import InputError, listing
from ..base.labels import pairing
from ..data.columns import column_names, find_column, is_file, is_table, read_numbers
from ..data.frames import labels_of
from .design import Design
from .expressions import Evaluator
from .predictors import variables
from .rows import read_weights, weights_expression
from .syntax import Node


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


def columns_in(design: Design, nodes: Iterable[Node]) -> list[str]:
    mentioned = dict.fromkeys(name for node in nodes for name in node.names())
    return [name for name in mentioned if name in design.data]


def needed_columns(design: Design) -> list[str]:
    """The columns from which the predictors and offsets are worked out."""
    return columns_in(design, variables(design))


def weight_columns(design: Design) -> list[str]:
    """The columns from which the fit's weights came."""
    source = design.weights_source
    return columns_in(design, [weights_expression(source, list(design.data))] if source else [])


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


def weights_are_known(design: Design, newdata: Any) -> bool:
    """Whether the new rows say how much a response there would scatter."""
    names = weight_columns(design)
    if not names or not is_table(newdata):
        return design.weights is None
    return len(keys_for(names, column_names(newdata))) == len(names)


def request_for_weights(design: Design) -> str:
    columns = weight_columns(design)
    cure = f"Add {listing(columns)} to the new rows, or give" if columns else "Give"
    return (
        "After a weighted fit, a prediction interval depends on the new response's weight. "
        f"{cure} slr.predict its weights=."
    )


@quietly
def new_weights(design: Design, newdata: Any, given: Any = None) -> Array | None:
    """The weights that are given, or else the rows' own. Without `newdata`, the fitted rows'."""
    if given is None and (newdata is None or design.weights is None):
        return design.weights
    if newdata is None:
        newdata = {name: design.column(name) for name in design.data}
        count, labels = len(design.y), design.row_labels.for_pandas()
    else:
        count, labels = design.new_columns(newdata)[0].shape[1], labels_of(newdata, design.data)
    if given is not None and not isinstance(given, str):
        w = read_numbers(given, "weights")[pairing(given, labels, "weights")]
        require(
            len(w) in (1, count) and (w > 0).all(), f"Give 1 or {count} weights, all above zero."
        )
        return w
    require(given or weights_are_known(design, newdata), request_for_weights(design))
    scope = Evaluator(newdata, memory=design.memory)
    scope.n, scope.first = count, "the new data"
    for name in () if given else weight_columns(design):
        design.read_like_fitted(scope, name)
    return read_weights(given or design.weights_source, scope)
