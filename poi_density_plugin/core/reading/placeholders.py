"""Devices that write the same direction into every photo."""

from __future__ import annotations

import numpy as np

from ..arrays import Booleans, Floats, Integers

#: One direction from this many places is no coincidence, even in steps of 10°.
MANY_PLACES = 5
#: Positions are one place when they round to the same multiple of this: about 2 m.
PLACE_DEGREES = 2e-5


def constant_rows(
    azimuth: Floats, device: Integers, longitude: Floats, latitude: Floats
) -> Booleans:
    """The rows of each device that gives one azimuth from many places. NaN rows take no part."""
    known = ~np.isnan(azimuth)
    constant = np.zeros(len(azimuth), bool)
    rows = slice(None) if known.all() else known
    owner, values = device[rows], azimuth[rows]
    suspect = np.bincount(owner) >= MANY_PLACES
    if not suspect.any():
        return constant
    sample = np.empty(len(suspect))
    sample[owner] = values
    suspect[owner[values != sample[owner]]] = False
    if not suspect.any():
        return constant
    constant[rows] = suspect[owner]
    owner = device[constant]
    east, north = (np.round(axis[constant] / PLACE_DEGREES) for axis in (longitude, latitude))
    place = east * (360 / PLACE_DEGREES) + north
    order = np.lexsort((place, owner))
    fresh = np.r_[True, (np.diff(owner[order]) != 0) | (np.diff(place[order]) != 0)]
    constant[constant.copy()] = (np.bincount(owner[order][fresh]) >= MANY_PLACES)[owner]
    return constant
