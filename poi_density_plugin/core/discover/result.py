"""What a method of discovery returns, and what is made of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Integers
from ..locate.result import Located, Location
from ..surface.patch import Patch


@dataclass(frozen=True)
class Finding:
    """Subjects in no particular order, and which of them each observation supports."""

    locations: Sequence[Location]
    #: For each observation: its subject or -1, and the probability that it shows that subject.
    subject: Integers
    probability: Floats
    #: For each subject: what it is ranked by, up to 1, and the decimal logarithm of its odds.
    score: Floats
    evidence: Floats
    density: Sequence[Patch]


@dataclass(frozen=True)
class Discovery:
    """Subjects from the first rank down. Each one's group is its rank, counted from 1."""

    #: Every observation. The last group has no name, and holds those that support no subject.
    everything: Located
    names: Sequence[str | None]
    score: Floats
    evidence: Floats
    density: Sequence[Patch]

    def subjects(self) -> Located:
        """The subjects with their supporters alone."""
        seen, count = self.everything.observations, len(self.score)
        seen = replace(seen, tags=None, group_names=seen.group_names[:count])
        return Located(
            seen.take(np.flatnonzero(seen.group < count)), self.everything.locations[:count]
        )
