"""The areas of distributions.py, with every digit, however far out and on any degrees of freedom.

Each is scipy's incomplete gamma or beta function, asked in the way that loses least to rounding.
"""

import decimal
import math
from collections.abc import Callable
from decimal import Decimal

import numpy as np
from scipy import special

from .arithmetic import PI

WIDE = decimal.Context(40, decimal.ROUND_HALF_EVEN, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[])


def chi_squared_tail(statistic: float, df: float) -> float:
    """P(χ² > statistic)."""
    tail = float(special.gammaincc(df / 2, max(statistic, 0) / 2))
    if tail < 1e-30 and 100 < statistic < math.inf:  # where scipy loses digits
        return far_chi_squared_tail(statistic, df)
    return tail


def f_tail(f: float, df_top: float, df_bottom: float) -> float:
    """P(F > f)."""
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
    """P(|T| > |t|). With infinite degrees of freedom, T is normal."""
    size = abs(float(t))
    if df == math.inf:
        return math.erfc(size / math.sqrt(2))
    if size > 1e100:  # t² could overflow, but this far out the tail falls exactly as 1/t^df
        return two_sided_tail(1e100, df) * math.pow(1e100 / size, df)
    return f_tail(size * size, 1, df)


@np.errstate(all="ignore")
def t_critical(level: float, df: float) -> float:
    """t*, such that T lies between −t* and t* with probability `level`."""
    if df == math.inf:
        return math.sqrt(2) * float(special.erfinv(level))
    if df == 0:
        return math.nan
    # `f_tail` run backwards: find the two shares that leave `level` in the middle. Their ratio
    # is U/V = t²/df. Each is found separately, so that neither is 1 − (nearly 1).
    u_share = special.betaincinv(1 / 2, df / 2, level)
    v_share = special.betainccinv(df / 2, 1 / 2, level)
    return float(np.sqrt(df * u_share / v_share))


# BEYOND SCIPY'S REACH. Far out, scipy multiplies vast numbers by tiny ones, and loses some digits
# or all. But the density there falls so steeply that integrating by parts, again and again, gives
# terms that soon vanish. Decimals have the range to hold them.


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
