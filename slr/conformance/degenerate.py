"""What a program may say where the data hold no answer.

Elsewhere in the suite 0/0 may come out as whatever rounding makes it. In this group a finite number
in its place is a fault. That is fair because a program can tell, without any tolerance, that a
column is constant or that there are too few rows. It cannot tell an exact fit from a close one.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.arithmetic import Array
from ..linear.lm import Fit
from ..reference.quantities import LIKELIHOOD, P_VALUES, PER_COEFFICIENT
from .expectations import Target
from .programs import Trouble
from .tolerances import ENOUGH_DIGITS

GROUP = "degenerate"
# Python, R and Node exit with status 1 when an error is not caught.
UNCAUGHT_ERRORS = "raised ", "ended with status 1 "
P_VALUE_OF = {"t_values": "p_values", "f_statistic": "f_p_value"}


def lacks_an_answer(fit: Fit) -> bool:
    """Whether part of the report does not exist. In a mere exact fit, it is only infinite."""
    constant_y = len(set(fit.design.y)) == 1
    return fit.df_residual == 0 or bool(fit.solution.aliased.any()) or constant_y


def is_fair_refusal(answer: Any, fit: Fit) -> bool:
    """An uncaught error is a refusal too. A hang, silence or death by a signal is not."""
    if isinstance(answer, Trouble):
        refused = answer.what.startswith(UNCAUGHT_ERRORS)
    else:
        refused = isinstance(answer, Mapping) and isinstance(answer.get("error"), str)
    return refused and lacks_an_answer(fit)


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


def false_claim(key: str, values: Array, fit: Fit, targets: dict[str, Target], shared: bool) -> str:
    """The first finite value that should not be there, in words. Empty if there is none.

    `shared` says that the program dropped no column, though some depend on others.
    """
    absent = must_be_undefined(key, fit, targets)
    if key == "coefficients" and shared and (fit.rank > 1 or shortest_by(values, fit)):
        return ""
    if key in PER_COEFFICIENT and not shared:  # these are the usual marks of a dropped column
        absent &= ~(fit.solution.aliased & (values == (1 if key in P_VALUES else 0)))
    for i in np.flatnonzero(np.isfinite(values)).tolist():
        value, place = float(values[i]), fit.names[i] if key in PER_COEFFICIENT else i
        claim = f"{key}[{place}] is {value!r}" if len(values) > 1 else f"{key} is {value!r}"
        if absent[i]:
            return f"{claim}, but should be undefined: these data do not determine it"
    return ""
