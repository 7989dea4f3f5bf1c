"""Speed and memory of locating, on simulated photos, beside QGIS's own tools in the same run.

python -m benchmarks.speed [city] [lines] [core] [methods] [world] [small]
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from poi_density_plugin.core.evaluate.observers import Instrument
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.core.locate.buildings import match_buildings
from poi_density_plugin.core.locate.registry import METHODS
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import Settings
from poi_density_plugin.core.observations import Observations
from simulation.city import simulate_city
from simulation.streets import simulate_streets

from .harness import measured, qgis_process, run_heatmap, scratch, table, timed, write_points

PAPER = "sightline-density"
#: UTM zone 33N, which holds the simulated city.
EPSG = 32633


def _layer(seen: Observations, name: str) -> Path:
    from rasterio.warp import transform

    x, y = transform("EPSG:4326", f"EPSG:{EPSG}", seen.longitude, seen.latitude)
    columns = {"azimuth": seen.azimuth, "subject": seen.group}
    return write_points(scratch() / f"{name}.gpkg", x, y, EPSG, **columns)


def _outputs() -> dict[str, Path]:
    files = {"DENSITY": "d.tif", "ESTIMATES": "e.gpkg", "FOOTPRINTS": "f.gpkg"}
    return {name: scratch() / file for name, file in files.items()}


def _landmarks(count: int) -> list[shapely.Geometry]:
    """Buildings from 15 to 200 m long, a few kilometres apart."""
    side = round(count**0.5) + 1
    return [
        Frame(13 + i % side / 30, 49 + i // side / 50).unproject_geometry(
            shapely.box(0, 0, size, 40)
        )
        for i, size in enumerate(np.geomspace(15, 200, count))
    ]


def city() -> None:
    def rows() -> Iterator[list[Any]]:
        for count in (100_000, 1_000_000):
            seen = simulate_city(300, round(count / 1.2), seed=11).observations
            layer, outputs = _layer(seen, f"city{count}"), _outputs()
            heatmap = run_heatmap(layer)
            yield [f"{count:,}", "QGIS Heatmap", heatmap.seconds, heatmap.megabytes, 1]
            for method in (PAPER, "adaptive"):
                run = qgis_process("poidensity:locate", INPUT=layer, METHOD=method, **outputs)
                ratio = heatmap.seconds / run.seconds
                yield [f"{count:,}", f"locate, {method}", run.seconds, run.megabytes, ratio]

    header = ["Photos", "Tool", "Seconds", "Peak MB", "Times faster"]
    table("One city, whole `qgis_process` call with three outputs", header, rows())


def lines() -> None:
    """Both inside a running QGIS and as whole calls, where start-up takes most of ours."""
    import processing

    from scripts.headless import start

    start()
    layer = str(_layer(simulate(_landmarks(1), 2000, seed=12).observations, "lines"))
    rays, outputs = str(scratch() / "rays.gpkg"), {k: str(v) for k, v in _outputs().items()}
    expression = "make_line($geometry, project($geometry, 500, radians(azimuth)))"
    theirs = {
        "native:geometrybyexpression": {
            "INPUT": layer,
            "OUTPUT_GEOMETRY": 1,
            "EXPRESSION": expression,
            "OUTPUT": rays,
        },
        "native:linedensity": {
            "INPUT": rays,
            "RADIUS": 55,
            "PIXEL_SIZE": 5.5,
            "OUTPUT": str(scratch() / "l.tif"),
        },
    }
    ours = {"INPUT": layer, "METHOD": PAPER, **outputs}
    inside = [
        timed(lambda: [processing.run(*step) for step in theirs.items()])[0],
        timed(lambda: processing.run("poidensity:locate", ours), 2)[0],
    ]
    whole = [
        sum(qgis_process(name, **parameters).seconds for name, parameters in theirs.items()),
        qgis_process("poidensity:locate", **ours).seconds,
    ]
    table(
        "2,000 photos against bearing lines and Line density (radius 55 m, 5.5 m cells)",
        ["Interface", "Native (s)", "sightline-density (s)", "Times faster"],
        [
            [name, *pair, pair[0] / pair[1]]
            for name, pair in (("`processing.run`", inside), ("`qgis_process`", whole))
        ],
    )


def core() -> None:
    def rows() -> Iterator[list[Any]]:
        landmarks = simulate(_landmarks(104), 321, seed=13).observations
        crowd = simulate(_landmarks(1), 200_000, seed=13).observations
        targets = shapely.centroid(_landmarks(20_000))
        season = simulate(targets, 4, Instrument(), seed=13).observations
        wide = Settings(sigma_azimuth=17.19, max_distance=5000)
        for title, seen, method, settings in (
            ("104 groups of 321", landmarks, PAPER, Settings()),
            ("104 groups of 321", landmarks, "adaptive", Settings()),
            ("2,000 photos, σθ = 0.3 rad, χ = 5 km", crowd.take(np.arange(2000)), PAPER, wide),
            ("2,000 groups of 4", season.take(np.arange(8000)), "adaptive", Settings()),
            ("20,000 groups of 4", season, "adaptive", Settings()),
            ("one group of 200,000", crowd, "adaptive", Settings()),
        ):
            seconds = timed(lambda: locate(seen, method, settings))[0]  # noqa: B023
            yield [title, method, seconds, 1000 * seconds / len(seen)]
        run = qgis_process(
            "poidensity:locate", INPUT=_layer(season, "season"), GROUP_FIELD="subject", **_outputs()
        )
        yield [
            "20,000 groups of 4, `qgis_process`",
            "adaptive",
            run.seconds,
            1000 * run.seconds / len(season),
        ]
        town = simulate_streets(130, 100, 40, 13, Frame(13, 51))
        seconds = timed(lambda: match_buildings(town.observations, town.buildings, occlusion=True))[
            0
        ]
        yield [
            f"100 groups of 40, {len(town.buildings):,} buildings",
            "matchbuildings",
            seconds,
            seconds / 4,
        ]

    table("The Python core", ["Work", "Method", "Seconds", "ms per photo"], rows())


def methods() -> None:
    sizes = {
        "30 × 100": (30, 100),
        "300 × 100": (300, 100),
        "1 × 20,000": (1, 20_000),
        "1 × 200,000": (1, 200_000),
    }
    layers = [simulate(_landmarks(groups), n, seed=14).observations for groups, n in sizes.values()]
    locate(layers[0].take(np.arange(20)), "dbscan")  # imports are not what is measured
    table(
        "Every method in the core: seconds for groups × photos",
        ["Method", *sizes],
        ([name, *(timed(lambda: locate(seen, name))[0] for seen in layers)] for name in METHODS),  # noqa: B023
    )


def map_world(count: int) -> None:
    """Photos in 300 cities round the world, as one group. It runs in a process of its own."""
    from poi_density_plugin.core.surface.geotiff import write_geotiff

    rng = np.random.default_rng(15)
    town = rng.integers(0, 300, count)
    longitude, latitude = rng.uniform(-180, 180, 300)[town], rng.uniform(-60, 70, 300)[town]
    latitude += rng.normal(0, 0.005, count)
    longitude += rng.normal(0, 0.005, count) / np.cos(np.radians(latitude))
    seen = Observations.of(longitude, latitude, rng.uniform(0, 360, count))
    start = time.perf_counter()
    write_geotiff(locate(seen, PAPER), scratch() / "world.tif")
    print(time.perf_counter() - start)


def world() -> None:
    def rows() -> Iterator[list[Any]]:
        for count in (1_000_000, 10_000_000):
            script = f"from benchmarks.speed import map_world; map_world({count})"
            _, megabytes, seconds = measured([sys.executable, "-c", script])
            yield [f"{count:,}", float(seconds), megabytes]

    table(
        "300 cities round the world, core, with the GeoTIFF",
        ["Photos", "Seconds", "Peak MB"],
        rows(),
    )


def small() -> None:
    layer = _layer(simulate(_landmarks(1), 50, seed=16).observations, "small")
    script = f"""
import time, processing
from processing.core.Processing import Processing
from qgis.core import QgsApplication, QgsVectorLayer
application = QgsApplication([], True); application.initQgis(); Processing.initialize()
def seconds(work):
    start = time.perf_counter(); work(); print(time.perf_counter() - start)
def load():
    global plugin
    import poi_density_plugin
    plugin = poi_density_plugin.classFactory(None); plugin.initProcessing()
seconds(load)
parameters = dict.fromkeys({list(_outputs())}, "TEMPORARY_OUTPUT")
for method in ("adaptive", "adaptive", {PAPER!r}):
    parameters.update(INPUT={str(layer)!r}, METHOD=method)
    seconds(lambda: processing.run("poidensity:locate", parameters))
application.exitQgis()
"""
    times = map(float, measured([sys.executable, "-c", script])[2].split())
    titles = (
        "Loading the plugin",
        "50 points, first run (imports included)",
        "50 points, adaptive",
        f"50 points, {PAPER}",
    )
    table("In a running QGIS", ["Work", "Seconds"], zip(titles, times))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (city, lines, core, methods, world, small)}
    for name in sys.argv[1:] or parts:
        parts[name]()
