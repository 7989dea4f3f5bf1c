"""Groups that are alike teach one another how their bearings err (empirical Bayes).

A group's prior over error models and patterns is a mixture of the general one and of the other
groups' posteriors, each weighed by how alike the two are in size and in spread, and how near.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from operator import iadd
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...geodesy import EARTH_RADIUS, unit_vectors
from ...job import Job
from ...stats import GOLDEN
from .batch import GroupBatch
from .cells import COARSE, FINE, SMOOTH
from .error_models import ErrorModelGrid
from .search import SEARCHED, Quadrature
from .standpoints import PATTERNS

#: Numerical: the most bearings that are learned from.
BEARINGS = 4000
#: Numerical: multiplications in one matrix product. For a third more, OpenBLAS starts threads
#: that then spin, and take the cores from our workers.
PRODUCT = 200_000
#: Numerical: rounds of teaching. More would let a slight misfit of the right model decide.
ROUNDS = 5
#: Prior: the general prior is worth the first number of groups, and all others at most the second.
PRIOR_GROUPS, MOST_TAUGHT = 2.0, 20.0
#: Prior: groups whose sizes or spreads differ by e to this power teach each other nothing.
UNLIKE = 2.0


class Hyperparameters(NamedTuple):
    grid: ErrorModelGrid
    #: The groups that were learned from: their codes, `_covariates`, and posteriors over error
    #: models and patterns, whatever the kind.
    group: Integers
    covariates: Floats
    posteriors: Floats

    @classmethod
    def learn(
        cls, batches: Sequence[GroupBatch], grid: ErrorModelGrid, job: Job
    ) -> Hyperparameters:
        nothing = _without_kind(np.zeros((0, *grid.prior.shape)))
        if sum(map(len, batches)) < 2:
            return cls(grid, np.zeros(0, np.int64), np.zeros((0, 5)), nothing)
        sample = sample_groups(batches, BEARINGS)
        evidence = np.concatenate(list(job.map(partial(_evidence, grid), sample)))
        group = np.concatenate([batch.group for batch in sample])
        covariates = np.concatenate([_covariates(batch) for batch in sample])
        general = grid.prior_for(*np.exp(covariates.T[:2]))
        learned = cls(grid, group, covariates, _without_kind(responsibilities(evidence, general)))
        likeness = learned._likeness(group, covariates)
        for _ in range(ROUNDS):
            prior = learned._mixed(general, likeness)
            learned = learned._replace(posteriors=_without_kind(responsibilities(evidence, prior)))
        return learned

    def _likeness(self, group: Integers, covariates: Floats) -> Floats:
        """What each group that was learned from is worth to each of these. The nearest come first.

        A group's own evidence is left out, to count only once.
        """
        own, others = (each[:, :2].astype("f4") / UNLIKE for each in (covariates, self.covariates))
        gaps = _squared_gaps(own, others)
        alike = np.maximum(1 - gaps, 0) ** 2 * (group[:, None] != self.group)
        alike *= self.covariates[:, 0] > np.log(2.5)  # two lines meet however wrong they are
        # Those that are equally near, to a few metres, keep their order.
        squares = _squared_gaps(covariates[:, 2:], self.covariates[:, 2:])
        apart = (squares / 10 + 0.5).astype(np.int64)
        count = len(self.group)
        order = np.argsort(apart * count + np.arange(count), axis=1)
        order += count * np.arange(len(group))[:, None]
        alike = alike.take(order)
        gaps.put(order, alike * np.exp(alike.cumsum(axis=1) / -MOST_TAUGHT))
        return gaps

    def _mixed(self, general: Floats, likeness: Floats) -> Floats:
        """The general prior, plus what the others teach of error models and patterns.

        They do not teach the kind, which rests too much on the prior to gain from being repeated.
        """
        # Subnormal numbers would slow the product.
        by_pattern = np.ascontiguousarray(self.posteriors.transpose(2, 0, 1) + 1e-20, "f4")
        parts = np.array_split(likeness, likeness.size * general.shape[1] // PRODUCT + 1)
        taught = np.hstack([part @ by_pattern for part in parts]).transpose(1, 2, 0)
        taught = taught / (_without_kind(general) + 1e-300)
        return general * np.tile(PRIOR_GROUPS + taught, 2)

    def prior(self, batch: GroupBatch) -> Floats:
        """Shape (groups, models, patterns), summing to 1 for each group."""
        covariates = _covariates(batch)
        general = self.grid.prior_for(*np.exp(covariates.T[:2]))
        prior = self._mixed(general, self._likeness(batch.group, covariates))
        return prior / prior.sum(axis=(1, 2), keepdims=True)


def _without_kind(chance: Floats) -> Floats:
    return chance[..., : len(PATTERNS)] + chance[..., len(PATTERNS) :]


def responsibilities(evidence: Floats, prior: Floats) -> Floats:
    """Each group's probability of each pair of an error model and a pattern."""
    chance = evidence * prior
    return chance / chance.sum(axis=(1, 2), keepdims=True)


def sample_groups(batches: Sequence[GroupBatch], bearings: int) -> list[GroupBatch]:
    """Groups spread evenly through the layer, with about so many bearings: ten at least each."""
    sizes = [len(batch) * min(max(batch.size, 10), SEARCHED) for batch in batches]
    share = bearings / max(sum(sizes), 1)
    ends = np.cumsum([len(batch) for batch in batches])
    lots = (np.arange(end - len(batch), end) * GOLDEN % 1 for batch, end in zip(batches, ends))
    chosen = [batch.take(lot < share) for batch, lot in zip(batches, lots)]
    return [batch for batch in chosen if len(batch)]


def _squared_gaps(first: Floats, second: Floats) -> Floats:
    return reduce(iadd, ((a[:, None] - b) ** 2 for a, b in zip(first.T, second.T)))


def _covariates(batch: GroupBatch) -> Floats:
    """The logarithms of each group's size and of its spread in metres, and its place in space."""
    logs = np.log([np.count_nonzero(batch.weight, axis=1), batch.scale]).T
    return np.hstack([logs, EARTH_RADIUS * unit_vectors(batch.longitude, batch.latitude)])


def _evidence(grid: ErrorModelGrid, batch: GroupBatch) -> Floats:
    resolution = COARSE if batch.size >= SMOOTH else FINE
    return Quadrature.of(batch.sample(SEARCHED), grid, resolution).evidence
