"""`read_csv`: from a file to columns. csv_layout.py finds the table, and cells.py reads it."""

import itertools
import os
import re
from collections import Counter
from typing import Any

import numpy as np

from . import limits
from .arguments import require, require_choice
from .arithmetic import Array
from .cells import ColumnReader, evident_mark
from .csv_layout import find_header, find_separator, is_number, records
from .errors import InputError
from .tables import distinct

TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|mean|average):?", re.IGNORECASE)
BLOCK_ROWS = 1000


def read_lines(path: Any, encoding: str) -> list[str]:
    try:
        size = os.stat(os.fspath(path)).st_size
        limits.require_within(size, limits.FILE_BYTES, "bytes in the file")
        with open(path, encoding=encoding) as file:
            first, *rest = file.readlines() or [""]
    except UnicodeError:
        first, rest = "\0", []
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Try cp1252 or utf-16.") from None
    except (OSError, TypeError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    lines = [first.removeprefix("\ufeff"), *rest]
    if "\0" in "".join(lines):
        raise InputError(
            f"{path} is not {encoding} text. Save it as CSV in UTF-8, or name its encoding with "
            "--encoding (encoding= in Python), such as cp1252 or utf-16."
        )
    return lines


def fit_to_header(row: list[str], width: int, line: int) -> list[str]:
    """Drop or add empty cells at the end of a row. Any other mismatch would shift the columns."""
    if "".join(row[width:]).strip():
        raise InputError(
            f"Line {line} has {len(row)} cells, but the header has {width}: {row[:8]}. "
            "Put quotes around any cell that holds the separator."
        )
    return (row + [""] * width)[:width]


def read_body(lines: list[str], sep: str, width: int, above: int) -> tuple[list[str], list[int]]:
    """Each column as one string with NULs between its cells, and the line of each row.

    Millions of separate cells would take several times the memory, and twice the time.
    """
    pieces: list[list[str]] = [[] for _ in range(width)]
    numbers: list[int] = []
    rows = itertools.islice(records(itertools.chain(lines, ["\0"]), sep), above, None)
    while True:
        cells: list[str] = []
        for line, row in itertools.islice(rows, BLOCK_ROWS):
            if line <= len(lines):
                numbers.append(line)
                cells += row if len(row) == width else fit_to_header(row, width, line)
            elif row[-1].strip("\0"):  # our end marker was read as part of a quoted cell
                start = numbers[-1] if numbers else above
                raise InputError(f"A quote that opens after line {start} is never closed.")
        if not cells:
            return ["\0".join(column) for column in pieces], numbers
        for j, column in enumerate(pieces):
            column.append("\0".join(cells[j::width]))


def decimal_mark(columns: list[str], sep: str) -> str | None:
    """The mark that the first cells of the columns show, if they do."""
    early = [cell for column in columns for cell in column[:2000].split("\0")[:100]]
    if not any("," in cell for cell in early):
        return "." if any("." in cell and evident_mark([cell]) for cell in early) else None
    has_points = any("." in cell and is_number(cell) for cell in early)
    return evident_mark(early) or ("," if sep == ";" and not has_points else None)


def totals_label(columns: list[str]) -> str | None:
    """The word that marks the last row as a summary of the others, if there is one."""
    for column in columns:
        last = column[column.rfind("\0") + 1 :]
        if TOTAL.fullmatch(last.strip()) and column.split("\0").count(last) == 1:
            return last.strip()
    return None


def read_csv(
    path: Any, encoding: str = "utf-8", sep: str | None = None, decimal: str | None = None
) -> dict[str, Array]:
    """Read a table of text into a dict of numpy columns.

    The separator (comma, semicolon, tab or bar) and the decimal mark are found from the file
    unless given. Titles above the header, empty rows and columns, and R's row names are skipped.
    """
    require_choice(decimal, "decimal", (None, ".", ","))
    is_character = isinstance(sep, str) and len(sep) == 1 and sep not in '"\r\n'
    require(sep is None or is_character, f"sep must be one character, not {sep!r}.")
    lines = read_lines(path, encoding)
    if declared := re.fullmatch(r'"?sep=([^"\n])"?\n', lines[0]):  # Excel's own hint
        sep, lines[0] = sep or declared[1], "\n"
    sep = sep or find_separator(lines, decimal)
    header, above = find_header(lines, sep, path)
    columns, numbers = read_body(lines, sep, len(header), above)

    def place(row: int) -> str:
        return f"row {row + 1} (line {numbers[row]} of the file)"

    reader = ColumnReader(decimal or decimal_mark(columns, sep), bool(decimal), place)
    # An unnamed first column holds row names. Any other is kept if it holds something.
    kept = [j for j, name in enumerate(header) if name or (j and re.search(r"[^\s\0]", columns[j]))]
    table, headings, total = {}, Counter(header), totals_label(columns)
    for name, j in zip(distinct([header[j] or f"X{j + 1}" for j in kept]), kept):
        table[name] = reader.read(name, columns[j])
        if headings[name] > 1:
            problem = "but there is another column of the same name. Rename one of them."
            table[name] = reader.unreadable(name, columns[j].split("\0"), 0, problem)
        elif total and table[name].dtype == float and not np.isnan(table[name][-1]):
            problem = f"which is labelled {total!r} and is not an observation. Remove that row."
            table[name] = reader.unreadable(name, columns[j].split("\0"), len(numbers) - 1, problem)
    return table
