"""From a formula to its terms.

A term is a set of variables that multiply one another, and a formula is an algebra of such sets:

    a + b    both terms              a:b      their product
    a * b    a + b + a:b             a / b    a + a:b
    a - b    a without b             (…)^2    every product of up to two

So `y ~ (a + b + c)^2 - a:b` has the terms a, b, c, a:c and b:c. By this algebra `x^2`, `x*x`, `1/x`
and `x - z` are all just x, or nothing. R lets the rest vanish, but whoever wrote them meant
arithmetic, so they are refused.

As in R, terms are sorted by how many variables they have, and a term names its variables in the
order in which the formula first mentions them.
"""

import functools
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

from ..base import limits
from ..base.errors import InputError
from ..data.columns import is_table
from .syntax import Node, name_node, parse, point_at

Terms: TypeAlias = dict[int, None]  # an ordered set; bit k of a term stands for variable k


@dataclass(frozen=True, eq=False)
class Formula:
    """A formula, expanded. Variables are known by their text, such as "log(x)"."""

    source: str
    text: str  # as R prints it
    response: str
    variables: dict[str, Node]  # all that are mentioned, the response included
    terms: tuple[tuple[str, ...], ...]
    offsets: tuple[str, ...]
    intercept: bool

    @functools.cached_property
    def least_width(self) -> int:
        """How many columns the predictors will fill, as far as the text alone shows."""

        def width(node: Node) -> int:
            is_poly = node.kind == "call" and node.value[0] == "poly"
            degrees = [float(p.value) for p in node.parts[1:2] if is_poly and p.kind == "number"]
            return int(min(degrees[0], limits.DEGREE)) if degrees else 1

        return sum(map(width, self.variables.values())) - 1

    @property
    def labels(self) -> list[str]:
        return [":".join(term) for term in self.terms]


class Expansion:
    """One pass over the right-hand side, which numbers the variables as it meets them."""

    def __init__(self, source: str, response: Node, others: tuple[str, ...]) -> None:
        self.source, self.others = source, others
        self.variables = {response.text: response}
        self.bits = {response.text: 1}
        self.intercept, self.pairs = True, 0

    def variable(self, node: Node) -> int:
        self.variables.setdefault(node.text, node)
        limits.require_within(len(self.variables) - 1, limits.TERMS, "variables in the formula")
        return self.bits.setdefault(node.text, 1 << len(self.bits))

    def spend(self, pairs: int) -> None:
        self.pairs += pairs
        limits.require_within(self.pairs, limits.TERM_PAIRS, "products of terms in the formula")

    def products(self, left: Terms, right: Terms) -> Terms:
        self.spend(len(left) * len(right))
        terms: Terms = {}
        for a in left:
            self.limited(terms).update(dict.fromkeys(a | b for b in right))
        return self.limited(terms)

    def limited(self, terms: Terms) -> Terms:
        limits.require_within(len(terms), limits.TERMS, "terms after expanding the formula")
        return terms

    def expand(self, node: Node, adding: bool = True) -> Terms:
        """The terms that a node stands for. `adding` is false under a minus sign."""
        if node.kind == "number" and float(node.value) in (0, 1):
            self.intercept = bool(float(node.value)) == adding  # + 1 and - 0 keep it
            return {}
        if node.kind in ("number", "string"):
            problem = f"{node.text} is not a term: use I() for arithmetic, `backticks` for a name"
            point_at(self.source, node.at, problem)
        if node.text == ".":
            self.spend(len(self.others))
            return dict.fromkeys(self.variable(name_node(name, node.at)) for name in self.others)
        if node.kind == "bracket" or node.value == "+" and node.kind == "unary":
            return self.expand(node.parts[0], adding)
        if node.kind == "unary" and node.value == "-":
            return self.without({}, self.expand(node.parts[0], not adding), node)
        if node.kind == "chain" and node.value[0] == "|" and not all(map(is_condition, node.parts)):
            problem = "slr fits no random effects or panels. For `or`, put the condition inside I()"
            point_at(self.source, node.at, problem)
        if node.kind != "chain" or node.value[0] not in ("+", "-", "*", "/", ":", "^", "%in%"):
            return {self.variable(node): None}
        terms = self.expand(node.parts[0], adding)
        for operator, part in zip(node.value, node.parts[1:]):
            terms = self.limited(self.combine(terms, operator, part, adding, node))
        return terms

    def combine(self, left: Terms, operator: str, node: Node, adding: bool, whole: Node) -> Terms:
        if operator == "^":
            return self.power(left, node, whole)
        right = self.expand(node, adding != (operator == "-"))
        if operator == "+":
            left.update(right)
            return left
        if operator == "-":
            return self.without(left, right, whole)
        if operator not in ("*", "/", ":", "%in%"):
            point_at(self.source, node.at, f"Arithmetic with {operator} goes inside I()")
        if not left or not right or (len(left) == 1 and left == right):
            self.refuse_arithmetic(whole)
        if operator == "*":
            return left | right | self.products(left, right)
        if operator == "/":
            return left | self.products(product_of_all(left), right)
        return self.products(left, right if operator == ":" else product_of_all(right))

    def without(self, left: Terms, right: Terms, whole: Node) -> Terms:
        """What is left after removing terms, of which some variable must have been there."""
        (present,) = product_of_all(left | {1: None})  # `. - y` does no harm
        if right and not any(term & present for term in right):
            self.refuse_arithmetic(whole)
        for term in right:
            left.pop(term, None)
        return left

    def power(self, base: Terms, node: Node, whole: Node) -> Terms:
        times = float(node.value) if node.kind == "number" else 0.0
        if times < 1 or not times.is_integer():
            point_at(self.source, node.at, "Outside I(), ^ needs a whole number from 1 up")
        if len(base) < 2 and times > 1 and "." not in whole.names():
            self.refuse_arithmetic(whole)
        terms = base
        for _ in range(min(int(times), len(base)) - 1):
            terms = self.products(base, terms)
        return terms

    def refuse_arithmetic(self, node: Node) -> NoReturn:
        problem = (
            f"Part of {node.text[:60]} would vanish: outside I(), operators combine terms. "
            f"For arithmetic, write I({node.text[:60].replace(':', '*')})"
        )
        point_at(self.source, node.at, problem)


