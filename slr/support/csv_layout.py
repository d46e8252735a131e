"""Finding the table in a text file as people really save one: its separator and its header."""

import csv
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from .arguments import require
from .cells import SPELLINGS, clean
from .errors import InputError

SEPARATORS = "\t;,|"  # on a tie the earlier wins, because commas also turn up inside numbers
PROSE = re.compile(r"^#|: |:$|\s(\S+\s+){4}")
ANY_NUMBER = re.compile("|".join(pattern.pattern for pattern in SPELLINGS.values()), re.I)
SAMPLE_ROWS = 60  # from the top of the file, which show its layout


def records(lines: Iterable[str], sep: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, with the number of the line on which it ends."""
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True)
    try:
        for row in reader:
            if row and (row[0].strip() or "".join(row).strip()):
                yield reader.line_num, row
    except csv.Error as error:
        problem = f"Line {reader.line_num} cannot be read: {error}. Is a quote left open?"
        raise InputError(problem) from None


def sample(lines: list[str], sep: str) -> dict[int, list[str]]:
    """The first rows, by the numbers of their lines."""
    return dict(itertools.islice(records(lines, sep), SAMPLE_ROWS))


def is_number(cell: str) -> bool:
    return bool(ANY_NUMBER.fullmatch(cell.strip()))


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The separator that makes the most rows equally wide."""
    opening = "".join(itertools.islice(filter(str.strip, lines), SAMPLE_ROWS))

    def regularity(sep: str) -> float:
        rows = sample(lines, sep).values() if sep in opening else []
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values()) / len(rows) if widths else 0

    shares = {sep: regularity(sep) for sep in SEPARATORS}
    if decimal == "," and "," not in opening.partition("\n")[0]:
        del shares[","]
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 1 / 3 else "\0"  # which reads a single column


def header_position(rows: list[list[str]], typed: list[str]) -> int:
    """The row that names the most columns, among those above the first row of data.

    `typed` has the same rows as text, in which a title shows by the spaces after its commas.
    """
    filled = [{j for j, cell in enumerate(row) if clean(cell)} for row in rows]
    numbers = [{j for j in cells if is_number(row[j])} for cells, row in zip(filled, rows)]
    used, counts = (Counter(itertools.chain(*sets[1:])) for sets in (filled, numbers))
    fullest = max(used.values(), default=0)
    busy = {j for j in used if 2 * used[j] >= fullest}
    numeric = {j for j in busy if 2 * counts[j] >= used[j]}
    is_tight = "," in typed[-1] and ", " not in typed[-1]

    def is_data(i: int) -> bool:
        wanted = filled[i] & numeric
        return bool(wanted) and wanted <= numbers[i] and 2 * len(filled[i]) > len(busy)

    def fitness(i: int) -> tuple[int, int, bool]:
        named = {j for j, cell in enumerate(rows[i]) if cell.strip()}
        named |= {0} if len(named) > 1 else set()  # row names need no heading
        is_prose = any(map(PROSE.search, rows[i]))
        is_prose |= is_tight and ", " in typed[i] and '"' not in typed[i]
        return len(named & busy), -len(numbers[i]), not is_prose

    first_data = next(filter(is_data, range(1, len(rows))), min(len(rows) - 1, 10))
    return max(range(first_data), key=fitness)


def has_row_names(width: int, rows: list[list[str]], sep: str, first_line: str) -> bool:
    """R's write.table starts each row with a distinct name, and gives that column no heading."""
    names = [row[0] for row in rows]
    # An unquoted decimal comma also makes one cell too many, but R quotes or counts its names.
    counted = names == [str(i + 1) for i in range(len(rows))]
    like_r = sep != "," or first_line.startswith('"') or counted or not any(map(is_number, names))
    one_more = all(len(row) == width + 1 for row in rows) and any(row[-1].strip() for row in rows)
    return one_more and like_r and len(set(names)) == len(names)


def find_header(lines: list[str], sep: str, path: object) -> tuple[list[str], int]:
    """The headings, empty where a column has none, and how many rows stand above the data."""
    numbered = sample(lines, sep)
    rows, typed = list(numbered.values()), [lines[number - 1] for number in numbered]
    require(len(rows) > 1, f"{path} needs a header and at least one row of data.")
    above = header_position(rows, typed) + 1
    header = [unicodedata.normalize("NFC", cell.strip()) for cell in rows[above - 1]]
    require(
        not all(is_number(name) for name in header if name),
        f"{path} starts with numbers. Add a first line that names the columns.",
    )
    return [""] * has_row_names(len(header), rows[above:], sep, typed[above]) + header, above
