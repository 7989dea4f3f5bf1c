"""What finding events returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...locate.result import Located


class Event(NamedTuple):
    #: Unix seconds of its first and last photo.
    start: float
    end: float
    #: How many times the place's usual share of visits it drew, and the decimal logarithm of the
    #: likelihood ratio.
    strength: float
    evidence: float
    #: How many times something happens there, and the usual days between; NaN if only once.
    occurrences: int
    period: float
    name: str | None = None
    #: ``bearings``, or ``crowd`` where they are missing or fix no subject.
    placed_by: str = "bearings"


@dataclass(frozen=True)
class FoundEvents:
    """The best attested first. Each one's group is its rank, counted from 1."""

    located: Located
    events: Sequence[Event]
