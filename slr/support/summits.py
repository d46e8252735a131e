"""Finding the highest point of a likelihood that may have several summits."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arithmetic import Array


class Summit(NamedTuple):
    point: Array
    converged: bool


def highest(height: Callable[[Array], float], p: int, q: int) -> Summit:
    from scipy.optimize import minimize

    starts = [np.zeros(p + q)] + [np.array([s] * p + [-s / 2] * q) for s in (1.0, -1.0)]
    if not p + q:
        return Summit(starts[0], True)
    bounds = [(-12, 12)] * p + [(None, None)] * q
    best = min(
        (minimize(lambda x: -height(x), s, bounds=bounds) for s in starts), key=lambda r: r.fun
    )
    if q:
        roots = np.roots([1, *best.x[p:]])
        best.x[p:] = np.poly(np.where(abs(roots) > 1, 1 / roots, roots)).real[1:]
    return Summit(best.x, bool(best.success))
