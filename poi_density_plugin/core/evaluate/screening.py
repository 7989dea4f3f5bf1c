"""The peak of the paper's weight map under hundreds of settings at once.

A map is the sum of one mark per photo, and a mark depends only on where a place lies along and
across the photo's line of sight. So each setting's mark is painted once, by the method's own
brushes, into one column of a table. A place then costs one row of that table per photo for all
the settings together, and only promising places are visited.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import ndimage, sparse

from ..arrays import Floats, Integers
from ..geodesy import Frame
from ..job import Job
from ..locate.baselines.compass_clustering import crossings
from ..locate.clusters import Cloud
from ..locate.settings import Settings
from ..locate.weight_maps.sightline_density import model_for
from ..observations import Observations
from ..surface.brushes import TAIL, Rays
from ..surface.patch import Grid
from ..surface.summit import TIED
from ..surface.tiles import Tile

#: Numerical: the table's spacing beside the camera, in cells, and its growth from one entry to the
#: next.
ALONG, ACROSS = (0.5, 0.02), (0.15, 0.03)
#: Numerical: the search starts from about this many crossings of lines, and as many places on
#: lines.
STARTS = 400
#: Numerical: distances in cells along a line at which it starts, besides the ends of the settings'
#: lines.
AHEAD = (1.0, 4.0)
#: Numerical: it then climbs from each setting's best place, in steps of these many cells.
STEPS = (32, 16, 8, 8, 4, 4, 2, 2, 1)
COMPASS = np.array([1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j])
#: Numerical: pairs of a place and a photo that are looked up at a time.
PAIRS = 250_000


@dataclass(frozen=True)
class Axis:
    """Offsets in cells, sampled finely near 0 and ever more coarsely away from it."""

    spacing: float
    growth: float
    first: int
    last: int

    @classmethod
    def spanning(cls, spacing: float, growth: float, low: float, high: float) -> Axis:
        first, last = np.arcsinh(np.array([low, high]) * growth / spacing) / growth
        return cls(spacing, growth, math.floor(first), math.ceil(last))

    def offsets(self) -> Floats:
        steps = np.arange(self.first, self.last + 1)
        return np.sinh(steps * self.growth) * self.spacing / self.growth

    def index(self, offset: Floats) -> Integers:
        steps = np.arcsinh(offset * (self.growth / self.spacing)) / self.growth
        return np.clip(np.rint(steps), self.first, self.last).astype(np.int32) - self.first


@dataclass(frozen=True)
class Marks:
    """One photo's weight at each place around it, under settings that share a cell size."""

    cell: float
    #: The distinct lengths of the lines, in cells.
    lengths: Floats
    along: Axis
    across: Axis
    #: Shape (along × across, settings).
    table: Floats

    @classmethod
    def paint(cls, settings: Sequence[Settings], job: Job) -> Marks:
        models = [model_for(chosen)[0] for chosen in settings]
        cell = models[0].cell
        behind = TAIL * max(model.sigma_position for model in models) / cell + 2
        lengths = np.unique([model.max_distance / cell for model in models])
        along = Axis.spanning(*ALONG, -behind, lengths[-1] + behind)
        across = Axis.spanning(*ACROSS, 0, lengths[-1] + behind)
        marks = job.map(partial(_mark, along, across), settings)
        return cls(cell, lengths, along, across, np.column_stack(list(marks)))

    def peaks(self, group: Observations, job: Job) -> Floats:
        """The longitude and latitude of one group's maximum under each setting, shape (2, n)."""
        lines = Cloud.of(replace(group, group=np.zeros_like(group.group)))
        cameras = lines.position @ np.array([1, 1j]) / self.cell
        facing = np.exp(1j * (math.pi / 2 - lines.heading))
        weigh = partial(self._weights, cameras, facing, lines.weight.astype(np.float32), job)

        ahead = np.append(AHEAD, self.lengths - 1)
        few = slice(None, None, len(lines) * len(ahead) // STARTS + 1)
        met = (
            crossings(lines, self.lengths[-1] * self.cell).position @ np.array([1, 1j]) / self.cell
        )
        on_lines = cameras[few, None] + facing[few, None] * ahead
        places = np.append(on_lines, met[:: len(met) // STARTS + 1])
        weights = weigh(places)
        for step in job.steps(STEPS):
            best = np.unique(weights.argmax(axis=0))
            around = np.unique(places[best, None] + step * COMPASS)
            places, weights = np.append(places, around), np.vstack([weights, weigh(around)])
        tied = weights >= TIED * weights.max(axis=0)
        peak = places @ tied / tied.sum(axis=0) * self.cell
        return np.array(lines.frames.unproject(peak.real, peak.imag))

    def _weights(
        self, cameras: Floats, facing: Floats, weight: Floats, job: Job, places: Floats
    ) -> Floats:
        """The map at complex `places` under every setting, shape (places, settings)."""
        total = np.zeros((len(places), self.table.shape[1]), np.float32)
        step = PAIRS // len(places) + 1
        for first in range(0, len(cameras), step):
            job.check()
            part = slice(first, first + step)
            offset = ((places[:, None] - cameras[part]) * facing[part].conj()).astype(np.complex64)
            row = self.along.index(offset.real) * (self.across.last + 1)
            row += self.across.index(abs(offset.imag))
            starts = np.arange(len(places) + 1) * row.shape[1]
            entries = np.tile(weight[part], len(places)), row.ravel(), starts
            total += sparse.csr_matrix(entries, (len(places), len(self.table))) @ self.table
        return total


def _mark(along: Axis, across: Axis, settings: Settings) -> Floats:
    """The map of one photo that looks north, on the table's axes."""
    model, half_angle = model_for(settings)
    behind = math.ceil(TAIL * model.sigma_position / model.cell) + 1
    length = model.max_distance / model.cell
    columns = math.ceil(length * math.sin(min(half_angle, math.pi / 2))) + behind + 1
    grid = Grid(Frame(0, 0), model.cell, 0, 0, columns, math.ceil(length) + 2 * behind)
    ray = Rays(*np.array([[0.5], [behind + 0.5], [0], [length], [1], [half_angle]], np.float32))
    values = Tile(grid, ray, model.brush, model.sigma_position / model.cell).values()
    where = np.meshgrid(along.offsets() + behind, across.offsets(), indexing="ij")
    return ndimage.map_coordinates(values, where, order=1).ravel()
