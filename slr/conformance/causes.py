"""Likely causes of a run's faults.

A cause is named when its method gives the program's own wrong numbers, or when other evidence
singles it out. A wrong name costs an author more than none, so in doubt none is named.
"""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal

import numpy as np

from ..base.arithmetic import Array, quietly
from ..distributions import f_tail, t_critical, two_sided_tail
from ..linear.robust import TYPES
from ..reference.quantities import ESTIMATES, P_VALUES, ROBUST
from ..simple import interval
from . import degenerate
from .imitation import Run, Trial, find_cut_off, mostly, rounds_to_single, squares_condition, trials
from .judging import CaseVerdict

SOLVED = *ESTIMATES, "std_errors", "sigma", "r_squared", *P_VALUES
EASY = 1e3  # a condition number whose square costs few digits


def easy(run: Run) -> list[CaseVerdict]:
    ordinary = (v for v in run if v.case.group not in ("offsets", "rescaling", "aliasing"))
    return [v for v in ordinary if v.case.sizes.condition < EASY]


def misses(run: Run, key: str) -> Iterator[tuple[CaseVerdict, Array, Array]]:
    """Each wrong answer for a quantity, beside the truth, where that is defined."""
    for verdict in run:
        if verdict.wrong(key) and key in verdict.given:
            given, truth = verdict.given[key], verdict.case.numbers[key]
            if given.shape == truth.shape and (known := np.isfinite(truth)).any():
                yield verdict, given[known], truth[known]


def first_solved(run: Run) -> str:
    """The most basic quantity that the program gives."""
    return next((key for key in SOLVED if any(key in v.findings for v in run)), "")


def estimates(run: Run) -> list[Trial]:
    key = first_solved(run)
    return trials(run, key) if key in ESTIMATES else []


def rounded_output(run: Run) -> bool:
    def is_rounded(given: float, truth: float) -> bool:
        last_place = Decimal(repr(given)).normalize().as_tuple().exponent
        return isinstance(last_place, int) and round(truth, -last_place) == given

    key = first_solved(run)
    # Many decimal places are too few only for the tiny numbers of the other cases.
    found = list(misses(easy(run), key)) or list(misses(run, key))
    pairs = [(given.tolist(), truth.tolist()) for _, given, truth in found if given.any()]
    return mostly([all(map(is_rounded, *pair)) for pair in pairs], 0.8)


def single_precision(run: Run) -> bool:
    def is_single(given: Array, truth: Array) -> bool:
        single = given.astype(np.float32)
        printed = single.astype(str).astype(float)  # with just the digits that a float32 needs
        exact = np.array_equal(given, single) or np.array_equal(given, printed)
        return exact and np.allclose(given, truth, 0, 1e-3 * abs(truth).max())

    if rounded_output(run):
        return False
    found = misses(easy(run), first_solved(run))
    singles = [is_single(given, truth) for _, given, truth in found]
    return mostly(singles, 0.7) or rounds_to_single(estimates(run))


def normal_equations(run: Run) -> bool:
    return squares_condition(estimates(run)) or squares_condition(trials(run, "std_errors"))


def units(run: Run) -> bool:
    """A fixed threshold leaves a rescaled case alone or ruins it. A ridge does harm by degrees."""
    key = first_solved(run)
    if any(v.trouble or v.wrong(key) for v in easy(run) if not v.case.weights):
        return False
    rescaled = [v for v in run if v.case.group == "rescaling" and (v.trouble or key in v.findings)]
    failed = [v for v in rescaled if v.trouble or v.wrong(key)]
    ruined = all(v.trouble or (v.findings[key].digits or 0) < 1 for v in failed)
    return 0 < len(failed) < len(rescaled) and ruined and not rounded_output(run)


def weights_misused(run: Run) -> bool:
    """Another power of the weights gives the wrong numbers, or only the weighted cases fail."""
    key = first_solved(run)
    weighted = [v for v in run if v.case.weights and key in v.findings]
    wrong = [trial for trial in estimates(weighted) if trial.wrong]
    if any(mostly([trial.reproduced_with(power=k) for trial in wrong]) for k in (0, 0.5, 2, -1)):
        return True
    others = [v.wrong(key) for v in easy(run) if not v.case.weights and key in v.findings]
    return bool(others) and not any(others) and mostly([v.wrong(key) for v in weighted])


def one_minus_cdf(run: Run) -> bool:
    """Tiny p-values are lost, and the rest are multiples of 2⁻⁵³, as 1 − cdf always is."""
    for key in P_VALUES:
        p = np.array([p for v in easy(run) for p in v.given.get(key, ()) if math.isfinite(p)])
        # Any float near 1 is such a multiple, and so is 0: only those between are evidence.
        on_grid = (p % 2.0**-53 == 0).all() and ((p > 0) & (p < 0.01)).any()
        lost = [(given[truth < 1e-10] < 1e-9).any() for _, given, truth in misses(easy(run), key)]
        if on_grid and any(lost):
            return True
    return False


def one_sided(run: Run) -> bool:
    found = misses(easy(run), "p_values")
    # A p-value that is nearly zero is nearly its own half.
    telling = [(given, truth) for _, given, truth in found if truth.max() > 1e-12]
    return mostly([np.allclose(2 * given, truth, 1e-6, 1e-15) for given, truth in telling])


