"""Discovery and events on simulated cities and on real traffic lights.

python -m benchmarks.discover [cities] [noise] [towers] [lights] [corrections] [events] [alarms]
"""

from __future__ import annotations

import itertools
import logging
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from unittest import mock

import numpy as np
from sklearn.cluster import DBSCAN

from poi_density_plugin.core.discover.events import find_events
from poi_density_plugin.core.discover.mixture import (
    kinds,
    learning,
    odds,
    run,
    search,
    selection,
    streets,
)
from poi_density_plugin.core.discover.run import discover
from poi_density_plugin.core.geodesy import GEOD, Frame
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY, Settings
from poi_density_plugin.core.observations import Observations
from simulation import bearing_layers as layers
from simulation import towns
from simulation.city import DAY, NEW_YEAR, Happening, f1_score, simulate_city
from simulation.outings import dresden, shuffled_outings

from .harness import real_data, table

FIRST_SEED = 1000


def _seeds(count: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + count)


def _found(seen: Observations, *arguments: Any, **options: Any) -> np.ndarray:
    return layers.estimates(discover(seen, *arguments, wanted=ESTIMATE_ONLY, **options).subjects())


def _best_maxima(
    seen: Observations, truth: np.ndarray, tolerance: float, **settings: float
) -> float:
    """The paper's F1 at the cut-off that suits the truth best."""
    ranked = _found(seen, "sightline-density", Settings(**settings), cutoff=0)[: 3 * len(truth)]
    return max(f1_score(ranked[: k + 1], truth, tolerance)[0] for k in range(len(ranked)))


def _best_dbscan(
    longitude: np.ndarray, latitude: np.ndarray, truth: np.ndarray, tolerance: float, grid: Any
) -> float:
    frame, scores = Frame.around(longitude, latitude), []
    points = np.column_stack(frame.project(longitude, latitude))
    for radius, least in grid:
        label = DBSCAN(radius, min_samples=least).fit_predict(points)
        middles = np.reshape([points[label == k].mean(0) for k in range(label.max() + 1)], (-1, 2))
        scores.append(f1_score(np.column_stack(frame.unproject(*middles.T)), truth, tolerance)[0])
    return max(scores)


def _tourists(seed: int, has_users: bool) -> tuple[Observations, np.ndarray]:
    city = simulate_city(seed=seed)
    seen = (
        city.observations if has_users else replace(city.observations, user=city.observations.row)
    )
    return seen, np.column_stack([city.longitude, city.latitude])


def cities() -> None:
    makers = {
        "tourist model": lambda seed: _tourists(seed, True),
        "tourist model, photographers unknown": lambda seed: _tourists(seed, False),
        "viewpoints, 63% stray": lambda seed: layers.city(layers.at_viewpoints, seed),
        "50-300 m all round, 60% stray": lambda seed: layers.city(layers.ringed, seed),
        "old town, 22 buildings": towns.old_town,
        "archive, 103 subjects in 4,000 photos": towns.archive,
    }

    def scores(seen: Observations, truth: np.ndarray) -> list[float]:
        grid = (20, 10), (30, 20), (50, 30)
        return [
            *f1_score(_found(seen), truth, 40),
            _best_maxima(seen, truth, 40),
            _best_dbscan(seen.longitude, seen.latitude, truth, 40, grid),
        ]

    table(
        "Simulated cities, by default of 60 subjects and 24,000 photos: within 40 m, mean of 12",
        ["City", "F1", "Precision", "Recall", "Paper's maxima, best F1", "DBSCAN, best F1"],
        (
            [name, *np.mean([scores(*make(seed)) for seed in _seeds(12)], axis=0)]
            for name, make in makers.items()
        ),
    )


def noise() -> None:
    sizes = 100, 1000, 10_000
    table(
        "Subjects found in 5 simulated layers aimed at nothing",
        ["Cameras", *(f"{size:,} photos" for size in sizes)],
        (
            [kind, *(sum(len(_found(layers.noise(kind, s, n))) for s in _seeds(5)) for n in sizes)]
            for kind in layers.NOISES
        ),
    )


def towers() -> None:
    def resolved(build: Any, each: int) -> int:
        runs = (build(np.random.default_rng(seed), [0, 100], [each, each]) for seed in _seeds(20))
        return sum(f1_score(_found(seen), layers.degrees([0, 100]), 40)[0] == 1 for seen in runs)

    builds = {"50-300 m all round": layers.ringed, "viewpoints": layers.at_viewpoints}
    table(
        "Two simulated towers 100 m apart: runs out of 20 that give exactly those two, within 40 m",
        ["Cameras", "300 photos", "600 photos"],
        ([name, resolved(build, 150), resolved(build, 300)] for name, build in builds.items()),
    )


def _jittered(seen: Observations, seed: int) -> Observations:
    """With bearings moved by about 0.5°, and ranges by 3%."""
    turn, stretch = np.random.default_rng(seed).normal(size=(2, len(seen)))
    distance = seen.distance * np.exp(0.03 * stretch)
    return replace(seen, azimuth=(seen.azimuth + 0.5 * turn) % 360, distance=distance)


