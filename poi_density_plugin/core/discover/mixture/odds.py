"""Subjects fitted together to a scene, and the odds that each is real.

A subject's log odds are its gain in log likelihood less its cost, which is minus the logarithm of
the prior probability of a subject just there and just like that (Laplace's approximation).
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from ...arrays import Floats
from ...job import Job
from .fit import PositionInformation, fit_map, open_area
from .layer_prior import LayerPrior
from .model import NO_SUBJECTS, REACH, Components, PairLikelihood, Pairs, Sums
from .scene import Scene

#: Fitted to simulated cities. No model is exact, and a great many photos make any flaw in it
#: significant, so a subject must gain this much for each photo that it claims beyond so many.
MISFIT, MISFIT_FROM = 0.1, 100
#: Fitted likewise: a camera is half claimed by other subjects when their pull is this.
CLAIM = 0.35
#: Fitted likewise: the log likelihood ratio that a crowd has by chance, and the most that the rest
#: counts for, since a crowd may be a queue or a café.
CHANCE_CROWD, MOST_CROWDING = 4.0, 7.0
#: Fitted to real traffic lights: what a subject costs more if nothing checks it. Two
#: bearings, or one with its range, fit some place exactly even if they are stray.
UNCHECKED = 5.0


@dataclass(frozen=True)
class MixtureFit:
    scene: Scene
    likelihood: PairLikelihood
    prior: LayerPrior

    @classmethod
    def empty(cls, scene: Scene, prior: LayerPrior) -> MixtureFit:
        pairs = Pairs.around(scene, NO_SUBJECTS, 0)
        return cls(scene, PairLikelihood(pairs, NO_SUBJECTS, prior.errors), prior)

    def refitted(
        self, subjects: Components, steps: int, job: Job, pairs: Pairs | None = None
    ) -> MixtureFit:
        """Other subjects in place of these, after some steps of fitting them all together."""
        pairs = pairs or Pairs.around(self.scene, subjects, self.prior.errors.limit)
        others = partial(PairLikelihood.leave_one_out, photos=len(self.scene))
        return replace(self, likelihood=fit_map(pairs, subjects, self.prior, others, steps, job))

    @property
    def subjects(self) -> Components:
        return self.likelihood.subjects

    @property
    def pairs(self) -> Pairs:
        return self.likelihood.pairs

    @cached_property
    def totals(self) -> Sums:
        return self.likelihood.totals(len(self.scene))

    @cached_property
    def others(self) -> Sums:
        return self.likelihood.leave_one_out(len(self.scene))

    @cached_property
    def share(self) -> Floats:
        """Each pair's weight times its responsibility."""
        return self.pairs.scene.weight * self.likelihood.responsibility(self.others)

    @cached_property
    def position(self) -> PositionInformation:
        return PositionInformation(self.likelihood, self.share, self.prior.kind.decay)

    @cached_property
    def gain(self) -> Floats:
        """The log likelihood that would be lost with each subject."""
        return self.pairs.total(self.likelihood.gains(self.others))

    @cached_property
    def cost(self) -> Floats:
        return cost(self.likelihood, self.others, self.position, self.prior)

    @property
    def log_odds(self) -> Floats:
        return self.gain - self.cost

    def log_likelihood(self) -> float:
        """Over that of pure noise."""
        return float(self.scene.weight @ np.log(self.totals.aimed / self.totals.pull))

    def layer_log_odds(self) -> float:
        """Of all subjects against pure noise. In a Poisson process each costs 1 more."""
        apart = np.maximum(self.log_odds - 1, 0).sum()
        # Each gain takes the other subjects for granted, so the sum may overstate the whole.
        return float(min(apart, self.log_likelihood() - self.cost.min()))

    def by_subject(self, values: np.ndarray) -> sparse.csr_matrix:
        """The pairs' values as a matrix of shape (subjects, photos)."""
        rows, shape = (
            np.append(self.pairs.starts, len(values)),
            (len(self.subjects), len(self.scene)),
        )
        return sparse.csr_matrix((values, self.pairs.photo, rows), shape, copy=True)


def cost(
    likelihood: PairLikelihood, others: Sums, position: PositionInformation, prior: LayerPrior
) -> Floats:
    """The gain at which each subject is as likely as not.

    Subjects are as dense as `prior.rate` times the cameras, and "just there" is the area that the
    bearings leave open.
    """
    pairs, log_parameters = likelihood.pairs, likelihood.subjects.log_parameters
    # Over the plane, the nearness integrates to 7.6 s².
    area = 7.6 * np.exp(2 * log_parameters[:, REACH])
    cameras = pairs.total(pairs.scene.weight * likelihood.nearness) / area
    expected = prior.rate * np.clip(cameras * open_area(position.matrix), 1e-30, 1)
    log_prior = np.log(expected) + prior.log_prior(log_parameters) + prior.kind.log_odds
    # Where the sure subjects stand in crowds, having none counts against a subject.
    crowded = prior.crowded * np.exp(crowding(likelihood, others))
    log_prior += prior.trust * np.log(1 - prior.crowded + crowded)
    log_prior -= UNCHECKED * (np.round(position.support) <= (1 if pairs.scene.has_ranges else 2))
    return np.maximum(MISFIT * np.maximum(position.support - MISFIT_FROM, 0) - log_prior, 1)


def crowding(likelihood: PairLikelihood, others: Sums) -> Floats:
    """Poisson's log likelihood ratio for more unclaimed cameras near a subject than around it."""
    pairs, horizon = likelihood.pairs, likelihood.subjects.horizon()
    free = pairs.scene.weight / (1 + ((others.pull - 1) / CLAIM) ** 2)
    around = pairs.total(free * (likelihood.distance > pairs.repeat(horizon / 2)))
    # The square of the nearness integrates to 2.53 s².
    area = 2.53 * np.exp(2 * likelihood.subjects.log_parameters[:, REACH])
    usual = 1 + around * area / (0.75 * math.pi * horizon**2)
    near = np.maximum(pairs.total(free * likelihood.nearness**2), usual)
    return np.minimum(near * np.log(near / usual) - near + usual - CHANCE_CROWD, MOST_CROWDING)
