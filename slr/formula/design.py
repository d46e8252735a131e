"""From a formula and data to arrays. Above this file are formulas; below it, only numbers.

The one hard question is how many columns a factor gets. Its indicators add up to a column of
ones, so beside an intercept one of them is redundant, and the first level is left out as the
baseline. The same holds within an interaction: in x:g the indicators add up to x. Hence the rule:

    in each term, a factor drops its first level if the rest of the term is already in the model.

So `y ~ x + x:g` gives the slope of the baseline and the others' differences from it, while
`y ~ x:g` gives each group's own slope.
"""

import functools
import itertools
import math
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from ..base import limits
from ..base.arguments import require
from ..base.arithmetic import Array, is_finite, like, nan_like, quietly, read_only
from ..base.errors import InputError, Misuse, listing, suggestion
from ..base.labels import RowLabels
from ..data.columns import Column, as_factor, find_column, plain_floats
from ..data.factors import Factor, dictionary_order, is_text, missing, point_out_twins
from ..data.frames import labels_of
from ..data.times import HOW_TO_WRITE, Clock, Times, clock_of, converted, is_moment
from .expressions import CONSTANTS, Evaluator
from .functions import text_as_times
from .rows import complete_rows, read_weights, subset_rows
from .scope import Scope
from .source import Source
from .terms import Formula, expand, mentioned, require_formula_and_data

# For each variable of a term, its name and the first of its levels or columns that is used.
Coding: TypeAlias = tuple[tuple[str, int], ...]


