"""How simulated people stand, aim and err.

Positions are complex numbers, easting + i northing in metres, which keeps the geometry short.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import Generator

from ..arrays import Booleans, Floats, Integers, Points
from ..errors import InputError

#: An outline is sampled at about this many places.
OUTLINE_SAMPLES = 256
#: Degrees of freedom of Student's t for phone sensors: mostly good, now and then far out.
SENSOR_TAIL = 2.5
#: Shares differ between landmarks as a beta distribution with this sum of parameters.
SHARE_CONCENTRATION = 12.0
#: Metres between which distant photos are taken. The paper collects photos within 2.5 km.
FAR_FROM, FAR_TO = 400.0, 2500.0
#: Standard deviations of the logarithm of the viewing distance: between landmarks, whose heights
#: and surroundings differ, and between the places at one landmark.
LANDMARK_SPREAD, PLACE_SPREAD = 0.8, 0.9
#: A crowd's standard deviation, as a share of its distance from the outline.
CROWD_SPREAD = 0.2
#: The radius in metres at which a subject holds half as many visitors as a vast one.
ENTERABLE_RADIUS = 40.0
#: The chance that a person's next photo is from the same spot, give or take a few steps (metres).
STAY_SHARE, STEP = 0.5, 4.0
#: Before a façade, as in real photos of eight landmarks: the least and the most deviation of the
#: cameras' directions in degrees, and of the logarithm of their distances.
WEDGE_ANGLES, WEDGE_DEPTHS = (4.0, 22.0), (0.2, 0.6)
#: The radius in metres above which a subject is grounds, and has no façade.
LARGEST_BUILDING = 100.0
#: The deviation of the point aimed at from a façade's middle, in radii of the subject.
FACADE_AIM = 0.1
#: Other sights near each landmark, and how many viewing distances away they typically are.
NEIGHBOURS, NEIGHBOUR_REACH = 3, 3.0


class Sightings(NamedTuple):
    """What the sensors recorded at one subject."""

    position: Points
    #: Radians clockwise from the frame's north.
    heading: Floats
    person: Integers
    relevant: Booleans


@dataclass(frozen=True)
class Instrument:
    """A survey: one bearing each from all round, at the subject's centre, with normal errors."""

    #: Typical metres from the outline. Observers stand between half and 1.5 times as far.
    distance: float = 300.0
    #: Standard deviation of the bearing in degrees, and of each coordinate in metres.
    azimuth_error: float = 3.0
    position_error: float = 3.0
    #: The share of bearings that point anywhere, as a reflected signal does.
    stray_share: float = 0.0

    def __post_init__(self) -> None:
        _check(self)

    def observe(self, shape: shapely.Geometry, count: int, rng: Generator) -> Sightings:
        site = _Site(shape)
        position = site.outside(rng.random(count), self.distance * rng.uniform(0.5, 1.5, count))
        error = rng.normal(0, math.radians(self.azimuth_error), count)
        relevant = rng.random(count) >= self.stray_share
        heading = np.where(relevant, _heading(site.centre - position) + error, turns(rng, count))
        position += self.position_error * scatter(rng, count)
        return Sightings(position, heading, np.arange(count), relevant)


