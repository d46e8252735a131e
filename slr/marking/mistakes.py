"""The mistakes that students make: what to tell them, and the step that each one changes."""

import math
import re
from collections.abc import Callable
from functools import partial
from operator import add
from typing import Any

import numpy as np
from scipy import special

from ..distributions import t_critical
from .working import CENTRES, Rule, Slip, Solved, Working, variation_of

# What was done. Why it is wrong. The right formula. p counts the intercept.
MISTAKES = {
    "mixed-ddof": "The slope's covariance and variance have different divisors. np.cov divides by "
    "n − 1 and np.var by n, so the two do not cancel. Use b₁ = Σ(x − x̄)(y − ȳ) / Σ(x − x̄)².",
    "wrong-t-df": "The t distribution has the wrong degrees of freedom. Each estimated "
    "coefficient, the intercept included, uses one up. Use n − p, which is n − 2 for a line.",
    "z-for-t": "The normal distribution (or 1.96, or 2) stands where t belongs. s only estimates "
    "σ, and t's heavier tails allow for that. Use t on n − p degrees of freedom, which is "
    "n − 2 for a line.",
    "flat-band": "The interval is ŷ ± t*·s. That ignores the uncertainty of the line itself, which "
    "grows away from x̄. Use ŷ ± t*·s·√(1 + 1/n + (x₀ − x̄)²/Sxx) for a new value, and leave out "
    "the first 1 for the mean.",
    "r-squared-swapped": "The observed and fitted values changed places in R². The total sum of "
    "squares is that of the observed y, so the order matters. Use R² = 1 − Σ(y − ŷ)² / Σ(y − ȳ)².",
    "variance-over-n": "The residual sum of squares was divided by n. The fit hugs its own data, "
    "so that underestimates σ². Use s² = RSS/(n − p), which is RSS/(n − 2) for a line.",
    "variance-over-n-minus-1": "The residual sum of squares was divided by n − 1. That allows for "
    "one estimate, a mean, but each coefficient uses up a degree of freedom. Use s² = RSS/(n − p), "
    "which is RSS/(n − 2) for a line, and the same n − p for t.",
    "intercept-se": "The intercept's standard error leaves out x̄², or does not square it. The "
    "intercept is the line's height at x = 0, and is less certain the farther that is from x̄. Use "
    "s·√(1/n + x̄²/Sxx).",
    "no-abs": "The p-value mishandles the sign of t. A two-sided test must ignore the sign, or it "
    "can give a probability above 1, and a one-sided test must keep it. Use p = 2·P(T > |t|) for "
    "two sides, P(T > t) for the alternative 'greater', and P(T < t) for 'less'.",
    "one-sided": "The p-value counts the wrong number of tails. In a two-sided test, an estimate "
    "as far away on the other side would be just as surprising, so use p = 2·P(T > |t|). Only a "
    "one-sided test counts one tail, on the side of its alternative.",
    "intervals-swapped": "The intervals for the mean and for a new value are confused. A new value "
    "has an error of its own, on top of the line's. Use ŷ ± t*·s·√(1 + 1/n + (x₀ − x̄)²/Sxx) for a "
    "new value, and leave out the first 1 for the mean.",
    "x-y-swapped": "x was regressed on y. That minimises horizontal misses, and gives a different "
    "line. Make y the response: b₁ = Sxy/Sxx.",
    "coefficients-swapped": "The slope and the intercept, or their standard errors, are in each "
    "other's place. The order varies: np.polyfit gives the slope first, R and statsmodels the "
    "intercept. In ŷ = b₀ + b₁x, b₀ is the intercept and b₁ the slope. Check which one "
    "you took, and return answers in the assignment's order.",
    "no-square-root": "A variance stands where a standard deviation belongs. It is in squared "
    "units, so it cannot be set against an estimate. Take the root: s = √(RSS/(n − p)), and "
    "SE(b₁) = √(s²/Sxx).",
    "r-for-r-squared": "The correlation, or the adjusted R², stands where R² belongs. Neither is "
    "the share of the variation that the model explains. Use R² = 1 − RSS/SST, which is r².",
    "wrong-level": "t* was taken at the wrong probability. The interval must leave half of "
    "1 − level in each tail. Use the quantile at (1 + level)/2, which is 0.975 for 95%.",
    "no-intercept": "The model has no intercept. That forces the line through the origin, and "
    "biases the slope. Add a column of ones (sm.add_constant), so that b₀ = ȳ − b₁x̄.",
    "variance-of-y": "The variance of y stands in place of s². It includes the variation that the "
    "model explains, and σ² is only the scatter around it. Use s² = Σ(y − ŷ)²/(n − p).",
    "density-for-tail": "The p-value uses the density at t. That is the height of the curve, and a "
    "probability is an area under it. Use p = 2·P(T > |t|), from sf, cdf or pt.",
    "log-base": "The logarithm has the wrong base. That rescales the variable, and the results "
    "with it. log is the natural logarithm, in R and numpy alike, and log10(x) = log(x)/log(10).",
    "wrong-null": "The test is of another null hypothesis than the one that was set. A model's "
    "summary tests each coefficient, and all the slopes together, against zero. Use "
    "t = (b − null value)/SE(b), and compare nested models by F = (drop in RSS / drop in df)/s².",
    "weights-ignored": "The model was fitted without its weights. That trusts every row equally, "
    "though some are more precise than others. Minimise Σw(y − ŷ)², with lm's weights or WLS.",
}
# For a quantity to which the usual words would give the wrong formula.
REWORDED = {
    ("no-square-root", "rmse"): "The square root was left out. A mean square is in squared units, "
    "so it cannot be set against y. Use RMSE = √(RSS/n).",
    ("no-square-root", "mse"): "A standard deviation stands where a variance belongs. The mean "
    "squared error is in squared units, so take no root. Use MSE = RSS/(n − p).",
    ("variance-over-n-minus-1", "rmse"): "The residual sum of squares was divided by n − 1. The "
    "RMSE is the root of a plain mean, and not a sample's standard deviation. Use √(RSS/n).",
    ("r-for-r-squared", "correlation"): "R², or its positive root, stands where the correlation "
    "belongs. Neither says which way the line slopes. Use r = Sxy/√(Sxx·Syy).",
    ("mixed-ddof", "correlation"): "The covariance and the standard deviations have different "
    "divisors. np.cov divides by n − 1 and np.std by n, so they do not cancel. Use "
    "r = Sxy/√(Sxx·Syy).",
}


