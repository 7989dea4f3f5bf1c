"""What is usual: a place's share of the whole site's visits at other times.

So neither a famous place nor a busy day stands out.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...arrays import Floats
from ...stats import binomial_llr
from ...tags.matrix import Tags
from .visits import Visits

#: Prior: an event has this many times its place's usual share of visits, and so many people.
LEAST_STRENGTH, LEAST_PEOPLE = 3.0, 4.5
#: Prior: it lasts at most this share of the steps that have photos. The rest show what is usual.
LONGEST = 0.5
#: Fitted, for false alarms in under one layer in twenty, to simulated layers and to shuffled Flickr
#: dates: the log likelihood ratio that it needs, beyond the logarithm of the number of visits.
SIGNIFICANT = 12.5


class Baseline:
    """How many visits the whole site had."""

    def __init__(self, visits: Visits, tags: Tags | None) -> None:
        #: Of all the observations.
        self.tags = tags
        self._count(np.bincount(visits.step, visits.shares()))
        self.needed = math.log(1 + self.before[-1]) + SIGNIFICANT

    def _count(self, counts: Floats) -> None:
        #: The visits before each step, and the steps that have any.
        self.before, self.active = (np.append(0, np.cumsum(v)) for v in (counts, counts > 1e-6))

    def recount(self, first: int, last: int, visits: Visits) -> None:
        """Take these as all the visits from `first` to `last`."""
        counts = np.diff(self.before)
        counts[first : last + 1] = np.bincount(
            visits.step - first, visits.shares(), last - first + 1
        )
        self._count(counts)

    def share(self, first: int, last: int) -> float:
        return float((self.before[last + 1] - self.before[first]) / self.before[-1])

    def test(self, inside: Any, outside: Any, first: Any, last: Any) -> tuple[Floats, Floats]:
        """The log likelihood ratio and the strength of a place with so many visits in these steps,
        and so many at other times. The ratio is 0 for what is no event however sure."""
        during = np.maximum(self.before[last + 1] - self.before[first], 1e-9)
        rest = np.maximum(self.before[-1] - during, 1e-9)
        strength = inside / during / ((outside + 0.5) / rest)
        counts = (strength >= LEAST_STRENGTH) & (inside >= LEAST_PEOPLE)
        counts &= self.active[last + 1] - self.active[first] <= LONGEST * self.active[-1]
        ratio = np.zeros(np.shape(counts))
        inside, outside, during, rest = (
            np.broadcast_to(v, ratio.shape)[counts] for v in (inside, outside, during, rest)
        )
        ratio[counts] = binomial_llr(inside / during, during, outside / rest, rest)
        return ratio, strength
