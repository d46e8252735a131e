"""CHAPTER 3: any number of predictors, in the textbook's matrix formulas.

With several predictors, the model for point i is yᵢ = β₀ + β₁xᵢ + β₂zᵢ + … + εᵢ. Write the data as
a table X, with a row for each of the n points and a column for each of the p coefficients. The
intercept's column is all ones. Then the n equations become one:

    y = Xβ + ε.

Three pieces of notation do the rest. In a product AB, entry (i, j) is row i of A times column j of
B, pair by pair and added up, so Xb is the column of fitted values. X′ is X with its rows made
columns, so X′X holds the sum of products of every two columns. Their sums of squares lie on its
*diagonal*, from top left to bottom right. And (X′X)⁻¹ undoes multiplying by X′X, as 1/Sxx undoes
Sxx. It exists unless some column is a combination of the others. Python writes these as A @ B, X.T
and inv. Two more facts: (AB)′ = B′A′, and I is the matrix that changes nothing, as (X′X)⁻¹X′X is.

Here are the five points of simple.py, with a second predictor z. Check them on paper:

    1  x  z │ y │   e
    1  1  1 │ 2 │ −0.8           X′X         X′y            (X′X)⁻¹         b = (X′X)⁻¹X′y
    1  2  1 │ 4 │  0.8       5  15   3        20       2.9  −0.6   −1.5           3.4
    1  3  0 │ 5 │  0.4      15  55   7        66      −0.6   0.15   0.25          0.4
    1  4  1 │ 4 │  0         3   7   3        10      −1.5   0.25   1.25         −1
    1  5  0 │ 5 │ −0.4

>>> X = np.array([[1, 1, 1], [1, 2, 1], [1, 3, 0], [1, 4, 1], [1, 5, 0]])
>>> y = [2, 4, 5, 4, 5]
>>> fit = regress(X, y)
>>> fit.coefficients.round(4), round(fit.sse, 4)          # SSE = Σe², so s² = 1.6/2 = 0.8
(array([ 3.4,  0.4, -1. ]), 1.6)
>>> fit.std_errors.round(4)                               # √(0.8 × 2.9), √(0.8 × 0.15), √1
array([1.5232, 0.3464, 1.    ])
>>> round(fit.r_squared, 4), round(fit.f_statistic, 4)    # 4.4/6, and (4.4/2)/0.8
(0.7333, 2.75)
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.linalg import inv
from numpy.typing import ArrayLike

from .distributions import f_tail, two_sided_tail
from .simple import Array, InputError, check_pairs, interval, numbers, ratio


def normal_equations(X: Array, y: Array) -> Array:
    """The b that makes the sum of squared residuals, e = y − Xb, as small as it can be."""
    # The derivative of Σe² with respect to one coefficient is −2Σxe, where x is its column. At the
    # minimum all p of these are zero, as both were in simple.py. Together they read X′e = 0, or
    #     X′X b = X′y.
    # "Normal" means at right angles: two columns with Σxe = 0, drawn as arrows, are perpendicular.
    return np.linalg.solve(X.T @ X, X.T @ y)


def regress(X: ArrayLike, y: ArrayLike) -> "Regression":
    """Fit y = Xβ + ε. X has a row for each point, and includes the column of ones."""
    X, y = checked(X, y)
    n, p = X.shape

    # THE FIT. The residuals obey p equations, which leaves n − p degrees of freedom: see `axes_of`.
    b = normal_equations(X, y)
    e = y - X @ b
    sse = float(e @ e)
    s = math.sqrt(sse / (n - p))

    # THE STANDARD ERRORS. Put y = Xβ + ε into b = (X′X)⁻¹X′y, and b = β + Aε with A = (X′X)⁻¹X′.
    # So each estimate is the truth plus a weighted sum of the errors, with its row of A as the
    # weights. It is right on average. Its variance is σ² times the weights' sum of squares, and the
    # covariance of two estimates is σ² times the sum of products of their rows. All at once, that
    # is σ²AA′ = σ²(X′X)⁻¹.
    covariance = s**2 * inv(X.T @ X)
    std_errors = np.sqrt(np.diag(covariance))
    t_values = np.array(list(map(ratio, b.tolist(), std_errors.tolist())))
    p_values = np.array([two_sided_tail(t, n - p) for t in t_values])

    # THE HAT MATRIX. ŷ = Xb = Hy, where H = X(X′X)⁻¹X′ "puts the hat on y". Its diagonal is each
    # point's leverage: the weight of its own response in its own fitted value. H has n² entries,
    # so we work out only those n. Each is x′(X′X)⁻¹x, for the point's row x.
    leverage = (X @ inv(X.T @ X) * X).sum(axis=1)

    # THE SHARE EXPLAINED. y − ȳ = (ŷ − ȳ) + e. The first part is a combination of the columns, so
    # its sum of products with e is zero, and SST = SSR + SSE as before. The overall F test compares
    # the model with the mean alone, whose SSE is SST.
    sst = float(np.sum((y - y.mean()) ** 2))
    ssr = float(np.sum((X @ b - y.mean()) ** 2))
    f = f_statistic(ssr, p - 1, s**2)

    return Regression(
        n=n, df=n - p, coefficients=b, fitted=X @ b, residuals=e, sigma=s, covariance=covariance,
        std_errors=std_errors, t_values=t_values, p_values=p_values, leverage=leverage,
        sse=sse, ssr=ssr, sst=sst, r_squared=ssr / sst,
        adj_r_squared=adjusted_r_squared(ssr / sst, n - 1, n - p),
        f_statistic=f, f_p_value=f_tail(f, p - 1, n - p),
    )  # fmt: skip


def axes_of(X: Array) -> Array:
    """p perpendicular arrows of length 1, as rows, that reach just where X's columns do.

    Draw y as one arrow in n dimensions. Any n perpendicular axes can describe it: its *coordinate*
    on an axis u is Σuy, and by Pythagoras the squares of the coordinates add up to Σy². So turn the
    axes until the first lies along the ones, the second along what is new in x, and so on. For the
    five points above, where Σy² = 86:

        along                        the axis                          square of y's coordinate
        the ones                     ( 1,  1,  1,  1,  1)/√5           20²/5     = 80   = nȳ²
        x, less its mean             (−2, −1,  0,  1,  2)/√10          6²/10     = 3.6
        z, less its line on x        ( 0,  1, −3,  3, −1)/√20          (−4)²/20  = 0.8
        the n − p axes that remain                                     together    1.6  = SSE

    >>> X = np.array([[1, 1, 1], [1, 2, 1], [1, 3, 0], [1, 4, 1], [1, 5, 0]])
    >>> print(((axes_of(X) @ [2, 4, 5, 4, 5]) ** 2).round(8))
    [80.   3.6  0.8]

    Xb can match y on the first p axes, and has no reach along the rest. So b depends only on y's
    first p coordinates, and the residuals are its other n − p. Nor does Xβ reach along those, so
    there y's coordinates are the errors' own.

    Now turning the axes changes nothing about the errors, for their joint density depends only on
    Σε², the squared length of their arrow. On the new axes too, they are independent normals with
    the variance σ². That pays three debts from chapter 1:

        SSE is a sum of n − p squares that each average σ², so s² = SSE/(n − p) is right on average;
        SSE/σ² is a sum of n − p squared standard normals, which is what χ² means;
        SSE and b are made from different coordinates, so they are independent, as t and F require.
    """
    axes: list[Array] = []
    for new in X.T:
        for axis in axes:  # take away what the earlier axes explain, as chapter 1 took away x̄
            new = new - (axis @ new) * axis
        axes.append(new / math.sqrt(new @ new))
    return np.array(axes)


def sequential_sums_of_squares(X: ArrayLike, y: ArrayLike) -> Array:
    """R's `anova`: how far SSE falls as each column after the ones joins those before it."""
    X, y = checked(X, y)
    if not (X[:, 0] == 1).all():
        raise InputError("The column of ones must come first, as the mean is fitted first.")
    # A new column brings one new axis, and moves y's coordinate there out of the residuals. The
    # axis is what is *new* in the column, so the sums depend on the order of the columns.
    return np.asarray((axes_of(X)[1:] @ (y - y.mean())) ** 2)


