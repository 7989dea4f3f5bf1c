"""The ways in which a layer's bearings may err, and how likely each is.

Each group follows one regime out of a table. The table's shares are pooled over the layer, as in
a Dirichlet process, so a lone group has the broad prior and many groups teach one another.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Integers
from ...bearings.likelihood import Regime
from ...bearings.stated import STATED_LEEWAY, USUAL_RANGE_SPREAD

#: Stray share, light tails, and prior probability; then the middle of the prior on σθ in degrees
#: and on the blur, and the standard deviation of their logarithms. The first are instruments, and
#: the last crowds of tourists.
KINDS = np.array(
    [
        (0.001, 1, 0.20, 5, 0.02, 1.1),
        (0.02, 0, 0.20, 9, 0.06, 1.0),
        (0.12, 0, 0.15, 10, 0.12, 0.9),
        (0.30, 0, 0.12, 11, 0.18, 0.7),
        (0.50, 0, 0.14, 11, 0.22, 0.6),
        (0.66, 0, 0.13, 11, 0.22, 0.6),
        (0.82, 0, 0.06, 11, 0.22, 0.6),
    ]
)
#: Kinds with a smaller stray share than this are instruments.
CLEAN = 0.05
#: When this share of groups sits on the lowest level, the levels reach this many times lower,
#: but not under the least that single precision can tell.
PRESSED, LOWER, LEAST_LEVEL = 0.5, 8.0, 5e-6
#: The prior probability that no bearing of a group is aimed at anything.
NOISE = 0.02
#: The prior is worth this many groups.
PRIOR_GROUPS = 3.0
#: The first levels of σθ in radians, of the blur (least, most, count), and of a range's error.
SPREADS = np.radians(np.geomspace(0.3, 35, 8))
BLURS = 0.01, 0.6, 5
RANGE_SPREADS = np.geomspace(0.06, 0.6, 3)
#: A few regimes that between them find any subject, before anything has been learned.
SCOUTS = Regime(
    spread=np.radians([3.0, 14, 12]),
    blur=np.array([0.02, 0.1, 0.2]),
    stray=np.array([0.1, 0.1, 0.6]),
    light=np.zeros(3, bool),
    range_spread=np.array([0.15, 0.4, 0.3]),
)


@dataclass(frozen=True)
class Table:
    """Every combination of the levels with every kind, and last the regime of pure noise."""

    #: The logarithms of the levels of σθ, blur and range error.
    levels: tuple[Floats, Floats, Floats]
    #: The usual σθ that the layer states, in radians.
    stated: float | None

    @classmethod
    def first(cls, fixed: float | None, stated: float | None, has_ranges: bool) -> Table:
        """`fixed` is a σθ in radians that the user set."""
        spreads = SPREADS if stated is None else stated * np.geomspace(0.3, 5, 6)
        spreads = spreads if fixed is None else np.array([max(fixed, 1e-4)])
        blurs = np.geomspace(min(BLURS[0], 2 * spreads[0]), *BLURS[1:])
        ranges = RANGE_SPREADS if has_ranges else np.array(USUAL_RANGE_SPREAD[:1])
        return cls((np.log(spreads), np.log(blurs), np.log(ranges)), stated)

    def _columns(self) -> tuple[Floats, Floats, Floats, Floats]:
        rows = np.array(list(itertools.product(*self.levels, range(len(KINDS)))))
        return rows[:, 0], rows[:, 1], rows[:, 2], KINDS[rows[:, 3].astype(int)].T

    def regimes(self) -> Regime:
        spread, blur, ranges, kinds = self._columns()
        columns = np.exp(spread), np.exp(blur), kinds[0], kinds[1] > 0, np.exp(ranges)
        return Regime(*map(np.append, columns, (0.2, 0.2, 1.0, False, 0.3)))

    def prior(self) -> Floats:
        spread, blur, ranges, (stray, _, share, usual_spread, usual_blur, leeway) = self._columns()
        spread_prior = _bell(spread, np.radians(usual_spread), leeway)
        if self.stated is not None:
            spread_prior = 0.1 * spread_prior + _bell(spread, self.stated, STATED_LEEWAY)
        # Whoever takes precise bearings also knows their position, and aims at a point.
        usual_blur = np.where(stray < CLEAN, np.minimum(usual_blur, np.exp(spread) / 2), usual_blur)
        prior = share * spread_prior * _bell(blur, usual_blur, leeway + 0.2)
        prior *= _bell(ranges, *USUAL_RANGE_SPREAD)
        return np.append((1 - NOISE) * prior / prior.sum(), NOISE)

    def is_too_coarse(self, usage: Floats) -> bool:
        """Whether the bearings seem more precise than the lowest level of σθ."""
        by_spread = usage[:-1].reshape(len(self.levels[0]), -1).sum(axis=1)
        return len(by_spread) > 1 and by_spread[0] > PRESSED * usage.sum()

    def narrowed(self, usage: Floats) -> Table:
        """Finer levels, over the stretch that holds nearly all of the regimes' `usage`."""
        usage = usage[:-1].reshape(*map(len, self.levels), len(KINDS)) + 1e-12
        narrowed = []
        for axis, levels in enumerate(self.levels):
            running = np.cumsum(np.moveaxis(usage, axis, 0).reshape(len(levels), -1).sum(axis=1))
            low, high = levels[np.searchsorted(running / running[-1], [0.01, 0.99])]
            margin = np.ptp(levels) / max(len(levels) - 1, 1) / 2
            low -= (
                np.log(LOWER) if len(levels) > 1 and running[0] > PRESSED * running[-1] else margin
            )
            low = max(low, min(np.log(LEAST_LEVEL), high - 1))
            narrowed.append(
                np.linspace(low if len(levels) > 1 else high, min(high + margin, 0), len(levels))
            )
        return replace(self, levels=(narrowed[0], narrowed[1], narrowed[2]))


