"""The distribution of D, the Durbin–Watson statistic of a fresh sample with independent errors.

Write it as e′Ae/e′e, where A is the matrix that takes differences and squares them. A only
multiplies each cosine wave cos(πk(t + ½)/n) by a number, its *eigenvalue* 2 − 2cos(πk/n): near 0
for slow waves, and near 4 for fast ones. So D is the average eigenvalue of the waves that make up
e. `directions` are the model's orthogonal directions u, in none of which e can point.

`joined` says which rows are followed by their neighbour. Gaps cut the series into runs, and each
run has waves of its own.
"""

import math
from typing import Any

import numpy as np
import scipy  # loads scipy.fft on first use

from ..base.arithmetic import Array


def eigenvalues(n: int) -> Any:
    return 2 - 2 * np.cos(np.pi * np.arange(n) / n)


def approximate_tails(d: float, directions: Array, joined: Array) -> tuple[float, float]:
    """P(D < d) and P(D > d), from the normal distribution with D's own mean and variance."""
    (rank, n), steps = directions.shape, np.diff(directions) * joined
    df, within = n - rank, steps @ steps.T  # u′Au for each pair of the model's directions
    products = np.diff(steps, prepend=0, append=0)  # −Au
    # The sums of the eigenvalues, and of their squares, over the residuals' directions:
    # those over all directions, less what the model's take. Durbin and Watson (1950) give the
    # mean and the variance in terms of these.
    # Over all directions they are the trace of A, which has each row's count of neighbours on its
    # diagonal, and the sum of its squared entries, of which each pair of neighbours has two −1s.
    neighbours = np.convolve(joined, [1.0, 1.0])
    first = neighbours.sum() - within.trace()
    second = neighbours @ (neighbours + 1) - 2 * (products**2).sum() + (within**2).sum()
    mean = first / df
    z = (d - mean) / math.sqrt(2 * (second - first * mean) / (df * (df + 2)))
    return float(scipy.special.ndtr(z)), float(scipy.special.ndtr(-z))


def exact_tails(d: float, directions: Array, joined: Array) -> tuple[float, float]:
    """P(D < d) and P(D > d) exactly. D < d says that Q = e′(A − d)e is negative."""
    runs = np.split(directions, np.flatnonzero(~joined) + 1, axis=1)
    waves = np.hstack([scipy.fft.dct(run, norm="ortho") for run in runs])
    excess = np.concatenate([eigenvalues(run.shape[1]) for run in runs]) - d
    if (below := chance_positive(-excess, waves)) < 0.5:
        return below, 1 - below
    above = chance_positive(excess, waves)
    return 1 - above, above


def chance_positive(weights: Array, waves: Array) -> float:
    """P(Q > 0), for Q = Σ weightₖzₖ² with normal z that are held orthogonal to the `waves`.

    The average of exp(sQ), M(s), has a closed form. Inverting that Laplace transform,
    P(Q > 0) is (1/π)∫ Re[M(s)/s] dt along s = c + it.
    """

    def log_m(s: Array) -> Any:
        factors = 1 - 2 * s[:, None] * weights
        constraint = np.linalg.eigvals((waves / factors[:, None]) @ waves.T)
        return -(np.log(factors).sum(axis=1) + np.log(constraint + 0j).sum(axis=1)) / 2

    # Any c will do while every factor is positive. Where M(c)/c is least, the integrand hardly
    # oscillates, so that even a tiny tail keeps its digits.
    choices = np.linspace(0.01, 0.99, 30) / (2 * weights.max())
    c = choices[(log_m(choices).real - np.log(choices)).argmin()]
    step = 1 / 16
    along = np.arange(step / 2, 45, step)  # t = scale·sinh(along) covers every size of t evenly
    s = c + 0.01j * c * np.sinh(along)
    return float((np.exp(log_m(s)) / s).real @ (0.01 * c * np.cosh(along)) * step / np.pi)
