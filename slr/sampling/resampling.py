"""Inference without normal errors, by refitting to rearranged data.

A standard error says how an estimate would vary over new samples. We cannot draw new samples from
the population, but the data are our best picture of it, so the *bootstrap* draws from them. A
p-value says how often so strong a pattern would arise if there were no relationship, so the
*permutation test* shuffles the relationship away and counts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base import arguments
from ..base.arithmetic import Array, length, quietly
from ..base.errors import warn
from ..display import printing
from ..display.tables import Printed, Table, Vector
from ..linear.inference import ALTERNATIVES, confint
from ..linear.lm import (
    Fit,
    counted,
    counted_directions,
    estimated_columns,
    require_scatter,
    weighted_residuals,
)
from ..linear.originals import Originals, from_data
from ..linear.rank import RankRule
from ..linear.solver import coefficients_of, orthogonalise, solve, solve_for_each, unit_directions
from . import options
from .randomness import Draws, replicate


@quietly
def bootstrap(fit: Fit, reps: int = 1000, rng: Any = None, method: str = "cases") -> "Bootstrap":
    """Refit to `reps` resamples of the "cases" (whole rows) or of the "residuals".

    Cases keep each error with its own x, so they allow the scatter to vary. Residuals keep X fixed,
    as in a designed experiment, and assume that any error could have happened anywhere.
    """
    require_scatter(fit)
    arguments.require_choice(method, "method", ("cases", "residuals"))
    draws, aliased = Draws(rng), fit.solution.aliased
    resample = resample_cases if method == "cases" else resample_residuals
    refit, cells = resample(fit, draws)
    replicates = replicate("Bootstrap", reps, refit, cells, len(fit.names))
    usable: Any = ~np.isnan(replicates[:, ~aliased]).any(axis=1)
    result = Bootstrap(fit, method, Table(replicates, None, fit.names), usable)
    if result.rank_deficient:
        warn(f"{result.rank_deficient} of {reps} resamples were rank-deficient, and are left out.")
    return result


def resample_cases(fit: Fit, draws: Draws) -> tuple[Callable[[int], Array], int]:
    """A function that refits to some resamples of the rows, and the cells that each one takes."""
    weights = None if fit.design.weights is None else counted(fit, fit.design.weights)
    columns = counted(fit, estimated_columns(fit))
    straight = from_data(fit.design)

    def refit(count: int) -> Array:
        rows = draws.positions(fit.n, count, fit.n)
        w = None if weights is None else weights[rows]

        def resamples() -> Array:
            return columns.take(rows, axis=1).swapaxes(0, 1)  # `count` problems, solved at once

        rule = RankRule(fit.rule.tol, originals=Originals(resamples, w, straight))
        found = orthogonalise(resamples(), w, rule)
        return np.where(found.aliased[:, :-1], np.nan, coefficients_of(found))

    return refit, columns.size


def resample_residuals(fit: Fit, draws: Draws) -> tuple[Callable[[int], Array], int]:
    """The same for resamples of the residuals. X stays as it is, so it is not solved again."""
    directions = counted_directions(fit)
    errors = counted(fit, weighted_residuals(fit))
    errors = errors - errors.mean()  # the true errors average zero, so their stand-ins must

    def refit(count: int) -> Array:
        # b is linear in y, and ŷ gives b itself. So y* = ŷ + e* gives b plus the fit to e* alone.
        drawn = errors[draws.positions(fit.n, count, fit.n)]
        change, _ = solve_for_each(fit.solution.recipes, directions, drawn)
        return fit.coefficients + change

    return refit, fit.n


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Printed):
    """The coefficients of many refits."""

    fit: Fit
    method: str
    replicates: Table  # a row for each resample, with NaN for a coefficient that it aliased
    usable: Array  # whether each resample could estimate all that the fit did

    @property
    def rank_deficient(self) -> int:
        """How many resamples could not, as when they miss every member of a small group."""
        return int(np.count_nonzero(~self.usable))

    def complete(self) -> Array:
        """The usable replicates. In the rest, even the surviving coefficients changed meaning."""
        rows = self.replicates.values[self.usable]
        return rows if len(rows) > 1 else np.full((2, rows.shape[1]), np.nan)

    @property
    def std_errors(self) -> Vector:
        """The standard deviation of each coefficient over the resamples."""
        return Vector(spread(self.complete()), self.fit.names)

    def intervals(self, level: float) -> Table:
        """The middle share `level` of the replicates, which need not be symmetric."""
        ends = np.quantile(self.complete(), [(1 - level) / 2, (1 + level) / 2], axis=0)
        return Table(ends.T, self.fit.names, printing.interval_labels(level))

    def __str__(self) -> str:
        columns = {"Estimate": self.fit.coefficients, "Std. Error": self.std_errors.values}
        title = f"Bootstrap of {self.method}: {len(self.usable)} resamples"
        if self.rank_deficient:
            title += f", of which {self.rank_deficient} were rank-deficient and are left out"
        return printing.titled_table(title, self.fit.names, columns | confint(self).by_column())


def spread(replicates: Array) -> Array:
    """The standard deviation of each column."""
    return length((replicates - replicates.mean(axis=0)).T) / np.sqrt(len(replicates) - 1)  # type: ignore[no-any-return]


@quietly
def permutation_test(
    fit: Fit, term: str, reps: int = 1000, rng: Any = None, alternative: str = "two.sided"
) -> "PermutationTest":
    """Test whether a coefficient, or a whole term, adds anything to the rest of the model.

    With one predictor this is just: shuffle y, refit, and see how often the slope is as steep.
    """
    require_scatter(fit)
    tested = options.tested_columns(
        fit.design, fit.solution.aliased, term, alternative, ALTERNATIVES
    )
    draws, df = Draws(rng), len(tested)

    # With the tested columns last, the last effects are what they add to all the others.
    others = [j for j in np.flatnonzero(~fit.solution.aliased).tolist() if j not in tested]
    weights = fit.design.weights
    full = solve(fit.design.columns_and_response()[[*others, *tested, -1]], weights)
    directions = counted(fit, unit_directions(full, weights))

    # Shuffling y itself would also destroy the other terms' effects, which is not the hypothesis.
    # So shuffle the residuals of the model without the term (Freedman and Lane). If the term is
    # useless, they are nearly the errors themselves, and any order was as likely as this one.
    reduced = counted(fit, weighted_residuals(fit)) + full.effects[-df:] @ directions[-df:]
    size = length(reduced)
    reduced = reduced / size  # of length 1, so that each squared effect is a share of it

    def statistics(shuffles: Array) -> Array:
        """For each shuffle, the statistic to show and the one to rank by."""
        b, effects = solve_for_each(full.recipes, directions, shuffles)
        # Rank by the share that the term explains of what the others leave. That is the order
        # of t or F, which allow for each shuffle's own s, as the bare coefficient does not.
        share = (effects[:, -df:] ** 2).sum(axis=1) / (1 - (effects[:, :-df] ** 2).sum(axis=1))
        f = (share / df) / (np.maximum(1 - share, 0) / fit.df_residual)
        side = {"greater": np.sign(b[:, -1]), "less": -np.sign(b[:, -1])}.get(alternative, 1)
        return np.array([size * b[:, -1] if df == 1 else f, side * np.sqrt(share)]).T

    def batch(count: int) -> Array:
        return statistics(draws.without_replacement(reduced, count, fit.n))

    observed, strength = statistics(reduced[None])[0]
    if df > 1:  # in a close fit 1 − share has lost its digits, but s has not
        observed, _ = fit.f_test(length(full.effects[-df:]), df)
    replicates, strengths = replicate("Permutations", reps, batch, fit.n, 2).T
    # A tie counts against us, even if rounding splits it. And the observed order is itself one of
    # the possible shuffles, so it counts too: that makes the test honest, and p is never 0.
    as_extreme = np.count_nonzero(~(strengths < strength - 1e-12))
    p = (int(as_extreme) + 1) / (reps + 1)
    return PermutationTest(
        term=term,
        statistic=float(observed),
        df=df,
        replicates=replicates,
        alternative=alternative,
        p_value=p,
    )


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Printed):
    """The observed coefficient (or F, for a term of several columns) beside its shuffled values."""

    term: str
    statistic: float
    df: int  # the columns tested
    replicates: Array
    alternative: str
    p_value: float

    def __str__(self) -> str:
        figures = {"estimate" if self.df == 1 else "F": self.statistic}
        note = f"{len(self.replicates)} permutations; alternative: {self.alternative}"
        return printing.hypothesis_text(
            f"Permutation test of {self.term}", figures, self.p_value, note
        )
