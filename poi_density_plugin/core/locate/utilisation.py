"""A season's fixes as one density, in which each has the same mass and its own uncertainty."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..arrays import Floats
from ..geodesy import Frame
from ..job import Job
from ..messages import count_of
from ..surface.patch import Grid, Patch
from .result import Location

#: Numerical: a weak fix whose radius is so many times the usual one would only coarsen the raster.
VAGUE = 30.0
#: Numerical: a normal density is drawn out to this many deviations, on at most so many cells.
REACH, CELLS = 4.0, 256
#: Numerical: the least variance that is drawn, in square metres.
LEAST_VARIANCE = 0.01


def fix_densities(locations: Sequence[Location], job: Job) -> list[Sequence[Patch]]:
    """The patches of each fix: its method's own, or else the normal density of its ellipse."""
    radii = [place.radius for place in locations if place.radius > 0]
    widest = VAGUE * np.median(radii) if radii else math.inf
    placed = [place for place in locations if place.status != "failed"]
    fixes = [
        place.density or [_normal_patch(place)]
        for place in placed
        if (place.density or place.covariance)
        and not (place.status == "weak" and place.radius > widest)
    ]
    if fixes and len(fixes) < len(placed):
        job.warn(
            f"The density leaves out {count_of(len(placed) - len(fixes), 'weak estimate')}, whose "
            f"uncertainty is unknown or over {VAGUE:g} times the usual one."
        )
    return fixes


def _normal_patch(place: Location) -> Patch:
    east, north, both = place.covariance or (0, 0, 0)
    variances, axes = np.linalg.eigh([[east, both], [both, north]])
    minor, major = np.sqrt(np.maximum(variances, LEAST_VARIANCE)).tolist()
    cell = max(minor / 6, 2 * REACH * major / CELLS)
    columns, rows = (2 * math.ceil(REACH * sigma / cell) + 1 for sigma in (major, minor))
    frame, turn = Frame(place.longitude, place.latitude), math.atan2(axes[1, 1], axes[0, 1])
    grid = Grid(frame, cell, -columns * cell / 2, -rows * cell / 2, columns, rows, turn)
    return Patch(grid, partial(_bell, grid, major, minor))


def _bell(grid: Grid, major: float, minor: float) -> Floats:
    x, y = grid.centres()
    return np.exp(-0.5 * ((x / major) ** 2 + (y[:, None] / minor) ** 2))