@dataclass(frozen=True)
class Tourist:
    """Photos tagged with a landmark's name, after Thomee et al., section 3.3."""

    #: Typical metres from the outline of a small subject, and more for each metre of its radius.
    distance: float = 35.0
    distance_per_radius: float = 0.5
    #: Scale of the heavy-tailed error of compass and framing in degrees, and of GPS in metres.
    azimuth_error: float = 7.0
    position_error: float = 6.0
    #: The share of photos that do not show the subject, and of those that show a sight nearby.
    stray_share: float = 0.45
    neighbour_share: float = 0.3
    #: The share of photographers whose compass reads anything at all.
    broken_compass_share: float = 0.35
    #: The mean number of viewpoints, and the share of photos taken at them.
    viewpoints: float = 3.0
    viewpoint_share: float = 0.6
    #: Mean von Mises concentration of people on the subject's front. At 0 they stand all round.
    one_sidedness: float = 1.5
    #: The shares taken from far away, and from within a large subject's grounds.
    far_share: float = 0.13
    within_share: float = 0.35
    #: The share aimed at a part of the outline instead of the middle.
    detail_share: float = 0.45
    #: Photos per person follow Zipf's law up to this many.
    most_photos: int = 40
    #: The share of buildings that everyone nearby photographs from in front of one façade.
    facade_share: float = 0.25

    def __post_init__(self) -> None:
        _check(self)
        if min(self.viewpoints, self.most_photos) < 1:
            raise InputError("VIEWPOINTS and MOST_PHOTOS must be 1 or more.")

    def observe(self, shape: shapely.Geometry, count: int, rng: Generator) -> Sightings:
        site = _Site(shape)
        reach = self.distance + self.distance_per_radius * site.radius
        reach *= rng.lognormal(0, LANDMARK_SPREAD)
        photos = np.minimum(rng.zipf(2.0, count), self.most_photos)
        person = np.searchsorted(np.cumsum(photos), np.arange(count), side="right")
        moved = (np.diff(person, prepend=-1) > 0) | (rng.random(count) >= STAY_SHARE)
        stop = np.cumsum(moved) - 1
        front = None
        if (
            self.facade_share
            and site.radius < LARGEST_BUILDING
            and rng.random() < self.facade_share
        ):
            front = site.outside(rng.random(1), np.zeros(1))
        position = self._places(site, reach, front, count, rng)[stop] + STEP * scatter(rng, count)

        relevant = rng.random(count) >= _varied(self.stray_share, rng)
        gaps = NEIGHBOUR_REACH * reach * rng.lognormal(0, PLACE_SPREAD, NEIGHBOURS)
        neighbours = site.outside(rng.random(NEIGHBOURS), gaps)
        aims = (
            self._aims(site, position, rng) if front is None else _facing(site, front, count, rng)
        )
        target = np.where(relevant, aims, rng.choice(neighbours, count))
        aimed = relevant | (rng.random(count) < self.neighbour_share)
        working = (rng.random(count) >= self.broken_compass_share)[person]
        # Half the variance is the phone's own bias, and half is new with each photo.
        error = (rng.normal(size=count)[person] + rng.normal(size=count)) / math.sqrt(2)
        error *= math.radians(self.azimuth_error) * _tail(rng, count)[stop]
        heading = np.where(aimed & working, _heading(target - position) + error, turns(rng, count))

        drift = self.position_error * scatter(rng, count) * _tail(rng, count)
        return Sightings(position + drift[stop], heading, person, relevant)

    def _places(
        self, site: _Site, reach: float, front: Points | None, count: int, rng: Generator
    ) -> Points:
        """Where people stop: before the façade whose middle is `front`, if there is one. Else at
        a viewpoint, anywhere about or in the grounds. Some are far away."""
        favoured, concentration = turns(rng, 1), rng.exponential(self.one_sidedness)
        side = rng.vonmises(favoured, concentration, count) / math.tau
        gap = reach * rng.lognormal(0, PLACE_SPREAD, count)
        places = site.outside(side, gap)

        spots = min(count, 1 + rng.poisson(self.viewpoints - 1))
        spot = rng.choice(spots, count, p=rng.dirichlet(np.ones(spots)))
        crowds = places[spot] + CROWD_SPREAD * gap[spot] * scatter(rng, count)
        places = np.where(rng.random(count) < self.viewpoint_share, crowds, places)

        room = site.radius / (site.radius + ENTERABLE_RADIUS)
        within = rng.random(count) < room * _varied(self.within_share, rng)
        first, second = rng.choice(site.outline, (2, count))
        places = np.where(within, first + rng.random(count) * (second - first), places)
        if front is not None:
            fan = math.radians(np.exp(rng.uniform(*np.log(WEDGE_ANGLES))))
            offsets = rng.uniform(*WEDGE_DEPTHS) * rng.normal(size=count)
            offsets = offsets + 1j * fan * rng.normal(size=count)
            places = front + reach * np.exp(offsets + 1j * np.angle(front - site.centre))

        far = site.outside(side, np.exp(rng.uniform(math.log(FAR_FROM), math.log(FAR_TO), count)))
        return np.where(rng.random(count) < _varied(self.far_share, rng), far, places)

    def _aims(self, site: _Site, position: Points, rng: Generator) -> Points:
        """What is in the middle of each photo: the centre, or the nearer of two random parts."""
        first, second = rng.choice(site.outline, (2, len(position)))
        part = np.where(abs(first - position) < abs(second - position), first, second)
        return np.where(rng.random(len(position)) < self.detail_share, part, site.centre)


class _Site:
    """A subject's shape, as those around it see it."""

    def __init__(self, shape: shapely.Geometry) -> None:
        self.centre = complex(*shapely.get_coordinates(shapely.centroid(shape))[0])
        self.radius = math.sqrt(shape.area / math.pi)
        # The metre of margin gives a point or a straight line a way round.
        self._ring = _points(shapely.buffer(shapely.convex_hull(shape), 1.0))
        self._along = np.append(0, np.cumsum(abs(np.diff(self._ring))))
        step = max(shape.length / OUTLINE_SAMPLES, 0.1)
        self.outline = _points(shapely.segmentize(shape, step) if shape.length else shape)

    def outside(self, side: Floats, gap: Floats) -> Points:
        """Places `gap` metres beyond the convex hull, at shares `side` of the way round it."""
        along = side % 1 * self._along[-1]
        edge = np.interp(along, self._along, self._ring)
        return edge + gap * (edge - self.centre) / abs(edge - self.centre)


def _facing(site: _Site, front: Points, count: int, rng: Generator) -> Points:
    """What is in the middle of each photo of a façade: its middle, give or take, and behind it."""
    aside = FACADE_AIM * rng.normal(size=count)
    return front + (site.centre - front) * (rng.uniform(0, 0.5) + 1j * aside)


def _check(model: Instrument | Tourist) -> None:
    for name, value in vars(model).items():
        if name.endswith("_share") and not 0 <= value <= 1:
            raise InputError(f"{name.upper()} must be from 0 to 1, not {value:g}.")
        if not 0 <= value < math.inf:
            raise InputError(f"{name.upper()} must be 0 or more, not {value:g}.")


def _points(geometry: shapely.Geometry) -> Points:
    return shapely.get_coordinates(geometry) @ np.array([1, 1j])


def _heading(offset: Points) -> Floats:
    return np.arctan2(offset.real, offset.imag)


def turns(rng: Generator, count: int) -> Floats:
    return rng.uniform(-math.pi, math.pi, count)


def scatter(rng: Generator, count: int) -> Points:
    """Standard normal in each coordinate."""
    return rng.normal(size=count) + 1j * rng.normal(size=count)


def _tail(rng: Generator, count: int) -> Floats:
    """The factors that turn normal errors into Student's t."""
    return np.sqrt(SENSOR_TAIL / rng.chisquare(SENSOR_TAIL, count))


def _varied(share: float, rng: Generator) -> float:
    """One landmark's own value of a share."""
    if share in (0, 1):
        return share
    return rng.beta(share * SHARE_CONCENTRATION, (1 - share) * SHARE_CONCENTRATION)


TOURIST = Tourist()
