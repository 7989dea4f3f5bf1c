"""From tagged photos to ranked, named landmarks (Chen et al., section 3). Start here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Callable

import numpy as np
from scipy import sparse

from ..arrays import Floats, Integers
from ..errors import InputError
from ..geodesy import EARTH_RADIUS, position_of, unit_vectors
from ..job import DEFAULT_JOB, Job
from ..locate.run import locate
from ..locate.settings import ESTIMATE_ONLY
from ..observations import Observations
from ..tags.matrix import Tags
from .town_places import Place, named_places, unnamed_places
from .towns import split_towns

#: Decision: two people may be a couple on one walk. Three are the least that counts as agreement.
DEFAULT_MIN_USERS = 3
#: Decision: with fewer photographers it is someone's own collection, where one person's word may
#: do.
CROWD = 10
#: Decision: bearings that a landmark needs before its subject is sought: two always cross.
LEAST_BEARINGS = 3


@dataclass(frozen=True)
class Landmark:
    #: Its name, with a number added if a more important landmark has the same one.
    group: str
    name: str
    #: ω of equation 3: the people who tagged it, as a share of those of the first landmark.
    importance: float
    longitude: float
    latitude: float
    #: Metres within which most of the votes for it were cast.
    radius: float
    #: Its dominant tags, and those of the region it is in.
    tags: tuple[str, ...]
    region_tags: tuple[str, ...]
    #: Its photos, as positions in the observations, and those of them that carry one of its tags.
    photos: Integers
    tagged_photos: Integers
    n_users: int
    #: ``subject`` where bearings located it, and ``crowd`` where its photographers stood.
    placed_on: str = "crowd"


def find_landmarks(
    observations: Observations, min_users: int = DEFAULT_MIN_USERS, job: Job = DEFAULT_JOB
) -> list[Landmark]:
    """The places that at least `min_users` people photographed and tagged, most important first."""
    if min_users < 2:
        raise InputError(f"MIN_USERS must be 2 or more, not {min_users}.")
    aimed = np.count_nonzero(np.isfinite(observations.azimuth)) >= LEAST_BEARINGS
    share = 0.5 if aimed else 1.0
    # Sorted, the samples that stand for the photos are even, whatever the order of the rows.
    order = np.lexsort((observations.latitude, observations.longitude))
    places = _find_places(observations.take(order), min_users, job.part(0, share))
    places.sort(key=lambda place: (-place.votes, -len(place.rows), place.tags))
    landmarks = []
    seen: Counter[str] = Counter()
    for rank, place in enumerate(places, 1):
        name = place.tags[0] if place.tags else f"Place {_letters(rank)}"
        seen[name] += 1
        longitude, latitude = position_of(*place.centre)
        photos = order[place.rows]
        landmarks.append(
            Landmark(
                group=name if seen[name] == 1 else f"{name} #{seen[name]}",
                name=name,
                importance=place.votes / places[0].votes,
                longitude=float(longitude),
                latitude=float(latitude),
                radius=place.radius,
                tags=place.tags,
                region_tags=place.region_tags,
                photos=np.sort(photos),
                tagged_photos=np.sort(photos[place.tagged]),
                n_users=len(np.unique(observations.user[photos])),
            )
        )
    return _onto_subjects(landmarks, observations, job.part(share, 1)) if aimed else landmarks


def _letters(number: int) -> str:
    """Letters for a nameless place, which a map's own numbers cannot be mistaken for.

    >>> _letters(1), _letters(26), _letters(27)
    ('A', 'Z', 'AA')
    """
    before, last = divmod(number - 1, len(ascii_uppercase))
    return (_letters(before) if before else "") + ascii_uppercase[last]


def as_groups(
    observations: Observations, landmarks: Sequence[Landmark], photos: Sequence[Integers]
) -> Observations:
    """These `photos` of each landmark, with the landmarks as their groups."""
    return replace(
        observations.take(np.concatenate([np.zeros(0, int), *photos])),
        group=np.repeat(np.arange(len(photos)), [len(rows) for rows in photos]),
        group_names=tuple(landmark.group for landmark in landmarks),
    )


def _find_places(observations: Observations, min_users: int, job: Job) -> list[Place]:
    """The places by the best evidence there is: people's tags, one's own tags, or positions."""
    points = unit_vectors(observations.longitude, observations.latitude) * EARTH_RADIUS
    user = np.unique(observations.user, return_inverse=True)[1]
    tags = observations.tags or Tags(sparse.csr_matrix((len(user), 0)), (), ())
    towns = split_towns(points, user)

    def in_each_town(
        find: Callable[[Floats, Integers, Tags, int, Job], list[Place]], least: int, part: Job
    ) -> list[Place]:
        places = []
        for rows, stretch in zip(towns, part.parts([len(rows) for rows in towns])):
            found = find(points[rows], user[rows], tags[rows], least, stretch)
            places += [replace(place, rows=rows[place.rows]) for place in found]
        return places

    places = in_each_town(named_places, min_users, job.part(0, 0.9))
    few = user.max() + 1 < CROWD
    if few and not places:
        job.log("There are too few photographers to compare, so every photo has a vote.")
        user = np.arange(len(user))
        places = in_each_town(named_places, min_users, job.part(0.9, 0.95))
    if not places:
        job.warn("No tag sets a place apart, so the photos are clustered by position alone.")
        places = in_each_town(unnamed_places, 1 if few else min_users, job.part(0.95, 1))
    if not places:
        raise InputError(f"No place was photographed by {min_users} people or more (MIN_USERS).")
    return places


def _onto_subjects(
    landmarks: list[Landmark], observations: Observations, job: Job
) -> list[Landmark]:
    """Move each landmark to the subject that its photos point at, where they agree on one."""
    aimed = np.isfinite(observations.azimuth)
    photos = []
    for landmark in landmarks:
        rows = landmark.tagged_photos if len(landmark.tagged_photos) else landmark.photos
        rows = rows[aimed[rows]]
        photos.append(rows if len(rows) >= LEAST_BEARINGS else rows[:0])
    located = locate(as_groups(observations, landmarks, photos), wanted=ESTIMATE_ONLY, job=job)
    moved = [
        replace(landmark, longitude=at.longitude, latitude=at.latitude, placed_on="subject")
        if at.status == "located"
        else landmark
        for landmark, at in zip(landmarks, located.locations)
    ]
    count = sum(landmark.placed_on == "subject" for landmark in moved)
    job.log(f"Bearings locate {count} of {len(moved)} landmarks. The rest stay where people stood.")
    return moved
