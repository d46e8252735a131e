"""What the search must find, what it may skip, and what it shows while it works."""

import math
import re
import sys

import numpy as np
import pytest
from helpers import assert_close, fixture
from scipy.signal import lfilter

import slr
from slr import arma
from slr.base import progress
from slr.series import search, starting_values


def series(n, share_missing, ar=0.7):
    rng = np.random.default_rng(n)
    y = lfilter([1, 0.4], [1, -ar], rng.normal(size=n))
    return {"y": np.where(rng.random(n) < share_missing, np.nan, y)}


@pytest.mark.parametrize("case", fixture("arima-gaps.json"))
def test_never_below_r_on_series_with_gaps(case):
    fit = slr.arima("y ~ x", case["data"], case["order"])
    assert fit.converged and fit.log_likelihood > case["log_likelihood"] - 1e-3


@pytest.mark.parametrize("k", [0, 1])
def test_a_lower_maximum_on_the_boundary_does_not_hide_one_inside(k):
    case, data = fixture("arima-gaps.json")[k], fixture("ma2-with-gaps.json")[k]
    fit = slr.arima("y ~ x", data, (0, 0, 2))
    assert_close(fit.ma, case["coefficients"][:2], rtol=1e-3)
    assert not fit.on_boundary and not fit.notes


def test_pairing_two_real_roots_keeps_the_others():
    kept = [0.5j, -0.5j]
    point = np.array([0.3, *np.poly([-0.6, 0.2, 0.9, *kept])[1:]])
    groups = starting_values.paired_starts(point, 1, 10**9)
    for group, left in zip(groups, [0.9, -0.6], strict=True):
        for start in group:
            pair, remainder = np.polydiv([1, *start[1:]], np.poly([left, *kept]))
            assert_close([start[0], pair[2]], [0.3, 1], rtol=1e-8)
            assert abs(pair[1]) < 2 and abs(remainder).max() < 1e-8


def test_no_start_is_searched_twice(monkeypatch):
    starts, local_search = [], search.Search.local_search

    def record(self, point):
        starts.append(tuple(point.round(10)))
        local_search(self, point)

    monkeypatch.setattr(search.Search, "local_search", record)
    slr.arima("y ~ 1", series(80, 0), (0, 0, 2))
    assert len(starts) == len(set(starts)) > 2


@pytest.mark.parametrize("ar", [0.7, -0.3, -0.95])
def test_skipping_hopeless_starts_loses_nothing(monkeypatch, ar):
    data = series(700, 0.1, ar)
    fit = slr.arima("y ~ 1", data, (1, 0, 1))
    monkeypatch.setattr(search, "HOPELESS", math.inf)
    assert_close(fit.log_likelihood, slr.arima("y ~ 1", data, (1, 0, 1)).log_likelihood)


@pytest.mark.parametrize("order", [(1, 0, 1), (0, 0, 2), (0, 1, 1)])
def test_a_long_series_needs_the_inward_start_only_near_the_circle(monkeypatch, order):
    data = series(700, 0.1)
    fit = slr.arima("y ~ 1", data, order)
    monkeypatch.setattr(search, "NEAR_CIRCLE", 0)
    assert_close(fit.log_likelihood, slr.arima("y ~ 1", data, order).log_likelihood)


def test_coarser_steps_lose_nothing_on_a_very_long_level_ridge(monkeypatch):
    data = {"y": np.random.default_rng(0).normal(size=search.VERY_LONG)}
    fit = slr.arima("y ~ 1", data, (2, 0, 1))
    monkeypatch.setattr(search, "VERY_LONG", math.inf)
    finer = slr.arima("y ~ 1", data, (2, 0, 1))
    assert_close(fit.log_likelihood, finer.log_likelihood, rtol=0, atol=1e-5)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("p", [0, 1])
def test_no_value_of_a_lone_coefficient_beats_the_fit(p, seed):
    # With θ near −1, the likelihood often has one peak on the boundary and another inside it.
    y = lfilter([1, -0.7], [1], np.random.default_rng(seed).normal(size=20))
    fit = slr.arima("y ~ 1", {"y": y}, (p, 0, 1 - p))
    values = np.sin(np.linspace(-1.56, 1.56, 101))[:, None]
    best = max(arma.log_likelihood(np.ones((20, 1)), y, v[:p], v[p:]) for v in values)
    assert best - 1e-8 < fit.log_likelihood < best + 0.01


def test_a_terminal_sees_one_count_rise_through_the_whole_search(monkeypatch, capsys):
    seconds = iter(range(10**6))
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(seconds))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    slr.arima("y ~ 1", series(80, 0), (3, 0, 3))
    shown = [int(done) for done in re.findall(r"(\d+) of 100", capsys.readouterr().err)]
    assert len(shown) > 10 and shown == sorted(shown) and shown[-1] == 100
