"""Where to start the search for ARMA coefficients.

An AR root and an MA root that nearly cancel make a narrow bump or dip in the series' spectrum, at
the frequency given by their angle. Chance leaves bumps and dips in any data, and the likelihood has
a summit for each. To visit them all, many scouts climb at once on Whittle's approximation to the
likelihood, which only compares the model's spectrum with the data's and costs next to nothing.

A polynomial is held as (1, c₁, …, cₖ): c = −φ for the AR part and θ for the MA part. Its "roots"
here are those of zᵏ + c₁zᵏ⁻¹ + … + cₖ, which lie inside the unit circle for a stationary process.
A *point* is what arma.Process takes: the reach of each AR term, and then θ.
"""

import itertools

import numpy as np

from .arithmetic import Array

BANDS = 128  # of frequency, over which the data's spectrum is averaged
SCATTERED = 12  # scouts spread over all the coefficients
ANGLES = 12  # frequencies at which further scouts start with a bump, and with a dip
STRIDES = 25  # that each scout takes
ALIKE = 0.1  # scouts whose spectra are closer than this, in log-likelihood, found the same summit


def from_partials(partials: Array) -> Array:
    """The polynomial for each row of partial autocorrelations."""
    c = np.eye(1, partials.shape[1] + 1).repeat(len(partials), axis=0)
    for k, r in enumerate(partials.T, start=1):
        c[:, : k + 1] -= r[:, None] * c[:, k::-1]
    return c


def reach_of(c: Array) -> Array:
    """The way back, for one polynomial: the inverse tanh of each partial autocorrelation.

    >>> np.tanh(reach_of(np.array([1, -0.4, -0.2]))).round(10)
    array([0.5, 0.2])
    """
    partials = []
    while len(c) > 1:
        partials.append(r := min(max(-c[-1], -1 + 1e-9), 1 - 1e-9))
        c = (c + r * c[::-1])[:-1] / (1 - r * r)
    return np.arctanh(partials[::-1])


def roots_of(c: Array) -> Array:
    return np.linalg.eigvals(np.vstack([-c[1:], np.eye(len(c) - 1)])[:-1])


def with_roots(roots: Array) -> Array:
    c = np.ones(1)
    for root in roots:
        c = np.convolve(c, [1, -root])
    return c.real


def inside(c: Array, radius: float = 1.0) -> Array:
    """The polynomial with the same spectrum, up to scale, whose roots are in the unit circle.

    >>> inside(np.array([1, 4.0]))
    array([1.  , 0.25])
    """
    roots = roots_of(c)
    sizes = abs(roots)
    if (sizes <= radius).all():
        return c
    return with_roots(
        np.sign(sizes)
        * np.exp(1j * np.angle(roots))
        * np.minimum(sizes, 1 / sizes).clip(max=radius)
    )


def as_point(ar: Array, ma: Array, n: int) -> Array:
    """Just short of the unit circle, where symmetry makes the likelihood level in any case."""
    return np.concatenate([reach_of(inside(ar, 1 - 0.1 / n)), inside(ma, 1 - 0.5 / n)[1:]])


def starts(p: int, q: int) -> tuple[Array, Array]:
    """The AR and MA polynomials that the scouts set out from."""
    # Multiples of irrational numbers spread evenly, and are the same on every run.
    spacing = np.sqrt(np.arange(p + q) * 4 + 2)
    partials = 1.8 * ((0.5 + np.arange(SCATTERED)[:, None] * spacing) % 1) - 0.9
    partials /= np.sqrt(np.maximum(np.r_[:p, :q], 1))
    ars, mas = list(from_partials(partials[:, :p])), list(from_partials(partials[:, p:]))
    shapes = [np.array([1.0, sign]) for sign in (-1, 1)]
    shapes += [np.array([1, -2 * np.cos(np.pi * (k + 0.5) / ANGLES), 1]) for k in range(ANGLES)]
    for shape in shapes:
        for radii in ((0.8, 0.95), (0.95, 0.8)) if len(shape) <= min(p, q) + 1 else ():
            for polynomials, size, radius in zip((ars, mas), (p, q), radii):
                polynomials.append(np.zeros(size + 1))
                polynomials[-1][: len(shape)] = shape * radius ** np.arange(len(shape))
    return np.array(ars), np.array(mas)


