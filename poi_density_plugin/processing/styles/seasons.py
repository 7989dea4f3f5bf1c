"""The look of a season: fixes, regions and ranges in each individual's colour."""

from __future__ import annotations

from typing import Callable

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsMarkerSymbol,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ..compat import is_null
from ..framework.resources import tr
from .symbols import BLUE, GREEN, GREY, INK, PART, SKY, VERMILION, WHITE, define, dot

#: Okabe and Ito's palette, less its yellow. With more individuals, the colours come round again.
COLOURS = (BLUE, VERMILION, GREEN, "#cc79a7", "#e69f00", SKY, INK)
#: Individuals that get a line in the legend.
LISTED = 100
#: With up to this many regions in view, each is drawn in full strength.
FEW = 12


def colour_by_individual(
    layer: QgsVectorLayer,
    symbol: Callable[[str], QgsSymbol],
    field: str = "individual",
    names: list[str] | None = None,
) -> None:
    """A `symbol` in its own colour for each of `names`, by default those in the layer."""
    if names is None:
        values = layer.uniqueValues(layer.fields().indexOf(field))
        names = sorted(value for value in values if not is_null(value))
    categories = [
        QgsRendererCategory(name, symbol(COLOURS[index % len(COLOURS)]), str(name))
        for index, name in enumerate(names[:LISTED])
    ]
    if categories and field in layer.fields().names():
        categories.append(QgsRendererCategory("", symbol(GREY), tr("others")))
        layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))
    else:
        layer.setRenderer(QgsSingleSymbolRenderer(symbol(BLUE)))


def season_style(field: str, names: list[str], layer: QgsVectorLayer) -> None:
    """For fixes and their polygons. The Temporal Controller shows each at its time."""
    if layer.geometryType() == QgsWkbTypes.GeometryType.PointGeometry:
        colour_by_individual(layer, _fix, field, names)
        layer.setLabelsEnabled(False)
    else:
        colour_by_individual(layer, lambda c: region(c, layer.featureCount()), field, names)
    time = layer.fields().indexOf("time")  # which an older Shapefile driver stores as text
    if layer.fields().at(time).isDateOrTime() and not is_null(layer.maximumValue(time)):
        timing = layer.temporalProperties()
        timing.setMode(Qgis.VectorTemporalMode.FeatureDateTimeInstantFromField)
        timing.setStartField("time")
        timing.setIsActive(True)


def _fix(colour: str) -> QgsMarkerSymbol:
    """A dot, which is hollow for a weak fix."""
    symbol = dot(colour, WHITE, 0.2, 1.8)
    for part, weak in ((PART.PropertyFillColor, WHITE), (PART.PropertyStrokeColor, colour)):
        define(symbol.symbolLayer(0), {part: f"""if("status" = 'weak', '{weak}', NULL)"""})
    return symbol


def region(colour: str, count: int) -> QgsFillSymbol:
    """A hairline that is fainter the more there are, unless the Temporal Controller thins them."""
    symbol = QgsFillSymbol.createSimple(
        {"style": "no", "outline_color": colour, "outline_width": "0.15"}
    )
    faint = max(4, 90 * (FEW / max(count, FEW)) ** 0.8)
    opacity = f"if(@map_start_time IS NULL, {faint:.0f}, 90)"
    define(symbol, {QgsSymbol.Property.PropertyOpacity: opacity})
    return symbol


def ranges_style(names: list[str], layer: QgsVectorLayer) -> None:
    """A light wash, so that the core, which lies over the home range, shows darker."""

    def wash(colour: str) -> QgsFillSymbol:
        look = {"color": f"#14{colour[1:]}", "outline_color": colour, "outline_width": "0.4"}
        return QgsFillSymbol.createSimple(look)

    colour_by_individual(layer, wash, names=names)
