"""Getting a style onto an output, both as QGIS loads it and in the file for later."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any, Callable

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ...core.errors import OutputError
from ..compat import set_layer_order, store_style_in_database
from ..framework.call import Call
from ..framework.resources import tr
from ..outputs.destinations import file_of, output_file
from .sidecar import store_style

Style = Callable[[Any], None]

#: From the bottom of the layer tree up. Outputs not named here go on top.
LAYER_ORDER = (
    "DENSITY",
    "RANGES",
    "UNCERTAINTY",
    "SIGHTLINES",
    "FOOTPRINTS",
    "MEMBERS",
    "VIEWPOINTS",
)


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
        layer.reload()  # the project may hold it from an earlier run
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
    if output_file(call, name):
        is_raster = call.algorithm.parameterDefinition(name).type() == "rasterDestination"
        store = store_raster_style if is_raster else _store_vector_style
        # Last of all, when it is known which files share a name.
        call.drafts.when_whole(partial(store, call, destination, style))


def store_raster_style(call: Call, path: str | Path, style: Style) -> None:
    layer = QgsRasterLayer(str(path), "", "gdal", QgsRasterLayer.LayerOptions(False))
    style(layer)
    _store_beside(call, layer, Path(path))


def _store_vector_style(call: Call, source: str, style: Style) -> None:
    layer = QgsVectorLayer(source, "", "ogr", QgsVectorLayer.LayerOptions(False))
    if layer.isSpatial() and (place := file_of(layer)):
        style(layer)
        if layer.storageType() == "GPKG":
            store_style_in_database(layer)
        else:
            _store_beside(call, layer, place[0])


def _store_beside(call: Call, layer: Any, path: Path) -> None:
    try:
        store_style(layer, path)
    except OutputError as error:
        call.job.warn(tr("No style is saved for {}. {}").format(path.name, error))
