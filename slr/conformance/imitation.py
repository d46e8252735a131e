"""A case in plain floats, on which a suspected method can be run and compared with the program."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arithmetic import Array
from .expectations import Target
from .judging import CaseVerdict

Run = Sequence[CaseVerdict]
FROM_COEFFICIENTS = "coefficients", "fitted", "residuals", "predicted"


def mostly(flags: Sequence[Any], share: float = 0.5) -> bool:
    return sum(map(bool, flags)) > share * len(flags)


@dataclass(frozen=True, eq=False)
class Trial:
    """What the program was sent, less any rows of weight zero, and one quantity of its answer."""

    verdict: CaseVerdict
    key: str
    x: Array
    y: Array
    w: Array
    new_x: Array

    @property
    def wrong(self) -> bool:
        return self.verdict.wrong(self.key)

    @property
    def given(self) -> Array:
        return self.verdict.given[self.key]

    @property
    def target(self) -> Target:
        return self.verdict.case.expected.targets[self.key]

    @property
    def truth(self) -> Array:
        return self.target.truth

    @property
    def digits(self) -> float:
        return self.verdict.findings[self.key].digits or 0.0

    def error(self, values: Array) -> float:
        """The largest relative error among the values."""
        sizes = np.fmax(abs(self.truth), self.target.scale)
        return float(np.nan_to_num(abs(values - self.truth) / sizes, nan=np.inf).max())

    def would_pass(self, values: Array) -> bool:
        return bool((abs(values - self.truth) <= self.target.allowance).all())

    def has_intercept(self) -> bool:
        return self.x.shape[1] > 1 and bool((self.x[:, 0] == 1).all())

    def problem(self, centre: bool = False) -> tuple[Array, Array]:
        """X and y with the weights multiplied in. Centring takes the intercept out of X."""
        x, y, root_w = self.x, self.y, np.sqrt(self.w)
        if centre and self.has_intercept():
            x, y = x[:, 1:] - self.mean(x[:, 1:]), y - self.mean(y)
        return x * root_w[:, None], y * root_w

    def mean(self, values: Array) -> Array:
        return np.asarray(self.w @ values / self.w.sum())

    def answer(self, b: Array) -> Array:
        """The quantity that follows from a solution of `problem`."""
        if len(b) < self.x.shape[1]:
            b = np.append(self.mean(self.y) - self.mean(self.x[:, 1:]) @ b, b)
        fitted = self.x @ b
        return dict(zip(FROM_COEFFICIENTS, (b, fitted, self.y - fitted, self.new_x @ b)))[self.key]

    def reproduced_by(self, b: Array) -> bool:
        """Whether b gives the program's numbers, and far more nearly than the truth does."""
        values, given = self.answer(b), np.nan_to_num(self.given)  # a dropped column counts as 0
        close = np.allclose(given, values, 1e-6, 1e-10 * abs(values).max())
        return close and bool(abs(given - values).max() < 1e-3 * abs(given - self.truth).max())


def trials(run: Run, key: str) -> list[Trial]:
    """The cases with one right answer, where the program gave this quantity."""
    found = []
    for verdict in run:
        answered = key in verdict.given and key in verdict.findings
        fit = verdict.case.fit
        if not answered or fit.solution.aliased.any() or fit.design.offset is not None:
            continue
        sent = json.loads(verdict.case.request)
        w = np.array(sent["weights"] or np.ones(len(sent["y"])))
        x, y, new_x = np.array(sent["x"]), np.array(sent["y"]), np.array(sent["new_x"])
        trial = Trial(verdict, key, x[w > 0], y[w > 0], w[w > 0], new_x)
        if trial.given.shape == trial.truth.shape:
            found.append(trial)
    return found
