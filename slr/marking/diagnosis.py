"""Is an answer right, and if not, why not?

Quantities are taken in the order of the calculation. Each gets the cheapest account that fits
every data set: right; a consequence of what has already gone wrong; one new mistake; two. If two
accounts are equally cheap, or one could fit by luck, no mistake is named. A wrong count of degrees
of freedom is remembered even if it has no name, so that it costs once.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, islice, permutations
from typing import Any

import numpy as np

from ..reference.quantities import P_VALUES, QUANTITIES
from .mistakes import HAND_MISTAKES, MISTAKES, REWORDED
from .placeholders import Answer, is_constant, is_placeholder
from .rounding import CLOSE, Claim, Custom, allowances, coarsest
from .slips import MISCOUNTS, PAIR, ROUTES, SLIPS
from .working import Account, Array, Problem, Slip

LUCK = {1: 0.25, 2: 1e-4}  # the most luck for naming one mistake, or one of the many pairs
MOST_COUNTS = 4  # with many rows, a rounded answer fits several neighbouring counts
MOST_RECURRING = 3  # earlier mistakes in one later answer
WORDS = MISTAKES | HAND_MISTAKES


@dataclass(frozen=True)
class Verdict:
    quantity: str
    kind: str  # right, follows, mistake, unknown, rounded, constant, unfounded or missing
    mistakes: tuple[str, ...] = ()  # those that first show here
    looks_rounded: bool = False  # unknown, but no farther off than rounding on the way could put it

    @property
    def earns_points(self) -> bool:
        return self.kind in ("right", "follows")


class Examiner:
    """One question, asked of one or more data sets, and the slips to look for in its answers.

    A quantity in `by_first` is right if it is right on the first set, whatever the others show.
    """

    def __init__(
        self,
        problems: Sequence[Problem],
        digits: int | None = None,
        custom: Iterable[Custom] = (),
        by_first: Collection[str] = (),
        catalogue: Sequence[Slip] = SLIPS,
    ) -> None:
        self.problems, self.digits, self.by_first = problems, digits, by_first
        self.custom = {quantity.name: quantity for quantity in custom}
        self.catalogue = catalogue
        self.relevant: dict[str, list[Slip]] = {name: [] for name in self.custom}
        self.first: Examiner | None = None

    @cached_property
    def slips(self) -> list[Slip]:
        return [slip for slip in self.catalogue if slip.applies(self.problems[0].model)]

    def on_first(self) -> "Examiner":
        """An examiner of the first data set alone, which is the instructor's own."""
        if self.first is None:
            custom = (Custom(name, each.truth[:1]) for name, each in self.custom.items())
            self.first = Examiner(self.problems[:1], self.digits, custom)
        return self.first

    def expected(self, name: str, account: Account = ()) -> Iterator[Array]:
        if name in self.custom:
            return iter(self.custom[name].truth)
        return (problem.working(account)[name] for problem in self.problems)

    def truth(self, name: str) -> Array:
        """The right value on the first data set."""
        return next(self.expected(name))

    def claim(self, name: str, answer: Answer) -> Claim:
        truths, kind = list(self.expected(name)), name
        noises: list[Any] = [problem.noise.get(name, 0.0) for problem in self.problems]
        if custom := self.custom.get(name):
            kind = custom.rounded_like(rows=len(self.problems[0].model.y))
            noises = list(map(custom.noise, truths))
        rooms = allowances(kind, answer, truths, self.digits)
        return Claim(name, answer, truths, rooms, noises, self.digits)

    def is_right(self, name: str, answer: Answer) -> bool:
        if name in self.by_first:
            return self.on_first().is_right(name, answer[:1])
        return self.claim(name, answer).is_close

    def slips_in(self, name: str) -> list[Slip]:
        """The slips that can change a quantity."""

        def changes(slip: Slip) -> bool:
            return not all(
                a.shape == b.shape and np.allclose(a, b, rtol=1e-11, atol=0, equal_nan=True)
                for a, b in zip(self.expected(name, (slip,)), self.expected(name))
            )

        if name not in self.relevant:
            self.relevant[name] = list(filter(changes, self.slips))
        return self.relevant[name]

    def diagnose(self, answers: Mapping[str, Answer | None]) -> list[Verdict]:
        return Paper(self, answers).verdicts()

    def blind_spots(self, names: Sequence[str]) -> list[str]:
        """Mistakes that would go unnamed here, in answers rounded as far as is allowed."""
        # A p-value too small for a float is the same whatever slip is made in it.
        hidden = {s for name in names if name in P_VALUES for s in self.problems[0].steps_to(name)}
        usual: dict[str, Slip] = {}  # the first form of each mistake that matters here
        for slip in self.slips:
            if any(slip in self.slips_in(name) for name in names) or hidden & set(slip.rules):
                usual.setdefault(slip.id, slip)

        def is_named(slip: Slip) -> bool:
            answers = {
                name: [coarsest(name, v, self.digits) for v in self.expected(name, (slip,))]
                for name in names
            }
            return any(slip.id in verdict.mistakes for verdict in self.diagnose(answers))

        return [id for id in MISTAKES if id in usual and not is_named(usual[id])]