@dataclass(frozen=True, eq=False)
class Design:
    """A model's data on the rows that it uses, and all that is needed to code new rows alike."""

    formula: Formula
    names: tuple[str, ...]  # of the columns of X, and so of the coefficients
    assign: tuple[int, ...]  # each column's term, counted from 1; the intercept's is 0
    y: Array
    offset: Array | None
    weights: Array | None
    weights_source: str | None  # the expression that gave them, if one did
    rows: Array | range  # the positions in the data of the rows used
    labels: Any  # of all the data's rows, if they have any
    n_data: int  # rows in the data
    chosen: Array | range  # the rows of the subset, complete or not
    undecided: Array  # the rows for which the subset's condition is missing
    values: dict[str, Column]  # each variable that the terms use
    codings: tuple[Coding, ...]
    data: dict[str, Column]  # the columns that were read, with all their rows
    source: Source  # the way back to the others
    memory: dict[Any, Any]  # what functions such as poly() learned

    @property
    def row_labels(self) -> RowLabels:
        return RowLabels(self.rows, self.labels)

    @property
    def times(self) -> dict[str, Any]:
        """The columns that may say when each row is, read or not, as they came."""
        return self.source.times

    @property
    def n_missing(self) -> int:
        """How many rows were dropped for missing values."""
        return len(self.undecided) + len(self.chosen) - len(self.rows)

    def column(self, name: str) -> Column:
        """One of the data's own columns, on the rows used."""
        whole = self.data[find_column(name, list(self.data))]
        return whole if isinstance(self.rows, range) else whole[self.rows]

    def in_order(self, order: Array) -> "Design":
        """The same design, with its rows rearranged."""
        arrays = {"y": self.y, "offset": self.offset, "weights": self.weights, "rows": self.rows}
        moved: dict[str, Any] = {
            k: np.asarray(v)[order] for k, v in arrays.items() if v is not None
        }
        return replace(self, values=on_rows(self.values, order), **moved)

    def columns(self) -> Array:
        """X, with a row of the array for each of its columns."""
        return self.code(self.values, len(self.y))

    def columns_and_response(self) -> Array:
        """[X y] in the same arrangement, with any offset taken from y."""
        columns = self.code(self.values, len(self.y), spare=1)
        columns[-1] = self.y if self.offset is None else self.y - self.offset
        return columns

    def code(self, values: dict[str, Column], n: int, spare: int = 0) -> Array:
        columns = np.empty((len(self.names) + spare, n), self.y.dtype)
        one = like(self.y, 1)
        start = int(self.formula.intercept)
        columns[:start] = one
        for coding in self.codings:
            block = indicators(values[coding[0][0]], coding[0][1])
            for name, first in coding[1:]:  # every product, the earlier variable changing fastest
                other = indicators(values[name], first)
                block = (other[:, None] * block).reshape(len(other) * len(block), n)
            # Decimals must not be mixed with TRUE and FALSE, whose ratio would be a float.
            columns[start : start + len(block)] = block * one if self.y.dtype == object else block
            start += len(block)
        return columns

    def values_in(self, scope: Evaluator) -> dict[str, Column]:
        """Each variable and offset at new rows, of the kind that it was in the fit."""
        values: dict[str, Column] = {}
        for name in [*self.values, *self.formula.offsets]:
            node, fitted = self.formula.variables[name], self.values.get(name)
            for column in filter(self.data.__contains__, node.names()):
                self.read_like_fitted(scope, column)
            values[name] = value = scope.variable(node, self.formula.source)
            if isinstance(fitted, Factor):
                values[name] = on_levels(as_factor(value), fitted.levels, name)
            elif isinstance(value, Factor):
                values[name] = scope.numbers(value)
        return values

    @quietly
    def new_columns(self, newdata: Any) -> tuple[Array, Array | None]:
        """X and the offset for new rows. A row with a missing or infinite value is all NaN."""
        scope = Evaluator(newdata, self.y.dtype == object, self.memory)
        values = self.values_in(scope)
        if scope.n is None:  # the model has no predictors, so any column can count the rows
            scope.n = len(scope.column(scope.names[0], categories=True)) if scope.names else 1
        require_size(scope.n, len(self.names))
        columns = self.code(values, scope.n)
        known = is_finite(columns).all(axis=0)
        for value in values.values():
            if isinstance(value, Factor):
                known &= value.codes >= 0
        columns[:, ~known] = nan_like(self.y)
        return columns, total_offset(self.formula, values)

    def new_labels(self, newdata: Any, count: int) -> RowLabels:
        return RowLabels(range(count), labels_of(newdata, self.data))

    def require_same_observations(self, other: "Design") -> None:
        """Refuse to compare fits to different data."""
        has_same_rows = self.n_data != other.n_data or same(self.rows, other.rows)
        require(
            has_same_rows and len(self.y) == len(other.y),
            f"The models were fitted to different rows ({len(self.y)} and {len(other.y)} of "
            "them). Missing values may be the cause: fit both to the same subset.",
        )
        responses = "The models have different responses, or were fitted to different rows."
        require(same(self.y, other.y), responses)
        require(same(self.weights, other.weights), "The models have different weights.")

    def plainly_within(self, other: "Design") -> bool:
        """Whether every column here is also one of the other's, and the offsets are equal."""
        return (
            self.formula.intercept <= other.formula.intercept
            and set(self.codings) <= set(other.codings)
            and same(self.offset, other.offset)
            and all(same(value, other.values[name]) for name, value in self.values.items())
        )

    def read_like_fitted(self, scope: Scope, name: str) -> None:
        """Read a column of new data as the kind that it was in the fit."""
        fitted = self.data[name]
        new = scope.column(name, categories=is_text(fitted) or isinstance(fitted, Times))
        if is_text(fitted):
            scope.columns[name] = as_factor(new)
        elif isinstance(fitted, Times):
            scope.columns[name] = as_times_like(fitted.clock, new, name, scope.exact)
        elif isinstance(new, Times) or (is_text(new) and not isinstance(fitted, Factor)):
            found = clock_of(new) or f"text, such as {new[0]!r}"
            raise InputError(f"{name} was fitted as numbers, but the new data have {found}.")


def as_times_like(clock: Clock, new: Column, name: str, exact: bool) -> Array:
    """New values on the clock of a fitted column. A bare number could count anything."""
    try:
        if is_text(new) or missing(new).all():
            new = text_as_times(as_factor(new), exact)
        is_other_kind = is_moment(new) == clock.is_duration
        if not isinstance(new, Times) or (is_other_kind and (new == new).any()):
            cure = "Give a timedelta." if clock.is_duration else HOW_TO_WRITE
            raise Misuse(f"The new data have {clock_of(new) or 'numbers'}. {cure}")
        return converted(new, clock)
    except Misuse as problem:
        raise InputError(f"{name} was fitted as {clock}. {problem}") from None