def with_df(verdict: CaseVerdict, key: str, df: float) -> Array:
    """What the quantity would be if only its own formula had these degrees of freedom."""
    fit, truth = verdict.case.fit, verdict.case.numbers
    if key == "p_values":
        return np.array([two_sided_tail(t, df) for t in truth["t_values"]])
    if key == "f_p_value":
        return np.array([f_tail(truth["f_statistic"][0], fit.explained()[1], df)])
    if key.endswith("_upper"):
        centre = truth["coefficients" if key == "coefficient_upper" else "predicted"]
        se = (truth[key] - centre) / t_critical(verdict.case.level, fit.df_residual)
        return np.asarray(interval(centre, se, df, verdict.case.level)[1])
    if key == "df_residual":
        return np.array([df])
    power = {"t_values": -0.5, "f_statistic": -1}.get(key, 0.5)
    return np.asarray(truth[key] * (np.float64(fit.df_residual) / df) ** power)


def wrong_df(run: Run) -> bool:
    def explained(verdict: CaseVerdict, key: str, given: Array) -> bool:
        n, df = verdict.case.fit.n, verdict.case.fit.df_residual
        others: list[float] = [*{n, n - 1, n - 2, df - 1, df + 1} - {df, 0}]
        if key in P_VALUES or key.endswith("_upper"):
            others.append(math.inf)  # the normal distribution in place of t
        tried = (v for other in others if np.isfinite(v := with_df(verdict, key, other)).all())
        return any(v.shape == given.shape and np.allclose(v, given, 1e-5, 1e-15) for v in tried)

    keys = "df_residual", "sigma", "std_errors", "t_values", "f_statistic", *P_VALUES
    for key in (*keys, "coefficient_upper", "mean_upper", "prediction_upper"):
        # A p-value that is merely lost in the 16th decimal place says nothing about its df.
        found = [m for m in misses(easy(run), key) if not np.allclose(m[1], m[2], 1e-4, 1e-12)]
        if mostly([explained(verdict, key, given) for verdict, given, _ in found]):
            return True
    return False


def other_kind_of_errors(run: Run) -> str:
    """Advice, if standard errors that are given as one kind are the right ones of another."""
    kinds = dict(zip(("std_errors", *ROBUST), ("classical", *TYPES, "clustered")))

    def is_kind(verdict: CaseVerdict, key: str, other: str) -> bool:
        truth = verdict.case.numbers.get(other)
        return truth is not None and np.allclose(verdict.given[key], truth, 1e-6, 0, True)

    found = []
    for key in kinds:
        wrong = [verdict for verdict, _, _ in misses(easy(run), key)]
        matches = {other: [is_kind(v, key, other) for v in wrong] for other in kinds}
        best = max(matches, key=lambda other: sum(matches[other]))
        if best != key and mostly(matches[best]):
            found.append(f"{key} holds {kinds[best]} errors, which belong under {best}.")
    return " ".join(["Another kind of standard error:", *found]) if found else ""


CAUSES: dict[str, tuple[Callable[[Run], bool], str]] = {
    "rounded-output": (rounded_output, "Rounded output: print all 17 digits of each number."),
    "single-precision": (
        single_precision,
        "Single precision: even easy cases have at most 7 digits. Use 64-bit floats throughout.",
    ),
    "normal-equations": (
        normal_equations,
        "Normal equations: the errors are of the size that forming X'X gives, since it squares "
        "the condition number. (Classical Gram-Schmidt can too.) Factor X by Householder QR.",
    ),
    "units": (
        units,
        "The fit depends on the units: look for a fixed threshold, or scale the columns first.",
    ),
    "weights": (
        weights_misused,
        "Weights ignored or misapplied: multiply each row by the root of its weight, or skip.",
    ),
    "one-minus-cdf": (
        one_minus_cdf,
        "P-values computed as 1 - cdf, which is 0 below 1e-16. Compute the upper tail directly.",
    ),
    "one-sided": (one_sided, "One-sided p-values: the report's are two-sided."),
    "degrees-of-freedom": (
        wrong_df,
        "Wrong degrees of freedom: sigma, and the t and F distributions, use n - rank.",
    ),
}


@quietly
def likely_causes(run: Run) -> dict[str, str]:
    run = [v for v in run if not v.case.order and v.case.group != degenerate.GROUP]
    if not any(v.faults for v in run):
        return {}
    cut = find_cut_off(estimates(run))
    # A fault that has been reproduced is no evidence of anything else.
    rest = [v for v in run if not cut or v not in cut.explained]
    causes = {name: advice for name, (test, advice) in CAUSES.items() if test(rest)}
    if advice := other_kind_of_errors(rest):
        causes["robust-errors"] = advice
    # The finest cut-off that X′X allows is about 1e-8 in X, so that one comes with the method.
    if cut and not ("normal-equations" in causes and cut.low < 1e-7):
        causes.pop("units", None)  # the cut-off is the threshold that its advice would ask for
        return {"rank-cut-off": cut.advice()} | causes
    return causes
