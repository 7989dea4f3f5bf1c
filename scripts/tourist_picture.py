"""Draws docs/tourist-map.png: the tourist map of an invented town, from simulated photos."""

from __future__ import annotations

import tempfile
from pathlib import Path

import cv2
import numpy as np
import shapely
from qgis.core import QgsFeature, QgsFillSymbol, QgsGeometry, QgsVectorLayer

from poi_density_plugin.core.geodesy import Frame
from scripts.headless import start
from scripts.package import ROOT
from simulation import scenes

FRAME = Frame(4.0, 51.0)
#: Metres east and north, visitors, the building's width as a share of the usual one, and the
#: direction of its viewpoint.
SIGHTS = {
    "Cathedral": (0, 60, 90, 0.62, 215),
    "Town Hall": (-330, 210, 64, 1.0, 330),
    "Royal Palace": (520, 330, 48, 1.0, 130),
    "Clock Tower": (130, 130, 36, 0.45, 70),
    "Opera": (-620, -90, 30, 1.0, 40),
    "Water Gate": (250, -250, 22, 0.7, 60),
    "Abbey": (-380, -560, 16, 0.85, 250),
    "Old Mint": (700, -520, 12, 1.0, 270),
}
#: Photos of each sight that have a file.
FILES = 8


def building(seed: int, width: float) -> scenes.Landmark:
    whole = scenes.landmark(seed)
    squeeze = np.array([(width, 0, (1 - width) * scenes.SIDE / 2), (0, 1, 0)])
    return scenes.Landmark(
        *(cv2.warpAffine(part, squeeze, whole.mask.shape) for part in (whole.image, whole.mask))
    )


def write_photos(folder: Path) -> QgsVectorLayer:
    """Most people stand by a sight, and a third at a viewpoint some way off."""
    random, rows = np.random.default_rng(0), ["x,y,tags,user,path,author,licence"]
    for seed, (name, (east, north, visitors, width, side)) in enumerate(SIGHTS.items()):
        subject, turn = building(seed, width), np.radians(side)
        viewpoint = 190 * np.array([np.sin(turn), np.cos(turn)])
        for person in range(visitors):
            path = folder / f"{seed}-{person}.jpg"
            if person < FILES:
                photo = scenes.photograph(subject, 100 * seed + person, 640, people=2)
                path.write_bytes(scenes.jpeg(photo.image))
            spot = random.normal((east, north), 10) + viewpoint * (person % 3 == 2)
            x, y = FRAME.unproject(*spot)
            file = path if person < FILES else ""
            rows.append(f"{x},{y},Exampleton;{name},{person},{file},simulated,")
    (folder / "photos.csv").write_text("\n".join(rows), encoding="utf-8")
    address = f"{(folder / 'photos.csv').as_uri()}?xField=x&yField=y&crs=EPSG:4326"
    return QgsVectorLayer(address, "photos", "delimitedtext")


def base_map() -> list[QgsVectorLayer]:
    """A river, and blocks of houses and parks between streets."""
    random, east = np.random.default_rng(1), np.linspace(-1600, 1600, 80)
    river = shapely.linestrings(east, -360 + 110 * np.sin(east / 420 + 3.3)).buffer(42)
    corners = np.mgrid[-1600:1600:125, -1600:1600:125].reshape(2, -1).T
    cells = shapely.voronoi_polygons(shapely.multipoints(random.normal(corners, 26)))
    blocks = shapely.difference(shapely.buffer(shapely.get_parts(cells), -8), river.buffer(16))
    is_park = random.random(len(blocks)) < 0.08
    layers = []
    for shapes, colour in (
        ([river], "#b5d7e8"),
        (blocks[is_park], "#cfe0b4"),
        (blocks[~is_park], "#eadfc8"),
    ):
        layer = QgsVectorLayer("MultiPolygon?crs=EPSG:4326", "invented", "memory")
        for shape in shapes:
            feature = QgsFeature()
            feature.setGeometry(QgsGeometry.fromWkt(FRAME.unproject_geometry(shape).wkt))
            layer.dataProvider().addFeature(feature)
        fill = QgsFillSymbol.createSimple({"color": colour, "outline_style": "no"})
        layer.renderer().setSymbol(fill)
        layers.append(layer)
    return layers


def main() -> None:
    start()
    import processing

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        values = {
            "INPUT": write_photos(folder),
            **{f"{field.upper()}_FIELD": field for field in ("tags", "user", "path")},
            "BASE_LAYERS": base_map(),
            "ORIENTATION": "landscape",
            "SUBTITLE": "An invented town, drawn from simulated photos",
            "FOLDER": str(folder / "icons"),
            "MAP": str(folder / "map.png"),
        }
        page = cv2.imread(processing.run("poidensity:touristmap", values)["MAP"])
    small = cv2.resize(page, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(ROOT / "docs/tourist-map.png"), small, [cv2.IMWRITE_PNG_COMPRESSION, 9])


if __name__ == "__main__":
    main()
