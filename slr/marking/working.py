"""A student's working: the calculation in small steps, any of which can be done wrongly.

Each step starts from slr's own fit, and says only how it depends on the steps before it. So a
wrong s, or the student's own wrong slope, can be put in, and carried to every later number.
"""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from ..base.arithmetic import Array as Array
from ..base.errors import InputError
from ..distributions import f_tail, t_critical, t_tail
from ..least_squares import adjusted_r_squared, f_statistic
from ..linear.lm import lm, weighted_residuals
from ..reference.quantities import OF_ONE_PREDICTOR, PER_NEW_ROW, QUANTITIES, VECTORS
from ..reference.report import report
from .hypotheses import Hypothesis, extra_sum_of_squares

Rule = Callable[["Working"], Any]
Change = Callable[["Solved"], dict[str, Any]]  # gives the inputs in which another model differs


class Solved:
    """A problem's fit, with the parts of it that the steps need."""

    def __init__(self, problem: "Problem") -> None:
        self.problem: Problem = problem
        self.hypothesis = problem.hypothesis
        self.fit = fit = lm(problem.formula, problem.data, problem.weights, problem.subset)
        self.formula, self.terms = fit.design.formula, list(fit.names)
        reported = report(fit, problem.newdata, problem.level)
        self.truth = {k: np.array(reported[k], float).ravel() for k in QUANTITIES if k in reported}
        self.k = int(self.formula.intercept)  # where the slopes start among the coefficients
        self.is_simple = self.k == 1 and len(self.terms) == 2
        w = np.ones(fit.n) if fit.design.weights is None else fit.design.weights
        self.x, self.y, self.w = fit.design.columns()[:, w > 0], fit.design.y[w > 0], w[w > 0]
        self.x_mean = np.average(self.x, axis=1, weights=self.w)
        self.y_mean = np.average(self.y, weights=self.w)
        self.x_new = None if problem.newdata is None else fit.design.new_columns(problem.newdata)[0]
        root_ssr, self.df_model = fit.explained()
        self.sse = float(np.sum(weighted_residuals(fit) ** 2))
        self.sst = float(root_ssr) ** 2 + self.sse
        dx = (self.x - self.x_mean[:, None])[self.k :]
        dy = self.y - self.y_mean
        self.sxx, self.sxy, self.syy = dx**2 @ self.w, (dx * dy) @ self.w, dy**2 @ self.w
        self.refits: dict[Change, Solved] = {}

    def refit(self, change: Change) -> "Solved":
        """Another model, in which the chosen coefficient may have another name."""
        if change not in self.refits:
            hypothesis = replace(self.hypothesis, coefficient=None)
            self.refits[change] = replace(self.problem, hypothesis=hypothesis, **change(self)).model
        return self.refits[change]

    @cached_property
    def extra(self) -> tuple[float, int]:
        problem, reduced = self.problem, str(self.hypothesis.reduced)
        return extra_sum_of_squares(self.fit, reduced, problem.data, problem.weights)

    def per_sigma(self, name: str) -> Array:
        """A standard error for s = 1. A perfect fit has none but zero."""
        return np.asarray(self.truth[name] / (self.fit.sigma or 1.0))


class Slip:
    """Other rules for some steps. Each is handed the working as it stood before this slip."""

    orders = count()

    def __init__(
        self, id: str, applies: Callable[[Solved], bool] = lambda model: True, /, **rules: Rule
    ) -> None:
        self.id = id  # empty for a route that is not wrong, only different
        self.applies, self.rules, self.order = applies, rules, next(self.orders)


Account = tuple[Slip, ...]


def variation_of(w: "Working", values: Array) -> float:
    """The sum of squares about the mean."""
    return np.float64(w.model.w @ (values - np.average(values, weights=w.model.w)) ** 2)


def shift(w: "Working") -> Array:
    """How far the coefficients are from the fit's own."""
    used = np.concatenate([w.intercept[: w.model.k], w.slopes])
    return np.asarray(np.nan_to_num(used - w.model.truth["coefficients"]))


