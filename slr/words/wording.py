"""Numbers in sentences and in displayed sums, with as many digits as it takes to keep them true."""

import decimal
import html
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from ..base.arithmetic import Array, Number, to_decimal
from ..base.spelling import for_stdout
from ..display.r_format import SMALLEST_P, lay_out_table, printable
from ..formula.expressions import Evaluator
from ..formula.syntax import parse

WIDTH = 92
MOST_DIGITS = 17  # all that a float64 has
WHOLE = 10  # digits of a whole number that are shown without an exponent
MOST_TERMS = 16  # of a sum that is written out in full
TYPED = {"×": "*", "−": "-", "√": "sqrt", "²": "^2", "π": "pi"}
CALCULATOR = decimal.Context(prec=40, traps=[])
QUANTITY = re.compile(r"\[(.+?\]?)\]")  # such as [Sxx] or [C[b₁, b₁]]
NEEDS_BRACKETS = re.compile(r"(?<=√)[\d.]+e[-+]\d+|[\d.]+e[-+]\d+(?=²)")  # √1e-07 and 1e-07²
Known = dict[str, Any]  # the value of each quantity, by its symbol


class Text(str):
    """A string that shows itself without quotes, at the prompt and in a notebook."""

    def __str__(self) -> str:
        return for_stdout(self)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(self)}</pre>'


