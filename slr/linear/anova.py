"""Analysis of variance: sharing the squared effects of lm.py out among terms, or among models."""

import itertools
from dataclasses import replace

import numpy as np

from ..base.arguments import require, require_fit
from ..base.arithmetic import Array, Number, length, like, nan_like, quietly
from ..display import printing
from ..display.tables import Table
from .lm import Fit, estimated_columns, fit_design, rank_rule, weighted_residuals
from .originals import Originals, from_data
from .rank import RankRule
from .solver import orthogonalise


@quietly
def anova(fit: Fit, *others: Fit) -> Table:
    """Analysis of variance: of one fit term by term, or of nested fits against each other."""
    for each in fit, *others:
        require_fit(each, Fit)
    return compare([fit, *others]) if others else sequential(fit)


def sequential(fit: Fit) -> Table:
    """What each term adds to those written before it. For correlated terms, the order matters."""
    solution, formula, nan = fit.solution, fit.design.formula, nan_like(fit.sigma)
    term_of_column = np.where(solution.aliased, 0, fit.design.assign)
    rows, labels = [], []
    for term, label in enumerate(formula.labels, start=1):
        effects = solution.effects[term_of_column == term]
        if df := len(effects):
            root_sum = length(effects)
            rows.append([df, root_sum**2, root_sum**2 / df, *fit.f_test(root_sum, df)])
            labels.append(label)
    rows.append([fit.df_residual, solution.residual_length**2, fit.sigma**2, nan, nan])
    return printing.sequential_table(formula.response, labels, rows)


def compare(fits: list[Fit]) -> Table:
    """What each model adds to the one before: F = (drop in SSE / drop in df) / the largest's s²."""
    largest = min(fits, key=lambda fit: fit.df_residual)
    changes = []
    for before, after in itertools.pairwise(fits):
        require_nested(before, after)
        require_nested(before, largest)
        root_sum, df = change(before, after)
        changes.append([df, np.sign(df) * root_sum**2, *largest.f_test(root_sum, abs(df))])
    models = [(f.design.formula.text, f.df_residual, f.solution.residual_length**2) for f in fits]
    return printing.comparison_table(models, changes)


def change(before: Fit, after: Fit) -> tuple[Number, int]:
    """The root of the difference in SSE between nested fits, and the drop in degrees of freedom."""
    df = before.df_residual - after.df_residual
    if df == 0:  # they are one model, and any difference is rounding error
        return like(after.sigma, 0), 0
    # The extra columns move the residuals at right angles to where they end up, so the drop in
    # SSE is the squared length of that move. No large sums need be subtracted.
    return length(weighted_residuals(before) - weighted_residuals(after)), df


@quietly
def drop1(fit: Fit) -> Table:
    """What each term adds to all the others, as R's drop1(fit, test = "F"). Order plays no part.

    For a term of one column, F is the square of its t in the summary. The column AIC leaves out a
    constant that `aic` includes, so only its differences agree with that function's.
    """
    require_fit(fit, Fit)
    formula, nan = fit.design.formula, np.nan

    def quality(model: Fit) -> list[Number]:
        """SSE, and n·log(SSE/n) + 2p: the part of AIC that differs between fits to these data."""
        root_sse, n = model.solution.residual_length, model.n
        return [root_sse**2, n * (2 * np.log(root_sse) - np.log(n)) + 2 * model.rank]

    rows, labels = [[nan, nan, *quality(fit), nan, nan]], []
    for k, term in enumerate(formula.terms):
        # Beside x:z, the coefficient of x is its slope where z = 0, so a test of x would depend on
        # where z's zero happens to be. A term stays for as long as a larger one contains it.
        if any(set(term) < set(other) for other in formula.terms):
            continue
        smaller = without_term(fit, k)
        root_sum, df = change(smaller, fit)
        rows.append([df, root_sum**2, *quality(smaller), *fit.f_test(root_sum, df)])
        labels.append(formula.labels[k])
    return printing.deletions_table(formula.text, labels, rows)


def without_term(fit: Fit, k: int) -> Fit:
    """The fit to the same rows and columns, less the columns of term k, counted from 0.

    A shorter formula would not do: it would bring back the rows in which only that term is missing.
    """
    design = fit.design
    kept = [j for j, term in enumerate(design.assign) if term != k + 1]
    smaller = replace(
        design,
        names=tuple(design.names[j] for j in kept),
        assign=tuple(design.assign[j] for j in kept),
        codings=design.codings[:k] + design.codings[k + 1 :],
    )
    return fit_design(smaller, rank_rule(smaller, fit.rule.tol))


def require_nested(one: Fit, other: Fit) -> None:
    """The F test holds only if the larger model can reproduce anything that the smaller can."""
    small, large = sorted([one, other], key=lambda fit: fit.rank)
    small.design.require_same_observations(large.design)
    require(
        small.design.plainly_within(large.design) or is_within(small, large),
        f"The models {small.design.formula.text} and {large.design.formula.text} are not nested, "
        "so the F test does not apply. Compare them with slr.aic.",
    )


def is_within(small: Fit, large: Fit) -> bool:
    """Put the smaller model's columns and offset after the larger's: all must turn out aliased."""
    signed = (1, small.design.offset), (-1, large.design.offset)

    def stacked() -> Array:
        inner, outer = estimated_columns(small), estimated_columns(large)
        inner[-1] = sum(sign * offset for sign, offset in signed if offset is not None)
        return np.concatenate([outer[:-1], inner, outer[-1:]])

    # The larger model's own columns have been judged already.
    known, weights = len(large.names), large.design.weights
    originals = Originals(stacked, weights, [False] * known + from_data(small.design) + [False])
    found = orthogonalise(stacked(), weights, RankRule(large.rule.tol, originals=originals))
    return bool(found.aliased[known:-1].all())
