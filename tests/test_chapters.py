"""The chapters, against R's fixtures directly."""

import math

import numpy as np
import pandas as pd
import pytest
from helpers import FIVE, assert_close, assert_refused, dataset, fit_of, fixture, model_id
from scipy import stats

import slr
from slr import arma, distributions, least_squares, simple

KEYS = "coefficients std_errors t_values p_values sigma leverage residuals r_squared adj_r_squared"
X, Y = np.c_[np.ones(5), FIVE["x"]], FIVE["y"]
YEAR = np.arange(1991.0, 2021)


def arrays(case):
    """slr's formulas supply X and y. Every statistic is the chapter's own."""
    fit = fit_of(case)
    return np.asarray(slr.model_matrix(fit)), fit.design.y


def suits_the_chapter(case):
    report = case["report"]
    plain = not case["weights"] and "offset" not in case["formula"] and report["df_residual"]
    whole = report["terms"][:1] == ["(Intercept)"] and None not in report["coefficients"]
    return plain and whole and least_squares.digits_lost(*arrays(case)) <= 9


CASES = list(filter(suits_the_chapter, fixture("linear.json")["cases"]))
SERIES = [
    case
    for case in fixture("arima.json")
    if case["data"] != "presidents"
    and not (case["gaps"] or case["order"][1])
    and "0" not in case["formula"]
]


def test_most_fixtures_suit_the_chapters():
    assert len(CASES) >= 45 and len(SERIES) >= 5


@pytest.mark.parametrize("case", CASES, ids=model_id)
def test_least_squares_gives_rs_numbers(case):
    (x, y), r = arrays(case), case["report"]
    fit, error = least_squares.regress(x, y), 10 ** (least_squares.digits_lost(x, y) - 13)
    found = {key: getattr(fit, key) for key in [*KEYS.split(), "f_statistic", "f_p_value"]}
    found["coefficient_lower"], found["coefficient_upper"] = fit.coefficient_intervals().T
    found |= {key: getattr(fit, key) for key in ("aic", "log_likelihood", "fitted")}
    if fit.leverage.max() < 0.999:
        found |= {"rstandard": fit.rstandard, "cooks_distance": fit.cooks_distance}
    if set(r["anova_df"][:-1]) == {1}:
        sums = least_squares.sequential_sums_of_squares(x, y)
        assert_close(sums, r["anova_sum_sq"][:-1], rtol=1e-7)
    if "predicted" in r:
        new = {k: v[np.array(case["new_rows"]) - 1] for k, v in dataset(case["data"]).items()}
        rows = fit_of(case).design.new_columns(new)[0].T
        if np.isfinite(rows).all():
            found["mean_lower"] = [fit.confidence_interval(row)[0] for row in rows]
            found["prediction_upper"] = [fit.prediction_interval(row)[1] for row in rows]
    for key, value in found.items():
        size = 0 if "p_value" in key else np.nan_to_num(abs(np.array(r[key], float))).max()
        assert_close(value, r[key], rtol=max(100 * error, 1e-9), atol=error * size, label=key)
    *terms, sse = r["anova_sum_sq"]
    assert_close([fit.ssr, fit.sse, fit.sst], [sum(terms), sse, sum(terms) + sse], atol=1e-20)


@pytest.mark.parametrize("case", [c for c in CASES if len(c["report"]["terms"]) == 2], ids=model_id)
def test_simple_gives_rs_numbers(case):
    (x, y), r = arrays(case), case["report"]
    line = simple.regress(x[:, 1], y)
    assert_close([line.intercept, line.slope], r["coefficients"], atol=1e-12)
    assert_close([line.intercept_se, line.slope_se], r["std_errors"])
    assert_close([line.slope_p, line.r_squared], [r["p_values"][1], r["r_squared"]])


@pytest.mark.parametrize(
    "case", [c for c in CASES if len(c["report"]["anova_df"]) > 2], ids=model_id
)
def test_the_nested_test_is_the_last_line_of_rs_anova(case):
    (x, y), r = arrays(case), case["report"]
    (*_, k, df), (*_, extra, sse) = r["anova_df"], r["anova_sum_sq"]
    f, p = least_squares.nested_f_test(
        least_squares.regress(x[:, :-k], y), least_squares.regress(x, y)
    )
    assert_close(f, extra / k / (sse / df), rtol=1e-7)
    assert k > 1 or math.isclose(p, r["p_values"][-1], rel_tol=1e-6)


@pytest.mark.parametrize("case", SERIES, ids=lambda case: f"{case['data']}{case['order']}")
def test_arma_gives_rs_numbers(case):
    y, (p, _, q) = dataset(case["data"])["value"], case["order"]
    x = np.c_[np.ones(len(y)), (np.arange(len(y)) - 49) / 10][:, : len(case["terms"]) - p - q]
    fit, se = arma.regress(x, y, p=p, q=q), np.array(case["std_errors"])
    assert_close(np.r_[fit.ar, fit.ma, fit.coefficients] / se, case["coefficients"] / se, atol=2e-3)
    assert_close(np.r_[fit.arma_std_errors, fit.std_errors], se, rtol=5e-3)
    assert_close([fit.sigma, fit.log_likelihood], [case["sigma"], case["log_likelihood"]], 1e-5)


def test_a_forecast_is_rs():
    """predict(arima(LakeHuron, c(1, 0, 1)), 3), to the accuracy of R's search."""
    fit = arma.regress(np.ones((98, 1)), dataset("LakeHuron")["value"], 1, 1)
    means, errors = fit.forecast(np.ones((3, 1)))
    assert_close([*means, fit.aic], [579.733373, 579.560436, 579.431615, 214.490521], rtol=1e-6)
    assert_close(errors, [0.689159, 1.00704, 1.14599], rtol=1e-4)


