"""Evaluating the variables of a formula, such as log(x) or poly(x, 2), on data."""

import functools
import inspect
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..base import arithmetic, limits
from ..base.arithmetic import Array
from ..base.errors import Misuse
from ..base.hints import function_advice
from ..data import times
from ..data.columns import Column, as_factor
from ..data.factors import Factor, is_text, logical, missing
from ..data.times import Times
from .functions import FUNCTIONS, OF_TEXT, Call, one, quantities
from .scope import Scope
from .syntax import Node, point_at

Keywords: TypeAlias = tuple[str | None, ...]
TRUTHS = {"TRUE": True, "T": True, "FALSE": False, "F": False}
COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt}
COMPARISONS |= {"<=": operator.le, ">=": operator.ge}
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": lambda a, b: arithmetic.power(a, b[0]) if len(b) == 1 else a**b,
    "%/%": lambda a, b: arithmetic.floor(a.real / b.real),
    "%%": lambda a, b: a - b * arithmetic.floor(a.real / b.real),
}
CONSTANTS = (*TRUTHS, "pi", "NA")


class Evaluator(Scope):
    """Works out expressions on the data."""

    source = ""  # the text that an error points into

    def variable(self, node: Node, source: str) -> Column:
        """The value of a whole variable, with one entry for each row. Times are now just counts."""
        self.source = source
        value = self.evaluate(node)
        if isinstance(value, tuple) or len(value) != self.n:
            point_at(source, node.at, f"{node.text} does not have one value for each row")
        return value if isinstance(value, Factor) else np.asarray(value)

    def evaluate(self, node: Node, categories: bool = False) -> Any:
        try:
            match node.kind:
                case "name":
                    return self.name(node.value, categories)
                case "number":
                    return self.constant(node.value)
                case "string":
                    return Factor(np.array([0]), (node.value,), from_text=True)
                case "bracket":
                    return self.evaluate(node.parts[0], categories)
                case "unary":
                    x = self.numbers(self.evaluate(node.parts[0]))
                    if node.value == "!":
                        return logical(one(x) == 0, missing(x))
                    return -x if node.value == "-" else x
                case "chain":
                    return self.chain(node)
            return self.call(node)
        except Misuse as problem:
            why = str(problem).removesuffix(".")
            point_at(self.source, node.at, f"Cannot work out {node.text[:60]}. {why}")

    def name(self, name: str, categories: bool) -> Any:
        # A column called T or pi hides the constant, and goes on hiding it in new data.
        if name in CONSTANTS and self.learn(name, lambda: name not in self.names):
            if name == "pi":
                return np.array([arithmetic.pi(self.constant(0))])
            return logical(np.array([TRUTHS.get(name, False)]), missing=name == "NA")
        return self.column(name, categories)

    def chain(self, node: Node) -> Any:
        if node.value[0] in ("&", "|") and any(part.kind == "number" for part in node.parts):
            raise Misuse("A number is not a condition. Write x == 1 | x == 2, or x %in% c(1, 2)")
        # Whoever compares a column with quoted text knows that it holds text.
        as_text = node.value[0] in ("==", "!=", "%in%") and any(map(is_quoted, node.parts))
        left = self.evaluate(node.parts[0], as_text)
        for symbol, part in zip(node.value, node.parts[1:]):
            right = self.evaluate(part, as_text)
            if symbol == "%in%":
                left = self.among(one(left), right if isinstance(right, tuple) else (right,))
            elif symbol == ":":
                left = self.sequence(one(left), one(right))
            else:
                left = self.operate(symbol, one(left), one(right))
        return left

    def sequence(self, first: Column, last: Column) -> tuple[Array, ...]:
        """4:6, which is c(4, 5, 6)."""
        start, stop = self.numbers(first), self.numbers(last)
        if len(start) != 1 or len(stop) != 1 or not abs(stop - start)[0] <= limits.LEVELS:
            raise Misuse(
                f"Here : counts from one number to another, at most {limits.LEVELS:,} apart. "
                "For a product, write *"
            )
        step = 1 if stop[0] >= start[0] else -1
        return tuple(start + step * k for k in range(int(abs(stop - start)[0]) + 1))

    def among(self, column: Column, items: tuple[Any, ...]) -> Factor:
        """Whether each row has one of the items' values. A missing value has only NA."""
        found = missing(column) & any(missing(one(item)).any() for item in items)
        for item in map(one, items):
            if is_text(column) or (is_text(item) and not isinstance(column, Times)):
                found |= self.on_levels_of(column, item).codes >= 0
            else:
                x, wanted, _ = times.comparable(*quantities(self, column, item))
                found |= np.isin(x, wanted)
        return logical(found)

    def on_levels_of(self, column: Column, other: Column) -> Factor:
        """A column on another's levels. Asking for 'F' where the data have 'f' is a slip."""
        factor, wanted = as_factor(column), as_factor(other)
        if self.learning and len(wanted) == 1 and wanted[0] and wanted[0] not in factor.levels:
            for level in factor.levels:
                if level.strip().casefold() == wanted[0].strip().casefold():
                    raise Misuse(f"No row has {wanted[0]!r}. Did you mean {level!r}?")
        return factor.with_levels(wanted.present())

    def operate(self, symbol: str, left: Column, right: Column) -> Any:
        gaps = False if symbol in ARITHMETIC else missing(left) | missing(right)
        sides = left, right
        has_times = any(isinstance(side, Times) for side in sides)
        if symbol in ("==", "!=") and any(map(is_text, sides)) and not has_times:
            short, long = sorted(sides, key=len)
            codes = self.on_levels_of(long, short).codes, self.on_levels_of(short, short).codes
            return logical(COMPARISONS[symbol](*codes), gaps)
        x, y = quantities(self, left, right)
        if symbol in ARITHMETIC:
            return times.calculate(symbol, ARITHMETIC[symbol], x, y)
        if symbol in COMPARISONS:
            return logical(COMPARISONS[symbol](*times.comparable(x, y)[:2]), gaps)
        if symbol not in "&|":
            raise Misuse(f"The operator {symbol} has no meaning here")
        # FALSE & anything is FALSE, and TRUE | anything is TRUE, even if the other is missing.
        settled = (x == 0) | (y == 0) if symbol == "&" else (abs(x) > 0) | (abs(y) > 0)
        return logical(settled == (symbol == "|"), gaps & ~settled)

    def call(self, node: Node) -> Any:
        name, keywords = node.value
        if name not in FUNCTIONS:
            arguments = [] if any(keywords) else [part.text for part in node.parts]
            cure = function_advice(name, arguments, FUNCTIONS)
            raise Misuse(f"There is no function {name}(). {cure}")
        require_arguments(name, keywords)
        values = [
            logical(np.array([TRUTHS[part.text]]))  # raw = T, even where a column is called T
            if part.text in TRUTHS and keyword not in (None, "x")
            else self.evaluate(part, categories=name in OF_TEXT)
            for keyword, part in zip(keywords, node.parts)
        ]
        unnamed, named = as_arguments(keywords, values)
        return FUNCTIONS[name](Call(self, node.text), *unnamed, **named)


def as_arguments(keywords: Keywords, values: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
    pairs = list(zip(keywords, values))
    return [v for k, v in pairs if not k], {k.replace(".", "_"): v for k, v in pairs if k}


@functools.lru_cache(maxsize=256)
def require_arguments(name: str, keywords: Keywords) -> None:
    unnamed, named = as_arguments(keywords, keywords)
    try:
        inspect.signature(FUNCTIONS[name]).bind(Call, *unnamed, **named)
    except TypeError as error:
        hint = f". Row by row, it is p{name}()" if name in ("min", "max") else ""
        raise Misuse(f"The arguments do not suit {name}(): {error}{hint}") from None


def is_quoted(node: Node) -> bool:
    """Whether this is text in quotes, or a list of it."""
    is_list = node.kind == "call" and node.value[0] == "c"
    return node.kind == "string" or (is_list and any(map(is_quoted, node.parts)))
