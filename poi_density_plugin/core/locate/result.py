"""What every method returns."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import shapely

from ..arrays import Booleans, Floats, Integers
from ..observations import Observations
from ..surface.patch import Patch


class Covariance(NamedTuple):
    """Of an estimate, in square metres along true east and north."""

    east: float
    north: float
    both: float


class Learned(NamedTuple):
    """How a group's bearings were found to err."""

    #: ``photos`` or ``instrument``.
    kind: str
    #: σθ in degrees.
    spread: float
    stray_share: float
    #: Metres: the geometric mean of the cameras' distances from the estimate.
    distance: float


class Observers(NamedTuple):
    """One entry for each person or station that is in several groups."""

    #: One of its rows among the observations.
    row: Integers
    #: ``user``; ``station``, a position that is repeated; or ``rest``, all other rows together.
    role: np.ndarray
    bearings: Integers
    #: Degrees by which it reads too high, and the deviation about that. NaN if nothing shows them.
    bias: Floats
    spread: Floats


NO_OBSERVERS = Observers(
    np.zeros(0, np.int64), np.zeros(0, str), np.zeros(0, np.int64), np.zeros(0), np.zeros(0)
)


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
    #: How many of them more probably do than not.
    supporting: int | None = None
    covariance: Covariance | None = None
    learned: Learned | None = None
    #: What the footprint was drawn from, and the subject's greatest width in metres: 0 for a point.
    basis: Literal["bearings", "building"] = "bearings"
    width: float = math.nan

    @classmethod
    def failed(cls, reason: str) -> Location:
        return cls("failed", reason=reason)


@dataclass(frozen=True)
class Located:
    """One `Location` for each of `observations.group_names`, with the observations used."""

    observations: Observations
    locations: Sequence[Location]
    observers: Observers = NO_OBSERVERS

    @property
    def density(self) -> list[Patch]:
        return [patch for location in self.locations for patch in location.density]


def first_reasons(checks: dict[str, Booleans]) -> list[str | None]:
    """For each group, the first reason whose check is true for it, if any is."""
    reasons = [None, *checks]
    first = np.select(list(checks.values()), list(range(1, len(reasons))))
    return [reasons[index] for index in first.tolist()]
