"""CHAPTER 2: where p-values and t* come from.

The χ², F and t distributions are all built from independent standard normal variables:

    χ² on k degrees of freedom   a sum of k of their squares, as SSE/σ² is;
    F on (k, m)                  the ratio of two independent χ², each over its degrees of freedom;
    t on m                       a normal over the root of an independent χ²/m; t² is F on (1, m).

Their areas are two classical integrals, which `scipy.special` supplies: the incomplete gamma
function for χ², and the incomplete beta function for F and t. A tail is always computed as itself.
As 1 − (the rest) it would lose a digit for each zero after the point, and be 0 below 1e-16.
"""

import math

import numpy as np
from scipy import special

from .base.far_tails import far_chi_squared_tail, far_f_tail
from .simple import InputError


def chi_squared_tail(statistic: float, df: float) -> float:
    """P(χ² > statistic).

    >>> round(chi_squared_tail(2 * math.log(20), df=2), 10)   # on 2 df, the tail is exp(−x/2)
    0.05
    """
    tail = float(special.gammaincc(df / 2, max(statistic, 0) / 2))
    if tail < 1e-30 and 100 < statistic < math.inf:  # where scipy loses digits
        return far_chi_squared_tail(statistic, df)
    return tail


def f_tail(f: float, df_top: float, df_bottom: float) -> float:
    """P(F > f).

    >>> round(f_tail(19.0, 2, 2), 10)   # on (2, 2) df, the tail is 1/(1 + f)
    0.05
    """
    if not (df_top > 0 and df_bottom > 0):
        return math.nan
    if f <= 0:
        return 1.0
    # A χ² over its degrees of freedom is a mean of squares, and a mean of infinitely many is 1.
    # So, to every digit of a float, is a mean of 1e22 times as many as the other has.
    if df_top == df_bottom == math.inf:
        return float(np.heaviside(1 - f, 0.5))
    if df_bottom > 1e22 * (1 + df_top):
        return chi_squared_tail(df_top * f, df_top)
    if df_top > 1e22 * (1 + df_bottom):
        return float(special.gammainc(df_bottom / 2, df_bottom / f / 2))  # P(χ² < df_bottom/f)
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
    if tail < 1e-200 and df_top > 2 and f < math.inf:  # where scipy loses digits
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


@np.errstate(all="ignore")
def t_critical(level: float, df: float) -> float:
    """t*, such that T lies between −t* and t* with probability `level`.

    >>> round(t_critical(0.95, df=14), 6)
    2.144787
    """
    if not 0 <= level <= 1:
        raise InputError(f"The level must lie between 0 and 1, such as 0.95, not {level!r}.")
    if df == math.inf:
        return math.sqrt(2) * float(special.erfinv(level))
    if df == 0:
        return math.nan
    # `f_tail` run backwards: find the two shares that leave `level` in the middle. Their ratio
    # is U/V = t²/df. Each is found separately, so that neither is 1 − (nearly 1).
    u_share = special.betaincinv(1 / 2, df / 2, level)
    v_share = special.betainccinv(df / 2, 1 / 2, level)
    return float(np.sqrt(df * u_share / v_share))
