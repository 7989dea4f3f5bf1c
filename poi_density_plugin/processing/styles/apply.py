"""Getting a style onto an output, both as QGIS loads it and in the file for later."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Callable

from qgis.core import (
    QgsMapLayerLegendUtils,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QTimer

from ...core.errors import OutputError
from ...core.job import Job
from ..compat import set_layer_order, store_style_in_database
from ..framework.call import Call, FeedbackProgress
from ..framework.resources import tr
from ..outputs.destinations import file_of, output_file
from ..tourist.fonts import warn_of_missing_letters
from .evidence import link_to_run
from .fields import present_fields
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
#: Labels come from the first of these fields, and so many are checked for missing letters.
LABELLED, MOST_LABELS = ("label", "name", "group"), 1000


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
        if isinstance(layer, QgsRasterLayer):  # it may not be in the layer tree yet
            QTimer.singleShot(0, partial(_title_legend, layer.id()))
        elif layer.labelsEnabled():
            fields = (layer.fields().indexOf(name) for name in LABELLED)
            index = next((index for index in fields if index >= 0), -1)
            texts = [str(text) for text in layer.uniqueValues(index, MOST_LABELS)]
            warn_of_missing_letters(texts, Job(FeedbackProgress(feedback)))


def _title_legend(layer_id: str) -> None:
    """QGIS would add "Band 1" and "(Gray)", which no style can prevent."""
    node = QgsProject.instance().layerTreeRoot().findLayer(layer_id)
    if node is not None:
        QgsMapLayerLegendUtils.setLegendNodeUserLabel(node, 0, tr("Relative density"))
        node.layer().legendChanged.emit()


def style_output(call: Call, name: str, style: Style | None) -> None:
    """Style the finished output `name`."""
    destination = call.results[name]
    is_raster = call.algorithm.parameterDefinition(name).type() == "rasterDestination"
    is_stored = style is not None and output_file(call, name)
    if style is None or not is_raster:
        style = partial(_dress, style, call.id, name)
    if call.context.willLoadLayerOnCompletion(destination):
        details = call.context.layerToLoadOnCompletionDetails(destination)
        details.setPostProcessor(_Styler(style))
        set_layer_order(details, (*LAYER_ORDER, name).index(name))
    if is_stored:
        store = store_raster_style if is_raster else _store_vector_style
        # Last of all, when it is known which files share a name.
        call.drafts.when_whole(partial(store, call, destination, style))


def _dress(style: Style | None, run: str, output: str, layer: QgsVectorLayer) -> None:
    """A vector output's own `style`, and what all of them get."""
    if style:
        style(layer)
    present_fields(layer, output)
    link_to_run(layer, run, output)


def load_raster(call: Call, path: Path, title: str, output: str, style: Style) -> None:
    """Have QGIS load a raster that goes with `output`, in the same place among the layers."""
    details = QgsProcessingContext.LayerDetails(title, call.context.project(), output)
    details.forceName = True
    details.setPostProcessor(_Styler(style))
    set_layer_order(details, LAYER_ORDER.index(output))
    call.context.addLayerToLoadOnCompletion(str(path), details)


def store_raster_style(
    call: Call, path: str | Path, style: Style, alike: Sequence[Path] = ()
) -> None:
    """Store it for `path`, and for the rasters that are `alike` in all that the style reads."""
    layer = QgsRasterLayer(str(path), "", "gdal", QgsRasterLayer.LayerOptions(False))
    style(layer)
    for each in (Path(path), *alike):
        _store_beside(call, layer, each)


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
