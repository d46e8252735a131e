"""The units, steps and points at which a model is put into words."""

import dataclasses
import functools
import itertools
import numbers
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..base.arguments import require
from ..base.arithmetic import Array
from ..data.columns import Column, find_column
from ..data.factors import Factor, is_missing, label
from ..data.times import DAY, clock_of, for_reading
from ..formula import predictors
from ..formula.design import Design
from ..formula.functions import standard_deviation as sd
from ..formula.new_rows import new_weights, weights_are_known
from ..formula.scope import Scope
from ..formula.syntax import Node, name_node
from .wording import joined, numeral

MOST_POINTS = 12  # at which one predictor is described


def read_units(design: Design, units: Any) -> dict[str, str]:
    """{column as the formula writes it: unit}. Dates bring their own."""
    require(isinstance(units, Mapping | None), 'units must be a mapping, such as {"dist": "ft"}.')
    clocks = {name: clock_of(column) for name, column in design.data.items()}
    found = {k: "day(s)" if clock.unit == DAY else "s" for k, clock in clocks.items() if clock}
    found |= {find_column(str(k), list(design.data)): str(v) for k, v in (units or {}).items()}
    return {name_node(name).text: unit for name, unit in found.items()}


def read_steps(design: Design, pieces: list[Node], per: Any) -> dict[str, Any]:
    """{predictor: a number or "sd"}. A predictor that is only seen through scale() gets "sd"."""
    if isinstance(per, str) and per == "sd":
        return {piece.text: per for piece in pieces}
    require(isinstance(per, Mapping | None), 'per must be "sd" or a mapping, such as {"Year": 10}.')
    nodes = predictors.variables(design)
    steps: dict[str, Any] = {
        piece.text: "sd"
        for piece in pieces
        if all(n.text == f"scale({piece.text})" for n in nodes if predictors.holds(n, piece))
    }
    by_name = {name: piece for piece in pieces for name in (piece.text, *piece.names())}
    for key, step in (per or {}).items():
        name = key if key in by_name else predictors.find_source(design, key)
        require(name in by_name, f"{name} is only in an offset, so it has no estimated slope.")
        piece = by_name[name]
        is_factor = isinstance(predictors.evaluate(design, piece), Factor)
        require(not is_factor, f"{name} is a factor, which has levels and no step.")
        is_size = isinstance(step, numbers.Real) and 0 < float(step) < np.inf
        require(
            is_size or isinstance(step, str) and step == "sd",
            f'The step for {name} must be a number above 0, or "sd", not {step!r}.',
        )
        steps[piece.text] = float(step) if is_size else step
    return steps


def counted_rows(design: Design) -> Array:
    """The positions, among the rows used, of those with a weight above zero."""
    w = design.weights
    return np.arange(len(design.y)) if w is None else np.flatnonzero(w)


def known_weights(design: Design, newdata: Any) -> Array | None:
    """The weights of responses at new rows, if the fit has weights and the rows give theirs."""
    return new_weights(design, newdata) if weights_are_known(design, newdata) else None


def standard_deviation(design: Design, piece: Node) -> float:
    x = predictors.evaluate(design, piece)[counted_rows(design)]
    return float(sd(np.asarray(x)))


def value_text(name: str, column: Column, row: int) -> str:
    """One value of one column, as in "x = 2.5"."""
    return f"{name} = {cell_text(column, row)}"


def cell_text(column: Column, row: int, digits: int = 12) -> str:
    value = column[row] if isinstance(column, Factor) else for_reading(column[[row]]).item()
    if is_missing(value):
        return "NA"
    return numeral(value, digits) if isinstance(value, float) else str(value)


def read_rows(design: Design, rows: Any) -> dict[str, Column]:
    """The columns of new rows that the model uses, each of the kind that it was in the fit."""
    names = predictors.source_columns(design)
    scope = Scope(rows if names else {}, memory=dict(design.memory))
    for name in names:
        design.read_like_fitted(scope, name)
    return {name: scope.column(name) for name in names}


def describe_rows(design: Design, rows: Any, count: int) -> list[str]:
    """Each new row's values of the columns that the model uses."""
    columns = read_rows(design, rows)
    return [joined([value_text(*item, i) for item in columns.items()]) for i in range(count)]


