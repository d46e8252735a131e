"""Tails and quantiles of the χ², F and t distributions.

All three are built from independent standard normal variables:

    χ² on k degrees of freedom   a sum of k of their squares, as SSE/σ² is;
    F on (k, m)                  the ratio of two independent χ², each over its degrees of freedom;
    t on m                       a normal over the root of an independent χ²/m; t² is F on (1, m).

Their areas are two classical integrals, which `scipy.special` supplies: the incomplete gamma
function for χ², and the incomplete beta function for F and t. A tail is always computed as itself.
As 1 − (the rest) it would lose a digit for each zero after the point, and be 0 below 1e-16.
"""

import decimal
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
from scipy import special

from .support.arithmetic import PI, quietly


def chi_squared_tail(statistic: float, df: float) -> float:
    """P(χ² > statistic).

    >>> round(chi_squared_tail(2 * math.log(20), df=2), 10)   # on 2 df, the tail is exp(−x/2)
    0.05
    """
    tail = float(special.gammaincc(df / 2, statistic / 2))
    if tail < 1e-30 and 100 < statistic < math.inf:
        return far_chi_squared_tail(statistic, df)
    return tail


def f_tail(f: float, df_top: float, df_bottom: float) -> float:
    """P(F > f).

    >>> round(f_tail(19.0, 2, 2), 10)   # on (2, 2) df, the tail is 1/(1 + f)
    0.05
    """
    if not (df_top > 0 and df_bottom > 0):
        return math.nan
    # Write F as (U/k)/(V/m), with U and V the two χ². V's share of their sum, V/(U + V), has a
    # beta distribution, and a large F is a small share: the tail is the area from 0 to that share.
    u, v = df_top * float(f), float(df_bottom)
    if u > v:
        tail = float(special.betainc(df_bottom / 2, df_top / 2, v / (u + v)))
    else:
        # A share near 1 is stored with few digits of its distance from 1, and that distance is
        # what matters. So here we use U's share, and measure whichever area is the smaller.
        share = df_top / 2, df_bottom / 2, u / (u + v)
        rest = float(special.betainc(*share))
        tail = 1 - rest if rest < 0.5 else float(special.betaincc(*share))
    if tail < 1e-200 and df_top > 2 and f < math.inf:
        return far_f_tail(f, df_top, df_bottom)
    return tail


def two_sided_tail(t: float, df: float) -> float:
    """P(|T| > |t|). With infinite degrees of freedom, T is normal.

    >>> round(two_sided_tail(1.0, df=1), 10), round(two_sided_tail(1.959964, df=math.inf), 6)
    (0.5, 0.05)
    """
    size = abs(float(t))
    if df == math.inf:
        return math.erfc(size / math.sqrt(2))
    if size > 1e100:  # t² could overflow, but this far out the tail falls exactly as 1/t^df
        return two_sided_tail(1e100, df) * math.pow(1e100 / size, df)
    return f_tail(size * size, 1, df)


def t_tail(t: float, df: float) -> float:
    """P(T > t). The distribution is symmetric, so each side holds half of the two-sided tail."""
    half = two_sided_tail(t, df) / 2
    return half if t > 0 else 1 - half


@quietly
def t_critical(level: float, df: float) -> Any:
    """t*, such that T lies between −t* and t* with probability `level`.

    >>> round(t_critical(0.95, df=14), 6)
    2.144787
    """
    if df == math.inf:
        return math.sqrt(2) * float(special.erfinv(level))
    if df == 0:
        return math.nan
    # `f_tail` run backwards: find the two shares that leave `level` in the middle. Their ratio
    # is U/V = t²/df. Each is found separately, so that neither is 1 − (nearly 1).
    u_share = special.betaincinv(1 / 2, df / 2, level)
    v_share = special.betainccinv(df / 2, 1 / 2, level)
    return float(np.sqrt(df * u_share / v_share))


# THE FAR TAILS, which a first reading can skip. Out here scipy multiplies vast numbers by tiny
# ones, and loses some digits or all. But the density now falls so steeply that integrating by
# parts, again and again, gives terms that soon vanish. Decimals have the range to hold them.

WIDE = decimal.Context(40, decimal.ROUND_HALF_EVEN, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[])


def far_chi_squared_tail(statistic: float, df: float) -> float:
    """xᵃ⁻¹e⁻ˣ/Γ(a) · [1 + (a − 1)/x + (a − 1)(a − 2)/x² + …], with a = df/2, x = statistic/2."""
    with decimal.localcontext(WIDE):
        a, x = Decimal(float(df)) / 2, Decimal(float(statistic)) / 2
        return series((a - 1) * x.ln() - x - log_gamma(a), lambda k: (a - k) / x)


def far_f_tail(f: float, df_top: float, df_bottom: float) -> float:
    """The same for the area under xᵃ⁻¹(1 − x)ᵇ⁻¹ up to V's share, x = 1/(1 + odds)."""
    with decimal.localcontext(WIDE):
        a, b = Decimal(float(df_bottom)) / 2, Decimal(float(df_top)) / 2
        odds = Decimal(float(f)) * b / a
        scale = log_gamma(a + b) - log_gamma(a + 1) - log_gamma(b)
        log_first = scale + (b - 1) * odds.ln() - (a + b - 1) * (1 + odds).ln()
        return series(log_first, lambda k: (b - k) / (a + k) / odds)


def series(log_first: Decimal, ratio: Callable[[int], Decimal]) -> float:
    """Add terms until they no longer matter. `ratio(k)` is term k over the one before."""
    total, term, k = Decimal(0), Decimal(1), 0
    while abs(term) * 10**18 > total:
        k += 1
        total, term = total + term, term * ratio(k)
    return float(total * log_first.exp())


def log_gamma(z: Decimal) -> Decimal:
    """log Γ(z) by Stirling's series, which needs a large z. Γ(z + 1) = z·Γ(z) gets us there."""
    climbed = Decimal(1)
    while z < 100:
        climbed, z = climbed * z, z + 1
    correction = 1 / (12 * z) - 1 / (360 * z**3) + 1 / (1260 * z**5)
    return z * z.ln() - z + ((2 * PI / z).sqrt() / climbed).ln() + correction
