"""The grader's verdicts. FIVE has b = 2.2, 0.6, Sxx = 10, SSE = 2.4 and SST = 6."""

import math

import numpy as np
import pytest
from helpers import FIVE
from scipy import stats

from slr.marking.diagnosis import Examiner, Verdict, advice
from slr.marking.rounding import Custom
from slr.marking.working import Problem

OTHER = {"x": [1, 2, 4, 7], "y": [9, 5, 6, 1]}  # x̄ = 3.5, ȳ = 5.25, Sxx = 21 and Sxy = −23.5
PROBLEMS = [Problem("y ~ x", FIVE), Problem("y ~ x", OTHER)]
S, SE, SE_0 = math.sqrt(0.8), math.sqrt(0.08), math.sqrt(0.88)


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
    assert len(list(examiner.on_first().expected("own"))) == 1
    assert len(list(examiner.on_first().expected("slope"))) == 1


def test_other_data_sets_lend_no_figures_to_the_first():
    examiner = Examiner(PROBLEMS, custom=[Custom("own", arrays([0.018, 5]))], by_first=["own"])
    assert not examiner.is_right("own", arrays([0.02, 5]))


def on_one(answers, data=FIVE, digits=None, **options):
    examiner = Examiner([Problem("y ~ x", data, **options)], digits)
    return kinds(examiner, **{name: [value] for name, value in answers.items()})


def p(t, df):
    return 2 * stats.t.sf(abs(t), df)


CASES = {
    "a line through the origin has an intercept of 0":
        ({"slope": 66 / 55, "intercept": 0}, "no-intercept follows"),
    "a placeholder follows from nothing of the student's own":
        ({"sxy": -10, "slope": -1}, "unknown unknown"),
    "what rests on a placeholder is unfounded":
        ({"slope": -1, "intercept": 7}, "unknown unfounded"),
    "an impossible n is not carried on":
        ({"n": 0, "adj_r_squared": 1 + 0.4 / 3}, "unknown unknown"),
    "nor are impossible degrees of freedom":
        ({"df_residual": -3, "mse": -0.8}, "unknown unknown"),
    "one standard error twice is no swap":
        ({"slope_se": SE, "intercept_se": SE}, "right unknown"),
    "nor is it with a little numerical error":
        ({"slope_se": SE * 1.0001, "intercept_se": SE}, "right unknown"),
    "the count in a named mistake may come again in t alone":
        ({"sigma": math.sqrt(0.6), "slope_p": p(0.6 / SE, 4)}, "variance-over-n-minus-1 follows"),
    "a rounded value may stand for the one that was used":
        ({"sigma": 1.03, "slope_se": 1.0345 / math.sqrt(10)}, "unknown follows"),
    "but not for one farther off":
        ({"sigma": 1.03, "slope_se": 1.04 / math.sqrt(10)}, "unknown unknown"),
    "nor for every value, where rounding overflows":
        ({"slope": 5.08e307, "slope_t": 7.7}, "unknown unknown"),
    "nor where the value itself does":
        ({"slope": 9e307, "slope_t": 7.7}, "unknown unknown"),
    "no route goes through a prediction that was not set":
        ({"sigma": 1.03, "slope_lower": -0.7777}, "unknown unknown"),
    "a slip may be made in one place after being avoided in another":
        ({"sigma": S, "slope_se": math.sqrt(0.06)}, "right variance-over-n-minus-1"),
    "two mistakes in one number":
        ({"slope_p": stats.norm.sf(0.6 / SE)}, "one-sided+z-for-t"),
    # With t on 5 df p is 0.0874, and with s² = SSE/4 it is 0.0917.
    "of two mistakes that fit, neither is named":
        ({"slope_p": 0.09}, "unknown"),
    "unless an earlier answer rules one out":
        ({"sigma": S, "slope_p": 0.09}, "right wrong-t-df"),
}  # fmt: skip


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("answers, expected", CASES.values(), ids=CASES)
def test_verdicts(answers, expected):
    assert on_one(answers) == expected


def test_digits_tighten_what_is_close():
    assert on_one({"slope_se": SE * 1.0001}, digits=6) == "unknown"


def test_three_mistakes_are_carried_on_together():
    t = np.array([2.2 / SE_0, 0.6 / SE]) * math.sqrt(5 / 3)
    answers = {"sigma": math.sqrt(2.4 / 5), "slope_p": stats.t.sf(t[1], 3)}
    answers |= {"intercept_p": stats.norm.sf(t[0]), "p_values": stats.norm.sf(t)}
    assert on_one(answers) == "variance-over-n one-sided z-for-t follows"


