"""The marking rules one at a time, on five points whose answers are known on paper."""

import math
import types

import numpy as np
import pytest
from helpers import FIVE, assert_close
from scipy import stats

import slr
from slr.grading.scoring import forbidden, mark, without_numbers
from slr.marking.diagnosis import Examiner
from slr.marking.rounding import allowance, last_place
from slr.marking.working import Problem
from slr.reference.comparison import agrees, correct_digits

S, SE = math.sqrt(0.8), math.sqrt(0.08)
STEEP = FIVE | {"y": np.add(FIVE["y"], np.multiply(1e6, FIVE["x"]))}  # the same s, and a tiny p
OTHER = {"x": [1, 2, 4, 7], "y": [9, 5, 6, 1]}


def kinds(answers, data=FIVE, **options):
    result = slr.check(answers, "y ~ x", data, quiet=True, **options)
    assert {verdict.quantity for verdict in result.verdicts} == set(answers)
    return " ".join("+".join(verdict.mistakes) or verdict.kind for verdict in result.verdicts)


def test_correct_digits():
    assert [correct_digits(*pair) for pair in [(1, None), (None, 1), (2, 1), (1e-9, 0)]] == [0] * 4
    assert correct_digits(math.inf, math.inf) == correct_digits(5e-17, 0, scale=1) == 16
    assert_close(correct_digits(0.0011, 0.001), 1)
    assert agrees(1.5, 1, digits=9, allowance=0.5) and not agrees(0.0011, 0.001, digits=2)


@pytest.mark.parametrize(
    "value, digits, room",
    [(0, None, 0), (0.02, None, 0.0005), (0, 3, 0), (math.inf, None, 0),
     (0.5, None, 0.005),
     (0.125, None, 0.0005), (1000, None, 5), (1234.5, None, 0.05), (0.5, 4, 0.00005),
     (20, None, 0.05)],
)  # fmt: skip
def test_room_for_rounding(value, digits, room):
    assert_close(allowance(float(value), digits), room)
    assert last_place(math.nan) == 0


@pytest.mark.parametrize(
    "answers, options, expected",
    [
        ({"slope_se": SE * 1.0003}, {}, "right"),  # as an iterative method might give it
        ({"slope_se": SE * 1.001}, {}, "unknown"),
        ({"slope_se": SE * (1 + 4e-9)}, {"digits": 8}, "right"),
        ({"slope_se": SE * (1 + 8e-9)}, {"digits": 8}, "unknown"),
        ({"slope_se": math.nan}, {}, "unknown"),
        ({"slope_se": 0.3}, {}, "rounded"),
        ({"f_statistic": 4.5, "aic": 16.5}, {}, "right right"),
        ({"aic": 17}, {}, "rounded"),
        ({"aic": 20}, {}, "rounded"),
        # Worked on from values that were rightly rounded, nearest first and then all of them.
        ({"sigma": 0.89, "slope_se": 0.89 / math.sqrt(10)}, {}, "right right"),
        ({"slope_se": 0.28, "slope_t": 0.6 / 0.28}, {}, "right right"),
        (
            {"sigma": 0.89, "slope_se": 0.28, "slope_t": 0.6 * math.sqrt(10) / 0.89},
            {},
            "right right right",
        ),
        ({"slope_se": 0.28, "slope_t": 2.17}, {}, "right unknown"),
        # The same after a slip, named or not.
        ({"sigma": 0.77, "slope_se": 0.77 / math.sqrt(10)}, {}, "variance-over-n-minus-1 follows"),
        ({"sigma": 0.9, "slope_se": 0.9 / math.sqrt(10)}, {}, "rounded follows"),
        ({"sigma": 1.23, "slope_se": 1.2345 / math.sqrt(10)}, {}, "unknown follows"),
        ({"sigma": 1.03, "slope_se": 1.0345 / math.sqrt(10)}, {}, "unknown follows"),
        ({"sigma": 1.03, "slope_se": 1.04 / math.sqrt(10)}, {}, "unknown unknown"),
        (
            {"sigma": 1.0312345678, "slope_se": 1.0312345678 / math.sqrt(10) * 1.001},
            {},
            "unknown unknown",
        ),
        ({"df_residual": 1, "sigma": math.sqrt(2.4)}, {}, "unknown follows"),
        # Nothing follows from a count that is impossible, or from an answer of the wrong length.
        ({"df_residual": 0, "sigma": math.sqrt(0.6)}, {}, "unknown variance-over-n-minus-1"),
        ({"n": 0, "sigma": math.sqrt(0.6)}, {}, "unknown variance-over-n-minus-1"),
        ({"sigma": [1, 2], "slope_se": math.sqrt(0.06)}, {}, "unknown variance-over-n-minus-1"),
    ],
)
def test_verdicts(answers, options, expected):
    assert kinds(answers, **options) == expected


