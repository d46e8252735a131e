"""Is an answer right, and if not, why not?

Quantities are taken in the order of the calculation. Each gets the cheapest account that fits
every data set: right; a consequence of what has already gone wrong; one new mistake; two. If two
accounts are equally cheap, or one could fit by luck, no mistake is named. A wrong count of degrees
of freedom is remembered even if it has no name, so that it costs once.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, islice
from typing import Any

import numpy as np

from ..reference.comparison import ALL_DIGITS, agrees
from ..reference.quantities import P_VALUES, QUANTITIES
from .custom import Custom
from .hand_slips import HAND_MISTAKES
from .mistakes import MISCOUNTS, MISTAKES, PAIR, REWORDED, ROUTES, SLIPS
from .placeholders import Answer, is_constant, is_placeholder
from .rounding import allowance, allowances, last_place
from .working import Array, Problem, Slip

SAME = 6  # digits to which two routes through one calculation agree
CLOSE = 3.3  # all that rounding to three figures ever promises; enough for an iterative method
LUCK = {1: 0.25, 2: 1e-4}  # the most `luck` for naming one mistake, or one of the many pairs
MOST_COUNTS = 4  # with many rows, a rounded answer fits several neighbouring counts
WORDS = MISTAKES | HAND_MISTAKES

Account = tuple[Slip, ...]
Search = tuple[list[Slip], int, list[Account]]  # new slips, how many at once, and on top of what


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
    """Judges answers to one question, asked of one or more data sets.

    A quantity in `by_first` is right if it is right on the first set, whatever the others show.
    """

    slips: Sequence[Slip] = SLIPS  # those that it looks for

    def __init__(
        self,
        problems: Sequence[Problem],
        digits: int | None = None,
        custom: Iterable[Custom] = (),
        by_first: Collection[str] = (),
    ) -> None:
        self.problems, self.digits, self.by_first = problems, digits, by_first
        self.custom = {quantity.name: quantity for quantity in custom}
        self.relevant: dict[str, list[Slip]] = {}
        self.first: Examiner | None = None
        # One answer is compared with thousands of accounts.
        self.known_rooms = lru_cache(maxsize=256)(self.find_rooms)

    def on_first(self) -> "Examiner":
        """An examiner of the first data set alone, which is the instructor's own."""
        if self.first is None:
            custom = (quantity.on_first() for quantity in self.custom.values())
            self.first = Examiner(self.problems[:1], self.digits, custom)
        return self.first

    def rooms(self, name: str, answer: Answer) -> list[Array]:
        """How far rounding may have moved each value."""
        return self.known_rooms(name, tuple(values.astype(float).tobytes() for values in answer))

    def find_rooms(self, name: str, packed: tuple[bytes, ...]) -> list[Array]:
        answer = [np.frombuffer(values) for values in packed]
        truths = list(self.expected(name))
        if name in self.custom:
            name = self.custom[name].rounded_like(rows=len(self.problems[0].model.y))
        return allowances(name, answer, truths, self.digits)

    def expected(self, name: str, account: Account = ()) -> Iterator[Array]:
        if name in self.custom:
            return iter(self.custom[name].truth)
        return (problem.working(account)[name] for problem in self.problems)

    def matches(
        self,
        name: str,
        answer: Answer,
        expected: Iterable[Array],
        digits: float = SAME,
        slack: Iterable[Array] | None = None,
    ) -> bool:
        digits = max(digits, (self.digits or 0) + 0.3)
        slacks = iter(slack or ())
        rooms, custom = self.rooms(name, answer), self.custom.get(name)
        for problem, given, wanted, rounding in zip(self.problems, answer, expected, rooms):
            if given.shape != wanted.shape:
                return False
            noise = custom.noise(wanted) if custom else problem.noise.get(name, 0.0)
            allowed = rounding * (1 + 1e-6) + noise
            if slack is not None:
                allowed += np.where(given == 0, 0, next(slacks))
            for value, truth, room in zip(given.tolist(), wanted.tolist(), allowed.tolist()):
                if name in P_VALUES and math.isfinite(value) and (value % 2**-53) == 0:
                    room += 2**-50  # 1 − cdf is a valid route, and cannot see below this
                if not agrees(value, truth, digits, allowance=room):
                    return False
        return True

    def is_right(self, name: str, answer: Answer) -> bool:
        if name in self.by_first:
            return self.on_first().is_right(name, answer[:1])
        return self.matches(name, answer, self.expected(name), CLOSE)

    def slips_in(self, name: str) -> list[Slip]:
        """The slips that can change a quantity."""
        if name in self.custom:
            return []
        if name not in self.relevant:
            self.relevant[name] = [
                slip
                for slip in self.slips
                if slip.applies(self.problems[0].model)
                and not all(
                    a.shape == b.shape and np.allclose(a, b, rtol=1e-11, atol=0, equal_nan=True)
                    for a, b in zip(self.expected(name, (slip,)), self.expected(name))
                )
            ]
        return self.relevant[name]

    def passes_through(self, name: str, route: Slip) -> bool:
        """Whether a quantity depends on a step that the route takes differently."""
        first = self.problems[0]
        return route.applies(first.model) and not first.steps_to(name).isdisjoint(route.rules)

    def diagnose(self, answers: Mapping[str, Answer | None]) -> list[Verdict]:
        built_in = {name: answer for name, answer in answers.items() if name in QUANTITIES}
        custom = [
            self.judge_custom(name, answers[name]) for name in answers if name not in built_in
        ]
        return self.follow_calculation(built_in) + custom

    def judge_custom(self, name: str, answer: Answer | None) -> Verdict:
        """The steps to it are not known, so no mistake is named and nothing is carried forward."""
        if answer is None:
            return Verdict(name, "missing")
        truths = list(self.expected(name))
        # A constant is no fault where the true values are so close that it is right for each.
        suits = (self.matches(name, answer, [truth] * len(truths), CLOSE) for truth in truths)
        if is_constant(answer) and not is_constant(truths) and not all(suits):
            return Verdict(name, "constant")
        if self.is_right(name, answer):
            return Verdict(name, "right")
        return Verdict(name, "rounded" if self.is_coarse(name, answer) else "unknown")

    def follow_calculation(self, answers: Mapping[str, Answer | None]) -> list[Verdict]:
        verdicts = []
        made: list[str] = []  # the ids of mistakes, and of miscounts
        given: dict[str, Answer] = {}
        astray: dict[str, Answer] = {}  # wrong in a way that has no name
        placeholders: dict[str, Answer] = {}
        names = [name for name in QUANTITIES if name in answers]
        for name in names:
            if (answer := answers[name]) is None:
                verdicts.append(Verdict(name, "missing"))
                continue
            has_right_shape = all(a.shape == t.shape for a, t in zip(answer, self.expected(name)))
            if not self.is_right(name, answer):
                if is_placeholder(name, answers, self.problems):
                    verdict = self.judge_placeholder(name, answer, made)
                    verdicts.append(self.unless_repeated(verdict, answers))
                    is_count = name in ("n", "df_residual")  # no t distribution has 0 of them
                    if has_right_shape and not (is_count or verdict.earns_points):
                        placeholders[name] = answer
                    continue
                if placeholders and self.follows(name, answer, (), placeholders, blurred=False):
                    verdicts.append(Verdict(name, "unfounded"))
                    continue
            verdict = self.unless_repeated(self.judge(name, answer, made, given, astray), answers)
            verdicts.append(verdict)
            if verdict.kind in ("mistake", "unknown") and name != names[-1]:
                made += self.miscounts_in(name, answer, made, astray)
            made += verdict.mistakes
            if has_right_shape:
                given[name] = answer
                carried = verdict.kind == "follows" and astray and name == "prediction_lower"
                if carried or verdict.kind in ("unknown", "rounded"):
                    astray[name] = answer
        return verdicts

    def unless_repeated(self, verdict: Verdict, answers: Mapping[str, Answer | None]) -> Verdict:
        """A swap moves two values. One value in both places is better explained as a repeat."""
        name = verdict.quantity
        subject, separator, aspect = name.partition("_")
        if "coefficients-swapped" not in verdict.mistakes or subject not in PAIR:
            return verdict
        partner = PAIR[1 - PAIR.index(subject)] + separator + aspect
        one, other = answers[name], answers.get(partner)
        if not (one and other):
            return verdict
        # Either may be the more rounded.
        if self.matches(name, one, other, CLOSE) or self.matches(partner, other, one, CLOSE):
            return Verdict(name, "unknown")
        return verdict

    def miscounts_in(
        self, name: str, answer: Answer, made: list[str], astray: dict[str, Answer]
    ) -> list[str]:
        """The counts of degrees of freedom that would give this wrong answer."""
        first = self.problems[0]
        if "df_residual" not in first.steps_to(name):
            return []
        history = self.histories([id for id in made if id in WORDS])

        def shows(form: Slip) -> bool:
            accounts = ((form, *kept) for kept in history)
            return form.applies(first.model) and self.any_fits(name, answer, accounts, astray)

        fitting = (forms[0].id for forms in MISCOUNTS if any(map(shows, forms)))
        return list(islice(fitting, MOST_COUNTS))

    def histories(self, made: list[str]) -> list[Account]:
        """A student may make a slip in one place and not in another, so any of them may recur."""
        model = self.problems[0].model
        old = [slip for slip in self.slips if slip.id in made and slip.applies(model)]
        named = [kept for size in range(4) for kept in different(old, size)]
        miscounts = [form for forms in MISCOUNTS for form in forms if form.id in made]
        return named + [(form, *kept) for form in miscounts for kept in named]

    def judge_placeholder(self, name: str, answer: Answer, made: list[str]) -> Verdict:
        if not any(np.isfinite(values).any() for values in answer):
            return Verdict(name, "unknown")
        # A line through the origin, seen in its slope, really does have an intercept of 0.
        if any(self.matches(name, answer, self.expected(name, a)) for a in self.histories(made)):
            return Verdict(name, "follows")
        if is_constant(answer):
            return Verdict(name, "constant")
        verdict = self.judge(name, answer, made, given={}, astray={})
        return Verdict(name, "unknown") if verdict.earns_points else verdict

    def judge(
        self,
        name: str,
        answer: Answer,
        made: list[str],
        given: dict[str, Answer],
        astray: dict[str, Answer],
    ) -> Verdict:
        is_settled = name in self.by_first and self.is_right(name, answer)
        if is_settled or self.matches(name, answer, self.expected(name)):
            return Verdict(name, "right")
        history = self.histories(made)
        detours = self.detours(name, history, astray)
        if self.any_fits(name, answer, history + detours, astray):
            return Verdict(name, "follows")
        if self.follows_as_rounded(name, answer, history, given):
            return Verdict(name, "follows" if made or astray else "right")
        searches = self.searches(name, made, given, astray)
        if mistakes := self.only_explanation(name, answer, searches, astray):
            return Verdict(name, "mistake", mistakes)
        if self.is_right(name, answer):
            return Verdict(name, "right")
        return Verdict(name, "rounded" if self.is_coarse(name, answer) else "unknown")

    def detours(
        self, name: str, history: list[Account], astray: dict[str, Answer]
    ) -> list[Account]:
        """Other right routes to a quantity, which part ways once something has gone wrong."""
        routes = [route for route in ROUTES if self.passes_through(name, route)]
        return [(*kept, route) for kept in history for route in routes if kept or astray]

    def any_fits(
        self, name: str, answer: Answer, accounts: Iterable[Account], astray: dict[str, Answer]
    ) -> bool:
        """Whether some account gives the answer, from the true values or the student's own."""
        for account in map(ordered, accounts):
            if self.matches(name, answer, self.expected(name, account)):
                return True
            if astray and self.follows(name, answer, account, astray, blurred=True):
                return True
        return False

    def follows_as_rounded(
        self, name: str, answer: Answer, history: list[Account], given: dict[str, Answer]
    ) -> bool:
        """Whether the answer comes from the first so many answers, just as they were shown."""
        for count in range(len(given), 0, -1):
            own = {k: a for k, a in list(given.items())[:count] if all(v.any() for v in a)}
            if any(self.follows(name, answer, kept, own, blurred=False) for kept in history):
                return True
        return False

    def searches(
        self, name: str, made: list[str], given: dict[str, Answer], astray: dict[str, Answer]
    ) -> list[Search]:
        """Where to look for new mistakes, the likeliest place first."""
        history = self.histories(made)
        new = [slip for slip in self.slips_in(name) if slip.id not in made]
        # A slip that would have shown in an earlier answer, and did not, is the less likely.
        unseen = [slip for slip in new if not any(slip in self.slips_in(key) for key in given)]
        singles = [(unseen, 1, history + self.detours(name, history, astray)), (new, 1, history)]
        if astray:
            return singles
        return [*singles, (unseen, 2, history), (new, 2, history)]

    def only_explanation(
        self, name: str, answer: Answer, searches: list[Search], astray: dict[str, Answer]
    ) -> tuple[str, ...]:
        """The mistakes that the first fruitful search finds, if it finds no rival to them."""
        luck = self.luck(name, answer)
        for slips, size, backgrounds in searches:
            if luck > LUCK[size]:
                break
            found = {
                tuple(sorted(slip.id for slip in fresh))
                for fresh in different(slips, size)
                if self.any_fits(name, answer, (fresh + old for old in backgrounds), astray)
            }
            if found:
                return found.pop() if len(found) == 1 else ()
        return ()

    def is_coarse(self, name: str, answer: Answer) -> bool:
        """Whether the answer is right as far as it goes."""
        finest = min(last_place(value) for values in answer for value in values.tolist())
        return all(
            given.shape == truth.shape
            and all(
                agrees(value, right, ALL_DIGITS, allowance=max(finest, allowance(value, 2)))
                for value, right in zip(given.tolist(), truth.tolist())
            )
            for given, truth in zip(answer, self.expected(name))
        )

    def follows(
        self, name: str, answer: Answer, account: Account, own: dict[str, Answer], blurred: bool
    ) -> bool:
        """Whether the answer comes from the student's own earlier values."""

        rounded = [key for key in own if blurred and any(map(is_rounded, own[key]))]

        def value(i: int, nudged: str = "") -> Any:
            values = {key: answer[i] for key, answer in own.items()}
            if nudged:
                values[nudged] = values[nudged] + self.rooms(nudged, own[nudged])[i]
            return self.problems[i].working(account, values)[name]

        def blur(i: int) -> Any:  # they may have shown a rounded value, and used the exact one
            with np.errstate(all="ignore"):
                moves = [abs(value(i, key) - value(i)) for key in rounded]
                return np.nan_to_num(1.5 * sum(moves, np.zeros(1)), posinf=0)

        sets = range(len(self.problems))
        return self.matches(name, answer, map(value, sets), slack=map(blur, sets))

    def luck(self, name: str, answer: Answer) -> float:
        """Roughly, the chance that a wrong value would land on this answer by accident."""
        chance = 1.0
        for given, truth, rooms in zip(answer, self.expected(name), self.rooms(name, answer)):
            for value, right, room in zip(given.tolist(), truth.tolist(), rooms.tolist()):
                window = max(room, abs(value) * 10**-SAME)
                if min(abs(value - right), abs(value)) > window:
                    chance *= window / min(abs(value - right), abs(value))
        return chance

    def blind_spots(self, names: Sequence[str]) -> list[str]:
        """Mistakes that would go unnamed here, in answers rounded as far as is allowed."""

        def coarsest(name: str, values: Array) -> Array:
            def rounded(value: float) -> float:
                if self.digits or not abs(value) < 10:
                    return float(f"{value:.{self.digits or 3}g}")
                two_decimals_do = name in P_VALUES or abs(value) >= 0.1
                return round(value, 2) if two_decimals_do else float(f"{value:.2g}")

            return np.array([rounded(value) for value in values.tolist()])

        first, blind = self.problems[0], []
        # A p-value too small for a float is the same whatever slip is made in it.
        hidden = {step for name in names if name in P_VALUES for step in first.steps_to(name)}

        def matters(slip: Slip) -> bool:
            shows = any(slip in self.slips_in(name) for name in names)
            return shows or not hidden.isdisjoint(slip.rules)

        for id in MISTAKES:
            forms = (slip for slip in SLIPS if slip.id == id and slip.applies(first.model))
            if not (slip := next(filter(matters, forms), None)):
                continue
            answers = {
                name: [coarsest(name, values) for values in self.expected(name, (slip,))]
                for name in names
            }
            if not any(id in verdict.mistakes for verdict in self.diagnose(answers)):
                blind.append(id)
        return blind


def is_rounded(values: Array) -> bool:
    return float(f"{values[0]:.9g}") == float(values[0])


def different(slips: list[Slip], size: int) -> Iterator[Account]:
    """Every choice of `size` slips in which no two are forms of one mistake."""
    return (some for some in combinations(slips, size) if len({slip.id for slip in some}) == size)


def ordered(slips: Account) -> Account:
    return tuple(sorted(slips, key=lambda slip: slip.order))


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
