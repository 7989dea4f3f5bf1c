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
    QgsSimpleMarkerSymbolLayer,
    QgsSingleSymbolRenderer,
    QgsSymbolLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ..compat import is_null, label_over_point
from ..framework.resources import tr
from ..tourist.fonts import font
from .symbols import BLUE, WHITE, label_settings, show_labels

RED = "#b5382a"
LABEL_POINTS = 7.5
VIEWPOINT_SCALE = 30_000
_SYMBOL = QgsSymbolLayer.Property
_LABEL = QgsPalLayerSettings.Property
#: QGIS's code for the quadrant straight below a point.
_BELOW = 7


def name_fields(layer: QgsVectorLayer, **own: str) -> None:
    """Give the fields of a tourist output their aliases. `own` ones go before the usual."""
    aliases = {
        "group": tr("Group"),
        "name": tr("Leading tag"),
        "label": tr("Printed name"),
        "rank": tr("Rank"),
        "importance": tr("Importance"),
        "n_users": tr("Photographers"),
        "n_photos": tr("Number of photos"),
        "tags": tr("Dominant tags"),
        "region_tags": tr("Region-wide tags"),
        "radius_m": tr("Radius (m)"),
        "placed_on": tr("Placed on"),
        "icon": tr("Icon file"),
        "canonical": tr("Photo behind the icon"),
        "n_views": tr("Matching photos"),
        "credit": tr("Photo credits"),
        "size_mm": tr("Width on screen (mm)"),
        "height_mm": tr("Height on screen (mm)"),
        "max_scale": tr("Shown from scale 1:"),
        "status": tr("Kind of icon"),
        "reason": tr("Remark"),
        "view": tr("View drawn"),
        "azimuth": tr("Direction to the sight (°)"),
        "range_m": tr("Distance to the sight (m)"),
        **own,
    }
    for index, name in enumerate(layer.fields().names()):
        layer.setFieldAlias(index, aliases.get(name, ""))


def landmarks_style(layer: QgsVectorLayer) -> None:
    """Numbered markers. The more important ones lie on top, and keep their names in a crowd."""
    size = '3.5 + 5 * sqrt("importance")'
    renderer = QgsSingleSymbolRenderer(_numbered(size))
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([QgsFeatureRequest.OrderByClause("rank", False)]))
    renderer.setOrderByEnabled(True)
    layer.setRenderer(renderer)
    _label_below(layer, "label", size, {_LABEL.Priority: '10 * sqrt("importance")'})
    name_fields(layer)


def viewpoints_style(layer: QgsVectorLayer) -> None:
    """A dot with a fan that opens towards the sight. From afar they would only hide the sights."""
    look = {"color": WHITE, "outline_color": BLUE, "outline_width": "0.4", "size": "2"}
    symbol = QgsMarkerSymbol.createSimple(look)
    look = {"name": "quarter_circle", "color": "0,114,178,110", "outline_style": "no", "size": "9"}
    fan = QgsSimpleMarkerSymbolLayer.create(look)
    _define(
        fan,
        {
            _SYMBOL.PropertyAngle: '"azimuth" + 45',
            _SYMBOL.PropertyLayerEnabled: '"azimuth" IS NOT NULL',
        },
    )
    symbol.insertSymbolLayer(0, fan)
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    layer.setScaleBasedVisibility(True)
    layer.setMinimumScale(VIEWPOINT_SCALE)
    layer.setDisplayExpression('"group"')
    name_fields(layer, rank=tr("Rank for its sight"))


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
    name_fields(layer)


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
    settings = label_settings(field, LABEL_POINTS, bold=True)
    label_over_point(settings)
    below = {_LABEL.OffsetQuad: str(_BELOW), _LABEL.OffsetXY: f"array(0, ({size}) / 2 + 0.2)"}
    properties = settings.dataDefinedProperties()
    for key, expression in {**below, **more}.items():
        properties.setProperty(key, QgsProperty.fromExpression(expression))
    show_labels(layer, settings)
