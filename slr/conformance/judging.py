"""One answer against one case."""

import math
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..base.arithmetic import Array, length, quietly
from ..linear.lm import Fit, counted
from ..reference.comparison import ALL_DIGITS, agrees, correct_digits
from ..reference.quantities import (
    COUNTS,
    LABELS,
    LIKELIHOOD,
    NUMBERS,
    P_VALUES,
    PER_COEFFICIENT,
    PER_ROW,
)
from . import conventions, degenerate
from .case import Case
from .expectations import Expectation, Target
from .programs import Trouble
from .readings import other_readings
from .tolerances import NOISE

FULL_MARKS = 15  # digits, past which no other reading of the data is tried
NEARER = 0.05  # digits that another reading must gain, so that a plain fault quotes the oracle


@dataclass(frozen=True)
class Finding:
    """How one quantity came out."""

    digits: float | None  # of its worst value; None if no value could be judged
    fault: str = ""


@dataclass(eq=False)
class CaseVerdict:
    case: Case
    trouble: str = ""  # why there was no answer to judge
    given: dict[str, Array] = field(default_factory=dict)
    findings: dict[str, Finding] = field(default_factory=dict)
    conventions: set[str] = field(default_factory=set)
    unknown_keys: list[str] = field(default_factory=list)

    @property
    def faults(self) -> list[str]:
        found = [self.trouble, *(finding.fault for finding in self.findings.values())]
        return [fault for fault in found if fault]

    @property
    def status(self) -> str:
        judged = any(finding.digits is not None for finding in self.findings.values())
        return "failed" if self.faults else "passed" if judged else "skipped"

    def wrong(self, key: str) -> bool:
        return key in self.findings and bool(self.findings[key].fault)


def read_values(value: Any) -> Array | None:
    """A flat array, or None if the value is not numbers. A list of one is as good as a number."""
    try:
        items = np.array(value, object, ndmin=1).squeeze()
        cells = [None if isinstance(v, str) and v == "NA" else v for v in items.flat]
        if items.ndim > 1 or any(isinstance(v, bool | np.bool_ | complex) for v in cells):
            return None
        return np.array([math.nan if v is None else float(v) for v in cells])
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return None


def judge_values(
    key: str, given: Array, target: Target, names: list[str], digits: float | None
) -> Finding:
    """Hold the values to `digits`, or without it to what the case's conditioning allows."""
    if len(given) != len(target.truth):
        return Finding(0.0, f"{key} has {len(given)} values, but should have {len(target.truth)}")
    fixed = digits is not None and key not in COUNTS
    low, high = (np.broadcast_to(end, given.shape) for end in (target.low, target.high))
    unsettled = np.isinf(target.allowance)
    if fixed:  # digits can be asked of anything but infinity, which rounding makes merely vast
        unsettled = np.isnan(target.truth) & (np.isinf(high - low) | (key in LIKELIHOOD))
    possible = ~np.isfinite(given) | ((low <= given) & (given <= high))
    worst, faults = None, []
    for i in np.flatnonzero(~(unsettled & possible)).tolist():
        answer, truth, scale = float(given[i]), float(target.truth[i]), float(target.scale[i])
        allowance = 0.0 if fixed or unsettled[i] else float(target.allowance[i])
        found = correct_digits(answer, truth, scale)
        worst = found if worst is None else min(worst, found)
        if not agrees(answer, truth, digits if fixed and digits else ALL_DIGITS, scale, allowance):
            place = names[i] if key in PER_COEFFICIENT else i
            label = f"{key}[{place}]" if len(given) > 1 else key
            shown, right = (repr(v) if math.isfinite(v) else "undefined" for v in (answer, truth))
            fault = f"{label} is {shown}, but should be {right}"
            if unsettled[i] and low[i] <= high[i]:
                fault += f": rounding could put it only between {low[i]:.3g} and {high[i]:.3g}"
            elif not unsettled[i]:
                needed = digits if fixed else correct_digits(truth + allowance, truth, scale)
                count = math.floor(10 * found) / 10
                fault += f": {count} correct digits, where {needed:.1f} are needed"
            faults.append((found, fault))
    return Finding(worst, min(faults)[1] if faults else "")


