"""slr.check, on five points whose answers are worked by hand in simple.py."""

import math

import numpy as np
import pytest
from helpers import FIVE, dataset
from scipy import stats

import slr
from slr.marking.meanings import meaning
from slr.reference.quantities import QUANTITIES

SE = math.sqrt(2.4 / 3 / 10)


def check(answers, formula="y ~ x", data=FIVE, **options):
    return slr.check(answers, formula, data, quiet=True, **options)


def test_right_answers_are_truthy_however_they_are_named_and_rounded(capsys):
    answers = {"b1": np.float64(0.6), "Intercept": 2.2, "SE slope": 0.28, "p.value": 0.124}
    assert slr.check(answers | {"R2": np.array([0.6])}, "y ~ x", FIVE)
    assert capsys.readouterr().out.count("right") == 5


def test_an_assertion_carries_the_diagnosis():
    se = math.sqrt(2.4 / 4 / 10)
    result = check({"slope_se": se, "slope_t": 0.6 / se})
    with pytest.raises(AssertionError, match=r"(?s)divided by n − 1.*follows correctly"):
        assert result, str(result)
    assert result.mistakes == ["variance-over-n-minus-1"]


def test_two_mistakes_in_one_number_need_the_digits_to_show_them():
    p = stats.norm.sf(0.6 / SE)
    assert check({"slope_p": p}).mistakes == ["one-sided", "z-for-t"]
    assert check({"slope_p": round(p, 2)}).mistakes == []


@pytest.mark.parametrize("value", [0.3, 0.29, 0.284, 28.28, math.nan, None, [SE, SE]])
def test_wrong_values_are_falsy_and_unnamed(value):
    result = check({"slope_se": value})
    assert not result and result.mistakes == []


def test_tiny_p_values_are_compared_by_their_digits():
    x = np.arange(30.0)
    data = {"x": x, "y": x + 2 * np.sin(x)}
    p = stats.linregress(x, data["y"]).pvalue
    assert p < 1e-18
    assert check({"slope_p": p}, data=data) and check({"slope_p": 0.0}, data=data)
    assert check({"slope_p": p / 2}, data=data).mistakes == ["one-sided"]


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_units_do_not_loosen_the_comparison(scale):
    data = {"x": np.array(FIVE["x"]) * scale, "y": FIVE["y"]}
    assert check({"slope": 0.6 / scale}, data=data)
    assert not check({"slope": 0.61 / scale}, data=data)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ 1"])
@pytest.mark.parametrize("value", [0, -3, math.inf, 1e308])
def test_absurd_values_are_wrong_and_break_nothing(formula, value):
    names = ["df_residual", "intercept", "sigma", "intercept_t", "intercept_p", "f_p_value"]
    assert not check(dict.fromkeys(names, value) | {"rstandard": [value] * 5}, formula)


def test_a_zero_is_matched_by_rounding_error():
    assert check({"intercept": 4e-16}, data={"x": [1, 2, 3, 4], "y": [2, 1, 2, 5]})


def test_weights_level_and_new_rows():
    x, y, w = np.array(FIVE["x"]), np.array(FIVE["y"]), np.array([1.0, 2, 3, 2, 1])
    (b1, b0), cov = np.polyfit(x, y, 1, w=np.sqrt(w), cov=True)
    margin = stats.t.ppf(0.95, 3) * math.sqrt(np.array([6, 1]) @ cov @ [6, 1])
    options = {"weights": w, "newdata": {"x": [6]}, "level": 0.9}
    assert check({"coefficients": [b0, b1], "mean_upper": b0 + 6 * b1 + margin}, **options)
    assert check({"prediction_upper": b0 + 6 * b1 + margin}, **options).mistakes == [
        "intervals-swapped"
    ]


