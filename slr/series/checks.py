"""What `arima` and its forecasts accept."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base import limits
from ..base.arguments import require, require_count
from ..base.arithmetic import Array
from ..base.errors import InputError, listing
from ..formula.design import Design

MOST_TERMS = 30  # AR terms, and MA terms
MOST_DIFFERENCES = 4
MOST_AHEAD = 1_000_000  # periods to forecast


def read_order(order: Any) -> tuple[int, int, int]:
    """(p, d, q) as three whole numbers within the limits."""
    parts = order.tolist() if isinstance(order, np.ndarray) else order
    require(
        isinstance(parts, tuple | list) and len(parts) == 3,
        f"The order must be three numbers (p, d, q), such as (1, 0, 0), not {order!r}.",
    )
    p, d, q = (int(k) if isinstance(k, float) and k.is_integer() else k for k in parts)
    require_count(p, "The order's p (AR terms)", 0, MOST_TERMS)
    require_count(d, "The order's d (differences)", 0, MOST_DIFFERENCES)
    require_count(q, "The order's q (MA terms)", 0, MOST_TERMS)
    return int(p), int(d), int(q)


def require_enough(observed: int, periods: int, order: tuple[int, int, int], columns: int) -> None:
    """Refuse a series too short to estimate σ, or too large to hold."""
    p, d, q = order
    needed = p + d + q + columns + 1
    require(
        observed >= needed,
        f"Too few rows: the order {order} with {columns} regression coefficient"
        f"{'s' * (columns != 1)} needs {needed} complete rows, but there are {observed}.",
    )
    width = (max(p + d, q) + 1) * (12 if observed < periods else 2) + 4 * (columns + 1)
    limits.require_within(periods * width, limits.CELLS, "cells for a series of this order")


def require_estimable(names: Sequence[str], aliased: Array, d: int, scatter: float) -> None:
    """Refuse regressors that repeat one another, and a response that leaves no errors."""
    if aliased.any():
        which = listing(name for name, repeats in zip(names, aliased) if repeats)
        raise InputError(
            f"Collinear regressors: nothing is left of {which} after "
            f"{'differencing and ' * (d > 0)}allowing for earlier terms. Change the formula."
        )
    require(
        scatter > 0,
        f"The response is constant or is fitted exactly{' after differencing' * (d > 0)}, so there "
        "are no errors for an ARMA model to describe.",
    )


def future_columns(design: Design, newdata: Any) -> tuple[Array, Array | None]:
    """X and the offset for the periods to come. With no regressors, their number is enough."""
    if newdata is None or isinstance(newdata, numbers.Number):
        needed = [*design.values, *design.formula.offsets]
        require(not needed, f"A forecast needs newdata, with future values of {listing(needed)}.")
        ahead: Any = 1 if newdata is None else newdata
        require_count(ahead, "The number of periods to forecast", 1, MOST_AHEAD)
        return design.code({}, int(ahead)), None
    columns, offset = design.new_columns(newdata)
    limits.require_within(columns.shape[1], MOST_AHEAD, "periods to forecast")
    return columns, offset
