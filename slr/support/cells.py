"""What a column of a text file holds: numbers, dates, TRUE and FALSE, or categories.

The rule throughout is never to guess. A column that was plainly meant to hold numbers or dates,
but cannot be read in exactly one way, becomes `Unreadable`, and a model that uses it is refused.
"""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .arithmetic import Array
from .columns import Unreadable

MISSING = {"", "na", "n/a", "#n/a", "#na", "nan", "<na>"}
NO_NUMBER = {"null", "none", "."}  # missing among numbers, but possible names of categories
TRUTHS = dict.fromkeys(["TRUE", "True", "true", "T"], True)
TRUTHS |= dict.fromkeys(["FALSE", "False", "false", "F"], False)
# A number with a sign, unit or remark attached, such as $3, 12 kg, <0.1 or 45%.
DECORATED = re.compile(r"[-−+(<>~≤≥]?\s*[$€£¥]?\s*[-−+]?[.,]?\d[\d.,']*+(\s*[%$€£¥*)]|\s+\D{1,8})?")
DATE_LIKE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]+(\d\d?|[^\W\d]{3,9}\.?)[-/., ]+\d\d(\d\d)?"
    r"|[^\W\d]{3,9}\.? \d\d?,? \d{4})([ T]+\d\d?:\d\d.*)?"
)
DAYS = ["%Y %m %d"] + [
    f"{day} {year}"
    for day in ("%d %m", "%m %d", "%d %b", "%d %B", "%b %d", "%B %d")
    for year in ("%Y", "%y")
]
CLOCKS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


