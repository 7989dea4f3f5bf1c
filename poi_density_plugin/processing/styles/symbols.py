"""Building blocks that keep marks readable on light and dark base maps alike."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from qgis.core import (
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsSymbolLayer,
    QgsTextBufferSettings,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ..tourist.fonts import font

#: From Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
BLUE = "#0072b2"
SKY = "#56b4e9"
GREEN = "#009e73"
VERMILION = "#d55e00"
INK = "#1a1a1a"
GREY = "#808080"
WHITE = "#ffffff"
#: The keys for `define`.
PART, LABEL = QgsSymbolLayer.Property, QgsPalLayerSettings.Property
#: Windows, macOS and Linux each come with one of these.
COMMON_FONTS = ("Arial", "Helvetica", "DejaVu Sans", "Liberation Sans")


def dot(fill: str, rim: str, rim_width: float, size: float) -> QgsMarkerSymbol:
    """Lengths are in millimetres."""
    look = {"color": fill, "outline_color": rim, "outline_width": str(rim_width), "size": str(size)}
    return QgsMarkerSymbol.createSimple(look)


def define(target: Any, expressions: Mapping[Any, str]) -> None:
    """Set data-defined properties of a symbol, one of its layers, labels or a layout's item."""
    for key, expression in expressions.items():
        target.dataDefinedProperties().setProperty(key, QgsProperty.fromExpression(expression))


def label_settings(field: str, size: float = 9, bold: bool = False) -> QgsPalLayerSettings:
    """Dark text with a white halo, beside the point.

    It is in this computer's own font. Another that lacks it takes a common one, without a warning.
    """
    halo = QgsTextBufferSettings()
    halo.setEnabled(True)
    halo.setSize(0.8)
    text = QgsTextFormat()
    text.setFont(font(bold))
    text.setFamilies([font().family(), *COMMON_FONTS])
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
