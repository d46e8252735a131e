"""Influence, assumptions and autocorrelation, against R and against refitting."""

import math
import tracemalloc

import numpy as np
import pytest
from helpers import FIVE, assert_close, assert_refused, dataset, fit_of, fixture, model_id
from scipy import integrate, linalg, stats

import slr

each_case = pytest.mark.parametrize("case", fixture("diagnostics.json")["cases"], ids=model_id)


def assert_same_test(test, expected, atol=0.0):
    assert_close(test.statistic, expected["statistic"])
    assert_close(test.p_value, expected["p_value"], atol=atol)
    assert expected["df"] in (None, test.df)


@each_case
def test_influence(case):
    fit = fit_of(case)
    assert_close(slr.influence(fit)["dffits"], case["dffits"], atol=1e-12)
    assert_close(slr.dfbetas(fit), case["dfbetas"], atol=1e-12)


@each_case
def test_assumptions(case):
    fit = fit_of(case)
    if case["vif"]:
        assert_close(slr.vif(fit), case["vif"])
    assert_same_test(slr.breusch_pagan(fit), case["breusch_pagan"])
    profile, expected = slr.box_cox(fit), np.array(case["box_cox"])
    assert_close(profile.log_likelihood, expected, atol=1e-6)  # MASS uses a short series near 0


@each_case
def test_autocorrelation_of_residuals(case):
    fit = fit_of(case)
    assert_close(slr.acf(fit, 8), case["acf"])
    assert_close(slr.pacf(fit, 8), case["pacf"])
    assert_same_test(slr.ljung_box(fit, 6), case["ljung_box"], atol=1e-15)  # R takes 1 − cdf
    # lmtest's exact method is itself off by up to 5e-9, as the next test's sharper check shows.
    pan_error = 1e-8 if fit.n < 100 else 0
    for side, expected in case["durbin_watson"].items():
        assert_same_test(slr.durbin_watson(fit, side), expected, atol=pan_error)


@each_case
def test_durbin_watson_against_its_definition(case):
    """Imhof's integral, over the eigenvalues of the dense n × n problem."""
    fit = fit_of(case)
    if fit.n < 100:
        w = np.ones(fit.n) if case["weights"] is None else dataset(case["data"])[case["weights"]]
        x = (np.sqrt(w)[:, None] * slr.model_matrix(fit))[w > 0]
        steps, test = np.diff(linalg.null_space(x.T), axis=0), slr.durbin_watson(fit)
        excess = np.linalg.eigvalsh(steps.T @ steps) - test.statistic

        def integrand(u):
            return (
                np.sin(np.arctan(excess * u).sum() / 2) / u / np.hypot(1, excess * u).prod() ** 0.5
            )

        area = integrate.quad(integrand, 0, np.inf, epsabs=1e-13, epsrel=1e-13)[0]
        assert_close(test.p_value, 0.5 - area / math.pi, atol=1e-12)


@pytest.mark.parametrize("case", fixture("series.json")["cases"], ids=lambda case: case["data"])
def test_autocorrelation_of_series(case):
    series = dataset(case["data"])["value"]
    assert_close(slr.acf(series), case["acf"])
    assert_close(slr.pacf(series), case["pacf"])
    assert_close(slr.ljung_box(series).statistic, case["q"])
    assert_close(slr.acf(series * 1e200), case["acf"])


def test_correlogram_labels_and_band():
    r, partial = slr.acf([1, 2, None, 4, 3], lags=50), slr.pacf([1, 2, 4, 3], 2)
    assert (list(r.labels), list(partial.labels), r.n) == (list("01234"), ["1", "2"], 4)
    assert_close(r.band, stats.norm.ppf(0.975) / 2)
    assert math.isnan(slr.acf([1, None, 3, None, 2], 2)[1])  # no two values are neighbours
    assert np.isnan(slr.acf([0.1] * 7)).all()


def chance_of_a_positive_sum(weights):
    """P(Σ weight × χ² > 0), by adaptive inversion of its Laplace transform."""
    c = 0.45 / weights.max()

    def integrand(t):
        return (np.exp(-np.log(1 - 2 * c * (1 + 1j * t) * weights).sum() / 2) / (1 + 1j * t)).real

    return integrate.quad(integrand, 0, np.inf, epsabs=0, epsrel=1e-9)[0] / math.pi


