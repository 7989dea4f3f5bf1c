"""Which of the fitted subjects are reported. The rest only keep their photos from making ghosts."""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Booleans, Floats, Integers
from .search import Explanation

#: The log odds that a subject needs, and that all together need against a layer of pure noise.
SURE, LAYER_SURE = 1.0, 5.0
#: With no more photographers than this, one of them may make a subject.
FEW_PEOPLE = 5
#: Supporters whose lines to the subject span less than this angle cannot fix its range.
NARROW = math.radians(7)


def doubts(found: Explanation) -> dict[str, Booleans]:
    """For each reason not to report a subject, the subjects to which it applies."""
    gaze, links, margin = found.gaze, found.gaze.links, found.gain - found.cost
    gains = gaze.gains(found.rivals)
    has_crowd = len(np.unique(found.scene.user)) > FEW_PEOPLE
    # Against pure noise, each subject also costs the 1 that a Poisson process expects of it.
    is_noise = np.maximum(margin - 1, 0).sum() < LAYER_SURE
    axis = links.total(found.share * gaze.offset**2 / gaze.squared) / found.grip.support
    is_ranged = links.total(found.share * ~np.isnan(links.seen.log_range)) > 1
    return {
        "agree no better than chance": (margin < SURE) | is_noise,
        "are one person's": has_crowd & (margin - _loudest(found, gains, links.seen.user) < 0),
        "are nearly parallel": ~is_ranged & (abs(axis) > math.cos(2 * NARROW)),
    }


def _loudest(found: Explanation, gains: Floats, voice: Integers) -> Floats:
    """The most that one voice gives each subject, beyond what its best single photo gives."""
    links = found.gaze.links
    _, pair = np.unique(links.owner * (int(voice.max()) + 1) + voice, return_inverse=True)
    sums = np.bincount(pair, gains)[pair]
    single = gains / links.seen.weight
    return np.maximum(
        np.maximum.reduceat(sums, links.starts) - np.maximum.reduceat(single, links.starts), 0
    )