def intercept(w: "Working") -> Array:
    """ȳ − b₁x̄, so it moves when the slope does."""
    b, k = w.model.truth["coefficients"], w.model.k
    return np.asarray(b[:k] + w.model.x_mean[k:] @ np.nan_to_num(b[k:] - w.slopes))


def slope(w: "Working") -> Array:
    """Sxy/Sxx for a line, so it moves when they do."""
    model = w.model
    b = model.truth["coefficients"][model.k :][w.problem.chosen]
    if model.is_simple and w.own.keys() & {"sxx", "sxy"}:
        return np.asarray(b + (w.sxy / w.sxx - model.sxy / model.sxx))
    return np.asarray(b)


def standard_errors(w: "Working", name: str, of_mean: Any) -> Array:
    """s·√(1/n + …/Sxx) for a line, in which the student may have used an Sxx of their own.

    `of_mean` is 1 for each value that has the term 1/n, and 0 for the slope, which does not.
    """
    per_sigma = w.model.per_sigma(name)
    if w.model.is_simple and "sxx" in w.own:
        first = np.divide(of_mean, w.model.w.sum())
        per_sigma = np.sqrt(first + (per_sigma**2 - first) * w.model.sxx / w.sxx)
    return np.asarray(w.sigma * per_sigma)


def with_slope(w: "Working", values: Array, chosen: Array) -> Array:
    """A value for each coefficient after the intercept, with the chosen one's put in its place."""
    slopes = values[w.model.k :].copy()
    slopes[w.problem.chosen] = chosen
    return slopes


def two_sided(w: "Working", t_values: Array) -> list[float]:
    return [w.sides * w.tail(w.size(t)) for t in t_values.tolist()]


def slope_p(w: "Working") -> list[float]:
    if not w.model.hypothesis.is_one_sided:
        return two_sided(w, w.slope_t)
    direction = 1 if w.model.hypothesis.alternative == "greater" else -1
    return [w.tail(direction * t) for t in w.slope_t.tolist()]


def explained(w: "Working") -> tuple[Any, int]:
    """The sum of squares that the F test tests, and its degrees of freedom."""
    if w.model.hypothesis.reduced is None:
        return w.ssr, w.model.df_model
    extra, df = w.full_model.extra
    return extra + (w.full_model.sse - w.sse), df


