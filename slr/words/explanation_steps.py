"""The steps of `explain` that do not depend on how the coefficients were found."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ..base.arithmetic import Array, to_decimal
from ..distributions import t_critical
from ..formula import predictors
from ..formula.new_rows import request_for_weights
from ..linear.inference import coefficient_tests
from ..linear.lm import Fit
from ..linear.model import Model
from . import scenarios
from .extrapolation import cautions
from .wording import MOST_TERMS, Known, equation, subscript, tail, total, weight_text

Step = tuple[str, str, Iterable[str]]  # a title, the function to read, and the lines of working
MOST_COEFFICIENTS, MOST_PREDICTIONS = 12, 10


def letter(fit: Model) -> str:
    """With infinite degrees of freedom, t is the normal z."""
    return "t" if math.isfinite(fit.df_residual) else "z"


def shown(fit: Model) -> dict[int, str]:
    """The position and symbol of each coefficient whose working is shown."""
    (p, _, q), first = fit.order, 0 if "(Intercept)" in fit.names[:1] else 1
    symbols = [f"{x}{subscript(k + 1)}" for x, count in (("φ", p), ("θ", q)) for k in range(count)]
    estimated = np.flatnonzero(~np.isnan(fit.coefficients))[:MOST_COEFFICIENTS].tolist()
    return {j: symbols[j] if j < p + q else f"b{subscript(j - p - q + first)}" for j in estimated}


def estimates(fit: Model) -> Known:
    """s, and each coefficient with its standard error and test."""
    tests, known = coefficient_tests(fit), {"s": fit.sigma}
    for j, b in shown(fit).items():
        known.update(zip([b, f"SE({b})", f"{letter(fit)}({b})", f"p({b})"], tests[j]))
    return known


def row_sum(fit: Fit, name: str, words: str, term: str, columns: Any, result: Any) -> list[str]:
    """A sum over the rows, in which each term is multiplied by its weight if there is one."""
    if fit.design.weights is None:
        return total(name, f"Σ{words}", term, columns, result)
    return total(name, f"Σw{words}", f"{{}} × {term}", [fit.design.weights, *columns], result)


def regression_part(fit: Model) -> str:
    return "Σbx" if fit.design.offset is None else "Σbx + offset"


def sum_of_products(
    fit: Model, name: str, formula: str, known: Known, rows: Array, offset: Any, i: int
) -> list[str]:
    """An equation with Σbx in it, which is written out at the ith of the rows unless it is long."""
    x, (p, _, q) = fit.on_coefficients(rows[:, i]), fit.order
    used = (p + q + np.flatnonzero(~np.isnan(fit.coefficients[p + q :]))).tolist()
    words = formula.replace("Σbx", regression_part(fit))
    if len(used) > MOST_TERMS:
        return equation(name, words, known, in_full="")
    terms = [f"[b{j}] × [x{j}]" for j in used] + ([] if offset is None else ["[offset]"])
    known = known | {f"b{j}": fit.coefficients[j] for j in used} | {f"x{j}": x[j] for j in used}
    known["offset"] = None if offset is None else offset[i]
    return equation(name, words, known, formula.replace("Σbx", " + ".join(terms) or "0"))


def interval(fit: Model, level: float, centre: str, se: str, known: Known) -> Iterator[str]:
    t_star, (lower, upper) = f"{letter(fit)}*", fit.bounds(known[centre], known[se], level)
    known = known | {t_star: t_critical(level, fit.df_residual), "lower": lower, "upper": upper}
    yield from equation("lower", f"[{centre}] − [{t_star}] × [{se}]", known, gap=known[se])
    yield from equation("upper", f"[{centre}] + [{t_star}] × [{se}]", known, gap=known[se])


def inference(fit: Model, level: float, known: Known, distribution: str) -> Iterator[Step]:
    t, tests = letter(fit), []
    intervals = [f"  {100 * level:.10g}% of {t.upper()} lies within ±{t}*."]
    intervals += equation(f"{t}*", "", {f"{t}*": t_critical(level, fit.df_residual)})
    for b in shown(fit).values():
        tests += equation(f"{t}({b})", f"[{b}] / [SE({b})]", known)
        tests += [tail(f"p({b})", f"|{t.upper()}|", abs(known[f"{t}({b})"]), known[f"p({b})"])]
        intervals += interval(fit, level, b, f"SE({b})", known)
    if tests:
        yield f"Tests against 0, where {distribution}", "distributions.two_sided_tail", tests
    yield "Confidence intervals", "simple.interval", intervals


def scatter_and_tests(
    fit: Fit, level: float, known: Known, source: str, standard_errors: Step
) -> Iterator[Step]:
    """From the residuals to the F test."""
    design, df, overall = fit.design, fit.df_residual, fit.summarise()
    # A square can overflow where its root does not, so these are Decimals.
    ssr, sse = to_decimal(fit.explained()[0]) ** 2, to_decimal(fit.solution.residual_length) ** 2
    y = "y" if design.offset is None else "(y + offset)"
    known = known | {
        y: design.y[0], "ŷ": design.y[0] - fit.residuals[0], "e": fit.residuals[0],
        "n": fit.n, "coefficients": fit.rank, "df": df, "k": overall.df_model,
        "SSE": sse, "SSR": ssr, "SST": ssr + sse, "F": overall.f_statistic,
        "R²": overall.r_squared, "adjusted R²": overall.adj_r_squared,
    }  # fmt: skip
    no_s = ["  With no degrees of freedom there is no s, and so no test or interval."]
    first_row = design.code({name: column[:1] for name, column in design.values.items()}, 1)
    yield "The residuals and their scatter", source, [
        "  Every row has a fitted value ŷ and a residual e. For the first:",
        *sum_of_products(fit, "ŷ", "Σbx", known, first_row, design.offset, 0),
        *equation("e", f"[{y}] − [ŷ]", known),
        *row_sum(fit, "SSE", "e²", "{}²", [fit.residuals], sse),
        *equation("df", "[n] − [coefficients]", known),
        *(equation("s", "√([SSE] / [df])", known) if df else no_s),
    ]  # fmt: skip
    if not df:
        return
    if fit.rank:
        yield standard_errors
    yield from inference(fit, level, known, f"T has the t distribution on {df} df")
    if k := overall.df_model:
        w = "" if design.weights is None else "w"
        deviation, df_total = ("(y − ȳ)", "([n] − 1)") if design.formula.intercept else ("y", "[n]")
        yield "The share explained", source, [
            *equation("SST", f"Σ{w}{deviation}²", known),
            *equation("SSR", "[SST] − [SSE]", known),
            *equation("R²", "[SSR] / [SST]", known),
            *equation("adjusted R²", f"1 − (1 − [R²]) × {df_total} / [df]", known),
        ]  # fmt: skip
        yield "The F test", "least_squares.f_statistic", [
            f"  SSR has k = {k} df. If no predictor matters, F follows F({k}, {df}).",
            *equation("F", "([SSR] / [k]) / ([SSE] / [df])", known),
            tail("p", "F", overall.f_statistic, overall.f_p_value),
        ]  # fmt: skip


def predictions(
    fit: Fit, newdata: Any, level: float, source: str, mean_error: Callable[..., list[str]]
) -> Iterator[Step]:
    """A step for each new row. `mean_error` gives the working of SE(mean) at a row."""
    design = fit.design
    if newdata is None:
        first = scenarios.counted_rows(design)[:1]
        newdata = predictors.data_rows(design, first)
        weights = None if design.weights is None else design.weights[first]
    else:
        weights = scenarios.known_weights(design, newdata)
    (rows, offset), expected = design.new_columns(newdata), fit.expect(newdata, weights)
    count = len(expected.centre)
    outside = cautions(fit, newdata, count)

    def working(i: int) -> Iterator[str]:
        if np.isnan(expected.centre[i]):
            yield "  There is none: a value is missing, or the row breaks a dependence in the data."
            return
        known = {"ŷ": expected.centre[i], "s": fit.sigma, "SE(mean)": expected.se_mean[i]}
        known |= {"SE(new)": expected.se_new[i], "w": None if weights is None else weights[i]}
        yield from sum_of_products(fit, "ŷ", "Σbx", known, rows, offset, i)
        if outside[i]:
            yield f"  {outside[i]}"
        if not fit.df_residual:
            return
        yield "  The confidence interval, for the mean response:"
        yield from mean_error(rows[:, i], known["SE(mean)"])
        yield from interval(fit, level, "ŷ", "SE(mean)", known)
        if weights is None and design.weights is not None:
            yield f"  {request_for_weights(design)}"
            return
        yield f"  The prediction interval, for one new response{weight_text(known['w'])}:"
        variance = "[s]²" if weights is None else "[s]² / [w]"
        yield from equation("SE(new)", f"√([SE(mean)]² + {variance})", known)
        yield from interval(fit, level, "ŷ", "SE(new)", known)

    places = scenarios.describe_rows(design, newdata, min(count, MOST_PREDICTIONS))
    for i, place in enumerate(places):
        title = f"Prediction {i + 1} of {count}" + (f", at {place}" if place else "")
        yield title, f"{source}.prediction_interval", working(i)
