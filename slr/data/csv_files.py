"""`read_csv`: from a file to columns, or to a refusal that gives the options which read it."""

import dataclasses
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ..base.arguments import require, require_choice
from ..base.arithmetic import Array
from ..base.errors import InputError
from ..display.tables import distinct
from .cells import TOUCHING, Cells, ColumnReader, unreadable
from .columns import suspected
from .csv_doubts import first_doubt, holds_numbers, missing_code
from .csv_layout import Table, find_table, give
from .csv_lines import Row, is_blank, read_body, read_lines
from .frames import Frame
from .notation import evident_mark, parse_number


@dataclass(frozen=True)
class Options:
    """Those of `read_csv`, and `exact`, which keeps every digit of a number as a Decimal."""

    encoding: str = "utf-8"
    sep: str | None = None
    decimal: str | None = None
    na: Sequence[str] = ()
    skip: int = 0
    names: list[str] | None = None
    nrows: int | None = None
    keep: Sequence[str] = ()
    exact: bool = False

    def __post_init__(self) -> None:
        sep, skip, nrows = self.sep, self.skip, self.nrows
        require_choice(self.decimal, "decimal", (None, ".", ","))
        is_character = isinstance(sep, str) and len(sep) == 1 and sep not in '"\r\n'
        require(sep is None or is_character, f"sep must be one character, not {sep!r}.")
        require(isinstance(skip, Integral) and skip >= 0, f"skip must count lines, not {skip!r}.")
        is_count = isinstance(nrows, Integral) and 0 < nrows <= sys.maxsize
        require(nrows is None or is_count, f"nrows must count rows, from 1 up, not {nrows!r}.")
        require(self.names is None or any(self.names), "names must name at least one column.")
        for value in self.keep:
            is_number = parse_number(value, ".") is not None
            require(is_number, f"keep takes numbers, such as -99, not {value!r}.")


class Block:
    """The rows of a table, read as columns."""

    def __init__(self, table: Table, options: Options):
        self.header = [unicodedata.normalize("NFC", cell.strip()) for cell in table.header]
        limit = options.nrows or len(table.lines)
        body = read_body(table.lines, table.shape.sep, len(self.header), table.start, limit)
        joined, self.numbers, self.misfit = body
        self.refuse_dittos(joined, table.shape.sep)
        has_commas = table.shape.sep == ";" or any("," in column[:2000] for column in joined)
        early = (cell for column in joined for cell in column[:2000].split("\0")[:100])
        shown = evident_mark(early) if has_commas else None
        mark = options.decimal or shown or ("," if table.shape.sep == ";" else ".")
        told, na = bool(options.decimal), tuple(options.na)
        self.reader = ColumnReader(self.place, mark, told, na, options.exact)
        kept = [j for j, text in enumerate(joined) if self.header[j] or re.search(r"[^\s\0]", text)]
        self.has_row_names = kept[:1] == [0] and not self.header[0]
        self.names = distinct([self.header[j] or f"X{j + 1}" for j in kept])
        self.headings = [self.header[j] for j in kept]
        self.cells = [Cells(joined[j]) for j in kept]
        self.columns = [self.read(j) for j in range(len(kept))]
        self.doubt = first_doubt(table, self.numbers, self.cells, self.columns) if kept else None
        # The first line that is in doubt or does not fit, or 0.
        self.line = self.numbers[self.doubt.row] if self.doubt else 0
        self.line = self.line or (self.misfit.line if self.misfit else 0)

    def place(self, row: int) -> str:
        return f"row {row + 1} (line {self.numbers[row]} of the file)"

    def read(self, j: int) -> Array:
        if j == 0 and self.has_row_names:
            return np.array(list(map(str.strip, self.cells[0].joined.split("\0"))), object)
        return self.reader.read(self.names[j], self.cells[j])

    def refuse_dittos(self, columns: list[str], sep: str) -> None:
        for joined in (joined for joined in columns if "\n" in joined):
            if ditto := re.search(f"(^|\0)({re.escape(sep)}[^\0\n]*)?\n", joined):
                line = self.numbers[joined.count("\0", 0, ditto.start() + 1)]
                raise InputError(f"Line {line} has a lone quote. Write out what ditto marks mean.")


def sound_rows(table: Table, block: Block, options: Options) -> dict[str, Any] | None:
    """The options that read the first run of rows about which there is no doubt.

    Each narrower block is read again, because a row of units can hide a total, and so on.
    """
    cure: dict[str, Any] = {}
    for _ in range(10):
        if not block.line:
            return cure if block.numbers else None
        row = block.doubt.row if block.doubt else len(block.numbers)
        while row and is_blank(table.lines[block.numbers[row - 1] - 1], table.shape.sep):
            row -= 1
        if row:
            cure["nrows"] = row
        else:  # the doubt is about the top row, so the block begins below it
            table = table._replace(start=block.line)
            cure = {"skip": block.line, "names": block.header}
        block = Block(table, dataclasses.replace(options, nrows=cure.get("nrows", options.nrows)))
    return None


