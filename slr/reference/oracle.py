"""The oracle: `lm`'s own code, run on 60-digit decimals and rounded to float64 once, at the end."""

import contextlib
import dataclasses
import decimal
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..base.arithmetic import length, read_only, to_decimal
from ..data.columns import column_names, find_column
from ..data.factors import Factor, is_missing
from ..formula.design import Design, build_design
from ..linear.lm import Fit, fit_design
from ..linear.rank import RankRule
from ..linear.rounding_error import EPSILON, epsilon, zero_within
from .report import report

# With no traps, 0/0 is NaN and 1/0 is infinite, as they are for floats.
CONTEXT = decimal.Context(60, decimal.ROUND_HALF_EVEN, -999_999, 999_999, traps=[])


@contextlib.contextmanager
def exactly() -> Iterator[None]:
    """The oracle's arithmetic, for a block or a function. Undefined values raise no warning."""
    with decimal.localcontext(CONTEXT), np.errstate(all="ignore"):
        yield


def cells_of(column: Any) -> list[Any]:
    return list(column if isinstance(column, list | tuple) else np.ravel(column))


def holds_floats(values: Any) -> bool:
    """Whether a column, as it was given, has any number that is not a Decimal or an integer."""
    cells = cells_of(values)
    return not all(
        isinstance(cell, decimal.Decimal | numbers.Integral) or is_missing(cell) for cell in cells
    )


def looks_computed(column: Any) -> bool:
    """Whether some value has a fraction and 15 digits or more, which nobody types as a float."""
    return any(value % 1 and len(value.as_tuple().digits) >= 15 for value in column)


def rank_rule(design: Design, data: Any) -> RankRule:
    """Decimals, integers and typed floats are exact, but computed floats have been rounded.

    Then a column such as x/3 depends on x only up to float64's rounding, and counts as aliased
    just as it does for `lm`. Sixty digits would otherwise fit a coefficient to the rounding error.
    """
    variables, names = design.formula.variables, column_names(data)

    def float_sources(term: tuple[str, ...]) -> set[str]:
        numeric = (name for name in term if not isinstance(design.values[name], Factor))
        return floats & {source for name in numeric for source in variables[name].names()}

    floats = {
        name
        for name, column in design.data.items()
        if not isinstance(column, Factor) and holds_floats(data[find_column(name, names)])
    }
    sources = [float_sources(term) for term in [(), *design.formula.terms]]
    if not any(looks_computed(design.data[name]) for name in set().union(*sources)):
        return RankRule()
    rounded = [*(bool(sources[term]) for term in design.assign), False]  # the last is y
    coarse, fine = to_decimal(EPSILON), epsilon(design.y)
    return RankRule(precision=np.array([coarse if each else fine for each in rounded]))


def without_roundoff(fit: Fit) -> Fit:
    """True zeros for a slope or residual that is only the rounding of the 60th digit."""
    solution, y, w = fit.solution, fit.design.y, fit.design.weights
    along = 1000 * epsilon(y) * length(y if w is None else y * np.sqrt(w))  # in any one direction
    roundoff = along / to_decimal(len(y) if w is None else w.sum()).sqrt()  # in any one row
    b = zero_within(solution.coefficients, along * length(solution.recipes.T))
    e = zero_within(solution.residuals, roundoff)
    e = read_only(np.where(abs(y - e) <= roundoff, y, e))  # so that a fitted value can be zero too
    effects = zero_within(solution.effects, along)
    solution = dataclasses.replace(solution, coefficients=b, residuals=e, effects=effects)
    b = read_only(np.where(solution.aliased, fit.coefficients, b))
    return dataclasses.replace(fit, coefficients=b, residuals=e, errors=e, solution=solution)


def exact_fit(formula: str, data: Any, weights: Any = None, subset: Any = None) -> Fit:
    """A fit that holds Decimals. Use it inside `exactly()`."""
    design = build_design(formula, data, weights, subset, exact=True)
    return without_roundoff(fit_design(design, rank_rule(design, data)))


def oracle(
    formula: str,
    data: Any,
    weights: Any = None,
    newdata: Any = None,
    level: float = 0.95,
    subset: Any = None,
    cluster: Any = None,
) -> dict[str, Any]:
    """The report of a linear model, right to the last digit.

    >>> oracle("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})["coefficients"]
    [2.2, 0.6]
    """
    with exactly():
        return report(exact_fit(formula, data, weights, subset), newdata, level, cluster)