def same(a: Any, b: Any) -> bool:
    """Whether two columns, either of which may be absent, are equal."""
    if isinstance(a, Factor) and isinstance(b, Factor):
        return a.levels == b.levels and same(a.codes, b.codes)
    return a is b or (a == b if type(a) is type(b) is range else np.array_equal(a, b))


def on_levels(new: Factor, levels: tuple[str, ...], name: str) -> Factor:
    """New values on the fit's levels. The fit knows nothing about any other level."""
    for level in new.present():
        if level not in levels:
            raise InputError(
                f"{name} had no level {level!r} in the fit. {suggestion(level, levels)}"
            )
    return new.with_levels(levels)


def indicators(value: Column, first: int) -> Array:
    """The columns that one variable brings to a term, as rows of an array."""
    if isinstance(value, Factor):
        return np.arange(first, len(value.levels))[:, None] == value.codes  # type: ignore[no-any-return]
    return value.T if value.ndim > 1 else value[None]


def require_size(rows: int, columns: int, advice: str = "") -> None:
    limits.require_within(columns, limits.COLUMNS, "columns in the design matrix", advice)
    limits.require_within(rows * columns, limits.CELLS, "cells in the design matrix", advice)


def endings(value: Column) -> tuple[str, ...]:
    """What is added to a variable's name to name each of its levels or columns."""
    if isinstance(value, Factor):
        return value.levels
    count = value.shape[1] if value.ndim > 1 else 1
    return tuple(str(k + 1) for k in range(count)) if count > 1 else ("",)


def choose_codings(formula: Formula, factors: Container[str]) -> tuple[Coding, ...]:
    """Apply the rule at the top of this file to each term."""
    codings = []
    earlier: set[frozenset[str]] = {frozenset()}
    needs_ones = not formula.intercept  # the first factor then stands in for the intercept
    for term in formula.terms:
        coding, members = [], frozenset(term)
        for name in term:
            if drop := name in factors:
                rest = members - {name}
                drop = not needs_ones and (rest in earlier or any(rest < e for e in earlier))
                needs_ones = False
            coding.append((name, int(drop)))
        codings.append(tuple(coding))
        earlier.add(members)
    return tuple(codings)


@functools.lru_cache(maxsize=64)
def lay_out(
    formula: Formula, n: int, variables: tuple[tuple[str, bool, tuple[str, ...]], ...]
) -> tuple[tuple[Coding, ...], tuple[str, ...], tuple[int, ...]]:
    """Each term's coding, and R's name and the term for each column of X.

    All that matters of a variable is its name, whether it is a factor, and its `endings`.
    """
    codings = choose_codings(formula, {name for name, is_factor, _ in variables if is_factor})
    labels = {name: [name + end for end in ends] for name, _, ends in variables}
    terms = [[labels[name][first:] for name, first in coding] for coding in codings]
    if widths := [math.prod(map(len, term)) for term in terms]:
        widest = formula.labels[widths.index(max(widths))]
        require_size(n, sum(widths) + formula.intercept, f"The widest term is {widest}.")
    names, assign = (["(Intercept)"], [0]) if formula.intercept else ([], [])
    for number, term in enumerate(terms, start=1):  # the earlier variable changes fastest
        names += [":".join(parts[::-1]) for parts in itertools.product(*term[::-1])]
        assign += [number] * widths[number - 1]
    return codings, tuple(names), tuple(assign)


def total_offset(formula: Formula, values: dict[str, Any]) -> Any:
    return sum(values[name] for name in formula.offsets) if formula.offsets else None


def expand_on(source: str, names: list[Any]) -> Formula:
    """Expand a formula, with its dot standing for every column outside the response."""
    left, right = mentioned(source)
    if "." not in right:
        return expand(source)
    spelled = {}  # `. - z` must remove the column Z, so the dot takes the formula's spelling
    for name in sorted(left | right):
        if name in names or name not in (".", *CONSTANTS):
            spelled[name if name in names else find_column(name, names)] = name
    others = (spelled.get(name, str(name)) for name in names)
    return expand(source, tuple(name for name in others if name not in left))


