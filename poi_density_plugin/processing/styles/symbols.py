"""Building blocks that keep marks readable on light and dark base maps alike."""

from __future__ import annotations

from qgis.core import (
    QgsPalLayerSettings,
    QgsTextBufferSettings,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

#: From Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
BLUE = "#0072b2"
SKY = "#56b4e9"
GREEN = "#009e73"
INK = "#1a1a1a"
WHITE = "#ffffff"


def label_settings(field: str, size: float = 9) -> QgsPalLayerSettings:
    """Dark text with a white halo, beside the point."""
    halo = QgsTextBufferSettings()
    halo.setEnabled(True)
    halo.setSize(0.8)
    text = QgsTextFormat()
    text.setSize(size)
    text.setColor(QColor(INK))
    text.setBuffer(halo)
    settings = QgsPalLayerSettings()
    settings.fieldName = field
    settings.dist = 2
    settings.setFormat(text)
    return settings


def show_labels(layer: QgsVectorLayer, settings: QgsPalLayerSettings) -> None:
    layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)
