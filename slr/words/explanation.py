"""The calculation by hand, with your own numbers.

Each step gives a formula, the numbers that go into it, the result, and the function that derives
it. The formulas here are only text, and the results are the fit's own. `lm` never forms the
textbook's sums, such as X′X, so numpy adds those up afresh.
"""

import decimal
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..base.arguments import require_level
from ..base.arithmetic import Array, length, quietly, to_decimal
from ..formula import predictors
from ..linear.lm import Fit
from ..linear.model import Model, aic, parameter_count, read_new_rows
from ..series.arima import ArimaFit, forecast_errors, on_timeline
from ..series.checks import future_columns
from ..series.likelihood import whiten
from ..simple import centre
from . import explanation_steps as steps
from .explanation_steps import MOST_PREDICTIONS, Step, row_sum, shown, sum_of_products
from .extrapolation import cautions
from .wording import CALCULATOR, Text, equation, matrix, period_text, subscript, text_of, total

DECIMALS = np.frompyfunc(to_decimal, 1, 1)


@quietly
def explain(fit: Model, newdata: Any = None, level: float = 0.95) -> Text:
    """Show the working, from the data to a prediction at `newdata` or else at the first row.

    >>> from slr import lm
    >>> fit = lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})
    >>> print(explain(fit).split("\\n\\n")[3])
    3. The line  [slr.simple.regress]
      b₁ = Sxy / Sxx = 6 / 10 = 0.6
      b₀ = ȳ − b₁ × x̄ = 4 − 0.6 × 3 = 2.2
    """
    newdata = read_new_rows(fit, newdata, "explain")
    require_level(level)
    notation = [f"The working for {fit.design.formula.text}, with n = {fit.n}."]
    notation += [f"  {b} is the coefficient of {fit.names[j]}." for j, b in shown(fit).items()]
    if rest := parameter_count(fit) - 1 - len(shown(fit)):
        notation.append(f"  The other {rest} are found in the same way, and are not shown.")
    if isinstance(fit, Fit):
        is_line = fit.design.formula.intercept and len(fit.names) == fit.rank == 2
        notation += linear_notation(fit, is_line)
        working = (line_steps if is_line else matrix_steps)(fit, newdata, level)
    else:
        assert isinstance(fit, ArimaFit)
        working = series_steps(fit, newdata, level)
    with decimal.localcontext(CALCULATOR):
        numbered = [
            [f"{number}. {title}  [slr.{source}]", *lines]
            for number, (title, source, lines) in enumerate(working, start=1)
        ]
    return text_of([notation, *numbered])


def linear_notation(fit: Fit, is_line: bool) -> Iterator[str]:
    for name in np.array(fit.names, object)[fit.solution.aliased]:
        yield f"  {name} is a combination of earlier columns, so it is left out of X."
    yield f"  y is {' − '.join([fit.design.formula.response, *fit.design.formula.offsets])}."
    if fit.design.weights is not None:
        yield "  w is a row's weight. A row of weight 0 does not count towards n."
    if is_line:
        yield f"  x is {fit.names[1]}."


def source(fit: Fit, in_chapter: str) -> str:
    """The function to read. No chapter has weights, so those send the reader to the library."""
    return in_chapter if fit.design.weights is None else "linear.lm.fit_design"


def wide_columns(fit: Fit) -> tuple[Array, Array | None]:
    """[X y] and the weights: as Decimals, if their products would leave float64's range."""
    columns, w = fit.design.columns_and_response(), fit.design.weights
    sizes = [*columns.max(axis=1), *columns.min(axis=1), 1 if w is None else w.max()]
    if not all(size == 0 or 1e-30 < abs(size) < 1e30 for size in sizes):
        columns = DECIMALS(columns)
    return columns, None if w is None else same_kind(columns, w)


def same_kind(columns: Array, values: Array) -> Array:
    return np.asarray(DECIMALS(values)) if columns.dtype == object else values


def centred(v: Array, weights: Array | None) -> tuple[Any, Array]:
    """The mean and the deviations. Chapter 1 finds them, unless there are weights or Decimals."""
    if weights is None and v.dtype != object:
        return centre(v)
    rough = np.average(v, weights=weights)
    missed = np.average(v - rough, weights=weights)  # by rounding
    return rough + missed, v - rough - missed


