"""What a column of a text file holds: numbers, dates, TRUE and FALSE, or categories.

The rule throughout is never to guess. A column that was plainly meant to hold numbers or dates,
but cannot be read in exactly one way, becomes `Unreadable`, and a model that uses it is refused.
"""

import itertools
import re
import warnings
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.arithmetic import Array, quietly
from .columns import distinct_values
from .frames import Unreadable
from .notation import (
    DATE,
    FIGURE,
    FLAGGED,
    GROUP,
    NO_NUMBER,
    NUMBER,
    TOUCHING,
    are_seasons,
    clean,
    date_readings,
    evident_mark,
    parse_number,
)
from .times import from_objects

BLOCK_ROWS = 1000
DITTOS = {'"', "''", "”", "“", "〃", "ditto", "Ditto"}
TRUTHS = dict.fromkeys(["TRUE", "True", "true", "T"], True)
TRUTHS |= dict.fromkeys(["FALSE", "False", "false", "F"], False)
EITHER_WAY = re.compile(r"[-−+]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234 or 1.234
ISO_DATES = re.compile(r"(?a)(?:(?:\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?|NA)?\0)*+")

NOT_A_NUMBER = (
    "which is not a number like the others. Correct or remove it, name it with --na (na= in "
    "Python) if it marks a missing value, or write factor() around a column of categories."
)
NOT_NUMBERS = {
    FLAGGED: "a number with a flag or a unit attached. Remove those, or give them a column.",
    TOUCHING: "which may be two columns that touch. Put a separator between them.",
}
WRITE_DATES = "Write dates as 2024-01-31."


class Notation(NamedTuple):
    """How a file's cells are to be read."""

    mark: str = "."  # of decimals, in a column that does not show its own
    is_told: bool = False  # whether the user gave that mark
    na: Sequence[str] = ()
    exact: bool = False

    def codes(self) -> set[Decimal]:
        """The marks for missing that are numbers, which match however they are spelled."""
        numbers = (parse_number(text, evident_mark([text]) or self.mark) for text in self.na)
        return {number for number in numbers if number is not None}


class Flaw(Exception):
    """A cell's text, and why its column cannot be read."""


class Cells:
    """The cells of one column, in blocks: strings with NULs between the cells.

    Millions of separate strings would take several times the memory, and twice the time.

    >>> Cells(["no\\0yes", "NA\\0 yes"]).meaning({"no": 0, "yes": 1}, float)
    array([ 0.,  1., nan,  1.])
    """

    def __init__(self, blocks: Sequence[str]):
        self.blocks = blocks

    def __iter__(self) -> Iterator[str]:
        return itertools.chain.from_iterable(block.split("\0") for block in self.blocks)

    def __len__(self) -> int:
        return sum(block.count("\0") + 1 for block in self.blocks)

    def __getitem__(self, row: int) -> str:
        return self.distinct[0][int(self.distinct[1][row])]

    def is_empty(self) -> bool:
        return not any(re.search(r"[^\s\0]", block) for block in self.blocks)

    @cached_property
    def distinct(self) -> tuple[list[str], Array]:
        return distinct_values(self)

    @cached_property
    def texts(self) -> list[str]:
        """What each distinct cell says."""
        return list(map(clean, self.distinct[0]))

    def meaning(self, meanings: Mapping[str, Any], dtype: Any, otherwise: Any = None) -> Array:
        """For each row, what its text means."""
        values = np.array([meanings.get(text, otherwise) for text in self.texts], dtype)
        return values[self.distinct[1]]

    def among(self, texts: Iterable[str]) -> Array:
        return self.meaning(dict.fromkeys(texts, True), bool, False)

    def places_without(self, gaps: Container[str]) -> Array:
        """Each row's place among the texts that are not gaps, or −1."""
        is_kept = np.array([text not in gaps for text in self.texts])
        return np.where(is_kept, is_kept.cumsum() - 1, -1)[self.distinct[1]]

    def as_text(self, gaps: Container[str] = ("",)) -> Array:
        texts = np.array([None if text in gaps else text for text in self.texts], object)
        return texts[self.distinct[1]]


def read_cells(name: str, cells: Cells, notation: Notation, place: Callable[[int], str]) -> Array:
    """A column. `place` describes a row, for a message."""
    for read_plain in () if notation.exact else (plain_numbers, plain_dates):
        with suppress(ValueError, Warning):
            return read_plain(cells, notation)
    try:
        return read_any(cells, notation)
    except Flaw as flaw:
        text, why = flaw.args
        row = int(cells.among([text]).argmax())
        problem = f"Column {name!r} has {text!r} in {place(row)}, {why}"
        return Unreadable.of(cells.as_text(), problem=problem)


def read_typed(name: str, texts: list[str], exact: bool = False) -> Array:
    """Values typed after --at, as one column."""
    blocks = ["\0".join(texts[i : i + BLOCK_ROWS]) for i in range(0, len(texts), BLOCK_ROWS)]
    return read_cells(name, Cells(blocks), Notation(exact=exact), lambda row: "--at")


def read_any(cells: Cells, notation: Notation) -> Array:
    gaps = {"", *notation.na}
    if codes := notation.codes():
        mark = evident_mark(text for text in cells.texts if text not in gaps) or notation.mark
        gaps |= {text for text in cells.texts if parse_number(text, mark) in codes}
    known = [text for text in cells.texts if text not in gaps]
    voids = gaps.union(filter(NO_NUMBER.fullmatch, known))  # gaps too, unless among categories
    filled = [text for text in known if text not in voids]

    if filled and all(text in TRUTHS for text in filled):
        is_complete = len(filled) == len(cells.texts)
        return cells.meaning({t: TRUTHS[t] for t in filled}, bool if is_complete else object)
    if mostly(DATE, cells, filled) and not are_seasons(filled):
        return dates(filled)[cells.places_without(voids)]
    # A few labels such as "10 mg" and "20 mg" are categories, but "5%" is never one.
    are_few = 0 < len(filled) <= min(8, len(cells) / 2)
    are_labels = are_few and not re.search("[%$€£¥]", "".join(filled))
    if not known or mostly(NUMBER if are_labels else FIGURE, cells, filled):
        # Beside a few doses that repeat, None may well be the dose of the control group.
        nones = [text for text in known if are_few and text.casefold() == "none"]
        return numbers(cells, filled + nones, notation)
    if dittos := DITTOS.intersection(known):
        raise Flaw(min(dittos), "a ditto mark. Write the value out.")
    return cells.as_text(gaps)


def mostly(pattern: re.Pattern[str], cells: Cells, texts: list[str]) -> bool:
    """Whether most texts fit, however often "<LOD" or the like repeats, or most cells do."""
    enough = max(8, len(texts) // 2) + 1
    fitting = list(itertools.islice(filter(pattern.fullmatch, texts), enough))
    if len(fitting) in (0, enough, len(texts)):
        return bool(fitting)
    return bool(2 * cells.among(fitting).sum() > cells.among(texts).sum())


def numbers(cells: Cells, texts: list[str], notation: Notation) -> Array:
    mark = notation.mark if notation.is_told else evident_mark(texts) or notation.mark
    values = {text: parse_number(text, mark) for text in texts}
    for text in (text for text, value in values.items() if value is None):
        causes = (cause for form, cause in NOT_NUMBERS.items() if form.fullmatch(text))
        raise Flaw(text, next(causes, NOT_A_NUMBER))
    # One cell such as 1,234,567 or 1,234.5 would show that the column groups its thousands.
    grouped = [text for text in texts if GROUP[mark] in text]
    if grouped and not notation.is_told and all(map(EITHER_WAY.fullmatch, grouped)):
        doubt = f"where {GROUP[mark]!r} could mark decimals or thousands"
        raise Flaw(grouped[0], f"{doubt}. Give --decimal (decimal= in Python).")
    return cells.meaning(values, object if notation.exact else float, Decimal("NaN"))


def dates(texts: list[str]) -> Array:
    """The date of each text, and last a missing one."""
    best, *others = sorted(date_readings(texts), key=len, reverse=True)
    if len(best) < len(texts):
        raise Flaw(texts[len(best)], f"which is not a date like the others. {WRITE_DATES}")
    for other in (other for other in others if len(other) == len(best) and other != best):
        text = next(text for text, a, b in zip(texts, best, other) if a != b)
        raise Flaw(text, f"where the day and the month could be either way round. {WRITE_DATES}")
    unzoned = [text for text, moment in zip(texts, best) if not moment.tzinfo]
    if 0 < len(unzoned) < len(texts):
        raise Flaw(unzoned[0], "which has no offset from UTC. Give all the cells one, or none.")
    times = from_objects([*best, None])
    are_days = unzoned and not any(":" in text for text in texts)
    return times.astype("datetime64[D]") if are_days else times


# The usual cases, at the speed of numpy's own parsers. Anything else raises a ValueError.


def plain_dates(cells: Cells, notation: Notation) -> Array:
    if notation.na or not all(ISO_DATES.fullmatch(block + "\0") for block in cells.blocks):
        raise ValueError
    kind = "datetime64[us]" if any(":" in block for block in cells.blocks) else "datetime64[D]"
    return np.array(list(Cells([block.replace("NA", "") for block in cells.blocks])), kind)


@quietly
def plain_numbers(cells: Cells, notation: Notation) -> Array:
    with warnings.catch_warnings(action="error"):  # older numpy only warns of a bad number
        values = np.concatenate([nearest_floats(block, notation.mark) for block in cells.blocks])
    for code in notation.codes():
        values[values == float(code)] = np.nan
    return values


def nearest_floats(block: str, mark: str) -> Array:
    """Each number exactly as `float` would read it, in a third of the time."""
    if block.encode().translate(None, f"0123456789{mark}eE+- NAanif\0".encode()):
        raise ValueError  # C would also read such things as 0x1F
    line = "|" + block.replace(mark, ".").replace("\0", "|") + "|"
    line = re.sub(r" +\|", "|", line) if " " in line else line
    line = line.replace("NA|", "nan|") if "N" in line else line
    if "||" in line:  # twice, because neighbouring gaps share a bar
        line = line.replace("||", "|nan|").replace("||", "|nan|")
    wide = np.fromstring(line[1:-1], np.longdouble, sep="|")
    # Rounding twice, to long and then to double, errs only from halfway between two doubles.
    # There, and only there, the mirror image of the result is another double.
    values = wide.astype(float)
    mirror = 2 * wide - values
    for i in np.flatnonzero((mirror != values) & (mirror == mirror.astype(float))):
        values[i] = float(line.split("|", i + 2)[i + 1])
    return values
