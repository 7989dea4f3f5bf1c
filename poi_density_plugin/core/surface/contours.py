"""Polygons from sets of cells (Thomee et al., section 4.3), and from smooth surfaces."""

from __future__ import annotations

import numpy as np
import shapely

from ..arrays import Booleans, Floats
from .patch import Grid


def trace(mask: Booleans) -> shapely.MultiPolygon:
    """The outline of the true cells, holes included, with x in columns and y in rows."""
    south, west = (int(mask.any(axis=axis).argmax()) for axis in (1, 0))
    north, east = (mask.shape[1 - a] - int(np.flip(mask).any(axis=a).argmax()) for a in (1, 0))
    padded = np.zeros((north - south + 2, east - west + 2), np.int8)
    padded[1:-1, 1:-1] = mask[south:north, west:east]
    edges = np.concatenate([_straight_edges(padded), _straight_edges(padded.T)[:, :, ::-1]])
    edges += west, south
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


def contour(values: Floats, level: float) -> shapely.MultiPolygon:
    """Where `values` exceed `level`, by marching squares. Whole coordinates are cell centres."""
    height = np.full((values.shape[0] + 2, values.shape[1] + 2), -np.inf)
    height[1:-1, 1:-1] = values - level
    above = height > 0
    corners = above[:-1, :-1], above[:-1, 1:], above[1:, 1:], above[1:, :-1]
    # Each square's south, east, north and west side. Those that are crossed pair up in turn.
    row, column, side = np.nonzero(np.stack([corners[i] ^ corners[i - 3] for i in range(4)], -1))
    row, column, upright = row + (side == 2), column + (side == 1), side % 2
    start, end = height[row, column], height[row + upright, column + 1 - upright]
    with np.errstate(invalid="ignore"):  # beyond the rim the line runs half a cell out
        share = np.where(np.isinf(start - end), 0.5, start / (start - end)).clip(0.01, 0.99)
    points = np.column_stack([column + share * (1 - upright), row + share * upright]) - 1
    faces = shapely.get_parts(shapely.polygonize(shapely.linestrings(points.reshape(-1, 2, 2))))
    if len(faces) > 1:  # the contours nest: a face inside an odd number of them is a hole
        shells = shapely.polygons(shapely.get_exterior_ring(faces))
        inner = shapely.STRtree(shells).query(shells, "within")[0]
        faces = faces[np.bincount(inner) % 2 == 1]
    return shapely.multipolygons(faces)


def to_degrees(cells: shapely.Geometry, grid: Grid) -> shapely.MultiPolygon:
    """Polygons whose coordinates count `grid`'s cell edges, in longitude and latitude."""
    polygons = shapely.multipolygons(shapely.get_parts(cells))
    return shapely.transform(polygons, lambda xy: np.column_stack(grid.position(*(xy.T - 0.5))))


def outline(mask: Booleans, grid: Grid) -> shapely.MultiPolygon | None:
    """The true cells of `mask` as a multipolygon in longitude and latitude, if there are any."""
    return to_degrees(trace(mask), grid) if mask.any() else None
