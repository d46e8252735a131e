"""Fair programs pass, faulty ones fail for the right reason, and conventions are told apart."""

import json
import math
import runpy

import numpy as np
import pytest
from helpers import FIVE, ROOT, fixture
from solvers import backwards, givens, pivoting, solver

import slr
from slr.conformance import conventions
from slr.conformance.catalogue import built_in
from slr.reference.quantities import NUMBERS

CASES = {case.id: case for case in built_in()}
SMALL = "textbook-five-points"
HARD = ["offsets", "conditioning"]
FAIR = solver()


def truthful(case, **changes):
    """Run one case on its right answer, with some values replaced or passed through a function."""
    answer = dict(CASES[case].report)
    for key, change in changes.items():
        answer[key] = change(np.array(answer[key], float)) if callable(change) else change
    return slr.conform(lambda request: answer, case)


def only(key, value, case):
    return slr.conform(lambda request: {key: value}, case)


def test_householder_passes_every_case_that_it_answers():
    result = slr.conform(FAIR, [case.id for case in built_in() if case.group != "degenerate"])
    assert result and not result.causes and result.replay is None
    skipped = {v.case.group for v in result.verdicts if v.status != "passed"}
    assert skipped == {"aliasing", "arma"}
    assert str(result).endswith("PASS: 123 passed, 0 failed, 16 skipped.")


@pytest.mark.parametrize("program", [solver(backwards), solver(givens), solver(invert=True)])
def test_other_orders_of_rounding_pass(program):
    assert slr.conform(program, [*HARD, "rescaling"]).counts["passed"] == 44


def test_pivoting_passes_even_where_it_drops_the_intercept():
    result = slr.conform(pivoting, [*HARD, "rescaling", "aliasing"])
    assert result.counts["passed"] == 53, str(result)
    assert {conventions.OTHER_COLUMN, conventions.NEARLY_ALIASED} <= set(result.conventions)
    assert not slr.conform(
        lambda request: pivoting(request) | {"r_squared": 1}, "aliasing-constant"
    )


def test_slr_passes_every_case():
    result = slr.conform(runpy.run_path(str(ROOT / "scripts" / "scoreboard.py"))["with_slr"])
    assert result.counts["passed"] == len(CASES)
    assert set(result.conventions) == {conventions.NEARLY_ALIASED}  # twins within 1e-7


def one_pass_line(request):
    if request["formula"] != "y ~ x" or request["weights"]:
        return {"skip": True}
    x, y = np.array(request["x"])[:, 1], np.array(request["y"])
    with np.errstate(all="ignore"):
        slope = (len(x) * x @ y - x.sum() * y.sum()) / (len(x) * x @ x - x.sum() ** 2)
    return {"coefficients": [y.mean() - slope * x.mean(), slope]}


def changed(key, change):
    def program(request):
        answer = FAIR(request)
        return {key: change(answer[key])} if key in answer else answer

    return program


def thresholded(request):
    return {"coefficients": np.linalg.lstsq(request["x"], request["y"], rcond=1e-6)[0]}


@pytest.mark.parametrize(
    ("program", "groups", "cause"),
    [
        (solver(normal=True), HARD, "normal-equations"),
        (one_pass_line, HARD, "normal-equations"),
        (solver(dtype=np.float32), HARD, "single-precision"),
        (solver(cdf=True), ["tiny-p"], "one-minus-cdf"),
        (solver(extra_df=1), HARD, "degrees-of-freedom"),
        (solver(tail_df=1), [], "degrees-of-freedom"),
        (changed("p_values", lambda p: p / 2), [], "one-sided"),
        (changed("coefficients", lambda b: b.round(6)), [], "rounded-output"),
        (lambda request: FAIR(request | {"weights": None}), ["weights"], "weights"),
        (thresholded, ["rescaling"], "rank-cut-off"),
        (changed("coefficients", lambda b: b + 1), [], None),
    ],
)
def test_a_fault_fails_and_only_its_cause_is_named(program, groups, cause):
    result = slr.conform(program, ["no-intercept", "missing", "tiny-p-line-30-1", *groups])
    assert not result
    assert list(result.causes) == ([cause] if cause else [])
    assert all(advice in str(result) for advice in result.causes.values())


