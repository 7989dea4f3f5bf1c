"""One order of settings from their order in each bin (Thomee et al., section 5.1.1)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import optimize, stats

from ..arrays import Floats, Integers
from ..locate.settings import Settings

#: Of this many at the top of the aggregate order, the one with the best mean over the bins wins.
SHORTLIST = 5


@dataclass(frozen=True)
class SettingsRanking:
    """How the settings that were tried in one stage fared."""

    method: str
    #: distance (metres, lower is better) or overlap (higher is better).
    measure: str
    candidates: Sequence[Settings]
    #: The photos in each bin, and how many samples it has.
    sizes: Floats
    samples: Integers
    #: The measure's mean, shape (bins, candidates).
    means: Floats

    def _losses(self) -> Floats:
        return -self.means if self.measure == "overlap" else self.means

    def order(self) -> Integers:
        """The candidates from best to worst, the winner first."""
        order = aggregate(self._losses(), self.samples / self.samples.sum())
        winner = self._losses().mean(axis=0)[order[:SHORTLIST]].argmin()
        return np.append(order[winner], np.delete(order, winner))

    def best(self) -> Settings:
        return self.candidates[self.order()[0]]

    def agreement(self) -> tuple[Floats, Floats]:
        """Kendall's τ between each two bins, and its p-value (Table III)."""
        tau, p = np.full((2, len(self.sizes), len(self.sizes)), np.nan)
        for first, second in combinations(range(len(self.sizes)), 2):
            tau[first, second], p[first, second] = stats.kendalltau(*self.means[[first, second]])
        return tau, p


def aggregate(losses: Floats, weights: Floats) -> Integers:
    """The order closest to every row's own by Spearman's footrule, weighted (equation 10).

    The paper searches for it by Monte Carlo. It is an assignment problem (Dwork et al. 2001), and
    is solved exactly.

    >>> aggregate(np.array([[3, 1, 2], [1, 2, 3]]), np.array([0.7, 0.3])).tolist()
    [1, 2, 0]
    """
    ranks = stats.rankdata(losses, axis=1)
    places = np.arange(1, losses.shape[1] + 1)[:, None, None]
    gaps = ranks.T - places
    # Many orders tie on the footrule. A trace of squared distance picks the one nearest the mean.
    return optimize.linear_sum_assignment((abs(gaps) + 1e-9 * gaps**2) @ weights)[1]