def test_work_from_rounded_values_is_not_right_after_a_slip():
    named = {"slope": -1.49, "intercept": 5.25 + 1.49 * 3.5}  # −23.5/21 × 4/3 = −1.492
    assert on_one(named, OTHER) == "mixed-ddof follows"
    unnamed = {"slope": -1.12, "slope_se": 7.123456789012, "slope_t": -1.12 / 7.123456789012}
    assert on_one(unnamed, OTHER) == "right unknown follows"


def scattered(n, s):
    """A line of slope 0.3 with the residual standard deviation s, and its 1 − R²."""
    x, e = np.resize([-1.0, -1, 1, 1], n), np.resize([-1.0, 1], n) * s * math.sqrt((n - 2) / n)
    return {"x": x, "y": 0.3 * x + e}, e @ e / (e @ e + 0.09 * n)


def test_an_earlier_wrong_count_is_remembered_after_another():
    data, left = scattered(12, 1.1)
    mse = 12.1 / 8
    answers = {"mse": mse, "adj_r_squared": 1 - left * 11 / 7}
    answers["slope_p"] = p(0.3 / math.sqrt(mse / 12), 8)
    assert on_one(answers, data) == "unknown unknown follows"


@pytest.mark.parametrize("lost, kind", [(7, "follows"), (25, "unknown")])
def test_a_rounded_value_excuses_only_the_nearest_of_the_counts_that_fit_it(lost, kind):
    data, _ = scattered(2000, 0.511)  # the adjusted R² is 0.25 on every count from n − 6 to n − 30
    t = 0.3 / (0.511 * math.sqrt(1998 / (2000 - lost) / 2000))
    assert on_one({"adj_r_squared": 0.25, "slope_t": t}, data) == f"unknown {kind}"


def test_an_upper_limit_may_mirror_a_rounded_lower_one():
    # At x = 6 the limits are −5.8 ± t*·s·√2.1, which with this s are −12.775 and 1.175.
    answers = {"sigma": 1.5123456789, "prediction_lower": -12.8, "prediction_upper": 1.2}
    data = FIVE | {"y": np.negative(FIVE["y"])}
    assert on_one(answers, data, newdata={"x": 6}) == "unknown follows follows"


def test_two_mistakes_at_once_are_named_after_answers_that_earn_their_points():
    lower, upper = 5.8 - stats.t.ppf(0.975, 3) * S * math.sqrt(2.1), 5.8 + stats.norm.ppf(0.975) * S
    limits = {"prediction_lower": lower, "prediction_upper": upper}
    assert on_one(limits, newdata={"x": 6}) == "right flat-band+z-for-t"
    se = math.sqrt(2.4 / 5 / 10)
    answers = {"sigma": math.sqrt(2.4 / 5), "slope_se": se, "slope_p": stats.norm.sf(0.6 / se)}
    assert on_one(answers) == "variance-over-n follows one-sided+z-for-t"


def test_a_slip_that_barely_changes_a_quantity_is_still_tried():
    examiner = Examiner([Problem("y ~ x", FIVE, level=0.9500001)])
    assert [slip.id for slip in examiner.slips_in("slope_lower")].count("wrong-level") == 2


def test_a_small_p_value_hides_the_slips_in_it():
    def blind(data):
        return Examiner([Problem("y ~ x", data)]).blind_spots(["slope_p"])

    x = np.arange(200.0)
    assert "one-sided" in blind({"x": x, "y": 100 * x + np.sin(x)})  # it is below 1e-308
    assert "one-sided" in blind(FIVE | {"y": np.add(FIVE["y"], np.multiply(2, FIVE["x"]))})  # 0.003


ADVICE = {
    "follows": "This is not the true value, but it follows correctly from your slip above.",
    "unknown": "This fits no known mistake. Check how you calculate press.",
    "rounded": "This is rounded too far. Give more digits.",
    "constant": "This is the same for every data set. Calculate press from the data.",
    "unfounded": "This rests on a value above that was not calculated from the data.",
    "missing": "No number was found for press. Name it press.",
}


@pytest.mark.parametrize("kind", ADVICE)
def test_each_verdict_has_its_advice(kind):
    assert advice(Verdict("press", kind)) == [ADVICE[kind]]


def test_advice_about_rounding_on_the_way():
    assert advice(Verdict("slope", "unknown", looks_rounded=True)) == [
        "This looks like rounding on the way, though a small slip could also give it. "
        "Keep more digits in each step, round only at the end, and check again."
    ]
