"""Each family of starts, by the roots that it is meant to have."""

import numpy as np
import pytest
from helpers import assert_close
from scipy import optimize
from scipy.signal import freqz, lfilter

from slr.series import starting_values as starts

N = 100
AR_EDGE, MA_EDGE = 1 - 0.1 / N, 1 - 0.5 / N


def pair(size, angle):
    return [size * np.exp(1j * angle), size * np.exp(-1j * angle)]


def point_of(ar, ma):
    return starts.as_point(ar, ma, 10**12)


def polynomials_at(point, p):
    return [np.atleast_1d(np.poly(roots)) for roots in starts.roots_at(point, p)]


def assert_roots(point, ar, ma):
    for found, roots in zip(polynomials_at(point, len(ar)), (ar, ma), strict=True):
        assert_close(found, np.atleast_1d(np.poly(roots)).real, atol=1e-9)


def assert_groups(groups, expected):
    for group, wanted in zip(groups, expected, strict=True):
        for point, (ar, ma) in zip(group, wanted, strict=True):
            assert_roots(point, ar, ma)


def test_a_point_has_its_roots_just_inside_the_circle():
    assert_roots(starts.as_point([1, -2], [-1, 0.3, 4], N), [AR_EDGE, -0.5], [-MA_EDGE, 0.3, 0.25])
    assert_close(starts.as_point([0.5], [0.2], N), [np.arctanh(0.5), -0.2])


def test_the_scattered_starts_spread_evenly_and_stay_stationary():
    rows = starts.whittle_starts(4, 3)[: starts.SCATTERED]
    ar, ma = ([starts.atanh_partials(list(row)) for row in part] for part in np.split(rows, [5], 1))
    # Later partial autocorrelations keep nearer to 0, as those of real series do.
    shares = np.tanh(np.hstack([ar, ma])) * np.sqrt([1, 1, 2, 3, 1, 1, 2]) / 1.8 + 0.5
    assert_close(shares[0], [0.5] * 7)
    assert_close(np.diff(shares, axis=0) % 1, [np.sqrt([2, 6, 10, 14, 18, 22, 26]) % 1] * 11)
    assert ((shares >= 0) & (shares < 1)).all()


@pytest.mark.parametrize("p, q, count", [(3, 0, 0), (0, 2, 0), (1, 3, 2), (3, 2, 14)])
def test_the_other_starts_have_a_dip_and_a_bump_at_each_frequency(p, q, count):
    shapes = [[1], [-1], *(pair(1, np.pi * k / 24) for k in range(1, 24, 2))][:count]
    expected = [
        [*np.poly([a * z for z in roots] + [0] * (p - len(roots))).real]
        + [*np.poly([m * z for z in roots] + [0] * (q - len(roots))).real]
        for roots in shapes
        for a, m in [(0.8, 0.95), (0.95, 0.8)]
    ]
    found = starts.whittle_starts(p, q)[starts.SCATTERED :]
    assert_close(found, np.reshape(expected, (-1, p + q + 2)), atol=1e-12)


