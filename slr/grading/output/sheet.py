"""Tables that slr shares with people and their spreadsheets."""

import csv
import io
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from ...display.r_format import printable

FORMULA = r"(?=[\s\"]*[=+\-@])"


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


def tidy(cell: str) -> str:
    """One spelling of a score, whatever a spreadsheet has made of it.

    >>> tidy("0,50"), tidy("ex"), tidy("")
    ('0.5', 'EX', '')
    """
    value = number(cell)
    return cell.strip().upper() if value is None else f"{value:.10g}"


def text_of(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8. Save it as 'CSV UTF-8'.") from None


def as_csv(rows: Iterable[Iterable[str]], delimiter: str = ",", newline: str = "\n") -> str:
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=newline).writerows(rows)
    return text.getvalue()


@dataclass(eq=False)
class Row:
    """Not a dict, which would lose a person's notes in columns that have no heading."""

    header: list[str]
    cells: list[str]
    line: int = 0

    def __getitem__(self, column: str) -> str:
        return dict(zip(self.header, self.cells)).get(column, "").strip()

    def __setitem__(self, column: str, value: str) -> None:
        self.cells += [""] * (len(self.header) - len(self.cells))
        self.cells[self.header.index(column)] = value


class Table:
    """It is written in the style in which it was read, and must have these `columns`."""

    def __init__(self, text: str, path: Path | str, columns: tuple[str, ...] = ()) -> None:
        self.mark = "\ufeff" if text.startswith("\ufeff") else ""
        top, _, _ = text.partition("\n")
        self.style = max(",;\t", key=top.count), "\r\n" if top.endswith("\r") else "\n"
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # online text can be long
        lines = io.StringIO(text.removeprefix(self.mark), newline="")
        reader = csv.reader(lines, delimiter=self.style[0], strict=True)
        try:
            self.header = next(reader, [])
            self.rows = [Row(self.header, cells, reader.line_num) for cells in reader]
        except csv.Error:  # it would swallow the rows after it
            raise InputError(f"{path} has a quote left open. Correct it.") from None
        if any(self.header.count(column) != 1 for column in columns):
            raise InputError(
                f"{path} is not a table with slr's columns ({', '.join(columns)}). It is left as "
                "it is. Correct it, move it, or choose another folder."
            )

    def __str__(self) -> str:
        return self.mark + as_csv([self.header, *(row.cells for row in self.rows)], *self.style)
