"""A first look for each group's subject, and the evidence for every error model and pattern."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Integers, Points
from ...symmetric import Symmetric
from .batch import GroupBatch
from .cells import FAINTEST, Cells, Resolution, Spiral, normalise
from .error_models import ErrorModel, ErrorModelGrid
from .likelihood import log_likelihood
from .newton import find_peak
from .standpoints import Features

#: Numerical: the bearings of a group that are searched on.
SEARCHED = 96
#: Numerical: a model this far behind the best, in log likelihood, is not worth integrating in
#: a group of so many bearings.
HOPELESS, MANY = 7.0, 32
#: Numerical: two error models that between them find any subject.
STARTING_MODELS = ErrorModel(
    spread=np.radians([4.0, 12]),
    blur=np.radians([2.0, 7]),
    stray=np.array([0.05, 0.5]),
    is_light=np.zeros(2, bool),
    has_gps=np.zeros(2, bool),
    range_spread=np.array([0.2, 0.3]),
)


class Ground(NamedTuple):
    """All the ground about a batch's cameras, and the prior on it."""

    spiral: Spiral
    cells: Cells
    distance: Floats
    #: Shape (groups, patterns, cells).
    mass: Floats
    #: Shape (groups, patterns): what normalises each pattern's log density.
    log_total: Floats

    @classmethod
    def of(cls, batch: GroupBatch, resolution: Resolution) -> Ground:
        spiral = Spiral(batch.centre[:, None], 1.0, 1.0, 3.0, resolution.wide)
        origin = spiral._replace(centre=np.zeros((1, 1), complex))
        cells = spiral.cells(spiral.points(), origin.density(origin.points()))
        features = Features.of(batch, cells)
        log_mass = features.log_masses(batch, cells)
        return cls(spiral, cells, np.exp(features.log_distance), *normalise(log_mass))

    def find_mode(
        self, batch: GroupBatch, models: ErrorModel, fits_spread: bool = True
    ) -> tuple[Floats, Points, ErrorModel, Symmetric]:
        """A rough posterior, its peak, the errors that suit it, and the posterior's precision."""
        likelihood = log_likelihood(batch, self.cells, self.distance, models)
        mass, evidence = normalise(likelihood + np.log(self.mass.mean(axis=1))[:, None])
        groups, best = np.arange(len(batch)), evidence.argmax(axis=1)
        model = ErrorModel(*(np.broadcast_to(c, evidence.shape)[groups, best] for c in models))
        chosen = mass[groups, best]
        cell = (chosen / np.sqrt(self.cells.area)).argmax(axis=1)
        start = self.cells.centre[groups, cell].astype(complex)
        # The search stays within the part of the posterior that surrounds the best cell.
        offset = self.cells.centre - start[:, None]
        extent = self.distance[groups, cell] ** 2
        moment = Symmetric.moment(offset, chosen / (1 + abs(offset) ** 2 / extent[:, None]))
        side = self.cells.area[groups, cell].astype(float)
        trust = moment.plus(Symmetric.diagonal(side, side)).inverse()
        point, model, residuals = find_peak(batch, start, model, trust, 12, fits_spread=fits_spread)
        trust = trust.scaled(1 / (1 + trust.norm(point - start) / 4) ** 2)
        return mass.mean(axis=1), point, model, residuals.information().plus(trust)


