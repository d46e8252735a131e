"""What each mistake does to the calculation, and the other routes through it that are right."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..distributions import t_critical, t_density
from .mistakes import MISTAKES
from .working import CENTRES, Change, Rule, Slip, Solved, Working, variation_of

PAIR = "slope", "intercept"
PREDICTIONS = "predicted", "mean_lower", "mean_upper", "prediction_lower", "prediction_upper"
MOST_TERMS = 8  # among which to look for one that a prediction leaves out
NUMBER = r"(\d+\.?\d*)"


def simple(model: Solved) -> bool:
    return model.is_simple


def has_slope(model: Solved) -> bool:
    return len(model.terms) > model.k


def has_intercept(model: Solved) -> bool:
    return model.k == 1 and has_slope(model)


def origin_fits(model: Solved) -> bool:
    """Without an intercept a factor gains a column, and the model is the same one."""
    return has_intercept(model) and len(model.refit(origin).terms) < len(model.terms)


def is_groups(model: Solved) -> bool:
    """Whether the columns after the intercept are the dummies of one factor."""
    dummies = model.x[1:]
    is_one_hot = np.isin(dummies, (0, 1)).all() and (dummies.sum(0) <= 1).all()
    return has_intercept(model) and bool(is_one_hot)


def unequal_weights(model: Solved) -> bool:
    return bool(np.ptp(model.w) > 0)


def one_sided(model: Solved) -> bool:
    return model.hypothesis.is_one_sided


def overall_f(model: Solved) -> bool:
    return model.hypothesis.reduced is None


def f_of_line(model: Solved) -> bool:
    return simple(model) and overall_f(model)


def predicts(model: Solved) -> bool:
    return model.x_new is not None


def is_natural_log(side: str) -> bool:
    return bool(re.fullmatch(r"log\([\w.]+\)", side.strip()))


def unit_of_x(model: Solved) -> float:
    """The c of a line's predictor I(c * x) or I(x * c), the 1/c of I(x / c), or else 1."""
    term = model.terms[-1].replace(" ", "") if simple(model) else ""
    if found := re.fullmatch(rf"I\((?:{NUMBER}\*[\w.]+|[\w.]+\*{NUMBER})\)", term):
        return float(found[1] or found[2])
    if found := re.fullmatch(rf"I\([\w.]+/{NUMBER}\)", term):
        return 1 / float(found[1])
    return 1.0


def origin(model: Solved) -> dict[str, Any]:
    return {"formula": model.formula.text + " - 1"}


def unweighted(model: Solved) -> dict[str, Any]:
    return {"weights": None}


def x_on_y(model: Solved) -> dict[str, Any]:
    """It predicts at the same number as before."""
    new = None if model.x_new is None else {"x": model.x_new[-1]}
    rows = {"data": {"x": model.y, "y": model.x[-1]}, "weights": model.w, "subset": None}
    return {"formula": "y ~ x" if model.k else "y ~ x - 1", "newdata": new, **rows}


def refitted(change: Change, model: str = "model") -> Rule:
    return lambda w: w[model].refit(change)


def coefficients_of(change: Change, which: int | slice) -> Rule:
    return lambda w: w.model.refit(change).truth["coefficients"][which]


def other_base(sides: tuple[int, ...]) -> Slip:
    def change(model: Solved) -> dict[str, Any]:
        parts = model.formula.text.split("~")
        for i in sides:
            parts[i] = re.sub(r"\blog(10)?\(", lambda m: "log(" if m[1] else "log10(", parts[i])
        return {"formula": "~".join(parts)}

    def applies(model: Solved) -> bool:
        return bool(change(model)["formula"] != model.formula.text)

    return Slip("log-base", applies, model=refitted(change))


def reweighted(power: float) -> Slip:
    def change(model: Solved) -> dict[str, Any]:
        weights = model.problem.weights  # a Series keeps its index, which pairs it with the rows
        used = weights.astype(float) if hasattr(weights, "iloc") else np.array(weights, float)
        used[used > 0] **= power
        return {"weights": used}

    def applies(model: Solved) -> bool:
        return unequal_weights(model) and not isinstance(model.problem.weights, str)

    return Slip("wrong-weights", applies, model=refitted(change))


def step(name: str, power: int = 1) -> Rule:
    return lambda w: w[name] ** power


def zero(w: Working) -> float:
    return 0.0


def rescaled(power: int) -> Rule:
    return lambda w: w.slope * unit_of_x(w.model) ** power


def mixed_ddof(power: int) -> Slip:
    def scaled(name: str) -> Rule:
        return lambda w: w[name] * (w.n / (w.n - 1)) ** power

    return Slip("mixed-ddof", simple, slope=scaled("slope"), correlation=scaled("correlation"))


