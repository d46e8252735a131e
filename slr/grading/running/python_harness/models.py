"""Fitted models as values, with only the numbers that the student would have seen."""

from functools import partial
from typing import Any

INTERCEPT = "(Intercept)"
# The keys of slr's report, and statsmodels' names for them.
PER_TERM = {"std_errors": "bse", "t_values": "tvalues", "p_values": "pvalues"}
OVERALL = {"n": "nobs", "df_residual": "df_resid", "r_squared": "rsquared"}
OVERALL |= {"adj_r_squared": "rsquared_adj", "f_statistic": "fvalue", "f_p_value": "f_pvalue"}
OVERALL |= {"log_likelihood": "llf", "aic": "aic", "bic": "bic"}


def as_model(value: Any, is_result: bool = False) -> dict[str, Any] | None:
    """A fit that is a function's result answers with all that it holds."""
    if isinstance(summarised := getattr(value, "_summarised", None), partial):
        return dict(summarised())
    packages = {kind.__module__.partition(".")[0] for kind in type(value).__mro__}
    if "statsmodels" in packages and hasattr(value, "params") and hasattr(value, "model"):
        if not (is_result and hasattr(value, "resid")):
            return from_statsmodels(value)
        model = from_statsmodels(value, ("terms", "overall"))
        model["numbers"] |= {
            "fitted": value.fittedvalues.tolist(),
            "residuals": value.resid.tolist(),
        }
        return model
    # A student's own estimator may borrow scikit-learn's base class, and names its own answers.
    if type(value).__module__.startswith("sklearn.") and hasattr(value, "coef_"):
        return from_scikit_learn(value)
    return None


def is_bare_fit(value: Any) -> bool:
    return isinstance(value, dict) and list(value.get("numbers", ())) == ["coefficients"]


def note_summary(summary: Any, results: Any, alpha: float) -> None:
    """A statsmodels summary and its tables hold only text. Have them remember what they round."""
    summary._summarised = partial(from_statsmodels, results, ("terms", "overall"), alpha)
    for table, part in zip(summary.tables, ("overall", "terms")):
        if isinstance(table, list):  # and not a data frame, which has its own numbers
            vars(table)["_summarised"] = partial(from_statsmodels, results, (part,), alpha)


def from_statsmodels(
    results: Any, parts: tuple[str, ...] = (), alpha: float = 0.05
) -> dict[str, Any]:
    """With the numbers in those parts of its summary, or else as a bare fit."""
    data = results.model.data
    names = list(getattr(results.model, "param_names", None) or results.model.exog_names)
    constant = getattr(data, "const_idx", None)
    order = sorted(range(len(names)), key=lambda i: i != constant)

    def by_term(values: Any) -> list[float]:
        listed = list(values)
        return [float(listed[i]) for i in order]

    numbers: dict[str, Any] = {}
    if "terms" in parts or not parts:
        numbers["coefficients"] = by_term(results.params)
    if "terms" in parts:
        numbers |= {key: by_term(getattr(results, name)) for key, name in PER_TERM.items()}
        ends = results.conf_int(alpha)
        lower, upper = getattr(ends, "values", ends).T
        numbers |= {"coefficient_lower": by_term(lower), "coefficient_upper": by_term(upper)}
    if "overall" in parts:
        shown = {key: getattr(results, name, None) for key, name in OVERALL.items()}
        numbers |= {key: float(number) for key, number in shown.items() if number is not None}

    # For bare arrays statsmodels makes up the names y and x1, which say nothing of the data.
    terms = [INTERCEPT if i == constant else str(names[i]) for i in order]
    formula = getattr(results.model, "formula", None)
    return {
        "type": "model",
        "formula": formula if isinstance(formula, str) else None,
        "response": str(data.ynames) if hasattr(data.orig_endog, "iloc") else None,
        "terms": terms if hasattr(data.orig_exog, "iloc") else None,
        "n": int(results.nobs),
        "numbers": numbers,
    }


def response_in(X: Any = None, y: Any = None, *_: Any, **__: Any) -> dict[str, Any]:
    """From the arguments of scikit-learn's `fit`, since its estimators do not keep it."""
    names = list(getattr(y, "columns", [getattr(y, "name", None)]))
    name = names[0] if len(names) == 1 and isinstance(names[0], str) else None
    return {"response": name, "n": len(y)} if hasattr(y, "__len__") else {}


def from_scikit_learn(estimator: Any) -> dict[str, Any]:
    coefficients = estimator.coef_.ravel().tolist()
    terms = list(getattr(estimator, "feature_names_in_", []))
    if getattr(estimator, "fit_intercept", True):
        coefficients.insert(0, estimator.intercept_.item())
        terms = terms and [INTERCEPT, *terms]
    return {"type": "model", "terms": terms or None, "numbers": {"coefficients": coefficients}}