@pytest.mark.parametrize("key", ["df_residual", "f_p_value", "coefficient_upper", "mean_upper"])
def test_wrong_degrees_of_freedom_are_found_from_any_one_quantity(key):
    def program(request):
        return {key: ({"df_residual": 4} | solver(tail_df=1)(request))[key]}

    assert list(slr.conform(program, SMALL).causes) == ["degrees-of-freedom"]


@pytest.mark.parametrize("key", NUMBERS)
def test_a_small_error_in_any_quantity_is_a_fault(key):
    case = "clusters-even" if key == "cluster_std_errors" else SMALL
    assert truthful(case)
    result = truthful(case, **{key: lambda values: values * (1 + 1e-6)})
    assert [name for name, f in result.verdicts[0].findings.items() if f.fault] == [key]
    assert result.digits[key] == pytest.approx(6, abs=0.11)
    assert f"{result.digits[key]}*" in str(result)


@pytest.mark.parametrize(("key", "digits"), [("coefficients", 10), ("sigma", 10), ("p_values", 8)])
def test_the_digits_that_an_easy_case_needs(key, digits):
    assert truthful(SMALL, **{key: lambda values: values * (1 + 0.9 * 10.0**-digits)})
    assert not truthful(SMALL, **{key: lambda values: values * (1 - 1.1 * 10.0**-digits)})


@pytest.mark.parametrize("case", ["conditioning-twins-1e-6", "offsets-x-1e6", "offsets-y-1e10"])
def test_tolerances_stay_near_what_rounding_the_data_can_do(case):
    """Move every number in the problem by a few units in the last place, and solve it exactly."""
    request, rng = json.loads(CASES[case].request), np.random.default_rng(1)
    columns = np.array([*np.array(request["x"]).T, request["y"]])
    targets, moves = CASES[case].targets, []
    for _ in range(4):
        moved = columns * (1 + 2.0**-50 * rng.choice([-1, 1], columns.shape))
        report = slr.oracle("y ~ 0 + .", {"y": moved[-1], **dict(zip("abc", moved[:-1]))})
        moves.append(report)
    for key in "coefficients", "std_errors", "t_values", "p_values", "residuals":
        error = abs(np.array([report[key] for report in moves]) - targets[key].truth).max(axis=0)
        assert (error <= targets[key].allowance).all(), key
        if key != "residuals":  # theirs also has room for multiplying by R⁻¹
            assert targets[key].allowance[-1] < 3e4 * error[-1], key


@pytest.mark.parametrize(
    "value", [None, math.nan, math.inf, "NA", "a", True, [], [1, 2], {}, [[1, 2], [3, 4]], 10**400]
)
def test_what_is_not_the_number_fails(value):
    assert only("sigma", value, SMALL).counts["failed"] == 1


def test_lists_of_one_and_lone_numbers_are_interchangeable():
    assert truthful("no-intercept-cars", sigma=lambda s: [s], coefficients=lambda b: b[0])


@pytest.mark.parametrize("answer", [{"skip": True}, {}, {"slop": 2}, {"terms": ["a", "b"]}])
def test_a_run_with_nothing_answered_fails(answer):
    result = slr.conform(lambda request: answer, "missing")
    assert not result and result.counts == {"passed": 0, "failed": 0, "skipped": 8}
    assert "Nothing was answered" in str(result)


def test_a_misspelt_key_is_pointed_out():
    result = truthful(SMALL, std_error=[1, 2])
    assert result.unknown_keys == ["std_error"] and "Did you mean 'std_errors'" in str(result)


def test_the_smallest_failure_is_kept():
    result = slr.conform(lambda request: {"sigma": -1}, "textbook")
    assert result.replay == json.loads(CASES["textbook-three-points"].request)
    assert "and 10 more cases" in str(result)
    assert result.to_dict()["groups"] == {
        "textbook": {"passed": 0, "failed": 18, "skipped": 0, "digits": {"sigma": 0}}
    }


def dropping(column, fill):
    def program(request):
        answer = FAIR({**request, **{k: np.delete(request[k], column, 1) for k in ("x", "new_x")}})
        lists = {
            key: np.insert(answer[key], column, fill) for key in ("coefficients", "std_errors")
        }
        return {**lists, "sigma": answer["sigma"], "predicted": answer["predicted"]}

    return program


