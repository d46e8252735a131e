"""The arithmetic that serves floats and Decimals alike."""

import math
import tracemalloc
from decimal import Decimal, localcontext

import numpy as np
import pytest
from helpers import assert_close

from slr.base import arithmetic
from slr.base.arithmetic import PIECE


@pytest.mark.parametrize("size", [1e-200, 1.0, 1e200])
def test_the_length_of_a_long_vector_in_any_unit(size):
    with np.errstate(all="ignore"):
        assert_close(arithmetic.length(np.full(10_000, size)), 100 * size)


@pytest.mark.parametrize("angle", ["Infinity", "NaN"])
def test_waves_of_no_angle_are_undefined(angle):
    assert arithmetic.sin(Decimal(angle)).is_nan() and arithmetic.cos(Decimal(angle)).is_nan()


def whole_numbers(*shape):
    """Sums and products of these are exact, in any order."""
    return np.random.default_rng(sum(shape)).integers(-9, 10, shape).astype(float)


@pytest.mark.parametrize("n", [5, PIECE, PIECE + 1, 2 * PIECE, 3 * PIECE + 7])
def test_sums_in_pieces_are_the_whole_sums(n):
    a, b = whole_numbers(2, 3, n), whole_numbers(3, n)
    expected = (a * b).sum(axis=-1).tolist()
    assert arithmetic.paired_dots(a, b).tolist() == expected
    widths = []

    def part(a, b):
        widths.append(b.shape[-1])
        return np.vecdot(a, b)

    assert arithmetic.sum_over_stretches(part, a, b).tolist() == expected
    assert (max(widths), len(widths)) == (min(n, PIECE), math.ceil(n / PIECE))


@pytest.mark.parametrize("n", [5, 20_000, 70_001, 200_003])
@pytest.mark.parametrize("inner", [1, 2])
def test_a_product_subtracted_in_stretches(n, inner):
    target, left, right = (whole_numbers(2, *s) for s in [(3, n), (3, inner), (inner, n)])
    expected = target - left @ right
    tracemalloc.start()
    arithmetic.subtract_product(target, left, right)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert np.array_equal(target, expected)
    assert n < 200_000 or peak < target.nbytes / 3


@pytest.mark.parametrize("unit", [1e-170, 1, 1e170])
@pytest.mark.parametrize("n", [0, 4, 1600])
def test_each_length_is_right_whatever_its_neighbours(unit, n):
    with np.errstate(all="ignore"):
        found = arithmetic.length(np.array([[-unit], [3]]).repeat(n, axis=1))
    assert_close(found, np.array([unit, 3]) * math.sqrt(n))


@pytest.mark.parametrize("exponent", [-1, 2, 3, 4])
def test_powers_of_negative_numbers(exponent):
    bases = [-2, 4, -8]
    expected = [base**exponent for base in bases]
    assert arithmetic.power(np.array(bases, float), exponent).tolist() == expected
    decimals = np.array([Decimal(base) for base in bases])
    assert arithmetic.power(decimals, Decimal(exponent)).tolist() == expected


def test_the_identity_is_in_the_arithmetic_of_its_columns():
    for table, expected in zip(
        arithmetic.zeros_and_identity(np.full((2, 3, 1), Decimal(7))), [0, 1], strict=True
    ):
        assert table.tolist() == [(expected * np.eye(3)).tolist()] * 2
        assert {type(entry) for entry in table.flat} == {Decimal}


@pytest.mark.parametrize("turns", [0, -3, 10**9])
def test_waves_to_sixty_digits(turns):
    with localcontext(prec=78):
        angle = arithmetic.PI * (2 * turns + Decimal(5) / 6)
    with localcontext(prec=60):
        assert arithmetic.sin(angle) == Decimal("0.5")
        assert abs(arithmetic.cos(angle) + Decimal("0.75").sqrt()) < Decimal("2e-60")
        assert len(arithmetic.cos(angle).as_tuple().digits) == 60


def test_constants_follow_their_model():
    with localcontext(prec=5):
        assert arithmetic.pi(Decimal(1)) == Decimal("3.1416")
    assert arithmetic.pi(1.0) == math.pi
    assert arithmetic.nan_like(Decimal(1)).is_nan() and math.isnan(arithmetic.nan_like(1.0))
    assert arithmetic.hypotenuse(Decimal(3), Decimal(4)) == 5
    assert arithmetic.is_finite(np.array([Decimal(1), Decimal("inf")])).tolist() == [True, False]


def test_one_function_from_its_two_versions():
    double = arithmetic.elementwise(lambda x: 2 * x, lambda x: x + x + 1)
    assert double(np.array([1.0, 2])).tolist() == [2, 4]
    assert double(np.array([Decimal(1), Decimal(2)])).tolist() == [3, 5]


def test_lengths_of_decimals_are_decimals_even_with_no_entries():
    vectors = np.array([[[3, 4], [5, 12]]], object) * Decimal(1)
    assert arithmetic.length(vectors).tolist() == [[5, 13]]
    assert arithmetic.length(vectors[0, 0, :0]) == Decimal(0)


def test_a_plain_number_is_pythons_own_float_or_the_oracles_decimal():
    assert type(arithmetic.plain(np.float64(0.1))) is float
    assert arithmetic.plain(Decimal("0.1")) == Decimal("0.1")


def test_undefined_results_are_quiet_and_large_ones_do_not_overflow():
    assert math.isnan(arithmetic.quietly(np.divide)(0.0, 0.0))
    assert_close(arithmetic.hypotenuse(3e200, 4e200), 5e200)
