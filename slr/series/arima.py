"""`arima`: regression whose errors follow an ARMA process, and forecasts from it.

The model is that of the chapter arma.py. This file takes the data to the search (search.py) in a
form free of their units, and brings the estimates and their standard errors back.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base import limits
from ..base.arguments import require
from ..base.arithmetic import Array, quietly, read_only
from ..base.errors import warn
from ..base.hints import Hinted
from ..display import printing
from ..display.tables import Printed, Table
from ..formula.design import Design, build_design
from ..formula.terms import require_formula_and_data
from ..linear.inference import coefficient_table
from ..linear.model import Expected, Model, aic
from ..linear.originals import Originals, from_data
from ..linear.rank import RankRule
from ..linear.solver import solve
from . import checks
from .forecasts import forecast
from .horizons import future_periods
from .likelihood import Process, predict_in_turn, whiten
from .search import Maximum, Search, refine
from .timeline import Timeline, timeline_of


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ArimaFit(Model):
    """A regression with ARIMA errors. Its coefficients are φ, then θ, then β.

    `sigma` is the standard deviation of the shocks. `residuals` estimates the shocks, with an entry
    for every period and NaN in the gaps. `n` counts the periods observed, less the d differences.
    """

    made_by = "arima"
    process: Process
    timeline: Timeline
    observed: Array  # the periods that are not gaps
    maximum: float  # of the log-likelihood
    converged: bool
    on_boundary: bool
    notes: tuple[str, ...]  # what the reader should beware of

    @property
    def ar(self) -> Array:
        return self.coefficients[: self.process.p]

    @property
    def ma(self) -> Array:
        return self.coefficients[self.process.p :][: self.process.q]

    @property
    def log_likelihood(self) -> float:
        return self.maximum

    def fitted_array(self) -> Array:
        """What was expected of each period, given those before it."""
        values = -self.residuals
        values[self.observed] += self.design.y
        return values

    def white_residuals(self) -> tuple[Array, Array]:
        return self.residuals, np.asarray(self.residual_rows)

    def on_coefficients(self, row: Array) -> Array:
        """φ and θ come first, and differencing drops the intercept."""
        k = len(self.ar) + len(self.ma)
        return np.concatenate([np.zeros(k), row[len(row) + k - len(self.names) :]])

    @quietly
    def expect(self, newdata: Any, weights: Any = None) -> Expected:
        """Forecasts. The regression gives x·b, and the errors so far foretell those to come.

        As in R, the standard error counts the shocks that we have not seen, but not the error in
        the estimates.
        """
        require(weights is None, "Forecasts from slr.arima take no weights.")
        rows, offset = checks.future_columns(self.design, newdata)
        b, count = self.coefficients[len(self.ar) + len(self.ma) :], rows.shape[1]
        errors, sd = forecast_errors(self, self.horizons(newdata, count))
        centre = b @ rows[len(rows) - len(b) :] + (0 if offset is None else offset) + errors
        se = np.where(np.isnan(centre), math.nan, sd)
        labels = self.design.new_labels(newdata, count)
        return Expected(centre=centre, se_mean=se, se_new=se, labels=labels)

    def summarise(self) -> "ArimaSummary":
        return ArimaSummary(
            fit=self,
            coefficients=coefficient_table(self, "z"),
            sigma=self.sigma,
            log_likelihood=self.maximum,
            aic=aic(self),
        )

    def horizons(self, newdata: Any, count: int) -> Array:
        """How many periods after the data's last row each of `count` new rows lies."""
        periods = future_periods(self.design, self.timeline, newdata, count)
        ahead = periods - (len(self.residual_rows) - 1)
        limits.require_within(int(ahead.max(initial=0)), checks.MOST_AHEAD, "periods to forecast")
        return ahead.astype(int)

    def closing_text(self) -> str:
        return printing.figures_text(self.sigma, self.log_likelihood, aic(self), self.notes)

    def __str__(self) -> str:
        estimates = self.coefficients, self.std_errors
        return printing.arima_fit_text(self.call, self.names, *estimates, self.closing_text())


