"""The layout of R's printed results. Everything here takes plain values, never a fit."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arithmetic import Array
from .r_format import (
    align,
    format_number,
    format_numbers,
    format_p_values,
    lay_out_table,
    lay_out_vector,
    printable,
    zap_small,
)
from .tables import Printed, Table, Vector

STARS = {0.001: "***", 0.01: "**", 0.05: "*", 0.1: "."}
ANOVA_TITLE = "Analysis of Variance Table", ""
LEGEND = "---\nSignif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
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


def rounded(values: Sequence[float], shown: Sequence[float], digits: int, na: str) -> list[str]:
    """Format `shown`, the rounded `values`, but never let a number that is not 0 print as 0."""
    cells = format_numbers(shown, digits, na)
    lost = [i for i, value in enumerate(values) if value != 0 and shown[i] == 0]
    for i, cell in zip(lost, format_numbers([values[i] for i in lost], digits - 1)):
        cells[i] = cell
    return [na if math.isnan(value) else cell for value, cell in zip(values, cells)]


def with_stars(
    rows: Sequence[str], columns: list[tuple[str, Sequence[str]]], p_values: Sequence[float]
) -> str:
    """A table, with stars and their legend if any p-value is below 0.1."""
    if not any(p < 0.1 for p in p_values):
        return lay_out_table(rows, columns)
    stars = [
        next((star for bound, star in STARS.items() if p <= bound), " " if p == p else "")
        for p in p_values
    ]
    return lay_out_table(rows, [*columns, ("", align(stars, left=True))]) + "\n" + LEGEND


def statistic_cells(values: Sequence[float], digits: int) -> list[str]:
    """A column of t or F values."""
    return format_numbers([round(value, digits - 1) for value in values], digits, "NaN")


def coefficients_text(table: Table, digits: int = 4) -> str:
    """Estimates, standard errors, statistics and p-values."""
    estimates, errors, statistics, p_values = table.values.T.tolist()
    # Estimates and standard errors share one format, with all the digits for the smallest of them.
    both = estimates + errors
    smallest = min((abs(x) for x in both if x and math.isfinite(x)), default=1)
    decimals = max(1, digits - 1 - math.floor(math.log10(smallest)))
    shared = rounded(both, [round(x, decimals) for x in both], digits, "NaN")
    cells = [
        shared[: len(table)],
        shared[len(table) :],
        statistic_cells(statistics, digits),
        format_p_values(p_values, digits - 1, "NaN"),
    ]
    # An aliased row is NA, not available, where NaN is an undefined result.
    cells = [["NA" if math.isnan(b) else x for b, x in zip(estimates, column)] for column in cells]
    return with_stars(table.rows, list(zip(table.columns, cells)), p_values)


def anova_text(titles: Sequence[str], blanks: Mapping[int, Sequence[int]], table: Table) -> str:
    """Sums of squares, then F and p. `blanks[row]` lists the columns that do not apply to a row."""
    *sums, statistics, p_values = table.values.T.tolist()
    cells = [[cell.strip() for cell in format_numbers(zap_small(c, 5), 5, "NaN")] for c in sums]
    cells += [statistic_cells(statistics, 5), format_p_values(p_values, 4, "NaN")]
    for row, columns in blanks.items():
        for column in columns:
            cells[column][row] = ""
    body = with_stars(table.rows, list(zip(table.columns, cells)), p_values)
    return "\n".join([*map(printable, titles), body])


def sequential_table(response: str, terms: list[str], rows: list[list[Any]]) -> Table:
    """R's analysis of variance for one model. The last row is that of the residuals."""
    printer = functools.partial(anova_text, [*ANOVA_TITLE, f"Response: {response}"], {-1: (3, 4)})
    headings = "Df", "Sum Sq", "Mean Sq", "F value", "Pr(>F)"
    return Table(np.array(rows), [*terms, "Residuals"], headings, printer=printer)


