"""How much each observation is worth, given that neighbours and one person's photos err alike.

Among k observations whose errors have correlation ρ, each is worth 1 / (1 + ρ (k - 1)).
"""

from __future__ import annotations

import numpy as np

from ..arrays import Booleans, Floats, Integers
from ..stats import cell_codes

#: Metres across one spot: what a GPS wanders while its owner stands still.
SPOT = 16.0
#: In a small scene a spot is at most this share of the cameras' mean distance from their middle.
SPOT_SHARE = 0.1
#: ρ among a crowd at one spot, among one person's photos there, and among them anywhere.
CROWD, SAME_SPOT, SAME_PERSON = 0.03, 0.4, 0.03
#: Bearings from one spot are taken to share an error of this many radians. The less they scatter
#: beside it, the nearer ρ is to 1.
SHARED_ERROR = np.radians(4)
#: The mean resultant length of bearings that look one way (within about 12°), and a step in metres.
ONE_WAY, STEP = 0.978, 0.5
#: Spots are counted on grids with these offsets, so that no cell's edge splits a burst in all.
OFFSETS = (0.17, 0.5, 0.83)


def independence(
    easting: Floats, northing: Floats, heading: Floats, group: Integers, user: Integers
) -> Floats:
    """Each observation's worth, up to 1. Positions are metres from the middle of their group."""
    sizes = np.bincount(group)
    share = 1 / _alike(group, np.floor(easting / SPOT + 0.5), np.floor(northing / SPOT + 0.5))[1]
    reach = np.bincount(group, share * np.hypot(easting, northing)) / np.bincount(group, share)
    side = np.where(
        is_one_viewpoint(reach, heading, group), SPOT, np.clip(SPOT_SHARE * reach, 0.01, SPOT)
    )[group]
    person, photos = _alike(group, user)
    is_alone = photos == sizes[group]
    sine, cosine = np.sin(heading), np.cos(heading)
    others = np.zeros(len(group))
    for offset in OFFSETS:
        spot, crowd = _alike(group, *(np.floor(v / side + offset) for v in (easting, northing)))
        resultant = np.hypot(np.bincount(spot, sine), np.bincount(spot, cosine))[spot] / crowd
        variance = 2 * (1 - resultant) * crowd / np.maximum(crowd - 1, 1)
        burst = np.maximum(SHARED_ERROR**2 / (SHARED_ERROR**2 + variance), CROWD)
        own = np.where(is_alone, 1, _alike(spot, person)[1])
        others = np.maximum(others, np.maximum(burst * (crowd - 1), SAME_SPOT * (own - 1)))
    return 1 / (1 + others + np.where(is_alone, 0, SAME_PERSON * (photos - 1)))


def is_one_viewpoint(reach: Floats, heading: Floats, group: Integers) -> Booleans:
    """Whether a group whose cameras stand `reach` metres from their middle is one spot, rather than
    a small scene: they stand within a GPS's error and look one way, or not even a step apart."""
    resultant = np.hypot(*(np.bincount(group, wave(heading)) for wave in (np.sin, np.cos)))
    return reach < np.where(resultant > ONE_WAY * np.bincount(group), SPOT / 2, STEP)


def _alike(*columns: np.ndarray) -> tuple[Integers, Integers]:
    """For whole-number columns: a code that equal rows share, and how many share it."""
    code = cell_codes(*columns)
    return code, np.bincount(code)[code]
