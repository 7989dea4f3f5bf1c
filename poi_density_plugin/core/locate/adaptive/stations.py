"""Repeats from one standpoint, merged into one bearing.

Their mean sharpens the direction, but what the station itself adds to every bearing stays: k
repeats have the variance σ² (ρ + (1 - ρ) / k).
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers, Points
from ...stats import cell_codes
from .batch import GPS_ERROR

#: Numerical: metres within which two positions are one.
SAME_PLACE = 0.01
#: Prior: a spot is as wide as a GPS errs, but at most this share of the cameras' spread.
SPOT_SHARE = 0.1
#: Prior: most of a station's bearings lie within this many radians of their mean.
AGREEMENT = math.radians(15)
#: Prior: ρ, the share of a bearing's variance that repeats have in common.
SHARED_VARIANCE = 0.5


class Stations(NamedTuple):
    #: For each row: its station, and how well it agrees with it, from 0 to 1.
    of_row: Integers
    agreement: Floats
    #: For each station: one of its rows, how many agree, their mean position and direction.
    row: Integers
    repeats: Floats
    position: Points
    direction: Points

    def variance(self) -> Floats:
        """Each station's variance over that of one bearing."""
        return SHARED_VARIANCE + (1 - SHARED_VARIANCE) / np.maximum(self.repeats, 1)

    def total(self, values: Floats) -> Floats:
        """The sum of a column over each station's rows, as far as they agree."""
        return np.bincount(self.of_row, self.agreement * values)

    def mean(self, values: Floats) -> Floats:
        """Each station's mean of the values that are known, or NaN."""
        if (is_unknown := np.isnan(values)).all() or (values == values[0]).all():
            return np.full(len(self.row), values[0])
        known = self.total(~is_unknown)
        return self.total(np.where(is_unknown, 0, values)) / np.where(known > 0, known, np.nan)


def merge_repeats(position: Points, direction: Points, group: Integers, user: Integers) -> Stations:
    """Rows of one group and one observer that stand at one spot and look one way are a station.

    Positions are metres from their group's middle, and directions are unit vectors. Users with a
    single row in the layer share one code, since nothing shows that they are different people.
    """
    rows = np.arange(len(group))
    squares = position.real**2 + position.imag**2
    side = np.clip(
        SPOT_SHARE * np.sqrt(np.bincount(group, squares) / np.bincount(group)),
        SAME_PLACE,
        GPS_ERROR,
    )
    stations = Stations(rows, np.ones(len(rows)), rows, np.ones(len(rows)), position, direction)
    members: Integers = rows
    # The later grids join what the edges of the first cut apart.
    for offset in (1 / 6, 1 / 2, 5 / 6):
        row = stations.row[members]
        at = stations.position[members] / side[group[row]] + offset * (1 + 1j)
        spot = cell_codes(group[row], user[row], np.floor(at.real), np.floor(at.imag))
        if (is_shared := np.bincount(spot)[spot] > 1).any():
            stations = _merged(stations, members[is_shared], spot[is_shared])
        members = np.flatnonzero(stations.repeats > 1.5)
    return stations


def _merged(stations: Stations, members: Integers, spot: Integers) -> Stations:
    """The stations, with these members joined at each spot where most of them agree."""
    repeats, direction = stations.repeats[members], stations.direction[members]
    x, y, agreement = direction.real.copy(), direction.imag.copy(), np.ones(len(spot))
    for _ in range(3):
        weight = repeats * agreement
        east, north = np.bincount(spot, weight * x), np.bincount(spot, weight * y)
        length = np.sqrt(east * east + north * north) + 1e-300
        east, north = east / length, north / length
        squared = 2 - 2 * (x * east[spot] + y * north[spot])  # the chord to the mean
        agreement = 1 / (1 + np.square(np.square(squared / (2 * AGREEMENT) ** 2)))
    is_one = 2 * np.bincount(spot, repeats * (squared < AGREEMENT**2)) > np.bincount(spot, repeats)
    joined, spots = is_one[spot], np.flatnonzero(is_one)

    leader, target = np.empty(len(is_one), np.int64), np.arange(len(stations.row))
    leader[spot] = members
    target[members[joined]] = leader[spot[joined]]
    is_kept = target == np.arange(len(target))
    index = (np.cumsum(is_kept) - 1)[target]
    factor = np.ones(len(target))
    factor[members[joined]] = agreement[joined]
    merged = Stations(
        index[stations.of_row],
        stations.agreement * factor[stations.of_row],
        *(column[is_kept] for column in stations[2:]),
    )
    weight, place, at = repeats * agreement, stations.position[members], index[leader[spots]]
    total, *sums = (np.bincount(spot, weight * v)[spots] for v in (1, place.real, place.imag))
    merged.repeats[at], merged.position[at] = total, (sums[0] + 1j * sums[1]) / total
    merged.direction[at] = east[spots] + 1j * north[spots]
    return merged
