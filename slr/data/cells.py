"""What a column of a text file holds: numbers, dates, TRUE and FALSE, or categories.

The rule throughout is never to guess. A column that was plainly meant to hold numbers or dates,
but cannot be read in exactly one way, becomes `Unreadable`, and a model that uses it is refused.
"""

import itertools
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arithmetic import Array, quietly
from .columns import Unreadable
from .frames import in_zones
from .notation import (
    CURRENCY,
    DATE,
    GROUP,
    NUMBER,
    are_seasons,
    date_readings,
    evident_mark,
    parse_number,
)

MISSING = {"", "na", "n/a", "#n/a", "#na", "nan", "<na>"}
NO_NUMBER = re.compile(r"null|none|n\.a\.|[-–—.…?*:]*", re.I)  # but possible names of categories
DITTOS = {'"', "''", "”", "“", "〃", "ditto", "Ditto"}
TRUTHS = dict.fromkeys(["TRUE", "True", "true", "T"], True)
TRUTHS |= dict.fromkeys(["FALSE", "False", "false", "F"], False)

EITHER_WAY = re.compile(r"[-−+]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234 or 1.234
FLAGGED = re.compile(r"[-−+]?(\d*[.,]\d+ ?[^\d\s.,%$€£¥]{1,2}|\d+ ?[*#†]+)")  # 12.5E or 40*
TOUCHING = re.compile(r"-?\d*\.\d+(-\d*\.?\d+|\.\d+)+|-?\d+(-\d*\.\d+|-9{2,})+")  # 12.5-99.9
# An amount, perhaps with a unit or remark attached, such as 12 kg, <0.1 or (3).
FIGURE = re.compile(
    rf"{NUMBER.pattern}|[-−+(<>~≤≥]?\s*{CURRENCY}(\s*[*)]|\s+\D{{1,8}})?|{FLAGGED.pattern}", re.I
)

PIECE = re.compile(r"(?:^|\0)(.{0,30000}[^\0]*)", re.S)
TICK = timedelta(microseconds=1)

NOT_A_NUMBER = (
    "which is not a number like the others. Correct or remove it, name it with --na (na= in "
    "Python) if it marks a missing value, or write factor() around a column of categories."
)
CAUSES = {
    FLAGGED: "a number with a flag or a unit attached. Remove those, or give them a column.",
    TOUCHING: "which may be two columns that touch. Put a separator between them.",
    re.compile("(?i)none"): (
        "which could be a level or a missing value. Write factor() around the column, or name "
        "the word with --na (na= in Python)."
    ),
}
WHICH_MARK = "where {!r} could mark decimals or thousands. Give --decimal (decimal= in Python)."
NOT_A_DATE = "which is not a date like the others. Write dates as 2024-01-31."
WHICH_ORDER = "where the day and the month could be either way round. Write dates as 2024-01-31."
NO_ZONE = "which has no offset from UTC, though other cells do. Give all of them one, or none."


class Cells:
    """The cells of one column. A spelling is known by the first row that has it.

    >>> cells = Cells("\\0".join(["no", "no", "yes", "?", "yes"]))
    >>> cells.spellings
    {0: 'no', 2: 'yes', 3: '?'}
    >>> cells.first_rows
    array([0, 0, 2, 3, 2])
    >>> cells.with_meanings({0: 0.0, 2: 1.0}, float)
    array([ 0.,  0.,  1., nan,  1.])
    """

    def __init__(self, joined: str):
        self.joined = joined  # with NULs between the cells

    def pieces(self) -> Iterator[str]:
        """`joined` in runs of whole cells, each short enough to stay in the processor's cache."""
        return (run[1] for run in PIECE.finditer(self.joined))

    @cached_property
    def _index(self) -> tuple[dict[int, str], Array]:
        cells = itertools.chain.from_iterable(piece.split("\0") for piece in self.pieces())
        seen: dict[str, int] = {}
        first_rows = np.fromiter(map(seen.setdefault, cells, itertools.count()), int)
        return dict(zip(seen.values(), seen)), first_rows

    @property
    def spellings(self) -> dict[int, str]:
        return self._index[0]

    @property
    def first_rows(self) -> Array:
        """For each row, the first that is spelled like it."""
        return self._index[1]

    def __len__(self) -> int:
        return len(self.first_rows)

    def __getitem__(self, row: int) -> str:
        return self.spellings[self.first_rows[row]]

    def with_meanings(self, meanings: Mapping[int, Any], dtype: Any, missing: Any = None) -> Array:
        """Give each cell the meaning of its spelling, or `missing` if that has none."""
        values = np.array([missing, *meanings.values()], dtype)
        places = np.zeros(len(self), int)
        places[np.fromiter(meanings, int, len(meanings))] = np.arange(1, len(values))
        return values[places[self.first_rows]]


def clean(cell: str) -> str:
    """A cell's text, which is empty if it marks a missing value."""
    text = unicodedata.normalize("NFC", cell.strip())
    return "" if text.casefold() in MISSING and text not in ("Na", "Nan") else text


def kind(cell: str) -> str:
    """What a cell looks like: "number", "date", "word", or "" if it is a gap."""
    if NO_NUMBER.fullmatch(text := clean(cell)):
        return ""
    return "date" if DATE.fullmatch(text) else "number" if FIGURE.fullmatch(text) else "word"


def unreadable(cells: Cells, problem: str) -> Array:
    texts = {first: clean(cell) or None for first, cell in cells.spellings.items()}
    column = cells.with_meanings(texts, object).view(Unreadable)
    column.problem = problem
    return column


@dataclass(frozen=True)
class ColumnReader:
    """Reads the columns of one file."""

    place: Callable[[int], str]  # describes a row, for a message
    mark: str  # of decimals, in a column that does not show its own
    told: bool = False  # whether the user gave that mark
    na: tuple[str, ...] = ()
    exact: bool = False

    def unreadable(self, name: str, cells: Cells, row: int, problem: str) -> Array:
        cell = cells[row].strip()
        return unreadable(cells, f"Column {name!r} has {cell!r} in {self.place(row)}, {problem}")

    def read(self, name: str, cells: Cells) -> Array:
        """A column. Each dict here holds a spelling once, under the first row that has it."""
        codes = [parse_number(mark, evident_mark([mark]) or self.mark) for mark in self.na]
        if not self.exact and (numbers := plain_numbers(cells, self.mark)) is not None:
            for code in set(codes) - {None}:
                numbers[numbers == float(str(code))] = np.nan
            return numbers
        known = {
            row: text
            for row, cell in cells.spellings.items()
            if (text := clean(cell)) and text not in self.na
        }
        if coded := set(codes) - {None}:
            mark = evident_mark(known.values()) or self.mark
            known = {r: text for r, text in known.items() if parse_number(text, mark) not in coded}
        filled = {row: text for row, text in known.items() if not NO_NUMBER.fullmatch(text)}

        if filled and all(text in TRUTHS for text in filled.values()):
            truths = {row: TRUTHS[text] for row, text in filled.items()}
            is_complete = len(truths) == len(cells.spellings)
            return cells.with_meanings(truths, bool if is_complete else object)
        if mostly(DATE, cells, filled) and not are_seasons(list(filled.values())):
            return self.dates(name, cells, filled)
        # A few labels such as "10 mg" and "20 mg" are categories, but "5%" is never one.
        are_few = len(filled) <= min(8, len(cells) / 2)
        are_labels = are_few and not any(sign in cells.joined for sign in "%$€£¥")
        if not known or mostly(NUMBER if are_labels else FIGURE, cells, filled):
            # Beside a few doses that repeat, None may well be the dose of the control group.
            nones = {row: text for row, text in known.items() if text.casefold() == "none"}
            return self.numbers(name, cells, filled | nones if are_few and filled else filled)
        if dittos := DITTOS.intersection(cells.spellings.values()).difference(self.na):
            row = next(row for row, cell in cells.spellings.items() if cell == min(dittos))
            return self.unreadable(name, cells, row, "a ditto mark. Write the value out.")
        return cells.with_meanings(known, object)

    def numbers(self, name: str, cells: Cells, filled: dict[int, str]) -> Array:
        mark = self.mark if self.told else evident_mark(filled.values()) or self.mark
        values = {row: parse_number(text, mark) for row, text in filled.items()}
        if odd := [row for row, value in values.items() if value is None]:
            causes = (cause for form, cause in CAUSES.items() if form.fullmatch(filled[odd[0]]))
            return self.unreadable(name, cells, odd[0], next(causes, NOT_A_NUMBER))
        # One cell such as 1,234,567 or 1,234.5 would show that the column groups its thousands.
        grouped = [row for row, text in filled.items() if GROUP[mark] in text]
        if grouped and not self.told and all(EITHER_WAY.fullmatch(filled[r]) for r in grouped):
            return self.unreadable(name, cells, grouped[0], WHICH_MARK.format(GROUP[mark]))
        return cells.with_meanings(values, object if self.exact else float, Decimal("NaN"))

    def dates(self, name: str, cells: Cells, filled: dict[int, str]) -> Array:
        rows, readings = list(filled), date_readings(list(filled.values()))
        best = max(readings, key=len)
        if len(best) < len(rows):
            return self.unreadable(name, cells, rows[len(best)], NOT_A_DATE)
        for other in readings:
            if len(other) == len(best) and other != best:
                row = next(row for row, a, b in zip(rows, best, other) if a != b)
                return self.unreadable(name, cells, row, WHICH_ORDER)
        offsets = set(map(datetime.utcoffset, best))
        if None in offsets and len(offsets) > 1:
            row = next(row for row, moment in zip(rows, best) if not moment.tzinfo)
            return self.unreadable(name, cells, row, NO_ZONE)
        epoch = datetime(1970, 1, 1, tzinfo=None if None in offsets else UTC)
        ticks = {row: (moment - epoch) // TICK for row, moment in zip(rows, best)}
        times = cells.with_meanings(ticks, "datetime64[us]")
        if None not in offsets:
            return in_zones(times, filter(lambda offset: offset is not None, offsets))
        has_clock = any(":" in text for text in filled.values())
        return times if has_clock else times.astype("datetime64[D]")


def mostly(pattern: re.Pattern[str], cells: Cells, texts: dict[int, str]) -> bool:
    """Whether most spellings fit, however often "<LOD" or the like repeats, or most cells do."""
    enough = max(8, len(texts) // 2) + 1
    fits = map(pattern.fullmatch, texts.values())
    fitting = list(itertools.islice(itertools.compress(texts, fits), enough))
    if not fitting:
        return False
    if len(fitting) in (enough, len(texts)):
        return True
    counts = np.bincount(cells.first_rows)
    return bool(2 * counts[fitting].sum() > counts[list(texts)].sum())


def nearest_floats(line: str) -> Array:
    """The numbers between bars, each exactly as `float` would read it, in a third of the time."""
    with warnings.catch_warnings(action="error"):  # older numpy only warns of a bad number
        wide = np.fromstring(line, np.longdouble, sep="|")
    # Rounding twice, to long and then to double, errs only from halfway between two doubles.
    # There, and only there, the mirror image of the result is another double.
    numbers = wide.astype(float)
    mirror = 2 * wide - numbers
    for i in np.flatnonzero((mirror != numbers) & (mirror == mirror.astype(float))):
        numbers[i] = float(line.split("|", i + 1)[i])
    return numbers


@quietly
def plain_numbers(cells: Cells, mark: str) -> Array | None:
    """The usual case, at the speed of numpy's own parser."""

    def parse(piece: str) -> Array:
        if piece.encode().translate(None, f"0123456789{mark}eE+- NAanif\0".encode()):
            raise ValueError(piece)  # C would also read such things as 0x1F
        line = "|" + piece.replace(mark, ".").replace("\0", "|") + "|"
        line = re.sub(r" +\|", "|", line) if " " in line else line
        line = line.replace("NA|", "nan|") if "N" in line else line
        if "||" in line:  # twice, because neighbouring gaps share a bar
            line = line.replace("||", "|nan|").replace("||", "|nan|")
        return nearest_floats(line[1:-1])

    try:
        return np.concatenate([parse(piece) for piece in cells.pieces()])
    except (ValueError, Warning):
        return None


def read_typed(name: str, cells: list[str], exact: bool = False) -> Array:
    """Values typed after --at, as one column."""
    return ColumnReader(lambda row: "--at", ".", exact=exact).read(name, Cells("\0".join(cells)))
