"""Which CRS can hold a set of patches as one raster."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..antimeridian import Projection
from ..arrays import Floats
from ..geodesy import EARTH_RADIUS, Frame, mean_position, unit_vectors, wrap_degrees
from .patch import Grid

#: Within these many metres of their centre, sites fit a UTM zone, or else an azimuthal projection.
UTM_RADIUS = 500e3
AZIMUTHAL_RADIUS = 5000e3
#: A CRS that stretches one direction or one site this much more than another does not hold them.
MAX_DISTORTION = 4.0
#: A vast grid may hold a pole or a seam, so it is sampled every so many metres, within a budget.
SPAN_STEP, SPAN_POINTS = 50e3, 200_000


class Grids:
    """Many grids as columns of shape (grids, 1), to place points on all of them in one call."""

    def __init__(self, grids: Sequence[Grid]) -> None:
        table = [
            (
                g.frame.longitude,
                g.frame.latitude,
                g.cell,
                g.west,
                g.south,
                g.turn,
                g.columns,
                g.rows,
            )
            for g in grids
        ]
        self._table = np.array(table, float).T[:, :, None]
        self.cell, self.columns, self.rows = self._table[[2, 6, 7]]

    def position(
        self, column: Floats, row: Floats, which: np.ndarray | slice = slice(None)
    ) -> tuple[Floats, Floats]:
        """`Grid.position` for indices of shape (grids, points), with longitudes within ±180."""
        longitude, latitude, cell, west, south, turn = self._table[:6, which]
        longitude, latitude = Grid(
            Frame(longitude, latitude), cell, west, south, 0, 0, turn
        ).position(column, row)
        return wrap_degrees(longitude), latitude

    def spans(self) -> tuple[Floats, Floats]:
        """The longitudes and latitudes of points that span each grid."""
        longest = (self.cell * np.maximum(self.columns, self.rows)).max()
        count = max(3, int(min(longest / SPAN_STEP, math.sqrt(SPAN_POINTS / len(self.cell)))))
        across, up = np.indices((count, count)).reshape(2, -1) / (count - 1)
        longitude, latitude = self.position(across * self.columns - 0.5, up * self.rows - 0.5)
        return longitude.ravel(), latitude.ravel()

    def cell_sides(self, project: Projection) -> Floats:
        """The longest and shortest stretch of each grid's central cell, in the CRS's units."""
        step = 1e-3  # of a cell: short, so that it hardly ever lies across a seam
        longitude, latitude = self.position(
            self.columns / 2 + np.array([0, step, 0]), self.rows / 2 + np.array([0, 0, step])
        )
        points = np.stack(project(longitude.ravel(), latitude.ravel()), -1).reshape(-1, 3, 2)
        points[~np.isfinite(points).all(axis=(1, 2))] = 0
        return np.linalg.svd((points[:, 1:] - points[:, :1]) / step, compute_uv=False)


def _centre_and_radius(longitude: Floats, latitude: Floats) -> tuple[float, float, float]:
    centre = mean_position(longitude, latitude)
    chord = np.linalg.norm(
        unit_vectors(longitude, latitude) - unit_vectors(*np.array(centre)), axis=1
    )
    return *centre, 2 * EARTH_RADIUS * math.asin(min(chord.max() / 2, 1))


def holds(grids: Grids, project: Projection) -> bool:
    """Whether a projected CRS shows all the grids in one piece and in fair shape."""
    spans = grids.spans()
    x, y = project(*spans)
    scales = grids.cell_sides(project) / grids.cell
    if not (np.isfinite([x, y]).all() and scales.max() < MAX_DISTORTION * scales.min()):
        return False
    diameter = 2 * _centre_and_radius(*spans)[2] * scales.max()
    return bool(max(np.ptp(x), np.ptp(y)) < 2 * diameter)


def fitting_crs(grids: Grids) -> str:
    """An EPSG code or a PROJ string for a CRS, in metres, that holds the grids."""
    longitude, latitude, radius = _centre_and_radius(*grids.spans())
    if radius < UTM_RADIUS:
        zone = 61 if not -80 < latitude < 84 else int((longitude + 180) // 6) % 60 + 1  # 61: UPS
        if zone == 61 or radius < UTM_RADIUS * math.cos(math.radians(latitude)):
            return f"EPSG:{(32600 if latitude >= 0 else 32700) + zone}"
    if radius < AZIMUTHAL_RADIUS:
        return f"+proj=laea +lat_0={latitude:.1f} +lon_0={longitude:.1f} +datum=WGS84 +units=m"
    return "EPSG:4087"  # equidistant cylindrical: the whole world as a rectangle
