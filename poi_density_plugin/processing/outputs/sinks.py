"""Arrays as an output layer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import repeat
from typing import Any, Callable, Optional

import numpy as np
import shapely
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsGeometry,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDateTime, Qt

from ...core.arrays import Integers, Objects
from ...core.job import Job
from ...core.results.table import Columns, input_names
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
SHAPES = 2_000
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
    crs = crs or QgsCoordinateReferenceSystem()
    if geometries is None:
        shapes: Iterable[QgsGeometry] = repeat(QgsGeometry())
        wkb_type = QgsWkbTypes.parseType(kind)
    else:
        wkb_type, wkb = _project(call, geometries, kind, crs)
        shapes = map(_reader(wkb_type), wkb)
    theirs = copied.values if copied else repeat([])
    records = zip(shapes, ([*ours.item(), *more] for ours, more in zip(values, theirs)))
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

    def records() -> Iterator[Record]:
        read, ids = _reader(wkb_type), rows.feature_ids
        for place, feature, attributes in layer.copies(ids[chosen], len(ids)):
            attributes += values.item(place)
            yield feature.geometry() if wkb is None else read(wkb[place]), attributes

    ours = [*columns, *RESERVED, *geometry_columns(output_driver(call, name), wkb_type)]
    fields = _renamed(list(layer.fields), ours) + added
    write_output(call, name, Contents(fields, wkb_type, crs, records(), len(chosen)), style, job)


def _convert(columns: Columns) -> tuple[list[QgsField], Objects]:
    """The fields, and a record for each row, whose `item` is its values as QGIS takes them."""
    fields, arrays = [], []
    for name, column in columns.items():
        if isinstance(column, DateTimes):
            fields.append(make_field(name, "datetime"))
            arrays.append(np.fromiter((m and _clock_time(m) for m in column), object))
            continue
        column = np.ma.asarray(column)
        kind = _KINDS.get(column.dtype.kind, "text")
        fields.append(make_field(name, kind))
        if kind == "datetime":
            stamps = np.ma.masked_where(np.isnat(column), column.astype("M8[ms]").astype(np.int64))
            arrays.append(np.fromiter(map(lru_cache(1)(_date_time), stamps.tolist()), object))
            continue
        if kind == "real":
            column = np.ma.masked_where(~np.isfinite(column), column)
        has_nulls = np.ma.is_masked(column)
        arrays.append(np.fromiter(column.tolist(), object) if has_nulls else np.ma.getdata(column))
    return fields, np.asarray(np.rec.fromarrays(arrays))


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
    lost, is_multi = 0, False
    for part in np.array_split(shapes, len(shapes) // SHAPES + 1):
        call.job.check()
        moved = transform.geometries_from_degrees(part)
        present = ~(shapely.is_missing(moved) | shapely.is_empty(moved))
        is_finite = np.isfinite(shapely.bounds(moved)).all(axis=1)
        lost += int((present & ~is_finite).sum())
        moved[~(present & is_finite)] = None
        counts = shapely.get_num_geometries(moved)
        is_multi |= bool((counts > 1).any())  # as a line cut at 180°
        is_wrapped = (counts == 1) & (shapely.get_type_id(moved) >= shapely.GeometryType.MULTIPOINT)
        if not kind.startswith("Multi"):
            moved[is_wrapped] = shapely.get_geometry(moved[is_wrapped], 0)
        part[:] = shapely.to_wkb(moved, output_dimension=2)
    if lost:
        message = tr("{} geometries lie outside what the layer's CRS can hold, and are left empty.")
        call.job.warn(message.format(lost))
    wkb_type = QgsWkbTypes.parseType(kind)
    return QgsWkbTypes.multiType(wkb_type) if is_multi else wkb_type, shapes


def _reader(wkb_type: Any) -> Callable[[bytes | None], QgsGeometry]:
    """WKB as a geometry of this type, which lasts until the next is read."""
    geometry, nothing, is_multi = QgsGeometry(), QgsGeometry(), QgsWkbTypes.isMultiType(wkb_type)

    def read(wkb: bytes | None) -> QgsGeometry:
        if wkb is None:
            return nothing
        geometry.fromWkb(wkb)
        if is_multi:
            geometry.convertToMultiType()
        return geometry

    return read
