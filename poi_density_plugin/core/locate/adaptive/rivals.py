"""Groups whose bearings show two subjects.

One subject explains such a group badly: as a large one between the two, or as whichever happens
to have more bearings, with overwhelming odds. So a pair is tried as well. Where it fits far
better, the stronger of the two is the answer, and the other keeps the chance that it would win
in a new sample.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Booleans, Floats
from ...bearings.likelihood import Regime
from .mesh import Mesh
from .posterior import CLOSING, Search

#: With fewer views the posterior is broad enough as it is; more than the second are not needed.
FEWEST, MOST = 8, 96
#: A pair's errors are tried at these shares of those that one subject needs.
SHARPER = np.array([0.8, 0.45, 0.25, 0.12])
#: Each of a pair is small: its blur is this share of its σθ.
BLUR_SHARE = 0.4
#: The logarithm of the odds by which a pair must win: this, and the second for every view.
PAIR_COST, PAIR_COST_PER_VIEW = 6.0, 0.1
#: Two places closer than this many times a bearing's usual miss are one subject.
LEAST_GAP = 2.0
#: A lesser chance of winning than this is not shown.
LEAST_SHARE = 0.06


class Peak(NamedTuple):
    mesh: Mesh
    mass: Floats
    #: Shape (groups, 2).
    place: Floats


class Pair(NamedTuple):
    is_better: Booleans
    #: How the bearings err if one of the two is the subject and the other's bearings are stray.
    regime: Regime
    first: Peak
    second: Peak
    #: The chance that the second would win in a new sample: 0 or 1 where there is no real doubt.
    share: Floats

    def posterior(self, search: Search, cells: int, sample: int) -> tuple[Mesh, Floats, Floats]:
        """A mesh that is fine at both, the posterior on it, and the stronger one's place."""
        first, second = self.first, self.second
        mesh = first.mesh.focused(first.mass, cells // 2)
        mesh = mesh.joined(second.mesh.focused(second.mass, cells // 2 + 1))
        one, other = (
            _without(search, rival.place, self.regime, sample)
            .believe(mesh, self.regime, sample)
            .mass()
            for rival in (second, first)
        )
        share = self.share[:, None, None]
        return (
            mesh,
            (1 - share) * one + share * other,
            mesh.median(np.where(share > 0.5, other, one)),
        )


def find_pair(search: Search, single: Floats, usual: Regime, is_fixed: bool) -> Pair | None:
    """The best two subjects, if they beat one at `single` under the `usual` regime in any group.

    `is_fixed` says that the user has set σθ.
    """
    if search.views.x.shape[1] < FEWEST:
        return None
    stray = (1 + usual.stray) / 2
    spread = np.hypot(usual.spread, usual.blur) * SHARPER
    trials = usual._replace(blur=BLUR_SHARE * spread, stray=stray)
    trials = trials if is_fixed else trials._replace(spread=spread)
    first, regime = _peak(search, Regime(*np.broadcast_arrays(*trials)))
    second, _ = _peak(_without(search, first.place, regime, MOST), regime)
    # The first may have settled between the two, so it is looked for again.
    first, _ = _peak(_without(search, second.place, regime, MOST), regime)
    one, other = (search.at(peak.place, regime)[0] for peak in (first, second))

    weight = search.views.weight
    count = weight.sum(axis=1)
    both = one + other - 1  # each holds the other's share as strays
    gain = (weight * np.log(both.clip(1e-6) / search.at(single, usual)[0])).sum(axis=1)
    is_better = gain > PAIR_COST + PAIR_COST_PER_VIEW * count
    resolution = np.hypot(regime.spread, regime.blur)[:, 0] * search.distance(first.place)
    is_better &= np.hypot(*(first.place - second.place).T) > LEAST_GAP * resolution
    if not is_better.any():
        return None
    lead = np.log(one / other)
    total = (weight * lead).sum(axis=1)
    variance = (weight * lead**2).sum(axis=1) - total**2 / count
    share = 0.5 - 0.5 * np.tanh(0.85 * total / np.sqrt(variance.clip(1e-9)))  # nearly Φ(-z)
    share = np.where(abs(share - 0.5) > 0.5 - LEAST_SHARE, share.round(), share)
    return Pair(is_better, regime, first, second, share)


def _without(search: Search, place: Floats, regime: Regime, count: int) -> Search:
    """The search among `count` views, each weighed by its chance of not being aimed at `place`."""
    sample = search.views.sample(count)
    aimed = replace(search, views=sample).at(place, regime)[1]
    return Search.start(
        replace(sample, weight=sample.weight * (1.001 - aimed)), search.prior, search.limit
    )


def _peak(search: Search, regimes: Regime) -> tuple[Peak, Regime]:
    """The likeliest place alone, under whichever of its regimes suits each group best."""
    mesh, mass = search.scout(regimes, MOST)
    belief = search.believe(mesh.focused(mass, CLOSING), regimes, MOST)
    groups, best = np.arange(len(mass)), belief.log_evidence.argmax(axis=1)
    mesh, mass = belief.mesh, belief.masses[best, groups]
    regime = Regime(*(column[groups, best, None] for column in regimes))
    return Peak(mesh, mass, mesh.mode(mass)), regime
