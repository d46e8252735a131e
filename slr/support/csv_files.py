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
from .cells import SPELLINGS, ColumnReader, clean, evident_mark
from .errors import InputError
from .tables import distinct

SEPARATORS = "\t;,|"  # on a tie the earlier wins, because commas also turn up inside numbers
SAMPLE_ROWS, SAMPLE_LENGTH = 200, 2_000_000  # of the start of a file, which shows its layout
PROSE = re.compile(r"^#|: |:$|(\S+\s+){5}")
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


def find_header(rows: list[list[str]], lines: list[str]) -> int:
    """The row that names the most columns, among those above the first row of data.

    `lines` are the same rows as typed, where a title shows by its spaces after commas.
    """
    filled = [{j for j, cell in enumerate(row) if clean(cell)} for row in rows]
    numbers = [{j for j in cells if is_number(row[j])} for cells, row in zip(filled, rows)]
    used = Counter(j for cells in filled[1:] for j in cells)
    counts = Counter(j for cells in numbers[1:] for j in cells)
    busy = {j for j in used if 2 * used[j] >= max(used.values())}
    numeric = {j for j in busy if 2 * counts[j] >= used[j]}

    def is_data(i: int) -> bool:
        return (
            bool(numbers[i] & numeric)
            and numbers[i] >= filled[i] & numeric
            and 2 * len(filled[i]) > len(busy)
        )

    def fitness(i: int) -> tuple[int, int, bool]:
        named = filled[i] | {0} if len(filled[i]) > 1 else filled[i]  # row names need no heading
        is_prose = any(PROSE.search(cell) for cell in rows[i])
        is_prose |= (
            ", " in lines[i] and "," in lines[-1] and ", " not in lines[-1] and '"' not in lines[i]
        )
        return len(named & busy), -len(numbers[i]), not is_prose

    first_data = next(filter(is_data, range(1, len(rows))), min(len(rows) - 1, 10))
    return max(range(first_data), key=fitness)


def sample(text: str, sep: str) -> dict[int, list[str]]:
    """The first rows, by the numbers of their lines."""
    return dict(itertools.islice(records(text[:SAMPLE_LENGTH], sep), SAMPLE_ROWS))


def find_separator(text: str, decimal: str | None) -> str:
    """The separator that makes the most rows equally wide."""
    opening = text[:SAMPLE_LENGTH]
    rows = {sep: list(sample(text, sep).values()) for sep in SEPARATORS if sep in opening}
    if decimal == "," and "," not in opening.strip().partition("\n")[0]:
        rows.pop(",", None)
    best = max(rows, key=lambda sep: usual_width(rows[sep])[1], default=None)
    is_table = best and 3 * usual_width(rows[best])[1] >= len(rows[best])
    return best if best and is_table else "\0"  # the latter reads a single column


def has_row_names(header: list[str], rows: list[list[str]], text: str, sep: str) -> bool:
    """R's write.table starts each row with a distinct name, and gives that column no heading."""
    return (
        all(len(row) == len(header) + 1 for row in rows)
        and any(row[-1].strip() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        # An unquoted decimal comma also makes one cell too many, but R quotes or counts its names.
        and (
            sep != ","
            or '\n"' in text[:SAMPLE_LENGTH]
            or all(
                int(r[0]) == i + 1 if r[0].isdecimal() else not is_number(r[0])
                for i, r in enumerate(rows)
            )
        )
    )


def read_cells(text: str, sep: str, path: Any) -> tuple[list[str], list[str], list[int]]:
    """The header, all the cells below it row after row, and the line on which each row ends."""
    numbered = sample(text, sep)
    first_rows, typed = list(numbered.values()), text[:SAMPLE_LENGTH].split("\n")
    require(len(first_rows) > 1, f"{path} needs a header and at least one row of data.")
    start = find_header(first_rows, [typed[line - 1] for line in numbered])
    header = [unicodedata.normalize("NFC", cell.strip()) for cell in first_rows[start]]
    require(
        not all(is_number(name) for name in header if name),
        f"{path} starts with numbers. Add a first line that names the columns.",
    )
    if has_row_names(header, first_rows[start + 1 :], text, sep):
        header.insert(0, "")
    width, lines, cells = len(header), [], []
    for line, row in itertools.islice(records(text, sep), start + 1, None):
        lines.append(line)
        cells += row if len(row) == width else fit_to_header(row, header, line)
    refuse_swallowed_rows(text, cells, lines)
    return header, cells, lines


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
    sep = sep or find_separator(text, decimal)
    header, cells, lines = read_cells(text, sep, path)

    width = len(header)
    early = cells[: SAMPLE_ROWS * width]
    mark = decimal or evident_mark(early)
    if mark is None and sep == ";" and not any("." in cell and is_number(cell) for cell in early):
        mark = ","  # the reason for semicolons
    reader = ColumnReader(
        mark, bool(decimal), lambda i: f"row {i + 1} (line {lines[i]} of the file)"
    )
    total = totals_label(cells, width)
    kept = [j for j in range(width) if header[j] or (j and "".join(cells[j::width]).strip())]
    table, headings = {}, Counter(header)
    for name, j in zip(distinct([header[j] or f"X{j + 1}" for j in kept]), kept):
        column = cells[j::width]
        table[name] = reader.read(name, column)
        if headings[name] > 1:
            problem = "but there is another column of the same name. Rename one of them."
            table[name] = reader.unreadable(name, column, 0, problem)
        elif total and table[name].dtype == float and clean(column[-1]):
            problem = f"which is labelled {total!r} and is not an observation. Remove that row."
            table[name] = reader.unreadable(name, column, len(lines) - 1, problem)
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


def totals_label(cells: list[str], width: int) -> str | None:
    """The word that marks the last row as a summary of the others, if there is one."""
    for j, cell in enumerate(cells[-width:]):
        if TOTAL.fullmatch(cell.strip()) and cells[j::width].count(cell) == 1:
            return cell.strip()
    return None