def test_durbin_watson_keeps_the_digits_of_a_tiny_tail():
    # For the mean alone, the residuals span all cosine waves but the first. With three points two
    # are left, of stretches 1 and 3, and e points in a uniformly random direction between them.
    for y in [0, 1, 5], [0, 1, 2.001], [1, 0, 1.001]:
        fit = slr.lm("y ~ 1", {"y": y})
        angle = math.asin(math.sqrt((slr.durbin_watson(fit).statistic - 1) / 2))
        assert_close(slr.durbin_watson(fit).p_value, angle / (math.pi / 2), rtol=1e-7)
        assert_close(slr.durbin_watson(fit, "less").p_value, 1 - angle / (math.pi / 2), rtol=1e-7)
    test = slr.durbin_watson(slr.lm("value ~ 1", dataset("LakeHuron")))
    weights = test.statistic - (2 - 2 * np.cos(np.pi * np.arange(1, 98) / 98))
    expected = chance_of_a_positive_sum(weights)
    assert expected < 1e-20
    assert_close(test.p_value, expected, rtol=1e-8)


def test_durbin_watson_keeps_the_upper_tail_too():
    y = np.cos(np.pi * np.arange(40)) + np.random.default_rng(1).normal(0, 0.05, 40)
    test = slr.durbin_watson(slr.lm("y ~ 1", {"y": y}), "less")
    weights = 2 - 2 * np.cos(np.pi * np.arange(1, 40) / 40) - test.statistic
    assert_close(test.p_value, chance_of_a_positive_sum(weights), rtol=1e-8)
    assert test.p_value < 1e-20


def test_durbin_watson_is_exact_below_100_rows_and_normal_from_there():
    y = dataset("Nile")["value"]
    for n in 99, 100:
        test = slr.durbin_watson(slr.lm("y ~ 1", {"y": y[:n]}))
        normal = stats.norm.cdf(test.statistic, 2, math.sqrt(4 * (n - 2) / (n * n - 1)))
        assert math.isclose(test.p_value, normal, rel_tol=1e-9) == (n == 100)


def test_undefined_diagnostics_are_nan():
    three = slr.lm("y ~ x", {"x": [1, 2, 4], "y": [1, 3, 2]})
    exact = slr.lm("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]})
    assert np.isnan([slr.durbin_watson(fit).p_value for fit in (three, exact)]).all()
    assert np.isnan(slr.breusch_pagan(exact).p_value)
    assert np.isnan(slr.influence(three)["rstudent"]).all()
    lonely = slr.lm("y4 ~ x4", dataset("anscombe"))
    assert_close(slr.influence(lonely)["8"], [1, None, None, None, None], rtol=0)
    assert np.isnan(slr.dfbetas(lonely)["8"]).all()
    one_off = slr.lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [0.1, 0.2, 0.9, 0.4, 0.5]})
    assert slr.influence(one_off)["3", "rstudent"] == math.inf


@pytest.mark.parametrize(
    "wild", [{"x": 1e3}, {"x": 1e8}, {"y": 1e4}, {"y": 1e9}, {"w": 1e12}], ids=str
)
def test_influence_of_one_wild_row_is_what_leaving_it_out_shows(wild):
    data = {"x": [1, 2, 3, 4, 5, 7], "y": [2, 4, 5, 4, 5, 3], "w": [1, 2, 0, 0.5, 1, 3]}
    data = {name: [*column, wild.get(name, 6)] for name, column in data.items()}
    rest = slr.lm("y ~ x", data, weights="w", subset=range(6))
    x, y, w = (data[name][-1] for name in "xyw")
    found = slr.predict(rest, {"x": x}, se_fit=True)
    rstudent = (y - found.fit[0]) / math.sqrt(found.se_fit[0] ** 2 + rest.sigma**2 / w)
    dffits = rstudent * math.sqrt(w) * found.se_fit[0] / rest.sigma
    assert_close(
        slr.influence(slr.lm("y ~ x", data, weights="w"))["7", ["rstudent", "dffits"]],
        [rstudent, dffits],
        rtol=1e-6,
    )


