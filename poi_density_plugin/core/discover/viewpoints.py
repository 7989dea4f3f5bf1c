"""The places from which each subject is most photographed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Booleans, Floats, Points
from ..geodesy import GEOD, Frame
from ..job import Job
from ..locate.result import Located

#: Prior: cameras share a view within this share of their own or the usual viewing distance.
SAME_VIEW = 0.3
#: Prior: after the first, a viewpoint needs this many people, and this share of the first one's.
LEAST_PEOPLE, LEAST_SHARE = 3, 0.2
#: Prior: more would crowd the map.
MOST_VIEWPOINTS = 5
#: Numerical: cameras from which the densest place is picked, before it is refined on all.
SAMPLE = 300


class Viewpoint(NamedTuple):
    #: Index into the locations, and the place among that subject's viewpoints, counted from 1.
    subject: int
    rank: int
    longitude: float
    latitude: float
    #: Degrees and metres to the subject.
    azimuth: float
    distance: float
    photos: int
    people: int


def viewpoints(located: Located, job: Job) -> list[Viewpoint]:
    """Each subject's viewpoints, the one with the most people first."""
    observations, result = located.observations, []
    for subject, rows in job.steps(list(enumerate(observations.group_rows()))):
        if not len(rows):
            continue
        target = located.locations[subject].longitude, located.locations[subject].latitude
        rows = rows[np.lexsort((observations.latitude[rows], observations.longitude[rows]))]
        east, north = Frame(*target).project(
            observations.longitude[rows], observations.latitude[rows]
        )
        _, person, photos = np.unique(
            observations.user[rows], return_inverse=True, return_counts=True
        )
        crowds = [
            (len(np.unique(person[is_there])), int(is_there.sum()), middle)
            for middle, is_there in _crowds(east + 1j * north, 1 / photos[person])
        ]
        crowds.sort(key=lambda crowd: crowd[:2], reverse=True)
        for rank, (people, count, middle) in enumerate(crowds, 1):
            if rank == 1 or people >= max(LEAST_PEOPLE, LEAST_SHARE * crowds[0][0]):
                place = map(float, Frame(*target).unproject(middle.real, middle.imag))
                longitude, latitude = place
                azimuth, _, distance = GEOD.inv(longitude, latitude, *target)
                result.append(
                    Viewpoint(
                        subject, rank, longitude, latitude, azimuth % 360, distance, count, people
                    )
                )
    return result


def _crowds(position: Points, weight: Floats) -> list[tuple[complex, Booleans]]:
    """The middle and the members of the densest crowds in turn, by mean shift."""
    usual = float(np.median(abs(position)))
    is_free = np.ones(len(position), bool)
    crowds: list[tuple[complex, Booleans]] = []
    while is_free.any() and len(crowds) < MOST_VIEWPOINTS:
        sample = np.flatnonzero(is_free)[:: np.count_nonzero(is_free) // SAMPLE + 1]
        places = position[sample]
        radius = SAME_VIEW * np.maximum(abs(places), usual) + 1e-6
        best = ((abs(places[:, None] - places) < radius[:, None]) @ weight[sample]).argmax()
        middle = places[best]
        for _ in range(4):
            is_there = is_free & (abs(position - middle) < radius[best])
            middle = np.average(position[is_there], weights=weight[is_there])
        crowds.append((complex(middle), is_there))
        # The crowd's fringe is no viewpoint of its own.
        is_free &= abs(position - middle) > 1.5 * radius[best]
    return crowds
