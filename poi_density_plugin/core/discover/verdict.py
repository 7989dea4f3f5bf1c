"""Which of the fitted subjects are reported. The rest only keep their photos from making ghosts."""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Booleans, pair_keys
from .explanation import Explanation

#: The log odds that a subject needs, and that all together need against a layer of pure noise.
SURE, LAYER_SURE = 0.5, 5.0
#: The second counts again for streets, and for each so many photos, which hide more freak bursts.
FLUKE_PHOTOS = 8000
#: How much more a subject needs where few others vouch for what was learned about the layer.
UNTRUSTED = 3.3
#: With no more photographers than this, one of them may make a subject.
FEW_PEOPLE = 5
#: Otherwise the others must bring this gain, or a quarter of the whole.
OTHERS_GAIN = 4.0
#: Supporters whose lines to the subject span less than this angle cannot fix its range.
NARROW = math.radians(7)


def doubts(found: Explanation) -> dict[str, Booleans]:
    """For each reason not to report a subject, the subjects to which it applies."""
    gaze, links, margin = found.gaze, found.gaze.links, found.gain - found.cost
    has_crowd = len(np.unique(found.scene.user)) > FEW_PEOPLE
    sure = 0 if found.lore.errors.is_survey else SURE + UNTRUSTED * (1 - found.lore.trust)
    has_streets = (found.scene.stray_bearing != 1).any()
    layer_sure = LAYER_SURE * (1 + has_streets + len(found.scene) / FLUKE_PHOTOS)
    axis = links.total(found.share * gaze.offset**2 / gaze.squared) / found.grip.support
    is_ranged = links.total(found.share * ~np.isnan(links.seen.log_range)) > 1
    return {
        "agree no better than chance": (margin < sure) | (found.evidence < layer_sure),
        "are one person's": has_crowd & _is_solo(found),
        "are nearly parallel": ~is_ranged & (abs(axis) > math.cos(2 * NARROW)),
    }


def _is_solo(found: Explanation) -> Booleans:
    """Whether next to nothing is left of each subject without its most prolific photographer."""
    links, gains = found.gaze.links, found.gaze.gains(found.rivals)
    user = links.seen.user
    _, pair, photos = np.unique(
        pair_keys(links.owner, user, int(user.max()) + 1), return_inverse=True, return_counts=True
    )
    loudest = np.maximum.reduceat((np.bincount(pair, gains) * (photos > 1))[pair], links.starts)
    return (loudest > 0) & (found.gain - loudest < np.minimum(OTHERS_GAIN, found.gain / 4))
