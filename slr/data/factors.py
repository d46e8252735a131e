"""Factors: columns of categories, and the order of their levels."""

import functools
import itertools
import numbers
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from importlib import import_module
from typing import Any

import numpy as np

from ..base.arithmetic import Array
from ..base.errors import InputError, listing, warn
from ..base.labels import require_same_index
from ..display.r_format import format_number

# Unicode's collation, which R follows in an English locale, puts these before digits and letters.
SYMBOLS = "\t\n\r _-‐–—,;:!¡?¿.…'‘’\"“”«»()[]{}§@*/\\&#%`^°+±÷×<=>|~−≤≥¢$£¥€"
LIGATURES = str.maketrans({"æ": "a\u036fe", "œ": "o\u036fe", "ð": "d\u036f"})
LIGATURES |= str.maketrans({"ø": "o\u0338", "ł": "l\u0335", "đ": "d\u0335"})
ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"


@dataclass(frozen=True, eq=False)
class Factor:
    """Each row's level, as a position in `levels`; −1 where it is missing."""

    codes: Array
    levels: tuple[str, ...]
    logical: bool = False  # FALSE and TRUE, which also count as 0 and 1
    from_text: bool = False  # the data held text, which nobody declared to be categories
    index: Any = None  # of the pandas Series that it was made from

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, int | np.integer):
            return (*self.levels, None)[self.codes[rows]]
        index = None if self.index is None else self.index[rows]
        return Factor(self.codes[rows], self.levels, self.logical, self.from_text, index)

    def __eq__(self, other: object) -> Any:
        return self.mask(other, equal=True)

    def __ne__(self, other: object) -> Any:
        return self.mask(other, equal=False)

    def mask(self, other: Any, equal: bool) -> Any:
        """Which rows equal a value, or each their own, or differ. A missing value does neither."""
        require_same_index({"the factor": self, "The other side": other})
        values = np.array(other, object, ndmin=1).tolist()
        if len(values) not in (1, len(self)):
            raise InputError(f"Compare a factor with 1 value or {len(self)}, not {len(values)}.")
        places = {level: i for i, level in enumerate(self.levels)}
        codes = np.array([-1 if is_missing(v) else places.get(label(v), -2) for v in values])
        found = ((self.codes == codes) == equal) & (self.codes != -1) & (codes != -1)
        return found if self.index is None else import_module("pandas").Series(found, self.index)

    def __iter__(self) -> Iterator[str | None]:
        yield from np.asarray(self).tolist()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array([*self.levels, None], object)[self.codes]

    def __repr__(self) -> str:
        return f"factor of {len(self)} values with levels {listing(self.levels)}"

    def with_levels(self, levels: Sequence[str]) -> "Factor":
        """The same values on other levels. A value that is not among them becomes missing."""
        places = {level: i for i, level in enumerate(levels)}
        recode = np.array([*(places.get(level, -1) for level in self.levels), -1])
        return Factor(recode[self.codes], tuple(levels))

    def present(self) -> list[str]:
        """The levels that occur."""
        counts = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]
        return list(itertools.compress(self.levels, counts.tolist()))


def is_missing(value: Any) -> bool:
    """None, NaN, and pandas' NA and NaT."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def label(value: Any) -> str:
    """A value as the name of a level, as R writes it."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", str(value))
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, numbers.Integral):
        return str(value)
    if isinstance(value, numbers.Real | Decimal):
        x = float(value)  # R would have read a whole number below 2³¹ as an integer
        return str(int(x)) if x.is_integer() and abs(x) < 2**31 else format_number(x, 15)
    return str(value)


def missing(column: Array | Factor) -> Array:
    """Which rows have no value."""
    return column.codes < 0 if isinstance(column, Factor) else column != column


def is_text(column: Any) -> bool:
    """Whether a column holds categories other than TRUE and FALSE."""
    return isinstance(column, Factor) and not column.logical


def logical(truth: Array, missing: Any = False) -> Factor:
    """TRUE, FALSE or missing."""
    codes = truth.astype(np.intp)
    np.copyto(codes, -1, where=missing)
    return Factor(codes, ("FALSE", "TRUE"), logical=True)


@functools.cache
def collation(character: str) -> tuple[str, str, str]:
    """Keys for a character's place in the alphabet, for its accents, and for its case."""
    letters = accents = ""
    for c in unicodedata.normalize("NFKD", character.casefold()).translate(LIGATURES):
        if unicodedata.combining(c):
            accents += chr(ACCENTS.find(c) + 1 or ord(c))
        else:
            letters += f"0{chr(SYMBOLS.find(c))}" if c in SYMBOLS else f"{1 + c.isalnum()}{c}"
            accents += "\0"
    return letters, accents, str(character.isupper())


@functools.lru_cache(maxsize=1024)
def dictionary_order(text: str) -> tuple[str, ...]:
    """Letters decide first, then accents, then case, with small letters before capitals.

    >>> sorted(["Zinc", "écru", "amber", "Ecru", "ecru"], key=dictionary_order)
    ['amber', 'ecru', 'Ecru', 'écru', 'Zinc']
    """
    return tuple(map("".join, zip(*map(collation, text))))


def point_out_twins(name: str, levels: Sequence[str], declared: bool) -> None:
    """Levels such as "Male" and "male." may be one group typed two ways. "Aa" and "aa" may not."""
    spellings = defaultdict(list)
    for level in levels:
        folded = unicodedata.normalize("NFKC", level).strip().casefold()
        spellings[folded.removesuffix(".")].append(level)
    for twins in (twins for twins in spellings.values() if len(twins) > 1):
        problem = (
            f"The levels {listing(twins)} of {name} differ only in letter case, spaces or a final "
            "period. Respell them if they are one group"
        )
        if not declared:
            raise InputError(f"{problem}, or write factor({name}) to keep them apart.")
        warn(f"{problem}: they are fitted as separate ones.")
