"""The features that two photos share, verified by a homography."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Booleans, Floats, Integers
from .features import DESCRIPTOR_LENGTH, SiftFeatures, cosines
from .imaging import local_linear, opencv, project

#: The paper's rule: photos are linked if they share this many features.
MIN_SHARED = 10
#: Lowe's test: the nearest descriptor's distance over the second nearest's. It can be lax
#: because three more tests follow.
MAX_RATIO = 0.88
#: Pixels by which a match may miss the homography. Buildings are only roughly flat.
MAX_ERROR = 4.0
#: True matches agree on the turn (radians) and zoom (natural log) between the photos.
TURN_TOLERANCE = 0.45
ZOOM_TOLERANCE = 0.45
#: A homography that squeezes one direction this much more than the other is an accident.
MAX_SQUEEZE = 2.5
#: The shared features' standard deviation across their narrower direction, in pixels. A date
#: stamp or a signature is thinner.
MIN_SPREAD = 7.0
#: Refitting: rounds, pixels searched, features compared there, and their least cosine.
REFITS = 4
SEARCH_RADIUS = 14.0
CANDIDATES = 12
MIN_GUIDED_COSINE = 0.85


@dataclass(frozen=True)
class Match:
    """Which features of two photos are the same, and the homography from the first photo."""

    first: Integers
    second: Integers
    homography: Floats
    #: Equation 2: shared features over the geometric mean of the photos' feature counts.
    similarity: float

    def reversed(self) -> Match:
        return Match(self.second, self.first, np.linalg.inv(self.homography), self.similarity)


def match(pair: tuple[SiftFeatures, SiftFeatures]) -> Match | None:
    """The verified match between two photos, or None if they share too little."""
    one, other = pair
    if min(len(one), len(other)) < MIN_SHARED:
        return None
    first, second = _nearest(one, other)
    if len(first) < MIN_SHARED:
        return None
    agree = _same_turn_and_zoom(
        other.angles[second] - one.angles[first], np.log(other.sizes[second] / one.sizes[first])
    )
    return _fit(one, other, first[agree], second[agree])


def _fit(one: SiftFeatures, other: SiftFeatures, first: Integers, second: Integers) -> Match | None:
    """The pairs of features that one homography explains, if they are enough."""
    if len(first) < MIN_SHARED:
        return None
    cv2 = opencv()
    homography, inliers = cv2.findHomography(
        one.points[first], other.points[second], cv2.USAC_FAST, MAX_ERROR, confidence=0.999
    )
    if homography is None:
        return None
    first, second = first[inliers[:, 0] > 0], second[inliers[:, 0] > 0]
    if len(first) < MIN_SHARED or not _plausible(
        homography, one.points[first], other.points[second]
    ):
        return None
    return Match(first, second, homography, len(first) / float(np.sqrt(len(one) * len(other))))


def refit(one: SiftFeatures, other: SiftFeatures, found: Match) -> Floats:
    """The homography of `found`, fitted again to all the features that it leads to.

    The ratio test drops all that repeats, such as columns and windows, so the first homography
    may rest on a pediment alone. Near where it points, a feature has few rivals.
    """
    tree = KDTree(other.points)
    for _ in range(REFITS):
        expected = project(found.homography, one.points)
        _, near = tree.query(
            np.nan_to_num(expected), CANDIDATES, distance_upper_bound=SEARCH_RADIUS
        )
        first, rank = np.nonzero(near < len(other))
        second = near[first, rank]
        products = one.descriptors[first].astype(np.float32) * other.descriptors[second]
        cosine = products.sum(axis=1) / DESCRIPTOR_LENGTH**2
        zoom = np.median(other.sizes[found.second] / one.sizes[found.first])
        sized = np.abs(np.log(other.sizes[second] / one.sizes[first] / zoom)) < ZOOM_TOLERANCE
        order = np.argsort(-cosine, kind="stable")
        order = order[((cosine > MIN_GUIDED_COSINE) & sized)[order]]
        wider = _fit(one, other, *_each_place_once(one, other, first[order], second[order]))
        if wider is None or len(wider.first) <= len(found.first):
            break
        found = wider
    return found.homography


def _nearest(one: SiftFeatures, other: SiftFeatures) -> tuple[Integers, Integers]:
    """Pairs of features that pass the ratio test, with each place in either photo used once."""
    cosine = cosines(one.descriptors, other.descriptors)
    rows, nearest = np.arange(len(one)), cosine.argmax(axis=1)
    best = cosine[rows, nearest]
    cosine[rows, nearest] = 0
    # Between unit vectors the squared distance is 2 - 2 cos.
    first = np.flatnonzero(1 - best < MAX_RATIO**2 * (1 - cosine.max(axis=1)))
    first = first[np.argsort(-best[first], kind="stable")]
    return _each_place_once(one, other, first, nearest[first])


def _each_place_once(
    one: SiftFeatures, other: SiftFeatures, first: Integers, second: Integers
) -> tuple[Integers, Integers]:
    """The earliest pair at each place. SIFT repeats a point for each of its directions."""
    kept = np.arange(len(first))
    for places in (one.points[first], other.points[second]):
        _, once = np.unique(np.rint(places[kept]) @ [1, 1j], return_index=True)
        kept = kept[np.sort(once)]
    return first[kept], second[kept]


def _same_turn_and_zoom(turn: Floats, zoom: Floats) -> Booleans:
    """The largest set of matches that agree with one of the best hundred."""
    agree = (np.cos(turn[:100, None] - turn) > np.cos(TURN_TOLERANCE)) & (
        np.abs(zoom[:100, None] - zoom) < ZOOM_TOLERANCE
    )
    return agree[agree.sum(axis=1).argmax()]


def _plausible(homography: Floats, source: Floats, target: Floats) -> bool:
    """Whether two cameras could see a wall so: not mirrored, folded, crushed or along a line."""
    if min(np.linalg.eigvalsh(np.cov(points.T))[0] for points in (source, target)) < MIN_SPREAD**2:
        return False
    depth = source @ homography[2, :2] + homography[2, 2]
    if depth.min() * depth.max() <= 0 or np.abs(depth).max() > MAX_SQUEEZE * np.abs(depth).min():
        return False
    linear = local_linear(homography, source.mean(axis=0))
    return bool(np.linalg.det(linear) > 0 and np.linalg.cond(linear) < MAX_SQUEEZE)