def ignores_order(case: Case, given: dict[str, Array]) -> bool:
    """Whether a program that knows nothing of ARMA errors has fitted least squares instead."""
    plain, arma = case.least_squares.targets, case.expected.targets
    key = next((key for key in given if key in arma and key not in COUNTS), None)
    if key is None:
        return True

    def distance(truth: Array) -> float:
        if len(truth) != len(given[key]):
            return math.inf
        return float(np.fmax.reduce(abs(given[key] - truth)))

    if len(given[key]) == len(plain[key].truth) != len(arma[key].truth):
        return True
    close = 0.01 * abs(plain[key].truth).max()
    return distance(plain[key].truth) < min(distance(arma[key].truth), close)


def line_up(verdict: CaseVerdict, terms: Any) -> None:
    """Put the lists that go by coefficient in the report's order, with the report's entries."""
    case, given = verdict.case, verdict.given
    names = case.expected.report["terms"]
    terms = [terms] if isinstance(terms, str) else terms
    terms = [str(term) for term in terms] if isinstance(terms, list | tuple) else names
    if terms != names:
        verdict.conventions.add(conventions.NAMES)
    named = len(set(terms)) == len(terms) and set(terms) <= set(names)
    # R's summary has no line for a column that was dropped, though its coefficients do.
    b = given.get("coefficients", np.array([]))
    b = b if len(b) == len(names) else case.expected.targets["coefficients"].truth
    kept = np.flatnonzero(np.isfinite(b))
    for key in (key for key in PER_COEFFICIENT if key in given):
        values = given[key]
        if named and len(values) == len(terms):
            places = np.array([names.index(term) for term in terms], int)
        elif len(values) == len(kept):
            places = kept
        else:
            continue
        if len(places) < len(names):
            verdict.conventions.add(conventions.LEFT_OUT)
        given[key] = np.full(len(names), np.nan)
        given[key][places] = values


def keep_rows_used(verdict: CaseVerdict) -> None:
    case, given, design = verdict.case, verdict.given, verdict.case.fit.design
    for key in (key for key in PER_ROW if key in given and len(given[key]) > case.fit.n):
        if len(given[key]) == design.n_data:
            given[key] = given[key][np.asarray(design.rows)]
        if len(given[key]) == len(design.y):
            given[key] = counted(case.fit, given[key])
            verdict.conventions.add(conventions.ALL_ROWS)


def model_fitted(verdict: CaseVerdict) -> tuple[Fit, Expectation]:
    """The model that the program chose, where the rank of X left it a choice."""
    case, fit = verdict.case, verdict.case.fit
    key = next((key for key in PER_COEFFICIENT if key in verdict.given), "")
    values = verdict.given.get(key, np.array([]))
    if len(values) != len(fit.names):
        return fit, case.expected
    undefined = ~np.isfinite(values)
    zeros = (values == 0) & key.endswith(("coefficients", "std_errors"))
    for dropped in undefined | zeros, undefined:
        usual = np.array_equal(dropped, fit.solution.aliased)
        chosen = (
            fit if usual else conventions.without_columns(fit, dropped) if dropped.any() else None
        )
        if chosen is None:
            continue
        if (dropped & zeros).any():
            verdict.conventions.add(conventions.ZEROS)
        for name, given in verdict.given.items():
            if name in PER_COEFFICIENT and given.shape == dropped.shape:
                given[dropped & (given == (1 if name in P_VALUES else 0))] = np.nan
        if usual:
            return fit, case.expected
        same_rank = chosen.rank == fit.rank
        verdict.conventions.add(
            conventions.OTHER_COLUMN if same_rank else conventions.NEARLY_ALIASED
        )
        return chosen, conventions.reduced_expectation(case, chosen)
    if fit.solution.aliased.any() and not undefined.any():
        verdict.conventions.add(conventions.SHARED)
    return fit, case.expected


