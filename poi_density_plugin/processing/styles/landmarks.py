"""The look of landmarks: icons or numbered markers, sized by importance, over their names."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsFeatureRequest,
    QgsFontMarkerSymbolLayer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRasterMarkerSymbolLayer,
    QgsRuleBasedRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbolLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor, QFont, QFontMetricsF

from ..compat import is_null, label_over_point
from ..framework.resources import tr
from .symbols import WHITE, label_settings, show_labels

RED = "#b5382a"
LABEL_POINTS = 7.5
MILLIMETRES_PER_POINT = 25.4 / 72
_SYMBOL = QgsSymbolLayer.Property
_LABEL = QgsPalLayerSettings.Property
#: QGIS's code for the quadrant straight below a point.
_BELOW = 7


def font(bold: bool = False) -> QFont:
    face = QFont()
    face.setBold(bold)
    return face


def text_width(text: str, points: float, bold: bool = False) -> float:
    """Millimetres that a line takes."""
    face, pixels = font(bold), 200  # so large that hinting makes no difference
    face.setPixelSize(pixels)
    return QFontMetricsF(face).horizontalAdvance(text) / pixels * points * MILLIMETRES_PER_POINT


def landmarks_style(layer: QgsVectorLayer) -> None:
    """Numbered markers. The more important ones lie on top, and keep their names in a crowd."""
    size = '3.5 + 5 * sqrt("importance")'
    renderer = QgsSingleSymbolRenderer(_numbered(size))
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([QgsFeatureRequest.OrderByClause("rank", False)]))
    renderer.setOrderByEnabled(True)
    layer.setRenderer(renderer)
    _label_below(layer, "name", size, {_LABEL.Priority: '10 * sqrt("importance")'})


def members_style(layer: QgsVectorLayer) -> None:
    """Small dots, in a hue for each landmark."""
    symbol = QgsMarkerSymbol.createSimple({"outline_style": "no", "size": "1.2"})
    hue = 'coalesce(to_int(ascii(md5("group")) * 47 + "importance" * 7919) % 360, 0)'
    _define(symbol.symbolLayer(0), {_SYMBOL.PropertyFillColor: f"color_hsla({hue}, 65, 45, 170)"})
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def sights_style(layer: QgsVectorLayer) -> None:
    """Each sight from the scale at which it has room: its icon, or else a numbered marker."""
    symbol = _numbered('"size_mm"')
    for part in symbol.symbolLayers():
        _define(part, {_SYMBOL.PropertyLayerEnabled: '"icon" IS NULL'})
    picture = QgsRasterMarkerSymbolLayer("", 5)
    _define(
        picture,
        {
            _SYMBOL.PropertyLayerEnabled: '"icon" IS NOT NULL',
            _SYMBOL.PropertyName: '"icon"',
            _SYMBOL.PropertyWidth: '"size_mm"',
        },
    )
    symbol.insertSymbolLayer(0, picture)

    rule = QgsRuleBasedRenderer.Rule
    root = rule(None)
    root.appendChild(rule(symbol.clone(), 0, 0, '"max_scale" IS NULL', tr("at every scale")))
    values = layer.uniqueValues(layer.fields().indexOf("max_scale"))
    for scale in sorted((int(value) for value in values if not is_null(value)), reverse=True):
        title = tr("from 1:{:,}").format(scale)
        root.appendChild(rule(symbol.clone(), 0, scale, f'"max_scale" = {scale}', title))
    layer.setRenderer(QgsRuleBasedRenderer(root))
    # A rule-based renderer has no labels made for what it does not draw.
    _label_below(layer, "label", '"height_mm"', {_LABEL.AlwaysShow: "true"})


def _numbered(size: str) -> QgsMarkerSymbol:
    disc = {"color": RED, "outline_color": WHITE, "outline_width": "0.35", "size": "5"}
    symbol = QgsMarkerSymbol.createSimple(disc)
    _define(symbol.symbolLayer(0), {_SYMBOL.PropertySize: size})
    number = QgsFontMarkerSymbolLayer(font().family(), "1", 2.5, QColor(WHITE))
    number.setFontStyle("Bold")
    _define(
        number,
        {
            _SYMBOL.PropertyCharacter: 'to_string("rank")',
            _SYMBOL.PropertySize: f"0.48 * ({size})",
            # Digits sit below the middle of their line.
            _SYMBOL.PropertyOffset: f"array(0, -0.05 * ({size}))",
        },
    )
    symbol.appendSymbolLayer(number)
    return symbol


def _define(part: QgsSymbolLayer, expressions: dict[Any, str]) -> None:
    for key, expression in expressions.items():
        part.setDataDefinedProperty(key, QgsProperty.fromExpression(expression))


def _label_below(layer: QgsVectorLayer, field: str, size: str, more: dict[Any, str]) -> None:
    settings = label_settings(field, LABEL_POINTS)
    text = settings.format()
    text.setFont(font(bold=True))
    settings.setFormat(text)
    label_over_point(settings)
    below = {_LABEL.OffsetQuad: str(_BELOW), _LABEL.OffsetXY: f"array(0, ({size}) / 2 + 0.2)"}
    properties = settings.dataDefinedProperties()
    for key, expression in {**below, **more}.items():
        properties.setProperty(key, QgsProperty.fromExpression(expression))
    show_labels(layer, settings)
