"""Keeping count of the rows that are left out, and why."""

from __future__ import annotations

import numpy as np

from ..arrays import Booleans, Integers, Objects
from ..messages import tally


class Rejections:
    """The first reason found against each row of a table."""

    def __init__(self, rows: int) -> None:
        #: True for the rows against which nothing has been found.
        self.kept: Booleans = np.ones(rows, bool)
        self._found: list[tuple[str, Integers]] = []

    def add(self, rows: Booleans, reason: str) -> None:
        """Leave these rows out, unless they already are."""
        fresh = np.flatnonzero(rows & self.kept)
        if len(fresh):
            self.kept[fresh] = False
            self._found.append((reason, fresh))

    def adopt(self, other: Rejections, origin: Integers) -> None:
        """Leave out the rows whose `origin`, a row of another table, is left out there."""
        for reason, found in other._found:
            self.add(np.isin(origin, found), reason)

    def listed(self) -> tuple[Integers, Objects]:
        """The rows left out, in order, and the reason for each."""
        rows = np.flatnonzero(~self.kept)
        reasons = np.empty(len(rows), object)
        for reason, found in self._found:
            reasons[np.searchsorted(rows, found)] = reason
        return rows, reasons

    def summary(self) -> str:
        """The counts by reason, commonest first."""
        return tally((reason, len(rows)) for reason, rows in self._found)
