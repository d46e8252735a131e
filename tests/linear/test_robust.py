"""Sandwich standard errors, against R's sandwich and lmtest, exact fractions and identities."""

import pickle
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import FIVE, TWELVE, assert_close, assert_refused, dataset, fit_of, fixture, model_id

import slr
from slr.linear.robust import TYPES

SCHOOL = list("aaabbbbccddd")
MODELS = fixture("robust.json")["models"]


def robust_of(fit, kind, cluster):
    return slr.robust(fit, cluster=cluster) if kind == "cluster" else slr.robust(fit, kind)


@pytest.mark.parametrize("model", MODELS, ids=model_id)
def test_against_r(model):
    fit, cluster = fit_of(model), model["cluster"]
    kept = ~np.isnan(fit.coefficients)
    problem = model["formula"], dataset(model["data"]), model["weights"]
    exact = slr.oracle(*problem, subset=model["subset"], cluster=cluster)
    for kind, r in model["types"].items():
        found = robust_of(fit, kind, cluster)
        assert_close(slr.vcov(found).values[np.ix_(kept, kept)], r["vcov"], atol=1e-10)
        assert_close(slr.confint(found).values[kept], r["confint"])
        assert str(found) == r["text"]
        se = np.full(len(kept), np.nan)
        se[kept] = np.sqrt(np.diag(r["vcov"]))
        assert_close(found.std_errors, se)
        for report in exact, slr.report(fit, cluster=cluster):
            assert_close(report[f"{kind.lower()}_std_errors"], se)


def slope_variances(x, y, w, groups):
    x, y, w = (np.array([Fraction(str(v)) for v in values]) for values in (x, y, w))
    x, y, n, count = x - w @ x / w.sum(), y - w @ y / w.sum(), len(x), len(set(groups))
    a = w * x / (w @ x**2)
    pushes, rest = a * (y - (a @ y) * x), 1 - w / w.sum() - a * x
    totals = [pushes[np.array(groups) == group].sum() for group in set(groups)]
    return {
        "HC0": (pushes**2).sum(),
        "HC1": (pushes**2).sum() * n / (n - 2),
        "HC2": (pushes**2 / rest).sum(),
        "HC3": (pushes**2 / rest**2).sum(),
        "cluster": sum(t * t for t in totals) * count / (count - 1) * (n - 1) / (n - 2),
    }


@pytest.mark.parametrize(
    "x", [TWELVE["x"], [10**9 + x for x in TWELVE["x"]], [*range(11), 10**6]], ids=str
)
def test_against_exact_fractions(x):
    data = TWELVE | {"x": x}
    fit, exact = slr.lm("y ~ x", data, "w"), slr.oracle("y ~ x", data, "w", cluster=SCHOOL)
    for kind, variance in slope_variances(x, data["y"], data["w"], SCHOOL).items():
        with localcontext(prec=60):
            se = float((Decimal(variance.numerator) / variance.denominator).sqrt())
        assert exact[f"{kind.lower()}_std_errors"][1] == se
        assert_close(robust_of(fit, kind, SCHOOL).std_errors[1], se, label=kind)


def test_two_groups_have_welchs_standard_error():
    y, g = np.array(TWELVE["y"]), np.arange(12) < 5
    found = slr.robust(slr.lm("y ~ 0 + g", {"y": y, "g": g}), "HC2")
    test = slr.t_test(found, {"gTRUE": 1, "gFALSE": -1})
    assert_close(test.std_error**2, y[g].var(ddof=1) / 5 + y[~g].var(ddof=1) / 7)
    assert (found.type, found.df, test.df) == ("HC2", 10, 10)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_extreme_units(unit):
    usual, fit = (slr.lm("y ~ x", TWELVE | {"y": np.multiply(TWELVE["y"], u)}) for u in (1, unit))
    for kind in *TYPES, "cluster":
        se = robust_of(usual, kind, SCHOOL).std_errors
        assert_close(robust_of(fit, kind, SCHOOL).std_errors / unit, se)


@pytest.mark.parametrize("kind", ["HC2", "HC3"])
def test_a_row_of_leverage_one_costs_only_the_coefficient_that_rests_on_it(kind):
    data = TWELVE | {"alone": [0] * 11 + [1]}
    se = [*slr.robust(slr.lm("y ~ x", data, subset=range(11)), kind).std_errors, None]
    assert_close(slr.robust(slr.lm("y ~ x + alone", data), kind).std_errors, se)
    assert_close(slr.oracle("y ~ x + alone", data)[f"{kind.lower()}_std_errors"], se)


