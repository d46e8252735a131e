"""What every fitted model has, and the first things to ask of one.

There are two kinds: `Fit` in lm.py, and `ArimaFit` in series/arima.py. Each supplies the methods
below, and everything that is the same for both is written once, in terms of them.
"""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, TypeVar, overload

import numpy as np

from ..base.arguments import require, require_fit
from ..base.arithmetic import Array, Number, length, like, log, plain, quietly
from ..base.errors import InputError
from ..base.hints import Hinted
from ..base.labels import RowLabels
from ..data.columns import is_data
from ..display import printing
from ..display.tables import Printed, Table, Vector, distinct, named_array
from ..distributions import t_critical
from ..formula.design import Design
from ..formula.new_rows import as_table

Result = TypeVar("Result", covariant=True)


class Expected(NamedTuple):
    """What a model expects at some rows."""

    centre: Array
    se_mean: Array  # the standard error of the mean response
    se_new: Array  # and of one new response
    labels: RowLabels


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(Printed, Hinted, ABC):
    call: str
    design: Design
    names: tuple[str, ...]
    coefficients: Array  # NaN where aliased
    # A square root of the estimates' covariance: b − β = Σⱼ zⱼ·cov_root[j], for independent
    # standard normal zⱼ. For a line, the slope has the one entry s/√Sxx. Standard errors are
    # lengths from this table. Unlike variances, they do not overflow in extreme units.
    cov_root: Array
    sigma: float  # s, the estimate of σ
    residuals: Array
    residual_rows: Array | range  # the row of the data for each residual
    errors: Array  # y − Xb in each of the design's rows
    n: int  # the observations that count
    df_residual: float  # degrees of freedom for t; infinite where the theory is only for large n
    order: tuple[int, int, int] = (0, 0, 0)  # of the ARIMA process that the errors follow

    def __post_init__(self) -> None:
        object.__setattr__(self, "coefficients", named_array(self.coefficients, self.names))

    @property
    @abstractmethod
    def log_likelihood(self) -> Number:
        """The log of the data's probability density, at the parameters that make it largest."""

    @abstractmethod
    def fitted_array(self) -> Array:
        """The response less the residuals."""

    @abstractmethod
    def white_residuals(self) -> tuple[Array, Array]:
        """What should be independent with one variance, and the row of the data for each."""

    @abstractmethod
    def expect(self, newdata: Any, weights: Any = None) -> Expected:
        """Predictions at new rows, where a new response has the weight 1 unless given."""

    @abstractmethod
    def summarise(self) -> Printed:
        """What `summary` gives."""

    def predictions(self, newdata: Any) -> Vector:
        """What `expect` predicts, without the standard errors."""
        expected = self.expect(newdata)
        return Vector(expected.centre, expected.labels)

    def is_estimable(self, c: Array) -> bool:
        """Whether the data determine the combination c·β."""
        return True

    def on_coefficients(self, row: Array) -> Array:
        """A row of X as a multiplier for each coefficient."""
        return row

    @property
    def std_errors(self) -> Array:
        """Each coefficient's standard deviation from sample to sample. NaN where it is aliased."""
        b = self.coefficients  # each errs by a sum of independent parts, whose variances add
        return named_array(np.where(b == b, length(self.cov_root.T), b), self.names)

    def bounds(self, estimate: Number, se: Number, level: float) -> tuple[Number, Number]:
        """estimate ± t*·SE."""
        margin = like(se, t_critical(level, self.df_residual)) * se
        return estimate - margin, estimate + margin

    @quietly
    def intervals(self, level: float) -> Table:
        """What `confint` gives."""
        ends = np.array(self.bounds(self.coefficients, self.std_errors, level)).T
        estimated = ~np.isnan(self.coefficients)[:, None]
        return Table(ends, self.names, printing.interval_labels(level), undefined=estimated)


class HasSummary(Protocol[Result]):
    def summarise(self) -> Result: ...


def require_model(fit: Any) -> None:
    require_fit(fit, Model, "slr.lm or slr.arima")


