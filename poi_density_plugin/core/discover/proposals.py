"""Places worth a closer look, at every scale: where the lines of neighbouring photos meet.

Ever smaller samples of the photos have ever wider neighbourhoods, so each subject stands out in
one of them, whether it is a sign seen from ten metres or a peak seen from ten kilometres.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Integers, Points
from ..job import Job
from ..stats import GOLDEN
from .attention import NO_SUBJECTS, PULL, REACH, Gaze, Links, Rivals, Subjects
from .climb import SURVEY, Lore, climb
from .scene import Scene, coordinates, squares

#: A photo is looked at with this times its probability of being stray.
UNEXPLAINED = 1.5
#: Each sample is this many times smaller than the last, down to so many photos.
THINNING, FEWEST = 3, 8
#: Photos in a neighbourhood, neighbourhoods that each photo is in, and crossings tried in each.
Neighbourhood = tuple[int, int, int]
WIDE, MIDDLING, NARROW = (40, 3, 20), (12, 12, 12), (6, 6, 6)
#: Narrow ones are tried at first, and later only if the usual ln A is above this.
FEW_STRAYS = 0.7
#: The best crossing is fitted to this many neighbourhoods' worth of its nearest cameras.
CLOSER_LOOK = 4
#: The gain in log likelihood that a place needs to go on: as a crossing, and once it is fitted.
PROMISING, WORTH_TESTING = 1.5, 2.0
#: A first guess: A, s over the cameras' median distance, and the blur over that distance.
FIRST_TRAITS = np.log([1.0, 1.3, 0.12])
#: The photos that are looked at were picked as stray, so the known subjects are no rivals there.
ALONE = Rivals(*np.ones((2, 1), "f4"))
#: Pairs of a place and a photo that are worked on at a time, to stay in the processor's cache.
CHUNK = 60_000


def plans(photos: int, lore: Lore, turn: int) -> list[tuple[int, Neighbourhood]]:
    """By how much to thin the photos, and how to look at the rest: from the widest view down."""
    if lore.errors.is_survey:
        return [(1, NARROW), (1, MIDDLING)]
    result = [(1, NARROW)] if lore.usual[PULL] > FEW_STRAYS or not turn else []
    thinning = 1
    while thinning == 1 or photos // thinning >= FEWEST:
        result.append((thinning, WIDE))
        thinning *= THINNING
    return result[::-1]


def propose(
    scene: Scene, rivals: Rivals, plan: tuple[int, Neighbourhood], lore: Lore, turn: int, job: Job
) -> Subjects:
    """Likely subjects among the photos that `rivals` leave unexplained, the best first.

    Each `turn` looks at other photos.
    """
    thinning, neighbourhood = plan
    lot = (np.arange(len(scene)) * GOLDEN + turn * GOLDEN / 7) % 1
    photos = np.roll(np.flatnonzero(lot * rivals.aimed < UNEXPLAINED), turn * len(scene) // 7)
    # Priority sampling: a crowd of photos that are worth little is a few that are worth much.
    order = np.argsort(np.arange(1, len(photos) + 1) / scene.weight[photos], kind="stable")
    photos = photos[order[: len(photos) // thinning]]
    if len(photos) < 2:
        return NO_SUBJECTS
    sample = scene.take(photos)
    sample = replace(sample, weight=np.minimum(sample.weight * thinning, 1))
    size, cover, tries = min(neighbourhood[0], len(sample)), *neighbourhood[1:]
    anchors = sample.position[: len(sample) * cover // size + 4]
    best = [
        _crossings(sample, _nearest(sample, part, size), tries, lore, job)
        for part in np.array_split(anchors, len(anchors) * size * tries // CHUNK + 1)
    ]
    gains = np.concatenate([gains for _, gains in best])
    places = _distinct(Subjects.join(*(subjects for subjects, _ in best)), gains)
    return _closer_look(sample, places, CLOSER_LOOK * size, lore, job)


def _nearest(sample: Scene, places: Points, count: int) -> Integers:
    return sample.tree.query(coordinates(places), list(range(1, min(count, len(sample)) + 1)))[1]


def _crossings(
    sample: Scene, near: Integers, tries: int, lore: Lore, job: Job
) -> tuple[Subjects, Floats]:
    """The best of some crossings in each row of `near`, if it is promising, and its gain."""
    job.check()
    (count, size), errors = near.shape, lore.errors
    first = np.arange(tries) * size // tries
    one, other = near[:, first], near[:, (first + 1 + np.arange(tries) * 7 % (size - 1)) % size]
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
    scale = np.log(np.median(distance, axis=1).clip(0.5, errors.limit))
    trials = Subjects(place, FIRST_TRAITS + scale[:, None] * [0, 1, 1])
    if lore.errors.is_survey:
        trials.traits[:] = lore.usual
    links = Links.of(sample, np.full(len(row), size), near[row].ravel())
    gains = np.full((count, tries), -np.inf)
    gains[row, column] = links.total(Gaze(links, trials, errors).gains(ALONE))
    chosen = (gains.argmax(axis=1)[row] == column) & (
        gains[row, column] > PROMISING * (not lore.errors.is_survey)
    )
    return trials.take(chosen), gains[row, column][chosen]


def _closer_look(sample: Scene, places: Subjects, size: int, lore: Lore, job: Job) -> Subjects:
    found, merits = [NO_SUBJECTS], [np.empty(0)]
    for first in range(0, len(places), CHUNK // size):
        part = places.take(np.arange(first, min(first + CHUNK // size, len(places))))
        near = _nearest(sample, part.place, size)
        links = Links.of(sample, np.full(len(part), near.shape[1]), near.ravel())
        gaze = climb(links, part, lore, ALONE, 3, job)
        merit = links.total(gaze.gains(ALONE)) + lore.log_prior(gaze.subjects.traits)
        merit += SURVEY * lore.errors.is_survey
        found.append(gaze.subjects.take(merit > WORTH_TESTING))
        merits.append(merit[merit > WORTH_TESTING])
    return _distinct(Subjects.join(*found), np.concatenate(merits))


def _distinct(subjects: Subjects, merit: Floats) -> Subjects:
    """The best of each set of subjects that have about the same place and reach."""
    subjects = subjects.take(np.argsort(-merit, kind="stable"))
    for offset in (0.0, 0.5):
        octave = np.floor(subjects.traits[:, REACH] / np.log(2) + offset)
        key = squares(subjects.place, 2**octave / 3, offset) * 64 + octave
        subjects = subjects.take(np.sort(np.unique(key, return_index=True)[1]))
    return subjects
