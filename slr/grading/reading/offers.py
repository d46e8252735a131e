"""The sightings, and the parts of them, that have the shape of one quantity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ...marking.working import Array
from ...reference.quantities import PER_COEFFICIENT, VECTORS
from ..running.records import Named, Run, Value
from .sightings import MOST_PARTS, RESULT, Seen, numbers_in
from .subject import Naming, Subject

NEAR = 0.05  # no acceptable rounding moves a value by more, and nor does a near miss


@dataclass(frozen=True, eq=False)
class Offer:
    seen: Seen
    answer: list[Array]
    naming: Naming = Naming.NONE
    is_whole: bool = True  # and not one entry of several

    @property
    def first(self) -> Array:
        return self.answer[0]

    @property
    def is_alone(self) -> bool:
        return self.seen.is_own and self.is_whole

    @property
    def is_shown_alone(self) -> bool:
        return self.is_alone and self.seen.is_shown

    @property
    def is_named(self) -> bool:
        """Whether the student called it this quantity."""
        return self.is_alone and self.naming >= Naming.QUALIFIED

    @property
    def is_stated(self) -> bool:
        """Whether it is, or is in, what was shown under a plain name."""
        return self.seen.is_own and self.seen.is_shown and self.naming == Naming.PLAIN

    @property
    def firmness(self) -> int:
        """From 0 for a variable of any name to 4 for what is shown under a plain one."""
        if self.is_named and self.naming == Naming.PLAIN:
            return 4 if self.seen.is_shown else 3
        return 2 if self.seen.is_shown else min(self.naming, 1)

    def part(self, where: slice | Array, naming: Naming, is_whole: bool = True) -> "Offer":
        return Offer(self.seen, [values[where] for values in self.answer], naming, is_whole)


def offers_for(
    name: str, seen: Seen, names: dict[str, Naming], subject: Subject
) -> Iterator[Offer]:
    """`names` is what the sighting's label may mean."""
    truth, whole = subject.truths(name)[0], Offer(seen, seen.answer, names.get(name, Naming.NONE))
    # A vector of coefficients may lack the intercept.
    may_be_short = name in PER_COEFFICIENT and whole.naming
    counts = [truth.size, truth.size - 1] if may_be_short else [truth.size]
    yield from as_a_whole(whole, counts)
    if whole.first.size > MOST_PARTS or len({values.size for values in seen.answer}) > 1:
        return
    stem, _, end = name.rpartition("_")
    if whole.first.size == truth.size > 1 and not (whole.is_named and seen.label == name):
        yield whole.part(in_order_of(truth, whole.first), whole.naming)
    elif end in ("lower", "upper") and {f"{stem}_lower", f"{stem}_upper"} <= names.keys():
        for ends in (ends for count in counts for ends in limits(whole.first, count)):
            yield whole.part(ends[end == "upper"], whole.naming)
    for vector, row in rows_for(name, subject):
        if vector in names:
            naming = names[vector] if seen.label == vector else Naming.LOOSE
            yield from in_vector(whole, subject.truths(vector)[0], row, naming)
    if truth.size == 1:
        yield from entries(whole, truth, rows=len(subject.problem.model.y))


def as_a_whole(whole: Offer, counts: list[int]) -> Iterator[Offer]:
    if whole.first.size == counts[0]:
        yield whole
        if whole.seen.label.endswith(" %"):  # which may be a share, or only the data's unit
            shares = [[float(f"{value / 100:.15g}") for value in each] for each in whole.answer]
            yield replace(whole, answer=list(map(np.array, shares)))
    elif whole.first.size in counts:
        yield replace(whole, naming=Naming.LOOSE)


def in_vector(whole: Offer, truth: Array, row: slice, naming: Naming) -> Iterator[Offer]:
    """One coefficient's entry, by its size or by its place."""
    if whole.first.size == truth.size:
        yield whole.part(in_order_of(truth, whole.first)[row], naming)
        yield whole.part(row, naming)
    elif whole.first.size == truth.size - 1 and row.start:  # there is no intercept
        yield whole.part(slice(row.start - 1, row.start), Naming.LOOSE)


def entries(whole: Offer, truth: Array, rows: int) -> Iterator[Offer]:
    """Those near the truth, and any that might be rival guesses. A column of data has neither."""
    if whole.first.size == 1 or whole.first.size == rows > 4:
        return
    is_near = abs(whole.first - truth) <= NEAR * abs(truth)
    may_be_guesses = whole.naming or (whole.seen.is_own and is_near.any())
    for i in np.flatnonzero(is_near | bool(may_be_guesses)):
        yield whole.part(slice(i, i + 1), whole.naming, is_whole=False)


