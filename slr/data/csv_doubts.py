"""Rows that may not be data, and numbers that may not be measurements.

Nothing here changes a table. A doubt only leads to a refusal, which a person settles.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from ..base.arithmetic import Array, quietly
from .cells import Cells
from .csv_layout import HASH, Table, filled
from .csv_lines import is_blank, records
from .frames import Unreadable
from .notation import kind

STATISTICS: dict[str, list[Callable[[Array], Any]]] = {
    r"(sub)?totals?|summ?e?|overall|all|(ins)?gesamt": [np.sum, np.mean],
    r"means?|averages?|avg": [np.mean],
    r"median": [np.median],
    r"s\.?d|std?(dev)?|deviation": [np.std, lambda x: x.std(ddof=1)],
    r"min(imum)?": [np.min],
    r"max(imum)?": [np.max],
    r"count": [len],
}
LABELS = {re.compile(rf"(?i)\b({words})\b"): fs for words, fs in STATISTICS.items()}
LABEL = re.compile(rf"(?i)\b({'|'.join(STATISTICS)})\b")
# These words need no arithmetic to confirm them, if they stand where no category would.
TOTAL = re.compile(r"((grand|sub)[ -]?)?(totals?|sum|mean|average|avg|median|overall)\W*", re.I)
CHECKED = 20  # labels, and rows of each: enough to tell, and quick in a long file
MOST_SUSPECTS = 10_000
MANY = 5  # distinct values. A design coded −1, 0, 1 has fewer


class Doubt(NamedTuple):
    row: int
    what: str  # the line may be
    is_words: bool = False  # where the other rows have figures


def holds_numbers(column: Array) -> bool:
    return column.dtype == float or isinstance(column[0], Decimal)


def commented_rows(first_column: Cells) -> Iterator[Doubt]:
    """A row that begins with #, unless they all do, as ranks and colours may."""
    cells = list(first_column) if any("#" in block for block in first_column.blocks) else []
    if any(cell.strip() and "#" not in cell for cell in cells):
        marked = (row for row, cell in enumerate(cells) if "#" in cell and HASH.match(cell))
        yield from (Doubt(row, "a row that is commented out") for row in marked)


def has_figure(cells: Cells, column: Array) -> Any:
    """Which rows surely hold a number or a date in this column."""
    if isinstance(column, Unreadable):
        return cells.among(t for t in cells.texts if t[-1:].isdigit() and not t[0].isalpha())
    return (holds_numbers(column) or column.dtype.kind == "M") and column == column


def strange_labels(first_column: Cells, bare: Array, na: Sequence[str]) -> set[int]:
    """The rows with no figures whose labels are unlike those of rows that have some.

    Digits do not count: p3 is at home among p1 and p2. Where every row has a name of its own, as
    countries do, several rows without figures show that gaps are usual.
    """
    forms = re.sub(r"\d+", "0", "\0".join(map(str.strip, first_column))).split("\0")
    usual, others = set(itertools.compress(forms, ~bare)), np.flatnonzero(~bare)
    rows = np.flatnonzero(bare[: others.max(initial=0)]).tolist()  # the last ones head nothing
    found = {i for i in rows if forms[i] not in usual and kind(forms[i])}
    found = {i for i in found if first_column[i].strip() not in na}
    return set() if len(found) > 1 and len(usual) == len(others) else found


def headings(table: Table, numbers: list[int], labels: Cells, bare: Array) -> Iterator[Doubt]:
    """Rows that may head others: those `bare` of figures, the first, and those below a blank."""
    shape = table.shape
    below = 1 + np.flatnonzero((np.diff(numbers) > 1) | bare[:-1])
    above = {i: table.lines[numbers[i] - 2] for i in below.tolist()}
    breaks = {i for i, line in above.items() if line and is_blank(line, shape.sep)}
    if 2 * len(breaks) >= max(len(numbers), 5):  # blank lines are how this file is spaced
        breaks = set()
    strangers = strange_labels(labels, bare, shape.na) if bare.any() else set()
    for i in sorted({0, *breaks, *np.flatnonzero(bare).tolist()})[:MOST_SUSPECTS]:
        if is_blank(table.lines[n := numbers[i] - 1], shape.sep):
            continue
        row = next(records(table.lines[n : n + 99], shape.sep, n))
        alike, unlike = shape.tally(row.cells)
        is_first, is_short = i == 0 or i in breaks, len(row.cells) < shape.width
        is_lone = not alike and filled(row.cells) == 1
        if unlike and not alike and (is_first or unlike == len(shape.figures)):
            yield Doubt(i, "units, a note or a header, if its words are not marks for na=", True)
        elif is_lone and (is_short or i in breaks or i in strangers):
            yield Doubt(i, "a title")
        elif is_first and shape.are_years(row) and (alike > 1 or "" in row.cells):
            yield Doubt(i, "a row of years")
        elif i in breaks and (is_short or not labels[i].strip()):
            yield Doubt(i, "the start of another table")


def second_header(table: Table, numbers: list[int]) -> Iterator[Doubt]:
    """The header once more. If its names are numbers, nothing else tells it from a row."""
    header = table.start and table.lines[table.start - 1]
    if header and table.lines.count(header) > 1:
        again = (i for i, line in enumerate(numbers) if table.lines[line - 1] == header)
        yield from (Doubt(i, "the header of another table", True) for i in again)


