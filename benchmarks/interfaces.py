"""Speed through each interface, on simulated layers in the forms that people bring them in."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from osgeo import gdal

import poi_density_plugin
from poi_density_plugin.core.evaluate.observers import Instrument
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY
from scripts.headless import start

from .harness import qgis_process, scratch, table, timed, write_points
from .speed import FILES, grouped_city, surveyed

ROWS = 200_000
POINTS = {"ESTIMATES": "points.gpkg"}
GROUPED = {"GROUP_FIELD": "subject"}


def _photos() -> pd.DataFrame:
    """A city's photos with text groups, dates as text, photographers and 20 tags each."""
    seen, rng = grouped_city(ROWS), np.random.default_rng(17)
    words = np.char.add("word", (rng.zipf(1.3, (len(seen), 19)) % 50_000).astype(str)).tolist()
    subject = np.char.add("sight", seen.group.astype(str))
    columns = {
        "longitude": seen.longitude,
        "latitude": seen.latitude,
        "azimuth": seen.azimuth,
        "subject": subject,
        "user": np.char.add("person", seen.user.astype(str)),
        "time": np.asarray(seen.time).astype("M8[s]").astype(str),
        "tags": [";".join([own, *more]) for own, more in zip(subject, words)],
    }
    return pd.DataFrame(columns)


def _unequal() -> pd.DataFrame:
    """Clean bearings in 3,000 groups, whose sizes fall with their rank from 25,000 to 8."""
    parts = []
    for first, last in zip(edges := np.unique(np.geomspace(1, 3001, 40).astype(int)), edges[1:]):
        rank = np.arange(first, last)
        places = shapely.points(13 + rank % 55 / 30, 49 + rank // 55 / 50)
        seen = simulate(places, 25_000 // first, Instrument(), seed=first).observations
        parts.append(_frame(seen))
        parts[-1]["subject"] += first
    return pd.concat(parts, ignore_index=True)


def _frame(seen: Any) -> pd.DataFrame:
    columns = {name: getattr(seen, name) for name in ("longitude", "latitude", "azimuth")}
    return pd.DataFrame(columns | {"subject": seen.group})


def _layer(frame: pd.DataFrame, name: str) -> str:
    columns = {column: values.to_numpy() for column, values in frame.items()}
    x, y = columns.pop("longitude"), columns.pop("latitude")
    return str(write_points(scratch() / f"{name}.gpkg", x, y, **columns))


def _season() -> tuple[str, dict[str, Any]]:
    """A field sheet with a row for each bearing: 50 animals, from four stations at a time."""
    frame = _frame(surveyed(ROWS // 4, 4))
    hours = pd.to_timedelta(frame.pop("subject"), "h") + pd.Timestamp("2020-01-01")
    frame["animal"] = np.arange(len(frame)) // 4 % 50
    frame["date"], frame["time"] = (hours.dt.strftime(form) for form in ("%d/%m/%Y", "%H:%M"))
    frame.to_csv(path := scratch() / "sheet.csv", index=False)
    fields = {"X_FIELD": "longitude", "Y_FIELD": "latitude", "AZIMUTH_FIELDS": "azimuth"}
    fields |= {"DATE_FIELD": "date", "TIME_FIELD": "time", "INDIVIDUAL_FIELD": "animal"}
    return str(path), fields | {"CRS": "EPSG:4326"}


def _cases() -> Iterator[tuple[Any, ...]]:
    """A title, algorithm, input, parameters, outputs, and the same call in Python if it has one."""
    from qgis.core import QgsFeatureRequest, QgsVectorLayer

    photos = _photos()
    layer = _layer(photos, "photos")
    grouped = partial(poi_density_plugin.locate, photos, group="subject", wanted=ESTIMATE_ONLY)
    yield "GeoPackage", "locate", layer, GROUPED, POINTS, grouped
    for title, ending in ("Shapefile", "shp"), ("GeoJSON", "geojson"):
        gdal.VectorTranslate(path := str(scratch() / f"photos.{ending}"), layer)
        yield title, "locate", path, GROUPED, POINTS, None
    photos.to_csv(path := scratch() / "photos.csv", index=False)
    text = f"delimitedtext://{path.as_uri()}?xField=longitude&yField=latitude&crs=EPSG:4326"
    yield "CSV", "locate", text, GROUPED, POINTS, None
    memory = QgsVectorLayer(layer).materialize(QgsFeatureRequest())
    yield "memory layer", "locate", memory, GROUPED, POINTS, None
    yield (
        "half, by a filter",
        "locate",
        f"{layer}|subset=azimuth < 180",
        GROUPED,
        POINTS,
        None,
    )

    who = {"USER_FIELD": "user", "TIME_FIELD": "time"}
    dated = partial(grouped, user="user", time="time")
    yield "with users and dates", "locate", layer, GROUPED | who, POINTS, dated
    yield "and every file as output", "locate", layer, GROUPED | who, FILES, None
    unequal = _unequal()
    python = partial(grouped.func, unequal, **grouped.keywords)
    yield "groups of 8 to 25,000", "locate", _layer(unequal, "unequal"), GROUPED, POINTS, python

    tagged, options = who | {"TAGS_FIELD": "tags"}, {"user": "user", "time": "time", "tags": "tags"}
    for name, function in ("discover", "discover"), ("events", "find_events"):
        python = partial(getattr(poi_density_plugin, function), photos, **options)
        yield "20 tags a photo", name, layer, tagged, POINTS, python
    yield "20 tags a photo", "tagclusters", layer, tagged, {"OUTPUT": "out.gpkg"}, None
    yield "a field sheet", "preparebearings", *_season(), {"OUTPUT": "out.gpkg"}, None


def _as_task(algorithm: str, parameters: dict[str, Any]) -> None:
    """Run on a task's thread while the event loop goes on, as the dialog does."""
    from qgis import core
    from qgis.PyQt.QtCore import QEventLoop

    context, feedback = core.QgsProcessingContext(), core.QgsProcessingFeedback()
    instance = core.QgsApplication.processingRegistry().createAlgorithmById(algorithm)
    task = core.QgsProcessingAlgRunnerTask(instance, parameters, context, feedback)
    loop = QEventLoop()
    task.executed.connect(lambda succeeded, _: loop.exit(not succeeded))
    core.QgsApplication.taskManager().addTask(task)
    if loop.exec():
        raise RuntimeError(feedback.textLog())


def main(only: list[str]) -> None:
    start()
    import processing

    def files(outputs: dict[str, str]) -> dict[str, str]:
        folder = Path(tempfile.mkdtemp(dir=scratch()))
        return {name: str(folder / file) for name, file in outputs.items()}

    def rows() -> Iterator[list[Any]]:
        for title, name, layer, parameters, outputs, python in _cases():
            if only and not {name, title}.intersection(only):
                continue
            algorithm, given = f"poidensity:{name}", {"INPUT": layer, **parameters}
            read = {"INPUT_LAYER": layer, "FIELD_NAME": "azimuth"}
            yield [
                f"`{name}`",
                title,
                timed(partial(processing.run, "qgis:basicstatisticsforfields", read))[0],
                timed(partial(_as_task, algorithm, given | files(outputs)))[0],
                qgis_process(algorithm, **given, **files(outputs)).seconds
                if isinstance(layer, str)
                else "",
                timed(python)[0] if python else "",
            ]

    header = [
        "Algorithm",
        "Input",
        "Reading a field",
        "Dialog's task",
        "`qgis_process`",
        "Python",
    ]
    table(f"Seconds for {ROWS:,} rows", header, rows())


if __name__ == "__main__":
    main(sys.argv[1:])
