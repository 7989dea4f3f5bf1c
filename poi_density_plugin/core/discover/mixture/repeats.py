"""How many times each bearing is in the layer: a burst from one spot is one line of sight."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Floats, Integers
from ...job import Job
from ..plane import coordinates
from .scene import Scene

#: Prior: repeats lie within these metres and radians of one another.
ALIKE, ALIKE_ANGLE = 6.0, 0.21
#: Prior: a burst is told from a crowd by looking this many times further, where a share of the
#: burst strays too.
AROUND, FRINGE = 3.0, 0.7
#: Numerical: points whose neighbours are counted in one unit of work.
BLOCK = 5000


def repeats(scene: Scene, job: Job) -> Floats:
    """For each photo: how many times more like photos it has than its surroundings would give."""
    place = coordinates(scene.position) / ALIKE
    direction = coordinates(scene.direction) / ALIKE_ANGLE
    near = _neighbours(np.hstack([place, direction]), job.part(0, 0.4))
    around = _neighbours(np.hstack([place / AROUND, direction]), job.part(0.4, 1)) - near
    usual = np.maximum(around - FRINGE * near, 0) / (AROUND**2 - 1)
    return np.maximum(near / (1 + usual), 1).astype("f4")


def _neighbours(points: Floats, job: Job) -> Integers:
    """How many of the points are within 1 of each, itself included."""
    count = partial(_count_near, cKDTree(points, balanced_tree=False))
    return np.concatenate(list(job.map(count, np.array_split(points, len(points) // BLOCK + 1))))


def _count_near(tree: cKDTree, points: Floats) -> Integers:
    return tree.query_ball_point(points, 1, return_length=True)
