"""The look of simulated observations."""

from __future__ import annotations

from qgis.core import QgsCategorizedSymbolRenderer, QgsRendererCategory, QgsVectorLayer

from ..framework.resources import tr
from .photos import arrow

FAINT = 0.3


def simulated_style(layer: QgsVectorLayer) -> None:
    """An arrow for each, faint where it is not of the subject."""
    stray = arrow()
    stray.setOpacity(FAINT)
    categories = [
        QgsRendererCategory(1, arrow(), tr("simulated, of the subject")),
        QgsRendererCategory(0, stray, tr("simulated, of something else")),
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer("relevant", categories))
