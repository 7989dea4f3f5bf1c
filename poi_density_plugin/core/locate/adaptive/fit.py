"""The final posterior of a batch of groups, and the numbers that sum it up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Booleans, Floats, group_quantile
from ...bearings.likelihood import Regime
from ...bearings.posterior import CONFIDENCE
from ...job import SERIAL_JOB, Job
from .learning import Lesson
from .mesh import Mesh
from .posterior import CLOSING, WEIGHING, Search
from .regimes import pick, representatives, typical_regime, weigh
from .rivals import find_pair
from .views import MAX_VIEWS, Views

#: Cells along the side of the final mesh.
FINAL = 36
#: Views from which a group's regime is judged. A large group's mesh closes in on the later samples.
JUDGING, LARGER_SAMPLES = 192, (1000, 5000)
#: The final posterior mixes this many regimes over the number of views, within these bounds.
REGIME_VIEWS, FEWEST_REGIMES, MOST_REGIMES = 160, 4, 14
#: The share of cameras that count as the nearest, and the most blurs that a radius may be.
NEAREST_SHARE, MOST_BLURS = 0.2, 3.0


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
    #: The probability of pure noise before the group's own bearings were seen.
    noise: Floats
    has_rival: Booleans
    #: Shape (groups, views): the probability that each is aimed at the subject.
    probability: Floats

    def radius(self) -> Floats:
        """The distance from the estimate that holds the subject with 95% probability."""
        gap = self.mesh.gap(self.estimate)
        group = np.repeat(np.arange(len(gap)), gap[0].size)
        return group_quantile(gap.ravel(), group, CONFIDENCE, self.mass.ravel().astype(float))

    def subject_radius(self) -> Floats:
        """Half from how widely bearings scatter, half from how near the nearest people stand."""
        views, blur = self.views.sample(JUDGING), self.regime.blur * self.distance
        gap = np.hypot(views.x - self.estimate[:, :1], views.y - self.estimate[:, 1:])
        group = np.repeat(np.arange(len(gap)), gap.shape[1])
        near = group_quantile(gap.ravel(), group, NEAREST_SHARE, views.weight.ravel().astype(float))
        return np.clip(np.sqrt(blur * near), blur / 2, MOST_BLURS * blur)


def fit(lesson: Lesson, limit: float | None, views: Views, job: Job = SERIAL_JOB) -> Fit:
    search, regimes = Search.start(views, lesson.prior, limit), lesson.regimes
    scouts = representatives(lesson.counts[None, :-1], pick(regimes, slice(-1)), 3)[0]
    mesh, mass = search.scout(pick(regimes, scouts), JUDGING)

    shares = lesson.shares(views.group.tolist())
    judged = search.believe(mesh.focused(mass, WEIGHING), regimes, JUDGING, job)
    chance = weigh(judged.log_evidence, shares)
    noise = shares[:, -1] / shares.sum(axis=1)
    log_odds = np.log((chance[:, :-1].sum(axis=1) + 1e-300) / (chance[:, -1] + 1e-300))
    log_odds -= np.log((1 - noise) / noise)
    typical = typical_regime(chance, regimes)

    size = min(views.x.shape[1], MAX_VIEWS)
    count = int(np.clip(REGIME_VIEWS // size, FEWEST_REGIMES, MOST_REGIMES))
    few, many = (pick(regimes, representatives(chance, regimes, n)) for n in (count // 2, count))
    for sample in (JUDGING, *(n for n in LARGER_SAMPLES if 2 * n < size)):
        belief = search.believe(mesh.focused(mass, CLOSING), few, sample, job)
        mesh, mass = belief.mesh, belief.mass()

    mesh = mesh.focused(mass, FINAL)
    mass = search.believe(mesh, many, size, job).mass()
    estimate, has_rival = mesh.median(mass), np.zeros(len(views), bool)

    if pair := find_pair(search, mesh.mode(mass), typical, lesson.is_fixed):
        is_pair, has_rival = pair.is_better[:, None], pair.is_better & (pair.share % 1 > 0)
        pair_mesh, pair_mass, stronger = pair.posterior(search, FINAL, size)
        mesh = Mesh(np.where(is_pair[..., None], pair_mesh.edges, mesh.edges))
        mass = np.where(is_pair[..., None], pair_mass, mass)
        estimate = np.where(is_pair, stronger, estimate)
        many, typical = (
            Regime(*(np.where(is_pair, new, old) for new, old in zip(pair.regime, regime)))
            for regime in (many, typical)
        )
    distance, probability = search.distance(estimate), search.at(estimate, many)[1]
    typical = Regime(*(column[:, 0] for column in typical))
    return Fit(
        views, mesh, mass, estimate, typical, distance, log_odds, noise, has_rival, probability
    )