def text_of(paragraphs: Iterable[Sequence[str]]) -> Text:
    return Text("\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs if lines))


def joined(items: Sequence[str], most: int = 8) -> str:
    """
    >>> joined("abc"), joined("abcde", most=3), joined("a")
    ('a, b and c', 'a, b and 3 more', 'a')
    """
    shown = [*items[: most - 1], f"{len(items) - most + 1} more"] if len(items) > most else items
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def numeral(value: Number, digits: int = 4) -> str:
    """A number to so many significant digits, or to the nearest whole one if that is short.

    >>> numeral(2 / 3), numeral(-123456.7), numeral(1.5e-7), numeral(2.5e12), numeral(math.nan)
    ('0.6667', '-123457', '1.5e-07', '2.5e+12', 'undefined')
    """
    exact = to_decimal(value)
    if not exact.is_finite():
        return "undefined" if exact.is_nan() else "∞" if exact > 0 else "-∞"
    if not exact:
        return "0"
    whole = exact.adjusted() + 1
    rounded = decimal.Context(prec=max(digits, whole if whole <= WHOLE else 0)).normalize(exact)
    if -4 <= rounded.adjusted() < max(WHOLE, digits):
        return f"{rounded:f}"
    mantissa, exponent = f"{rounded:e}".split("e")
    return f"{mantissa}e{int(exponent):+03d}"


def digits_for(value: float, gap: float, least: int = 4) -> int:
    """Enough digits of a value to show two of a gap beside it, such as a margin of error."""
    if not (value and gap and math.isfinite(value) and math.isfinite(gap)):
        return least
    extra = to_decimal(value).adjusted() - to_decimal(gap).adjusted()
    return min(max(least, extra + 2), 15)


def percent(share: float) -> str:
    """A share as a percentage, which reads 100% only if it is.

    >>> percent(0.79984), percent(0.9999996)
    ('79.98%', '99.99996%')
    """
    return f"{numeral(100 * share, digits_for(100 * share, 1000 * (1 - share)))}%"


def period_text(horizon: int) -> str:
    """Data that end in a gap can be forecast within it, where the horizon is 0 or less."""
    return f"period {horizon} after the data" if horizon > 0 else "a period in the data's last gap"


def weight_text(weight: float | None) -> str:
    return "" if weight is None else f" of weight {numeral(weight, 6)}"


def p_text(p: float) -> str:
    return "p < 2.2e-16" if p < SMALLEST_P else f"p = {numeral(p, 3)}"


def power_of_e(exponent: float, gap: float = 0.0) -> str:
    """exp(exponent), written as just that where it would overflow or be indistinguishable from 1.

    >>> power_of_e(math.log(2)), power_of_e(2e-6), power_of_e(-800.0)
    ('2', '1.000002', 'exp(-800)')
    """
    if abs(exponent) > 700 or 0 < abs(exponent) < 1e-12:
        return f"exp({numeral(exponent, digits_for(exponent, gap))})"
    return numeral(math.exp(exponent), max(digits_for(1, exponent), digits_for(1, gap)))


def filled(template: str, values: Sequence[Number], digits: int) -> str:
    numerals = [numeral(value, digits) for value in values]
    text = template.format(*[f"({each})" if each[0] == "-" else each for each in numerals])
    return NEEDS_BRACKETS.sub(r"(\g<0>)", text) if "e" in text else text


def calculator(expression: str) -> Decimal:
    """What a reader would get by typing the expression in."""
    typed = re.sub(r"√([\d.]+)", r"√(\1)", expression)
    for symbol, keys in TYPED.items():
        typed = typed.replace(symbol, keys)
    with decimal.localcontext(CALCULATOR):
        return Evaluator({}, exact=True).evaluate(parse(typed))[0]  # type: ignore[no-any-return]


def numbers_that_give(result: Number, template: str, values: Sequence[Number], least: int) -> str:
    """The template filled in with the fewest digits that reproduce the result, if any do."""
    target, answer = to_decimal(result), numeral(result, least)
    if values and all(to_decimal(value).is_finite() for value in (result, *values)):
        for digits in range(least, MOST_DIGITS + 1):
            found = calculator(numbers := filled(template, values, digits))
            at_tie = found.is_finite() and abs(found - target) <= abs(target).scaleb(-13)
            if at_tie or numeral(found, least) == answer:
                return numbers
    return ""


def layout(name: str, sides: Sequence[str]) -> list[str]:
    """name = side = side, on one line if it fits, and otherwise broken between terms."""
    name, *sides = dict.fromkeys(filter(None, [name, *sides]))
    if len(line := " = ".join([f"  {name}", *sides])) <= WIDTH:
        return [line]
    lines: list[str] = []
    margin = " " * min(len(name) + 2, 12)
    for side in sides:
        lines.append(f"{margin} =" if lines else f"  {name} =")
        for term in re.split(r" (?=\+ )", side):
            if len(lines[-1]) + len(term) >= WIDTH and term[0] == "+":
                lines.append(f"{margin}  ")
            lines[-1] += f" {term}"
    return lines


def equation(
    name: str, formula: str, known: Known, in_full: str | None = None, gap: float = 0
) -> list[str]:
    """name = formula = the numbers put in for each [quantity] = result.

    When nearly equal numbers are subtracted they get more digits. If even all their digits would
    not give the result, as when it is undefined, the numbers are left out. They go into `in_full`
    instead, where the formula is only shorthand for that.

    >>> equation("d", "[a] − [b]", {"a": 1000.0004, "b": 1000.0001, "d": 0.0003})
    ['  d = a − b = 1000.0004 − 1000.0001 = 0.0003']
    """
    worked = formula if in_full is None else in_full
    template, values = QUANTITY.sub("{}", worked), [known[k] for k in QUANTITY.findall(worked)]
    least = digits_for(float(known[name]), gap, 6)
    numbers = numbers_that_give(known[name], template, values, least)
    return layout(name, [QUANTITY.sub(r"\1", formula), numbers, numeral(known[name], least)])


def total(name: str, formula: str, term: str, columns: Sequence[Any], result: Number) -> list[str]:
    """A sum with a term for each row of the columns. A long one shows its first three and last."""
    n = max(len(column) for column in columns if hasattr(column, "__len__"))
    rows = range(n) if n <= MOST_TERMS else (0, 1, 2, n - 1)
    values = [c[i] if hasattr(c, "__len__") else c for i in rows for c in columns]
    template = " + ".join([term] * len(rows))
    if n > MOST_TERMS and all(to_decimal(value).is_finite() for value in values):
        in_full = filled(template, values, MOST_DIGITS)
        numbers = numbers_that_give(calculator(in_full), template, values, 6) or in_full
        numbers = " + … + ".join(numbers.rsplit(" + ", 1))
    else:
        numbers = numbers_that_give(result, template, values, 6)
    return layout(name, [formula, numbers, numeral(result, 6)])


def tail(name: str, variable: str, statistic: float, p: float) -> str:
    """A p-value, as the area that it is."""
    if math.isnan(p):
        return f"  {name} = undefined"
    area = "< 1e-300" if p < 1e-300 and math.isfinite(statistic) else f"= {numeral(p)}"
    return f"  {name} = P({variable} > {numeral(statistic, 6)}) {area}"


def matrix(name: str, rows: Sequence[str], columns: Sequence[str], values: Array) -> list[str]:
    cells = [[numeral(value, 6) for value in column] for column in values.T]
    lines = lay_out_table(rows, zip(columns, cells), gap=2).splitlines()
    return [f"  {name}:", *(f"    {line}" for line in lines if line.strip())]


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
