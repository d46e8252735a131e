"""Tails and quantiles against mpmath and closed forms. scripts/accuracy.py runs the whole grid."""

import decimal
import math
import runpy

import mpmath
import pytest
from helpers import ROOT, assert_close

from slr.base.tails import WIDE, log_gamma
from slr.distributions import chi_squared_tail, f_tail, t_critical, t_tail, two_sided_tail

ACCURACY = runpy.run_path(str(ROOT / "scripts" / "accuracy.py"))


@pytest.mark.parametrize("df", [1, 2, 7, 1000, 10**6])
@pytest.mark.parametrize("measure", ["t_digits", "quantile_digits"])
def test_t_has_twelve_digits(measure, df):
    assert ACCURACY[measure](df) >= 12


@pytest.mark.parametrize(("top", "bottom"), [(2, 1), (5, 30), (40, 300), (75, 2000)])
def test_f_has_twelve_digits(top, bottom):
    assert ACCURACY["f_digits"](bottom, [top]) >= 12


@pytest.mark.parametrize("df", [1, 30, 5000])
def test_chi_squared_has_twelve_digits(df):
    assert ACCURACY["chi_squared_digits"](df) >= 12


@pytest.mark.parametrize("x", [0.01, 0.4, 0.9])
def test_the_reference_series_is_the_beta_function(x):
    with mpmath.workdps(30):
        ours = ACCURACY["beta_area"](mpmath.mpf(7.5), mpmath.mpf(2), mpmath.mpf(x))
        assert_close(ours, mpmath.betainc(7.5, 2, 0, x, regularized=True), rtol=1e-15)


@pytest.mark.parametrize("t", [1e-10, 0.3, 5.0, 1e99, 1e200, 1e300])
def test_one_degree_of_freedom_is_the_cauchy_distribution(t):
    tail = math.atan(1 / t) / math.pi
    assert_close([t_tail(t, 1), t_tail(-t, 1)], [tail, 1 - tail], rtol=1e-14)


@pytest.mark.parametrize("z", [0.1, 2.0, 7.0, 37.0])
def test_infinite_degrees_of_freedom_are_normal(z):
    assert_close(two_sided_tail(-z, math.inf), 2 * mpmath.ncdf(-z), rtol=1e-12)


@pytest.mark.parametrize("df", [1e20, 1e30, 1e300, math.inf])
@pytest.mark.parametrize("f", [0.01, 1, 20, 300])
def test_f_on_endless_degrees_of_freedom_is_a_chi_squared(f, df):
    # On 2 df the tail of χ²/2 is exp(−x), and on 4 df that of χ²/4 is (1 + 2x)·exp(−2x).
    assert_close(f_tail(f, 2, df), math.exp(-f), rtol=1e-12)
    assert_close(f_tail(f, 4, df), (1 + 2 * f) * math.exp(-2 * f), rtol=1e-12)
    assert_close(f_tail(f, df, 2), -math.expm1(-1 / f), rtol=1e-12)
    assert_close(f_tail(f, 1, df), math.erfc(math.sqrt(f / 2)), rtol=1e-12)


def test_the_ends_of_the_range_on_infinite_degrees_of_freedom():
    inf = math.inf
    assert [f_tail(f, inf, inf) for f in (0.9, 1, 1.1)] == [1, 0.5, 0]  # as R's pf
    for dfs in (3, 4), (3, inf), (inf, 3), (inf, inf):
        assert [f_tail(f, *dfs) for f in (-9, 0, inf)] == [1, 1, 0]
        assert math.isnan(f_tail(math.nan, *dfs))
    assert [chi_squared_tail(1e300, inf), chi_squared_tail(-1, 3)] == [1, 1]
    assert [t_tail(t, inf) for t in (-inf, 0, inf)] == [1, 0.5, 0]


def test_normal_quantile():
    assert_close(mpmath.ncdf(t_critical(0.95, math.inf)), 0.975, rtol=1e-15)


def test_the_ends_of_the_range():
    assert [f_tail(0, 3, 4), chi_squared_tail(0, 3), two_sided_tail(0, 3)] == [1, 1, 1]
    assert t_tail(0, 3) == 0.5
    for far in 1e300, math.inf:
        assert [f_tail(far, 3, 40), chi_squared_tail(far, 3), two_sided_tail(far, 3)] == [0, 0, 0]
    assert chi_squared_tail(1, 0) == 0  # a sum of no squares


def test_undefined_stays_undefined():
    nan = math.nan
    found = [f_tail(1, 0, 4), f_tail(1, 4, 0), f_tail(nan, 3, 4), two_sided_tail(nan, 3)]
    assert all(map(math.isnan, [*found, t_critical(0.95, 0), chi_squared_tail(nan, 2)]))


@pytest.mark.parametrize("z", [0.5, 3, 99.5, 100, 1e6])
def test_log_gamma_for_the_far_tails(z):
    with mpmath.workdps(40), decimal.localcontext(WIDE):
        assert abs(mpmath.mpf(str(log_gamma(decimal.Decimal(z)))) - mpmath.loggamma(z)) < 1e-17


def test_far_tails_do_not_depend_on_the_callers_decimal_context():
    with decimal.localcontext(prec=3):
        assert_close(chi_squared_tail(1000, 2), math.exp(-500), rtol=1e-14)
        assert_close(f_tail(1e110, 4, 4), 3e-220, rtol=1e-14)  # the tail is (1 + 3f)/(1 + f)³


def test_a_large_statistic_is_not_always_a_far_tail():
    assert_close(chi_squared_tail(300, 2000), 1, rtol=1e-14)
    assert_close(chi_squared_tail(1000, 2000), 1, rtol=1e-14)
    assert_close(
        chi_squared_tail(1900, 2000), mpmath.gammainc(1000, 950, regularized=True), rtol=1e-13
    )
    assert_close(t_critical(0.5, 1), 1, rtol=1e-14)


def test_a_far_tail_on_three_degrees_of_freedom():
    with mpmath.workdps(30):
        expected = mpmath.betainc(1000, 1.5, 0, mpmath.mpf(2000) / 3950, regularized=True)
    assert_close(f_tail(650, 3, 2000), expected, rtol=1e-14)
