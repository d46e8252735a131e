"""CHAPTER 1: a straight line through points, and every number that R prints about it.

The model says that each response y is a line in the predictor x, plus an error:

    yᵢ = β₀ + β₁xᵢ + εᵢ        for the points i = 1, …, n.

The errors ε are independent and normal, with mean 0 and one standard deviation σ. The Greek letters
are the truth, which we never see. From the data we get estimates: b₀ for the intercept β₀, b₁ for
the slope β₁, and s for σ. Σ means "add up over the points", and x̄ and ȳ are the two means.

"On average" and "from sample to sample" imagine the study done again at *the same x*, with fresh
errors. So x, and anything made from x alone, is a constant. If the x were drawn at random too, all
that follows holds for the ones that we drew, as long as the errors have nothing to do with them.

Five points are few enough to check on paper. Here x̄ = 3 and ȳ = 4. ŷ is the fitted line's height
at x, e is how far the point misses it, and the last row names four of the columns' totals:

      x   y │ x − x̄   y − ȳ │ (x − x̄)²   (x − x̄)(y − ȳ)   (y − ȳ)² │   ŷ    e = y − ŷ    e²
      1   2 │  −2      −2   │    4             4             4     │  2.8     −0.8      0.64
      2   4 │  −1       0   │    1             0             0     │  3.4      0.6      0.36
      3   5 │   0       1   │    0             0             1     │  4.0      1.0      1.00
      4   4 │   1       0   │    1             0             0     │  4.6     −0.6      0.36
      5   5 │   2       1   │    4             2             1     │  5.2     −0.2      0.04
                             Sxx = 10       Sxy = 6       SST = 6                  SSE = 2.4

Everything else follows from those totals. Glance at the results now; the code derives each one.

>>> line = regress([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])
>>> round(line.slope, 4), round(line.intercept, 4)      # 6/10, and 4 − 0.6 × 3
(0.6, 2.2)
>>> round(line.sigma, 4), round(line.slope_se, 4)       # √(2.4/3), and that over √10
(0.8944, 0.2828)
>>> round(line.slope_t, 4), round(line.slope_p, 4)      # 0.6/0.2828, on 3 degrees of freedom
(2.1213, 0.124)
>>> round(line.r_squared, 4), round(line.f_statistic, 4)  # 3.6/6, and 3.6/0.8
(0.6, 4.5)
>>> [round(end, 2) for end in line.prediction_interval(6)]  # 5.8 ± 3.182 × √(0.8 × 2.1)
[1.68, 9.92]

There 3.182 is the t* that leaves 95% in the middle, and 2.1 is 1 + 1/5 + (6 − 3)²/10.
"""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Array: TypeAlias = NDArray[Any]


def regress(x: ArrayLike, y: ArrayLike) -> "Line":
    """Fit the line that makes the sum of squared vertical misses as small as it can be."""
    x_mean, dx = centre(numbers(x, "x"))
    y_mean, dy = centre(numbers(y, "y"))
    check_pairs(x, y, "x", least=3)
    if not dx.any():
        raise InputError("x is constant, so no slope can be found.")
    n = len(dx)

    # THE LINE. A point's miss is its residual, e = y − ŷ, where ŷ = b₀ + b₁x is its fitted value.
    # The derivatives of Σe² with respect to b₀ and b₁ are −2Σe and −2Σxe. At the minimum both are
    # zero, and so is the second less x̄ times the first:
    #     Σe = 0, so the line passes through (x̄, ȳ), and e = (y − ȳ) − b₁(x − x̄);
    #     Σ(x − x̄)e = 0, which on putting in that e reads Sxy − b₁Sxx = 0.
    sxx = float(dx @ dx)  # a @ b multiplies pair by pair and adds up: Σ(x − x̄)²
    sxy = float(dx @ dy)
    slope = sxy / sxx
    intercept = y_mean - slope * x_mean
    residuals = dy - slope * dx

    # THE SCATTER. The line was chosen to hug these very points, so the residuals run smaller than
    # the true errors. They obey the two equations above, which leaves n − 2 of them free to vary:
    # the degrees of freedom. Dividing by n − 2, not n, makes s² right on average. Take that on
    # trust until `axes_of` in chapter 3, which proves it.
    sse = float(residuals @ residuals)
    df = n - 2
    s = math.sqrt(sse / df)

    # THE TESTS. Is the slope far from zero, when measured in its own standard errors (how much it
    # varies from sample to sample: see below)? The intercept is the height of the line at x = 0.
    slope_se = slope_standard_error(s, sxx)
    intercept_se = height_standard_error(s, n, sxx, distance=0 - x_mean)
    slope_t = ratio(slope, slope_se)
    intercept_t = ratio(intercept, intercept_se)

    # THE SHARE EXPLAINED. Each y − ȳ is b₁(x − x̄) + e. Square and add up: the cross term is
    # 2b₁Σ(x − x̄)e = 0, so the total sum of squares splits cleanly, SST = SSR + SSE, into the
    # part that the regression explains and the part that is left as error.
    ssr = slope * slope * sxx
    sst = ssr + sse
    r_squared = ratio(ssr, sst)
    # Even a useless predictor explains a little by luck. Comparing variances, each sum over its
    # own degrees of freedom, takes that luck away on average. SST has n − 1, as Σ(y − ȳ) = 0.
    adj_r_squared = 1 - ratio(sse / df, sst / (n - 1))
    # If β₁ = 0, b₁² averages σ²/Sxx, so SSR averages σ², as s² does. A ratio F far above 1 counts
    # against that. And F = b₁²Sxx/s² is just t²: here the F test and the t test are the same test.
    f_statistic = ratio(ssr, sse / df)

    return Line(
        n=n, df=df, x_mean=x_mean, y_mean=y_mean, sxx=sxx, sxy=sxy, sst=sst, ssr=ssr, sse=sse,
        sigma=s, intercept=intercept, intercept_se=intercept_se, intercept_t=intercept_t,
        intercept_p=p_value(intercept_t, df), slope=slope, slope_se=slope_se, slope_t=slope_t,
        slope_p=p_value(slope_t, df), r_squared=r_squared, adj_r_squared=adj_r_squared,
        f_statistic=f_statistic, residuals=residuals,
    )  # fmt: skip


