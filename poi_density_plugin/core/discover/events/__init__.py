"""Subjects that draw attention only for a while, against what is usual at their place."""

from .result import Event, FoundEvents
from .run import find_events

__all__ = ["Event", "FoundEvents", "find_events"]