def lights() -> None:
    if (folder := real_data()) is None:
        return
    seen, truth = layers.traffic_lights(folder)
    found, moved = _found(seen), [_found(_jittered(seen, seed)) for seed in _seeds(20)]
    ends = GEOD.fwd(seen.longitude, seen.latitude, seen.azimuth, seen.distance)[:2]
    paper = {"sigma_position": 1.0, "max_distance": 20.0, "cell_size": 0.25}
    grid = list(itertools.product((1, 1.5, 2, 3), (1, 2, 3)))
    table(
        "50 real traffic lights, to which the kind instrument was fitted: F1",
        [
            "Within",
            "discover",
            "Jittered, mean of 20",
            "Paper's maxima (σv 1 m, χ 20 m), best",
            "DBSCAN of ends, best",
        ],
        (
            [
                f"{metres} m",
                f1_score(found, truth, metres)[0],
                np.mean([f1_score(each, truth, metres)[0] for each in moved]),
                _best_maxima(seen, truth, metres, **paper),
                _best_dbscan(*ends, truth, metres, grid),
            ]
            for metres in (3, 5)
        ),
    )


def corrections() -> None:
    switches: dict[str, Any] = {
        "nothing": (odds, "CLAIM", odds.CLAIM),
        "crowds as evidence": (learning, "HALF_TRUST", np.inf),
        "cost of misfit": (odds, "MISFIT", 0),
        "cost of satellites": (kinds, "PHOTOS", kinds.PHOTOS._replace(satellite=0)),
        "pairs": (selection, "PEER", np.inf),
        "streets": (streets, "SHOWN", np.inf),
        "GPS noise": (run, "with_drift", lambda scene: scene),
        "pilot": (search, "SMALL_ROUNDS", (0, sum(search.SMALL_ROUNDS))),
        "repeats": (run, "repeats", lambda scene, job: np.ones(len(scene), "f4")),
    }
    places = [make(seed) for make in (towns.old_town, towns.facades) for seed in _seeds(10)]
    for city in (simulate_city(15, 6000, seed) for seed in _seeds(10)):
        places.append((city.observations, np.column_stack([city.longitude, city.latitude])))
    aimless = [layers.noise(k, s, 500) for k in layers.NOISES[2:] for s in _seeds(3)]

    def rows() -> Iterator[list[Any]]:
        for name, switch in switches.items():
            with mock.patch.object(*switch):
                scores = [f1_score(_found(seen), truth, 40)[0] for seen, truth in places]
                false = sum(len(_found(seen)) for seen in aimless)
            yield [name, *np.reshape(scores, (3, -1)).mean(axis=1), false]

    table(
        "Each correction switched off, on simulated layers",
        [
            "Without",
            "Old town, F1",
            "Façades, F1",
            "Tourist town, F1",
            "Subjects in 9 layers of bursts or streets",
        ],
        rows(),
    )


def alarms() -> None:
    def tourists(seed: int, has_users: bool) -> Observations:
        seen = simulate_city(15, 4000, seed, busy_days=(153, 154)).observations
        return seen if has_users else replace(seen, user=seen.row)

    makers = {
        "simulated tourists": lambda seed: tourists(seed, True),
        "simulated tourists, photographers unknown": lambda seed: tourists(seed, False),
    }
    if (folder := real_data()) is not None:
        real = dresden(folder)
        makers["Dresden, dates shuffled among outings"] = lambda s: shuffled_outings(real, s)
    table(
        "Layers without an event in which one is reported, out of 40",
        ["Layer", "False alarms"],
        (
            [name, sum(bool(find_events(make(s), footprints=False).events) for s in _seeds(40))]
            for name, make in makers.items()
        ),
    )


def events() -> None:
    def outcome(seed: int, has_users: bool) -> list[float]:
        fair = Happening(*np.random.default_rng(seed).uniform(-2000, 2000, 2), 100, 102, 40)
        city = simulate_city(seed=seed, happenings=(fair,), busy_days=(153, 154))
        seen = city.observations
        found = find_events(seen if has_users else replace(seen, user=seen.row), footprints=False)
        for event, place in zip(found.events, found.located.locations):
            gap = GEOD.inv(place.longitude, place.latitude, city.longitude[-1], city.latitude[-1])[
                2
            ]
            days = (event.start - NEW_YEAR) // DAY, (event.end - NEW_YEAR) // DAY
            if gap < 200 and days[0] <= 102 and days[1] >= 100:
                return [1, days == (100, 102), len(found.events) - 1, gap]
        return [0, 0, len(found.events), np.nan]

    def rows() -> Iterator[list[Any]]:
        for name, has_users in (("known", True), ("unknown", False)):
            outcomes = np.array([outcome(seed, has_users) for seed in _seeds(20)])
            yield [name, *outcomes[:, :3].sum(axis=0).astype(int), np.nanmedian(outcomes[:, 3])]

    table(
        "A three-day event of 40 photos in each of 20 simulated years with a busy weekend",
        ["Photographers", "Found", "With the exact dates", "False events", "Median error, m"],
        rows(),
    )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {
        part.__name__: part for part in (cities, noise, towers, lights, corrections, events, alarms)
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
