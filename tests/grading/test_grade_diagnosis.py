"""The generated data tell every mistake from the right answer and from every other mistake."""

import functools
import itertools

import numpy as np
import pytest
from students import work

from slr.grading.questions.assignment import Task
from slr.grading.questions.datasets import set_question
from slr.marking.mistakes import MISTAKES
from slr.marking.slips import SLIPS

EVERYTHING = tuple(work(np.arange(5.0), np.array([2.0, 1, 5, 4, 7]), 3))
SIX = EVERYTHING[:6]
OF_ANY_LINE = set(MISTAKES) - {"wrong-null", "weights-ignored"}
ROUNDINGS = {"exact": float, "2 decimals": lambda v: round(v, 2)}
ROUNDINGS |= {"3 figures": lambda v: float(f"{v:.3g}")}


@functools.cache
def question(names=EVERYTHING, seed=0, formula="y ~ x", digits=None):
    task = Task("t", dict.fromkeys(names, 1), "f", ("x", "y", "x_new"), formula, digits=digits)
    return set_question(task, np.random.default_rng(seed))


def answers(asked, *slips, rounding=float):
    logs = "log" in asked.task.formula
    rows = [work(*map(np.array, run["arguments"]), *slips, logs=logs) for run in asked.job["runs"]]
    return {n: [np.array([rounding(float(row[n]))]) for row in rows] for n in asked.task.points}


def outcome(asked, given):
    verdicts = asked.examiner.diagnose(given)
    lost = {v.quantity: v.kind for v in verdicts if not v.earns_points}
    return sorted(id for v in verdicts for id in v.mistakes), lost


def test_each_mistake_in_the_catalogue_can_be_made():
    assert {slip.id for slip in SLIPS} == set(MISTAKES)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rounding", ROUNDINGS.values(), ids=ROUNDINGS)
def test_each_mistake_is_named_alone_and_costs_once(seed, rounding):
    asked = question(seed=seed)
    assert outcome(asked, answers(asked, rounding=rounding)) == ([], {})
    for id in OF_ANY_LINE:
        asked = question(seed=seed, formula="log(y) ~ log(x)" if id == "log-base" else "y ~ x")
        named, lost = outcome(asked, answers(asked, id, rounding=rounding))
        assert (named, len(lost)) == ([id], 1)


# Pairs that the numbers cannot show: the first two are one slip by the catalogue's definitions,
# and the third gives a slope of 0 for all data.
HIDDEN = [
    {"wrong-t-df", "variance-over-n-minus-1"},
    {"one-sided", "density-for-tail"},
    {"coefficients-swapped", "no-intercept"},
]


def test_two_mistakes_at_once():
    asked, tried = question(), 0
    for pair in itertools.combinations(sorted(OF_ANY_LINE - {"log-base"}), 2):
        both = answers(asked, *pair)
        alone = [answers(asked, id) for id in pair]
        if any(np.allclose([*both.values()], [*one.values()], equal_nan=True) for one in alone):
            continue  # the student can make only one of the two
        named, lost = outcome(asked, both)
        assert set(named) <= set(pair)
        if set(pair) not in HIDDEN:
            tried += 1
            assert named == list(pair) and len(lost) <= 2
    assert tried > 150


@pytest.mark.parametrize("rounding", ROUNDINGS.values(), ids=ROUNDINGS)
@pytest.mark.parametrize(
    ("names", "slip", "first"),
    [
        (EVERYTHING, "over-n-minus-three", "sigma"),
        (SIX, "over-n-minus-three", "slope_se"),
        (SIX, "root-n", "slope_se"),  # s/√n is a known mistake only for the intercept
    ],
)
def test_an_unknown_mistake_is_not_guessed_at_and_costs_once(names, slip, first, rounding):
    asked = question(names)
    assert outcome(asked, answers(asked, slip, rounding=rounding)) == ([], {first: "unknown"})


def test_a_known_mistake_is_found_after_an_unknown_one():
    asked = question(SIX)
    named, lost = outcome(asked, answers(asked, "over-n-minus-three", "one-sided"))
    assert (named, lost) == (["one-sided"], {"slope_se": "unknown", "slope_p": "mistake"})


def test_values_that_are_merely_off_are_never_given_a_name():
    asked, rng = question(SIX), np.random.default_rng(1)
    for name, factor in itertools.product(SIX, rng.uniform(0.5, 1.5, 4)):
        given = answers(asked)
        given[name] = [np.round(values * factor, 2) for values in given[name]]
        assert outcome(asked, given) == ([], {name: "unknown"})


@pytest.mark.parametrize("value", [0.0, 1.0, 0.05, np.nan, np.inf])
def test_constants_earn_nothing(value):
    named, lost = outcome(question(), {name: [np.array([value])] * 5 for name in EVERYTHING})
    assert named == [] and set(lost) == set(EVERYTHING)


def test_an_assignment_can_ask_for_more_digits():
    asked = question(SIX, digits=6)
    assert outcome(asked, answers(asked, rounding=lambda v: float(f"{v:.6g}"))) == ([], {})
    _, lost = outcome(asked, answers(asked, rounding=ROUNDINGS["3 figures"]))
    assert lost == dict.fromkeys(SIX, "rounded")


def test_the_data_are_reproducible_small_off_centre_and_slope_both_ways():
    runs = question().job["runs"]
    assert runs == question.__wrapped__().job["runs"] != question(seed=1).job["runs"]
    rows = [work(*map(np.array, run["arguments"])) for run in runs]
    assert {np.sign(row["slope"]) for row in rows} == {-1, 1}
    assert all(0.04 < row["slope_p"] < 0.35 for row in rows)
    assert all(len(x) < 20 and min(x) > 1 for x, *_ in (run["arguments"] for run in runs))


def test_one_unknown_slip_in_both_intervals_costs_once():
    asked = question()
    given = answers(asked)
    for i, centre in enumerate(np.add(given["mean_lower"], given["mean_upper"]) / 2):
        mean, new = (given[f"{kind}_upper"][i] - centre for kind in ("mean", "prediction"))
        for kind, margin in ("mean", 3 * mean), ("prediction", np.sqrt(new**2 + 8 * mean**2)):
            given[f"{kind}_lower"][i], given[f"{kind}_upper"][i] = centre - margin, centre + margin
    assert outcome(asked, given) == ([], {"mean_lower": "unknown"})
