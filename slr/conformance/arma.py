"""What to expect of a regression with ARIMA errors.

The estimates are stored. The rest follows from them and the covariance matrix of the whole series,
which is slow but shares nothing with `slr.arima`. An optimiser only stops near the maximum, so the
allowances are statistical, not numerical.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, special

from ..arma import autocovariances
from ..base.arithmetic import Array, quietly
from ..reference.quantities import PER_NEW_ROW
from .tolerances import SMALLEST_P, Target, numbers_of

SHARE = 0.02  # of a standard error, by which an estimate may miss


class Series:
    """The data and then the new rows. Its parameters θ are the coefficients and then σ."""

    def __init__(
        self, stored: dict[str, Any], data: Any, newdata: Any, order: list[int], level: float
    ) -> None:
        self.stored, self.order, self.level = numbers_of(stored), order, level  # d is 0 or 1
        self.new = len(newdata.get("x") or newdata["time"])
        self.y = np.array([*data["y"], *[None] * self.new], float)
        ones, names = np.ones(len(self.y)), stored["terms"][order[0] + order[2] :]
        self.x = np.array([ones if k == "intercept" else data[k] + newdata[k] for k in names])
        self.theta = np.append(stored["coefficients"], stored["sigma"])
        self.misses = SHARE * np.append(stored["std_errors"], stored["sigma"])

    def predictions(self, theta: Array) -> tuple[Array, Array]:
        """The mean and standard deviation of each period, given those before it."""
        p, d, q = self.order
        mean = theta[p + q : -1] @ self.x
        covariance = linalg.toeplitz(autocovariances(theta[:p], theta[p : p + q], len(mean) - d))
        if d:  # each error is the first, plus the differences since
            mean += self.y[0] - mean[0]
            covariance = covariance.cumsum(axis=0).cumsum(axis=1)
        errors = (self.y - mean)[d:]
        seen = np.flatnonzero(np.isfinite(errors))
        root = np.linalg.cholesky(covariance[np.ix_(seen, seen)])
        shocks = np.linalg.solve(root, errors[seen])
        # How much of each observed period's shock shows in each later period.
        shows = np.linalg.solve(root, covariance[seen]) * (seen[:, None] < np.arange(len(errors)))
        mean[d:] += shocks @ shows
        variance = np.diag(covariance) - (shows**2).sum(axis=0)
        return mean, theta[-1] * np.sqrt(np.append([math.inf] * d, variance))

    def outer_product_errors(self, theta: Array) -> Array:
        """The information is also the variance of the gradient, summed over the periods."""

        def log_densities(theta: Array) -> Array:
            mean, sd = self.predictions(theta)
            return np.asarray(-np.log(sd) - ((self.y - mean) / sd) ** 2 / 2)

        steps = self.misses / 100
        changes = [log_densities(theta + h) - log_densities(theta - h) for h in np.diag(steps)]
        gradients = np.nan_to_num(changes) / 2  # per step, which keeps the units out of it
        return np.asarray(steps * np.sqrt(np.diag(np.linalg.inv(gradients @ gradients.T))))[:-1]

    def answers(self, theta: Array, se: Array, scaled: bool) -> dict[str, Array]:
        b, z = theta[:-1], special.ndtri((1 + self.level) / 2)
        mean, sd = self.predictions(theta)
        past, future = slice(-self.new), slice(-self.new, None)
        residuals = (self.y - mean) * (theta[-1] / sd if scaled else 1)
        found = {"std_errors": se, "t_values": b / se, "p_values": 2 * special.ndtr(-abs(b / se))}
        found |= {"fitted": (self.y - residuals if scaled else mean)[past]}
        found |= {"residuals": residuals[past], "predicted": mean[future], "se_fit": sd[future]}
        intervals = dict.fromkeys(("mean", "prediction"), (mean[future], sd[future]))
        for name, (centre, error) in (intervals | {"coefficient": (b, se)}).items():
            found |= {f"{name}_lower": centre - z * error, f"{name}_upper": centre + z * error}
        return found

    @quietly
    def derived(self, se: Callable[[Array], Array], scaled: bool) -> dict[str, Target]:
        """Each answer may be out by what the misses in θ, and in `se(θ)`, can together do to it."""
        theta, misses = self.theta, np.diag(self.misses)
        exact = self.answers(theta, se(theta), scaled)
        moved = [self.answers(theta + miss, se(theta + miss), scaled) for miss in misses]
        moved.append(self.answers(theta, se(theta) * (1 + SHARE), scaled))
        found: dict[str, Target] = {}
        for key, truth in exact.items():
            allowance = np.sum([abs(each[key] - truth) for each in moved], axis=0) + SMALLEST_P
            if key == "p_values":  # a far tail moves by a factor, not by a sum
                t = found["t_values"]
                allowance = 2 * special.ndtr(t.allowance - abs(t.truth)) - truth + SMALLEST_P
            elif key in ("fitted", "residuals"):  # nothing predicts the period lost to a difference
                allowance[: self.order[1]] = np.nanmax(abs(self.y))
            found[key] = Target(truth, np.nan_to_num(allowance))
        return found

    def targets(self) -> dict[str, Target]:
        se, sigma = self.stored["std_errors"], self.stored["sigma"]
        n = np.array([np.isfinite(self.y).sum() - self.order[1]], float)
        bic = self.stored["aic"] + len(self.theta) * (np.log(n) - 2)
        allowed: dict[str, Any] = {"n": 0, "log_likelihood": 0.01, "aic": 0.02, "bic": 0.02}
        allowed |= {"coefficients": SHARE * se, **dict.fromkeys(PER_NEW_ROW, SHARE * sigma)}
        return self.derived(lambda _: se, scaled=True) | {
            key: Target(truth, allowed.get(key, SHARE * abs(truth)) + 0 * truth)
            for key, truth in (self.stored | {"n": n, "bic": bic}).items()
        }

    @cached_property
    def as_statsmodels(self) -> dict[str, Target]:
        return self.derived(self.outer_product_errors, scaled=False)
