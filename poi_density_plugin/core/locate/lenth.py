"""Triangulation as in radio telemetry (Lenth 1981, "On finding the source of a signal").

Bearings have von Mises errors of one concentration κ per group. All groups iterate together.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import Callable

import numpy as np
import shapely

from ..arrays import Booleans, Floats, Integers
from ..geodesy import EARTH_RADIUS, Frame
from ..job import Job
from ..observations import Observations
from .clusters import Cloud, in_batches
from .result import Location, first_reasons
from .settings import Settings, Wanted

#: Lenth's tuning constant c for both robust estimators.
TUNING = 1.5
#: Lenth's iteration can circle its solution, so after `FULL_STEPS` it takes shorter steps.
FULL_STEPS, MAX_STEPS, SHORT_STEP = 40, 200, 0.3
#: A step below this share of the observers' spread ends the iteration.
TOLERANCE = 1e-6
#: Metres within which two positions are one place.
SAME_PLACE = 1e-3
#: A doubtful estimate this many times further off than the observers are spread has run away.
REMOTE = 20.0
#: A determinant below this share of its terms is rounding error: the lines are parallel.
SINGULAR = 1e-10
#: The least 1/κ, in square radians, so that perfect bearings still have an ellipse.
LEAST_VARIANCE = 1e-12
#: The semi-axes of the 95% ellipse in standard deviations: the root of χ² with 2 degrees.
ELLIPSE_SCALE = math.sqrt(-2 * math.log(0.05))
ELLIPSE_VERTICES = 72
#: The radius that holds 95% of a normal distribution, in its larger standard deviations, as a
#: cubic in the ratio of the smaller to the larger.
RADIUS_CUBIC = (0.371625, 0.114276, 0.004071, 1.960790)

#: ψ(t)/t: a bearing's weight, from its standardised residual t.
Influence = Callable[[Floats], Floats]


def _huber(residual: Floats) -> Floats:
    return TUNING / np.maximum(residual, TUNING)


def _andrews(residual: Floats) -> Floats:
    return np.where(residual < TUNING * math.pi, np.sinc(residual / (TUNING * math.pi)), 0.0)


@dataclass(frozen=True)
class _Bearings:
    """Lines of sight in each group's own frame. Arrays named `x` and `y` hold a point per group."""

    group: Integers
    easting: Floats
    northing: Floats
    #: The line's direction as a unit vector.
    east: Floats
    north: Floats
    weight: Floats
    groups: int

    def only(self, chosen: Booleans) -> _Bearings:
        """The lines of the chosen groups, which are numbered anew."""
        rows = chosen[self.group]
        columns = self.easting, self.northing, self.east, self.north, self.weight
        group = (np.cumsum(chosen) - 1)[self.group[rows]]
        easting, northing, east, north, weight = (column[rows] for column in columns)
        return _Bearings(group, easting, northing, east, north, weight, int(chosen.sum()))

    def total(self, values: Floats | Booleans) -> Floats:
        return np.bincount(self.group, values, self.groups).astype(float, copy=False)

    def toward(self, x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        """Each offset to the point over its length cubed, and the residual's cosine."""
        east, north = x[self.group] - self.easting, y[self.group] - self.northing
        distance = np.maximum(np.sqrt(east * east + north * north), SAME_PLACE)
        cosine = np.minimum((east * self.east + north * self.north) / distance, 1)
        cube = distance * distance * distance
        return east / cube, north / cube, cosine

    def matrix(self, east: Floats, north: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The 2 × 2 matrix of the likelihood equations by rows, from weighted `toward` offsets."""
        return (
            self.total(north * self.north),
            -self.total(north * self.east),
            -self.total(east * self.north),
            self.total(east * self.east),
        )

    def solve(self, east: Floats, north: Floats) -> tuple[Floats, Floats]:
        """The point that solves the likelihood equations (Lenth's 2.6), or NaN if none does."""
        a, b, c, d = self.matrix(east, north)
        offset = self.north * self.easting - self.east * self.northing
        first, second = self.total(north * offset), -self.total(east * offset)
        determinant = a * d - b * c
        determinant[abs(determinant) <= SINGULAR * (a * a + b * b + c * c + d * d)] = np.nan
        return (d * first - b * second) / determinant, (a * second - c * first) / determinant

    def weigh(self, influence: Influence, cosine: Floats, kappa: Floats) -> Floats:
        return self.weight * influence(np.sqrt(2 * kappa[self.group] * (1 - cosine)))

    def concentration(self, weight: Floats, cosine: Floats) -> Floats:
        """κ from the mean cosine of the residuals, by Lenth's approximation."""
        mean = np.clip(self.total(weight * cosine) / self.total(weight), 1e-3, 1)
        correction = (1 - mean) ** 2 * (0.48794 - 0.82905 * mean - 1.3915 * mean**2) / mean
        return 1 / np.maximum(2 * (1 - mean) + correction, LEAST_VARIANCE)


def _iterate(
    lines: _Bearings, influence: Influence, known_kappa: float | None, job: Job
) -> tuple[Floats, Floats, Floats, Booleans]:
    """Each group's x, y and κ, and whether they settled. It starts from least squares.

    A group that does not settle gets the likeliest place that it passed.
    """
    x, y = lines.solve(lines.weight * lines.east, lines.weight * lines.north)
    kappa = lines.concentration(lines.weight, lines.toward(x, y)[2])
    if known_kappa:
        kappa[:] = known_kappa
    squares = lines.total(lines.weight * (lines.easting**2 + lines.northing**2))
    tolerance = TOLERANCE * np.sqrt(squares / lines.total(lines.weight))
    active = np.arange(lines.groups)
    likeliest = np.full((4, lines.groups), -np.inf)
    for step in job.steps(range(MAX_STEPS)):
        east, north, cosine = lines.toward(x[active], y[active])
        state = np.array([lines.total(lines.weight * cosine), x[active], y[active], kappa[active]])
        better = state[0] > likeliest[0, active]
        likeliest[:, active[better]] = state[:, better]
        weight = lines.weigh(influence, cosine, kappa[active])
        new_x, new_y = lines.solve(weight * east, weight * north)
        move_x, move_y = new_x - x[active], new_y - y[active]
        share = 1 if step < FULL_STEPS else SHORT_STEP
        x[active] += share * move_x
        y[active] += share * move_y
        moving = np.hypot(move_x, move_y) > tolerance[active]
        if not known_kappa:
            cosine = lines.toward(x[active], y[active])[2]
            kappa[active] = lines.concentration(
                lines.weigh(influence, cosine, kappa[active]), cosine
            )
        if not moving.all():
            active, lines = active[moving], lines.only(moving)
        if not len(active):
            break
    x[active], y[active], kappa[active] = likeliest[1:, active]
    return x, y, kappa, ~np.isin(np.arange(len(x)), active)


def _axes(lines: _Bearings, east: Floats, north: Floats, kappa: Floats) -> tuple[Floats, ...]:
    """The larger and smaller standard deviation in metres, and the larger's angle from east.

    The covariance is the inverse of κ times the equations' matrix, made symmetric.
    """
    a, b, c, d = lines.matrix(east, north)
    middle, half_gap = (a + d) / 2, np.hypot(a - d, b + c) / 2
    return (
        1 / np.sqrt(kappa * (middle - half_gap)),
        1 / np.sqrt(kappa * (middle + half_gap)),
        np.arctan2(-(b + c), d - a) / 2,
    )


def _ellipses(frame: Frame, x: Floats, y: Floats, *axes: Floats) -> list[shapely.MultiPolygon]:
    major, minor, angle = axes
    turn = np.linspace(0, math.tau, ELLIPSE_VERTICES, endpoint=False)[:, None]
    ring = ELLIPSE_SCALE * (major * np.cos(turn) + 1j * minor * np.sin(turn)) * np.exp(1j * angle)
    degrees = np.stack(frame.unproject(x + ring.real, y + ring.imag)).T
    return shapely.multipolygons(shapely.polygons(degrees)[:, None]).tolist()


def _locate(
    influence: Influence, observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    return in_batches(partial(_triangulate, influence, settings, wanted), observations, job)


@np.errstate(divide="ignore", invalid="ignore", over="ignore")  # NaN marks a failure
def _triangulate(
    influence: Influence, settings: Settings, wanted: Wanted, cloud: Cloud, job: Job
) -> list[Location]:
    group, weight, (easting, northing) = cloud.group, cloud.weight, cloud.position.T.copy()
    direction, count = (np.sin(cloud.heading), np.cos(cloud.heading)), np.bincount(group)
    lines = _Bearings(group, easting, northing, *direction, weight, cloud.groups)
    known_kappa = None
    if settings.sigma_azimuth is not None:
        known_kappa = 1 / max(math.radians(settings.sigma_azimuth) ** 2, LEAST_VARIANCE)
    x, y, kappa, settled = _iterate(lines, influence, known_kappa, job)

    east, north, cosine = lines.toward(x, y)
    robust = lines.weigh(influence, cosine, kappa)
    major, minor, angle = _axes(lines, robust * east, robust * north, kappa)
    spread = np.sqrt(lines.total(easting**2 + northing**2) / count)
    gap = np.hypot(x[group] - easting, y[group] - northing)
    on_observer = gap < np.maximum(SAME_PLACE, 100 * TOLERANCE * spread[group])
    behind = lines.total(weight * ((cosine <= 0) | on_observer)) >= lines.total(weight) / 2
    unbounded = ~(major < EARTH_RADIUS / 10)
    radius = major * np.polyval(RADIUS_CUBIC, minor / major)
    vague = radius > lines.total(gap) / count
    remote = np.hypot(x, y) > REMOTE * spread
    runaway = ~(np.hypot(x, y) < EARTH_RADIUS) | (remote & (unbounded | vague | ~settled))
    failures = first_reasons(
        {
            "one bearing cannot fix a position": count < 2,
            "all bearings were taken from one place": spread < SAME_PLACE,
            "the bearings are parallel or diverge": runaway,
            "the bearings diverge: they meet behind the observers": behind,
        }
    )
    unmeasured = (lines.total(robust > 0) < 3) & (known_kappa is None)
    collapsed = lines.total(on_observer) > 0
    doubts = first_reasons(
        {
            "the estimate fell on an observer": collapsed,
            "the iteration did not settle": ~settled,
            "two bearings cannot show their own error: set SIGMA_AZIMUTH": unmeasured,
            "the bearings do not bound the position": unbounded,
            "the error ellipse reaches back past the observers": vague,
        }
    )
    bounded = ~(unmeasured | unbounded | collapsed)
    radius[~bounded] = np.nan
    ellipses = np.full(len(count), None)
    if wanted.uncertainty and bounded.any():
        frame = cloud.frames_of(bounded)
        ellipses[bounded] = _ellipses(frame, *(v[bounded] for v in (x, y, major, minor, angle)))
    longitude, latitude = cloud.frames.unproject(x, y)
    rows = zip(failures, doubts, longitude.tolist(), latitude.tolist(), radius.tolist(), ellipses)
    return [
        Location.failed(failure)
        if failure
        else Location("weak" if doubt else "located", lon, lat, doubt, metres, uncertainty=ellipse)
        for failure, doubt, lon, lat, metres, ellipse in rows
    ]


locate_mle = partial(_locate, np.ones_like)
locate_huber = partial(_locate, _huber)
locate_andrews = partial(_locate, _andrews)