def is_condition(node: Node) -> bool:
    """Whether a node can only be meant as TRUE or FALSE, and not as terms or a grouping column."""
    return node.kind not in ("name", "number") and node.value != ("+",) * (len(node.parts) - 1)


def product_of_all(terms: Terms) -> Terms:
    """The one term that holds every variable of these."""
    return {functools.reduce(int.__or__, terms): None} if terms else {}


def require_formula_and_data(formula: Any, data: Any, call: str = "slr.lm({})") -> None:
    """Refuse arguments that were swapped or left out, and show the `call` as it should be."""
    if isinstance(formula, str):
        if not is_table(data):
            sides(formula)  # R needs no data beside d$y ~ d$x, and that has its own message
        if data is None:
            raise InputError(f"The data follow the formula: {call.format(f'{formula!r}, data')}")
        return
    if isinstance(data, str) and "~" in data:
        arguments = f"{data!r}, data"
    elif is_table(formula) and (data is None or isinstance(data, str)):
        arguments = "'y ~ x', data"
    elif data is None or isinstance(data, tuple) and len(data) == 3:  # R's arima(y, order)
        arguments = "'y ~ 1', {'y': y}"
    elif any(len(getattr(given, "shape", ())) == 2 for given in (formula, data)):
        arguments = "'y ~ .', {'y': y} | {f'x{j}': x for j, x in enumerate(numpy.asarray(X).T)}"
    else:
        arguments = "'y ~ x', {'x': x, 'y': y}"
    raise InputError(
        f"The formula comes first, as text, not {type(formula).__name__}: {call.format(arguments)}"
    )


def sides(source: str) -> tuple[Node, Node]:
    """The response and the right-hand side."""
    if source.lstrip().startswith("~"):
        point_at(source, source.index("~"), "The formula needs a response before the ~")
    tree = parse(source)
    if tree.kind != "chain" or tree.value[0] != "~":
        raise InputError(f"A formula reads 'response ~ predictors', and {source[:80]!r} has no ~.")
    if len(tree.parts) > 2:
        point_at(source, tree.parts[2].at, "A formula has only one ~")
    return tree.parts[0], tree.parts[1]


@functools.lru_cache(maxsize=256)
def mentioned(source: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names on each side."""
    left, right = sides(source)
    return frozenset(left.names()), frozenset(right.names())


@functools.lru_cache(maxsize=256)
def expand(source: str, others: tuple[str, ...] = ()) -> Formula:
    """Expand a formula, in which a dot stands for the columns named in `others`.

    >>> expand("y ~ (a + b + c)^2 - a:b").labels
    ['a', 'b', 'c', 'a:c', 'b:c']
    """
    response, right = sides(source)
    expansion = Expansion(source, response, others)
    found = sorted(expansion.expand(right), key=int.bit_count)
    variables, names = expansion.variables, list(expansion.variables)
    offsets = tuple(k for k, v in variables.items() if v.kind == "call" and v.value[0] == "offset")
    terms = []
    for term in found:
        members = []
        while term:
            members.append(names[(term & -term).bit_length() - 1])  # the lowest bit that is set
            term &= term - 1
        if not any(name in offsets for name in members):
            terms.append(tuple(members))
        elif len(members) > 1:
            raise InputError(f"{':'.join(members)} would vanish: an offset is a term of its own.")
    text = f"{response.text} ~ {right.text}"
    return Formula(source, text, names[0], variables, tuple(terms), offsets, expansion.intercept)
