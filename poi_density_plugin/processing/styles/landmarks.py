"""The look of landmarks: icons or numbered markers, sized by importance, over their names."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsFeatureRequest,
    QgsFontMarkerSymbolLayer,
    QgsMarkerSymbol,
    QgsProperty,
    QgsRasterMarkerSymbolLayer,
    QgsRuleBasedRenderer,
    QgsSimpleMarkerSymbolLayer,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ..compat import is_null, label_over_point
from ..framework.resources import tr
from ..tourist.fonts import font
from .fields import name_tourist_fields
from .symbols import BLUE, LABEL, PART, WHITE, define, dot, label_settings, show_labels

RED = "#b5382a"
LABEL_POINTS = 7.5
VIEWPOINT_SCALE = 30_000
#: The side of an icon in a layer of icons, in millimetres: about 64 pixels on a screen.
ICON_SIZE = 17
#: QGIS's code for the quadrant straight below a point.
_BELOW = 7


def landmarks_style(layer: QgsVectorLayer) -> None:
    """Numbered markers. The more important ones lie on top, and keep their names in a crowd."""
    size = '3.5 + 5 * sqrt("importance")'
    renderer = QgsSingleSymbolRenderer(_numbered(size))
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([QgsFeatureRequest.OrderByClause("rank", False)]))
    renderer.setOrderByEnabled(True)
    layer.setRenderer(renderer)
    _label_below(layer, "label", size, {LABEL.Priority: '10 * sqrt("importance")'})
    name_tourist_fields(layer)


def viewpoints_style(layer: QgsVectorLayer) -> None:
    """A dot with a fan that opens towards the sight. From afar they would only hide the sights."""
    symbol = dot(WHITE, BLUE, 0.4, 2)
    look = {"name": "quarter_circle", "color": "0,114,178,110", "outline_style": "no", "size": "9"}
    fan = QgsSimpleMarkerSymbolLayer.create(look)
    define(
        fan,
        {PART.PropertyAngle: '"azimuth" + 45', PART.PropertyLayerEnabled: '"azimuth" IS NOT NULL'},
    )
    symbol.insertSymbolLayer(0, fan)
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    layer.setScaleBasedVisibility(True)
    layer.setMinimumScale(VIEWPOINT_SCALE)
    layer.setDisplayExpression('"group"')
    name_tourist_fields(layer, rank=tr("Rank for its sight"))


def members_style(layer: QgsVectorLayer) -> None:
    """Small dots, in a hue for each landmark."""
    symbol = QgsMarkerSymbol.createSimple({"outline_style": "no", "size": "1.2"})
    hue = 'coalesce(to_int(ascii(md5("group")) * 47 + "importance" * 7919) % 360, 0)'
    define(symbol.symbolLayer(0), {PART.PropertyFillColor: f"color_hsla({hue}, 65, 45, 170)"})
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def sights_style(layer: QgsVectorLayer) -> None:
    """Each sight from the scale at which it has room: its icon, or else a numbered marker."""
    symbol = _numbered('"size_mm"')
    for part in symbol.symbolLayers():
        define(part, {PART.PropertyLayerEnabled: '"icon" IS NULL'})
    picture = QgsRasterMarkerSymbolLayer("", 5)
    define(
        picture,
        {
            PART.PropertyLayerEnabled: '"icon" IS NOT NULL',
            PART.PropertyName: '"icon"',
            PART.PropertyWidth: '"size_mm"',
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
    _label_below(layer, "label", '"height_mm"', {LABEL.AlwaysShow: "true"})
    name_tourist_fields(layer)


def icons_style(layer: QgsVectorLayer) -> None:
    """Each point as its icon, with the group's name beside it."""
    marker = QgsRasterMarkerSymbolLayer("", ICON_SIZE)
    marker.setDataDefinedProperty(PART.PropertyName, QgsProperty.fromField("icon"))
    symbol = QgsMarkerSymbol()
    symbol.changeSymbolLayer(0, marker)
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    labels = label_settings("group")
    labels.dist = ICON_SIZE / 2 + 1
    show_labels(layer, labels)
    name_tourist_fields(layer)


def _numbered(size: str) -> QgsMarkerSymbol:
    symbol = dot(RED, WHITE, 0.35, 5)
    define(symbol.symbolLayer(0), {PART.PropertySize: size})
    number = QgsFontMarkerSymbolLayer(font().family(), "1", 2.5, QColor(WHITE))
    number.setFontStyle("Bold")
    define(
        number,
        {
            PART.PropertyCharacter: 'to_string("rank")',
            PART.PropertySize: f"0.48 * ({size})",
            # Digits sit below the middle of their line.
            PART.PropertyOffset: f"array(0, -0.05 * ({size}))",
        },
    )
    symbol.appendSymbolLayer(number)
    return symbol


def _label_below(layer: QgsVectorLayer, field: str, size: str, more: dict[Any, str]) -> None:
    settings = label_settings(field, LABEL_POINTS, bold=True)
    label_over_point(settings)
    below = {LABEL.OffsetQuad: str(_BELOW), LABEL.OffsetXY: f"array(0, ({size}) / 2 + 0.2)"}
    define(settings, below | more)
    show_labels(layer, settings)
