"""Writes the bundled sample: simulated tourist photos of three invented structures."""

from __future__ import annotations

import json

import shapely
from shapely.affinity import rotate

from poi_density_plugin.core.evaluate.observers import Tourist
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.geodesy import Frame

from .package import ROOT

FOLDER = ROOT / "resources/sample"
OUTLINES = {
    "Cathedral": rotate(shapely.box(-45, -14, 45, 14) | shapely.box(5, -32, 27, 32), 20),
    "Bridge": rotate(shapely.box(240, 40, 560, 60), 35),
    "Palace": rotate(shapely.box(-400, 90, -310, 160) - shapely.box(-378, 110, -332, 140), -15),
}
#: Most stand outside, on every side, and have a compass that works.
TOURISTS = Tourist(
    distance=30,
    most_photos=10,
    stray_share=0.3,
    broken_compass_share=0.1,
    viewpoint_share=0.3,
    one_sidedness=0.5,
    far_share=0.03,
    within_share=0,
    detail_share=0.7,
    facade_share=0,
)


def _write(name: str, geometries: list[shapely.Geometry], rows: list[dict[str, object]]) -> None:
    features = [
        json.dumps(
            {"type": "Feature", "properties": row, "geometry": shapely.geometry.mapping(shape)}
        )
        for shape, row in zip(shapely.transform(geometries, lambda xy: xy.round(6)), rows)
    ]
    lines = ",\n".join(features)
    (FOLDER / name).write_text(f'{{"type": "FeatureCollection", "features": [\n{lines}\n]}}\n')


def main() -> None:
    outlines = list(Frame(13.9, 51.2).unproject_geometry(list(OUTLINES.values())))
    seen = simulate(outlines, [120, 220, 120], TOURISTS, seed=1, names=list(OUTLINES)).observations
    photos: list[dict[str, object]] = [
        {"azimuth": round(azimuth, 1), "subject": seen.group_names[group], "user": f"user {user}"}
        for azimuth, group, user in zip(seen.azimuth.tolist(), seen.group, seen.user)
    ]
    FOLDER.mkdir(exist_ok=True)
    _write("simulated_photos.geojson", list(shapely.points(seen.longitude, seen.latitude)), photos)
    _write("simulated_buildings.geojson", outlines, [{"name": name} for name in OUTLINES])


if __name__ == "__main__":
    main()
