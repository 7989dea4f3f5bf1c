"""X-means (Pelleg and Moore 2000): k-means that splits clusters while the BIC improves."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Floats, Integers
from ...job import Job
from ...observations import Observations
from ..clusters import APART, LEAST_VARIANCE, Cloud, in_batches, largest_clusters, owners
from ..result import Location
from ..settings import Settings, Wanted

#: Numerical: rounds of splitting. Each can double the clusters.
ROUNDS = 8
#: Numerical: steps of Lloyd's iteration after which k-means stops, settled or not.
STEPS = 20


def locate(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    return in_batches(partial(_cluster, wanted.footprint), observations, job)


def _cluster(footprint: bool, whole: Cloud, job: Job) -> list[Location]:
    cloud, rows, label = whole, np.arange(len(whole)), whole.group
    best, best_score = label.copy(), _bic(cloud, label, cloud.group)[cloud.group]
    for _ in job.steps(range(ROUNDS)):
        halves = k_means(cloud, 2 * label + _side(cloud, label), label, job)
        split = (_bic(cloud, halves, label) > _bic(cloud, label, label))[label]
        growing = np.bincount(cloud.group, split)[cloud.group] > 0
        if not growing.any():
            break
        label = np.where(split, len(whole) + halves, label)[growing]
        cloud, rows = cloud.take(growing), rows[growing]
        label = k_means(cloud, label, cloud.group, job)
        score = _bic(cloud, label, cloud.group)[cloud.group]
        better = score > best_score[rows]
        best[rows[better]] = best.max() + 1 + label[better]
        best_score[rows[better]] = score[better]
    return largest_clusters(whole, best, footprint)


def k_means(cloud: Cloud, label: Integers, region: Integers, job: Job) -> Integers:
    """Lloyd's iteration from these labels. A point moves only between its region's clusters."""
    label = np.unique(label, return_inverse=True)[1]
    home = owners(label, region) * APART
    rows = np.arange(len(cloud))
    for _ in range(STEPS):
        job.check()
        centres, weight = cloud.centres(label[rows])
        used = np.flatnonzero(weight)
        tree = cKDTree(np.column_stack([centres[used], home[used]]))
        nearest = used[tree.query(np.column_stack([cloud.position, region * APART]))[1]]
        moving = np.bincount(region, nearest != label[rows])[region] > 0
        label[rows] = nearest
        if not moving.any():
            break
        cloud, rows, region = cloud.take(moving), rows[moving], region[moving]
    return np.unique(label, return_inverse=True)[1]


def _side(cloud: Cloud, label: Integers) -> Integers:
    """0 or 1: the side of its cluster's centre on which each point lies, along the long axis."""
    offset = (cloud.position - cloud.centres(label)[0][label]) @ np.array([1, 1j])
    squares = cloud.weight * offset**2
    axis = np.arctan2(np.bincount(label, squares.imag), np.bincount(label, squares.real)) / 2
    return ((offset * np.exp(-1j * axis)[label]).real > 0).astype(int)


@np.errstate(divide="ignore", invalid="ignore")  # for regions that have no points
def _bic(cloud: Cloud, label: Integers, region: Integers) -> Floats:
    """Each region's Bayesian information criterion, for round Gaussians of one variance.

    Higher is better. A region needs more weight than it has clusters to show that variance.
    """
    centres, size = cloud.centres(label)
    total = np.bincount(region, cloud.weight)
    clusters = np.bincount(owners(label, region), size > 0)
    squares = np.bincount(region, cloud.weight * ((cloud.position - centres[label]) ** 2).sum(1))
    variance = np.maximum(squares / (2 * (total - clusters)), LEAST_VARIANCE)
    likelihood = (
        np.bincount(region, cloud.weight * np.log(size[label] / total[region]))
        - total * np.log(math.tau * variance)
        - squares / (2 * variance)
    )
    parameters = 3 * clusters  # two for each centre, the shares less one, and the variance
    return np.where(total > clusters, likelihood - parameters / 2 * np.log(total), -np.inf)
