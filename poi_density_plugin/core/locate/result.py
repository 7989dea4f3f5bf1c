"""What every method returns."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely

from ..arrays import Booleans, Floats
from ..observations import Observations
from ..surface.patch import Patch


@dataclass(frozen=True)
class Location:
    """One group's subject. Geometries are in degrees, with longitudes that may pass ±180."""

    #: ``weak`` is a best guess from poor geometry; ``failed`` has no position.
    status: Literal["located", "weak", "failed"]
    longitude: float = math.nan
    latitude: float = math.nan
    #: Why the status is not ``located``.
    reason: str | None = None
    #: Metres from the estimate within which the subject's centre lies with 95% probability.
    radius: float = math.nan
    #: Where the subject is.
    footprint: shapely.MultiPolygon | None = None
    #: Where its centre is, with 95% probability.
    uncertainty: shapely.MultiPolygon | None = None
    density: Sequence[Patch] = ()
    #: For each of the group's observations, in order: the probability that it shows the subject.
    probability: Floats | None = None

    @classmethod
    def failed(cls, reason: str) -> Location:
        return cls("failed", reason=reason)


@dataclass(frozen=True)
class Located:
    """One `Location` for each of `observations.group_names`, with the observations used."""

    observations: Observations
    locations: Sequence[Location]

    @property
    def density(self) -> list[Patch]:
        return [patch for location in self.locations for patch in location.density]


def first_reasons(checks: dict[str, Booleans]) -> list[str | None]:
    """For each group, the first reason whose check is true for it, if any is."""
    reasons = [None, *checks]
    first = np.select(list(checks.values()), list(range(1, len(reasons))))
    return [reasons[index] for index in first.tolist()]
