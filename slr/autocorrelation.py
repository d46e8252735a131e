"""Are the errors independent, or does each resemble the one before?

In data taken over time, a warm month tends to follow a warm month. Least squares still finds the
right line on average, but n such points hold less information than n independent ones, and every
standard error is too small. The rows are taken to be in time order.
"""

import math
from typing import Any

import numpy as np

from .assumptions import Test
from .distributions import chi_squared_tail, t_critical, t_tail
from .inference import ALTERNATIVES
from .least_squares import unit_directions
from .model import Fit, Model, counted, require_scatter, weighted_residuals
from .support.arguments import require, require_choice, require_count
from .support.arithmetic import Array, quietly
from .support.columns import read_numbers
from .support.tables import Vector


class Correlogram(Vector):
    """Correlations labelled by lag. For independent data, 95% of them lie within ±`band`."""

    def __init__(self, values: Array, first_lag: int, n: int) -> None:
        self.lags = np.arange(first_lag, first_lag + len(values))
        self.n, self.band = n, t_critical(0.95, math.inf) / math.sqrt(n)
        super().__init__(values, [str(lag) for lag in self.lags], na="NaN")


def series_of(source: Any) -> Array:
    """A fit's residuals, or a series itself. NaN marks a gap."""
    if isinstance(source, Fit):
        source = counted(source, weighted_residuals(source))
    return read_numbers(
        source.residuals if isinstance(source, Model) else source, "The series", missing=True
    )


@quietly
def acf(source: Any, lags: int | None = None) -> Correlogram:
    """The correlation of a series, or of a fit's residuals, with itself 0, 1, …, `lags` steps back.

    >>> acf([1, 2, 3, 4], lags=2).values.round(10)
    array([ 1.  ,  0.25, -0.3 ])
    """
    d = series_of(source)
    present = ~np.isnan(d)
    total, n = len(d), int(np.count_nonzero(present))
    require(n > 1, "The series needs at least 2 values.")
    lags = int(10 * math.log10(total)) if lags is None else lags
    require_count(lags, "lags")
    d -= d[present.argmax()]
    d[~present] = 0
    d -= present * (d.sum() / n)  # deviations from the mean, and 0 at the gaps
    d /= abs(d).max()

    def covariance(k: int) -> Any:
        # There are only n − k pairs, but we divide by n. That shrinks the far, noisy lags, and
        # keeps the correlations consistent with one another. Gaps lower the count further.
        pairs = total - k if n == total else np.count_nonzero(present[k:] & present[: total - k])
        return d[k:] @ d[: total - k] / (pairs + k) if pairs else math.nan

    covariances = np.array([covariance(k) for k in range(min(lags, total - 1) + 1)])
    return Correlogram(np.clip(covariances / covariances[0], -1, 1), 0, n)


@quietly
def pacf(source: Any, lags: int | None = None) -> Correlogram:
    """The correlation at lags 1, …, `lags` that the steps in between do not account for.

    If today follows only yesterday, it still correlates with the day before, at second hand. The
    partial correlation at lag k is the last slope in a regression on the previous k values.
    """
    correlations = acf(source, lags)
    r, slopes, partials = correlations.values, np.empty(0), []
    for k in range(1, len(r)):
        # Durbin and Levinson: the new slope is the correlation that the shorter regression fails
        # to predict, over the variance that it leaves. The earlier slopes then make room for it.
        partial = (r[k] - slopes @ r[k - 1 : 0 : -1]) / (1 - slopes @ r[1:k])
        slopes = np.append(slopes - partial * slopes[::-1], partial)
        partials.append(partial)
    return Correlogram(np.array(partials), 1, correlations.n)


