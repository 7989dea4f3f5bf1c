"""Refusing, before any work is done, outputs that would destroy data or cannot be written."""

from __future__ import annotations

import os
from pathlib import Path

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessing,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ...core.errors import InputError, OutputError
from ..framework.call import Call
from ..framework.resources import tr

#: A file, and the one table in it that is meant. No table means the whole file.
Place = tuple[Path, str]
GEOTIFF = (".tif", ".tiff")


def input_layer(call: Call, name: str) -> QgsVectorLayer | None:
    """The layer behind a source parameter, whatever selection or filter goes with it."""
    value = call.parameters.get(name)
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        text, _ = value.source.valueAsString(call.context.expressionContext())
        return QgsProcessingUtils.mapLayerFromString(text, call.context)
    return call.value("VectorLayer", name)


def file_of(layer: QgsVectorLayer) -> Place | None:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    if not parts.get("path"):
        return None
    table = parts.get("layerName") or ""
    if not table and layer.storageType() == "GPKG":  # opened by its file's name alone
        provider = layer.dataProvider()
        table = provider.subLayers()[parts.get("layerId") or 0].split(provider.sublayerSeparator())[
            1
        ]
    return Path(parts["path"]), table


def is_temporary(call: Call, name: str) -> bool:
    value = call.destination(name)
    return value == QgsProcessing.TEMPORARY_OUTPUT or value.startswith("memory:")


def output_driver(call: Call, name: str) -> str:
    """GDAL's name for the format of a layer's file, or nothing if it goes to no file."""
    place = output_file(call, name)
    return QgsVectorFileWriter.driverForExtension(place[0].suffix) if place else ""


def output_file(call: Call, name: str) -> Place | None:
    """Where an output goes, unless that is a temporary layer or a database server."""
    value = call.destination(name)
    if not value or is_temporary(call, name):
        return None
    provider, colon, rest = value.partition(":")
    if provider == "ogr" and colon:
        uri = QgsDataSourceUri(rest)
        return Path(uri.database() or rest), uri.table()
    is_uri = colon and provider in (*QgsProviderRegistry.instance().providerList(), "postgis")
    if is_uri or value.startswith("/vsi"):
        return None
    path = Path(value)
    if call.algorithm.parameterDefinition(name).type() == "sink":  # the file that QGIS will write
        driver = QgsVectorFileWriter.driverForExtension(path.suffix) if path.suffix else ""
        if not driver:
            path = Path(f"{value}.gpkg")
        elif driver == "ESRI Shapefile" and path.suffix.lower() in (".shp", ".dbf"):
            path = path.with_suffix(".shp")
    return path, ""


def check_destinations(call: Call) -> None:
    definitions = [d for d in call.algorithm.parameterDefinitions() if call.is_set(d.name())]
    taken = {}
    for definition in definitions:
        if definition.type() in ("source", "vector"):
            layer = input_layer(call, definition.name())
            if layer is not None and (place := file_of(layer)):
                taken[definition.name()] = place
    for definition in definitions:
        name = definition.name()
        if not (definition.isDestination() and (place := output_file(call, name))):
            continue
        for other, other_place in taken.items():
            if _overlap(place, other_place):
                message = tr("{} would overwrite {}: both are {}. Choose another file.")
                raise InputError(message.format(name, other, place[0]))
        if definition.type() == "rasterDestination" and place[0].suffix.lower() not in GEOTIFF:
            raise InputError(tr("{} is written as a GeoTIFF: end its name with .tif.").format(name))
        _check_writable(place[0], is_folder=definition.type() == "folderDestination")
        if definition.type() != "folderDestination":
            taken[name] = place


def _exists(path: Path) -> bool:
    """`Path.exists` raises for a name that is too long, or in a folder that is closed to us."""
    return os.path.exists(path)  # noqa: PTH110


def _overlap(first: Place, second: Place) -> bool:
    (path, table), (other_path, other_table) = first, second
    if _exists(path) and _exists(other_path):
        is_same = path.samefile(other_path)
    else:
        is_same = path.resolve() == other_path.resolve()
    return is_same and (not table or not other_table or table.lower() == other_table.lower())


def _check_writable(path: Path, is_folder: bool) -> None:
    existing = next(filter(_exists, (path, *path.absolute().parents)), None)
    if existing is None:
        problem, existing = tr("there is no drive or share {}"), Path(path.absolute().anchor)
    elif existing.is_dir() != (is_folder or existing != path):
        problem = tr("{} is a folder") if existing.is_dir() else tr("{} is not a folder")
    elif not os.access(existing, os.W_OK):
        problem = tr("there is no permission to write to {}")
    else:
        return
    raise OutputError(tr("Could not write {}: {}.").format(path, problem.format(existing)))