class Quadrature(NamedTuple):
    """Cells that resolve a batch's posterior under any error model, however sharp."""

    #: Turned so that the x axis follows the direction in which the peak is least certain.
    batch: GroupBatch
    cells: Cells
    #: The peak, and the usual distance from which the cameras see it.
    peak: Points
    distance: Floats
    log_total: Floats
    #: Shape (groups, patterns, cells).
    prior: Floats
    #: Shape (groups, models, cells): the likelihood, scaled to a peak of 1 in each group.
    likelihood: Floats
    #: Shape (groups, models, patterns): the probability of the bearings, on that scale.
    evidence: Floats

    @classmethod
    def of(cls, batch: GroupBatch, grid: ErrorModelGrid, resolution: Resolution) -> Quadrature:
        """Multiple importance sampling from two spirals: one over all ground, one at the peak."""
        sample = batch.sample(SEARCHED)
        ground = Ground.of(sample, resolution)
        mass, peak, _, precision = ground.find_mode(sample, STARTING_MODELS)
        turn = precision.inverse().major_axis()
        batch, peak = batch.turned(turn), peak / turn
        sample = batch.sample(SEARCHED)

        deviations = np.sqrt(np.maximum(precision.inverse().eigenvalues(), 1 / precision.trace))
        width, height = 1.5 * deviations[..., None]
        extent = 0.3 * np.hypot(abs(peak - batch.centre), 1)[:, None]
        tail = np.maximum(np.log1p((extent / height) ** 2) / 2.5, 1)
        local = Spiral(peak[:, None], width, height, tail, resolution.local)
        wide = ground.spiral._replace(centre=batch.centre[:, None])
        kept = np.argsort(-mass, axis=1)[:, : resolution.kept]
        points = ground.cells.pick(kept).centre / turn[:, None], local.points()
        parts = (
            s.cells(at, wide.density(at) + local.density(at))
            for s, at in zip((wide, local), points)
        )
        cells = Cells(*map(np.hstack, zip(*parts)))

        features = Features.of(sample, cells)
        prior = np.exp(
            (features.log_masses(sample, cells) - ground.log_total[..., None]).clip(FAINTEST)
        )
        few = np.r_[: resolution.kept : 8, resolution.kept + np.arange(2)]
        logs = _log_likelihood(sample, cells, np.exp(features.log_distance), grid.models, few)
        logs *= sample.power.astype("f4")[:, None, None]
        top = logs.max(axis=(1, 2), keepdims=True)
        logs -= top
        likelihood = np.exp(np.maximum(logs, FAINTEST, out=logs), out=logs)
        # On the ground that the cells leave out, every bearing is stray.
        stray = np.outer(sample.power * sample.weight.sum(axis=1), np.log(grid.models.stray))
        rest = np.maximum(1 - prior.sum(axis=2), 1e-9)[:, None]
        evidence = np.exp((stray[..., None] - top).clip(-600, 600)) * rest
        evidence += likelihood @ prior.transpose(0, 2, 1)
        distance = np.exp(features.log_distance[:, resolution.kept])
        return cls(batch, cells, peak, distance, ground.log_total, prior, likelihood, evidence)

    def take(self, groups: Integers) -> Quadrature:
        rest: list[Any] = [column[groups] for column in self[2:]]
        return Quadrature(self.batch.take(groups), self.cells.take(groups), *rest)

    def posterior(self, chance: Floats) -> Floats:
        """Each cell's probability, if pairs of a model and a pattern have these."""
        weight = chance / self.evidence
        weight = (weight / weight.max(axis=(1, 2), keepdims=True)).astype("f4")
        mass = ((weight.transpose(0, 2, 1) @ self.likelihood) * self.prior).sum(axis=1) + 1e-37
        return mass / mass.sum(axis=1, keepdims=True)


def _log_likelihood(
    batch: GroupBatch, cells: Cells, distance: Floats, models: ErrorModel, few: Integers
) -> Floats:
    """`log_likelihood`, but models that are hopeless on a `few` cells are spared the others."""
    if batch.size < MANY:
        return log_likelihood(batch, cells, distance, models)
    best = log_likelihood(batch, cells.take(np.s_[:, few]), distance[:, few], models).max(axis=2)
    # The lead must be a model's that either kind may have.
    lag = (best[:, ~models.is_light].max(axis=1, keepdims=True) - best) * batch.power[:, None]
    is_hopeful = (lag < HOPELESS).any(axis=0) | (models.stray == 1)
    logs = np.full((*best.shape, distance.shape[1]), -1e6, "f4")
    logs[:, is_hopeful] = log_likelihood(batch, cells, distance, models.pick(is_hopeful))
    return logs
