"""The adaptive method from end to end."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Callable, TypeVar

import numpy as np
import shapely

from ...bearings.posterior import CELLS, THRESHOLD
from ...job import Job
from ...observations import Observations
from ..result import Learned, Located, Location, Observers
from ..settings import Settings, Wanted
from .batch import GroupBatch
from .layer import LayerModel, learn
from .solution import Solution, solve
from .stations import Stations

Result = TypeVar("Result")

#: Numerical: thousands of groups share this many cells of density, with at least the second across.
ALL_CELLS, FEWEST_CELLS = 1e7, 36


def each_solution(
    function: Callable[[Solution], Result], observations: Observations, settings: Settings, job: Job
) -> tuple[list[Result], Stations, Observers]:
    """Learn from the layer, solve every group, and give `function` of each solution in order.

    `function` runs in the workers, so it must pickle.
    """
    learning = max(0.1, min(0.5, 4000 / len(observations)))
    model, groups, stations, observers = learn(observations, settings, job.part(0, learning))
    done = job.part(learning, 1).map(partial(_solve_batch, function, model), groups)
    rows = sorted((row for batch in done for row in batch), key=lambda row: row[0])
    _log([row[1] for row in rows], job)
    return [row[2] for row in rows], stations, observers


def _solve_batch(
    function: Callable[[Solution], Result], model: LayerModel, batch: GroupBatch
) -> list[tuple[int, Learned | None, Result]]:
    return [(each.group, each.location.learned, function(each)) for each in solve(model, batch)]


def _log(learned: list[Learned | None], job: Job) -> None:
    for kind, count in Counter(each.kind for each in learned if each).most_common():
        spread, stray, distance = np.median(
            [e[1:] for e in learned if e and e.kind == kind], axis=0
        )
        job.log(
            f"Groups of the kind {kind}: {count:,}. Their usual bearing errs by {spread:.2g}°, "
            f"from {distance:,.0f} m away, and {stray:.0%} are stray."
        )


def locate(observations: Observations, settings: Settings, wanted: Wanted, job: Job) -> Located:
    across = min(max(math.sqrt(ALL_CELLS / len(observations.group_names)), FEWEST_CELLS), CELLS)
    draw = partial(_drawn, settings, wanted, across)
    results, stations, observers = each_solution(draw, observations, settings, job)
    aimed = np.empty(len(stations.row))
    for _, station, probability in results:
        aimed[station] = probability
    aimed = aimed[stations.of_row] * stations.agreement
    supporting = np.bincount(observations.group, aimed > 0.5).astype(int).tolist()
    locations = [
        replace(location, supporting=count, probability=aimed[rows] if wanted.probability else None)
        for (location, _, _), count, rows in zip(results, supporting, observations.group_rows())
    ]
    return Located(observations, locations, observers)


def _drawn(
    settings: Settings, wanted: Wanted, across: float, solution: Solution
) -> tuple[Location, np.ndarray, np.ndarray]:
    """The location with the shapes that are wanted, and its stations' probabilities."""
    location, posterior = solution.location, solution.posterior
    parts = [(posterior, 1.0)]
    if solution.rival:
        parts.append((solution.rival[0], solution.rival[1] / (1 - solution.rival[1])))
    if wanted.uncertainty:
        location = replace(location, uncertainty=_union([each.region() for each, _ in parts]))
    if wanted.footprint or wanted.density:
        grids = [each.grid(settings.cell_size, across) for each, _ in parts]
    if wanted.footprint:
        threshold = THRESHOLD if settings.threshold is None else settings.threshold
        location = replace(location, footprint=posterior.footprint(grids[0], threshold))
    if wanted.density:
        patches = [each.patch(grid, height) for (each, height), grid in zip(parts, grids)]
        location = replace(location, density=patches)
    return location, solution.station, solution.probability


def _union(regions: list[shapely.MultiPolygon]) -> shapely.MultiPolygon:
    if len(regions) == 1:
        return regions[0]
    return shapely.multipolygons(shapely.get_parts(shapely.union_all(shapely.make_valid(regions))))
