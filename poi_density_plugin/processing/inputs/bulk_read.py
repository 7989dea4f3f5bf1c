"""Reading a large, plain point file in columns through GDAL, ten times faster than by feature.

It steps aside wherever QGIS might see other rows or values than the file holds: a selection,
unsaved edits, joined or computed fields, or a type that is not listed here.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, timezone
from operator import methodcaller
from typing import Any, Callable

import numpy as np
from osgeo import gdal, ogr
from qgis.core import QgsFields, QgsProcessingFeatureSourceDefinition, QgsProviderRegistry

from ...core.arrays import Floats, Integers
from ...core.job import Job
from ..framework.call import Call
from ..outputs.destinations import input_layer
from ..outputs.gdal_errors import gdal_errors, load_definition

#: Smaller layers are read by feature in a blink.
MIN_FEATURES = 5_000
#: Their text is always UTF-8. That of a Shapefile is read in bulk only if it is ASCII.
UTF8_DRIVERS = ("GPKG", "FlatGeobuf")
DRIVERS = (*UTF8_DRIVERS, "ESRI Shapefile")
NUMBERS = (ogr.OFTInteger, ogr.OFTInteger64, ogr.OFTReal)
#: Before GDAL 3.11, a column of times does not say which of them name a zone.
GIVES_TIMES_AS_TEXT = int(gdal.VersionInfo()) >= 3_11_00_00
TIME = re.compile(rb"[12]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3})?(Z|[+-]\d\d:[03]0)?")
#: Little-endian ISO WKB's codes for Point, PointZ, PointM and PointZM.
POINT_CODES = (1, 1001, 2001, 3001)

PointTable = tuple[Integers, Floats, Floats, dict[str, Any]]
Parser = Callable[[bytes], Any]


def read_in_bulk(call: Call, parameter: str, names: Sequence[str], job: Job) -> PointTable | None:
    """Feature ids, x, y and the named columns; or None if the layer must be read by feature."""
    layer = input_layer(call, parameter)
    if (
        isinstance(call.parameters[parameter], QgsProcessingFeatureSourceDefinition)
        or layer is None
        or layer.providerType() != "ogr"
        or layer.storageType() not in DRIVERS
        or layer.isEditable()
        or not _is_plain_filter(layer.subsetString())
        or layer.featureCount() < MIN_FEATURES
        or not hasattr(ogr.Layer, "GetArrowStreamAsNumPy")
    ):
        return None
    fields = layer.fields()
    origins = {fields.fieldOrigin(fields.indexOf(name)) for name in names}
    uri = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
    if origins - {QgsFields.FieldOrigin.OriginProvider} or any(
        value for key, value in uri.items() if key not in ("path", "layerName", "layerId", "subset")
    ):
        return None
    file = gdal.OpenEx(uri["path"], gdal.OF_VECTOR)
    table = file.GetLayer(uri.get("layerName") or uri.get("layerId") or 0)
    load_definition(table)
    kinds = (*NUMBERS, ogr.OFTString, *([ogr.OFTDateTime] if GIVES_TIMES_AS_TEXT else []))
    schema = {field.name: field for field in table.schema if field.name in names}
    if len(schema) < len(names) or any(
        f.type not in kinds or f.GetSubType() != ogr.OFSTNone or f.GetDomainName()
        for f in schema.values()
    ):
        return None
    encoding = "utf-8" if layer.storageType() in UTF8_DRIVERS else "ascii"
    parsers = {
        name: _moment if field.type == ogr.OFTDateTime else methodcaller("decode", encoding)
        for name, field in schema.items()
    }
    try:
        if layer.subsetString():  # which may read any field
            with gdal_errors() as check:
                table.SetAttributeFilter(layer.subsetString())
                check()
        else:
            table.SetIgnoredFields([f.name for f in table.schema if f.name not in names])
        return _read_batches(table, {n: parsers[n] for n in names}, layer.featureCount(), job)
    except (OSError, ValueError):  # QGIS has its own way with such a filter, text or time
        return None


def _is_plain_filter(subset: str) -> bool:
    """Whether QGIS hands a layer's filter to GDAL as it is: it has no query and no comment."""
    return not any(mark in subset.lower() for mark in ("select", "--", "/*"))


def _moment(text: bytes) -> datetime:
    """A time as QGIS reads it: in UTC if it names a zone, and else by the clock."""
    if not TIME.fullmatch(text):
        raise ValueError("not as GeoPackage stores a time")
    moment = datetime.fromisoformat(text.decode().replace("Z", "+00:00"))
    return moment.astimezone(timezone.utc) if moment.tzinfo else moment


def _read_batches(
    table: Any, parsers: dict[str, Parser], count: int, job: Job
) -> PointTable | None:
    ids, points, done = [], [], 0
    columns: dict[str, list[np.ndarray]] = {name: [] for name in parsers}
    for batch in table.GetArrowStreamAsNumPy(["DATETIME_AS_STRING=YES"]):
        job.report(min(done / count, 1))
        xy = _coordinates(batch[table.GetGeometryColumn() or "wkb_geometry"])
        if xy is None:
            return None
        points.append(xy)
        ids.append(np.array(batch[table.GetFIDColumn() or "OGC_FID"]))
        for name, parse in parsers.items():
            columns[name].append(_column(batch[name], parse))
        done += len(xy)
    if done != count:
        return None
    x, y = np.concatenate(points).T
    return np.concatenate(ids), x, y, {name: _joined(parts) for name, parts in columns.items()}


def _coordinates(geometries: np.ndarray) -> Floats | None:
    """x and y, NaN for a null geometry; None unless all the others are single points."""
    present = ~np.ma.getmaskarray(geometries)
    record = np.dtype([("order", "u1"), ("code", "<u4"), ("xy", "<f8", 2)])
    wkb = np.ma.getdata(geometries)[... if present.all() else present]
    # GDAL gives raw records where all have one length, and else objects.
    cells = wkb.view(f"S{wkb.itemsize}") if wkb.dtype.kind == "V" else wkb
    heads = cells.astype(f"S{record.itemsize}").view(record)
    code = heads["code"].copy()
    if not ((heads["order"] == 1) & np.any([code == each for each in POINT_CODES], axis=0)).all():
        return None
    if present.all():
        return heads["xy"].copy()
    xy = np.full((len(geometries), 2), np.nan)
    xy[present] = heads["xy"]
    return xy


def _column(values: np.ndarray, parse: Parser) -> np.ndarray:
    """A copy, since GDAL reuses its buffers: NULL is masked in numbers and None in text."""
    if values.dtype.kind in "if":
        return np.ma.array(values, f"{values.dtype.kind}8", copy=True)
    present = ~np.ma.getmaskarray(values)
    texts = np.ma.getdata(values)[present].tolist()
    parsed = {
        text: parse(text if isinstance(text, bytes) else text.encode()) for text in set(texts)
    }
    column = np.full(len(values), None)
    column[present] = np.fromiter(map(parsed.__getitem__, texts), object, len(texts))
    return column


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    column = np.ma.concatenate(parts)
    if not np.ma.is_masked(column):
        return column.data
    if column.dtype.kind == "f":
        return column.filled(np.nan)
    return np.array(column.tolist(), object)
