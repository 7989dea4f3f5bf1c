"""Subjects that draw attention only for a while, against what is usual at their place."""

from .result import Event, Events
from .run import find_events

__all__ = ["Event", "Events", "find_events"]
