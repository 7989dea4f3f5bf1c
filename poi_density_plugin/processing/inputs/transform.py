"""Whole arrays of coordinates between a layer's CRS and WGS 84, by QGIS's own transforms."""

from __future__ import annotations

import struct

import numpy as np
import shapely
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsGeometry,
    QgsProcessingContext,
)

from ...core.antimeridian import project_geometries
from ...core.arrays import Floats, Objects
from ...core.errors import InputError
from ...core.job import SERIAL_JOB, Job
from ..framework.resources import tr

#: Points per call into QGIS, between looks at the cancel button.
CHUNK = 250_000
#: Failures are found by halving, which is slow. This many mean that the CRS is at fault.
MAX_FAILURES = 5_000
NOWHERE = complex(np.inf, np.inf)


def wgs84() -> QgsCoordinateReferenceSystem:
    return QgsCoordinateReferenceSystem("EPSG:4326")


class Transform:
    """Coordinates that cannot be transformed come back infinite, and NaN stays NaN."""

    def __init__(
        self,
        crs: QgsCoordinateReferenceSystem,
        context: QgsProcessingContext,
        job: Job = SERIAL_JOB,
    ) -> None:
        self.crs, self._job = crs, job
        self._to_degrees = QgsCoordinateTransform(crs, wgs84(), context.transformContext())
        self._from_degrees = QgsCoordinateTransform(wgs84(), crs, context.transformContext())
        if not self._to_degrees.isValid():
            raise self._failure()

    def to_degrees(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self._apply(self._to_degrees, x, y)

    def from_degrees(self, longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
        return self._apply(self._from_degrees, longitude, latitude)

    def geometries_to_degrees(self, geometries: Objects) -> Objects:
        return shapely.transform(geometries, lambda xy: np.column_stack(self.to_degrees(*xy.T)))

    def geometries_from_degrees(self, geometries: Objects) -> Objects:
        return project_geometries(geometries, self.from_degrees)

    def _failure(self) -> InputError:
        message = tr(
            "Coordinates could not be transformed between {} and WGS 84. Check that this is the "
            "layer's real CRS, and that any datum grid which it needs is installed."
        )
        return InputError(message.format(self.crs.authid() or self.crs.description()))

    def _apply(
        self, transform: QgsCoordinateTransform, x: Floats, y: Floats
    ) -> tuple[Floats, Floats]:
        if transform.isShortCircuited():
            return x, y
        points = np.empty(len(x), "<c16")  # a point is then one value, which is quicker to pick
        points.real, points.imag = x, y
        finite = np.flatnonzero(np.isfinite(points))
        waiting = [finite[first : first + CHUNK] for first in range(0, len(finite), CHUNK)]
        failures = 0
        while waiting:
            self._job.check()
            rows = waiting.pop()
            line = QgsGeometry()
            line.fromWkb(struct.pack("<BII", 1, 2, len(rows)) + points[rows].tobytes())
            try:
                line.transform(transform)
                moved = np.frombuffer(bytes(line.asWkb()), "<c16", offset=9)
                points[rows] = np.where(np.isfinite(moved), moved, NOWHERE)
            except QgsCsException:
                if len(rows) > 1:
                    waiting.extend(np.array_split(rows, 2))
                    continue
                points[rows] = NOWHERE
                failures += 1
                if failures > MAX_FAILURES:
                    raise self._failure() from None
        return points.real, points.imag
