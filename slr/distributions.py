"""CHAPTER 2: where p-values and t* come from.

A *density* is a curve whose area between two points is the chance of landing between them. A
p-value is such an area, and t* is the point that cuts off a given one. Everything here is built
from independent standard normal variables Z:

    χ² on k degrees of freedom   a sum of k of their squares. Chapter 3 shows that SSE/σ² is one;
    t on m                       Z over the root of an independent χ²/m;
    F on (k, m)                  the ratio of two independent χ², each over its degrees of freedom.

For example, (b₁ − β₁)/SE is Z/(s/σ), and s²/σ² is χ²/m. The unknown σ cancels, which leaves t.

Chapter 1's five points gave t = 2.1213 on 3 degrees of freedom, where the density that we derive
below is 0.3676/(1 + t²/3)². On paper, cut the way from 0 to t into three strips, each 0.7071 wide:

    middle of the strip    0.3536   1.0607   1.7678
    height there           0.3387   0.1944   0.0882      area ≈ 0.7071 × 0.6213 = 0.4393

Twice that lies between −t and t, which leaves p ≈ 0.121. Thinner strips give R's 0.124:

>>> on_3_df = lambda t: t_density(t, df=3)
>>> [round(1 - 2 * area(on_3_df, 0, 2.1213, strips), 4) for strips in (3, 10, 1000)]
[0.1213, 0.1238, 0.124]
>>> round(search_for_t_star(0.95, df=3), 4)
3.1824
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from .base import tails
from .simple import Array, InputError

Density = Callable[[Array], Any]

# THE DENSITIES. Each takes one number, or an array of them. One rule does most of the work:
# stretching a variable by c spreads its chances c times as wide, and divides its density by c.


def normal_density(z: Any) -> Any:
    """The bell curve. We take on trust that √(2π) makes its whole area 1."""
    return np.exp(-np.square(z) / 2) / math.sqrt(2 * math.pi)


def chi_squared_density(x: Any, df: float) -> Any:
    """The density of Z₁² + … + Zₖ², where k = df."""
    # Take the k normals as one point in k dimensions. Independent densities multiply, to give
    # exp(−x/2), where x is the squared distance from the centre. The points with one x lie on a
    # sphere of radius √x, whose surface grows as (√x)ᵏ⁻¹, and a step in x moves out by 1/(2√x)
    # of that step. Together they make the shape xᵃ⁻¹·exp(−x/2), with a = k/2.
    #
    # The area under xᵃ⁻¹·exp(−cx) is Γ(a)/cᵃ. For c = 1 that is what the *gamma function* Γ means,
    # and any other c only squeezes the curve. We divide by that area, here with c = ½. On trust:
    # Γ(½) = √π, Γ(1) = 1 and Γ(a + 1) = aΓ(a), which make the 0.3676 above 2/(π√3).
    a = half(df)
    log_shape = special.xlogy(a - 1, np.abs(x)) - np.abs(x) / 2  # logs, since Γ grows so fast
    return np.exp(log_shape - a * math.log(2) - math.lgamma(a)) * np.greater_equal(x, 0)


def t_density(t: Any, df: float) -> Any:
    """The density of Z/√(V/m), where V is χ² on m = df. With infinite m, V/m is 1."""
    if df == math.inf:
        return normal_density(t)
    # If V were known to be v, this would be a normal with the standard deviation √(m/v), and the
    # density √(v/m)·exp(−vt²/2m)/√(2π). To average that over v, multiply by v's χ² density and take
    # the area. What depends on v is vᵃ⁻¹·exp(−cv) again, with a = (m + 1)/2 and c = (1 + t²/m)/2,
    # so the area is Γ(a)/cᵃ. That leaves (1 + t²/m)⁻ᵃ: a bell whose tails fall only as a power of
    # t. The constants make √m·B(½, m/2), with the *beta function* B(a, b) = Γ(a)Γ(b)/Γ(a+b).
    log_shape = -(df + 1) / 2 * np.log1p(np.square(t) / (2 * half(df)))
    return np.exp(log_shape - special.betaln(1 / 2, df / 2)) / math.sqrt(df)


def f_density(f: Any, df_top: float, df_bottom: float) -> Any:
    """The density of (U/k)/(V/m), where U and V are χ² on k = df_top and m = df_bottom."""
    # The same two steps. Given V = v, this is a χ² times m/(kv), and averaging over v gives a gamma
    # function once more. With a = k/2, b = m/2 and r = kf/m, the shape is rᵃ⁻¹/(1 + r)ᵃ⁺ᵇ. For
    # k = 1 it is the shape of t², as it must be, since Z² is a χ² on one degree of freedom.
    a, b = half(df_top), half(df_bottom)
    r = np.abs(f) * a / b
    log_shape = special.xlogy(a - 1, r) - (a + b) * np.log1p(r)
    return np.exp(log_shape - special.betaln(a, b)) * a / b * np.greater_equal(f, 0)


def half(df: float) -> float:
    if not 0 < df < math.inf:
        raise InputError(f"These degrees of freedom must be positive and finite, not {df!r}.")
    return df / 2


# THE AREAS, by plain arithmetic.


def area(density: Density, start: float, end: float, strips: int = 10_000) -> float:
    """Cut the range into thin strips, and add up each one's width times its height."""
    width = (end - start) / strips
    middles = start + width * (np.arange(strips) + 0.5)
    return float(width * np.sum(density(middles)))


