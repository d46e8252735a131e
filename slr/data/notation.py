"""How numbers and dates are written as text, in a file or in a frame, and what they mean."""

import contextlib
import functools
import re
from collections import Counter
from collections.abc import Callable, Iterable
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


def parser(form: str) -> Callable[[str], datetime]:
    """A function that reads a day in this form, and the time after it if there is one."""

    # strptime is slow, but a long column of moments has few days and few times of day.
    @functools.cache
    def read_day(day: str) -> datetime:
        return datetime.strptime(PUNCTUATION.sub(" ", day), form)

    read_clock = functools.cache(time_of_day)

    def parse(text: str) -> datetime:
        if ":" not in text:
            return read_day(text)
        parts = DAY_AND_CLOCK.fullmatch(text)
        if not parts:
            raise ValueError(text)
        return read_day(parts[1]) + read_clock(parts[2])

    return parse


def read_dates(texts: Iterable[str], parse: Callable[[str], datetime]) -> list[datetime]:
    """The dates up to the first that cannot be read."""
    moments = []
    with contextlib.suppress(ValueError):
        for text in texts:
            moments.append(parse(text))
    return moments


def date_readings(texts: list[str]) -> list[list[datetime]]:
    """What the texts mean in ISO's form and, unless they all have it, in each of the others."""
    iso = read_dates(texts, datetime.fromisoformat)
    if len(iso) == len(texts):
        return [iso]
    return [iso, *(read_dates(texts, parser(form)) for form in DAYS + MONTHS)]
