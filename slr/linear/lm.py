"""`lm`: from a formula and data to a fitted linear model.

The model is y = Xβ + ε. The errors are independent and normal with mean 0 and variance σ², or
σ²/wᵢ if there are weights: a point that is the mean of four measurements deserves the weight 4.

A formula's *terms* become the columns of X. A number gives one column. A *factor*, which sorts the
rows into groups, gives a 0/1 column for each group but the first. An *offset* is a term whose
coefficient is fixed at 1. (formula/design.py does that work.)

The solver writes y as a reach along each orthogonal direction (the *effects*), plus the residuals.
All these pieces are at right angles, so by Pythagoras their squares add up:

    ‖y‖² = effect₁² + effect₂² + … + effectₚ² + SSE.

Every sum of squares is some of those terms added together. The intercept's effect² is nȳ², so
leaving it out measures variation about the mean.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arguments import require, require_fit, require_number
from ..base.arithmetic import (
    Array,
    Number,
    hypotenuse,
    length,
    like,
    log,
    nan_like,
    pi,
    plain,
    quietly,
    read_only,
)
from ..base.errors import listing, warn
from ..base.hints import Hinted
from ..base.labels import RowLabels, as_array
from ..display import printing
from ..display.tables import Printed, Table, Vector
from ..distributions import f_tail
from ..formula.design import Design, build_design
from ..formula.terms import require_formula_and_data
from .inference import coefficient_table
from .model import Expected, Model
from .originals import Originals, from_data
from .rank import RankRule
from .solver import Solution, estimable, fitted_at, positions, solve, unit_directions


def lm(
    formula: str, data: Any = None, weights: Any = None, subset: Any = None, tol: Any = None
) -> "Fit":
    """Fit a linear model. Rows with a missing value are left out.

    `weights` is an array, a column's name, or an expression such as "1/sd^2". `subset` is a mask,
    row numbers from 0, or a condition such as "year > 1958".

    A column that depends on earlier ones gets no coefficient. A column of the data does so if under
    1e-7 of its centred length is left, and one that the formula computes if only rounding error is.
    `tol=1e-7` gives R's rule instead, which compares what is left with the whole length.

    >>> fit = lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})
    >>> round(float(fit.coefficients[1]), 10)
    0.6
    """
    require_formula_and_data(formula, data)
    if tol is not None:
        require_number(tol, "tol", least=1e-15)
    design = build_design(formula, data, weights, subset)
    call = printing.call("lm", design.formula.text, subset=subset, weights=weights)
    return fit_design(design, rank_rule(design, tol), call)


def rank_rule(design: Design, tol: Number = None) -> RankRule:
    """The rule that decides which of a design's columns are aliased."""
    originals = Originals(design.columns_and_response, design.weights, from_data(design))
    return RankRule(tol, originals=originals)


