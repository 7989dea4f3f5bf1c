"""OpenCV, which is optional, and the few image operations that every step uses."""

from __future__ import annotations

from types import ModuleType

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ...arrays import Booleans, Floats
from ...packages import require

#: Rows, columns and channels, in OpenCV's order: blue, green, red, and alpha if there is one.
Image = NDArray[np.uint8]


def opencv() -> ModuleType:
    """The ``cv2`` module, or an error that says how to get a version that will do."""
    return require("cv2", "Making icons")


def fit(image: Image, side: int) -> Image:
    """`image` enlarged or reduced so that its longer side is `side` pixels."""
    cv2 = opencv()
    scale = side / max(image.shape[:2])
    size = [max(1, round(length * scale)) for length in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def blur(values: Floats | Booleans | Image, sigma: float) -> Floats:
    """A Gaussian blur of `sigma` pixels."""
    return opencv().GaussianBlur(np.asarray(values, np.float32), (0, 0), sigma)


def to_bytes(values: Floats) -> Image:
    """`values` rounded and clipped to 0..255."""
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def blur_within(image: Floats | Image, where: Booleans, sigma: float) -> Floats:
    """A wide blur of the colours in `where` alone, worked out at a quarter of the size."""
    cv2 = opencv()
    weighted = np.dstack([image * where[..., None], where]).astype(np.float32)
    small = cv2.resize(weighted, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    spread = cv2.resize(blur(small, sigma / 4), where.shape[::-1])
    return spread[..., :-1] / np.maximum(spread[..., -1:], 1e-12)


def grow(mask: Booleans, radius: float) -> Booleans:
    """The pixels within `radius` of `mask`."""
    cv2 = opencv()
    return (
        cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= radius
    )


def shrink(mask: Booleans, radius: float) -> Booleans:
    """The pixels of `mask` that are more than `radius` from its outside."""
    return ~grow(~mask, radius)


def connected(mask: Booleans, seeds: Booleans) -> Booleans:
    """The parts of `mask` that hold one of `seeds`."""
    labels, _ = ndimage.label(mask)  # OpenCV 4.5.5's own labelling crashes
    return np.isin(labels, np.unique(labels[seeds & mask]))


def hull(points: Floats, shape: tuple[int, ...]) -> Booleans:
    """The pixels in the convex hull of `points`, which are rows of x and y."""
    cv2 = opencv()
    mask = np.zeros(shape, np.uint8)
    return cv2.fillConvexPoly(mask, cv2.convexHull(points.astype(np.int32)), 1) > 0


def project(homography: Floats, points: Floats) -> Floats:
    """Where the 3 by 3 `homography` takes `points`, which are rows of x and y."""
    moved = points @ homography[:, :2].T + homography[:, 2]
    return moved[:, :2] / moved[:, 2:]


def local_linear(homography: Floats, point: Floats) -> Floats:
    """The 2 by 2 Jacobian of `homography` at `point`."""
    depth = homography[2, :2] @ point + homography[2, 2]
    moved = project(homography, point[None])[0]
    return (homography[:2, :2] - np.outer(moved, homography[2, :2])) / depth
