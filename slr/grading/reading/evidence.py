"""What the runs show about one value: is it right, was it calculated, and could it be luck?"""

import numpy as np

from ...marking.placeholders import Answer, is_constant
from ...marking.rounding import last_place, rounds_to
from ...marking.working import Array
from ...reference.quantities import COUNTS
from ..running.records import Run
from .offers import NEAR, Offer
from .sightings import MOST_PARTS, sightings
from .subject import SAME, Subject

LUCK = 0.02  # the most chance that an unnamed number is right by accident


def varies(answer: Answer) -> bool:
    return len(answer) > 1 and not is_constant(answer)


def is_rounded(values: Array) -> bool:
    return all(float(f"{value:.9g}") == value for value in values[:MOST_PARTS].tolist())


def are_among(values: Array, *known: Array) -> bool:
    """Whether each value is one of the known ones, to the digits that it shows."""
    pool = np.concatenate([[], *known])
    for value in values[:MOST_PARTS].tolist():
        room = last_place(value) if last_place(value) <= NEAR * abs(value) else 0  # two figures
        if not (abs(pool - value) <= max(room, SAME * abs(value))).any():
            return False
    return True


class Evidence:
    def __init__(self, runs: list[Run], subject: Subject) -> None:
        self.subject, self.sets = subject, min(len(subject.judge.problems), len(runs))
        self.seen = [seen for seen in sightings(runs) if len(seen.answer) >= self.sets]
        self.meanings = {label: subject.meanings(label) for label in {s.label for s in self.seen}}
        models = {model for step in runs[0].steps for model in step.models}
        models |= {seen.model for seen in self.seen if seen.model}
        self.other_models = [model for model in models if not subject.is_fitted_by(model)]
        self.has_the_model = len(self.other_models) < len(models)
        self.has_another_instead = bool(models) and not self.has_the_model
        rows = len(subject.problem.model.y)
        self.has_data = bool(models) or any(seen.answer[0].size >= rows for seen in self.seen)
        self.has_read_copies = any(varies(seen.answer) for seen in self.seen)
        self.literals = {value for step in runs[0].steps for value in step.literals}

    def is_exact(self, name: str, offer: Offer) -> bool:
        return np.allclose(offer.first, self.subject.truths(name)[0], SAME, 1e-12, equal_nan=True)

    def is_right(self, name: str, offer: Offer) -> bool:
        if not self.subject.judge.is_right(name, offer.answer[: self.sets]):
            return False
        if self.sets > 1 or offer.is_named:
            return True
        # A package does not round, so among the cells of a table a near miss is another number.
        if offer.seen.model or not (offer.seen.is_own or is_rounded(offer.first)):
            return self.is_exact(name, offer) and bool(
                offer.naming or not self.is_lucky(name, offer)
            )
        return bool(offer.naming) or offer.is_shown_alone or not self.is_lucky(name, offer)

    def is_lucky(self, name: str, offer: Offer) -> bool:
        """Whether so short a number could match by accident, given how many there were to match."""
        truths = self.subject.truths(name)
        if varies(offer.answer) and all(map(rounds_to, truths, offer.answer)):
            return False
        chance, values = 1.0, offer.first[:MOST_PARTS].tolist()
        for value, truth in zip(values, truths[0].tolist()):
            window = max(min(last_place(value), 0.5), abs(value - truth))
            chance *= min(window / abs(value), 1) if value else 1
        others = np.concatenate([[], *(s.answer[0] for s in self.seen if s.answer[0].size < 5)])
        alike = np.unique(others[abs(others - values[0]) < abs(values[0]) / 2])
        return chance * max(len(alike), 1) > LUCK

    def is_beyond_suspicion(self, name: str, offer: Offer) -> bool:
        is_exempt = name in COUNTS or not self.subject.task.vary_data
        return is_exempt or varies(offer.answer) or offer.seen.model is not None

    def is_typed(self, name: str, offer: Offer) -> bool:
        """It stays as it is whatever the data, is no model's, and is written out in the code."""
        if self.is_beyond_suspicion(name, offer):
            return False
        if not self.subject.is_judged_on_own_data:
            return varies(self.subject.truths(name))
        if not offer.first.any():  # a p-value or a sum of residuals may well round to 0
            return not (offer.naming and self.has_data)
        # A whole number may be elsewhere in the code by chance, as an index or a power.
        written = self.literals if (offer.first % 1).any() else offer.seen.step.literals
        return set(abs(offer.first).tolist()) <= written

    def has_every_digit(self, name: str, offer: Offer) -> bool:
        return self.is_exact(name, offer) and not is_rounded(offer.first)

    def is_calculated(self, name: str, offer: Offer) -> bool:
        """It follows the altered data. Or the script had the data from elsewhere, and used them."""
        if self.is_beyond_suspicion(name, offer):
            return True
        if self.has_read_copies and varies(self.subject.truths(name)):
            return self.has_the_model and self.has_every_digit(name, offer)
        return self.has_data

    def is_another_models(self, offer: Offer) -> bool:
        held = (values for model in self.other_models for values in model.numbers.values())
        return are_among(offer.first, *held)

    def is_near_miss(self, name: str, offer: Offer) -> bool:
        """Whether a wrong value is within a few percent, and nothing else accounts for that."""
        for values, truth in zip(offer.answer, self.subject.truths(name)[: self.sets]):
            if values.shape != truth.shape or not np.allclose(values, truth, NEAR, 0, True):
                return False
        if self.is_another_models(offer) or self.place_predicted(name, offer.first) is not None:
            return False
        if offer.is_named:
            return True
        is_statistic = not is_rounded(offer.first) and are_among(
            offer.first, self.subject.statistics
        )
        is_put_forward = offer.is_shown_alone or (offer.is_alone and bool(offer.naming))
        return is_put_forward and not (self.has_another_instead or is_statistic or name in COUNTS)

    def place_predicted(self, name: str, values: Array) -> float | None:
        """The x, of those in the code, at which the right line gives this wrong prediction."""
        model = self.subject.problem.model
        if name != "predicted" or not model.is_simple or values.size != 1:
            return None
        if last_place(values.item()) > abs(values.item()) / 2000:  # too few digits to tell
            return None
        intercept, slope = model.truth["coefficients"]
        places = sorted(self.literals - set(model.x_new[-1].tolist()))  # type: ignore[index]
        return next(
            (x for x in places if are_among(values, np.array([intercept + slope * x]))), None
        )
