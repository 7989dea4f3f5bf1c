"""The look of prepared bearings: a ray from each station, coloured by individual."""

from __future__ import annotations

from qgis.core import (
    QgsMarkerSymbol,
    QgsSimpleMarkerSymbolLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from .seasons import colour_by_individual
from .symbols import PART, WHITE, define, dot

#: Millimetres on the page. Rays are faint, so that a station's usual directions show darker.
RAY, OPACITY = 16, 0.6
#: True north on the page, which a projection turns away from straight up.
_NORTH = (
    "with_variable('here', transform($geometry, @layer_crs, 'EPSG:4326'), degrees(azimuth("
    "transform(@here, 'EPSG:4326', @map_crs), "
    "transform(translate(@here, 0, 0.0001), 'EPSG:4326', @map_crs))))"
)


def bearings_style(layer: QgsVectorLayer) -> None:
    colour_by_individual(layer, _ray)
    layer.setDisplayExpression("""concat("group", ': ', round("azimuth", 1), '°')""")


def _ray(colour: str) -> QgsMarkerSymbol:
    line = QgsSimpleMarkerSymbolLayer.create(
        {"name": "line", "size": "3", "vertical_anchor_point": "2", "outline_width": "0.3"}
    )
    faint = QColor(colour)
    faint.setAlphaF(OPACITY)
    line.setStrokeColor(faint)
    angle = f'"azimuth" + coalesce(try({_NORTH}), 0)'
    length = f'{RAY} + 0 * "azimuth"'  # the legend keeps the short ray
    define(line, {PART.PropertyAngle: angle, PART.PropertySize: length})
    symbol = dot(colour, WHITE, 0.3, 2.2)
    symbol.insertSymbolLayer(0, line)
    return symbol
