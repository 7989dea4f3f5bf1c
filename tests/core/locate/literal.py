"""Equations 1 to 8 of Thomee et al., slowly and literally: per photo, per cell, by `Geod.inv`."""

import math

import numpy as np
from scipy import ndimage, signal

from poi_density_plugin.core.geodesy import GEOD


def half_normal(value, sigma):
    return math.sqrt(2 / math.pi) / sigma * np.exp(-(value**2) / (2 * sigma**2))


def angle(theta_p, theta_b):
    """Equation 1."""
    return math.pi - abs(abs(theta_b - theta_p) - math.pi)


def orientation_map(grid, lon, lat, azimuth, sigma, reach):
    """Equation 2 within the range χ. For σθ = 0, the length of the geodesic in each cell."""
    if sigma:
        cells = grid.position(*np.meshgrid(np.arange(grid.columns), np.arange(grid.rows)))
        theta_b, _, delta = GEOD.inv(*np.broadcast_arrays(lon, lat, *cells))
        alpha = angle(math.radians(azimuth), np.radians(theta_b % 360))
        return half_normal(alpha, sigma) * (delta <= reach)
    along = (np.arange(20_000) + 0.5) / 20_000 * reach
    x, y = grid.frame.project(*GEOD.fwd(*np.broadcast_arrays(lon, lat, azimuth, along))[:2])
    weights = np.zeros((grid.rows, grid.columns))
    row, column = (y - grid.south) // grid.cell, (x - grid.west) // grid.cell
    np.add.at(weights, (row.astype(int), column.astype(int)), 1)
    return weights


def position_map(grid, lon, lat, sigma):
    """Equation 3, with its origin at the camera."""
    if not sigma:
        return np.ones((1, 1))
    steps = np.arange(-int(5 * sigma / grid.cell), int(5 * sigma / grid.cell) + 1) * grid.cell
    x, y = grid.frame.project(lon, lat)
    cells = grid.frame.unproject(*np.meshgrid(x + steps, y + steps))
    return half_normal(GEOD.inv(*np.broadcast_arrays(lon, lat, *cells))[2], sigma)


def weight_map(grid, photos, sigma_azimuth, sigma_position, reach):
    """Equation 4 for each photo, summed, over its maximum."""
    total = np.zeros((grid.rows, grid.columns))
    for lon, lat, azimuth, weight in zip(
        photos.longitude, photos.latitude, photos.azimuth, photos.weight
    ):
        orientation = orientation_map(grid, lon, lat, azimuth, math.radians(sigma_azimuth), reach)
        position = position_map(grid, lon, lat, sigma_position)
        total += weight * signal.fftconvolve(orientation, position, "same")
    return total / total.max()


def estimate(grid, weights):
    """Equations 5 and 6."""
    row, column = np.nonzero(weights > 1 - 1e-9)
    return np.mean(grid.position(column, row), axis=1)


def footprint(weights, threshold):
    """Equations 7 and 8, as a mask of cells."""
    areas = ndimage.label(weights >= threshold, np.ones((3, 3)))[0]
    return np.isin(areas, areas[weights > 1 - 1e-9])
