"""The layers that exist only on the printed page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFillSymbol,
    QgsGeometry,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
)

from ...core.arrays import Floats
from ...core.tourist.page_plan import Arrangement, View
from ...core.tourist.sights import Sight
from ..compat import make_field
from ..styles.landmarks import RED, sights_style
from ..styles.symbols import BLUE, WHITE

#: From where few people took photos to where most did.
SHADE_COLOURS = ("#f0e6cd", "#ead9b2", "#e4c995", "#deb678")
_SIGHT_FIELDS = {
    "rank": "integer",
    "label": "text",
    "icon": "text",
    "size_mm": "real",
    "max_scale": "real",
    "height_mm": "real",
}


def sight_layers(
    ranked: dict[int, Sight], points: Floats, on: Arrangement, crs: QgsCoordinateReferenceSystem
) -> list[QgsVectorLayer]:
    """The sights where they are drawn, with a line and a dot for those moved off their place."""
    rows = [
        [rank, sight.label, sight.picture, sight.size, None, sight.height]
        if in_full
        else [rank, None, None, sight.marker_size, None, sight.marker_size]
        for (rank, sight), in_full in zip(ranked.items(), on.in_full)
    ]
    spots = shapely.points(on.drawn_at[on.drawn])
    symbols = _layer("Point", spots, crs, _SIGHT_FIELDS, compress(rows, on.drawn))
    sights_style(symbols)

    radii = np.array([row[-1] for row in rows]) / 2 * on.view.scale
    moved = np.linalg.norm(on.drawn_at - points, axis=1) > radii
    leaders = shapely.linestrings(np.stack([points[moved], on.drawn_at[moved]], axis=1))
    line = QgsLineSymbol.createSimple({"line_color": RED, "line_width": "0.2"})
    dot = {"color": RED, "outline_color": WHITE, "outline_width": "0.15", "size": "1.3"}
    return [
        symbols,
        _plain("Point", shapely.points(points[moved]), crs, QgsMarkerSymbol.createSimple(dot)),
        _plain("LineString", leaders, crs, line),
    ]


def outline_layer(view: View, crs: QgsCoordinateReferenceSystem) -> QgsVectorLayer:
    look = {"style": "no", "outline_color": BLUE, "outline_width": "0.35", "joinstyle": "miter"}
    return _plain("Polygon", [shapely.box(*view.bounds)], crs, QgsFillSymbol.createSimple(look))


def backdrop_layers(
    dots: Floats, areas: Sequence[shapely.Geometry], crs: QgsCoordinateReferenceSystem
) -> list[QgsVectorLayer]:
    dot = {"color": "#a8926a", "outline_style": "no", "size": "0.35"}
    layers = [_plain("Point", shapely.points(dots), crs, QgsMarkerSymbol.createSimple(dot))]
    for area, colour in reversed(list(zip(areas, SHADE_COLOURS))):
        fill = QgsFillSymbol.createSimple({"color": colour, "outline_style": "no"})
        layers.append(_plain("Polygon", shapely.get_parts(area), crs, fill))
    return layers


def _plain(
    kind: str, shapes: Any, crs: QgsCoordinateReferenceSystem, symbol: QgsSymbol
) -> QgsVectorLayer:
    layer = _layer(kind, shapes, crs, {}, [[]] * len(shapes))
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    return layer


def _layer(
    kind: str,
    shapes: Any,
    crs: QgsCoordinateReferenceSystem,
    fields: dict[str, str],
    rows: Iterable[list[Any]],
) -> QgsVectorLayer:
    layer = QgsVectorLayer(f"{kind}?crs=EPSG:4326", kind, "memory")  # so that QGIS asks for none
    layer.setCrs(crs)
    layer.dataProvider().addAttributes([make_field(*field) for field in fields.items()])
    layer.updateFields()
    features = []
    for wkb, row in zip(shapely.to_wkb(shapes, output_dimension=2), rows):
        feature, geometry = QgsFeature(), QgsGeometry()
        geometry.fromWkb(wkb)
        feature.setGeometry(geometry)
        feature.setAttributes(row)
        features.append(feature)
    layer.dataProvider().addFeatures(features)
    return layer