def test_influence_rows_keep_their_labels():
    fit = slr.lm(
        "y ~ x", {"x": [1, 2, 3, None, 5, 6], "y": [2, 1, 4, 3, 7, 5]}, weights=[1, 0, 1, 1, 2, 1]
    )
    assert list(slr.influence(fit).rows) == list(slr.dfbetas(fit).rows) == ["1", "3", "5", "6"]


def test_vif_of_an_aliased_fit_is_that_of_what_was_estimated():
    cars = dataset("mtcars")
    expected = 1 / (1 - np.corrcoef(cars["wt"], cars["hp"])[0, 1] ** 2)
    assert_close(slr.vif(slr.lm("mpg ~ wt + I(2 * wt) + hp", cars)), [expected, None, expected])
    assert_close(slr.vif(slr.lm("mpg ~ I(wt * 1e150) + I(hp + 1e9)", cars)), [expected] * 2)
    table = slr.vif(slr.lm("mpg ~ factor(cyl) + cyl", cars))
    assert table.columns == ("GVIF", "Df", "GVIF^(1/(2*Df))")
    assert_close(table, [[1, 2, 1], [None, 0, None]])


@pytest.mark.parametrize("weights", [None, "qsec", "carb - 1"])
@pytest.mark.parametrize(
    "terms", ["factor(cyl) + wt + hp", "wt + factor(am)", "factor(am) * wt", "am + I(1 - am) + wt"]
)
def test_vif_does_not_depend_on_which_columns_hold_the_intercept(terms, weights):
    hidden, plain = (slr.lm(f"mpg ~ {k} + {terms}", dataset("mtcars"), weights) for k in "01")
    assert_close(slr.vif(hidden), slr.vif(plain))


def test_vif_of_uncorrelated_predictors_beside_a_factor_that_holds_the_intercept():
    data = {"g": list("aaaabbbb"), "x": [19, 21] * 4, "z": [49, 49, 51, 51] * 2, "y": range(8)}
    assert_close(slr.vif(slr.lm("y ~ 0 + g + x + z", data)), [1, 1, 1])


def test_vif_through_the_origin_is_about_zero():
    cars = dataset("mtcars")
    a, b = cars["wt"], cars["hp"]
    expected = 1 / (1 - (a @ b) ** 2 / (a @ a) / (b @ b))
    assert_close(slr.vif(slr.lm("mpg ~ 0 + wt + hp", cars)), [expected] * 2)


def box_cox_of_groups(g, y):
    return slr.box_cox(slr.lm("y ~ g", {"g": list(g), "y": y}))


def assert_on_the_profile(fit, found):
    """Against the likelihood of a refit to each power of y, with its Jacobian."""
    X, y = np.array(slr.model_matrix(fit)), fit.design.y
    w = np.ones(len(y)) if fit.design.weights is None else fit.design.weights
    X, y, root_w = X[w > 0], y[w > 0], np.sqrt(w[w > 0])
    if fit.design.formula.intercept:  # units then make no difference, and y^λ − 1 keeps its digits
        y = y / np.median(y)

    def height(power):
        z, scaled = root_w * np.expm1(power * np.log(y)) / power, X * root_w[:, None]
        e = z - scaled @ np.linalg.lstsq(scaled, z)[0]
        return -len(y) / 2 * np.log(e @ e) + power * np.log(y).sum()

    low, high = found.interval
    peak, step = height(found.best), (high - low) / 1000
    assert low < found.best < high
    assert peak > max(height(found.best - step), height(found.best + step))
    falls = [2 * (peak - height(end)) for end in found.interval]
    assert_close(falls, [stats.chi2.ppf(found.level, 1)] * 2, rtol=1e-6)


@each_case
def test_box_cox_finds_its_power_and_interval_on_the_profile(case):
    assert_on_the_profile(fit_of(case), slr.box_cox(fit_of(case)))


@pytest.mark.parametrize("lambdas", [None, [1], [3, -1, 0.5]])
@pytest.mark.parametrize("power", [0.05, -0.33, 1.97, 3.5, -4])
def test_box_cox_between_and_beyond_the_listed_powers(power, lambdas):
    i = np.arange(1, 401)
    fit = slr.lm("y ~ x", {"x": i, "y": (1 + i / 1000 + np.sin(i * i) / 200) ** (1 / power)})
    found = slr.box_cox(fit, lambdas, level=0.99)
    assert_on_the_profile(fit, found)
    assert found.interval[0] < power < found.interval[1]