def determined(fit: Fit) -> Array:
    """Which coefficients are the same in every solution: no aliased column is made from theirs."""
    columns, aliased = counted(fit, fit.design.columns().astype(float)), fit.solution.aliased
    columns /= np.fmax(length(columns)[:, None], np.finfo(float).tiny)
    parts = np.linalg.lstsq(columns[~aliased].T, columns[aliased].T, rcond=None)[0]
    found = ~aliased
    found[~aliased] = abs(parts).max(axis=1) < 1e-12
    return found


def judge_shared(verdict: CaseVerdict, targets: dict[str, Target], digits: float | None) -> None:
    """Any b that gives the fitted values is a solution. Its shared parts are arbitrary."""
    fit, b, target = verdict.case.fit, verdict.given.get("coefficients"), targets["fitted"]
    for key in (key for key in PER_COEFFICIENT[1:] if key in verdict.given):
        if len(given := verdict.given[key]) == len(fit.names):
            given = np.where(determined(fit), given, targets[key].truth)
            verdict.findings[key] = judge_values(key, given, targets[key], list(fit.names), digits)
    if b is not None:
        offset = 0 if fit.design.offset is None else fit.design.offset.astype(float)
        fitted = counted(fit, b @ fit.design.columns().astype(float) + offset)
        finding = judge_values("(x @ coefficients)", fitted, target, names=[], digits=digits)
        # Parts that cancel can be of any size, but no rule for choosing makes them vast.
        d = length(fit.design.columns().astype(float))
        d = np.where(d > 0, d, d.max())
        if length(b * d) > NOISE * length(fit.solution.coefficients.astype(float) * d) > 0:
            vast = f"coefficients are over {NOISE} times as large as a solution needs to be"
            finding = finding if finding.fault else Finding(0.0, vast)
        verdict.findings["coefficients"] = finding


def judge_degenerate(
    verdict: CaseVerdict, stated: dict[str, Array], fit: Fit, expected: Expectation
) -> None:
    """Excuse the undefined values that are fair, and find the finite ones that are not."""
    targets, shared = expected.targets, conventions.SHARED in verdict.conventions
    for key, values in stated.items():
        if key not in targets or len(values) != len(targets[key].truth):
            continue
        if not np.isfinite(values).all() and degenerate.may_be_undefined(key, fit, stated):
            filled = np.where(np.isfinite(verdict.given[key]), values, targets[key].truth)
            verdict.findings[key] = judge_values(key, filled, targets[key], list(fit.names), None)
        if claim := degenerate.false_claim(key, values, fit, targets, shared):
            verdict.findings[key] = Finding(0.0, claim)
        elif key == "coefficients" and shared and fit.rank == 1:
            if degenerate.shortest_by(values, fit) == "two":
                verdict.conventions.add(conventions.POWERS_OF_TWO)
        elif verdict.findings.get(key) == Finding(None) and (
            degenerate.at_a_limit(key, targets).any() or not np.isfinite(values).any()
        ):  # it has no digits to count, but it was judged and is right
            verdict.findings[key] = Finding(ALL_DIGITS)


def judge_against(
    unjudged: CaseVerdict, fit: Fit, targets: dict[str, Target], digits: float | None
) -> CaseVerdict:
    """The verdict under one reading of the data."""
    case, given = unjudged.case, unjudged.given
    verdict = replace(
        unjudged, findings=dict(unjudged.findings), conventions=set(unjudged.conventions)
    )
    names = case.expected.report["terms"]
    for key in (key for key in given if key in targets):
        finding = judge_values(key, given[key], targets[key], names, digits)
        others = conventions.alternatives(key, case, fit, targets) if finding.fault else ()
        for convention, target in others:
            if not (other := judge_values(key, given[key], target, names, digits)).fault:
                finding = other
                verdict.conventions.add(convention)
                break
        verdict.findings[key] = finding
    if conventions.SHARED in verdict.conventions:
        judge_shared(verdict, targets, digits)
    return verdict


def is_nearer(verdict: CaseVerdict, rival: CaseVerdict) -> bool:
    if len(verdict.faults) != len(rival.faults):
        return len(verdict.faults) < len(rival.faults)
    ours, theirs = (sum(f.digits or 0 for f in v.findings.values()) for v in (verdict, rival))
    return ours > theirs + NEARER