def advice(table: Table, block: Block, options: Options) -> str:
    """What to give for each thing that the first doubtful line could be."""
    ways, doubt, line = [], block.doubt, block.line
    if cure := sound_rows(table, block, options):
        side = "below" if "skip" in cure else "above"
        ways.append(f"To read the rows {side} line {line}, {give(**cure)}.")
        if side == "above" and line < len(table.lines):
            ways.append(f"That leaves out lines {line} to {len(table.lines)}.")
    if block.misfit and (not cure or len(block.header) != table.shape.length):
        ways.append(f"To name the columns yourself, {table.shape.as_data()}.")
    elif doubt and doubt.is_words and not options.names:
        ways.append(f"If that line is a header, {give(skip=line - 1)}.")
    elif doubt and not block.misfit:
        everything = give(skip=table.start, names=block.header, nrows=len(block.numbers))
        ways.append(f"If every row is data, {everything}.")
    return " ".join([*ways, "Or correct the file."] if ways else ["Correct the file."])


def describe_misfit(row: Row, table: Table, block: Block, options: Options) -> str:
    cause = (
        "Put quotes around any cell that holds the separator, and name a decimal comma with "
        f"--decimal (decimal= in Python). {advice(table, block, options)}"
    )
    if table.shape.sep == " " and any(map(TOUCHING.fullmatch, row.cells)):
        cause = "Two columns touch: put a space between them."
    return (
        f"Line {row.line} has {len(row.cells)} cells, but the header has {len(table.header)}: "
        f"{row.cells[:8]}. {cause}"
    )


def with_code_marked(name: str, column: Array, block: Block, options: Options) -> Array:
    x = column.astype(float, copy=False)
    code = missing_code(x, [float(parse_number(value, ".") or 0) for value in options.keep])
    if code is None:
        return column
    value = int(code) if code.is_integer() else code
    na, keep = ([*given, value] if given else value for given in (options.na, options.keep))
    problem = (
        f"Column {name!r} has {value} in {block.place(int((x == code).argmax()))} and again below, "
        f"far from its other values. If that marks a missing value, {give(na=na)}. If it is a "
        f"measurement, {give(keep=keep)}."
    )
    return suspected(column, code, problem)


def with_refusals(block: Block, problem: str | None, options: Options) -> Frame:
    """The columns, each marked with any reason why a model must not use it."""
    columns, headings = {}, Counter(block.headings)
    for name, heading, cells, column in zip(
        block.names, block.headings, block.cells, block.columns
    ):
        if heading and headings[heading] > 1:
            twice = "but there is another column of the same name. Rename one of them."
            column = block.reader.unreadable(name, cells, 0, twice)
        elif problem:
            column = unreadable(cells, problem)
        elif holds_numbers(column):
            column = with_code_marked(name, column, block, options)
        columns[name] = column
    if not block.has_row_names:
        return Frame(columns)
    del columns[block.names[0]]
    return Frame(columns, block.columns[0].tolist())


def read_table(path: Any, options: Options) -> Frame:
    lines, sep = read_lines(path, options.encoding), options.sep
    if declared := re.fullmatch(r'"?sep=([^"\n])"?\n', lines[0]):  # Excel's own hint
        sep, lines[0] = sep or declared[1], ""
    lines[: options.skip] = [""] * min(options.skip, len(lines))
    table = find_table(lines, sep, options.decimal, options.na, options.names, options.nrows)
    block = Block(table, options)
    if block.misfit:
        raise InputError(describe_misfit(block.misfit, table, block, options))
    require(block.numbers, f"{path} needs a header and at least one row of data.")
    problem = None
    if (doubt := block.doubt) and not (options.names and options.nrows):  # they vouch for each row
        row = [cells[doubt.row].strip() for cells in block.cells]
        problem = (
            f"The table has {next(filter(None, row), '')!r} in {block.place(doubt.row)}, which may "
            f"be {doubt.what}. {advice(table, block, options)}"
        )
        # Below a wrong header, a formula would fail on the names before it met this refusal.
        require(not (doubt.is_words and table.shape.is_full(row)), problem)
    return with_refusals(block, problem, options)


def as_texts(given: Any) -> list[str]:
    """One value or several."""
    if isinstance(given, str) or not np.iterable(given):
        given = [] if given is None else [given]
    return [str(value).strip() for value in given]


def read_csv(
    path: Any,
    encoding: str = "utf-8",
    sep: str | None = None,
    decimal: str | None = None,
    na: Any = (),
    skip: int = 0,
    names: Sequence[str] | None = None,
    nrows: int | None = None,
    keep: Any = (),
) -> Frame:
    """Read a table of text into a dict of numpy columns.

    The header, the separator and the decimal mark are found from the file. `skip` passes over lines
    at the top, `names` stands in for a header, and `nrows` stops after that many rows. `na` adds
    marks for missing values, and `keep` names numbers that only look like such marks.
    """
    require(not isinstance(names, str), f"names must be a list, such as ['x', 'y'], not {names!r}.")
    headings = None if names is None else as_texts(names)
    options = Options(encoding, sep, decimal, as_texts(na), skip, headings, nrows, as_texts(keep))
    return read_table(path, options)
