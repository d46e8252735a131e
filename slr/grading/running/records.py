"""What a harness reports of one run: each top-level statement, and the values that it made.

The student's code shares a process with the harness, so anything of the wrong shape is dropped
here, and the rest of the grader can rely on these types.
"""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...marking.working import Array

MOST_STEPS = 5000
MOST_ERRORS = 20
MOST_DEPTH = 8
# Python and R write these alike. A name is read unless it is being given a value.
QUOTED_OR_COMMENT = re.compile(r"""(?s)(["'])(?:\\.|(?!\1).)*+\1?|#[^\n]*""")
NAME_READ = re.compile(r"(?<![\w.$@])([^\W\d][\w.]*+)(?! *(?:<<?-|=(?!=)))")
LITERAL = re.compile(r"(?<![\w.])(?>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?![efg%]})")
Record = dict[str, Any]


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
    literals: set[float] = field(default_factory=set)  # without their signs
    assigned: dict[str, Value] = field(default_factory=dict)
    output: list[tuple[str, Value]] = field(default_factory=list)  # each with the line that gave it
    models: list[Model] = field(default_factory=list)  # those fitted, whether or not shown
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Run:
    steps: list[Step] = field(default_factory=list)
    returned: Value = None
    is_data_opened: bool = False
    figures: dict[bytes, str] = field(default_factory=dict)  # each file, and where it was drawn

    @property
    def errors(self) -> list[str]:
        return [error for step in self.steps for error in step.errors][:MOST_ERRORS]


def read_run(record: Record) -> Run:
    figures: dict[bytes, str] = {}
    for figure in items(record.get("figures"), dict):
        with suppress(ValueError):
            figures.setdefault(bytes.fromhex(text(figure.get("hex"))), place_of(figure))
    steps = list(map(read_step, items(record.get("steps"), dict)[:MOST_STEPS]))
    return Run(steps, read_value(record.get("value")), bool(record.get("opened")), figures)


def read_step(entry: Record) -> Step:
    code, output = text(entry.get("code")), items(entry.get("output"), dict)
    return Step(
        place_of(entry),
        code[:300],
        *written_in(code),
        assigned={name: read_value(value) for name, value in pairs(entry.get("assigned"))},
        output=[(place_of(each), read_value(each.get("value"))) for each in output],
        models=list(map(read_model, items(entry.get("models"), dict))),
        errors=items(entry.get("errors"), str),
    )


def written_in(code: str) -> tuple[list[str], set[float]]:
    r"""The names that a statement reads, and its numbers.

    Those in text count too, since print("Slope: 3.45") is as typed as slope = 3.45.

    >>> written_in(r"b = fit.params * -2; print(f'#\n3.5: {x1:.3f}')  # not 4")
    (['fit.params', 'fit', 'print', 'f', 'x1'], {2.0, 3.5})
    """
    code = QUOTED_OR_COMMENT.sub(lambda match: match[0] if match[1] else "", code)
    code = re.sub(r"\\[nt]", " ", code)
    # A dot is part of a name in R, and ends it in Python.
    names = (part for name in NAME_READ.findall(code) for part in (name, name.partition(".")[0]))
    return list(dict.fromkeys(names)), set(map(float, LITERAL.findall(code)))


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


def read_model(raw: Record) -> Model:
    found = {key: floats(value) for key, value in pairs(raw.get("numbers")) if value != []}
    terms = labels(raw.get("terms"), len(found.get("coefficients", ())))
    response, formula = (text(raw.get(key))[:300] for key in ("response", "formula"))
    n = int(rows) if isinstance(rows := raw.get("n"), float) and math.isfinite(rows) else None
    return Model(found, terms, response, formula, n, place_of(raw))


def read_table(raw: Record) -> Table | None:
    rows = [floats(row) for row in items(raw.get("values"), list)]
    if len({row.size for row in rows}) != 1 or not rows[0].size:
        return None
    columns = labels(raw.get("columns"), rows[0].size)
    return Table(labels(raw.get("rows"), len(rows)), columns, np.array(rows))


def place_of(raw: Record) -> str:
    return text(raw.get("place"))[:100]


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