def swap(*aspects: str) -> Slip:
    def other(name: str) -> Rule:  # a model without an intercept has none to offer
        return lambda w: w[name] if w[name].size else np.nan

    rules = {a + end: other(b + end) for end in aspects for a, b in (PAIR, PAIR[::-1])}
    return Slip("coefficients-swapped", simple, **rules)


def sigma_behind_slope_se(w: Working) -> Any:
    per_sigma = w.model.per_sigma("std_errors")[w.model.k :][w.problem.chosen]
    return (w.slope_se / per_sigma)[-1:]


def smaller_tail(w: Working) -> Any:
    return np.array([w.tail(abs(t)) for t in w.slope_t.tolist()])


def normal(places: int) -> Slip:
    return Slip(
        "z-for-t",
        t_df=lambda w: math.inf,
        critical=lambda w: round(t_critical(w.level, math.inf), places),
    )


def density(w: Working) -> Callable[[float], Any]:
    return lambda t: t_density(t, w.t_df.item()) if w.t_df > 0 else np.nan


def without(terms: slice) -> Slip:
    def predicted(w: Working) -> Any:
        b = np.nan_to_num(w.coefficients[-len(w.model.terms) :])  # less an intercept of 0, if any
        return w.predicted - b[terms] @ w.model.x_new[terms]

    def applies(model: Solved) -> bool:
        return predicts(model) and len(model.terms) > max(terms.start, 1)

    return Slip("term-left-out", applies, predicted=predicted)


def se_at_raw_x(w: Working) -> Any:
    distance = np.exp(w.model.x_new[-1]) - w.model.x_mean[-1]
    return w.sigma * np.sqrt(1 / w.model.w.sum() + distance**2 / w.sxx)


def exponential(name: str) -> Rule:
    return lambda w: np.exp(w[name])


def other_limit(name: str) -> list[Slip]:
    """The second limit of an interval is as wrong as the first, in its width or in its centre."""
    lower, upper = f"{name}_lower", f"{name}_upper"
    return [
        Slip("", **{upper: lambda w: 2 * w[CENTRES[name]] - w[lower]}),
        Slip("", **{upper: lambda w: w[lower] + 2 * w.critical * w[f"{name}_se"]}),
    ]


def miscount(per_row: int, constant: int) -> list[Slip]:
    """A count of degrees of freedom, such as n − 4 or just 2: used throughout, for s², or for t."""

    def count(model: Solved) -> int:
        return per_row * len(model.y) + constant

    def is_positive(model: Solved) -> bool:
        return count(model) > 0

    return [
        Slip("miscount", is_positive, df_residual=lambda w: count(w.model)),
        Slip("miscount", is_positive, mse=lambda w: w.sse / count(w.model)),
        Slip("miscount", is_positive, t_df=lambda w: count(w.model)),
    ]


