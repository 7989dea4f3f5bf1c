"""Giving each photo to the one subject that it most probably shows, if any."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...job import Job
from .model import Components, LayerErrors, PairLikelihood, Pairs
from .scene import Scene

#: Fitted to simulated towns: a stray is in the crowd of a subject that pulls it more than this.
CROWD_PULL = 0.2
#: Numerical: photos in one unit of work.
BLOCK = 50_000


class Assignment(NamedTuple):
    """For each photo."""

    #: The subject that it more probably shows than anything else; or else, for a stray, the one in
    #: whose crowd it was taken; or else -1.
    crowd: Integers
    #: That it shows that subject; 0 for a stray.
    probability: Floats

    @classmethod
    def empty(cls, photos: int) -> Assignment:
        return cls(np.full(photos, -1), np.zeros(photos))

    @property
    def subject(self) -> Integers:
        """The subject that it shows, or -1."""
        return np.where(self.probability > 0, self.crowd, -1)


def assign(scene: Scene, subjects: Components, errors: LayerErrors, job: Job) -> Assignment:
    parts = np.array_split(np.arange(len(scene)), len(scene) // BLOCK + 1)
    blocks = list(map(scene.take, parts))
    results = job.map(partial(_assign, subjects, errors), blocks)
    return Assignment(*map(np.concatenate, zip(*results)))


def _assign(subjects: Components, errors: LayerErrors, block: Scene) -> Assignment:
    pairs, result = Pairs.around(block, subjects, errors.limit), Assignment.empty(len(block))
    likelihood = PairLikelihood(pairs, subjects, errors)
    for claim, least in (likelihood.pull, CROWD_PULL), (likelihood.aimed, 1):
        order = np.flatnonzero(claim > least)
        order = order[np.argsort(-claim[order])]
        photo, first = np.unique(pairs.photo[order].astype("u2"), return_index=True)
        result.crowd[photo] = pairs.owner[order[first]]
    total = likelihood.totals(len(block)).aimed[photo]
    result.probability[photo] = likelihood.aimed[order[first]] / total
    return result
