"""CHAPTER 4: errors with a memory. Regression with ARMA errors, by maximum likelihood.

In data taken over time, a warm month tends to follow a warm month. Then n points hold less news
than n independent ones, and the standard errors of chapter 3 can be several times too small. So we
keep y = Xβ + u, with a row for each period t in order, and give the errors u a model of their own.

ON PAPER. In the simplest, AR(1), each error keeps a share φ of the last: uₜ = φuₜ₋₁ + εₜ. The
*shocks* ε are normal with standard deviation σ, and independent of all that came before. If we knew
φ, then uₜ − φuₜ₋₁ would give them back. The first period has none before it. But if |φ| < 1, the
errors settle to one variance v, with v = φ²v + σ², so multiplying by √(1 − φ²) brings it to σ² too.
Do the same to y and to X, and the errors are independent, or *white*. Try φ = 0.6 on four values,
with only a mean to fit:

    y   X │ white y             white X         │ e = white y − 4 × white X
    5   1 │ 0.8 × 5     = 4     0.8 × 1 = 0.8   │   0.8
    5   1 │ 5 − 0.6 × 5 = 2     1 − 0.6 = 0.4   │   0.4         b = 4.48/1.12 = 4, by least squares
    3   1 │ 3 − 0.6 × 5 = 0     1 − 0.6 = 0.4   │  −1.6         SSE = 3.52, so σ² = 3.52/4 = 0.88
    3   1 │ 3 − 0.6 × 3 = 1.2   1 − 0.6 = 0.4   │  −0.4

Was 0.6 a good try? Ask how probable it makes the data. Their density, seen as a function of the
values tried, is the *likelihood*. By chapter 3, its log for the white values is −2·[log(2π × 0.88)
+ 1] = −5.420. Taking off 0.6 of the last y only slides each value along, which changes no density.
But we squeezed the first y by 0.8, so for y itself the log gains log 0.8 = −0.223, giving −5.643.

>>> ones, y, no_theta = np.ones((4, 1)), np.array([5, 5, 3, 3]), np.array([])
>>> [round(log_likelihood(ones, y, np.array([phi]), no_theta), 3) for phi in (0, 0.3, 0.6, 0.9)]
[-5.676, -5.501, -5.643, -6.414]

No formula gives the best φ, so we search. If we kept 0.6, what would come next? The last error was
3 − 4 = −1, and 0.6 of it remains. So the forecast is 3.4, give or take the one shock to come.

IN GENERAL, an ARMA(p, q) model has more terms, and the same three steps: whiten, fit and search.

    uₜ = φ₁uₜ₋₁ + … + φₚuₜ₋ₚ  +  εₜ + θ₁εₜ₋₁ + … + θ_q εₜ₋q.

The p autoregressive (AR) terms carry earlier errors forward, and the q moving-average (MA) terms
echo earlier shocks. (Here p counts AR terms, and no longer the columns of X.)

>>> y = [3, 4, 6, 7, 6, 5, 3, 2, 2, 4, 5, 7]
>>> fit = regress(np.ones((12, 1)), y, p=1, q=0)
>>> fit.ar.round(2), fit.coefficients.round(2), fit.std_errors.round(2)
(array([0.67]), array([4.63]), array([0.99]))

Chapter 3, which takes the errors as independent, gives that mean a standard error of only 0.51.

THE COST. Every trial factors an n × n matrix, in about n³/3 steps, and a search takes hundreds of
trials. The search also climbs from a single start, and a likelihood with both AR and MA terms can
have several peaks. slr.arima (in series/) needs only about n steps a trial, and tries many starts.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.linalg import cholesky, inv
from numpy.typing import ArrayLike
from scipy import linalg, optimize

from .least_squares import checked, normal_equations
from .simple import Array, InputError, numbers

LONGEST = 1000  # periods


def autocovariances(phi: Array, theta: Array, n: int) -> Array:
    """γₖ, the covariance of two errors k = 0, 1, …, n − 1 periods apart, in units of σ².

    >>> autocovariances(np.array([0.5]), np.array([]), n=3).round(4)   # AR(1): φᵏ/(1 − φ²)
    array([1.3333, 0.6667, 0.3333])
    """
    if not dies_away(phi):
        raise InputError("With this φ the errors never die away, so they have no fixed variance.")
    p, q, theta = len(phi), len(theta), np.append(1.0, theta)  # the newest shock has θ₀ = 1

    # ψₖ is how much of a shock is in the error k periods later: its echo θₖ, plus what the AR terms
    # carry forward. It is also the covariance of that error with the shock, in units of σ².
    psi = theta.copy()
    for k in range(1, q + 1):
        psi[k] += sum(phi[j - 1] * psi[k - j] for j in range(1, min(p, k) + 1))

    # Take the covariance of both sides of the model with uₜ₋ₖ. For every k that gives an equation,
    #     γₖ − φ₁γₖ₋₁ − … − φₚγₖ₋ₚ = θₖψ₀ + θₖ₊₁ψ₁ + …,
    # in which γ₋ⱼ is γⱼ, since covariance has no direction. The first p + 1 of them hold only the
    # unknowns γ₀, …, γₚ, so we solve those together. Each later one then gives the next γ.
    gamma = np.zeros(n + p + q + 1)
    gamma[: q + 1] = [theta[k:] @ psi[: q + 1 - k] for k in range(q + 1)]  # the right-hand sides
    left = np.eye(p + 1)
    for k, j in itertools.product(range(p + 1), range(1, p + 1)):
        left[k, abs(k - j)] -= phi[j - 1]
    gamma[: p + 1] = np.linalg.solve(left, gamma[: p + 1])
    for k in range(p + 1, n):
        gamma[k] += phi @ gamma[k - p : k][::-1]
    return gamma[:n]


def whiten(X: Array, y: Array, phi: Array, theta: Array) -> tuple[Array, Array, float]:
    """X and y, transformed so that the errors are independent, and the log of |L| below."""
    # The n errors have the covariance matrix σ²Ω, whose entry (s, t) is γ at the lag |s − t|.
    omega = linalg.toeplitz(autocovariances(phi, theta, len(y)))
    # Cholesky's method finds the L, zero above its diagonal, for which LL′ = Ω. If ε is independent
    # "white" noise, then Lε has the covariance σ²LL′, as Aε had σ²AA′ in chapter 3. So L⁻¹ turns
    # our errors into white noise, and L⁻¹y = (L⁻¹X)β + L⁻¹u is an ordinary regression.
    L = cholesky(omega)
    white = linalg.solve_triangular(L, np.column_stack([X, y]), lower=True)
    # (Normal variables with no covariance are independent, which we take on trust.) For AR(1), L⁻¹
    # does just what we did on paper. With MA terms it gives not quite the shocks, but how far each
    # error misses its forecast from the earlier ones, scaled to the variance σ².
    # The determinant |L|, here the product of the diagonal, is how much L stretches volumes, as
    # the 0.8 squeezed them on paper.
    return white[:, :-1], white[:, -1], float(np.log(np.diag(L)).sum())


def log_likelihood(X: Array, y: Array, phi: Array, theta: Array, b: Array | None = None) -> float:
    """The log of the probability density of y, at the best σ, and the best β unless b is given."""
    if not dies_away(phi):  # such errors grow without limit, and have no covariance matrix
        return -math.inf
    X, y, log_stretch = whiten(X, y, phi, theta)
    e = y - X @ (normal_equations(X, y) if b is None else b)
    # As in chapter 3, the density of the white errors is largest at the least-squares b and at
    # σ² = SSE/n, so neither needs a search: they are "profiled out".
    n = len(y)
    white_density = -n / 2 * (math.log(2 * math.pi * (e @ e) / n) + 1)
    # L spreads the same probability over a larger volume, so the density of y itself is lower.
    return white_density - log_stretch


def dies_away(phi: Array) -> bool:
    """Whether uₜ = φ₁uₜ₋₁ + … + φₚuₜ₋ₚ decays."""
    # uₜ = rᵗ is a solution if rᵖ − φ₁rᵖ⁻¹ − … − φₚ = 0, so every such root needs |r| < 1. We take
    # on trust that all solutions are built from these, where r may be a complex number.
    return bool(np.all(abs(np.roots(np.append(1, -phi))) < 1))


def regress(X: ArrayLike, y: ArrayLike, p: int, q: int) -> "ArmaRegression":
    """Fit y = Xβ + u with ARMA(p, q) errors. X includes the column of ones."""
    X, y = checked(X, y)
    n, k = X.shape
    are_counts = all(isinstance(order, int | np.integer) and order >= 0 for order in (p, q))
    if not (n <= LONGEST and are_counts and p + q + k < n):
        raise InputError(
            f"This chapter takes at most {LONGEST:,} periods, whole p and q from 0, and fewer "
            f"coefficients than periods. Here n = {n:,}. slr.arima fits long series."
        )

    # THE SEARCH. scipy minimises, so we hand it minus the log-likelihood. Two choices of θ can give
    # the same correlations, as θ₁ = 2 and ½ do. By custom we keep the one whose shocks can be
    # worked back from the errors, which takes an AR recursion on −θ.
    def cost(trial: Array) -> float:
        phi, theta = trial[:p], trial[p:]
        return -log_likelihood(X, y, phi, theta) if dies_away(-theta) else math.inf

    best = np.zeros(p + q)  # the start: independent errors
    if p + q:
        # Nelder and Mead's method rolls a few trial points downhill, and needs no derivatives.
        first_trials = np.vstack([best, 0.3 * np.eye(p + q)])
        options = {"initial_simplex": first_trials, "xatol": 1e-6, "maxiter": 1000 * (p + q)}
        search = optimize.minimize(cost, best, method="Nelder-Mead", options=options)  # type: ignore[call-overload]
        if not search.success:
            raise InputError("The search found no peak. Try fewer terms, or slr.arima.")
        best = search.x
    phi, theta = best[:p], best[p:]

    # THE REGRESSION, on the data as the best φ and θ whiten them.
    white_X, white_y, _ = whiten(X, y, phi, theta)
    b = normal_equations(white_X, white_y)
    sigma = math.sqrt(np.mean((white_y - white_X @ b) ** 2))

    # THE STANDARD ERRORS. Near its peak a log-likelihood is a parabola, −½·c·(distance)², as is the
    # log of a normal density with variance 1/c. So the sharper the peak, the surer the estimate,
    # and with many estimates their covariance matrix is the inverse of the table of curvatures.
    # That holds for long series, and we take it on trust. We measure the curvatures along axes
    # about one standard error long, so that the data's units don't matter.
    axes = linalg.block_diag(
        np.eye(p + q) / math.sqrt(n), sigma * cholesky(inv(white_X.T @ white_X))
    )

    def height(move: Array) -> float:
        trial = np.concatenate([best, b]) + axes @ move
        return log_likelihood(X, y, trial[:p], trial[p : p + q], trial[p + q :])

    sharpness = curvatures(height, len(axes))
    if not (np.isfinite(sharpness).all() and np.linalg.eigvalsh(sharpness).min() > 0):
        raise InputError("The search ended on a ridge or an edge, not a peak. Try slr.arima.")
    se = np.sqrt(np.diag(axes @ inv(sharpness) @ axes.T))

    return ArmaRegression(
        ar=phi, ma=theta, coefficients=b, sigma=sigma, errors=y - X @ b,
        arma_std_errors=se[: p + q], std_errors=se[p + q :],
        log_likelihood=log_likelihood(X, y, phi, theta),
    )  # fmt: skip


def curvatures(f: Callable[[Array], float], size: int, h: float = 0.002) -> Array:
    """Minus the second derivatives of f at zero, from its values a small step h to either side."""
    steps = h * np.eye(size)
    changes = [[f(a + b) - f(a - b) - f(b - a) + f(-a - b) for a in steps] for b in steps]
    return np.array(np.divide(changes, -((2 * h) ** 2)))


@dataclass(frozen=True, eq=False)
class ArmaRegression:
    """The results of `regress`."""

    ar: Array  # φ
    ma: Array  # θ
    coefficients: Array  # b
    sigma: float  # of the shocks
    errors: Array  # u = y − Xb
    arma_std_errors: Array  # of φ and θ
    std_errors: Array  # of b
    log_likelihood: float

    @property
    def aic(self) -> float:
        """As in chapter 3, each parameter costs 2: the φ, the θ, the b and σ."""
        return -2 * self.log_likelihood + 2 * (len(self.arma_std_errors) + len(self.std_errors) + 1)

    def forecast(self, new_X: ArrayLike) -> tuple[Array, Array]:
        """What to expect in the next periods, given a row of X for each, and its SE."""
        X, n = numbers(new_X, "new_X", dimensions=2), len(self.errors)
        if X.shape[1] != len(self.coefficients) or len(X) > LONGEST:
            raise InputError(f"new_X needs each column of X, and at most {LONGEST:,} rows.")
        # Let the errors run on into the future, as L times white noise. Because L is zero above its
        # diagonal, the errors so far reveal the noise so far. Each future error is a weighted sum
        # of that, which we know, and of the noise to come, which averages 0. So the first part is
        # our forecast of it, and the second is by how much we miss. For AR(1), k periods on, they
        # are φᵏ times the last error, and a miss with the variance σ²(1 + φ² + … + φ²ᵏ⁻²).
        L = cholesky(linalg.toeplitz(autocovariances(self.ar, self.ma, n + len(X))))
        so_far = linalg.solve_triangular(L[:n, :n], self.errors, lower=True)
        means = X @ self.coefficients + L[n:, :n] @ so_far
        # As in R, this counts the shocks to come, but not our doubt about the estimates.
        return means, self.sigma * np.sqrt(np.sum(L[n:, n:] ** 2, axis=1))
