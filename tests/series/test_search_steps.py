"""Each step of the search alone, on likelihoods whose shape is known."""

import contextlib
import math
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import assert_close
from scipy.signal import lfilter

from slr import arma
from slr.series import search, starting_values
from slr.series.search import FAILED, MOST_ATANH, Search, derivatives, refine

NO_GAPS = np.zeros(0, int)


def search_of(n, order, ar=0.6, ma=0.4, gaps=NO_GAPS):
    y = lfilter([1, ma], [1, -ar], np.random.default_rng(n).normal(size=n))
    return Search(np.array([np.ones(n), y]), np.array(gaps, int), order)


def on_a_curve(height, n=100, order=(2, 0, 0)):
    """A search whose log-likelihood is `height`, and the local searches that it then asks for."""
    found, asked = search_of(n, order), []

    def evaluate(point, b=None):
        return SimpleNamespace(
            log_likelihood=height(point),
            b=np.zeros(0),
            estimates=lambda: 3 * point,
            residuals=np.zeros(1),
            sigma=1.0,
        )

    found.evaluate = evaluate
    found.local_search = lambda start, reach=None: asked.append((start[0], reach))
    return found, asked


def test_a_series_is_long_by_the_periods_that_count():
    assert search_of(502, (1, 1, 0), gaps=[7]).is_long
    assert not search_of(501, (1, 1, 0), gaps=[7]).is_long


def test_of_equal_maxima_the_first_is_kept():
    found = search_of(20, (1, 0, 0))
    for place, value in enumerate([-5, -3, -3 + 1e-7, -4]):
        found.keep(np.array([place]), value)
    assert (found.best_point, found.best_value, len(found.maxima)) == ([1], -3, 4)
    found.keep(np.array([9]), -3 + 1e-5)
    assert found.best_point == [9]


def test_a_penalty_turns_the_search_back_from_far_beyond_a_unit_root():
    found, b = search_of(50, (1, 0, 1)), np.array([2.0])
    for sign in 1, -1:
        edge, beyond = (np.array([sign * (MOST_ATANH + k), 0.3]) for k in (0, 0.5))
        for given in None, b:
            at_edge, past = (found.evaluate(x, given).log_likelihood for x in (edge, beyond))
            assert_close(at_edge - past, 0.5)


@pytest.mark.parametrize("theta", [math.nan, 1e200])
def test_arithmetic_that_breaks_down_is_a_very_low_likelihood(theta):
    found, b = search_of(50, (1, 1, 1)), np.array([2.0])
    with np.errstate(all="ignore"):
        failed = found.evaluate(np.array([0.3, theta]), b)
    assert failed.log_likelihood == FAILED
    assert_close(failed.residuals, np.diff(found.columns[-1]))
    assert failed.b == b


@pytest.mark.parametrize("ma, inside", [([2], [0.5]), ([-1.25], [-0.8]), ([0, 4], [0, 0.25])])
def test_ma_roots_are_turned_inside_the_circle(ma, inside):
    found = search_of(50, (2, 0, len(ma)))
    assert_close(
        found.invertible(np.array([30, -30, *ma])), [MOST_ATANH, -MOST_ATANH, *inside], atol=1e-15
    )


@pytest.mark.parametrize("order, gaps", [((1, 0, 1), []), ((2, 0, 1), []), ((2, 0, 1), [5, 40])])
def test_the_axes_are_about_one_standard_error_long(order, gaps):
    found = search_of(3000, order, gaps=gaps)
    point = np.array([0.7, 0, 0.4] if order[0] == 2 else [0.7, 0.4])
    here, axes, gradient = found.precondition(point)

    def height(move):
        return found.evaluate(point + move @ axes).log_likelihood

    assert_close(arma.curvatures(height, len(point)), np.eye(len(point)), atol=0.15)
    slopes = [(height(step) - height(-step)) / 2e-4 for step in 1e-4 * np.eye(len(point))]
    assert_close(gradient, slopes, atol=1e-4)
    assert_close(found.slopes(point, here, axes), slopes, atol=1e-4)


def test_no_axis_is_longer_than_one_where_the_likelihood_is_level():
    _, axes, _ = search_of(3000, (1, 0, 1)).precondition(np.array([np.arctanh(0.5), -0.5]))
    assert_close(np.linalg.norm(axes, axis=1).max(), 1, 1e-3)


