"""Where the table is in a text file.

The header is the first line that fills most of the table's width, and no row below it is dropped.
Only text that could not be a row is passed over: titles above, comments, and notes at the end.
A row that may not be data stays in the table, and csv_doubts.py has it refused.
"""

import itertools
import re
from collections import Counter
from typing import NamedTuple

from ..base.arguments import require
from ..base.errors import InputError
from .csv_lines import Row, find_separator, is_blank, records, split
from .csv_options import Options, give
from .notation import NUMBER, kind

SAMPLE_LINES = 500  # from the top of the file, which show its layout
HASH = re.compile(r'\s*"?#(?![A-Z/0]+[!?]|N/A|NA\b)|[-=]{5,}$')  # but not #N/A or #REF!
COMMENT = re.compile(r'\s*"?#[\s#]|[-=]{5,}$')  # no cell begins so, though one may be #1 or #ff0
SENTENCE = re.compile(r"^#[ #]|^[-=]{5}|: |:$|\s(\S+\s+){3}")
YEAR = re.compile(r"(1[6-9]|2[01])\d\d")


def filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


class Shape:
    """What the table's rows are like, going by the first few hundred."""

    def __init__(self, rows: list[Row], sep: str, na: list[str], is_roomy: bool = False):
        self.rows, self.sep, self.na = rows, sep, na
        self.is_roomy = is_roomy  # whether the rows themselves have a space after each comma
        # Titles may take up the first third. Of the rest, only lines with a number are surely rows.
        some = [row.cells for row in rows[len(rows) // 3 :: len(rows) // 15 + 1]]
        some = [cells for cells in some if any(map(NUMBER.fullmatch, cells))] or some
        self.length = Counter(map(len, reversed(some))).most_common(1)[0][0]
        some = [cells for cells in some if len(cells) == self.length]
        self.width = sorted(map(filled, some))[3 * len(some) // 4]  # without empty columns
        kinds = [Counter(filter(None, map(kind, reversed(column)))) for column in zip(*some)]
        usual = {j: counts.most_common(1)[0][0] for j, counts in enumerate(kinds) if counts}
        self.figures = {j: usual[j] for j in usual if usual[j] != "word"}  # numbers and dates

    def is_full(self, cells: list[str]) -> bool:
        """Whether a line fills most of the width. Names of rows need no heading."""
        return 2 * filled(cells) > self.width or (len(cells) == self.length == 2 and bool(cells[1]))

    def tally(self, cells: list[str]) -> tuple[int, int]:
        """In the columns of numbers or dates, how many cells are such, and how many are not."""
        known = (j for j in self.figures if j < len(cells) and cells[j].strip() not in self.na)
        alike = [found == self.figures[j] for j in known if (found := kind(cells[j]))]
        return alike.count(True), alike.count(False)

    def are_years(self, row: Row) -> bool:
        """Whether a line's numbers are years, over columns that hold something else."""
        numbers = {j: c.strip() for j, c in enumerate(row.cells) if NUMBER.fullmatch(c.strip())}
        if not numbers or not all(map(YEAR.fullmatch, numbers.values())):
            return False
        alike = YEAR if len(numbers) > 1 else re.compile(r"\d{3,5}")  # one may be a mere count
        others = [other.cells for other in self.rows[-20:] if other.line != row.line]
        cells = [c[j].strip() for c in others for j in numbers if j < len(c) and c[j].strip()]
        return 2 * sum(bool(alike.fullmatch(cell)) for cell in cells) < len(cells)

    def are_names(self, row: Row) -> bool:
        """Whether a line is words, years or 1, 2, 3 where the rows have their figures."""
        cells = [""] * (self.length - len(row.cells) == 1) + row.cells  # R's row names
        alike, unlike = self.tally(cells)
        numbers = [cell for cell in cells if cell.isdecimal()]
        steps = [[str(first + i) for i in range(len(numbers))] for first in (0, 1)]
        are_counted = 2 < len(numbers) < filled(cells) and numbers in steps
        return unlike > alike or not self.figures or are_counted or self.are_years(row)

    def is_prose(self, line: str) -> bool:
        """Whether a line's commas are those of a sentence, unlike the commas of the rows."""
        has_commas = self.sep == "," and ", " in line and not re.search(r",[^\s,]", line)
        return has_commas and not self.is_roomy and bool(re.search(r"\w \w|\d|[:#]", line))

    def as_data(self) -> str:
        """The options that read the figures with no header at all."""
        rows = (row for row in self.rows if len(row.cells) == self.length)
        first = next((row for row in rows if not self.are_names(row)), self.rows[-1])
        return give(skip=first.line - 1, names=[f"V{j + 1}" for j in range(self.length)])


class Table(NamedTuple):
    """Where a file's rows are. Lines that are comments have been emptied."""

    lines: list[str]
    header: list[str]
    start: int  # how many lines come before the rows
    shape: Shape
    is_spaced: bool  # as it was saved, though tabs may have been put in since


def top_lines(lines: list[str], nrows: int | None, has_header: bool) -> list[str]:
    """The lines that show the layout, with comments emptied, down to where `nrows` must end."""
    top: list[str] = []
    shown, rows = 0, 0
    for line in lines:
        if shown == SAMPLE_LINES or rows == nrows:
            break
        top.append("" if COMMENT.match(line) else line)
        shown += bool(top[-1])
        if nrows and (fields := re.findall(r'[^\s,;|"]+', top[-1])):
            numbers = sum(bool(NUMBER.fullmatch(field)) for field in fields)
            rows += not has_header or (shown > 1 and 2 * numbers >= max(4, len(fields)))
    return top


def is_title(row: Row, names: Row, lines: list[str], shape: Shape) -> bool:
    """Whether a full line is laid out unlike a line of names below it, and so is no header."""
    is_apart = is_blank(lines[names.line - 2], shape.sep)
    if shape.sep == " ":
        return len(names.cells) == shape.length and (is_apart or len(row.cells) != shape.length)
    if filled(row.cells) < filled(names.cells) and (is_apart or len(row.cells) < len(names.cells)):
        return True
    kinds = list(filter(None, map(kind, row.cells)))  # as in Height,12
    return kinds in (["word", "number"], ["word", "date"]) or shape.is_prose(lines[row.line - 1])


def first_full_line(lines: list[str], shape: Shape) -> Row:
    """The first line that fills most of the width, and is not a comment or a title."""
    full = [row for row in shape.rows if shape.is_full(row.cells)] or shape.rows
    if not shape.figures:  # among words alone, nothing tells a title from a row
        return full[0]
    for i, row in enumerate(full):
        if HASH.match(lines[row.line - 1]) and row.cells[0] != "#" and shape.are_names(row):
            continue
        wide = (below for below in full[i + 1 :] if len(below.cells) >= shape.length)
        opening = itertools.takewhile(lambda r: shape.tally(r.cells)[1] or shape.are_names(r), wide)
        if not any(is_title(row, r, lines, shape) for r in filter(shape.are_names, opening)):
            return row
    return full[-1]


def header_in_comment(below: int, lines: list[str], shape: Shape) -> Row | None:
    """The last comment above a line, if it has a name for each column."""
    comments = [n for n in range(1, below) if re.match(r'\s*"?#.*[^\W\d]', lines[n - 1])]
    if not comments:
        return None
    line = re.sub(r"^(\s*)#(?! of |[,;\t])", r"\1 ", lines[comments[-1] - 1])
    row = Row(comments[-1], comments[-1], split(line, shape.sep))
    is_aligned = shape.sep == " " and "  " in line.strip()
    if not (len(row.cells) == shape.length or is_aligned) or not shape.are_names(row):
        return None
    lines[row.line - 1] = line
    return row


def find_header(lines: list[str], shape: Shape) -> Row:
    """The first full line. If that is data, the line or comment above may be its header."""
    row = first_full_line(lines, shape)
    if shape.are_names(row):
        return row
    if header := header_in_comment(row.line, lines, shape):
        return header
    for above in shape.rows:  # one name over two columns: R's row names, or a decimal comma
        if above.line == row.line - 1 and len(above.cells) == shape.length - 1:
            return above
    raise InputError(
        f"The file has no header that names the columns: line {row.line} looks like data. If it "
        f"is, {shape.as_data()}, or names of your own. If it is the header, "
        f"{give(skip=row.line, names=[cell.strip() for cell in row.cells])}."
    )


def refuse_table_above(header: Row, shape: Shape) -> None:
    """A narrow table above a wide one must not pass for its title."""
    above = [row for row in shape.rows if row.line < header.line]
    rows = [r for r in above if 2 * sum(kind(c) == "number" for c in r.cells) > len(r.cells) > 1]
    if len(rows) > 1:
        run = sum(row.line == rows[0].line + i for i, row in enumerate(rows))
        raise InputError(
            f"Line {rows[0].line} looks like data, but is above the header in line {header.line}. "
            f"For the upper table, {give(nrows=run)}. For the lower, {give(skip=header.line - 1)}."
        )


def is_remark(line: str, shape: Shape, is_apart: bool = False) -> bool:
    """Whether a line could not be a row: it has no figures, and is not laid out as one."""
    cells = split(line.removeprefix("# ") if shape.sep == " " else line, shape.sep)
    if shape.sep == " ":  # a sentence has many cells, so its figures are counted wherever they are
        figures = sum(kind(word) in ("number", "date") for word in cells)
        is_marked = bool(COMMENT.match(line)) or ": " in line
        is_misfit = len(cells) != shape.length and (is_apart or not figures)
        return figures < min(len(cells) / 2, max(2, len(shape.figures))) and (
            is_marked or is_misfit
        )
    alike, _ = shape.tally([cells[0].removeprefix("# "), *cells[1:]])
    is_sentence = bool(SENTENCE.search(cells[0]))
    if shape.is_prose(line) and alike <= (1 if ": " in line else 0):  # Source: Office, 2024
        return is_sentence or is_apart
    if not shape.figures and shape.length > 1:
        return bool(COMMENT.match(line)) and len(cells) != shape.length
    if alike or (len(cells) == shape.length and "number" in map(kind, cells)):
        return False
    if shape.is_full(cells) and len(cells) >= shape.length:
        return is_apart and is_sentence
    return len(cells) < shape.width or is_sentence or is_apart


def remove_remarks(lines: list[str], start: int, shape: Shape) -> None:
    """Empty the comments. Below the last figures, cut off all from the first plain remark."""
    in_quotes = False
    has_any = "#" in "".join(lines) or any(map(HASH.match, lines[start : start + 2] + lines[-9:]))
    for i in range(start, len(lines) if has_any else 0):
        if not in_quotes and HASH.match(lines[i]) and is_remark(lines[i], shape):
            lines[i] = ""
        elif lines[i].count('"') % 2:
            in_quotes = not in_quotes
    end = len(lines)
    for i in range(len(lines) - 1, start, -1):
        if is_blank(lines[i], shape.sep):
            continue
        if lines[i].count('"') % 2 or not is_remark(lines[i], shape, is_apart=True):
            break
        if is_remark(lines[i], shape, is_blank(lines[i - 1], shape.sep)):
            end = i
    while end > start and not lines[end - 1].strip():
        end -= 1
    del lines[end:]


def cut_by_position(lines: list[str]) -> list[str] | None:
    """An aligned table with tabs where every line has a space and a heading follows."""
    used = {i for line in lines for i, character in enumerate(line) if not character.isspace()}
    headings = [word.start() for word in re.finditer(r"\S+", lines[0])]
    cuts = {max(i for i in range(-1, start) if i not in used) + 1 for start in headings}
    spans = list(itertools.pairwise([*sorted(cuts | {0}), None]))
    rows = [[line[start:stop].strip() for start, stop in spans] for line in lines]
    if len(spans) < 2 or any(re.search(r"\d +[-.]?\d|  ", c) for row in rows[1:] for c in row):
        return None
    return ["\t".join(row) + "\n" if any(row) else "" for row in rows]


def has_row_names(rows: list[Row], header: list[str], lines: list[str], sep: str) -> bool:
    """Whether each row starts with a distinct name that has no heading, as R writes them."""
    names = [row.cells[0] for row in rows]
    if {len(row.cells) for row in rows} != {len(header) + 1} or len(set(names)) < len(names):
        return False
    # An unquoted decimal comma also makes one cell too many. But R quotes its names, or counts.
    are_counted = len(header) > 1 and names == [str(i + 1) for i in range(len(rows))]
    are_text = '"' in lines[rows[0].line - 1] or kind(names[0]) != "number"
    return any(r.cells[-1].strip() for r in rows) and (sep != "," or are_counted or are_text)


def realigned(table: Table, first: int, last: int | None) -> Table:
    """A spaced table whose lines from `first` to `last` are cut by position, if they line up."""
    lines, has_header = table.lines, first == table.start
    if not (aligned := cut_by_position(lines[first - 1 : last])):
        return table
    lines[first - 1 : last] = aligned
    shape = Shape(list(records(aligned[:SAMPLE_LINES], "\t", first - 1)), "\t", table.shape.na)
    header = split(aligned[0], "\t") if has_header else table.header
    return table._replace(header=header, shape=shape)


def find_table(lines: list[str], options: Options) -> Table:
    sep, names, nrows, start = options.sep, options.names, options.nrows, options.skip
    if declared := re.fullmatch(r'"?sep=([^"\n])"?\n', lines[0]):  # Excel's own hint
        sep, start = sep or declared[1], max(start, 1)
    lines[:start] = [""] * min(start, len(lines))
    top = top_lines(lines, nrows, has_header=not names)
    sep = sep or find_separator([line for line in top if line], options.decimal)
    if sep == " ":
        lines = [line and line.expandtabs().rstrip() + "\n" for line in lines]
    rows = list(records((shown and line for shown, line in zip(top, lines)), sep))
    require(rows, "The file needs a header and at least one row of data.")
    shape = Shape(rows, sep, options.na, is_roomy=", " in lines[rows[len(rows) // 2].line - 1])
    header = Row(start, start, names) if names else find_header(lines, shape)
    refuse_table_above(header, shape)
    remove_remarks(lines, header.last, shape)
    table = Table(lines, header.cells, header.last, shape, is_spaced=sep == " ")
    body = [r for r in rows if header.last < r.line <= len(lines) and lines[r.line - 1]][:nrows]
    if not names and has_row_names(body, header.cells, lines, sep):
        return table._replace(header=["", *header.cells])
    if sep == " " and any(len(row.cells) != len(header.cells) for row in body):
        last = body[-1].line if len(body) == nrows else None
        return realigned(table, body[0].line if names else header.last, last)
    return table