@dataclass
class Paper:
    """One student's answers, and what has been learnt from those that are marked so far."""

    examiner: Examiner
    answers: Mapping[str, Answer | None]
    made: list[str] = field(default_factory=list)  # the ids of mistakes
    miscounts: list[Slip] = field(default_factory=list)
    given: dict[str, Claim] = field(default_factory=dict)
    astray: dict[str, Claim] = field(default_factory=dict)  # wrong in a way that has no name
    placeholders: dict[str, Claim] = field(default_factory=dict)

    @property
    def problem(self) -> Problem:
        return self.examiner.problems[0]

    def verdicts(self) -> list[Verdict]:
        names = [name for name in QUANTITIES if name in self.answers]
        built_in = [self.mark(name, is_last=name == names[-1]) for name in names]
        return built_in + [self.mark_custom(name) for name in self.answers if name not in names]

    def is_settled(self, claim: Claim) -> bool:
        """Whether it is right on the first data set, and needs to be on no other."""
        name = claim.name
        return name in self.examiner.by_first and self.examiner.is_right(name, claim.answer)

    def mark_custom(self, name: str) -> Verdict:
        """The steps to it are not known, so no mistake is named and nothing is carried forward."""
        if (answer := self.answers[name]) is None:
            return Verdict(name, "missing")
        claim = self.examiner.claim(name, answer)
        # A constant is no fault where the true values are so close that it is right for each.
        if is_constant(answer) and not (is_constant(claim.truths) or claim.is_close):
            return Verdict(name, "constant")
        return Verdict(name, "right") if self.is_settled(claim) else unexplained(claim)

    def mark(self, name: str, is_last: bool) -> Verdict:
        if (answer := self.answers[name]) is None:
            return Verdict(name, "missing")
        claim = self.examiner.claim(name, answer)
        if self.is_settled(claim):
            verdict = Verdict(name, "right")
        elif not claim.is_close and is_placeholder(name, self.answers, self.examiner.problems):
            return self.mark_placeholder(claim)
        elif not claim.is_close and self.follows(claim, (), self.placeholders):
            return Verdict(name, "unfounded")
        else:
            verdict = self.unless_repeated(self.judge(claim), claim)
        if not is_last:
            self.remember(claim, verdict)
        return verdict

    def remember(self, claim: Claim, verdict: Verdict) -> None:
        """Keep whatever may explain a later answer."""
        if verdict.kind in ("mistake", "unknown"):
            self.miscounts += self.miscounts_in(claim)
        self.made += verdict.mistakes
        if claim.has_right_shape:
            self.given[claim.name] = claim
            # The upper limit may mirror the lower as it was shown, and not as it was calculated.
            carried = verdict.kind == "follows" and self.astray and claim.name == "prediction_lower"
            if carried or verdict.kind in ("unknown", "rounded"):
                self.astray[claim.name] = claim

    def unless_repeated(self, verdict: Verdict, claim: Claim) -> Verdict:
        """A swap moves two values. One value in both places is better explained as a repeat."""
        subject, separator, aspect = claim.name.partition("_")
        if "coefficients-swapped" not in verdict.mistakes or subject not in PAIR:
            return verdict
        partner = PAIR[1 - PAIR.index(subject)] + separator + aspect
        if other := self.answers.get(partner):
            both = claim, self.examiner.claim(partner, other)  # either may be the more rounded
            if any(one.matches(two.answer, CLOSE) for one, two in permutations(both)):
                return Verdict(claim.name, "unknown")
        return verdict

    def miscounts_in(self, claim: Claim) -> list[Slip]:
        """Each use of the counts of degrees of freedom that would give this wrong answer."""
        if "df_residual" not in self.problem.steps_to(claim.name):
            return []
        history = self.recurrences()

        def shows(forms: list[Slip]) -> bool:
            usable = (form for form in forms if form.applies(self.problem.model))
            return self.any_fits(claim, ((form, *old) for form in usable for old in history))

        fitting = islice(filter(shows, MISCOUNTS), MOST_COUNTS)
        return [form for forms in fitting for form in forms if form not in self.miscounts]

    def recurrences(self) -> list[Account]:
        """A student may make a slip in one place and not in another, so any of them may recur."""
        old = [slip for slip in self.examiner.slips if slip.id in self.made]
        return [kept for size in range(MOST_RECURRING + 1) for kept in different(old, size)]

    def history(self) -> list[Account]:
        """The accounts in which nothing new goes wrong."""
        named = self.recurrences()
        return named + [(form, *kept) for form in self.miscounts for kept in named]

    def detours(self, name: str) -> list[Account]:
        """Other right routes to a quantity, which part ways once something has gone wrong."""
        steps, model = self.problem.steps_to(name), self.problem.model
        routes = [route for route in ROUTES if route.applies(model) and steps & set(route.rules)]
        return [(*old, route) for old in self.history() for route in routes if old or self.astray]

    def mark_placeholder(self, claim: Claim) -> Verdict:
        """It may show a mistake, but it follows from none of the student's own values."""
        name, afresh = claim.name, replace(self, astray={})
        is_finite = any(np.isfinite(values).any() for values in claim.answer)
        # A line through the origin, seen in its slope, really does have an intercept of 0.
        if is_finite and afresh.any_fits(claim, self.history()):
            return Verdict(name, "follows")
        if claim.has_right_shape and name not in ("n", "df_residual"):  # t cannot have 0 of them
            self.placeholders[name] = claim
        if not is_finite:
            return Verdict(name, "unknown")
        if is_constant(claim.answer):
            return Verdict(name, "constant")
        verdict = self.unless_repeated(afresh.judge(claim), claim)
        return Verdict(name, "unknown") if verdict.earns_points else verdict

    def judge(self, claim: Claim) -> Verdict:
        if claim.matches(claim.truths):
            return Verdict(claim.name, "right")
        if self.any_fits(claim, self.history() + self.detours(claim.name)):
            return Verdict(claim.name, "follows")
        if self.follows_as_shown(claim):
            return Verdict(claim.name, "follows" if self.made or self.astray else "right")
        if mistakes := self.only_explanation(claim):
            return Verdict(claim.name, "mistake", mistakes)
        return unexplained(claim)

    def new_slips(self, name: str) -> list[Slip]:
        return [slip for slip in self.examiner.slips_in(name) if slip.id not in self.made]

    def only_explanation(self, claim: Claim) -> tuple[str, ...]:
        """The new mistakes that the first fruitful search finds, if it finds no rival to them."""
        new, history, luck = self.new_slips(claim.name), self.history(), claim.luck()
        # A slip that would have shown in an earlier answer, and did not, is the less likely.
        seen = {slip for name in self.given for slip in self.examiner.slips_in(name)}
        unseen = [slip for slip in new if slip not in seen]
        # Among which slips, for how many at once, and on top of what. The likeliest comes first.
        searches = [(unseen, 1, history + self.detours(claim.name)), (new, 1, history)]
        if not self.astray:
            searches += [(unseen, 2, history), (new, 2, history)]
        for slips, size, backgrounds in searches:
            if luck > LUCK[size]:
                break
            found = {
                tuple(sorted(slip.id for slip in fresh))
                for fresh in different(slips, size)
                if self.any_fits(claim, (fresh + old for old in backgrounds))
            }
            if found:
                return found.pop() if len(found) == 1 else ()
        return ()

    def any_fits(self, claim: Claim, accounts: Iterable[Account]) -> bool:
        """Whether some account gives the answer, from the true values or the student's own."""
        # They may have shown a rounded value, and used the exact one.
        rounded = [own for own in self.astray.values() if any(map(is_rounded, own.answer))]
        return any(
            claim.matches(self.examiner.expected(claim.name, account))
            or self.follows(claim, account, self.astray, rounded)
            for account in accounts
        )

    def follows_as_shown(self, claim: Claim) -> bool:
        """Whether the answer comes from the first so many answers, just as they were shown."""
        usable = [own for own in self.given.values() if all(values.any() for values in own.answer)]
        history = self.history()
        for count in range(len(usable), 0, -1):
            own = {each.name: each for each in usable[:count]}
            if any(self.follows(claim, account, own) for account in history):
                return True
        return False

    def follows(
        self, claim: Claim, account: Account, own: dict[str, Claim], blurred: Sequence[Claim] = ()
    ) -> bool:
        """Whether the answer comes from the student's own values, give or take the blurred ones."""
        if not own:
            return False

        def value(i: int, nudged: Claim | None = None) -> Any:
            values = {name: each.answer[i] for name, each in own.items()}
            if nudged:
                values[nudged.name] = nudged.answer[i] + nudged.rooms[i]
            return self.examiner.problems[i].working(account, values)[claim.name]

        def blur(i: int) -> Any:
            with np.errstate(all="ignore"):
                moves = [abs(value(i, each) - value(i)) for each in blurred]
                return np.nan_to_num(1.5 * sum(moves), posinf=0)

        sets = range(len(self.examiner.problems))
        return claim.matches(map(value, sets), slack=map(blur, sets) if blurred else ())


