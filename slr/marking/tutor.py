"""The marking of `slr.check`, whose answers may have been worked by hand.

A person rounds on the way: 1.54/0.384 is 4.01, where t is 4.02. The rounded values may have been
checked in an earlier call, or never. So nothing is remembered. Instead the last steps are worked
again, from inputs rounded in each way that would itself be marked right.

- An answer that comes out of this is right, unless a mistake gives it too. Then it may be either.
- An answer that does not, but is as near as rounding could bring it, is said to look like rounding.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from ..reference.quantities import COUNTS, PER_COEFFICIENT, PER_ROW, QUANTITIES
from .diagnosis import LUCK, Paper, Verdict
from .rounding import Claim, allowance
from .slips import ROUTES
from .working import Account, Array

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


@dataclass
class Tutor(Paper):
    """Typed answers to a question about one data set."""

    known_inputs: dict[tuple[str, Account], list[str]] = field(default_factory=dict)

    def judge(self, claim: Claim) -> Verdict:
        verdict, name = super().judge(claim), claim.name
        # Whoever sets `digits` wants that many to be right, however the work was done.
        if claim.digits or verdict.kind not in ("unknown", "mistake"):
            return verdict
        results = self.reworked(name)
        if is_among(claim, results):
            if verdict.kind == "mistake":
                return Verdict(name, "unknown", looks_rounded=True)
            return Verdict(name, "right")
        if verdict.kind == "mistake":
            return verdict
        if is_near(claim, results):
            return replace(verdict, looks_rounded=True)

        # A slip, too, may have been worked from rounded values.
        if any(is_among(claim, self.from_rounded(name, old)) for old in self.history() if old):
            return Verdict(name, "follows")
        new = self.new_slips(name)
        found = {slip.id for slip in new if is_among(claim, self.from_rounded(name, (slip,)))}
        if len(found) == 1 and claim.luck() * len(FORMATS) <= LUCK[1]:
            return Verdict(name, "mistake", tuple(found))
        return verdict

    def value(self, name: str, account: Account, own: dict[str, Array]) -> Array:
        return np.array(self.problem.working(account, own)[name], float, ndmin=1)

    def inputs(self, name: str, account: Account) -> list[str]:
        """The written steps in a quantity's own formula: those that move it with the rest held."""
        if (name, account) not in self.known_inputs:
            steps = sorted(self.problem.steps_to(name, account) & WRITTEN - {name})
            held = {step: self.value(step, account, {}) for step in steps}
            still = self.value(name, account, held)
            moved = (self.value(name, account, held | {step: held[step] * 1.01}) for step in steps)
            self.known_inputs[name, account] = [
                step
                for step, value in zip(steps, moved)
                if not np.allclose(value, still, rtol=1e-9, atol=0, equal_nan=True)
            ]
        return self.known_inputs[name, account]

    def reworked(self, name: str) -> list[Array]:
        """A quantity by each right formula, from each mixture of its inputs as written."""
        others = [(way,) for way in ROUTES if name in way.rules and way.applies(self.problem.model)]
        results = []
        for route in [(), *others]:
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


def is_among(claim: Claim, results: Iterable[Array]) -> bool:
    return any(claim.matches([result]) for result in results)


def is_near(claim: Claim, results: list[Array]) -> bool:
    """Whether the answer is no farther off than rounding on the way could put it."""
    (truth,) = claim.truths
    moves = [abs(result - truth) for result in results]
    reach = np.fmax(np.fmax.reduce(moves), NEAR * abs(truth))
    return claim.matches([truth], slack=[reach])