def simple(model: Solved) -> bool:
    return model.is_simple


def has_slope(model: Solved) -> bool:
    return len(model.terms) > model.k


def has_intercept(model: Solved) -> bool:
    return model.k == 1 and has_slope(model)


def unequal_weights(model: Solved) -> bool:
    return bool(np.ptp(model.w) > 0)


def one_sided(model: Solved) -> bool:
    return model.hypothesis.is_one_sided


def overall_f(model: Solved) -> bool:
    return model.hypothesis.reduced is None


def f_is_t_squared(model: Solved) -> bool:
    return simple(model) and overall_f(model) and not model.hypothesis.null


def slip(id: str, applies: Callable[[Solved], bool] = lambda model: True, **rules: Rule) -> Slip:
    return Slip(id, rules, applies)


def other_base(sides: tuple[int, ...]) -> Slip:
    def formula(model: Solved) -> str:
        parts = model.formula.text.split("~")
        for i in sides:
            parts[i] = re.sub(r"\blog(10)?\(", lambda m: "log(" if m[1] else "log10(", parts[i])
        return "~".join(parts)

    return slip(
        "log-base",
        lambda model: formula(model) != model.formula.text,
        model=lambda w: w.model.refit(formula(w.model)),
    )


def origin(w: Working) -> Solved:
    model: Solved = w.model
    return model.refit(model.formula.text + " - 1")


def origin_fits(model: Solved) -> bool:
    """Without an intercept a factor gains a column, and the model is the same one."""
    return has_intercept(model) and len(model.refit(model.formula.text + " - 1").terms) < len(
        model.terms
    )


def unweighted(w: Working) -> Solved:
    return w.problem.model.unweighted


def zero(w: Working) -> float:
    return 0.0


def swap(*aspects: str) -> Slip:
    def other(name: str) -> Rule:  # a model without an intercept has none to offer
        return lambda w: w[name] if w[name].size else np.nan

    pairs = [(a + end, b + end) for end in aspects for a, b in (PAIR, PAIR[::-1])]
    return Slip("coefficients-swapped", {a: other(b) for a, b in pairs}, simple)


def step(name: str, power: int = 1) -> Rule:
    return lambda w: w[name] ** power


def divisor(id: str, lost: int) -> list[Slip]:
    """Whoever sets df = n − 1 for s² may well go on to use it for t. That is the same slip."""
    return [
        slip(id, mse=lambda w: w.sse / (w.n - lost)),
        slip(id, df_residual=lambda w: w.n - lost),
    ]


def mixed_ddof(power: int) -> Slip:
    def scaled(name: str) -> Rule:
        return lambda w: w[name] * (w.n / (w.n - 1)) ** power

    return slip("mixed-ddof", simple, slope=scaled("slope"), correlation=scaled("correlation"))


