"""A whole layer in one flat plane.

Positions are complex numbers, easting + i northing in metres. Each site has a frame of its own, and
the frames lie side by side, too far apart for any line of sight to join them.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Integers, Points
from ..errors import LimitError
from ..geodesy import Frame, mean_positions, unit_vectors, wrap_degrees
from ..observations import Observations
from ..sites import SMALLEST_GAP, split_sites
from ..stats import QUANTUM, QUANTUM_START, cell_codes

#: Prior: metres beyond which cameras share no subject, and are a site of their own.
SITE_GAP = 200_000.0
#: Numerical: metres between the frames, and from its origin to where one has stretched by 6%.
SITE_PITCH, WIDEST = 1e8, 3e6


@dataclass(frozen=True)
class Plane:
    """The origin of each site's frame, in degrees."""

    longitude: Floats
    latitude: Floats

    @classmethod
    def of(cls, observations: Observations, gap: float) -> tuple[Plane, Points, Floats]:
        """The plane, and each observation's position and heading in it."""
        site = np.zeros(len(observations), int)
        for index, rows in enumerate(
            split_sites(observations.longitude, observations.latitude, gap)
        ):
            site[rows] = index
        # Rounding keeps the last digits of a sum, which depend on its order, out of the result.
        # The origin is then no round number, or rounded positions would lie on its grids' edges.
        longitude = observations.longitude.astype("f4")  # precise enough, and far quicker
        latitude = observations.latitude.astype("f4")
        middle = np.round(mean_positions(longitude, latitude, site), 3) + 0.0  # no -0
        plane = cls(*(middle - np.copysign(QUANTUM * QUANTUM_START, middle)))
        frame = plane.frame(site if site.any() else 0)
        east, north, heading = frame.project_bearings(
            observations.longitude, observations.latitude, observations.azimuth
        )
        if np.hypot(east, north).max() > WIDEST:
            if gap > SMALLEST_GAP:
                return cls.of(observations, SMALLEST_GAP)
            raise LimitError(
                f"The observations stretch over {2 * WIDEST / 1000:,.0f} km without a gap of "
                f"{SMALLEST_GAP / 1000:g} km. Run on one region at a time."
            )
        return plane, east + SITE_PITCH * site + 1j * north, heading

    def frame(self, site: Any) -> Frame:
        return Frame(self.longitude[site], self.latitude[site])

    @staticmethod
    def split(position: Points) -> tuple[Integers, Points]:
        """Each position's site, and where it is in that site's frame."""
        site = np.rint(position.real / SITE_PITCH).astype(int)
        return site, position - SITE_PITCH * site

    def positions(self, longitude: Floats, latitude: Floats) -> Points:
        """Places given in degrees, each in the frame whose origin is nearest."""
        origins = cKDTree(unit_vectors(self.longitude, self.latitude))
        site = origins.query(unit_vectors(longitude, latitude))[1]
        east, north = self.frame(site).project(longitude, latitude)
        return east + SITE_PITCH * site + 1j * north

    def degrees(self, position: Points) -> tuple[Floats, Floats]:
        site, local = self.split(position)
        longitude, latitude = self.frame(site).unproject(local.real, local.imag)
        return wrap_degrees(longitude), latitude


def coordinates(position: Points) -> Floats:
    return np.stack([position.real, position.imag], axis=-1)


def tree_of(position: Points) -> cKDTree:
    return cKDTree(coordinates(position), balanced_tree=False, compact_nodes=False)


def squares(position: Points, side: Any, offset: float = 0.0) -> Integers:
    """Codes from 0 up that positions share if they are in the same square of a grid."""
    return cell_codes(*(np.floor(v / side + offset) for v in (position.real, position.imag)))
