"""`slr.lm` against fractions, and the identities that hold within one fit."""

import math

import numpy as np
import pytest
from draws import FORMULAS, LEVELS, tables
from exact import (
    assert_same,
    can_be_fitted,
    counted_rows,
    exactly,
    fitted,
    fractions,
    over,
    root,
)
from helpers import assert_close
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import slr
from slr.linear.rank import RankRule
from slr.linear.solver import orthogonalise

TABLES = tables(gaps=True)
ROOMY = tables(least=6, gaps=True)


@settings(max_examples=4 * settings().max_examples)
@given(FORMULAS, TABLES)
def test_any_table_gives_the_fit_that_fractions_give_or_is_refused(formula, data):
    if not can_be_fitted(formula, data):
        with pytest.raises(slr.InputError):
            slr.lm(formula, data, weights="w")
        return
    report, exact = slr.report(fitted(formula, data)), exactly(formula, data)
    assert (report["n"], report["df_residual"]) == (len(exact.y), exact.df)
    assert_same(report["coefficients"], exact.or_nan(exact.b))
    assert_same(report["std_errors"], exact.std_errors)
    assert_same(report["residuals"], exact.e)
    assert_same(report["leverage"], exact.h)
    assert_same(report["sigma"], root(exact.variance))
    total = exact.w @ exact.y**2 if "0 +" in formula else exact.sst
    assert_same(report["r_squared"], 1 - over(exact.sse, total))


@given(FORMULAS, TABLES)
def test_the_oracle_rounds_the_fractions_to_the_nearest_float(formula, data):
    assume(can_be_fitted(formula, data))
    oracle, exact = slr.oracle(formula, data, "w"), exactly(formula, data)
    assert_close(oracle["coefficients"], exact.or_nan(exact.b), rtol=0)
    assert_close(oracle["residuals"], exact.e, rtol=0)


@given(FORMULAS, TABLES)
def test_residuals_are_at_right_angles_to_every_column(formula, data):
    report, exact = slr.report(fitted(formula, data)), exactly(formula, data)
    columns = exact.X.astype(float) / (1 + abs(exact.X).max(axis=0))
    assert_same((exact.w * report["residuals"]) @ columns, np.zeros(len(exact.b)))
    assert_same(np.add(report["fitted"], report["residuals"]), exact.y)
    assert_same(sum(report["leverage"]), exact.kept.sum())


@given(FORMULAS, TABLES)
def test_sst_is_ssr_plus_sse(formula, data):
    fit, exact = fitted(formula, data), exactly(formula, data)
    # With no intercept, the variation is measured from zero.
    total = exact.w @ exact.y**2 if "0 +" in formula else exact.sst
    assert_same(sum(slr.anova(fit)["Sum Sq"]), total)


@given(tables())
def test_the_solver_run_on_fractions_adds_them_up_exactly(data):
    columns = fractions([[1] * len(data["y"]), data["x"], data["z"], data["y"]])
    y = columns[-1].copy()
    found = orthogonalise(columns, rule=RankRule(tol=0))
    ssr, sse = (found.slopes[-1, 1:-1] ** 2 * found.squares[1:-1]).sum(), found.squares[-1]
    assert ((y - y.mean()) ** 2).sum() == ssr + sse


@given(st.permutations(["x", "z", "g"]), TABLES)
def test_a_sequential_sum_is_the_fall_in_sse_as_its_term_joins(terms, data):
    formula = "y ~ " + " + ".join(terms)
    table, exact = slr.anova(fitted(formula, data)), exactly(formula, data)
    widths = [len(exact.b) - 3 if term == "g" else 1 for term in terms]
    steps = [exact.first_columns(count) for count in np.cumsum([1, *widths])]
    for term, before, after in zip(terms, steps, steps[1:]):
        if before.df == after.df:
            assert term not in table.rows
        else:
            assert_same(table[term][:2], [before.df - after.df, before.sse - after.sse])


@given(tables(least=6))
def test_f_for_one_column_is_its_t_squared(data):
    small, large = fitted("y ~ z + g", data), fitted("y ~ z + g + x", data)
    assume(large.sigma > 0 and large.rank > small.rank)
    test = slr.t_test(large, "x")
    for row in slr.anova(small, large)[1], slr.anova(large)["x"], slr.drop1(large)["x"]:
        assert_same(row[-2:], [test.statistic**2, test.p_value])


