"""The arguments of a fit and of its tests: what each means, and how a bad one is named."""

import pytest
from helpers import FIVE, assert_close, assert_refused

import slr

FIT = slr.lm("y ~ x", FIVE)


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
    ],
)
def test_a_refusal_names_its_argument(call, words):
    assert_refused(call, words)
