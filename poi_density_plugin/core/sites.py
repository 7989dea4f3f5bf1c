"""Splitting far-flung points into sites, so that no work is spent on the emptiness between."""

from __future__ import annotations

import itertools

import numpy as np

from .arrays import Floats, Integers, connected_components, members
from .geodesy import EARTH_RADIUS, Frame, unit_vectors, wrap_degrees

#: Numerical: points within this many degrees of one another share a frame without any search for
#: gaps.
COMPACT_DEGREES = 1.0
#: Numerical: narrower gaps, in metres, are not worth a frame of their own.
SMALLEST_GAP = 20_000.0


def surroundings(longitude: Floats, latitude: Floats, reach: float) -> list[tuple[Floats, Floats]]:
    """For each site, longitudes and latitudes that span it and `reach` metres around it."""
    spans = []
    for rows in split_sites(longitude, latitude, 2 * reach):
        frame = Frame.around(longitude[rows], latitude[rows])
        axes = frame.project(longitude[rows], latitude[rows])
        x, y = np.meshgrid(*(np.linspace(at.min() - reach, at.max() + reach, 9) for at in axes))
        east, north = frame.unproject(x.ravel(), y.ravel())
        east = wrap_degrees(east)
        if np.ptp(east) > 180:  # it lies across the antimeridian
            east, north = np.append(east, [-180, 180]), np.append(north, north[:2])
        spans.append((east, north))
    return spans


def split_sites(longitude: Floats, latitude: Floats, gap: float) -> list[Integers]:
    """The rows of each site. Points in different sites are more than `gap` metres apart."""
    if max(np.ptp(longitude), np.ptp(latitude)) < COMPACT_DEGREES:
        return [np.arange(len(longitude))]
    # Cubes that hold a point join their 26 neighbours. The margin covers the Earth's flattening.
    radius = EARTH_RADIUS / (1.02 * max(gap, SMALLEST_GAP))
    side = int(2 * radius) + 4
    strides = np.array([1, side, side * side])
    cubes = ((unit_vectors(longitude, latitude) + 1) * radius + 1).astype(np.int64) @ strides
    occupied, cube = np.unique(cubes, return_inverse=True)
    neighbours = (
        occupied[:, None] + np.array(list(itertools.product((-1, 0, 1), repeat=3))) @ strides
    )
    found = np.searchsorted(occupied, neighbours).clip(max=len(occupied) - 1)
    joined = occupied[found] == neighbours
    site = connected_components(np.nonzero(joined)[0], found[joined], len(occupied))
    return members(site[cube], int(site.max()) + 1)