@pytest.mark.parametrize(
    "formula", ["mpg ~ wt", "log(mpg) ~ wt * factor(cyl)", "mpg ~ 0 + wt + hp"]
)
def test_every_quantity_agrees_with_the_oracle_and_survives_a_wrong_answer(formula):
    data, new = dataset("mtcars"), {"wt": [3, 4], "hp": [100, 200], "cyl": [4, 8]}
    exact = slr.oracle(formula, data, newdata=new)
    answers = {name: exact[name] for name in QUANTITIES if name in exact}
    assert check(answers, formula, data, newdata=new, digits=9)
    for name, value in answers.items():
        result = check({name: np.multiply(value, 1.37)}, formula, data, newdata=new)
        assert not result and result.mistakes == []


@pytest.mark.parametrize(
    ("answers", "formula", "message"),
    [
        ({"slpoe": 1}, "y ~ x", "Did you mean 'slope'"),
        ({"slope": "steep"}, "y ~ x", "not a number"),
        ({"slope": 1, "b1": 1}, "y ~ x", "two answers"),
        ({"predicted": 1}, "y ~ x", "needs newdata"),
        ({"slope": 1}, "y ~ x + I(x^2)", "Ask for 'coefficients'"),
        ({"intercept": 1}, "y ~ x - 1", "no intercept"),
        ({}, "y ~ x", "by name"),
        ([0.6], "y ~ x", "by name"),
    ],
)
def test_bad_input_is_refused(answers, formula, message):
    with pytest.raises(slr.InputError, match=message):
        check(answers, formula)


LABELS = {
    "intercept": ["b0", "beta_0", "β₀", "(Intercept)", "y-intercept", "beta0_hat", "const"],
    "slope": ["b_1", "Estimated slope", "Slope (b1)", "beta1hat", "theta1", "The slope is"],
    "slope_se": ["SE(b1)", "se.slope", "slopeSE", "Std. error of the slope", "s_b1", "seb1"],
    "intercept_se": ["se_int", "SE(β̂₀)", "intercept_stderr"],
    "slope_p": ["pval_slope", "p-value for the slope", "slope.p.value", "P(slope)"],
    "slope_t": ["t_stat_b1", "Slope t-value"],
    "r_squared": ["R2", "R^2", "R²", "r.squared", "Rsq", "Multiple R-squared"],
    "adj_r_squared": ["adj.r.squared", "Adjusted R2", "r2_adj"],
    "sigma": ["Residual standard error", "sigma_hat", "RSE", "resid_sd"],
    "prediction_lower": ["pi_lower", "PI low", "pred_lwr", "Lower prediction limit", "lowerPI"],
    "mean_upper": ["mean_ci_hi", "Upper bound for the mean response"],
}


@pytest.mark.parametrize(("name", "labels"), LABELS.items())
def test_labels(name, labels):
    for label in labels:
        assert (meaning(label).quantities, meaning(label).stray_words) == ((name,), 0), label


@pytest.mark.parametrize("label", ["var_slope", "t_crit", "x_mean", "slope_se_squared"])
def test_labels_of_other_things_are_not_taken_at_face_value(label):
    assert meaning(label).stray_words or not meaning(label).quantities


def test_a_blank_is_not_answered_yet():
    result = slr.check({"slope": ...}, "y ~ x", {"x": [1, 2, 3], "y": [1, 3, 2]}, quiet=True)
    assert not result and str(result) == "slope: not answered yet"


def test_a_line_through_two_points_has_no_p_value_to_explain():
    result = check({"slope_p": 0.1234}, data={"x": [1, 2], "y": [3, 5]})
    assert not result and result.mistakes == []


def test_a_slip_by_hand_is_named_on_top_of_another_slip():
    # s² = 2.4/5 in place of 2.4/3, and then s/√n in place of s/√Sxx.
    result = check({"sigma": math.sqrt(0.48), "slope_se": math.sqrt(0.48 / 5)})
    assert result.mistakes == ["variance-over-n", "slope-se"]


def test_a_test_of_the_residuals_is_not_their_standard_error():
    assert meaning("p-value of the residuals").quantities == ()


def test_the_bare_diagonal_of_the_inverse_is_two_mistakes():
    assert check({"std_errors": [1.1, 0.1]}, digits=6).mistakes == ["no-square-root", "s-left-out"]
