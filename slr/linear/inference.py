"""Standard errors, tests and intervals for coefficients.

One pattern serves throughout. An estimate is normal around the truth, so

    t = (estimate − truth) / standard error

has Student's t distribution on the residual degrees of freedom. A test supposes a truth and asks
whether t is surprising. An interval collects every supposed truth for which it would not be.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ..base.arguments import require, require_choice, require_count, require_level, require_number
from ..base.arithmetic import Array, length, quietly
from ..base.errors import InputError
from ..display import printing
from ..display.tables import Printed, Table, position
from ..distributions import t_tail, two_sided_tail
from .model import Model, require_model

ALTERNATIVES = ("two.sided", "two-sided", "less", "greater")


@dataclass(frozen=True, eq=False, repr=False)
class Robust(Printed):
    """Tests of coefficients with the standard errors of robust.py. It prints as R's coeftest."""

    model: Model  # with its covariance and degrees of freedom replaced
    type: str

    @property
    def std_errors(self) -> Array:
        """NaN for an aliased coefficient, and for one that rests on a row of leverage 1."""
        return self.model.std_errors

    @property
    def df(self) -> float:
        """The degrees of freedom for t."""
        return self.model.df_residual

    @property
    def names(self) -> tuple[str, ...]:
        return self.model.names

    @property
    def coefficients(self) -> Table:
        """The table that is printed. As in R, it has no aliased rows."""
        table: Table = coefficient_table(self.model, "t")[~np.isnan(self.model.coefficients)]
        return table

    def intervals(self, level: float) -> Table:
        """What `confint` gives."""
        return self.model.intervals(level)

    def __str__(self) -> str:
        table = printing.coefficients_text(self.coefficients, digits=5)
        return f"\nt test of coefficients:\n\n{table}\n"


def model_of(fit: Model | Robust) -> Model:
    """The estimates and their covariance, whichever way that was found."""
    if isinstance(fit, Robust):
        return fit.model
    require_model(fit)
    return fit


@quietly
def vcov(fit: Model | Robust) -> Table:
    """The covariance of each pair of estimates: s²(X′X)⁻¹, with variances on its diagonal."""
    fit = model_of(fit)
    # Two estimates vary together as far as the same reaches move both. That is the textbook's
    # formula: the recipes R turn X into orthogonal columns of length 1, so R X′X R′ = I, the table
    # that changes nothing, and therefore R′R = (X′X)⁻¹.
    covariances = fit.cov_root.T @ fit.cov_root
    aliased = np.isnan(fit.coefficients)
    covariances[aliased, :] = covariances[:, aliased] = np.nan
    return Table(covariances, fit.names, fit.names, undefined=np.outer(~aliased, ~aliased))


@quietly
def coefficient_tests(fit: Model) -> Array:
    """A row for each coefficient: the estimate, its standard error, t against zero, and p."""
    se = fit.std_errors
    t = fit.coefficients / se
    p = [two_sided_tail(value, fit.df_residual) for value in t.tolist()]
    return np.array([fit.coefficients, se, t, p]).T


def coefficient_table(fit: Model, letter: str) -> Table:
    """The same under R's headings, where the statistic is called t or z."""
    headings = "Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"
    return Table(coefficient_tests(fit), fit.names, headings)


class HasIntervals(Protocol):
    """A fit, or a bootstrap of one."""

    def intervals(self, level: float) -> Table: ...


def confint(fit: HasIntervals, level: float = 0.95) -> Table:
    """Intervals made so that, over many samples, a share `level` of them hold the true value."""
    if not hasattr(fit, "intervals"):
        require_model(fit)
    if isinstance(level, str) and level in getattr(fit, "names", ()):  # R's second argument
        raise InputError(f"For one coefficient's interval, use slr.confint(fit)[{level!r}]")
    require_level(level)
    return fit.intervals(level)


@dataclass(frozen=True, repr=False)
class TTest(Printed):
    """A t test of one coefficient or of a combination, with its two-sided interval."""

    name: str
    estimate: float
    std_error: float
    null: float
    alternative: str
    statistic: float
    df: float
    p_value: float
    level: float
    lower: float
    upper: float

    def __str__(self) -> str:
        return printing.t_test_text(**vars(self))


def t_test(
    fit: Model | Robust,
    coefficient: Any,
    null: float = 0.0,
    alternative: str = "two.sided",
    level: float = 0.95,
) -> TTest:
    """Test whether a coefficient, or a combination such as {"a": 1, "b": -1}, equals `null`.

    `alternative` is "two.sided", "less" or "greater": where the truth lies if it does not.
    """
    fit = model_of(fit)
    require_number(null, "null")
    require_choice(alternative, "alternative", ALTERNATIVES)
    require_level(level)
    multipliers = combination(fit.names, coefficient)
    return combination_test(fit, multipliers, null, alternative, level)


@quietly
def combination_test(fit: Model, c: Array, null: float, alternative: str, level: float) -> TTest:
    """The t test of c·b = Σcⱼbⱼ."""
    # Combine first, then take the length. Adding the coefficients' own variances would ignore
    # that they err together: when the slope comes out high, the intercept tends to come out low.
    used = (c != 0) & ~np.isnan(fit.coefficients)
    estimate = c[used] @ fit.coefficients[used]
    se = length(fit.cov_root[:, used] @ c[used])
    # A combination with an aliased coefficient in it has a value only if the data can speak to it.
    if c[~used].any() and not fit.is_estimable(c):
        estimate = se = np.float64(np.nan)

    t, df = float((estimate - null) / se), fit.df_residual
    if alternative == "greater":
        p = t_tail(t, df)
    elif alternative == "less":
        p = t_tail(-t, df)
    else:
        p = two_sided_tail(t, df)
    lower, upper = map(float, fit.bounds(estimate, se, level))
    name = printing.combination_text(fit.names, c)
    return TTest(
        name=name,
        estimate=float(estimate),
        std_error=float(se),
        null=null,
        alternative=alternative,
        statistic=t,
        df=df,
        p_value=p,
        level=level,
        lower=lower,
        upper=upper,
    )


def combination(names: Sequence[str], wanted: Any) -> Array:
    """The multiplier of each coefficient, from a name, a position or {name: multiplier}.

    >>> combination(["(Intercept)", "a", "b"], {"a": 1, "b": -1})
    array([ 0.,  1., -1.])
    """
    multipliers = np.zeros(len(names))
    for key, multiplier in wanted.items() if isinstance(wanted, Mapping) else [(wanted, 1)]:
        require_number(multiplier, f"The multiplier of {key!r}")
        if not isinstance(key, str):
            require_count(key, "A coefficient's position", 0, len(names) - 1)
        multipliers[position(names, key) if isinstance(key, str) else key] += multiplier
    require(multipliers.any(), "Name at least one coefficient, with a multiplier other than 0.")
    return multipliers