def observed_levels(value: Factor, name: str) -> Factor:
    """Drop the levels that no row has."""
    levels = value.present()
    require_size(len(value), len(levels) - 1, f"{name} has {len(levels):,} levels.")
    if len(value.levels) > limits.LEVELS:  # they were not sorted, but a subset has left few
        levels.sort(key=dictionary_order)
    if len(levels) < 2:
        raise InputError(
            f"{name} has only the level {listing(levels)} in the rows used, so there is nothing "
            "to compare it with. Leave it out of the formula."
        )
    point_out_twins(name, levels, declared=not value.from_text)
    return value if len(levels) == len(value.levels) else value.with_levels(levels)


def on_rows(values: dict[str, Column], rows: Array) -> dict[str, Column]:
    """Each variable on just these rows. Plain numbers share one block, which is faster to get."""
    block = np.empty((len(values), len(rows)))
    taken = {}
    for place, (name, value) in zip(block, values.items()):
        x = plain_floats(value)  # no row needs clipping, but the default mode works on a copy
        taken[name] = value[rows] if x is None else x.take(rows, out=place, mode="clip")
    return taken


@quietly
def build_design(
    source: str, data: Any, weights: Any = None, subset: Any = None, exact: bool = False
) -> Design:
    """Evaluate a formula on data, in Decimals if `exact`.

    As in R, variables are worked out on all the rows, and only then are rows left out.
    """
    if not isinstance(source, str):
        require_formula_and_data(source, data)
    scope = Evaluator(data, exact)
    formula = expand_on(source, scope.names)
    scope.expected = sum(node.kind == "name" for node in formula.variables.values())
    values: dict[str, Any] = {}
    for name, node in formula.variables.items():
        values[name] = scope.variable(node, source)
        if len(values) == 1:  # the response has shown how many rows there are
            require_size(len(values[name]), formula.least_width)
    if is_text(y := values[formula.response]) or getattr(y, "ndim", 1) > 1:
        example = f", but it has text such as {y.levels[0]!r}" if is_text(y) and y.levels else ""
        raise InputError(f"The response {formula.response} must be one column of numbers{example}.")
    assert scope.n is not None
    refuse_response_as_predictor(formula, scope)
    w = None if weights is None else read_weights(weights, scope)
    chosen, undecided = subset_rows(subset, scope)
    rows = complete_rows(values if w is None else {**values, "weights": w}, chosen, scope)
    used = {name: values[name] for term in formula.terms for name in term}
    y, offset = scope.numbers(y), total_offset(formula, values)
    if not isinstance(rows, range):
        used = on_rows(used, rows)
        y, offset, w = y[rows], *(None if v is None else v[rows] for v in (offset, w))
    if w is not None and not (read_only(w) > 0).any():
        raise InputError("Every row that is used has a weight of zero.")
    for name, value in used.items():
        if is_text(value):
            used[name] = observed_levels(value, name)
    variables = tuple((k, isinstance(v, Factor), endings(v)) for k, v in used.items())
    codings, names, assign = lay_out(formula, len(y), variables)
    for term in formula.terms:
        refuse_overflow(term, used)
    return Design(
        formula=formula,
        names=names,
        assign=assign,
        y=read_only(y),
        offset=offset,
        weights=w,
        weights_source=weights if isinstance(weights, str) else None,
        rows=rows,
        labels=scope.labels,
        n_data=scope.n,
        chosen=chosen,
        undecided=undecided,
        values=used,
        codings=codings,
        data=scope.columns,
        source=Source(data, scope.labels),
        memory=scope.memory,
    )


def refuse_response_as_predictor(formula: Formula, scope: Scope) -> None:
    """y cannot explain itself. But I(after - before) ~ before is a fair question."""

    def meaning(variable: str) -> Any:
        node = formula.variables[variable]
        return scope.keys.get(node.value) if node.kind == "name" else node.text

    response = meaning(formula.response)
    for name in (name for term in formula.terms for name in term if meaning(name) == response):
        raise InputError(
            f"The response {formula.response} is on both sides of the ~. "
            f"Take {name} out of the right-hand side."
        )


def refuse_overflow(term: tuple[str, ...], values: dict[str, Any]) -> None:
    numeric = [values[name] for name in term if not isinstance(values[name], Factor)]
    if len(numeric) > 1 and math.isinf(math.prod(float(abs(v).max()) for v in numeric)):
        raise InputError(f"The products in {':'.join(term)} are too large. Use larger units.")