def spelling(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"([1-9][0-9]{{0,2}}([{group}' \xa0\u202f][0-9]{{3}})+|[0-9]+)"
    digits = rf"({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)"
    return re.compile(rf"[-−+]?({digits}(e[-−+]?[0-9]+)?|inf)", re.I)


SPELLINGS = {".": spelling(".", ","), ",": spelling(",", ".")}
PLAIN = {
    ".": str.maketrans("−", "-", ",' \xa0\u202f"),
    ",": str.maketrans(",−", ".-", ".' \xa0\u202f"),
}
EITHER_WAY = re.compile(r"[-−+]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234 or 1.234


def evident_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark, if most of the cells that can be read in only one way agree on it."""
    votes: Counter[str] = Counter()
    for cell in cells:
        marks = [mark for mark, pattern in SPELLINGS.items() if pattern.fullmatch(cell.strip())]
        votes.update(marks if len(marks) == 1 else [])
    return votes.most_common(1)[0][0] if votes else None


class ColumnReader:
    """Reads the columns of one file.

    `mark` is the file's decimal mark, or None if nothing shows it; `told` says that the user gave
    it. `place` describes a row for a message.
    """

    def __init__(self, mark: str | None, told: bool, place: Callable[[int], str]) -> None:
        self.mark, self.told, self.place = mark, told, place

    def unreadable(self, name: str, cells: Sequence[str], row: int, problem: str) -> Array:
        column = self.text(cells).view(Unreadable)
        column.problem = (
            f"Column {name!r} has {cells[row].strip()!r} in {self.place(row)}, {problem}"
        )
        return column

    def text(self, cells: Sequence[str]) -> Array:
        return spread({cell: clean(cell) for cell in set(cells)}, cells, object)

    def read(self, name: str, joined: str) -> Array:
        """A column, from its cells with NULs between them."""
        if (numbers := self.plain_numbers(joined)) is not None:
            return numbers
        cells = joined.split("\0")
        cleaned = {cell: clean(cell) for cell in dict.fromkeys(cells)}
        known = {cell: text for cell, text in cleaned.items() if text is not None}
        if known and all(text in TRUTHS for text in known.values()):
            truths = {cell: TRUTHS[text] for cell, text in known.items()}
            return spread(truths, cells, bool if len(known) == len(cleaned) else object)
        counts = Counter(cells)
        filled = {cell: text for cell, text in known.items() if text.casefold() not in NO_NUMBER}

        def mostly(*patterns: re.Pattern[str]) -> bool:
            fitting = [c for c, text in filled.items() if any(p.fullmatch(text) for p in patterns)]
            if len(fitting) > max(8, len(filled) / 2):  # however often "<LOD" or the like repeats
                return True
            return 2 * sum(map(counts.__getitem__, fitting)) > sum(map(counts.__getitem__, filled))

        if mostly(DATE_LIKE):
            return self.dates(name, cells, filled)
        numeric = (SPELLINGS["."], SPELLINGS[","])
        # A few labels such as "10 mg" and "20 mg" are categories, but "$3.50" is an amount.
        many = len(filled) > 8 or 2 * len(filled) > len(cells)
        if not known or mostly(*numeric) or (many and mostly(DECORATED, *numeric)):
            return self.numbers(name, cells, filled)
        return spread(cleaned, cells, object)

    def plain_numbers(self, joined: str) -> Array | None:
        """The usual case, at the speed of numpy's own parser."""
        if "|" in joined or "\n" in joined or (self.mark == "," and "." in joined):
            return None
        line = (
            "|"
            + (joined.replace(",", ".") if self.mark == "," else joined).replace("\0", "|")
            + "|"
        )
        for gap in "||", "|NA|":
            if gap in line:  # twice, because neighbouring gaps share a bar
                line = line.replace(gap, "|nan|").replace(gap, "|nan|")
        pieces = re.findall(r"\|(.{1,30000}[^|]*)", line[:-1])  # short enough for the cache
        try:
            return np.hstack(
                [np.loadtxt([piece], delimiter="|", comments=None) for piece in pieces]
            )
        except ValueError:
            return None

    def numbers(self, name: str, cells: Sequence[str], filled: dict[str, str]) -> Array:
        own = self.mark if self.told else evident_mark(list(filled.values()))
        mark = own or self.mark or "."
        group = "," if mark == "." else "."
        # One cell such as 1,234,567 or 1,234.5 shows that the column groups its thousands.
        grouped = self.told or any(
            group in t and not EITHER_WAY.fullmatch(t) for t in filled.values()
        )
        for cell, text in filled.items():
            if not SPELLINGS[mark].fullmatch(text):
                problem = (
                    "which is not a number like the others. Correct or remove it, or write "
                    "factor() around the column if it holds categories."
                )
                return self.unreadable(name, cells, cells.index(cell), problem)
        for cell, text in filled.items():
            if group in text and not grouped:
                problem = (
                    f"where {group!r} could mark decimals or thousands. "
                    "Give the decimal mark with --decimal (decimal= in Python)."
                )
                return self.unreadable(name, cells, cells.index(cell), problem)
        return spread({c: float(t.translate(PLAIN[mark])) for c, t in filled.items()}, cells, float)

    def dates(self, name: str, cells: Sequence[str], filled: dict[str, str]) -> Array:
        readings: list[dict[str, datetime.datetime]] = []
        furthest: list[datetime.datetime] = []
        for day in None, *DAYS:
            moments = []
            for text in filled.values():
                if (moment := read_date(text, day)) is None:
                    break
                moments.append(moment)
            else:
                readings.append(dict(zip(filled, moments)))
                if day is None:
                    break
            furthest = max(furthest, moments, key=len)
        advice = "Write dates as 2024-01-31."
        if not readings:
            row = cells.index(list(filled)[len(furthest)])
            return self.unreadable(
                name, cells, row, f"which is not a date like the others. {advice}"
            )
        for cell in filled:
            if any(reading[cell] != readings[0][cell] for reading in readings):
                problem = f"where the day and the month could be either way round. {advice}"
                return self.unreadable(name, cells, cells.index(cell), problem)
        timed = any(":" in text for text in filled.values())
        return spread(readings[0], cells, "datetime64[us]" if timed else "datetime64[D]")


def read_date(text: str, day: str | None) -> datetime.datetime | None:
    """A date in the ISO form (where `day` is None) or in the given order, in UTC."""
    spaced = re.sub(r"[-/.,\s]+", " ", text)
    for clock in CLOCKS if day else [""]:
        try:
            if day:
                return datetime.datetime.strptime(spaced, day + clock)
            moment = datetime.datetime.fromisoformat(text)
            return moment.replace(tzinfo=None) - (moment.utcoffset() or datetime.timedelta())
        except (ValueError, OverflowError):
            continue
    return None


def clean(cell: str) -> str | None:
    """A cell's text, or None if it marks a missing value."""
    text = unicodedata.normalize("NFC", cell.strip())
    return None if text.casefold() in MISSING and text not in ("Na", "Nan") else text


def spread(meanings: dict[str, Any], cells: Sequence[str], dtype: Any) -> Array:
    """Give each cell its meaning. Cells without one are missing."""
    return np.array(list(map(meanings.get, cells)), dtype)
