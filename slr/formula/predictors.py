"""What a formula's predictors are, and how the design matrix moves when one of them does.

A coefficient belongs to a column, but a reader asks about a predictor. In `y ~ x + I(x^2)` there
are two columns and one predictor, x. In `y ~ log(x) * g` the predictors are log(x) and g, because
the model sees x only through its logarithm. A predictor is a piece of the formula's tree that can
move while all the others stay still.
"""

import dataclasses
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..base.arguments import require
from ..base.arithmetic import Array, quietly
from ..base.errors import InputError, listing, suggestion
from ..base.labels import require_same_index
from ..data.columns import Column, column_names, find_column, read_column
from ..data.factors import Factor
from ..data.times import clock_of, on_clock
from .design import Design, total_offset
from .expressions import Evaluator
from .functions import SUMMARIES
from .syntax import Node, name_node

BASES = {"log": math.e, "log1p": math.e, "log2": 2.0, "log10": 10.0}


def function_of(node: Node) -> str | None:
    return node.value[0] if node.kind == "call" else None


def argument(node: Node) -> Node:
    """What a call, a bracket or a sign applies to."""
    keywords = node.value[1] if node.kind == "call" else (None,)
    return node.parts[keywords.index("x" if "x" in keywords else None)]


def holds(node: Node, piece: Node) -> bool:
    """Whether a node changes when the piece does."""
    inside = function_of(node) not in SUMMARIES and any(holds(p, piece) for p in node.parts)
    return node.text == piece.text or inside


def sources(design: Design, nodes: Iterable[Node], outside: Node | None = None) -> list[str]:
    """The columns of the data that the nodes change with, other than through `outside`."""
    found: list[str] = []
    for node in nodes:
        if function_of(node) not in SUMMARIES and not (outside and node.text == outside.text):
            is_column = node.kind == "name" and node.value in design.data
            found += [node.value] if is_column else sources(design, node.parts, outside)
    return list(dict.fromkeys(found))


def source_columns(design: Design) -> list[str]:
    """The columns of the data that the right-hand side changes with."""
    return sources(design, variables(design))


def variables(design: Design) -> list[Node]:
    """The variables on the right-hand side, offsets included."""
    return [design.formula.variables[name] for name in [*design.values, *design.formula.offsets]]


def is_wrapper(node: Node) -> bool:
    """Whether a node only shifts or rescales its argument."""
    straight = function_of(node) == "poly" and [p.text for p in node.parts[1:2]] in ([], ["1"])
    plain = node.kind == "bracket" or node.kind == "unary" and node.value != "!"
    return straight or plain or function_of(node) in ("I", "offset", "scale")


def core(design: Design, node: Node) -> Node:
    """A variable without its changes of origin and unit: log(x), for I(log(x)/10 - 3)."""
    if is_wrapper(node) or function_of(node) == "poly":
        return core(design, argument(node))
    moving = [i for i, part in enumerate(node.parts) if sources(design, [part])]
    if node.kind == "chain" and len(moving) == 1 and set(node.value) <= set("+-*/"):
        is_divisor = ("*", *node.value)[moving[0]] == "/"
        return node if is_divisor else core(design, node.parts[moving[0]])
    return node


def predictors(design: Design) -> list[Node]:
    """The pieces of the terms that can each move alone."""
    everything = variables(design)
    in_terms = everything[: len(design.values)]
    found, uses = {}, {node.text: sources(design, [node]) for node in everything}
    for name in sources(design, in_terms):
        chosen = name_node(name)
        for piece in (core(design, node) for node in in_terms if name in uses[node.text]):
            own = set(sources(design, [piece]))
            rivals = [node for node in everything if own.intersection(uses[node.text])]
            if not own.intersection(sources(design, rivals, outside=piece)):
                chosen = piece
        found[chosen.text] = chosen
    return list(found.values())


def terms_with(design: Design, piece: Node) -> dict[str, list[Node]]:
    """The terms and offsets that change with a piece, by their labels."""
    formula = design.formula
    terms = [*formula.terms, *((name,) for name in formula.offsets)]
    nodes = {":".join(term): [formula.variables[name] for name in term] for term in terms}
    return {label: term for label, term in nodes.items() if any(holds(n, piece) for n in term)}


def moderators(design: Design, piece: Node) -> list[str]:
    """The columns of the data on which the slope in a piece depends."""

    def of_product(parts: Iterable[Node], divisors: Iterable[Node] = ()) -> list[str]:
        moving = [part for part in parts if holds(part, piece)]
        if len(moving) > 1 or moving[0] in divisors:
            return sources(design, parts)
        return of(moving[0]) + sources(design, [part for part in parts if part not in moving])

    def of(node: Node) -> list[str]:
        if node.text == piece.text or not holds(node, piece):
            return []
        if is_wrapper(node):
            return of(argument(node))
        if node.kind == "chain" and node.value[0] in ("+", "-"):
            return [name for part in node.parts for name in of(part)]
        if node.kind == "chain" and node.value[0] in ("*", "/"):
            return of_product(
                node.parts, [p for s, p in zip(node.value, node.parts[1:]) if s == "/"]
            )
        return sources(design, [node])

    found = [name for term in terms_with(design, piece).values() for name in of_product(term)]
    return list(dict.fromkeys(found))


