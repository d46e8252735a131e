"""Whether a new row lies outside the data, where nothing shows that the model still holds.

The plain case is a predictor outside its range. But a row can be in every range and still be far
from all the data, as a very tall and very light person would be. Leverage, x′(X′X)⁻¹x, measures
distance from the data's centre in a way that allows for how the predictors move together. No
weighted average of fitted rows has more of it than they do, so a row with more is outside them all.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..base.arithmetic import Array, quietly
from ..data.columns import Column
from ..data.factors import Factor
from ..formula import predictors
from ..formula.design import Design
from ..linear.lm import Fit, fit_design, rank_rule
from ..linear.model import Model
from ..linear.solver import positions
from . import scenarios
from .wording import digits_for, joined, numeral

ROUNDING = 1e-6  # the share by which a fitted row's leverage may differ when it is found again


@quietly
def cautions(fit: Model, newdata: Any, count: int) -> list[str]:
    """A sentence for each of `count` new rows, which is empty if the row is among the data."""
    columns = scenarios.read_rows(fit.design, newdata)
    reasons: list[list[str]] = [[] for _ in range(count)]
    for name, column in columns.items():
        for i, reason in out_of_range(fit.design, name, column):
            reasons[i].append(reason)
    if len(columns) > 1 and not all(reasons):
        for i, reason in unusual_combinations(fit, newdata):
            reasons[i] = reasons[i] or [reason]
    return [f"That is an extrapolation: {joined(own)}." if own else "" for own in reasons]


def out_of_range(design: Design, name: str, new: Column) -> Iterator[tuple[int, str]]:
    """The new rows in which one column is outside its range, each with the words for that."""
    if isinstance(new, Factor) or predictors.is_categorical(design, name):
        return
    fitted = design.column(name)[scenarios.counted_rows(design)]
    values, new_values = np.asarray(fitted, float), np.asarray(new, float)
    if np.isnan(values).all():
        return
    low, high = int(np.nanargmin(values)), int(np.nanargmax(values))
    span = f"{scenarios.cell_text(fitted, low)} to {scenarios.cell_text(fitted, high)}"
    for i in np.flatnonzero((new_values < values[low]) | (new_values > values[high])).tolist():
        yield i, f"{scenarios.value_text(name, new, i)} is outside the range of the data ({span})"


def unusual_combinations(fit: Model, newdata: Any) -> Iterator[tuple[int, str]]:
    """The new rows with more leverage than any fitted row, each with the words for that."""
    design = fit.design
    # Leverage depends on X alone, so a series can take it from least squares.
    linear = fit if isinstance(fit, Fit) else fit_design(design, rank_rule(design))

    def leverage(rows: Array) -> Array:
        """At weight 1 for old and new alike, since a row's weight is no part of where it lies."""
        return (positions(linear.solution, rows) ** 2).sum(axis=0)  # type: ignore[no-any-return]

    most = float(leverage(design.columns())[scenarios.counted_rows(design)].max())
    new = leverage(design.new_columns(newdata)[0])
    for i in np.flatnonzero(new > most * (1 + ROUNDING)).tolist():
        digits = digits_for(most, new[i] - most, 3)
        own, largest = numeral(new[i], digits), numeral(most, digits)
        evidence = f"its leverage is {own}, and the largest in the data is {largest}"
        yield i, f"each value is within its range, but the combination is unusual ({evidence})"
