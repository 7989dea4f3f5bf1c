"""Which of the fitted subjects are reported. The rest only keep their photos from making ghosts."""

from __future__ import annotations

import numpy as np

from ...arrays import Booleans
from ...stats import cell_codes
from .odds import MixtureFit

#: Fitted to simulated noise: the log odds that all subjects together need against pure noise. They
#: count again for streets, and for each so many photos, which hide more freak bursts.
LAYER_LOG_ODDS, FLUKE_PHOTOS = 5.0, 8000
#: Fitted likewise: those that one needs where no others vouch for what was learned of the layer.
UNTRUSTED_LOG_ODDS = 3.5
#: Prior: with no more photographers than this, one of them may make a subject. Otherwise the others
#: must bring this share of its gain.
FEW_PEOPLE, OTHERS_SHARE = 5, 0.1


def rejection_reasons(found: MixtureFit) -> dict[str, Booleans]:
    """For each reason not to report a subject, the subjects to which it applies."""
    has_crowd = len(np.unique(found.scene.user)) > FEW_PEOPLE
    needed = UNTRUSTED_LOG_ODDS * (1 - found.prior.trust)
    # A stray without a range may be a reflection, and such lines often cross.
    needed -= found.prior.kind.log_odds * found.scene.has_ranges
    has_streets = (found.scene.stray_bearing != 1).any()
    is_noise = found.layer_log_odds() < LAYER_LOG_ODDS * (
        1 + has_streets + len(found.scene) / FLUKE_PHOTOS
    )
    return {
        "agree no better than chance": (found.log_odds < needed) | is_noise,
        "are one person's": has_crowd & _is_one_persons(found),
    }


def _is_one_persons(found: MixtureFit) -> Booleans:
    """Whether next to nothing is left of each subject without its most prolific photographer."""
    pairs, gains = found.pairs, np.maximum(found.likelihood.gains(found.others), 0)
    person = cell_codes(pairs.owner, found.scene.user[pairs.photo])
    most = np.maximum.reduceat(np.bincount(person, gains)[person], pairs.starts)
    return most > (1 - OTHERS_SHARE) * pairs.total(gains)