def test_the_exact_gradient_serves_only_ordinary_points_of_three_coordinates(monkeypatch):
    def is_exact(point, failed=False):
        found, point = search_of(50, (1, 0, len(point) - 1)), np.array(point)
        here = found.evaluate(point)
        here = here._replace(log_likelihood=FAILED) if failed else here
        return not found.slopes(point, here, np.eye(len(point))).any()

    monkeypatch.setattr(search, "exact_gradient", lambda here, _: np.zeros(here.process.q + 1))
    assert is_exact([13, 0.1, 0.1])
    assert not (is_exact([0.1, 0.1]) or is_exact([-14, 0.1, 0.1]) or is_exact([0.1] * 3, True))


def test_differences_are_exact_on_a_parabola():
    curvature, slope = np.array([[2.0, 1, 0], [1, 3, -1], [0, -1, 4]]), np.array([1.0, -2, 3])
    found, _ = on_a_curve(lambda x: 7 + slope @ x - x @ curvature @ x / 2)
    point, axes = np.zeros(3), np.array([[1.0, 0, 1], [0, 2, 0], [1, 1, -1]])
    measured = derivatives(found, point, found.evaluate(point), axes)
    for values, expected in zip(measured, [axes @ slope, axes @ curvature @ axes.T, 3 * axes]):
        assert_close(values, expected, atol=1e-7)


@pytest.mark.parametrize(
    "n, shortfall, is_searched", [(400, 1000, True), (601, 119, True), (601, 120, False)]
)
def test_only_a_long_series_has_hopeless_starts(n, shortfall, is_searched):
    found, asked = on_a_curve(lambda x: x[0], n, (2, 1, 0))
    found.keep(np.array([50.0, 0]), 50)
    worse, better = (np.array([50.0 - shortfall - k, 0]) for k in (1, 0))
    found.try_start([worse, better, worse], trusted=False)
    assert asked == [(50 - shortfall, None)] * is_searched


@pytest.mark.parametrize(
    "start, halfway, is_searched",
    [(7, 8.4, True), (7, 8.5, False), (7, 9, False), (6.1, 0, True), (6, 0, False)],
)
def test_a_trusted_start_is_searched_if_it_is_close_and_beyond_a_dip(start, halfway, is_searched):
    found, asked = on_a_curve(lambda x: {2: 10, 4: halfway, 6: start}[x[0]])
    found.keep(np.array([2.0, 0]), 10)
    found.try_start([np.array([6.0, 0])], trusted=True)
    assert asked == [(6, 5.0)] * is_searched


def test_starts_that_differ_in_any_coordinate_are_both_searched():
    found, asked = on_a_curve(lambda x: 0)
    for second in 0, 0.01, 0, 1e-13:
        found.try_start([np.array([1.0, second])], trusted=False)
    assert len(asked) == 2


def test_a_local_search_goes_on_while_it_is_stale_and_gains():
    def runs(*results):
        found, left, asked = search_of(20, (1, 0, 0)), list(results), []

        def minimize(point, reach, tolerance):
            asked.append((point[0], reach, tolerance))
            value, restart = left.pop(0)
            return value, point + 1, restart

        found.minimize = minimize
        found.local_search(np.zeros(1))
        assert not left and (found.best_value, found.best_point) == (results[-1][0], len(results))
        return asked

    assert runs((-9, True), (-8.9, True), (-8, False))[:2] == [(0, 30, 2e-3), (1, 30, 1e-4)]
    assert len(runs((-9, True), (-9 + 1e-6, True))) == 2