def test_true_zeros_and_errors_that_do_not_exist():
    line = {"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]}
    assert_close(slr.robust(slr.lm("y ~ x", line)).std_errors, [0, 0])
    means = slr.lm("y ~ school", TWELVE | {"school": SCHOOL})
    assert_close(slr.robust(means, cluster="school").std_errors, [0, 0, 0, 0])
    saturated = slr.lm("y ~ x", line, subset=range(2))
    assert_refused(lambda: slr.robust(saturated), "no residuals")
    assert slr.report(saturated)["hc0_std_errors"] == [None, None]


def test_bad_options_are_refused():
    fit = slr.lm("y ~ x", TWELVE)
    for options, words in [
        ({"type": "HC4"}, "type must be one of"),
        ({"type": "HC3", "cluster": SCHOOL}, "only type is 'HC1'"),
        ({"cluster": [7] * 12}, "one cluster"),
        ({"cluster": SCHOOL[1:]}, "11 rows, but the data have 12"),
        ({"cluster": [*SCHOOL[1:], None]}, "missing in row 12"),
        ({"cluster": [np.nan, *range(11)]}, "missing in row 1,"),
        ({"cluster": [*SCHOOL[1:], "A "]}, "differ only in letter case"),
        ({"cluster": "school"}, "no column 'school'"),
    ]:
        assert_refused(lambda options=options: slr.robust(fit, **options), words)
    with pytest.raises(slr.InputError, match="one coefficient"):
        slr.confint(slr.robust(fit), "x")
    series = slr.arima("y ~ x", TWELVE, (1, 0, 0), time=False)
    assert_refused(lambda: slr.robust(series), "slr.lm")
    assert_refused(lambda: slr.report(series, cluster=SCHOOL), "slr.lm")


def test_clusters_are_paired_by_index_and_needed_only_for_rows_that_count():
    frame = pd.DataFrame(TWELVE | {"school": SCHOOL})
    se = slr.robust(slr.lm("y ~ x", frame[1:], "w"), cluster=SCHOOL[1:]).std_errors
    frame.loc[0, ["w", "school"]] = 0, None
    long_numbers = [10**17 + ord(name) for name in SCHOOL]
    for cluster in "school", frame.school[::-1], slr.factor(frame.school[::-1]), long_numbers:
        assert_close(slr.robust(slr.lm("y ~ x", frame, "w"), cluster=cluster).std_errors, se)
    columns = dict(frame) | {"school": frame.school[::-1]}
    assert_close(slr.robust(slr.lm("y ~ x", columns, "w"), cluster="school").std_errors, se)


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame])
def test_sorting_or_replacing_columns_does_not_reach_the_fit(table):
    data = table(TWELVE | {"school": SCHOOL})
    fit = slr.lm("y ~ x", data)
    se = slr.robust(fit, cluster=SCHOOL).std_errors
    if table is dict:
        data["school"] = SCHOOL[::-1]
    elif table is pd.DataFrame:
        data.iloc[:] = data.sort_values("w").to_numpy()
        data["school"] = SCHOOL[::-1]
    else:
        data[0, "school"] = "d"
    assert_close(slr.robust(fit, cluster="school").std_errors, se)


@pytest.mark.parametrize("column", [list, np.array])
@pytest.mark.parametrize("name", ["school", "y"])
def test_writing_into_a_shared_column_is_noticed(column, name):
    data = {key: column(values) for key, values in (TWELVE | {"school": SCHOOL}).items()}
    fit = slr.lm("y ~ x", data)
    data[name][0] = data[name][-1]
    assert_refused(lambda: slr.robust(fit, cluster="school"), "changed since the fit")


def test_a_saved_fit_holds_no_unused_column():
    saved = pickle.dumps(slr.lm("y ~ x", FIVE | {"name": ["confidential"] * 5}))
    assert b"confidential" not in saved
    assert_refused(lambda: slr.robust(pickle.loads(saved), cluster="name"), "give the values")


def test_hc3_is_the_jackknife_even_at_a_leverage_of_nearly_one():
    x, y = np.array([1, 2, 3, 4, 5, 1e9]), np.array([2, 4, 5, 4, 5, 3e9])
    fit = slr.lm("y ~ x", {"x": x, "y": y})
    without = [slr.lm("y ~ x", {"x": np.delete(x, i), "y": np.delete(y, i)}) for i in range(6)]
    moves = [other.coefficients[1] - fit.coefficients[1] for other in without]
    assert_close(slr.robust(fit).std_errors[1], np.linalg.norm(moves), rtol=1e-7)


@pytest.mark.parametrize(
    "x, y, kind, lines",  # from R's printCoefmat
    [
        (
            [0, 0, 0, 1],
            [1, 2, 6, 8],
            "HC3",
            ["(Intercept) 3.0000 1.8708 1.6036 0.25", "x 5.0000 NaN NaN NaN"],
        ),
        ([1, 2, 3, 4], [0, 0, 0, 0], "HC3", ["(Intercept) 0 0 NaN NaN", "x 0 0 NaN NaN"]),
        (
            [1, 2, 3, 4],
            [2, 4, 6, 8],
            "HC3",
            ["(Intercept) 0 0 NaN NaN", "x 2 0 Inf < 2.2e-16 ***"],
        ),
        (
            [1, 2, 3, 4],
            [123456.78, 523456.1, 323456.9, 1423456.25],
            "HC0",
            ["(Intercept) -326543 166283 -1.9638 0.18852", "x 370000 96819 3.8215 0.06216 ."],
        ),
    ],
)
def test_zeros_and_undefined_errors_print_as_in_r(x, y, kind, lines):
    text = str(slr.robust(slr.lm("y ~ x", {"x": x, "y": y}), kind))
    assert [" ".join(line.split()) for line in text.splitlines()[4:6]] == lines


def test_a_lone_row_costs_every_coefficient_that_it_moves_at_all():
    data = {"y": [1, 2, 6, 8, 3], "x": [1e-6, 1e-6, 1e-6, 1e-6, 1]}
    assert np.isnan(slr.robust(slr.lm("y ~ x", data)).std_errors).all()
    data["x"] = [1e-12] * 4 + [1]
    assert slr.oracle("y ~ x", data)["hc3_std_errors"] == [None, None]


def test_the_oracle_has_true_zeros_where_pushes_cancel():
    found = slr.oracle("y ~ school", TWELVE | {"school": SCHOOL}, cluster="school")
    assert found["cluster_std_errors"] == [0, 0, 0, 0]
