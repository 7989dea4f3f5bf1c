"""Kernel home ranges (Worton 1989), with each fix's kernel widened by its own uncertainty."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage, special

from ..arrays import Floats
from ..bearings.posterior import PLASTIC
from ..geodesy import Frame
from ..surface.contours import contour
from ..surface.patch import Grid
from .result import Location

#: The percentages of use that the ranges hold: the home range, and its core.
LEVELS = 95, 50
#: Decision: fewer fixes than this make no range.
FEWEST_FIXES = 5
#: Numerical: cells per bandwidth, the most along a side, and the margin in bandwidths.
FINENESS, MAX_CELLS, MARGIN = 6, 1000, 4
#: Numerical: the fixes' errors are sampled by so many points in all, and at least so many each.
POINTS, FEWEST_POINTS = 100_000, 16
#: Numerical: metres of bandwidth for fixes that all coincide.
LEAST_BANDWIDTH = 0.1


class HomeRange(NamedTuple):
    #: One for each of `LEVELS`, in degrees.
    outlines: list[shapely.MultiPolygon]
    #: The kernel's standard deviation in metres.
    bandwidth: float


def home_range(fixes: Sequence[Location], bandwidth: float | None = None) -> HomeRange:
    """The smallest areas that hold `LEVELS` of the mean of N(fix, covariance + h² I).

    Without a `bandwidth`, h is the reference one: σ n^(-1/6), with σ² the mean of the fixes'
    variances east and north.
    """
    longitude, latitude = np.array([(fix.longitude, fix.latitude) for fix in fixes]).T
    frame = Frame.around(longitude, latitude)
    places = np.column_stack(frame.project(longitude, latitude))
    if bandwidth is None:
        sigma = math.sqrt(places.var(axis=0, ddof=1).mean())
        bandwidth = max(sigma * len(fixes) ** (-1 / 6), LEAST_BANDWIDTH)
    points = (places[:, None] + _errors(fixes)).reshape(-1, 2)
    low, high = np.quantile(points, [1e-3, 1 - 1e-3], axis=0)
    low, size = low - MARGIN * bandwidth, high - low + 2 * MARGIN * bandwidth
    cell = max(bandwidth / FINENESS, size.max() / MAX_CELLS)
    columns, rows = np.ceil(size / cell).astype(int).tolist()
    grid = Grid(frame, cell, low[0], low[1], columns, rows)
    x, y = ((points - low) / cell).T
    counts = np.histogram2d(y, x, (rows, columns), ((0, rows), (0, columns)))[0]
    use = ndimage.gaussian_filter(counts / len(points), max(bandwidth / cell, 1), mode="constant")
    densest = np.sort(use, axis=None)[::-1]
    heights = np.interp(np.divide(LEVELS, 100), np.cumsum(densest) - densest / 2, densest)
    outlines = [
        shapely.transform(contour(use, height), lambda at: np.column_stack(grid.position(*at.T)))
        for height in heights
    ]
    return HomeRange(outlines, bandwidth)


def _errors(fixes: Sequence[Location]) -> Floats:
    """Metres east and north that evenly sample each fix's error: shape (fixes, points, 2)."""
    east, north, both = np.array([fix.covariance or (0, 0, 0) for fix in fixes], float).T
    variances, axes = np.linalg.eigh(np.moveaxis(np.array([[east, both], [both, north]]), 2, 0))
    step = np.arange(max(POINTS // len(fixes), FEWEST_POINTS))[:, None] + 1
    normal = special.ndtri((0.5 + step / PLASTIC ** np.array([1, 2])) % 1)
    normal = (normal - normal.mean(axis=0)) / normal.std(axis=0)
    return normal @ (axes * np.sqrt(variances.clip(0))[:, None]).swapaxes(1, 2)