def sequential_f_tests(X: ArrayLike, y: ArrayLike) -> Array:
    """F and its p-value, for each of those sums. R adds up the columns of one predictor."""
    # Every row is divided by the s² of the *whole* model. A smaller model's s² would still hold
    # what the later columns explain, and would pass that off as error. So a row's F is not that of
    # `nested_f_test` with only the columns up to it, except in the last row.
    fit = regress(X, y)
    f_values = [f_statistic(gain, 1, fit.sigma**2) for gain in sequential_sums_of_squares(X, y)]
    return np.array([(f, f_tail(f, 1, fit.df)) for f in f_values])


def adjusted_r_squared(r_squared: Any, df_total: Any, df: Any) -> Any:
    """R² can only rise with each new column. This compares variances, and so charges for them."""
    return 1 - (1 - r_squared) * df_total / df


def f_statistic(explained: Any, k: Any, variance: Any) -> Any:
    """How much k columns explain, each, as a multiple of the variance s² of the errors."""
    # Even a useless column takes σ² off SSE on average, as the error along its axis. So if all k
    # are useless, top and bottom are independent estimates of σ², and their ratio is near 1.
    return ratio(explained, k * variance) if k else math.nan


def nested_f_test(small: "Regression", large: "Regression") -> tuple[float, float]:
    """F and its p-value, for the columns that the large model adds to those of the small one.

    >>> X, y = np.array([[1, 1, 1], [1, 2, 1], [1, 3, 0], [1, 4, 1], [1, 5, 0]]), [2, 4, 5, 4, 5]
    >>> f, p = nested_f_test(regress(X[:, :2], y), regress(X, y))
    >>> round(f, 4)                 # (2.4 − 1.6)/0.8. For one column, this is its t² = (−1/1)²
    1.0
    """
    k = small.df - large.df
    # If the large model can reproduce the small one, their residuals differ only along its columns.
    is_nested = k > 0 and small.n == large.n and math.isclose(small.sst, large.sst)
    if not (is_nested and math.isclose(small.residuals @ large.residuals, large.sse, rel_tol=1e-6)):
        raise InputError("Give two fits to one y: first with fewer columns, then those and more.")
    f = f_statistic(max(small.sse - large.sse, 0), k, large.sigma**2)
    return f, f_tail(f, k, large.df)


