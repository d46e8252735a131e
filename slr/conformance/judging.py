"""One answer against one case.

The answer is put in the report's shape, and the columns that it dropped show which model it fitted.
Each value must then meet its target, or a convention's, in one reading of the data.
"""

import math
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..base.arithmetic import Array, length
from ..base.spelling import is_slip_for
from ..linear.lm import counted
from ..reference.comparison import ALL_DIGITS, agrees, correct_digits
from ..reference.oracle import exactly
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
from .programs import Trouble
from .tolerances import NOISE, Target

FULL_MARKS = 15  # digits, past which no other reading of the data is tried
NEARER = 0.05  # digits that another reading must gain, so that a plain fault quotes the oracle
UNDETERMINED = "these data do not determine it"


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
        items = np.array(value, object).squeeze()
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
    digits = None if key in COUNTS else digits
    counts, faults = [], []
    for i, row in enumerate(np.broadcast(given, *target.parts())):
        answer, truth, allowance, scale, low, high = map(float, row)
        unsettled = math.isinf(allowance)
        if digits:  # they can be asked of anything but infinity, which rounding makes merely vast
            unsettled = math.isnan(truth) and (math.inf in (-low, high) or key in LIKELIHOOD)
        if unsettled and (not math.isfinite(answer) or low <= answer <= high):
            continue
        counts.append(found := correct_digits(answer, truth, scale))
        allowance = 0.0 if digits or unsettled else allowance
        if agrees(answer, truth, digits or ALL_DIGITS, scale, allowance):
            continue
        label = f"{key}[{names[i] if key in PER_COEFFICIENT else i}]" if len(given) > 1 else key
        shown, right = (repr(v) if math.isfinite(v) else "undefined" for v in (answer, truth))
        if not unsettled:
            needed = digits or correct_digits(truth + allowance, truth, scale)
            why = f"{math.floor(10 * found) / 10} correct digits, where {needed:.1f} are needed"
        elif low <= high:
            why = f"rounding could put it only between {low:.3g} and {high:.3g}"
        else:
            why = UNDETERMINED
        faults.append((found, f"{label} is {shown}, but should be {right}: {why}"))
    return Finding(min(counts, default=None), min(faults)[1] if faults else "")


def ignores_order(case: Case, given: dict[str, Array]) -> bool:
    """Whether a program that knows nothing of ARMA errors has fitted least squares instead."""
    key = next((key for key in given if key in case.targets and key not in COUNTS), None)
    if key is None:
        return True
    values, plain, arma = given[key], case.least_squares.numbers[key], case.targets[key].truth
    if len(values) != len(plain) or len(values) != len(arma):
        return len(values) == len(plain)
    from_plain, from_arma = (np.fmax.reduce(abs(values - truth)) for truth in (plain, arma))
    return bool(from_plain < min(from_arma, 0.01 * abs(plain).max()))


def line_up(verdict: CaseVerdict, terms: Any) -> None:
    """Put the lists that go by coefficient in the report's order, with the report's entries."""
    case, given = verdict.case, verdict.given
    names = case.report["terms"]
    terms = [terms] if isinstance(terms, str) else terms
    terms = [str(term) for term in terms] if isinstance(terms, list | tuple) else names
    if terms != names:
        verdict.conventions.add(conventions.NAMES)
    named = len(set(terms)) == len(terms) and set(terms) <= set(names)
    # R's summary has no line for a column that was dropped, though its coefficients do.
    b = given.get("coefficients", np.array([]))
    b = b if len(b) == len(names) else case.numbers["coefficients"]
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


def model_fitted(verdict: CaseVerdict) -> Case:
    """The model that the program chose, where the rank of X left it a choice."""
    case, aliased = verdict.case, verdict.case.fit.solution.aliased
    lists = {key: verdict.given[key] for key in PER_COEFFICIENT if key in verdict.given}
    key, values = next(iter(lists.items()), ("", np.array([])))
    if len(values) != len(aliased):
        return case
    undefined = ~np.isfinite(values)
    zeros = (values == 0) & key.endswith(("coefficients", "std_errors"))
    for dropped in undefined | zeros, undefined:
        if np.array_equal(dropped, aliased):
            model = case
        elif dropped.any() and (reduced := conventions.without_columns(case, dropped)):
            model, is_swap = reduced, reduced.fit.rank == case.fit.rank
            choice = conventions.OTHER_COLUMN if is_swap else conventions.NEARLY_ALIASED
            verdict.conventions.add(choice)
        else:
            continue
        if (dropped & zeros).any():
            verdict.conventions.add(conventions.ZEROS)
        for name, given in lists.items():
            if len(given) == len(dropped):
                given[dropped & (given == (1 if name in P_VALUES else 0))] = np.nan
        return model
    if not undefined.any():  # it dropped none of the aliased columns
        verdict.conventions.add(conventions.SHARED)
    return case


