"""Which photos are searched together, and which of a great many at all."""

from __future__ import annotations

import numpy as np

from ...arrays import Integers, members
from ..plane import Plane, squares
from .scene import Scene

#: Numerical: a site with this many photos is searched, and learned from, on its own.
OWN_SEARCH = 2000
#: Numerical: a site is searched whole up to this many photos, and else at least one in so many.
SEARCHED, THINNEST = 40_000, 16
#: Numerical: metres across the squares in which crowds are counted, and how much a photo outside
#: any crowd is wanted in the search, against one in a crowd.
CROWD_SIDE, BACKGROUND = 100.0, 0.4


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
    square = squares(scene.position, CROWD_SIDE)
    count = np.bincount(square)
    # Small crowds need their photos most: large ones have plenty, and the rest no subject.
    usual = np.median(count)
    excess = np.maximum(count - usual - 2 * np.sqrt(usual), 0) / count
    lot = np.arange(1, len(scene) + 1) * (np.sqrt(count) / (BACKGROUND + excess))[square]
    return scene.take(np.sort(np.argpartition(lot, limit)[:limit]))
