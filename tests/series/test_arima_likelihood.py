"""The banded likelihood at fixed φ and θ: against the chapter, R, and a 50-digit definition."""

import functools
import math

import mpmath
import numpy as np
import pytest
from helpers import assert_close, fixture
from hypothesis import assume, given
from hypothesis import strategies as st

from slr import arma
from slr.series.arima import on_timeline
from slr.series.levinson import atanh_partials, polynomials
from slr.series.likelihood import Process, predict_in_turn, profile
from slr.series.search import FAILED, Search

N = 14
COLUMNS = np.random.default_rng(1).normal(size=(3, N))
MODELS = [
    ((), ()),
    ((0.6,), ()),
    ((0.5, -0.3, 0.4), ()),
    ((), (0.7, -0.2)),
    ((), (-1.0,)),
    ((-0.5,), (0.4, 0.3, 2.0)),
    ((0.9, -0.5), (0.4, -0.3)),
    ((0.3, 0.2, -0.1, 0.25), (0.6,)),
    ((1.9875, -0.99986), (0.5,)),
]
GAPS = [(0, ()), (0, (1, 5, 6, 7, 12)), (1, ()), (1, (1, 8, 9)), (2, (6,)), (2, (1, 2, 9, 13))]
GAPS += [(3, (2, 4, 5, 11))]


def process(ar, ma, d):
    return Process(np.array([*atanh_partials([1, *-np.array(ar)]), *ma]), len(ar), d)


@given(
    partials=st.lists(st.floats(-0.9, 0.9), max_size=4),
    ma=st.lists(st.floats(-1.5, 1.5), max_size=3),
    d=st.integers(0, 2),
    rows=st.lists(st.tuples(*[st.integers(-9, 9)] * 3), min_size=10, max_size=60),
    b=st.none() | st.tuples(st.floats(-3, 3), st.floats(-3, 3)).map(np.array),
)
def test_likelihood_is_the_chapters(partials, ma, d, rows, b):
    columns = np.array(rows, float).T.copy()
    ar, differences = -polynomials(np.array(partials))[-1, 1:], np.diff(columns, d)
    assume(np.linalg.matrix_rank(differences) == 3)  # or `arima` refuses before it comes here
    expected = arma.log_likelihood(differences[:-1].T, differences[-1], ar, np.array(ma), b)
    found = profile(process(ar, ma, d), columns, np.zeros(0, int), b)
    assert_close(found.log_likelihood, expected, rtol=1e-8)


@functools.cache
def autocovariances(ar, ma):
    """Solve γₖ − Σφⱼγₖ₋ⱼ = Σθⱼψⱼ₋ₖ, where ψₖ is a shock's effect k periods on."""
    theta, psi = [mpmath.mpf(x) for x in (1, *ma)], []
    for k in range(len(theta)):
        psi.append(theta[k] + sum(phi * psi[k - j] for j, phi in enumerate(ar[:k], 1)))
    left, right = mpmath.eye(N), mpmath.zeros(N, 1)
    for k in range(N):
        right[k] = sum(a * b for a, b in zip(theta[k:], psi))
        for j, phi in enumerate(ar, 1):
            left[k, abs(k - j)] -= phi
    return list(mpmath.lu_solve(left, right))


def dense(ar, ma, d, observed):
    """The Cholesky factor of the observed values' covariance, and its inverse times the columns.

    The first d values have a variance of 1e24, which stands for infinity.
    """
    with mpmath.workdps(50):
        gamma, covariance = autocovariances(ar, ma), np.zeros((N, N), object)
        covariance[d:, d:] = [[gamma[abs(i - j)] for j in range(N - d)] for i in range(N - d)]
        covariance[range(d), range(d)] = mpmath.mpf(10) ** 24
        for _ in range(d):
            covariance = covariance.cumsum(axis=0).cumsum(axis=1)
        factor = mpmath.cholesky(mpmath.matrix(covariance[np.ix_(observed, observed)].tolist()))
        white = []
        for i, t in enumerate(observed):
            known = sum(factor[i, j] * white[j] for j in range(i))
            white.append((COLUMNS[:, t].astype(object) - known) / factor[i, i])
        return np.array([factor[i, i] for i in range(len(white))], float), np.array(white, float)


@pytest.mark.parametrize(("d", "gaps"), GAPS)
@pytest.mark.parametrize(("ar", "ma"), MODELS)
def test_likelihood_and_predictions_equal_the_definition(ar, ma, d, gaps):
    observed, gaps = np.setdiff1d(range(N), gaps).astype(int), np.array(gaps, int)
    sd, white = (x[d:] for x in dense(ar, ma, d, observed))
    b = np.linalg.lstsq(white[:, :-1], white[:, -1], rcond=None)[0]
    e = white[:, -1] - white[:, :-1] @ b
    sigma = math.sqrt(np.mean(e**2))
    densities = np.exp(-((e / sigma) ** 2) / 2) / (math.sqrt(2 * math.pi) * sigma * sd)

    found = profile(process(ar, ma, d), COLUMNS, gaps)
    assert_close(found.log_likelihood, np.log(densities).sum(), rtol=1e-8)
    assert_close(found.b, b, rtol=1e-7)
    assert_close(found.sigma, sigma, rtol=1e-8)

    predicted, found_sd = (
        x[observed] for x in predict_in_turn(process(ar, ma, d), COLUMNS[0], gaps)
    )
    assert np.isinf(found_sd[:d]).all()
    assert_close(found_sd[d:], sd, rtol=1e-7)
    assert_close((COLUMNS[0, observed] - predicted)[d:], white[:, 0] * sd, rtol=1e-7)


def test_likelihood_at_rs_estimates_is_rs():
    for case in fixture("arima-simulated.json"):
        (p, d, q), b = case["order"], np.array(case["coefficients"])
        y = np.array(case["data"]["y"], float)
        x = [np.ones(len(y))] * (d == 0) + [case["data"].get("x")] * ("x" in case["data"])
        errors = y - b[p + q :] @ np.reshape(x, (-1, len(y)))
        observed = np.flatnonzero(~np.isnan(y))
        columns, gaps = on_timeline(errors[None, observed], observed)
        found = profile(process(b[:p], b[p : p + q], d), columns, gaps)
        assert_close(found.log_likelihood, case["log_likelihood"], rtol=0, atol=1e-4)


def test_the_search_can_evaluate_any_point():
    search = Search(COLUMNS, np.zeros(0, int), (1, 0, 1))
    at_limit = search.evaluate(np.array([25, 0.5])).log_likelihood
    assert_close(search.evaluate(np.array([1000, 0.5])).log_likelihood, at_limit - 975)
    with np.errstate(all="ignore"):  # θ² overflows
        search = Search(COLUMNS[:1], np.zeros(0, int), (0, 0, 1))
        assert search.evaluate(np.array([1e200])).log_likelihood == FAILED
    # Eight MA roots at 1 make Ω singular to working precision.
    search = Search(np.ones((1, 2000)), np.zeros(0, int), (0, 0, 8))
    assert search.evaluate(np.poly([1] * 8)[1:]).log_likelihood == FAILED
