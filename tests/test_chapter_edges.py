"""The chapters at the edges of what they accept. Expected values are identities or R's."""

import dataclasses
import math

import numpy as np
import pandas as pd
import pytest
from helpers import FIVE, assert_close, assert_refused
from scipy import signal, stats

from slr import arma, distributions, least_squares, simple

X, Y = np.c_[np.ones(5), FIVE["x"]], np.array(FIVE["y"], float)


@pytest.mark.parametrize(
    "phi, theta",
    [
        ([0.5, -0.3], [0.4, 0.2]),
        ([0.2, 0.3, -0.4], [0.7, -0.2, 0.5, 0.1]),
        ([0.6], [0.3, 0.2, 0.4]),
    ],
)
def test_autocovariances_are_sums_over_what_is_left_of_each_shock(phi, theta):
    psi = signal.lfilter([1, *theta], [1, *-np.array(phi)], np.eye(500)[0])
    expected = [psi[k:] @ psi[: 500 - k] for k in range(8)]
    assert_close(arma.autocovariances(np.array(phi), np.array(theta), 8), expected)


def test_a_random_walk_does_not_die_away_and_has_no_likelihood():
    assert [arma.dies_away(np.array([phi])) for phi in (0.999, 1.0, -1.0)] == [True, False, False]
    assert arma.log_likelihood(X, Y, np.array([1.0]), np.array([])) == -math.inf


def test_of_two_thetas_with_one_likelihood_the_invertible_is_kept():
    # 1 + 1.2z + 0.5z² has its roots outside the circle, and 1 − 1.2z − 0.5z² does not.
    y = signal.lfilter([1, 1.2, 0.5], [1], np.random.default_rng(1).normal(size=200))
    fit = arma.regress(np.ones((200, 1)), y, 0, 2)
    assert np.all(abs(fit.ma - [1.2, 0.5]) < 3 * fit.arma_std_errors)


def test_the_longest_series_and_forecast_are_taken(monkeypatch):
    monkeypatch.setattr(arma, "LONGEST", 5)
    fit = arma.regress(X, Y, 0, 0)
    assert_close(fit.forecast(X)[0], 2.2 + 0.6 * X[:, 1])
    assert_refused(lambda: fit.forecast(np.r_[X, X[:1]]), "at most 5 rows")
    assert_refused(lambda: arma.regress(np.r_[X, X[:1]], [*Y, 1], 0, 0), "at most 5 periods")


def test_strips_are_exact_under_a_line():
    assert_close(distributions.area(lambda x: x, 2, 5, strips=4), (5**2 - 2**2) / 2)


@pytest.mark.parametrize("level, df", [(0.1, 1), (0.5, 4), (0.9999, 1), (0.9999, 30)])
def test_the_search_for_t_star_covers_its_stated_range(level, df):
    assert_close(distributions.search_for_t_star(level, df), stats.t.isf((1 - level) / 2, df), 1e-5)


def test_no_confidence_needs_no_width_and_certainty_needs_all_of_it():
    assert [distributions.t_critical(level, 3) for level in (0, 1)] == [0, math.inf]


def test_densities_on_less_than_one_degree_of_freedom():
    assert_close(distributions.chi_squared_density(1.3, 0.5), stats.chi2.pdf(1.3, 0.5))


def test_digits_lost_to_the_mean_of_y():
    ones, wobble = np.ones((4, 1)), np.array([-2.0, 2, -2, 2])
    assert_close(least_squares.digits_lost(ones, 2e6 + wobble), 6)
    assert_close(least_squares.regress(ones, 1.9e9 + wobble).coefficients, [1.9e9])
    assert_refused(lambda: least_squares.regress(ones, 2.1e9 + wobble), "slr.lm copes")


def test_no_columns_have_no_f_and_no_scatter_has_no_bound_on_its_likelihood():
    assert math.isnan(least_squares.f_statistic(1.0, 0, 1.0))
    assert dataclasses.replace(least_squares.regress(X, Y), sse=0.0).log_likelihood == math.inf


@pytest.mark.parametrize(
    "y, line",
    [(Y, "2.2 + 0.6 x"), (-Y, "-2.2 - 0.6 x"), ([1, 2, 4, 2, 1], "2 + 0 x")],
)
def test_a_line_prints_as_its_equation(y, line):
    assert repr(simple.regress(X[:, 1], y)).startswith(f"y = {line}, from 5 points\n")


@pytest.mark.parametrize(
    "x, y",
    [
        (X[:, 1:], Y),
        (X[:, 1].astype(object), Y.astype(np.uint8)),
        (pd.Series(X[:, 1], list("abcde")), pd.Series(Y, list("abcde"))),
        (pd.Series(X[:, 1], list("abcde")), Y),
        (X[:, 1], pd.Series(Y, list("abcde"))),
    ],
)
def test_a_column_may_come_in_any_container(x, y):
    assert_close(simple.regress(x, y).slope, 0.6)


@pytest.mark.parametrize("size", [1e70, -1e70, 1e-60, -1e-60, 0])
def test_sizes_up_to_the_limits_are_taken(size):
    assert simple.numbers([0, size], "x").tolist() == [0, size]


@pytest.mark.parametrize("size", [2e70, -2e70, 5e-61, -5e-61])
def test_each_column_is_held_to_the_limits_by_itself(size):
    assert_refused(lambda: simple.numbers([[1, size], [1, 0]], "X", 2), "squares of X")


@pytest.mark.parametrize(
    "call, words",
    [
        *[(lambda v=v: simple.interval(0, 1, 3, v), "between 0 and 1") for v in (0, 1, 1.5)],
        (lambda: distributions.t_critical(1.5, 3), "between 0 and 1"),
        (lambda: distributions.search_for_t_star(0.99999, 3), "level from"),
        (lambda: distributions.area_beyond(distributions.normal_density, 0.01), "above 0.01"),
        (lambda: distributions.chi_squared_density(1, math.inf), "positive and finite"),
        (lambda: simple.regress(list("abcde"), Y), "^x must hold numbers"),
        (lambda: simple.regress(Y, X), "^y must be a column of"),
        (lambda: simple.regress(Y, Y[:4]), "^x has 5 values or rows, but y has 4"),
        (lambda: simple.regress([1, 2, math.inf], Y[:3]), "^x is missing or infinite in row 3"),
        (lambda: least_squares.regress(Y, Y), "^X must be a table of"),
        (lambda: least_squares.regress(X, X), "^y must be a column of"),
        (lambda: least_squares.regress(X, Y[:4]), "^X has 5 values or rows, but y has 4"),
        (lambda: least_squares.regress(X, Y).mean_at(["a", "b"]), "^row must hold numbers"),
        (lambda: arma.regress(X, Y, 0, 0).forecast([1, 6]), "^new_X must be a table of"),
        (lambda: arma.regress(X, Y, -1, 0), "whole p and q"),
    ],
)
def test_a_refusal_names_its_argument(call, words):
    assert_refused(call, words)