def ljung_box(source: Any, lags: int = 10) -> Test:
    """Are the first `lags` autocorrelations, taken together, larger than luck would make them?"""
    r = acf(source, lags)
    require(lags < r.n, f"lags must be below the {r.n} values of the series.")
    # An ARMA fit has already bent p + q of them towards zero, and each costs a degree of freedom.
    p, _, q = getattr(source, "order", (0, 0, 0))
    require(lags > p + q, f"lags must be above the {p + q} ARMA coefficients that were fitted.")
    # For independent data, each is nearly normal with variance (n − k)/(n(n + 2)). Standardised,
    # their squares add up to a χ².
    n, df = r.n, lags - p - q
    statistic = float(n * (n + 2) * (r.values[1:] ** 2 / (n - r.lags[1:])).sum())
    return Test("Box-Ljung test", "X-squared", statistic, df, chi_squared_tail(statistic, df))


@quietly
def durbin_watson(fit: Fit, alternative: str = "greater") -> Test:
    """Do neighbouring residuals resemble each other? "greater" looks for positive correlation.

    d = Σ(eₜ − eₜ₋₁)² / Σeₜ². Multiplied out, that is about 2(1 − r), where r is the correlation at
    lag 1: near 2 for independent errors, and near 0 when they drift.
    """
    require_scatter(fit)
    require_choice(alternative, "alternative", ALTERNATIVES)
    e = series_of(fit) / fit.sigma
    d = float(np.diff(e) @ np.diff(e) / (e @ e))
    # Residuals are orthogonal to X, so even for independent errors the law of d depends on X.
    directions = counted(fit, unit_directions(fit.solution, fit.design.weights))
    tails = exact_tails if fit.n < 100 else approximate_tails
    if fit.df_residual == 1 or math.isnan(d):  # the residuals have one direction, and d one value
        below = above = math.nan
    else:
        below, above = tails(d, directions[~fit.solution.aliased])
    p = {"greater": below, "less": above}.get(alternative, 2 * min(below, above))
    return Test("Durbin-Watson test", "DW", d, fit.df_residual, p)


# Write d as e′Ae/e′e, where A is the matrix that takes differences and squares them. A acts on each
# cosine wave cos(πk(t + ½)/n) simply by stretching it, by 2 − 2cos(πk/n): slow waves hardly at all,
# and fast ones four times. So d is the average stretch of the waves that make up e.


def stretches(n: int) -> Any:
    """How much A stretches each of the n waves."""
    return 2 - 2 * np.cos(np.pi * np.arange(n) / n)


def approximate_tails(d: float, directions: Array) -> tuple[float, float]:
    """P(D < d) and P(D > d), from the normal distribution with D's own mean and variance."""
    (rank, n), steps = directions.shape, np.diff(directions)
    df, within = n - rank, steps @ steps.T  # u′Au for each pair of the model's directions
    stretched = np.diff(steps, prepend=0, append=0)  # −Au
    # The sums of the stretches, and of their squares, over the directions left to the residuals:
    # those over all directions, less what the model's take.
    first = stretches(n).sum() - within.trace()
    second = (stretches(n) ** 2).sum() - 2 * (stretched**2).sum() + (within**2).sum()
    mean = first / df
    z = (d - mean) / math.sqrt(2 * (second - first * mean) / (df * (df + 2)))
    return t_tail(-z, math.inf), t_tail(z, math.inf)


def exact_tails(d: float, directions: Array) -> tuple[float, float]:
    """P(D < d) and P(D > d) exactly. D < d says that Q = e′(A − d)e is negative."""
    from scipy.fft import dct

    waves, excess = dct(directions, norm="ortho"), stretches(directions.shape[1]) - d
    if (below := chance_positive(-excess, waves)) < 0.5:
        return below, 1 - below
    above = chance_positive(excess, waves)
    return 1 - above, above


def chance_positive(weights: Array, waves: Array) -> float:
    """P(Q > 0), for Q = Σ weightₖzₖ² with normal z that are held orthogonal to the `waves`.

    This is the one place that needs complex analysis, and it can be taken on trust. The average of
    exp(sQ), M(s), has a closed form, and P(Q > 0) is (1/π)∫ Re[M(s)/s] dt along s = c + it.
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
