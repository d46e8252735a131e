"""Are the errors independent, or does each resemble the one before?

If so, the standard errors of least squares are wrong (arma.py). Which residuals are neighbours is
for timeline.py to say, and `time` is its option.
"""

import math
from typing import Any

import numpy as np

from ..base.arguments import require, require_choice, require_count
from ..base.arithmetic import Array, lagged_products, quietly
from ..base.labels import ABSENT, index_of
from ..data.columns import read_numbers
from ..display.printing import HypothesisTest
from ..display.tables import Vector
from ..distributions import chi_squared_tail, t_critical
from ..linear.inference import ALTERNATIVES
from ..linear.lm import Fit, counted_directions, require_scatter
from ..linear.model import Model
from .durbin_watson import approximate_tails, exact_tails
from .levinson import add_lag
from .timeline import timeline_beside, timeline_of


class Correlogram(Vector):
    """Correlations labelled by lag. For independent data, 95% of them lie within ±`band`.

    Each then averages about n independent products, so its standard deviation is about 1/√n.
    """

    def __init__(self, values: Array, first_lag: int, n: int) -> None:
        self.lags = np.arange(first_lag, first_lag + len(values))
        self.n, self.band = n, t_critical(0.95, math.inf) / math.sqrt(n)
        super().__init__(values, [str(lag) for lag in self.lags.tolist()], na="NaN")


def periods_of(fit: Fit, time: Any) -> Array:
    """The period of each residual. If nothing says when the rows are, they close up as in R."""
    timeline, rows = timeline_of(fit.design, time), fit.white_residuals()[1]
    return timeline.periods_of(rows) if timeline.calendars else np.arange(len(rows))


def series_of(source: Any, time: Any) -> Array:
    """A fit's residuals, or a series itself, with a value for each period. NaN marks a gap."""
    if isinstance(source, Fit):
        periods = periods_of(source, time)
        series = np.full(np.ptp(periods) + 1, math.nan)
        series[periods - periods.min()] = source.white_residuals()[0]
        return series
    if isinstance(source, Model):
        require(time is None, "The periods of this fit are settled. Give time= to slr.arima.")
        return source.white_residuals()[0].copy()
    series = read_numbers(source, "The series", missing=True)
    rows = timeline_beside(len(series), index_of(source), time).rows
    return np.where(rows == ABSENT, math.nan, series[rows])


@quietly
def acf(source: Any, lags: int | None = None, time: Any = None) -> Correlogram:
    """The correlation of a series, or of a fit's residuals, with itself 0, 1, …, `lags` steps back.

    >>> acf([1, 2, 3, 4], lags=2).values.round(10)
    array([ 1.  ,  0.25, -0.3 ])
    """
    d = series_of(source, time)
    gaps = np.isnan(d)
    total, n = len(d), len(d) - int(np.count_nonzero(gaps))
    require(n > 1, "The series needs at least 2 values.")
    lags = int(10 * math.log10(total)) if lags is None else lags
    require_count(lags, "lags")
    d -= d[gaps.argmin()]
    d[gaps] = 0
    d -= d.sum() / n
    d[gaps] = 0  # so that a pair with a gap in it adds nothing
    d /= abs(d).max()

    # Lag k has only n − k pairs, but we divide by n. That shrinks the far, noisy lags, and keeps
    # the correlations consistent with one another. With gaps we divide, as R does, by the complete
    # pairs plus k, which is n when there are none.
    k = np.arange(min(lags, total - 1) + 1)
    pairs = total - k if n == total else lagged_products(1.0 - gaps, 1.0 - gaps, len(k) - 1)
    covariances = np.where(pairs, lagged_products(d, d, len(k) - 1) / (pairs + k), np.nan)
    return Correlogram((covariances / covariances[0]).clip(-1, 1), first_lag=0, n=n)


@quietly
def pacf(source: Any, lags: int | None = None, time: Any = None) -> Correlogram:
    """The correlation at lags 1, …, `lags` that the steps in between do not account for.

    If today follows only yesterday, it still correlates with the day before, at second hand. The
    partial correlation at lag k is the last slope in a regression on the previous k values.
    """
    correlations = acf(source, lags, time)
    r = correlations.values
    polynomial, partials, unexplained = np.zeros(len(r)), np.zeros(len(r) - 1), 1.0
    polynomial[0] = 1
    for k in range(1, len(r)):
        # The new slope is the correlation at lag k that the regression on k − 1 values fails to
        # predict, over the variance that it leaves.
        so_far = polynomial[: k + 1]
        partials[k - 1] = slope = so_far.dot(r[k::-1]) / unexplained
        add_lag(so_far, slope)
        unexplained *= 1 - slope * slope
    return Correlogram(partials, first_lag=1, n=correlations.n)


def ljung_box(source: Any, lags: int = 10, time: Any = None) -> HypothesisTest:
    """Are the first `lags` autocorrelations, taken together, larger than luck would make them?"""
    r = acf(source, lags, time)
    require(lags < r.n, f"lags must be below the {r.n} values of the series.")
    # A model for the errors (arma.py) has p + q coefficients. Each was fitted to these very
    # correlations, and so costs a degree of freedom.
    p, _, q = getattr(source, "order", (0, 0, 0))
    require(lags > p + q, f"lags must be above the {p + q} ARMA coefficients that were fitted.")
    # For independent data, each is nearly normal with variance (n − k)/(n(n + 2)). Standardised,
    # their squares add up to a χ².
    n, df = r.n, lags - p - q
    statistic = float(n * (n + 2) * (r.values[1:] ** 2 / (n - r.lags[1:])).sum())
    p_value = chi_squared_tail(statistic, df)
    return HypothesisTest(
        title="Box-Ljung test", symbol="X-squared", statistic=statistic, df=df, p_value=p_value
    )


@quietly
def durbin_watson(fit: Fit, alternative: str = "greater", time: Any = None) -> HypothesisTest:
    """Do neighbouring residuals resemble each other? "greater" looks for positive correlation.

    d = Σ(eₜ − eₜ₋₁)² / Σeₜ². Multiplied out, that is about 2(1 − r), where r is the correlation at
    lag 1: near 2 for independent errors, and near 0 when they drift. A step across a gap is left
    out, from d and from its distribution alike.
    """
    require_scatter(fit)
    require_choice(alternative, "alternative", ALTERNATIVES)
    periods = periods_of(fit, time)
    order = periods.argsort()
    e, joined = fit.white_residuals()[0][order] / fit.sigma, np.diff(periods[order]) == 1
    require(joined.any(), "No two rows are neighbours in time.")
    steps = np.diff(e)[joined]
    d = float(steps @ steps / (e @ e))
    # Residuals are orthogonal to X, so even for independent errors the law of d depends on X.
    directions = counted_directions(fit)
    tails = exact_tails if fit.n < 100 else approximate_tails
    if fit.df_residual == 1 or math.isnan(d):  # the residuals have one direction, and d one value
        below = above = math.nan
    else:
        below, above = tails(d, directions[~fit.solution.aliased].take(order, axis=1), joined)
    p = {"greater": below, "less": above}.get(alternative, 2 * min(below, above))
    return HypothesisTest(
        title="Durbin-Watson test", symbol="DW", statistic=d, df=fit.df_residual, p_value=p
    )
