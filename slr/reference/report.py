"""The report: a fit's numbers under fixed names, shared by the fixtures, oracle and grader."""

import math
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..base.arguments import require, require_level
from ..base.arithmetic import length, quietly
from ..linear.anova import anova
from ..linear.diagnostics import influence
from ..linear.inference import coefficient_tests
from ..linear.lm import Fit, counted
from ..linear.model import Model, aic, bic, fitted, log_likelihood, read_new_rows, summary
from ..linear.robust import cluster_pushes, response_weights, row_pushes, stretched_residuals

if TYPE_CHECKING:  # a linear model's report need not wait for it
    from ..series.arima import ArimaFit

FORMAT = 1  # a new key does not change it


def jsonable(value: Any) -> Any:
    """Numbers as floats, with None for any that is undefined or infinite."""
    if isinstance(value, str | int | list):
        return value
    floats = np.asarray(value, float)
    if floats.ndim == 0:
        return float(floats) if math.isfinite(floats) else None
    finite = np.isfinite(floats)
    return floats.tolist() if finite.all() else np.where(finite, floats, None).tolist()  # type: ignore[call-overload]


def series_keys(fit: "ArimaFit") -> dict[str, Any]:
    return {
        "order": list(fit.order),
        "converged": fit.converged,
        "on_boundary": fit.on_boundary,
        "fitted": fit.fitted_array(),
        "residuals": fit.residuals,
    }


def linear_keys(fit: Fit, cluster: Any) -> dict[str, Any]:
    overall, terms, rows = summary(fit), anova(fit), influence(fit)
    whole = "df_residual", "r_squared", "adj_r_squared", "f_statistic", "f_p_value"
    return {
        **{key: getattr(overall, key) for key in whole},
        **robust_keys(fit, cluster),
        "anova_terms": list(terms.rows),
        "anova_df": [int(df) for df in terms["Df"]],
        "anova_sum_sq": terms["Sum Sq"],
        "fitted": counted(fit, fitted(fit).values),
        "residuals": counted(fit, fit.residuals),
        **{key: rows[key] for key in ("leverage", "rstandard", "rstudent", "cooks_distance")},
    }


def robust_keys(fit: Fit, cluster: Any) -> dict[str, Any]:
    a = response_weights(fit)
    pushes = {kind: row_pushes(fit, a, e) for kind, e in stretched_residuals(fit).items()}
    if cluster is not None:
        pushes["cluster"] = cluster_pushes(fit, a, cluster)
    exists = ~fit.solution.aliased & (fit.df_residual > 0)
    return {
        f"{kind.lower()}_std_errors": np.where(exists, length(each), np.nan)
        for kind, each in pushes.items()
    }


@quietly
def report(
    fit: Model, newdata: Any = None, level: float = 0.95, cluster: Any = None
) -> dict[str, Any]:
    """Every number of a fit, and of its predictions at `newdata`, ready for `json.dumps`.

    >>> from slr import lm
    >>> round(report(lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}))["r_squared"], 10)
    0.6
    """
    newdata = read_new_rows(fit, newdata, "report")
    require_level(level)
    require(cluster is None or isinstance(fit, Fit), "Clusters are only for a fit from slr.lm.")

    def interval(name: str, estimate: Any, se: Any) -> dict[str, Any]:
        ends = fit.bounds(estimate, se, level)
        return dict(zip((f"{name}_lower", f"{name}_upper"), ends))

    b, se, t, p = coefficient_tests(fit).T
    found = {
        "format": FORMAT,
        "formula": fit.design.formula.source,
        "n": fit.n,
        "sigma": fit.sigma,
        "log_likelihood": log_likelihood(fit),
        "aic": aic(fit),
        "bic": bic(fit),
        "terms": list(fit.names),
        "coefficients": b,
        "std_errors": se,
        "t_values": t,
        "p_values": p,
        **interval("coefficient", b, se),
        **(
            linear_keys(fit, cluster)
            if isinstance(fit, Fit)
            else series_keys(cast("ArimaFit", fit))
        ),
    }
    if newdata is not None:
        centre, se_mean, se_new, _ = fit.expect(newdata)
        found |= {"predicted": centre, "se_fit": se_mean}
        found |= interval("mean", centre, se_mean) | interval("prediction", centre, se_new)
    return {key: jsonable(value) for key, value in found.items()}
