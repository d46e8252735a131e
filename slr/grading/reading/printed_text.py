"""The numbers in text that a student composed, each under the words before it."""

import re
from collections.abc import Iterator

MOST_LINES = 2000
NUMBER = re.compile(
    r"(?<![\w.^])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?: ?%)?|\b(?:nan|NaN|NA)\b"
)
LEAD = re.compile(r"(?i)^\W*(\[\d+,?\]|(q|question|part)? ?\d+[a-z]?[.):] |q\d+\w? )|np\.float\d+")
# What follows a number that is part of a label: "95% interval", "(12 plots):", "at x = 9.5:".
IN_LABEL = re.compile(r"9\d ?% *[a-zA-Z]|\d+\b[^:,;.]*:|\d+-[a-z]|[-\d.]+[)\]]? *[:=]")
EQUATION = re.compile(r"=.*\d *[*×]? *\(?(?!to\b|and\b|[eE][-+]?\d)[^\W\d]")


def read_number(text: str) -> float:
    return float(text.replace("NA", "nan").removesuffix("%"))


def in_text(text: str, heading: str) -> Iterator[tuple[str, list[float]]]:
    r"""A line with no numbers is a heading for the next.

    >>> list(in_text("1. Slope (12 plots): 0.5 ± 0.1\n95% PI at x = 8:\n[1, 2]", ""))
    [('Slope (12 plots', [0.5]), ('Slope (12 plots SE', [0.1]), ('95% PI at x = 8', []), ('95% PI at x = 8', [1.0, 2.0])]
    """  # noqa: E501
    for line in text.replace("−", "-").splitlines()[-MOST_LINES:]:
        line = LEAD.sub(" ", line[:1000])
        if found := in_line(line):
            yield found[0][0] or heading, found[0][1]
            yield from found[1:]
            heading = ""
        elif trimmed(line):
            yield (heading := trimmed(line)), []


def in_line(line: str) -> list[tuple[str, list[float]]]:
    found: list[tuple[str, list[float]]] = []
    end = 0
    for match in NUMBER.finditer(line):
        between = line[end : match.start()].strip()
        if IN_LABEL.match(line, match.start()) and not between.endswith(":"):
            continue
        end, label, number = match.end(), trimmed(between), read_number(match[0])
        if between.endswith("-") and EQUATION.search(line):  # as in y = 2 - 0.6 x
            number = -number
        sign = " %" if match[0].endswith("%") else ""  # a share, or only a unit: see offers.py
        if found and between in ("±", "+/-"):
            found.append((f"{found[-1][0]} SE", [number]))
        elif found and label in ("", "to", "and") and between not in ("(", "["):
            found[-1][1].append(number)
        else:
            found.append((label + sign, [number]))
    return found


def trimmed(label: str) -> str:
    return re.sub(r"^[\W_]+", "", label).rstrip(" \t:=[({)'\"")
