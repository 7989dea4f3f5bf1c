"""95% ellipses as polygons, many at a time."""

from __future__ import annotations

import math

import numpy as np
import shapely

from ..arrays import Floats, Objects
from ..geodesy import Frame
from ..symmetric import Symmetric

#: The semi-axes of a 95% ellipse in standard deviations: the root of χ² with 2 degrees.
ELLIPSE_SCALE = math.sqrt(-2 * math.log(0.05))
#: Numerical: the corners of the polygon, which has all but 0.5% of the area.
VERTICES = 36


def ellipses(longitude: Floats, latitude: Floats, covariance: Floats) -> Objects:
    """Multipolygons in degrees. A row of `covariance` is square metres east, north and of both."""
    matrix = Symmetric.of(*covariance.T)
    major, minor = np.sqrt(np.maximum(matrix.eigenvalues(), 0))
    turn = np.linspace(0, math.tau, VERTICES, endpoint=False)[:, None]
    ring = (major * np.cos(turn) + 1j * minor * np.sin(turn)) * matrix.major_axis()
    degrees = Frame(longitude, latitude).unproject(
        *(ELLIPSE_SCALE * v for v in (ring.real, ring.imag))
    )
    return shapely.multipolygons(shapely.polygons(np.stack(degrees).T)[:, None])
