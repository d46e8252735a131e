"""How far rounding alone can move each number in a report.

Householder QR gives the exact answer to a slightly different problem, in which each column of X,
and y, has moved by a small share γ of its own length. No double-precision program can promise
more, since merely reading the data moves them that much. So a fair tolerance is the most that such
a move can change the answer.

Write G = (X′X)⁻¹, and dₖ for the length of column k. To first order the move changes y − Xb by at
most  push = γ(‖y‖ + Σdₖ|bₖ|),  and for any row x, with reach = √(x′Gx) and lean = γΣdₖ|(Gx)ₖ|,

    x·b moves by at most  reach·push + lean·‖e‖,    and the reach itself by at most lean.

A coefficient is x·b for a row with a single 1. Everything else is a formula in these few numbers,
and its tolerance is found by trying each at both ends of its range.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..base.arithmetic import Array, length
from ..distributions import f_tail, t_critical, two_sided_tail
from ..linear.lm import Fit, counted
from ..linear.rounding_error import EPSILON
from ..reference.quantities import COUNTS, NUMBERS, P_VALUES, PER_ROW

TAIL_ERROR = 1e-8  # relative, in a p-value or t*: hand-written special functions reach this
SMALLEST_P = 1e-290  # below this, underflow to zero is fair
ENOUGH_DIGITS = 10  # no case asks for more, however well conditioned
NOISE = 1000  # one rounding error divided by another is very seldom larger


@dataclass(frozen=True, eq=False)
class Target:
    """The right values of one quantity, and the errors that they may have."""

    truth: Array  # NaN where undefined
    allowance: Any  # absolute; infinite where double precision cannot settle the value
    scale: Any = 0.0  # what digits are counted against, where the truth is smaller
    # Where the allowance is infinite, a value must be undefined or lie between these.
    low: Any = np.nan
    high: Any = np.nan
    rounding: Any = None  # what `tolerances` found, if the allowance came from there

    def parts(self) -> tuple[Any, ...]:
        return self.truth, self.allowance, self.scale, self.low, self.high

    def shifted(self, change: float | Array) -> "Target":
        ends = {"low": self.low + change, "high": self.high + change}
        return replace(self, truth=self.truth + change, **ends)


def numbers_of(report: dict[str, Any]) -> dict[str, Array]:
    return {key: np.array(report[key], float, ndmin=1) for key in NUMBERS if key in report}


class Uncertain(NamedTuple):
    value: Any
    error: Any


def through(formula: Callable[..., Any], *inputs: Uncertain) -> Uncertain:
    """A formula of uncertain inputs. The error is infinite if they can leave it undefined."""
    value = formula(*(each.value for each in inputs))
    ends = [(each.value - each.error, each.value + each.error) for each in inputs]
    error = np.max([abs(formula(*corner) - value) for corner in itertools.product(*ends)], axis=0)
    return Uncertain(value, np.where(np.isnan(error), np.inf, error + 4 * EPSILON * abs(value)))


def positive(value: Any) -> Array:
    return np.where(value > 0, value, np.nan)


def shortcut(error: Any, size: Any) -> Any:
    """Room for a textbook formula whose terms cancel. It is fair only while it keeps a digit."""
    return np.fmin(error, size / 10)


def tail_error(tail: Callable[[float], float], statistic: Uncertain) -> Array:
    p = through(np.vectorize(tail, [float]), statistic)
    return np.where(
        np.isfinite(statistic.error), p.error + TAIL_ERROR * p.value + SMALLEST_P, np.inf
    )


class Sensitivity:
    """The sizes in the rule above, from an exact fit."""

    def __init__(self, fit: Fit) -> None:
        design, solution = fit.design, fit.solution
        w = np.ones(len(design.y)) if design.weights is None else design.weights.astype(float)
        self.root_w = np.sqrt(w)
        # Errors in a sum of n terms grow about as √n. The factor leaves room for other orders.
        self.gamma = 16 * math.sqrt(fit.n) * EPSILON
        self.x, self.b = design.columns().astype(float), solution.coefficients.astype(float)
        d = length(self.x * self.root_w)
        self.d = np.where(d > 0, d, 1)
        # Columns of length 1 keep every square in range, whatever the units.
        self.recipes = solution.recipes.astype(float) * self.d
        self.inverse = self.recipes.T @ self.recipes
        self.condition = float(length(self.recipes.T).sum())
        self.e = np.float64(solution.residual_length)
        y = length(design.y.astype(float) * self.root_w)
        self.push = self.gamma * (y + self.d @ abs(self.b))
        # Multiplying by R⁻¹, in place of solving with R, rounds each coefficient separately. Those
        # errors are small, but do not cancel in x·b as the others do.
        self.loose = 4 * EPSILON * y * length(self.recipes.T)

    def at(self, rows: Array) -> tuple[Array, Uncertain, Uncertain]:
        """For each row (given like the columns): the error of x·b, the reach, and x′Gx."""
        z = rows / self.d[:, None]
        reach = length((self.recipes @ z).T)
        lean = self.gamma * abs(self.inverse @ z).sum(axis=0)
        moved = reach * self.push + lean * self.e + self.gamma * abs(self.b) @ abs(rows)
        moved += self.loose @ abs(z)
        # Textbooks multiply out x′Gx from the covariance matrix. Its terms cancel.
        cancelled = self.gamma * (abs(z) * (abs(self.inverse) @ abs(z))).sum(axis=0)
        square = Uncertain(reach**2, 2 * reach * lean + shortcut(cancelled, reach**2))
        return moved, Uncertain(reach, lean), square


def tolerances(
    fit: Fit, sizes: Sensitivity, truth: dict[str, Array], new_x: Array | None, level: float
) -> dict[str, Any]:
    """The absolute error that rounding can explain, for each key of the report."""
    df, n = np.float64(fit.df_residual), fit.n
    turn = sizes.gamma * sizes.condition  # the angle through which the columns' span can turn
    sideways = turn * sizes.e + sizes.loose.sum()  # at right angles to e, so it hardly lengthens e
    shift = sizes.push + sideways  # of the residuals, the fitted values or the effects
    e = Uncertain(sizes.e, sizes.push + np.hypot(sizes.e, sideways) - sizes.e)
    # F and the scaled residuals divide by ‖e‖, and a shortcut must leave them a digit too.
    in_ratios = max(sizes.push + turn * sizes.e, shortcut(2 * shift, sizes.e))
    sigma = through(lambda e: e / np.sqrt(df), e)
    t_star = t_critical(level, fit.df_residual)

    def interval(name: str, centre: Any, se: Uncertain) -> dict[str, Any]:
        error = centre + t_star * (se.error + TAIL_ERROR * se.value)
        return {f"{name}_lower": error, f"{name}_upper": error}

    moved, reach, _ = sizes.at(np.eye(len(sizes.b)))
    se = through(np.multiply, sigma, reach)
    t = through(lambda b, se: b / positive(se), Uncertain(sizes.b, moved), se)
    log_likelihood = through(lambda e: n * np.log(e), e).error + n * sizes.gamma
    found = {
        **dict.fromkeys(COUNTS, 0.0),
        "sigma": sigma.error,
        "coefficients": moved,
        "std_errors": se.error,
        "t_values": t.error,
        "p_values": tail_error(lambda t: two_sided_tail(t, df), t),
        **interval("coefficient", moved, se),
        "log_likelihood": log_likelihood,
        "aic": 2 * log_likelihood,
        "bic": 2 * log_likelihood,
        **variation(fit, truth, Uncertain(sizes.e, in_ratios), shift),
        **by_row(fit, sizes, truth, sigma, min(shift, in_ratios)),
        **sandwiches(fit, sizes, truth, reach, min(shift, in_ratios)),
        **dict.fromkeys(("fitted", "residuals"), shift / counted(fit, sizes.root_w)),
    }
    if new_x is not None:
        moved, _, square = sizes.at(new_x.astype(float))
        se_mean = through(lambda s, square: s * np.sqrt(abs(square)), sigma, square)
        se_new = through(lambda s, square: s * np.sqrt(1 + abs(square)), sigma, square)
        found |= {"predicted": moved, "se_fit": se_mean.error}
        found |= interval("mean", moved, se_mean) | interval("prediction", moved, se_new)
    return found


def variation(fit: Fit, truth: dict[str, Array], e: Uncertain, shift: float) -> dict[str, Any]:
    """R², F and the sums of squares."""
    root_ssr, df_model = fit.explained()
    df, total = np.float64(fit.df_residual), np.hypot(float(root_ssr), e.value)
    # R² may fairly be SSR/SST or 1 − SSE/SST, and F may come from R² or from SST − SSE.
    r_squared = Uncertain(truth["r_squared"], 4 * shift / total)
    unexplained = through(np.square, Uncertain(e.value / total, e.error / total))
    unexplained = Uncertain(unexplained.value, unexplained.error + 4 * EPSILON)
    f = through(lambda top, rest: top / positive(rest) * df / df_model, r_squared, unexplained)
    # A term's sum of squares may be the difference between two fits' SSE.
    sums = truth["anova_sum_sq"]
    before = np.sqrt(np.cumsum(sums[::-1])[::-1])
    return {
        "r_squared": r_squared.error,
        "adj_r_squared": r_squared.error * fit.n / df,
        "f_statistic": f.error,
        "f_p_value": tail_error(lambda f: f_tail(max(f, 0), df_model, df), f),
        "anova_sum_sq": 2 * through(np.square, Uncertain(before, shift)).error,
    }


def by_row(
    fit: Fit, sizes: Sensitivity, truth: dict[str, Array], sigma: Uncertain, shift: float
) -> dict[str, Any]:
    """Leverage and influence."""
    root_w, df = counted(fit, sizes.root_w), fit.df_residual
    _, reach, square = sizes.at(counted(fit, sizes.x) * root_w)
    leverage = Uncertain(truth["leverage"], square.error + sizes.gamma)
    # The rest divide by 1 − h, so that is where a shortcut must keep its digit.
    least = 2 * reach.value * reach.error + sizes.gamma
    h = Uncertain(leverage.value, np.fmax(least, shortcut(leverage.error, 1 - leverage.value)))
    e = Uncertain(truth["residuals"] * root_w, shift)
    r = through(lambda e, s, h: e / positive(s) / np.sqrt(1 - h), e, sigma, h)
    return {
        "leverage": leverage.error,
        "rstandard": r.error,
        "rstudent": through(lambda r: r * np.sqrt((df - 1) / (df - r * r)), r).error,
        "cooks_distance": through(lambda r, h: r * r * h / (1 - h) / fit.rank, r, h).error,
    }


def sandwiches(
    fit: Fit, sizes: Sensitivity, truth: dict[str, Array], reach: Uncertain, shift: float
) -> dict[str, Any]:
    """Robust standard errors. Each is the length of the products aᵢeᵢ, once they are stretched.

    A coefficient's a has the length `reach`, and no aᵢ is over reach·√hᵢ. So the shift in e counts
    at most by the largest aᵢ, and the shift in a at most by the largest eᵢ.
    """
    n, df, h = fit.n, np.float64(fit.df_residual), truth["leverage"]
    e = abs(truth["residuals"]) * counted(fit, sizes.root_w)
    turn = sizes.gamma * sizes.condition  # it moves h by at most 2·turn·√(h(1 − h))
    rest = np.where(h < 1, 1 - h, np.inf)  # a row of leverage 1 has no part in what is defined
    stretches = {"hc0": 1, "hc1": np.sqrt(n / df), "hc2": rest**-0.5, "hc3": 1 / rest}
    largest = {k: ((np.sqrt(h) * c).max(), (e * c).max()) for k, c in stretches.items()}
    most = np.sqrt(2 * n / df)  # a cluster may hold nearly all of a and of e
    largest["cluster"] = most, most * sizes.e
    found = {}
    for kind, (of_a, of_e) in largest.items():
        if (se := truth.get(f"{kind}_std_errors")) is not None:
            error = reach.value * of_a * shift + (reach.error + turn * reach.value) * of_e
            error += se * {"hc2": 1, "hc3": 2}.get(kind, 0) * turn * np.sqrt(h / rest).max()
            # Textbooks multiply out bread, meat and bread. The terms of that variance cancel.
            cancelled = shortcut((reach.error * of_e) ** 2 / sizes.gamma, se**2)
            found[f"{kind}_std_errors"] = error + se - np.sqrt(se**2 - cancelled)
    return found


def open_ranges(fit: Fit, sizes: Sensitivity, truth: dict[str, Array]) -> dict[str, Any]:
    """Where a value may lie if rounding can bring its divisor to 0, so that no tolerance fits it.

    In an exact fit t, F and the likelihood are infinite. But rounding leaves residuals only so
    long, so they must still be vast. What is left is 0/0, and that is of ordinary size.
    """
    n, df, (root_ssr, df_model) = fit.n, np.float64(fit.df_residual), fit.explained()
    longest = 2 * sizes.e + sizes.push * (1 + 10.0**-ENOUGH_DIGITS / sizes.gamma)
    sigma = longest / np.sqrt(positive(df))
    moved, reach, _ = sizes.at(np.eye(len(sizes.b)))
    t = np.maximum(abs(sizes.b) - moved, 0) / (sigma * reach.value)
    f = (max(float(root_ssr) - sizes.push, 0) / sigma) ** 2 / positive(df_model)
    log_weights = np.log(counted(fit, sizes.root_w)).sum()
    likelihood = log_weights - n * (np.log(longest) + (math.log(2 * math.pi / n) + 1) / 2)
    most = likelihood + n * math.log(1e160)  # the square of a residual any shorter is 0
    aic, bic = 2 * (fit.rank + 1), math.log(n) * (fit.rank + 1)
    # A row's rstudent is infinite if the other rows fit exactly, and then its rstandard² is df.
    r = truth["rstandard"]
    alone = (df > 1) & (r * r > df * (1 - 1 / NOISE))
    least = math.sqrt(NOISE) if sizes.e > NOISE**2 * sizes.push else -NOISE  # if r is noise itself

    def beyond(least: Any, sign: Any) -> tuple[Array, Array]:
        """From `least` to infinity on the side of `sign`. With a least of 0 the value is 0/0."""
        near, far = np.where(least == 0, [[-NOISE], [NOISE]], np.broadcast_arrays(least, np.inf))
        sign = np.where(sign < 0, -1, 1)
        return np.minimum(sign * near, sign * far), np.maximum(sign * near, sign * far)

    return {
        "t_values": beyond(t, sizes.b),
        "p_values": (0, np.array([two_sided_tail(each, df) for each in t])),
        "f_statistic": beyond(np.array([f]), 1),
        "f_p_value": (0, f_tail(float(f), df_model, df)),
        "log_likelihood": (likelihood, most),
        "aic": (aic - 2 * most, aic - 2 * likelihood),
        "bic": (bic - 2 * most, bic - 2 * likelihood),
        **dict.fromkeys(("hc2_std_errors", "hc3_std_errors"), (0, NOISE * truth["std_errors"])),
        "rstandard": (-NOISE, NOISE),
        "rstudent": beyond(np.where(alone, least, 0), r),
        "cooks_distance": (0, NOISE),
    }


def target_for(key: str, truth: Array, rounding: Any, gamma: float) -> Target:
    """Allow what rounding can explain, and never ask for more than enough digits."""
    error = np.broadcast_to(np.where(np.isnan(rounding), np.inf, rounding), truth.shape)
    if key in P_VALUES:
        scale = np.where(np.isinf(error) & (truth == 0), 1, SMALLEST_P)
        size = truth
    else:  # a true zero takes the size of what cancelled to make it
        is_zero = (abs(truth) < error * 1e-20) & np.isfinite(error)
        scale = np.where(is_zero, error / gamma, 0)
        size = np.fmax(abs(truth), scale)
    allowance = error if key in COUNTS else np.fmax(error, size * 10.0**-ENOUGH_DIGITS)
    if key in PER_ROW:  # among many rows, some value is near zero by chance
        scale = np.fmax(scale, np.fmax.reduce(abs(truth)))
    return Target(truth, np.where(np.isnan(truth), np.inf, allowance), scale, rounding=rounding)


def linear_targets(
    fit: Fit, sizes: Sensitivity, truth: dict[str, Array], new_x: Array | None, level: float
) -> dict[str, Target]:
    errors = tolerances(fit, sizes, truth, new_x, level)
    targets = {key: target_for(key, truth[key], errors[key], sizes.gamma) for key in truth}
    for key, (low, high) in open_ranges(fit, sizes, truth).items():
        targets[key] = replace(targets[key], low=low, high=high)
    return targets
