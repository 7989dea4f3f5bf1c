"""The final posterior of a batch of groups, and its estimate."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Booleans, Floats, Integers, Points
from ...symmetric import Symmetric
from .batch import GroupBatch, likelihood_power
from .cells import COARSE, FAINTEST, FINE, SMOOTH, Resolution, normalise
from .error_models import ErrorModel, ErrorModelGrid
from .likelihood import log_likelihood
from .mesh import Mesh
from .newton import Residuals, find_peak
from .pooling import Hyperparameters, responsibilities
from .search import SEARCHED, Quadrature
from .standpoints import IS_PHOTOS, Features

#: Numerical: a posterior is narrow if all but the first share of it lies within the second share
#: of the viewing distance from its peak.
TAIL, NARROW = 0.02, 0.4
#: Numerical: groups that are fitted on fine cells at a time, which bounds the memory.
FINE_GROUPS = 256
#: Numerical: a mesh is too coarse if one cell holds this many times its share of the probability.
CROWDED = 40
#: Prior: at this χ², an instrument's estimate is halfway from the crossing to the median.
MISFIT = 0.3


@dataclass(frozen=True)
class Fit:
    """Lengths are in each group's own units. Arrays have a first axis of groups."""

    batch: GroupBatch
    #: The posterior, before `shared_error` widens it.
    mesh: Mesh
    mass: Floats
    estimate: Points
    #: The typical error model, and the residuals under it.
    model: ErrorModel
    residuals: Residuals
    #: Whether these are more probably photos than an instrument's bearings.
    is_photos: Booleans
    #: Whether σθ is stated for an instrument. It is then the whole error, and nothing is shared.
    is_independent: Booleans
    #: To which the likelihood was raised.
    power: Floats
    #: The logarithm of the Bayes factor against pure noise, and pure noise's prior probability.
    log_odds: Floats
    noise: Floats

    def information(self) -> Symmetric:
        """Of all the group's bearings, were their errors independent."""
        return self.residuals.information().scaled(1 / self.batch.share)

    def prior_precision(self) -> Floats:
        """Along each axis, the part of the posterior's precision that the bearings do not give."""
        own = self.power[:, None] / self.information().inverse().variances()
        return np.maximum(self.mesh.deviations(self.mass)[1] ** -2.0 - own, 0)

    def narrowed(self) -> Fit:
        """From the posterior of a sample to that of the whole group, about the same estimate."""
        share = self.batch.share
        if (share == 1).all():
            return self
        power = np.where(
            self.is_independent, 1, likelihood_power(self.batch.weight.sum(axis=1) / share)
        )
        rest = replace(self, power=self.power * share).prior_precision()
        owed = 1 - rest * self.mesh.deviations(self.mass)[1] ** 2
        factor = 1 / np.sqrt(1 + (power / (self.power * share) - 1)[:, None] * owed)
        return replace(
            self, power=power, mesh=self.mesh.moved(self.estimate, self.estimate, factor)
        )

    def moved(self, shift: Points) -> Fit:
        mesh = self.mesh.moved(0 * shift, shift, np.ones((len(shift), 2)))
        return replace(self, mesh=mesh, estimate=self.estimate + shift) if shift.any() else self


def fit_in_parts(learned: Hyperparameters, batch: GroupBatch) -> list[tuple[Integers, Fit]]:
    """The groups whose posterior is narrow or smooth, on few cells, and then the others.

    Each fit comes with its groups' places in the batch.
    """
    rough, prior = Quadrature.of(batch, learned.grid, COARSE), learned.prior(batch)
    mass = rough.posterior(responsibilities(rough.evidence, prior))
    is_far = abs(rough.cells.centre - rough.peak[:, None]) > NARROW * rough.distance[:, None]
    is_simple = ((mass * is_far).sum(axis=1) < TAIL) | (batch.weight.sum(axis=1) >= SMOOTH)
    parts: list[tuple[Integers, Fit]] = []
    if len(groups := np.flatnonzero(is_simple)):
        parts.append((groups, _fit(learned.grid, rough.take(groups), prior[groups], COARSE)))
    others = np.flatnonzero(~is_simple)
    for first in range(0, len(others), FINE_GROUPS):
        groups = others[first : first + FINE_GROUPS]
        parts.append((groups, fit(learned, batch.take(groups))))
    return parts


def fit(learned: Hyperparameters, batch: GroupBatch) -> Fit:
    """On cells that resolve any posterior."""
    rough = Quadrature.of(batch, learned.grid, FINE)
    return _fit(learned.grid, rough, learned.prior(batch), FINE)


