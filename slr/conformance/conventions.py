"""Answers that differ from R's for a good reason. They are checked, but are not faults."""

import dataclasses
import decimal
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..base.arithmetic import Array, like
from ..distributions import f_tail
from ..formula.design import Design
from ..least_squares import adjusted_r_squared, f_statistic
from ..linear.lm import Fit, counted, fit_design
from ..linear.solver import inner_products, sums_of_squares
from ..reference.oracle import CONTEXT, without_roundoff
from ..reference.quantities import LIKELIHOOD, PER_NEW_ROW, PER_ROW
from .case import Case
from .expectations import Expectation, Target, linear_expectation
from .tolerances import ENOUGH_DIGITS, SMALLEST_P, TAIL_ERROR

OTHER_COLUMN = "drops a different one of the aliased columns"
NEARLY_ALIASED = "drops a column that is nearly, but not exactly, aliased"
SHARED = "shares a coefficient among aliased columns, as a pseudoinverse does"
POWERS_OF_TWO = "gives the shortest solution after scaling columns by powers of two, as GSL does"
COUNTS_ZEROS = "counts rows of weight zero as observations"
ZEROS = "gives 0, not null, for a dropped column"
LEFT_OUT = "leaves aliased columns out of its lists"
REFUSES = "refuses aliased columns"
ALL_ROWS = "lists rows that the fit does not use"
NO_OFFSET = "leaves the offset out of fitted values and predictions, as the request's y does"
LEVERAGE_ONE = "gives no HC2 or HC3 error at all if a row has leverage 1"
NAMES = "names or orders the terms in its own way"

Alternative = tuple[str, Target]


@dataclasses.dataclass(frozen=True, eq=False)
class Reduced(Design):
    """A design with some columns set to zero, so that the solver drops just those."""

    dropped: Array

    def code(self, values: Any, n: int, spare: int = 0) -> Array:
        columns = super().code(values, n, spare)
        columns[np.flatnonzero(self.dropped)] = like(self.y, 0)
        return columns


def without_columns(fit: Fit, dropped: Array) -> Fit | None:
    """The fit without these columns, if a usual rule for rank could have dropped them."""
    design = fit.design
    with decimal.localcontext(CONTEXT):
        fields = {field.name: getattr(design, field.name) for field in dataclasses.fields(design)}
        reduced = without_roundoff(fit_design(Reduced(**fields, dropped=dropped), fit.rule))
        columns = design.columns()
        whole = sums_of_squares(columns, design.weights)
        kept = reduced.solution
        effects = inner_products(columns, kept.basis, design.weights) / kept.lengths
        left = whole - (effects * effects).sum(axis=-1)
        # R compares what is left with 1e-7 of the column's length. Codes that pivot compare it
        # with the longest column. Both get some room.
        negligible = (left * 10**12 <= whole) | (left * 10**20 <= whole.max())
    return (
        reduced if negligible.all() and np.array_equal(reduced.solution.aliased, dropped) else None
    )


def reduced_expectation(case: Case, reduced: Fit) -> Expectation:
    """What to expect of a fit from `without_columns`, which may have lost even its intercept."""
    found = linear_expectation(reduced, case.newdata, case.level, case.cluster)
    if not (reduced.design.formula.intercept and reduced.solution.aliased[0]):
        return found
    # R² and F are still about the mean, and are as before if other columns make up the constant.
    usual = case.expected.targets
    kept = about_the_mean(reduced)
    if reduced.rank == case.fit.rank:
        kept = {key: usual[key] for key in kept}
    kept |= {key: usual[key] for key in ("anova_df", "anova_sum_sq")}
    rounding = {key: error for key, error in found.rounding.items() if key not in kept}
    return dataclasses.replace(found, targets=found.targets | kept, rounding=rounding)


def alternatives(
    key: str, case: Case, fit: Fit, targets: dict[str, Target]
) -> Iterator[Alternative]:
    """Other defensible values of a quantity, each with its convention."""
    usual = targets[key]
    if key in LIKELIHOOD:
        n = int(case.expected.targets["n"].truth[0])
        yield from likelihood_constants(key, usual, fit, n)
    if case.order:
        yield from for_series(key, case, usual)
        return
    if not fit.design.formula.intercept and key in (centred := about_the_mean(fit)):
        yield "measures R² and F about the mean, even without an intercept", centred[key]
    if key in ("anova_df", "anova_sum_sq"):
        yield "gives the analysis of variance a line for each column", by_column(key, fit, usual)
    if key in ("hc2_std_errors", "hc3_std_errors") and 1 in case.expected.report["leverage"]:
        yield LEVERAGE_ONE, Target(np.nan * usual.truth, *np.zeros((2, len(usual.truth))))
    yield from without_offset(key, case, usual)
    if (w := fit.design.weights) is None:
        return
    if key == "residuals":
        root_w = np.sqrt(counted(fit, w).astype(float))
        scaled = Target(usual.truth * root_w, usual.allowance * root_w, usual.scale * root_w)
        yield "multiplies residuals by the root of the weight", scaled
    if fit.n < len(w):
        yield COUNTS_ZEROS, (counting := counting_zeros(key, case, fit))
        if key in LIKELIHOOD:
            for convention, target in likelihood_constants(key, counting, fit, len(w)):
                yield f"{COUNTS_ZEROS}, and {convention}", target
            # With the log of a zero weight in it, the likelihood is not finite.
            yield COUNTS_ZEROS, Target(np.array([np.nan]), np.zeros(1), np.zeros(1))