def test_one_run_climbs_to_the_peak_unless_it_is_known_or_out_of_reach():
    found, start = search_of(300, (1, 0, 1)), np.array([0.4, 0.2])
    chapter = arma.regress(found.columns[:1].T, found.columns[1], 1, 1)
    value, peak, restart = found.minimize(start, 30, 1e-4)
    assert_close(value, chapter.log_likelihood, atol=1e-7, rtol=0)
    assert_close(peak, [*np.arctanh(chapter.ar), *chapter.ma], atol=1e-4)
    assert not restart
    for place, best, reach in (peak, value, 1e9), (-peak, value + 1000, 30):
        found = search_of(300, (1, 0, 1))
        found.keep(place, best)
        stopped, _, restart = found.minimize(start, reach, 1e-4)
        assert stopped < value - 1e-6 and not restart
    for place, best in (peak, value - 500), (peak + [0, 1], value + 1e-9):
        found = search_of(300, (1, 0, 1))
        found.keep(place, best)
        assert_close(found.minimize(start, 1e9, 1e-4)[0], value, atol=1e-7, rtol=0)


def test_a_run_is_abandoned_at_a_known_peak_or_where_its_slope_is_too_gentle():
    start = np.array([0.3, 0.1])
    value, peak, _ = search_of(300, (1, 0, 1)).minimize(start, 30, 1e-4)

    def is_abandoned(places, best, reach):
        found = search_of(300, (1, 0, 1))
        for place in places:
            found.keep(place, best)
        stopped, _, restart = found.minimize(start, reach, 1e-4)
        assert not restart
        return stopped < value - 1e-7

    assert is_abandoned([peak + 1, peak], value, math.inf)
    assert is_abandoned([peak + 1], value + 0.5, 3)
    assert not is_abandoned([peak + 1], value + 0.5, math.inf)


@pytest.mark.parametrize("n", [3000, search.VERY_LONG])
def test_one_run_comes_within_a_hundredth_of_a_standard_error(n):
    found = search_of(n, (1, 0, 1))
    _, end, _ = found.minimize(np.array([0.2, 0.1]), 30, 1e-4)
    assert abs(found.precondition(end)[2]).max() < 0.01


@pytest.mark.parametrize("d", [0, 2])
@pytest.mark.parametrize("n", [80, 600])
def test_whittle_sees_the_differenced_errors_and_the_shares_add_up(n, d, monkeypatch):
    found, seen, shares = search_of(n, (2, d, 2)), [], []
    found.columns[0] = np.cos(np.arange(n))  # a constant would be differenced away
    estimates = starting_values.whittle_estimates

    @contextlib.contextmanager
    def progress(label, total):
        assert (label, total) == ("Percent of the search done", 100)
        yield shares.append

    def record(series, p, q):
        seen.append(series)
        return estimates(series, p, q) * 2

    monkeypatch.setattr(search, "progress", progress)
    monkeypatch.setattr(starting_values, "whittle_estimates", record)
    found.try_start = lambda *_: None
    found.run()
    assert_close(seen, [np.diff(found.columns[-1], d)])
    assert sum(shares) in (85, 100) and all(type(share) is int for share in shares)


@pytest.mark.parametrize("p, q, last", [(1, 0, math.atanh(1 - 0.5 / 100)), (0, 1, 1)])
def test_the_scan_is_symmetric_and_ends_at_the_boundary(p, q, last):
    tried = []
    found, _ = on_a_curve(lambda x: tried.append(x[0]) or -abs(abs(x[0]) - 1.002), order=(p, 0, q))
    found.scan()
    row = tried[: search.SCANNED]
    assert_close([*row, last], [*-np.array(row[::-1]), row[-1]], atol=1e-15)
    # θ = 1.002 has the likelihood of its reciprocal, and lies within the mirrored bound.
    assert_close(abs(found.best_point), [1 / 1.002 if q else 1.002], atol=7e-4)
    assert not q or max(map(abs, tried)) < 1 / row[-2]


def test_a_run_that_goes_far_asks_for_new_axes():
    _, end, restart = search_of(300, (1, 0, 0)).minimize(np.array([-3.0]), 30, 1e-4)
    assert restart
    assert_close(end, [-3 + search.TRUST_RADIUS])


