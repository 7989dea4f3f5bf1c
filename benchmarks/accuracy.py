"""Table V of Thomee et al. for every method: on simulated photos of real outlines, and real sets.

python -m benchmarks.accuracy [outlines] [tuning] [the name of a real set]...
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from poi_density_plugin.core.evaluate import tables
from poi_density_plugin.core.evaluate.compare import Comparison, Contender, compare
from poi_density_plugin.core.evaluate.dataset import Dataset
from poi_density_plugin.core.evaluate.metrics import Truth
from poi_density_plugin.core.evaluate.observers import Tourist
from poi_density_plugin.core.evaluate.report.page import number
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.evaluate.trials import Design
from poi_density_plugin.core.evaluate.tune import tune
from poi_density_plugin.core.geodesy import GEOD, wrap_degrees
from poi_density_plugin.core.locate.registry import METHODS
from poi_density_plugin.core.locate.settings import Settings

from .harness import real_data, table, timed
from .real_sets import REAL_SETS, paper_outlines, real_landmarks

#: Tables IV and V: inside (%), mean, SD and median distance (m), and overlap.
PUBLISHED = {
    "sightline-density": (46.21, 33.81, 83.06, 2.44, 0.16),
    "geo-relevance": (25.74, 411.69, 712.21, 27.79, 0.01),
    "average": (14.79, 113.58, 127.29, 74.16, math.nan),
    "dbscan": (31.36, 44.50, 77.70, 14.64, 0.10),
    "p-dbscan": (24.37, 57.69, 82.54, 33.42, 0.07),
    "x-means": (20.86, 69.19, 102.88, 35.46, 0.05),
    "em": (24.32, 74.58, 116.36, 40.26, 0.04),
}
#: Table II and section 5: how many of the 105 landmarks have fewer than so many photos.
FEWER_THAN = {15: 0, 20: 2, 30: 7, 40: 15, 60: 36, 80: 50, 100: 58, 200: 80, 1913: 105}
#: The columns that end every table: their key in the summary, and their format.
COMMON = {
    "R²": ("r2_distance", ".2f"),
    "In 95% radius (%)": ("covered_pct", ".0f"),
    "Failed": ("failed", "d"),
    "ms per photo": ("ms_per_photo", ".3f"),
}
#: Not the seed that the tourist model was calibrated with.
SEED = 2016


def simulated_landmarks(folder: Path) -> tuple[Dataset, np.ndarray]:
    """The paper's outlines with its numbers of photos, and which of those show their subject."""
    outlines = paper_outlines(folder)
    places = (np.random.default_rng(SEED).permutation(len(outlines)) + 0.5) * 105 / len(outlines)
    counts = np.exp(np.interp(places, list(FEWER_THAN.values()), np.log(list(FEWER_THAN))))
    seen, relevant = simulate(outlines, counts.astype(int), Tourist(most_photos=10), SEED)
    return Dataset(seen, Truth.of(outlines)), relevant


def outlines(folder: Path) -> None:
    landmarks, relevant = simulated_landmarks(folder)
    seen, truth = landmarks.observations, landmarks.truth
    centre = truth.longitude[seen.group], truth.latitude[seen.group]
    off = abs(wrap_degrees(GEOD.inv(seen.longitude, seen.latitude, *centre)[0] - seen.azimuth))
    table(
        "The simulated tourists beside section 3.3",
        ["Share of photos", "Simulated", "Paper"],
        [
            ("not of the subject", f"{1 - relevant.mean():.0%}", "46%"),
            ("of the rest, within 20°", f"{np.mean(off[relevant] < 20):.0%}", "about 50%"),
            ("of the rest, over 60° off", f"{np.mean(off[relevant] > 60):.0%}", "almost 30%"),
        ],
    )
    result = compare(landmarks, list(map(Contender, METHODS)), Design(repeats=2, seed=SEED))
    table(
        f"Simulated photos of {len(landmarks)} real outlines, {len(result.trials):,} samples "
        "(in brackets, the paper's figures on its real photos)",
        ["Method", "Inside (%)", "Mean (m)", "SD (m)", "Median (m)", "Overlap", *COMMON],
        _beside_paper(result),
    )
    by_photos = tables.by_photos(result)
    means = by_photos["mean_m"].reshape(len(METHODS), -1)
    table(
        "Simulated photos: mean distance (m) by number of photos",
        ["Method", *by_photos["photos"][: means.shape[1]]],
        ([name, *row] for name, row in zip(METHODS, means.tolist())),
    )


def _common(summary: tables.Table, row: int) -> list[str]:
    return [number(summary[key][row], form) for key, form in COMMON.values()]


def _beside_paper(result: Comparison) -> Iterator[list[str]]:
    summary = tables.summary(result)
    keys = "inside_pct", "mean_m", "sd_m", "median_m", "overlap"
    for row, name in enumerate(result.scores):
        published = PUBLISHED.get(name, [math.nan] * len(keys))
        cells = [
            number(summary[key][row], form) + ("" if math.isnan(theirs) else f" ({theirs:{form}})")
            for key, form, theirs in zip(keys, (".0f", ",.1f", ",.0f", ".1f", ".2f"), published)
        ]
        yield [name, *cells, *_common(summary, row)]


def real_set(folder: Path, name: str) -> None:
    """Every method as it comes, and those with lengths also with them scaled to the set."""
    landmarks, scale = real_landmarks(folder / name), REAL_SETS[name][0] / 100
    scaled = [
        Contender("sightline-density", Settings(0, 55 * scale, 500 * scale, 5.5 * scale)),
        Contender("geo-relevance", Settings(max_distance=500 * scale, cell_size=5.5 * scale)),
        Contender(
            "compass-clustering", Settings(max_distance=500 * scale, cluster_radius=25 * scale)
        ),
    ]
    result = compare(landmarks, [*map(Contender, METHODS), *scaled], Design(repeats=0))
    summary = tables.summary(result)
    table(
        f"Real {name}: {len(landmarks.observations):,} bearings of {len(landmarks)} subjects",
        ["Method", "Mean (m)", "SD (m)", "Median (m)", *COMMON],
        (
            [
                method.replace("tuned", f"lengths × {scale:g}"),
                *(float(summary[key][row]) for key in ("mean_m", "sd_m", "median_m")),
                *_common(summary, row),
            ]
            for row, method in enumerate(result.scores)
        ),
    )


def tuning(folder: Path) -> None:
    landmarks = simulated_landmarks(folder)[0]
    seconds, result = timed(lambda: tune(landmarks, design=Design(seed=SEED)))
    summary = tables.summary(result.test)
    chosen = {winner.name: winner.settings for winner in result.searched}
    table(
        f"Full search on simulated photos in {seconds:.0f} s, subjects split {result.split}",
        ["Method", "Settings", "Mean on those kept back (m)", "Overlap"],
        (
            [name, chosen.get(name, "defaults"), *rest]
            for name, *rest in zip(result.test.scores, summary["mean_m"], summary["overlap"])
        ),
    )


def main(parts: list[str]) -> None:
    """Without arguments: the outlines alone. The tuning takes minutes."""
    if folder := real_data():
        for part in parts or ["outlines"]:
            if part in REAL_SETS:
                real_set(folder, part)
            else:
                {"outlines": outlines, "tuning": tuning}[part](folder)


if __name__ == "__main__":
    main(sys.argv[1:])
