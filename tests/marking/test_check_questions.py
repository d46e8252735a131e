"""Sums of squares, other hypotheses and weights, against textbook formulas and scipy.stats."""

import functools
import math

import numpy as np
import pytest
from helpers import FIVE
from scipy import stats

import slr
from slr.grading.questions.assignment import Task
from slr.grading.questions.datasets import set_question

SUMS = "sxx", "sxy", "sst", "correlation", "slope", "sse", "ssr", "mse", "sigma", "rmse"
SUMS += "slope_se", "intercept_se", "r_squared", "f_statistic"
TEST = "slope", "coefficients", "slope_se", "slope_t", "t_values", "slope_p", "p_values"
TEST += "f_statistic", "f_p_value", "slope_lower", "coefficient_lower"
ROUNDINGS = {"exact": float, "3 figures": lambda value: float(f"{value:.3g}")}


def check(answers, formula="y ~ x", data=FIVE, **options):
    return slr.check(answers, formula, data, quiet=True, **options)


def sums(data, slip=""):
    def pick(usual, **wrong):
        return wrong.get(slip, usual)

    x, y = np.array(data["x"]), np.array(data["y"])
    n, sxy, sst = len(x), (x - x.mean()) @ (y - y.mean()), len(y) * y.var()
    sxx = pick(n * x.var(), uncentred=x @ x)
    slope, r = sxy / sxx, sxy / np.sqrt(sxx * sst)
    fitted = y.mean() + slope * (x - x.mean())
    sse = pick(np.sum((y - fitted) ** 2), sums_swapped=np.sum((fitted - y.mean()) ** 2))
    mse = sse / pick(n - 2, over_n=n, over_n_minus_1=n - 1)
    values = [sxx, sxy, sst, pick(r, squared=r**2, unsigned=abs(r)), slope, sse, sst - sse, mse]
    values += [np.sqrt(mse), pick(np.sqrt(sse / n), no_root=sse / n), np.sqrt(mse / sxx)]
    values += [np.sqrt(mse * (1 / n + x.mean() ** 2 / sxx)), 1 - sse / sst, (sst - sse) / mse]
    return dict(zip(SUMS, values))


def nested(data, slip="", null=0, side="two.sided", weighted=False):
    """The test of a's coefficient in y ~ a + b, and of that model against y ~ b."""

    def pick(usual, **wrong):
        return wrong.get(slip, usual)

    root = np.sqrt(data["w"]) if weighted and slip != "unweighted" else np.ones(len(data["y"]))
    X, y = np.column_stack([root, root * data["a"], root * data["b"]]), root * data["y"]
    b, (sse,), *_ = np.linalg.lstsq(X, y, rcond=None)
    columns = pick([0, 2], overall=[0])
    (sse_reduced,), df = np.linalg.lstsq(X[:, columns], y, rcond=None)[1], len(y) - 3
    s2, law = sse / pick(df, over_n=len(y)), stats.t(df)
    se = np.sqrt(s2 * np.diag(np.linalg.inv(X.T @ X)))
    t = (b[1] - pick(null, against_zero=0)) / se[1]
    p = {"two.sided": 2 * law.sf(abs(t)), "less": law.cdf(t), "greater": law.sf(t)}[side]
    p = pick(p, two_sided=2 * law.sf(abs(t)), other_tail=1 - p, unsigned=law.sf(abs(t)))
    f, lower = (sse_reduced - sse) / (3 - len(columns)) / s2, b - law.ppf(0.975) * se
    values = [b[1], b, se[1], t, b / se, p, 2 * law.sf(abs(b / se)), f]
    return dict(zip(TEST, [*values, stats.f.sf(f, 3 - len(columns), df), lower[1], lower]))


@functools.cache
def question(names, **keys):
    return set_question(Task("t", dict.fromkeys(names, 1), **keys), np.random.default_rng(0))


def outcome(asked, student, rounding=float):
    rows = [student(problem.data) for problem in asked.examiner.problems]
    given = {
        name: [np.array([rounding(value) for value in np.ravel(row[name])]) for row in rows]
        for name in asked.task.points
    }
    verdicts = asked.examiner.diagnose(given)
    return {v.quantity: " ".join(v.mistakes) or v.kind for v in verdicts if not v.earns_points}


