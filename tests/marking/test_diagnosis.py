"""Answers on several data sets: the instructor's own quantities, and blind spots."""

import numpy as np
import pytest
from helpers import FIVE

from slr.marking.diagnosis import Examiner
from slr.marking.rounding import Custom
from slr.marking.working import Problem

OTHER = {"x": [1, 2, 4, 7], "y": [9, 5, 6, 1]}  # Sxx = 21 and Sxy = −23.5
PROBLEMS = [Problem("y ~ x", FIVE), Problem("y ~ x", OTHER)]


def arrays(values):
    return [np.array(each, float, ndmin=1) for each in values]


def kinds(examiner, **answers):
    verdicts = examiner.diagnose({name: given and arrays(given) for name, given in answers.items()})
    assert sorted(verdict.quantity for verdict in verdicts) == sorted(answers)
    return " ".join("+".join(verdict.mistakes) or verdict.kind for verdict in verdicts)


@pytest.mark.parametrize(
    "truths, given, kind",
    [
        ([1.2345, 2.3456], [1.23, 2.35], "right"),
        ([1.2345, 2.3456], [1.2346, 2.3457], "right"),
        ([1.2345, 2.3456], [1.2, 2.3], "rounded"),
        ([1.2345, 2.3456], [1.23, 2.5], "unknown"),
        ([1.2345, 2.3456], [1.23, 1.23], "constant"),
        ([1.2345, 2.3456], None, "missing"),
        ([1.2345, 1.2346], [1.23451, 1.23451], "right"),
        ([1.2345, 1.2345], [7.5, 7.5], "unknown"),
        ([3e-15, 0], [-1e-13, 1e-12], "right"),
        ([[1.234, 0.001], [2.345, 0.001, 2]], [[1.23, 0], [2.35, 0, 2]], "right"),
        ([[1.234, 0.001, 2, 3, 4]], [[1.23, 0, 2, 3, 4]], "right"),  # one for each row
        ([[1.234, 0.001, 2]], [[1.23, 0, 2]], "rounded"),
    ],
)  # fmt: skip
def test_a_quantity_from_the_solution(truths, given, kind):
    examiner = Examiner(PROBLEMS[: len(truths)], custom=[Custom("own", arrays(truths))])
    assert kinds(examiner, own=given) == kind and examiner.slips_in("own") == []


def test_some_quantities_are_settled_by_the_first_data_set():
    custom = [Custom("own", arrays([1.2345, 2.3456]))]
    examiner = Examiner(PROBLEMS, 4, custom, by_first=["slope", "own"])
    assert kinds(examiner, slope=[0.6, 7], sxx=[10, 7], own=[1.2345, 7]) == "unknown right right"
    assert kinds(examiner, slope=[0.7, -23.5 / 21], own=[1.23, 2.3456]) == "unknown rounded"
    assert kinds(examiner.on_first(), slope=[0.6], own=[1.2345]) == "right right"
