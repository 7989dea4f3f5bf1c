"""Drawing one view cluster as an icon."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...job import Job
from .features import MATCH_SIDE, Features
from .imaging import Image, fit, opencv
from .loading import load
from .views import View


@dataclass(frozen=True)
class Drawing:
    icon: Image
    #: The photos blended, canonical first.
    used: list[int]

    def steps(self, canonicals: Sequence[str]) -> dict[str, Image]:
        """The intermediate images by name, and the `canonicals` of the views to choose from."""
        return {f"view-{n}": load(path, MATCH_SIDE) for n, path in enumerate(canonicals, 1)}


def best_single(photos: Sequence[Features]) -> int:
    """The photo with the most detail."""
    return int(np.argmax([len(photo) for photo in photos]))


def draw(
    paths: Sequence[str], photos: Sequence[Features], view: View, size: int, job: Job
) -> Drawing:
    """The canonical photo, cut to the hull of its matched features."""
    cv2 = opencv()
    job.report(0)
    image, points = load(paths[view.canonical], MATCH_SIDE), photos[view.canonical].points
    if view.matches:
        points = points[np.concatenate([match.first for match in view.matches.values()])]
    alpha = np.full(image.shape[:2], 0 if len(points) > 2 else 255, np.uint8)
    if len(points) > 2:
        cv2.fillConvexPoly(alpha, cv2.convexHull(points.astype(np.int32)), 255)
    left, top, width, height = cv2.boundingRect(alpha)
    cut = fit(np.dstack([image, alpha])[top : top + height, left : left + width], size)
    icon = np.zeros((size, size, 4), np.uint8)
    top, left = (size - cut.shape[0]) // 2, (size - cut.shape[1]) // 2
    icon[top : top + cut.shape[0], left : left + cut.shape[1]] = cut
    return Drawing(icon, [view.canonical])