def read_new_rows(fit: Model, newdata: Any, function: str) -> Any:
    """Check the first two arguments of a `function` that predicts, and give the new data."""
    if isinstance(newdata, Model) and not isinstance(fit, Model):
        raise InputError(f"The fit comes first: slr.{function}(fit, new_rows)")
    require_model(fit)
    is_series = fit.made_by == "arima"
    if newdata is None or (is_series and isinstance(newdata, numbers.Number)):
        return newdata
    return as_table(fit.design, newdata, also=fit.design.times if is_series else ())


def summary(fit: HasSummary[Result]) -> Result:
    """What R's summary reports: each coefficient's test, s, and for `lm` R² and the F test."""
    if not isinstance(fit, Model) and is_data(fit):
        frame = "data" if hasattr(fit, "describe") else "pandas.DataFrame(data)"
        raise InputError(
            "This needs a fit from slr.lm or slr.arima, not data. "
            f"To summarise data, use {frame}.describe()"
        )
    require_model(fit)
    return fit.summarise()


def coef(fit: Model) -> Vector:
    """The estimates b, which are NaN for aliased columns."""
    require_model(fit)
    return Vector(np.asarray(fit.coefficients), fit.names)


def residuals(fit: Model) -> Vector:
    """What the model misses: e = y − ŷ."""
    require_model(fit)
    return Vector(fit.residuals, RowLabels(fit.residual_rows, fit.design.labels))


def fitted(fit: Model) -> Vector:
    """What the model expects at each row: for `lm`, ŷ = Xb, plus any offset."""
    require_model(fit)
    return Vector(fit.fitted_array(), RowLabels(fit.residual_rows, fit.design.labels))


def model_matrix(fit: Model) -> Table:
    """X: the columns that the formula made from the data."""
    require_model(fit)
    return Table(fit.design.columns().T, fit.design.row_labels, fit.design.names)


def log_likelihood(fit: Model) -> float:
    """The log of the probability density of the data, at the parameters that make it largest."""
    require_model(fit)
    return plain(fit.log_likelihood)


def parameter_count(fit: Model) -> int:
    """The coefficients that were estimated, and one more for σ."""
    return int(np.count_nonzero(fit.coefficients == fit.coefficients)) + 1  # NaN is not itself


@overload
def aic(fit: Model, /) -> float: ...
@overload
def aic(fit: Model, other: Model, /, *others: Model) -> Table: ...
def aic(fit: Model, *others: Model) -> float | Table:
    """Akaike's criterion, by which smaller is better. Several fits give a table.

    A model fits its own data better than it would fit new data, by about one unit of
    log-likelihood for each parameter. AIC takes that back, and by tradition multiplies by −2.
    """
    if others:
        return side_by_side([fit, *others], "AIC", aic)
    return -2 * log_likelihood(fit) + 2 * parameter_count(fit)


@overload
def bic(fit: Model, /) -> float: ...
@overload
def bic(fit: Model, other: Model, /, *others: Model) -> Table: ...
def bic(fit: Model, *others: Model) -> float | Table:
    """Schwarz's criterion. Its price of log n a parameter grows, so luck cannot keep paying it."""
    if others:
        return side_by_side([fit, *others], "BIC", bic)
    return plain(-2 * log_likelihood(fit) + log(like(fit.sigma, fit.n)) * parameter_count(fit))


def side_by_side(fits: list[Model], heading: str, criterion: Callable[[Model], float]) -> Table:
    """A row for each fit. Likelihoods can be compared only if they are of the same numbers."""
    for fit in fits:
        require_model(fit)
        observations(fits[0]).require_same_observations(observations(fit))
        require(
            fit.order[1] == fits[0].order[1],
            "The models are differenced a different number of times, so their responses differ.",
        )
    rows = [[parameter_count(fit), criterion(fit)] for fit in fits]
    labels = [printing.model_label(fit.design.formula.text, fit.order) for fit in fits]
    return Table(np.array(rows), distinct(labels), ["df", heading])


def observations(fit: Model) -> Design:
    """The rows that count, in the data's order. The weights go: they are part of the model."""
    design = fit.design
    order = np.argsort(design.rows)
    if design.weights is not None:
        order = order[design.weights[order] > 0]
    return replace(design.in_order(order), weights=None)