def comparison_table(models: Sequence[tuple[str, int, float]], changes: list[list[Any]]) -> Table:
    """The same for several: each model's df and SSE, and its change from the one before."""
    rows = [[*model[1:], *change] for model, change in zip(models, [[math.nan] * 4, *changes])]
    titles = [f"Model {i}: {model[0]}" for i, model in enumerate(models, start=1)]
    blanks = {0: range(2, 6)} | {i: range(4, 6) for i, row in enumerate(rows) if row[2] == 0}
    printer = functools.partial(anova_text, [*ANOVA_TITLE, *titles], blanks)
    return Table(
        np.array(rows), None, ("Res.Df", "RSS", "Df", "Sum of Sq", "F", "Pr(>F)"), printer=printer
    )


def deletions_table(formula: str, terms: list[str], rows: list[list[Any]]) -> Table:
    """R's table from drop1. The first row is that of the whole model."""
    blanks = {0: [0, 1, 4, 5]} | {i: [4, 5] for i, row in enumerate(rows) if row[0] == 0}
    titles = "Single term deletions", "", "Model:", formula
    printer = functools.partial(anova_text, titles, blanks)
    headings = "Df", "Sum of Sq", "RSS", "AIC", "F value", "Pr(>F)"
    return Table(np.array(rows), ["<none>", *terms], headings, printer=printer)


def model_label(formula: str, order: tuple[int, int, int]) -> str:
    """A fit's name in a table. R shows its variable's name, which Python does not pass on."""
    return f"{formula}, ARIMA{order}" if any(order) else formula


def call(function: str, formula: str, **options: object) -> str:
    """The call line, which shows an option given as an array by its own name."""
    given = (
        f", {k} = {v if isinstance(v, str) else k}" for k, v in options.items() if v is not None
    )
    return f"{function}(formula = {formula}{''.join(given)})"


def call_text(call: str) -> str:
    return f"\nCall:\n{printable(call)}\n\n"


def fit_text(call: str, names: Sequence[str], coefficients: Array) -> str:
    """What R prints for a fitted model."""
    if not names:
        return call_text(call) + "No coefficients\n"
    body = lay_out_vector(names, format_numbers(coefficients, 4), gap=2)
    return f"{call_text(call)}Coefficients:\n{body}\n"


def residuals_text(residuals: Vector, df: int, rank: int) -> str:
    """Quartiles of the residuals, or all of them where there are few."""
    if df == 0:
        return f"ALL {rank} residuals are 0: no residual degrees of freedom!"
    if df <= 5:
        return lay_out_vector(residuals.labels, format_numbers(residuals.values, 4))
    quartiles = zap_small(np.quantile(residuals.values, [0, 0.25, 0.5, 0.75, 1]).tolist(), 5)
    return lay_out_vector(["Min", "1Q", "Median", "3Q", "Max"], format_numbers(quartiles, 4))


def short(value: float) -> str:
    """Four significant digits in at least five columns."""
    return f"{value:5.4g}".replace("nan", "NaN").replace("inf", "Inf")


def summary_text(
    *,
    call: str,
    residuals: Vector,
    weighted: bool,
    coefficients: Table,
    sigma: float,
    df: int,
    missing: int,
    r_squared: tuple[float, float],
    f_test: tuple[float, int, float],
) -> str:
    """What R prints for the summary of a linear model."""
    aliased = int(np.isnan(coefficients.values[:, 0]).sum())
    lines = [
        call_text(call) + ("Weighted Residuals:" if weighted else "Residuals:"),
        residuals_text(residuals, df, len(coefficients) - aliased),
        "",
    ]
    if len(coefficients):
        note = f" ({aliased} not defined because of singularities)" if aliased else ""
        lines += ["Coefficients:" + note, coefficients_text(coefficients)]
    else:
        lines.append("No Coefficients")
    s = format_number(float(f"{sigma:.4g}"), na="NaN")
    lines += ["", f"Residual standard error: {s} on {df} degrees of freedom"]
    if missing:
        lines.append(f"  ({missing} observation{'s' * (missing > 1)} deleted due to missingness)")
    f, df_model, p = f_test
    if df_model:
        multiple, adjusted = map(short, r_squared)
        lines += [
            f"Multiple R-squared:  {multiple},\tAdjusted R-squared:  {adjusted} ",
            f"F-statistic: {short(f)} on {df_model} and {df} DF,  "
            f"p-value: {format_p_values([p], 4)[0]}",
        ]
    return "\n".join(lines) + "\n"


