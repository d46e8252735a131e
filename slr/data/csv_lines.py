"""From a file to lines, and from lines to cells. Python's `csv` does the splitting."""

import csv
import itertools
import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import Any, NamedTuple

from ..base import limits
from ..base.errors import InputError
from .cells import BLOCK_ROWS, Cells
from .notation import NUMBER, kind

BLANKS = ' \t\n\xa0"'
WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how .xlsx and .ods files begin, and .xls


class Row(NamedTuple):
    line: int  # on which it begins, counting from 1
    last: int  # a quoted cell may run on to a later line
    cells: list[str]


def read_lines(path: Any, encoding: str) -> list[str]:
    not_text = InputError(
        f"{path} is not {encoding} text. Save it as CSV in UTF-8, or name its encoding with "
        "--encoding (encoding= in Python), such as cp1252 or utf-16."
    )
    try:
        size = os.stat(os.fspath(path)).st_size
        limits.require_within(size, limits.FILE_BYTES, "bytes in the file")
        with open(path, encoding=encoding) as file:
            if file.buffer.peek().startswith(WORKBOOKS):  # type: ignore[attr-defined]
                raise InputError(f"{path} is a workbook or a zip archive. Save the table as CSV.")
            lines = [file.readline().removeprefix("\ufeff"), *file]
    except UnicodeError:
        raise not_text from None
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Try cp1252 or utf-16.") from None
    except (OSError, TypeError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if "\0" in "".join(lines):
        raise not_text
    return lines


def find_separator(sample: list[str], decimal: str | None) -> str:
    """The separator that makes most lines equally wide: " " for any spaces, and NUL for none."""
    text = re.sub(r'"[^"]*"', "q", "".join(sample))
    top = [line for line in text.split("\n") if line.strip()] or [""]
    middle = top[len(top) // 2].strip()

    def agreement(sep: str, voters: list[str] = top) -> int:
        by = None if sep == " " else sep
        # A tab at a line's end may stand beside an empty cell, or be a stray.
        versions = {tuple(voters), tuple(map(str.strip, voters))}
        widths = (Counter(len(line.split(by)) for line in lines) for lines in versions)
        return max((n for counts in widths for width, n in counts.items() if width > 1), default=0)

    # Commas also turn up inside numbers, so on a tie the earlier wins. Titles and notes have them
    # before a space, and get no vote for a comma unless most lines are written so.
    plain = [line for line in top if ", " not in line]
    voters = plain if 2 * len(plain) > len(top) else top
    choices = "\t;|" if decimal == "," and "," not in top[0] else "\t;,|"
    best = max(choices, key=lambda sep: agreement(sep, voters if sep == "," else top))
    found = 3 * agreement(best) >= len(top)
    if any(map(NUMBER.fullmatch, middle.split())) and not re.search("[,;|] ", middle):
        is_one_column = (
            kind(middle) != "word" and len(top[0].split()) == 1 and top[0].strip() != "q"
        )
        has_both = best == "\t" and re.search(r"\d  +\S|\S  +-?\d|\.\d+ -?\d|\d -?\d+\.", middle)
        if not is_one_column and (not found or agreement(" ") + bool(has_both) > agreement(best)):
            return " "
    return best if found else "\0"


def is_blank(line: str, sep: str) -> bool:
    """Whether a line holds nothing but empty cells."""
    return not line.strip(BLANKS + sep)


def split(line: str, sep: str) -> list[str]:
    return next(records([line], sep, gaps=[1])).cells or [""]


def records(
    lines: Iterable[str], sep: str, above: int = 0, gaps: Container[int] = ()
) -> Iterator[Row]:
    """Each row that holds anything or is a gap. `above` lines come before these."""
    reader, line = csv.reader(lines, delimiter=sep, skipinitialspace=True), above + 1
    try:
        for cells in reader:
            last = above + reader.line_num
            if (
                (cells and cells[0].strip())
                or "".join(cells).strip()
                or line in gaps
                or last > line
            ):
                yield Row(line, last, cells)
            line = last + 1
    except csv.Error as error:
        raise InputError(f"Line {line} cannot be read: {error}. Is a quote left open?") from None


def find_gaps(lines: list[str], sep: str, width: int, start: int) -> set[int]:
    """The numbers of the lines that are empty rows of a series, and do not just space it."""
    filled = [n for n, line in enumerate(lines, 1) if n > start and not is_blank(line, sep)]
    between = (range(a + 1, b) for a, b in itertools.pairwise(filled) if b > a + 1)
    runs = [[n for n in run if (sep if width > 1 else "\n") in lines[n - 1]] for run in between]
    quoted = {n for n, line in enumerate(lines, 1) if width == 1 and line.startswith('""')}
    return quoted if sum(map(bool, runs)) == len(filled) - 1 > 1 else quoted.union(*runs)


def tidy_columns(lines: list[str], sep: str, width: int) -> list[list[str]] | None:
    """The columns, if each line is one whole row that holds something.

    The lines are read as one long row, with a cell of NUL in place of each line's end. A row of
    another width, or a quote that runs on, moves those cells from their places.
    """
    text = "".join(lines).replace("\n", f"{sep}\0{sep}")
    needs_csv = '"' in text or (sep == " " and "  " in sep + text)
    try:
        cells = split(text, sep) if needs_csv else text.split(sep)
    except InputError:
        return None
    *columns, ends = (cells[j : -1 : width + 1] for j in range(width + 1))
    is_aligned = len(cells) == len(lines) * (width + 1) + 1 and ends == ["\0"] * len(lines)
    return columns if is_aligned and any(c and all(map(str.strip, c)) for c in columns) else None


def refuse_stray_quote(row: Row, sep: str, count: int) -> None:
    """A row that runs over several lines may have been joined by mistake."""
    if row.last > count:
        raise InputError(f"A quote that opens after line {row.line - 1} is never closed.")
    if any(cell.startswith((sep, "\n")) and "\n" in cell for cell in row.cells):
        raise InputError(f"Line {row.line} has a lone quote. Write out what ditto marks mean.")


def read_body(
    lines: list[str], sep: str, width: int, start: int, nrows: int
) -> tuple[list[Cells], list[int], Row | None]:
    """The columns, the line of each row, and the row that ended them by not fitting, if any."""
    blocks: list[list[str]] = []
    done, misfit = start, None
    while tidy := tidy_columns(lines[done : min(done + BLOCK_ROWS, start + nrows)], sep, width):
        blocks.append(["\0".join(column) for column in tidy])
        done += len(tidy[0])
    numbers = list(range(start + 1, done + 1))
    # From the first block that is not tidy, the rows are taken one by one.
    gaps = find_gaps(lines, sep, width, start) if done < len(lines) else ()
    rows = itertools.islice(records([*lines[done:], "\n"], sep, done, gaps), nrows - len(numbers))
    while not misfit and (batch := list(itertools.islice(rows, BLOCK_ROWS))):
        flat: list[str] = []
        for row in batch:
            line, last, cells = row
            if last > line:
                refuse_stray_quote(row, sep, len(lines))
            # Empty cells at the end may come or go. Any other mismatch would shift the columns.
            if len(cells) != width:
                is_short = sep == " " and len(cells) < width
                if is_short or sep in cells or "".join(cells[width:]).strip():
                    misfit = row
                    break
                cells = (cells + [""] * width)[:width]
            flat += cells
            numbers.append(line)
        if flat:
            blocks.append(["\0".join(flat[j::width]) for j in range(width)])
    return list(map(Cells, zip(*blocks))), numbers, misfit
