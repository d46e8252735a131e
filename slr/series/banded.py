"""Matrices that are zero away from the diagonal, stored and solved in time proportional to n.

A *band* holds a symmetric or lower triangular matrix M by columns: band[t, j] = M[t + j, t].
Its transpose is the layout that LAPACK reads. Entries that would fall below the matrix are ignored.
"""

import functools
import math

import numpy as np
import scipy  # loads scipy.linalg on first use

from ..base.arithmetic import Array


def require_success(info: int) -> None:
    if info:
        raise np.linalg.LinAlgError("The matrix is singular to working precision.")


def is_tridiagonal(band: Array) -> bool:
    """One MA term gives such a matrix, and LAPACK's routines for it are three times as fast.

    They hold M as LDL′, where L has ones on its diagonal and the *multipliers* below them.
    """
    return len(band.T) == 2


def cholesky(band: Array) -> Array:
    """The band of the lower triangular L with LL′ = M."""
    if is_tridiagonal(band):
        pivots, multipliers, info = scipy.linalg.lapack.dpttrf(band[:, 0], band[:-1, 1])
        require_success(info)
        factor = band.copy()
        np.sqrt(pivots, out=factor[:, 0])
        np.multiply(multipliers, factor[:-1, 0], out=factor[:-1, 1])
        return factor
    factor, info = scipy.linalg.lapack.dpbtrf(band.T, lower=1)
    require_success(info)
    return factor.T  # type: ignore[no-any-return]


def solve_triangle(band: Array, columns: Array) -> Array:
    """L⁻¹ times each of the columns, which are overwritten."""
    if len(columns) == 1:
        return scipy.linalg.lapack.dtbtrs(band.T, columns.T, "L", "N", "N", 1)[0].T  # type: ignore[no-any-return]
    # LAPACK runs twice as fast if it can read L by rows, and has no diagonal to divide by.
    (n, width), scale = band.shape, 1 / band[:, 0]
    rows = np.zeros((n, width))
    for j in range(1, width):
        np.multiply(band[:-j, j], scale[j:], out=rows[j:, -1 - j])
    columns *= scale
    return scipy.linalg.lapack.dtbtrs(rows.T, columns.T, "U", "T", "U", 1)[0].T  # type: ignore[no-any-return]


def solve_factored(factor: Array, columns: Array) -> Array:
    """M⁻¹ times each of the columns, which are overwritten, given M's Cholesky factor."""
    if is_tridiagonal(factor):
        pivots, multipliers = factor[:, 0] ** 2, factor[:-1, 1] / factor[:-1, 0]
        return scipy.linalg.lapack.dpttrs(pivots, multipliers, columns.T, overwrite_b=1)[0].T  # type: ignore[no-any-return]
    return scipy.linalg.lapack.dpbtrs(factor.T, columns.T, lower=1, overwrite_b=1)[0].T  # type: ignore[no-any-return]


def solve_small(matrix: Array, right: Array) -> Array:
    """numpy.linalg.solve, without the checks that would take four fifths of its time."""
    if not len(right):
        return right
    *_, solution, info = scipy.linalg.lapack.dgesv(matrix, right)
    require_success(info)
    return solution  # type: ignore[no-any-return]


def invert_triangle(matrix: Array) -> Array:
    """The inverse of a small lower triangular matrix."""
    return scipy.linalg.lapack.dtrtri(matrix, lower=1)[0]  # type: ignore[no-any-return]


def lower_triangle(filters: Array, size: int) -> Array:
    """The matrix that applies filter t at period t, and the last filter from then on.

    >>> lower_triangle(np.array([[1, 0], [2, 3]]), 3)
    array([[1., 0., 0.],
           [3., 2., 0.],
           [0., 3., 2.]])
    """
    places, inside = triangle_layout(*filters.shape, size)
    return filters.take(places) * inside


def sum_by_filter(matrix: Array, shape: tuple[int, ...]) -> Array:
    """For each weight of filters of this shape, the sum of the entries where it would stand."""
    places, inside = triangle_layout(*shape, len(matrix))
    return np.bincount(places.ravel(), (matrix * inside).ravel(), math.prod(shape)).reshape(shape)


@functools.lru_cache(maxsize=16)
def triangle_layout(count: int, width: int, size: int) -> tuple[Array, Array]:
    """Where each entry of that matrix stands among the filters, and 1 where it has an entry."""
    t, s = np.indices((size, size))
    inside = (s <= t) & (t - s < width)
    return (np.minimum(t, count - 1) * width + t - s) * inside, inside.astype(float)