def sigma_behind_slope_se(w: Working) -> Any:
    per_sigma = w.model.per_sigma("std_errors")[w.model.k :][w.problem.chosen]
    return (w.slope_se / per_sigma)[-1:]


def smaller_tail(w: Working) -> Any:
    return np.array([w.tail(abs(t)) for t in w.slope_t.tolist()])


def normal(places: int) -> Slip:
    return slip(
        "z-for-t",
        t_df=lambda w: math.inf,
        critical=lambda w: round(t_critical(w.level, math.inf), places),
    )


def density(t: float, df: float) -> Any:
    if df == math.inf:
        return np.exp(-t * t / 2) / math.sqrt(2 * math.pi)
    return np.exp(-(df + 1) / 2 * np.log1p(t * t / df)) / np.sqrt(df) / special.beta(0.5, df / 2)


def other_limit(name: str) -> list[Slip]:
    """The second limit of an interval is as wrong as the first, in its width or in its centre."""
    lower, upper = f"{name}_lower", f"{name}_upper"
    return [
        Slip("", {upper: lambda w: 2 * w[CENTRES[name]] - w[lower]}),
        Slip("", {upper: lambda w: w[lower] + 2 * w.critical * w[f"{name}_se"]}),
    ]


def miscount(id: str, count: Callable[[int], int]) -> list[Slip]:
    """One count of degrees of freedom, worked out from n: used throughout, for s², or for t."""

    def is_positive(model: Solved) -> bool:
        return count(len(model.y)) > 0

    def df(w: Working) -> int:
        return count(len(w.model.y))

    return [
        slip(id, is_positive, df_residual=df),
        slip(id, is_positive, mse=lambda w: w.sse / df(w)),
        slip(id, is_positive, t_df=df),
    ]


