"""Which photos are searched together, which of a great many at all, and what each is worth."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Integers, members
from ..job import Job
from ..stats import row_hash
from .bursts import independence
from .scene import VISIT, Plane, Scene, coordinates, neighbours, squares

#: A site with this many photos is searched, and learned from, on its own.
OWN_SEARCH = 2000
#: A site is searched whole up to this many photos. Of a larger one, at least 1 in THINNEST is.
SEARCHED, THINNEST = 40_000, 16
#: How much a photo outside any crowd is wanted in the search, against one in a crowd.
BACKGROUND = 0.4
#: Photos are alike within these metres and radians, and a burst is told from a crowd by looking
#: this many times further.
ALIKE, ALIKE_ANGLE, AROUND = 6.0, 0.21, 3.0
#: A burst so found is worth two photos, since two can agree by chance or on a near subject. Where
#: there are many more than this many bursts of this size, some will cross, and each is worth one.
MANY_BURSTS, BURST = 12.0, 3.0
#: Otherwise, like photos beyond so many are worth this times the square root of their number.
LONGEST_BURST, THRONG = 30, 0.7
#: The share of a burst that strays into its surroundings.
FRINGE = 0.7


def parts(scene: Scene) -> list[Integers]:
    """The photos of each search, the largest first: a large site, or many small ones."""
    site = Plane.split(scene.position)[0]
    sizes = np.bincount(site)
    is_small = sizes < OWN_SEARCH
    part = np.where(
        is_small, -1 - np.cumsum(sizes * is_small) // (SEARCHED - OWN_SEARCH), np.arange(len(sizes))
    )
    part = np.unique(part, return_inverse=True)[1]
    return sorted(members(part[site], int(part.max()) + 1), key=len, reverse=True)


def thinned(scene: Scene, limit: int | None) -> Scene:
    """At most `limit` photos, or a number that suits the scene.

    The choice looks at positions alone, so it does not bias what the bearings say.
    """
    limit = limit or max(SEARCHED, len(scene) // THINNEST)
    if len(scene) <= limit:
        return scene
    square = squares(scene.position, VISIT / 4)
    count = np.bincount(square)
    # Small crowds need their photos most: large ones have plenty, and the rest no subject.
    usual = np.median(count)
    excess = np.maximum(count - usual - 2 * np.sqrt(usual), 0) / count
    lot = np.arange(1, len(scene) + 1) * (np.sqrt(count) / (BACKGROUND + excess))[square]
    return scene.take(np.sort(np.argpartition(lot, limit)[:limit]))


def worth(scene: Scene, job: Job) -> Floats:
    """The weights, less what neighbours and one person's photos have in common."""
    square = squares(scene.position, VISIT)
    east, north = (
        part - (np.bincount(square, part) / np.bincount(square))[square]
        for part in coordinates(scene.position).T
    )
    heading = np.arctan2(scene.direction.real, scene.direction.imag).astype(float)
    share = independence(east, north, heading, square, scene.user)

    # A crowd hides a burst from that, but it still has more like photos than its surroundings.
    place, direction = (
        coordinates(scene.position) / ALIKE,
        coordinates(scene.direction) / ALIKE_ANGLE,
    )
    near = neighbours(np.hstack([place, direction]), 2, job.part(0, 0.4))
    around = neighbours(np.hstack([place / AROUND, direction]), 2, job.part(0.4, 1)) - near
    repeats = near / (1 + np.maximum(around - FRINGE * near, 0) / (AROUND**2 - 1))
    leniency = 1 / (1 + ((repeats > BURST) @ (1 / near) / MANY_BURSTS) ** 2)
    share = np.minimum(share, (1 + leniency) / repeats)
    # Hundreds of photos from one spot are no single burst, unless one person took them.
    person = np.unique(row_hash(square, scene.user), return_inverse=True)[1]
    least = leniency * THRONG * np.sqrt(np.maximum(near - LONGEST_BURST, 0)) / near
    share = np.maximum(share, least / np.bincount(person)[person])
    return (scene.weight * share).astype("f4")
