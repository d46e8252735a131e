"""What went wrong, told from the models that the student fitted and the errors that they met.

Few students divide by n − 1. Most lose marks by fitting something else, and the harness saw what.
"""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from ...base.errors import listing
from ...marking.meanings import meaning, words_of
from ...reference.quantities import PER_NEW_ROW, QUANTITIES
from ..running.records import Model, Run, Step
from .evidence import Evidence, are_among
from .sightings import MOST_PARTS
from .subject import Subject

LEVELS = 0.8, 0.9, 0.95, 0.98, 0.99
ASSIGNED = re.compile(r"([\w.]+(?:, *[\w.]+)*) *(?:<-|=(?!=))")
INTERCEPT = "(Intercept)"


def accounts(run: Run, lost: list[str], subject: Subject) -> list[str]:
    """Why these quantities were not given, where the run shows it."""
    if not set(lost) & set(QUANTITIES):  # a solution's quantity may be about any model
        return []
    models = [model for step in run.steps for model in step.models]
    if right := [model for model in models if subject.is_fitted_by(model)]:
        evidence = Evidence([run], subject)
        found = [*wrong_places(evidence, lost), *wrong_levels(evidence, lost)][:1]
        return found or [
            f"{right[0].place} fits the right model, but no line gives {listing(lost)}."
        ]
    models = [model for model in models if not subject.is_fitted_by(model, elsewhere=True)]
    nearest = sorted(models, key=lambda model: likeness(model, subject))[-1:]
    return [difference(model, subject) for model in nearest]


def likeness(model: Model, subject: Subject) -> tuple[float, bool, bool]:
    asked = subject.problem.model
    theirs = set(words_of(" ".join([model.response, *(model.terms or ())]))) - {"intercept"}
    shared = len(theirs & subject.variables) / len(theirs | subject.variables)
    return shared, model.coefficients.size == len(asked.terms), model.n == asked.fit.n


def difference(model: Model, subject: Subject) -> str:
    asked, size = subject.problem.model, model.coefficients.size
    terms = [term for term in model.terms or () if term != INTERCEPT]
    fitted = model.formula or f"{size} coefficient{'s' if size > 1 else ''}"
    if terms and not model.formula:
        fitted = f"{model.response or 'the response'} ~ {' + '.join(terms[:12])}"
    rows = f" on {model.n} rows" if model.n else ""
    wanted = f"{asked.formula.text} on {asked.fit.n}"
    if subject.task.weights:
        wanted += f", with the weights {subject.task.weights}"
    told = f"{model.place} fits {fitted[:200]}{rows}; the question asks for {wanted}."
    if size != len(asked.terms) or model.n not in (None, asked.fit.n):
        return told
    if words_of(fitted) != words_of(asked.formula.text):
        return told if model.formula else f"{told} Check the columns, and that none is rescaled."
    if others := sorted(set(terms) - set(asked.terms)):
        return f"{told} It has a coefficient {others[0]}, so another level may be the baseline."
    return f"{told} Its numbers differ, so a column was rescaled or changed, or the weights differ."


def wrong_places(evidence: Evidence, lost: list[str]) -> Iterator[str]:
    """Predictions from the right model, but not where they were asked for."""
    fitted = evidence.subject.problem.model.truth["fitted"]
    for seen in reversed(evidence.seen) if set(lost) & set(PER_NEW_ROW) else ():
        values = seen.answer[0]
        if values.shape == fitted.shape and seen.is_shown and np.allclose(values, fitted):
            yield f"{seen.place} predicts at the data's own rows, so the new values went unused."
        elif seen.is_shown and (x := evidence.place_predicted("predicted", values)):
            yield f"{seen.place} predicts at {x:g}, which is not where the question asks."


def wrong_levels(evidence: Evidence, lost: list[str]) -> Iterator[str]:
    problem = evidence.subject.problem
    small = [s for s in evidence.seen if s.answer[0].size <= MOST_PARTS and not s.model]
    for name, level in product(
        [n for n in lost if n.endswith("_lower") and n in QUANTITIES], LEVELS
    ):
        limits = problem.working(own={"level": level})[name]  # type: ignore[dict-item]
        for seen in small if level != problem.level else ():
            if are_among(limits, seen.answer[0]):
                yield f"{seen.place} has the level {level:.0%}, which is not the one asked for."


def error_behind(run: Run, name: str, subject: Subject) -> str:
    """The error likeliest to have cost an answer: in the statement most about it, or its cause."""

    def relevance(step: Step) -> tuple[bool, int]:
        words = set(words_of(step.code[:120]))
        is_named = name in meaning(step.code[:120]).quantities or set(words_of(name)) <= words
        return is_named, len(words & subject.variables)

    failed = [step for step in run.steps if step.errors]
    if not failed:
        return ""
    blamed = max(reversed(failed), key=relevance)
    for earlier in reversed(failed[: failed.index(blamed)]):
        targets = ASSIGNED.match(earlier.code)
        is_cause = targets and set(re.split(", *", targets[1])) & set(blamed.uses)
        if (
            is_cause
            or earlier.errors[-1].partition(": ")[2] == blamed.errors[-1].partition(": ")[2]
        ):
            blamed = earlier
    return blamed.errors[-1]
