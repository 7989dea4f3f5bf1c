"""The default method on real bearings, then on simulated ones from seeds it was not tuned on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from poi_density_plugin.core.evaluate.dataset import Dataset
from poi_density_plugin.core.evaluate.metrics import Truth
from poi_density_plugin.core.evaluate.observers import Instrument, Tourist
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.geodesy import Frame, area, mean_positions
from poi_density_plugin.core.locate.result import Location
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import Settings, Wanted

from .harness import real_data, table
from .real_sets import REAL_SETS, paper_outlines, real_landmarks

SHAPES = Wanted(density=False, probability=False)
SIZES, SEEDS = (5, 10, 20, 40, 100), (101, 102, 103)
LENTH = ("lenth-mle", "lenth-huber", "lenth-andrews")


def _errors(real: Dataset, found: Sequence[Location]) -> np.ndarray:
    """A failure is scored at the cameras' mean."""
    seen, places = real.observations, np.array([(p.longitude, p.latitude) for p in found]).T
    mean = mean_positions(seen.longitude, seen.latitude, seen.group)
    return real.truth.distance(*np.where(np.isnan(places), mean, places))


def _held(truth: Truth, found: Sequence[Location], slack: float = 0) -> np.ndarray:
    """Whether each region comes within `slack` metres of the true place."""
    frames = map(Frame, truth.longitude, truth.latitude)
    regions = [frame.project_geometry(each.uncertainty) for frame, each in zip(frames, found)]
    return shapely.distance(regions, truth.shapes) <= slack


def real_sets(folder: Path) -> None:
    def row(name: str) -> list[Any]:
        real, (distance, slack) = real_landmarks(folder / name), REAL_SETS[name]
        seen, scale = real.observations, distance / 100  # the paper's lengths suit 100 m
        ours, *lenth = (locate(seen, m, wanted=SHAPES).locations for m in ("adaptive", *LENTH))
        scaled = Settings(0, 55 * scale, 500 * scale, 5.5 * scale)
        paper = (locate(seen, "sightline-density", each).locations for each in (Settings(), scaled))
        errors = _errors(real, ours)
        return [
            f"{name}: {len(seen):,} bearings of {len(real)}",
            errors.mean(),
            min(_errors(real, each).mean() for each in lenth),
            *(_errors(real, each).mean() for each in paper),
            *(100 * _held(real.truth, each, slack).mean() for each in (ours, lenth[0])),
            np.median([each.radius for each in ours]) / np.median(errors),
        ]

    header = ["Set", "adaptive (m)", "Lenth's best (m)", "Paper's (m)", "Paper's, scaled (m)"]
    header += ["Regions hold (%)", "Lenth's hold (%)", "Radius / median error"]
    table("Real bearings: mean error and 95% regions", header, map(row, REAL_SETS))


def calibration(folder: Path) -> None:
    def row(name: str) -> list[Any]:
        real, rng = real_landmarks(folder / name), np.random.default_rng(101)
        seen, truth, results = real.observations, real.truth, []
        plain = _errors(real, locate(seen, wanted=SHAPES).locations)
        for _ in range(10):
            is_known = rng.permutation(len(real)) < len(real) // 3
            places = zip(seen.group_names, zip(truth.longitude, truth.latitude), is_known)
            settings = Settings(known={group: place for group, place, known in places if known})
            found = locate(seen, settings=settings, wanted=SHAPES).locations
            ratio = _errors(real, found)[~is_known].mean() / plain[~is_known].mean()
            results.append([ratio, 100 * _held(truth, found)[~is_known].mean()])
        return [name, *np.mean(results, axis=0), np.min(results, axis=0)[1]]

    header = ["Set", "Error over that without", "Regions hold (%)", "At worst (%)"]
    title = "The other subjects when a random third is KNOWN, in 10 draws, with no allowance"
    table(title, header, map(row, ("collars", "phones")))


def tourists(folder: Path) -> None:
    outlines = paper_outlines(folder)
    truth = Truth.of(outlines)

    def means(model: Tourist, size: int) -> np.ndarray:
        layers = (simulate(outlines, size, model, 1000 * size + seed) for seed in SEEDS)
        runs = [
            [locate(seen, m, wanted=SHAPES).locations for m in ("adaptive", "sightline-density")]
            for seen, _ in layers
        ]
        return np.mean([[truth.score(found) for found in pair] for pair in runs], axis=(0, 3))

    def row(title: str, scores: np.ndarray) -> list[Any]:
        return [title, *(float(v) for pair in scores.T for v in (*pair, pair[0] / pair[1]))]

    def rows() -> Iterator[list[Any]]:
        bins = [means(Tourist(), size) for size in SIZES]
        yield from map(row, map(str, SIZES), bins)
        yield row("All sizes", np.mean(bins, axis=0))
        all_round = [means(Tourist(facade_share=0), size) for size in SIZES]
        yield row("All sizes, no façades", np.mean(all_round, axis=0))

    header = ["Photos", "Distance (m)", "Paper's", "Ratio", "Overlap", "Paper's", "Ratio"]
    table(f"Simulated photos of {len(outlines)} real outlines", header, rows())


def coverage() -> None:
    targets = shapely.points(np.linspace(10, 12, 600), 50)

    def row(size: int) -> list[Any]:
        seen, cells = simulate(targets, size, Instrument(), 100 + size).observations, [size]
        for method, settings in (
            ("adaptive", Settings(3, kind="instrument")),
            ("lenth-mle", Settings(3)),
            ("adaptive", Settings()),
        ):
            regions = [each.uncertainty for each in locate(seen, method, settings).locations]
            middle = np.median([area(region) for region in regions if region is not None])
            cells += [100 * shapely.contains(regions, targets).mean(), np.sqrt(middle / np.pi)]
        return cells

    header = ["Bearings", "σθ stated (%)", "m", "Lenth's, σθ stated (%)", "m", "Defaults (%)", "m"]
    title = "Simulated instruments with a 3° error: regions that hold the truth, and their size"
    table(title, header, map(row, (2, 3, 4, 10, 40)))


if __name__ == "__main__":
    if data := real_data():
        real_sets(data)
        calibration(data)
        tourists(data)
    coverage()