def judge_solution(verdict: CaseVerdict, fitted: Target, digits: float | None) -> Finding:
    """Coefficients that are shared among aliased columns. Any that give the fitted values do."""
    fit, b = verdict.case.fit, verdict.given["coefficients"]
    if verdict.case.group == degenerate.GROUP and fit.rank == 1:
        if not (scaling := degenerate.shortest_by(b, fit)):
            claim = f"coefficients[{fit.names[1]}] is {float(b[1])!r}, but should be undefined"
            return Finding(0.0, f"{claim}: {UNDETERMINED}")
        if scaling == "two":
            verdict.conventions.add(conventions.POWERS_OF_TWO)
    x, offset = verdict.case.sizes.x, fit.design.offset
    values = counted(fit, b @ x + (0 if offset is None else offset.astype(float)))
    finding = judge_values("(x @ coefficients)", values, fitted, [], digits)
    # Parts that cancel can be of any size, but no rule for choosing makes them vast.
    d = length(x)
    d = np.where(d > 0, d, d.max())
    if not finding.fault and length(b * d) > NOISE * length(verdict.case.sizes.b * d) > 0:
        vast = f"coefficients are over {NOISE} times as large as a solution needs to be"
        return Finding(0.0, vast)
    return finding


def taken_as_right(verdict: CaseVerdict, key: str, model: Case) -> Any:
    """Which values hang on what the program did with aliased columns, and so are not judged."""
    if model.group == degenerate.GROUP:
        may_be_undefined = degenerate.may_be_undefined(key, model.fit, verdict.given)
        return may_be_undefined and ~np.isfinite(verdict.given[key])
    is_shared = conventions.SHARED in verdict.conventions and key in PER_COEFFICIENT
    return is_shared and ~conventions.determined(model.fit)


def judge_key(
    verdict: CaseVerdict, key: str, model: Case, reading: Case, digits: float | None
) -> Finding:
    """One quantity, in one reading of the model that the program chose."""
    if key == "coefficients" and conventions.SHARED in verdict.conventions:
        return judge_solution(verdict, model.target_in(reading, "fitted"), digits)
    given, usual = verdict.given[key], model.target_in(reading, key)
    if len(given) == len(usual.truth):
        given = np.where(taken_as_right(verdict, key, model), usual.truth, given)
    names = verdict.case.report["terms"]
    if (finding := judge_values(key, given, usual, names, digits)).fault:
        for convention, target in conventions.alternatives(key, reading, usual):
            if not (excused := judge_values(key, given, target, names, digits)).fault:
                verdict.conventions.add(convention)
                return excused
    return finding


def judge_reading(
    unjudged: CaseVerdict, model: Case, reading: Case, digits: float | None
) -> CaseVerdict:
    verdict = replace(unjudged, findings={**unjudged.findings}, conventions={*unjudged.conventions})
    for key in (key for key in verdict.given if key in model.targets):
        verdict.findings[key] = judge_key(verdict, key, model, reading, digits)
        if model.group == degenerate.GROUP and verdict.findings[key].digits is None:
            is_undefined = not np.isfinite(verdict.given[key]).any()
            if is_undefined or degenerate.at_a_limit(key, model.targets).any():
                verdict.findings[key] = Finding(ALL_DIGITS)  # no digits to count, but it is right
    return verdict


def is_nearer(verdict: CaseVerdict, rival: CaseVerdict) -> bool:
    if len(verdict.faults) != len(rival.faults):
        return len(verdict.faults) < len(rival.faults)
    ours, theirs = (sum(f.digits or 0 for f in v.findings.values()) for v in (verdict, rival))
    return ours > theirs + NEARER


