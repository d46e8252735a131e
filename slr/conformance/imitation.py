"""Recognising a program's method, by running the suspects on what the program was sent.

A cut-off for rank shows itself outright: making the same cut gives the same wrong numbers.

Another program's rounding errors cannot be had bit for bit, but their size can. A method is
recognised when its errors rise and fall with the program's over several powers of ten, and the
program's have no steady direction.
"""

import itertools
import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from ..base.arithmetic import Array
from ..linear.rounding_error import EPSILON
from ..reference.quantities import ESTIMATES
from .conventions import NEARLY_ALIASED
from .judging import CaseVerdict

# Multiplying X and y by one number leaves the answer alone, and gives a new draw of the rounding.
MULTIPLIERS = 1.0, 1.1, 1.3, 1.7, 1.9
ALIKE = 30  # two draws of one method's error are seldom further apart than this factor
CONVINCING = 0.7  # the share of cases in which they must be alike
SINGULAR = 2e9  # a condition number at which X′X keeps no trace of the weakest direction

Run = Sequence[CaseVerdict]
Method = Callable[["Trial", float], Array]
# The sizes that a method compares with its cut-off, largest first, and its solution from k of them.
Factored = tuple[Array, Callable[[int], Array]]


def mostly(flags: Sequence[Any], share: float = 0.5) -> bool:
    return sum(map(bool, flags)) > share * len(flags)


class Trial:
    """What the program was sent, less any rows of weight zero, and one quantity of its answer."""

    def __init__(self, verdict: CaseVerdict, key: str) -> None:
        self.verdict, self.case, self.key = verdict, verdict.case, key
        sent = json.loads(self.case.request)
        w = np.array(sent["weights"] or np.ones(len(sent["y"])))
        self.x, self.y, self.w = (np.array(values)[w > 0] for values in (sent["x"], sent["y"], w))
        self.new_x = np.array(sent["new_x"])
        self.has_intercept = self.x.shape[1] > 1 and (self.x[:, 0] == 1).all()
        self.given, self.target = verdict.given[key], self.case.targets[key]
        self.truth, self.wrong = self.target.truth, verdict.wrong(key)
        self.digits = verdict.findings[key].digits or 0.0

    def error(self, values: Array) -> float:
        """The largest relative error among the values."""
        sizes = np.fmax(abs(self.truth), self.target.scale)
        return float(np.nan_to_num(abs(values - self.truth) / sizes, nan=np.inf).max())

    def would_pass(self, values: Array) -> bool:
        return bool((abs(values - self.truth) <= self.target.allowance).all())

    def problem(self, centre: bool = False) -> tuple[Array, Array]:
        """X and y with the weights multiplied in. Centring takes the intercept out of X."""
        x, y, root_w = self.x, self.y, np.sqrt(self.w)
        if centre and self.has_intercept:
            x, y = x[:, 1:] - self.mean(x[:, 1:]), y - self.mean(y)
        return x * root_w[:, None], y * root_w

    def mean(self, values: Array) -> Array:
        return np.asarray(self.w @ values / self.w.sum())

    def answer(self, b: Array) -> Array:
        """The quantity that follows from a solution of `problem`."""
        if len(b) < self.x.shape[1]:
            b = np.append(self.mean(self.y) - self.mean(self.x[:, 1:]) @ b, b)
        fitted = self.x @ b
        return dict(zip(ESTIMATES, (b, fitted, self.y - fitted, self.new_x @ b)))[self.key]

    def reproduced_by(self, b: Array) -> bool:
        """Whether b gives the program's numbers, and far more nearly than the truth does."""
        values, given = self.answer(b), np.nan_to_num(self.given)  # a dropped column counts as 0
        close = np.allclose(given, values, 1e-6, 1e-10 * abs(values).max())
        return close and bool(abs(given - values).max() < 1e-3 * abs(given - self.truth).max())

    def reproduced_with(self, stored_as: Any = float, power: float = 1) -> bool:
        """The same for a sound method, given data of this type and this power of the weights."""
        x, y = (values.astype(stored_as) for values in (self.x, self.y))
        root_w = np.sqrt(self.w**power)
        return self.reproduced_by(np.linalg.lstsq(x * root_w[:, None], y * root_w, rcond=None)[0])


def trials(run: Run, key: str) -> list[Trial]:
    """The cases with one right answer, where the program gave this quantity."""
    plain = (v for v in run if v.case.fit.design.offset is None)
    unique = (v for v in plain if not v.case.fit.solution.aliased.any())
    found = (Trial(v, key) for v in unique if key in v.given and key in v.findings)
    return [trial for trial in found if trial.given.shape == trial.truth.shape]