@quietly
def fit_design(design: Design, rule: RankRule, call: str = "") -> "Fit":
    """The mathematics of `lm`, once the formula has become arrays."""
    solution = solve(design.columns_and_response(), design.weights, rule)

    # A row of weight zero is not an observation, and an aliased column costs no degree of freedom.
    n = len(design.y) if design.weights is None else int(np.count_nonzero(design.weights))
    rank = len(design.names) - int(np.count_nonzero(solution.aliased))
    s = solution.residual_length / np.sqrt(like(design.y, n - rank))

    # Independent normal errors of one size (as they are, once multiplied by √w) look the same along
    # any perpendicular axes. So their reaches uⱼ·ε along the orthogonal directions are independent,
    # each with standard deviation σ. A reach along uⱼ moves b by uⱼ's recipe.
    cov_root = read_only(s * solution.recipes)

    b = read_only(np.where(solution.aliased, nan_like(design.y), solution.coefficients))
    return Fit(
        call=call,
        design=design,
        names=design.names,
        coefficients=b,
        cov_root=cov_root,
        sigma=s,
        residuals=solution.residuals,
        residual_rows=design.rows,
        errors=solution.residuals,
        n=n,
        df_residual=n - rank,
        solution=solution,
        rank=rank,
        rule=RankRule(rule.tol, rule.precision),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Model):
    """A linear model, fitted by least squares."""

    made_by = "lm"
    df_residual: int
    solution: Solution
    rank: int  # the coefficients that could be estimated
    rule: RankRule  # without its originals, which would keep a second copy of X alive

    def explained(self) -> tuple[Number, int]:
        """√SSR, the length of what the predictors explain, and its degrees of freedom.

        The comparison is with the mean, or with zero if the model has no intercept. That is why
        dropping the intercept often raises R²: the rival has become weaker.
        """
        skip = int(self.design.formula.intercept)
        return length(self.solution.effects[skip:]), self.rank - skip

    def f_test(self, root_sum: Number, df: int) -> tuple[float, float]:
        """F and its p-value, for the sum of squares `root_sum`² that `df` columns explain."""
        f = (root_sum / self.sigma) ** 2 / df
        return plain(f), f_tail(f, df, self.df_residual)

    @quietly
    def summarise(self) -> "Summary":
        root_ssr, df_model = self.explained()
        root_sst = hypotenuse(root_ssr, self.solution.residual_length)
        unexplained = (self.solution.residual_length / root_sst) ** 2
        f, p = self.f_test(root_ssr, df_model)
        return Summary(
            fit=self,
            all_coefficients=coefficient_table(self, "t"),
            sigma=plain(self.sigma),
            df_residual=self.df_residual,
            r_squared=plain((root_ssr / root_sst) ** 2),
            adj_r_squared=plain(1 - unexplained * (self.df_residual + df_model) / self.df_residual),
            f_statistic=f,
            df_model=df_model,
            f_p_value=p,
        )

    @property
    @quietly
    def log_likelihood(self) -> Number:
        # Each point adds the log of its normal density, −½·[log(2πσ²/w) + w·e²/σ²]. Whatever σ is,
        # the best b makes SSE smallest: least squares is maximum likelihood. Setting the derivative
        # in σ² to zero gives σ² = SSE/n, and then the w·e²/σ² add up to n.
        n, w = like(self.residuals, self.n), self.design.weights
        log_variance = 2 * log(self.solution.residual_length) - log(n)
        log_weights = 0 if w is None else log(counted(self, w)).sum()
        return (log_weights - n * (log(2 * pi(n)) + log_variance + 1)) / 2

    def fitted_array(self) -> Array:
        return self.design.y - self.residuals

    def white_residuals(self) -> tuple[Array, Array]:
        return counted(self, weighted_residuals(self)), counted(self, as_array(self.design.rows))

    def is_estimable(self, c: Array) -> bool:
        return bool(estimable(self.solution, c[:, None]).all())

    def rows_and_centres(self, newdata: Any) -> tuple[Array, Array, RowLabels]:
        """The rows of X at which to predict, the prediction at each, and their labels."""
        if newdata is None:
            return self.design.columns(), self.fitted_array(), self.design.row_labels
        rows, offset = self.design.new_columns(newdata)
        centre = self.mean_response(rows) + (0 if offset is None else offset)
        return rows, centre, self.design.new_labels(newdata, len(centre))

    def predictions(self, newdata: Any) -> Vector:
        _, centre, labels = self.rows_and_centres(newdata)
        return Vector(centre, labels)

    def expect(self, newdata: Any, weights: Any = None) -> Expected:
        rows, centre, labels = self.rows_and_centres(newdata)
        # The squares of a row's positions along the orthogonal directions add up to x′(X′X)⁻¹x.
        # With one predictor they are 1/√n and (x − x̄)/√Sxx, which gives the formula in simple.py.
        along = positions(self.solution, rows)
        se = self.sigma * np.sqrt((along * along).sum(axis=0, initial=like(rows, 0)))
        se = np.where(centre == centre, se, centre)
        own = self.sigma if weights is None else self.sigma / np.sqrt(weights)
        return Expected(centre, se_mean=se, se_new=hypotenuse(se, own), labels=labels)

    def mean_response(self, rows: Array) -> Array:
        """x·b for each new row, or NaN where it hangs on which aliased column was dropped."""
        known = estimable(self.solution, rows)
        if not known.all():
            warn(
                f"No prediction for the new rows {listing((np.flatnonzero(~known) + 1).tolist())}: "
                "they break a dependence between the model's columns that held in all the fitted "
                "data."
            )
        return np.where(known, fitted_at(self.solution, rows), nan_like(rows))

    def __str__(self) -> str:
        return printing.fit_text(self.call, self.names, self.coefficients)


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Printed, Hinted):
    """The numbers in R's summary(lm(...)). It prints as R's does."""

    made_by = "lm"
    fit: Fit
    all_coefficients: Table  # with a row of NaN for each aliased column
    sigma: float
    df_residual: int
    r_squared: float
    adj_r_squared: float
    f_statistic: float
    df_model: int
    f_p_value: float

    @property
    def coefficients(self) -> Table:
        """The table without its aliased rows, as R gives it."""
        table, aliased = self.all_coefficients, self.fit.solution.aliased
        return table[~aliased] if aliased.any() else table

    def __str__(self) -> str:
        design = self.fit.design
        return printing.summary_text(
            call=self.fit.call,
            residuals=Vector(weighted_residuals(self.fit), design.row_labels),
            weighted=design.weights is not None and bool(np.ptp(design.weights)),
            coefficients=self.all_coefficients,
            sigma=self.sigma,
            df=self.df_residual,
            missing=design.n_missing,
            r_squared=(self.r_squared, self.adj_r_squared),
            f_test=(self.f_statistic, self.df_model, self.f_p_value),
        )


def require_scatter(fit: Any) -> None:
    require_fit(fit, Fit)
    require(
        fit.df_residual, "The fit has as many coefficients as rows, so it has no residuals to use."
    )


def weighted_residuals(fit: Fit) -> Array:
    """√w·e, which puts precise and imprecise points on the one scale of σ."""
    w = fit.design.weights
    return fit.residuals if w is None else np.sqrt(w) * fit.residuals


def estimated_columns(fit: Fit) -> Array:
    """[X y] for a refit. Aliased columns are zero, so that what the fit left out stays out."""
    columns = fit.design.columns_and_response()
    columns[:-1][fit.solution.aliased] *= 0
    return columns


def counted(fit: Fit, values: Array) -> Array:
    """Values for each row (along the last axis), without the rows of weight zero."""
    w = fit.design.weights
    return values if w is None or fit.n == len(w) else values[..., w > 0]


def counted_directions(fit: Fit) -> Array:
    """The fit's orthogonal directions, each of length 1, over the rows that count."""
    return counted(fit, unit_directions(fit.solution, fit.design.weights))
