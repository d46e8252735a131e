"""The instructor's files, as the students' code finds them in each run.

The first run has them as they were saved. In an altered copy of the data only the altered cells
differ, so that code which skips a title, drops a column or names a separator still works.
"""

import hashlib
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...data.csv_files import read_csv
from ...data.csv_layout import find_table
from ...data.csv_lines import read_body, read_lines
from ...data.csv_options import Options
from .assignment import Task

CLEAN = "data.csv"  # with commas, and, unless the task has a subset, only the model's rows
TABLES = (".csv", ".tsv", ".txt", ".dat", ".data", ".xls", ".xlsx", ".rdata", ".rda", ".rds")
Run = dict[str, Any]


def with_files(task: Task, runs: list[Run], store: Path) -> list[Run]:
    """The runs, with each file's place in `store`, where the sandbox can read it."""
    further = {path.name: read(path) for path in task.files}
    supplied = []
    for i, run in enumerate(runs):
        data = {CLEAN: (clean := run["csv"].encode())}
        if task.data and i:
            data[task.data.name] = altered(task.data, *run["response"]) or clean
        elif task.data:
            data[task.data.name] = read(task.data)
        files = {name: keep(content, store) for name, content in (further | data).items()}
        # The argument `data` is the clean copy even if the instructor's own file has its name.
        frame = {"csv": keep(clean, store)}
        supplied.append(
            {
                "files": files,
                "data": list(data)[::-1],
                "is_altered": bool(i and task.data),
                "arguments": [frame if a == {"csv": CLEAN} else a for a in run["arguments"]],
                "variables": run["variables"],
            }
        )
    return supplied


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def keep(content: bytes, store: Path) -> str:
    path = store / hashlib.sha256(content).hexdigest()
    if not path.exists():  # another student's code may be reading it
        path.write_bytes(content)
        path.chmod(0o644)
    return str(path)


def by_suffix(run: Run, code: str) -> dict[str, str]:
    """What a file of an unknown name means: the course's only file of that kind.

    Code that names that file as well must mean another one, perhaps for another question.

    >>> run = {"files": ["data.csv", "cars.csv", "a.txt", "b.txt"], "data": ["cars.csv"]}
    >>> by_suffix(run, "read('hw.csv')"), by_suffix(run, "read('hw.csv'); read('Cars.csv')")
    ({'.csv': 'cars.csv'}, {})
    """
    names = [name for name in run["files"] if name != CLEAN or name == run["data"][0]]
    meanings = {}
    for suffix in TABLES:
        alike = [name for name in names if name.lower().endswith(suffix)]
        if not alike and suffix == ".csv":
            alike = [CLEAN]
        if len(alike) == 1 and not is_named(alike[0], code):
            meanings[suffix] = alike[0]
    return meanings


def is_named(file: str, code: str) -> bool:
    """In quotes, and not just in a comment or in the prose."""
    quoted = rf"(?im)^[^#\n]*[\"'/\\]{re.escape(file)}[\"'?]"
    return bool(re.search(quoted, code))


def altered(path: Path, name: str, values: list[float]) -> bytes | None:
    """The saved file with these values in one column, if its layout can be rewritten."""
    with tempfile.TemporaryDirectory() as folder, suppress(InputError, LookupError, ValueError):
        rows = np.flatnonzero((read_csv(path)[name] != values) & ~np.isnan(values)).tolist()
        content = with_cells(path, name, {row: str(values[row]) for row in rows})
        (copy := Path(folder, CLEAN)).write_bytes(content)
        if np.array_equal(read_csv(copy)[name], values, equal_nan=True):
            return content
    return None


def with_cells(path: Path, name: str, values: dict[int, str]) -> bytes:
    table = find_table(read_lines(path, "utf-8"), Options())
    separator, start, header = table.shape.sep, table.start, [name.strip() for name in table.header]
    _, line_numbers, _ = read_body(table.lines, separator, len(header), start, len(table.lines))
    if table.is_spaced:
        cell = re.compile(r'"[^"]*"|\S+')
    else:
        mark = re.escape(separator)
        cell = re.compile(rf'(?:^|(?<={mark})) *(?:"(?:[^"]|"")*"|[^{mark}\r\n]*)')

    saved = [line.decode() for line in read(path).splitlines(keepends=True)]
    has_decimal_commas = separator != "," and re.search(r"\d,\d", "".join(saved[start:]))
    for row, value in values.items():
        line = saved[line_numbers[row] - 1]
        old = list(cell.finditer(line))[header.index(name)]
        text = value.removesuffix(".0").replace(".", "," if has_decimal_commas else ".")
        saved[line_numbers[row] - 1] = line[: old.start()] + text + line[old.end() :]
    return "".join(saved).encode()
