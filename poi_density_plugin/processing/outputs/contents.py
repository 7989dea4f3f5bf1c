"""What an output layer holds, and what formats that are not made for GIS hold instead."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsField,
    QgsGeometry,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt

from ...core.errors import InputError
from ...core.spreadsheets import FORMULAS, as_text
from ..compat import is_null, make_field
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.transform import wgs84

Record = tuple[QgsGeometry, list[Any]]

#: Formats without geometry.
SHEETS = ("CSV", "XLSX", "ODS")
_Shape = QgsWkbTypes.GeometryType


class Contents(NamedTuple):
    fields: list[QgsField]
    wkb_type: Any
    crs: QgsCoordinateReferenceSystem
    records: Iterable[Record]
    size: int


def geometry_columns(driver: str, wkb_type: Any) -> list[str]:
    """The fields that stand in for the geometry. An outline is too long for a workbook's cell."""
    shape = QgsWkbTypes.geometryType(wkb_type)
    if driver in SHEETS and shape == _Shape.PointGeometry:
        return ["x", "y"]
    return ["wkt_geom"] if driver == "CSV" and shape != _Shape.NullGeometry else []


def fitted(call: Call, name: str, contents: Contents, driver: str) -> Contents:
    """The output `name` as the format of GDAL's `driver` can hold it."""
    if driver in SHEETS:
        return _as_sheet(contents, driver)
    return _as_gpx(call, name, contents) if driver == "GPX" else contents


def _as_sheet(contents: Contents, driver: str) -> Contents:
    formula = FORMULAS.get(driver)
    fields = [QgsField(field) for field in contents.fields]
    added = geometry_columns(driver, contents.wkb_type)
    if set(added) <= {field.name() for field in fields}:
        added = []
    is_point = len(added) == 2
    if formula:
        for field in fields:
            field.setName(as_text(field.name(), formula))

    def records() -> Iterator[Record]:
        nothing = QgsGeometry()
        for geometry, values in contents.records:
            if formula:
                values = [as_text(v, formula) if isinstance(v, str) else v for v in values]
            if not added or geometry.isEmpty():
                place: list[Any] = [None] * len(added)
            elif is_point:
                point = (geometry.centroid() if geometry.isMultipart() else geometry).vertexAt(0)
                place = [point.x(), point.y()]
            else:
                place = [geometry.asWkt(8 if contents.crs.isGeographic() else 3)]
            yield nothing, [*values, *place]

    fields += [make_field(name, "real" if is_point else "text") for name in added]
    bare = QgsWkbTypes.Type.NoGeometry
    return Contents(fields, bare, QgsCoordinateReferenceSystem(), records(), contents.size)


def _as_gpx(call: Call, name: str, contents: Contents) -> Contents:
    """Waypoints, or tracks of lines and outlines, with the two texts that a GPS receiver shows."""
    shape = QgsWkbTypes.geometryType(contents.wkb_type)
    if shape == _Shape.NullGeometry:
        raise InputError(tr("{} is a table, which GPX cannot hold. Try .csv.").format(name))
    is_point, names = shape == _Shape.PointGeometry, [field.name() for field in contents.fields]
    transform = QgsCoordinateTransform(contents.crs, wgs84(), call.context.transformContext())

    def records() -> Iterator[Record]:
        unplaced = 0
        for number, (geometry, values) in enumerate(contents.records, 1):
            parts = _gpx_parts(geometry, transform)
            unplaced += not parts
            known = {n: _shown(value) for n, value in zip(names, values) if not is_null(value)}
            title = known.get("name") or known.get("group") or str(number)
            for part in parts:
                yield part, [title, "; ".join(f"{n}: {text}" for n, text in known.items())]
        if unplaced:
            message = tr("{}: GPX cannot hold rows without a position. Left out: {}.")
            call.job.warn(message.format(name, unplaced))

    fields = [make_field("name", "text"), make_field("desc", "text")]
    wkb_type = QgsWkbTypes.Type.Point if is_point else QgsWkbTypes.Type.MultiLineString
    return Contents(fields, wkb_type, wgs84(), records(), contents.size)


def _gpx_parts(geometry: QgsGeometry, transform: QgsCoordinateTransform) -> list[QgsGeometry]:
    if geometry.isEmpty():
        return []
    geometry = QgsGeometry(geometry)
    try:
        geometry.transform(transform)
    except QgsCsException:
        return []
    if geometry.type() == _Shape.PointGeometry:
        return geometry.asGeometryCollection()
    return geometry.coerceToType(QgsWkbTypes.Type.MultiLineString)


def _shown(value: Any) -> str:
    if isinstance(value, (QDate, QDateTime)):
        return value.toString(Qt.DateFormat.ISODate)
    return str(round(value, 6) if isinstance(value, float) else value)
