"""Simulated street blocks, and photos of their buildings taken from the streets."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from poi_density_plugin.core.arrays import Integers, Objects
from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.core.observations import Observations

#: Metres: the side of a building's plot, and the width of a street. A block is 3 × 2 plots.
PLOT, STREET = 26.0, 16.0
#: Metres from a building within which people photograph it, if nothing is in the way.
VIEWING = 90.0
#: Section 3.3 of Thomee et al.: the shares of photos that show something else, and that show the
#: subject with a useless compass reading; and the scale of the others' error in degrees.
STRAY, BAD_COMPASS, COMPASS_ERROR = 0.45, 0.3, 11.0
GPS_ERROR = 5.0


class Streets(NamedTuple):
    #: Polygons in longitude and latitude.
    buildings: Objects
    observations: Observations
    #: The building that each group shows.
    subjects: Integers


def simulate_streets(blocks: int, groups: int, photos: int, seed: int, frame: Frame) -> Streets:
    """A town of `blocks` × `blocks` blocks, with `photos` photos of each of `groups` buildings."""
    rng = np.random.default_rng(seed)
    column, row = np.mgrid[: 3 * blocks, : 2 * blocks].reshape(2, -1)
    west, south = column * PLOT + column // 3 * STREET, row * PLOT + row // 2 * STREET
    left, bottom, right, top = rng.uniform(0, 3, (4, len(west)))
    boxes = shapely.box(west + left, south + bottom, west + PLOT - right, south + PLOT - top)
    tree, subjects = shapely.STRtree(boxes), rng.choice(len(boxes), groups, replace=False)

    cameras, headings = [], []
    for subject in subjects:
        centre = np.array([west[subject], south[subject]]) + PLOT / 2
        camera = centre + rng.uniform(-VIEWING, VIEWING, (60 * photos, 2))
        aim = centre + rng.uniform(-0.4, 0.4, camera.shape) * PLOT
        line, hit = tree.query(shapely.linestrings(np.stack([camera, aim], 1)), "intersects")
        is_street = (camera % (np.array([3, 2]) * PLOT + STREET) > np.array([3, 2]) * PLOT).any(1)
        is_street[line[hit != subject]] = False
        chosen = rng.choice(np.flatnonzero(is_street), photos)
        cameras.append(camera[chosen])
        headings.append(np.arctan2(*(aim - camera)[chosen].T))
    count = groups * photos
    heading = np.concatenate(headings) + math.radians(COMPASS_ERROR) * rng.standard_t(4, count)
    is_aimed = rng.random(count) < (1 - STRAY) * (1 - BAD_COMPASS)
    azimuth = np.where(is_aimed, np.degrees(heading), rng.uniform(0, 360, count))
    position = np.concatenate(cameras) + GPS_ERROR * rng.standard_t(4, (count, 2))
    observations = replace(
        Observations.of(*frame.unproject(*position.T), azimuth),
        group=np.repeat(np.arange(groups), photos),
        group_names=tuple(map(str, range(groups))),
    )
    return Streets(frame.unproject_geometry(boxes), observations, subjects)
