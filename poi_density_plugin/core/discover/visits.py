"""Counting people instead of photos, with or without their names."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Integers, Points
from ..job import Job
from ..observations import Observations
from .scene import VISIT, coordinates, scrambled, squares

HOUR, DAY = 3600.0, 86_400.0
#: So many photos at one place within an hour are a clump. A layer is clumpy if it has this many
#: times the clumps that it would have with its times shuffled, and this many more.
CLUMP, CLUMPY, MORE_CLUMPS = 4, 1.5, 15
#: In a clumpy layer, photos this close in place and time count for one person, plus this many
#: times as many photos as the place has in a mean hour.
SAME_PLACE, SAME_TIME, RUSH = VISIT, HOUR, 3.0
#: Photos in one unit of work.
BLOCK = 10_000


def visit_weights(seen: Observations, position: Points, step: Integers, job: Job) -> Floats:
    """Weights that add up to at most 1 for each person, place and step of time.

    The rows must be in an order as good as random.
    """
    square, time = squares(position, VISIT), np.asarray(seen.time)
    weight = np.minimum(seen.weight / np.median(seen.weight), 1)
    if np.bincount(seen.user).max() > 1:
        code, counts = _alike(square, seen.user, step)
        return weight / counts[code]
    found, shuffled = (
        np.count_nonzero(_alike(square, np.roll(time // HOUR, shift))[1] >= CLUMP)
        for shift in (0, len(time) // 2)
    )
    if found < CLUMPY * shuffled + MORE_CLUMPS:
        return weight
    job.warn(
        "Photos come in clumps that may each be one person's, so each counts once, and events "
        "shorter than a few hours are missed. Choose a photographer field if there is one."
    )
    points = np.column_stack([coordinates(position) / SAME_PLACE, time / SAME_TIME])
    blocks = np.array_split(points, len(points) // BLOCK + 1)
    near = np.concatenate(list(job.map(partial(_count_near, cKDTree(points)), blocks)))
    usual = np.bincount(square)[square] / len(np.unique(time // HOUR))
    return weight * np.minimum(1, (1 + RUSH * usual) / near)


def _count_near(tree: cKDTree, points: Floats) -> Integers:
    return tree.query_ball_point(points, 1, np.inf, return_length=True)


def _alike(*columns: np.ndarray) -> tuple[Integers, Integers]:
    """A code that equal rows share, and how many rows have each code."""
    return np.unique(scrambled(*columns), return_inverse=True, return_counts=True)[1:]