@pytest.mark.parametrize(
    "n, gaps, order, theta, first_shortfall, tried",
    [
        (600, [], (2, 0, 2), 0.9, 0.9, "others boundary"),
        (600, [], (2, 0, 2), 0.9, 1, "others boundary grid pairs"),
        (400, [], (2, 0, 2), 0.9, 0, "others boundary grid pairs"),
        (600, [9], (2, 0, 2), 0.6, 0, "others boundary grid pairs"),
        (600, [9], (2, 0, 2), 0.8, 0, "others boundary grid pairs inward"),
        (400, [9], (2, 0, 2), 0.1, 0, "others boundary grid pairs inward"),
        (600, [], (0, 0, 1), 0.9, 0, "others boundary"),
    ],
)
def test_whittle_is_trusted_on_a_long_whole_series_where_it_came_close(
    n, gaps, order, theta, first_shortfall, tried, monkeypatch
):
    found, calls = search_of(n, order, gaps=gaps), []
    point = np.array([0.5, 0, theta, 0] if order[0] else [theta])
    value = found.evaluate(point).log_likelihood
    for name, result in {
        "whittle_estimates": [point, "others"],
        "boundary_starts": [["boundary"]],
        "frequency_grid": [["grid"]],
        "paired_starts": [["pairs"]],
        "inward_start": "inward",
    }.items():
        monkeypatch.setattr(starting_values, name, lambda *_, result=result: result)
    found.local_search = lambda start: found.keep(start, value + first_shortfall * (1 + 1e-9))
    found.try_start = lambda group, trusted: calls.append((*group, trusted))
    found.run()
    assert calls == [(name, "grid" not in tried) for name in tried.split()]


@pytest.mark.parametrize("p, q, peaks", [(1, 0, [-1, 2]), (0, 1, [-0.6, 0.95])])
@pytest.mark.parametrize("fall, count", [(15, 2), (40, 1)])
def test_the_scan_closes_in_on_each_peak_that_is_not_hopeless(p, q, peaks, fall, count):
    def height(x):
        return 50 - min(20 * (x[0] - peaks[0]) ** 2, fall + 90 * (x[0] - peaks[1]) ** 2)

    found, _ = on_a_curve(height, order=(p, 0, q))
    found.scan()
    assert_close(found.maxima.ravel(), peaks[:count], atol=2e-3)


def test_the_scan_reaches_a_peak_beyond_its_last_value():
    found, _ = on_a_curve(lambda x: -abs(abs(x[0]) - 9), order=(1, 0, 0))
    found.scan()
    assert_close(sorted(found.maxima.ravel()), [-9, 9], atol=2e-3)


def refined(height, start):
    found, _ = on_a_curve(height)
    found.best_point = np.array(start, float)
    return refine(found)


@pytest.mark.parametrize("sharpness", [0.01, 1, 9, 1e6])
def test_newtons_method_finds_the_peak_and_its_width(sharpness):
    start = [1 - min(0.5, 2 / sharpness**0.5), 2]
    found = refined(lambda x: -sharpness * (x[0] - 1) ** 2 / 2 - np.cosh(x[1]), start)
    assert found.converged and not found.flat
    assert_close(found.profile.estimates(), [3, 0], atol=1e-4)
    assert_close(found.cov_root.T @ found.cov_root, [[9 / sharpness, 0], [0, 9]], 1e-3, 1e-4)


def test_newtons_method_shortens_a_step_that_overshoots():
    found = refined(lambda x: -np.hypot(0.05, x[0]) - x[1] ** 2, [0.2, 0])
    assert found.converged
    assert_close(found.profile.estimates(), [0, 0], atol=1e-3)


def test_a_level_direction_has_no_standard_error():
    found = refined(lambda x: -(x[0] ** 2) / 2 - 1e-5 * x[1] ** 2, [1, 0])
    assert found.converged and found.flat
    assert_close(abs(found.cov_root), [[3, 0]], 1e-6, 1e-6)


@pytest.mark.parametrize(
    "height, start, converged",
    [
        (lambda x: x[0] ** 2 / 10 - x[1] ** 2, [0, 0], False),  # a saddle
        (lambda x: x[0] / 100 - x[1] ** 2, [-13, 0], False),  # a slope that goes on
        (lambda x: FAILED * (x[0] > 0), [0, 0], False),  # the arithmetic's edge
        (lambda x: -((x[0] + 15) ** 2) - x[1] ** 2, [-15, 0], True),  # a unit root
    ],
)
def test_what_is_no_peak_is_not_called_one(height, start, converged):
    found = refined(height, start)
    assert found.flat and found.converged == converged and len(found.cov_root) < 2
    assert start != [-15, 0] or not len(found.cov_root)