def test_one_minus_cdf_is_a_valid_route_to_a_tiny_p_value():
    t = (1e6 + 0.6) / SE
    for tiny in STEEP, STEEP | {"y": STEEP["y"] / 1 - np.multiply(9.7e5, FIVE["x"])}:
        t = slr.simple.regress(**tiny).slope / SE
        assert kinds({"slope_p": 2 * (1 - stats.t.cdf(t, 3))}, tiny, digits=6) == "right"
        assert kinds({"slope_p": stats.t.sf(t, 3)}, tiny, digits=6) == "one-sided"
    assert kinds({"slope_p": 2**-48}, STEEP, digits=6) != "right"


def test_feedback_names_the_quantity():
    result = slr.check({"sigma": 1.2345}, "y ~ x", FIVE, quiet=True)
    assert "Check how you calculate the residual standard deviation s." in " ".join(
        str(result).split()
    )


def test_nothing_follows_from_a_constant():
    examiner = Examiner([Problem("y ~ x", data) for data in (FIVE, OTHER)])
    answers = {
        "sigma": [np.ones(1)] * 2,
        "slope_se": [np.array([1 / math.sqrt(sxx)]) for sxx in (10, 21)],
    }
    assert [verdict.kind for verdict in examiner.diagnose(answers)] == ["constant", "unfounded"]


def test_luck_is_the_window_over_the_distance():
    examiner = Examiner([Problem("y ~ x", FIVE)])
    assert_close(examiner.claim("slope", [np.array([0.7])]).luck(), 0.005 / 0.1)
    assert_close(
        examiner.claim("slope", [np.array([0.7000000001])]).luck(), 0.7e-6 / 0.1, rtol=1e-6
    )
    assert_close(
        Examiner(examiner.problems, 4).claim("slope", [np.array([0.7])]).luck(), 0.00005 / 0.1
    )


def test_only_slips_that_change_a_quantity_are_tried_for_it():
    examiner = Examiner([Problem("y ~ x", FIVE)])
    expected = {"x-y-swapped", "no-intercept", "mixed-ddof", "coefficients-swapped"}
    assert {slip.id for slip in examiner.slips_in("slope")} == expected
    undefined = Examiner([Problem("y ~ x", FIVE | {"y": [3] * 5})])
    assert "one-sided" not in {slip.id for slip in undefined.slips_in("r_squared")}


def test_blind_spots():
    assert Examiner([Problem("y ~ x", FIVE)]).blind_spots(["slope"]) == []
    small = [Problem("y ~ x", FIVE | {"y": np.divide(FIVE["y"], 100)})]  # the slope is 0.006
    assert Examiner(small).blind_spots(["slope"]) == []
    x = np.arange(200.0)
    large = [Problem("y ~ x", {"x": x, "y": 0.4 * x + np.sin(x)})]  # 200/199 moves it by 0.002
    assert "mixed-ddof" in Examiner(large).blind_spots(["slope"])
    assert "mixed-ddof" not in Examiner(large, digits=5).blind_spots(["slope"])


def test_a_slip_that_an_earlier_answer_rules_out_is_not_named():
    # With s right, only the t distribution can have been given n − 1 degrees of freedom.
    p = 2 * stats.t.sf(0.6 / SE, 4)
    assert kinds({"sigma": S, "slope_p": p}) == "right wrong-t-df"


def test_an_unknown_slip_in_the_mean_interval_is_carried_to_the_prediction_interval():
    t_star, examiner = stats.t.ppf(0.975, 3), Examiner([Problem("y ~ x", FIVE, newdata={"x": 3})])
    mean, new = t_star * 1.2345678, t_star * math.hypot(1.2345678, S)
    ends = {"mean_lower": 4 - mean, "prediction_lower": 4 - new, "prediction_upper": 4 + new}
    verdicts = examiner.diagnose({name: [np.array([value])] for name, value in ends.items()})
    assert [verdict.kind for verdict in verdicts] == ["unknown", "follows", "follows"]


def test_marking_survives_its_own_failure():
    class Broken:
        @property
        def assignment(self):
            raise ZeroDivisionError

    submission = types.SimpleNamespace(programs=["code"])
    found = mark(submission, [], Broken())
    assert found.submission is submission and found.score is None
    assert found.status == "not graded: slr failed with ZeroDivisionError"
    assert without_numbers("cell 2, line 3: 4.5", code="") == "cell 2, line 3: #"
    assert forbidden(["np.linalg.lstsq"], ["numpy.linalg"]) == ["numpy.linalg"]
