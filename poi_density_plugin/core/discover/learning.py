"""Learning a layer's errors, and what its subjects are usually like, from those found so far."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from scipy.special import expit

from ..arrays import Floats, group_quantile
from ..bearings.stated import USUAL_RANGE_SPREAD
from ..job import Job
from .attention import PULL, Errors, Gaze, Subjects
from .climb import LEAST_SPREAD, Lore
from .explanation import Explanation

#: The deviation of the logarithm by which stated ranges may all be too long or too short.
RANGE_BIAS = 0.4
#: Log odds at which a subject is beyond doubt, and how many such make the layer half trusted.
BEYOND_DOUBT, HALF_TRUST = 10.0, 3.0
#: A survey's subjects have more than this ln A, and fewer supporters than this.
SURVEY_PULL, SURVEY_SUPPORT = 0.5, 15.0
#: It also has this much evidence for each photo.
SURVEY_EVIDENCE = 0.03
#: The step of the line search in the logarithms of σθ, the ranges' bias and error, and the traits.
STEPS = np.diag([0.2, 0.08, 0.2, 0.3, 0.2, 0.2])


def learn(found: Explanation, job: Job) -> tuple[Subjects, Lore]:
    """One round of line searches, each moving one error, or one trait of all subjects alike."""
    lore, links, photos = found.lore, found.gaze.links, len(found.scene)
    middle, leeway = lore.expected_spread
    expected = np.log([middle, 1, USUAL_RANGE_SPREAD[0], 1, 1, 1])
    deviation = np.array([leeway or 1, RANGE_BIAS, USUAL_RANGE_SPREAD[1], 1, 1, 1])
    doubled = found.gaze.offset**2 / found.gaze.squared
    is_ranged = ~np.isnan(links.seen.log_range)

    def room(gaze: Gaze) -> Floats:
        """The logarithm of the area that each subject's bearings leave open, up to a constant."""
        across = found.share / (gaze.variance * gaze.squared)
        along = found.share * is_ranged / (gaze.range_variance * gaze.squared)
        mean = links.total(across + along) + found.grip.distance**-2
        skew = abs(links.total((along - across) * doubled))
        return -0.5 * np.log(np.maximum(mean**2 - skew**2, 1e-6 * mean**2))

    def unpack(values: Floats, light: bool) -> tuple[Subjects, Errors]:
        spread, bias, range_spread = values[:3].tolist()
        spread = max(spread, math.log(LEAST_SPREAD))
        errors = Errors(math.exp(spread), light, bias, math.exp(range_spread), *lore.errors[4:])
        return replace(found.subjects, traits=found.subjects.traits + values[3:]), errors

    chance = found.chance - room(found.gaze)

    def merit(values: Floats, light: bool) -> float:
        """The log posterior, with each subject's place and very existence integrated out."""
        job.check()
        gaze = Gaze(links, *unpack(values, light))
        aimed, pull = gaze.totals(photos)
        gain = links.total(gaze.gains(gaze.rivals(photos)))
        doubt = np.logaddexp(np.minimum(chance + room(gaze), -1), -gain).sum()
        strain = (values - expected) / deviation
        return float(found.scene.weight @ np.log(aimed / pull) + doubt - strain @ strain / 2)

    spread, light, bias, range_spread = lore.errors[:4]
    values = np.array([math.log(spread), bias, math.log(range_spread), 0, 0, 0])
    best, has_ranges = merit(values, light), links.seen.has_ranges
    for step in STEPS[np.array([leeway > 0, has_ranges, has_ranges, True, False, True])]:
        low, high = merit(values - step, light), merit(values + step, light)
        trial = values + step * np.clip((high - low) / 2 / max(2 * best - low - high, 1e-9), -3, 3)
        if (reached := merit(trial, light)) > best:
            values, best = trial, reached
    # Light tails need a wider scale to have the same quartiles.
    trial = values + np.array([leeway > 0, 0, 0, 0, 0, 1]) * (-0.12 if light else 0.12)
    if merit(trial, not light) > best:
        values, light = trial, not light
    subjects, errors = unpack(values, light)

    margin = found.gain - found.cost
    say, one = margin.clip(0.1, BEYOND_DOUBT), np.zeros(len(margin), int)
    usual = np.concatenate([group_quantile(trait, one, 0.5, say) for trait in subjects.traits.T])
    rate = min(expit(margin).sum() / found.scene.weight.sum(dtype=float), 0.5)
    sure = np.count_nonzero(margin > BEYOND_DOUBT)
    is_survey = lore.errors.is_survey or bool(
        is_ranged.mean() > 0.5
        and found.evidence > BEYOND_DOUBT + SURVEY_EVIDENCE * photos
        and usual[PULL] > SURVEY_PULL
        and np.average(found.grip.support, weights=say) < SURVEY_SUPPORT
    )
    trust = 0.0 if is_survey else sure / (sure + HALF_TRUST)
    return subjects, Lore(
        errors._replace(is_survey=is_survey), rate, usual, lore.expected_spread, trust
    )
