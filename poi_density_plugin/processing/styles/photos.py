"""The look of a photo layer: an arrow for each direction, and the picture on hover."""

from __future__ import annotations

from qgis.core import (
    QgsMarkerSymbol,
    QgsProperty,
    QgsRuleBasedRenderer,
    QgsSimpleMarkerSymbolLayer,
    QgsVectorLayer,
)

from ..framework.resources import tr
from .symbols import BLUE, PART, WHITE, dot

#: The tip's picture fits a square of this many pixels.
TIP_SIZE = 280
#: An expression that keeps a file name part of the address.
_ADDRESS = (
    r"""replace("path", array('%', '#', '?', '&', '"', '<', '\\'), """
    "array('%25', '%23', '%3F', '%26', '%22', '%3C', '/'))"
)
_DETAILS = (
    'file_name("path"), round("azimuth") || \'°\', format_date("taken", \'yyyy-MM-dd hh:mm\'), '
    '"setting", "note"'
)
#: The tip's browser ignores EXIF's orientation, so each code gets its transform here. QGIS 4 has no
#: browser to apply it, and shows the picture as it is stored.
_UPRIGHT = (
    "array('none', 'scaleX(-1)', 'rotate(180deg)', 'scaleY(-1)', 'scaleX(-1) rotate(90deg)', "
    "'rotate(90deg)', 'scaleY(-1) rotate(90deg)', 'rotate(270deg)')"
    '[coalesce("{orientation}", 1) - 1]'
)
#: Neither can decode HEIC or raw files. Those get no picture, since QGIS 4 would not hide one.
_IS_SHOWN = r"""lower("path") ~ '\\.(jpe?g|jpe|jfif|mpo|png|tiff?)$'"""
_PICTURE = (
    f"""'<tr><td align="center" height="' || if("{{orientation}}" > 4, {TIP_SIZE}, 0) || '">"""
    f"""<img src="file:///' || regexp_replace({_ADDRESS}, '^/(?!/)', '') || '" """
    f"""width="{TIP_SIZE}" style="-webkit-transform: ' || coalesce({_UPRIGHT}, 'none') || '">"""
    "</td></tr>'"
)


def photos_style(layer: QgsVectorLayer) -> None:
    """An arrow from each camera, or a hollow dot where a photo has no direction."""
    root = QgsRuleBasedRenderer.Rule(None)
    for symbol, rule, label in (
        (arrow(), '"azimuth" IS NOT NULL', tr("with a direction")),
        (dot(WHITE, BLUE, 0.3, 1.8), '"azimuth" IS NULL', tr("without a direction")),
    ):
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, 0, 0, rule, label))
    layer.setRenderer(QgsRuleBasedRenderer(root))
    layer.setMapTipTemplate(photo_tip(layer))
    layer.setDisplayExpression('file_name("path")')


def photo_tip(layer: QgsVectorLayer) -> str:
    """The picture and its caption, from the fields that the layer has. Empty without a path."""
    names = layer.fields().names()
    if "path" not in names:
        return ""
    picture = f"[% if({_IS_SHOWN}, {_PICTURE}, '') %]"
    tip = f'<table width="{TIP_SIZE}">{picture}<tr><td>{caption(_DETAILS)}</td></tr></table>'
    # Shapefiles shorten the field's name.
    tip = tip.format(orientation="orientatio" if "orientatio" in names else "orientation")
    for name in {"azimuth", "taken", "setting", "note", "orientation"}.difference(names):
        tip = tip.replace(f'"{name}"', "NULL")
    return tip


def caption(expressions: str) -> str:
    """For a map tip: the values that are not empty, kept as text whatever a stranger wrote."""
    parts = f"array_filter(array({expressions}), length(@element) > 0)"
    line = f"array_to_string({parts}, ' · ')"
    return f"[% replace({line}, array('&', '<'), array('&amp;', '&lt;')) %]"


def arrow() -> QgsMarkerSymbol:
    """A shaft, a head and the camera's dot, in millimetres, on a white casing."""
    solid = {"color": BLUE, "outline_color": WHITE, "outline_width": "0.25"}
    shaft = {"name": "line", "size": "4", "offset": "0,-2"}
    parts = [
        {**shaft, "outline_color": WHITE, "outline_width": "1"},
        {**solid, "name": "triangle", "size": "2.6", "offset": "0,-4.8"},
        {**shaft, "outline_color": BLUE, "outline_width": "0.5"},
        {**solid, "size": "1.8"},
    ]
    symbol = QgsMarkerSymbol()  # given a list of layers, QGIS 3.22 does not take ownership
    for part in parts:
        layer = QgsSimpleMarkerSymbolLayer.create(part)
        angle = QgsProperty.fromField("azimuth")
        layer.setDataDefinedProperty(PART.PropertyAngle, angle)
        symbol.appendSymbolLayer(layer)
    symbol.deleteSymbolLayer(0)
    return symbol
