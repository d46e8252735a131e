"""Climbing to the highest point of the ARMA likelihood, and measuring its shape there.

A *landscape* takes a point (see scouts.py) and gives the `View` from it. Given a nearby view as
well, it keeps that view's regression coefficients instead of fitting them again. They were at their
best, where small changes to them cost nothing, so the slope of the height comes out the same.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import arima_printing, scouts
from .arithmetic import Array
from .errors import warn
from .progress import progress

FARTHEST = 16.0  # reach: beyond it, float64 can hardly tell a partial autocorrelation from 1
PIT = -1e30  # the height where the arithmetic breaks down
MOST_CLIMBS = 8  # from the scouts' points
LONG = 500  # periods, from which Whittle's approximation can be trusted
MARGIN = 4.0  # if it is, a start this far below the record is not climbed from
LEGS, STEPS = 8, 30  # a climb takes fresh bearings after this many steps, this many times

# Distances are along the axes of `bearings`, and so roughly in standard errors.
BESIDE = 0.2  # this near the end of an earlier climb, a climb would only repeat it
HOPE = 30.0  # a climb ends if, at its present slope, it would not reach the record in this far
TRUSTING_HOPE = 5.0  # the same from a start that is known to be near its summit
FLAT = 1e-3  # a curvature that cannot be told from none


class View(NamedTuple):
    height: float  # the log-likelihood
    residuals: Array  # in units of σ
    estimates: Array  # φ, θ and the regression coefficients


Landscape: TypeAlias = Callable[[Array, View | None], View]


class Terrain:
    """A landscape made safe to wander in, with a record of the climbs made so far."""

    def __init__(self, landscape: Landscape, p: int, q: int) -> None:
        self.landscape, self.p, self.q = landscape, p, q
        self.limits = np.array([FARTHEST] * p + [math.inf] * q)
        self.visited = np.zeros((0, p + q))  # where climbs have ended
        self.record, self.best = -math.inf, np.zeros(p + q)
        origin = landscape(self.best, None)
        self.pit = View(PIT, 0 * origin.residuals, 0 * origin.estimates)

    def confine(self, point: Array) -> Array:
        return np.minimum(np.maximum(point, -self.limits), self.limits)

    def tidy(self, point: Array) -> Array:
        """Of the MA coefficients that give the same likelihood, those that are invertible."""
        ma = scouts.inside(np.array([1, *point[self.p :]]))[1:]
        return self.confine(np.concatenate([point[: self.p], ma]))

    def look(self, point: Array, nearby: View | None = None) -> View:
        try:
            view = self.landscape(self.confine(point), nearby)
        except np.linalg.LinAlgError:
            return self.pit
        return view if math.isfinite(view.height) else self.pit

    def bearings(self, point: Array) -> tuple[View, Array, Array]:
        """The view, axes along which the summit is roughly round, and the slope along each.

        The residuals' derivatives act as regressors, whose X′X is near the curvature (Gauss). The
        identity is added so that no axis is longer than 1 where the ground is flat.
        """
        here, h = self.look(point), 1e-7
        gradient, slopes = np.zeros(len(point)), np.zeros((len(point), len(here.residuals)))
        for i, step in enumerate(h * np.eye(len(point))):
            there = self.look(point + step, here)
            gradient[i] = (there.height - here.height) / h
            slopes[i] = (there.residuals - here.residuals) / h
        curvatures, directions = np.linalg.eigh(slopes @ slopes.T)
        axes = (directions / np.sqrt(1 + abs(curvatures))).T
        return here, axes, axes @ gradient

    def leg(self, start: Array, hope: float) -> tuple[float, Array, bool]:
        """Climb by BFGS along one set of axes. Return the height, the end, and whether to go on."""
        from scipy.optimize import minimize

        first, axes, gradient = self.bearings(start)
        known = (self.visited - start) @ np.linalg.inv(axes)
        pointless, h = False, 1e-5

        def depth(moves: Array) -> tuple[float, Array]:
            nonlocal gradient
            here = first
            if moves.any():
                here = self.look(point := start + moves @ axes)
                around = np.array([self.look(point + h * axis, here).height for axis in axes])
                gradient = (around - here.height) / h
            return -here.height, -gradient

        def review(intermediate_result: Any) -> None:
            nonlocal pointless
            shortfall = self.record + intermediate_result.fun
            beside = (abs(known - intermediate_result.x).max(axis=1) < BESIDE).any()
            if pointless := shortfall > 0 and (beside or shortfall > hope * math.hypot(*gradient)):
                raise StopIteration

        options: Any = {"gtol": 2e-4, "maxiter": STEPS + len(start)}
        end = minimize(depth, 0 * start, jac=True, method="BFGS", callback=review, options=options)
        # After many steps, or a stumble, the axes no longer suit the ground.
        unfinished = not pointless and (end.nit > 10 or not end.success)
        return -end.fun, self.tidy(start + end.x @ axes), unfinished

    def climb(self, point: Array, hope: float = HOPE) -> None:
        """Visit the summit above a point."""
        height = -math.inf
        for _ in range(LEGS):
            before = height
            height, point, unfinished = self.leg(point, hope)
            if not unfinished or height < before + 1e-5:
                break
        self.visited = np.vstack([self.visited, point])
        if height > self.record + 1e-6:  # of equal summits, rounding must not choose
            self.record, self.best = height, point

    def ranked(self, points: list[Array]) -> list[tuple[float, Array]]:
        return sorted(((self.look(x).height, x) for x in points), key=lambda pair: -pair[0])

    def search(self, series: Array, complete: bool) -> None:
        """Climb from the scouts' points, and then from the neighbours of the best summit."""
        found = self.ranked(scouts.explore(series, self.p, self.q)[: 2 * MOST_CLIMBS])
        (promise, start), *rivals = found[:MOST_CLIMBS]
        self.climb(start)
        trusted = complete and len(series) >= LONG and self.record - promise < MARGIN / 4

        def challenge(starts: list[tuple[float, Array]], label: str) -> None:
            with progress(label, len(starts)) as advance:
                for height, start in starts:
                    if not trusted:
                        self.climb(start)
                    elif height > self.record - MARGIN:
                        # With no valley halfway to the record, a start is on the record's own hill.
                        halfway = self.look((start + self.best) / 2).height
                        if halfway < (height + self.record) / 2:
                            self.climb(start, TRUSTING_HOPE)
                    advance(1)

        challenge(rivals, "Trying other starts")
        groups = scouts.neighbours(self.best, self.p, len(series))
        challenge([self.ranked(group)[0] for group in groups], "Trying the boundary")


