"""Slips of a calculation by hand, which only `slr.check` looks for.

Many give a value that a right program also holds on its way, such as r, t or s. So they say much
about an answer that was typed under its name, and little about a number found in a program.
"""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from .mistakes import has_intercept, has_slope, overall_f, simple, slip, step, unequal_weights
from .working import CENTRES, Slip, Solved, Working

# What was done. Why it is wrong. The right formula. p counts the intercept.
HAND_MISTAKES = {
    "wrong-weights": "The weights were inverted, or their roots were used. A row counts for less "
    "the more it varies. Use w = 1/variance, and minimise Σw(y − ŷ)².",
    "reciprocal-slope": "This is 1 over the slope of x on y. That line minimises horizontal "
    "misses, so it is another line, and the two slopes multiply to R², not to 1. Use b₁ = Sxy/Sxx.",
    "ratio-inverted": "The ratio is upside down. A slope is in units of y for each unit of x, and "
    "t counts standard errors. Use b₁ = Sxy/Sxx, and t = b/SE(b).",
    "r-for-slope": "The correlation stands where the slope belongs. It has no units, and is the "
    "slope only if x and y have the same spread. Use b₁ = r·sd(y)/sd(x).",
    "wrong-units": "The change in x's units was left out, or made the wrong way. A smaller unit "
    "of x goes with a smaller change in y. Where x is multiplied by c, divide the slope by c.",
    "intercept-formula": "The intercept has the wrong sign for b₁x̄, or x̄ and ȳ in each other's "
    "place. The line passes through the two means, so ȳ = b₀ + b₁x̄. Use b₀ = ȳ − b₁x̄.",
    "group-coding": "The groups' coefficients are their means, or the wrong differences. The "
    "intercept is the first group's mean. For each other group, take its mean minus the first's.",
    "variance-over-n-minus-2": "The residual sum of squares was divided by n − 2. That is right "
    "only for a line, since each coefficient uses up a degree of freedom. Use s² = RSS/(n − p).",
    "s-left-out": "The standard errors leave out s. The predictors alone cannot say how noisy y "
    "is. Use the roots of the diagonal of s²(X′X)⁻¹, which for a line's slope is s/√Sxx.",
    "slope-se": "For the slope's standard error, s was divided by the wrong thing, or by nothing. "
    "Both more points and a wider spread of x steady the slope. Use s/√Sxx, with Sxx = Σ(x − x̄)².",
    "unexplained-share": "This is the share of the variation that the model leaves. R² is the "
    "share that it explains. Use R² = 1 − RSS/SST.",
    "percentage": "This is a percentage. R² is a share, from 0 to 1. Divide by 100.",
    "r-squared-df": "The degrees of freedom in R² are miscounted. RSS has n − p of them, and SST "
    "has n − 1. Use adjusted R² = 1 − (1 − R²)(n − 1)/(n − p), and for a line R² = F/(F + n − 2).",
    "f-formula": "F is t itself, or a ratio of plain sums of squares. It compares two variances, "
    "each a sum over its degrees of freedom. Use F = (SSR/(p − 1))/s², which for a line is t².",
    "no-t-star": "The interval reaches one standard error each way. That holds the truth in only "
    "about two samples of three. Use estimate ± t*·SE.",
    "limits-swapped": "The limits are in each other's place. t* is positive, though the quantile "
    "of the lower tail is not. Use lower = estimate − t*·SE, and upper = estimate + t*·SE.",
    "term-left-out": "The prediction leaves out a term. Every coefficient counts, those of dummies "
    "and interactions too. Multiply each by its column's value in the new row, and add them all.",
    "new-x-not-logged": "The new x went into the line as it stands. The line was fitted to log x. "
    "Use ŷ = b₀ + b₁·log x.",
    "log-undone": "This is in the units of y. The model's response is log y, and its predictions "
    "are checked on that scale. Give the value before you undo the log.",
}
MOST_TERMS = 8  # among which to look for one that a prediction leaves out
NUMBER = r"(\d+\.?\d*)"


def reweighted(power: float) -> Slip:
    def applies(model: Solved) -> bool:
        return unequal_weights(model) and not isinstance(model.inputs[1], str)

    @lru_cache(maxsize=8)  # one answer is compared with many workings
    def refit(model: Solved) -> Solved:
        data, weights, newdata, level, hypothesis = model.inputs
        # A Series keeps its index, by which it is paired with the rows.
        used = weights.astype(float) if hasattr(weights, "iloc") else np.array(weights, float)
        used[used > 0] **= power
        return Solved(model.formula.text, data, used, newdata, level, hypothesis)

    return slip("wrong-weights", applies, model=lambda w: refit(w.model))


def unit_of_x(model: Solved) -> float:
    """The c of a line's predictor I(c * x) or I(x * c), the 1/c of I(x / c), or else 1."""
    term = model.terms[-1].replace(" ", "") if simple(model) else ""
    if found := re.fullmatch(rf"I\((?:{NUMBER}\*[\w.]+|[\w.]+\*{NUMBER})\)", term):
        return float(found[1] or found[2])
    if found := re.fullmatch(rf"I\([\w.]+/{NUMBER}\)", term):
        return 1 / float(found[1])
    return 1.0


