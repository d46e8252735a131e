"""The textbook's formulas in fractions, where nothing is rounded. This shares no code with slr."""

import math
from fractions import Fraction

import numpy as np
from helpers import assert_close
from hypothesis import assume

import slr


def assert_same(actual, expected, label=""):
    """Equal but for rounding. The data are between 0.1 and 100, so 1e-9 stands for zero."""
    assert_close(actual, expected, rtol=1e-9, atol=1e-9, label=label)


def fractions(values):
    """The numbers as they were written: 0.1 is one tenth, and not the float nearest to it."""
    return np.vectorize(lambda value: Fraction(str(value)), otypes=[object])(values)


def over(top, bottom):
    """top/bottom as a float, where x/0 is ±∞ and 0/0 is NaN."""
    return float(top / bottom) if bottom else float(top) * math.inf


def root(values):
    return np.sqrt(np.array(values, float))


def invert(A):
    """The inverse of a matrix such as X′X, by elimination, and the pivots that it divided by.

    A pivot is what is new in a column. If it is zero, the column is left out: its row is all zero.
    """
    both, pivots = np.hstack([A, np.eye(len(A), dtype=int).astype(object)]), []
    for j in range(len(A)):
        pivots.append(both[j, j])
        row = both[j] / both[j, j] if both[j, j] else 0 * both[j]
        both = both - np.outer(both[:, j], row)
        both[j] = row
    return both[:, len(A) :], pivots


class Exact:
    """Weighted least squares. An aliased column has the coefficient 0."""

    def __init__(self, X, y, w=None):
        self.X, self.y = X, y
        self.w = w = fractions([1] * len(y)) if w is None else w
        self.inverse, pivots = invert(X.T * w @ X)
        self.kept = np.array(pivots) != 0
        self.A = self.inverse @ X.T * w  # b = Ay
        self.b = self.A @ y
        self.e = y - X @ self.b
        self.h = (X * self.A.T).sum(axis=1)
        self.sse = w @ self.e**2
        self.sst = w @ (y - w @ y / w.sum()) ** 2
        self.df = len(y) - int(self.kept.sum())
        self.variance = over(self.sse, self.df)

    def or_nan(self, values):
        """A value for each coefficient, with NaN for the aliased ones."""
        return np.where(self.kept, np.array(values, float), math.nan)

    @property
    def std_errors(self):
        return self.or_nan(root(self.variance * np.diag(self.inverse)))

    def first_columns(self, count):
        return Exact(self.X[:, :count], self.y, self.w)

    def without_row(self, row):
        return Exact(*(np.delete(each, row, axis=0) for each in (self.X, self.y, self.w)))


def complete_rows(formula, data):
    needed = [name for name in "yxzgw" if name in formula + "w"]
    return [i for i in range(len(data["y"])) if all(data[name][i] is not None for name in needed)]


def counted_rows(formula, data):
    """A row is an observation if it has all that the model needs, and a weight above zero."""
    return [i for i in complete_rows(formula, data) if data["w"][i]]


def groups(formula, data):
    return sorted({data["g"][i] for i in complete_rows(formula, data)})


def can_be_fitted(formula, data):
    """There must be an observation, and a factor must have two groups to compare."""
    return counted_rows(formula, data) and ("g" not in formula or len(groups(formula, data)) > 1)


def fitted(formula, data):
    """slr's fit, with the weights w. Data that cannot be fitted have a property of their own."""
    assume(can_be_fitted(formula, data))
    return slr.lm(formula, data, weights="w")


def exactly(formula, data):
    """The same fit in fractions, with X written out by hand for each term that is drawn."""
    rows, terms = counted_rows(formula, data), formula.removeprefix("y ~ ").split(" + ")
    y, x, z, w = (fractions([data[name][i] or 0 for i in rows]) for name in "yxzw")
    levels = groups(formula, data) if "g" in formula else []
    g = [fractions([int(data["g"][i] == level) for i in rows]) for level in levels]
    columns = {
        "x": [x],
        "z": [z],
        "g": g if "0" in terms else g[1:],
        "x:g": [x * group for group in g[1:]],
        "I(x^2)": [x * x],
        "I(x - z)": [x - z],
    }
    ones = [] if "0" in terms else [w**0]
    X = np.column_stack(ones + [column for term in terms for column in columns.get(term, [])])
    return Exact(X, y, w)
