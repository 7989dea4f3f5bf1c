"""The places from which a landmark is most photographed, from positions and tags alone."""

from __future__ import annotations

import numpy as np

from ..geodesy import Frame
from ..observations import Observations
from ..viewpoints import LEAST_PEOPLE, Viewpoint, favourite_viewpoints
from .landmarks import Landmark
from .tag_homes import LEAST_BANDWIDTH

#: Prior: more would crowd a printed map.
MOST_VIEWPOINTS = 3


def find_viewpoints(landmark: Landmark, observations: Observations) -> list[Viewpoint]:
    """Where the most people took the photos that they tagged as `landmark`, the favourite first.

    A position that several people share exactly was picked from a list of places, and is left out.
    There is no direction from within a geotag's error.
    """
    rows = np.asarray(landmark.tagged_photos, int)
    position = observations.longitude[rows] + 1j * observations.latitude[rows]
    spot = np.unique(position, return_inverse=True)[1]
    sharers = np.bincount(np.unique(np.column_stack([spot, observations.user[rows]]), axis=0)[:, 0])
    frame = Frame(landmark.longitude, landmark.latitude)
    found = favourite_viewpoints(observations, rows[sharers[spot] == 1], frame, LEAST_BANDWIDTH)
    return [
        each if each.distance > LEAST_BANDWIDTH else each._replace(azimuth=np.nan)
        for each in found[:MOST_VIEWPOINTS]
        if each.people >= LEAST_PEOPLE
    ]
