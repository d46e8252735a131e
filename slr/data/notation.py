"""How numbers and dates are written as text, in a file or in a frame, and what they mean."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal

WHOLE = r"([1-9][0-9]{0,2}([GROUP' \xa0\u202f][0-9]{3})+|[0-9]+)"
REAL = rf"[-−+]?(({WHOLE}([MARK][0-9]*)?|[MARK][0-9]+)(e[-−+]?[0-9]{{1,4}})?|inf(inity)?)"
GROUP = {".": ",", ",": "."}  # what marks thousands, given what marks decimals
SPELLINGS = {m: re.compile(REAL.replace("MARK", m).replace("GROUP", GROUP[m]), re.I) for m in GROUP}
NUMBER = re.compile("|".join(spelling.pattern for spelling in SPELLINGS.values()), re.I)
PLAIN = {mark: str.maketrans(mark + "−", ".-", GROUP[mark] + "' \xa0\u202f") for mark in GROUP}
CURRENCY = r"[$€£¥]?\s*[-−+]?[.,]?\d[\d.,']*+(\s*[%$€£¥])?"
AMOUNT = re.compile(f"{NUMBER.pattern}|[-−+]?{CURRENCY}", re.I)  # also $3 and 45%
FLAGGED = re.compile(r"[-−+]?(\d*[.,]\d+ ?[^\d\s.,%$€£¥]{1,2}|\d+ ?[*#†]+)")  # 12.5E or 40*
TOUCHING = re.compile(r"-?\d*\.\d+(-\d*\.?\d+|\.\d+)+|-?\d+(-\d*\.\d+|-9{2,})+")  # 12.5-99.9
# An amount, perhaps with a unit or remark attached, such as 12 kg, <0.1 or (3).
FIGURE = re.compile(
    rf"{NUMBER.pattern}|[-−+(<>~≤≥]?\s*{CURRENCY}(\s*[*)]|\s+\D{{1,8}})?|{FLAGGED.pattern}", re.I
)
MISSING = {"", "na", "n/a", "#n/a", "#na", "nan", "<na>"}
NO_NUMBER = re.compile(r"null|none|n\.a\.|[-–—.…?*:]*", re.I)  # but possible names of categories

MONTH = r"(?i:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?i:[a-z]*(ary|ber)|ch|il|e|y|ust)?"
CLOCK = r"([ T]+\d\d?:\d\d.*)?"
DATE_IN_DIGITS = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|(\d\d?[-/. ]+){{2}}\d\d(\d\d)?){CLOCK}|[12]\d{{3}}-\d\d"
)
DATE = re.compile(
    rf"{DATE_IN_DIGITS.pattern}"
    rf"|(\d\d?[-/. ]+[^\W\d]{{3,9}}[-/., ]+\d\d(\d\d)?|[^\W\d]{{3,9}}\.? \d\d?,? \d{{4}}){CLOCK}"
    rf"|[12]\d{{3}}([/M]\d\d|[- ]{MONTH})|\d\d/[12]\d{{3}}|{MONTH}[-. ]+\d\d(\d\d)?"
)
ORDERS = ["%d %m", "%m %d", "%d %b", "%d %B", "%b %d", "%B %d"]
DAYS = ["%Y %m %d"] + [f"{order} {year}" for order in ORDERS for year in ("%Y", "%y")]
MONTHS = ["%Y %m", "%YM%m", "%Y %b", "%Y %B", "%m %Y", "%b %Y", "%B %Y"]
PUNCTUATION = re.compile(r"[-/.,\s]+")
DAY_AND_CLOCK = re.compile(r"([^:]*[^-/.,\s:])[-/.,\s]+(\d+:.*)", re.S)


def clean(cell: str) -> str:
    """A cell's text, which is empty if it marks a missing value."""
    text = unicodedata.normalize("NFC", cell.strip())
    is_mark = len(text) < 5 and text.casefold() in MISSING and text not in ("Na", "Nan")
    return "" if is_mark else text


def kind(cell: str) -> str:
    """What a cell looks like: "number", "date", "word", or "" if it is a gap."""
    if NO_NUMBER.fullmatch(text := clean(cell)):
        return ""
    return "date" if DATE.fullmatch(text) else "number" if FIGURE.fullmatch(text) else "word"


def parse_number(text: str, mark: str) -> Decimal | None:
    return Decimal(text.translate(PLAIN[mark])) if SPELLINGS[mark].fullmatch(text) else None


def is_plain_number(text: str) -> bool:
    """Whether this is a number as a program writes it, which nobody could read in another way."""
    return (
        bool(SPELLINGS["."].fullmatch(text := text.strip())) and text.translate(PLAIN["."]) == text
    )


def evident_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, if most of the cells that can be read in only one way agree on it."""
    fits = ([mark for mark in SPELLINGS if SPELLINGS[mark].fullmatch(c.strip())] for c in cells)
    votes = Counter(marks[0] for marks in fits if len(marks) == 1)
    return votes.most_common(1)[0][0] if votes else None


def are_seasons(texts: list[str]) -> bool:
    """Whether these are spans of two years, such as 2009-10 and 2010-11, and not months."""
    spans = (re.fullmatch(r"(\d{4})[-/](\d\d)", text) for text in texts)
    return len(texts) > 1 and all(s and (int(s[1]) + 1) % 100 == int(s[2]) for s in spans)


def time_of_day(clock: str) -> timedelta:
    """How long after midnight a time such as 14:30 or 2:30:15 PM is."""
    clock = PUNCTUATION.sub(" ", clock)
    hours, period = ("%I", " %p") if " " in clock else ("%H", "")
    seconds = ":%S" if clock.count(":") > 1 else ""
    return datetime.strptime(clock, f"{hours}:%M{seconds}{period}") - datetime(1900, 1, 1)


def dates_in(form: str, texts: list[str]) -> Iterator[datetime]:
    """Days in this form, with the time after each if there is one, until one cannot be read."""
    # strptime is slow, but a long column of moments has few days and few times of day.
    read_day = functools.cache(lambda day: datetime.strptime(PUNCTUATION.sub(" ", day), form))
    read_clock = functools.cache(time_of_day)
    with suppress(ValueError):
        for text in texts:
            parts = DAY_AND_CLOCK.fullmatch(text) if ":" in text else None
            yield read_day(parts[1]) + read_clock(parts[2]) if parts else read_day(text)


def date_readings(texts: list[str]) -> list[list[datetime]]:
    """What the texts mean in ISO's form and, unless they all have it, in each of the others."""
    iso: list[datetime] = []
    with suppress(ValueError):
        iso.extend(map(datetime.fromisoformat, texts))
        return [iso]
    return [iso, *(list(dates_in(form, texts)) for form in DAYS + MONTHS)]
