"""The default method: a mixture finds the subjects, and `locate` describes each."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Floats, Integers, pair_keys
from ..job import Job
from ..locate.result import Location
from ..locate.settings import Settings, Wanted
from ..observations import Observations
from ..surface.patch import Patch
from .describe import describe, originals
from .mixture.run import find_subjects
from .result import Finding

#: Prior: a place is only a direction if its 95% radius is this many viewing distances, and its
#: supporters' bearings have this mean resultant length, as those spread over 75° do.
OPEN, ONE_WAY = 2.0, 0.93


def discover(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job, limit: int | None
) -> Finding:
    found = find_subjects(observations, settings, limit, job.part(0, 0.8))
    crowd, subject = found.assignment.crowd, found.assignment.subject
    settings = replace(settings, kind=found.kind)
    locations = describe(found.observations, crowd, settings, wanted, job.part(0.8, 1))

    resultants = _resultants(observations, subject, len(locations))
    is_kept = np.array(list(map(_has_range, locations, resultants)), bool)
    if not is_kept.all():
        job.log(f"Places left out because their bearings fix no distance: {(~is_kept).sum()}.")
    code, kept = np.full(len(locations) + 1, -1), np.flatnonzero(is_kept)
    kept = kept[np.argsort(-found.log_odds[kept], kind="stable")]
    same = originals([locations[index] for index in kept.tolist()], found.kind)
    original, code[kept] = np.unique(same, return_inverse=True)
    kept, subject = kept[original], code[subject]
    locations = [locations[index] for index in kept.tolist()]
    probability = found.assignment.probability * (subject >= 0)

    people = audiences(observations, subject, len(locations))
    score = people / people.max(initial=1e-300)
    density = [
        Patch(patch.grid, partial(_scaled, patch, height))
        for location, height in zip(locations, np.sqrt(score).tolist())
        for patch in location.density
    ]
    locations = [replace(location, density=()) for location in locations]
    evidence = found.log_odds[kept] / math.log(10)
    return Finding(locations, subject, probability, score, evidence, density)


def _resultants(observations: Observations, subject: Integers, count: int) -> Floats:
    """The mean resultant length of each subject's bearings: 1 if they are parallel."""
    own, angle = subject[subject >= 0], np.radians(observations.azimuth[subject >= 0])
    east, north = (np.bincount(own, part(angle), count) for part in (np.sin, np.cos))
    return np.hypot(east, north) / np.bincount(own, minlength=count)


def _has_range(location: Location, resultant: float) -> bool:
    """Whether it is more than a direction in which people looked.

    A faint subject that is seen from several sides has a wide radius too, but lies among them.
    """
    if location.learned is None:
        return False
    return resultant < ONE_WAY or location.radius < OPEN * location.learned.distance


def _scaled(patch: Patch, height: float) -> Floats:
    return patch.values() * height


def audiences(observations: Observations, subject: Integers, count: int) -> Floats:
    """How many people support each subject. A person counts by their photos' mean weight."""
    rows, stride = np.flatnonzero(subject >= 0), int(observations.user.max()) + 1
    keys = pair_keys(subject[rows], observations.user[rows], stride)
    pairs, pair = np.unique(keys, return_inverse=True)
    weight = np.bincount(pair, observations.weight[rows]) / np.bincount(pair)
    return np.bincount(pairs // stride, weight, count).astype(float)