class CutOff(NamedTuple):
    method: str
    low: float  # the cut-off lies between these shares of the largest size
    high: float
    explained: list[CaseVerdict]
    against: int  # faults that neither a cut nor rounding can account for

    def advice(self) -> str:
        return (
            f"Rank cut-off: dropping the {self.method} below a share of the largest, between "
            f"{self.low:.1e} and {self.high:.1e}, gives the same wrong numbers in "
            f"{len(self.explained)} of the cases. Scale the columns first, and keep the cut-off "
            "near 1e-15."
        )


def by_svd(x: Array, y: Array) -> Factored:
    u, s, vt = np.linalg.svd(x, full_matrices=False)
    return s, lambda k: vt[:k].T @ (u[:, :k].T @ y / s[:k])


def by_pivoted_qr(x: Array, y: Array) -> Factored:
    q, r, order = linalg.qr(x, mode="economic", pivoting=True)

    def solution(k: int) -> Array:
        b = np.zeros(x.shape[1])
        b[order[:k]] = linalg.solve_triangular(r[:k, :k], q[:, :k].T @ y)
        return b

    return abs(np.diag(r)), solution


METHODS = {"singular values": by_svd, "QR pivots": by_pivoted_qr}


def cut_off_by(trials: list[Trial], sizes_name: str, centre: bool, scale: bool) -> CutOff:
    """Each case narrows the range: the cut-off is above what was dropped, and below the rest."""
    low, high, explained, against = 0.0, 1.0, [], 0
    for trial in trials:
        x, y = trial.problem(centre)
        lengths = np.linalg.norm(x, axis=0) if scale else 1.0
        sizes, solution = METHODS[sizes_name](x / lengths, y)
        shares = sizes / sizes[0]
        ranks = range(1, min(int(np.count_nonzero(sizes)) + 1, len(sizes)))
        cuts = {k: solution(k) / lengths for k in ranks}
        if trial.wrong:
            if k := next((k for k, b in cuts.items() if trial.reproduced_by(b)), 0):
                low, high = max(low, shares[k]), min(high, shares[k - 1])
                explained.append(trial.verdict)
            elif not trial.case.weights:  # misused weights would be a second fault
                rounding = 1000 * EPSILON / shares[-1] ** 2  # ample, even by way of X′X
                against += trial.error(trial.given) > rounding
        elif NEARLY_ALIASED not in trial.verdict.conventions:
            # A pass shows only that no harmful cut was made.
            harmful = [k for k, b in cuts.items() if not trial.would_pass(trial.answer(b))]
            high = min(high, shares[max(harmful, default=0)])
    matrix = f"{'centred ' if centre else ''}{'column-scaled ' if scale else ''}X"
    return CutOff(f"{sizes_name} of {matrix}", low, high, explained, against)


def find_cut_off(trials: list[Trial]) -> CutOff | None:
    """One method and one cut-off that reproduce most faults, and spare every case that passed."""
    if not any(trial.wrong for trial in trials):
        return None
    ways = itertools.product(METHODS, (False, True), (False, True))
    tried = (cut_off_by(trials, *way) for way in ways)
    # A ridge, or a descent that stops early, is much like a cut-off on the worst cases. But it
    # also spoils the milder ones, which a cut-off leaves whole.
    possible = [cut for cut in tried if cut.low <= cut.high and not cut.against]
    best = max(possible, key=lambda cut: len(cut.explained), default=None)
    if best and mostly([trial.verdict in best.explained for trial in trials if trial.wrong]):
        return best
    return None


GRAM_SOLVERS: tuple[Callable[[Array, Array], Array], ...] = (
    np.linalg.solve,
    lambda gram, right: np.linalg.inv(gram) @ right,
    lambda gram, right: np.linalg.pinv(gram) @ right,
)


def normal_equations(trial: Trial, by: float, centre: bool, solve: Any, dtype: Any) -> Array:
    x, y = ((by * values).astype(dtype) for values in trial.problem(centre))
    return trial.answer(solve(x.T @ x, x.T @ y))


def errors_from_inverse(trial: Trial, by: float) -> Array:
    """Standard errors from (X′X)⁻¹, in a program whose estimates may come from elsewhere."""
    x, sigma = by * trial.problem()[0], trial.case.numbers["sigma"]
    return np.asarray(by * sigma * np.sqrt(np.diag(np.linalg.inv(x.T @ x))))


