"""Standard errors that hold when the errors differ in size, or move together within groups.

Least squares needs equal, independent errors only for its standard errors. b itself is a weighted
sum of the responses, b = Σ aᵢyᵢ, where aᵢ = (X′X)⁻¹xᵢ holds one number for each coefficient. (For
a slope it is (xᵢ − x̄)/Sxx.) So b misses the truth by Σ aᵢεᵢ, and if the errors are independent,

    Var(b) = Σ aᵢaᵢ′σᵢ² = (X′X)⁻¹ · Σ xᵢxᵢ′σᵢ² · (X′X)⁻¹,

a *sandwich*: the same bread on both sides of the meat. With one σ for all rows, the meat is σ²X′X
and cancels a slice, which leaves the usual σ²(X′X)⁻¹. Without that, put each row's own eᵢ² in place
of σᵢ². One residual is a poor estimate of one variance, but only the sum is needed, and in a sum of
many the misses average out. That is HC0, for "heteroskedasticity-consistent".

On paper: x = 1, 2, 3, 4, 5 and y = 2, 4, 5, 4, 5 give the slope a = −0.2, −0.1, 0, 0.1, 0.2 and
e = −0.8, 0.6, 1, −0.6, −0.2. The *pushes* aᵢeᵢ are 0.16, −0.06, 0, −0.06, −0.04, and their squares
add up to 0.0344. So the slope's standard error is √0.0344 = 0.185.

With weights, all this holds for the rows multiplied by √w. A row of weight zero is not counted.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arguments import require, require_choice
from ..base.arithmetic import Array, length, like, nan_like, quietly, read_only
from ..formula.clusters import read_clusters
from .diagnostics import leave_each_out
from .inference import Robust
from .lm import Fit, counted, counted_directions, require_scatter, weighted_residuals
from .rounding_error import epsilon

TYPES = "HC0", "HC1", "HC2", "HC3"


@quietly
def robust(fit: Fit, type: str | None = None, cluster: Any = None) -> Robust:
    """The same coefficients with sandwich standard errors, for `vcov`, `confint` and `t_test`.

    `type` is "HC0", "HC1", "HC2" or, by default, "HC3". `cluster` is a column's name or its values:
    errors may then be related within each cluster, and the type is "HC1".

    >>> from slr import lm
    >>> fit = lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})
    >>> round(float(robust(fit, "HC0").std_errors[1]), 3)
    0.185
    """
    require_scatter(fit)
    require_choice(type, "type", (*TYPES, None))
    a = response_weights(fit)
    if cluster is None:
        type, df = type or "HC3", fit.df_residual
        pushes = row_pushes(fit, a, stretched_residuals(fit)[type])
    else:
        require(type in (None, "HC1"), f"With clusters the only type is 'HC1', not {type!r}.")
        pushes = cluster_pushes(fit, a, cluster)
        # The clusters are now the independent observations, and their pushes add up to zero.
        type, df = "HC1", pushes.shape[1] - 1
    # The variance is the sum of the squared pushes, so they are a square root of it.
    return Robust(replace(fit, cov_root=read_only(pushes.T), df_residual=df), type)


def response_weights(fit: Fit) -> Array:
    """a[j, i]: how far coefficient j moves when response i rises by 1."""
    # A response enters each effect through that direction, and each effect enters b by its recipe.
    return fit.solution.recipes.T @ counted_directions(fit)


def stretched_residuals(fit: Fit) -> dict[str, Array]:
    """What stands in for each σᵢ. The line moves towards each point, so eᵢ itself is too small."""
    left_out = leave_each_out(fit)
    e = left_out.e * fit.sigma if fit.sigma else counted(fit, weighted_residuals(fit))
    return {
        "HC0": e,
        # The correction on average, which s² makes too: divide by n − p, and not by n.
        "HC1": e * np.sqrt(like(e, fit.n) / fit.df_residual),
        # The correction for each row. With equal variances, eᵢ² averages (1 − hᵢ)σ².
        "HC2": e / np.sqrt(left_out.rest),
        # How far the line fitted without the row would miss it, so that its push is just what
        # leaving it out does to b. This errs on the large side, and is the safest in small samples.
        "HC3": e / left_out.rest,
    }


def row_pushes(fit: Fit, a: Array, e: Array) -> Array:
    """aᵢeᵢ for each coefficient and row."""
    pushes = a * e
    # A row of leverage 1, such as the only one in its group, has no residual whatever its error.
    # HC2 and HC3 make that 0/0: nothing is known of its variance. So a coefficient that depends
    # on the row has no standard error, but the others keep theirs.
    unknown = e != e
    share = (a[:, unknown] / length(fit.solution.recipes.T)[:, None]) ** 2  # of the usual variance
    pushes[:, unknown] = np.where(share > epsilon(a), nan_like(a), like(a, 0))
    return without_noise(fit, pushes)


def cluster_pushes(fit: Fit, a: Array, cluster: Any) -> Array:
    """Σaᵢeᵢ over each cluster, for each coefficient."""
    # Pupils of one school share its luck, so their pushes do not cancel as independent ones would.
    # Add them up first. The square of the total holds every product eᵢeⱼ within the school, and so
    # allows for any correlation there. Only the schools need be independent of each other.
    groups = read_clusters(cluster, fit.design)
    count = int(groups.max()) + 1
    totals = np.full((len(a), count), like(a, 0))
    for total, pushes in zip(totals, a * counted(fit, weighted_residuals(fit))):
        np.add.at(total, groups, pushes)
    # With a cluster for each row, this customary correction is HC1's n/(n − p).
    correction = like(a, count * (fit.n - 1)) / ((count - 1) * fit.df_residual)
    return without_noise(fit, totals * np.sqrt(correction))


def without_noise(fit: Fit, pushes: Array) -> Array:
    """True zeros where pushes cancel, as for a group's own mean when the group is a cluster."""
    pushes[length(pushes) < 1000 * epsilon(pushes) * length(fit.cov_root.T)] = like(pushes, 0)
    return pushes
