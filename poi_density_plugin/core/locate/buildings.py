"""Which building each group's subject is: the adaptive posterior, weighed against a map."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from ..arrays import Floats, Integers, Objects, expand
from ..bearings.buildings import Ranking, building_index
from ..job import DEFAULT_JOB, Job
from ..observations import DEFAULT_USER_CAP, Observations
from .adaptive.run import each_solution
from .adaptive.solution import Solution
from .result import Location
from .run import prepare
from .settings import DEFAULT_SETTINGS, ESTIMATE_ONLY, Settings

#: Less likely buildings are not listed.
LEAST_PROBABILITY = 0.001


class Matches(NamedTuple):
    """One row per candidate, by group and then rank."""

    group: Integers
    #: Index into the buildings that were given.
    building: Integers
    probability: Floats
    rank: Integers
    #: The probability that the group's subject is no building in the layer.
    probability_none: Floats
    #: The status of the group's position, and the reason if it is ``weak``.
    status: list[str]
    reason: list[str | None]


def match_buildings(
    observations: Observations,
    buildings: Objects,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    occlusion: bool = False,
    candidates: int = 10,
    user_cap: float = DEFAULT_USER_CAP,
    job: Job = DEFAULT_JOB,
) -> Matches:
    """Rank longitude/latitude polygons for each group. With `occlusion`, near hides far."""
    index, (_, seen, occupied) = building_index(buildings, job), prepare(observations, user_cap)
    rank = partial(_candidates, index, occlusion, candidates)
    found, places = zip(*each_solution(rank, seen, settings, ESTIMATE_ONLY, job)[0])
    sizes = [len(building) for building, _, _ in found]
    if unmatched := len(observations.group_names) - np.count_nonzero(sizes):
        job.warn(f"Groups with no building near their subject: {unmatched}.")
    if weak := sum(place.status == "weak" for place in places):
        job.warn(f"Groups whose bearings do not fix a place, so that any match is a guess: {weak}.")
    group, place = expand(np.array(sizes))
    building, probability, none = map(np.concatenate, zip(*found))
    return Matches(
        occupied[group],
        building,
        probability,
        place + 1,
        none,
        [places[each].status for each in group.tolist()],
        [places[each].reason for each in group.tolist()],
    )


def _candidates(
    index: shapely.STRtree, occlusion: bool, most: int, solution: Solution
) -> tuple[tuple[Integers, Floats, Floats], Location]:
    """The likeliest buildings with their probabilities and that of none, and the position."""
    ranking = Ranking.of(solution.subject, index, occlusion)
    best = np.argsort(-ranking.probability, kind="stable")[:most]
    best = best[ranking.probability[best] >= LEAST_PROBABILITY]
    none = np.full(len(best), ranking.probability_none)
    return (ranking.building[best], ranking.probability[best], none), solution.location