@pytest.mark.parametrize("power", [1, 0.5, 0.37, 4])
def test_box_cox_of_a_power_that_fits_exactly(power):
    x = np.arange(1.0, 21)
    found = slr.box_cox(slr.lm("y ~ x", {"x": x, "y": x ** (1 / power)}))
    assert_close([found.best, *found.interval], [power] * 3, rtol=1e-6)


def test_box_cox_gives_no_interval_across_two_peaks():
    y = 2.0 ** np.arange(-4, 5)  # x is nearly y, and z is as nearly 1/y
    x = y + np.sin(np.arange(9) ** 2) / 20
    fit = slr.lm("y ~ x + z", {"y": y, "x": x, "z": x[::-1]})
    assert_refused(lambda: slr.box_cox(fit), "both suit them")


def test_box_cox_keeps_its_digits_when_a_factor_holds_the_intercept():
    fits = (slr.lm(f"I(1e9 * mpg) ~ {k} + factor(cyl) + wt", dataset("mtcars")) for k in "01")
    assert_close(*(slr.box_cox(fit).log_likelihood for fit in fits))


def test_printed_tests():
    fit = slr.lm("dist ~ speed", dataset("cars"))
    assert (
        str(slr.breusch_pagan(fit))
        == "\n\tstudentized Breusch-Pagan test\n\nBP = 3.2149, df = 1, p-value = 0.07297\n"
    )
    assert "\tDurbin-Watson test\n\nDW = 1.6762, df = 48, p-value = 0.09522" in str(
        slr.durbin_watson(fit)
    )
    assert "\tBox-Ljung test\n\nX-squared = 148.44, df = 3, p-value < 2.2e-16" in str(
        slr.ljung_box(dataset("presidents")["value"], 3)
    )
    assert str(slr.box_cox(fit, [0, 0.5, 1], level=0.9)) == (  # R's optimize and uniroot
        "Box-Cox: the best power is 0.4306 (0 is the log).\n"
        "Its 90% interval runs from 0.2528 to 0.6286."
    )


def test_no_diagnostic_needs_a_square_matrix():
    n, rng = 20_000, np.random.default_rng(1)
    fit = slr.lm("y ~ x + z", dict(zip("xyz", rng.uniform(1, 2, (3, n)))))
    tracemalloc.start()
    for diagnostic in (
        slr.influence,
        slr.dfbetas,
        slr.vif,
        slr.breusch_pagan,
        slr.durbin_watson,
        slr.box_cox,
        slr.pacf,
    ):
        diagnostic(fit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * 8 * n


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: slr.vif(slr.lm("y ~ 1", FIVE)), "no predictors"),
        (lambda: slr.vif(FIVE), "needs a fit"),
        (lambda: slr.influence(FIVE), "needs a fit"),
        (lambda: slr.breusch_pagan(slr.lm("y ~ 1", FIVE)), "no predictor"),
        (lambda: slr.breusch_pagan(slr.lm("y ~ factor(x)", FIVE)), "as many coefficients"),
        (lambda: slr.box_cox(slr.lm("y ~ factor(x)", FIVE)), "as many coefficients"),
        (lambda: slr.durbin_watson(slr.lm("y ~ factor(x)", FIVE)), "as many coefficients"),
        (lambda: slr.box_cox(slr.lm("I(y - 2) ~ x", FIVE)), "positive"),
        (lambda: slr.box_cox(slr.lm("y ~ offset(x)", FIVE)), "offset"),
        (lambda: slr.box_cox(slr.lm("y ~ x", FIVE), []), "empty"),
        (lambda: slr.box_cox(slr.lm("I(0 * y + 3) ~ x", FIVE)), "constant"),
        (lambda: slr.box_cox(slr.lm("y ~ x", FIVE, subset=[0, 1, 2])), "one degree of freedom"),
        (lambda: box_cox_of_groups("aabb", [9, 9, 1, 2]), "do not settle"),
        (lambda: box_cox_of_groups("aabb", [9, 9, 1, 1]), "do not settle"),
        (lambda: box_cox_of_groups("aaab", [1, 2, 3, 1e-15]), "do not settle"),
        (lambda: slr.box_cox(slr.lm("y ~ x", FIVE), [1e5]), "overflow"),
        (lambda: slr.box_cox(slr.lm("y ~ x", FIVE), level=95), "level"),
        (lambda: slr.durbin_watson(slr.lm("y ~ x", FIVE), "up"), "^alternative must"),
        (lambda: slr.acf([1]), "at least 2"),
        (lambda: slr.acf([1, 2, math.inf]), "^The series is missing or infinite in row 3"),
        (lambda: slr.acf([1, 2], lags=0), "^lags must"),
        (lambda: slr.acf(["a", "b"]), "numbers"),
        (lambda: slr.ljung_box([1, 2, 4], lags=3), "below the 3"),
    ],
)
def test_refusals(call, words):
    assert_refused(call, words)