def typical_rows(design: Design, piece: Node, shares: tuple[float, ...]) -> list[int]:
    """Fitted rows that stand for a predictor: one of each level, or those at these quantiles."""
    rows = counted_rows(design)
    value = predictors.evaluate(design, piece)[rows]
    if isinstance(value, Factor):
        return rows[np.unique(value.codes, return_index=True)[1]].tolist()  # type: ignore[no-any-return]
    order = np.argsort(value, kind="stable")
    chosen = order[[round(share * (len(order) - 1)) for share in shares]]
    return rows[chosen[np.unique(value[chosen], return_index=True)[1]]].tolist()  # type: ignore[no-any-return]


def typical_points(
    design: Design, pieces: list[Node], columns: list[str]
) -> tuple[list[str], dict[str, Any]]:
    """Points that combine the levels and quartiles of these columns: in words, and as new data."""
    varied = [piece for piece in pieces if set(columns).intersection(piece.names())]
    seen = predictors.sources(design, varied)
    varied += [name_node(name) for name in columns if name not in seen]  # those only in an offset
    shares = (0.25, 0.5, 0.75) if len(varied) == 1 else (0.25, 0.75)
    choices = itertools.product(*(typical_rows(design, piece, shares) for piece in varied))
    points = list(itertools.islice(choices, MOST_POINTS))
    rows = predictors.data_rows(design, [0] * len(points))
    for piece, picks in zip(varied, zip(*points)):
        picked = predictors.data_rows(design, picks)
        rows |= {name: picked[name] for name in predictors.sources(design, [piece])}
    shown: dict[str, Column] = {}
    for piece in varied:  # a factor is described by its level, and a number by its own columns
        value = predictors.evaluate(design, piece, rows)
        own = {name: rows[name] for name in predictors.sources(design, [piece])}
        shown |= {piece.text: value} if isinstance(value, Factor) else own
    places = [[value_text(*item, i) for item in shown.items()] for i in range(len(points))]
    return [joined(place, most=99) for place in places], rows


def at_each_level(design: Design, rows: Any, piece: Node) -> Iterator[tuple[str, Array]]:
    """X and the offset at new rows, with a factor set to each of its levels in turn."""
    factor = predictors.evaluate(design, piece)[counted_rows(design)]

    def set_to(code: int, value: Factor) -> Factor:
        return dataclasses.replace(factor, codes=np.full(len(value), code))  # type: ignore[no-any-return]

    for code in np.unique(factor.codes[factor.codes >= 0]).tolist():
        change = functools.partial(set_to, code)
        yield factor.levels[code], predictors.altered_columns(design, rows, piece, change).real


def origins(design: Design) -> tuple[list[tuple[str, Array]], list[str]]:
    """Where a single coefficient is the mean response, and the variables that are never 0.

    That is where every number is 0 and every factor is at its first level. Without an intercept,
    it is each level of the factor that has a column for all its levels.
    """
    values, nodes = design.values, predictors.variables(design)
    if any(getattr(value, "ndim", 1) > 1 for value in values.values()):
        return [], []  # the columns of poly() are not all 0 at any one point
    uses = [predictors.sources(design, [node]) for node in nodes]
    shared = [name for name in {*itertools.chain(*uses)} if sum(name in u for u in uses) > 1]
    for name in shared:  # x and x² are 0 together, but x and log(x) are not
        zero = predictors.data_rows(design, [0]) | {name: np.zeros(1)}
        for node in (node for node, own in zip(nodes, uses) if name in own):
            if predictors.is_categorical(design, name) or not is_zero(design, node, zero):
                return [], []

    numeric = {name: v for name, v in values.items() if not isinstance(v, Factor)}
    numeric |= {node.text: predictors.evaluate(design, node) for node in nodes[len(values) :]}
    point: dict[str, Column] = {name: np.zeros(1) for name in numeric}
    point |= {k: Factor(np.zeros(1, int), v.levels) for k, v in values.items() if k not in numeric}  # type: ignore[union-attr]
    points = [point] if design.formula.intercept else []
    for (name, first), *rest in design.codings:
        if not (rest or first or name in numeric):
            levels = point[name].levels  # type: ignore[union-attr]
            points = [point | {name: Factor(np.array([i]), levels)} for i in range(len(levels))]
    found = [
        (joined([f"{k} = {label(v[0])}" for k, v in p.items()]), np.append(design.code(p, 1), 0))
        for p in points
    ]
    return found, [name for name, v in numeric.items() if not v.min() <= 0 <= v.max()]


def is_zero(design: Design, node: Node, row: Any) -> bool:
    """Whether a variable is 0, or FALSE, at one new row."""
    value = predictors.evaluate(design, node, row)
    return bool((value.codes if isinstance(value, Factor) else value)[0] == 0)
