"""Places that merit a closer look, at every scale: where the lines of neighbouring photos meet.

Ever smaller samples of the photos have ever wider neighbourhoods, so each subject stands out in
one of them, whether it is a sign seen from ten metres or a peak seen from ten kilometres. All the
constants here are numerical: they set the effort, and no subject's odds.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers, Points
from ...job import SERIAL_JOB, Job
from ...stats import GOLDEN
from ..plane import coordinates, squares
from .fit import fit_map
from .layer_prior import LayerPrior
from .model import CHUNK, NO_SUBJECTS, REACH, Components, PairLikelihood, Pairs, Sums, chunks
from .sampling import SEARCHED
from .scene import Scene

#: Numerical: each sample is this many times smaller than the last.
THINNING = 3
#: Numerical: photos in a wide and in a narrow neighbourhood, and how many of them each photo is in.
WIDE, NARROW, COVER = 40, 6, 4
#: Numerical: the best crossing is fitted to this many neighbourhoods of its nearest cameras.
CLOSER_LOOK = 4
#: Numerical: the gain in log likelihood that a place needs to go on.
PROMISING = 1.5
#: Numerical: a first guess of s and of the blur, over the cameras' median distance.
FIRST_REACH, FIRST_BLUR = 1.3, 0.12
#: The photos that are looked at were picked as stray, so the known subjects do not compete there.
ALONE = Sums(*np.ones((2, 1), "f4"))
#: Subjects, and the merit of each.
Proposals = tuple[Components, Floats]


class Scale(NamedTuple):
    """One in `thinning` photos is looked at, in neighbourhoods of `size`."""

    thinning: int
    size: int


def scales(photos: int) -> list[Scale]:
    """From the narrowest view up, so that near subjects claim their crowds before a far one can."""
    # A sample of a larger layer has lost the subjects that only a narrow view would show.
    result = [Scale(1, NARROW)] * (photos < SEARCHED) + [Scale(1, WIDE)]
    while photos // (thinning := result[-1].thinning * THINNING) >= NARROW:
        result.append(Scale(thinning, WIDE))
    return result


def propose(
    scene: Scene, totals: Sums, scale: Scale, prior: LayerPrior, turn: int, job: Job
) -> Components:
    """Likely subjects among the photos that `totals` leave unexplained, the best first.

    Each `turn` looks at other photos.
    """
    lot = (np.arange(len(scene)) * GOLDEN + turn * GOLDEN / 7) % 1
    photos = np.roll(np.flatnonzero(lot * totals.aimed < 1.5), turn * len(scene) // 7)
    # Priority sampling: many photos of little weight are a few of much.
    order = np.argsort(np.arange(1, len(photos) + 1) / scene.weight[photos], kind="stable")
    photos = photos[order[: len(photos) // scale.thinning]]
    if len(photos) < 2:
        return NO_SUBJECTS
    sample = scene.take(photos)
    sample = replace(sample, weight=np.minimum(sample.weight * scale.thinning, 1))
    size = min(scale.size, len(sample))
    anchors = sample.position[: len(sample) * COVER // size + NARROW]
    parts = np.array_split(anchors, len(anchors) * size * size // (2 * CHUNK) + 1)
    places = _distinct(job.part(0, 0.6).map(partial(_crossings, sample, size, prior), parts))
    size = min(CLOSER_LOOK * size, len(sample))
    runs = list(map(places.take, chunks(np.full(len(places), size))))
    return _distinct(job.part(0.6, 1).map(partial(_closer_look, sample, size, prior), runs))


def _nearest(sample: Scene, places: Points, count: int) -> Integers:
    return sample.tree.query(coordinates(places), count)[1]


def _crossings(sample: Scene, size: int, prior: LayerPrior, anchors: Points) -> Proposals:
    """The best of some crossings among the photos nearest to each anchor, if it is promising."""
    near, count, errors = _nearest(sample, anchors, size), len(anchors), prior.errors
    tries = max(size // 2, NARROW)
    first = np.arange(tries) * size // tries
    one, other = near[:, first], near[:, (first + 1 + np.arange(tries) * 11 % (size - 1)) % size]
    start, direction = sample.position[one], sample.direction[one]
    gap = sample.position[other] - start
    with np.errstate(divide="ignore", invalid="ignore"):
        sine = (direction.conj() * sample.direction[other]).imag
        ahead = (gap.conj() * sample.direction[other]).imag / sine
        ahead[~((gap.conj() * direction).imag / sine > 0)] = np.nan
    stated = np.exp(sample.log_range[one] - errors.range_bias)
    ahead = np.where(np.isnan(stated), ahead, stated)
    row, column = np.nonzero((ahead > 0) & (ahead < errors.limit))
    if not len(row):
        return NO_SUBJECTS, np.empty(0)
    place = start[row, column] + ahead[row, column] * direction[row, column]
    distance = abs(place[:, None] - sample.position[near[row, :: size // 5 + 1]])
    log_distance = np.log(np.median(distance, axis=1).clip(0.5, errors.limit))
    guess = np.log([prior.kind.pull, FIRST_REACH, min(FIRST_BLUR, prior.kind.blur)])
    trials = Components(place, guess + log_distance[:, None] * [0, 1, 1])
    pairs = Pairs.of(sample, np.full(len(row), size), near[row].ravel())
    gains = np.full((count, tries), -np.inf)
    gains[row, column] = pairs.total(PairLikelihood(pairs, trials, errors).gains(ALONE))
    is_chosen = gains.argmax(axis=1)[row] == column
    is_chosen &= gains[row, column] + prior.kind.log_odds > PROMISING
    return trials.take(is_chosen), gains[row, column][is_chosen]


def _closer_look(sample: Scene, size: int, prior: LayerPrior, places: Components) -> Proposals:
    near = _nearest(sample, places.place, size)
    pairs = Pairs.of(sample, np.full(len(places), size), near.ravel())
    fitted = fit_map(pairs, places, prior, ALONE, 3, SERIAL_JOB)
    merit = pairs.total(fitted.gains(ALONE)) + prior.log_prior(fitted.subjects.log_parameters)
    is_chosen = merit + prior.kind.log_odds > PROMISING
    return fitted.subjects.take(is_chosen), merit[is_chosen]


def _distinct(proposals: Iterable[Proposals]) -> Components:
    """The best of each set of subjects that have about the same place and reach."""
    parts, merits = zip((NO_SUBJECTS, np.empty(0)), *proposals)
    subjects, merit = Components.join(*parts), np.concatenate(merits)
    subjects = subjects.take(np.argsort(-merit, kind="stable"))
    for offset in (0.0, 0.5):
        octave = np.floor(subjects.log_parameters[:, REACH] / np.log(2) + offset)
        key = squares(subjects.place, 2**octave / 3, offset) * 64 + octave
        subjects = subjects.take(np.sort(np.unique(key, return_index=True)[1]))
    return subjects