@dataclass(frozen=True, eq=False)
class Regression:
    """The results of `regress`, and the intervals that follow from them."""

    n: int
    df: int
    coefficients: Array
    fitted: Array
    residuals: Array
    sigma: float
    covariance: Array  # s²(X′X)⁻¹
    std_errors: Array
    t_values: Array
    p_values: Array
    leverage: Array
    sse: float
    ssr: float
    sst: float
    r_squared: float
    adj_r_squared: float
    f_statistic: float
    f_p_value: float

    @property
    def residual_quartiles(self) -> Array:
        """The sorted residuals 0, ¼, ½, ¾ and all of the way along, with straight lines between."""
        places = np.linspace(0, self.n - 1, 5)
        return np.asarray(np.interp(places, np.arange(self.n), np.sort(self.residuals)))

    @property
    def rstandard(self) -> Array:
        """Each residual over its own standard deviation, so that all can be judged on one scale."""
        # H's formula gives H′ = H, HX = X and HH = H. So e = (I − H)y is (I − H)ε, with the
        # covariance σ²(I − H)(I − H)′ = σ²(I − H). A point of high leverage h pulls the fit to
        # itself, and its residual has only the variance σ²(1 − h). At h = 1 it is always 0.
        spread = self.sigma * np.sqrt(np.where(self.leverage < 1 - 1e-7, 1 - self.leverage, np.nan))
        return np.array(list(map(ratio, self.residuals.tolist(), spread.tolist())))

    @property
    def cooks_distance(self) -> Array:
        """How far all the fitted values would move without each point: Σ(move)²/(p·s²)."""
        # Let the fit to the other points miss this one by d. Lower its y by d, and it lies on that
        # fit, which is then the fit to all. But lowering y by d lowers ŷ by hd. So ŷ − hd = y − d,
        # and d = e/(1 − h), with no refitting. All the fitted values move by d times a column of H,
        # and as HH = H, that column's squares add up to h. So Σ(move)² = he²/(1 − h)².
        h, p = self.leverage, self.n - self.df
        return np.asarray(self.rstandard**2 * h / (1 - h) / p)

    @property
    def log_likelihood(self) -> float:
        """The log of the data's density, at the β and σ that make it largest."""
        # Each point adds the log of a normal density, −½·[log(2πσ²) + e²/σ²]. The best β is the one
        # with the least SSE. The derivative in σ² is zero at SSE/n, where the e²/σ² add up to n.
        log_variance = math.log(2 * math.pi * self.sse / self.n) if self.sse else -math.inf
        return -self.n / 2 * (log_variance + 1)

    @property
    def aic(self) -> float:
        """Akaike's criterion: how badly the model should fit *new* data. Smaller is better."""
        # The fit takes in the errors along its p axes. That lowers SSE by pσ² on average, and puts
        # the fitted values off by as much, so fresh responses would be missed by 2pσ² more than
        # these were. In −2·log-likelihood, that is 2 for each coefficient if σ is known. We take on
        # trust that, for large n, estimating σ costs just 2 more.
        return -2 * self.log_likelihood + 2 * (self.n - self.df + 1)

    def coefficient_intervals(self, level: float = 0.95) -> Array:
        """A row for each coefficient: b ± t*·SE."""
        return np.transpose(interval(self.coefficients, self.std_errors, self.df, level))

    def mean_at(self, row: ArrayLike) -> tuple[float, float]:
        """The estimated mean response at a new row x of X, and its variance."""
        x = numbers(row, "row")
        if len(x) != len(self.coefficients):
            raise InputError("The row needs a value for each column of X, the ones included.")
        # x′b is a weighted sum of the estimates. They are not independent, so its variance takes
        # the covariance of every pair, times their two weights: s²·x′(X′X)⁻¹x.
        return float(x @ self.coefficients), float(x @ self.covariance @ x)

    def confidence_interval(self, row: ArrayLike, level: float = 0.95) -> tuple[float, float]:
        """Where the *mean* response at this row lies."""
        mean, variance = self.mean_at(row)
        return interval(mean, math.sqrt(variance), self.df, level)

    def prediction_interval(self, row: ArrayLike, level: float = 0.95) -> tuple[float, float]:
        """Where *one new* response at this row will lie. It brings an error of its own."""
        mean, variance = self.mean_at(row)
        return interval(mean, math.sqrt(variance + self.sigma**2), self.df, level)


