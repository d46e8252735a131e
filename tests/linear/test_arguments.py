"""The arguments of a fit and of its tests: what each means, and how a bad one is named."""

import math

import pandas as pd
import pytest
from helpers import FIVE, assert_close, assert_refused

import slr
from slr.linear.assumptions import ladder_past_the_peak, require_one_peak

FIT = slr.lm("y ~ x", FIVE)


class Rounded:
    """A Box–Cox profile in which only rounding error is left of the residuals at one power."""

    def __init__(self, at=None):
        self.sums_of_squares = lambda power: (1e-30 if power == at else 1, 1)


def test_the_rows_keep_their_labels():
    fit = slr.lm("y ~ x", pd.DataFrame(FIVE, list("abcde")))
    assert list(slr.fitted(fit).to_dict()) == list(slr.residuals(fit).to_dict()) == list("abcde")
    assert list(slr.predict(fit, pd.DataFrame({"x": [9]}, ["new"])).to_dict()) == ["new"]


def test_data_are_not_a_fit():
    with pytest.raises(slr.InputError, match="^This needs a fit .*, not data. To summarise"):
        slr.summary(FIVE)


def test_the_oracle_predicts_from_no_coefficients():
    assert slr.oracle("y ~ 0", FIVE, newdata={"x": [1]})["se_fit"] == [0]


def test_a_coefficient_may_be_given_by_position_and_its_multipliers_add_up():
    assert_close([slr.t_test(FIT, j).estimate for j in (0, 1)], [2.2, 0.6])
    assert_close(slr.t_test(FIT, {"x": 2, 1: 3}).estimate, 5 * 0.6)


def test_with_clusters_hc1_is_the_default_and_may_be_named():
    found = [slr.robust(FIT, type, cluster=list("aabbc")) for type in (None, "HC1")]
    assert [robust.type for robust in found] == ["HC1", "HC1"]
    assert_close(found[0].std_errors, found[1].std_errors)


def test_the_call_is_rs_without_the_data():
    fit = slr.lm("y ~ x", {**FIVE, "w": [1, 2, 3, 4, 5]}, subset="x > 1", weights="w")
    assert "\nlm(formula = y ~ x, subset = x > 1, weights = w)\n" in str(fit)


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: slr.lm("y ~ x", FIVE, tol=0), "^tol must be a finite number, at least 1e-15"),
        (lambda: slr.t_test(FIT, 2), "^A coefficient's position must be .* from 0 to 1,"),
        (lambda: slr.t_test(FIT, {"x": "1"}), "^The multiplier of 'x' must"),
        (lambda: slr.t_test(FIT, {"x": 0}), "^Name at least one"),
        (lambda: slr.t_test(FIT, "x", null="0"), "^null must"),
        (lambda: slr.t_test(FIT, "x", alternative="up"), "^alternative must"),
        (lambda: slr.confint(FIT, "95%"), "^The level must"),
        (lambda: slr.confint(slr.bootstrap(FIT, 5, 1, "residuals"), "95%"), "^The level must"),
        (lambda: slr.confint(FIVE), "not dict"),
        (lambda: slr.summary(3), "not int"),
        (lambda: slr.box_cox(FIT, ["a"]), "^lambdas "),
        (lambda: slr.box_cox(slr.lm("y ~ offset(x)", FIVE)), "^An offset"),
        (lambda: slr.box_cox(slr.lm("y ~ x", FIVE, subset=range(3))), "^Choosing a power"),
        (lambda: ladder_past_the_peak(lambda p: p if p < 9 else math.inf, 2), "^These data do not"),
        (lambda: require_one_peak(Rounded(), list(range(9)), [3, 5]), "3 and 5 both suit"),
        (lambda: require_one_peak(Rounded(2), list(range(9)), [3, 4, 5]), "as far out"),
        (lambda: require_one_peak(Rounded(6), list(range(9)), [3, 4, 5]), "as far out"),
    ],
)
def test_a_refusal_names_its_argument(call, words):
    assert_refused(call, words)
