"""A base map from the photos themselves: their positions trace the streets, squares and shores."""

from __future__ import annotations

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter

from ..arrays import Floats, Integers, pair_keys
from ..surface.contours import contour
from .page_plan import MapView

#: Millimetres: the side of a cell, which holds one dot at most, and the blur of the shading.
CELL = 0.5
BLUR = 2.0
#: The shades. The first takes about two people in one spot, and the last this share of the peak.
SHADES = 4
FAINTEST_PEOPLE = 1.5
DARKEST = 0.4


def backdrop(
    points: Floats, user: Integers, view: MapView
) -> tuple[Floats, list[shapely.Geometry]]:
    """Dots where photos were taken, and `SHADES` ever busier areas. All are in metres."""
    inside = view.holds(points)
    points, user = points[inside], user[inside]
    shape = (view.size[::-1] // CELL).astype(int) + 1
    column, row = (view.to_paper(points) // CELL).astype(int).T
    cell = np.asarray(np.ravel_multi_index((row, column), shape, mode="clip"))
    visited = np.unique(pair_keys(user, cell, shape.prod())) % shape.prod()
    people = np.bincount(visited, minlength=shape.prod()).reshape(shape).astype(float)
    sigma = BLUR / CELL
    density = gaussian_filter(people, sigma, mode="constant") * 2 * np.pi * sigma**2
    darkest = max(DARKEST * density.max(), SHADES * FAINTEST_PEOPLE)
    areas = [
        shapely.transform(contour(density, level), lambda xy: view.to_ground((xy + 0.5) * CELL))
        for level in np.geomspace(FAINTEST_PEOPLE, darkest, SHADES)
    ]
    return points[np.unique(cell, return_index=True)[1]], areas
