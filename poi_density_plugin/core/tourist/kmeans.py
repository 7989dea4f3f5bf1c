"""Iterative k-means: add a centre where the spread is largest (Chen et al., section 3)."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Integers
from ..job import Job
from ..tags.scores import summing

#: Numerical: clusters with this share of the largest spread get their new centres in the same
#: round. That makes the number of rounds logarithmic, where one centre a round would cost photos ×
#: clusters.
ROUND_SHARE = 0.5
#: Numerical: from the Earth's size to a metre is 24 halvings; the rest is for splits that gain
#: little.
MOST_ROUNDS = 100
#: Numerical: Lloyd's steps after each round. Later rounds go on refining the earlier centres.
LLOYD_STEPS = 3


def grow_centres(
    points: Floats, weight: Floats, vectors: Any, *, spread: float, least: float, job: Job
) -> Floats:
    """Centres such that no cluster that weighs `least` or more has over `spread` metres of spread.

    Spread is the root mean square distance from the centre times the variance of the photos' tag
    `vectors`. These are sparse rows of unit length, so it is 1 - |mean|²: 0 if all photos have the
    same tags, and 1 if `vectors` is empty.
    """
    label = np.zeros(len(points), int)
    for done in range(MOST_ROUNDS):
        job.report(1 - 0.9**done)
        mean, total = _averaging(label, weight)
        centres = mean @ points
        offset = points - centres[label]
        products = (offset[:, :, None] * offset[:, None]).reshape(-1, 9)
        covariance = (mean @ products).reshape(-1, 3, 3)
        tag_variance = 1 - np.ravel((mean @ vectors).power(2).sum(axis=1))
        spreads = np.sqrt(np.trace(covariance, axis1=1, axis2=2)) * tag_variance * (total >= least)
        if spreads.max() <= spread:
            break
        split = spreads > max(spread, ROUND_SHARE * spreads.max())
        variances, axes = np.linalg.eigh(covariance[split])
        step = axes[:, :, -1] * np.sqrt(variances[:, -1:])
        centres = np.concatenate([centres[~split], centres[split] - step, centres[split] + step])
        for _ in range(LLOYD_STEPS):
            job.check()
            nearest = KDTree(centres).query(points, workers=job.threads)[1]
            label = (np.cumsum(np.bincount(nearest) > 0) - 1)[nearest]
            centres = _averaging(label, weight)[0] @ points
    return centres


def _averaging(label: Integers, weight: Floats) -> tuple[Any, Floats]:
    """The sparse matrix that takes each cluster's weighted mean, and the clusters' weights."""
    total = np.bincount(label, weight).astype(float)
    return summing(label, weight / total[label]), total
