"""Arrays as an output layer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, Optional

import numpy as np
import shapely
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsGeometry,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDateTime, Qt

from ...core.arrays import Integers
from ...core.job import Job
from ...core.results.table import Columns, input_names
from ...core.results.table import texts as texts
from ..compat import is_nested, make_field
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.group_fields import GroupFields
from ..inputs.layers import Rows
from ..inputs.transform import Transform
from ..styles.apply import Style
from .contents import Contents, Record, geometry_columns
from .destinations import output_driver
from .vectors import write_output

#: Names that GeoPackage keeps for itself.
RESERVED = ("fid", "geom")
#: Geometries converted between looks at the cancel button.
SHAPES = 20_000
_KINDS = {"f": "real", "i": "integer", "u": "integer", "b": "boolean", "M": "datetime"}


class DateTimes(list[Optional[datetime]]):
    """A column of datetimes that keep their clock time, and their zone if they have one."""


def write_layer(
    call: Call,
    name: str,
    columns: Columns,
    geometries: Sequence[Any] | np.ndarray | None = None,
    kind: str = "NoGeometry",
    crs: QgsCoordinateReferenceSystem | None = None,
    *,
    copied: GroupFields | None = None,
    style: Style | None = None,
    job: Job,
) -> None:
    """Write the output `name`, if it is wanted.

    `geometries` are shapely's or None, in degrees, and are written in `crs`. `kind` is Point,
    LineString or MultiPolygon. The input's fields in `copied` come last, named as in `copy_rows`.
    """
    if not call.is_set(name):
        return
    fields, values = _convert(columns)
    if copied:
        fields += _renamed(copied.fields, [*columns, *RESERVED, "wkt_geom"])
        values = [(*ours, *theirs) for ours, theirs in zip(values, copied.values)]
    crs = crs or QgsCoordinateReferenceSystem()
    if geometries is None:
        shapes: Iterable[QgsGeometry] = (QgsGeometry() for _ in values)
        wkb_type = QgsWkbTypes.parseType(kind)
    else:
        wkb_type, wkb = _project(call, geometries, kind, crs)
        shapes = (_geometry(data, wkb_type) for data in wkb)
    records = zip(shapes, map(list, values))
    write_output(call, name, Contents(fields, wkb_type, crs, records, len(values)), style, job)


def copy_rows(
    call: Call,
    name: str,
    rows: Rows,
    chosen: Integers,
    columns: Columns,
    geometries: Sequence[Any] | np.ndarray | None = None,
    kind: str = "",
    *,
    crs: QgsCoordinateReferenceSystem | None = None,
    style: Style | None = None,
    job: Job,
) -> None:
    """Write the `chosen` input rows with `columns` added, if the output `name` is wanted.

    They keep their geometry unless given new ones as in `write_layer`. An input field named like
    one of ours gets the prefix ``input_``.
    """
    if not call.is_set(name):
        return
    layer = rows.layer
    crs = crs or layer.crs
    added, values = _convert(columns)
    wkb_type, wkb = layer.source.wkbType(), None
    if geometries is not None:
        wkb_type, wkb = _project(call, geometries, kind, crs)
    places: dict[int, list[int]] = {}
    for place, feature_id in enumerate(rows.feature_ids[chosen].tolist()):
        places.setdefault(feature_id, []).append(place)

    def records() -> Iterator[Record]:
        for feature, attributes in layer.copies(places, len(rows.feature_ids)):
            for place in places[feature.id()]:
                shape = feature.geometry() if wkb is None else _geometry(wkb[place], wkb_type)
                yield shape, [*attributes, *values[place]]

    ours = [*columns, *RESERVED, *geometry_columns(output_driver(call, name), wkb_type)]
    fields = _renamed(list(layer.fields), ours) + added
    write_output(call, name, Contents(fields, wkb_type, crs, records(), len(chosen)), style, job)


def _convert(columns: Columns) -> tuple[list[QgsField], list[tuple[Any, ...]]]:
    fields, lists = [], []
    for name, column in columns.items():
        if isinstance(column, DateTimes):
            fields.append(make_field(name, "datetime"))
            lists.append([_clock_time(moment) if moment else None for moment in column])
            continue
        column = np.ma.asarray(column)
        kind = _KINDS.get(column.dtype.kind, "text")
        fields.append(make_field(name, kind))
        if kind == "datetime":
            stamps = np.ma.masked_where(np.isnat(column), column.astype("M8[ms]").astype(np.int64))
            lists.append([_date_time(stamp) for stamp in stamps.tolist()])
        else:
            lists.append(
                (
                    np.ma.masked_where(~np.isfinite(column), column) if kind == "real" else column
                ).tolist()
            )
    return fields, list(zip(*lists))


def _date_time(milliseconds: int | None) -> QDateTime | None:
    if milliseconds is None:
        return None
    return QDateTime.fromMSecsSinceEpoch(milliseconds, Qt.TimeSpec.UTC)


def _clock_time(moment: datetime) -> QDateTime:
    offset = moment.utcoffset()
    if offset is None:
        return QDateTime(moment)
    zone = Qt.TimeSpec.OffsetFromUTC
    return QDateTime(moment.date(), moment.time(), zone, int(offset.total_seconds()))


def _renamed(fields: list[QgsField], ours: list[str]) -> list[QgsField]:
    copies = []
    for field, name in zip(fields, input_names([field.name() for field in fields], ours)):
        copy = QgsField(
            name, field.type(), "", field.length(), field.precision(), "", field.subType()
        )
        copy = make_field(name, "text") if is_nested(field) else copy  # few formats hold JSON
        copies.append(copy)  # without the constraints: a key may repeat here
    return copies


def _project(
    call: Call, geometries: Any, kind: str, crs: QgsCoordinateReferenceSystem
) -> tuple[Any, np.ndarray]:
    """The layer's geometry type, and each geometry as WKB in `crs`."""
    shapes = np.fromiter(geometries, object, len(geometries))
    transform = Transform(crs, call.context, call.job)
    for part in np.array_split(shapes, len(shapes) // SHAPES + 1):
        call.job.check()
        part[:] = transform.geometries_from_degrees(part)
    present = ~(shapely.is_missing(shapes) | shapely.is_empty(shapes))
    lost = present & ~np.isfinite(shapely.bounds(shapes)).all(axis=1)
    if lost.any():
        message = tr("{} geometries lie outside what the layer's CRS can hold, and are left empty.")
        call.job.warn(message.format(lost.sum()))
    shapes[lost | ~present] = None
    wkb_type = QgsWkbTypes.parseType(kind)
    if (shapely.get_num_geometries(shapes) > 1).any():  # such as a line cut at 180°
        wkb_type = QgsWkbTypes.multiType(wkb_type)
    for part in np.array_split(shapes, len(shapes) // SHAPES + 1):
        call.job.check()
        part[:] = shapely.to_wkb(part, output_dimension=2)
    return wkb_type, shapes


def _geometry(wkb: bytes | None, wkb_type: Any) -> QgsGeometry:
    geometry = QgsGeometry()
    if wkb is not None:
        geometry.fromWkb(wkb)
        if QgsWkbTypes.isMultiType(wkb_type):
            geometry.convertToMultiType()
        elif geometry.isMultipart():
            geometry.convertToSingleType()
    return geometry
