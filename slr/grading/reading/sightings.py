"""Every number that a run showed or named, with where it was. Nothing is chosen here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import repeat

import numpy as np

from ...base.spelling import squeezed
from ...marking.working import Array
from ..running.records import Model, Named, Run, Step, Table, Value
from .printed_text import NUMBER, in_text, read_number

MOST_PARTS = 40  # a longer vector is data, and its entries are no answers
RESULT = Step("the function's result")


@dataclass(frozen=True, eq=False)
class Seen:
    """Some numbers in one place."""

    step: Step
    place: str
    label: str = ""
    answer: list[Array] = field(default_factory=list)  # an array for each data set
    is_shown: bool = True  # printed or returned, and not only kept in a variable
    is_own: bool = True  # the student singled it out, where a package fills a table with cells
    key: str = ""  # the last part of the label, where it is inside something
    model: Model | None = None  # the one that it is part of

    @property
    def source(self) -> str:
        """Where a student can find it, such as: line 4, `summary(fit)`."""
        code = self.step.code.partition("\n")[0] if self.place == self.step.place else ""
        words = (self.label if self.is_own else code or self.label) or code
        return f"{self.place}, `{words[:60].strip()}`" if words else self.place

    @property
    def where(self) -> tuple[Step, str, str]:
        return self.step, self.place, self.label

    def of(self, numbers: list[float] | Array, label: str | None = None) -> "Seen":
        label = self.label if label is None else label
        return replace(self, label=label, answer=[np.array(numbers, float)])

    def inside(self, name: str) -> "Seen":
        """A part. The keys of a function's result are the student's, as nothing else is in it."""
        is_own = self.step is RESULT and not self.label
        return replace(self, label=f"{self.label} {name}".strip(), key=name, is_own=is_own)


def numbers_in(value: Value) -> list[float]:
    match value:
        case float():
            return [value]
        case str() if NUMBER.fullmatch(value.strip()):
            return [read_number(value.strip())]
        case Table():
            return list(value.cells.ravel().tolist())
        case Named(_, items) | list(items):
            return [number for item in items for number in numbers_in(item)]
    return []


def in_value(value: Value, where: Seen) -> Iterator[Seen]:
    """A value as a whole, and then its parts."""
    if isinstance(value, Model):
        # A fit holds every answer, whether or not the student drew it out.
        for key, numbers in value.numbers.items() if where.is_shown else ():
            yield replace(where, is_own=False, model=value).of(numbers, key)
        return
    if isinstance(value, str) and value.endswith("%"):
        where = replace(where, label=f"{where.label} %")
    value = as_vector(value) if isinstance(value, Table) else value
    if whole := numbers_in(value):
        yield where.of(whole)
    if isinstance(value, Table):
        yield from in_table(value, where)
    elif isinstance(value, Named):
        yield from in_named(value, where)
    elif isinstance(value, list) and len(value) <= MOST_PARTS:
        yield from in_list(value, where)
    elif isinstance(value, str) and where.is_shown and not whole:
        yield from (where.of(numbers, label) for label, numbers in in_text(value, "") if numbers)


def in_named(value: Named, where: Seen) -> Iterator[Seen]:
    is_renamed = where.label and len(value.names) == 1  # as in slope <- coef(fit)[2]
    if (is_renamed or len(value.names) > MOST_PARTS) and set(map(type, value.values)) == {float}:
        return
    for name, item in zip(value.names, value.values):
        yield from in_value(item, where.inside(without_term(name)))


def in_list(items: list[Value], where: Seen) -> Iterator[Seen]:
    for before, item in zip([None, *items], items):
        if isinstance(before, str) and not numbers_in(before):  # as in ("slope", 0.6)
            yield from in_value(item, where.inside(before))
        elif not isinstance(item, float):
            yield from in_value(item, replace(where, is_own=False))


def without_term(name: str) -> str:
    """R joins names: c(slope = coef(fit)[1]) is called slope.(Intercept)."""
    return name.removesuffix(".(Intercept)").removesuffix(".1")


def as_vector(table: Table) -> Table | Named:
    """A table of one row or one column is a vector with names."""
    height, width = table.cells.shape
    names = table.columns if height == 1 else table.rows if width == 1 else None
    return Named(names, table.cells.ravel().tolist()) if names else table


def in_table(table: Table, where: Seen) -> Iterator[Seen]:
    part = replace(where, is_own=False)
    for name, column in zip(table.columns or repeat(""), table.cells.T[:MOST_PARTS]):
        yield part.of(column, name)
    for name, row in zip(table.rows or (), table.cells[:MOST_PARTS]):
        yield part.of(row, name)


def in_run(run: Run) -> Iterator[Seen]:
    heading = ""  # one statement may print it for the next
    variables: dict[str, Value] = {}
    has_result = bool(numbers_in(run.returned))
    for step in run.steps:
        variables |= step.assigned
        for name, value in step.assigned.items():
            yield from in_value(value, Seen(step, step.place, name, is_shown=False))
        # What a function prints is only a note to its author, if it also returns something.
        for place, value in [] if has_result else step.output:
            if isinstance(value, str):
                for label, numbers in in_text(value, heading):
                    heading = "" if numbers else label
                    if numbers:
                        yield Seen(step, place).of(numbers, label)
            else:
                label = heading or variable_shown(value, step, variables)
                yield from in_value(value, Seen(step, place, label))
                heading = ""
    yield from in_value(run.returned, Seen(RESULT, RESULT.place))


def variable_shown(value: Value, step: Step, variables: dict[str, Value]) -> str:
    """The variable that a statement shows, as `slope` does in print(slope)."""
    numbers = numbers_in(value)
    names = step.uses if 0 < len(numbers) <= MOST_PARTS else []
    return next((name for name in names if numbers_in(variables.get(name)) == numbers), "")


def sightings(runs: list[Run]) -> list[Seen]:
    """The first run's numbers, each with what was in its place in the others, if all have it."""
    tables = []
    for run in runs:
        count: Counter[object] = Counter()
        table = {}
        for seen in in_run(run):
            # A label may quote the data, as in "Slope (12 plots)".
            words = "".join(letter for letter in seen.label if not letter.isdigit())
            count[key := (seen.step.place, seen.place, words, seen.is_shown)] += 1
            table[key, count[key]] = seen
        tables.append(table)
    found = []
    for where, first in tables[0].items():
        holders = tables if all(where in table for table in tables) else tables[:1]
        found.append(replace(first, answer=[table[where].answer[0] for table in holders]))
    return found


def value_named(run: Run, name: str) -> Array | None:
    """The last value that a run gave to a variable, key or printed label of this name."""
    found = [s for s in in_run(run) if squeezed(s.label if s.is_own else s.key) == squeezed(name)]
    # What is printed may have been rounded, so it is taken only if nothing else has the name.
    found.sort(key=lambda seen: not seen.is_shown or seen.step is RESULT)
    return found[-1].answer[0] if found else None
