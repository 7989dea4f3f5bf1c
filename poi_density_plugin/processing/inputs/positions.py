"""A layer's coordinates as degrees, and its grid's north."""

from __future__ import annotations

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.geodesy import GEOD
from ..framework.resources import tr
from .transform import Transform

#: Degrees outside its CRS's area of use at which a layer is surely misplaced.
FAR_OUTSIDE = 10.0


@np.errstate(invalid="ignore")
def grid_north(transform: Transform, x: Floats, y: Floats) -> Floats:
    """The true azimuth of the CRS's y axis at these coordinates, in degrees."""
    step = 1e-6 if transform.crs.isGeographic() else 0.1
    return GEOD.inv(*transform.to_degrees(x, y), *transform.to_degrees(x, y + step))[0]


def checked_degrees(transform: Transform, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Longitude and latitude, unless the coordinates plainly belong to another CRS."""
    longitude, latitude = transform.to_degrees(x, y)
    crs = transform.crs
    is_origin = (x == 0) & (y == 0)
    placed = np.flatnonzero(np.isfinite(x) & np.isfinite(y) & ~is_origin)
    if len(placed) and not crs.isGeographic():
        sample = placed[:: len(placed) // 1000 + 1]
        xs, ys, name = x[sample], y[sample], crs.authid() or crs.description()
        is_like_degrees = abs(xs).max() <= 180 and abs(ys).max() <= 180
        if is_like_degrees and 0 < max(np.ptp(xs), np.ptp(ys)) < 1:
            message = tr(
                "The coordinates look like degrees, but the layer's CRS, {}, is projected. "
                "Assign the right CRS, probably EPSG:4326."
            )
            raise InputError(message.format(name))
        if not _is_near_area(transform, xs, ys) and _is_near_area(transform, ys, xs):
            message = tr("The points lie far outside the area of {}: x and y seem to be swapped.")
            raise InputError(message.format(name))
    return np.where(is_origin, 0, longitude), np.where(is_origin, 0, latitude)


def _is_near_area(transform: Transform, x: Floats, y: Floats) -> bool:
    area = transform.crs.bounds()
    longitude, latitude = transform.to_degrees(x, y)
    width = (area.xMaximum() - area.xMinimum()) % 360 or 360  # the area may cross 180°
    with np.errstate(invalid="ignore"):
        is_near = (longitude - area.xMinimum() + FAR_OUTSIDE) % 360 <= width + 2 * FAR_OUTSIDE
    is_near &= (latitude > area.yMinimum() - FAR_OUTSIDE) & (
        latitude < area.yMaximum() + FAR_OUTSIDE
    )
    return bool(is_near.mean() >= 0.5)
