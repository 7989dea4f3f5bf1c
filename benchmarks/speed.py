"""Speed and memory of locating, on simulated data, beside the alternatives in the same run.

python -m benchmarks.speed [targets] [folder] [lines] [core] [methods] [world] [small]
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any, Callable

import numpy as np
import shapely
from scipy.spatial import KDTree

from poi_density_plugin.core.evaluate.observers import Instrument
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.geodesy import Frame, unit_vectors
from poi_density_plugin.core.locate.buildings import match_buildings
from poi_density_plugin.core.locate.registry import METHODS
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import Settings
from poi_density_plugin.core.observations import Observations
from simulation.city import simulate_city
from simulation.streets import simulate_streets

from .harness import Run, measured, qgis_process, run_heatmap, scratch, table, timed, write_points

PAPER = "sightline-density"
#: UTM zone 33N, which holds the simulated city.
EPSG = 32633
#: Every output of `locate` that is one file and needs no further field.
FILES = {
    "DENSITY": "density.tif",
    **{
        name: f"{name.lower()}.gpkg"
        for name in [
            "ESTIMATES",
            "FOOTPRINTS",
            "UNCERTAINTY",
            "SIGHTLINES",
            "REJECTED",
            "OBSERVERS",
        ]
    },
}


def _layer(seen: Observations, name: str) -> Path:
    from rasterio.warp import transform

    x, y = transform("EPSG:4326", f"EPSG:{EPSG}", seen.longitude, seen.latitude)
    columns = {"azimuth": seen.azimuth, "subject": seen.group}
    return write_points(scratch() / f"{name}.gpkg", x, y, EPSG, **columns)


def _outputs(*names: str) -> dict[str, Path]:
    """New files for these outputs, or for the usual three."""
    folder = Path(tempfile.mkdtemp(dir=scratch()))
    return {name: folder / FILES[name] for name in names or ("DENSITY", "ESTIMATES", "FOOTPRINTS")}


def _rays() -> dict[str, Any]:
    """What makes Geometry by expression draw each bearing as a line."""
    expression = "make_line($geometry, project($geometry, 500, radians(azimuth)))"
    lines = str(_outputs("SIGHTLINES")["SIGHTLINES"])
    return {"OUTPUT_GEOMETRY": 1, "EXPRESSION": expression, "OUTPUT": lines}


def _landmarks(count: int) -> list[shapely.Geometry]:
    """Buildings from 15 to 200 m long, a few kilometres apart."""
    side = round(count**0.5) + 1
    return [
        Frame(13 + i % side / 30, 49 + i // side / 50).unproject_geometry(
            shapely.box(0, 0, size, 40)
        )
        for i, size in enumerate(np.geomspace(15, 200, count))
    ]


def surveyed(groups: int, size: int) -> Observations:
    """Clean bearings, of 3° error, on points a few kilometres apart."""
    return simulate(shapely.centroid(_landmarks(groups)), size, Instrument(), seed=13).observations


def grouped_city(photos: int) -> Observations:
    """Photos of 300 sights, each in the group that it is tagged with, or else the nearest."""
    city = simulate_city(300, round(photos / 1.2), seed=11)
    seen, sights = city.observations, KDTree(unit_vectors(city.longitude, city.latitude))
    group = sights.query(unit_vectors(seen.longitude, seen.latitude))[1]
    tagged, sight = seen.tags.matrix[:, :300].nonzero()
    group[tagged] = sight
    return replace(seen, group=group)


def _usual(run: Callable[[], Run]) -> Run:
    """The median of three runs, or a single one that is long enough to be steady."""
    first = run()
    return first if first.seconds > 15 else sorted([first, run(), run()], key=itemgetter(0))[1]


def _ours(name: str, layer: Path, *outputs: str, **parameters: str) -> Run:
    return _usual(
        lambda: qgis_process(f"poidensity:{name}", INPUT=layer, **parameters, **_outputs(*outputs))
    )


def _locate(layer: Path, *outputs: str, **parameters: str) -> Run:
    return _ours("locate", layer, *outputs, GROUP_FIELD="subject", **parameters)


def _loop(*files: Path) -> Run:
    script = Path(__file__).with_name("huber_loop.py")
    return Run(*measured([sys.executable, *map(str, (script, *files))])[:2], {})


def _pairs() -> Iterator[tuple[str, Run, str, Run | None]]:
    """Each piece of work with its run, and its baseline with that one's."""
    layer = _layer(surveyed(300, 3334), "clean")
    work = "A million clean bearings in 300 groups, three outputs"
    yield work, _locate(layer), "Heatmap", run_heatmap(layer)

    layer = _layer(grouped_city(10**6), "city")
    heatmap = "Heatmap", run_heatmap(layer)
    yield "A tourist city of a million in 300 groups, three outputs", _locate(layer), *heatmap
    for method in ("adaptive", PAPER):
        whole = _ours("locate", layer, METHOD=method)
        yield f"That city as one group, `{method}`", whole, *heatmap
    found = _ours("discover", layer)
    yield "`discover` on that city, three outputs", found, *heatmap

    season = surveyed(20_000, 4)
    layer, regions = _layer(season, "season"), ("ESTIMATES", "UNCERTAINTY")
    loop = "numpy loop", _usual(lambda: _loop(layer, *_outputs(*regions).values()))
    yield "20,000 fixes of 4 bearings, with regions", _locate(layer, *regions), *loop
    yield "The same with `lenth-huber`", _locate(layer, *regions, METHOD="lenth-huber"), *loop

    layer = _layer(surveyed(20, 10_000), "crowds")
    rays = _usual(lambda: qgis_process("native:geometrybyexpression", INPUT=layer, **_rays()))
    work = "20 clean groups of 10,000, with `SIGHTLINES`"
    yield work, _locate(layer, "ESTIMATES", "SIGHTLINES"), "Geometry by expression", rays

    layer = _layer(season.take(np.arange(20_000)), "fixes")
    work = "5,000 fixes of 4 bearings, all outputs but `DENSITY_FOLDER`"
    yield work, _locate(layer, *FILES), "", None


