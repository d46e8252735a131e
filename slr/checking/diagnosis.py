"""Is an answer right, and if not, why not?

Quantities are taken in the order of the calculation. Each gets the cheapest account that fits
every data set: right; a consequence of what has already gone wrong; one new mistake; two. If two
accounts are equally cheap, or one could fit by luck, no mistake is named.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from .comparison import ALL_DIGITS, agrees
from .mistakes import MISTAKES, ROUTES, SLIPS
from .quantities import P_VALUES, QUANTITIES
from .working import Array, Problem, Slip

SAME = 6  # digits to which two routes through one calculation agree
CLOSE = 3.3  # all that rounding to three figures ever promises; enough for an iterative method
LUCK = {1: 0.25, 2: 1e-4}  # the most `luck` for naming one mistake, or one of the many pairs

Answer = Sequence[Array]  # one array for each data set
Account = tuple[Slip, ...]


@dataclass(frozen=True)
class Verdict:
    quantity: str
    kind: str  # right, follows, mistake, unknown, rounded, constant or missing
    mistakes: tuple[str, ...] = ()  # those that first show here

    @property
    def earns_points(self) -> bool:
        return self.kind in ("right", "follows")


@lru_cache(maxsize=4096)
def last_place(value: float) -> float:
    """Half a unit in the last place that is shown.

    >>> last_place(3.14), last_place(1200.0)
    (0.005, 50.0)
    """
    if not math.isfinite(value):
        return 0.0
    return 0.5 * 10.0 ** int(Decimal(repr(value)).normalize().as_tuple().exponent)


def allowance(value: float, digits: int | None) -> float:
    """How far acceptable rounding can have moved a value: two decimals, or three figures."""
    if not value or not math.isfinite(value):
        return 0.0 if digits or value else 0.005
    figures = 0.5 * 10.0 ** (math.floor(math.log10(abs(value))) + 1 - (digits or 3))
    return min(last_place(value), figures if digits else max(figures, 0.005))


class Examiner:
    """Judges answers to one question, asked of one or more data sets."""

    def __init__(self, problems: Sequence[Problem], digits: int | None = None) -> None:
        self.problems, self.digits = problems, digits
        self.relevant: dict[str, list[Slip]] = {}

    def expected(self, name: str, account: Account = ()) -> Iterator[Array]:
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
        for problem, given, wanted in zip(self.problems, answer, expected):
            if given.shape != wanted.shape:
                return False
            extra = np.full(given.size, problem.noise.get(name, 0.0))
            if slack is not None:
                extra += next(slacks)
            for value, truth, more in zip(given.tolist(), wanted.tolist(), extra.tolist()):
                room = allowance(value, self.digits) * (1 + 1e-6) + more
                if name in P_VALUES and math.isfinite(value) and (value % 2**-53) == 0:
                    room += 2**-50  # 1 − cdf is a valid route, and cannot see below this
                if not agrees(value, truth, digits, allowance=room):
                    return False
        return True

    def is_right(self, name: str, answer: Answer) -> bool:
        return self.matches(name, answer, self.expected(name), CLOSE)

    def slips_in(self, name: str) -> list[Slip]:
        """The slips that can change a quantity."""
        if name not in self.relevant:
            self.relevant[name] = [
                slip
                for slip in SLIPS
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
        verdicts = []
        made: list[str] = []
        given: dict[str, Answer] = {}
        astray: dict[str, Answer] = {}  # wrong in a way that has no name
        for name in (name for name in QUANTITIES if name in answers):
            if (answer := answers[name]) is None:
                verdicts.append(Verdict(name, "missing"))
                continue
            verdict = self.judge(name, answer, made, given, astray)
            verdicts.append(verdict)
            made += verdict.mistakes
            usable = name not in ("n", "df_residual") or np.all(np.hstack(answer) > 0)
            if usable and all(a.shape == t.shape for a, t in zip(answer, self.expected(name))):
                given[name] = answer
                carried = verdict.kind == "follows" and astray and name == "prediction_lower"
                if carried or verdict.kind in ("unknown", "constant", "rounded"):
                    astray[name] = answer
        return verdicts

    def judge(
        self,
        name: str,
        answer: Answer,
        made: list[str],
        given: dict[str, Answer],
        astray: dict[str, Answer],
    ) -> Verdict:
        if self.matches(name, answer, self.expected(name)):
            return Verdict(name, "right")
        if not any(np.isfinite(values).any() for values in answer):
            return Verdict(name, "unknown")
        # A student may make a slip in one place and not in another, so any of them may recur.
        old = [slip for slip in SLIPS if slip.id in made and slip.applies(self.problems[0].model)]
        history = [kept for size in range(4) for kept in different(old, size)]
        routes = [(route,) for route in ROUTES if self.passes_through(name, route)]
        detours = [kept + route for kept in history for route in routes if kept or astray]

        def fits(account: Account) -> bool:
            return self.matches(name, answer, self.expected(name, account)) or (
                bool(astray) and self.follows(name, answer, account, astray, blurred=True)
            )

        if is_constant(answer):  # it may be the intercept of 0 of a line through the origin
            explained = any(self.matches(name, answer, self.expected(name, a)) for a in history)
            return Verdict(name, "follows" if explained else "constant")
        if any(fits(ordered(account)) for account in history + detours):
            return Verdict(name, "follows")
        for count in range(len(given), 0, -1):  # from earlier answers, as they were rounded
            own = {k: a for k, a in list(given.items())[:count] if all(v.any() for v in a)}
            if any(self.follows(name, answer, kept, own, blurred=False) for kept in history):
                return Verdict(name, "follows" if made or astray else "right")

        new = [slip for slip in self.slips_in(name) if slip.id not in made]
        # A slip that would have shown in an earlier answer, and did not, is the less likely.
        unseen = [slip for slip in new if not any(slip in self.slips_in(key) for key in given)]
        searches = [(unseen, 1, history + detours), (new, 1, history)]
        searches += [] if astray else [(unseen, 2, history), (new, 2, history)]
        luck = self.luck(name, answer)
        for slips, size, backgrounds in searches:
            if luck > LUCK[size]:
                break
            found = {
                tuple(sorted(slip.id for slip in fresh))
                for fresh in different(slips, size)
                if any(fits(ordered(fresh + background)) for background in backgrounds)
            }
            if len(found) == 1:
                return Verdict(name, "mistake", found.pop())
            if found:
                break
        if self.is_right(name, answer):
            return Verdict(name, "right")
        return Verdict(name, "rounded" if self.is_coarse(name, answer) else "unknown")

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
                room = [allowance(value, self.digits) for value in values[nudged].tolist()]
                values[nudged] = values[nudged] + room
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
        for given, truth in zip(answer, self.expected(name)):
            for value, right in zip(given.tolist(), truth.tolist()):
                window = max(allowance(value, self.digits), abs(value) * 10**-SAME)
                if min(abs(value - right), abs(value)) > window:
                    chance *= window / min(abs(value - right), abs(value))
        return chance

    def blind_spots(self, names: Sequence[str]) -> list[str]:
        """Mistakes that would go unnamed here, in answers rounded as far as is allowed."""

        def coarsest(value: float) -> float:
            small = abs(value) < 10 and not self.digits
            return round(value, 2) if small else float(f"{value:.{self.digits or 3}g}")

        first, blind = self.problems[0], []
        # A p-value too small for a float is the same whatever slip is made in it.
        hidden = {step for name in names if name in P_VALUES for step in first.steps_to(name)}
        for id in MISTAKES:
            slip = next((s for s in SLIPS if s.id == id and s.applies(first.model)), None)
            if not slip or not (
                any(slip in self.slips_in(name) for name in names) or hidden & set(slip.rules)
            ):
                continue
            answers = {
                name: [np.array([*map(coarsest, v.tolist())]) for v in self.expected(name, (slip,))]
                for name in names
            }
            if not any(id in verdict.mistakes for verdict in self.diagnose(answers)):
                blind.append(id)
        return blind


def is_rounded(values: Array) -> bool:
    return float(f"{values[0]:.9g}") == float(values[0])


def is_constant(answer: Answer) -> bool:
    return len(answer) > 1 and all(np.array_equal(values, answer[0]) for values in answer)


def different(slips: list[Slip], size: int) -> Iterator[Account]:
    """Every choice of `size` slips in which no two are forms of one mistake."""
    return (some for some in combinations(slips, size) if len({slip.id for slip in some}) == size)


def ordered(slips: Account) -> Account:
    return tuple(sorted(slips, key=lambda slip: slip.order))


def explain(verdict: Verdict) -> list[str]:
    """Paragraphs for the student. They hold no number from the data."""
    what = QUANTITIES[verdict.quantity]
    if verdict.kind == "mistake":
        return [f"[{id}] {MISTAKES[id]}" for id in verdict.mistakes]
    return {
        "right": [],
        "follows": ["This is not the true value, but it follows correctly from your slip above."],
        "unknown": [f"This fits no known mistake. Check how you calculate {what}."],
        "rounded": ["This is rounded too far. Give more digits."],
        "constant": [f"This is the same for every data set. Calculate {what} from the data."],
        "missing": [f"No number was found for {what}. Name it {verdict.quantity}."],
    }[verdict.kind]
