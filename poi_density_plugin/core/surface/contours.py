"""Polygons from sets of cells (Thomee et al., section 4.3), and from smooth surfaces."""

from __future__ import annotations

import numpy as np
import shapely

from ..arrays import Booleans, Floats
from .patch import Grid

#: A step east, north, west and south.
_WAYS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])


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
    width, height = height.shape[1], height.ravel()
    above = height > 0
    # The line crosses these sides of squares, each of which runs from a cell inside to one outside.
    steps = np.array([1, width, -1, -width])
    ends = [np.flatnonzero(above[:-step] != above[step:]) for step in steps[:2]]
    first, way = np.concatenate(ends), np.repeat([0, 1], [len(each) for each in ends])
    inside, way = np.where(above[first], [first, way], [first + steps[way], way + 2])
    outside, left = inside + steps[way], steps[way - 3]
    # The next side anticlockwise: round the same cell, straight on, or round the outside one.
    goes_on = above[inside + left]
    turns = goes_on & above[outside + left]
    key = 4 * inside + way
    after = 4 * (inside + goes_on * left + turns * steps[way]) + (way + 1 - goes_on - turns) % 4
    order = np.argsort(key)
    path, ring = _cycles(order[np.searchsorted(key, after, sorter=order)].tolist())

    start, end = height[inside], height[outside]  # beyond the rim the line runs half a cell out
    share = np.where(np.isinf(end), 0.5, start / (start - end)).clip(0.01, 0.99)
    points = np.column_stack(np.divmod(inside, width)[::-1]) - 1 + share[:, None] * _WAYS[way]
    rings = shapely.linearrings(points[path], indices=ring) if path else np.zeros(0, object)
    if len(rings) < 2 or (is_shell := shapely.is_ccw(rings)).all():
        return shapely.multipolygons(shapely.polygons(rings))
    # Each ring belongs to the smallest shell that holds it.
    filled, shells = shapely.polygons(rings), np.flatnonzero(is_shell)
    shells = shells[np.argsort(shapely.area(filled[shells]))]
    held, holder = shapely.STRtree(filled[shells]).query(filled, "within")
    owner = np.full(len(rings), len(shells))
    np.minimum.at(owner, held, holder)
    order = np.lexsort((~is_shell, owner))
    return shapely.multipolygons(shapely.polygons(rings[order], indices=owner[order]))


def _cycles(following: list[int]) -> tuple[list[int], list[int]]:
    """A permutation's elements, cycle by cycle, and the number of each one's cycle."""
    numbers: list[int] = []
    path, count = [], 0
    for at in range(len(following)):
        if following[at] >= 0:
            while following[at] >= 0:
                path.append(at)
                following[at], at = -1, following[at]
            numbers += [count] * (len(path) - len(numbers))
            count += 1
    return path, numbers


def to_degrees(cells: shapely.Geometry, grid: Grid) -> shapely.MultiPolygon:
    """Polygons whose coordinates count `grid`'s cell edges, in longitude and latitude."""
    polygons = shapely.multipolygons(shapely.get_parts(cells))
    return shapely.transform(polygons, lambda xy: np.column_stack(grid.position(*(xy.T - 0.5))))


def outline(mask: Booleans, grid: Grid) -> shapely.MultiPolygon | None:
    """The true cells of `mask` as a multipolygon in longitude and latitude, if there are any."""
    return to_degrees(trace(mask), grid) if mask.any() else None