def without_offset(key: str, case: Case, usual: Target) -> Iterator[Alternative]:
    """A program that reads a request's matrices never sees the offset. One's own data show it."""
    design = case.fit.design
    if design.offset is None or not case.group:
        return
    if key == "fitted":
        yield NO_OFFSET, usual.shifted(-counted(case.fit, design.offset).astype(float))
    elif key in PER_NEW_ROW and key != "se_fit":
        yield NO_OFFSET, usual.shifted(-np.array(design.new_columns(case.newdata)[1], float))


def for_series(key: str, case: Case, usual: Target) -> Iterator[Alternative]:
    assert case.order
    if key in case.expected.others:
        yield case.expected.others[key]
    n, periods = case.expected.targets["n"].truth[0], len(case.data["y"])
    parameters = len(case.expected.report["terms"]) + 1
    for count in periods, periods - case.order[1]:
        changes = {"n": count - n, "bic": parameters * math.log(count / n)}
        if key in changes:
            yield "counts gaps or differenced periods as observations", usual.shifted(changes[key])


def likelihood_constants(key: str, usual: Target, fit: Fit, n: int) -> Iterator[Alternative]:
    w = fit.design.weights
    factor, price = {"log_likelihood": (1, 0), "aic": (-2, 2), "bic": (-2, math.log(n))}[key]
    left_out = {"": 0.0, "the constant n·log 2π + n": n * (math.log(2 * math.pi) + 1) / 2}
    if w is not None:
        log_weights = float(np.log(counted(fit, w).astype(float)).sum()) / 2
        left_out |= {
            f"{name} and the weights' term".removeprefix(" and "): change - log_weights
            for name, change in left_out.items()
        }
    for name, change in left_out.items():
        convention = f"leaves {name} out of the likelihood"
        if name:
            yield convention, usual.shifted(factor * change)
        if price:
            uncounted = "does not count σ as a parameter in AIC and BIC"
            both = f"{uncounted}, and {convention}" if name else uncounted
            yield both, usual.shifted(factor * change - price)


def about_the_mean(fit: Fit) -> dict[str, Target]:
    y, w, df = fit.design.y.astype(float), fit.design.weights, np.float64(fit.df_residual)
    w = np.ones(len(y)) if w is None else w.astype(float)
    unexplained = float(fit.solution.residual_length) ** 2 / (w @ (y - w @ y / w.sum()) ** 2)

    def values(unexplained: float) -> dict[str, Any]:
        f = f_statistic(1 - unexplained, fit.rank - 1, unexplained / df)
        return {
            "r_squared": 1 - unexplained,
            "adj_r_squared": adjusted_r_squared(1 - unexplained, fit.n - 1, df),
            "f_statistic": f,
            "f_p_value": f_tail(max(f, 0), fit.rank - 1, df),
        }

    found, moved = {}, values(unexplained * (1 - 10.0**-ENOUGH_DIGITS))
    for key, value in values(unexplained).items():
        truth = np.array([value if math.isfinite(value) else math.nan])
        allowance = abs(moved[key] - truth) + abs(truth) * TAIL_ERROR + SMALLEST_P
        found[key] = Target(truth, allowance, 0 * truth)
    return found


def by_column(key: str, fit: Fit, usual: Target) -> Target:
    kept = ~fit.solution.aliased & (np.array(fit.design.assign) > 0)
    effects = fit.solution.effects[kept].astype(float)
    truth = np.append(np.ones(len(effects)) if key == "anova_df" else effects**2, usual.truth[-1])
    return Target(truth, np.full(len(truth), usual.allowance.max()), 0 * truth)


def counting_zeros(key: str, case: Case, fit: Fit) -> Target:
    """A vanishing weight changes no estimate, but its row adds a degree of freedom."""
    w = fit.design.weights
    assert w is not None
    with decimal.localcontext(CONTEXT):
        tiny = w.max() / 10**40
        design = dataclasses.replace(fit.design, weights=np.where(w > 0, w, tiny))
        counting = without_roundoff(fit_design(design, fit.rule))
    found = linear_expectation(counting, case.newdata, case.level, case.cluster).targets[key]
    if key in LIKELIHOOD:  # the vanishing weights have no place in its ½Σlog w
        logs = (len(w) - fit.n) * float(tiny.ln())
        return found.shifted(-logs / 2 if key == "log_likelihood" else logs)
    if key in PER_ROW:
        parts = np.broadcast_arrays(*dataclasses.astuple(found))
        return Target(*(part[w > 0] for part in parts))
    return found