def least_norm(request):
    return {"coefficients": np.linalg.pinv(request["x"], 1e-10) @ request["y"]}


@pytest.mark.parametrize(
    ("program", "case", "expected"),
    [
        (dropping(3, np.nan), "aliasing-total", []),
        (dropping(1, np.nan), "aliasing-total", [conventions.OTHER_COLUMN]),
        (dropping(3, 0), "aliasing-total", [conventions.ZEROS]),
        (dropping(2, np.nan), "conditioning-twins-1e-8", [conventions.NEARLY_ALIASED]),
        (least_norm, "aliasing-total", [conventions.SHARED]),
        (lambda request: {"error": "singular"}, "aliasing-total", [conventions.REFUSES]),
        (lambda request: {"error": "singular"}, SMALL, None),
        (dropping(2, np.nan), "aliasing-copy", None),
        (dropping(2, np.nan), "conditioning-twins-1e-4", None),
        (dropping(1, 0), "textbook-trees", None),
        (lambda request: {"coefficients": [None] * 4}, "aliasing-total", None),
        (lambda request: {"coefficients": [3, 2, 1, 1]}, "aliasing-total", None),
    ],
)
def test_ways_with_aliased_columns(program, case, expected):
    result = slr.conform(program, case)
    assert result.counts["failed"] == (expected is None)
    assert list(result.conventions) == (expected or [])


def test_lists_may_leave_out_aliased_columns():
    result = truthful("aliasing-middle", std_errors=lambda se: np.delete(se, 2))
    assert result and list(result.conventions) == [conventions.LEFT_OUT]
    assert not truthful("aliasing-middle", std_errors=lambda se: se[[0, 3, 1]])


def test_terms_may_come_in_any_order():
    b = CASES[SMALL].report["coefficients"]
    assert slr.conform(lambda _: {"terms": ["x", "(Intercept)"], "coefficients": b[::-1]}, SMALL)
    assert slr.conform(lambda _: {"terms": ["const", "x1"], "coefficients": b}, SMALL)
    assert not slr.conform(lambda _: {"coefficients": b[::-1]}, SMALL)


@pytest.mark.parametrize(
    ("key", "shift", "words"),
    [
        ("aic", -2, "does not count σ"),
        ("bic", -math.log(24), "does not count σ"),
        ("aic", -2 - 24 * (math.log(2 * math.pi) + 1), "and leaves the constant"),
        ("log_likelihood", -12 * math.log(4), "leaves the weights' term"),
        ("aic", 2, None),
        ("log_likelihood", -2, None),
    ],
)
def test_constants_in_the_likelihood(key, shift, words):
    result = truthful("weights-equal-line", **{key: lambda value: value + shift})
    assert bool(result) == bool(words) == any(words in text for text in result.conventions)


def test_r_squared_may_be_centred_only_without_an_intercept():
    same_fit = CASES["factors-plantgrowth"].report
    centred = {
        key: same_fit[key] for key in ("r_squared", "adj_r_squared", "f_statistic", "f_p_value")
    }
    result = truthful("no-intercept-plantgrowth", **centred)
    assert result and "about the mean" in str(result)
    uncentred = CASES["no-intercept-plantgrowth"].report["r_squared"]
    assert not truthful("factors-plantgrowth", r_squared=uncentred)
    assert truthful("no-intercept-cars", f_statistic=None)  # about the mean, F has 0 df on top
    assert not truthful("no-intercept-cars", f_statistic=1)


def test_ways_with_weights():
    def counting(request):
        answer = FAIR(request | {"weights": [w or 1e-30 for w in request["weights"]]})
        answer["aic"] += request["weights"].count(0) * math.log(1e-30)
        return {
            key: answer[key] for key in ("n", "sigma", "p_values", "fitted", "rstandard", "aic")
        }

    result = slr.conform(counting, "weights-zeros-line")
    assert result and len(result.conventions) == 2 and "weight zero" in str(result)
    assert not truthful("weights-zeros-line", n=23)
    assert truthful("weights-equal-line", residuals=lambda e: 2 * e).conventions
    assert not truthful("weights-equal-line", residuals=lambda e: 4 * e)