def line_steps(fit: Fit, newdata: Any, level: float) -> Iterator[Step]:
    """One predictor and an intercept, by sums."""
    columns, weights = wide_columns(fit)
    ones, x, y = columns
    w, n, each = ("", "n", ones) if weights is None else ("w", "Σw", weights)
    count, x_total, y_total = columns @ each
    (x_mean, x_less_mean), (y_mean, y_less_mean) = centred(x, weights), centred(y, weights)
    weighted = x_less_mean if weights is None else weights * x_less_mean
    sxx, sxy = weighted @ x_less_mean, weighted @ y_less_mean
    known = steps.estimates(fit) | {n: count, f"Σ{w}x": x_total, f"Σ{w}y": y_total}
    known |= {"x̄": x_mean, "ȳ": y_mean, "Sxx": sxx, "Sxy": sxy}

    yield "The means", source(fit, "simple.centre"), [
        *(total("Σw", "", "{}", [weights], count) if w else []),
        *row_sum(fit, "", "x", "{}", [x], x_total),
        *equation("x̄", f"[Σ{w}x] / [{n}]", known),
        *row_sum(fit, "", "y", "{}", [y], y_total),
        *equation("ȳ", f"[Σ{w}y] / [{n}]", known),
    ]  # fmt: skip
    dx, dy = [x, x_mean], [y, y_mean]
    yield "Sums of squares and products about the means", source(fit, "simple.regress"), [
        *row_sum(fit, "Sxx", "(x − x̄)²", "({} − {})²", dx, sxx),
        *row_sum(fit, "Sxy", "(x − x̄)(y − ȳ)", "({} − {}) × ({} − {})", dx + dy, sxy),
    ]  # fmt: skip
    yield "The line", source(fit, "simple.regress"), [
        *equation("b₁", "[Sxy] / [Sxx]", known),
        *equation("b₀", "[ȳ] − [b₁] × [x̄]", known),
    ]  # fmt: skip
    standard_errors = "Standard errors", source(fit, "simple.slope_standard_error"), [
        *equation("SE(b₁)", "[s] / √[Sxx]", known),
        *equation("SE(b₀)", f"[s] × √(1/[{n}] + [x̄]² / [Sxx])", known),
    ]  # fmt: skip

    def mean_error(row: Array, se: float) -> list[str]:
        formula = f"[s] × √(1/[{n}] + ([x] − [x̄])² / [Sxx])"
        return equation("SE(mean)", formula, known | {"x": row[1], "SE(mean)": se})

    yield from steps.scatter_and_tests(fit, level, known, "simple.regress", standard_errors)
    yield from steps.predictions(fit, newdata, level, "simple.Line", mean_error)


def matrix_steps(fit: Fit, newdata: Any, level: float) -> Iterator[Step]:
    """Any other design, by matrices."""
    columns, weights = wide_columns(fit)
    kept, picked, labels = ~fit.solution.aliased, [*shown(fit)], [*shown(fit).values()]
    xt, w = ("X′", "") if weights is None else ("X′W", "w")
    x, y = columns[picked], columns[-1]
    wx, wy = (x, y) if weights is None else (x * weights, y * weights)
    xtx, xty = wx @ x.T, (columns[:-1] @ wy)[kept]
    # Inverting X′X could lose every digit (see least_squares.py), so we take the fit's own root.
    root = same_kind(columns, fit.solution.recipes)
    inverse = root.T[picked] @ root[:, kept]

    solution, errors, known = [], [], steps.estimates(fit)
    for i, b in enumerate(labels):
        solution += total(b, f"its row of C times {xt}y", "{} × {}", [inverse[i], xty], known[b])
        known[f"C[{b}, {b}]"] = inverse[i, i]
        errors += equation(f"SE({b})", f"[s] × √[C[{b}, {b}]]", known)
    if fit.rank:
        derivation = source(fit, "least_squares.normal_equations")
        yield f"The normal equations, {xt}X b = {xt}y", derivation, [
            f"  X has a column for each coefficient. Each entry is Σ{w}uv for two columns u and v.",
            *(["  W has the weights on its diagonal."] if w else []),
            *matrix(f"{xt}X", labels, labels, xtx),
            *matrix(f"{xt}y", labels, [""], xty[: len(labels), None]),
        ]  # fmt: skip
        yield f"Their solution, b = ({xt}X)⁻¹{xt}y", derivation, [
            "  slr reaches the same b by making the columns orthogonal, which loses fewer digits.",
            *matrix(f"C = ({xt}X)⁻¹", labels, labels, inverse[:, : len(labels)]),
            *solution,
        ]  # fmt: skip

    def mean_error(row: Array, se: float) -> list[str]:
        along = root @ same_kind(columns, row)
        h, cx = along @ along, along @ root[:, kept]
        lines = total("x′Cx", "Σx(Cx)", "{} × {}", [row[kept], cx], h)
        at_row = known | {"(x′Cx)": h, "SE(mean)": se}
        return lines + equation("SE(mean)", "[s] × √[(x′Cx)]", at_row)

    chapter = "least_squares.regress"
    standard_errors = "Standard errors, from the diagonal of C", source(fit, chapter), errors
    yield from steps.scatter_and_tests(fit, level, known, chapter, standard_errors)
    yield from steps.predictions(fit, newdata, level, "least_squares.Regression", mean_error)


