"""Discovery as Thomee et al. suggest in section 6: the local maxima of the sight-line map."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import shapely
from scipy import ndimage

from ..arrays import Floats
from ..job import Job
from ..locate.result import Location
from ..locate.settings import Settings, Wanted
from ..locate.weight_maps.peak import map_group
from ..locate.weight_maps.sightline_density import PAPER, model_for
from ..observations import Observations
from ..surface.contours import outline
from ..surface.patch import Grid, Patch
from ..surface.summit import TIED, compute
from .mixture.assignment import assign
from .mixture.kinds import PHOTOS
from .mixture.model import Components, LayerErrors
from .mixture.scene import Scene
from .result import Finding

#: Numerical: the most cells to each side of a maximum that its footprint may reach.
WINDOW = 100


def discover(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job, cutoff: float
) -> Finding:
    """The maxima that reach `cutoff` times the highest."""
    model, half_angle = model_for(settings)
    extents, tiles = map_group(
        observations, np.full(len(observations), half_angle), model, job.part(0, 0.1)
    )
    maps = list(compute(tiles, job.part(0.1, 0.7)))
    peak = max((float(values.max()) for values in maps), default=0.0) or 1.0
    patches = [Patch(tile.grid, values / np.float32(peak)) for tile, values in zip(tiles, maps)]
    summits = [s for patch in job.part(0.7, 0.75).steps(patches) for s in _maxima(patch, cutoff)]
    threshold = settings.over(PAPER).given()["threshold"]
    side = min(math.ceil((3 * model.sigma_position + 2 * model.cell) / model.cell), WINDOW)
    locations = []
    for cell, height in job.part(0.75, 0.85).steps(summits):
        longitude, latitude = map(float, cell.position(0, 0))
        shape = _footprint(cell, side, threshold * height, patches) if wanted.footprint else None
        locations.append(Location("located", longitude, latitude, footprint=shape))

    # The paper gives no photo to any maximum. Each goes to the one that it points at best.
    plane, scene = Scene.of(observations, settings)
    log_parameters = np.log([1, model.max_distance / 2, max(model.sigma_position / 2, model.cell)])
    place = plane.positions(*np.reshape([(p.longitude, p.latitude) for p in locations], (-1, 2)).T)
    subjects = Components(place, np.tile(log_parameters, (len(place), 1)))
    errors = LayerErrors(math.radians(PHOTOS.spread), limit=model.max_distance)
    given, order = assign(scene, subjects, errors, job.part(0.85, 1)), np.argsort(scene.row)
    subject, probability = given.subject[order], given.probability[order]
    score = np.array([height for _, height in summits])
    density = [Patch(extent, None) for extent in extents] + patches if wanted.density else []
    return Finding(locations, subject, probability, score, np.full(len(score), np.nan), density)


def _maxima(patch: Patch, cutoff: float) -> list[tuple[Grid, float]]:
    """The cell and height of each local maximum. Of tied neighbours, the middle one is taken."""
    values, grid = patch.values(), patch.grid
    is_top = (values >= TIED * ndimage.maximum_filter(values, 3)) & (values >= max(cutoff, 1e-4))
    is_top[[0, -1]] = is_top[:, [0, -1]] = False  # those cells belong to the neighbours
    label, count = ndimage.label(is_top, np.ones((3, 3)))
    found = []
    for index, box in enumerate(ndimage.find_objects(label, count), 1):
        cells = np.argwhere(label[box] == index) + np.array([box[0].start, box[1].start])
        row, column = cells[len(cells) // 2].tolist()
        corner = grid.west + column * grid.cell, grid.south + row * grid.cell
        found.append((Grid(grid.frame, grid.cell, *corner, 1, 1), float(values[row, column])))
    return found


def _footprint(
    summit: Grid, side: int, level: float, patches: Sequence[Patch]
) -> shapely.MultiPolygon | None:
    """The area at or above `level` that holds the summit, within `side` cells of it."""
    size, margin = 2 * side + 1, side * summit.cell
    window = Grid(
        summit.frame, summit.cell, summit.west - margin, summit.south - margin, size, size
    )
    values: Floats = np.zeros((size, size))
    for patch in patches:
        grid = patch.grid
        row = round((window.south - grid.south) / grid.cell)
        column = round((window.west - grid.west) / grid.cell)
        if -size < row < grid.rows and -size < column < grid.columns and grid.frame == window.frame:
            part = patch.values()[max(row, 0) : row + size, max(column, 0) : column + size]
            values[max(-row, 0) :, max(-column, 0) :][: part.shape[0], : part.shape[1]] = part
    is_near = np.hypot(*np.ogrid[-side : side + 1, -side : side + 1]) <= side
    label = ndimage.label((values >= TIED * level) & is_near, np.ones((3, 3)))[0]
    return outline(label == label[side, side], window)
