"""Splitting a collection into towns, each of which has its own region-wide tags."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Integers, connected_components, members
from ..stats import one_vote_each, systematic_sample
from .tag_homes import TAG_SAMPLE, cubes, densest_spot

#: Prior: metres without a photo that part two towns, give or take the cubes that they are counted
#: in.
GAP = 6_000.0
CUBE = 1_500.0
#: Fitted: a town has this many people, and this share of their photos over this many metres from
#: its busiest spot. Anything less is a lone sight, whose name only stands out against other places.
TOWN_PEOPLE = 30
OUTSKIRT_SHARE = 0.3
SIGHT_SIZE = 500.0


def split_towns(points: Floats, user: Integers) -> list[Integers]:
    """The rows of each town. Lone sights and stray photos go with the nearest one."""
    cube = cubes(points, CUBE)
    spots = points[np.unique(cube, return_index=True)[1]]
    pairs = KDTree(spots).query_pairs(GAP, output_type="ndarray")
    area = connected_components(pairs[:, 0], pairs[:, 1], len(spots))
    count = int(area.max()) + 1
    is_town = np.array([_is_town(points[rows], user[rows]) for rows in members(area[cube], count)])
    if is_town.sum() < 2:
        return [np.arange(len(points))]
    in_town = is_town[area]
    nearest = area[in_town][KDTree(spots[in_town]).query(spots)[1]]
    return [rows for rows in members(nearest[cube], count) if len(rows)]


def _is_town(points: Floats, user: Integers) -> bool:
    if len(np.unique(user)) < TOWN_PEOPLE:
        return False
    rows, weight = systematic_sample(one_vote_each(user), TAG_SAMPLE)
    distance = np.linalg.norm(points[rows] - densest_spot(points[rows], weight), axis=1)
    return bool(np.average(distance > SIGHT_SIZE, weights=weight) >= OUTSKIRT_SHARE)
