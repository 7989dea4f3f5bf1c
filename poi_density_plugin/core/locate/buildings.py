"""Which building each group's subject is: the adaptive posterior, weighed against a map."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import shapely

from ..arrays import Floats, Integers, Objects
from ..bearings.posterior import Posterior
from ..errors import InputError
from ..geodesy import EARTH_RADIUS, wrap_degrees
from ..job import DEFAULT_JOB, Job
from ..observations import DEFAULT_USER_CAP, Observations
from .adaptive.run import each_solution
from .adaptive.solution import Solution
from .run import prepare
from .settings import DEFAULT_SETTINGS, Settings

#: Places drawn from each posterior.
PLACES = 512
#: Before any bearing is seen, the odds that a subject is on a building rather than on an equal
#: patch of open ground: nine subjects in ten are buildings, which cover a third of a town.
BUILDING_ODDS = 27.0
#: A subject's centre may seem this many metres outside its walls, or this share of its radius.
LEAST_SLACK, SLACK_SHARE = 3.0, 0.15
#: Square metres. A building four times as large is twice as likely to be a subject.
USUAL_AREA = 600.0
#: The chance of seeing a building that the map says is hidden: it may be the taller one.
SEEN_ANYWAY = 0.2
#: Metres from a camera within which nothing hides anything, since its GPS errs by as much.
CLEAR_AROUND_CAMERA = 8.0
#: The buildings and cameras of a group between which lines of sight are tested.
TESTED_BUILDINGS, TESTED_CAMERAS = 12, 64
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
    is_solid = shapely.area(buildings) > 0
    if not is_solid.any():
        raise InputError("The building layer holds no polygon.")
    if not is_solid.all():
        job.warn(f"Buildings left out because they have no area: {np.count_nonzero(~is_solid)}.")
        buildings = np.where(is_solid, buildings, np.array(None))
    _, seen, occupied = prepare(observations, user_cap)
    tree, rows = shapely.STRtree(buildings), []
    groups, stations, _ = each_solution(_sampled, seen, settings, job.part(0, 0.6))
    cameras = seen.take(stations.row)
    for code, group in job.part(0.6, 1).steps(list(zip(occupied.tolist(), groups))):
        found, chance, none = _weigh(group.posterior, tree)
        if occlusion and len(found):
            best = np.argsort(-chance, kind="stable")[:TESTED_BUILDINGS]
            penalty = _hiding(group, cameras, found[best], tree)
            share = chance[best].sum()
            chance[best] *= np.exp(penalty - penalty.max())
            chance[best] *= share / chance[best].sum()
        for rank, i in enumerate(np.argsort(-chance, kind="stable")[:candidates]):
            if chance[i] >= LEAST_PROBABILITY:
                rows.append((code, found[i], chance[i], rank + 1, none))
    group_, building, probability, ranks, nothing = np.array(rows, float).reshape(-1, 5).T
    if unmatched := len(observations.group_names) - np.count_nonzero(ranks == 1):
        job.warn(f"Groups with no building near their subject: {unmatched}.")
    if weak := sum(each.location.status == "weak" for each in groups):
        job.warn(f"Groups whose bearings do not fix a place, so that any match is a guess: {weak}.")
    places = [groups[i].location for i in occupied.searchsorted(group_.ravel()).tolist()]
    return Matches(
        group_.astype(int),
        building.astype(int),
        probability,
        ranks.astype(int),
        nothing,
        [place.status for place in places],
        [place.reason for place in places],
    )


def _sampled(solution: Solution) -> Solution:
    first = slice(TESTED_CAMERAS)
    return solution._replace(
        station=solution.station[first],
        weight=solution.weight[first],
        probability=solution.probability[first],
    )


def _weigh(posterior: Posterior, tree: shapely.STRtree) -> tuple[Integers, Floats, float]:
    """The buildings near the posterior, the probability of each, and that of none."""
    longitude, latitude = posterior.points(PLACES)
    longitude = wrap_degrees(longitude)
    slack = max(LEAST_SLACK, SLACK_SHARE * posterior.radius)
    tall = math.degrees(3 * slack / EARTH_RADIUS)
    wide = tall / np.cos(np.radians(latitude))
    boxes = shapely.box(longitude - wide, latitude - tall, longitude + wide, latitude + tall)
    place, near = tree.query(boxes)
    found, which = np.unique(near, return_inverse=True)

    # A courtyard is part of its building, and is often where the bearings meet.
    shapes = posterior.frame.project_geometry(tree.geometries[found])
    parts, owner = shapely.get_parts(shapes, return_index=True)
    solid = shapely.polygons(shapely.get_exterior_ring(parts))
    shapes = shapely.multipolygons(solid, indices=owner) if len(found) else shapes
    points = shapely.points(*posterior.frame.project(longitude, latitude))[place]
    area = shapely.area(shapes) + slack * shapely.length(shapes) + 2 * math.pi * slack**2
    outside = shapely.distance(points, shapes[which]) / slack
    off_centre = shapely.distance(points, shapely.centroid(shapes)[which]) ** 2 / area[which]
    fit = np.exp(-(outside**2) / 2) * (0.5 + 2 * np.exp(-2 * math.pi * off_centre))
    odds = BUILDING_ODDS * np.bincount(which, fit, len(found)) / PLACES * np.sqrt(USUAL_AREA / area)
    return found, odds / (1 + odds.sum()), 1 / (1 + odds.sum())


def _hiding(group: Solution, seen: Observations, found: Integers, tree: shapely.STRtree) -> Floats:
    """For each building, the log likelihood lost because cameras aimed at it cannot see it."""
    frame = group.posterior.frame
    cameras = np.column_stack(
        frame.project(seen.longitude[group.station], seen.latitude[group.station])
    )
    outlines = shapely.boundary(shapely.convex_hull(frame.project_geometry(tree.geometries[found])))
    # Lines run to the point nearest the camera, and to six places round the outline.
    around = shapely.line_interpolate_point(outlines[:, None], np.arange(6) / 6, normalized=True)
    nearest = shapely.get_point(
        shapely.shortest_line(outlines[:, None], shapely.points(cameras)), 0
    )
    ends = np.concatenate([nearest[..., None], np.repeat(around[:, None], len(cameras), 1)], axis=2)
    end = shapely.get_coordinates(ends).reshape(*ends.shape, 2)
    toward = end - cameras[:, None]
    length = np.linalg.norm(toward, axis=-1, keepdims=True) + 1e-9
    start = cameras[:, None] + toward * np.minimum(CLEAR_AROUND_CAMERA / length, 0.9)
    lines = np.stack([start, end - toward * np.minimum(1 / length, 0.05)], axis=-2)
    longitude, latitude = frame.unproject(*lines.reshape(-1, 2).T)
    degrees = np.column_stack([longitude, latitude]).reshape(-1, 2, 2)
    degrees[..., 0] += wrap_degrees(degrees[:, 1:, 0]) - degrees[:, 1:, 0]
    line, blocker = tree.query(shapely.linestrings(degrees), "intersects")
    is_clear = np.ones(ends.size, bool)
    is_clear[line[blocker != found[line // ends[0].size]]] = False
    is_hidden = ~is_clear.reshape(ends.shape).any(axis=2)
    return np.log1p(-(1 - SEEN_ANYWAY) * group.probability * is_hidden) @ group.weight
