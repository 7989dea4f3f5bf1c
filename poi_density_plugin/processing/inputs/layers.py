"""An input layer as arrays."""

from __future__ import annotations

import json
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain
from typing import Any, Callable

import numpy as np
import shapely
from qgis.core import (
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsProcessingFeatureSource,
    QgsRectangle,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt

from ...core.arrays import Floats, Integers, Objects
from ...core.errors import InputError
from ...core.job import SERIAL_JOB, Job
from ...core.reading.dates import UTC_EPOCH
from ..compat import is_nested, is_null
from ..framework.call import Call
from ..framework.resources import tr
from .bulk_read import read_in_bulk
from .observation_parameters import first_field
from .transform import Transform

#: Features between looks at the cancel button.
STEP = 4096
#: The types of attribute that are the same to QGIS and to Python.
PLAIN = frozenset((int, float, str, bool, type(None)))


@dataclass(frozen=True)
class Rows:
    """Rows of a layer: one per feature, except that each point of a multipoint is a row."""

    layer: Layer
    feature_ids: Integers
    #: By field name. Real fields are float64 with NaN for NULL, and integer fields without NULLs
    #: int64. All others hold Python objects, with None for NULL.
    columns: dict[str, Any]


class Layer:
    """A source parameter, with its selection, filter and unsaved edits."""

    def __init__(self, call: Call, parameter: str = "INPUT") -> None:
        self._call, self._parameter = call, parameter
        self.source = call.value("Source", parameter)
        if self.source is None:
            raise InputError(call.algorithm.invalidSourceError(call.parameters, parameter))
        self.crs = self.source.sourceCrs()
        self.fields = self.source.fields()
        self.has_geometry = self.source.wkbType() != QgsWkbTypes.Type.NoGeometry

    def field(self, parameter: str) -> str | None:
        """The name of the field that a parameter chose, as the layer spells it."""
        name = self._call.text(parameter)
        if not name:
            return None
        if (index := self.fields.lookupField(name)) < 0:
            message = tr("{}: the layer has no field {!r}. Its fields are: {}.")
            raise InputError(message.format(parameter, name, ", ".join(self.fields.names())))
        return self.fields.at(index).name()

    def field_named(self, *names: str) -> str | None:
        """The first of these fields that the layer has, in any case."""
        return first_field(self.fields, names)

    def transform(self) -> Transform:
        if not self.has_geometry:
            message = tr(
                "{} has no geometry. To use a table, first run 'Create points layer from table'."
            )
            raise InputError(message.format(self._parameter))
        if not self.crs.isValid():
            message = tr("{} has no CRS, so its coordinates could be anywhere. Assign it one.")
            raise InputError(message.format(self._parameter))
        return Transform(self.crs, self._call.context, self._call.job)

    def features(self, request: QgsFeatureRequest, job: Job) -> Iterator[QgsFeature]:
        """Invalid geometries included: whoever reads them decides what they mean."""
        count = max(self.source.featureCount(), 1)
        unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
        features = self.source.getFeatures(request, unchecked)
        # One that is left open keeps one of the layer's four connections, and the fifth read hangs.
        self._call.cleanup.callback(features.close)
        for done, feature in enumerate(features):
            if not done % STEP:
                job.report(min(done / count, 1))
            yield feature

    def copies(self, ids: Integers, total: int) -> Iterator[tuple[int, QgsFeature, list[Any]]]:
        """Each place in `ids` with its feature, out of `total`, in the layer's order.

        The attributes are such as any format holds: JSON becomes text.
        """
        order = np.argsort(ids, kind="stable")
        # These hand out Python's integers quickly, in a tenth of the memory of a dictionary.
        places, ordered = order.data, ids[order].data
        request, count, at = QgsFeatureRequest(), len(ids), 0
        if count < total / 20:
            request.setFilterFids(np.unique(ids).tolist())
        nested = [index for index, field in enumerate(self.fields) if is_nested(field)]
        for feature in self.features(request, SERIAL_JOB) if count else ():
            own = feature.id()
            if at == count or ordered[at] != own:
                at = bisect_left(ordered, own)
            while at < count and ordered[at] == own:
                attributes = feature.attributes()
                for index in nested:
                    value = attributes[index]
                    text = json.dumps(value, default=str, ensure_ascii=False)
                    attributes[index] = None if is_null(value) else text
                yield places[at], feature, attributes
                at += 1

    def read_points(self, names: Sequence[str], job: Job) -> tuple[Rows, Floats, Floats]:
        """The named fields, and x and y in the layer's CRS: NaN where there is no geometry."""
        names = list(dict.fromkeys(names))
        if bulk := read_in_bulk(self._call, self._parameter, names, job):
            ids, x, y, columns = bulk
            return Rows(self, ids, columns), x, y
        coordinates = array("d")

        def keep(geometry: QgsGeometry) -> int:
            try:
                point = geometry.constGet()
                coordinates.extend((point.x(), point.y()))
            except AttributeError:  # null, or not a single point
                points = self._points(geometry)
                coordinates.extend(chain(*points))
                return len(points)
            return 1

        rows = self._read(names, job, keep)
        x, y = np.array(coordinates).reshape(-1, 2).T
        return rows, x, y

    def read_geometries(
        self, names: Sequence[str], job: Job, box: QgsRectangle | None = None
    ) -> tuple[Rows, Objects]:
        """The named fields, and flat shapely geometries in degrees: None where there is none.

        With a `box` in the layer's CRS, only the features that reach into it are read.
        """
        geometries: list[bytes | None] = []

        def keep(geometry: QgsGeometry) -> int:
            geometries.append(_flat_wkb(geometry))
            return 1

        rows = self._read(list(dict.fromkeys(names)), job, keep, box)
        shapes = shapely.from_wkb(np.array(geometries, object), on_invalid="ignore")
        return rows, self.transform().geometries_to_degrees(shapes) if self.has_geometry else shapes

    def _read(
        self,
        names: list[str],
        job: Job,
        keep: Callable[[QgsGeometry], int],
        box: QgsRectangle | None = None,
    ) -> Rows:
        """`keep` is handed each geometry, and says how many rows it makes."""
        indices = [self.fields.indexOf(name) for name in names]
        ids, counts, values = array("q"), array("q"), []
        request = QgsFeatureRequest().setSubsetOfAttributes(indices)
        for feature in self.features(request if box is None else request.setFilterRect(box), job):
            ids.append(feature.id())
            counts.append(keep(feature.geometry()))
            for index in indices:
                value = feature[index]
                values.append(value if type(value) in PLAIN else _plain(value))
        rows = np.repeat(np.arange(len(ids)), np.array(counts, np.intp))
        columns = {name: _column(values[i :: len(names)])[rows] for i, name in enumerate(names)}
        return Rows(self, np.array(ids, np.int64)[rows], columns)

    def _points(self, geometry: QgsGeometry) -> list[tuple[float, float]]:
        if geometry.isEmpty():
            return [(np.nan, np.nan)]
        if geometry.type() != QgsWkbTypes.GeometryType.PointGeometry:
            kind = QgsWkbTypes.displayString(geometry.wkbType())
            message = tr("{} must hold points, but it holds a {}.")
            raise InputError(message.format(self._parameter, kind)) from None
        return [(point.x(), point.y()) for point in geometry.vertices()]


def _flat_wkb(geometry: QgsGeometry) -> bytes | None:
    if geometry.isEmpty():
        return None
    geometry.convertToStraightSegment()
    geometry.get().dropZValue()
    geometry.get().dropMValue()
    return bytes(geometry.asWkb())


def _column(values: list[Any]) -> np.ndarray:
    kinds = set(map(type, values))
    if kinds == {int}:
        return np.array(values)
    if float in kinds and kinds <= {float, int, type(None)}:
        return np.array(values, float)
    return np.fromiter(values, object, len(values))


def _plain(value: Any) -> Any:
    """An attribute without Qt in it."""
    if isinstance(value, QDateTime) and value.isValid():
        if value.timeSpec() == Qt.TimeSpec.LocalTime:  # no zone was stored: keep the clock time
            return value.toPyDateTime()
        return UTC_EPOCH + timedelta(0, 0, 0, value.toMSecsSinceEpoch())
    if isinstance(value, QDate) and value.isValid():
        return value.toPyDate()
    return None if is_null(value) or isinstance(value, (QDate, QDateTime)) else value