def area_beyond(density: Density, start: float) -> float:
    """The tail, from a positive `start` to infinity."""
    if not start > 0.01:  # the strips would be too wide
        raise InputError(f"This sum needs a start above 0.01, not {start!r}. Use the tails below.")
    # As 1 − (the rest), a tail would lose a digit for each zero after the point, and be 0 below
    # 1e-16. So we add up the tail itself. Writing x as 1/u brings infinity in to u = 0, and a strip
    # there stands for one that is 1/u² times as wide.
    return area(lambda u: density(1 / u) / u**2, 0, 1 / start)


def search_for_t_star(level: float, df: float) -> float:
    """The t* that has the area `level` between −t* and t*."""

    if not (0.1 <= level <= 0.9999 and df >= 1):
        raise InputError("This search needs a level from 0.1 to 0.9999, and df ≥ 1: see below.")

    def is_too_small(t: float) -> bool:
        return 2 * area_beyond(lambda x: t_density(x, df), t) > 1 - level

    # The tail shrinks as t grows. So trap t* between two values, and keep halving the trap.
    low, high = 0.0, 1e6
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if is_too_small(middle) else (low, middle)
    return high


def normal_scores(n: int) -> Array:
    """Where n sorted normal values should lie. A Q–Q plot draws sorted residuals against them."""
    # Give each value an equal share of the area, and put it in the middle of its share. For ten
    # values or fewer, R nudges them inwards. ndtri finds the z that has a given area below it.
    nudge = 3 / 8 if n <= 10 else 1 / 2
    return np.asarray(special.ndtri((np.arange(1, n + 1) - nudge) / (n + 1 - 2 * nudge)))


# THE SAME AREAS, QUICKLY. Strips are slow, and give about six digits, or fewer in a heavy tail.
# But the area under the χ² shape is a classical function, the *incomplete gamma*. And if we measure
# F by V's share of the sum, V/(U + V) = m/(m + kf), the area under its shape is the *incomplete
# beta*. scipy has both, in full. The rest of slr calls the five functions below, whose examples set
# the strips beside scipy. base/tails.py adds only guards against rounding, and no statistics.


def chi_squared_tail(statistic: float, df: float) -> float:
    """P(χ² > statistic).

    >>> by_strips = area_beyond(lambda x: chi_squared_density(x, 4), 9.0)
    >>> print(np.round([by_strips, special.gammaincc(4 / 2, 9 / 2), chi_squared_tail(9, 4)], 6))
    [0.061099 0.061099 0.061099]
    """
    return tails.chi_squared_tail(statistic, df)


def f_tail(f: float, df_top: float, df_bottom: float) -> float:
    """P(F > f).

    >>> by_strips, share = area_beyond(lambda f: f_density(f, 2, 6), 5.0), 6 / (6 + 2 * 5)
    >>> print(np.round([by_strips, special.betainc(6 / 2, 2 / 2, share), f_tail(5, 2, 6)], 6))
    [0.052734 0.052734 0.052734]
    """
    return tails.f_tail(f, df_top, df_bottom)


def two_sided_tail(t: float, df: float) -> float:
    """P(|T| > |t|), which is the tail of F on (1, df) beyond t².

    >>> by_strips = 2 * area_beyond(lambda t: t_density(t, 3), 2.0)
    >>> print(np.round([by_strips, special.fdtrc(1, 3, 2.0**2), two_sided_tail(2, 3)], 6))
    [0.139326 0.139326 0.139326]
    """
    return tails.two_sided_tail(t, df)


def t_tail(t: float, df: float) -> float:
    """P(T > t). The distribution is symmetric, so each side holds half of the two-sided tail."""
    one_side = two_sided_tail(t, df) / 2
    return one_side if t > 0 else 1 - one_side


def t_critical(level: float, df: float) -> float:
    """t*, such that T lies between −t* and t* with probability `level`.

    >>> by_search = search_for_t_star(0.95, 14)
    >>> print(np.round([by_search, special.stdtrit(14, 0.975), t_critical(0.95, 14)], 6))
    [2.144787 2.144787 2.144787]
    """
    if not 0 <= level <= 1:
        raise InputError(f"The level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return tails.t_critical(level, df)
