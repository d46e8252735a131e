"""Evaluating the variables of a formula, such as log(x) or poly(x, 2), on data.

Some functions learn from the data: scale(x) learns a mean and a standard deviation. Predicting
with the mean of the *new* rows would change the meaning of the coefficient, so whatever is learned
goes into a memory, which the fit keeps and prediction reuses.
"""

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from . import arithmetic, limits
from .arithmetic import Array, to_decimal
from .columns import Column, as_factor, column_names, find_column, plain_floats, read_column
from .errors import InputError, suggestion
from .factors import Factor, logical
from .functions import FUNCTIONS, Call, Misuse, is_text, make_factor, missing, one
from .syntax import Node, point_at

TRUTHS = {"TRUE": True, "T": True, "FALSE": False, "F": False}
COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt}
COMPARISONS |= {"<=": operator.le, ">=": operator.ge}
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": lambda a, b: a ** b[0] if len(b) == 1 else a**b,
    "%/%": lambda a, b: arithmetic.floor(a / b),
    "%%": lambda a, b: a - b * arithmetic.floor(a / b),
}


class Scope:
    """The data that names refer to. Pass the `memory` of a fit to evaluate new rows as it did."""

    def __init__(self, data: Any, exact: bool = False, memory: dict[Any, Any] | None = None):
        self.data, self.names, self.exact = data, column_names(data), exact
        self.learning, self.memory = memory is None, {} if memory is None else memory
        self.columns: dict[str, Column] = {}  # those read so far
        self.n: int | None = None
        # The system hands over one large block of memory several times as fast as many small ones.
        self.expected = 0  # columns to be read
        self.room: list[Array] = []

    def learn(self, key: Any, compute: Callable[[], Any]) -> Any:
        if key not in self.memory:
            self.memory[key] = compute()
        return self.memory[key]

    def constant(self, value: Any) -> Array:
        return np.array([to_decimal(value) if self.exact else float(value)])

    def read(self, values: Any, name: str, categories: bool = False) -> Column:
        """A column, checked against the length of the others, with times as numbers."""
        floats = plain_floats(values) if self.room else None
        if floats is not None and len(floats) == self.n:
            np.copyto(self.room[-1], floats)
            column: Column = self.room.pop()
        else:
            column = read_column(values, name, self.exact, categories)
        if self.n is None:
            self.n, self.first = len(column), name
            if self.expected > 8 and self.n * self.expected <= limits.CELLS and not self.exact:
                self.room = list(np.empty((self.expected - 1, self.n)))
        elif len(column) != self.n:
            raise InputError(f"{name} has {len(column)} rows, but {self.first} has {self.n}.")
        if categories and self.memory.get(("unit", name)) is None:
            return column
        if isinstance(column, Factor):
            return self.times(column, name) if ("unit", name) in self.memory else column
        return self.times(column, name) if column.dtype.kind in "Mm" else column

    def times(self, column: Column, name: str) -> Array:
        """Days since 1970 for dates, and seconds for date-times, as the fitted column counted."""
        if isinstance(column, Factor):
            try:
                column = np.array([*column.levels, "NaT"], "datetime64")[column.codes]
            except ValueError:
                raise InputError(f"{name} holds dates. Write one as '2024-01-31'.") from None
        assert isinstance(column, np.ndarray)
        daily = np.datetime_data(column.dtype)[0] in "YMWD"
        unit = self.learn(("unit", name), lambda: np.timedelta64(1, "D" if daily else "s"))
        since = column - np.datetime64("1970-01-01") if column.dtype.kind == "M" else column
        return self.numbers(read_column(since / unit, name, self.exact))

    def column(self, name: str, categories: bool = False) -> Column:
        if name not in self.columns:
            unique = self.names.count(name) == 1
            values = self.data[name if unique else find_column(name, self.names)]
            self.columns[name] = self.read(values, name, categories)
        return self.columns[name]

    def numbers(self, value: Any) -> Array:
        """A value where arithmetic needs one: TRUE counts as 1."""
        if isinstance(value, np.ndarray):
            return value
        if isinstance(value, Factor) and value.logical:
            return np.concatenate([*map(self.constant, (0, 1, "NaN"))])[value.codes]
        shown = f", such as {value.levels[0]!r}" if getattr(value, "levels", None) else ""
        raise Misuse(f"This needs numbers, but has categories{shown}")

    def variable(self, node: Node, source: str) -> Column:
        """The value of a whole variable, with one entry for each row."""
        self.source = source
        value = self.evaluate(node)
        if isinstance(value, tuple) or len(value) != self.n:
            point_at(source, node.at, f"{node.text} does not have one value for each row")
        return value  # type: ignore[no-any-return]

    def evaluate(self, node: Node, categories: bool = False) -> Any:
        try:
            match node.kind:
                case "name":
                    return self.name(node.value, categories)
                case "number":
                    return self.constant(node.value)
                case "string":
                    return Factor(np.array([0]), (node.value,))
                case "bracket":
                    return self.evaluate(node.parts[0])
                case "unary":
                    x = self.numbers(self.evaluate(node.parts[0]))
                    if node.value == "!":
                        return logical(x == 0, missing(x))
                    return -x if node.value == "-" else x
                case "chain":
                    return self.chain(node)
            return self.call(node)
        except Misuse as problem:
            point_at(self.source, node.at, f"Cannot work out {node.text[:60]}. {problem}")

    def name(self, name: str, categories: bool) -> Any:
        # A column called T or pi hides the constant, and goes on hiding it in new data.
        if name in (*TRUTHS, "pi") and self.learn(name, lambda: name not in self.names):
            if name == "pi":
                return np.array([arithmetic.pi(self.constant(0))])
            return logical(np.array([TRUTHS[name]]))
        return self.column(name, categories)

    def chain(self, node: Node) -> Any:
        left = self.evaluate(node.parts[0])
        for symbol, part in zip(node.value, node.parts[1:]):
            right = self.evaluate(part)
            if symbol == "%in%":
                items = right if isinstance(right, tuple) else (right,)
                wanted = [level for item in items for level in as_factor(one(item)).present()]
                left = logical(as_factor(one(left)).with_levels(wanted).codes >= 0)
                continue
            if part.kind == "string" and ("unit", node.parts[0].value) in self.memory:
                right = self.times(right, node.parts[0].value)
            left = self.operate(symbol, one(left), one(right))
        return left

    def operate(self, symbol: str, left: Column, right: Column) -> Any:
        gaps = False if symbol in ARITHMETIC else missing(left) | missing(right)
        if symbol in ("==", "!=") and any(is_text(side) for side in (left, right)):
            a, b = as_factor(left), as_factor(right)
            return logical(COMPARISONS[symbol](a.codes, b.with_levels(a.levels).codes), gaps)
        x, y = self.numbers(left), self.numbers(right)
        if symbol in ARITHMETIC:
            return ARITHMETIC[symbol](x, y)
        if symbol in COMPARISONS:
            return logical(COMPARISONS[symbol](x, y), gaps)
        if symbol not in "&|":
            raise Misuse(f"The operator {symbol} has no meaning here")
        # FALSE & anything is FALSE, and TRUE | anything is TRUE, even if the other is missing.
        settled = (x == 0) | (y == 0) if symbol == "&" else (abs(x) > 0) | (abs(y) > 0)
        return logical(settled == (symbol == "|"), gaps & ~settled)

    def call(self, node: Node) -> Any:
        name, keywords = node.value
        if name not in FUNCTIONS:
            raise Misuse(f"There is no function {name}(). {suggestion(name, FUNCTIONS)}")
        function = FUNCTIONS[name]
        values = [
            logical(np.array([TRUTHS[part.text]]))  # raw = T, even where a column is called T
            if part.text in TRUTHS and keyword not in (None, "x")
            else self.evaluate(part, categories=function is make_factor)
            for keyword, part in zip(keywords, node.parts)
        ]
        named = {k.replace(".", "_"): v for k, v in zip(keywords, values) if k}
        unnamed = [Call(self, node.text), *(v for k, v in zip(keywords, values) if not k)]
        try:
            signature(function).bind(*unnamed, **named)
        except TypeError as error:
            raise Misuse(f"The arguments do not suit {name}(): {error}") from None
        return function(*unnamed, **named)


signature = functools.cache(inspect.signature)
