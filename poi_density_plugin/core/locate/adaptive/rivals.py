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
from .likelihood import Regime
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
#: A lesser chance of winning than this is not shown.
LEAST_SHARE = 0.04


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
    #: The lesser one's chance of winning, or 0.
    share: Floats

    def mesh(self, cells: int) -> Mesh:
        """A mesh that is fine at both."""
        first = self.first.mesh.focused(self.first.mass, cells // 2)
        return first.joined(self.second.mesh.focused(self.second.mass, cells // 2 + 1))

    def admit(self, mesh: Mesh, mass: Floats) -> Floats:
        """`mass`, with the lesser place raised to at least its share."""
        is_second = mesh.gap(self.second.place) < mesh.gap(self.first.place)
        held, rest = (
            (mass * side).sum(axis=(1, 2), dtype=float, keepdims=True) + 1e-300
            for side in (is_second, ~is_second)
        )
        share = self.share[:, None, None]
        due = np.clip(held, share, 1 - share)
        return np.where(share > 0, mass * np.where(is_second, due / held, (1 - due) / rest), mass)


def find_pair(search: Search, single: Floats, usual: Regime) -> Pair | None:
    """The best two subjects, if they beat one at `single` under the `usual` regime in any group."""
    if search.views.x.shape[1] < FEWEST:
        return None
    stray = (1 + usual.stray) / 2
    spread = np.hypot(usual.spread, usual.blur) * SHARPER
    trials = usual._replace(spread=spread, blur=BLUR_SHARE * spread, stray=stray)
    first, regime = _peak(search, Regime(*np.broadcast_arrays(*trials)))
    one, aimed = search.at(first.place, regime)
    sample = search.views.sample(MOST)
    left = replace(sample, weight=sample.weight * (1.001 - aimed[:, :MOST]))
    second, _ = _peak(Search.start(left, search.prior, search.limit), regime)
    other, _ = search.at(second.place, regime)

    weight = search.views.weight
    count = weight.sum(axis=1)
    both = one + other - 1  # each holds the other's share as strays
    gain = (weight * np.log(both.clip(1e-6) / search.at(single, usual)[0])).sum(axis=1)
    is_better = gain > PAIR_COST + PAIR_COST_PER_VIEW * count
    if not is_better.any():
        return None
    lead = np.log(one / other)
    total = (weight * lead).sum(axis=1)
    variance = (weight * lead**2).sum(axis=1) - total**2 / count
    share = 1 / (
        1 + np.exp(np.minimum(1.7 * abs(total) / np.sqrt(variance.clip(1e-9)), 50))
    )  # Φ(-z)
    return Pair(is_better, regime, first, second, share * (is_better & (share > LEAST_SHARE)))


def _peak(search: Search, regimes: Regime) -> tuple[Peak, Regime]:
    """The likeliest place alone, under whichever of its regimes suits each group best."""
    mesh, mass = search.scout(regimes, MOST)
    belief = search.believe(mesh.focused(mass, CLOSING), regimes, MOST)
    groups, best = np.arange(len(mass)), belief.log_evidence.argmax(axis=1)
    mesh, mass = belief.mesh, belief.masses[best, groups]
    regime = Regime(*(column[groups, best, None] for column in regimes))
    return Peak(mesh, mass, mesh.mode(mass)), regime
