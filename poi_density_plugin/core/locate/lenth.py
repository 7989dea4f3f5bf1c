"""Triangulation as in radio telemetry (Lenth 1981, "On finding the source of a signal").

Bearings have von Mises errors of one concentration κ per group. All groups iterate together.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Callable

import numpy as np

from ..arrays import Booleans, Floats, Integers
from ..bearings.ellipses import ellipses
from ..bearings.rounding import rounding_variance
from ..errors import InputError
from ..geodesy import EARTH_RADIUS, GEOD, wrap_degrees
from ..job import Job
from ..observations import Observations
from ..symmetric import Symmetric
from .clusters import Cloud, in_batches
from .result import Covariance, Location, first_reasons
from .settings import ESTIMATE_ONLY, Settings, Wanted

#: Lenth's tuning constant c for both robust estimators.
TUNING = 1.5
#: Lenth's iteration can circle its solution, so after `FULL_STEPS` Fisher's scoring takes over.
FULL_STEPS, MAX_STEPS = 40, 200
#: A step below this share of the observers' spread ends the iteration. After the last step, so
#: many times more will do.
TOLERANCE, CREEP = 1e-6, 100
#: Metres within which two positions are one place.
SAME_PLACE = 1e-3
#: A doubtful estimate this many times further off than the observers are spread has run away.
REMOTE = 20.0
#: A determinant below this share of its terms is rounding error: the lines are parallel.
SINGULAR = 1e-10
#: The least 1/κ, in square radians, so that perfect bearings still have an ellipse.
LEAST_VARIANCE = 1e-12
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

    def scoring_step(self, x: Floats, y: Floats, weight: Floats) -> tuple[Floats, Floats]:
        """The point after half of Fisher's step toward the same solution, which always climbs."""
        east, north = x[self.group] - self.easting, y[self.group] - self.northing
        squared = np.maximum(east * east + north * north, SAME_PLACE**2)
        pull = weight * (east * self.north - north * self.east) / squared**1.5
        first, second = -self.total(pull * north), self.total(pull * east)
        a, b, d = (self.total(weight * v / squared**2) for v in (north**2, -east * north, east**2))
        determinant = 2 * (a * d - b * b)
        return x + (d * first - b * second) / determinant, y + (
            a * second - b * first
        ) / determinant

    def usable_weights(self, influence: Influence, cosine: Floats, kappa: Floats) -> Floats:
        """The robust weights, or the plain ones in a group where fewer than two would be left."""
        robust = self.robust_weights(influence, cosine, kappa)
        return np.where((self.total(robust > 0) < 2)[self.group], self.weight, robust)

    def robust_weights(self, influence: Influence, cosine: Floats, kappa: Floats) -> Floats:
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
    active: Integers = np.arange(lines.groups)
    likeliest = np.full((4, lines.groups), -np.inf)
    for step in job.steps(range(MAX_STEPS)):
        east, north, cosine = lines.toward(x[active], y[active])
        state = np.array([lines.total(lines.weight * cosine), x[active], y[active], kappa[active]])
        better = state[0] > likeliest[0, active]
        likeliest[:, active[better]] = state[:, better]
        weight = lines.usable_weights(influence, cosine, kappa[active])
        if step < FULL_STEPS:
            new_x, new_y = lines.solve(weight * east, weight * north)
        else:
            new_x, new_y = lines.scoring_step(x[active], y[active], weight)
        move = np.hypot(new_x - x[active], new_y - y[active])
        x[active], y[active] = new_x, new_y
        moving = move > tolerance[active]
        if not known_kappa:
            cosine = lines.toward(x[active], y[active])[2]
            kappa[active] = lines.concentration(
                lines.usable_weights(influence, cosine, kappa[active]), cosine
            )
        if not moving.all():
            active, lines = active[moving], lines.only(moving)
        if not len(active):
            break
    # What still creeps along a flat ridge, but by less than anyone could see, has arrived.
    active = active[move[moving] > CREEP * tolerance[active]]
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


def _locate(
    influence: Influence, observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    if settings.pool_error and settings.sigma_azimuth is None:
        found = _locate(influence, observations, Settings(), ESTIMATE_ONLY, job.part(0, 0.5))
        settings = replace(settings, sigma_azimuth=_pooled_error(observations, found))
        job.log(f"The bearings' error, pooled over all groups: {settings.sigma_azimuth:.2g}°.")
        job = job.part(0.5, 1)
    return in_batches(partial(_triangulate, influence, settings, wanted), observations, job)


def _pooled_error(observations: Observations, found: list[Location]) -> float:
    """σθ in degrees from the residuals of all groups, each of which uses up two of them."""
    group = observations.group
    places = np.array([(each.longitude, each.latitude) for each in found])[group]
    toward = GEOD.inv(observations.longitude, observations.latitude, *places.T)[0]
    sizes = np.bincount(group)
    counts = np.array([each.status == "located" for each in found]) & (sizes > 2)
    if not counts.any():
        raise InputError("POOL_ERROR needs a fix of three bearings or more. Set SIGMA_AZIMUTH.")
    weight = observations.weight * (sizes / np.bincount(group, observations.weight))[group]
    squares = (weight * wrap_degrees(observations.azimuth - toward) ** 2)[counts[group]]
    return math.sqrt(squares.sum() / (sizes[counts] - 2).sum())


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
    robust = lines.usable_weights(influence, cosine, kappa)
    # Rounded bearings may happen to meet in a point, but are no better for it.
    certainty = np.minimum(kappa, 1 / rounding_variance(cloud.azimuth, group))
    major, minor, angle = _axes(lines, robust * east, robust * north, certainty)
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
    discordant = lines.total(lines.robust_weights(influence, cosine, kappa) > 0) < 2
    collapsed = lines.total(on_observer) > 0
    weak_reasons = first_reasons(
        {
            "the estimate fell on an observer": collapsed,
            "the bearings disagree far more than SIGMA_AZIMUTH allows": discordant,
            "the iteration did not settle": ~settled,
            "two bearings cannot show their own error: set SIGMA_AZIMUTH": unmeasured,
            "the bearings do not bound the position": unbounded,
            "the error ellipse reaches back past the observers": vague,
        }
    )
    bounded = ~(unmeasured | unbounded | collapsed | discordant)
    radius[~bounded] = np.nan
    longitude, latitude = cloud.frames.unproject(x, y)
    angle += cloud.frames.project_bearings(longitude, latitude, 0.0)[2]  # from true east
    moments = Symmetric.diagonal(major**2, minor**2).turned(np.exp(1j * angle)).entries()
    regions = np.full(len(count), None)
    if wanted.uncertainty and bounded.any():
        regions[bounded] = ellipses(longitude[bounded], latitude[bounded], moments[bounded])
    covariances = [Covariance(*row) if has else None for row, has in zip(moments.tolist(), bounded)]
    places = zip(longitude.tolist(), latitude.tolist(), weak_reasons, radius.tolist())
    return [
        Location.failed(failure)
        if failure
        else Location(
            "weak" if place[2] else "located", *place, uncertainty=ellipse, covariance=covariance
        )
        for failure, place, ellipse, covariance in zip(failures, places, regions, covariances)
    ]


locate_mle = partial(_locate, np.ones_like)
locate_huber = partial(_locate, _huber)
locate_andrews = partial(_locate, _andrews)
