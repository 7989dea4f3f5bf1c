"""The look of the outputs that describe a subject."""

from __future__ import annotations

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsFillSymbol,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRendererCategory,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsUnitTypes,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ..framework.resources import tr
from .evidence import probability
from .evidence import sightlines_style as sightlines_style
from .seasons import region
from .symbols import BLUE, INK, WHITE, define, dot, label_settings, show_labels

#: Value, colour and opacity. Lightness rises steadily, as in the inferno ramp, and 0 is clear.
DENSITY_RAMP = (
    (0.0, "#6a176e", 0),
    (0.1, "#6a176e", 70),
    (0.3, "#a52c60", 150),
    (0.55, "#e45a31", 205),
    (0.8, "#fca50a", 230),
    (1.0, "#f6f17a", 240),
)
#: More regions than this would merge if they were drawn boldly.
CROWD = 100


def density_style(layer: QgsRasterLayer) -> None:
    items = []
    for value, name, opacity in DENSITY_RAMP:
        colour = QColor(name)
        colour.setAlpha(opacity)
        items.append(QgsColorRampShader.ColorRampItem(value, colour, f"{value:g}"))
    ramp = QgsColorRampShader(0, 1)
    ramp.setColorRampItemList(items)
    ramp.setSourceColorRamp(ramp.createColorRamp())
    legend = QgsColorRampLegendNodeSettings()
    legend.setMinimumLabel(tr("0, none"))
    legend.setMaximumLabel(tr("1, the peak"))
    ramp.setLegendSettings(legend)
    shader = QgsRasterShader(0, 1)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(1)
    layer.setRenderer(renderer)


def overview_style(layer: QgsRasterLayer) -> None:
    """It gives way to the sites' own rasters before its cells would show as slabs."""
    density_style(layer)
    unit = QgsUnitTypes.fromUnitToUnitFactor(
        layer.crs().mapUnits(), QgsUnitTypes.DistanceUnit.DistanceMeters
    )
    layer.setScaleBasedVisibility(True)
    layer.setMinimumScale(0)
    layer.setMaximumScale(1000 * unit * layer.rasterUnitsPerPixelX())  # a cell takes 1 mm


def estimates_style(layer: QgsVectorLayer) -> None:
    """A solid dot for a located subject, and a small hollow one for a weak guess."""
    categories = [
        QgsRendererCategory("located", dot(INK, WHITE, 0.5, 2.6), tr("located")),
        QgsRendererCategory("weak", dot(WHITE, INK, 0.5, 2.6), tr("weak")),
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer("status", categories))
    show_labels(layer, label_settings("name" if "name" in layer.fields().names() else "group"))


def _cased_outline(layer: QgsVectorLayer, colour: str, dashes: str) -> None:
    """An outline on a white casing, and no fill to hide the density."""
    casing = {
        "style": "no",
        "outline_color": "255,255,255,200",
        "outline_width": "0.8",
        "joinstyle": "round",
    }
    line = {**casing, "outline_color": colour, "outline_width": "0.4", "outline_style": dashes}
    symbol, top = QgsFillSymbol.createSimple(casing), QgsFillSymbol.createSimple(line)
    symbol.appendSymbolLayer(top.symbolLayer(0).clone())
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def footprints_style(layer: QgsVectorLayer) -> None:
    _cased_outline(layer, INK, "solid")


def uncertainty_style(layer: QgsVectorLayer) -> None:
    if layer.featureCount() > CROWD:
        layer.setRenderer(QgsSingleSymbolRenderer(region(BLUE, layer.featureCount())))
    else:
        _cased_outline(layer, BLUE, "dash")


def candidates_style(layer: QgsVectorLayer) -> None:
    """The likelier a building, the more solid its fill."""
    symbol = QgsFillSymbol.createSimple({"color": "#e45a31", "outline_color": INK})
    opacity = f"15 + 80 * {probability(layer)}"
    define(symbol, {QgsSymbol.Property.PropertyOpacity: opacity})
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
