"""From one group's posterior to its region of uncertainty, its density and its footprint."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import shapely

from ..arrays import Floats, Points
from ..errors import LimitError
from ..geodesy import Frame
from ..messages import round_up
from ..surface.contours import contour
from ..surface.patch import Grid, Patch

#: The probability that a region and a radius hold.
CONFIDENCE = 0.95
#: The share of the density's peak at which the footprint is drawn.
THRESHOLD = 0.5
#: The density's grid has about this many cells across, and covers this much of the probability.
CELLS, COVERED = 96, 0.985
#: The most cells across one group's density that CELL_SIZE may ask for.
MAX_CELLS = 4000
#: The subject is drawn as a bell that falls to half at its radius, this many deviations out.
HALF_HEIGHT = math.sqrt(2 * math.log(2))
#: Prior: the ground that a camera shows to be open, in radii of the subject.
STANDING = 0.25
#: Multiples of its first two inverse powers fill a square evenly.
PLASTIC = 1.324717957244746


@dataclass(frozen=True)
class Posterior:
    """Where one subject's centre is, in metres along axes turned by `turn` within `frame`."""

    frame: Frame
    turn: float
    #: Shape (2, cells + 1): the mesh's lines along x and y.
    edges: Floats
    mass: Floats
    #: The subject's own radius.
    radius: float
    #: Whether the mass is of the many parts that people aim at, each of that radius.
    is_extended: bool = False
    #: Where some of the cameras stand, and each one's worth as a bearing that shows the subject.
    cameras: Points = field(default_factory=lambda: np.zeros(0, complex))
    aimed: Floats = field(default_factory=lambda: np.zeros(0))
    #: The subject's outline if a map gives it, and the probability that it is the wrong one.
    outline: shapely.Geometry | None = None
    doubt: float = 1.0

    def position(self, x: Any, y: Any) -> tuple[Floats, Floats]:
        """Longitude and latitude."""
        return Grid(self.frame, 1, -0.5, -0.5, 0, 0, self.turn).position(x, y)

    def local(self, longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
        """The inverse of `position`."""
        east, north = self.frame.project(longitude, latitude)
        at = (east + 1j * north) * np.exp(-1j * self.turn)
        return at.real, at.imag

    def _densest(self, share: float) -> tuple[Floats, float]:
        """Each cell's log density, and the level above which lies `share` of the probability."""
        widths = np.diff(self.edges)
        density = np.log(self.mass / np.outer(widths[1], widths[0]))
        order = np.argsort(-density, axis=None)
        mass = self.mass.ravel()[order]
        return density, float(np.interp(share, np.cumsum(mass) - mass / 2, density.ravel()[order]))

    def region(self) -> shapely.MultiPolygon:
        """The smallest area that holds the centre with 95% probability, in degrees."""
        density, level = self._densest(CONFIDENCE)
        knots = np.column_stack(
            [self.edges[:, 0], (self.edges[:, 1:] + self.edges[:, :-1]) / 2, self.edges[:, -1]]
        )
        index = np.r_[-0.5, np.arange(len(density)), len(density) - 0.5]
        return shapely.transform(
            contour(density, min(level, float(density.max()) - 0.5)),
            lambda at: np.column_stack(self.position(*map(np.interp, at.T, (index, index), knots))),
        )

    def points(self, count: int) -> Points:
        """Equally likely places, evenly spread and not random."""
        step = np.arange(count) + 0.5
        running = np.cumsum(self.mass, dtype=float)
        row, column = np.divmod(
            np.searchsorted(running, step / count * running[-1]), len(self.mass)
        )
        x, y = (
            edges[cell] + np.diff(edges)[cell] * (step / PLASTIC**power % 1)
            for edges, cell, power in zip(self.edges, (column, row), (1, 2))
        )
        return x + 1j * y

    def grid(self, cell: float | None, across: float = CELLS) -> Grid:
        """Square cells over the likely places, with room for the subject itself."""
        density, level = self._densest(COVERED)
        likely = density >= min(level, float(density.max()))
        spans = [np.flatnonzero(likely.any(axis=axis))[[0, -1]] + [0, 1] for axis in (0, 1)]
        low, high = np.array([edges[span] for edges, span in zip(self.edges, spans)]).T
        margin = 3.2 * self.radius / HALF_HEIGHT + 0.15 * (high - low)
        low, high = low - margin, high + margin
        if self.outline is not None:
            bounds = shapely.bounds(self.outline)
            low, high = np.minimum(low, bounds[:2]), np.maximum(high, bounds[2:])
        size = high - low
        if cell is None:
            cell = max(math.sqrt(size.prod()) / across, size.max() / (4 * across))
        elif size.max() / cell > MAX_CELLS:
            raise LimitError(
                f"A density {size.max():,.0f} m across needs too many cells of {cell:g} m. Leave "
                f"CELL_SIZE unset, or try {round_up(size.max() / MAX_CELLS):g} m."
            )
        columns, rows = (np.ceil(size / cell).astype(int) + 2).tolist()
        return Grid(self.frame, cell, *(low - cell).tolist(), columns, rows, self.turn)  # type: ignore[call-arg]

    def density(self, grid: Grid, height: float = 1.0) -> Floats:
        """How likely each cell is to belong to the subject, scaled to this peak."""
        centres, widths = (self.edges[:, 1:] + self.edges[:, :-1]) / 2, np.diff(self.edges)
        spread = np.sqrt((self.radius / HALF_HEIGHT) ** 2 + (widths**2 + grid.cell**2) / 4)
        x, y = grid.centres()
        along_x, along_y = (_bell(*each) / each[2] for each in zip((x, y), centres, spread))
        values = along_y @ self.mass @ along_x.T
        if self.radius and len(self.cameras):  # where people stand is open ground
            standing = math.hypot(STANDING * self.radius, grid.cell)
            crowd = _bell(y, self.cameras.imag, standing) @ _bell(x, self.cameras.real, standing).T
            values /= 1 + crowd / math.sqrt(len(self.cameras))
        if self.outline is not None:
            values *= THRESHOLD / values.max()
            inside = shapely.intersects_xy(self.outline, x, y[:, None])
            values = np.where(inside, 1 - self.doubt * (THRESHOLD - values), self.doubt * values)
        return (values / values.max() * height).astype(np.float32)

    def patch(self, grid: Grid, height: float = 1.0) -> Patch:
        """The density with this peak, computed when it is needed."""
        return Patch(grid, partial(self.density, grid, height))

    def footprint(self, grid: Grid, threshold: float) -> shapely.MultiPolygon:
        """Where the density reaches `threshold`, or else the outline, in degrees."""
        if self.outline is not None:
            parts = shapely.get_parts(self.outline)
            outline = shapely.multipolygons(parts[shapely.area(parts) > 0])
            return shapely.transform(outline, lambda at: np.column_stack(self.position(*at.T)))
        cells = contour(self.density(grid), min(threshold, 0.999))
        return shapely.transform(cells, lambda at: np.column_stack(grid.position(*at.T)))


def _bell(at: Floats, centres: Floats, deviation: Any) -> Floats:
    """Of height 1, with a row for each of `at` and a column for each centre."""
    return np.exp(-0.5 * np.minimum(((at[:, None] - centres) / deviation) ** 2, 100))