def test_the_five_points_by_hand():
    answers = {"sxx": 10, "sxy": 6, "sst": 6, "sse": 2.4, "ssr": 3.6, "mse": 0.8}
    assert check(answers | {"rmse": math.sqrt(0.48), "correlation": math.sqrt(0.6)}, digits=10)
    assert not check({"rmse": math.sqrt(0.8)})
    assert check({"slope_t": -math.sqrt(2)}, null=1, digits=10)
    assert check({"slope_p": stats.t.cdf(-math.sqrt(2), 3)}, null=1, alternative="less", digits=10)


def test_advice_gives_the_formula_of_the_quantity_that_was_asked():
    assert "√(RSS/n)" in str(check({"rmse": 0.48}))
    assert "Syy" in str(check({"correlation": 0.6000001}))


@pytest.mark.parametrize("rounding", ROUNDINGS.values(), ids=ROUNDINGS)
@pytest.mark.parametrize(
    ("slip", "lost"),
    [
        ("", {}),
        ("over_n", {"mse": "variance-over-n"}),
        ("over_n_minus_1", {"mse": "variance-over-n-minus-1"}),
        ("no_root", {"rmse": "no-square-root"}),
        ("squared", {"correlation": "r-for-r-squared"}),
        ("unsigned", {"correlation": "r-for-r-squared"}),
        ("uncentred", {"sxx": "unknown"}),
        ("sums_swapped", {"sse": "unknown"}),
    ],
)
def test_a_slip_in_the_sums_costs_once(slip, lost, rounding):
    assert outcome(question(SUMS), lambda data: sums(data, slip), rounding) == lost


@pytest.mark.parametrize("rounding", ROUNDINGS.values(), ids=ROUNDINGS)
@pytest.mark.parametrize("side", ["less", "greater"])
@pytest.mark.parametrize("null", [0.01, 1, -250])
@pytest.mark.parametrize(
    ("slip", "lost"),
    [
        ("", {}),
        ("against_zero", {"slope_t": "wrong-null"}),
        ("overall", {"f_statistic": "wrong-null"}),
        ("two_sided", {"slope_p": "one-sided"}),
        ("other_tail", {"slope_p": "no-abs"}),
        ("unsigned", {"slope_p": "no-abs"}),
        ("over_n", {"slope_se": "variance-over-n"}),
        ("unweighted", {"slope": "weights-ignored"}),
    ],
)
def test_a_slip_in_a_test_costs_once(slip, lost, null, side, rounding):
    keys = {"formula": "y ~ a + b", "reduced": "y ~ b", "coefficient": "a", "weights": "w"}
    asked = question(TEST, null=null, alternative=side, **keys)
    assert outcome(asked, lambda data: nested(data, slip, null, side, True), rounding) == lost


def test_the_reduced_model_is_fitted_to_the_same_rows():
    rng = np.random.default_rng(0)
    data = {name: rng.normal(size=12) for name in "aby"}
    f = nested({name: column[1:] for name, column in data.items()})["f_statistic"]
    data["a"][0] = np.nan
    assert check({"f_statistic": f}, "y ~ a + b", data, reduced="y ~ b", digits=10)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("slope", {"coefficient": "I(x^3)"}, r"Did you mean 'I\(x\^2\)'"),
        ("correlation", {}, "Name it as the 'coefficient'"),
        ("sse", {"alternative": "two-sided"}, "Did you mean 'two.sided'"),
        ("sse", {"null": math.nan}, "finite"),
        ("f_statistic", {"reduced": "y ~ log(x)"}, "not nested"),
        ("f_statistic", {"reduced": "y ~ poly(x, 2)"}, "fewer coefficients"),
    ],
)
def test_a_hypothesis_that_makes_no_sense_is_refused(name, options, message):
    with pytest.raises(slr.InputError, match=message):
        check({name: 1}, "y ~ x + I(x^2)", **options)