def _bell(logs: Floats, middle: Floats | float, deviation: Floats | float) -> Floats:
    """A density with tails like Student's, so that enough bearings can overrule it."""
    return (1 + ((logs - np.log(middle)) / deviation) ** 2 / 7) ** -4 / deviation


def weigh(log_evidence: Floats, shares: Floats) -> Floats:
    """Each group's probability of each regime, shape (groups, regimes)."""
    chance = np.exp(log_evidence.astype(float) - log_evidence.max(axis=1, keepdims=True))
    chance = (chance + 1e-300) * shares
    return chance / chance.sum(axis=1, keepdims=True)


def pool(log_evidence: Floats, prior: Floats) -> Floats:
    """`weigh`, where each group's shares come from the prior and from all the other groups."""
    chance = weigh(log_evidence, prior)
    for _ in range(min(100, 4 * (len(chance) - 1))):
        others = np.maximum(chance.sum(axis=0) - chance, 0)
        chance = 0.2 * chance + 0.8 * weigh(log_evidence, PRIOR_GROUPS * prior + others)
    return chance


def representatives(chance: Floats, regimes: Regime, count: int) -> Integers:
    """`count` equally likely regimes for each group, evenly spaced from tight to loose."""
    order = np.argsort(
        np.hypot(regimes.spread, regimes.blur) / (1.01 - regimes.stray), kind="stable"
    )
    running = np.cumsum(chance[:, order], axis=1)
    targets = (np.arange(count) + 0.5) / count * running[:, -1:]
    return order[(running[:, None, :] < targets[:, :, None]).sum(axis=2)]


def typical_regime(chance: Floats, regimes: Regime) -> Regime:
    """Each group's average regime, in columns of shape (groups, 1)."""
    spread, blur, range_spread = (
        np.exp(chance @ np.log(column[:, None]))
        for column in (regimes.spread, regimes.blur, regimes.range_spread)
    )
    stray, light = chance @ regimes.stray[:, None], chance @ regimes.light[:, None] > 0.5
    return Regime(spread, blur, stray, light, range_spread)


def pick(regimes: Regime, which: Integers | slice) -> Regime:
    return Regime(*(column[which] for column in regimes))
