"""No record, however odd, makes reading fail: that would leave the student without a score."""

import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from slr.grading.questions.assignment import Task
from slr.grading.questions.datasets import set_question
from slr.grading.reading.accounts import accounts
from slr.grading.reading.answers import find_answers
from slr.grading.reading.sightings import value_named
from slr.grading.reading.subject import Subject
from slr.grading.running.records import read_run
from slr.grading.scoring import verdicts_on

ASKED = ["slope", "slope_lower", "slope_upper", "coefficients", "residuals", "n", "sse", "slope_p"]
NAMES = [*ASKED, "x", "(Intercept)", "ci", "Estimate", "2.5 %", "fit", "lwr", "upr", "", "1", "b"]
NUMBERS = [0.0, 1.0, 2.5, -3.25, 1e308, 1e-320, math.nan, math.inf]


def odd_value(rng, depth=0):
    size = rng.choice([0, 1, 2, 2, 3])
    names, numbers = rng.choices(NAMES, k=size), rng.choices(NUMBERS, k=size)
    items = [odd_value(rng, depth + 1) for _ in range(size if depth < 2 else 0)]
    rows = [rng.choices([*NUMBERS, None], k=size) for _ in range(rng.choice([0, 1, 2]))]
    held = {"coefficients": numbers, rng.choice(NAMES): rng.choice([numbers, 1.0, None])}
    return rng.choice(
        [
            *(None, True, {}, rng.choice(NUMBERS), numbers, items, f"{names} {numbers}"),
            {"type": "named", "names": names, "values": rng.choice([items, numbers])},
            {"type": "table", "rows": rng.choices(NAMES, k=2), "columns": names, "values": rows},
            {"type": "table", "values": rows},
            {"type": "model", "terms": names, "numbers": held},
            {"type": "data", "rows": rng.choice(NUMBERS)},
        ]
    )


def odd_record(rng, name):
    text = f"{name}: {' '.join(map(str, rng.choices(NUMBERS, k=rng.choice([0, 1, 2]))))}"
    step = {"place": "line 1", "assigned": {name: odd_value(rng)}, "models": [odd_value(rng)]}
    step |= {
        "output": [{"value": text}, {"value": odd_value(rng)}],
        "code": rng.choice([f"print({name}, 2.5)", "'#", odd_value(rng)]),
        "errors": odd_value(rng),
    }
    return {"steps": [step, odd_value(rng)], "value": odd_value(rng)}


@pytest.mark.parametrize("kind", ["function", "script", "own data"])
def test_odd_records_earn_nothing_and_break_nothing(tmp_path, kind):
    (data := tmp_path / "d.csv").write_text("x,y\n1,21\n2,43\n3,52\n4,49\n5,77\n6,61\n")
    function, data = "f" * (kind == "function") or None, data if kind == "own data" else None
    task = Task("t", dict.fromkeys(ASKED, 1), function, data=data)
    subject = Subject(set_question(task, np.random.default_rng(0)))
    rng = random.Random(0)
    for _ in range(150):
        name, count = rng.choice(NAMES), len(subject.question.examiner.problems)
        records = [read_run(odd_record(rng, name)) for _ in range(count)]
        for each in records, records[:1] * count:
            verdicts = verdicts_on(find_answers(each, subject), subject)
            right = {verdict.quantity for verdict in verdicts if verdict.kind == "right"}
            assert len(verdicts) == len(ASKED) and not right
        value_named(records[0], name)
        accounts(records[0], ASKED, subject)


def test_the_last_value_of_a_name_is_taken_with_all_its_digits():
    steps = [
        {"assigned": {"test_rmse": 1.0}},
        {"assigned": {"testRMSE": 2.125}},
        {"output": [{"value": "Test RMSE: 2.1\nmedian: 7"}]},
    ]
    found = [
        value_named(read_run({"steps": steps}), name) for name in ("test_rmse", "median", "press")
    ]
    assert found == [[2.125], [7], None]


X, Z = np.arange(1.0, 13), np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8.0])
Y = np.array([2.3, 2.9, 4.4, 4.1, 6.2, 6.8, 6.1, 7.9, 7.2, 8.8, 8.1, 9.6])
FIELDS = {"slope": "slope", "intercept": "intercept", "slope_se": "stderr", "slope_p": "pvalue"}
LINES = {  # the first is the question's, and the rest answer other questions
    "asked": lambda y: (X, y),
    "another predictor": lambda y: (Z, y),
    "other units": lambda y: (2.54 * X, y),
    "some rows": lambda y: (X[:8], y[:8]),
    "a root": lambda y: (X, np.sqrt(y)),
    "an outlier": lambda y: (X, np.append(y[:-1], 250)),
}
LABELS = [*FIELDS, "b0", "b1", "se", "p", "Q2 slope", "slope_men", "result", "SE of the slope"]


def statements(lines):
    ways = st.sampled_from(["assigned", "printed", "echoed"])
    parts = st.sampled_from(lines), st.sampled_from([*FIELDS]), st.sampled_from(LABELS), ways
    return st.lists(st.tuples(*parts, st.sampled_from([3, 15])), max_size=5)


def record_of(script, y):
    steps = []
    for number, (line, name, label, way, digits) in enumerate(script, 1):
        value = float(f"{getattr(stats.linregress(*LINES[line](y)), FIELDS[name]):.{digits}g}")
        said = {"value": f"{label}: {value}\n" if way == "printed" else value}
        step = {"output": [{"place": f"line {number}", **said}]}
        steps.append(
            {
                "place": f"line {number}",
                **({"assigned": {label: value}} if way == "assigned" else step),
            }
        )
    return read_run({"steps": steps})


@pytest.fixture(scope="module")
def own_data(tmp_path_factory):
    data = tmp_path_factory.mktemp("course") / "d.csv"
    data.write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y)))
    return Subject(
        set_question(Task("t", dict.fromkeys(FIELDS, 1), data=data), np.random.default_rng(0))
    )


@settings(max_examples=40, deadline=None)
@given(work=statements(["asked"]), more=statements([*LINES][1:]))
def test_appending_unrelated_work_never_costs_a_right_answer(own_data, work, more):
    def right(script):
        records = [record_of(script, each.model.y) for each in own_data.question.examiner.problems]
        verdicts = verdicts_on(find_answers(records, own_data), own_data)
        return {verdict.quantity for verdict in verdicts if verdict.kind == "right"}

    assert right(work) <= right(work + more)