def unexplained(claim: Claim) -> Verdict:
    if claim.is_close:
        return Verdict(claim.name, "right")
    return Verdict(claim.name, "rounded" if claim.is_coarse() else "unknown")


def is_rounded(values: Array) -> bool:
    return float(f"{values[0]:.9g}") == float(values[0])


def different(slips: list[Slip], size: int) -> Iterator[Account]:
    """Every choice of `size` slips in which no two are forms of one mistake."""
    return (some for some in combinations(slips, size) if len({slip.id for slip in some}) == size)


def advice(verdict: Verdict) -> list[str]:
    """Paragraphs for the student. They hold no number from the data."""
    what = QUANTITIES.get(verdict.quantity, verdict.quantity)
    if verdict.kind == "mistake":
        return [
            f"[{id}] {REWORDED.get((id, verdict.quantity), WORDS[id])}" for id in verdict.mistakes
        ]
    if verdict.looks_rounded:
        return [
            "This looks like rounding on the way, though a small slip could also give it. "
            "Keep more digits in each step, round only at the end, and check again."
        ]
    return {
        "right": [],
        "follows": ["This is not the true value, but it follows correctly from your slip above."],
        "unknown": [f"This fits no known mistake. Check how you calculate {what}."],
        "rounded": ["This is rounded too far. Give more digits."],
        "constant": [f"This is the same for every data set. Calculate {what} from the data."],
        "unfounded": ["This rests on a value above that was not calculated from the data."],
        "missing": [f"No number was found for {what}. Name it {verdict.quantity}."],
    }[verdict.kind]
