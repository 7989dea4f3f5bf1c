"""Groups whose bearings show two subjects.

One subject explains such a group badly: as a large one between the two, or as whichever happens
to have more bearings, with overwhelming odds. So a pair is tried as well. Where it fits far
better, the stronger of the two is the answer, and the other keeps the chance that it would win
in a new sample.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ...arrays import Booleans, Floats, Points
from .batch import GroupBatch
from .error_models import ErrorModel
from .fit import Fit
from .newton import Residuals
from .search import SEARCHED, Ground

#: Numerical: with fewer bearings the posterior is broad enough as it is.
FEWEST = 8
#: Prior: the logarithm of the odds by which a pair must win, and more for every bearing.
PAIR_COST, PAIR_COST_PER_BEARING = 6.0, 0.1
#: Prior: two places closer than this many times a bearing's usual miss are one subject.
LEAST_GAP = 3.0
#: A lesser chance of winning than this is not shown.
LEAST_SHARE = 0.05


class Pair(NamedTuple):
    is_better: Booleans
    #: The groups with the other subject's bearings left out: for the stronger, and the weaker.
    stronger: GroupBatch
    weaker: GroupBatch
    #: The chance that the weaker would win in a new sample, or 0 if there is no real doubt.
    share: Floats


def find_pair(fitted: Fit, fits_spread: bool) -> Pair | None:
    """The best two subjects of each group, if they beat one in any."""
    if fitted.batch.size < FEWEST:
        return None
    sample, single = fitted.batch.sample(SEARCHED), fitted.model
    sharper = 0.4 if fits_spread else 1.0
    model = single._replace(
        spread=single.spread * sharper, blur=single.blur * sharper, stray=(1 + single.stray) / 2
    )
    ground = Ground.of(sample)

    def peak(rival: Points | None, model: ErrorModel) -> tuple[Points, ErrorModel]:
        rest = sample if rival is None else _without(sample, rival, model)
        return ground.climb(rest, model.pick((slice(None), None)), fits_spread and rival is None)[
            1:3
        ]

    first, model = peak(None, model)
    second = peak(first, model)[0]
    first = peak(second, model)[0]  # it may have settled between the two
    one, other = (Residuals(sample, point, model) for point in (first, second))

    weight, count = sample.weight, sample.weight.sum(axis=1)
    both = one.ratio + other.ratio - 1  # each holds the other's share as strays
    alone = Residuals(sample, fitted.estimate, single).ratio
    gain = (weight * np.log(both.clip(1e-6) / alone)).sum(axis=1)
    is_better = gain > PAIR_COST + PAIR_COST_PER_BEARING * count
    is_better &= abs(first - second) > LEAST_GAP * np.hypot(model.spread, model.blur) * one.distance
    if not is_better.any():
        return None
    lead = np.log(one.ratio / other.ratio)
    total = (weight * lead).sum(axis=1)
    variance = (weight * lead**2).sum(axis=1) - total**2 / count
    share = ndtr(-abs(total) / np.sqrt(variance.clip(1e-9)))
    stronger, weaker = np.where(total > 0, [first, second], [second, first])
    return Pair(
        is_better,
        _without(fitted.batch, weaker, model, stronger),
        _without(fitted.batch, stronger, model, weaker),
        share * (share > LEAST_SHARE),
    )


def _without(
    batch: GroupBatch, rival: Points, model: ErrorModel, kept: Points | None = None
) -> GroupBatch:
    """Each bearing weighed by its chance of being aimed at `kept` or nothing, not at `rival`."""
    residuals = Residuals(batch, rival, model)
    own = 0 if kept is None else Residuals(batch, kept, model).ratio
    share = 1.001 - residuals.probability * residuals.ratio / (residuals.ratio + own)
    return replace(batch, weight=batch.weight * share, crowd_weight=batch.crowd_weight * share)
