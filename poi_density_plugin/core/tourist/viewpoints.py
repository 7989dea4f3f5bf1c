"""The places from which a landmark is most photographed, from positions and tags alone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ..geodesy import GEOD, Frame
from ..observations import Observations
from ..stats import systematic_sample
from .landmarks import Landmark
from .tag_homes import LEAST_BANDWIDTH, VOTE_DECIMALS, one_vote_each

#: Cameras share a view within a geotag's error, or this share of their distance from the sight.
SAME_VIEW = 0.15
#: No denser spot lies within this many of those radii: a crowd's fringe is no viewpoint.
FRINGE = 1.5
#: A viewpoint needs this many people, and this share of those at the favourite one.
LEAST_PEOPLE, LEAST_SHARE = 3, 0.1
MOST_VIEWPOINTS = 3
#: Cameras that are tried as the middle of a viewpoint, and peaks whose people are counted.
SAMPLE, PEAKS = 400, 10


class Viewpoint(NamedTuple):
    longitude: float
    latitude: float
    #: Degrees and metres to the landmark. There is no direction from within a geotag's error.
    azimuth: float
    distance: float
    photos: int
    people: int


def find_viewpoints(landmark: Landmark, observations: Observations) -> list[Viewpoint]:
    """Where the most people took the photos that they tagged as `landmark`, the favourite first.

    A position that several people share exactly was picked from a list of places, and is left out.
    """
    rows = landmark.tagged_photos
    rows = rows[np.lexsort((observations.latitude[rows], observations.longitude[rows]))]
    if not len(rows):
        return []
    frame, user = Frame(landmark.longitude, landmark.latitude), observations.user[rows]
    points = np.column_stack(
        frame.project(observations.longitude[rows], observations.latitude[rows])
    )
    spot = np.unique(points @ (1, 1j), return_inverse=True)[1]
    sharers = np.bincount(np.unique(np.column_stack([spot, user]), axis=0)[:, 0])[spot]
    points, user = points[sharers == 1], user[sharers == 1]
    if len(np.unique(user)) < LEAST_PEOPLE:
        return []

    kept, weight = systematic_sample(one_vote_each(user), SAMPLE)
    sample = points[kept]
    radius = np.maximum(LEAST_BANDWIDTH, SAME_VIEW * np.linalg.norm(sample, axis=1))
    apart = cdist(sample, sample) / radius[:, None]
    density = (np.exp(-2 * apart**2) @ weight).round(VOTE_DECIMALS)
    place = np.argsort(np.argsort(-density, kind="stable"))
    is_peak = ~((apart <= FRINGE) & (place < place[:, None])).any(axis=1)

    found, is_free = [], np.ones(len(points), bool)
    for peak in sorted(np.flatnonzero(is_peak), key=place.__getitem__)[:PEAKS]:
        there = is_free & (np.linalg.norm(points - sample[peak], axis=1) <= radius[peak])
        if not there.any():
            continue
        is_free &= ~there
        middle = np.average(points[there], axis=0, weights=one_vote_each(user[there]))
        longitude, latitude = map(float, frame.unproject(*middle))
        azimuth, _, distance = GEOD.inv(longitude, latitude, landmark.longitude, landmark.latitude)
        azimuth = azimuth % 360 if distance > LEAST_BANDWIDTH else np.nan
        counts = int(there.sum()), len(np.unique(user[there]))
        found.append(Viewpoint(longitude, latitude, azimuth, distance, *counts))
    found.sort(key=lambda viewpoint: -viewpoint.people)
    least = max(LEAST_PEOPLE, LEAST_SHARE * found[0].people)
    return [viewpoint for viewpoint in found[:MOST_VIEWPOINTS] if viewpoint.people >= least]
