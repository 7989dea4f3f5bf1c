"""Learning a layer's errors, and what its subjects are usually like, from those found so far."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from scipy.special import expit

from ...arrays import Floats
from ...bearings.stated import USUAL_RANGE_SPREAD
from ...job import Job
from ...stats import group_quantile
from ...symmetric import Symmetric
from .fit import open_area
from .layer_prior import LEAST_SPREAD, LayerPrior
from .model import Components, LayerErrors, PairLikelihood
from .odds import MixtureFit, crowding

#: Prior: the deviation of the logarithm by which stated ranges may all be too long or too short.
RANGE_BIAS = 0.4
#: Fitted to real traffic lights: bearings are matched to subjects partly by their ranges, so the
#: ranges of true matches err this many times more than those of the fitted ones.
RANGE_OPTIMISM = 1.5
#: Prior: log odds at which a subject is beyond doubt, and how many such give half the trust.
BEYOND_DOUBT, HALF_TRUST = 10.0, 3.0
#: Numerical: the step of the line searches, in logarithms.
STEP = 0.2


def learn(found: MixtureFit, job: Job) -> tuple[Components, LayerPrior]:
    """One round of parabolic line searches on the marginal likelihood.

    Each moves one error, or one parameter of all subjects alike. The values are ln σθ, the
    ranges' bias, the logarithm of their error, the shrinkage, and the log parameters' shifts.
    """
    prior, pairs, photos = found.prior, found.pairs, len(found.scene)
    middle, prior_scale = prior.spread_prior
    expected = np.log([middle, 1, USUAL_RANGE_SPREAD[0], 1, 1, 1, 1])
    deviation = np.array([prior_scale or 1, RANGE_BIAS, USUAL_RANGE_SPREAD[1], 1, 1, 1, 1])
    doubled = found.likelihood.offset**2 / found.likelihood.squared
    is_ranged = ~np.isnan(pairs.scene.log_range)

    def log_area(likelihood: PairLikelihood) -> Floats:
        """Of the place that each subject's bearings leave open, up to a constant."""
        across = found.share / (likelihood.variance * likelihood.squared)
        along = found.share * is_ranged / (likelihood.range_variance * likelihood.squared)
        trace = pairs.total(across + along) + found.position.distance**-2
        return np.log(open_area(Symmetric(trace, pairs.total((along - across) * doubled))))

    def unpack(values: Floats) -> tuple[Components, LayerErrors]:
        spread, bias, range_spread, shrinkage = values[:4].tolist()
        spread, shrinkage = max(math.exp(spread), LEAST_SPREAD), min(max(shrinkage, 0), 1)
        return (
            replace(found.subjects, log_parameters=found.subjects.log_parameters + values[4:]),
            LayerErrors(spread, bias, math.exp(range_spread), shrinkage, *prior.errors[4:]),
        )

    fixed_cost = found.cost + log_area(found.likelihood)

    def log_posterior(values: Floats) -> float:
        """With each subject's place and very existence integrated out."""
        job.check()
        likelihood = PairLikelihood(pairs, *unpack(values))
        aimed, pull = likelihood.totals(photos)
        gain = pairs.total(likelihood.gains(likelihood.leave_one_out(photos)))
        either = np.logaddexp(np.minimum(log_area(likelihood) - fixed_cost, -1), -gain).sum()
        z = (values - expected) / deviation
        return float(found.scene.weight @ np.log(aimed / pull) + either - z @ z / 2)

    spread, bias, range_spread, shrinkage = prior.errors[:4]
    values = np.array([math.log(spread), bias, math.log(range_spread), shrinkage, 0, 0, 0])
    best, has_ranges = log_posterior(values), pairs.scene.has_ranges
    is_free = [prior_scale > 0, has_ranges, has_ranges, pairs.scene.drift is not None]
    for step in STEP * np.eye(7)[[*is_free, True, False, True]]:
        low, high = log_posterior(values - step), log_posterior(values + step)
        trial = values + step * np.clip((high - low) / 2 / max(2 * best - low - high, 1e-9), -3, 3)
        if (reached := log_posterior(trial)) > best:
            values, best = trial, reached
    subjects, errors = unpack(values)
    if has_ranges:
        errors = errors._replace(range_spread=RANGE_OPTIMISM * errors.range_spread)

    say, one = found.log_odds.clip(0.1, BEYOND_DOUBT), np.zeros(len(subjects), int)
    usual = [group_quantile(column, one, 0.5, say) for column in subjects.log_parameters.T]
    rate = min(expit(found.log_odds).sum() / found.scene.weight.sum(dtype=float), 0.5)
    is_sure = found.log_odds > BEYOND_DOUBT
    sure = np.count_nonzero(is_sure)
    trust = sure / (sure + HALF_TRUST) * (prior.kind.name == "photos")
    crowded = (expit(crowding(found.likelihood, found.others)[is_sure]).sum() + 1) / (sure + 2)
    return subjects, replace(
        prior, errors=errors, rate=rate, usual=np.concatenate(usual), trust=trust, crowded=crowded
    )
