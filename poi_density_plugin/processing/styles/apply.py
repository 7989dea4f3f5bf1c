"""Getting a style onto an output, both as QGIS loads it and in the file for later."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ..call import Call
from ..compat import set_layer_order, store_style_in_database
from ..destinations import output_file

Style = Callable[[Any], None]

#: From the bottom of the layer tree up. Outputs not named here go on top.
LAYER_ORDER = ("DENSITY", "UNCERTAINTY", "SIGHTLINES", "FOOTPRINTS", "MEMBERS", "VIEWPOINTS")


class _Styler(QgsProcessingLayerPostProcessorInterface):
    #: A post-processor does nothing unless Python keeps a reference to it.
    waiting: set[_Styler] = set()  # noqa: RUF012

    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style = style
        self.waiting.add(self)

    def postProcessLayer(
        self, layer: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self._style(layer)
        layer.triggerRepaint()


def style_output(call: Call, name: str, style: Style | None) -> None:
    """Style the finished output `name`."""
    if style is None:
        return
    destination = call.results[name]
    if call.context.willLoadLayerOnCompletion(destination):
        details = call.context.layerToLoadOnCompletionDetails(destination)
        details.setPostProcessor(_Styler(style))
        set_layer_order(details, (*LAYER_ORDER, name).index(name))
    place = output_file(call, name)
    if place is None:
        return
    if call.algorithm.parameterDefinition(name).type() == "rasterDestination":
        store_raster_style(Path(destination), style)
        return
    layer = QgsVectorLayer(destination, name, "ogr")
    if layer.isSpatial():
        style(layer)
        if layer.storageType() == "GPKG":
            store_style_in_database(layer)
        else:
            layer.saveNamedStyle(str(place[0].with_suffix(".qml")))


def store_raster_style(path: Path, style: Style) -> None:
    """Write the ``.qml`` file that QGIS looks for beside a raster."""
    layer = QgsRasterLayer(str(path), path.stem, "gdal", QgsRasterLayer.LayerOptions(False))
    style(layer)
    layer.saveNamedStyle(str(path.with_suffix(".qml")))
