"""A real QGIS without a window, with the checkout's plugin loaded: for tests, demos and docs."""

from __future__ import annotations

import atexit
import gc
from functools import cache
from pathlib import Path

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsMapLayer,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProcessingContext,
    QgsRectangle,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QColor, QImage


@cache
def start() -> object:
    """Start QGIS and Processing, once, and return the plugin."""
    from processing.core.Processing import Processing

    from poi_density_plugin import classFactory

    application = QgsApplication([], True)
    application.initQgis()
    atexit.register(_stop, application)
    Processing.initialize()
    plugin = classFactory(None)
    plugin.initProcessing()
    return plugin


def _stop(application: QgsApplication) -> None:
    """Layers that outlive QGIS crash at exit, so they go first."""
    for owner in gc.get_objects():
        is_owner = isinstance(owner, (QgsMapLayer, QgsProcessingContext))
        if is_owner and not sip.isdeleted(owner) and sip.ispyowned(owner):
            sip.delete(owner)
    application.exitQgis()


def render(
    layers: list[QgsMapLayer],
    extent: QgsRectangle,
    crs: QgsCoordinateReferenceSystem,
    path: Path | None = None,
    size: tuple[int, int] = (1200, 800),
    background: str = "#f4f2ee",
) -> QImage:
    """Draw layers, the first on top, and save the picture if there is a path."""
    settings = QgsMapSettings()
    settings.setLayers(layers)
    settings.setDestinationCrs(crs)
    settings.setOutputSize(QSize(*size))
    settings.setExtent(extent)
    settings.setBackgroundColor(QColor(background))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image = job.renderedImage()
    if path is not None:
        image.save(str(path))
    return image
