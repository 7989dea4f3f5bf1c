"""Groups whose bearings show two subjects.

One subject explains such a group badly: as a large one between the two, or as whichever happens
to have more bearings, with overwhelming odds. So a pair is tried as well. Where it fits far
better, the stronger of the two is the answer, and the other keeps the chance that it would win
in a new sample.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers, Points
from ...bearings.posterior import CONFIDENCE
from .batch import GroupBatch
from .cells import COARSE
from .error_models import MOST_STRAY, ErrorModel
from .fit import Fit
from .newton import Residuals
from .search import SEARCHED, Ground

#: Numerical: with fewer bearings the posterior is broad enough as it is.
FEWEST = 8
#: Numerical: bearings that scatter by less than these radians, and seldom stray, show one subject.
SCATTER = 0.07
#: Prior: the logarithm of the odds by which a pair must win.
PAIR_COST = 6.0
#: Prior: two places closer than this many times a bearing's usual miss are one subject.
LEAST_GAP = 3.0


class Pair(NamedTuple):
    #: The places in the batch of the groups that have one.
    group: Integers
    #: The groups with the other subject's bearings left out: for the stronger, and the weaker.
    stronger: GroupBatch
    weaker: GroupBatch
    #: The chance that the weaker would win in a new sample, or 0 if there is no real doubt.
    share: Floats


def find_pair(fitted: Fit, fits_spread: bool) -> Pair | None:
    """The best two subjects of the groups in which they beat one, if there are any."""
    # Two subjects leave strays, or else a wide scatter.
    is_loose = (fitted.model.stray > 0.1) | (
        np.hypot(fitted.model.spread, fitted.model.blur) > SCATTER
    )
    is_loose &= fitted.model.stray < MOST_STRAY
    if fitted.batch.size < FEWEST or not is_loose.any():
        return None
    group = np.flatnonzero(is_loose)
    batch, single = fitted.batch.take(group), fitted.model.pick(group)
    sample = batch.sample(SEARCHED)
    sharper = 0.4 if fits_spread else 1.0
    model = single._replace(
        spread=single.spread * sharper, blur=single.blur * sharper, stray=(1 + single.stray) / 2
    )
    ground = Ground.of(sample, COARSE)

    def peak(rival: Points | None, model: ErrorModel) -> tuple[Points, ErrorModel]:
        rest = sample if rival is None else _without(sample, rival, model)
        starting = model.pick((slice(None), None))
        return ground.find_mode(rest, starting, fits_spread and rival is None)[1:3]

    first, model = peak(None, model)
    second = peak(first, model)[0]
    first = peak(second, model)[0]  # it may have settled between the two
    one, other = (Residuals(sample, point, model) for point in (first, second))

    weight, count = sample.weight, sample.weight.sum(axis=1)
    both = one.ratio + other.ratio - 1  # each holds the other's share as strays
    alone = Residuals(sample, fitted.estimate[group], single).ratio
    gain = (weight * np.log(both.clip(1e-6) / alone)).sum(axis=1)
    is_better = sample.power * gain > PAIR_COST
    is_better &= abs(first - second) > LEAST_GAP * np.hypot(model.spread, model.blur) * one.distance
    if not is_better.any():
        return None
    lead = np.log(one.ratio / other.ratio)
    total = (weight * lead).sum(axis=1)
    variance = (weight * lead**2).sum(axis=1) - total**2 / count
    share = np.array([math.erfc(z) / 2 for z in abs(total) / np.sqrt(2 * variance.clip(1e-9))])
    stronger, weaker = np.where(total > 0, [first, second], [second, first])
    return Pair(
        group[is_better],
        _without(batch, weaker, model, stronger).take(is_better),
        _without(batch, stronger, model, weaker).take(is_better),
        (share * (share > 1 - CONFIDENCE))[is_better],
    )


def _without(
    batch: GroupBatch, rival: Points, model: ErrorModel, kept: Points | None = None
) -> GroupBatch:
    """Each bearing weighed by its chance of being aimed at `kept` or nothing, not at `rival`."""
    residuals = Residuals(batch, rival, model)
    own = 0 if kept is None else Residuals(batch, kept, model).ratio
    share = 1.001 - residuals.probability * residuals.ratio / (residuals.ratio + own)
    return replace(batch, weight=batch.weight * share, crowd_weight=batch.crowd_weight * share)
