"""Robust standard errors, clusters and an offset in the suite."""

import json

import numpy as np
import pytest
from helpers import TWELVE, assert_refused
from solvers import solver

import slr
from slr.conformance import conventions
from slr.conformance.catalogue import built_in
from slr.conformance.judging import intended_key, judge

CASES = {case.id: case for case in built_in()}


@pytest.mark.parametrize(
    ("key", "really", "words"),
    [
        *(("std_errors", f"hc{k}_std_errors", f"HC{k}") for k in range(4)),
        ("std_errors", "cluster_std_errors", "clustered"),
        ("hc3_std_errors", "hc2_std_errors", "HC2"),
        ("hc0_std_errors", "std_errors", "classical"),
        ("cluster_std_errors", "hc1_std_errors", "HC1"),
    ],
)
def test_another_kind_of_standard_error_is_named(key, really, words):
    def program(request):
        fair = solver()(request)
        return {"coefficients": fair["coefficients"], key: fair.get(really, fair.get(key))}

    causes = slr.conform(program, ["no-intercept", "factors", "terms", "clusters"]).causes
    assert list(causes) == ["robust-errors"]
    assert f"{key} holds {words} errors" in causes["robust-errors"]


def test_the_offset_may_be_left_out_only_where_the_request_hides_it():
    case = CASES["terms-offset"]
    answer = solver()(json.loads(case.request))
    verdict = judge(case, answer)
    assert verdict.status == "passed" and conventions.NO_OFFSET in verdict.conventions
    with pytest.raises(AssertionError, match="fitted"):
        slr.assert_matches({"fitted": answer["fitted"]}, case.formula, case.data)


def test_with_leverage_one_every_hc3_error_may_be_undefined():
    data = TWELVE | {"alone": [0] * 11 + [1]}
    slr.assert_matches({"hc3_std_errors": [None] * 3}, "y ~ x + alone", data)
    with pytest.raises(AssertionError, match="hc3_std_errors"):
        slr.assert_matches({"hc3_std_errors": [None] * 2}, "y ~ x", data)


def test_clusters_in_ones_own_data():
    case = CASES["clusters-uneven"]
    se = solver()(json.loads(case.request))["cluster_std_errors"]

    def check(values, **options):
        slr.assert_matches({"cluster_std_errors": values}, case.formula, case.data, **options)

    check(se, cluster=case.cluster)
    assert_refused(lambda: check(se), "give cluster")
    with pytest.raises(AssertionError, match="cluster_std_errors"):
        check(np.multiply(se, 1 + 1e-8), cluster=case.cluster)


def test_another_number_is_no_misspelling():
    assert intended_key("hc4_std_errors") is None
    assert intended_key("HC2_std_error") == "hc2_std_errors"