def in_order_of(truth: Array, values: Array) -> Array:
    """Packages order the terms as they like, so pair the values with the true ones by size."""
    return np.argsort(values)[np.argsort(np.argsort(truth))]


def limits(values: Array, count: int) -> Iterator[tuple[slice, slice]]:
    """Where the lower and upper limits of `count` intervals may be among some values."""
    layouts = [(slice(1, None, 3), slice(2, None, 3))] if values.size == 3 * count else []  # R's
    if values.size == 2 * count:
        layouts = [(slice(0, None, 2), slice(1, None, 2)), (slice(0, count), slice(count, None))]
    for one, other in layouts[: 1 if count == 1 else 2]:
        yield (other, one) if (values[one] > values[other]).all() else (one, other)


def rows_for(name: str, subject: Subject) -> Iterator[tuple[str, slice]]:
    """The vector that holds slope_se or the like, and its row there."""
    model = subject.problem.model
    for aspect, vector in VECTORS.items():
        if name == f"intercept{aspect}":
            yield vector, slice(0, 1)
        elif name == f"slope{aspect}":
            row = range(model.k, len(model.terms))[subject.problem.chosen][0]
            yield vector, slice(row, row + 1)


def gathered(name: str, everything: list[Seen], subject: Subject) -> Iterator[Offer]:
    """A short vector whose numbers were given one by one, such as b0 and b1."""
    truths = subject.truths(name)
    is_short = 1 < truths[0].size <= MOST_PARTS and len({truth.size for truth in truths}) == 1
    small = [seen for seen in everything if max(map(len, seen.answer)) <= MOST_PARTS]
    small = [seen for seen in small if len({values.size for values in seen.answer}) == 1]
    if not (is_short and small):
        return
    places = [(seen, i) for seen in small for i in range(seen.answer[0].size)]
    values = np.concatenate([seen.answer[0] for seen in small])
    nearest = [places[np.nan_to_num(abs(values - t), nan=np.inf).argmin()] for t in truths[0]]
    sets = range(min(len(seen.answer) for seen, _ in nearest))
    answer = [np.array([seen.answer[k][i] for seen, i in nearest]) for k in sets]
    is_own = all(seen.is_own for seen, _ in nearest) or name in PER_COEFFICIENT
    yield Offer(replace(nearest[-1][0], is_own=is_own), answer, is_whole=False)


def by_position(runs: list[Run], subject: Subject) -> dict[str, Offer]:
    """A function's result answers in the order that was asked for, unless it has names."""
    asked = list(subject.task.points)
    sizes = [[subject.truths(name)[k].size for name in asked] for k in range(len(runs))]
    rows = [in_turn(run.returned, each) for run, each in zip(runs, sizes)]
    # A method may keep its answers in the object, and return something else, such as its loss.
    is_plain = is_bare(runs[0].returned) and not any(step.assigned for step in runs[0].steps)
    found = {}
    for i, (name, *items) in enumerate(zip(asked, *rows), 1):
        if all(items):
            seen = Seen(RESULT, RESULT.place, f"item {i}" if len(asked) > 1 else "")
            answer = [np.array(item) for item in items]
            found[name] = Offer(seen, answer, Naming.PLAIN if is_plain else Naming.LOOSE)
    return found


def is_bare(value: Value) -> bool:
    if isinstance(value, list):
        return all(map(is_bare, value))
    return (
        not isinstance(value, Named)
        and bool(numbers_in(value))
        and not getattr(value, "columns", None)
    )


def in_turn(value: Value, sizes: list[int]) -> list[list[float]]:
    """The numbers for each quantity, or nothing if the value is plainly laid out otherwise."""
    numbers = numbers_in(value)
    items = value.values if isinstance(value, Named) else value
    if isinstance(items, list) and len(items) == len(sizes) and len(numbers) != sum(sizes):
        return [numbers_in(item) for item in items]
    is_flat = isinstance(items, list) and len(items) == len(numbers) and max(sizes) == 1
    if len(numbers) == sum(sizes) or (is_bare(value) and (is_flat or len(numbers) < sum(sizes))):
        rest = iter(numbers)
        return [list(islice(rest, size)) for size in sizes]
    return []
