"""A recorded value as short text."""

import math
from collections.abc import Sequence

from ...reference.quantities import PER_COEFFICIENT
from ..running.records import Model, Named, Table, Value

MOST_ITEMS = 12  # of a list, and rows or columns of a table


def readable(value: Value) -> str:
    """
    >>> readable(Named(["slope", "interval"], [3.45, [3.25, 3.65]]))
    'slope: 3.45\\ninterval: [3.25, 3.65]'
    """
    match value:
        case float():
            return "NA" if math.isnan(value) else f"{value:.7g}"
        case str():
            return value
        case list():
            shown = [readable(item) or "?" for item in value[:MOST_ITEMS]]
            gap = "\n" if any("\n" in item for item in shown) else ", "
            return f"[{gap.join(shown + more(len(value)))}]"
        case Named(names, values):
            shown = [readable(item).replace("\n", "\n  ") for item in values[: 2 * MOST_ITEMS]]
            gaps = ["\n  " if "\n" in item else " " for item in shown]
            lines = [f"{name}:{gap}{item}" for name, gap, item in zip(names, gaps, shown) if item]
            return "\n".join(lines + more(len(values), 2 * MOST_ITEMS))
        case Table(rows, columns, cells):
            return grid(rows, columns, cells[:MOST_ITEMS].tolist(), len(cells))
        case Model():
            return model_table(value)
    return ""


def more(count: int, shown: int = MOST_ITEMS) -> list[str]:
    return [f"… {count} in all"] if count > shown else []


def grid(
    rows: Sequence[str] | None, columns: Sequence[str] | None, cells: list[list[float]], count: int
) -> str:
    lines = [[readable(cell) for cell in row[:MOST_ITEMS]] + more(len(row)) for row in cells]
    labels = list(rows or [""] * len(lines))
    if columns:
        lines.insert(0, [*columns[:MOST_ITEMS], *("" for _ in more(len(columns)))])
        labels.insert(0, "")
    lines = [[label, *line] for label, line in zip(labels, lines)] if rows else lines
    widths = [min(max(map(len, column)), 40) for column in zip(*lines)]
    aligned = ["  ".join(map(str.rjust, line, widths)) for line in lines]
    return "\n".join(aligned + more(count, len(cells)))


def model_table(model: Model) -> str:
    size = model.coefficients.size
    columns = {k: v for k, v in model.numbers.items() if k in PER_COEFFICIENT and v.size == size}
    cells = [list(map(float, row)) for row in zip(*(v[: 2 * MOST_ITEMS] for v in columns.values()))]
    overall = (
        f"{k} = {readable(v.item())}"
        for k, v in model.numbers.items()
        if k not in columns and v.size == 1
    )
    table = grid(model.terms, list(columns), cells, size)
    return "\n".join(filter(None, [model.formula, table, *overall]))