# There are so many of these that one may fit by luck, so none is ever named. They only let the
# count that an answer shows be recognised when it comes again.
MISCOUNTS = [
    *(miscount(f"n - {lost}", partial(add, -lost)) for lost in [*range(31), -1, -2]),
    *(miscount(f"{fixed}", partial(lambda df, n: df, fixed)) for fixed in range(1, 31)),
]
PAIR = "slope", "intercept"
# In the order of the calculation, since each builds on those above it. The usual form of a mistake
# comes first. Entries without an id are other routes, which part ways only after a slip.
ALL = [
    *(other_base(sides) for sides in [(0, 1), (0,), (1,)]),
    slip("weights-ignored", unequal_weights, model=unweighted, full_model=unweighted),
    slip("x-y-swapped", simple, model=lambda w: w.model.reversed),
    slip("no-intercept", origin_fits, model=origin, intercept=zero, intercept_se=zero),
    slip("no-intercept", origin_fits, model=origin),
    slip(
        "no-intercept", origin_fits, model=origin, intercept=zero, df_residual=step("df_residual")
    ),
    *(
        slip(
            "no-intercept",
            origin_fits,
            slope=lambda w: origin(w).truth["coefficients"][w.problem.chosen],
            slopes=lambda w: origin(w).truth["coefficients"],
            intercept=zero,
            df_residual=df,
        )
        for df in (step("df_residual"), lambda w: w.df_residual + 1)
    ),
    slip("x-y-swapped", simple, slope=lambda w: w.model.reversed.truth["coefficients"][-1]),
    slip(
        "x-y-swapped",
        simple,
        slope=lambda w: w.model.reversed.truth["coefficients"][-1],
        intercept=lambda w: w.model.reversed.truth["coefficients"][0],
    ),
    *(mixed_ddof(power) for power in (1, -1)),
    slip("r-for-r-squared", correlation=step("correlation", 2)),
    slip("r-for-r-squared", correlation=lambda w: abs(w.correlation)),
    slip("", simple, slope=lambda w: w.correlation * np.sqrt(w.model.syy / w.model.sxx)),
    swap(""),
    slip("", sse=lambda w: w.model.sst - variation_of(w, w.fitted)),
    slip("", sse=lambda w: w.model.sst - w.model.w @ (w.model.y * (w.fitted - w.model.y.mean()))),
    slip("", sse=lambda w: variation_of(w, w.residuals)),
    slip("", sse=lambda w: w.model.sse),
    slip("", ssr=lambda w: variation_of(w, w.fitted)),
    slip("", simple, ssr=lambda w: w.slope * w.sxy),
    *divisor("variance-over-n", 0),
    *divisor("variance-over-n-minus-1", 1),
    slip("variance-over-n-minus-1", rmse=lambda w: np.sqrt(w.sse / (w.n - 1))),
    slip("variance-of-y", mse=lambda w: w.model.syy / (w.n - 1)),
    slip("variance-of-y", mse=lambda w: w.model.syy / w.n),
    slip("no-square-root", every_se=step("every_se", 2)),
    slip("no-square-root", sigma=step("sigma", 2)),
    slip("no-square-root", rmse=step("rmse", 2)),
    slip("no-square-root", mse=step("sigma"), sigma=step("sigma")),
    # Where s is not asked for, a standard error shows what the student took it to be.
    slip("", has_slope, sigma=sigma_behind_slope_se),
    slip("", sse=lambda w: w.sigma**2 * w.df_residual),
    swap("_se"),
    slip(
        "intercept-se",
        simple,
        intercept_se=lambda w: (
            w.sigma * np.sqrt(1 / w.n + w.model.x_mean[-1] / variation_of(w, w.model.x[-1]))
        ),
    ),
    slip("intercept-se", has_intercept, intercept_se=lambda w: w.sigma / np.sqrt(w.n)),
    slip("", r_squared=lambda w: variation_of(w, w.fitted) / w.model.sst),
    slip("", r_squared=lambda w: w.ssr / w.sst),
    slip("", simple, r_squared=step("correlation", 2)),
    slip("r-squared-swapped", r_squared=lambda w: 1 - w.sse / variation_of(w, w.fitted)),
    slip("r-for-r-squared", simple, r_squared=lambda w: np.sign(w.slope) * np.sqrt(w.r_squared)),
    slip("r-for-r-squared", r_squared=lambda w: np.sqrt(w.r_squared)),
    slip("r-for-r-squared", r_squared=step("adj_r_squared")),
    slip("wrong-null", lambda model: model.hypothesis.null != 0, null=zero),
    slip(
        "wrong-null",
        lambda model: not overall_f(model),
        explained=lambda w: (w.ssr, w.model.df_model),
    ),
    slip("", f_is_t_squared, f_statistic=step("slope_t", 2)),
    slip(
        "",
        overall_f,
        f_statistic=lambda w: w.df_residual / w.model.df_model / (1 / w.r_squared - 1),
    ),
    slip("wrong-t-df", t_df=lambda w: w.n - 1),
    slip("wrong-t-df", t_df=lambda w: w.n),
    slip("wrong-t-df", lambda model: len(model.terms) > 2, t_df=lambda w: w.n - 2),
    slip("wrong-level", level=lambda w: 2 * w.level - 1),
    slip("wrong-level", level=lambda w: 0.95),
    *(normal(places) for places in (15, 2, 3)),
    slip("z-for-t", critical=lambda w: 2.0 if w.level == 0.95 else w.critical),
    slip("", has_slope, critical=lambda w: ((w.slope - w.slope_lower) / w.slope_se)[-1:]),
    slip(
        "",
        lambda model: model.x_new is not None,
        critical=lambda w: ((w.predicted - w.mean_lower) / w.mean_se)[-1:],
    ),
    slip("no-abs", size=lambda w: lambda t: t),
    slip("no-abs", size=lambda w: lambda t: -t),
    slip("one-sided", sides=lambda w: 1),
    slip("no-abs", one_sided, slope_p=lambda w: 1 - w.slope_p),
    slip("no-abs", one_sided, slope_p=smaller_tail),
    slip("one-sided", one_sided, slope_p=lambda w: 2 * smaller_tail(w)),
    slip("one-sided", one_sided, slope_p=lambda w: 2 * w.slope_p),
    slip("density-for-tail", tail=lambda w: lambda t: density(t, w.t_df.item()), sides=lambda w: 1),
    slip("density-for-tail", tail=lambda w: lambda t: density(t, w.t_df.item())),
    slip("density-for-tail", tail=lambda w: lambda t: 1 - density(t, w.t_df.item())),
    slip("intervals-swapped", mean_se=step("prediction_se"), prediction_se=step("mean_se")),
    slip("flat-band", mean_se=step("sigma"), prediction_se=step("sigma")),
    slip(
        "no-square-root",
        se_fit=step("se_fit", 2),
        mean_se=step("mean_se", 2),
        prediction_se=step("prediction_se", 2),
    ),
    slip(  # the interval for the mean shows what the student took the line's uncertainty to be
        "",
        lambda model: model.x_new is not None,
        prediction_se=lambda w: np.hypot((w.predicted - w.mean_lower) / w.critical, w.sigma),
    ),
    swap("_t", "_p", "_lower", "_upper"),
    *(route for name in CENTRES for route in other_limit(name)),
]
SLIPS = [each for each in ALL if each.id]
ROUTES = [each for each in ALL if not each.id]
