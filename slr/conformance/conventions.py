"""Answers that differ from R's for a good reason. They are checked, but are not faults."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arithmetic import Array, length
from ..distributions import f_tail
from ..least_squares import adjusted_r_squared, f_statistic
from ..linear.lm import Fit, counted
from ..linear.solver import inner_products, sums_of_squares
from ..reference.quantities import LIKELIHOOD, PER_COEFFICIENT, PER_NEW_ROW, PER_ROW
from .case import Case
from .readings import zeroed
from .tolerances import ENOUGH_DIGITS, SMALLEST_P, TAIL_ERROR, Target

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
OUTER_PRODUCT = "takes standard errors from the outer product of gradients, as statsmodels does"
UNSCALED = "gives ARMA residuals as plain errors of prediction, not scaled to one variance"

Alternative = tuple[str, Target]


def without_columns(case: Case, dropped: Array) -> Case | None:
    """The case without these columns, if a usual rule for rank could have dropped them."""
    reduced = case.varied(zeroed(case.arrays, dropped))
    x, w, kept = case.arrays["x"], case.arrays["weights"], reduced.fit.solution
    whole, effects = sums_of_squares(x, w), inner_products(x, kept.basis, w) / kept.lengths
    left = whole - (effects * effects).sum(axis=-1)
    # R compares what is left with 1e-7 of the column's length. Codes that pivot compare it with the
    # longest column. Both get some room.
    negligible = (left * 10**12 <= whole) | (left * 10**20 <= whole.max())
    if not (negligible.all() and np.array_equal(kept.aliased, dropped)):
        return None
    if case.fit.design.formula.intercept and dropped[0]:
        # R² and F are still about the mean, and as before if other columns make up the constant.
        centred = about_the_mean(reduced.fit)
        reduced.targets.update(centred)
        unchanged = list(centred) if reduced.fit.rank == case.fit.rank else []
        for key in "anova_df", "anova_sum_sq", *unchanged:
            reduced.targets[key] = replace(case.targets[key], rounding=None)
    return reduced


def determined(fit: Fit) -> Array:
    """Which coefficients are the same in every solution: no aliased column is made from theirs."""
    columns, aliased = counted(fit, fit.design.columns().astype(float)), fit.solution.aliased
    columns /= np.fmax(length(columns)[:, None], np.finfo(float).tiny)
    parts = np.linalg.lstsq(columns[~aliased].T, columns[aliased].T, rcond=None)[0]
    found = ~aliased
    found[~aliased] = abs(parts).max(axis=1) < 1e-12
    return found


def alternatives(key: str, case: Case, usual: Target) -> Iterator[Alternative]:
    """Other defensible values of a quantity, each with its convention."""
    if case.order:
        yield from for_series(key, case, usual)
        return
    fit, undefined = case.fit, Target(np.nan * usual.truth, 0.0)
    if key in LIKELIHOOD:
        yield from likelihood_constants(key, usual, fit, fit.n)
    if not fit.design.formula.intercept and key in (centred := about_the_mean(fit)):
        yield "measures R² and F about the mean, even without an intercept", centred[key]
    if key in ("anova_df", "anova_sum_sq"):
        yield "gives the analysis of variance a line for each column", by_column(key, fit, usual)
    if key in ("hc2_std_errors", "hc3_std_errors") and 1 in case.report["leverage"]:
        yield LEVERAGE_ONE, undefined
    # A program that reads a request's matrices never sees the offset. One's own data show it.
    if fit.design.offset is not None and case.group:
        if key == "fitted":
            yield NO_OFFSET, usual.shifted(-counted(fit, fit.design.offset).astype(float))
        elif key in PER_NEW_ROW and key != "se_fit":
            yield NO_OFFSET, usual.shifted(-case.arrays["new_offset"].astype(float))
    if (w := fit.design.weights) is None:
        return
    if key == "residuals":
        root_w = np.sqrt(counted(fit, w).astype(float))
        scaled = Target(usual.truth * root_w, usual.allowance * root_w, usual.scale * root_w)
        yield "multiplies residuals by the root of the weight", scaled
    if fit.n < len(w):
        yield COUNTS_ZEROS, (counting := counting_zeros(key, case, w))
        if key in LIKELIHOOD:
            for convention, target in likelihood_constants(key, counting, fit, len(w)):
                yield f"{COUNTS_ZEROS}, and {convention}", target
            yield COUNTS_ZEROS, undefined  # with the log of a zero weight in it


def for_series(key: str, case: Case, usual: Target) -> Iterator[Alternative]:
    series, n, periods = case.series, int(case.targets["n"].truth[0]), len(case.data["y"])
    if key in LIKELIHOOD:
        yield from likelihood_constants(key, usual, case.fit, n)
    elif key in PER_ROW:
        yield UNSCALED, series.as_statsmodels[key]
    elif key in PER_COEFFICIENT[1:]:
        yield OUTER_PRODUCT, series.as_statsmodels[key]
    for count in periods, periods - series.order[1]:
        changes = {"n": count - n, "bic": len(series.theta) * math.log(count / n)}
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
        found[key] = Target(truth, allowance)
    return found


def by_column(key: str, fit: Fit, usual: Target) -> Target:
    kept = ~fit.solution.aliased & (np.array(fit.design.assign) > 0)
    effects = fit.solution.effects[kept].astype(float)
    truth = np.append(np.ones(len(effects)) if key == "anova_df" else effects**2, usual.truth[-1])
    return Target(truth, usual.allowance.max())


def counting_zeros(key: str, case: Case, w: Array) -> Target:
    """A vanishing weight changes no estimate, but its row adds a degree of freedom."""
    tiny = w.max() / 10**40
    found = case.varied(case.arrays | {"weights": np.where(w > 0, w, tiny)}).targets[key]
    if key in LIKELIHOOD:  # the vanishing weights have no place in its ½Σlog w
        logs = (len(w) - case.fit.n) * float(tiny.ln())
        return found.shifted(-logs / 2 if key == "log_likelihood" else logs)
    if key in PER_ROW:
        return Target(*(part[w > 0] for part in np.broadcast_arrays(*found.parts())))
    return found
