"""Polygons from sets of cells (Thomee et al., section 4.3)."""

from __future__ import annotations

import numpy as np
import shapely

from ..arrays import Booleans, Floats
from .patch import Grid


def trace(mask: Booleans) -> shapely.MultiPolygon:
    """The outline of the true cells, holes included, with x in columns and y in rows."""
    padded = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), np.int8)
    padded[1:-1, 1:-1] = mask
    edges = np.concatenate([_straight_edges(padded), _straight_edges(padded.T)[:, :, ::-1]])
    faces = shapely.get_parts(shapely.polygonize(shapely.linestrings(edges)))
    if len(faces) > 1:  # some may be holes
        column, row = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(int).T
        faces = faces[mask[row, column]]
    return shapely.multipolygons(faces)


def _straight_edges(padded: np.ndarray) -> Floats:
    """The boundary's runs along the second axis, shape (runs, 2 ends, x and y)."""
    # +1 and -1 tell which side is inside, so a run also ends where cells meet corner to corner.
    side = padded[1:] - padded[:-1]
    changes = side[:, 1:] != side[:, :-1]
    y, start = np.nonzero(changes & (side[:, 1:] != 0))
    _, end = np.nonzero(changes & (side[:, :-1] != 0))
    return np.column_stack([start, y, end, y]).reshape(-1, 2, 2).astype(float)


def to_degrees(cells: shapely.Geometry, grid: Grid) -> shapely.MultiPolygon:
    """Polygons whose coordinates count `grid`'s cell edges, in longitude and latitude."""
    polygons = shapely.multipolygons(shapely.get_parts(cells))
    return shapely.transform(polygons, lambda xy: np.column_stack(grid.position(*(xy.T - 0.5))))


def outline(mask: Booleans, grid: Grid) -> shapely.MultiPolygon | None:
    """The true cells of `mask` as a multipolygon in longitude and latitude, if there are any."""
    return to_degrees(trace(mask), grid) if mask.any() else None
