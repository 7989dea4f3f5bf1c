"""What the clustering methods share: points in metres, and the rule of the largest cluster.

They work on many groups at once, because a library call for each small group would cost a
hundred times its arithmetic.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Callable

import numpy as np
import shapely

from ..arrays import Booleans, Floats, Integers
from ..geodesy import Frame, mean_positions
from ..job import Job
from ..observations import Observations
from .groups import each_batch
from .result import Location

#: The label of a point that is in no cluster.
NOISE = -1
#: Sums of weights that differ by less than this share are equal.
ROUNDING = 1e-9
#: Metres between groups in a search tree: further than any two places on Earth.
APART = 1e9
#: Square metres below which a hull is a line.
LEAST_AREA = 1e-3
#: The least variance of a Gaussian cluster in square metres. No GPS is better, and photos that
#: share one fix would otherwise be infinitely likely.
LEAST_VARIANCE = 1.0


@dataclass(frozen=True)
class Cloud:
    """Weighted points of several groups, sorted by group, each group in a frame of its own."""

    #: Metres east and north, shape (points, 2).
    position: Floats
    weight: Floats
    group: Integers
    user: Integers
    #: Radians clockwise from the frame's north; NaN where unknown.
    heading: Floats
    #: The same in degrees from true north, as it was given.
    azimuth: Floats
    #: One origin for each group.
    frames: Frame

    @classmethod
    def of(cls, observations: Observations) -> Cloud:
        """The observers' positions, in an order that does not depend on the order of the rows."""
        keys = observations.weight, observations.azimuth, observations.latitude
        rows = observations.take(np.lexsort((*keys, observations.longitude, observations.group)))
        longitude, latitude = mean_positions(rows.longitude, rows.latitude, rows.group, rows.weight)
        frames, bearings = Frame(longitude, latitude), (rows.longitude, rows.latitude, rows.azimuth)
        *position, heading = frames.at(rows.group).project_bearings(*bearings)
        columns = rows.weight, rows.group, rows.user, heading, rows.azimuth
        return cls(np.column_stack(position), *columns, frames)

    def __len__(self) -> int:
        return len(self.weight)

    @property
    def groups(self) -> int:
        return len(self.frames.longitude)

    def take(self, rows: Integers | Booleans) -> Cloud:
        columns = {name: values[rows] for name, values in vars(self).items() if name != "frames"}
        return replace(self, **columns)

    def frames_of(self, groups: Integers | Booleans) -> Frame:
        return self.frames.at(groups)

    def spaced(self) -> Floats:
        """Positions with a third coordinate that keeps groups apart in one search tree."""
        return np.column_stack([self.position, self.group * APART])

    def centres(self, label: Integers) -> tuple[Floats, Floats]:
        """The weighted mean position and the total weight of each label's points."""
        total = np.bincount(label, self.weight).astype(float)
        sums = [np.bincount(label, self.weight * axis) for axis in self.position.T]
        return np.column_stack(sums) / np.where(total > 0, total, 1)[:, None], total


def owners(label: Integers, values: Integers) -> Integers:
    """For each label from 0 up, the value that all its points share."""
    shared = np.zeros(label.max(initial=-1) + 1, int)
    shared[label] = values
    return shared


def highest(values: Floats, label: Integers) -> Floats:
    """For each point, the highest of the values, none negative, that have its label."""
    peaks = np.zeros(label.max(initial=-1) + 1)
    np.maximum.at(peaks, label, values)
    return peaks[label]


def largest_clusters(
    cloud: Cloud, label: Integers, footprint: bool, failure: str = "no cluster formed"
) -> list[Location]:
    """Each group's heaviest cluster: its centre and convex hull (Thomee et al., 5.2.2).

    Tied clusters give the mean of their centres and the union of their hulls.
    """
    locations = [Location.failed(failure)] * cloud.groups
    cloud, label = cloud.take(label != NOISE), label[label != NOISE]
    if not len(cloud):
        return locations
    size = np.bincount(label, cloud.weight)[label]
    winning = size >= highest(size, cloud.group) * (1 - ROUNDING)
    cloud, label = cloud.take(winning), np.unique(label[winning], return_inverse=True)[1]
    # Tied clusters weigh the same, so the mean of their points is the mean of their centres.
    found = np.unique(cloud.group)
    frames = cloud.frames_of(found)
    longitude, latitude = frames.unproject(*cloud.centres(cloud.group)[0][found].T)
    ties = np.bincount(owners(label, cloud.group))[found]
    outlines = _hulls(cloud, label) if footprint else {}
    for group, lon, lat, tied in zip(*(v.tolist() for v in (found, longitude, latitude, ties))):
        location = Location("located", lon, lat, footprint=outlines.get(group))
        if tied > 1:
            location = replace(location, status="weak", reason="several clusters tie for largest")
        locations[group] = location
    return locations


def _hulls(cloud: Cloud, label: Integers) -> dict[int, shapely.MultiPolygon]:
    """The union of each group's convex hulls in degrees, where they have an area."""
    order = np.repeat(np.argsort(label, kind="stable"), 2)  # twice, since a line needs two points
    hulls = shapely.convex_hull(shapely.linestrings(cloud.position[order], indices=label[order]))
    solid = shapely.area(hulls) > LEAST_AREA
    hulls, group = hulls[solid], owners(label, cloud.group)[solid]
    vertex_group = np.repeat(group, shapely.get_num_coordinates(hulls))
    hulls = cloud.frames_of(vertex_group).unproject_geometry(hulls)
    # A sliver of a hull can cross itself once it is in degrees.
    hulls = np.where(shapely.is_valid(hulls), hulls, shapely.convex_hull(hulls))
    # Cameras on one parallel make a sliver in metres, but a line in degrees.
    solid = shapely.get_dimensions(hulls) == 2
    hulls, group = hulls[solid], group[solid]
    outlines = dict(zip(group.tolist(), shapely.multipolygons(hulls[:, None])))
    for tied in np.flatnonzero(np.bincount(group) > 1).tolist():
        union = shapely.union_all(hulls[group == tied])
        outlines[tied] = shapely.multipolygons(shapely.get_parts(union))
    return outlines


Clusterer = Callable[[Cloud, Job], "list[Location]"]


def in_batches(function: Clusterer, observations: Observations, job: Job) -> list[Location]:
    """`function` of clouds of whole groups, giving one location for each group in order."""
    return each_batch(partial(_as_cloud, function), observations, job)


def _as_cloud(function: Clusterer, batch: Observations, job: Job) -> list[Location]:
    return function(Cloud.of(batch), job)