# There are so many of these that one may fit by luck, so none is ever named. They only let the
# count that an answer shows be recognised when it comes again.
MISCOUNTS = [miscount(1, -lost) for lost in [*range(31), -1, -2]]
MISCOUNTS += [miscount(0, fixed) for fixed in range(1, 31)]
# In the order of the calculation, since each builds on those above it. The usual form of a mistake
# comes first. Entries without an id are other routes, which part ways only after a slip.
ALL = [
    # The model
    *(other_base(sides) for sides in [(0, 1), (0,), (1,)]),
    *(reweighted(power) for power in (-1, 0.5, -0.5)),
    Slip(
        "weights-ignored",
        unequal_weights,
        model=refitted(unweighted),
        full_model=refitted(unweighted, "full_model"),
    ),
    Slip("x-y-swapped", simple, model=refitted(x_on_y)),
    *(
        Slip("no-intercept", origin_fits, model=refitted(origin), **rest)
        for rest in (
            {"intercept": zero, "intercept_se": zero},
            {},
            {"intercept": zero, "df_residual": step("df_residual")},
        )
    ),
    # The coefficients
    *(
        Slip(
            "no-intercept",
            origin_fits,
            slope=lambda w: w.model.refit(origin).truth["coefficients"][w.problem.chosen],
            slopes=coefficients_of(origin, slice(None)),
            intercept=zero,
            df_residual=df,
        )
        for df in (step("df_residual"), lambda w: w.df_residual + 1)
    ),
    Slip("x-y-swapped", simple, slope=coefficients_of(x_on_y, -1)),
    Slip(
        "x-y-swapped",
        simple,
        slope=coefficients_of(x_on_y, -1),
        intercept=coefficients_of(x_on_y, 0),
    ),
    Slip("reciprocal-slope", simple, slope=step("reversed_slope", -1)),
    Slip("ratio-inverted", simple, slope=step("slope", -1)),
    Slip("r-for-slope", simple, slope=step("correlation")),
    *(Slip("wrong-units", lambda m: unit_of_x(m) != 1, slope=rescaled(power)) for power in (1, 2)),
    *(mixed_ddof(power) for power in (1, -1)),
    Slip("r-for-r-squared", correlation=step("correlation", 2)),
    Slip("r-for-r-squared", correlation=lambda w: abs(w.correlation)),
    Slip("", simple, slope=lambda w: w.correlation * np.sqrt(w.model.syy / w.model.sxx)),
    Slip("intercept-formula", simple, intercept=lambda w: 2 * w.model.y_mean - w.intercept),
    Slip(
        "intercept-formula",
        simple,
        intercept=lambda w: w.model.x_mean[-1] - w.slope * w.model.y_mean,
    ),
    *(
        Slip("group-coding", is_groups, slope=rule, intercept=step("intercept"))
        for rule in (
            lambda w: (w.intercept.sum() + w.slopes)[w.problem.chosen],
            lambda w: -w.slope,
            lambda w: np.diff(w.slopes, prepend=0)[w.problem.chosen],
        )
    ),
    swap(""),
    # The scatter and the standard errors
    Slip("", sse=lambda w: w.model.sst - variation_of(w, w.fitted)),
    Slip("", sse=lambda w: w.model.sst - w.model.w @ (w.model.y * (w.fitted - w.model.y.mean()))),
    Slip("", sse=lambda w: variation_of(w, w.residuals)),
    Slip("", sse=lambda w: w.model.sse),
    Slip("", ssr=lambda w: variation_of(w, w.fitted)),
    Slip("", simple, ssr=lambda w: w.slope * w.sxy),
    Slip("variance-over-n", mse=lambda w: w.sse / w.n),
    Slip("variance-over-n", df_residual=step("n")),  # the same count for t is the same slip
    Slip("variance-over-n-minus-1", mse=lambda w: w.sse / (w.n - 1)),
    Slip("variance-over-n-minus-1", df_residual=lambda w: w.n - 1),
    Slip("variance-over-n-minus-1", rmse=lambda w: np.sqrt(w.sse / (w.n - 1))),
    Slip("variance-over-n-minus-2", lambda m: len(m.terms) > 2, mse=lambda w: w.sse / (w.n - 2)),
    Slip("variance-of-y", mse=lambda w: w.model.syy / (w.n - 1)),
    Slip("variance-of-y", mse=lambda w: w.model.syy / w.n),
    Slip("s-left-out", every_se=lambda w: w.every_se / w.sigma),
    Slip("no-square-root", every_se=step("every_se", 2)),
    Slip("no-square-root", sigma=step("sigma", 2)),
    Slip("no-square-root", rmse=step("rmse", 2)),
    Slip("no-square-root", mse=step("sigma"), sigma=step("sigma")),
    Slip("slope-se", simple, slope_se=lambda w: w.sigma / np.sqrt(w.n)),
    Slip("slope-se", simple, slope_se=lambda w: w.sigma / w.sxx),
    Slip("slope-se", simple, slope_se=lambda w: w.slope_se * np.sqrt(w.n - 1)),  # over sd(x)
    Slip("slope-se", simple, slope_se=step("sigma")),
    # Where s is not asked for, a standard error shows what the student took it to be.
    Slip("", has_slope, sigma=sigma_behind_slope_se),
    Slip("", sse=lambda w: w.sigma**2 * w.df_residual),
    swap("_se"),
    Slip(
        "intercept-se",
        simple,
        intercept_se=lambda w: (
            w.sigma * np.sqrt(1 / w.n + w.model.x_mean[-1] / variation_of(w, w.model.x[-1]))
        ),
    ),
    Slip("intercept-se", has_intercept, intercept_se=lambda w: w.sigma / np.sqrt(w.n)),
    # R²
    Slip("", r_squared=lambda w: variation_of(w, w.fitted) / w.model.sst),
    Slip("", r_squared=lambda w: w.ssr / w.sst),
    Slip("", simple, r_squared=step("correlation", 2)),
    Slip("r-squared-swapped", r_squared=lambda w: 1 - w.sse / variation_of(w, w.fitted)),
    Slip("unexplained-share", has_slope, r_squared=lambda w: 1 - w.r_squared),
    Slip("r-squared-df", f_of_line, r_squared=lambda w: 1 / (1 + w.n / w.f_statistic)),
    Slip("r-squared-df", f_of_line, r_squared=lambda w: 1 / (1 + (w.n - 1) / w.f_statistic)),
    Slip("r-squared-df", adj_r_squared=lambda w: 1 - (1 - w.r_squared) * w.n / w.df_residual),
    Slip("r-squared-df", adj_r_squared=lambda w: 1 - (1 - w.r_squared) * w.df_residual / (w.n - 1)),
    Slip("r-for-r-squared", simple, r_squared=lambda w: np.sign(w.slope) * np.sqrt(w.r_squared)),
    Slip("r-for-r-squared", r_squared=lambda w: np.sqrt(w.r_squared)),
    Slip("r-for-r-squared", r_squared=step("adj_r_squared")),
    # t and F
    Slip("wrong-null", lambda m: m.hypothesis.null != 0, null=zero),
    Slip("wrong-null", lambda m: not overall_f(m), explained=lambda w: (w.ssr, w.model.df_model)),
    Slip("ratio-inverted", has_slope, slope_t=step("slope_t", -1)),
    Slip("", lambda m: f_of_line(m) and not m.hypothesis.null, f_statistic=step("slope_t", 2)),
    Slip(
        "",
        overall_f,
        f_statistic=lambda w: w.df_residual / w.model.df_model / (1 / w.r_squared - 1),
    ),
    Slip("f-formula", simple, f_statistic=lambda w: np.sqrt(w.f_statistic)),
    Slip("f-formula", overall_f, f_statistic=lambda w: w.ssr / w.sse),
    # t* and p-values
    Slip("wrong-t-df", t_df=lambda w: w.n - 1),
    Slip("wrong-t-df", t_df=step("n")),
    Slip("wrong-t-df", lambda m: len(m.terms) > 2, t_df=lambda w: w.n - 2),
    Slip("wrong-level", level=lambda w: 2 * w.level - 1),
    Slip("wrong-level", level=lambda w: 0.95),
    *(normal(places) for places in (15, 2, 3)),
    Slip("z-for-t", critical=lambda w: 2.0 if w.level == 0.95 else w.critical),
    Slip("no-t-star", critical=lambda w: 1.0),
    Slip("limits-swapped", critical=lambda w: -w.critical),
    Slip("", has_slope, critical=lambda w: ((w.slope - w.slope_lower) / w.slope_se)[-1:]),
    Slip("", predicts, critical=lambda w: ((w.predicted - w.mean_lower) / w.mean_se)[-1:]),
    Slip("no-abs", size=lambda w: lambda t: t),
    Slip("no-abs", size=lambda w: lambda t: -t),
    Slip("one-sided", sides=lambda w: 1),
    Slip("no-abs", one_sided, slope_p=lambda w: 1 - w.slope_p),
    Slip("no-abs", one_sided, slope_p=smaller_tail),
    Slip("one-sided", one_sided, slope_p=lambda w: 2 * smaller_tail(w)),
    Slip("one-sided", one_sided, slope_p=lambda w: 2 * w.slope_p),
    Slip("density-for-tail", tail=density, sides=lambda w: 1),
    Slip("density-for-tail", tail=density),
    Slip("density-for-tail", tail=lambda w: lambda t: 1 - density(w)(t)),
    # Predictions
    *(without(slice(j, j + 1)) for j in range(MOST_TERMS)),
    *(without(slice(j, None)) for j in range(2, MOST_TERMS)),
    Slip(
        "new-x-not-logged",
        lambda m: predicts(m) and simple(m) and is_natural_log(m.terms[-1]),
        predicted=lambda w: w.intercept.sum() + w.slope * np.exp(w.model.x_new[-1]),
        se_fit=se_at_raw_x,
    ),
    Slip("intervals-swapped", mean_se=step("prediction_se"), prediction_se=step("mean_se")),
    Slip("flat-band", mean_se=step("sigma"), prediction_se=step("sigma")),
    Slip("no-square-root", **{se: step(se, 2) for se in ("se_fit", "mean_se", "prediction_se")}),
    Slip(  # the interval for the mean shows what the student took the line's uncertainty to be
        "",
        predicts,
        prediction_se=lambda w: np.hypot((w.predicted - w.mean_lower) / w.critical, w.sigma),
    ),
    # Writing the answers down
    swap("_t", "_p", "_lower", "_upper"),
    *(route for name in CENTRES for route in other_limit(name)),
    Slip(
        "percentage",
        r_squared=lambda w: 100 * w.r_squared,
        adj_r_squared=lambda w: 100 * w.adj_r_squared,
    ),
    Slip(
        "log-undone",
        lambda m: predicts(m) and is_natural_log(m.formula.text.partition("~")[0]),
        **{name: exponential(name) for name in PREDICTIONS},
    ),
]
ROUTES = [slip for slip in ALL if not slip.id]
EVERY_SLIP = [slip for slip in ALL if slip.id]
SLIPS = [slip for slip in ALL if slip.id in MISTAKES]  # those that the grader looks for
