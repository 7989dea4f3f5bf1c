"""Footprints beside the paper's, widths beside real façades, and matches to buildings."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from poi_density_plugin.core.evaluate.dataset import Dataset
from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.core.locate.buildings import match_buildings
from poi_density_plugin.core.locate.run import locate
from simulation.streets import simulate_streets

from .harness import real_data, table
from .real_sets import SENSORS, real_landmarks, with_sensors

TRIALS = 20


def _neighbours(landmark: Dataset, rng: np.random.Generator) -> np.ndarray:
    """The landmark among blocks that fill all the ground but where its photographers stand."""
    truth, seen = landmark.truth, landmark.observations
    frame, outline = Frame(truth.longitude[0], truth.latitude[0]), truth.shapes[0]
    cameras = shapely.multipoints(np.column_stack(frame.project(seen.longitude, seen.latitude)))
    square = shapely.convex_hull(cameras | shapely.shortest_line(outline, cameras.centroid))
    side = rng.uniform(20, 45)
    x, y = np.meshgrid(*(np.arange(-500, 500, side + 8) + rng.uniform(0, side) for _ in "xy"))
    blocks = shapely.box(x, y, x + side, y + side).ravel()
    blocks = blocks[shapely.distance(blocks, outline | square) > 4]
    return frame.unproject_geometry(np.append(blocks, outline))


def outlines(folder: Path) -> None:
    tourists, rng = real_landmarks(folder / "tourists", outlines=True), np.random.default_rng(102)

    def rows() -> Iterator[list[Any]]:
        for index in np.flatnonzero(tourists.truth.has_area()):
            landmark = tourists.take(np.array([index]))
            for name, sensors in {"none": (0, 0, 0), **SENSORS}.items():
                scores = []
                for _ in range(TRIALS):
                    seen = with_sensors(landmark, 60, sensors, rng).observations
                    runs = (
                        locate(seen),
                        locate(seen, "sightline-density"),
                        locate(seen, buildings=_neighbours(landmark, rng)),
                    )
                    scores.append([landmark.truth.score(run.locations)[1][0] for run in runs])
                yield [landmark.observations.group_names[0], name, *np.mean(scores, axis=0)]

    header = ["Landmark", "Sensor errors", "adaptive", "Paper's", "With BUILDINGS"]
    table("Overlap with the real outline, from 60 real poses", header, rows())
    runs = [
        locate(with_sensors(tourists, 60, SENSORS["phone"], rng).observations)
        for _ in range(TRIALS)
    ]
    widths = np.median([[each.width for each in run.locations] for run in runs], axis=0)
    table(
        "Median width from 60 real poses with phone errors",
        ["Landmark", "width_m"],
        zip(tourists.observations.group_names, widths),
    )


def streets() -> None:
    def rows() -> Iterator[list[Any]]:
        for photos in (10, 40):
            town = simulate_streets(25, 400, photos, 102, Frame(13, 51))
            for occlusion in (False, True):
                matches = match_buildings(town.observations, town.buildings, occlusion=occlusion)
                first = matches.rank == 1
                right = (matches.building[first] == town.subjects[matches.group[first]]).sum()
                claimed = 100 * matches.probability[first].mean()
                yield [
                    photos,
                    "on" if occlusion else "off",
                    100 * right / len(town.subjects),
                    claimed,
                ]

    header = ["Photos", "OCCLUSION", "Right building first (%)", "Mean probability claimed (%)"]
    table("matchbuildings: 400 buildings on simulated streets", header, rows())


if __name__ == "__main__":
    if data := real_data():
        outlines(data)
    streets()
