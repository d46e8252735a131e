"""Fitted models as values, with only the numbers that the student would have seen."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

INTERCEPT = "(Intercept)"
# The keys of slr's report, and statsmodels' names for them.
PER_TERM = {"coefficients": "params", "std_errors": "bse"}
PER_TERM |= {"t_values": "tvalues", "p_values": "pvalues"}
OVERALL = {"n": "nobs", "df_residual": "df_resid", "r_squared": "rsquared"}
OVERALL |= {"adj_r_squared": "rsquared_adj", "f_statistic": "fvalue", "f_p_value": "f_pvalue"}
OVERALL |= {"log_likelihood": "llf", "aic": "aic", "bic": "bic"}
# The response's name and the number of rows, which scikit-learn's estimators do not keep.
FITTED_TO: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Summary:
    """What a statsmodels summary, or one of its tables, was made from. It holds only text."""

    results: Any
    alpha: float
    has_terms: bool = True
    has_overall: bool = True


def as_model(value: Any, is_result: bool = False) -> dict[str, Any] | None:
    """A fit that is a function's result answers with all that it holds."""
    if isinstance(summary := getattr(value, "_summary_of", None), Summary):
        return from_statsmodels(summary.results, summary)
    packages = {kind.__module__.partition(".")[0] for kind in type(value).__mro__}
    if "statsmodels" in packages and hasattr(value, "params") and hasattr(value, "model"):
        if not (is_result and hasattr(value, "resid")):
            return from_statsmodels(value, None)
        model = from_statsmodels(value, Summary(value, alpha=0.05))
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


def from_statsmodels(results: Any, summary: Summary | None) -> dict[str, Any]:
    data = results.model.data
    names = list(getattr(results.model, "param_names", None) or results.model.exog_names)
    constant = getattr(data, "const_idx", None)
    order = sorted(range(len(names)), key=lambda i: i != constant)

    def by_term(values: Any) -> list[float]:
        listed = list(values)
        return [float(listed[i]) for i in order]

    numbers: dict[str, Any] = {}
    if summary is None:
        numbers["coefficients"] = by_term(results.params)
    if summary and summary.has_terms:
        numbers |= {key: by_term(getattr(results, name)) for key, name in PER_TERM.items()}
        ends = results.conf_int(summary.alpha)
        lower, upper = getattr(ends, "values", ends).T
        numbers |= {"coefficient_lower": by_term(lower), "coefficient_upper": by_term(upper)}
    if summary and summary.has_overall:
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


def note_response(estimator: Any, X: Any = None, y: Any = None, *_: Any, **__: Any) -> None:
    """Takes the arguments of scikit-learn's `fit`."""
    names = list(getattr(y, "columns", [getattr(y, "name", None)]))
    name = names[0] if len(names) == 1 and isinstance(names[0], str) else None
    FITTED_TO[estimator] = {"response": name, "n": len(y)}


def from_scikit_learn(estimator: Any) -> dict[str, Any]:
    coefficients = estimator.coef_.ravel().tolist()
    terms = list(getattr(estimator, "feature_names_in_", []))
    if getattr(estimator, "fit_intercept", True):
        coefficients.insert(0, estimator.intercept_.item())
        terms = terms and [INTERCEPT, *terms]
    about = {"formula": None, "response": None, "terms": terms or None, "n": None}
    about |= FITTED_TO.get(estimator, {})
    return {"type": "model", **about, "numbers": {"coefficients": coefficients}}