def test_labels_and_defaults():
    fit = slr.lm("mpg ~ wt + hp", dataset("mtcars"))
    assert slr.influence(fit).columns == (
        "leverage",
        "rstandard",
        "rstudent",
        "cooks_distance",
        "dffits",
    )
    assert list(slr.vif(fit).labels) == slr.dfbetas(fit).columns[1:] == ["wt", "hp"]
    assert slr.vif(slr.lm("mpg ~ factor(cyl)", dataset("mtcars"))).rows == ["factor(cyl)"]
    assert slr.ljung_box(fit).df == 10
    profile = slr.box_cox(fit)
    assert_close(profile.lambdas, np.linspace(-2, 2, 41), atol=1e-15)
    peak = slr.box_cox(fit, [profile.best]).log_likelihood[0]
    assert_close(profile.cutoff, peak - stats.chi2.ppf(0.95, 1) / 2)


def test_undefined_values_print_as_nan():
    lonely = slr.lm("y4 ~ x4", dataset("anscombe"))
    assert str(slr.influence(lonely)["8"]).split()[-4:] == ["NaN"] * 4
    assert str(slr.dfbetas(lonely)["8"]).split()[-2:] == ["NaN"] * 2
    assert str(slr.acf([0.1] * 7, 1)).split() == ["0", "1", "NaN", "NaN"]


def test_correlations_across_gaps_stay_within_one():
    for sign in 1, -1:  # the only neighbours are the two extreme values
        assert slr.acf([9, 9 * sign, *[None, 0] * 9], 1)[1] == sign


@pytest.mark.parametrize("unit", [1e-200, 1e200])
@pytest.mark.parametrize("diagnostic", [slr.breusch_pagan, slr.durbin_watson, slr.ljung_box])
def test_units_do_not_change_a_test(diagnostic, unit):
    cars = dataset("cars")
    scaled = slr.lm("dist ~ speed", {name: unit * column for name, column in cars.items()})
    assert_close(diagnostic(scaled).p_value, diagnostic(slr.lm("dist ~ speed", cars)).p_value)
    assert_close(slr.vif(scaled), [1])


def test_tol_reaches_the_variance_model():
    assert (
        slr.breusch_pagan(
            slr.lm("dist ~ speed + I(speed + dist/1e9)", dataset("cars"), tol=1e-7)
        ).df
        == 1
    )


def test_studentised_residuals_need_two_degrees_of_freedom():
    four = slr.lm("y ~ x", FIVE, subset=range(4))
    assert_close(slr.influence(four)["4", "rstudent"], (4 - 20 / 3) / math.sqrt(10 / 18))
    for x in np.random.default_rng(1).normal(1e4, 1, (20, 4)):
        assert np.isnan(
            slr.influence(slr.lm("y ~ x + I(x^2)", {"x": x, "y": [1, 3, 2, 7]}))["rstudent"]
        ).all()


def test_ljung_box_charges_for_arma_coefficients():
    fit = slr.arima("value ~ 1", dataset("lh"), order=(2, 0, 1))
    test = slr.ljung_box(fit, 4)
    assert test.df == 1 and test.statistic == slr.ljung_box(slr.residuals(fit), 4).statistic
    assert_close(test.p_value, stats.chi2.sf(test.statistic, 1))
    assert_refused(lambda: slr.ljung_box(fit, 3), "above the 3 ARMA")


def test_a_wild_row_with_two_degrees_of_freedom():
    fit = slr.lm("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 4, 5, 1e9]})
    assert_close(
        slr.influence(fit)["4", "rstudent"], (1e9 - 20 / 3) / math.sqrt(10 / 18), rtol=1e-6
    )
