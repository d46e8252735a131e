"""The likelihood of arma.py in about n steps, with differencing and gaps as well.

The chapter whitens the errors u with their n × n covariance matrix. But take the AR terms to the
left, zₜ = uₜ − φ₁uₜ₋₁ − … − φₚuₜ₋ₚ, and two z's more than q periods apart have no shock in common.
Their covariance matrix σ²Ω is zero outside a narrow band. So is its Cholesky factor L, and the
white L⁻¹z takes a number of steps proportional to n.

Errors that wander with no level to return to may be ARMA after *differencing*, uₜ − uₜ₋₁, done d
times: ARIMA. Variances are in units of σ², and `columns[j]` is column j. A first reading can skip
`fill_gaps` and `predict_in_turn`, which serve only gaps and residuals.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from ..base.arithmetic import Array
from . import banded, bordered, levinson


class Process:
    """An ARIMA process, from a *point*: p numbers that stand for φ, and then θ.

    Most choices of φ make the errors explode. The others, the *stationary* ones, are just those for
    which the AR terms alone would give partial autocorrelations rₖ between −1 and 1. (With MA terms
    u has other ones.) A point holds atanh(rₖ), so that any numbers at all will do.

    >>> Process(np.arctanh([0.5, 0.2]), p=2, d=0).ar.round(10)
    array([0.4, 0.2])
    """

    def __init__(self, point: Array, p: int, d: int) -> None:
        self.p, self.d, self.q, self.ma = p, d, len(point) - p, point[p:]
        self.theta = np.array([1.0, *self.ma.tolist()])  # the newest shock has θ₀ = 1
        self.partials = np.tanh(point[:p])
        # Row k of `filters` takes from a value its best prediction from the k values before it,
        # were there no MA terms. The first p periods have too short a past for the last row, and
        # are predicted worse. Each value we lack multiplies the standard deviation of the miss by
        # 1/√(1 − r²) = cosh(atanh r). Dividing by that gives every miss the variance 1.
        self.filters = levinson.polynomials(self.partials)
        sd, self.log_scale = 1.0, 0.0
        for k in reversed(range(p)):
            sd *= math.cosh(point[k])
            self.filters[k] /= sd
            self.log_scale += math.log(sd)

    @functools.cached_property
    def filter_matrix(self) -> Array:
        """The first rows and columns of A, the matrix that applies the filters."""
        return banded.lower_triangle(self.filters, self.p + 2 * self.q)

    @property
    def ar(self) -> Array:
        return -self.filters[-1, 1:]

    def remove_ar(self, columns: Array) -> Array:
        """z: each column differenced and filtered. Differencing uses up the first d periods."""
        for _ in range(self.d):
            columns = columns[:, 1:] - columns[:, :-1]
        return self.filter(columns)

    def filter(self, u: Array) -> Array:
        """Au, for each column u that is already differenced."""
        p = self.p
        if not p:
            return u.copy()
        z = np.convolve(u.ravel(), self.filters[-1])[: u.size].reshape(u.shape)
        z[:, :p] = u[:, :p].dot(self.filter_matrix[:p, :p].T)
        return z

    def filter_weights(self, n: int) -> Array:
        """The same transformation as a table F: zₜ = Σⱼ F[t, j]·uₜ₊d₋ⱼ, for n values of z."""
        weights = np.zeros((self.p + 1, self.p + self.d + 1))
        weights[:, : self.p + 1] = self.filters
        for _ in range(self.d):
            weights = np.diff(weights, prepend=0)
        return weights.take(np.arange(n), axis=0, mode="clip")  # the last row serves from p on

    @functools.cached_property
    def from_shocks(self) -> tuple[Array, Array, Array]:
        """The matrices that build the first few values of three series from independent shocks.

        A⁻¹ makes a pure AR series, begun q periods early; the MA terms make that u; and A makes z.
        """
        p, q = self.p, self.q
        pure_ar = banded.invert_triangle(self.filter_matrix)
        u = banded.lower_triangle(self.theta[None], p + 2 * q)[q:].dot(pure_ar)
        return pure_ar, u, self.filter_matrix[: p + q, : p + q].dot(u)

    def covariances(self, n: int) -> Array:
        """The band of Ω: entry [t, j] is the covariance of zₜ with zₜ₊ⱼ."""
        p, q = self.p, self.q
        if not q:  # the z's are independent
            return np.ones((n, 1))
        # Values j periods apart share all but j of their shocks: the covariance is Σθₖθₖ₊ⱼ.
        row = np.zeros((1, max(p - 1, q) + 1))
        row[0, : q + 1] = np.correlate(self.theta, self.theta, "full")[q:]
        band = row.repeat(n, axis=0)
        if p:  # the first p values of z are special
            z = self.from_shocks[-1]
            for t, covariances in enumerate(z[:p].dot(z.T)):
                band[t, : p + q - t] = covariances[t : t + band.shape[1]]
        return band


def whiten(process: Process, columns: Array, gaps: Array) -> tuple[Array, float, Array]:
    """The whitened columns, the log of the factor by which whitening shrank volumes, and L.

    `gaps` lists the periods, from 0, that were not observed. Any finite numbers may stand there.
    """
    omega = process.covariances(columns.shape[1] - process.d)
    if len(gaps):
        columns, log_determinant = fill_gaps(process, columns, gaps, omega)
    elif not process.q:  # Ω and L are the identity
        return process.remove_ar(columns), process.log_scale, omega
    factor = banded.cholesky(omega)
    if not len(gaps):
        log_determinant = 2 * np.log(factor[:, 0]).sum()  # |Ω| = |L|², and L is triangular
    white = banded.solve_triangle(factor, process.remove_ar(columns))
    return white, process.log_scale + log_determinant / 2, factor


def fill_gaps(process: Process, columns: Array, gaps: Array, omega: Array) -> tuple[Array, float]:
    """Put the likeliest values in the gaps, and find what takes the place of log |Ω|.

    Closing a gap up would make neighbours of periods that are not. Instead, the density of what we
    saw is that of the whole series, integrated over what we did not. Adding g to the values in the
    gaps turns z into z + Gg, where G holds the filter's weights on those periods. The density is
    a bell in g, so its integral is its peak times its width, which goes as 1/√|G′Ω⁻¹G|.
    """
    # Finding the peak is a regression, with a dummy variable for each gap. Its normal equations,
    # G′Ω⁻¹(z + Gg) = 0, are not banded. But name λ = Ω⁻¹(z + Gg), and the pair
    #     Ωλ − Gg = z,    G′λ = 0
    # is, however many gaps there are. Its determinant is |Ω|·|G′Ω⁻¹G|: the very product we need.
    weights, z = process.filter_weights(len(omega)), process.remove_ar(columns)
    g, log_determinant = bordered.solve(omega, weights, gaps - process.d, z)
    filled = columns.copy()
    filled[:, gaps] += g
    # With differencing we take the first d observed values as given, as R does. If gaps lie among
    # them, they pin down the level, slope, … over a longer base, which changes the unit of volume.
    if gaps[0] < process.d:
        first = np.setdiff1d(np.arange(process.d + len(gaps)), gaps)[: process.d]
        pairs = [(i, j) for j in range(process.d) for i in range(j)]
        log_determinant -= 2 * sum(math.log((first[j] - first[i]) / (j - i)) for i, j in pairs)
    return filled, log_determinant


class Profile(NamedTuple):
    """The best that a regression can do, for given φ and θ."""

    log_likelihood: float
    process: Process
    b: Array
    sigma: float
    residuals: Array  # of the whitened regression
    factor: Array  # the band of L

    def estimates(self) -> Array:
        return np.concatenate([self.process.ar, self.process.ma, self.b])


def profile(process: Process, columns: Array, gaps: Array, b: Array | None = None) -> Profile:
    """arma.log_likelihood for the columns [X y]: at the best σ, and the best β unless b is given.

    The columns of X should be orthogonal, so that the normal equations lose no digits.
    """
    if b is not None:
        columns = columns[-1:] - b.dot(columns[:-1])  # only the errors need whitening
    white, log_shrinkage, factor = whiten(process, columns, gaps)
    X, e = white[:-1], white[-1]
    if b is None:
        b = banded.solve_small(X.dot(X.T), X.dot(e))
        e = e - b.dot(X)
    n = len(e) - len(gaps)
    variance = float(e.dot(e)) / n
    value = float(-n / 2 * (np.log(2 * math.pi * variance) + 1) - log_shrinkage)
    return Profile(value, process, b, sigma=variance**0.5, residuals=e, factor=factor)


def predict_in_turn(process: Process, u: Array, gaps: Array) -> tuple[Array, Array]:
    """Each uₜ's prediction from the values observed before it, and the miss's standard deviation.

    The first d observed values cannot be predicted at all: their standard deviation is infinite.
    """
    n, d = len(u), process.d
    omega, weights = process.covariances(n - d), process.filter_weights(n - d)
    z = process.remove_ar(u[None])
    # All that is new in zₜ is uₜ times its weight, so it is enough to predict z.
    if len(gaps):
        # Eliminating an unknown from a covariance matrix regresses the later values on it. So take
        # the equations of `fill_gaps` in order of time, each g as soon as its gap has passed. What
        # is left of zₜ when its turn comes is its miss, and the pivot is the miss's variance. (This
        # is Kalman's filter.) Gaps in the first d periods have no z, and wait for d observations.
        unknown = np.setdiff1d(np.arange(d + len(gaps)), gaps)[:d].max(initial=-1) + 1
        after = np.where(gaps < d, unknown, gaps + 1) - d
        miss, variance = bordered.eliminate(omega, weights, gaps - d, after, z[0])
        spread = np.sqrt(variance)
    else:
        factor, unknown = banded.cholesky(omega), d
        spread = factor[:, 0]
        miss = spread * banded.solve_triangle(factor, z)[0]
    predicted, sd = u.copy(), np.zeros(n)
    predicted[d:] -= miss / weights[:, 0]
    sd[d:] = spread / weights[:, 0]
    sd[:unknown] = math.inf
    return predicted, sd
