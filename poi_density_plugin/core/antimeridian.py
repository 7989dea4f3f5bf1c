"""Taking geometries into a host's CRS without letting them wrap round the world."""

from __future__ import annotations

from typing import Callable

import numpy as np
import shapely
from shapely.affinity import translate

from .arrays import Floats, Objects
from .geodesy import wrap_degrees

#: Longitudes and latitudes to a CRS's x and y; not finite where it cannot hold them.
Projection = Callable[[Floats, Floats], tuple[Floats, Floats]]


def project_geometries(geometries: Objects, project: Projection) -> Objects:
    """Geometries in a CRS, cut in two where they cross 180° and the CRS has its seam there."""
    geometries = geometries.copy()
    west, south, east, _ = shapely.bounds(geometries).T
    for index in np.flatnonzero((west < east) & ((west < -180) | (east > 180))):
        if _has_seam(project, south[index]):
            geometries[index] = _cut(geometries[index])

    def transform(points: Floats) -> Floats:
        longitude = np.where(abs(points[:, 0]) > 180, wrap_degrees(points[:, 0]), points[:, 0])
        return np.column_stack(project(longitude, points[:, 1]))

    geometries = shapely.transform(geometries, transform)
    # A ring round a pole, or across another seam, comes out crossing itself.
    polygons = np.flatnonzero(shapely.get_dimensions(geometries) == 2)
    for index in polygons[~shapely.is_valid(geometries[polygons])]:
        if np.isfinite(geometries[index].bounds).all():
            geometries[index] = _collect([shapely.make_valid(geometries[index])], 2)
    return geometries


def _has_seam(project: Projection, latitude: float) -> bool:
    x, y = project(np.array([179.997, 179.999, -179.999]), np.full(3, latitude))
    beside, across = np.hypot(np.diff(x), np.diff(y))
    return bool(across > 10 * beside)


def _cut(geometry: shapely.Geometry) -> shapely.Geometry:
    world, whole = shapely.box(-180, -90, 180, 90), shapely.make_valid(geometry)
    pieces = [translate(whole, turn) & world for turn in (-360, 0, 360)]
    return _collect(pieces, shapely.get_dimensions(geometry))


def _collect(pieces: list[shapely.Geometry], dimensions: int) -> shapely.Geometry:
    """The parts of `pieces` that have this many dimensions, as one multi-geometry."""
    parts = shapely.get_parts(shapely.get_parts(pieces))
    parts = parts[(shapely.get_dimensions(parts) == dimensions) & ~shapely.is_empty(parts)]
    return (shapely.multipoints, shapely.multilinestrings, shapely.multipolygons)[dimensions](parts)
