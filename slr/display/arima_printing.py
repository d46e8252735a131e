"""The layout of R's printed ARIMA fit. Everything here takes plain values."""

from collections.abc import Sequence

from ..base.arithmetic import Array
from .printing import call_text, coefficients_text, rounded
from .r_format import format_number, lay_out_table
from .tables import Table

NOT_CONVERGED = "The search did not converge: the likelihood may be higher elsewhere."
AR_BOUNDARY = (
    "The fit is on the boundary of stationarity: an AR root lies on the unit circle.\n"
    "Try a difference, or fewer terms."
)
MA_BOUNDARY = (
    "The fit is on the boundary of invertibility: an MA root lies on the unit circle,\n"
    "where tests and intervals for the MA terms do not hold. Short series do this by chance."
)
OVER_DIFFERENCED = "An MA root at 1 undoes a difference, so there may be one too many."
NO_DRIFT = (
    "Differencing removes the intercept, so this model has no drift. For a drift, add a\n"
    "regressor that counts the periods, as in y ~ year."
)
FLAT = "The data do not pin down the ARMA coefficients, so their standard errors are NaN."


def figures_text(sigma: float, log_likelihood: float, aic: float, notes: Sequence[str]) -> str:
    """The closing line, and anything that the reader should beware of."""
    figures = (
        f"sigma^2 estimated as {format_number(sigma * sigma, 4)}:  "
        f"log likelihood = {format_number(round(log_likelihood, 2))},  "
        f"aic = {format_number(round(aic, 2))}"
    )
    return "\n".join([figures, *notes])


def arima_fit_text(
    call: str, names: Sequence[str], estimates: Array, errors: Array, end: str
) -> str:
    """What R prints for a fit: four decimals, except that a small number never shows as 0."""
    if not names:
        return f"{call_text(call)}\n{end}"
    pairs = zip(estimates.tolist(), errors.tolist())
    cells = [rounded(pair, [round(x, 4) for x in pair], 7, "NaN") for pair in pairs]
    table = lay_out_table(["", "s.e."], zip(names, cells), gap=2)
    return f"{call_text(call)}Coefficients:\n{table}\n\n{end}"


def arima_summary_text(call: str, coefficients: Table, end: str) -> str:
    """The same with a test of each coefficient, laid out as for a linear model."""
    table = f"Coefficients:\n{coefficients_text(coefficients)}\n" if len(coefficients) else ""
    return f"{call_text(call)}{table}\n{end}"
