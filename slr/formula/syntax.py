"""Reading R's expressions into trees. Nothing here is evaluated, and nothing reaches `eval`.

The same tree serves two readings: in `y ~ a*b` the star crosses terms (terms.py), and in
`I(a*b)` it multiplies (expressions.py). Each node carries its text as R would print it, because
that text is the name of the coefficient: `I( a*b )` and `I(a * b)` are one variable.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from ..base import limits
from ..base.errors import InputError
from ..display.r_format import format_number, printable

# How tightly each operator binds, as in R.
BINARY = {"~": 1, "|": 2, "&": 3, "+": 6, "-": 6, "*": 7, "/": 7, ":": 9, "^": 11}
BINARY |= dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], 5)
BINARY |= dict.fromkeys(["%in%", "%%", "%/%"], 8)
UNARY = {"!": 4, "+": 10, "-": 10}
UNSPACED = {"/", ":", "^", "%%", "%/%"}

NAME = r"(?:[^\W\d_]|\.(?!\d))(?:[\w.]|[\u0300-\u036f\u0900-\u0e7f])*"
DATE = r"[12]\d{3}([-/])[01]?\d\2[0-3]?\d\b|[0-3]?\d([-/])[0-3]?\d\3[12]\d{3}\b"
TOKEN = re.compile(
    rf"""\s*(?:(?P<date>{DATE})
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    |(?P<name>{NAME}|`[^`]+`)
    |(?P<string>"[^"]*"|'[^']*')
    |(?P<symbol>%in%|%/?%|\*\*|[<>=!]=|[-+*/:^~()<>=!&|,])
    |(?P<end>$)|(?P<unknown>.))""",
    re.VERBOSE | re.DOTALL,
)
TABLE_PREFIX = re.compile(rf"""{NAME}(?:\$({NAME}|`[^`]+`)|\[\[?["']([^"']+)["']\]\]?)""")


class Node(NamedTuple):
    """A piece of an expression.

    kind      value                              parts
    number    the digits as typed
    string    the text between the quotes
    name      the name, without backticks
    bracket                                      what is inside
    unary     the operator                       its operand
    chain     operators that bind equally        their operands: a + b - c is one flat node
    call      (function, arguments' keywords)    the arguments
    """

    kind: str
    value: Any
    parts: tuple["Node", ...]
    text: str
    at: int  # where it starts in the source

    def names(self) -> Iterator[str]:
        """Every name that could refer to a column."""
        if self.kind == "name":
            yield self.value
        for part in self.parts:
            yield from part.names()


def name_node(name: str, at: int = 0) -> Node:
    """A reference to a column, in backticks where R would need them."""
    return Node("name", name, (), name if re.fullmatch(NAME, name) else f"`{name}`", at)


def without_table(match: re.Match[str]) -> str:
    """R's d$x, or Python's d["x"], as a formula writes it."""
    return match[1] or name_node(match[2]).text


def point_at(source: str, at: int, problem: str) -> NoReturn:
    """Refuse an expression, with a caret under the place."""
    start = max(0, at - 60)
    before, after = (printable(re.sub(r"\s", " ", s)) for s in (source[start:at], source[at:][:20]))
    raise InputError(
        f"{problem} (at character {at + 1})\n  {before}{after}\n  {' ' * len(before)}^"
    )


class Parser:
    """Precedence climbing: read an operand, then every operator that binds tightly enough."""

    def __init__(self, source: str) -> None:
        limits.require_within(len(source), limits.FORMULA_LENGTH, "characters in the formula")
        self.source, self.end, self.depth = unicodedata.normalize("NFC", source), 0, 0
        self.advance()

    def advance(self) -> None:
        match = TOKEN.match(self.source, self.end)
        assert match and match.lastgroup  # the pattern matches anything
        self.kind = match.lastgroup
        self.at, self.end = match.span(self.kind)
        if self.kind == "date":
            problem = "A date goes in quotes, as in '2024-01-31'. For arithmetic, add spaces"
            point_at(self.source, self.at, problem)
        self.token = "^" if match[self.kind] == "**" else match[self.kind]

    def fail(self, expected: str) -> NoReturn:
        if self.token in ("`", "'", '"'):
            point_at(self.source, self.at, f"This {self.token} is never closed")
        found = "the end" if self.kind == "end" else repr(self.token[:20])
        hint = ". A name with spaces or symbols goes in `backticks`"
        if self.token == "=":
            hint = ". Write ~ after the response, and == to compare"
        elif self.token in ("and", "or", "&", "|"):
            hint = ". Join conditions with a single & or |"
        elif self.token in ("$", "[") and TABLE_PREFIX.search(self.source[:200]):
            plain = TABLE_PREFIX.sub(without_table, self.source[:200])
            example = f": write {plain!r}" if len(self.source) <= 200 else ""
            hint = f". A column needs no table before it{example}{hint}"
        elif self.kind in ("symbol", "end"):
            hint = ""
        point_at(self.source, self.at, f"Expected {expected}, but found {found}{hint}")

    def take(self, symbol: str) -> bool:
        if found := self.token == symbol:
            self.advance()
        return found

    def expression(self, loosest: int = 1) -> Node:
        self.depth += 1
        if self.depth > limits.NESTING:
            point_at(self.source, self.at, f"Nested more deeply than the limit of {limits.NESTING}")
        left = self.operand()
        while (binding := BINARY.get(self.token, 0)) >= loosest:
            operators: list[str] = []
            parts, texts = [left], [left.text]
            while BINARY.get(operator := self.token) == binding:
                if operators and binding == BINARY["<"]:
                    problem = "Comparisons do not chain. For 2 < x < 9, write 2 < x & x < 9"
                    point_at(self.source, self.at, problem)
                self.advance()
                # a^b^c groups from the right, and everything else from the left.
                parts.append(self.expression(binding + (operator != "^")))
                operators.append(operator)
                texts += [operator if operator in UNSPACED else f" {operator} ", parts[-1].text]
            left = Node("chain", tuple(operators), tuple(parts), "".join(texts), left.at)
        self.depth -= 1
        return left

    def operand(self) -> Node:
        kind, token, at = self.kind, self.token, self.at
        if kind not in ("number", "name", "string") and token not in (*UNARY, "("):
            self.fail("a name, a number or '('")
        self.advance()
        if kind == "number":
            digits = token.removesuffix("L")
            text = token if digits != token else format_number(float(digits), 15)
            return Node(kind, digits, (), text, at)
        if kind == "string":
            return Node(kind, token[1:-1], (), '"' + token[1:-1].replace('"', '\\"') + '"', at)
        if kind == "name":
            return self.call(token, at) if self.take("(") else name_node(token.strip("`"), at)
        inner = self.expression(UNARY.get(token, 2))
        if token != "(":
            return Node("unary", token, (inner,), token + inner.text, at)
        if not self.take(")"):
            self.fail("')'")
        return Node("bracket", None, (inner,), f"({inner.text})", at)

    def call(self, function: str, at: int) -> Node:
        keywords: list[str | None] = []
        arguments: list[Node] = []
        while not self.take(")"):
            if arguments and not self.take(","):
                self.fail("',' or ')'")
            argument = self.expression(2)
            named = argument.kind == "name" and self.take("=")
            keywords.append(argument.value if named else None)
            arguments.append(self.expression(2) if named else argument)
        texts = (f"{k} = {a.text}" if k else a.text for k, a in zip(keywords, arguments))
        text = f"{function}({', '.join(texts)})"
        return Node("call", (function, tuple(keywords)), tuple(arguments), text, at)


@functools.lru_cache(maxsize=256)
def parse(source: str) -> Node:
    """The tree of a formula or a condition.

    >>> parse("log( y )~a*b+I(x**2/100000)").text
    'log(y) ~ a * b + I(x^2/1e+05)'
    """
    parser = Parser(source)
    tree = parser.expression()
    if parser.kind != "end":
        parser.fail("an operator")
    return tree