def _fit(grid: ErrorModelGrid, rough: Quadrature, prior: Floats, resolution: Resolution) -> Fit:
    side, count = resolution.side, max(round(resolution.models / np.sqrt(rough.batch.size)), 2)
    batch, models, chance = rough.batch, grid.models, responsibilities(rough.evidence, prior)
    by_model, is_noise = chance @ np.ones(len(IS_PHOTOS)), models.stray == 1

    chosen = _representatives(by_model, models, count)
    shares = np.take_along_axis(prior, chosen[..., None], axis=1)
    shares = (shares / shares.sum(axis=2, keepdims=True)).astype("f4")
    model, is_photos = _typical(by_model, models), (chance @ IS_PHOTOS).sum(axis=1) > 0.5
    is_independent = grid.is_stated & ~is_photos
    power = np.where(is_independent, 1, batch.power)

    def fill(mesh: Mesh, groups: Any) -> Floats:
        part, cells = batch.take(groups), mesh.cells
        features = Features.of(part, cells)
        patterns = features.log_masses(part, cells) - rough.log_total[groups, :, None]
        log_prior = np.log(shares[groups] @ np.exp(patterns.clip(FAINTEST)) + 1e-37)
        logs = log_likelihood(
            part, cells, np.exp(features.log_distance), models.pick(chosen[groups])
        )
        mass = normalise(logs * power[groups, None, None].astype("f4") + log_prior)[0]
        return mass.mean(axis=1).reshape(-1, side, side)

    mesh = Mesh.over(rough.cells, rough.posterior(chance), batch.reach, side)
    mass = fill(mesh, slice(None))
    for _ in range(3):  # where the peak is sharper than the first look showed, close in on it
        if not len(coarse := np.flatnonzero(mass.max(axis=(1, 2)) > CROWDED / side**2)):
            break
        flat = mass[coarse].reshape(len(coarse), -1)
        finer = Mesh.over(mesh.cells.take(coarse), flat, batch.reach[coarse], side)
        mesh = Mesh(mesh.edges.copy())
        mesh.edges[coarse], mass[coarse] = finer.edges, fill(finer, coarse)

    estimate = mesh.median(mass)
    if not is_photos.all():
        rest, deviations = ~is_photos, mesh.deviations(mass)[1]
        estimate[rest] = _toward_crossing(
            batch.take(rest), model.pick(rest), estimate[rest], deviations[rest]
        )

    noise, after = (each[:, is_noise].sum(axis=(1, 2)) for each in (prior, chance))
    log_odds = np.log((1 - after).clip(1e-300) / after.clip(1e-300) * noise / (1 - noise))
    log_odds /= batch.sample(SEARCHED).power
    residuals = Residuals(batch, estimate, model)
    facts = is_photos, is_independent, power, log_odds, noise
    return Fit(batch, mesh, mass, estimate, model, residuals, *facts).narrowed()


def _representatives(chance: Floats, models: ErrorModel, count: int) -> Integers:
    """`count` equally likely models for each group, evenly spaced from tight to loose."""
    order = np.lexsort(
        (np.hypot(models.spread, models.blur) / (1.01 - models.stray), models.has_gps)
    )
    running = np.cumsum(chance[:, order], axis=1)
    targets = (np.arange(count) + 0.5) / count * running[:, -1:]
    return order[(running[:, None, :] < targets[:, :, None]).sum(axis=2)]


def _typical(chance: Floats, models: ErrorModel) -> ErrorModel:
    """Each group's average model."""
    return ErrorModel(
        np.exp(chance @ np.log(models.spread)),
        np.exp(chance @ np.log(models.blur)),
        chance @ models.stray,
        chance @ models.is_light > 0.5,
        chance @ models.has_gps > 0.5,
        np.exp(chance @ np.log(models.range_spread)),
    )


def _toward_crossing(
    batch: GroupBatch, model: ErrorModel, median: Points, deviations: Floats
) -> Points:
    """Lines that meet in a point are taken at their word: the prior's say grows with their misfit.

    A crossing that the posterior rules out, as of nearly parallel lines, is passed over.
    """
    # An error of rounding is bounded. With the whole step as its scale, none passes for an outlier.
    step = np.sqrt(12 * batch.rounding_variance)
    batch = replace(batch, rounding_variance=step**2)
    model = model._replace(has_gps=np.zeros(len(batch), bool))
    loose = Symmetric.diagonal(*(1e-3 / deviations.T**2))
    crossing, _, residuals = find_peak(batch, median, model, loose, 6)
    excess = np.maximum(abs(residuals.angle) - step / 2, 0)
    misfit = (residuals.precision * excess**2).sum(axis=1)
    misfit += (batch.weight - residuals.inlier_weight).sum(axis=1) ** 2
    misfit += np.count_nonzero(~np.isnan(batch.log_range), axis=1)
    gap = crossing - median
    is_likely = np.hypot(gap.real / deviations[:, 0], gap.imag / deviations[:, 1]) < 3
    return median + gap * is_likely / (1 + (misfit / MISFIT) ** 2)
