"""What the methods that sum marks on a grid share: from one group's rays to its `Location`."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...geodesy import Frame
from ...job import Job
from ...observations import Observations
from ...sites import split_sites
from ...surface.patch import Grid, Patch
from ...surface.summit import Summit
from ...surface.tiles import Model, Tile, lay_tiles
from ..result import Location
from ..settings import Wanted

#: Lines that cross at a smaller angle than this say little about the range.
SHALLOW_CROSSING = math.radians(15)
#: Cameras whose spread is a smaller share than this of the range, or of σv, are one viewpoint.
ONE_VIEWPOINT = 0.05
#: Lines diverge if more than this share of them have their common crossing at their back.
DIVERGING = 0.75
#: A group's support is judged on at most this many of its observations.
SUPPORT_SAMPLE = 50_000


def map_group(
    group: Observations, half_angle: Floats, model: Model, job: Job
) -> tuple[list[Grid], list[Tile]]:
    """The extent of each of a group's sites, and the tiles of all."""
    sites = split_sites(group.longitude, group.latitude, 2 * (model.reach + model.cell))
    extents, tiles = [], []
    for rows in job.steps(sites):
        site = group if len(sites) == 1 else group.take(rows)
        extent, site_tiles = lay_tiles(site, half_angle[rows], model, job)
        extents.append(extent)
        tiles.extend(site_tiles)
    return extents, tiles


def locate_at_peak(
    group: Observations,
    half_angle: Floats,
    model: Model,
    threshold: float,
    wanted: Wanted,
    job: Job,
) -> Location:
    """The maximum of a group's weight map, and the footprint at `threshold` times its height."""
    extents, tiles = map_group(group, half_angle, model, job.part(0, 0.2))
    level = threshold if wanted.footprint else 1.0
    summit = Summit.search(tiles, level, wanted.density, job.part(0.2, 1))
    if not summit.peak:
        return Location.failed("the lines of sight reach no cell centre: use smaller cells")
    location = Location("located", *summit.estimate())
    if reason := _weakness(group, half_angle, model, Frame(location.longitude, location.latitude)):
        location = replace(location, status="weak", reason=reason)
    if wanted.footprint:
        location = replace(location, footprint=summit.footprint(threshold))
    if wanted.density:
        empty = [Patch(extent, None) for extent in extents]
        location = replace(location, density=empty + summit.patches())
    return location


def _weakness(group: Observations, half_angle: Floats, model: Model, peak: Frame) -> str | None:
    """Why the lines of sight that make the peak do not fix a place, if they do not."""
    rows = slice(None, None, len(group) // SUPPORT_SAMPLE + 1)
    east, north, heading = peak.project_bearings(
        group.longitude[rows], group.latitude[rows], group.azimuth[rows]
    )
    distance = np.hypot(east, north)
    along = np.clip(-east * np.sin(heading) - north * np.cos(heading), 0, model.max_distance)
    miss = np.hypot(east + along * np.sin(heading), north + along * np.cos(heading))
    width = 2 * model.sigma_position + model.cell
    width += np.minimum(distance, model.max_distance) * np.minimum(half_angle[rows], 1)
    passes = miss <= width
    if passes.sum() < 2:
        return "no two lines of sight meet at the estimate"
    spread = math.hypot(east[passes].std(), north[passes].std())
    if spread < ONE_VIEWPOINT * max(float(np.median(distance[passes])), model.sigma_position):
        return "the lines of sight come from one viewpoint"
    if abs(np.exp(2j * heading[passes]).mean()) > math.cos(SHALLOW_CROSSING):
        return "the lines of sight are nearly parallel"
    # Blurred lines can make a peak among the cameras although they meet only behind them.
    direction = np.column_stack([np.sin(heading), np.cos(heading)])[passes]
    camera, normal = np.column_stack([east, north])[passes], direction[:, ::-1] * [1, -1]
    crossing = np.linalg.lstsq(normal, (normal * camera).sum(axis=1), rcond=None)[0]
    if np.mean(((crossing - camera) * direction).sum(axis=1) < 0) > DIVERGING:
        return "the lines of sight diverge"
    return None
