"""`read_csv`: from a file to columns, or to a refusal that gives the options which read it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.arguments import require
from ..base.arithmetic import Array
from ..base.errors import InputError
from ..display.tables import distinct
from .cells import Cells, Notation, read_cells
from .csv_doubts import first_doubt, holds_numbers, missing_code
from .csv_layout import Table, find_table
from .csv_lines import Row, is_blank, read_body, read_lines, split
from .csv_options import Options, give
from .frames import Frame, Suspected, Unreadable
from .notation import TOUCHING, evident_mark, parse_number

DASHES = re.compile("[-–—]+")


class Block:
    """A table's rows, or the first `nrows` of them, read as columns."""

    def __init__(self, table: Table, options: Options, nrows: int | None):
        self.table, self.options, sep = table, options, table.shape.sep
        self.header = [unicodedata.normalize("NFC", cell.strip()) for cell in table.header]
        body = read_body(table.lines, sep, len(self.header), table.start, nrows or len(table.lines))
        columns, self.numbers, self.misfit = body
        used = [j for j, cells in enumerate(columns) if self.header[j] or not cells.is_empty()]
        # A first column with no heading names the rows.
        self.cells = {"": columns[used.pop(0)]} if 0 in used and not self.header[0] else {}
        names = distinct([self.header[j] or f"X{j + 1}" for j in used])
        self.cells |= {name: columns[j] for name, j in zip(names, used)}
        self.headings = {name: self.header[j] for name, j in zip(names, used)}
        mark = options.decimal or decimal_mark(columns, sep)
        notation = Notation(mark, bool(options.decimal), options.na, options.exact)
        self.columns = {k: read_cells(k, self.cells[k], notation, self.place) for k in names}
        self.doubt = first_doubt(table, self.numbers, self.cells, self.columns)
        # The first line that is in doubt or does not fit, or 0.
        self.line = self.numbers[self.doubt.row] if self.doubt else 0
        self.line = self.line or (self.misfit.line if self.misfit else 0)

    def place(self, row: int) -> str:
        return f"row {row + 1} (line {self.numbers[row]} of the file)"


def decimal_mark(columns: list[Cells], sep: str) -> str:
    """The mark that the first cells show, or else the one that goes with the separator."""
    tops = [column.blocks[0][:2000] for column in columns]
    if sep != ";" and "," not in "".join(tops):
        return "."
    shown = evident_mark(cell for top in tops for cell in top.split("\0")[:100])
    return shown or ("," if sep == ";" else ".")


def sound_rows(block: Block) -> dict[str, Any]:
    """The options that read the first run of rows about which there is no doubt, if there is one.

    Each narrower block is read again, because a row of units can hide a total, and so on.
    """
    table, options = block.table, block.options
    cure: dict[str, Any] = {}
    for _ in range(10):
        if not block.line:
            return cure if block.numbers else {}
        above = [table.lines[n - 1] for n in block.numbers if n < block.line]
        while above and is_blank(above[-1], table.shape.sep):
            above.pop()
        if above:
            cure["nrows"] = len(above)
        else:  # the doubt is about the top row, so the block begins below it
            table = table._replace(start=block.line)
            cure = {"skip": block.line, "names": block.header}
        block = Block(table, options, cure.get("nrows", options.nrows))
    return {}


def advice(block: Block) -> str:
    """What to give for each thing that the first doubtful line could be."""
    ways, table, doubt, line = [], block.table, block.doubt, block.line
    if cure := sound_rows(block):
        side = "below" if "skip" in cure else "above"
        ways.append(f"To read the rows {side} line {line}, {give(**cure)}.")
        if side == "above" and line < len(table.lines):
            ways.append(f"That leaves out lines {line} to {len(table.lines)}.")
    if block.misfit and (not cure or len(block.header) != table.shape.length):
        ways.append(f"To name the columns yourself, {table.shape.as_data()}.")
    elif doubt and doubt.is_words and not block.options.names:
        ways.append(f"If that line is a header, {give(skip=line - 1)}.")
    elif doubt and not block.misfit:
        everything = give(skip=table.start, names=block.header, nrows=len(block.numbers))
        ways.append(f"If every row is data, {everything}.")
    return " ".join([*ways, "Or correct the file."] if ways else ["Correct the file."])


def describe_misfit(row: Row, block: Block) -> str:
    cure = (
        "Put quotes around any cell that holds the separator, and name a decimal comma with "
        f"--decimal (decimal= in Python). {advice(block)}"
    )
    if block.table.shape.sep == " " and any(map(TOUCHING.fullmatch, row.cells)):
        cure = "Two columns touch: put a space between them."
    return (
        f"Line {row.line} has {len(row.cells)} cells, but the header has {len(block.header)}: "
        f"{row.cells[:8]}. {cure}"
    )


def with_code_marked(name: str, block: Block) -> Array:
    """A column, which no model may use if one of its numbers may be a code for missing."""
    column, options = block.columns[name], block.options
    x = column.astype(float, copy=False) if holds_numbers(column) else np.zeros(0)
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
    return Suspected.of(column, code=code, problem=problem)


def blank_out_dashes(table: Table) -> None:
    """Dashes under every name are a rule, or units that nothing has. They are no categories."""
    line = "".join(table.lines[table.start : table.start + 1])
    pairs = zip(table.header, map(str.strip, split(line, table.shape.sep)))
    cells = [cell for name, cell in pairs if name or cell]
    if table.shape.figures and cells and all(map(DASHES.fullmatch, cells)):
        table.lines[table.start] = DASHES.sub("NA", line)


def read_table(path: Any, options: Options) -> Frame:
    table = find_table(read_lines(path, options.encoding), options)
    blank_out_dashes(table)
    block = Block(table, options, options.nrows)
    if block.misfit:
        raise InputError(describe_misfit(block.misfit, block))
    require(block.numbers, f"{path} needs a header and at least one row of data.")
    problem = None
    if (doubt := block.doubt) and not (options.names and options.nrows):  # they vouch for each row
        row = [cells[doubt.row].strip() for cells in block.cells.values()]
        problem = (
            f"The table has {next(filter(None, row), '')!r} in {block.place(doubt.row)}, which may "
            f"be {doubt.what}. {advice(block)}"
        )
        # Below a wrong header, a formula would fail on the names before it met this refusal.
        require(not (doubt.is_words and table.shape.is_full(row)), problem)
    columns, counts = {}, Counter(filter(None, block.header))
    for name in block.columns:
        twice = f"Two columns have the same name, {block.headings[name]!r}. Rename one of them."
        if why := twice if counts[block.headings[name]] > 1 else problem:
            columns[name] = Unreadable.of(block.cells[name].as_text(), problem=why)
        else:
            columns[name] = with_code_marked(name, block)
    return Frame(columns, list(map(str.strip, block.cells[""])) if "" in block.cells else None)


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
    return read_table(path, Options(encoding, sep, decimal, na, skip, names, nrows, keep))
