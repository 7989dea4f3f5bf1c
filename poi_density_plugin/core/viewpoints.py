"""The places from which a subject is most photographed: the peaks in the density of its people."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Integers, Points
from .geodesy import GEOD, Frame
from .observations import Observations
from .stats import one_vote_each, systematic_sample

#: Prior: cameras share a view within this share of their distance from the subject.
SAME_VIEW = 0.15
#: Prior: no denser spot lies within this many of those radii: a crowd's fringe is no viewpoint.
FRINGE = 1.5
#: Prior: after the first, a viewpoint needs this many people, and this share of the first one's.
LEAST_PEOPLE, LEAST_SHARE = 3, 0.1
#: Numerical: cameras that are tried as the middle of a viewpoint, and peaks that are counted.
SAMPLE, PEAKS = 400, 10


class Viewpoint(NamedTuple):
    longitude: float
    latitude: float
    #: Degrees and metres to the subject.
    azimuth: float
    distance: float
    photos: int
    people: int


def favourite_viewpoints(
    observations: Observations, rows: Integers, subject: Frame, radius: float | None = None
) -> list[Viewpoint]:
    """Where the most people took these photos of the frame's origin, the favourite first.

    A viewpoint has at least `radius` metres: by default, twice the usual camera's own.
    """
    if not len(rows):
        return []
    rows = rows[np.lexsort((observations.latitude[rows], observations.longitude[rows]))]
    east, north = subject.project(observations.longitude[rows], observations.latitude[rows])
    position, user = east + 1j * north, observations.user[rows]
    radius = radius or 2 * SAME_VIEW * float(np.median(abs(position))) + 1e-6
    found, is_free = [], np.ones(len(rows), bool)
    for peak, reach in zip(*_peaks(position, one_vote_each(user), radius)):
        there = np.flatnonzero(is_free & (abs(position - peak) <= reach))
        if not len(there):
            continue
        is_free[there], votes = False, one_vote_each(user[there])
        middle = np.average(position[there], weights=votes)
        longitude, latitude = map(float, subject.unproject(middle.real, middle.imag))
        azimuth, _, distance = GEOD.inv(longitude, latitude, subject.longitude, subject.latitude)
        counts = len(there), round(votes.sum())
        found.append(Viewpoint(longitude, latitude, azimuth % 360, distance, *counts))
    first, *others = sorted(found, key=lambda viewpoint: -viewpoint.people)
    least = max(LEAST_PEOPLE, LEAST_SHARE * first.people)
    return [first, *(viewpoint for viewpoint in others if viewpoint.people >= least)]


def _peaks(position: Points, votes: Floats, least_radius: float) -> tuple[Points, Floats]:
    """The cameras with no denser one nearby, the densest first, and the radius of each."""
    kept, weight = systematic_sample(votes, SAMPLE)
    sample = position[kept]
    radius = np.maximum(least_radius, SAME_VIEW * abs(sample))
    apart = abs(sample[:, None] - sample) / radius[:, None]
    # Sums of votes often tie, and unrounded, the order of addition would pick the winner.
    order = np.argsort(-(np.exp(-2 * apart**2) @ weight).round(9), kind="stable")
    peaks = order[~np.tril(apart[np.ix_(order, order)] <= FRINGE, -1).any(axis=1)][:PEAKS]
    return sample[peaks], radius[peaks]
