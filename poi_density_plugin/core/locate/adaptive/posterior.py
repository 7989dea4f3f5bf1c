"""Where the subjects of a batch of groups probably are, on meshes that close in step by step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...bearings.likelihood import Regime, inlier_likelihood_ratio, range_density, residual_versine
from ...job import SERIAL_JOB, Job
from .mesh import Mesh, normalise
from .regimes import weigh
from .standpoints import Prior, Standing
from .views import Views

#: Cells along the side of the first mesh, of those that close in, and of the one that weighs
#: every regime.
WIDE, CLOSING, WEIGHING = 28, 22, 12
#: Pairs of a view and a cell that are worked on at a time, to stay in the processor's cache.
CHUNK = 200_000
#: What a bearing is worth, against a stray one, to a cell beyond MAX_DISTANCE.
OUT_OF_RANGE = 1e-6


class Sight:
    """How some views see some cells, whatever the regime. Arrays are (groups, views, cells)."""

    def __init__(self, views: Views, mesh: Mesh, log_distance: Floats, limit: float | None) -> None:
        """`log_distance` is each cell's usual viewing distance, and `limit` is χ in metres."""
        shape = *views.x.shape, -1
        east = mesh.x[:, None].astype("f4") - views.x[..., None, None]
        north = mesh.y[:, None].astype("f4") - views.y[..., None, None]
        bearing = views.sine[..., None, None], views.cosine[..., None, None]
        versine, squared = residual_versine(east, north, *bearing)
        # A cell is as wide, across the line of sight, as an error of position with this variance.
        width, height = (mesh.widths.swapaxes(0, 1)[:, :, None] ** 2 / 12).astype("f4")
        across = width[:, :, None] * north**2 + height[..., None] * east**2
        along = width[:, :, None] * east**2 + height[..., None] * north**2
        inverse = 1 / squared
        fixed = across * inverse + views.position_variance[..., None, None]
        self.versine, self.fixed = versine.reshape(shape), (fixed * inverse).reshape(shape)
        self.nearness = (np.exp(2 * log_distance)[:, None] * inverse).reshape(shape)
        self.looseness = views.looseness[..., None]
        self.reaches = self.log_ratio = None
        if limit is not None:
            in_range = squared <= ((limit / views.scale) ** 2)[:, None, None, None]
            self.reaches = np.where(in_range, 1, OUT_OF_RANGE).astype("f4").reshape(shape)
        if not np.isnan(views.log_range).all():
            self.log_ratio = views.log_range[..., None] - 0.5 * np.log(squared).reshape(shape)
            self.depth = (along * inverse + views.position_variance[..., None, None]) * inverse
            self.stray_range = views.stray_range[..., None]

    def aimed(self, regime: Regime) -> Floats:
        """The density of each aimed bearing over a stray one's. Regimes are (groups, 1, 1)."""
        blur = regime.blur**2 * self.nearness
        variance = blur + self.fixed
        variance += regime.spread**2 * self.looseness
        ratio = inlier_likelihood_ratio(self.versine, variance, regime.light)
        if self.log_ratio is not None:
            spread = np.sqrt(regime.range_spread**2 + blur + self.depth.reshape(blur.shape))
            fit = range_density(self.log_ratio, spread) / self.stray_range
            ratio *= np.where(np.isnan(fit), 1, fit)
        if self.reaches is not None:
            ratio *= self.reaches
        return ratio


def each_regime(regimes: Regime) -> list[Regime]:
    """Columns of shape (regimes,) or (groups, regimes), split up for `Sight.aimed`."""
    columns = [np.atleast_2d(column).T[..., None, None].astype("f4") for column in regimes]
    return [Regime(*values) for values in zip(*columns)]


class Belief(NamedTuple):
    """The posterior on one mesh."""

    mesh: Mesh
    standing: Standing
    log_prior: Floats
    #: Shape (regimes, groups, y, x): the posterior under each regime.
    masses: Floats
    #: Shape (groups, regimes): the logarithm of the bearings' probability, over pure noise's.
    log_evidence: Floats

    def mass(self, chance: Floats | None = None) -> Floats:
        """The posterior, if the regimes have these probabilities or else equal ones."""
        if chance is None:
            return self.masses.mean(axis=0)
        return np.einsum("kgyx,gk->gyx", self.masses, chance.astype("f4"))


@dataclass(frozen=True)
class Search:
    """A batch of groups, and what is assumed while their subjects are looked for."""

    views: Views
    prior: Prior
    #: χ in metres.
    limit: float | None
    wide: Standing

    @classmethod
    def start(cls, views: Views, prior: Prior, limit: float | None) -> Search:
        return cls(views, prior, limit, Standing.on(Mesh.wide(views.reach, WIDE), views))

    def believe(
        self, mesh: Mesh | None, regimes: Regime, sample: int, job: Job = SERIAL_JOB
    ) -> Belief:
        """The posterior on a mesh, or on the widest, from a sample of each group's views."""
        standing = self.wide if mesh is None else Standing.on(mesh, self.views)
        mesh = mesh or Mesh.wide(self.views.reach, WIDE)
        views, each = self.views.sample(sample), each_regime(regimes)
        log_prior = self.prior.log_mass(standing, self.wide)
        total = np.zeros((len(each), len(views), 1, log_prior[0].size), np.float32)
        # Neighbours in the table often differ in the stray share alone, and share most of the work.
        others = np.stack(
            [np.atleast_2d(column) for column in regimes._replace(stray=regimes.blur)]
        )
        is_new = np.append(True, np.diff(others).any(axis=(0, 1)))
        step = CHUNK // log_prior.size + 1
        for first in range(0, views.x.shape[1], step):
            job.check()
            part = views.part(slice(first, first + step))
            sight = Sight(part, mesh, standing.mean, self.limit)
            for index, regime in enumerate(each):
                if is_new[index]:
                    aimed = sight.aimed(regime)
                ratio = aimed * (1 - regime.stray)
                ratio += regime.stray
                total[index] += part.weight[:, None] @ np.log(ratio, out=ratio)
        masses, evidence = normalise(total.reshape(-1, *log_prior.shape) + log_prior)
        return Belief(mesh, standing, log_prior, masses, evidence.T)

    def distance(self, point: Floats) -> Floats:
        """The usual distance of each group's cameras from its point."""
        return np.exp(Standing.on(Mesh.at(point), self.views).mean[:, 0, 0])

    def at(self, point: Floats, regimes: Regime) -> tuple[Floats, Floats]:
        """For a subject at each group's point: every view's likelihood, and its chance of being
        aimed there, averaged over the regimes."""
        sight = Sight(
            self.views, Mesh.at(point), np.log(self.distance(point))[:, None, None], self.limit
        )
        each = each_regime(regimes)
        aimed = np.array([sight.aimed(regime) * (1 - regime.stray) for regime in each])
        ratio = aimed + np.array([regime.stray for regime in each])
        return ratio.mean(axis=0)[..., 0], (aimed / ratio).mean(axis=0)[..., 0]

    def scout(self, regimes: Regime, sample: int) -> tuple[Mesh, Floats]:
        """A first posterior from a few equally likely regimes, with its mesh."""
        mesh = None
        for _ in range(2):
            belief = self.believe(mesh, regimes, sample)
            # Softened odds between the regimes keep a place that only one of them likes in view.
            mass = belief.mass(weigh(belief.log_evidence / 2, np.ones(1)))
            mesh = belief.mesh.focused(mass, CLOSING)
        return belief.mesh, mass