def slope_standard_error(s: float, sxx: float) -> float:
    """How far the slope would vary from sample to sample:  SE(b₁) = s / √Sxx.

    >>> slope_standard_error(s=2.0, sxx=16.0)
    0.5
    """
    # Because Σ(x − x̄) = 0, the slope is a weighted sum of the responses: b₁ = Σwy, with
    # w = (x − x̄)/Sxx. Put in y = β₀ + β₁x + ε. As Σw = 0 and Σwx = 1, that leaves b₁ = β₁ + Σwε.
    # The w are constants and each ε averages 0, so b₁ averages β₁: it is *unbiased*. It is also
    # normal, as any weighted sum of independent normals is (a fact that we take on trust).
    # Variances of independent terms add, and a multiplier enters squared, so Var(b₁) = σ²Σw² =
    # σ²/Sxx. A wide spread of x holds the line steady. s stands in for σ.
    return s / math.sqrt(sxx)


def height_standard_error(s: float, n: int, sxx: float, distance: float) -> float:
    """How far the line's height would vary, at a `distance` x − x̄ from the centre of the data.

    >>> height_standard_error(s=2.0, n=16, sxx=10.0, distance=0.0)
    0.5
    """
    # The height is ȳ + b₁(x − x̄). The line can shift, as ȳ does with variance σ²/n, and it can
    # tilt, which matters more the farther out we look. The variance of a sum is the two variances
    # plus twice their *covariance*, the average product of their two misses. For weighted sums Σaε
    # and Σwε that is σ²Σaw. Here each a is 1/n, and with the w above Σw = 0, so the variances add.
    return s * math.sqrt(1 / n + distance**2 / sxx)


def p_value(t: float, df: int) -> float:
    """The chance of a t at least this far from zero, on either side, if the true value is zero.

    >>> round(p_value(1.0, df=1), 10)
    0.5
    """
    # Estimate / SE would be standard normal if we knew σ. We divide by s, which is sometimes too
    # small, so large ratios are more common. Chapter 3 shows that SSE/σ² is a sum of df squared
    # normals, independent of the estimate. Chapter 2 builds Student's t distribution from just
    # that, and shows that scipy's fdtrc(1, df, t²) is the area of its two tails.
    return float(special.fdtrc(1, df, t * t))


def interval(estimate: Any, se: Any, df: float, level: float) -> tuple[Any, Any]:
    """A range around the estimate that captures the truth in a share `level` of all samples."""
    if not 0 < level < 1:
        raise InputError(f"The level must lie between 0 and 1, such as 0.95, not {level!r}.")
    # (estimate − truth)/SE has the t distribution. Let t* be the point with half of 1 − level
    # above it. Then in that share of samples, the estimate is within t*·SE of the truth.
    t_star = -float(special.stdtrit(df, (1 - level) / 2))
    return estimate - t_star * se, estimate + t_star * se


