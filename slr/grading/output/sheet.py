"""Tables that slr shares with people and their spreadsheets.

Rows that do not change keep their very text, and new ones follow the file's style.
"""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from ...display.r_format import printable

FORMULA = r"(?=[\s\"]*[=+\-@])"


@dataclass
class Row:
    cells: list[str]
    text: str | None = None  # as it stands in the file, until a cell changes
    line: int = 0


def cell(text: str) -> str:
    """Text that a spreadsheet will not take for a formula, even if it splits at semicolons."""
    return re.sub(f"(^|;){FORMULA}", r"\1'", printable(text))


def unguarded(text: str) -> str:
    return re.sub(f"(^|;)'{FORMULA}", r"\1", text)


def number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def same_cell(one: str, other: str) -> bool:
    """Whether two cells say the same, however a spreadsheet has formatted them.

    >>> same_cell("0.5", "0,50"), same_cell("", "0")
    (True, False)
    """
    return one == other or (number(one) is not None and number(one) == number(other))


def text_of(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8. Save it as 'CSV UTF-8'.") from None


def as_csv(rows: Iterable[Iterable[str]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


class Table:
    """`is_header` tells the right delimiter, and `complaint` says what is wrong if none is."""

    def __init__(self, text: str, is_header: Callable[[list[str]], bool], complaint: str) -> None:
        self.mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.newline = "\r\n" if "\r\n" in text else "\n"
        lines = io.StringIO(text.removeprefix(self.mark), newline="").readlines()
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # online text can be long
        for self.delimiter in ",;\t":
            rows = read_rows(lines, self.delimiter)
            if rows and is_header(rows[0].cells):
                self.header, *self.rows = rows
                return
        raise InputError(complaint)

    def get(self, row: Row, column: str) -> str:
        return dict(zip(self.header.cells, row.cells)).get(column, "").strip()

    def put(self, row: Row, column: str, value: str) -> None:
        row.cells += [""] * (len(self.header.cells) - len(row.cells))
        row.cells[self.header.cells.index(column)] = value
        row.text = None

    def keep(self, columns: list[str]) -> None:
        places = [i for i, column in enumerate(self.header.cells) if column in columns]
        for row in [self.header, *self.rows]:
            row.cells, row.text = [row.cells[i] for i in places if i < len(row.cells)], None

    def __str__(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.delimiter, lineterminator=self.newline)
        for row in [self.header, *self.rows]:
            if row.text is None:
                writer.writerow(row.cells)
            else:
                text.write(row.text if row.text[-1] in "\r\n" else row.text + self.newline)
        return self.mark + text.getvalue()


def table_with(columns: tuple[str, ...], path: Path) -> Table:
    """One of slr's own tables, which need not exist yet."""
    return Table(
        text_of(path) if path.exists() else as_csv([columns]),
        lambda header: all(header.count(column) == 1 for column in columns),
        f"{path} is not a table with slr's columns ({', '.join(columns)}), or has a quote left "
        "open. It is left as it is. Correct it, move it, or choose another folder.",
    )


def read_rows(lines: list[str], delimiter: str) -> list[Row]:
    """No rows at all if a quote is left open, since it would swallow those after it."""
    reader, rows, start = csv.reader(lines, delimiter=delimiter, strict=True), [], 0
    try:
        for cells in reader:
            rows.append(Row(cells, "".join(lines[start : reader.line_num]), start + 1))
            start = reader.line_num
    except csv.Error:
        return []
    return rows