def rescaled(power: int) -> Slip:
    return slip(
        "wrong-units",
        lambda model: unit_of_x(model) != 1,
        slope=lambda w: w.slope * unit_of_x(w.model) ** power,
    )


def y_mean(w: Working) -> Any:
    return np.average(w.model.y, weights=w.model.w)


def is_groups(model: Solved) -> bool:
    """Whether the columns after the intercept are the dummies of one factor."""
    dummies = model.x[1:]
    return has_intercept(model) and bool(
        np.isin(dummies, (0, 1)).all() & (dummies.sum(0) <= 1).all()
    )


def predicts(model: Solved) -> bool:
    return model.x_new is not None


def without(terms: slice) -> Slip:
    return slip(
        "term-left-out",
        lambda model: predicts(model) and len(model.terms) > max(terms.start, 1),
        predicted=lambda w: (
            w.predicted - np.nan_to_num(w.coefficients[terms]) @ w.model.x_new[terms]
        ),
    )


def is_natural_log(side: str) -> bool:
    return bool(re.fullmatch(r"log\([\w.]+\)", side.strip()))


def se_at_raw_x(w: Working) -> Any:
    distance = np.exp(w.model.x_new[-1]) - w.model.x_mean[-1]
    return w.sigma * np.sqrt(1 / w.model.w.sum() + distance**2 / w.sxx)


def exponential(name: str) -> Any:
    return lambda w: np.exp(w[name])


def r_squared_from_f(lost: int) -> Slip:
    def r_squared(w: Working) -> Any:
        return w.f_statistic / (w.f_statistic + w.n - lost)

    return slip("r-squared-df", lambda m: simple(m) and overall_f(m), r_squared=r_squared)


# In the order of the calculation. These change a step that the rest are worked from.
EARLY = [
    *(reweighted(power) for power in (-1, 0.5, -0.5)),
    slip("reciprocal-slope", simple, slope=step("reversed_slope", -1)),
    slip("ratio-inverted", simple, slope=step("slope", -1)),
    slip("r-for-slope", simple, slope=step("correlation")),
    *(rescaled(power) for power in (1, 2)),
    slip("intercept-formula", simple, intercept=lambda w: 2 * y_mean(w) - w.intercept),
    slip("intercept-formula", simple, intercept=lambda w: w.model.x_mean[-1] - w.slope * y_mean(w)),
    *(
        slip("group-coding", is_groups, slope=rule, intercept=step("intercept"))
        for rule in (
            lambda w: (w.intercept + w.slopes)[w.problem.chosen],
            lambda w: -w.slope,
            lambda w: np.diff(w.slopes, prepend=0)[w.problem.chosen],
        )
    ),
    slip("variance-over-n-minus-2", lambda m: len(m.terms) > 2, mse=lambda w: w.sse / (w.n - 2)),
    slip("s-left-out", every_se=lambda w: w.every_se / w.sigma),
    slip("slope-se", simple, slope_se=lambda w: w.sigma / np.sqrt(w.n)),
    slip("slope-se", simple, slope_se=lambda w: w.sigma / w.sxx),
    slip("slope-se", simple, slope_se=lambda w: w.slope_se * np.sqrt(w.n - 1)),  # over sd(x)
    slip("slope-se", simple, slope_se=step("sigma")),
    slip("unexplained-share", has_slope, r_squared=lambda w: 1 - w.r_squared),
    *(r_squared_from_f(lost) for lost in (0, 1)),
    slip("r-squared-df", adj_r_squared=lambda w: 1 - (1 - w.r_squared) * w.n / w.df_residual),
    slip("r-squared-df", adj_r_squared=lambda w: 1 - (1 - w.r_squared) * w.df_residual / (w.n - 1)),
    slip("ratio-inverted", has_slope, slope_t=step("slope_t", -1)),
    slip("f-formula", simple, f_statistic=lambda w: np.sqrt(w.f_statistic)),
    slip("f-formula", overall_f, f_statistic=lambda w: w.ssr / w.sse),
    *(without(slice(j, j + 1)) for j in range(MOST_TERMS)),
    *(without(slice(j, None)) for j in range(2, MOST_TERMS)),
    slip(
        "new-x-not-logged",
        lambda model: predicts(model) and simple(model) and is_natural_log(model.terms[-1]),
        predicted=lambda w: w.intercept + w.slope * np.exp(w.model.x_new[-1]),
        se_fit=se_at_raw_x,
    ),
]
LIMITS = [f"{name}_{end}" for name in CENTRES for end in ("lower", "upper")]
PREDICTIONS = ["predicted", *(name for name in LIMITS if name.startswith(("mean", "prediction")))]
# These are done last, to a value that may hold other slips.
LATE = [
    slip(
        "percentage",
        r_squared=lambda w: 100 * w.r_squared,
        adj_r_squared=lambda w: 100 * w.adj_r_squared,
    ),
    slip("no-t-star", critical=lambda w: 1.0),
    slip("limits-swapped", critical=lambda w: -w.critical),
    slip(
        "log-undone",
        lambda model: predicts(model) and is_natural_log(model.formula.text.partition("~")[0]),
        **{name: exponential(name) for name in PREDICTIONS},
    ),
]
# A slip sees only those of a lower order, so the early ones go ahead of all the grader's.
HAND_SLIPS = [replace(each, order=i - len(EARLY)) for i, each in enumerate(EARLY)] + LATE
