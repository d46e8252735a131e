"""Finding the table in a text file as people really save one."""

import csv
import io
import itertools
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any

from . import limits
from .arguments import require, require_choice
from .arithmetic import Array
from .cells import SPELLINGS, ColumnReader, evident_mark
from .errors import InputError
from .tables import distinct

SEPARATORS = "\t;,|"  # on a tie the earlier wins, because commas also turn up inside numbers
SAMPLE_ROWS = 200
TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|mean|average):?", re.IGNORECASE)


def read_text(path: Any, encoding: str) -> str:
    try:
        limits.require_within(
            os.stat(os.fspath(path)).st_size, limits.FILE_BYTES, "bytes in the file"
        )
        with open(path, encoding=encoding) as file:
            text = file.read().removeprefix("\ufeff")
    except UnicodeError:
        text = "\0"
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Try cp1252 or utf-16.") from None
    except (OSError, TypeError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if "\0" in text:
        raise InputError(
            f"{path} is not {encoding} text. Save it as CSV in UTF-8, or name its encoding with "
            "--encoding (encoding= in Python), such as cp1252 or utf-16."
        )
    return text


def records(text: str, sep: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, with the number of its line."""
    reader = csv.reader(io.StringIO(text), delimiter=sep, skipinitialspace=True)
    try:
        for row in reader:
            if row and (row[0].strip() or "".join(row).strip()):
                yield reader.line_num, row
    except csv.Error as error:
        raise InputError(
            f"Line {reader.line_num} cannot be read: {error}. Is a quote left open?"
        ) from None


def usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells in a row (above one, if any), and how many rows have it."""
    widths = Counter(len(row) for row in reversed(rows) if len(row) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell.strip()) for pattern in SPELLINGS.values())


def find_header(rows: list[list[str]]) -> int:
    """The header is the first row that names (nearly) every column. Titles above it name few."""
    filled = [{j for j, cell in enumerate(row) if cell.strip()} for row in rows]
    width = usual_width(rows)[0]
    body = [cells for cells, row in zip(filled, rows) if len(row) == width] or filled
    counts = Counter(j for cells in body for j in cells)
    busy = {j for j, count in counts.items() if 2 * count > len(body)}
    # Candidates stand above the first row of numbers, if there is one, and are as wide as it.
    numeric = [
        i
        for i, row in enumerate(rows[1:], start=1)
        if any(map(is_number, row)) and len(row) >= width and len(filled[i]) >= len(busy) - 1
    ]

    def fitness(i: int) -> tuple[int, bool, int]:
        wordy = any(", " in cell or ": " in cell or cell.endswith(":") for cell in rows[i])
        prose = wordy or any(len(cell.split()) > 4 or cell.startswith("#") for cell in rows[i])
        return (
            len(filled[i] & busy) + (not rows[i][0].strip() and 0 in busy and len(filled[i]) > 1),
            not prose,
            -i,
        )

    return max(range(numeric[0] if numeric else min(len(rows), 10)), key=fitness)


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
    text = read_text(path, encoding)
    if declared := re.match(r'"?sep=([^"\n])"?\n', text):  # Excel's own hint
        sep, text = sep or declared[1], text[declared.end() - 1 :]

    def sample(separator: str) -> list[list[str]]:
        return [
            row for _, row in itertools.islice(records(text[:2_000_000], separator), SAMPLE_ROWS)
        ]

    def regularity(separator: str) -> int:
        return usual_width(sample(separator))[1] if separator in text[:2_000_000] else 0

    sep = sep or max(SEPARATORS, key=regularity)
    first_rows = sample(sep)
    if 2 * usual_width(first_rows)[1] < len(first_rows) and not is_character:
        sep = "\x1f"  # a single column
        first_rows = sample(sep)
    require(len(first_rows) > 1, f"{path} needs a header and at least one row of data.")
    start = find_header(first_rows)
    header = [unicodedata.normalize("NFC", cell.strip()) for cell in first_rows[start]]
    require(
        not all(is_number(name) for name in header if name),
        f"{path} starts with numbers. Add a first line that names the columns.",
    )
    # R's write.table names no column for the row names that it puts first.
    firsts = [row[0] for row in first_rows[start + 1 :]]
    if all(len(row) == len(header) + 1 and row[-1].strip() for row in first_rows[start + 1 :]):
        if len(set(firsts)) == len(firsts) and (
            sep != "," or re.search(r'\n"[^"]*",', text[:100_000])
        ):
            header.insert(0, "")

    width, lines, cells = len(header), [], []
    for line, row in itertools.islice(records(text, sep), start + 1, None):
        if len(row) != width:
            row = fit_to_header(row, header, line)
        lines.append(line)
        cells += row
    refuse_swallowed_rows(text, cells, lines)

    early = cells[: SAMPLE_ROWS * width]
    mark = decimal or evident_mark(early)
    if mark is None and sep == ";" and not any("." in cell and is_number(cell) for cell in early):
        mark = ","  # the reason for semicolons
    reader = ColumnReader(
        mark, bool(decimal), lambda i: f"row {i + 1} (line {lines[i]} of the file)"
    )
    columns = [cells[j::width] for j in range(width)]
    kept = [j for j in range(width) if header[j] or (j and "".join(columns[j]).strip())]
    names = distinct([header[j] or f"X{j + 1}" for j in kept])
    table = {name: reader.read(name, columns[j]) for name, j in zip(names, kept)}

    for name, j in zip(names, kept):
        if header.count(header[j]) > 1 and name == header[j]:
            problem = "but so does another column of the same name. Rename one of them."
            table[name] = reader.unreadable(name, columns[j], 0, problem)
        elif table[name].dtype == float and (label := totals_label(columns)):
            problem = f"which is labelled {label!r} and is not an observation. Remove that row."
            table[name] = reader.unreadable(name, columns[j], len(lines) - 1, problem)
    return table


def fit_to_header(row: list[str], header: list[str], line: int) -> list[str]:
    """Drop or add empty cells at the end of a row. Any other mismatch would shift the columns."""
    if len(row) > len(header) and "".join(row[len(header) :]).strip():
        raise InputError(
            f"Line {line} has {len(row)} cells, but the header has {len(header)}: {row[:8]}. "
            "Put quotes around any cell that holds the separator."
        )
    return (row + [""] * len(header))[: len(header)]


def refuse_swallowed_rows(text: str, cells: list[str], lines: list[int]) -> None:
    """A quote that is never closed makes one cell of all the lines after it."""
    if text.count('"') % 2:
        for i, cell in enumerate(cells):
            if "\n" in cell:
                line = lines[i * len(lines) // len(cells)] - cell.rstrip("\n").count("\n")
                raise InputError(f"A quote that opens near line {line} is never closed.")


def totals_label(columns: list[list[str]]) -> str | None:
    """The word that marks the last row as a summary of the others, if there is one."""
    for column in columns:
        if TOTAL.fullmatch(column[-1].strip()) and column.count(column[-1]) == 1:
            return column[-1].strip()
    return None
