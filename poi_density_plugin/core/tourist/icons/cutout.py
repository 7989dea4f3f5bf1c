"""Choosing the regions of the consensus image that are the landmark.

The paper keeps the regions that hold matched features. That loses plain walls and domes, so here
a region also scores for looking the same in all the photos and for having the landmark's colours,
and a minimum cut keeps whatever is attached to the landmark and otherwise borders only sky.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ...arrays import Booleans, Floats, Integers
from .colours import Colours
from .imaging import blur, connected, grow
from .regions import neighbours
from .subject import GAP, Subject

#: A pixel's score: among matched features; for full agreement; for each unit of colour log odds.
FEATURE_SCORE = 1.5
AGREEMENT_SCORE = 2.0
COLOUR_SCORE = 0.5
#: What a pixel must score to be kept on its own merits: level with or below the features, where
#: crowds and neighbours are, and above them, where parallax keeps true domes from agreeing.
THRESHOLD_BESIDE = 1.1
THRESHOLD_ABOVE = 0.3
#: A lower storey with sky close by on both sides holds the landmark up, however plain it is.
THRESHOLD_FREE = -0.3
#: The lower threshold reaches down at least this share of the features' width, since they may
#: all lie on a frieze.
LEAST_HEIGHT = 0.45
#: A pixel's length of cut costs this many scores for each pixel of the subject's size.
CUT_COST = 0.025


def keep_regions(
    regions: Integers,
    sky: Booleans,
    covered: Booleans,
    subject: Subject,
    agreement: Floats,
    colours: Colours,
) -> Booleans:
    """The pixels of the regions that belong to the landmark."""
    solid = covered & ~sky
    core = subject.core & solid
    if not core.any():
        return subject.core
    agrees = np.clip(agreement / max(float(np.percentile(agreement[core], 60)), 0.1), 0, 1)
    left, right = np.percentile(subject.points[:, 0], [0, 100])
    rows, columns = np.indices(solid.shape)
    outside = np.maximum(np.maximum(left - columns, columns - right), 0) / subject.size
    top, middle = np.percentile(subject.points[:, 1], [2, 50])
    above = rows < max(middle, top + LEAST_HEIGHT * (right - left))
    threshold = np.where(above, THRESHOLD_ABOVE + 3 * outside, THRESHOLD_BESIDE)
    threshold = np.minimum(threshold, THRESHOLD_BESIDE)
    beside = sky & (outside < GAP)
    free = (
        np.maximum.accumulate(beside, axis=1) & np.maximum.accumulate(beside[:, ::-1], 1)[:, ::-1]
    )
    threshold[free & (rows > middle)] = THRESHOLD_FREE
    rest = solid & ~grow(core, GAP * subject.size) & (blur(agrees, 6) < 0.4)
    odds = colours.odds(core, rest & (threshold >= THRESHOLD_BESIDE)).clip(-3, 1.5)
    score = FEATURE_SCORE * core + AGREEMENT_SCORE * agrees + COLOUR_SCORE * odds - threshold
    # What runs out of the picture has to be cut somewhere, so the frame is no free edge.
    frame = grow(np.pad(~covered[:-1, 1:-1], ((0, 1), (1, 1)), constant_values=True), 1)
    cost = CUT_COST * subject.size
    score -= cost * (frame & (threshold >= THRESHOLD_BESIDE))
    one, other = (regions.ravel()[side] for side in neighbours(solid))
    scores = np.bincount(regions.ravel(), (score * solid).ravel()).astype(float)
    kept = _minimum_cut(scores, one, other, cost)
    found = connected(kept[regions] & solid, core)
    return found if found.sum() > core.sum() / 2 else found | core


def _minimum_cut(scores: Floats, one: Integers, other: Integers, cost: float) -> Booleans:
    """The nodes whose total score, less `cost` for each link that leaves them, is greatest."""
    count = len(scores)
    source, sink, nodes = count, count + 1, np.arange(count)
    one, other = one[one != other], other[one != other]
    tails = np.concatenate([one, other, np.where(scores > 0, source, nodes)])
    heads = np.concatenate([other, one, np.where(scores > 0, nodes, sink)])
    limits = np.concatenate([np.full(2 * len(one), cost), np.abs(scores)])
    graph = sparse.csr_matrix((limits, (tails, heads)), (count + 2, count + 2)).astype(np.int32)
    spare = graph - csgraph.maximum_flow(graph, source, sink).flow
    return np.isin(nodes, csgraph.breadth_first_order(spare > 0, source)[0])
