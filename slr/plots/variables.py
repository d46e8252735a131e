"""What lies along an axis: a column of the data, the time of a series, or the response."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..base.arguments import require
from ..base.arithmetic import Array
from ..base.labels import ABSENT, index_of, is_index, pairing
from ..data.columns import Column, as_factor, read_column
from ..data.factors import Factor
from ..data.time_columns import with_joined_dates
from ..formula import predictors
from ..formula.design import Design
from ..linear.model import Model
from ..series.arima import ArimaFit
from ..series.timeline import given_time, held_times, times_at


def column_at(design: Design, given: Any, rows: Array, option: str) -> tuple[str, Column]:
    """A column that the model read, or one given as values, at these rows of the data."""
    if isinstance(given, str):
        known = {name.casefold(): name for name in design.data} | {k: k for k in design.data}
        name = known.get(given) or known.get(given.casefold(), "")
        require(
            name, f"The model does not use {given!r}. Pass its values: {option}=data[{given!r}]."
        )
        return name, design.data[name][rows]
    column = read_column(given, option)
    name = str(getattr(given, "name", None) or "")
    if is_index(design.labels) and (index := index_of(given)) is not None:
        is_whole = index.equals(design.labels)
        return name, column[rows if is_whole else pairing(given, design.labels[rows], option)]
    column = column[pairing(given, None, option)]
    require(
        len(column) in (design.n_data, len(rows)),
        f"{option} has {len(column)} values, but the data have {design.n_data} rows.",
    )
    return name, column[rows] if len(column) == design.n_data else column


def categories(column: Column) -> Factor:
    factor = as_factor(column)
    return factor.with_levels(factor.present())


def time_axis(fit: Model, time: Any = None) -> tuple[str, Array]:
    """A name, and a time for each of the fit's `residual_rows`. Draw it by `canvas.on_calendar`.

    A point is true at its own time whatever the order of the rows, so nothing is refused here.
    """
    design, rows = fit.design, np.asarray(fit.residual_rows)
    if time is not None and time is not False:
        columns = design.data | with_joined_dates(design.times)
        name, times = given_time(time, columns, design.labels, design.n_data)
        times = times[rows]
        times[rows == ABSENT] = np.nan
        return name, times
    if time is None and isinstance(fit, ArimaFit):
        for name, calendar in fit.timeline.calendars.items():
            return "Time" if name == "index" else name, calendar.times(np.arange(len(rows)))
    elif time is None:
        for name, times in times_at(rows, held_times(design), strict=False).items():
            return name, times
    return "Row", rows + 1.0


def response_scale(design: Design, original: bool) -> tuple[str, Callable[[Array], Array]]:
    """The name of the vertical axis, and the function that puts the response on it."""
    node = design.formula.variables[design.formula.response]
    if not original or node.kind == "name":
        return node.value if node.kind == "name" else node.text, lambda y: y
    if predictors.function_of(node) == "log1p":
        return predictors.argument(node).text, np.expm1
    if predictors.function_of(node) == "sqrt":
        return predictors.argument(node).text, lambda y: np.maximum(y, 0) ** 2
    logged = predictors.as_logarithm(design, node)
    require(logged, f"original=True can undo a logarithm or a square root, but not {node.text}.")
    assert logged
    return logged[0], lambda y: np.exp(y * logged[1])


def residuals_name(design: Design) -> str:
    return "Residuals" if design.weights is None else "Weighted residuals"