@quietly
def arima(
    formula: str, data: Any = None, order: Any = None, subset: Any = None, time: Any = None
) -> ArimaFit:
    """Fit a regression with ARIMA errors of `order` (p, d, q), by exact maximum likelihood.

    The rows (of the `subset`, if any) are consecutive periods, or are placed by `time`: see
    timeline.py. A row with a missing value is a gap. Differencing removes any constant, so with
    d > 0 there is no intercept.

    >>> fit = arima("y ~ 1", {"y": [3, 4, 6, 7, None, 5, 3, 2, 2, 4, 5, 7]}, order=(1, 0, 0))
    >>> fit.names, fit.n
    (('ar1', 'intercept'), 11)
    """
    require_formula_and_data(formula, data, "slr.arima({}, order=(p, d, q))")
    p, d, q = order = checks.read_order(order)
    design = build_design(formula, data, None, subset)
    timeline = timeline_of(design, time, data)
    periods, observed = timeline.rows, timeline.periods_of(design.rows)
    if (np.diff(observed) < 0).any():
        design, observed = design.in_order(observed.argsort()), np.sort(observed)
    names = regressor_names(design, d)
    checks.require_enough(len(observed), len(periods), order, len(names))
    given, n = design.columns_and_response()[-len(names) - 1 :], len(observed) - d

    # THE START is ordinary least squares. Its orthogonal columns span the same space as X, and its
    # residuals differ from y by something in that space, so they pose the same problem. Scaled to
    # length 1, they carry no trace of the data's units or origins, and nor can the search. The
    # powers of time below d go in first, because differencing wipes them out.
    powers = (observed - observed.mean()) ** np.arange(d)[:, None]
    straight = [False] * d + from_data(design)[len(design.names) - len(names) :]
    originals = Originals(lambda: np.vstack([powers, given]), None, straight)
    ols = solve(originals.make(), rule=RankRule(originals=originals))
    unit = float(ols.residual_length)
    checks.require_estimable(names, ols.aliased[d:], d, unit)
    standard = np.vstack([ols.basis[d:] / ols.lengths[d:, None], ols.residuals / unit])
    columns, gaps = on_timeline(standard, observed)
    to_data_units = unit * ols.recipes[d:, d:]

    # THE SEARCH is over φ and θ alone, since least squares gives the best β and σ for each.
    search = Search(columns, gaps, order)
    if p + q:
        search.run()
    found = refine(search)
    best, process = found.profile, found.profile.process
    b = ols.coefficients[d:] + best.b @ to_data_units
    cov_root = covariance_root(found, whiten(process, columns, gaps)[0], to_data_units)

    # THE RESIDUALS. Each is the miss in predicting an error from those before it. Early on and
    # after a gap we predict less well, so each is scaled to have the same variance, σ².
    u = columns[-1] - best.b @ columns[:-1]
    predicted, sd = predict_in_turn(process, u, gaps)
    shocks = np.full(len(periods), math.nan)
    shocks[observed] = unit * ((u - predicted) / sd)[observed - observed[0]]

    labels = [f"ar{k + 1}" for k in range(p)] + [f"ma{k + 1}" for k in range(q)]
    call = printing.call(
        "arima",
        design.formula.text,
        order=f"c{order}",
        subset=subset,
        time="FALSE" if time is False else time,
    )
    # At the AR boundary the likelihood levels off only as a partial autocorrelation tends to ±1.
    ar_boundary = found.flat and bool((abs(process.partials) > math.tanh(4)).any())
    # n periods can resolve distances from the unit circle of about 1/n.
    roots = np.roots([1, *process.ma])
    ma_boundary = bool((abs(roots) > 1 - 0.02 / n).any())
    notes = {
        printing.NOT_CONVERGED: not found.converged,
        printing.AR_BOUNDARY: ar_boundary,
        printing.MA_BOUNDARY: ma_boundary,
        printing.OVER_DIFFERENCED: d and (abs(roots - 1) < 0.02 / n).any(),
        printing.FLAT: found.flat,
        printing.NO_DRIFT: d == 1 and design.formula.intercept and not names,
    }
    if not found.converged:
        warn(printing.NOT_CONVERGED)
    return ArimaFit(
        call=call,
        design=design,
        names=(*labels, *names),
        coefficients=read_only(np.concatenate([process.ar, process.ma, b])),
        cov_root=read_only(cov_root),
        sigma=unit * best.sigma,
        residuals=read_only(shocks),
        residual_rows=periods,
        errors=read_only(given[-1] - b @ given[:-1]),
        n=n,
        df_residual=math.inf,
        order=order,
        process=process,
        timeline=timeline,
        observed=read_only(observed),
        maximum=best.log_likelihood - n * math.log(unit),  # n values, each stretched by `unit`
        converged=found.converged,
        on_boundary=ar_boundary or ma_boundary,
        notes=tuple(text for text in notes if notes[text]),
    )


def covariance_root(found: Maximum, white: Array, to_data_units: Array) -> Array:
    """How the estimates respond to chance (see linear/model.py), by the *observed information*."""
    # Moving φ and θ drags the best β along, so an error in them is an error in β too. On top of
    # that comes the error that β would have if they were known: that of the whitened regression.
    k = found.profile.process.p + found.profile.process.q
    regression = found.profile.sigma * solve(white).recipes
    cov_root = np.vstack([found.cov_root, np.pad(regression, [(0, 0), (k, 0)])])
    cov_root[:, k:] = cov_root[:, k:] @ to_data_units
    if found.flat:  # along a level ridge, one φ and θ are as good as another
        cov_root = np.vstack([cov_root, np.zeros(cov_root.shape[1])])
        cov_root[:, :k] = math.nan
    return cov_root


def regressor_names(design: Design, d: int) -> tuple[str, ...]:
    """R's names for the columns of X that differencing d times leaves."""
    if not design.formula.intercept:
        return design.names
    return design.names[1:] if d else ("intercept", *design.names[1:])


def on_timeline(columns: Array, observed: Array) -> tuple[Array, Array]:
    """The columns from the first observed period to the last, and the gaps between.

    Straight lines bridge the gaps. No result depends on them, but sensible numbers round less.
    """
    times = np.arange(observed[0], observed[-1] + 1)
    if len(times) == len(observed):
        return columns, times[:0]
    gaps = np.flatnonzero(~np.isin(times, observed))
    return np.array([np.interp(times, observed, column) for column in columns]), gaps


def forecast_errors(fit: ArimaFit, horizons: Array) -> tuple[Array, Array]:
    """The error to expect so many periods after the data, and the standard deviation about it."""
    (u,), gaps = on_timeline(fit.errors[None] / fit.sigma, fit.observed)
    ahead = horizons + (len(fit.residual_rows) - 1 - fit.observed[-1])  # the data may end in a gap
    predicted, sd = forecast(fit.process, u, gaps, int(ahead.max(initial=0)))
    return fit.sigma * predicted[ahead - 1], fit.sigma * sd[ahead - 1]


@dataclass(frozen=True, eq=False, repr=False)
class ArimaSummary(Printed, Hinted):
    """Each coefficient's test. The theory is for long series, so z stands in for t."""

    made_by = "arima"
    fit: ArimaFit
    coefficients: Table
    sigma: float
    log_likelihood: float
    aic: float

    def __str__(self) -> str:
        return printing.arima_summary_text(
            self.fit.call, self.coefficients, self.fit.closing_text()
        )
