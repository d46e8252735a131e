"""`slr.check`: the grader's diagnosis, for answers typed into a notebook."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.errors import InputError, suggestion
from ..base.spelling import for_stdout
from ..reference.quantities import QUANTITIES
from .diagnosis import Examiner, Verdict, advice
from .hypotheses import Hypothesis
from .meanings import meaning
from .slips import EVERY_SLIP
from .tutor import Tutor
from .working import Problem


@dataclass(frozen=True)
class Feedback:
    """True if every answer is right. Its text is what `check` prints."""

    verdicts: tuple[Verdict, ...]

    @property
    def mistakes(self) -> list[str]:
        return list(dict.fromkeys(id for verdict in self.verdicts for id in verdict.mistakes))

    def __bool__(self) -> bool:
        return all(verdict.kind == "right" for verdict in self.verdicts)

    def __str__(self) -> str:
        lines = []
        for verdict in self.verdicts:
            if verdict.kind == "missing":
                lines.append(f"{verdict.quantity}: not answered yet")
                continue
            lines.append(f"{verdict.quantity}: {'right' if verdict.kind == 'right' else 'wrong'}")
            lines += [textwrap.indent(textwrap.fill(text, 84), "    ") for text in advice(verdict)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        right = sum(verdict.kind == "right" for verdict in self.verdicts)
        return f"<{right} of {len(self.verdicts)} right>"


def check(
    answers: Mapping[str, Any],
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    newdata: Any = None,
    level: float = 0.95,
    digits: int | None = None,
    coefficient: str | None = None,
    null: float = 0,
    alternative: str = "two.sided",
    reduced: str | None = None,
    quiet: bool = False,
) -> Feedback:
    """Say which answers are right, and which mistake lies behind each wrong one.

    Answers may be rounded to three significant figures, or to two decimals if that leaves two
    figures, and may be worked from values rounded so, unless `digits` asks for more. In an
    autograder's test, write `result = check(...); assert result, str(result)`.

    `coefficient` says which of several is the slope, `null` and `alternative` are those of its
    t test, and `reduced` is the model that the F test compares with.

    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> check({"slope": 0.6, "b0": 2.2}, "y ~ x", data)
    slope: right
    intercept: right
    <2 of 2 right>
    >>> check({"slope_se": 0.2449}, "y ~ x", data, quiet=True).mistakes
    ['variance-over-n-minus-1']
    """
    if not hasattr(answers, "items") or not len(answers):
        raise InputError("Give the answers by name, such as {'slope': 0.018}.")
    if digits is not None and (type(digits) is not int or not 1 <= digits <= 12):
        raise InputError(f"digits must be a whole number from 1 to 12, not {digits!r}.")
    hypothesis = Hypothesis(coefficient, null, alternative, reduced)
    problem = Problem(formula, data, weights, newdata, level, hypothesis)
    named = {}
    for label, value in answers.items():
        try:
            values = None if value is None or value is ... else np.array(value, float).ravel()
        except (TypeError, ValueError):
            raise InputError(f"The answer for {label!r} is not a number: {value!r}.") from None
        name = quantity_called(str(label), problem, 1 if values is None else values.size)
        if name in named:
            raise InputError(f"There are two answers for {name!r}. The second is {label!r}.")
        problem.require(name)
        named[name] = None if values is None else [values]
    examiner = Examiner([problem], digits, catalogue=EVERY_SLIP)
    feedback = Feedback(tuple(Tutor(examiner, named).verdicts()))
    if not quiet:
        print(for_stdout(str(feedback)))
    return feedback


def quantity_called(label: str, problem: Problem, size: int) -> str:
    if label in QUANTITIES:
        return label
    sense = meaning(label)
    names = [name for name in sense.quantities if not problem.objection(name)]
    names = [name for name in names if problem.working()[name].size == size] or names
    if names[:1] == ["slope_p"]:  # with one predictor, the F test's p-value is the same
        return "slope_p"
    if len(names) != 1 or sense.stray_words:
        raise InputError(f"It is not clear what {label!r} is. {suggestion(label, QUANTITIES)}")
    return names[0]