def has_full_marks(verdict: CaseVerdict) -> bool:
    counts = (finding.digits for finding in verdict.findings.values())
    return not verdict.faults and all(count is None or count >= FULL_MARKS for count in counts)


def judge_nearest(unjudged: CaseVerdict, digits: float | None) -> CaseVerdict:
    """The verdict under the reading of the data that the answer is nearest to.

    One reading holds for the whole answer. An intercept from one and a slope from another make a
    line that fits neither.
    """
    if unjudged.case.order:
        return judge_reading(unjudged, unjudged.case, unjudged.case, digits)
    keep_rows_used(unjudged)
    model = model_fitted(unjudged)
    best, aliased = judge_reading(unjudged, model, model, digits), model.fit.solution.aliased
    for reading in [] if has_full_marks(best) else model.readings:
        if not has_full_marks(best) and np.array_equal(reading.fit.solution.aliased, aliased):
            verdict = judge_reading(unjudged, model, reading, digits)
            best = verdict if is_nearer(verdict, best) else best
    # A fault quotes the values of this model, which may not be the one that the formula names.
    dropped = ", ".join(name for name, gone in zip(model.fit.names, aliased) if gone)
    if dropped and conventions.SHARED not in best.conventions:
        for key in filter(best.wrong, best.given):
            fault = f"{best.findings[key].fault} (in the model with {dropped} dropped)"
            best.findings[key] = replace(best.findings[key], fault=fault)
    return best


@lru_cache
def intended_key(key: str) -> str | None:
    """The key of the report that this one was meant to be, if any."""
    return next((ours for ours in (*NUMBERS, "terms") if is_slip_for(key, ours)), None)


def key_faults(verdict: CaseVerdict, left_out: Iterable[str]) -> list[str]:
    """A required key is missed only if the case has it, and double precision can settle it."""
    case, misspelt = verdict.case, filter(intended_key, verdict.unknown_keys)
    faults = [f"the key {key[:40]!r} should be {intended_key(key)!r}" for key in misspelt]
    for key in left_out:
        if key in case.report and np.isfinite(case.targets[key].allowance).any():
            faults.append(f"{key} is required, but was left out")
    return faults


def judge_declined(case: Case, answer: Any) -> CaseVerdict | None:
    """The verdict on anything but results: trouble, rubbish, a skip or an error."""
    may_refuse = case.group == degenerate.GROUP and degenerate.lacks_an_answer(case.fit)
    refusal = CaseVerdict(case, findings={"error": Finding(ALL_DIGITS)})
    if isinstance(answer, Trouble):
        return refusal if may_refuse and answer.is_error else CaseVerdict(case, answer.what)
    if not isinstance(answer, Mapping):
        shown = reprlib.repr(answer)
        return CaseVerdict(case, f"answered {shown}, which is not an object of results")
    is_error = isinstance(answer.get("error"), str)
    if is_error and may_refuse:
        return refusal
    if answer.get("skip") is True:
        return CaseVerdict(case)
    if is_error and case.fit.solution.aliased.any():
        return CaseVerdict(case, conventions={conventions.REFUSES})
    return CaseVerdict(case, f"reported an error: {answer['error'][:200]}") if is_error else None


@exactly()
def judge(
    case: Case, answer: Any, digits: float | None = None, required: Iterable[str] = ()
) -> CaseVerdict:
    if declined := judge_declined(case, answer):
        return declined
    known = *NUMBERS, *LABELS, "skip", "error"
    verdict = CaseVerdict(case, unknown_keys=[str(key) for key in answer if key not in known])
    for key in (key for key in NUMBERS if key in answer):
        if (values := read_values(answer[key])) is None:
            shown = reprlib.repr(answer[key])
            verdict.findings[key] = Finding(0.0, f"{key} is not numbers: {shown}")
        else:
            verdict.given[key] = values
    if case.order and ignores_order(case, verdict.given):
        return CaseVerdict(case)
    line_up(verdict, answer.get("terms"))
    verdict = judge_nearest(verdict, digits)
    if verdict.wrong("coefficients"):  # then its way with the columns was no convention
        verdict.conventions -= {conventions.SHARED, conventions.POWERS_OF_TWO, conventions.LEFT_OUT}
    if faults := key_faults(verdict, (key for key in required if key not in answer)):
        verdict.findings["keys"] = Finding(None, "; ".join(faults))
    return verdict
