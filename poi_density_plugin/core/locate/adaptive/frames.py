"""Each group's own origin, axes and unit of length, unmoved by a few wild positions."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...arrays import Booleans, Floats, Integers, Points
from ...geodesy import position_of, unit_vectors
from ...observations import Observations
from ...stats import row_quantiles
from .batch import GPS_ERROR, denoised
from .standpoints import NEAREST, PHOTO_DISTANCE
from .stations import SAME_PLACE

#: Prior: a camera this many spreads from the middle is half a member of the crowd.
OUTSKIRTS = 4.0


def origins(observations: Observations, is_sampled: Booleans) -> tuple[Floats, Floats]:
    """Each group's spatial median in degrees, roughly, by Weiszfeld's steps on a sample."""
    is_missed = (
        np.bincount(observations.group, is_sampled) == 0
    )  # as rows that are all alike may be
    observations = observations.take(np.flatnonzero(is_sampled | is_missed[observations.group]))
    points = unit_vectors(observations.longitude, observations.latitude).T
    group, pull, before = observations.group, np.ones(len(observations)), np.zeros(1)
    for _ in range(40):
        middle = np.array([np.bincount(group, pull * axis) for axis in points], float)
        middle /= np.linalg.norm(middle, axis=0) + 1e-300
        gap = np.linalg.norm(points - middle[:, group], axis=0)
        usual = np.bincount(group, pull * gap) / np.bincount(group, pull) + 1e-9
        if (np.linalg.norm(middle - before, axis=0) < 0.1 * usual).all():
            break
        pull, before = 1 / (gap + 0.2 * usual[group]), middle
    return position_of(*middle)


def fallback_unit(position: Points, sizes: Integers) -> float:
    """Metres for cameras that are all at one place: it puts their subject at the usual distance."""
    starts = np.cumsum(sizes) - sizes
    squares = abs(position - np.repeat(position[starts], sizes)) ** 2
    spreads = np.sqrt(np.add.reduceat(squares, starts) / sizes / 2)
    spreads = spreads[spreads > SAME_PLACE]
    return float(np.median(spreads) if len(spreads) else PHOTO_DISTANCE[0]) / (2 * NEAREST)


def framed(
    position: Points, arrays: dict[str, Any], variance: Floats | None, unit: float
) -> dict[str, Any]:
    """The arrays that depend on each group's middle, unit and axis. The arguments are in metres."""
    weight, direction, log_range = arrays["weight"], arrays["direction"], arrays["log_range"]
    pull = weight
    for _ in range(8):
        centre = (pull * position).sum(axis=1) / pull.sum(axis=1)
        gap = abs(position - centre[:, None])
        usual = (pull * gap).sum(axis=1) / pull.sum(axis=1) + 1e-9
        pull = weight / (gap + 0.2 * usual[:, None])
    spread = np.maximum(row_quantiles(gap, weight, np.array([0.6]))[:, 0], usual)
    # Cameras that are all but at one place give no scale, so a stated range or the layer does.
    is_ranged = ~np.isnan(log_range)
    stated = np.exp(np.nansum(log_range, axis=1) / is_ranged.sum(axis=1).clip(1))
    stated *= is_ranged.any(axis=1)
    spread = np.where(spread < NEAREST * stated, stated / (2 * NEAREST), spread)
    spread[spread < SAME_PLACE] = unit
    crowd = weight / (1 + (gap / (OUTSKIRTS * spread[:, None])) ** 2)
    turn = np.exp(0.5j * np.angle((weight * direction * direction).sum(axis=1)))
    turn[(weight * direction * turn.conj()[:, None]).real.sum(axis=1) < 0] *= -1
    axis = spread * turn
    both = (0.0, GPS_ERROR**2) if variance is None else (variance, variance)
    places, variances = zip(*(denoised(position, crowd, each) for each in both))
    return {
        "axis": axis,
        "centre": centre / axis,
        "crowd_weight": crowd,
        "direction": direction / turn[:, None],
        "positions": np.stack(places, axis=2) / axis[:, None, None],
        "position_variances": np.stack(variances, axis=2) / spread[:, None, None] ** 2,
        "log_range": log_range - np.log(spread)[:, None],
    }
