"""Objects as plain values: numbers, text, lists, named values, tables and models."""

import math
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from .folder import WORK
from .models import as_model

MOST_TEXT = 50_000
MOST_NUMBERS = 50_000  # in one object; a larger one is data or a simulation, and not an answer
MOST_ITEMS = 100  # in one dict or object


def plain(value: Any, room: int = MOST_NUMBERS, depth: int = 4, any_object: bool = False) -> Any:
    """`room` is how many numbers it may hold. `any_object` opens a library's objects too."""
    try:
        return convert(value, room, depth, any_object) if depth >= 0 else None
    except Exception:  # one odd object among the variables must not hide the others
        return None


def convert(value: Any, room: int, depth: int, any_object: bool) -> Any:
    def each(items: Iterable[Any]) -> list[Any]:
        items = list(items)
        share = max(room // max(len(items), 1), min(room, MOST_ITEMS))
        return [plain(item, share, depth - 1) for item in items]

    def named(names: Iterable[Any], items: Iterable[Any]) -> dict[str, Any]:
        return {"type": "named", "names": list(map(str, names)), "values": each(items)}

    kind = type(value)
    if value is None or kind is bool or isinstance(value, type | type(sys)):
        return None
    if isinstance(value, str):
        return value[:MOST_TEXT]
    if isinstance(value, int | float):
        return float(value)
    if model := as_model(value, is_result=any_object):
        return model
    if isinstance(shape := getattr(value, "shape", None), tuple) and shape:
        if math.prod(shape) > room:
            return None
        if len(shape) == 2:
            return as_table(value)
        if labels := row_labels(value):
            return named(labels, value)
        return each(value.tolist() if hasattr(value, "tolist") else value)
    if shape == ():
        return plain(value.item(), room, depth - 1) if hasattr(value, "item") else float(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        keys = list(value)[:MOST_ITEMS]
        return named(keys, (value[key] for key in keys))
    if isinstance(value, list | tuple):
        size = sum(len(item) if isinstance(item, list | tuple) else 1 for item in value)
        return each(value) if size <= room else None
    if hasattr(kind, "__float__"):
        return float(value)
    if any_object or is_students(kind) or kind.__name__ in ("SimpleNamespace", "ContrastResults"):
        hidden = "__" if is_students(kind) else "_"  # a student may keep the answer in _slope
        names = [name for name in dir(value) if not name.startswith(hidden)]
        fields = {name: attribute(value, name) for name in names}
        names = [name for name in names if not callable(fields[name])][:MOST_ITEMS]
        return named(names, map(fields.get, names))
    return None


def attribute(value: Any, name: str) -> Any:
    with suppress(Exception):  # a property may need what has not been calculated yet
        return getattr(value, name)


def is_students(kind: type) -> bool:
    return is_students_module(sys.modules.get(kind.__module__))


def is_students_module(module: Any) -> bool:
    return f"/{WORK}/" in str(getattr(module, "__dict__", {}).get("__file__"))


def row_labels(value: Any) -> list[str] | None:
    """Those of a pandas object, unless they only count the rows."""
    if hasattr(value, "iloc") and value.index.dtype.kind not in "iuf":
        return list(map(str, value.index))
    return None


def as_table(value: Any) -> dict[str, Any]:
    rows, names = row_labels(value), None
    if hasattr(value, "columns"):
        names, value = list(map(str, value.columns)), value.to_numpy()
    cells = [list(row) for row in value.tolist()]
    if names and not rows:
        for i, column in enumerate(zip(*cells)):
            if all(isinstance(cell, str) and number(cell) is None for cell in column):
                rows = [row.pop(i) for row in cells]
                del names[i]
                break
    values = [list(map(number, row)) for row in cells]
    return {"type": "table", "rows": rows, "columns": names, "values": values}


def number(cell: Any) -> float | None:
    """A table made for show may hold its numbers as text, or in arrays of one."""
    try:
        value = float(cell.item() if hasattr(cell, "item") else cell)
    except (TypeError, ValueError, OverflowError):
        return None
    return value if math.isfinite(value) else None


def size_of(value: Any) -> int:
    """Roughly how many numbers a plain value holds."""
    if isinstance(value, dict):
        return size_of(value.get("values"))
    if isinstance(value, list):
        return sum(1 if type(item) is float else size_of(item) for item in value)
    return 1 + len(value) // 20 if isinstance(value, str) else 1
