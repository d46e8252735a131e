"""What a harness reports of one run: each top-level statement, and the values that it made.

The student's code shares a process with the harness, so anything of the wrong shape is dropped
here, and the rest of the grader can rely on these types.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...marking.working import Array
from .printed_text import NUMBER, read_number

MOST_STEPS = 5000
MOST_DEPTH = 8


@dataclass(frozen=True)
class Named:
    """A dict, a Series, a named vector, an R list or an object."""

    names: list[str]
    values: list["Value"]


@dataclass(frozen=True)
class Table:
    rows: list[str] | None
    columns: list[str] | None
    cells: Array


@dataclass(frozen=True, eq=False)
class Model:
    """A fit or its summary, with the numbers that it shows when printed, by slr's names."""

    numbers: dict[str, Array]
    terms: list[str] | None
    response: str
    formula: str
    n: int | None
    place: str  # where it was fitted

    @property
    def coefficients(self) -> Array:
        return self.numbers.get("coefficients", np.zeros(0))


Value = None | float | str | list["Value"] | Named | Table | Model


@dataclass(frozen=True, eq=False)
class Step:
    """One top-level statement."""

    place: str = ""
    code: str = ""
    uses: list[str] = field(default_factory=list)
    literals: list[float] = field(default_factory=list)
    assigned: dict[str, Value] = field(default_factory=dict)
    output: list[tuple[str, Value]] = field(default_factory=list)  # each with the line that gave it
    models: list[Model] = field(default_factory=list)  # those fitted, whether or not shown
    error: str = ""


@dataclass(frozen=True)
class Run:
    steps: list[Step]
    returned: Value


def read_run(record: dict[str, Any]) -> Run:
    entries = items(record.get("steps"), dict)[:MOST_STEPS]
    return Run([read_step(entry) for entry in entries], read_value(record.get("value")))


def read_step(entry: dict[str, Any]) -> Step:
    output = items(entry.get("output"), dict)
    return Step(
        place=text(entry.get("place"))[:100],
        code=text(entry.get("code")),
        uses=items(entry.get("uses"), str),
        literals=items(entry.get("literals"), float),
        assigned={name: read_value(value) for name, value in pairs(entry.get("assigned"))},
        output=[
            (text(e.get("place"))[:100], read_value(e.get("text", e.get("value")))) for e in output
        ],
        models=[read_model(raw) for raw in items(entry.get("models"), dict)],
        error=text(entry.get("error")),
    )


def read_value(raw: Any, depth: int = 0) -> Value:
    if isinstance(raw, float | str):
        return raw
    if depth > MOST_DEPTH:
        return None
    if isinstance(raw, list):
        return [read_value(item, depth + 1) for item in raw]
    kind = raw.get("type") if isinstance(raw, dict) else None
    if kind == "named":
        entries = list(zip(items(raw.get("names"), object), items(raw.get("values"), object)))
        values = [read_value(value, depth + 1) for _, value in entries]
        return Named([text(name) for name, _ in entries], values)
    if kind == "table":
        return read_table(raw)
    return read_model(raw) if kind == "model" else None


def read_model(raw: dict[str, Any]) -> Model:
    found = {key: floats(value) for key, value in pairs(raw.get("numbers")) if value != []}
    terms = labels(raw.get("terms"), len(found.get("coefficients", ())))
    response, formula, place = (text(raw.get(k))[:300] for k in ("response", "formula", "place"))
    n = int(rows) if isinstance(rows := raw.get("n"), float) and math.isfinite(rows) else None
    return Model(found, terms, response, formula, n, place)


def read_table(raw: dict[str, Any]) -> Table | None:
    rows = [floats(row) for row in items(raw.get("values"), list)]
    if len({row.size for row in rows}) != 1 or not rows[0].size:
        return None
    columns = labels(raw.get("columns"), rows[0].size)
    return Table(labels(raw.get("rows"), len(rows)), columns, np.array(rows))


def text(raw: Any) -> str:
    return raw if isinstance(raw, str) else ""


def items(raw: Any, kind: type) -> list[Any]:
    return [item for item in raw if isinstance(item, kind)] if isinstance(raw, list) else []


def pairs(raw: Any) -> list[tuple[str, Any]]:
    return list(raw.items()) if isinstance(raw, dict) else []


def labels(raw: Any, count: int) -> list[str] | None:
    return [text(item) for item in raw] if isinstance(raw, list) and len(raw) == count else None


def floats(raw: Any) -> Array:
    cells = raw if isinstance(raw, list) else [raw]
    return np.array([cell if isinstance(cell, float) else math.nan for cell in cells])


def numbers_in(value: Value) -> list[float]:
    if isinstance(value, float):
        return [value]
    if isinstance(value, str):
        return [read_number(value.strip())] if NUMBER.fullmatch(value.strip()) else []
    if isinstance(value, Table):
        return list(value.cells.ravel().tolist())
    if isinstance(value, Named | list):
        inner = value.values if isinstance(value, Named) else value
        return [number for item in inner for number in numbers_in(item)]
    return []
