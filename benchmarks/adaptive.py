"""The default method against its targets, on seeds that it was not tuned on.

Its errors on the real sets are in `benchmarks.accuracy`.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from poi_density_plugin.core.evaluate.metrics import Truth
from poi_density_plugin.core.evaluate.observers import Instrument, Tourist
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.geodesy import Frame, area
from poi_density_plugin.core.locate.buildings import match_buildings
from poi_density_plugin.core.locate.result import Location
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import Wanted
from poi_density_plugin.core.observations import Observations
from simulation.streets import simulate_streets

from .accuracy import REAL_SETS, real_landmarks
from .harness import real_data, table

SHAPES = Wanted(density=False, probability=False)
SIZES, SEEDS = (5, 10, 20, 40, 100), (101, 102, 103)
#: Other tourists: they aim anywhere on the outline from outside it, with looser compasses.
OUTSIDERS = Tourist(
    distance=40,
    distance_per_radius=1,
    azimuth_error=12,
    broken_compass_share=0.25,
    neighbour_share=0,
    far_share=0.05,
    within_share=0,
    detail_share=1,
)


def _one_by_one(seen: Observations) -> list[Location]:
    """Each group in a run of its own, with nothing to learn from."""
    groups = (seen.take(rows) for rows in seen.group_rows())
    alone = (replace(g, group=g.group * 0, group_names=(None,)) for g in groups)
    return [locate(group, wanted=SHAPES).locations[0] for group in alone]


def tourists(folder: Path) -> None:
    features = json.loads((folder / "footprints/footprints.geojson").read_text("utf-8"))["features"]
    outlines = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    truth = Truth.of(outlines)

    def means(model: Tourist, size: int, seeds: Sequence[int], alone: bool = False) -> np.ndarray:
        scores = []
        for seed in seeds:
            seen = simulate(outlines, size, model, 1000 * size + seed).observations
            ours = _one_by_one(seen) if alone else locate(seen, wanted=SHAPES).locations
            theirs = locate(seen, "sightline-density", wanted=SHAPES).locations
            scores.append([np.mean(truth.score(found), axis=1) for found in (ours, theirs)])
        return np.mean(scores, axis=0)

    def row(title: str, scores: np.ndarray) -> list[Any]:
        return [title, *(float(v) for pair in scores.T for v in (*pair, pair[0] / pair[1]))]

    def rows() -> Iterator[list[Any]]:
        bins = [means(Tourist(), size, SEEDS) for size in SIZES]
        yield from map(row, map(str, SIZES), bins)
        yield row("All sizes", np.mean(bins, axis=0))
        for title, model, alone in (
            ("each group alone", Tourist(), True),
            ("other tourists", OUTSIDERS, False),
        ):
            yield row(
                f"All sizes, {title}",
                np.mean([means(model, size, SEEDS[:1], alone) for size in SIZES], axis=0),
            )

    header = ["Photos", "Distance (m)", "Paper's", "Ratio", "Overlap", "Paper's", "Ratio"]
    table(
        f"adaptive beside sightline-density: simulated photos of {len(outlines)} real outlines",
        header,
        rows(),
    )


def _regions(found: Sequence[Location], targets: np.ndarray) -> list[float]:
    """The percentage of regions that hold their target, and the median region's radius."""
    regions = [location.uncertainty for location in found]
    middle = np.median([area(region) for region in regions if region is not None])
    return [100 * float(shapely.contains(regions, targets).mean()), float(np.sqrt(middle / np.pi))]


def coverage(folder: Path | None) -> None:
    def row(title: str, seen: Observations, targets: np.ndarray, alone: bool = False) -> list[Any]:
        ours = _one_by_one(seen) if alone else locate(seen, wanted=SHAPES).locations
        return [
            title,
            *_regions(ours, targets),
            *_regions(locate(seen, "lenth-mle").locations, targets),
        ]

    def rows() -> Iterator[list[Any]]:
        targets = shapely.points(np.linspace(10, 12, 600), 50)
        rough = Instrument(azimuth_error=12, stray_share=0.15)
        for title, model in (("3° error", Instrument()), ("12° error, 15% stray", rough)):
            for size in (4, 10, 40):
                seen = simulate(targets, size, model, 100 + size).observations
                yield row(f"Simulated, {size} bearings, {title}", seen, targets)
        for size in (4, 10):
            seen = simulate(targets[:200], size, Instrument(), 200 + size).observations
            yield row(
                f"Simulated, {size} bearings, 3° error, each group alone", seen, targets[:200], True
            )
        for name in REAL_SETS if folder else ():
            real = real_landmarks(folder / name)
            yield row(
                f"Real: {name}",
                real.observations,
                shapely.points(real.truth.longitude, real.truth.latitude),
            )

    header = ["Bearings", "Holds the truth (%)", "Radius (m)", "Lenth's ellipse (%)", "Radius (m)"]
    table("UNCERTAINTY, and the radius of a circle with its median area", header, rows())


def buildings() -> None:
    town = simulate_streets(25, 400, 40, 101, Frame(13, 51))

    def row(occlusion: bool) -> list[Any]:
        matches = match_buildings(town.observations, town.buildings, occlusion=occlusion)
        first = matches.rank == 1
        right = (matches.building[first] == town.subjects[matches.group[first]]).sum()
        return [
            "on" if occlusion else "off",
            100 * right / len(town.subjects),
            100 * matches.probability[first].mean(),
        ]

    header = ["OCCLUSION", "Right building first (%)", "Mean probability claimed (%)"]
    table(
        "matchbuildings: 400 buildings on simulated streets, 40 photos each",
        header,
        map(row, (False, True)),
    )


if __name__ == "__main__":
    if folder := real_data():
        tourists(folder)
    coverage(folder)
    buildings()