@dataclass(frozen=True, eq=False)
class Line:
    """The results of `regress`, and the intervals that follow from them."""

    n: int
    df: int
    x_mean: float
    y_mean: float
    sxx: float
    sxy: float
    sst: float
    ssr: float
    sse: float
    sigma: float  # s, which R calls the residual standard error
    intercept: float
    intercept_se: float
    intercept_t: float
    intercept_p: float
    slope: float
    slope_se: float
    slope_t: float
    slope_p: float
    r_squared: float
    adj_r_squared: float
    f_statistic: float
    residuals: Array

    def __post_init__(self) -> None:
        self.residuals.setflags(write=False)

    def __repr__(self) -> str:
        b0, b1, sign = self.intercept, self.slope, "-" if self.slope < 0 else "+"
        return (
            f"y = {b0:.6g} {sign} {abs(b1):.6g} x, from {self.n} points\n"
            f"intercept: SE {self.intercept_se:.4g}, t {self.intercept_t:.4g}, "
            f"p {self.intercept_p:.4g}\n"
            f"slope:     SE {self.slope_se:.4g}, t {self.slope_t:.4g}, p {self.slope_p:.4g}\n"
            f"s = {self.sigma:.4g} on {self.df} degrees of freedom, R² = {self.r_squared:.4g}"
        )

    @property
    def correlation(self) -> float:
        """Pearson's r: the slope when x and y are both in standard deviations. Its square is R²."""
        return ratio(self.sxy, math.sqrt(self.sxx * self.sst))

    def slope_interval(self, level: float = 0.95) -> tuple[float, float]:
        """The true slopes that a t test would not reject."""
        return interval(self.slope, self.slope_se, self.df, level)

    def predict(self, x: float) -> float:
        """The height of the line at x."""
        return self.y_mean + self.slope * (x - self.x_mean)

    def confidence_interval(self, x: float, level: float = 0.95) -> tuple[float, float]:
        """Where the *mean* response at x lies. With more data, this shrinks to a point."""
        se = height_standard_error(self.sigma, self.n, self.sxx, x - self.x_mean)
        return interval(self.predict(x), se, self.df, level)

    def prediction_interval(self, x: float, level: float = 0.95) -> tuple[float, float]:
        """Where *one new* response at x will lie. No amount of data shrinks this to a point."""
        # A new point misses our line for two independent reasons: our line is not the true one,
        # and the point has an error of its own. So the variance gains a whole σ².
        se = height_standard_error(self.sigma, self.n, self.sxx, x - self.x_mean)
        return interval(self.predict(x), math.sqrt(se**2 + self.sigma**2), self.df, level)


def centre(v: Array) -> tuple[float, Array]:
    """The mean, and each value's deviation from it."""
    # A computer keeps about 16 digits. Measuring from the first value spends none of them on
    # what all the values share, such as the first eight digits of a timestamp.
    deviations = v - v[0]
    shift = deviations.sum() / len(v)
    deviations -= shift
    return float(v[0] + shift), deviations


def ratio(top: float, bottom: float) -> float:
    """top / bottom. A perfect fit has no scatter to divide by: then x/0 is ±∞ and 0/0 is NaN."""
    return top / bottom if bottom else top * math.inf


# CHECKS ON THE INPUT, for all four chapters. There is no more statistics in this file.


class InputError(ValueError):
    """The input cannot be used. The message names the cause and says what to change."""


def numbers(values: Any, name: str, dimensions: int = 1) -> Array:
    """A column (or a table) of numbers, whose squares can be added up."""
    try:
        array = np.asanyarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError
        array = np.ma.filled(array.astype(float, copy=False), np.nan)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers. slr.lm takes text and dates.") from None
    array = array[:, 0] if dimensions == 1 and array.shape[1:] == (1,) else array
    if array.ndim != dimensions or not array.size:
        raise InputError(f"{name} must be a {'column' if dimensions == 1 else 'table'} of numbers.")
    sizes = np.maximum(array.max(axis=0), -array.min(axis=0))
    if not np.isfinite(sizes).all():
        row = np.argwhere(~np.isfinite(array))[0, 0] + 1
        raise InputError(f"{name} is missing or infinite in row {row}. slr.lm leaves out gaps.")
    if ((sizes > 1e70) | ((sizes > 0) & (sizes < 1e-60))).any():
        raise InputError(f"The squares of {name} would overflow or underflow. Use slr.lm.")
    return array


def check_pairs(x: Any, y: Any, name: str, least: int) -> None:
    """Each x must have its y. In pandas, that also means that their rows have the same labels."""
    if len(x) != len(y):
        raise InputError(f"{name} has {len(x)} values or rows, but y has {len(y)}.")
    if len(y) < least:
        raise InputError(f"This fit and its scatter need {least} points, but there are {len(y)}.")
    if hasattr(x, "iloc") and hasattr(y, "iloc") and not x.index.equals(y.index):
        raise InputError(f"{name} and y have different indexes. For positions, use .to_numpy().")