# "slopes" are all the coefficients after the intercept. "slope" is the same, unless one is chosen.
STEPS: dict[str, Rule] = {
    "model": lambda w: w.problem.model,
    "level": lambda w: w.problem.level,
    "sxx": lambda w: w.model.sxx[w.problem.chosen],
    "sxy": lambda w: w.model.sxy[w.problem.chosen],
    "sst": lambda w: w.model.sst,
    "correlation": lambda w: w.sxy / np.sqrt(w.sxx * w.model.syy * (w.sst / w.model.sst)),
    "slope": slope,
    "reversed_slope": lambda w: w.sxy / w.model.syy,  # of x on y
    "slopes": lambda w: with_slope(w, w.model.truth["coefficients"], w.slope),
    "intercept": intercept,
    "fitted": lambda w: w.model.truth["fitted"] + shift(w) @ w.model.x,
    "residuals": lambda w: w.model.truth["residuals"] - (w.fitted - w.model.truth["fitted"]),
    "sse": lambda w: w.model.w @ w.residuals**2,
    "ssr": lambda w: w.sst - w.sse,
    "mse": lambda w: w.sse / w.df_residual,
    "sigma": lambda w: np.sqrt(w.mse),
    "rmse": lambda w: np.sqrt(w.sse / w.n),
    "every_se": lambda w: standard_errors(w, "std_errors", of_mean=[1, 0]),
    "slope_se": lambda w: w.every_se[w.model.k :][w.problem.chosen],
    "slopes_se": lambda w: with_slope(w, w.every_se, w.slope_se),
    "intercept_se": lambda w: w.every_se[: w.model.k],
    "null": lambda w: w.model.hypothesis.null,
    "slope_t": lambda w: (w.slope - w.null) / w.slope_se,
    "slope_p": slope_p,
    "r_squared": lambda w: 1 - w.sse / w.sst,
    "adj_r_squared": lambda w: adjusted_r_squared(w.r_squared, w.n - w.model.k, w.df_residual),
    "full_model": lambda w: w.problem.model,  # most slips' models do not contain the reduced one
    "explained": explained,
    "f_statistic": lambda w: f_statistic(w.explained[0], w.explained[1], w.sigma**2),
    "f_p_value": lambda w: f_tail(abs(w.f_statistic.item()), w.explained[1], w.t_df.item()),
    "t_df": lambda w: w.df_residual,
    "size": lambda w: abs,
    "tail": lambda w: lambda t: t_tail(t, w.t_df.item()),
    "sides": lambda w: 2,
    "critical": lambda w: t_critical(w.level, w.t_df.item()),
    "predicted": lambda w: w.model.truth["predicted"] + shift(w) @ w.model.x_new,
    "se_fit": lambda w: standard_errors(w, "se_fit", of_mean=1),
    "mean_se": lambda w: w.se_fit,
    "prediction_se": lambda w: np.hypot(w.se_fit, w.sigma),
    "rstandard": lambda w: w.model.truth["rstandard"] * w.model.fit.sigma / w.sigma,
    "cooks_distance": lambda w: (
        w.model.truth["cooks_distance"] * (w.model.fit.sigma / w.sigma) ** 2
    ),
}
CENTRES = {"slope": "slope", "intercept": "intercept", "mean": "predicted"}
CENTRES |= {"prediction": "predicted", "slopes": "slopes"}


def interval_steps(name: str) -> dict[str, Rule]:
    """`simple.interval`, with t* as a step of its own, since a student may use 2 or 1.96."""
    return {
        f"{name}_lower": lambda w: w[CENTRES[name]] - w.critical * w[f"{name}_se"],
        f"{name}_upper": lambda w: w[CENTRES[name]] + w.critical * w[f"{name}_se"],
    }


def t_steps(name: str) -> dict[str, Rule]:
    return {
        f"{name}_t": lambda w: w[name] / w[f"{name}_se"],
        f"{name}_p": lambda w: two_sided(w, w[f"{name}_t"]),
    }


def vector_step(aspect: str) -> Rule:
    return lambda w: np.concatenate([w["intercept" + aspect], w[w.problem.rest + aspect]])


STEPS |= t_steps("slopes") | t_steps("intercept")
STEPS |= {step: rule for name in CENTRES for step, rule in interval_steps(name).items()}
STEPS |= {vector: vector_step(aspect) for aspect, vector in VECTORS.items()}


class Working:
    """The steps, with some slips made, and some values taken from the student."""

    def __init__(self, problem: "Problem", slips: Account, own: Mapping[str, Array]) -> None:
        self.problem: Problem = problem
        self.slips, self.own = slips, own
        self.known: dict[str, Any] = dict(own)
        for aspect, vector in VECTORS.items():
            if vector in own:
                parts = np.split(own[vector], [problem.model.k])
                self.known |= dict(zip(("intercept" + aspect, problem.rest + aspect), parts))
                if aspect not in ("_t", "_p") or problem.model.hypothesis.is_usual_t_test:
                    self.known["slope" + aspect] = parts[1][problem.chosen]

    def __getitem__(self, step: str) -> Any:
        if step in self.known:
            return self.known[step]
        rule, working = STEPS.get(step, lambda w: w.model.truth[step]), self
        for i, slip in enumerate(self.slips):
            if step in slip.rules:
                rule, working = slip.rules[step], self.problem.working(self.slips[:i], self.own)
        with np.errstate(all="ignore"):
            value = rule(working)
        if step in QUANTITIES or step == "t_df":
            value = np.array(value, float, ndmin=1)
        if step not in ("fitted", "residuals"):  # there may be thousands of workings
            self.known[step] = value
        return value

    def __getattr__(self, step: str) -> Any:
        return self[step]


