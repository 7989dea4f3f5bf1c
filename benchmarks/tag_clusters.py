"""How well, and how fast, landmarks are found from tags."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from poi_density_plugin.core.geodesy import GEOD
from poi_density_plugin.core.tourist.landmarks import find_landmarks
from simulation.cities import DRESDEN, Photos, city, distances, dresden, is_found

from .harness import qgis_process, real_data, scratch, table, timed, write_points

TOP = 20
SEEDS = range(8)


def simulated() -> Iterator[list[Any]]:
    for label, options in {
        "12 sights, 200 people": {},
        "12 sights, 40 people": {"people": 40},
        "3 sights, 30 people": {"sights": 3, "people": 30},
        "6 sights in a village": {"sights": 6, "size": 250},
        "10 sights over a county": {"sights": 10, "size": 20_000},
        "60 sights, 600 people": {"sights": 60, "people": 600},
    }.items():
        found = sights = false = 0
        errors = []
        for seed in SEEDS:
            photos, truth = city(seed, **options)
            landmarks = find_landmarks(photos.observations())
            apart = [distances(landmarks, sight) for sight in truth]
            errors += [min(each) for each in apart if each]
            false += len(landmarks) - sum(map(bool, apart))
            found += sum(is_found(landmarks, sight) for sight in truth)
            sights += len(truth)
        yield [label, f"{found} of {sights}", false, float(np.median(errors))]


def variations(photos: Photos) -> Iterator[tuple[str, list[Photos], list[Any]]]:
    """Parts of Dresden, each with the sights that lie in it."""
    yield "all", [photos], DRESDEN
    people, person = np.unique(photos.user, return_inverse=True)
    draws = [np.random.default_rng(seed).random(len(people))[person] for seed in SEEDS]
    for share in (0.5, 0.25):
        yield f"{share:.0%} of the people", [photos[draw < share] for draw in draws], DRESDEN
    gear = np.array([";canon;2012", ";nikon;d90;2013", ";iphone"], object)[person % 3]
    yield "with simulated camera and year tags", [replace(photos, tags=photos.tags + gear)], DRESDEN
    castle = np.full((2, len(person)), [[13.7370], [51.0527]])
    away = GEOD.inv(photos.longitude, photos.latitude, *castle)[2]
    for label, near, far in (
        ("within 500 m of the castle", 0, 500),
        ("within 1.5 km", 0, 1500),
        ("beyond 550 m", 550, np.inf),
    ):
        inside = [s for s in DRESDEN if near <= GEOD.inv(*s[1:3], *castle[:, 0])[2] < far]
        yield label, [photos[(away >= near) & (away < far)]], inside


def real(photos: Photos) -> Iterator[list[Any]]:
    for label, samples, truth in variations(photos):
        tops = [find_landmarks(sample.observations())[:TOP] for sample in samples]
        found = np.mean([sum(is_found(top, sight) for sight in truth) for top in tops])
        twice = np.mean([sum(len(distances(top, sight)) > 1 for sight in truth) for top in tops])
        yield [label, f"{found:.1f} of {len(truth)}", f"{twice:.1f}"]


def copies(photos: Photos, count: int, apart: float) -> Photos:
    """Copies by other people, `apart` degrees from each other and jittered by about 10 m."""
    many = photos[np.tile(np.arange(len(photos.user)), count)]
    copy = np.arange(len(many.user)) // len(photos.user)
    east, north = np.random.default_rng(0).normal(0, 1e-4, (2, len(copy)))
    return replace(
        many,
        longitude=many.longitude + east + apart * copy,
        latitude=many.latitude + north,
        user=np.char.add(many.user, copy.astype(str)),
    )


def speed(photos: Photos) -> Iterator[list[Any]]:
    for label, sample in {
        "Dresden": photos,
        "10 copies in place": copies(photos, 10, 0),
        "10 copies as separate cities": copies(photos, 10, 1),
        "56 copies in place": copies(photos, 56, 0),
    }.items():
        seconds, landmarks = timed(lambda sample=sample: find_landmarks(sample.observations()))
        layer = scratch() / f"{label}.gpkg"
        write_points(layer, sample.longitude, sample.latitude, user=sample.user, tags=sample.tags)
        whole = qgis_process(
            "poidensity:tagclusters",
            INPUT=layer,
            TAGS_FIELD="tags",
            USER_FIELD="user",
            OUTPUT=scratch() / "landmarks.gpkg",
        )
        yield [label, f"{len(sample.user):,}", len(landmarks), seconds, *whole[:2]]


def main() -> None:
    header = ["City", "Found once, within 60 m", "False or repeated", "Median error (m)"]
    table(f"Landmarks from tags: simulated cities, {len(SEEDS)} of each", header, simulated())
    if folder := real_data():
        photos = dresden(folder)
        header = ["Photos", f"In the top {TOP}, once and in place", "Listed twice"]
        table("Landmarks from tags: Dresden's model-labelled sights", header, real(photos))
        header = ["Input", "Photos", "Landmarks", "Core (s)", "qgis_process (s)", "Peak (MB)"]
        table("Landmarks from tags: speed", header, speed(photos))


if __name__ == "__main__":
    main()
