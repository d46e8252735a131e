"""The examiner of `slr.check`, whose answers may have been worked on paper.

A person rounds on the way: 1.54/0.384 is 4.01, where t is 4.02. The rounded values may have been
checked in an earlier call, or never. So nothing is remembered. Instead the last steps are worked
again, from inputs rounded in each way that would itself be marked right.

- An answer that comes out of this is right, unless a mistake gives it too. Then it may be either.
- An answer that does not, but is as near as rounding could bring it, is said to look like rounding.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np

from ..reference.quantities import COUNTS, PER_COEFFICIENT, PER_ROW, QUANTITIES
from .diagnosis import LUCK, Account, Examiner, Verdict, ordered
from .hand_slips import HAND_MISTAKES, HAND_SLIPS
from .mistakes import ROUTES, SLIPS
from .placeholders import Answer
from .rounding import allowance
from .working import Array, Problem

# The steps that a person writes down. A vector is made up of the slope's and the intercept's.
WRITTEN = {*QUANTITIES, "critical", "prediction_se", "reversed_slope"}
WRITTEN -= {*PER_COEFFICIENT, *PER_ROW, *COUNTS}
FORMATS = ".2g", ".3g", ".4g", ".2f", ".3f", ".4f"
# Three figures can move a value by 0.5%, so a ratio of any two, by a route unknown here, by 1%.
NEAR = 0.01


def written(values: Array, format: str) -> Array:
    """Rounded values. One that would be marked as rounded too far is left alone.

    >>> written(np.array([1.5433, 0.0184]), ".2f").tolist()
    [1.54, 0.0184]
    """

    def one(value: float) -> float:
        short = float(f"{value:{format}}")
        return short if abs(short - value) <= allowance(short, None) * (1 + 1e-9) else value

    return np.array([one(value) for value in np.ravel(values).tolist()])


def distinct(arrays: Iterable[Array]) -> list[Array]:
    return list({values.tobytes(): values for values in arrays}.values())


def can_be_worked(account: Account) -> bool:
    """A slip by hand is a slip in the model that was set. Another may not have the same terms."""
    by_hand = [slip for slip in account if slip.id in HAND_MISTAKES]
    models = [slip for slip in account if "model" in slip.rules]
    return all(one is other for one in by_hand for other in models)


class Tutor(Examiner):
    """Judges typed answers to a question about one data set."""

    slips = (*SLIPS, *HAND_SLIPS)

    def __init__(self, problem: Problem, digits: int | None) -> None:
        super().__init__([problem], digits)
        self.problem = problem
        self.inputs: Callable[[str, Account], list[str]] = cache(self.find_inputs)

    def judge(
        self,
        name: str,
        answer: Answer,
        made: list[str],
        given: dict[str, Answer],
        astray: dict[str, Answer],
    ) -> Verdict:
        verdict = super().judge(name, answer, made, given, astray)
        # Whoever sets `digits` wants that many to be right, however the work was done.
        if self.digits or verdict.kind not in ("unknown", "mistake"):
            return verdict
        gives = partial(self.gives, name, answer)
        results = self.reworked(name)
        if gives(results):
            if verdict.kind == "mistake":
                return Verdict(name, "unknown", looks_rounded=True)
            return Verdict(name, "right")
        if verdict.kind == "mistake":
            return verdict
        if self.is_near(name, answer, results):
            return replace(verdict, looks_rounded=True)

        # A slip, too, may have been worked from rounded values.
        if any(gives(self.from_rounded(name, kept)) for kept in self.histories(made) if kept):
            return Verdict(name, "follows")
        new = (slip for slip in self.slips_in(name) if slip.id not in made)
        found = {slip.id for slip in new if gives(self.from_rounded(name, (slip,)))}
        if len(found) == 1 and self.luck(name, answer) * len(FORMATS) <= LUCK[1]:
            return Verdict(name, "mistake", tuple(found))
        return verdict

    def histories(self, made: list[str]) -> list[Account]:
        return list(filter(can_be_worked, super().histories(made)))

    def any_fits(
        self, name: str, answer: Answer, accounts: Iterable[Account], astray: dict[str, Answer]
    ) -> bool:
        return super().any_fits(name, answer, filter(can_be_worked, accounts), astray)

    def gives(self, name: str, answer: Answer, results: Iterable[Array]) -> bool:
        return any(self.matches(name, answer, [result]) for result in results)

    def value(self, name: str, account: Account, own: dict[str, Array]) -> Array:
        return np.array(self.problem.working(ordered(account), own)[name], float, ndmin=1)

    def find_inputs(self, name: str, account: Account) -> list[str]:
        """The written steps in a quantity's own formula: those that move it with the rest held."""
        steps = sorted(self.problem.steps_to(name, ordered(account)) & WRITTEN - {name})
        held = {step: self.value(step, account, {}) for step in steps}
        still = self.value(name, account, held)

        def moves(step: str) -> bool:
            moved = self.value(name, account, held | {step: held[step] * 1.01})
            return not np.allclose(moved, still, rtol=1e-9, atol=0, equal_nan=True)

        return list(filter(moves, steps))

    def routes(self, name: str) -> list[Account]:
        """The usual formula for a quantity, and the other right ones."""
        model = self.problem.model
        return [(), *((way,) for way in ROUTES if name in way.rules and way.applies(model))]

    def reworked(self, name: str) -> list[Array]:
        """A quantity by each right formula, from each mixture of its inputs as written."""
        results = []
        for route in self.routes(name):
            steps = self.inputs(name, route)
            for values in product(*map(self.as_written, steps)):
                results.append(self.value(name, route, dict(zip(steps, values))))
        return distinct(results)

    def as_written(self, step: str) -> list[Array]:
        """The values that a step may have in the calculator's memory, or on paper."""
        truth = self.value(step, (), {})
        values = [truth, *(written(truth, format) for format in FORMATS)]
        for result in self.from_rounded(step, ()):  # it may itself come from rounded values
            values += [written(result, format) for format in (".3g", ".2f")]
        return distinct(values)

    def from_rounded(self, name: str, account: Account) -> list[Array]:
        """A quantity from values that are all rounded alike, one or two steps before it."""

        def chain(step: str, format: str, depth: int) -> Array:
            inputs = self.inputs(step, account) if depth else []
            own = {each: written(chain(each, format, depth - 1), format) for each in inputs}
            return self.value(step, account, own)

        return distinct(chain(name, format, depth) for format in FORMATS for depth in (1, 2))

    def is_near(self, name: str, answer: Answer, results: list[Array]) -> bool:
        """Whether the answer is no farther off than rounding on the way could put it."""
        truth = self.value(name, (), {})
        moves = [abs(result - truth) for result in results]
        reach = np.fmax(np.fmax.reduce(moves), NEAR * abs(truth))
        return self.matches(name, answer, [truth], slack=[reach])