def single_qr(trial: Trial, by: float) -> Array:
    x, y = ((by * values).astype(np.float32) for values in trial.problem())
    q, r = np.linalg.qr(x)
    return trial.answer(np.linalg.solve(r, q.T @ y))


def seven_digits(trial: Trial, by: float) -> Array:
    """The right estimates, each moved in its eighth digit, as by a search with a tolerance."""
    b = trial.case.numbers["coefficients"]
    return trial.answer(b * (1 + 1e-7 * np.cos(100 * by * np.arange(1, len(b) + 1))))


def forms_of_normal_equations(dtype: Any) -> list[Method]:
    return [
        partial(normal_equations, centre=centre, solve=solve, dtype=dtype)
        for centre, solve in itertools.product((False, True), GRAM_SOLVERS)
    ]


def usual_error(trial: Trial, method: Method) -> float:
    def error(by: float) -> float:
        try:
            return trial.error(method(trial, by))
        except np.linalg.LinAlgError:
            return np.inf

    return float(np.median([error(by) for by in MULTIPLIERS]))


def likeness(trials: list[Trial], method: Method, spread: float = 100) -> float:
    """The share of cases with errors of like size, among those where either error is a fault.

    Errors that are all of one size could come from anything, so the largest must be `spread` times
    the smaller ones. The worst cases, where methods differ most, must show the likeness too.
    """
    pairs = []
    for trial in trials:
        usual, found = usual_error(trial, method), trial.error(trial.given)
        allowed = trial.error(trial.truth + trial.target.allowance)
        ruined = min(usual, found) > 0.3  # answers with no digit left are all alike
        if np.isfinite(usual) and not ruined and (trial.wrong or usual > ALIKE * allowed):
            pairs.append((usual, found))
    pairs.sort()
    alike = [usual / ALIKE < found < usual * ALIKE for usual, found in pairs]
    shared = list(itertools.compress((found for _, found in pairs), alike))
    if len(shared) < 3 or max(shared) < spread * np.quantile(shared, 0.25):
        return 0.0
    return len(shared) / len(alike) if mostly(alike[-len(alike) // 3 :], 0.4) else 0.0


def shrinks(trials: list[Trial]) -> bool:
    """Whether the faults lean as a ridge's do. So do those of a descent that stops too soon."""
    leanings = []
    for trial in trials:
        # With no digit left, rounding shrinks the estimates as well.
        if not trial.wrong or trial.digits < 1:
            continue
        x, b = trial.problem()[0], trial.case.numbers["coefficients"]
        r = np.linalg.qr(x).R
        slopes = np.append(0, b[1:]) if trial.has_intercept else b
        # A small ridge moves b along −(X′X)⁻¹Pb, where P may spare the intercept or undo the units.
        pulls = (b, slopes, b * (x * x).sum(axis=0))
        moves = (np.linalg.solve(r, np.linalg.solve(r.T, -pull)) for pull in pulls)
        changes = (trial.answer(move) - trial.answer(0 * b) for move in moves)
        leanings.append([change @ (trial.given - trial.truth) > 0 for change in changes])
    return any(mostly(leaning, 0.9) for leaning in zip(*leanings))


def answered(trials: list[Trial]) -> list[Trial]:
    """A column that was dropped, or a number left undefined, has no error to measure."""
    return [trial for trial in trials if np.isfinite(trial.given).all()]


def squares_condition(trials: list[Trial]) -> bool:
    trials = answered(trials)
    if not any(trial.wrong for trial in trials):
        return False
    # Gram–Schmidt can also square the condition number, but keeps digits where X′X has none.
    hopeless = [t for t in trials if t.wrong and t.case.sizes.condition > SINGULAR]
    if mostly([t.digits > 1.5 for t in hopeless if t.key == "coefficients"]):
        return False
    if trials[0].key == "std_errors":
        return likeness(trials, errors_from_inverse) > CONVINCING
    methods = forms_of_normal_equations(float)
    return any(likeness(trials, method) > CONVINCING for method in methods) and not shrinks(trials)


def rounds_to_single(trials: list[Trial]) -> bool:
    trials = answered(trials)
    if not mostly([trial.wrong for trial in trials]):
        return False
    # Data that are only stored as float32 lose the same bits in every program.
    if mostly([trial.reproduced_with(stored_as=np.float32) for trial in trials]):
        return True
    methods = [single_qr, *forms_of_normal_equations(np.float32)]
    # Many methods stop at about 7 digits. Only the hard cases tell single precision from them.
    needed = max(CONVINCING, likeness(trials, seven_digits))
    return any(likeness(trials, method, 1e4) > needed for method in methods) and not shrinks(trials)
