"""Sharing out densities that lie too far apart for one raster's full detail."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Integers
from ..geodesy import EARTH_RADIUS, unit_vectors
from .mosaic import MAX_CELLS, MAX_SIDE, SMOOTH
from .patch import Patch
from .raster_crs import Grids

#: Each becomes a layer, so the most spread-out data must do with this many.
MOST_SITES = 24
#: One raster will do while its cells are at most this many times too coarse.
TOLERATED = 2

Parts = Sequence[Sequence[Patch]]


def split_parts(parts: Parts, summed: bool) -> list[Parts]:
    """The `mosaic` parts of each site, the fullest first; none if one raster holds them well.

    The widest gap is cut until every site fits. A part that is `summed` stays in one piece.
    """
    filled = [[patch for patch in part if patch.source is not None] for part in parts]
    units = [part for part in filled if part] if summed else [[p] for part in filled for p in part]
    if len(units) < 2:
        return []
    grids = Grids([unit[0].grid for unit in units])
    longitude, latitude = grids.position(grids.columns / 2, grids.rows / 2)
    places = EARTH_RADIUS * unit_vectors(longitude.ravel(), latitude.ravel())
    cells = grids.cell.ravel() * (SMOOTH if summed else 1)
    sites = [np.arange(len(units))]
    excess = [_coarsening(places, cells)]
    if excess[0] <= TOLERATED:
        return []
    while max(excess) > 1 and len(sites) < MOST_SITES:
        worst = int(np.argmax(excess))
        rows, _ = sites.pop(worst), excess.pop(worst)
        for half in _halves(places[rows]):
            sites.append(rows[half])
            excess.append(_coarsening(places[rows[half]], cells[rows[half]]))
    sites.sort(key=lambda rows: (-len(rows), rows.min()))
    return [[units[row] for row in np.sort(rows)] for rows in sites]


def _coarsening(places: Floats, cells: Floats) -> float:
    """How many times their usual cell a raster of these places might need, however it is turned."""
    diagonal = np.linalg.norm(np.ptp(places, axis=0))
    return float(diagonal / min(MAX_SIDE, (2 * MAX_CELLS) ** 0.5) / np.median(cells))


def _halves(places: Floats) -> list[Integers]:
    """Cut where the gap is widest, favouring even halves."""
    order = np.argsort(places, axis=0, kind="stable")
    gaps = np.diff(np.take_along_axis(places, order, 0), axis=0)
    before = np.arange(1, len(places))
    merit = gaps * np.sqrt(np.minimum(before, before[::-1]))[:, None]
    last, axis = np.unravel_index(merit.argmax(), merit.shape)
    return np.split(order[:, axis], [last + 1])