def find_source(design: Design, name: Any) -> str:
    """A column that the right-hand side uses, as the formula spells it."""
    known = source_columns(design)
    try:
        return str(find_column(str(name).strip("`"), known))
    except InputError:
        hint = suggestion(str(name), known)
        raise InputError(f"The model has no predictor {name!r}. {hint}") from None


def is_categorical(design: Design, name: str) -> bool:
    """Whether a column holds categories, or the formula makes categories of its values."""
    made = (n for n in variables(design) if name in sources(design, [n]))
    as_levels = any(function_of(n) in ("factor", "as.factor", "relevel") for n in made)
    return as_levels or isinstance(design.data[name], Factor)


def data_rows(design: Design, rows: Any) -> dict[str, Column]:
    """New data that repeat some of the fitted rows."""
    places = np.array([design.rows[i] for i in rows], int)
    return {name: column[places] for name, column in design.data.items()}


class Altered(Evaluator):
    """New rows, in which one piece of the formula has its value changed wherever it occurs."""

    def __init__(self, design: Design, rows: Any, piece: Node, change: Callable[[Any], Any]):
        super().__init__(rows, memory=design.memory)
        self.piece, self.change = piece, change

    def evaluate(self, node: Node, categories: bool = False) -> Any:
        value = super().evaluate(node, categories)
        is_piece = node.text == self.piece.text
        return on_clock(self.change(value), clock_of(value)) if is_piece else value


@quietly
def evaluate(design: Design, node: Node, rows: Any = None) -> Any:
    """The value of a piece of the formula at new rows, or else at the fitted ones."""
    if node.text in design.values and rows is None:
        return design.values[node.text]
    if rows is None:
        rows = {name: design.column(name) for name in node.names() if name in design.data}
    scope = Evaluator(rows, memory=design.memory)
    scope.source = design.formula.source
    return scope.evaluate(node)


@quietly
def altered_columns(design: Design, rows: Any, piece: Node, change: Callable[[Any], Any]) -> Array:
    """X at new rows, with a piece changed. The offset follows as one more column."""
    scope = Altered(design, rows, piece, change)
    values = design.values_in(scope)
    wide = dataclasses.replace(design, y=np.zeros(1, complex))
    columns = wide.code(values, scope.n or 1, spare=1)
    offset = total_offset(design.formula, values)
    columns[-1] = 0 if offset is None else offset
    return columns


@quietly
def rates(design: Design, rows: Any, piece: Node) -> Array:
    """The derivative of each column of X, and of the offset, with respect to a numeric piece."""
    # For a tiny h, f(x + ih) = f(x) + ih·f′(x), so f′ is the imaginary part over h. Unlike
    # (f(x + h) − f(x))/h this subtracts nothing, and so loses no digits. Complex numbers sort by
    # real part and then by imaginary, so at a corner such as abs(x) we get the slope to its right.
    spread = float(np.ptp(evaluate(design, piece))) or 1.0

    def with_step(share: float) -> Array:
        steps = []

        def nudge(x: Array) -> Array:
            steps.append(share * np.where(x == 0, spread, np.minimum(abs(x), spread)))
            return x + 1j * steps[-1]  # type: ignore[no-any-return]

        return altered_columns(design, rows, piece, nudge).imag / steps[-1]  # type: ignore[no-any-return]

    coarse, fine = with_step(2.0**-40), with_step(2.0**-50)
    # Where a curve is vertical, as √x is at 0, the answer grows as h shrinks: there is no slope.
    return np.where(abs(fine) > 1.01 * abs(coarse), np.nan, fine)


def as_logarithm(design: Design, node: Node) -> tuple[str, float] | None:
    """For a logarithm, what it is taken of and the natural log of its base."""
    while node.kind == "bracket" or function_of(node) == "I":
        node = argument(node)
    if (function := function_of(node)) not in BASES:
        return None
    inner, base = argument(node), BASES[function]
    for option in (part for part in node.parts if part is not inner):
        base = float(evaluate(design, option)[0])
    return f"1 + {inner.text}" if function == "log1p" else inner.text, math.log(base)


def complete_points(design: Design, name: str, at: Any) -> dict[str, Any]:
    """Whole rows of new data. Where a column makes no difference, any fitted value will do."""
    require(
        not is_categorical(design, name),
        f"{name} is a factor, which has no slope. slr.interpret compares its levels.",
    )
    keys = {find_source(design, key): key for key in column_names(at)}
    absent = [key for key in moderators(design, name_node(name)) if key not in keys]
    require(not absent, f"The slope in {name} depends on {listing(absent)}: give values in `at`.")
    require_same_index({key: at[keys[key]] for key in keys})
    given = {key: read_column(at[keys[key]], key, categories=True) for key in keys}
    lengths = {len(column) for column in given.values()} - {1}
    require(
        len(lengths) < 2 and 0 not in lengths,
        "Each column of `at` needs one value, or one for each point.",
    )
    first = np.zeros(max(lengths, default=1), int)
    spread = {key: column[first] if len(column) == 1 else column for key, column in given.items()}
    return data_rows(design, first) | spread