class Summit(NamedTuple):
    """The top of the likelihood. Row j of `slopes` is how the estimates change in direction j."""

    point: Array
    curvatures: Array  # minus the second derivative of the height, in each direction
    slopes: Array
    flat: bool  # whether any direction was left out for having no curvature
    converged: bool


def derivatives(terrain: Terrain, point: Array, here: View, axes: Array) -> tuple[Array, ...]:
    """By central differences: the height's gradient and curvature, and the estimates' slopes."""
    h, k = 1e-3, len(axes)
    gradient, curvature, slopes = np.zeros(k), np.zeros((k, k)), np.zeros((k, len(here.estimates)))
    for i, j in [*zip(range(k), range(k)), *itertools.combinations(range(k), 2)]:
        step = h * (axes[i] if i == j else axes[i] + axes[j])
        ahead, behind = terrain.look(point + step), terrain.look(point - step)
        bend = (2 * here.height - ahead.height - behind.height) / h**2
        if i == j:
            gradient[i], curvature[i, i] = (ahead.height - behind.height) / (2 * h), bend
            slopes[i] = (ahead.estimates - behind.estimates) / (2 * h)
        else:
            curvature[i, j] = curvature[j, i] = (bend - curvature[i, i] - curvature[j, j]) / 2
    return gradient, curvature, slopes


def survey(terrain: Terrain, point: Array) -> Summit:
    """Measure the ground around the end of a climb, and use that for one last Newton step."""
    here, axes, _ = terrain.bearings(point)
    gradient, curvature, slopes = derivatives(terrain, point, here, axes)
    if (abs(curvature) > -PIT).any():
        return Summit(point, np.zeros(0), slopes[:0], flat=True, converged=False)
    curvatures, directions = np.linalg.eigh(curvature)
    curved, rise = curvatures > FLAT, gradient @ directions
    step = rise[curved] / curvatures[curved]
    level = step @ rise[curved] < 2e-3 and (abs(rise[~curved]) < 0.01).all()
    converged = bool(level and (curvatures > -0.1).all())
    closer = terrain.tidy(point + directions[:, curved] @ step @ axes)
    if (abs(step) < 0.1).all() and terrain.look(closer).height > here.height:
        point = closer
    slopes = directions[:, curved].T @ slopes
    return Summit(point, curvatures[curved], slopes, not curved.all(), converged)


def find(landscape: Landscape, series: Array, p: int, q: int, complete: bool) -> Summit:
    """The highest summit. `series` is a first estimate of the stationary errors."""
    terrain = Terrain(landscape, p, q)
    if p + q:
        terrain.search(series, complete)
    return survey(terrain, terrain.best)


def verdict(summit: Summit, p: int, n: int) -> tuple[bool, bool, tuple[str, ...]]:
    """Whether the search converged, whether it ended on a boundary, and what to tell the reader."""
    # At the AR boundary the likelihood levels off only as a partial autocorrelation tends to ±1.
    ar_edge = summit.flat and bool((abs(summit.point[:p]) > 4).any())
    # n periods can resolve distances from the unit circle of about 1/n.
    ma_edge = bool((abs(scouts.roots_of(np.array([1, *summit.point[p:]]))) > 1 - 0.02 / n).any())
    notes = {
        arima_printing.NOT_CONVERGED: not summit.converged,
        arima_printing.AR_BOUNDARY: ar_edge,
        arima_printing.MA_BOUNDARY: ma_edge,
        arima_printing.FLAT: summit.flat,
    }
    if not summit.converged:
        warn(arima_printing.NOT_CONVERGED)
    return summit.converged, ar_edge or ma_edge, tuple(text for text in notes if notes[text])
