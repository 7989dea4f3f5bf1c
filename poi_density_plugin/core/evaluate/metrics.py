"""How far an estimate is from the truth (Thomee et al., equations 9 and 11)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Booleans, Floats, Integers, Objects
from ..errors import InputError
from ..geodesy import GEOD, Frame, mean_positions
from ..locate.result import Location


@dataclass(frozen=True)
class Truth:
    """Known footprints or points, each in the metres of a frame centred on it."""

    #: The origin of each frame, in degrees.
    longitude: Floats
    latitude: Floats
    shapes: Objects

    @classmethod
    def of(cls, geometries: Sequence[shapely.Geometry] | Objects) -> Truth:
        """From longitude/latitude geometries. Self-crossing outlines are repaired."""
        shapes = np.array(geometries, object)
        if not shapely.get_num_coordinates(shapes).all():
            raise InputError("Every subject needs a geometry.")
        vertices, owner = shapely.get_coordinates(shapes, return_index=True)
        if (abs(vertices) > (360, 90)).any():
            raise InputError(
                "The subjects' coordinates are not degrees, though their layer's CRS says so. "
                "Assign the right CRS."
            )
        longitude, latitude = mean_positions(vertices[:, 0], vertices[:, 1], owner)
        return cls(longitude, latitude, _project(shapes, longitude, latitude))

    def __len__(self) -> int:
        return len(self.shapes)

    def take(self, rows: Integers) -> Truth:
        return Truth(self.longitude[rows], self.latitude[rows], self.shapes[rows])

    def has_area(self) -> Booleans:
        return shapely.area(self.shapes) > 0

    def centres(self) -> Truth:
        return Truth(self.longitude, self.latitude, shapely.centroid(self.shapes))

    def distance(self, longitude: Floats, latitude: Floats) -> Floats:
        """Geodesic metres from one position per subject to its nearest part (equation 9).

        It is 0 inside a footprint, and NaN where the position is.
        """
        metres = np.full(len(self), np.nan)
        known = np.flatnonzero(np.isfinite(longitude))
        frame = Frame(self.longitude[known], self.latitude[known])
        points = shapely.points(*frame.project(longitude[known], latitude[known]))
        lines = shapely.shortest_line(self.shapes[known], points)
        nearest = frame.unproject(*shapely.get_coordinates(lines)[::2].T)
        gap = GEOD.inv(*nearest, longitude[known], latitude[known])[2]
        metres[known] = np.where(shapely.length(lines) > 0, gap, 0.0)
        return metres

    def overlap(self, footprints: Sequence[shapely.Geometry | None] | Objects) -> Floats:
        """The Jaccard index of one longitude/latitude footprint per subject (equation 11).

        A missing footprint overlaps nothing. It is NaN where the subject has no area.
        """
        shapes = _project(np.array(footprints, object), self.longitude, self.latitude)
        with np.errstate(invalid="ignore"):  # GEOS 3.11 sets this flag for shapes that lie apart
            shared = np.nan_to_num(shapely.area(shapely.intersection(shapes, self.shapes)))
        true_area = shapely.area(self.shapes)
        union = true_area + np.nan_to_num(shapely.area(shapes)) - shared
        return shared / np.where(true_area > 0, union, np.nan)

    def score(self, locations: Sequence[Location]) -> tuple[Floats, Floats]:
        """`distance` and `overlap` for one location per subject."""
        positions = np.array([(found.longitude, found.latitude) for found in locations], float)
        footprints = [found.footprint for found in locations]
        return self.distance(*positions.reshape(-1, 2).T), self.overlap(footprints)


def _project(geometries: Objects, longitude: Floats, latitude: Floats) -> Objects:
    """Each geometry in the frame of its own origin, made valid."""
    counts = shapely.get_num_coordinates(geometries)
    frame = Frame(np.repeat(longitude, counts), np.repeat(latitude, counts))
    return shapely.make_valid(frame.project_geometry(geometries))
