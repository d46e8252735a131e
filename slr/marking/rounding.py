"""How close an answer must be, given how far it may have been rounded.

Three significant figures are always enough. So are two decimals, as long as two figures are left:
0.28 says what 0.283 is, but 0.02 says little of 0.018, and 0.00 says nothing of 0.0024.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

import numpy as np

from ..reference.comparison import ALL_DIGITS, agrees
from ..reference.quantities import P_VALUES, PER_ROW
from .placeholders import Answer
from .working import Array

SAME = 6  # digits to which two routes through one calculation agree
CLOSE = 3.3  # all that rounding to three figures ever promises; enough for an iterative method
TWO_DECIMALS = 0.005
P_VALUE = re.compile(r"(?i)(?<![a-z])p([ _.]?val(ue)?s?(?![a-z])|$)")
# A sum of residuals comes out as 3e-15 by one route, and as -1e-13 by another.
ZERO, NEAR_ZERO = 1e-11, 1e-8


@lru_cache(maxsize=4096)
def last_place(value: float) -> float:
    """Half a unit in the last place that is shown.

    >>> last_place(3.14), last_place(1200.0)
    (0.005, 50.0)
    """
    if not math.isfinite(value):
        return 0.0
    return 0.5 * 10.0 ** int(Decimal(repr(value)).normalize().as_tuple().exponent)


def rounds_to(exact: Array, rounded: Array) -> bool:
    """Whether some values agree with others to as many digits as those show.

    >>> rounds_to(np.array([3.14159]), np.array([3.14]))
    True
    """
    if exact.shape != rounded.shape or not exact.size:
        return False
    pairs = zip(exact.tolist(), rounded.tolist())
    return all(abs(a - b) <= last_place(b) * (1 + 1e-9) for a, b in pairs)


def half_unit(value: float, figures: int) -> float:
    """The most that rounding to so many significant figures moves a value. It never gives zero."""
    if not value or not math.isfinite(value):
        return 0.0
    return 0.5 * 10.0 ** (math.floor(math.log10(abs(value))) + 1 - figures)


def allowance(value: float, digits: int | None, size: float = 0.0) -> float:
    """How far acceptable rounding can have moved a value.

    `size` is that of the largest value rounded with it, which may show the two figures for both.

    >>> allowance(0.02, None), allowance(0.02, None, size=0.5)
    (0.0005, 0.005)
    """
    if digits:
        return min(last_place(value), half_unit(value, digits))
    decimals = min(TWO_DECIMALS, half_unit(max(abs(value), size), 2))
    return min(last_place(value), max(half_unit(value, 3), decimals))


def coarsest(name: str, values: Array, digits: int | None) -> Array:
    """Values rounded as far as is allowed."""

    def rounded(value: float) -> float:
        if digits or not abs(value) < 10:
            return float(f"{value:.{digits or 3}g}")
        two_decimals_do = name in P_VALUES or abs(value) >= 0.1
        return round(value, 2) if two_decimals_do else float(f"{value:.2g}")

    return np.array([rounded(value) for value in values.tolist()])


def allowances(name: str, answer: Answer, truths: Answer, digits: int | None) -> list[Array]:
    """The allowance for each value of an answer, which has one array for each data set."""
    if any(values.shape != truth.shape for values, truth in zip(answer, truths)):
        return [np.zeros(values.shape) for values in answer]
    # Where two decimals suit the true values, a slip that shrinks them is still only one slip.
    sizes = np.maximum(largest(name, answer), largest(name, truths))
    if name in P_VALUES:  # a probability is read against 1, so 0.00 does say something
        sizes = np.ones_like(sizes)

    rooms = []
    for values, truth in zip(answer, truths):
        pairs = zip(values.tolist(), np.broadcast_to(sizes, values.shape).tolist())
        room = np.array([allowance(value, digits, size) for value, size in pairs])
        is_zero = values == 0
        if name in PER_ROW:
            # Some residual always lies near zero. It is rounded as finely as its neighbours are.
            room[is_zero] = room[~is_zero].min() if values.any() else 0
        elif name not in P_VALUES:
            # Zero is never a rounding of the truth. It may be one of a slip that other sets show.
            shows_a_slip = (abs(truth) >= 0.1) & (largest(name, answer) > 0)
            room[is_zero & ~shows_a_slip] = 0
        rooms.append(room)
    return rooms


def largest(name: str, answer: Answer) -> Array:
    """Each value's greatest size over the data sets. Rows share a unit, but coefficients do not."""
    magnitudes = [np.nan_to_num(abs(values), posinf=0) for values in answer]
    if name in PER_ROW:
        return np.array([np.hstack(magnitudes).max()])
    return np.array(np.max(magnitudes, axis=0))


