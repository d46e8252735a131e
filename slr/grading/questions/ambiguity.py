"""True values that do not show which question they answer.

A function returns its answers, but a script only leaves numbers behind, and they are recognised by
their values. The instructor should know beforehand where that will leave marks for a person.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from ...marking.placeholders import is_constant
from ...marking.rounding import CLOSE
from ...marking.working import Array
from .assignment import Task
from .datasets import Question, to_figures

EXACT = 1e-9
ROUND = 2  # a script holds many numbers of so few figures: counts, sizes, settings


def ambiguities(questions: Sequence[Question]) -> Iterator[str]:
    """Warnings, for questions whose solution has supplied its values."""
    scripts = [question for question in questions if not question.task.function]
    for one, other in combinations(scripts, 2):
        for name, other_name in shared_values(one, other):
            yield (
                f"{one.task.name} and {other.task.name}: {name!r} of the first and {other_name!r} "
                "of the second share a true value. Where one number would pay for both, the mark "
                "is left open."
            )
    for question in scripts:
        for name in marked(question.task):
            if is_round(question, name):
                yield (
                    f"{question.task.name}: the true value of {name!r} is too round to be "
                    f"recognised without its name. Tell students to call it {name}."
                )


def marked(task: Task) -> list[str]:
    return [name for name, worth in task.points.items() if worth]


def shared_values(one: Question, other: Question) -> Iterator[tuple[str, str]]:
    for name, other_name in product(marked(one.task), marked(other.task)):
        # Each task draws its own generated data, so two about one model are compared on the same.
        is_one_model = model_of(one.task) == model_of(other.task)
        source = one if is_one_model and other_name not in other.task.custom else other
        if overlap(one.examiner.truth(name), source.examiner.truth(other_name)):
            yield name, other_name


def model_of(task: Task) -> tuple[object, ...]:
    rows = task.data, task.subset, task.weights
    return "".join(task.formula.split()), rows, task.newdata, task.level, task.hypothesis


def overlap(a: Array, b: Array) -> bool:
    """Whether two answers would pass for each other, or one is a part of the other.

    >>> overlap(np.array([0.62]), np.array([2.16, 0.62]))
    True
    """
    if a.size == b.size:
        return np.allclose(a, b, rtol=10**-CLOSE, atol=0, equal_nan=True)
    part, whole = sorted((a, b), key=len)
    return all(np.isclose(value, whole, rtol=EXACT, atol=0).any() for value in part)


def is_round(question: Question, name: str) -> bool:
    truths = list(question.examiner.expected(name))
    if not question.task.data and len(truths) > 1 and not is_constant(truths):
        return False  # luck does not follow five generated data sets
    values, custom = truths[0], question.examiner.custom.get(name)
    noise = custom.noise(values) if custom else question.examiner.problems[0].noise.get(name, 0)
    is_short = np.isclose(values, to_figures(values, ROUND), rtol=EXACT, atol=0)
    return values.size <= 2 and bool(np.all(is_short | (abs(values) <= noise)))
