"""The script that an analyst would write: Lenth's Huber estimator in numpy, one fix at a time.

python huber_loop.py bearings.gpkg points.gpkg ellipses.gpkg

It reads a projected layer with the fields azimuth and subject, and uses nothing of the plugin.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from typing import Any

import numpy as np
import shapely
from osgeo import ogr

TURN = np.linspace(0, 2 * np.pi, 36, endpoint=False)
CIRCLE = np.sqrt(-2 * np.log(0.05)) * np.array([np.cos(TURN), np.sin(TURN)])


def huber(x: Any, y: Any, azimuth: Any) -> tuple[Any, Any]:
    """The position and its covariance."""
    angle = np.radians(90 - azimuth)
    sine, cosine = np.sin(angle), np.cos(angle)
    normal, offset = np.array([sine, -cosine]), sine * x - cosine * y
    place, weight = np.linalg.solve(normal @ normal.T, normal @ offset), np.ones(len(x))
    for _ in range(100):
        east, north = place[0] - x, place[1] - y
        distance = np.hypot(east, north)
        fit = np.minimum((east * cosine + north * sine) / distance, 1)
        mean = np.clip(weight @ fit / weight.sum(), 1e-3, 1 - 1e-12)
        variance = (
            2 * (1 - mean) + (1 - mean) ** 2 * (0.48794 - 0.82905 * mean - 1.3915 * mean**2) / mean
        )
        weight = 1.5 / np.maximum(np.sqrt(2 * (1 - fit) / variance), 1.5)
        pull = np.array([north, -east]) * weight / distance**3
        matrix, last = pull @ normal.T, place
        place = np.linalg.solve(matrix, pull @ offset)
        if np.hypot(*(place - last)) < 1e-3:
            break
    return place, variance * np.linalg.inv((matrix + matrix.T) / 2)


def main(source: str, *targets: str) -> None:
    ogr.UseExceptions()
    opened, fixes = ogr.Open(source), defaultdict(list)
    bearings = opened.GetLayer()
    for row in bearings:
        fixes[row["subject"]].append((*row.GetGeometryRef().GetPoint_2D(), row["azimuth"]))
    files = [ogr.GetDriverByName("GPKG").CreateDataSource(path) for path in targets]
    layers = [file.CreateLayer("fixes", bearings.GetSpatialRef()) for file in files]
    for layer in layers:
        layer.CreateField(ogr.FieldDefn("subject", ogr.OFTInteger64))
        layer.StartTransaction()
    for subject, rows in fixes.items():
        try:
            place, covariance = huber(*np.array(rows).T)
            ring = place + (np.linalg.cholesky(covariance) @ CIRCLE).T
        except np.linalg.LinAlgError:
            continue
        for layer, shape in zip(layers, (shapely.points(place), shapely.polygons(ring))):
            feature = ogr.Feature(layer.GetLayerDefn())
            feature.SetField(0, subject)
            feature.SetGeometry(ogr.CreateGeometryFromWkb(shape.wkb))
            layer.CreateFeature(feature)
    for layer in layers:
        layer.CommitTransaction()


if __name__ == "__main__":
    main(*sys.argv[1:])