@dataclass(frozen=True)
class Custom:
    """A quantity that slr has no name for, with its values from the instructor's solution."""

    name: str
    truth: Answer

    def rounded_like(self, rows: int) -> str:
        """The built-in quantity whose rules of rounding suit this one."""
        if {values.size for values in self.truth} != {self.truth[0].size}:
            return "residuals"
        if P_VALUE.search(self.name):
            return "p_values"
        return "residuals" if self.truth[0].size == rows > 1 else "coefficients"

    def noise(self, truth: Array) -> Array:
        """What floating-point arithmetic may leave of an exact zero."""
        is_zero = (abs(truth) < ZERO) & (not P_VALUE.search(self.name))
        return np.where(is_zero, NEAR_ZERO, 0.0)


@dataclass
class Claim:
    """An answer, ready to be compared with the thousands of values that it might have come from."""

    name: str
    answer: Answer
    truths: Answer
    rooms: Sequence[Array]  # how far rounding may have moved each value
    noises: Sequence[Array | float]  # what floating-point arithmetic may leave of an exact zero
    digits: int | None  # that the question demands

    def __post_init__(self) -> None:
        self.allowed = [room * (1 + 1e-6) + noise for room, noise in zip(self.rooms, self.noises)]
        if self.name in P_VALUES:  # 1 − cdf is a valid route, and cannot see below 2⁻⁵⁰
            for values, allowed in zip(self.answer, self.allowed):
                allowed += [2**-50 if value % 2**-53 == 0 else 0 for value in values.tolist()]

    @property
    def has_right_shape(self) -> bool:
        return all(given.shape == truth.shape for given, truth in zip(self.answer, self.truths))

    @cached_property
    def is_close(self) -> bool:
        """Whether it is right, unless a known mistake gives it more exactly."""
        return self.matches(self.truths, CLOSE)

    def matches(
        self, expected: Iterable[Array], digits: float = SAME, slack: Iterable[Array] = ()
    ) -> bool:
        """Whether it is these values on every data set. Each is asked for only when needed."""
        digits, slacks = max(digits, (self.digits or 0) + 0.3), iter(slack)
        for given, wanted, allowed in zip(self.answer, expected, self.allowed):
            if given.shape != wanted.shape:
                return False
            if (more := next(slacks, None)) is not None:
                allowed = allowed + np.where(given == 0, 0, more)
            for value, truth, room in zip(given.tolist(), wanted.tolist(), allowed.tolist()):
                if not agrees(value, truth, digits, allowance=room):
                    return False
        return True

    def is_coarse(self) -> bool:
        """Whether it is right as far as it goes."""
        values, truths = np.hstack(self.answer).tolist(), np.hstack(self.truths).tolist()
        finest = min(map(last_place, values))
        return self.has_right_shape and all(
            agrees(value, truth, ALL_DIGITS, allowance=max(finest, allowance(value, 2)))
            for value, truth in zip(values, truths)
        )

    def luck(self) -> float:
        """Roughly, the chance that a wrong value would land on this answer by accident."""
        chance = 1.0
        for given, truth, rooms in zip(self.answer, self.truths, self.rooms):
            for value, right, room in zip(given.tolist(), truth.tolist(), rooms.tolist()):
                window = max(room, abs(value) * 10**-SAME)
                if (distance := min(abs(value - right), abs(value))) > window:
                    chance *= window / distance
        return chance
