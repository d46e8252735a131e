"""The right answers to a case, each with the error that it may have."""

import decimal
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..base.arithmetic import Array, quietly
from ..linear.lm import Fit
from ..reference.oracle import CONTEXT
from ..reference.quantities import COUNTS, NUMBERS, P_VALUES, PER_NEW_ROW, PER_ROW
from ..reference.report import report
from .tolerances import ENOUGH_DIGITS, SMALLEST_P, Sensitivity, open_ranges, tolerances


@dataclass(frozen=True, eq=False)
class Target:
    """One quantity. The arrays are flat and equally long."""

    truth: Array  # NaN where undefined
    allowance: Array  # absolute; infinite where double precision cannot settle the value
    scale: Array  # what digits are counted against, where the truth is smaller
    # Where the allowance is infinite, a value must be undefined or lie between these.
    low: Any = np.nan
    high: Any = np.nan

    def shifted(self, change: float | Array) -> "Target":
        ends = {"low": self.low + change, "high": self.high + change}
        return replace(self, truth=self.truth + change, **ends)


@dataclass(frozen=True, eq=False)
class Expectation:
    report: dict[str, Any]
    targets: dict[str, Target]
    condition: float = 1.0  # of X, once its columns all have length 1
    rounding: dict[str, Any] = field(default_factory=dict)  # what `tolerances` found
    gamma: float = 0.0
    others: dict[str, tuple[str, Target]] = field(default_factory=dict)  # each with its convention

    def moved_to(self, key: str, truth: Array) -> Target:
        """The target for another reading of the data, which is as sensitive as this one."""
        usual = self.targets[key]
        if key not in self.rounding:
            return usual
        if key in PER_NEW_ROW:  # a prediction that the data cannot settle exists in no reading
            truth = np.where(np.isnan(self.targets["predicted"].truth), np.nan, truth)
        moved = target(key, truth, self.rounding[key], self.gamma)
        scale = np.fmax(moved.scale, usual.scale)
        return replace(usual, truth=truth, allowance=moved.allowance, scale=scale)


def numbers_of(answers: dict[str, Any]) -> dict[str, Array]:
    return {key: np.array(answers[key], float, ndmin=1) for key in NUMBERS if key in answers}


def target(key: str, truth: Array, rounding: Any, gamma: float) -> Target:
    error = np.broadcast_to(np.where(np.isnan(rounding), np.inf, rounding), truth.shape)
    allowance = error if key in COUNTS else np.fmax(error, abs(truth) * 10.0**-ENOUGH_DIGITS)
    if key in P_VALUES:
        scale = np.where(np.isinf(error) & (truth == 0), 1, SMALLEST_P)
    else:  # a true zero takes the size of what cancelled to make it
        is_zero = (abs(truth) < error * 1e-20) & np.isfinite(error)
        scale = np.where(is_zero, error / gamma, 0)
        allowance = np.fmax(allowance, scale * 10.0**-ENOUGH_DIGITS)
    if key in PER_ROW:  # among many rows, some value is near zero by chance
        scale = np.fmax(scale, np.fmax.reduce(abs(truth), initial=0))
    return Target(truth, np.where(np.isnan(truth), np.inf, allowance), scale)


@quietly
def linear_expectation(fit: Fit, newdata: Any, level: float, cluster: Any) -> Expectation:
    with decimal.localcontext(CONTEXT):
        answers = report(fit, newdata, level, cluster)
        truths, sizes = numbers_of(answers), Sensitivity(fit)
        new_x = None if newdata is None else fit.design.new_columns(newdata)[0].astype(float)
        errors = dict.fromkeys(COUNTS, 0.0) | tolerances(fit, sizes, truths, new_x, level)
    targets = {key: target(key, truth, errors[key], sizes.gamma) for key, truth in truths.items()}
    for key, (low, high) in open_ranges(fit, sizes, truths).items():
        targets[key] = replace(targets[key], low=low, high=high)
    return Expectation(answers, targets, sizes.condition, errors, sizes.gamma)
