"""Rectangles of square ground cells: the pieces of which every density surface is made."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable

import numpy as np

from ..arrays import Floats
from ..geodesy import Frame


@dataclass(frozen=True)
class Grid:
    """Cells in a frame. Arrays on it have shape (rows, columns), and row 0 is the southernmost."""

    frame: Frame
    #: The side of a cell, and the grid's south-west corner, in the frame's metres.
    cell: float
    west: float
    south: float
    columns: int
    rows: int
    #: Radians anticlockwise by which the grid's axes are turned about the frame's origin.
    turn: float = 0.0

    def centres(self) -> tuple[Floats, Floats]:
        """The easting of each column's centre and the northing of each row's."""
        return (
            self.west + (np.arange(self.columns) + 0.5) * self.cell,
            self.south + (np.arange(self.rows) + 0.5) * self.cell,
        )

    def position(self, column: Any, row: Any) -> tuple[Floats, Floats]:
        """Longitude and latitude at fractional indices; whole numbers are cell centres."""
        x, y = self.west + (column + 0.5) * self.cell, self.south + (row + 0.5) * self.cell
        cosine, sine = np.cos(self.turn), np.sin(self.turn)
        return self.frame.unproject(x * cosine - y * sine, x * sine + y * cosine)


@dataclass(frozen=True)
class Patch:
    """Density from 0 to 1 on a grid. Patches may overlap: a raster takes their maximum.

    `source` holds the values, or is a picklable function that computes them when the raster is
    written, so that a large surface is never in memory at once. None stands for zeros: such a
    patch only widens the raster.
    """

    grid: Grid
    source: Floats | Callable[[], Floats] | None

    def values(self) -> Floats:
        if self.source is None:
            return np.zeros((self.grid.rows, self.grid.columns), np.float32)
        return self.source() if callable(self.source) else self.source