def series_steps(fit: ArimaFit, newdata: Any, level: float) -> Iterator[Step]:
    """A regression with ARIMA errors. Its estimates come from a search, but can be checked."""
    known, symbols = steps.estimates(fit), shown(fit).values()
    yield "The model", "arma.autocovariances", error_model(fit)
    yield "The estimates that make the likelihood largest", "arma.regress", [
        "  Given φ and θ, least squares on the whitened data finds b. A search finds φ and θ.",
        *(line for b in symbols for line in equation(b, "", known)),
        *(f"  {line}" for note in fit.notes for line in note.splitlines()),
    ]  # fmt: skip
    yield "The errors, the shocks and the likelihood", "arma.log_likelihood", likelihood(fit)
    if symbols:
        yield "Standard errors", "arma.curvatures", [
            "  The more sharply log L curves at its peak, the smaller they are.",
            *(line for b in symbols for line in equation(f"SE({b})", "", known)),
        ]  # fmt: skip
    yield from steps.inference(fit, level, known, "Z is standard normal")
    if newdata is not None or not predictors.variables(fit.design):
        yield "Forecasts", "series.arima.forecast_errors", forecasts(fit, newdata, level)


def error_model(fit: ArimaFit) -> Iterator[str]:
    p, d, q = fit.order
    u = "v" if d else "u"
    carried = [f"φ{subscript(k)} {u}[t−{k}]" for k in range(1, p + 1)]
    echoed = [f"θ{subscript(k)} ε[t−{k}]" for k in range(1, q + 1)]
    yield f"  In period t, the response is {steps.regression_part(fit)} plus an error u[t]."
    if d:
        yield f"  v is u after differencing, u[t] − u[t−1], done {d} time{'s' * (d > 1)}."
    yield f"  {u}[t] is {' + '.join([*carried, 'ε[t]', *echoed])}."
    yield "  The shocks ε are independent and normal, with standard deviation σ."


def likelihood(fit: ArimaFit) -> Iterator[str]:
    design, e = fit.design, fit.residuals[fit.observed]
    shrinkage = whiten(fit.process, *on_timeline(fit.errors[None] / fit.sigma, fit.observed))[1]
    known = {"u": fit.errors[0], "y": design.y[0], "SSE": to_decimal(length(e)) ** 2, "n": fit.n}
    known |= {"s": fit.sigma, "D": shrinkage, "log L": fit.log_likelihood, "AIC": aic(fit)}
    yield "  Every observed period has an error u. For the first:"
    yield from sum_of_products(fit, "u", "[y] − (Σbx)", known, design.columns(), design.offset, 0)
    yield "  Its residual e is what earlier errors did not foretell, scaled to variance σ²."
    yield from total("SSE", "Σe²", "{}²", [e], known["SSE"])
    yield from equation("s", "√([SSE] / [n])", known)
    yield "  D is the log of the factor by which whitening shrinks volumes."
    yield from equation("D", "", known)
    yield from equation("log L", "−[n]/2 × (log(2 × π × [s]²) + 1) − [D]", known)
    known["parameters"] = parameter_count(fit)
    yield from equation("AIC", "−2 × [log L] + 2 × [parameters]", known)


def forecasts(fit: ArimaFit, newdata: Any, level: float) -> Iterator[str]:
    (rows, offset), expected = future_columns(fit.design, newdata), fit.expect(newdata)
    horizons = fit.horizons(newdata, len(expected.centre))
    outside = cautions(fit, newdata, len(horizons))
    yield "  û is the error expected, given those so far. SE counts the shocks still to come."
    for i, u in enumerate(forecast_errors(fit, horizons)[0][:MOST_PREDICTIONS]):
        known = {"ŷ": expected.centre[i], "û": u, "SE": expected.se_new[i]}
        yield f"  {period_text(horizons[i]).capitalize()}:"
        yield from sum_of_products(fit, "ŷ", "Σbx + [û]", known, rows, offset, i)
        yield from equation("SE", "", known)
        yield from steps.interval(fit, level, "ŷ", "SE", known)
        if outside[i]:
            yield f"  {outside[i]}"
