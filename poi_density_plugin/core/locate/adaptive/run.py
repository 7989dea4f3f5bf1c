"""The adaptive method from end to end."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Callable, TypeVar

import numpy as np
import shapely

from ...arrays import Floats
from ...bearings.buildings import Ranking, building_index
from ...bearings.posterior import CELLS, THRESHOLD, Posterior
from ...geodesy import GEOD
from ...job import Job
from ...observations import Observations
from ..result import Learned, Located, Location, Observers
from ..settings import Settings, Wanted
from .batch import GroupBatch
from .layer import LayerModel, learn
from .rows import GroupRows
from .solution import Solution, solve

Result = TypeVar("Result")

#: Numerical: thousands of groups share this many cells of density, with at least the second across.
ALL_CELLS, FEWEST_CELLS = 1e7, 36
#: Work on single groups holds the interpreter lock so often that two threads are slower than one.
_ONE_BY_ONE = Lock()


def each_solution(
    function: Callable[[Solution], Result],
    observations: Observations,
    settings: Settings,
    wanted: Wanted,
    job: Job,
) -> tuple[list[Result], Floats, Observers]:
    """Learn from the layer, solve every group, and give `function` of each solution in order.

    With them come each row's probability of showing its subject, and the observers.
    `function` runs in the workers, so it must pickle.
    """
    learning = max(0.1, min(0.5, 4000 / len(observations)))
    model, groups, observers = learn(observations, settings, job.part(0, learning))
    done = job.part(learning, 1).map(partial(_solve_batch, function, model, wanted), groups)
    found, aimed = [], np.empty(len(observations))
    for (_, rows), (results, probability) in zip(groups, done):
        found += results
        aimed[rows.row] = probability
    found.sort(key=lambda each: each[0])
    _log([each[1] for each in found], job)
    return [each[2] for each in found], aimed, observers


def _solve_batch(
    function: Callable[[Solution], Result],
    model: LayerModel,
    wanted: Wanted,
    work: tuple[GroupBatch, GroupRows],
) -> tuple[list[tuple[int, Learned | None, Result]], Floats]:
    solutions, aimed = solve(model, *work, wanted)
    with _ONE_BY_ONE:
        return [(each.group, each.location.learned, function(each)) for each in solutions], aimed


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
    index = None if settings.buildings is None else building_index(settings.buildings, job)
    draw = partial(_drawn, replace(settings, buildings=None), index, wanted, across)
    needed = wanted if index is None else replace(wanted, footprint=True)
    results, aimed, observers = each_solution(draw, observations, settings, needed, job)
    supporting = np.bincount(observations.group, aimed > 0.5).astype(int).tolist()
    locations = [
        replace(location, supporting=count, probability=aimed[rows] if wanted.probability else None)
        for location, count, rows in zip(results, supporting, observations.group_rows())
    ]
    return Located(observations, locations, observers)


def _drawn(
    settings: Settings,
    index: shapely.STRtree | None,
    wanted: Wanted,
    across: float,
    solution: Solution,
) -> Location:
    """The location with the shapes that are wanted."""
    location, subject, (rival, share) = (
        solution.location,
        solution.subject,
        solution.rival or (None, 0),
    )
    if index is not None and (match := Ranking.of(subject, index, True).subject(subject)):
        subject, estimate = match
        location = _on_building(location, subject, estimate)
    if wanted.uncertainty and location.uncertainty is None:
        regions = [each.posterior.region() for each in (solution, rival) if each]
        location = replace(location, uncertainty=_union(regions))
    if wanted.footprint or wanted.density:
        grid = subject.grid(settings.cell_size, across)
    if wanted.footprint:
        threshold = THRESHOLD if settings.threshold is None else settings.threshold
        location = replace(location, footprint=subject.footprint(grid, threshold))
    if wanted.density:
        patches = [subject.patch(grid)]
        if rival and not subject.is_extended:
            grid = rival.subject.grid(settings.cell_size, across)
            patches.append(rival.subject.patch(grid, share))
        location = replace(location, density=patches)
    return location


def _on_building(location: Location, subject: Posterior, estimate: complex) -> Location:
    """With the estimate moved onto the subject's outline, and that move added to its radius."""
    longitude, latitude = map(float, subject.position(estimate.real, estimate.imag))
    moved = GEOD.inv(location.longitude, location.latitude, longitude, latitude)[2]
    corners = shapely.get_coordinates(shapely.oriented_envelope(subject.outline))
    return replace(
        location,
        longitude=longitude,
        latitude=latitude,
        radius=math.hypot(location.radius, moved),
        basis="building",
        width=float(np.hypot(*np.diff(corners, axis=0).T).max()),
    )


def _union(regions: list[shapely.MultiPolygon]) -> shapely.MultiPolygon:
    if len(regions) == 1:
        return regions[0]
    return shapely.multipolygons(shapely.get_parts(shapely.union_all(shapely.make_valid(regions))))