def periodogram(series: Array, least: int) -> tuple[Array, Array]:
    """Frequencies between 0 and π, and the series' power at each."""
    # Fading the ends keeps the power of slow waves from leaking into the other frequencies.
    n = len(series)
    fade = np.sin(
        np.pi / 2 * np.minimum(10 * (0.5 + np.minimum(np.r_[:n], np.r_[:n][::-1])) / n, 1)
    )
    bands = max(min(BANDS, n), least)
    each = -(-n // bands)
    size = bands * each
    power = abs(np.fft.rfft(series * fade**2, 4 * size)[1::2]) ** 2
    return np.pi * (np.arange(bands) + 0.5) / bands, power.reshape(bands, each).mean(axis=1)


def explore(series: Array, p: int, q: int) -> list[Array]:
    """The distinct points at which the scouts end, the most promising first."""
    frequencies, power = periodogram(series, 4 * (p + q))
    lags = np.arange(max(p, q) + 1)
    waves = np.cos((lags[:, None] - lags)[..., None] * frequencies)

    def log_gain(c: Array) -> tuple[Array, Array]:
        """log |Σcₖe^(ikω)|² at each frequency ω, and its derivatives in c₁, c₂, …"""
        k = c.shape[1]
        halves = (c @ waves[:k, :k].reshape(k, -1)).reshape(len(c), k, -1)
        gain = abs(c[:, None] @ halves) + 1e-14
        return np.log(gain[:, 0]), halves[:, 1:] * (2 / gain)

    def survey(c: Array) -> list[Array]:
        """Each scout's misfit, its gradient and expected curvature, and the log of its spectrum."""
        (below, by_ar), (above, by_ma) = log_gain(c[:, : p + 1]), log_gain(c[:, p + 1 :])
        spectrum, slopes = above - below, np.concatenate([-by_ar, by_ma], axis=1)
        spectrum -= spectrum.mean(axis=1, keepdims=True)
        slopes -= slopes.mean(axis=2, keepdims=True)
        ratios = power * np.exp(-spectrum)
        variance = ratios.mean(axis=1)
        gradient = slopes @ (ratios / variance[:, None])[..., None]
        misfit = len(series) / 2 * np.log(variance)  # minus the log-likelihood
        return [c, misfit, gradient, slopes @ slopes.swapaxes(1, 2), spectrum]

    # Fisher's scoring, with Marquardt's caution: a scout that fails to gain shortens its stride.
    # It rests once it gains too little to matter, or to catch up with the leader.
    c, misfit, gradient, curvature, spectrum = found = survey(np.hstack(starts(p, q)))
    caution, free = np.full(len(c), 0.1 * len(power)), np.r_[1 : p + 1, p + 2 : p + q + 2]
    active, identity = np.arange(len(c)), np.eye(p + q)
    for _ in range(STRIDES):
        trial, damped = c[active], curvature[active] + caution[active, None, None] * identity
        trial[:, free] += np.linalg.solve(damped, gradient[active])[..., 0]
        tried = survey(trial)
        gain = misfit[active] - tried[1]
        better = gain > 0
        for old, new in zip(found, tried):
            old[active[better]] = new[better]
        caution[active] *= np.where(better, 1 / 4, 8)
        behind = misfit[active] - misfit.min()
        active = active[abs(gain) > 1e-3 + np.maximum(behind - 5, 0) / STRIDES]
        if not len(active):
            break

    distinct: list[int] = []
    for i in np.argsort(misfit):
        if (len(series) / 4 * ((spectrum[distinct] - spectrum[i]) ** 2).mean(axis=1) > ALIKE).all():
            distinct.append(i)
    return [as_point(c[i, : p + 1], c[i, p + 1 :], len(series)) for i in distinct]


def neighbours(point: Array, p: int, n: int) -> list[list[Array]]:
    """Starts for summits that Whittle's approximation misses. Try the best of each group.

    The exact likelihood draws MA roots to the unit circle, alone or with an AR root close by. It
    does so most at 1, where fitting a mean or a trend has emptied the slowest waves of their power.
    """
    ar, ma = from_partials(np.tanh(point[None, :p]))[0], np.array([1, *point[p:]])
    ar_roots, ma_roots = roots_of(ar), roots_of(ma)
    groups = [[np.full(len(point), 0.01)]]
    for root in ma_roots[ma_roots.imag >= 0]:
        pair = (ma_roots == root) | (ma_roots == root.conjugate())
        moved = np.where(pair, np.exp(1j * np.angle(ma_roots)), ma_roots)
        groups.append([as_point(ar, with_roots(moved), n)])
    if p and len(ma_roots):
        # Give up the two roots that come nearest to cancelling, for a new pair at 1 or at −1.
        i, j = divmod(abs(ar_roots[:, None] - ma_roots).argmin(), len(ma_roots))
        ar, ma = with_roots(np.delete(ar_roots, i)), with_roots(np.delete(ma_roots, j))
        dips, bumps = [(n / (n + 6), 1), (n / (n + 24), 1)], [(n / (n + 1), n / (n + 6))]
        for sign, sizes in itertools.product((1, -1), (dips, bumps)):
            pairs = [
                (np.convolve(ar, [1, -sign * a]), np.convolve(ma, [1, -sign * m])) for a, m in sizes
            ]
            groups.append([as_point(*pair, n) for pair in pairs])
    elif len(ma_roots):
        for sign in 1, -1:
            others = np.delete(ma_roots, abs(ma_roots - sign).argmin())
            groups.append([as_point(ar, with_roots(np.append(others, sign)), n)])
    return groups
