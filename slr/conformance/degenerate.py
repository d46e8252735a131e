"""What a program may say where the data hold no answer.

Elsewhere in the suite 0/0 may come out as whatever rounding makes it. In this group a finite number
in its place is a fault. That is fair because a program can tell, without any tolerance, that a
column is constant or that there are too few rows. It cannot tell an exact fit from a close one.
"""

import math
from dataclasses import replace

import numpy as np

from ..base.arithmetic import Array
from ..linear.lm import Fit
from ..reference.quantities import LIKELIHOOD, P_VALUES, PER_COEFFICIENT
from .tolerances import ENOUGH_DIGITS, Target

GROUP = "degenerate"
P_VALUE_OF = {"t_values": "p_values", "f_statistic": "f_p_value"}


def lacks_an_answer(fit: Fit) -> bool:
    """Whether part of the report does not exist. In a mere exact fit, it is only infinite."""
    constant_y = len(set(fit.design.y)) == 1
    return fit.df_residual == 0 or bool(fit.solution.aliased.any()) or constant_y


def must_be_undefined(key: str, fit: Fit, targets: dict[str, Target]) -> Array:
    """Which values do not exist, even as a limit."""
    if key in LIKELIHOOD or not lacks_an_answer(fit):
        return np.zeros(len(targets[key].truth), bool)
    return np.isnan(targets[key].truth) & ~at_a_limit(key, targets)


def at_a_limit(key: str, targets: dict[str, Target]) -> Array:
    """Which values are infinite, or are p-values of 0, because every residual is 0."""
    if key in P_VALUES or key in P_VALUE_OF:
        return np.asarray(targets[P_VALUE_OF.get(key, key)].truth == 0)
    return np.isnan(targets[key].truth) & (key in LIKELIHOOD)


def strictly(targets: dict[str, Target], fit: Fit) -> dict[str, Target]:
    """The targets, with no range of finite values open to one that does not exist."""
    return {
        key: replace(each, low=np.where(must_be_undefined(key, fit, targets), np.nan, each.low))
        for key, each in targets.items()
    }


def may_be_undefined(key: str, fit: Fit, given: dict[str, Array]) -> bool:
    """Whether R has a value here only because it drops a column, which others need not do."""
    gave_up = not np.isfinite(given.get("coefficients", math.nan)).any()
    depends_on_the_choice = key in (*PER_COEFFICIENT, "r_squared", "adj_r_squared")
    return bool(fit.solution.aliased.any()) and (gave_up or depends_on_the_choice)


def shortest_by(b: Array, fit: Fit) -> str:
    """The scaling of the columns under which a line for a constant x is shortest. Empty if none.

    Every line through (x̄, ȳ) has the right fitted values, even one whose slope is a rounding error
    divided by another. So those values alone cannot tell a convention from an accident.
    """
    x, mean = float(fit.design.columns()[1, 0]), float(fit.solution.coefficients[0])
    # Scaled so that x is m times the intercept's column, the slope's share of ȳ is m²/(1 + m²).
    # Scaling by powers of two rounds nothing, and brings m only within a factor of 2 of 1.
    near_one = math.frexp(x)[0]
    scalings = {"centred": [0.0], "none": [x], "length": [1.0], "two": [near_one, 2 * near_one]}
    for name, sizes in scalings.items():
        slopes = np.array([mean / x * m * m / (1 + m * m) if x else 0 for m in sizes])
        if (abs(b[1] - slopes) <= abs(mean) * 10.0**-ENOUGH_DIGITS).any():
            return name
    return ""