def test_a_point_of_leverage_one_has_no_standardised_residual():
    fit = least_squares.regress(np.c_[X, [1, 0, 0, 0, 0]], Y)
    assert np.isnan([fit.rstandard, fit.cooks_distance]).tolist() == [[1, 0, 0, 0, 0]] * 2


@pytest.mark.parametrize("df", [1, 2, 7, 30.5, 1e6])
def test_the_densities_and_their_areas_are_scipys(df):
    x = np.array([-1, 0.2, 1.3, 9])
    assert_close(distributions.t_density(x, df), stats.t.pdf(x, df), rtol=1e-8)
    assert_close(distributions.f_density(x, 3, df), stats.f.pdf(x, 3, df), rtol=1e-8)
    assert_close(distributions.chi_squared_density(x, df), stats.chi2.pdf(x, df))
    assert_close(distributions.search_for_t_star(0.9, df), stats.t.ppf(0.95, df), rtol=1e-6)
    far = distributions.area_beyond(lambda t: distributions.t_density(t, df), 9)
    assert_close(far, stats.t.sf(9, df), rtol=1e-5)


def test_the_normal_is_t_on_endless_degrees_of_freedom():
    assert_close(distributions.t_density(1.3, math.inf), stats.norm.pdf(1.3))
    assert_close(distributions.normal_scores(3), [-0.8694237733, 0, 0.8694237733])  # R's qqnorm


def test_autocovariances_of_an_arma_one_one():
    # γ₀ = (1 + 2φθ + θ²)/(1 − φ²) and γ₁ = φγ₀ + θ.
    assert_close(arma.autocovariances(np.array([0.5]), np.array([1]), 3), [4, 3, 1.5])


def test_models_that_are_not_nested_are_not_compared():
    other = least_squares.regress(np.c_[np.ones(5), [1, 1, 0, 1, 0], [0, 1, 1, 0, 0]], Y)
    small = least_squares.regress(X, Y)
    assert_refused(lambda: least_squares.nested_f_test(small, other), "those and more")


def test_arma_without_terms_is_least_squares_with_the_divisor_n():
    fit = arma.regress(X, Y, 0, 0)
    assert_close(np.r_[fit.coefficients, fit.sigma], [2.2, 0.6, math.sqrt(2.4 / 5)])
    assert_close(fit.std_errors[1], math.sqrt(2.4 / 5 / 10), rtol=1e-5)


def test_a_search_that_fails_is_not_passed_off_as_a_fit(monkeypatch):
    y = np.random.default_rng(0).normal(size=30)
    with monkeypatch.context() as patch:
        patch.setattr(arma, "curvatures", lambda f, size: -np.eye(size))
        assert_refused(lambda: arma.regress(np.ones((30, 1)), y, 1, 0), "not a peak")
    minimize = arma.optimize.minimize
    monkeypatch.setattr(
        arma.optimize, "minimize", lambda *a, **k: minimize(*a, **k | {"options": {"maxiter": 1}})
    )
    assert_refused(lambda: arma.regress(np.ones((30, 1)), y, 1, 0), "no peak")


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: least_squares.regress(np.c_[YEAR**0, YEAR, YEAR**2], YEAR % 7), "slr.lm copes"),
        (lambda: least_squares.regress(np.c_[X, 2 * X[:, 1]], Y), "slr.lm copes"),
        (lambda: least_squares.regress(np.c_[X, np.zeros(5)], Y), "slr.lm copes"),
        (lambda: least_squares.regress(X, np.add(Y, 1e12)), "slr.lm copes"),
        (lambda: least_squares.regress(X, [3] * 5), "slr.lm copes"),
        (lambda: least_squares.regress(X[:, 1:], Y), "column of ones"),
        (lambda: least_squares.regress(X[:2], Y[:2]), "3 points"),
        (lambda: least_squares.regress(X[:, 1], Y), "table of numbers"),
        (lambda: least_squares.regress(X, list("abcde")), "hold numbers"),
        (lambda: least_squares.regress(X, np.ma.masked_equal(Y, 5)), "row 3"),
        (lambda: least_squares.regress(pd.DataFrame(X), pd.Series(Y)[::-1]), "indexes"),
        (lambda: least_squares.regress(X, Y).confidence_interval([3]), "the ones included"),
        (lambda: least_squares.nested_f_test(*[least_squares.regress(X, Y)] * 2), "fewer columns"),
        (lambda: arma.regress(np.ones((5000, 1)), np.arange(5000), 1, 0), "slr.arima"),
        (lambda: arma.autocovariances(np.array([1.5]), np.array([]), 3), "never die away"),
        (lambda: slr.distributions.t_critical(95, 3), "between 0 and 1"),
        (lambda: distributions.f_density(1, 0, 3), "positive and finite"),
        (lambda: distributions.area_beyond(distributions.normal_density, -1), "above 0.01"),
        (lambda: distributions.search_for_t_star(95, 3), "level from"),
        (lambda: least_squares.sequential_sums_of_squares(X[:, ::-1], Y), "come first"),
        (lambda: arma.regress(X, Y, 0, 0).forecast([[6]]), "each column"),
        (lambda: arma.regress(X, Y, 1.0, 0), "whole p and q"),
        (lambda: arma.regress(X, Y, 2, 1), "fewer coefficients"),
    ],
)
def test_refusals(call, words):
    assert_refused(call, words)
