"""The rows of new data along which a curve is drawn, and where the data lie beside it.

A curve holds the other predictors fixed, but the data do not. Raw points would scatter about it by
all that those predictors explain, and fall far outside its band. So each point is moved to where it
would be with the others held as the curve holds them: the curve, plus that row's own residual.
This is its *partial residual*.

Weights raise the same difficulty, since each row has a prediction interval of its own width. One
band can show them all only if the weights follow x. If they do not, the band is drawn for one
weight, and the residuals are scaled to that weight.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..base.arithmetic import Array
from ..data.factors import Factor
from ..data.times import clock_of, on_clock
from ..formula import predictors
from ..formula.design import Design
from ..formula.syntax import name_node
from ..linear.model import Model
from ..words import scenarios
from ..words.wording import joined
from . import canvas
from .canvas import shortened
from .variables import categories

STEPS = 100  # along a curve
MOST_STOPS = 1_000  # values of x in the data, through each of which a curve can be made to pass


def is_grouping(design: Design, name: str) -> bool:
    """Whether a column sorts the rows into groups: categories, or both 0 and 1 and nothing else."""
    if predictors.is_categorical(design, name):
        return True
    column = design.column(name)
    zeros, ones = np.asarray(column) == 0, np.asarray(column) == 1
    return not clock_of(column) and bool(zeros.any() and ones.any() and (zeros | ones).all())


def rows_by_category(design: Design, name: str) -> list[Array]:
    """For each category of a column, the fitted rows in it that have a weight above zero."""
    counted, factor = scenarios.counted_rows(design), categories(design.column(name))
    codes = factor.codes[counted]
    return [counted[codes == code] for code in range(len(factor.levels))]


def typical_row(design: Design, name: str) -> int:
    """A fitted row that holds a column's median, or its first category."""
    if is_grouping(design, name):
        return int(np.concatenate(rows_by_category(design, name))[0])
    return scenarios.typical_rows(design, name_node(name), (0.5,))[0]


class CurveRows:
    """Rows of X along which one column, x, runs through its range.

    Columns that share a term with x or with the groups, even at second hand, are held at a typical
    value. The terms of all the others are averaged, which puts the curve amid the data.
    """

    def __init__(self, design: Design, x: str, by: str | None) -> None:
        self.design, self.x, self.by, formula = design, x, by, design.formula
        self.discrete = is_grouping(design, x)
        uses = [
            set(predictors.sources(design, [formula.variables[name] for name in term]))
            for term in [*formula.terms, formula.offsets]
        ]
        tied = {x, by or x} | uses[-1]
        while (more := tied.union(*(own for own in uses if own & tied))) != tied:
            tied = more
        self.averaged = np.array([k > 0 and not uses[k - 1] & tied for k in design.assign])
        self.held = {k: typical_row(design, k) for k in design.data if k in tied - {x, by}}
        self.holds_others = bool(self.held or self.averaged.any())
        self.groups = rows_by_category(design, by) if by else [scenarios.counted_rows(design)]
        column = design.column(x)
        self.numbers = categories(column).codes if self.discrete else np.asarray(column)

    @functools.cached_property
    def means(self) -> Array:
        return self.design.columns().mean(axis=1)[self.averaged, None]  # type: ignore[no-any-return]

    def caption(self, points: str = "", means: bool = True) -> str:
        """What the points are, if they are not the data, and what the curve holds fixed."""
        held = [
            f"{shortened(name)} = {scenarios.cell_text(self.design.column(name), row, digits=6)}"
            for name, row in self.held.items()
        ]
        if means and self.averaged.any():
            held.append("other terms at their means")
        if not held:
            return points
        return (f"{points}, with " if points else "With ") + joined(held, most=3)

    def grid(self, members: Array, through_data: bool = False) -> Array:
        """Values of x, or its categories' codes. Beyond these rows' own, a curve is a guess."""
        own = np.unique(self.numbers[members])
        if self.discrete:
            return own[own >= 0]
        own = own[np.isfinite(own)]
        low, high = own[0], own[-1]
        grid = np.linspace(low, high, STEPS)
        if 0 < 10 * low < high:  # a logarithm does most of its bending near the low end
            grid = np.union1d(grid, np.geomspace(low, high, STEPS))
        return np.union1d(grid, own) if through_data and len(own) <= MOST_STOPS else grid

    def rows(self, members: Array, grid: Array) -> dict[str, Any]:
        """New data along the grid, for the group that has these members."""
        design, column = self.design, self.design.column(self.x)
        rows = predictors.data_rows(design, [members[0]] * len(grid))
        for name, row in self.held.items():
            rows[name] = predictors.data_rows(design, [row] * len(grid))[name]
        if self.discrete:
            codes, first = np.unique(self.numbers, return_index=True)
            return rows | {self.x: column[first[np.searchsorted(codes, grid)]]}
        return rows | {self.x: on_clock(grid, clock_of(column))}

    def columns(self, rows: Any) -> Array:
        """X at new rows, with the averaged terms at their means, and then the offset."""
        columns, offset = self.design.new_columns(rows)
        columns[self.averaged] = self.means
        return np.vstack([columns, np.zeros(columns.shape[1]) if offset is None else offset])

    def axis(self, ax: Axes, original: bool) -> tuple[str, Callable[[Any], Array]]:
        """The name of a numeric x's axis, and where on it new rows (or the fitted ones) lie."""
        design, x = self.design, self.x
        own = [p for p in predictors.predictors(design) if predictors.sources(design, [p]) == [x]]
        node = own[0] if own and not original else name_node(x)
        if node.kind == "name" or isinstance(predictors.evaluate(design, node), Factor):
            fitted: Any = design.column(x)  # which keeps its clock, as the model's values do not
            return x, lambda rows: canvas.on_calendar(ax, fitted if rows is None else rows[x])
        return node.text, lambda rows: predictors.evaluate(design, node, rows)

    def partial_response(self, fit: Model) -> Array:
        """The response, less what each row owes to differing from the curve in other predictors."""
        design = self.design
        if not self.holds_others:
            return design.y
        rows = {name: design.column(name) for name in design.data}
        for name, row in self.held.items():
            rows[name] = rows[name][np.full(len(design.y), row)]
        on_curve = self.columns(rows)
        b = np.nan_to_num(fit.coefficients[-len(design.names) :])  # an aliased column adds nothing
        return b @ on_curve[:-1] + on_curve[-1] + fit.errors  # type: ignore[no-any-return]

    @functools.cached_property
    def common_weight(self) -> float | None:
        """The one weight for which to draw the band, unless it can follow the rows' own weights."""
        w = self.design.weights
        if w is None or all(self.follow_x(w, members) for members in self.groups):
            return None
        return float(np.median(w[w > 0]))

    def follow_x(self, weights: Array, members: Array) -> bool:
        """Whether, in these rows, x settles the weight, and does so steadily enough for a band."""
        order = members[np.argsort(self.numbers[members], kind="stable")]
        steps = np.diff(np.log(weights[order]))
        steps[abs(steps) < 1e-9] = 0  # weights that were computed can differ by rounding
        if steps[np.diff(self.numbers[order]) == 0].any():
            return False
        return self.discrete or bool((steps >= 0).all() or (steps <= 0).all())

    def new_spread(self, members: Array, grid: Array) -> Any:
        """The standard deviation of a new response along the grid, in units of σ."""
        if self.common_weight or self.design.weights is None:
            return (self.common_weight or 1) ** -0.5
        x, first = np.unique(self.numbers[members], return_index=True)
        return np.interp(grid, x, self.design.weights[members][first] ** -0.5)
