"""Drawing a view cluster, or a photo that matches no other, as an icon."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from ...arrays import Booleans, Floats, Integers
from ...job import Job
from .alignment import agreement, align
from .colours import Colours
from .consensus import blend, calm_sky
from .cutout import keep_regions
from .features import MATCH_SIDE, SiftFeatures
from .imaging import Image, grow, hull, opencv, to_bytes
from .loading import load
from .regions import region_means, segment
from .silhouette import silhouette, with_storey_below
from .sky import find_sky, trim_halo
from .subject import find_subject
from .toon import toon
from .views import ViewCluster

#: The photos, beside the consensus, whose colours tell sky and surroundings from the landmark.
COLOUR_LAYERS = 8
#: So few photos may agree on a frieze alone. With more, a long low shape is believed.
FEW_LAYERS = 3
#: Fewer matched features than this mark a window or a parapet rather than a landmark.
MIN_OUTLINE_FEATURES = 40
#: A single photo is cropped to these proportions at most.
MAX_ASPECT = 1.3
#: The crop is this much wider than its features, and at least this share of the photo's short side.
CROP_MARGIN, LEAST_CROP = 1.3, 0.4


@dataclass(frozen=True)
class Drawing:
    icon: Image
    #: The photos blended, canonical first.
    used: list[int]
    #: Makes the intermediate images, by name.
    steps: Callable[[], dict[str, Image]]


def draw_view(
    paths: Sequence[str], photos: Sequence[SiftFeatures], view: ViewCluster, size: int, job: Job
) -> Drawing:
    """The landmark that the photos of `view` agree on, cut out and tooned.

    If they agree on too little to outline it, the canonical photo in a frame.
    """
    layers = align(paths, photos, view, job.part(0, 0.4))
    points = np.concatenate([np.empty((0, 2)), *(layer.points for layer in layers[1:])])
    if len(np.unique(points, axis=0)) < MIN_OUTLINE_FEATURES:
        shared = np.concatenate([match.first for match in view.matches.values()])
        return _framed(paths, view.canonical, photos[view.canonical].points[shared], size)
    covered = np.any([layer.covered for layer in layers], axis=0)
    subject = find_subject(points, covered.shape)
    consensus = blend(layers, hull(subject.points, covered.shape))
    job.report(0.55)
    # The consensus is what gets cut, so it has as much say as all the photos together.
    voters = layers[:COLOUR_LAYERS]
    say = float(np.linalg.norm([layer.likeness for layer in voters]))
    colours = Colours([replace(layers[0], image=consensus, likeness=say), *voters])
    sky = trim_halo(consensus, find_sky(colours, covered, subject), covered)
    job.report(0.7)
    segments, regions = segment(consensus, covered & ~sky)
    job.report(0.8)
    kept = keep_regions(regions, sky, covered, subject, agreement(layers), colours)
    shape = silhouette(kept, covered & ~sky, subject.size)
    if len(layers) <= FEW_LAYERS:
        shape = with_storey_below(shape, covered & ~sky)
    job.report(0.9)

    def steps() -> dict[str, Image]:
        calm = calm_sky(consensus, sky)
        left, top, width, height = opencv().boundingRect((layers[0].covered | shape).view(np.uint8))
        images = {
            "1-canonical": _masked(layers[0].image, layers[0].covered),
            "2-consensus": _masked(calm, covered),
            "3-segments": _masked(_painted(calm, segments), covered),
            "4-regions": _masked(_painted(calm, regions), covered),
            "5-features": _masked(_marked(calm, kept, subject.points), covered),
            "6-cutout": _masked(consensus, shape),
        }
        return {
            name: each[top : top + height, left : left + width] for name, each in images.items()
        }

    return Drawing(toon(consensus, shape, size), [layer.photo for layer in layers], steps)


def draw_single(
    paths: Sequence[str], photos: Sequence[SiftFeatures], size: int, chosen: int | None = None
) -> Drawing:
    """The `chosen` or best photo in a frame. One alone cannot tell a landmark from a passer-by."""
    best = int(np.argmax([_merit(photo) for photo in photos])) if chosen is None else chosen
    return _framed(paths, best, photos[best].points, size)


def _framed(paths: Sequence[str], photo: int, points: Floats, size: int) -> Drawing:
    """One photo, cropped around `points`, with rounded corners."""
    image = load(paths[photo], MATCH_SIDE)
    whole = np.array(image.shape[1::-1])
    low, high = np.percentile(points, [5, 95], axis=0) if len(points) else (0 * whole, whole)
    sides = np.maximum(CROP_MARGIN * (high - low), LEAST_CROP * whole.min())
    sides = np.minimum(np.maximum(sides, sides.max() / MAX_ASPECT), whole)
    sides = np.minimum(sides, MAX_ASPECT * sides.min())
    middle = np.clip((low + high) / 2, sides / 2, whole - sides / 2)
    radius = sides.min() / 6
    corners = middle + (sides / 2 - radius - 1) * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    shape = grow(hull(corners, image.shape[:2]), radius)
    return Drawing(toon(image, shape, size), [photo], lambda: {"1-canonical": image})


def _merit(photo: SiftFeatures) -> float:
    """Detail near the middle of the frame, where people put their subject."""
    offsets = photo.points / photo.shape[::-1] - 0.5
    return float(np.exp(-8 * (offsets**2).sum(axis=1)).sum())


def _masked(image: Image, mask: Booleans) -> Image:
    return np.dstack([image, to_bytes(255.0 * mask)]) * mask[..., None]


def _painted(image: Image, labels: Integers) -> Image:
    means = [region_means(labels, image[..., channel]) for channel in range(3)]
    return to_bytes(np.column_stack(means))[labels]


def _marked(image: Image, kept: Booleans, points: Floats) -> Image:
    """The matched features in red, and what is not `kept` dimmed."""
    marked = np.where(kept[..., None], image, image // 3)
    for point in np.rint(points).astype(int).tolist():
        opencv().circle(marked, point, 2, (0, 0, 255), -1)
    return marked