@dataclass(eq=False)
class Problem:
    """A model and its data."""

    formula: str
    data: Any
    weights: Any = None
    newdata: Any = None
    level: float = 0.95
    hypothesis: Hypothesis = Hypothesis()
    subset: str | None = None

    def __post_init__(self) -> None:
        self.model: Solved = Solved(self)
        self.chosen: slice = self.hypothesis.chosen(self.model.terms[self.model.k :])
        # The steps that follow the intercept's in a vector such as `t_values`.
        is_singled_out = self.hypothesis.coefficient or not self.hypothesis.is_usual_t_test
        self.rest: str = "slopes" if is_singled_out else "slope"
        self.workings: dict[Account, Working] = {}
        self.paths: dict[tuple[str, Account], set[str]] = {}

    @cached_property
    def noise(self) -> dict[str, float]:
        """What is left of an exact zero by floating-point arithmetic."""
        y, x = np.abs(self.model.y).max(), np.abs(self.model.x).max(initial=1.0)
        in_units_of_y = ["intercept", "intercept_se", "intercept_lower", "intercept_upper"]
        in_units_of_y += ["fitted", "residuals", "sigma", "rmse", *PER_NEW_ROW]
        in_units_of_slope = ["slope", "slope_se", "slope_lower", "slope_upper", "coefficients"]
        in_units_of_slope += ["std_errors", "coefficient_lower", "coefficient_upper"]
        ratios = ["slope_t", "intercept_t", "t_values", "r_squared", "adj_r_squared", "f_statistic"]
        sizes = dict.fromkeys(in_units_of_y, y) | dict.fromkeys(in_units_of_slope, y / x)
        sizes |= dict.fromkeys([*ratios, "correlation"], 1.0) | {"anova_sum_sq": self.model.sst}
        sizes |= dict.fromkeys(["sse", "ssr", "mse"], self.model.sst / 1000)
        sizes["sxy"] = np.sqrt(self.model.sxx[self.chosen].max(initial=0) * self.model.syy)
        return {name: 1e-12 * float(size) for name, size in sizes.items()}

    def working(self, slips: Account = (), own: Mapping[str, Array] | None = None) -> Working:
        slips = tuple(sorted(slips, key=lambda slip: slip.order))
        if own:
            return Working(self, slips, own)
        if slips not in self.workings:
            self.workings[slips] = Working(self, slips, {})
        return self.workings[slips]

    def steps_to(self, name: str, slips: Account = ()) -> set[str]:
        """The steps on which a quantity depends."""
        if (name, slips) not in self.paths:
            fresh = copy(self)  # with no workings, so that it knows only what this one needs
            fresh.workings = {}
            fresh.working(slips)[name]
            self.paths[name, slips] = {step for w in fresh.workings.values() for step in w.known}
        return self.paths[name, slips]

    def objection(self, name: str) -> str:
        """Why a quantity cannot be asked of this model, if it cannot."""
        model = self.model
        if name in PER_NEW_ROW and model.x_new is None:
            return "needs newdata, the values of the predictors at which to predict"
        if name.startswith("intercept") and not model.k:
            return f"does not exist: {model.formula.text} has no intercept"
        if len(model.terms[model.k :][self.chosen]) == 1:
            return ""
        if name.startswith("slope"):
            vector = VECTORS[name.removeprefix("slope")]
            return f"is for one predictor. Ask for {vector!r}, or name a 'coefficient'"
        if name in OF_ONE_PREDICTOR:
            return "is for one predictor. Name it as the 'coefficient'"
        return ""

    def require(self, name: str) -> None:
        if objection := self.objection(name):
            raise InputError(f"{name!r} {objection}.")