def test_rows_may_be_padded_where_data_are_missing():
    result = truthful("missing-predictor", fitted=lambda values: np.insert(values, 5, np.nan))
    assert result and list(result.conventions) == [conventions.ALL_ROWS]
    assert not truthful("missing-predictor", fitted=lambda values: np.insert(values, 6, np.nan))


def test_least_squares_on_an_arma_case_is_a_skip():
    for program in changed("sigma", float), solver(dtype=np.float32), changed("fitted", list):
        assert slr.conform(program, "arma").counts["skipped"] == 7


@pytest.mark.parametrize("case", ["arma-ar1-xreg", "arma-ima11-xreg"])
def test_arma_tolerances(case):
    right = CASES[case].stored
    allowed = {"coefficients": 0.02 * np.array(right["std_errors"]), "log_likelihood": 0.01}
    allowed |= {"aic": 0.02, "sigma": 0.02 * right["sigma"], "predicted": 0.02 * right["sigma"]}
    for key, allowance in allowed.items():
        assert truthful(case, **{key: right[key] + 0.9 * np.array(allowance)})
        assert truthful(case, **{key: right[key] - 1.1 * np.array(allowance)}).counts["failed"]


def test_assert_matches_names_the_quantity_both_values_and_the_digits():
    results = {"coefficients": {"x": 0.6, "(Intercept)": 2.2}, "r_squared": 0.6001}
    slr.assert_matches(results, "y ~ x", FIVE, digits=3.7)
    with pytest.raises(AssertionError, match="r_squared is 0.6001, but should be 0.6: 3.7 correct"):
        slr.assert_matches(results, "y ~ x", FIVE, digits=3.8)


def test_assert_matches_takes_a_whole_report():
    options = {"weights": [1, 2, 0, 4, 5], "newdata": {"x": [9]}, "level": 0.9}
    report = slr.report(slr.lm("y ~ x", FIVE, options["weights"]), options["newdata"], 0.9)
    slr.assert_matches(report, "y ~ x", FIVE, 12, **options)
    with pytest.raises(AssertionError, match="mean_lower"):
        slr.assert_matches(report, "y ~ x", FIVE, **options | {"level": 0.95})


@pytest.mark.filterwarnings("ignore::slr.DataWarning")
def test_assert_matches_copes_with_every_edge_case():
    for case in fixture("edge-cases.json"):
        if "order" not in case and "error" not in case["expect"]:
            problem = {key: case.get(key) for key in ("formula", "data", "weights", "newdata")}
            slr.assert_matches(case["expect"], digits=6, **problem)
            with pytest.raises(AssertionError, match="df_residual"):
                slr.assert_matches(case["expect"] | {"df_residual": -1}, digits=None, **problem)


def test_assert_matches_on_zeros_and_undefined_values():
    line = {"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]}
    dusty = {"coefficients": [1e-15, 2], "sigma": 1e-15, "f_statistic": 1e30, "f_p_value": 1e-30}
    slr.assert_matches(dusty, "y ~ x", line)
    for key, value in {
        "coefficients": [1e-6, 2],
        "sigma": 1e-6,
        "f_statistic": 5,
        "f_p_value": 0.1,
    }.items():
        with pytest.raises(AssertionError, match=key):
            slr.assert_matches({key: value}, "y ~ x", line)


def test_assert_matches_can_follow_the_conditioning():
    case = CASES["conditioning-twins-1e-9"]
    results = {"coefficients": FAIR(json.loads(case.request))["coefficients"]}
    slr.assert_matches(results, case.formula, case.data, digits=None)
    with pytest.raises(AssertionError):
        slr.assert_matches(results, case.formula, case.data)


@pytest.mark.parametrize(
    ("results", "options", "message"),
    [
        ({}, {}, "no numbers"),
        ([2.2, 0.6], {}, "must be a dict"),
        ({"coeficients": [2.2, 0.6]}, {}, "Did you mean 'coefficients'"),
        ({"coefficients": {"z": 1}}, {}, "no term 'z'"),
        ({"predicted": [1]}, {}, "give newdata"),
        ({"n": 5}, {"digits": 17}, "only 16 digits"),
        ({"n": 5}, {"digits": 0}, "at least 1"),
    ],
)
def test_assert_matches_refuses(results, options, message):
    with pytest.raises(slr.InputError, match=message):
        slr.assert_matches(results, "y ~ x", FIVE, **options)
