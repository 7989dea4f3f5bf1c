"""How much each observation is worth, given that neighbours and one person's photos err alike.

Among k observations whose errors have correlation ρ, each is worth 1 / (1 + ρ (k - 1)).
"""

from __future__ import annotations

import numpy as np

from ...arrays import Floats, Integers

#: Metres across one spot: what a GPS wanders while its owner stands still.
SPOT = 12.0
#: In a small scene a spot is at most this share of the cameras' mean distance from their middle.
SPOT_SHARE = 0.1
#: ρ among a crowd at one spot, among one person's photos there, and among them anywhere.
CROWD, SAME_SPOT, SAME_PERSON = 0.05, 0.5, 0.1
#: Bearings from one spot that agree within about this many radians are a burst, with ρ near 1.
BURST_SPREAD = np.radians(8)
#: Spots are counted on grids with these offsets, so that no cell's edge splits a burst in all.
OFFSETS = (0.17, 0.5, 0.83)


def independence(
    easting: Floats, northing: Floats, heading: Floats, group: Integers, user: Integers
) -> Floats:
    """Each observation's worth, up to 1. Positions are metres from the middle of their group."""
    sizes = np.bincount(group)
    reach = np.bincount(group, np.hypot(easting, northing)) / sizes
    # Cameras that all stand within a spot are one burst, not a small scene.
    side = np.where(reach < SPOT / 4, SPOT, np.minimum(SPOT_SHARE * reach, SPOT))[group]
    person, photos = _alike(group, user)
    is_alone = photos == sizes[group]
    sine, cosine = np.sin(heading), np.cos(heading)
    others = np.zeros(len(group))
    for offset in OFFSETS:
        spot, crowd = _alike(group, *(np.floor(v / side + offset) for v in (easting, northing)))
        resultant = np.hypot(np.bincount(spot, sine), np.bincount(spot, cosine))[spot] / crowd
        variance = 2 * (1 - resultant) * crowd / np.maximum(crowd - 1, 1)
        burst = np.maximum(1 / (1 + (variance / BURST_SPREAD**2) ** 2), CROWD)
        own = np.where(is_alone, 1, _alike(spot, person)[1])
        others += np.maximum(burst * (crowd - 1), SAME_SPOT * (own - 1)) / len(OFFSETS)
    return 1 / (1 + others + np.where(is_alone, 0, SAME_PERSON * (photos - 1)))


def _alike(*columns: np.ndarray) -> tuple[Integers, Integers]:
    """For whole-number columns: a code that equal rows share, and how many share it."""
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        key = key * 2_097_169 + column.astype(np.int64)  # a prime: wrapping round does no harm
    _, code, counts = np.unique(key, return_inverse=True, return_counts=True)
    return code, counts[code]
