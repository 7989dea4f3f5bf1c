"""Locates the subjects of the bundled simulated photos, and draws a map of the result."""

from __future__ import annotations

from pathlib import Path

import processing
from qgis.core import (
    QgsFillSymbol,
    QgsMarkerSymbol,
    QgsProperty,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor, QFont, QPainter

from poi_density_plugin.processing.framework.resources import RESOURCES
from poi_density_plugin.processing.styles.symbols import BLUE, GREEN, INK

from .headless import render, start
from .package import ROOT

FOLDER = ROOT / "build/demo"
FILES = {"ESTIMATES": "estimates.gpkg", "FOOTPRINTS": "footprints.gpkg", "DENSITY": "density.tif"}
#: Metres shown around the footprints.
MARGIN = 110
KEY = (
    (BLUE, "▲ cameras"),
    ("#e45a31", "■ density"),
    (INK, "● estimate   ○ footprint"),
    (GREEN, "□ true outline"),
    (INK, "Simulated photos, nearly a third of which show something else"),
)


def _sample_layers() -> tuple[QgsVectorLayer, QgsVectorLayer]:
    cameras, buildings = (
        QgsVectorLayer(str(RESOURCES / f"sample/simulated_{name}.geojson"))
        for name in ("photos", "buildings")
    )
    look = {"name": "arrow", "color": BLUE, "outline_style": "no", "size": "2.8"}
    arrow = QgsMarkerSymbol.createSimple(look)
    arrow.setDataDefinedAngle(QgsProperty.fromField("azimuth"))
    arrow.setOpacity(0.7)
    cameras.renderer().setSymbol(arrow)
    outline = {"style": "no", "outline_color": GREEN, "outline_width": "0.6"}
    buildings.renderer().setSymbol(QgsFillSymbol.createSimple(outline))
    return cameras, buildings


def _draw(layers: list[QgsVectorLayer], density: QgsRasterLayer, path: Path) -> None:
    """The second layer's features set the extent."""
    found = processing.run(
        "native:reprojectlayer",
        {"INPUT": layers[1], "TARGET_CRS": density.crs(), "OUTPUT": "memory:"},
    )["OUTPUT"]
    extent = QgsRectangle(found.extent()).buffered(MARGIN)
    image = render([*layers, density], extent, density.crs(), size=(1200, 600))
    painter, x = QPainter(image), 16
    painter.fillRect(0, image.height() - 34, image.width(), 34, QColor("white"))
    painter.setFont(QFont("DejaVu Sans", 10))
    for colour, text in KEY:
        painter.setPen(QColor(colour))
        painter.drawText(x, image.height() - 12, text)
        x += painter.fontMetrics().horizontalAdvance(text) + 30
    painter.end()
    image.save(str(path))


def main() -> None:
    start()
    cameras, buildings = _sample_layers()
    outputs = {name: str(FOLDER / file) for name, file in FILES.items()}
    fields = {"AZIMUTH_FIELD": "azimuth", "GROUP_FIELD": "subject", "USER_FIELD": "user"}
    processing.run("poidensity:locate", {"INPUT": cameras, **fields, **outputs})

    estimates, footprints = (QgsVectorLayer(outputs[name]) for name in ("ESTIMATES", "FOOTPRINTS"))
    layers = [estimates, footprints, buildings, cameras]
    _draw(layers, QgsRasterLayer(outputs["DENSITY"]), FOLDER / "map.png")
    print("From simulated photos:")
    for row in estimates.getFeatures():
        print(f"  {row['group']}: {row['status']}, within {row['radius_m']:.0f} m (95%)")
    print("Written:", *outputs.values(), FOLDER / "map.png", sep="\n  ")


if __name__ == "__main__":
    main()