def summarises(label: str, row: int, labelled: list[int], columns: list[Array]) -> bool:
    """Whether most of a row's numbers are that statistic of the other rows, or of a run of them."""
    named = [f for pattern, fs in LABELS.items() if pattern.search(label or "total") for f in fs]
    before = max((other for other in labelled if other < row), default=-1)
    after = min((other for other in labelled if other > row), default=None)
    matches = []
    for x in (column for column in columns if np.isfinite(column[row])):
        groups = np.delete(x, labelled), x[before + 1 : row], x[row + 1 : after]
        known = [group[np.isfinite(group)] for group in groups]
        statistics = [f(group) for group in known if len(group) > 1 and group.any() for f in named]
        decimals = len(f"{x[row]:.6f}".rstrip("0").partition(".")[2])
        matches.append(np.isclose(statistics, x[row], atol=0.51 * 10.0**-decimals).any())
    return 2 * matches.count(True) > len(matches)


def labelled_summaries(cells: Cells, is_spoiled: bool, numeric: list[Array]) -> Iterator[Doubt]:
    """Rows that this column calls Total, Mean or the like, or that it alone leaves blank."""
    if cells.blocks[-1][-1:].isdecimal() and "".join(cells.blocks).replace("\0", "").isdecimal():
        return  # R and pandas number their rows, and there is no need to search those
    spellings, places = cells.distinct
    found = [k for k, cell in enumerate(spellings) if LABEL.search(cell) or not cell.strip()]
    if len(found) in (0, len(spellings)):
        return
    labelled = np.flatnonzero(np.isin(places, found)).tolist()
    for k in found[:CHECKED]:
        label, (first, *more) = spellings[k].strip(), np.flatnonzero(places == k)[:CHECKED].tolist()
        if not label and not more and first < len(places) - 1:
            continue  # a lone gap among the rows is too often near the mean by chance
        is_at_end = not more and (first == 0 or np.isin(places[first:], found).all())
        is_plain = TOTAL.fullmatch(label) and (is_at_end or is_spoiled)
        if is_plain or all(summarises(label, row, labelled, numeric) for row in (first, *more)):
            yield Doubt(first, f"a summary of other rows, with the label {label!r}")


def totals(numeric: list[Array]) -> Iterator[Doubt]:
    """A row whose numbers are mostly the sums of all the others, whatever it is called."""
    votes = []
    for x in (x for x in numeric if len(x) > 4):
        x = x if np.isfinite(x.sum()) else np.nan_to_num(x, posinf=0, neginf=0)
        total = x.sum()
        row = int(x.argmax() if total > 0 else x.argmin())
        if abs(total - 2 * x[row]) < 0.02 * abs(x[row]) and np.count_nonzero(x) > 4:  # as rounded
            # Numbers of both signs may cancel to anything, so one such column is not enough.
            votes += [row] if len(numeric) > 1 or x.min() >= 0 or x.max() <= 0 else []
    for row in set(votes):
        present = sum(np.isfinite(x[row]) for x in numeric)
        if 2 * votes.count(row) > present:
            yield Doubt(row, "a total of the other rows")


def years(numeric: list[Array]) -> Iterator[Doubt]:
    """A row of years anywhere, in columns whose other numbers are of quite another size."""
    if len(numeric) > 1 and all(np.fmax.reduce(x) >= 1600 for x in numeric):
        are_years = np.all([(x >= 1600) & (x < 2200) & (x % 1 == 0) for x in numeric], axis=0)
        are_near = np.any([(x > 1000) & (x < 3000) for x in numeric], axis=0)
        if 0 < are_years.sum() == are_near.sum() < len(are_years) / 2:
            yield Doubt(int(are_years.argmax()), "a row of years")


@quietly
def first_doubt(
    table: Table, numbers: list[int], cells: dict[str, Cells], columns: dict[str, Array]
) -> Doubt | None:
    """`cells` has the columns, and any names of rows under ""."""
    if not cells:
        return None
    numeric = [x.astype(float, copy=False) for x in columns.values() if holds_numbers(x)]
    doubts: list[Doubt] = []
    for name, text in cells.items():
        column = columns.get(name)
        if column is None or (column.dtype == object and not holds_numbers(column)):
            doubts += labelled_summaries(text, isinstance(column, Unreadable), numeric)
    labels, bare = next(iter(cells.values())), np.ones(len(numbers), bool)
    doubts += [*totals(numeric), *years(numeric), *commented_rows(labels)]
    for name, column in columns.items():
        bare &= np.logical_not(has_figure(cells[name], column))
    if table.shape.figures:
        doubts += itertools.islice(headings(table, numbers, labels, bare), 1)
        doubts += second_header(table, numbers)
    return min(doubts, key=lambda doubt: doubt.row, default=None)


def missing_code(x: Array, keep: list[float]) -> float | None:
    """A repeated value, negative or all nines, farther from the rest than they are from each other.

    >>> missing_code(np.array([3, 1, -99, 4, 5, 9, -99.0]), keep=[])
    -99.0
    """

    def is_code(value: float) -> bool:
        return value < 0 or set(f"{value:.15g}") <= set("9.")

    values = np.unique(x[np.isfinite(x)])
    # A survey may have several codes, such as −7, −8 and −9, so a few are set aside at each end.
    low, high = (
        len(list(itertools.takewhile(is_code, v[:3].tolist()))) for v in (values, values[::-1])
    )
    for i, j in itertools.product(range(low + 1), range(len(values), len(values) - high - 1, -1)):
        for k in [*range(i), *range(j, len(values))] if j - i >= MANY else []:
            least, most, code = float(values[i]), float(values[j - 1]), float(values[k])
            is_far = max(least - code, code - most) > most - least
            if is_far and code not in keep and np.count_nonzero(x == code) > 1:
                return code
    return None
