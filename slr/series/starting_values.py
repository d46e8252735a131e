"""Where to start the search for ARMA coefficients.

An AR root and an MA root that nearly cancel make a narrow bump or dip in the series' spectrum, at
the frequency given by their angle. Chance leaves bumps and dips in any data, and the likelihood has
a local maximum for each. To find them we maximise Whittle's approximation to the likelihood from
many starts at once. It only compares the model's spectrum with the data's, and costs very little.

A polynomial is held as (1, c₁, …, cₖ): c = −φ for the AR part and θ for the MA part. Its "roots"
here are those of zᵏ + c₁zᵏ⁻¹ + … + cₖ, which lie inside the unit circle for a stationary process.
A *point* is what likelihood.Process takes.
"""

import cmath
import functools
import itertools
import math
from typing import TypeAlias

import numpy as np

from ..base.arithmetic import Array, read_only
from .levinson import atanh_partials, polynomials

Roots: TypeAlias = list[complex]

BANDS = 128  # of frequency, over which the data's spectrum is averaged
SCATTERED = 12  # starts spread over all the coefficients
ANGLES = 12  # frequencies at which further starts have a bump, and a dip
PAIR_ANGLES = 24  # frequencies at which two real MA roots are tried as a complex pair
ITERATIONS = 25
ALIKE = 0.1  # spectra closer than this, in log-likelihood, belong to the same maximum
MOST_ESTIMATES = 10


def with_roots(roots: Roots, radius: float = 1.0) -> list[float]:
    """The polynomial with these roots, drawn in to `radius`.

    A root outside the unit circle is first replaced by its reciprocal, which changes the spectrum
    only by a constant factor.

    >>> with_roots([-4, 0.5])
    [1.0, -0.25, -0.125]
    """
    c: Roots = [1.0]
    for root in roots:
        size, angle = cmath.polar(root)
        moved = cmath.rect(min(size if size < 1 else 1 / size, radius), angle)
        c = [a - moved * b for a, b in zip([*c, 0], [0, *c])]
    return [a.real for a in c]


def as_point(ar: Roots, ma: Roots, n: int) -> Array:
    """Stay just short of the unit circle, where by symmetry a search would find no slope."""
    return np.array(atanh_partials(with_roots(ar, 1 - 0.1 / n)) + with_roots(ma, 1 - 0.5 / n)[1:])


@functools.cache
def whittle_starts(p: int, q: int) -> Array:
    """The AR and MA polynomials, side by side, from which `whittle_estimates` sets out."""
    # Multiples of irrational numbers spread evenly, and are the same on every run.
    spacing = np.sqrt(np.arange(p + q) * 4 + 2)
    partials = 1.8 * ((0.5 + np.arange(SCATTERED)[:, None] * spacing) % 1) - 0.9
    partials /= np.sqrt(np.maximum(np.r_[:p, :q], 1))
    rows = [[*polynomials(r[:p])[-1], *polynomials(r[p:])[-1]] for r in partials]
    shapes = [[1.0, -1.0], [1.0, 1.0]]
    shapes += [[1, -2 * math.cos(math.pi * (k + 0.5) / ANGLES), 1] for k in range(ANGLES)]

    def polynomial(shape: list[float], radius: float, order: int) -> list[float]:
        return [c * radius**k for k, c in enumerate(shape)] + [0] * (order + 1 - len(shape))

    for shape, (ar, ma) in itertools.product(shapes, [(0.8, 0.95), (0.95, 0.8)]):
        if len(shape) <= min(p, q) + 1:
            rows.append(polynomial(shape, ar, p) + polynomial(shape, ma, q))
    return read_only(np.array(rows))


def periodogram(series: Array, bands: int) -> tuple[Array, Array]:
    """The middles of equal bands of frequency between 0 and π, and the series' power in each."""
    # Tapering the ends keeps the power of slow waves from leaking into the other frequencies.
    n = len(series)
    from_end = n / 2 - abs(np.arange(n) + 0.5 - n / 2)
    tapered = series * np.sin(np.pi / 2 * np.minimum(10 * from_end / n, 1)) ** 2
    power = abs(np.fft.rfft(tapered, 4 * bands * math.ceil(n / bands))[1::2]) ** 2
    return np.pi * (np.arange(bands) + 0.5) / bands, power.reshape(bands, -1).mean(axis=1)


