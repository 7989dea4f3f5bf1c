"""Fits the patterns in which people stand, and tests the façade's on landmarks left out of its fit.

The first table is the source of the numbers in `adaptive.standpoints.PATTERNS`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from poi_density_plugin.core.evaluate.dataset import Dataset
from poi_density_plugin.core.evaluate.metrics import Truth
from poi_density_plugin.core.evaluate.observers import Tourist
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.job import SERIAL_JOB
from poi_density_plugin.core.locate.adaptive import standpoints
from poi_density_plugin.core.locate.adaptive.batching import batches
from poi_density_plugin.core.locate.adaptive.cells import FINE, Cells
from poi_density_plugin.core.locate.adaptive.search import Ground
from poi_density_plugin.core.locate.adaptive.standpoints import PATTERNS, Features, Pattern
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY, Settings

from .harness import real_data, table
from .real_sets import SENSORS, paper_outlines, real_landmarks, with_sensors

SIZES = (5, 10, 20, 60)
#: The features at the true place and then over all the ground, and the rest of the log mass.
Examples = tuple[Features, np.ndarray]


def examples(layers: Sequence[Dataset], are_photos: bool) -> Examples:
    parts = []
    for layer in layers:
        seen, truth = layer.observations, layer.truth
        for batch, _ in batches(seen, np.full(len(seen), -1), Settings(), SERIAL_JOB):
            true = Cells.at(batch.point(truth.longitude[batch.group], truth.latitude[batch.group]))
            true = true._replace(area=np.ones_like(true.area))
            cells = Cells(*map(np.hstack, zip(true, Ground.of(batch, FINE).cells)))
            features = Features.of(batch, cells)
            rest = np.log(cells.area) + are_photos * features.log_photo_factor(batch.scale)
            parts.append([*features, rest])
    *columns, rest = (np.concatenate(column).astype(float) for column in zip(*parts))
    return Features(*columns), rest


def fitted(start: Pattern, sets: Sequence[Examples]) -> Pattern:
    """By maximum likelihood of the true places, each set counting alike."""

    def pattern(values: np.ndarray) -> Pattern:
        scatter, fan = (
            (middle, np.exp(log_scale)) for middle, log_scale in values[1:].reshape(2, 2)
        )
        return start._replace(decay=values[0], scatter=start.scatter and scatter, fan=fan)

    def loss(values: np.ndarray) -> float:
        logs = [features.log_density(pattern(values)) + rest for features, rest in sets]
        # A mistyped position must not rule the fit.
        return np.mean(
            [(logsumexp(v[:, 1:], axis=1) - v[:, 0]).clip(None, 14).mean() for v in logs]
        )

    # With a decay of 2, every doubling of the distance would be as likely as the last.
    bounds = [(2.5, None), *[(None, None)] * 4]
    return pattern(minimize(loss, [3, -1, -0.5, -2, 0], bounds=bounds).x)


def main(folder: Path) -> None:
    rng, tourists = np.random.default_rng(5), real_landmarks(folder / "tourists")
    facades = [
        examples([with_sensors(one, size, SENSORS["phone"], rng) for size in SIZES * 8], True)
        for one in (tourists.take(np.array([i])) for i in range(len(tourists)))
    ]
    outlines, model = paper_outlines(folder), Tourist(facade_share=0)
    simulated = [
        Dataset(simulate(outlines, size, model, size).observations, Truth.of(outlines))
        for size in SIZES
    ]
    surveys = ("phones", "collars", "fireballs", "songbirds")
    sets = {
        "façade": facades,
        "all round": [examples(simulated, True)],
        "survey": [examples([real_landmarks(folder / name)], False) for name in surveys],
    }
    fits = {name: fitted(PATTERNS[name], each) for name, each in sets.items()}
    table(
        "The patterns by maximum likelihood",
        ["Pattern", "Decay", "Scatter", "Fan"],
        (
            [name, p.decay, *(each and np.round(each, 2) for each in p[2:])]
            for name, p in fits.items()
        ),
    )

    tourists = real_landmarks(folder / "tourists", outlines=True)
    others = [
        fitted(PATTERNS["façade"], facades[:i] + facades[i + 1 :]) for i in range(len(facades))
    ]

    def errors(layer: Dataset, method: str = "adaptive") -> np.ndarray:
        return layer.truth.score(
            locate(layer.observations, method, wanted=ESTIMATE_ONLY).locations
        )[0]

    def left_out(layer: Dataset, index: int) -> float:
        new = {**PATTERNS, "façade": others[index]}
        components = [(kind, each) for kind in (0, 1) for each in new.values()]
        with patch.multiple(standpoints, PATTERNS=new, COMPONENTS=components):
            return errors(layer)[index]

    def rows() -> Iterator[list[Any]]:
        rng, means = np.random.default_rng(101), []
        for name, sensors in SENSORS.items():
            for size in SIZES:
                trials = [
                    [
                        errors(layer),
                        [left_out(layer, i) for i in range(len(layer))],
                        errors(layer, "sightline-density"),
                    ]
                    for layer in (with_sensors(tourists, size, sensors, rng) for _ in range(12))
                ]
                means.append(np.mean(trials, axis=(0, 2)))
                yield [name, size, *means[-1], *(means[-1][:2] / means[-1][2])]
        yield [
            "both",
            "all",
            *np.mean(means, axis=0),
            *(np.sum(means, 0)[:2] / np.sum(means, 0)[2]),
        ]

    header = [
        "Sensors",
        "Photos",
        "adaptive (m)",
        "Left out (m)",
        "Paper's (m)",
        "Ratio",
        "Left out",
    ]
    table("Real tourists' poses at 8 landmarks, with simulated sensors: mean error", header, rows())


if __name__ == "__main__":
    if data := real_data():
        main(data)
