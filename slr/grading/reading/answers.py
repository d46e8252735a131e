"""Which number is the student's answer to each quantity, or why a person must decide.

A statistic is recognised by its value, since no other number agrees with it to so many digits.
So is a known mistake. Names only say which of two values was meant. For each quantity:

1. A function's result stands as it is named or ordered.
2. A right value counts, unless it was typed in, or the student put forward a known mistake more
   firmly. Whatever else contests it leaves the mark *open*, for a person.
3. Otherwise the answer is a value that shows a known mistake or is named so. A near miss is open.
"""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ...marking.diagnosis import Verdict
from ...marking.placeholders import Answer
from ...marking.slips import SLIPS
from ...reference.quantities import OVERALL, PER_COEFFICIENT, QUANTITIES
from ..running.records import Run
from .contests import has_candidates_beside, is_rival, other_name
from .evidence import Evidence, are_among, is_rounded
from .offers import Offer, by_position, gathered, offers_for
from .subject import Naming, Subject

MOST_TRIES = 12  # values in which to look for a known mistake, or for a flaw
OTHER_MODELS = {slip.id for slip in SLIPS if "model" in slip.rules}


@dataclass(frozen=True)
class Finding:
    """What was read for one quantity."""

    answer: Answer | None = None
    place: str = ""
    source: str = ""  # the place, and the name or the code there
    doubt: str = ""  # why the mark is open
    is_typed: bool = False
    calculations: int = 0  # how many separate ones gave the right value
    file: str = ""  # the one that it was read from


def find_answers(runs: list[Run], subject: Subject) -> dict[str, Finding]:
    """There is one run for each data set, unless the submission was cut short."""
    asked = subject.task.points
    if len(runs) != len(subject.question.examiner.problems):
        runs = runs[:1] if subject.is_judged_on_own_data else []
    if not (runs and asked):
        return dict.fromkeys(asked, Finding())
    with np.errstate(all="ignore"):
        reader = Reader(runs, subject)
        # In the order of the calculation, since a wrong value may follow from an earlier one.
        for name in filter(asked.__contains__, dict.fromkeys([*QUANTITIES, *asked])):
            reader.found[name] = reader.read(name)
    return {name: reader.found[name] for name in asked}


def finding(offer: Offer, doubt: str = "") -> Finding:
    return Finding(offer.answer, offer.seen.place, offer.seen.source, doubt)


def calculations(right: list[Offer]) -> int:
    """Two routes to one number differ in its last digits, where a copy of it does not."""
    exact = [offer for offer in right if not is_rounded(offer.first)]
    digits = {np.concatenate(offer.answer).tobytes() for offer in exact}
    parts = {offer.seen.label for offer in exact if offer.seen.model}  # t's p-value, and F's
    return max(len(digits), len(parts)) or len({offer.seen.place for offer in right})