def whittle_estimates(series: Array, p: int, q: int) -> list[Array]:
    """The distinct maxima of Whittle's approximation, best first."""
    n, size = len(series), p + q + 2
    frequencies, power = periodogram(series, max(min(BANDS, n), 4 * (p + q)))
    average = np.full(len(power), 1 / len(power))
    # A polynomial's gain at the frequency ω is |Σcₖe^(ikω)|² = Σⱼₖcⱼcₖ·cos((j − k)ω), and the
    # spectrum is the MA gain over the AR gain.
    part, lags = np.repeat([0, 1], [p + 1, q + 1]), np.r_[: p + 1, : q + 1]
    waves = np.cos((lags[:, None] - lags)[..., None] * frequencies)
    waves = (waves * (part[:, None] == part)[..., None]).reshape(size, -1)
    members = np.eye(2)[:, part]
    free = np.diag((2 * part - 1) * np.sign(lags))  # the sign of each coefficient's effect, if any

    def evaluate(c: Array) -> tuple[Array, Array, Array]:
        """For each row: minus the log-likelihood, the log spectrum, and [curvature, gradient]."""
        halves = (c @ waves).reshape(len(c), size, -1)
        inverse_gains = 1 / (abs((c[:, None] * members) @ halves) + 1e-14)
        inverse_spectrum = inverse_gains[:, 1] / inverse_gains[:, 0]
        spectrum, ratios = -np.log(inverse_spectrum), power * inverse_spectrum
        level, variance = spectrum @ average, ratios @ average
        halves[:, : p + 1] *= inverse_gains[:, :1]
        halves[:, p + 1 :] *= inverse_gains[:, 1:]  # now half the slope of each log gain
        means = halves @ average
        curvature = halves @ halves.swapaxes(1, 2) / len(power) - means[..., None] * means[:, None]
        gradient = halves @ (ratios / (len(power) * variance[:, None]))[..., None]
        gradient[..., 0] -= means
        system = free @ np.concatenate([4 * curvature @ free, 2 * gradient], axis=2)
        return n / 2 * (np.log(variance) + level), spectrum - level[:, None], system

    # Fisher's scoring, with Marquardt's damping: a row that fails to gain takes a shorter step.
    # It stops once it gains too little to matter, or to come within 5 of the best.
    c = whittle_starts(p, q).copy()
    cost, spectrum, system = evaluate(c)
    damping, active, identity = np.full(len(c), 0.1), np.arange(len(c)), np.eye(size)
    for iteration in range(ITERATIONS):
        damped = system[active, :, :-1] + damping[active, None, None] * identity
        trial = c[active] + np.linalg.solve(damped, system[active, :, -1:])[..., 0]
        tried = evaluate(trial)
        gain = cost[active] - tried[0]
        moved = active[better := gain > 0]
        for old, new in zip((c, cost, spectrum, system), (trial, *tried)):
            old[moved] = new[better]
        damping[active] = np.maximum(damping[active] * np.where(better, 1 / 4, 8), 1e-6)
        shortfall = cost[active] - cost.min() - 5
        active = active[abs(gain) > np.maximum(shortfall / (ITERATIONS - iteration), 3e-3)]
        if not len(active):
            break

    distinct: list[int] = []
    waiting = np.argsort(cost)
    while len(waiting) and len(distinct) < MOST_ESTIMATES:
        distinct.append(waiting[0])
        waiting = waiting[n / 4 * (spectrum[waiting] - spectrum[waiting[0]]) ** 2 @ average > ALIKE]
    roots = [(np.roots(c[i, : p + 1]), np.roots(c[i, p + 1 :])) for i in distinct]
    return [as_point(ar.tolist(), ma.tolist(), n) for ar, ma in roots]


def roots_at(point: Array, p: int) -> tuple[Roots, Roots]:
    ar, ma = polynomials(np.tanh(point[:p]))[-1], [1, *point[p:]]
    return np.roots(ar).tolist(), np.roots(ma).tolist()


