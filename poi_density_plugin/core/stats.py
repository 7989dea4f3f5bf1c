"""Small statistics that several jobs share."""

from __future__ import annotations

import math

import numpy as np

from .arrays import Integers

#: Its multiples fill the unit interval evenly.
GOLDEN = (math.sqrt(5) - 1) / 2
#: Values are hashed in steps of a centimetre's worth of degrees. The steps start at an irrational
#: share of one, so that no round decimal or binary number lies on an edge between two.
QUANTUM, QUANTUM_START = 2.0**-23, 2**0.5 - 1


def row_hash(*columns: np.ndarray) -> Integers:
    """A hash of each row's values, by the finaliser of Steele's SplitMix64.

    They are quantised first, since their last bits differ between processors and file formats.
    """
    key = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        key += np.floor(np.asarray(column, float) / QUANTUM + QUANTUM_START).view(np.uint64)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            key = (key ^ (key >> np.uint64(shift))) * np.uint64(factor)
    return key
