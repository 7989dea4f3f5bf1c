"""Reading a large, plain point file in columns through GDAL, ten times faster than by feature.

It steps aside wherever QGIS might see other rows or values than the file holds: a selection, a
filter, unsaved edits, joined or computed fields, or a type that is not listed here.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from osgeo import gdal, ogr
from qgis.core import QgsFields, QgsProcessingFeatureSourceDefinition, QgsProviderRegistry

from ...core.arrays import Floats, Integers
from ...core.job import Job
from ..framework.call import Call
from ..outputs.destinations import input_layer
from ..outputs.gdal_errors import load_definition

#: Smaller layers are read by feature in a blink.
MIN_FEATURES = 5_000
#: Their text is always UTF-8. Others are read in bulk only for numbers.
UTF8_DRIVERS = ("GPKG", "FlatGeobuf")
DRIVERS = (*UTF8_DRIVERS, "ESRI Shapefile")
NUMBERS = (ogr.OFTInteger, ogr.OFTInteger64, ogr.OFTReal)
#: Little-endian ISO WKB's codes for Point, PointZ, PointM and PointZM.
POINT_CODES = (1, 1001, 2001, 3001)

Columns = tuple[Integers, Floats, Floats, dict[str, Any]]


def read_in_bulk(call: Call, parameter: str, names: Sequence[str], job: Job) -> Columns | None:
    """Feature ids, x, y and the named columns; or None if the layer must be read by feature."""
    layer = input_layer(call, parameter)
    if (
        isinstance(call.parameters[parameter], QgsProcessingFeatureSourceDefinition)
        or layer is None
        or layer.providerType() != "ogr"
        or layer.storageType() not in DRIVERS
        or layer.isEditable()
        or layer.subsetString()
        or layer.featureCount() < MIN_FEATURES
        or not hasattr(ogr.Layer, "GetArrowStreamAsNumPy")
    ):
        return None
    fields = layer.fields()
    origins = {fields.fieldOrigin(fields.indexOf(name)) for name in names}
    uri = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
    if origins - {QgsFields.FieldOrigin.OriginProvider} or any(
        value for key, value in uri.items() if key not in ("path", "layerName", "layerId")
    ):
        return None
    file = gdal.OpenEx(uri["path"], gdal.OF_VECTOR)
    table = file.GetLayer(uri.get("layerName") or uri.get("layerId") or 0)
    load_definition(table)
    kinds = (*NUMBERS, ogr.OFTString) if layer.storageType() in UTF8_DRIVERS else NUMBERS
    plain = {f.name for f in table.schema if f.type in kinds and f.GetSubType() == ogr.OFSTNone}
    if not plain.issuperset(names) or any(
        f.GetDomainName() for f in table.schema if f.name in names
    ):
        return None
    table.SetIgnoredFields([field.name for field in table.schema if field.name not in names])
    return _read_batches(table, names, layer.featureCount(), job)


def _read_batches(table: Any, names: Sequence[str], count: int, job: Job) -> Columns | None:
    ids, points, done = [], [], 0
    columns: dict[str, list[np.ndarray]] = {name: [] for name in names}
    for batch in table.GetArrowStreamAsNumPy():
        job.report(done / count)
        xy = _coordinates(batch[table.GetGeometryColumn() or "wkb_geometry"])
        if xy is None:
            return None
        points.append(xy)
        ids.append(np.array(batch[table.GetFIDColumn() or "OGC_FID"]))
        for name in names:
            columns[name].append(_column(batch[name]))
        done += len(xy)
    if done != count:
        return None
    x, y = np.concatenate(points).T
    return np.concatenate(ids), x, y, {name: _joined(parts) for name, parts in columns.items()}


def _coordinates(geometries: np.ndarray) -> Floats | None:
    """x and y, NaN for a null geometry; None unless all the others are single points."""
    present = ~np.ma.getmaskarray(geometries)
    record = np.dtype([("order", "u1"), ("code", "<u4"), ("xy", "<f8", 2)])
    # GDAL gives raw records where all have one length, and else objects: both list as bytes.
    wkb = np.ma.getdata(geometries)[present].tolist()
    heads = np.array(wkb, f"S{record.itemsize}").view(record)
    if not ((heads["order"] == 1) & np.isin(heads["code"], POINT_CODES)).all():
        return None
    xy = np.full((len(geometries), 2), np.nan)
    xy[present] = heads["xy"]
    return xy


def _column(values: np.ndarray) -> np.ndarray:
    """A copy, since GDAL reuses its buffers: NULL is masked in numbers and None in text."""
    if values.dtype.kind in "if":
        return np.ma.array(values, f"{values.dtype.kind}8", copy=True)
    texts = np.ma.getdata(values).tolist()
    decoded = {t: t.decode(errors="replace") if isinstance(t, bytes) else t for t in set(texts)}
    column = np.array([decoded[text] for text in texts], object)
    column[np.ma.getmaskarray(values)] = None
    return column


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    column = np.ma.concatenate(parts)
    if not np.ma.is_masked(column):
        return column.data
    if column.dtype.kind == "f":
        return column.filled(np.nan)
    return np.array(column.tolist(), object)