def has_full_marks(verdict: CaseVerdict) -> bool:
    counts = (finding.digits for finding in verdict.findings.values())
    return not verdict.faults and all(count is None or count >= FULL_MARKS for count in counts)


def judge_nearest(
    unjudged: CaseVerdict, fit: Fit, expected: Expectation, digits: float | None
) -> CaseVerdict:
    """The verdict under the reading of the data that the answer is nearest to.

    One reading holds for the whole answer. An intercept from one and a slope from another make a
    line that fits neither.
    """
    case, best = unjudged.case, judge_against(unjudged, fit, expected.targets, digits)
    if case.order or has_full_marks(best):
        return best
    keys = [key for key in unjudged.given if key in expected.targets]
    keys += ["fitted"] if conventions.SHARED in unjudged.conventions else []
    usual = fit is case.fit
    asked = case.data, case.newdata, case.level, case.cluster
    readings = case.readings if usual else other_readings(fit, *asked)
    for reading in (reading for reading in readings if reading.keeps_rank):
        targets = {key: expected.moved_to(key, reading.truth(key)) for key in keys}
        verdict = judge_against(unjudged, reading.fit, targets, digits)
        best = verdict if is_nearer(verdict, best) else best
        if has_full_marks(best):
            break
    return best


def name_dropped_columns(verdict: CaseVerdict, fit: Fit) -> None:
    """A fault quotes the values of `fit`, which may not be the model that the formula names."""
    dropped = ", ".join(name for name, gone in zip(fit.names, fit.solution.aliased) if gone)
    for key, finding in verdict.findings.items():
        if dropped and finding.fault and key in verdict.given:
            fault = f"{finding.fault} (in the model with {dropped} dropped)"
            verdict.findings[key] = replace(finding, fault=fault)


@quietly
def judge(case: Case, answer: Any, digits: float | None = None) -> CaseVerdict:
    verdict = CaseVerdict(case)
    if case.group == degenerate.GROUP and degenerate.is_fair_refusal(answer, case.fit):
        return CaseVerdict(case, findings={"error": Finding(ALL_DIGITS)})
    if isinstance(answer, Trouble):
        return CaseVerdict(case, answer.what)
    if not isinstance(answer, Mapping):
        return CaseVerdict(
            case, f"answered {reprlib.repr(answer)}, which is not an object of results"
        )
    if answer.get("skip") is True:
        return verdict
    if isinstance(error := answer.get("error"), str):
        if case.fit.solution.aliased.any():
            return CaseVerdict(case, conventions={conventions.REFUSES})
        return CaseVerdict(case, f"reported an error: {error[:200]}")
    verdict.unknown_keys = [
        str(key) for key in answer if key not in (*NUMBERS, *LABELS, "skip", "error")
    ]
    for key in (key for key in NUMBERS if key in answer):
        if (values := read_values(answer[key])) is None:
            verdict.findings[key] = Finding(
                0.0, f"{key} is not numbers: {reprlib.repr(answer[key])}"
            )
        else:
            verdict.given[key] = values
    if case.order and ignores_order(case, verdict.given):
        return CaseVerdict(case)
    line_up(verdict, answer.get("terms"))
    if case.order:
        fit, expected = case.fit, case.expected
    else:
        keep_rows_used(verdict)
        stated = {key: values.copy() for key, values in verdict.given.items()}
        fit, expected = model_fitted(verdict)
    verdict = judge_nearest(verdict, fit, expected, digits)
    if case.group == degenerate.GROUP:
        judge_degenerate(verdict, stated, fit, expected)
    if conventions.SHARED not in verdict.conventions:  # else no value quoted depends on the choice
        name_dropped_columns(verdict, fit)
    if verdict.wrong("coefficients"):  # then its way with the columns was no convention
        verdict.conventions -= {conventions.SHARED, conventions.POWERS_OF_TWO, conventions.LEFT_OUT}
    return verdict
