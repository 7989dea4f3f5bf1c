"""The final posterior of a batch of groups, and the numbers that sum it up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...job import SERIAL_JOB, Job
from .learning import Lesson
from .likelihood import Regime
from .mesh import Mesh
from .posterior import CLOSING, WEIGHING, Search, Sight, each_regime
from .regimes import pick, representatives, weigh
from .standpoints import Standing
from .views import MAX_VIEWS, Views, group_quantile

#: Cells along the side of the final mesh.
FINAL = 36
#: Views from which a group's regime is judged. Each later step takes this many times more.
JUDGING, GROWTH = 256, 8
#: The final posterior mixes this many regimes over the number of views, within these bounds.
REGIME_VIEWS, FEWEST_REGIMES, MOST_REGIMES = 240, 4, 24
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Fit:
    """Lengths are in each group's own units. Arrays have a first axis of groups."""

    views: Views
    mesh: Mesh
    mass: Floats
    #: The spatial median, which has the least expected error: shape (groups, 2).
    estimate: Floats
    #: The typical regime, and the usual viewing distance.
    regime: Regime
    distance: Floats
    #: The logarithm of the odds that the bearings show a subject, against pure noise.
    log_odds: Floats
    #: Shape (groups, views): the probability that each is aimed at the subject.
    probability: Floats

    def radius(self) -> Floats:
        """The distance from the estimate that holds the subject with 95% probability."""
        x, y = self.estimate.T[..., None, None]
        gap = np.hypot(self.mesh.x - x, self.mesh.y - y)
        group = np.repeat(np.arange(len(gap)), gap[0].size)
        return group_quantile(gap.ravel(), group, CONFIDENCE, self.mass.ravel().astype(float))


def fit(lesson: Lesson, limit: float | None, views: Views, job: Job = SERIAL_JOB) -> Fit:
    search, regimes = Search.start(views, lesson.prior, limit), lesson.regimes
    shares = lesson.shares(views.group.tolist())
    scouts = representatives(lesson.counts[None, :-1], pick(regimes, np.s_[:-1]), 4)[0]
    mesh, mass = search.scout(pick(regimes, scouts), JUDGING)
    judged = search.believe(mesh.focused(mass, WEIGHING), regimes, JUDGING, job)
    chance = weigh(judged.log_evidence, shares)
    log_odds = np.log(chance[:, :-1].sum(axis=1) / shares[:, :-1].sum(axis=1) + 1e-300)
    log_odds -= np.log(chance[:, -1] / shares[:, -1] + 1e-300)

    size = views.x.shape[1]
    count = int(np.clip(REGIME_VIEWS // size, FEWEST_REGIMES, MOST_REGIMES))
    few, many = (pick(regimes, representatives(chance, regimes, n)) for n in (count // 2, count))
    sample = JUDGING
    while True:
        belief = search.believe(mesh.focused(mass, CLOSING), few, min(sample, MAX_VIEWS), job)
        mesh, mass = belief.mesh, belief.mass()
        if sample * 2 >= min(size, MAX_VIEWS):
            break
        sample *= GROWTH
    belief = search.believe(mesh.focused(mass, FINAL), many, MAX_VIEWS, job)
    mesh, mass = belief.mesh, belief.mass()

    estimate = _spatial_median(mesh, mass)
    point = Mesh(estimate[..., None] + np.array([-1e-9, 1e-9]))
    log_distance = Standing.on(point, views).mean
    sight = Sight(views, point, log_distance, limit)
    odds = [(sight.aimed(regime), regime.stray) for regime in each_regime(many)]
    probability = np.mean([aimed / (aimed + stray) for aimed, stray in odds], axis=0)[..., 0]
    typical = Regime(
        np.exp(chance @ np.log(regimes.spread)),
        np.exp(chance @ np.log(regimes.blur)),
        chance @ regimes.stray,
        chance @ regimes.light > 0.5,
        np.exp(chance @ np.log(regimes.range_spread)),
    )
    distance = np.exp(log_distance[:, 0, 0])
    return Fit(views, mesh, mass, estimate, typical, distance, log_odds, probability)


def _spatial_median(mesh: Mesh, mass: Floats) -> Floats:
    """Weiszfeld's iteration, from the likeliest cell."""
    x, y = mesh.x.astype("f4"), mesh.y.astype("f4")
    softness = np.exp(mesh.log_area) / 6
    pull = mass * (mass == mass.max(axis=(1, 2), keepdims=True))
    for _ in range(20):
        margins = np.stack([pull.sum(axis=1), pull.sum(axis=2)], axis=1)
        point = (margins * mesh.centres).sum(axis=2) / margins.sum(axis=2)
        east, north = point.T[..., None, None].astype("f4")
        pull = mass / np.sqrt((x - east) ** 2 + (y - north) ** 2 + softness)
    return point
