"""A whole layer in one flat plane, in an order that its rows' order cannot affect.

Positions are complex numbers, easting + i northing in metres. Each site has a frame of its own, and
the frames lie side by side, too far apart for any line of sight to join them.
"""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Integers, Points
from ..bearings.stated import position_errors, relative_variance, stated_ranges
from ..errors import LimitError
from ..geodesy import Frame, mean_positions, unit_vectors, wrap_degrees
from ..job import Job
from ..locate.settings import Settings
from ..observations import Observations
from ..sites import SMALLEST_GAP, split_sites
from ..stats import QUANTUM, QUANTUM_START, row_hash

#: Metres: cameras this far from all others are a site of their own, and the frames' spacing.
SITE_GAP, SITE_PITCH = 200_000.0, 1e8
#: Metres from its origin at which a frame has stretched by 6%.
WIDEST = 3e6
#: One person's photos count as a single visit within squares of this many metres.
VISIT = 400.0
#: Points whose neighbours are counted in one unit of work.
BLOCK = 5000


@dataclass(frozen=True)
class Plane:
    """The origin of each site's frame, in degrees."""

    longitude: Floats
    latitude: Floats

    @classmethod
    def of(cls, seen: Observations, gap: float) -> tuple[Plane, Points, Floats]:
        """The plane, and each observation's position and heading in it."""
        site = np.zeros(len(seen), int)
        for index, rows in enumerate(split_sites(seen.longitude, seen.latitude, gap)):
            site[rows] = index
        # Rounding keeps the last digits of a sum, which depend on its order, out of the result.
        # The origin is then no round number, or rounded positions would lie on its grids' edges.
        middle = np.round(mean_positions(seen.longitude, seen.latitude, site), 3) + 0.0  # no -0
        plane = cls(*(middle - np.copysign(QUANTUM * QUANTUM_START, middle)))
        frame = plane.frame(site if site.any() else 0)
        east, north, heading = frame.project_bearings(seen.longitude, seen.latitude, seen.azimuth)
        if np.hypot(east, north).max() > WIDEST:
            if gap > SMALLEST_GAP:
                return cls.of(seen, SMALLEST_GAP)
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


@dataclass(frozen=True)
class Scene:
    """Photos in an order as good as random, so that any beginning is a fair sample."""

    #: Index into the observations.
    row: Integers
    position: Points
    #: The bearing as a unit vector.
    direction: Points
    #: What each is worth: at most 1, and less in bursts and crowds.
    weight: Floats
    user: Integers
    #: From `bearings.stated`, in metres.
    looseness: Floats
    position_variance: Floats
    log_range: Floats
    stray_range: Floats
    #: The bearing's density if it is stray, over a uniform one's.
    stray_bearing: Floats

    @classmethod
    def of(
        cls, seen: Observations, settings: Settings, gap: float = SITE_GAP
    ) -> tuple[Plane, Scene]:
        plane, position, heading = Plane.of(seen, gap)
        row = np.argsort(row_hash(seen.longitude, seen.latitude, seen.azimuth, seen.weight))
        stated = position_errors(seen, settings.sigma_position)
        columns = (
            relative_variance(seen)[0],
            np.zeros(len(seen)) if stated is None else stated**2,
            *stated_ranges(seen),
            np.ones(len(seen)),
        )
        return plane, cls(
            row,
            position[row],
            (np.sin(heading) + 1j * np.cos(heading)).astype("c8")[row],
            np.minimum(seen.weight / np.median(seen.weight), 1).astype("f4")[row],
            seen.user[row],
            *(column.astype("f4")[row] for column in columns),
        )

    def __len__(self) -> int:
        return len(self.row)

    def take(self, photos: Integers | slice) -> Scene:
        return Scene(*(getattr(self, field.name)[photos] for field in fields(self)))

    @cached_property
    def tree(self) -> cKDTree:
        return tree_of(self.position)

    @cached_property
    def has_ranges(self) -> bool:
        return not np.isnan(self.log_range).all()


def coordinates(position: Points) -> Floats:
    return np.stack([position.real, position.imag], axis=-1)


def tree_of(position: Points) -> cKDTree:
    return cKDTree(coordinates(position), balanced_tree=False, compact_nodes=False)


def neighbours(points: Floats, norm: float, job: Job) -> Integers:
    """How many of the points are within 1 of each, itself included."""
    count = partial(_count_near, cKDTree(points, balanced_tree=False), norm)
    return np.concatenate(list(job.map(count, np.array_split(points, len(points) // BLOCK + 1))))


def _count_near(tree: cKDTree, norm: float, points: Floats) -> Integers:
    return tree.query_ball_point(points, 1, norm, return_length=True)


def squares(position: Points, side: Any, offset: float = 0.0) -> Integers:
    """Codes from 0 up that positions share if they are in the same square of a grid."""
    column, row = (
        np.floor(v / side + offset).astype(np.int64) for v in (position.real, position.imag)
    )
    return np.unique(column * 2_147_483_659 + row, return_inverse=True)[1]
