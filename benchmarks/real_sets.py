"""The real sets with known subjects, and real tourists' poses with simulated sensors."""

from __future__ import annotations

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from shapely.geometry import shape

from poi_density_plugin.core.evaluate.dataset import Dataset, match_groups
from poi_density_plugin.core.geodesy import GEOD
from poi_density_plugin.core.reading.table import Table, read_table

#: Metres from observer to subject in each set, roughly, and by which its truth may be out.
REAL_SETS = {
    "phones": (17, 3),
    "collars": (300, 10),
    "fireballs": (185_000, 20_000),
    "songbirds": (27, 10),
    "beacons": (4, 0),
}
#: The scales of the GPS error in metres and the compass error in degrees, both Student's t with 3
#: degrees of freedom, and the share of strays.
SENSORS = {"phone": (7, 12, 0.05), "Flickr": (9, 12, 0.6)}


def real_landmarks(folder: Path, *, outlines: bool = False) -> Dataset:
    """With `outlines`, a subject that has one is that and not its point."""
    seen, truth = (_columns(folder / name) for name in ("observations.csv", "truth.csv"))
    position = seen["lon"].astype(float), seen["lat"].astype(float)
    columns = Table(*position, azimuth=seen["bearing"], group=seen["group"], fov=seen.get("fov"))
    points = shapely.points(truth["lon"].astype(float), truth["lat"].astype(float))
    subjects = dict(zip(truth["group"].tolist(), points))
    if outlines:
        subjects |= {
            each["properties"]["group"]: shape(each["geometry"])
            for each in _features(folder / "outlines.geojson")
        }
    return match_groups(
        read_table(columns).observations, np.array([*subjects.values()]), [*subjects]
    )


def paper_outlines(folder: Path) -> list[shapely.Geometry]:
    """The 104 landmarks of Thomee et al."""
    return [shape(each["geometry"]) for each in _features(folder / "footprints/footprints.geojson")]


def with_sensors(
    landmarks: Dataset, count: int, sensors: tuple[float, float, float], rng: np.random.Generator
) -> Dataset:
    """Up to `count` poses of each landmark, as a phone would have recorded them."""
    rows = [rng.permutation(each)[:count] for each in landmarks.observations.group_rows()]
    sample = landmarks.sample(np.arange(len(landmarks)), rows)
    seen, (gps, compass, stray) = sample.observations, sensors
    drift = gps * rng.standard_t(3, (len(seen), 2)) @ [1j, 1]
    longitude, latitude, _ = GEOD.fwd(
        seen.longitude, seen.latitude, np.angle(drift, True), abs(drift)
    )
    azimuth = seen.azimuth + compass * rng.standard_t(3, len(seen))
    azimuth = np.where(rng.random(len(seen)) < stray, rng.uniform(0, 360, len(seen)), azimuth)
    seen = replace(seen, longitude=longitude, latitude=latitude, azimuth=azimuth % 360)
    return replace(sample, observations=seen)


def _features(path: Path) -> list[dict]:
    return json.loads(path.read_text("utf-8"))["features"]


def _columns(path: Path) -> dict[str, np.ndarray]:
    with path.open(encoding="utf-8", newline="") as file:
        return {name: np.array(cells, object) for name, *cells in zip(*csv.reader(file))}
