"""Data to try the plugin on: a styled layer, and Locate's dialog filled in for it."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsMarkerSymbol,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QCoreApplication

from ..processing.framework.resources import RESOURCES, tr
from ..processing.styles.bearings import bearings_style
from ..processing.styles.photos import arrow
from ..processing.styles.symbols import INK

SAMPLE = RESOURCES / "sample"
#: How the sample's field sheet is read, as in the manual's tutorial.
SHEET = {
    "INPUT": str(SAMPLE / "made_up_sheet.csv"),
    "AZIMUTH_FIELDS": ["bearing1", "bearing2", "bearing3"],
    "NO_DATA": "999",
    "NORTH": "grid",
    "CRS": "EPSG:32632",
    "STATIONS": str(SAMPLE / "made_up_stations.csv"),
    "STATION_FIELDS": ["station1", "station2", "station3"],
    "DATE_FIELD": "date",
    "TIME_FIELD": "time",
    "INDIVIDUAL_FIELD": "animal",
    "DATE_ORDER": "dmy",
    "OUTPUT": "TEMPORARY_OUTPUT",
}
#: A dialog stops working unless Python keeps a reference to it.
_DIALOGS: list[Any] = []


def load_photos(iface: Any) -> None:
    outline = QgsFillSymbol.createSimple({"color": "#d9d9d9", "outline_color": "#999999"})
    buildings = _add_sample("simulated_buildings", tr("True buildings (simulated)"), outline)
    photos = _add_sample("simulated_photos", tr("Example photos (simulated)"), arrow())
    _zoom(iface, buildings, "EPSG:32633", 2)
    _open_locate(iface, photos, {"GROUP_FIELD": "subject"}, ["SIGHTLINES"])


def load_bearings(iface: Any) -> None:
    import processing

    try:
        bearings = processing.run("poidensity:preparebearings", dict(SHEET))["OUTPUT"]
    except QgsProcessingException as error:  # such as a missing package
        iface.messageBar().pushCritical("POI Density", str(error))
        return
    mark = QgsMarkerSymbol.createSimple({"name": "triangle", "color": INK, "size": "3"})
    beacons = _add_sample("made_up_beacons", tr("Test beacons (made up)"), mark)
    bearings_style(bearings)
    _add(bearings, tr("Example bearings (made up)"))
    values = {"GROUP_FIELD": "group", "KNOWN": beacons.id(), "DENSITY": None, "FOOTPRINTS": None}
    _zoom(iface, bearings, "EPSG:32632", 1.3)
    _open_locate(iface, bearings, values, ["SIGHTLINES", "UNCERTAINTY", "RANGES"])


def _add_sample(stem: str, title: str, symbol: Any) -> QgsVectorLayer:
    """A copy in memory, so that edits leave the plugin's file alone."""
    layer = QgsVectorLayer(str(SAMPLE / f"{stem}.geojson")).materialize(QgsFeatureRequest())
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    return _add(layer, title)


def _add(layer: QgsVectorLayer, title: str) -> QgsVectorLayer:
    layer.setName(title)
    return QgsProject.instance().addMapLayer(layer)


def _zoom(iface: Any, layer: QgsVectorLayer, crs: str, margin: float) -> None:
    """A project that holds only the example gets `crs`, in which its arrows point true."""
    project, canvas = QgsProject.instance(), iface.mapCanvas()
    QCoreApplication.processEvents()  # QGIS gives a new project its first layer's CRS and extent
    if project.count() == 2:
        project.setCrs(QgsCoordinateReferenceSystem(crs))
    extent = canvas.mapSettings().layerExtentToOutputExtent(layer, layer.extent())
    canvas.setExtent(extent.scaled(margin))
    canvas.refresh()


def _open_locate(
    iface: Any, layer: QgsVectorLayer, values: dict[str, Any], outputs: list[str]
) -> None:
    import processing

    project = QgsProject.instance()
    iface.setActiveLayer(layer)
    wanted = {
        name: QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project) for name in outputs
    }
    dialog = processing.createAlgorithmDialog(
        "poidensity:locate",
        {"INPUT": layer.id(), "AZIMUTH_FIELD": "azimuth", "USER_FIELD": "user", **values, **wanted},
    )
    _DIALOGS.append(dialog)
    dialog.show()