class Reader:
    def __init__(self, runs: list[Run], subject: Subject) -> None:
        self.subject, self.evidence = subject, Evidence(runs, subject)
        self.positions = by_position(runs, subject) if subject.task.function else {}
        self.found: dict[str, Finding] = {}

    def read(self, name: str) -> Finding:
        evidence, subject = self.evidence, self.subject
        offers = [self.positions[name]] if name in self.positions else []
        for seen in evidence.seen:
            offers += offers_for(name, seen, evidence.meanings[seen.label], subject)
        offers.sort(key=lambda offer: offer.firmness)  # of the firmest, the latest comes last
        if subject.task.function:
            offers = [offer for offer in offers if offer.is_stated] or offers
        right = [offer for offer in offers if evidence.is_right(name, offer)]
        wrong = [offer for offer in offers if offer not in right]
        if not right and not (subject.task.function and any(o.is_stated for o in offers)):
            right = [
                o for o in gathered(name, evidence.seen, subject) if evidence.is_right(name, o)
            ]
        if calculated := [offer for offer in right if not evidence.is_typed(name, offer)]:
            return self.right_answer(name, calculated, wrong)
        instead = self.wrong_answer(name, wrong)
        typed = [offer for offer in right if offer.naming or not evidence.is_lucky(name, offer)]
        if typed and not instead.answer:
            return replace(finding(typed[-1]), is_typed=True)
        return instead

    def right_answer(self, name: str, right: list[Offer], wrong: list[Offer]) -> Finding:
        evidence = self.evidence
        # The firmest is read, unless another is beyond doubt.
        found = {offer: self.on_its_merits(name, offer, wrong) for offer in right[-MOST_TRIES:]}
        best = max(reversed(found), key=lambda offer: not found[offer].doubt)
        result = replace(found[best], calculations=calculations(right))
        rivals = (o for o in reversed(wrong) if is_rival(name, o, right, wrong, evidence))
        for rival in islice(rivals, MOST_TRIES):
            slip = None if evidence.is_typed(name, rival) else self.slip_in(name, rival)
            # The line through the origin, or of x on y, may well be the next question.
            is_surely_wrong = slip and OTHER_MODELS.isdisjoint(slip.mistakes)
            if is_surely_wrong and rival.firmness > best.firmness:
                return finding(rival)
            # Where several models are fitted, a name such as slope_men is likely one of theirs.
            has_model = rival.naming < Naming.PLAIN and evidence.other_models
            is_unexplained = rival.is_named and (evidence.is_typed(name, rival) or not has_model)
            if (slip or is_unexplained) and not result.doubt:
                result = replace(result, doubt=f"{rival.seen.source} has another value")
        return result

    def on_its_merits(self, name: str, offer: Offer, wrong: list[Offer]) -> Finding:
        """A right value, with any doubt. It keeps its points unless they are likely unearned."""
        evidence = self.evidence
        if has_candidates_beside(name, offer, wrong, evidence):
            is_leading = not offer.is_whole and offer.first[0] == offer.seen.answer[0][0]
            is_leading &= not self.subject.task.function  # as in a printed row of a table
            found = finding(offer, "it is one of several candidates")
            return found if offer.seen.model or is_leading else replace(found, answer=None)
        if other := other_name(name, offer, evidence):
            return replace(finding(offer, f"the right value is called {other}"), answer=None)
        if not evidence.is_calculated(name, offer):
            found = finding(offer, "it does not follow the altered data, nor come from a model")
            is_likely = evidence.has_the_model or evidence.has_every_digit(name, offer)
            return replace(found, is_typed=not is_likely)
        if not offer.naming and evidence.is_lucky(name, offer):
            return finding(offer, "so short a number may match by luck")
        is_inexact = not (is_rounded(offer.first) or evidence.is_exact(name, offer))
        if is_inexact and evidence.has_another_instead and evidence.sets == 1:
            return finding(offer, "it is nearly right, but may come from another model")
        return finding(offer)

    def wrong_answer(self, name: str, wrong: list[Offer]) -> Finding:
        evidence = self.evidence
        free = [offer for offer in reversed(wrong) if not self.is_spoken_for(name, offer)]
        calculated = [offer for offer in free if not evidence.is_typed(name, offer)]
        near = [offer for offer in calculated if evidence.is_near_miss(name, offer)]
        loose = [offer for offer in calculated if offer.naming]
        named = [offer for offer in loose if offer.is_named]
        for offer in (named[:2] or loose[:MOST_TRIES]) + near[:3]:
            if self.slip_in(name, offer):
                return finding(offer)
        if near:
            return finding(near[0], "it misses by a few percent, as after early rounding")
        named += [offer for offer in free if offer.is_named]
        for offer in named + [offer for offer in loose if offer.is_shown_alone]:
            is_typed = self.subject.is_judged_on_own_data and evidence.is_typed(name, offer)
            return replace(finding(offer), is_typed=is_typed)
        return Finding()

    def slip_in(self, name: str, offer: Offer) -> Verdict | None:
        """The verdict on a value, if it shows a known mistake or follows from an earlier one."""
        answers = {k: f.answer for k, f in self.found.items() if f.answer and not f.is_typed}
        answers[name] = offer.answer
        judged = {key: answer[: self.evidence.sets] for key, answer in answers.items()}
        (verdict,) = (v for v in self.subject.judge.diagnose(judged) if v.quantity == name)
        return verdict if verdict.kind in ("mistake", "follows") else None

    def is_spoken_for(self, name: str, offer: Offer) -> bool:
        """Whether a value is the right answer to something else, as the only interval may be."""
        subject, model = self.subject, offer.seen.model
        if not (offer.naming or offer.is_shown_alone):
            return True  # nothing puts it forward at all
        if are_among(offer.first, subject.values_of([name], elsewhere=True)):
            return True
        if offer.is_named and offer.naming == Naming.PLAIN:
            return False
        if model and (subject.is_fitted_by(model) or subject.is_fitted_by(model, elsewhere=True)):
            return True
        known = [subject.values_of(other for other in subject.task.points if other != name)]
        if not offer.seen.is_own:  # a summary's t is no wrong answer to a test of another null
            known += [subject.problem.model.truth[key] for key in (*PER_COEFFICIENT[:4], *OVERALL)]
        return are_among(offer.first, *known)
