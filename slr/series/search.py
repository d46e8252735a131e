"""Maximising the likelihood over φ and θ, and measuring its curvature at the maximum.

A *point* is what likelihood.Process takes: atanh(r₁), …, atanh(rₚ) and then θ. `Search.minimize`
calls scipy.optimize, `Search.run` repeats that from many starts, and `refine` finishes the best.
With one coefficient and a short series, `Search.scan` simply looks along the whole line.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.optimize on first use

from ..base.arithmetic import Array
from ..base.progress import progress
from . import starting_values
from .gradient import exact_gradient
from .likelihood import Process, Profile, profile

FAILED = -1e30  # the log-likelihood where the arithmetic breaks down
ATANH_OF_ONE = 14.0  # beyond it, a partial autocorrelation is 1 to twelve digits
MOST_ATANH = 25.0  # beyond it, a penalty turns the optimiser back
MOST_RESTARTS = 20  # with new axes, of one local search and of Newton's method
TRUST_RADIUS = 2.0  # how far a point may move along each axis before a restart
LONG = 500  # periods, from which Whittle's approximation can be trusted
MARGIN = 4.0  # if it is, a start whose log-likelihood is this far below the best is skipped
HOPELESS = 0.2  # and in any long series, so is one that is this far below for each period
VERY_LONG = 10_000  # periods, from which the optimiser's finest steps would only chase rounding
NEAR_CIRCLE = 0.7  # an MA root larger than this is near the unit circle
SCANNED = 11  # values at which a lone coefficient is first tried
FLAT = 1e-3  # a curvature that cannot be told from none


class Search:
    """The likelihood of [X y] as a function of a point, and the local maxima found so far."""

    def __init__(self, columns: Array, gaps: Array, order: tuple[int, int, int]) -> None:
        self.columns, self.gaps, (self.p, self.d, self.q) = columns, gaps, order
        self.starts = self.maxima = np.zeros((0, self.p + self.q))
        self.best_point, self.best_value = np.zeros(self.p + self.q), -math.inf
        self.is_long = columns.shape[1] - self.d - len(gaps) >= LONG

    def minimize(self, start: Array, reach: float, tolerance: float) -> tuple[float, Array, bool]:
        """One run of the optimiser: the log-likelihood, the point, and whether to restart there.

        It gives up if, at its present slope, it would not match the best within `reach`. Distances
        are along the axes of `precondition`, and so roughly in standard errors.
        """
        first, axes, gradient = self.precondition(start)
        known_maxima = (self.maxima - start) @ np.linalg.inv(axes)
        value, end, abandoned = first.log_likelihood, start, False

        def cost(move: Array) -> tuple[float, Array]:
            nonlocal gradient, value, end
            here = first
            if move.any():
                point = start + move @ axes
                here = self.evaluate(point)
                gradient = self.slopes(point, here, axes)
                if here.log_likelihood > value:
                    value, end = here.log_likelihood, point
            return first.log_likelihood - here.log_likelihood, -gradient

        def stop_early(move: Array) -> None:
            nonlocal abandoned
            shortfall = self.best_value - value
            repeats = bool((abs(known_maxima - move) < 0.2).all(axis=1).any())
            abandoned = shortfall > 0 and (repeats or shortfall > reach * math.hypot(*gradient))
            if abandoned:
                raise StopIteration

        radii = TRUST_RADIUS / np.linalg.norm(axes, axis=1)
        options = {"gtol": tolerance, "ftol": 1e-11, "maxiter": 30 + len(start), "maxls": 12}
        options["maxcor"] = 30  # steps remembered; forgetting them slows a model with many terms
        if self.columns.shape[1] >= VERY_LONG:
            options |= {"gtol": 2e-3, "ftol": 1e-7}
        result = scipy.optimize.minimize(  # type: ignore[call-overload]
            cost, 0 * start, jac=True, method="L-BFGS-B", bounds=list(zip(-radii, radii)),
            callback=stop_early, options=options,
        )  # fmt: skip
        # After many steps, a long way or a failure, the axes no longer suit the likelihood.
        stale = result.nit > 10 or (abs(result.x) > radii / 2).any() or not result.success
        return value, self.invertible(end), bool(stale and not abandoned)

    def evaluate(self, point: Array, b: Array | None = None) -> Profile:
        """The likelihood at any point at all. Its logarithm is always finite."""
        excess = max(map(abs, point[: self.p].tolist()), default=0) - MOST_ATANH
        if excess > 0:
            found = self.evaluate(self.invertible(point), b)
            return found._replace(log_likelihood=found.log_likelihood - excess)
        try:
            found = profile(Process(point, self.p, self.d), self.columns, self.gaps, b)
            if math.isfinite(found.log_likelihood):
                return found
        except np.linalg.LinAlgError:
            pass
        found = profile(Process(np.zeros(len(point)), self.p, self.d), self.columns, self.gaps, b)
        return found._replace(log_likelihood=FAILED)

    def slopes(self, point: Array, here: Profile, axes: Array) -> Array:
        """The slope of the log-likelihood along each axis, at a point just evaluated."""
        # The exact gradient costs as much as two differences, and knows nothing of gaps or of how
        # `evaluate` treats extreme points.
        ordinary = here.log_likelihood > FAILED and abs(point).max() < ATANH_OF_ONE
        if len(point) > 2 and ordinary and not len(self.gaps):
            return axes.dot(exact_gradient(here, self.columns))  # type: ignore[no-any-return]
        h = 1e-5
        near = [self.evaluate(x, here.b).log_likelihood for x in point + h * axes]
        return np.array([(value - here.log_likelihood) / h for value in near])

    def invertible(self, point: Array) -> Array:
        """Of the θ's that give this likelihood, the one with no root outside the unit circle."""
        ma = point[self.p :].tolist()
        if sum(map(abs, ma)) > 1:  # otherwise the leading term outweighs them outside the circle
            ma = starting_values.with_roots(np.roots([1, *ma]).tolist())[1:]
        return np.concatenate([point[: self.p].clip(-MOST_ATANH, MOST_ATANH), ma])

    def precondition(self, point: Array) -> tuple[Profile, Array, Array]:
        """The likelihood, axes along which its curvature is about 1, and its slope along each.

        The residuals' derivatives act as regressors, whose X′X is near the curvature (Gauss and
        Newton). The identity is added so that no axis is longer than 1 where that is flat.
        """
        here, h = self.evaluate(point), 1e-7
        gradient, jacobian = np.zeros(len(point)), np.zeros((len(point), len(here.residuals)))
        scaled = here.residuals / here.sigma
        for i, step in enumerate(h * np.eye(len(point))):
            # b is at its best, where small changes to it cost nothing. So a slope needs no new b.
            there = self.evaluate(point + step, here.b)
            gradient[i] = (there.log_likelihood - here.log_likelihood) / h
            jacobian[i] = (there.residuals / there.sigma - scaled) / h
        curvatures, directions = np.linalg.eigh(jacobian @ jacobian.T)
        axes = (directions / np.sqrt(1 + abs(curvatures))).T
        return here, axes, axes @ gradient

    def local_search(self, point: Array, reach: float = 30.0) -> None:
        """Find the local maximum above a point, and keep it if it is the best."""
        value = -math.inf
        for count in range(MOST_RESTARTS):
            before = value
            value, point, restart = self.minimize(point, reach, 1e-4 if count else 2e-3)
            if not restart or value < before + 1e-5:
                break
        self.keep(point, value)

    def keep(self, point: Array, value: float) -> None:
        """Record a local maximum."""
        self.maxima = np.vstack([self.maxima, point])
        if value > self.best_value + 1e-6:  # of equal maxima, rounding must not choose
            self.best_value, self.best_point = value, point

    def try_start(self, group: list[Array], trusted: bool) -> None:
        """Search from the best start of a group, unless it can be trusted to lead nowhere."""
        values = [self.evaluate(start).log_likelihood for start in group]
        value, start = max(values), group[values.index(max(values))]
        if (abs(self.starts - start) < 1e-12).all(axis=1).any():  # two groups can hold one start
            return
        self.starts = np.vstack([self.starts, start])
        n, shortfall = self.columns.shape[1] - self.d, self.best_value - value
        if not trusted:
            if not self.is_long or shortfall < HOPELESS * n:
                self.local_search(start)
        elif shortfall < MARGIN:
            # Unless the likelihood sags on the way, the start leads to the best point.
            halfway = self.evaluate((start + self.best_point) / 2).log_likelihood
            if halfway < (value + self.best_value) / 2:
                self.local_search(start, reach=5.0)

    def scan(self) -> None:
        """With one coefficient, try a row of values and close in on each peak among them."""

        def cost(x: float) -> float:
            return -self.evaluate(np.array([x])).log_likelihood

        n = self.columns.shape[1] - self.d
        # Even steps in atanh crowd towards ±1, where peaks can be as little as 1/n apart. Beyond
        # each end stands a bound: for θ, the mirror image of the value before the end.
        row = np.linspace(-1, 1, SCANNED) * math.atanh(1 - 0.5 / n)
        if self.q:
            row = np.tanh(row) / np.tanh(row[-1])
        bound = 1 / row[-2] if self.q else MOST_ATANH
        places, costs = [-bound, *row, bound], [math.inf, *map(cost, row), math.inf]
        for k in np.argsort(costs)[:SCANNED]:
            if costs[k] == min(costs[k - 1 : k + 2]) and self.best_value + costs[k] < HOPELESS * n:
                between = places[k - 1], places[k + 1]
                peak = scipy.optimize.minimize_scalar(cost, bounds=between, options={"xatol": 1e-3})
                self.keep(self.invertible(np.array([peak.x])), -peak.fun)

    def run(self) -> None:
        """Search from Whittle's estimates, and then from variations on the best point."""
        if self.p + self.q == 1 and not self.is_long:
            return self.scan()
        series = np.diff(self.columns[-1], self.d)  # a first estimate of the stationary errors
        n, p = len(series), self.p
        with progress("Percent of the search done", 100) as advance:

            def try_starts(groups: list[list[Array]], percent: int) -> None:
                for k, group in enumerate(groups):
                    self.try_start(group, trusted)
                    advance((percent + k) // len(groups))  # whole shares that add up to `percent`

            first, *others = starting_values.whittle_estimates(series, p, self.q)
            first_value = self.evaluate(first).log_likelihood
            self.local_search(first)
            advance(5)
            close = self.best_value - first_value < MARGIN / 4
            trusted = not len(self.gaps) and self.is_long and close
            try_starts([[start] for start in others], 30)
            try_starts(starting_values.boundary_starts(self.best_point, p, n), 50)
            if not trusted:
                pairs = starting_values.paired_starts(self.best_point, p, n)
                try_starts(starting_values.frequency_grid(self.best_point, p, n) + pairs, 15)
            # Whittle's estimates should find the maxima inside the circle, but gaps bias them.
            # A long series can hide one only behind a maximum near the circle.
            ma_roots = starting_values.roots_at(self.best_point, p)[1] if len(self.gaps) else []
            if any(abs(root) > NEAR_CIRCLE or not self.is_long for root in ma_roots):
                self.try_start([starting_values.inward_start(self.best_point, p, n)], trusted)


class Maximum(NamedTuple):
    """The highest point found, and the shape of the likelihood there."""

    profile: Profile
    cov_root: Array  # how far φ, θ and b move with one standard error in each direction
    flat: bool  # whether any direction was left out for having no curvature
    converged: bool


def derivatives(search: Search, point: Array, here: Profile, axes: Array) -> tuple[Array, ...]:
    """By central differences: the gradient, the curvature, and the slopes of φ, θ and b."""
    h, k, value = 1e-3, len(axes), here.log_likelihood
    gradient, curvature, slopes = np.zeros(k), np.zeros((k, k)), np.zeros((k, k + len(here.b)))
    for i, axis in enumerate(axes):
        ahead, behind = search.evaluate(point + h * axis), search.evaluate(point - h * axis)
        gradient[i] = (ahead.log_likelihood - behind.log_likelihood) / (2 * h)
        slopes[i] = (ahead.estimates() - behind.estimates()) / (2 * h)
        curvature[i, i] = (2 * value - ahead.log_likelihood - behind.log_likelihood) / h**2
    for i, j in itertools.combinations(range(k), 2):
        step, b_step = h * (axes[i] + axes[j]), h * (slopes[i, k:] + slopes[j, k:])
        ahead = search.evaluate(point + step, here.b + b_step)
        behind = search.evaluate(point - step, here.b - b_step)
        both = (2 * value - ahead.log_likelihood - behind.log_likelihood) / h**2
        curvature[i, j] = curvature[j, i] = (both - curvature[i, i] - curvature[j, j]) / 2
    return gradient, curvature, slopes


def refine(search: Search) -> Maximum:
    """Finish the search by Newton's method, which measures the curvature as it goes."""
    point = search.best_point
    here, axes, _ = search.precondition(point)
    for _ in range(MOST_RESTARTS):
        gradient, curvature, slopes = derivatives(search, point, here, axes)
        unit_root = bool((abs(point[: search.p]) > ATANH_OF_ONE).any())
        if unit_root or (abs(curvature) > -FAILED).any():
            return Maximum(profile=here, cov_root=slopes[:0], flat=True, converged=unit_root)
        curvatures, directions = np.linalg.eigh(curvature)
        gradient, axes, slopes = gradient @ directions, directions.T @ axes, directions.T @ slopes
        step = gradient / np.maximum(abs(curvatures), FLAT)
        # `precondition` misses the sharp curvature along the MA boundary. There the axes are too
        # long for differences to be accurate, so shorten them and measure again.
        if (curvatures < 10).all():
            for share in 1, 0.3, 0.1, 0.03:
                closer = search.invertible(point + share * step.clip(-1, 1) @ axes)
                there = search.evaluate(closer)
                if gained := there.log_likelihood > here.log_likelihood:
                    point, here = closer, there
                    break
            if not gained or step @ gradient < 1e-5:
                break
        axes = axes / np.sqrt(np.maximum(curvatures, 1))[:, None]
    # As in arma.py, the standard error along each direction is 1/√curvature.
    curved = curvatures > FLAT
    cov_root = slopes[curved] / np.sqrt(curvatures[curved])[:, None]
    converged = bool(step @ gradient < 2e-3 and (curvatures > -0.1).all())
    return Maximum(profile=here, cov_root=cov_root, flat=not curved.all(), converged=converged)
