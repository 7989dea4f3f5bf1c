"""A Gaussian mixture fitted by EM, with as many components as cross-validation supports."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Floats, expand, pair_keys
from ...job import Job
from ...observations import Observations
from ..clusters import LEAST_VARIANCE, Cloud, in_batches, largest_clusters
from ..result import Location
from ..settings import Settings, Wanted

#: Numerical: the folds of the cross-validation, and the most components that are tried.
FOLDS = 5
MAX_COMPONENTS = 16
#: Numerical: a fit ends after this many steps, or when the mean log-likelihood gains less than
#: `TOLERANCE`.
STEPS, TOLERANCE = 50, 1e-3
#: Numerical: a larger group's mixture is fitted to an even sample of this size.
SAMPLE = 2_000
#: Numerical: the weight of a component that has lost all its points, which keeps its logarithm
#: finite.
VANISHED = 1e-12

# Mixtures are arrays of shape (5, components, mixtures). The first axis holds:
SHARE, MEAN, VARIANCE = 0, slice(1, 3), slice(3, 5)


def locate(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    return in_batches(partial(_cluster, wanted.footprint), observations, job)


def _cluster(footprint: bool, cloud: Cloud, job: Job) -> list[Location]:
    """Each group has a mixture for each fold, fitted without it, and a last one fitted to all."""
    sample = _sample(cloud)
    sizes = np.bincount(sample.group)
    rows = np.tile(np.arange(len(sample)), FOLDS + 1)
    fold = np.repeat(np.arange(FOLDS + 1), len(sample))
    held_out = expand(sizes)[1][rows] % FOLDS == fold
    group = sample.group[rows]
    copies = replace(sample.take(rows), group=pair_keys(group, fold, FOLDS + 1))

    component = np.zeros(len(cloud), int)
    best = np.full(cloud.groups, -np.inf)
    growing = np.ones(cloud.groups, bool)
    mixtures: Floats = np.ones((5, 1, cloud.groups * (FOLDS + 1)))
    for count in job.steps(range(1, MAX_COMPONENTS + 1)):
        growing &= sizes > count
        if not growing.any():
            break
        training = copies.take(growing[group] & ~held_out)
        mixtures = fit(training, mixtures if count == 1 else _split(mixtures), job)
        tested = growing[group] & held_out
        likelihood = copies.weight[tested] * _expect(copies.take(tested), mixtures)[1]
        score = np.bincount(group[tested], likelihood, cloud.groups)
        growing &= score > best
        best = score
        improved = growing[cloud.group]
        chosen = _expect(cloud.take(improved), mixtures[:, :, FOLDS :: FOLDS + 1])[0]
        component[improved] = chosen.argmax(axis=0)
    return largest_clusters(cloud, cloud.group * MAX_COMPONENTS + component, footprint)


def fit(cloud: Cloud, start: Floats, job: Job) -> Floats:
    """EM from `start`, for the mixture of each group that has points. Axes are east and north."""
    mixtures = start.copy()
    cloud = cloud.take(np.argsort(cloud.group, kind="stable"))
    cloud = replace(
        cloud, weight=cloud.weight / np.bincount(cloud.group, cloud.weight)[cloud.group]
    )
    previous = np.full(mixtures.shape[2], -np.inf)
    for _ in range(STEPS):
        job.check()
        firsts = np.flatnonzero(np.diff(cloud.group, prepend=-1))
        present = cloud.group[firsts]
        total = partial(np.add.reduceat, indices=firsts, axis=-1)
        responsibility, likelihood = _expect(cloud, mixtures)
        responsibility *= cloud.weight
        share = total(responsibility) + VANISHED
        mixtures[SHARE][:, present] = share
        for axis, values in enumerate(cloud.position.T):
            moment = responsibility * values
            mean = total(moment) / share
            variance = np.maximum(total(moment * values) / share - mean**2, 0)
            mixtures[MEAN][axis][:, present] = mean
            mixtures[VARIANCE][axis][:, present] = variance + LEAST_VARIANCE
        score = previous.copy()
        score[present] = total(cloud.weight * likelihood)
        moving = score[cloud.group] - previous[cloud.group] > TOLERANCE
        previous = score
        if not moving.any():
            break
        cloud = cloud.take(moving)
    return mixtures


def _expect(cloud: Cloud, mixtures: Floats) -> tuple[Floats, Floats]:
    """Each component's share of each point, and each point's log-likelihood less a constant."""
    peak = np.log(mixtures[SHARE]) - np.log(mixtures[VARIANCE]).sum(axis=0) / 2
    logarithm = peak.take(cloud.group, axis=1)
    for values, mean, variance in zip(cloud.position.T, mixtures[MEAN], mixtures[VARIANCE]):
        offset = values - mean.take(cloud.group, axis=1)
        logarithm -= offset * offset * (0.5 / variance).take(cloud.group, axis=1)
    top = logarithm.max(axis=0)
    density = np.exp(np.maximum(logarithm - top, -60))  # far smaller numbers are slow to compute
    total = density.sum(axis=0)
    return density / total, top + np.log(total)


def _split(mixtures: Floats) -> Floats:
    """One more component each: the one with most spread is halved along its longer axis."""
    each = np.arange(mixtures.shape[2])
    widest = (mixtures[SHARE] * np.sqrt(mixtures[VARIANCE].max(axis=0))).argmax(axis=0)
    half = mixtures[:, widest, each]
    shift = np.zeros_like(half)
    longer = np.arange(2)[:, None] == half[VARIANCE].argmax(axis=0)
    # Half a normal distribution has this mean, and what is left of the variance.
    shift[MEAN] = longer * np.sqrt(half[VARIANCE] * 2 / np.pi)
    half[VARIANCE] -= shift[MEAN] ** 2
    half[SHARE] /= 2
    grown = np.concatenate([mixtures, (half + shift)[:, None]], axis=1)
    grown[:, widest, each] = half - shift
    return grown


def _sample(cloud: Cloud) -> Cloud:
    """Groups over `SAMPLE` thinned systematically: each point kept carries the weight passed."""
    sizes, totals = np.bincount(cloud.group), np.bincount(cloud.group, cloud.weight)
    step = (totals / SAMPLE)[cloud.group]
    passed = np.cumsum(cloud.weight) - (np.cumsum(totals) - totals)[cloud.group]
    marks = np.rint(passed / step) - np.rint((passed - cloud.weight) / step)
    weight = np.where(sizes[cloud.group] > SAMPLE, marks * step, cloud.weight)
    return replace(cloud, weight=weight).take(weight > 0)