def targets() -> None:
    def rows() -> Iterator[list[Any]]:
        for work, ours, name, theirs in _pairs():
            beside = [name, theirs.seconds, theirs.seconds / ours.seconds] if theirs else [""] * 3
            yield [work, ours.seconds, ours.megabytes, *beside]

    header = ["Work", "Seconds", "Peak MB", "Baseline", "Its seconds", "Times faster"]
    table("Whole `qgis_process` calls", header, rows())


def folder() -> None:
    """Apart from `targets`, since writing and styling 5,000 rasters takes minutes."""
    run = _locate(_layer(surveyed(5000, 4), "all"), *FILES, DENSITY_FOLDER=str(scratch() / "each"))
    table("5,000 fixes of 4 bearings, all outputs", ["Seconds", "Peak MB"], [run[:2]])


def lines() -> None:
    """Both inside a running QGIS and as whole calls, where start-up takes most of ours."""
    import processing

    from scripts.headless import start

    start()
    layer = str(_layer(simulate(_landmarks(1), 2000, seed=12).observations, "lines"))
    rays, outputs = _rays(), {k: str(v) for k, v in _outputs().items()}
    theirs = {
        "native:geometrybyexpression": {"INPUT": layer, **rays},
        "native:linedensity": {
            "INPUT": rays["OUTPUT"],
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
        seen = simulate(_landmarks(1), 2000, seed=13).observations
        wide = Settings(sigma_azimuth=17.19, max_distance=5000)
        seconds = timed(lambda: locate(seen, PAPER, wide))[0]
        yield ["2,000 photos, σθ = 0.3 rad, χ = 5 km", PAPER, seconds, seconds / 2]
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
    parts = {part.__name__: part for part in (targets, folder, lines, core, methods, world, small)}
    for name in sys.argv[1:] or parts:
        parts[name]()