def drop_nearest(ar: Roots, ma: Roots) -> None:
    """Remove the AR root and the MA root that come nearest to cancelling."""
    old_ar, old_ma = min(itertools.product(ar, ma), key=lambda pair: abs(pair[0] - pair[1]))
    ar.remove(old_ar)
    ma.remove(old_ma)


def frequency_grid(point: Array, p: int, n: int) -> list[list[Array]]:
    """Groups of starts with a narrow dip or bump at each frequency, for short or gappy series."""
    if min(p, len(point) - p) < 2:
        return []
    ar, ma = roots_at(point, p)
    drop_nearest(ar, ma)
    drop_nearest(ar, ma)
    count = min(n, 64)

    def pair(width: float, angle: float) -> Roots:
        return [cmath.rect(count / (count + width), side) for side in (angle, -angle)]

    halves = np.array_split(np.pi * (np.arange(count) + 0.5) / count, 2)
    return [
        [as_point(ar + pair(ar_width, a), ma + pair(ma_width, a), n) for a in angles]
        for (ar_width, ma_width), angles in itertools.product([(5, 0), (0.5, 3)], halves)
    ]


def paired_starts(point: Array, p: int, n: int) -> list[list[Array]]:
    """For each two neighbouring real MA roots, starts that have a complex pair in their place.

    Real roots can empty the spectrum only at the frequencies 0 and π. To put the dip anywhere else
    they must first meet, and the likelihood may sag on the way. Whittle's approximation is no guide
    to a deep dip in a short series, or one with gaps: power leaks in from other frequencies.
    """
    ar, ma = roots_at(point, p)
    real: Roots = sorted((root for root in ma if root.imag == 0), key=lambda root: root.real)
    paired = [root for root in ma if root.imag != 0]
    circle = [cmath.rect(1, math.pi * (k + 0.5) / PAIR_ANGLES) for k in range(PAIR_ANGLES)]
    groups = []
    for i in range(len(real) - 1):
        others = paired + real[:i] + real[i + 2 :]
        groups.append([as_point(ar, [*others, z, z.conjugate()], n) for z in circle])
    return groups


def boundary_starts(point: Array, p: int, n: int) -> list[list[Array]]:
    """Starts for maxima that Whittle's approximation misses. Try the best of each group.

    The exact likelihood draws MA roots to the unit circle, alone or with an AR root close by. It
    does so most at 1, where fitting a mean or a trend has emptied the slowest waves of their power.
    """
    ar, ma = roots_at(point, p)
    groups = [[np.full(len(point), 0.01)]]
    for root in ma:
        others, angle = ma.copy(), cmath.phase(root)
        others.remove(root)
        if root.imag == 0:
            groups.append([as_point(ar, [*others, math.cos(angle)], n)])
        elif root.imag > 0:  # along the circle, maxima lie about 2π/n apart
            others.remove(root.conjugate())
            for turns in [0], range(1, 7), range(-6, 0):
                ends = [cmath.rect(1, angle + k * 2 / n) for k in turns]
                groups.append([as_point(ar, [*others, z, z.conjugate()], n) for z in ends])
    if ar and ma:
        drop_nearest(ar, ma)  # to make room for a new pair at 1 or at −1
        dips, bumps = [(n / (n + 6), 1.0), (n / (n + 24), 1.0)], [(n / (n + 1), n / (n + 6))]
        for sign, sizes in itertools.product((1, -1), (dips, bumps)):
            groups.append([as_point([*ar, sign * a], [*ma, sign * m], n) for a, m in sizes])
    elif ma:
        ma.sort(key=lambda root: root.real)
        groups += [[as_point(ar, [*ma[:-1], 1], n)], [as_point(ar, [-1, *ma[1:]], n)]]
    return groups


def inward_start(point: Array, p: int, n: int) -> Array:
    """The point with its MA roots drawn in, since a maximum on the circle can hide one inside."""
    ar, ma = roots_at(point, p)
    return as_point(ar, [0.8 * root for root in ma], n)
