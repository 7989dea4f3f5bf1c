"""Making icons: the time for 200 photos, the shortlist beside all pairs, and the cut's accuracy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from poi_density_plugin.core.job import DEFAULT_JOB
from poi_density_plugin.core.tourist.icons.features import features_or_reason
from poi_density_plugin.core.tourist.icons.run import Options, make_icons
from poi_density_plugin.core.tourist.icons.views import ImageGraph, ViewCluster, attenuation
from simulation import scenes

from .harness import real_data, scratch, table, timed

#: Photos of a landmark's main view, of two lesser views, and of things that match nothing.
VIEW_SIZES = (90, 50, 20, *[1] * 40)
WIDTH = 1_000
PHOTOGRAPHERS = 60


def simulated_group() -> tuple[list[str], list[str]]:
    paths = [
        path
        for seed, count in enumerate(VIEW_SIZES)
        for path in scenes.write_photos(scratch() / "photos", seed, count, WIDTH)
    ]
    random = np.random.default_rng(0)
    users = random.integers(PHOTOGRAPHERS, size=len(paths)).astype(str).tolist()
    return random.permutation(paths).tolist(), users


def compare(name: str, paths: Sequence[str], users: Sequence[str] | None) -> list[object]:
    """Reading and drawing are the same with or without the shortlist, so they are timed once."""
    whole, _ = timed(lambda: make_icons(paths, users=users, folder=scratch() / "icons"))
    photos = list(DEFAULT_JOB.map(features_or_reason, paths))

    def best_view(exhaustive: bool) -> tuple[ViewCluster, int]:
        graph = ImageGraph(photos, attenuation(users, len(paths)), DEFAULT_JOB, exhaustive)
        return next(graph.views(DEFAULT_JOB)), int(np.triu(graph.tried, 1).sum())

    fast, (ours, tried) = timed(lambda: best_view(False))
    slow, (full, pairs) = timed(lambda: best_view(True))
    one, other = ({view.canonical, *view.matches} for view in (ours, full))
    return [
        f"{name} ({len(paths)})",
        whole,
        f"{tried:,} of {pairs:,}",
        fast,
        slow,
        slow / fast,
        (whole - fast + slow) / whole,
        "yes" if ours.canonical == full.canonical else "no",
        f"{len(one & other)} of {len(one | other)}",
    ]


def speeds() -> Iterator[list[object]]:
    yield compare(f"simulated, {WIDTH} px", *simulated_group())
    if data := real_data():
        paths = sorted(map(str, data.glob("landmark_photos/white_tower/*")))
        yield compare("real, White Tower", paths, None)


def cut_accuracy(count: int) -> list[object]:
    """The cut-out against the true silhouette, both in the canonical photo."""
    overlaps, before, after = [], [], []
    for seed in range(4):
        folder = scratch() / f"cut-{count}-{seed}"
        paths = scenes.write_photos(folder, seed, count)
        (icon,) = make_icons(paths, folder=folder, options=Options(keep_steps=True))
        photo = scenes.photograph(scenes.landmark(seed), 1000 * seed + icon.view_rows[0])
        cut = cv2.imread(str(next(folder.glob("*-steps/*cutout.png"))), cv2.IMREAD_UNCHANGED)
        overlaps.append(scenes.overlap(cut[..., 3] > 0, photo.building))
        before.append(photo.people[photo.building].mean())
        after.append(scenes.is_magenta(cut)[cut[..., 3] > 0].mean())
    return [count, np.mean(overlaps), min(overlaps), 100 * np.mean(before), 100 * np.mean(after)]


def main() -> None:
    table(
        "One icon from a group of photos: the shortlist beside matching all pairs",
        [
            "Photos",
            "Whole job (s)",
            "Pairs matched",
            "Matching, shortlist (s)",
            "Matching, all pairs (s)",
            "Speed-up of matching",
            "Speed-up of the whole job",
            "Same canonical photo",
            "Cluster photos in common",
        ],
        speeds(),
    )
    table(
        "Cut-outs of four simulated landmarks",
        [
            "Photos",
            "Overlap with the true shape (IoU)",
            "Worst",
            "Passers-by on the canonical photo's building (%)",
            "Passers-by in the cut-out (%)",
        ],
        map(cut_accuracy, (2, 4, 8)),
    )


if __name__ == "__main__":
    main()