def figures_text(sigma: float, log_likelihood: float, aic: float, notes: Sequence[str]) -> str:
    """The closing line of an ARIMA fit, and anything that the reader should beware of."""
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


def interval_labels(level: float) -> list[str]:
    """The two tail percentages, never in scientific notation.

    >>> interval_labels(0.95)
    ['2.5 %', '97.5 %']
    """
    tail = 50 * (1 - level)
    decimals = len(
        np.format_float_positional(tail, 3, fractional=False, trim="-").partition(".")[2]
    )
    return [f"{percent:.{decimals}f} %" for percent in (tail, 100 - tail)]


def hypothesis_text(title: str, figures: dict[str, float], p_value: float, *notes: str) -> str:
    """What R prints for a hypothesis test."""
    p = format_p_values([p_value], 4)[0]
    parts = [f"{name} = {format_number(value, 5, 'NaN')}" for name, value in figures.items()]
    parts.append(f"p-value {p}" if p.startswith("<") else f"p-value = {p}")
    return "\n".join([f"\n\t{printable(title)}\n", ", ".join(parts), *map(printable, notes), ""])


@dataclass(frozen=True, repr=False)
class HypothesisTest(Printed):
    """A test statistic and its p-value."""

    title: str
    symbol: str
    statistic: float
    df: int
    p_value: float

    def __str__(self) -> str:
        figures = {self.symbol: self.statistic, "df": self.df}
        return hypothesis_text(self.title, figures, self.p_value)


def combination_text(names: Sequence[str], multipliers: Array) -> str:
    """A combination of coefficients.

    >>> combination_text(["a", "b", "c"], np.array([1, 0, -2.5]))
    'a - 2.5 * c'
    """
    text = "".join(
        (" - " if c < 0 else " + ") + (f"{format_number(abs(c))} * " if abs(c) != 1 else "") + name
        for name, c in zip(names, multipliers.tolist())
        if c
    )
    return ("-" if text.startswith(" -") else "") + text[3:]


def t_test_text(name: str, alternative: str, level: float, **figures: float) -> str:
    """A t test, or a z test where the degrees of freedom are infinite."""
    shown = {key: format_number(value) for key, value in figures.items()}
    relation = {"less": "less than", "greater": "greater than"}.get(alternative, "not equal to")
    t, df = figures["statistic"], figures["df"]
    statistic = {"t": t, "df": df} if df < math.inf else {"z": t}
    return hypothesis_text(
        f"{next(iter(statistic))} test of {name}",
        statistic,
        figures["p_value"],
        f"alternative hypothesis: the true value is {relation} {shown['null']}",
        f"estimate: {shown['estimate']}, standard error: {shown['std_error']}",
        f"{100 * level:g} percent two-sided interval: {shown['lower']} to {shown['upper']}",
    )


def titled_table(title: str, rows: Sequence[str], columns: Mapping[str, Any]) -> str:
    """A result that R has no layout for."""
    cells = ((heading, format_numbers(values, 4)) for heading, values in columns.items())
    return f"{title}\n\n{lay_out_table(rows, cells)}"


def prediction_text(
    fit: Vector | Table, se_fit: Vector, df: float, scale: float, whole: bool
) -> str:
    """What R prints for predictions with their standard errors."""
    centres, errors = (part.to_string() if whole else str(part) for part in (fit, se_fit))
    errors = f"[1] {format_number(se_fit[0])}" if len(se_fit) == 1 else errors
    return (
        f"$fit\n{centres}\n\n$se.fit\n{errors}\n\n$df\n[1] {format_number(df)}\n\n"
        f"$residual.scale\n[1] {format_number(scale)}\n"
    )
