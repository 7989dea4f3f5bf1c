"""Mean-shift over-segmentation, and the merging of its segments into regions."""

from __future__ import annotations

import numpy as np

from ...arrays import Booleans, Floats, Integers, connected_components
from .imaging import Image, opencv

#: Mean shift's bandwidths: in pixels, and in 8-bit Lab units.
SPATIAL_RADIUS = 6
COLOUR_RADIUS = 12
#: Neighbouring pixels whose modes are this close, in Lab units, are one segment.
SAME_MODE = 1.5
#: Neighbouring segments merge if their mean colours are this close, or if one is this small.
MERGE_DISTANCE = 7.0
MIN_AREA = 80
#: A region stops growing at this many pixels, so that no chain of likenesses joins wall to ground.
MAX_AREA = 2_500
ROUNDS = 6


def segment(image: Image, solid: Booleans) -> tuple[Integers, Integers]:
    """Label images of the segments and of the regions. Only `solid` is divided up."""
    cv2 = opencv()
    lab = cv2.cvtColor(image, cv2.COLOR_BGR2LAB)
    modes = cv2.pyrMeanShiftFiltering(lab, SPATIAL_RADIUS, COLOUR_RADIUS, maxLevel=1)
    colours = modes.reshape(-1, 3).astype(np.float32)
    one, other = neighbours(solid)
    same = np.linalg.norm(colours[one] - colours[other], axis=1) <= SAME_MODE
    rest = np.flatnonzero(~solid)
    links = np.append(one[same], rest[1:]), np.append(other[same], rest[:-1])
    segments = regions = connected_components(*links, solid.size)
    for _ in range(ROUNDS):
        between = regions[one] != regions[other]
        one, other = one[between], other[between]
        regions = _merge(regions, colours, regions[one], regions[other])
    return segments.reshape(solid.shape), regions.reshape(solid.shape)


def neighbours(mask: Booleans) -> tuple[Integers, Integers]:
    """The flat indices of every two pixels of `mask` that share a side."""
    pixel = np.arange(mask.size).reshape(mask.shape)
    across, down = pixel[:, :-1][mask[:, :-1] & mask[:, 1:]], pixel[:-1][mask[:-1] & mask[1:]]
    return np.append(across, down), np.append(across + 1, down + mask.shape[1])


def region_means(labels: Integers, values: Floats | Booleans | Image) -> Floats:
    """The mean of `values` in each region."""
    return np.bincount(labels.ravel(), values.ravel()) / np.bincount(labels.ravel())


def _merge(labels: Integers, colours: Floats, one: Integers, other: Integers) -> Integers:
    """Join each region to its most similar neighbour, where it is small or they are alike."""
    areas = np.bincount(labels)
    means = np.column_stack([region_means(labels, channel) for channel in colours.T])
    one, other = np.concatenate([one, other]), np.concatenate([other, one])
    distance = np.linalg.norm(means[one] - means[other], axis=1)
    order = np.argsort(distance, kind="stable")
    nearest = order[np.unique(one[order], return_index=True)[1]]
    one, other = one[nearest], other[nearest]
    alike = (distance[nearest] < MERGE_DISTANCE) & (areas[one] + areas[other] < MAX_AREA)
    joined = alike | (areas[one] < MIN_AREA)
    return connected_components(one[joined], other[joined], len(areas))[labels]
