"""The step to which bearings were rounded, which no precision of the instrument can undo."""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Floats, Integers

#: Degrees: the marks on a dial and the points of a compass rose, from fine to coarse.
STEPS = (1.0, 2.0, 5.0, 10.0, 11.25, 22.5, 45.0)
#: Numerical: the share of a step by which a correction to true north may differ within a group.
SLACK = 0.03
#: Prior: a step is believed if whole degrees would fit it by chance less often than this.
CHANCE = 1e-3


def rounding_variance(azimuth: Floats, group: Integers) -> Floats:
    """Each group's variance from rounding, in square radians. Azimuths are in degrees.

    Only differences within a group count, so a correction to true north hides nothing. A step
    that fits every group is believed even of those too small to show it.

    >>> variance = rounding_variance(np.array([3.1, 25.6, 48.1, 25.6]), np.zeros(4, int))
    >>> np.degrees(np.sqrt(12 * variance)).round(1).tolist()
    [22.5]
    """
    first = np.empty(group.max() + 1)
    first[group] = azimuth
    difference, step = azimuth - first[group], np.zeros(len(first))
    for each in STEPS:
        steps = np.rint(difference / each)
        fits = np.bincount(group, abs(difference / each - steps) > SLACK) == 0
        # Bearings that are all one value would fit any step.
        trials = np.where(np.bincount(group, steps % (360 / each)) > 0, np.bincount(group) - 1, 0)
        trials = trials.sum() if fits.all() else trials
        is_shown = trials * math.log(min(each, 1 / (2 * SLACK))) > -math.log(CHANCE)
        step[fits & (is_shown | (each == STEPS[0]))] = each
    return np.radians(step) ** 2 / 12
