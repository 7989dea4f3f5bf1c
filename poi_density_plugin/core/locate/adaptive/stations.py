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

#: Prior: metres that a GPS wanders while its owner stands still.
SPOT = 16.0
#: Numerical: metres within which two positions are one.
SAME_PLACE = 0.01
#: Prior: in a small scene a spot is at most this share of the cameras' spread.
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


def merge_repeats(position: Points, direction: Points, group: Integers, user: Integers) -> Stations:
    """Rows of one group and one observer that stand at one spot and look one way are a station.

    Positions are metres from their group's middle, and directions are unit vectors.
    """
    rows = np.arange(len(group))
    spread = np.sqrt(np.bincount(group, abs(position) ** 2) / np.bincount(group))
    side = np.clip(SPOT_SHARE * spread, SAME_PLACE, SPOT)[group]
    observer = np.where(np.bincount(user)[user] > 1, user, -1)
    stations = Stations(rows, np.ones(len(rows)), rows, np.ones(len(rows)), position, direction)
    # No cluster of points is cut by the edges of all three grids.
    for offset in (1 / 6, 1 / 2, 5 / 6):
        row = stations.row
        at = stations.position / side[row] + offset * (1 + 1j)
        spot = cell_codes(group[row], observer[row], np.floor(at.real), np.floor(at.imag))
        if spot.max() + 1 < len(spot):
            stations = _merged(stations, spot)
    return stations


def _merged(stations: Stations, spot: Integers) -> Stations:
    """The stations, with those that share a spot joined wherever most of them agree."""
    count, direction, agreement = stations.repeats, stations.direction, np.ones(len(spot))
    for _ in range(3):
        mean = _sum(spot, count * agreement * direction)
        chord = abs(direction - (mean / (abs(mean) + 1e-300))[spot])
        agreement = 1 / (1 + (chord / (2 * AGREEMENT)) ** 8)
    is_one = (2 * np.bincount(spot, count * (chord < AGREEMENT)) > np.bincount(spot, count))[spot]
    index = cell_codes(np.where(is_one, spot, -1 - np.arange(len(spot))))
    agreement[~is_one] = 1
    weight, row = count * agreement, np.empty(index.max() + 1, np.int64)
    row[index] = stations.row
    count, mean = np.bincount(index, weight), _sum(index, weight * direction)
    return Stations(
        index[stations.of_row],
        stations.agreement * agreement[stations.of_row],
        row,
        count,
        _sum(index, weight * stations.position) / count,
        mean / abs(mean),
    )


def _sum(codes: Integers, values: Points) -> Points:
    return np.bincount(codes, values.real) + 1j * np.bincount(codes, values.imag)