@given(tables(least=5))
def test_a_coefficient_is_the_slope_on_what_is_new_in_its_column(data):
    fit = fitted("y ~ z + x", data)
    assume(not math.isnan(slr.coef(fit)["x"]))
    new = {name: np.asarray(slr.residuals(slr.lm(f"{name} ~ z", data, "w"))) for name in "xy"}
    assert_same(slr.coef(slr.lm("y ~ 0 + x", new, data["w"]))["x"], slr.coef(fit)["x"])


@given(ROOMY, LEVELS)
def test_an_interval_ends_where_the_test_begins_to_reject(data, level):
    fit = fitted("y ~ x + z", data)
    assume(fit.sigma > 0 and fit.rank == 3)
    lower, upper = slr.confint(fit, level)["x"]
    assert_same([slr.t_test(fit, "x", null).p_value for null in (lower, upper)], [1 - level] * 2)
    assert_same(slr.t_test(fit, "x", upper, "less").p_value, (1 - level) / 2)
    assert_same(slr.t_test(fit, "x", upper, "greater").p_value, (1 + level) / 2)


@given(ROOMY, st.integers(-99, 99), st.integers(-99, 99), LEVELS)
def test_a_prediction_is_a_weighted_sum_of_the_coefficients(data, x, z, level):
    fit, exact, row = fitted("y ~ x + z", data), exactly("y ~ x + z", data), fractions([1, x, z])
    assume(exact.sse and exact.kept.all())
    test = slr.t_test(fit, {"(Intercept)": 1, "x": x, "z": z}, level=level)
    assert_same(test.estimate, row @ exact.b)
    assert_same(test.std_error**2, exact.variance * (row @ exact.inverse @ row))
    mean = slr.predict(fit, {"x": x, "z": z}, "confidence", level)[0]
    assert_same(mean, [test.estimate, test.lower, test.upper])


@given(FORMULAS, tables(least=4, most=10, gaps=True))
def test_the_leave_one_out_formulas_give_what_refitting_gives(formula, data):
    fit, exact = fitted(formula, data), exactly(formula, data)
    assume(exact.sse and exact.df > 1 and exact.kept.any())
    influence, dfbetas = slr.influence(fit), slr.dfbetas(fit)
    for i, (x, y, w, h) in enumerate(zip(exact.X, exact.y, exact.w, exact.h)):
        if h == 1:  # the other rows say nothing about this one
            assert_same(influence[i], [1, *[math.nan] * 4])
            continue
        others = exact.without_row(i)
        miss, moves = y - x @ others.b, exact.X @ (exact.b - others.b)
        assert miss == exact.e[i] / (1 - h)
        cooks_distance = exact.w @ moves**2 / (fit.rank * exact.variance)
        assert_same(influence["cooks_distance"][i], cooks_distance)
        # rstudent is the miss over its standard error, as a prediction from the other rows.
        se = root(others.variance * (1 / w + x @ others.inverse @ x))
        assert_same(influence["rstudent"][i], over(miss, se))
        if others.sse:
            units = root(others.variance * np.diag(exact.inverse))
            assert_same(dfbetas[i], (exact.b - others.b)[exact.kept] / units[exact.kept])


@given(FORMULAS, ROOMY, st.sampled_from(["HC0", "HC1", "HC2", "HC3"]))
def test_a_sandwich_gives_each_row_its_own_variance(formula, data, kind):
    fit, exact = fitted(formula, data), exactly(formula, data)
    assume(exact.df)
    variances = np.zeros(len(exact.b))
    for a, e, h in zip(exact.A.T, exact.e, exact.h):
        shrunk_by = {"HC0": 1, "HC1": exact.df / len(exact.y), "HC2": 1 - h, "HC3": (1 - h) ** 2}
        # At h = 1 this is 0/0, which spoils only the coefficients that depend on the row.
        variances += np.where(a == 0, 0, a.astype(float) ** 2 * over(e * e, shrunk_by[kind]))
    assert_same(slr.robust(fit, kind).std_errors, exact.or_nan(root(variances)))


@given(FORMULAS, ROOMY)
def test_clusters_add_up_their_pushes_before_squaring(formula, data):
    fit, exact = fitted(formula, data), exactly(formula, data)
    cluster = np.array(data["c"])[counted_rows(formula, data)]
    count = len(set(cluster))
    assume(exact.df and count > 1)
    totals = np.array([exact.A @ (exact.e * (cluster == name)) for name in set(cluster)])
    variances = (totals**2).sum(axis=0) * count / (count - 1) * (len(cluster) - 1) / exact.df
    assert_same(slr.robust(fit, cluster="c").std_errors, exact.or_nan(root(variances)))
