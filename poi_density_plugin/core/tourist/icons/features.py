"""A photo's SIFT features."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...photos.headers.source import UnusablePhoto
from .imaging import Image, opencv, to_bytes
from .loading import load

#: Every photo is matched with this many pixels on its longer side; positions are in such pixels.
MATCH_SIDE = 640
#: The strongest features kept. Matching a pair costs the square of this.
MAX_FEATURES = 2_500
#: Half of OpenCV's default: pale stone under cloud has little contrast.
CONTRAST_THRESHOLD = 0.02
#: Descriptors are whole numbers of this length, so their products are exact on any thread.
DESCRIPTOR_LENGTH = 512


@dataclass(frozen=True)
class SiftFeatures:
    """One row per feature: x and y, diameter, direction in radians, and RootSIFT descriptor."""

    points: Floats
    sizes: Floats
    angles: Floats
    descriptors: Image
    #: The photo's rows and columns, and a digest of its pixels that copies of it share.
    shape: tuple[int, int]
    digest: bytes

    def __len__(self) -> int:
        return len(self.points)


def detect(image: Image) -> SiftFeatures:
    """The features of `image`, strongest first."""
    cv2 = opencv()
    sift = cv2.SIFT_create(MAX_FEATURES, contrastThreshold=CONTRAST_THRESHOLD)
    keypoints, descriptors = sift.detectAndCompute(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), None)
    table = np.array([(*k.pt, k.size, k.angle, -k.response) for k in keypoints]).reshape(-1, 5)
    order = np.lexsort(table.T)
    table = table[order].astype(np.float32)
    histograms = descriptors[order] if keypoints else np.empty((0, 128), np.float32)
    roots = np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1))
    return SiftFeatures(
        points=table[:, :2],
        sizes=table[:, 2],
        angles=np.radians(table[:, 3]),
        descriptors=to_bytes(DESCRIPTOR_LENGTH * roots),
        shape=(image.shape[0], image.shape[1]),
        digest=hashlib.sha256(image.tobytes()).digest(),
    )


def features_or_reason(path: str) -> SiftFeatures | str:
    """The features of the photo at `path`, or why it cannot be used."""
    try:
        return detect(load(path, MATCH_SIDE))
    except UnusablePhoto as error:
        return str(error)


def cosines(first: Image, second: Image) -> Floats:
    """The cosine between each descriptor of `first` (rows) and each of `second` (columns)."""
    return (first * np.float32(DESCRIPTOR_LENGTH**-2)) @ second.astype(np.float32).T
