"""Learning a layer's errors and viewing distances from a sample of its groups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...arrays import Floats
from ...bearings.likelihood import Regime
from ...job import Job
from ...stats import GOLDEN
from .mesh import Mesh
from .posterior import CLOSING, WEIGHING, Belief, Search
from .regimes import PRIOR_GROUPS, SCOUTS, Table, pick, pool, representatives
from .standpoints import Prior, Standing
from .views import Views

#: The most groups and views that are learned from.
GROUPS, VIEWS = 600, 2500
#: Views taken from a large group: the first figure if groups are many, up to the second if few.
FEWEST_TAKEN, MOST_TAKEN = 64, 192
#: Rounds of learning. Very precise bearings take more, while the table's levels move down.
ROUNDS, MOST_ROUNDS = 3, 6
#: Regimes with less than this share of the layer are not weighed again.
NEGLIGIBLE = 5e-4


@dataclass(frozen=True)
class Lesson:
    prior: Prior
    regimes: Regime
    #: How many groups' worth each regime has, the prior's included.
    counts: Floats
    #: What each group that was learned from gave to `counts`, by its code.
    given: dict[int, Floats]
    #: Whether the user has set σθ.
    is_fixed: bool

    def shares(self, groups: Sequence[int]) -> Floats:
        """Each group's prior over the regimes. Its own evidence is left out, to count only once."""
        shares = np.array([self.counts - self.given.get(group, 0) for group in groups])
        return np.maximum(shares, 1e-12)


def learn(batches: Sequence[Views], table: Table, limit: float | None, job: Job) -> Lesson:
    prior = Prior()
    searches = [Search.start(views, prior, limit) for views in _sample(batches)]
    found = list(job.part(0, 0.1).map(_scout, searches))
    sizes = np.cumsum([len(search.views) for search in searches])[:-1]
    for done in range(1, MOST_ROUNDS + 1):
        part = job.part(*(0.1 + 0.9 * min(step / ROUNDS, 1) for step in (done - 1, done)))
        regimes, work = table.regimes(), list(zip(searches, found))
        evidence = np.concatenate(list(part.part(0, 0.8).map(partial(_weigh, regimes), work)))
        chance = pool(evidence, table.prior())
        if done == MOST_ROUNDS or (done >= ROUNDS and not table.is_too_coarse(chance.sum(axis=0))):
            break
        likely = [pick(regimes, representatives(c, regimes, 8)) for c in np.split(chance, sizes)]
        beliefs = list(part.part(0.8, 1).map(_close_in, list(zip(work, likely))))
        found = [(belief.mesh, belief.mass()) for belief in beliefs]
        if len(chance) > 1:
            prior = prior.learned(
                Standing.join([belief.standing for belief in beliefs]),
                Standing.join([search.wide for search in searches]),
                np.concatenate([np.log(belief.mass()) - belief.log_prior for belief in beliefs]),
            )
            searches = [replace(search, prior=prior) for search in searches]
        table = table.narrowed(chance.sum(axis=0))
    counts = PRIOR_GROUPS * table.prior() + chance.sum(axis=0)
    kept = np.append(np.flatnonzero(counts[:-1] > NEGLIGIBLE * counts.sum()), len(counts) - 1)
    groups = np.concatenate([search.views.group for search in searches]).tolist()
    given = dict(zip(groups, chance[:, kept]))
    return Lesson(prior, pick(regimes, kept), counts[kept], given, len(table.levels[0]) == 1)


def _sample(batches: Sequence[Views]) -> list[Views]:
    """Groups spread evenly through the layer, as many as the limits allow."""
    groups = sum(map(len, batches))
    batches = [
        batch.sample(min(max(VIEWS // groups, FEWEST_TAKEN), MOST_TAKEN)) for batch in batches
    ]
    views = sum(batch.x.size for batch in batches)
    share = min(GROUPS / groups, VIEWS / views)
    chosen = [batch.take(np.flatnonzero(batch.group * GOLDEN % 1 < share)) for batch in batches]
    return [batch for batch in chosen if len(batch)]


def _scout(search: Search) -> tuple[Mesh, Floats]:
    return search.scout(SCOUTS, MOST_TAKEN)


def _weigh(regimes: Regime, work: tuple[Search, tuple[Mesh, Floats]]) -> Floats:
    search, (mesh, mass) = work
    return search.believe(mesh.focused(mass, WEIGHING), regimes, MOST_TAKEN).log_evidence


def _close_in(work: tuple[tuple[Search, tuple[Mesh, Floats]], Regime]) -> Belief:
    (search, (mesh, mass)), regimes = work
    return search.believe(mesh.focused(mass, CLOSING), regimes, MOST_TAKEN)
