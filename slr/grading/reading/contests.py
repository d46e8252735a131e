"""What may contest a right value: other candidates beside it, or a rival under the same name."""

import re

import numpy as np

from ...reference.quantities import QUANTITIES
from .evidence import Evidence, are_among
from .offers import NEAR, Offer
from .subject import Naming

REPEATS = re.compile(r"\b(for|while|[a-z]apply|[Mm]ap\w*)\b")


def has_candidates_beside(name: str, offer: Offer, wrong: list[Offer], evidence: Evidence) -> bool:
    """Other values from one line under one label, as from a loop or in a list of guesses."""
    seen, subject = offer.seen, evidence.subject
    if offer.is_whole or seen.model:
        # One line may print several things. It prints candidates only by running again and again.
        may_repeat = seen.place != seen.step.place or REPEATS.search(seen.step.code)
        is_eligible = (offer.is_alone or seen.model) and (seen.label or may_repeat)
        alike = (o for o in wrong if o.seen is not seen and o.seen.where == seen.where)
        others = list(alike) if is_eligible else []
    else:
        others = [o for o in wrong if o.seen is seen and seen.is_own]
        if offer.naming < Naming.QUALIFIED:  # any list may hold it, but not beside its own mistakes
            others = [o for o in others if are_among(o.first, *subject.mistaken(name))]
    # Other statistics are no guesses, and nor are the ones in a matrix of correlations. But a
    # function was asked for each answer by itself.
    known = np.append(
        [0, 1], [] if subject.task.function and offer.is_stated else subject.statistics
    )
    others = [other for other in others if not are_among(other.first, known)]
    return bool(others) and not closes_in(others, offer)


def closes_in(steps: list[Offer], end: Offer) -> bool:
    """Whether values near the right one step by step, as those of gradient descent do."""
    gaps = [abs(s.first - end.first).max() for s in steps if s.first.shape == end.first.shape]
    return len(gaps) > 2 and gaps[-3] >= gaps[-2] >= gaps[-1] <= NEAR * abs(end.first).max()


def other_name(wanted: str, offer: Offer, evidence: Evidence) -> str:
    """The quantity that the student took a right value for, if that is another that was asked."""
    subject, meanings = evidence.subject, evidence.meanings.get(offer.seen.label, {})
    # A solution's test_r2 is naturally called R2, but not by the name of another of its own.
    is_custom = wanted not in QUANTITIES
    others = subject.task.custom if is_custom else subject.task.points
    for name in others if offer.is_alone and not offer.naming else ():
        is_called = meanings.get(name, 0) >= (Naming.LOOSE if is_custom else Naming.PLAIN)
        if is_called and not are_among(offer.first, subject.values_of([name])):
            return name
    return ""


def is_rival(
    name: str, offer: Offer, right: list[Offer], wrong: list[Offer], evidence: Evidence
) -> bool:
    """Whether a wrong value is put forward as this quantity too."""
    seen, subject = offer.seen, evidence.subject
    if not (offer.is_alone and offer.naming) or is_working(name, offer, evidence):
        return False
    if offer.naming < Naming.PLAIN and evidence.is_another_models(offer):
        return False
    same = [each for each in wrong if each.seen.label == seen.label]
    for each in right:
        is_earlier_step = each.seen.label == seen.label and closes_in(same, each)
        if each.seen is seen or are_among(offer.first, each.first) or is_earlier_step:
            return False
    # It may be right for another meaning of its name, as a percentage, or in another task.
    meant = [name, *evidence.meanings.get(seen.label, {}), *subject.custom]
    meant += subject.task.points if offer.naming == Naming.LOOSE else []
    here, elsewhere = subject.values_of(meant), subject.values_of(meant, elsewhere=True)
    return not are_among(offer.first, here, 100 * here, elsewhere)


def is_working(name: str, offer: Offer, evidence: Evidence) -> bool:
    """A variable that is never shown is only a step if it is loosely named, or is set again."""
    seen = offer.seen
    if seen.is_shown:
        return False
    # A constant under a name such as beta_1 is a setting, as for a simulation.
    if offer.naming < Naming.PLAIN or (evidence.is_typed(name, offer) and seen.label != name):
        return True
    later = evidence.seen[evidence.seen.index(seen) + 1 :]
    return any(not s.is_shown and s.label == seen.label and s.step != seen.step for s in later)
