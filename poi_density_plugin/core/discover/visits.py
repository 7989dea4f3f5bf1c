"""Counting people instead of photos where their names are unknown."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Points
from ..job import Job
from ..observations import Observations
from ..stats import row_hash
from .scene import VISIT, coordinates, neighbours, squares

HOUR, DAY = 3600.0, 86_400.0
#: So many photos at one place within an hour are a clump. A layer is clumpy if it has this many
#: times the clumps that it would have with its times shuffled, and this many more.
CLUMP, CLUMPY, MORE_CLUMPS = 4, 1.5, 15
#: In a clumpy layer, photos this close in place and time count for one person, plus this many
#: times as many photos as the place has in a mean hour.
SAME_PLACE, SAME_TIME, RUSH = VISIT, HOUR, 3.0


def visit_weights(seen: Observations, position: Points, job: Job) -> Floats:
    """Weights up to 1. Where photographers are unknown, what may be one person's photos share 1.

    The rows must be in an order as good as random.
    """
    square, time = squares(position, VISIT), np.asarray(seen.time)
    weight = np.minimum(seen.weight / np.median(seen.weight), 1)
    if np.bincount(seen.user).max() > 1:
        return weight
    found, shuffled = (
        np.count_nonzero(
            np.unique(row_hash(square, np.roll(time // HOUR, shift)), return_counts=True)[1]
            >= CLUMP
        )
        for shift in (0, len(time) // 2)
    )
    if found < CLUMPY * shuffled + MORE_CLUMPS:
        return weight
    job.warn(
        "Photos come in clumps that may each be one person's, so each counts once, and events "
        "shorter than a few hours are missed. Choose a photographer field if there is one."
    )
    points = np.column_stack([coordinates(position) / SAME_PLACE, time / SAME_TIME])
    near = neighbours(points, np.inf, job)
    usual = np.bincount(square)[square] / len(np.unique(time // HOUR))
    return weight * np.minimum(1, (1 + RUSH * usual) / near)
