"""Each group's own origin, axes and unit of length, unmoved by a few wild positions."""

from __future__ import annotations

import math

import numpy as np

from ...arrays import Floats, Integers, group_quantile
from ...geodesy import position_of, unit_vectors
from ...observations import Observations
from .bursts import is_one_viewpoint

#: A group's scale is the distance from its middle within which this share of cameras stand.
SCALE_QUANTILE = 0.7
#: In the mean distance, nobody counts as further than this many scales, or than these metres.
FURTHEST, FURTHEST_METRES = 20.0, 500.0
#: Metres: the scale of a layer that has only single viewpoints, which give no clue to it.
USUAL_SCALE = 200.0
#: How far a subject is looked for: the least and the most in scales, and the most in metres.
LEAST_REACH, MOST_REACH, MOST_METRES = 60.0, 1200.0, 8e6
#: Nearly parallel bearings are followed this many times as far as they would take to meet.
BEYOND_MEETING = 20.0


def middles(observations: Observations, weight: Floats) -> tuple[Floats, Floats]:
    """Each group's spatial median in degrees, roughly, by Weiszfeld's steps from its mean."""
    points = unit_vectors(observations.longitude, observations.latitude).T
    group, pull, before = observations.group, weight, np.zeros(1)
    for _ in range(40):
        middle = np.array([np.bincount(group, pull * axis) for axis in points], float)
        middle /= np.linalg.norm(middle, axis=0) + 1e-300
        gap = np.linalg.norm(points - middle[:, group], axis=0)
        usual = np.bincount(group, pull * gap) / np.bincount(group, pull) + 1e-9
        if (np.linalg.norm(middle - before, axis=0) < 0.1 * usual).all():
            break
        pull, before = weight / (gap + 0.2 * usual[group]), middle
    return position_of(*middle)


def scales(
    distance: Floats, heading: Floats, log_range: Floats, group: Integers, weight: Floats
) -> Floats:
    """Each group's unit in metres: about how far its cameras are from each other or the subject."""
    scale = group_quantile(distance, group, SCALE_QUANTILE, weight)
    tamed = np.minimum(distance, np.maximum(FURTHEST * scale, FURTHEST_METRES)[group])
    mean = np.bincount(group, weight * tamed) / np.bincount(group, weight)
    scale = np.maximum(scale, mean / 4)  # most may be one crowd
    stated = np.bincount(group, ~np.isnan(log_range))
    ranges = np.exp(np.bincount(group, np.nan_to_num(log_range)) / np.maximum(stated, 1))
    scale = np.where(stated > 0, np.maximum(scale, ranges / 2), scale)
    is_clue = ~is_one_viewpoint(mean, heading, group) | (stated > 0)
    return np.where(is_clue, scale, np.median(scale[is_clue]) if is_clue.any() else USUAL_SCALE)


def axes(heading: Floats, group: Integers, weight: Floats, scale: Floats) -> tuple[Floats, Floats]:
    """The usual line of sight in radians anticlockwise from east, and how many scales to look."""
    doubled = (np.bincount(group, weight * wave(2 * heading)) for wave in (np.sin, np.cos))
    usual = np.arctan2(*doubled) / 2
    fan = group_quantile(abs(np.sin(heading - usual[group])), group, 0.5, weight)
    reach = np.clip(BEYOND_MEETING / (fan + 1e-9), LEAST_REACH, MOST_REACH)
    return math.pi / 2 - usual, np.minimum(reach, MOST_METRES / scale)