# WHERE THIS METHOD LOSES ITS DIGITS. A computer keeps about 16. When columns nearly line up, as the
# ones, year and year² do, what tells them apart lies in their last few digits, and errors there are
# magnified in b. The factor is X's *condition number*. Forming X′X squares it: where the problem
# itself would cost 8 digits, the normal equations cost all 16, and nothing in the answer shows it.
#
# The cure is to subtract the means first, as simple.py did, and to go on in that way: take from
# each column all that the earlier ones explain. That is linear/solver.py, which slr.lm runs.


def digits_lost(X: Array, y: Array) -> float:
    """Roughly how many of the 16 digits the normal equations would lose.

    >>> year = np.arange(1991.0, 2021)
    >>> round(digits_lost(np.c_[year**0, year], year % 7))
    5
    >>> round(digits_lost(np.c_[year**0, year, year**2], year % 7))
    11
    """
    lengths = np.linalg.norm(X, axis=0)  # a column's units cost no digits, so we take them out
    if not (lengths.all() and y.std()):
        return math.inf
    condition = np.linalg.cond(X / lengths)
    # A y that hardly varies, such as 1e12 + 1, 1e12 + 3, …, has spent digits on its mean as well.
    return math.log10(condition * max(condition, abs(y.mean()) / y.std()))


def checked(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """X and y as arrays, if this chapter's method can be trusted on them."""
    table, response = numbers(X, "X", dimensions=2), numbers(y, "y")
    check_pairs(X, y, "X", least=table.shape[1] + 1)
    if not (table == 1).all(axis=0).any():
        raise InputError("X needs a column of ones. slr.lm can fit a model without an intercept.")
    if digits_lost(table, response) > 9:
        raise InputError(
            "The normal equations would lose more than 9 of their 16 digits: the columns of X "
            "nearly depend on one another, or y hardly varies. slr.lm copes with such data."
        )
    return table, response
