"""Giving each photo to the one subject that it most probably shows, if any."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..arrays import Floats, Integers, pair_keys
from ..job import Job
from ..observations import Observations
from .attention import Errors, Gaze, Links, Subjects
from .scene import Scene

#: Photos in one unit of work.
BLOCK = 50_000


def assign(scene: Scene, subjects: Subjects, errors: Errors, job: Job) -> tuple[Integers, Floats]:
    """For each photo: its subject and the probability, or -1 and 0 if stray is likelier."""
    subject, probability = np.full(len(scene), -1), np.zeros(len(scene))
    starts = range(0, len(scene), BLOCK)
    blocks = [scene.take(slice(first, first + BLOCK)) for first in starts]
    results = job.map(partial(_assign, subjects, errors), blocks)
    for first, (photo, owner, chance) in zip(starts, results):
        subject[first + photo], probability[first + photo] = owner, chance
    return subject, probability


def _assign(subjects: Subjects, errors: Errors, block: Scene) -> tuple[Integers, Integers, Floats]:
    links = Links.around(block, subjects, errors.limit)
    gaze = Gaze(links, subjects, errors)
    likely = np.flatnonzero(gaze.aimed > 1)
    likely = likely[np.argsort(-gaze.aimed[likely], kind="stable")]
    photo, first = np.unique(links.photo[likely], return_index=True)
    chance = gaze.aimed[likely[first]] / gaze.totals(len(block)).aimed[photo]
    return photo, links.owner[likely[first]], chance


def audiences(seen: Observations, subject: Integers, count: int) -> Floats:
    """How many people support each subject. A person counts by their photos' mean weight."""
    rows, stride = np.flatnonzero(subject >= 0), int(seen.user.max()) + 1
    pairs, pair = np.unique(pair_keys(subject[rows], seen.user[rows], stride), return_inverse=True)
    weight = np.bincount(pair, seen.weight[rows]) / np.bincount(pair)
    return np.bincount(pairs // stride, weight, count).astype(float)
