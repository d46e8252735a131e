"""`slr.arima` against R, exact answers and identities."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest
from helpers import assert_close, dataset, fixture, reference_file
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import slr
from slr.series import search
from slr.series.likelihood import Process, profile

EDGE_CASES = [case for case in fixture("edge-cases.json") if "order" in case]
RNG = np.random.default_rng(4)
SHOCKS, X = RNG.normal(size=(2, 60))
DATA = {"y": 3 + 2 * X + lfilter([1, 0.4], [1, -0.6], SHOCKS), "x": X, "t": np.arange(60.0)}
DATA["g"] = list("abc") * 20


def with_gaps(name, gaps, data=DATA):
    return {**data, name: [None if t in gaps else v for t, v in enumerate(data[name])]}


def errors_of(fit):
    return np.array(slr.report(fit)["std_errors"], float)


def assert_same_fit(fit, other):
    assert_close(fit.coefficients, other.coefficients, rtol=1e-6)
    assert_close(errors_of(fit), errors_of(other), rtol=1e-4)
    assert_close(fit.log_likelihood, other.log_likelihood)


@pytest.mark.parametrize("case", EDGE_CASES, ids=lambda case: case["id"])
def test_edge_case(case):
    assert len(EDGE_CASES) == 8
    arguments, expect = (case["formula"], case["data"], case["order"]), dict(case["expect"])
    if "error" in expect:
        with pytest.raises(slr.InputError, match=expect["error"][0]):
            slr.arima(*arguments)
        return
    fit = slr.arima(*arguments)
    report = json.loads(json.dumps(slr.report(fit, case.get("newdata")), allow_nan=False))
    assert report["terms"] == expect.pop("terms")
    assert (report["order"], report["converged"]) == (case["order"], True)
    assert not report["on_boundary"] and not fit.notes
    for key, expected in expect.items():
        assert_close(report[key], expected, rtol=2e-3 if key == "std_errors" else 1e-5, label=key)


@pytest.mark.parametrize("case", fixture("arima.json"), ids=lambda c: f"{c['data']}{c['order']}")
def test_real_series_agree_with_r(case):
    data = with_gaps("value", case["gaps"], dataset(case["data"]))
    t = (np.arange(len(data["value"]) + 5) - 49) / 10
    fit = slr.arima(case["formula"], {**data, "t": t[:-5]}, case["order"])
    report, (p, d, q) = slr.report(fit, {"t": t[-5:]}), case["order"]
    assert (report["terms"], report["n"]) == (case["terms"], case["n"])
    assert (abs(fit.coefficients - case["coefficients"]) < 2e-3 * errors_of(fit)).all()
    assert_close([*fit.ar, *fit.ma], case["coefficients"][: p + q], atol=2e-4)
    assert len(fit.ar) == p
    assert_close(errors_of(fit), case["std_errors"], rtol=5e-3)
    for key in "log_likelihood", "aic", "bic":
        assert_close(report[key], case[key], rtol=0, atol=1e-3, label=key)
    for key in "sigma", "predicted", "se_fit":
        assert_close(report[key], case[key], rtol=0, atol=1e-3 * fit.sigma, label=key)
    # For the first d values R shows y/√kappa, which is 0 in the limit.
    expected, y = np.array(case["residuals"], float), np.array(data["value"], float)
    expected[np.flatnonzero(~np.isnan(y))[:d]] = 0
    assert_close(report["residuals"], expected, rtol=0, atol=1e-3 * fit.sigma)
    assert_close(slr.residuals(fit), fit.residuals)
    assert_close(report["fitted"], y - expected, rtol=0, atol=1e-3 * fit.sigma)


@pytest.mark.parametrize("index", [0, 1, 2, 3, 4, 5])
def test_prints_as_r_does(index):
    case = fixture("arima.json")[index]
    data = dataset(case["data"])
    t = (np.arange(len(data["value"])) - 49) / 10
    text = str(slr.arima(case["formula"], {**data, "t": t}, case["order"]))
    call = f"arima(formula = {case['formula'].strip()}, order = c{tuple(case['order'])})"
    assert text == f"\nCall:\n{call}\n\n{case['printed']}"


@pytest.mark.parametrize("part", range(4))
def test_never_below_r_on_simulated_series(part):
    cases = fixture("arima-simulated.json")
    assert len(cases) == 200
    for case in cases[part::4]:
        fit = slr.arima("y ~ x" if "x" in case["data"] else "y ~ 1", case["data"], case["order"])
        assert fit.converged and fit.log_likelihood > case["log_likelihood"] - 1e-3
        assert (abs(np.roots([1, *fit.ma])) < 1 + 1e-6).all()


def test_a_narrow_bump_in_a_short_series_is_found():
    case = fixture("arima-bump.json")[0]
    fit = slr.arima("y ~ x", case["data"], case["order"])
    assert fit.log_likelihood > case["log_likelihood"] - 1e-3


def test_climate_model_in_raw_calendar_years():
    data = slr.read_csv(reference_file("course/climate_1950_2023.csv"))
    data["ONI_code"] = slr.factor(data["ONI_code"], levels=["La Niña", "Neutral", "El Niño"])
    fit = slr.arima("T_LandOcean ~ YrMn + I(YrMn^2) + ONI_code", data, order=(2, 0, 2))
    assert_close(slr.log_likelihood(fit), 749.852538, rtol=0, atol=1e-6)
    assert_close(fit.coefficients[:4], [0.03834, 0.57467, 0.41088, -0.14357], rtol=0, atol=1e-5)
    expected = [0.11571, 0.10349, 0.12208, 0.07795, 108.70, 2.7534e-05]
    assert_close(errors_of(fit)[[0, 1, 2, 3, 4, 6]], expected, rtol=2e-4)
    # The slope in a given year is the linear coefficient of a model that is centred there.
    for year in 1960, 2020:
        formula = f"T_LandOcean ~ I(YrMn - {year}) + I((YrMn - {year})^2) + ONI_code"
        centred = slr.arima(formula, data, order=(2, 0, 2))
        slope = slr.t_test(fit, {"YrMn": 1, "I(YrMn^2)": 2 * year})
        expected = centred.coefficients[5], errors_of(centred)[5]
        assert_close([slope.estimate, slope.std_error], expected, rtol=1e-5)


@pytest.mark.parametrize("formula", ["y ~ x * g", "y ~ 0 + g + offset(x)", "y ~ 0"])
def test_order_zero_is_lm(formula):
    data = with_gaps("x", {0, 7, 59})
    fit, line = slr.arima(formula, data, (0, 0, 0)), slr.lm(formula, data)
    assert_close(fit.coefficients, line.coefficients)
    assert_close([slr.aic(fit), slr.bic(fit)], [slr.aic(line), slr.bic(line)])
    assert_close(slr.vcov(fit), slr.vcov(line) * line.df_residual / line.n, atol=1e-12)
    assert_close(fit.residuals[line.design.rows], line.residuals)
    new = {"x": [1, 2], "g": ["c", "a"]}
    assert_close(slr.predict(fit, new), slr.predict(line, new))


@settings(max_examples=settings().max_examples // 3)
@given(
    order=st.sampled_from([(1, 0, 0), (1, 0, 1), (0, 1, 1)]),
    units=st.tuples(*[st.integers(-140, 140).map(lambda k: 10.0**k)] * 2),
    origins=st.tuples(*[st.floats(-1e6, 1e6)] * 2),
)
def test_units_and_origins_change_nothing(order, units, origins):
    data = {"y": np.array(with_gaps("y", {20})["y"], float), "x": X}
    moved = {name: (data[name] + a) * unit for name, a, unit in zip("yx", origins, units)}
    fit, other = (slr.arima("y ~ x", version, order) for version in (data, moved))
    keep = [i for i, name in enumerate(fit.names) if name != "intercept"]
    scale = np.array([1] * (len(keep) - 1) + [units[0] / units[1]])
    assert_close(other.coefficients[keep] / scale, fit.coefficients[keep], rtol=1e-5)
    assert_close(errors_of(other)[keep] / scale, errors_of(fit)[keep], rtol=1e-3)
    assert_close(other.log_likelihood + fit.n * math.log(units[0]), fit.log_likelihood, rtol=1e-7)
    assert_close(other.residuals / units[0], fit.residuals, atol=1e-5)
    ahead = slr.predict(other, {"x": [(1 + origins[1]) * units[1]]}) / units[0] - origins[0]
    assert_close(ahead, slr.predict(fit, {"x": [1]}), rtol=0, atol=1e-5)


@pytest.mark.parametrize("case", fixture("arima-years.json"), ids=lambda case: case["data"])
def test_a_quadratic_in_raw_calendar_years_agrees_with_r_on_centred_ones(case):
    data, k = dataset(case["data"]), sum(case["order"])
    fit = slr.arima("value ~ time + I(time^2)", data, case["order"])
    errors = np.array(case["std_errors"])
    assert_close(fit.log_likelihood, case["log_likelihood"], rtol=0, atol=1e-6)
    assert_close([*fit.ar, *fit.ma], case["coefficients"][:k], rtol=0, atol=1e-4)
    assert_close(errors_of(fit)[:k], errors[:k], rtol=1e-3)
    # R's coefficients are the level, slope and curve at 1920, with time in centuries.
    level = {"intercept": 1, "time": 1920, "I(time^2)": 1920**2}
    for j, row in enumerate([level, {"time": 100, "I(time^2)": 384_000}, {"I(time^2)": 1e4}], k):
        found = slr.t_test(fit, row)
        assert abs(found.estimate - case["coefficients"][j]) < 1e-3 * errors[j]
        assert_close(found.std_error, errors[j], rtol=1e-3)


@pytest.mark.parametrize(("origin", "unit"), [(1920, 100), (0, 1 / 12), (1970, 1 / 31_557_600)])
def test_the_origin_and_unit_of_the_calendar_change_nothing(origin, unit):
    data, future = dataset("LakeHuron"), np.array([1973.0, 1980])
    fit = slr.arima("value ~ time + I(time^2)", data, (1, 0, 1))
    moved = {"value": data["value"], "t": (np.asarray(data["time"]) - origin) / unit}
    other = slr.arima("value ~ t + I(t^2)", moved, (1, 0, 1))
    assert_close(other.log_likelihood, fit.log_likelihood)
    keep, scale = [0, 1, 4], [1, 1, unit**2]
    assert_close(other.coefficients[keep], fit.coefficients[keep] * scale, rtol=1e-6)
    assert_close(errors_of(other)[keep], errors_of(fit)[keep] * scale, rtol=1e-4)
    ahead = slr.predict(other, {"t": (future - origin) / unit}, interval="prediction")
    assert_close(ahead, slr.predict(fit, {"time": future}, interval="prediction"), rtol=1e-8)


def test_covariance_is_the_inverse_of_the_chapters_curvature():
    fit, columns = slr.arima("y ~ x", DATA, (1, 0, 1)), np.column_stack([X**0, X])

    def log_likelihood(move):
        phi, theta, b = np.split(fit.coefficients + move, [1, 2])
        return slr.arma.log_likelihood(columns, DATA["y"], phi, theta, b)

    information = slr.arma.curvatures(log_likelihood, 4, h=1e-4)
    assert_close(slr.vcov(fit), np.linalg.inv(information), rtol=1e-3)


@pytest.mark.parametrize("ar", [(), (0.6,), (0.3,), (0.9, -0.4)])
@pytest.mark.parametrize("ma", [(), (0.4,), (0.6,)])
def test_a_well_posed_fit_is_the_chapters(ar, ma):
    shocks, x = np.random.default_rng(0).normal(size=(2, 150))
    y = 3 + 2 * x + lfilter([1, *ma], [1, *-np.array(ar)], shocks)
    fit = slr.arima("y ~ x", {"x": x, "y": y}, (len(ar), 0, len(ma)))
    chapter = slr.arma.regress(np.column_stack([x**0, x]), y, len(ar), len(ma))
    estimates = [*chapter.ar, *chapter.ma, *chapter.coefficients]
    assert_close(fit.log_likelihood, chapter.log_likelihood, rtol=0, atol=1e-7)
    assert_close([*fit.coefficients, fit.sigma], [*estimates, chapter.sigma], rtol=0, atol=1e-4)
    assert_close(errors_of(fit), [*chapter.arma_std_errors, *chapter.std_errors], rtol=2e-3)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_differencing_equals_fitting_the_differences(d):
    summed = dict(DATA)
    for _ in range(d):
        summed = {name: np.cumsum(np.append(5, summed[name])) for name in "xy"}
    fit = slr.arima("y ~ x", summed, (1, d, 0))
    assert fit.names == ("ar1", "x")
    assert_same_fit(fit, slr.arima("y ~ 0 + x", DATA, (1, 0, 0)))


def test_a_missing_regressor_or_condition_is_a_gap():
    gaps = {0, 10, 11, 59}
    fit = slr.arima("y ~ x", with_gaps("y", gaps), (1, 0, 0))
    assert_same_fit(slr.arima("y ~ x", with_gaps("x", gaps), (1, 0, 0)), fit)
    mask = [None if t in gaps else True for t in range(60)]
    for subset in "t >= 0", mask:
        chosen = slr.arima("y ~ x", with_gaps("t", gaps), (1, 0, 0), subset=subset)
        assert_same_fit(chosen, fit)
        assert list(slr.residuals(chosen).labels) == [str(t) for t in range(2, 60)]


@pytest.mark.parametrize("subset", ["g == 'b'", np.arange(60) % 3 == 1, range(1, 60, 3)])
def test_a_subset_is_the_series(subset):
    data = with_gaps("y", {4, 5})
    fit = slr.arima("y ~ x", data, (1, 0, 0), subset)
    assert_same_fit(fit, slr.arima("y ~ x", {k: v[1::3] for k, v in data.items()}, (1, 0, 0)))
    assert list(slr.fitted(fit).labels) == [str(t) for t in range(2, 61, 3)]
    assert f"subset = {subset if isinstance(subset, str) else 'subset'})" in str(fit)


def test_ar1_forecasts_follow_the_textbook():
    fit = slr.arima("y ~ x + offset(t)", with_gaps("y", {58, 59}), (1, 0, 0))
    (phi, a, b), x, h = fit.coefficients, np.array([1, math.nan, -2]), np.array([3, 4, 5])
    last = DATA["y"][57] - a - b * X[57] - 57
    found = slr.predict(fit, {"x": x, "t": [60, 61, 62]}, se_fit=True)
    assert_close(found.fit, a + b * x + [60, 61, 62] + phi**h * last)
    assert_close(found.se_fit, 0 * x + fit.sigma * np.sqrt((1 - phi ** (2 * h)) / (1 - phi**2)))
    one = slr.predict(fit, {"x": [1], "t": [60]}, interval="prediction", level=0.9)
    assert_close(one[0], found.fit[0] + np.array([0, -1, 1]) * 1.6448536269514722 * found.se_fit[0])


def test_without_regressors_a_count_is_enough():
    fit = slr.arima("y ~ 1", DATA, (0, 1, 0))  # a random walk stays where it is
    found = slr.predict(fit, 3, se_fit=True)
    assert_close(found.fit, [DATA["y"][-1]] * 3)
    assert_close(found.se_fit, np.sqrt(np.mean(np.diff(DATA["y"]) ** 2) * np.array([1, 2, 3])))
    assert_close(slr.predict(fit), found.fit[:1])
    assert_close(slr.predict(fit, {"anything": [5, 6, 7]}), found.fit)
    assert "Coefficients" not in str(fit) + str(slr.summary(fit))


def test_summary_uses_the_normal_distribution():
    fit, r = slr.arima("value ~ 1", dataset("lh"), (1, 0, 0)), fixture("arima.json")[0]
    summary, z = slr.summary(fit), r["coefficients"][0] / r["std_errors"][0]
    assert_close(summary.coefficients["ar1", "z value"], z, rtol=1e-3)
    assert_close(summary.coefficients["ar1", "Pr(>|z|)"], math.erfc(z / math.sqrt(2)), rtol=1e-2)
    figures = [r["sigma"], r["log_likelihood"], r["aic"]]
    assert_close([summary.sigma, summary.log_likelihood, summary.aic], figures, rtol=1e-6)
    assert "Estimate Std. Error z value Pr(>|z|)" in str(summary)
    assert str(summary).endswith(r["printed"].splitlines()[-1])
    with pytest.raises(ValueError, match="read-only"):
        fit.ar[0] = 0


def test_small_numbers_do_not_print_as_zero():
    text = str(slr.arima("y ~ I(x * 1e9)", DATA, (1, 0, 0)))
    assert "0.0000" not in text and "e-09" in text


def test_overdifferencing_ends_on_the_boundary_and_says_so():
    fit = slr.arima("y ~ 1", {"y": SHOCKS}, (0, 1, 1))
    assert_close(fit.ma, [-1], rtol=1e-5)
    # At θ = −1 the differences' covariance has determinant 60, and whitening removes the mean.
    variance = SHOCKS.var(ddof=1)
    expected = -59 / 2 * (math.log(2 * math.pi * variance) + 1) - math.log(60) / 2
    assert_close(fit.log_likelihood, expected)
    assert fit.converged and fit.on_boundary and "boundary of invertibility" in str(fit)


def test_standard_errors_hold_along_the_ma_boundary_of_a_long_series():
    u = lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=3000))
    fit, level = (slr.arima("u ~ 1", {"u": u}, (1, k, k)) for k in (1, 0))
    assert fit.on_boundary and fit.converged
    assert_close(errors_of(fit)[0], errors_of(level)[0], rtol=5e-3)


def test_a_perfect_wave_ends_on_the_ar_boundary():
    fit = slr.arima("y ~ 1", {"y": np.sin(0.3 * DATA["t"])}, (2, 0, 0))
    assert_close(fit.ar, [2 * math.cos(0.3), -1])
    assert fit.on_boundary and "boundary of stationarity" in str(slr.summary(fit))
    assert np.isnan(errors_of(fit)[:2]).all()


@pytest.mark.parametrize("p", [1, 2, 3])
def test_unit_roots_are_found(p):
    y = lfilter([1], np.poly([1] * p), np.random.default_rng(1).normal(size=200))
    fit = slr.arima("y ~ 1", {"y": y}, (p, 0, 0))
    assert (abs(fit.ar + np.poly([1] * p)[1:]) < 3 * errors_of(fit)[:p]).all()
    assert not fit.notes and 0.8 < fit.sigma < 1.1


def test_a_missing_standard_error_does_not_spoil_the_others():
    # MA(1) errors two periods apart are independent, whatever θ is.
    data = with_gaps("y", range(0, 60, 2))
    fit, plain = (slr.arima("y ~ x", data, (0, 0, q)) for q in (1, 0))
    assert_close(errors_of(fit), [None, *errors_of(plain)], rtol=1e-6)
    assert_close(slr.t_test(fit, "x").std_error, errors_of(plain)[1], rtol=1e-6)
    assert np.isnan(slr.vcov(fit)["ma1"]).all() and "do not pin down" in str(fit)
    assert np.isnan(errors_of(slr.arima("y ~ 0", data, (0, 0, 1)))).all()


def test_a_search_cut_short_says_so(monkeypatch):
    poor_start = np.array([-8.0])
    monkeypatch.setattr(search.Search, "run", lambda self: self.local_search(poor_start))
    monkeypatch.setattr(search, "MOST_RESTARTS", 1)
    with pytest.warns(slr.DataWarning, match="did not converge"):
        fit = slr.arima("y ~ x", DATA, (1, 0, 0))
    assert not fit.converged and "did not converge" in str(fit)


@pytest.mark.parametrize("seed", range(4))
def test_no_point_of_a_grid_beats_the_fit_to_a_long_detrended_series(seed):
    t = np.arange(600)
    y = np.random.default_rng(seed).normal(size=600)
    fit = slr.arima("y ~ t", {"y": y, "t": t}, (1, 0, 1))
    columns = np.array([t**0, t - t.mean(), y])
    for phi in np.tanh(np.linspace(-3, 3, 25)):
        for theta in (-1, -phi - 0.03, -phi + 0.03, 1):
            trial = Process(np.array([math.atanh(phi), theta]), p=1, d=0)
            assert profile(trial, columns, t[:0]).log_likelihood < fit.log_likelihood + 1e-6


@pytest.mark.parametrize(
    ("formula", "order", "subset", "words"),
    [
        ("y ~ x", (1, 0), None, "three numbers"),
        ("y ~ x", "101", None, "three numbers"),
        ("y ~ x", (31, 0, 0), None, "AR terms.* 0 to 30"),
        ("y ~ x", (0, 5, 0), None, "differences.* 0 to 4"),
        ("y ~ x", (0, 0, -1), None, "MA terms"),
        ("y ~ x", (0.5, 0, 0), None, "whole number"),
        ("y ~ x", (1, 1, 1), "t < 4", "Too few rows.* needs 5 .* are 4"),
        ("y ~ x", (1, 0, 0), [0, 1, 2, 3, 4, 4], "repeats a row"),
        ("y ~ x + I(2 * x)", (1, 0, 0), None, r"Collinear.*'I\(2 \* x\)' after allowing"),
        ("y ~ t + x", (0, 2, 0), None, "Collinear.*'t' after differencing"),
        ("y ~ 0 + g", (0, 1, 0), None, "Collinear.*'gc'"),
        ("I(2 * x) ~ x", (1, 0, 0), None, "fitted exactly, so"),
        ("t ~ 1", (0, 2, 1), None, "exactly after differencing"),
    ],
)
def test_refusals(formula, order, subset, words):
    with pytest.raises(slr.InputError, match=words):
        slr.arima(formula, DATA, order, subset)


def test_forecast_refusals():
    fit = slr.arima("y ~ x", DATA, np.array([1.0, 0, 0]))
    with pytest.raises(slr.InputError, match="future values of 'x'"):
        slr.predict(fit, 3)
    with pytest.raises(slr.InputError, match="no weights"):
        slr.predict(fit, {"x": [1]}, weights=[1])
    with pytest.raises(slr.InputError, match="periods to forecast"):
        slr.predict(slr.arima("y ~ 1", DATA, (0, 0, 0)), 10**7)


def test_importing_slr_leaves_the_heavy_parts_of_scipy_alone():
    heavy = "{'scipy.optimize', 'scipy.linalg', 'scipy.signal', 'scipy.stats'}"
    code = "import sys, scipy.special; before = set(sys.modules); import slr; "
    code += f"assert not {heavy} & set(sys.modules) - before"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