@pytest.mark.parametrize("n, bands", [(40, 40), (53, 8)])
def test_the_periodogram_is_the_mean_power_of_the_tapered_series_in_each_band(n, bands):
    series, t = np.random.default_rng(n).normal(size=n), np.arange(n)
    from_end = np.minimum(t + 0.5, n - t - 0.5) / n
    taper = np.where(from_end < 0.1, (1 - np.cos(10 * np.pi * from_end)) / 2, 1)
    each = -(-n // bands)
    angles = np.pi * (np.arange(bands * each) + 0.5) / (bands * each)
    power = abs(np.exp(1j * np.outer(angles, t)) @ (series * taper)) ** 2
    middles, found = starts.periodogram(series, bands)
    assert_close(middles, angles.reshape(bands, each).mean(axis=1))
    assert_close(found, power.reshape(bands, each).mean(axis=1))


def whittle(series, p, bands):
    """Minus Whittle's log-likelihood as a function of a point, and the shape of its spectrum."""
    frequencies, power = starts.periodogram(series, bands)

    def shape(point):
        ar, ma = polynomials_at(point, p)
        logs = 2 * np.log(abs(freqz(ma, ar, frequencies)[1]))
        return logs - logs.mean()

    return lambda point: len(series) / 2 * np.log(np.mean(power / np.exp(shape(point)))), shape


@pytest.mark.parametrize(
    "ar, ma, n",
    [([0.8], [], 60), ([], [-0.5], 300), ([0.8], [-0.4], 3000), (pair(0.9, 1), [0.5], 1000)],
)
def test_the_first_estimate_maximises_whittles_likelihood(ar, ma, n):
    polynomials = (np.atleast_1d(np.poly(roots)).real for roots in (ma, ar))
    series = lfilter(*polynomials, np.random.default_rng(n).normal(size=n))
    cost, _ = whittle(series, len(ar), min(n, starts.BANDS))
    first = starts.whittle_estimates(series, len(ar), len(ma))[0]
    assert abs(cost(first) - optimize.minimize(cost, point_of(ar, ma)).fun) < 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_the_estimates_are_distinct_and_best_first(seed):
    series = np.random.default_rng(seed).normal(size=2000)
    cost, shape = whittle(series, 3, starts.BANDS)
    found = starts.whittle_estimates(series, 3, 3)
    assert 5 < len(found) <= starts.MOST_ESTIMATES
    assert (np.diff([cost(point) for point in found]) > -0.05).all()
    shapes = np.array([shape(point) for point in found])
    distances = 2000 / 4 * ((shapes[:, None] - shapes) ** 2).mean(axis=2)
    assert np.count_nonzero(distances < starts.ALIKE) == len(found)


def test_a_model_with_one_peak_has_one_estimate():
    series = lfilter([1], [1, -0.5, 0.3], np.random.default_rng(0).normal(size=500))
    assert len(starts.whittle_estimates(series, 2, 0)) == 1


def test_the_grid_puts_a_dip_or_a_bump_in_place_of_the_roots_that_nearly_cancel():
    point = point_of([0.9, 0.3, -0.5], [0.35, -0.2, -0.55])
    halves = np.pi * (np.arange(64).reshape(2, 32) + 0.5) / 64
    expected = [
        [([0.9, *pair(ar, angle)], [-0.2, *pair(ma, angle)]) for angle in half]
        for ar, ma in [(64 / 69, MA_EDGE), (64 / 64.5, 64 / 67)]
        for half in halves
    ]
    assert_groups(starts.frequency_grid(point, 3, N), expected)
    assert [len(group) for group in starts.frequency_grid(np.full(4, 0.1), 2, 20)] == [10] * 4
    assert starts.frequency_grid(point[:4], 3, N) == starts.frequency_grid(point, 1, N) == []


def test_a_pair_of_real_roots_is_tried_all_round_the_circle():
    circle = [([0.3], pair(MA_EDGE, np.pi * k / 48)) for k in range(1, 48, 2)]
    assert_groups(starts.paired_starts(point_of([0.3], [0.5, -0.2]), 1, N), [circle])


def boundary(ar, ma):
    first, *groups = starts.boundary_starts(point_of(ar, ma), len(ar), N)
    assert_close(first, [[0.01] * len(ar + ma)])
    return groups


def test_without_ma_terms_there_is_no_boundary():
    assert boundary([0.5, 0.2], []) == []


def test_each_real_ma_root_goes_to_its_own_end_and_the_outermost_to_the_other():
    ends = [[0.2, -MA_EDGE], [MA_EDGE, -0.6], [MA_EDGE, -0.6], [0.2, -MA_EDGE]]
    assert_groups(boundary([], [-0.6, 0.2]), [[([], ma)] for ma in ends])
    found = boundary([], [0.1, 0.7, 0.4])[-2:]
    assert_groups(found, [[([], [0.1, 0.4, MA_EDGE])], [([], [0.4, 0.7, -MA_EDGE])]])


def test_a_complex_pair_goes_to_the_circle_and_along_it():
    turns = [0], [1, 2, 3, 4, 5, 6], [-6, -5, -4, -3, -2, -1]
    expected = [[([], [0.1, *pair(MA_EDGE, 1 + k / 50)]) for k in group] for group in turns]
    assert_groups(boundary([], [*pair(0.6, 1), 0.1])[:3], expected)


def test_the_roots_that_nearly_cancel_move_together_to_either_end():
    sizes = [(100 / 106, MA_EDGE), (100 / 124, MA_EDGE)], [(100 / 101, 100 / 106)]
    moved = [
        [([-0.7, sign * a], [sign * m]) for a, m in group] for sign in (1, -1) for group in sizes
    ]
    assert_groups(boundary([-0.7, 0.4], [0.5]), [[([-0.7, 0.4], [MA_EDGE])], *moved])


def test_the_inward_start_moves_only_the_ma_roots():
    point = starts.inward_start(point_of([0.5], pair(1, 2)), 1, N)
    assert_roots(point, [0.5], pair(0.8, 2))
