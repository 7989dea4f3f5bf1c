"""A weight map cut into tiles, each of which can be computed alone (Thomee et al., 4.2 and 4.4).

Convolution is linear, so a tile sums the orientation maps of its rays and blurs once.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import fft

from ..arrays import Floats, Integers, expand, members, pair_keys
from ..errors import LimitError
from ..geodesy import Frame
from ..job import Job
from ..messages import round_up
from ..observations import Observations
from .brushes import TAIL, Brush, Rays
from .patch import Grid

#: Cells along a tile's side: small enough for the cache, large beside the usual blur's reach.
TILE = 256
#: Limits for one site. A large city at the paper's settings needs a twentieth of the cells.
MAX_CELLS = 1e9
MAX_RAY_TILES = 1e8
MAX_HALO = 512
#: Metres. No flat frame holds a longer line of sight straight.
MAX_RANGE = 3e6
#: Pairs of a ray and a tile that are tested at a time.
PAIRS = 250_000
#: Single-precision transforms leave noise below this share of a tile's peak.
NOISE = 1e-6


@dataclass(frozen=True)
class Model:
    """How observations become a map. Lengths are metres on the ground."""

    brush: Brush
    cell: float
    #: χ and σv.
    max_distance: float
    sigma_position: float = 0.0

    @property
    def reach(self) -> float:
        """How far from its camera an observation has any effect."""
        return self.max_distance + TAIL * self.sigma_position


@dataclass(frozen=True)
class Tile:
    """Part of a map. Its outermost cells repeat its neighbours', so resampling has no seams."""

    grid: Grid
    #: In cells from the grid's corner.
    rays: Rays
    brush: Brush
    #: σv in cells.
    blur: float

    def ceiling(self) -> float:
        """No cell's weight is more than this."""
        return float(self.rays.weight.sum(dtype=float)) * self.brush.ceiling(self.blur)

    def parts(self) -> list[Tile]:
        """Quicker tiles, each with a share of the rays, whose values add up to this one's."""
        step = self.brush.batch(self.grid.rows, self.grid.columns)
        starts = range(0, len(self.rays.x), step)
        return [replace(self, rays=self.rays.take(slice(i, i + step))) for i in starts]

    def values(self) -> Floats:
        """Equations 2 to 4, summed over the photos, up to a constant factor."""
        halo = math.ceil(TAIL * self.blur)
        rays = self.rays._replace(x=self.rays.x + halo, y=self.rays.y + halo)
        rows, columns = self.grid.rows + 2 * halo, self.grid.columns + 2 * halo
        values = self.brush.paint(rays, rows, columns, self.blur).astype(np.float32)
        if halo:
            shape = fft.next_fast_len(rows, True), fft.next_fast_len(columns, True)
            spectrum = fft.rfft2(values, shape)
            spectrum *= _gaussian_spectrum(shape[0], self.blur)[:, None]
            spectrum *= _gaussian_spectrum(shape[1], self.blur)[: spectrum.shape[1]]
            values = fft.irfft2(spectrum, shape, overwrite_x=True)
        inner = values[halo : rows - halo, halo : columns - halo]
        return inner * (inner > NOISE * values.max())


@lru_cache(maxsize=256)
def _gaussian_spectrum(size: int, sigma: float) -> Floats:
    """The Fourier transform of equation 3 along one axis, scaled to sum to 1."""
    offset = np.minimum(np.arange(size), np.arange(size, 0, -1))
    kernel = np.exp(-0.5 * (offset / sigma) ** 2) * (offset <= math.ceil(TAIL * sigma))
    return fft.fft(kernel / kernel.sum()).real.astype(np.float32)


def lay_tiles(
    site: Observations, half_angle: Floats, model: Model, job: Job
) -> tuple[Grid, list[Tile]]:
    """A site's whole map, and those of its tiles that some line of sight reaches.

    `half_angle` is how far, in radians, each observation's mark spreads to either side.
    """
    frame = Frame.around(site.longitude, site.latitude)
    easting, northing, heading = frame.project_bearings(site.longitude, site.latitude, site.azimuth)
    scale = frame.scale(easting, northing)
    stretch = float(scale.max())
    span = float(np.ptp(easting)), float(np.ptp(northing))
    _refuse_huge_map(model, span, stretch, half_angle)
    job.check()

    # Cells are counted from the frame's origin, which is the centre of cell (0, 0).
    x, y = easting / model.cell + 0.5, northing / model.cell + 0.5
    # A thin line spreads over more cells where the frame is stretched, so it must weigh more.
    weight = site.weight / site.weight.max() * np.where(half_angle > 0, 1, scale)
    rays = Rays(x, y, heading, model.max_distance / model.cell * scale, weight, half_angle)
    halo = math.ceil(TAIL * model.sigma_position * stretch / model.cell) + 1
    side = max(TILE, 4 * halo)

    def grid(west: float, south: float, east: float, north: float) -> Grid:
        column, row = math.floor(west), math.floor(south)
        corner = (column - 0.5) * model.cell, (row - 0.5) * model.cell
        return Grid(frame, model.cell, *corner, math.ceil(east) - column, math.ceil(north) - row)

    boxes = _boxes(rays, halo)
    tiles = []
    for (column, row), rows in _sort_into_tiles(rays, boxes, side, halo, job):
        job.check()
        box = boxes[:, rows]
        corner = np.array([column, row]) * side - side // 2
        low = np.maximum(np.floor(box[:2].min(axis=1)), corner) - 1
        high = np.minimum(box[2:].max(axis=1), corner + side) + 1
        own = rays.take(rows)
        own = own._replace(x=own.x - low[0], y=own.y - low[1])
        local_scale = round(float(frame.scale(*(low + high) / 2 * model.cell)), 4)
        tiles.append(
            Tile(
                grid(*low, *high),
                Rays(*(column.astype(np.float32) for column in own)),
                model.brush,
                model.sigma_position / model.cell * local_scale,
            )
        )
    margin = model.reach * stretch / model.cell
    return grid(x.min() - margin, y.min() - margin, x.max() + margin, y.max() + margin), tiles


def _boxes(rays: Rays, halo: int) -> Floats:
    """West, south, east and north of all that each ray can affect, shape (4, rays)."""
    sine, cosine = np.sin(rays.heading.astype("f4")), np.cos(rays.heading.astype("f4"))
    sides = []
    for start, toward, sign in (
        (rays.x, -sine, -1),
        (rays.y, -cosine, -1),
        (rays.x, sine, 1),
        (rays.y, cosine, 1),
    ):
        if rays.half_angle.any():
            toward = np.cos(np.maximum(np.arccos(toward) - rays.half_angle, 0))
        sides.append(start + sign * (rays.length * np.maximum(toward, 0) + halo))
    return np.array(sides)


def _sort_into_tiles(
    rays: Rays, boxes: Floats, side: int, halo: int, job: Job
) -> list[tuple[tuple[int, int], Integers]]:
    """The column and row of each tile that is reached, with the rays that reach it."""
    west, south, east, north = np.floor((boxes + side // 2) / side).astype(np.int32)
    width = east - west + 1
    counts = width * (north - south + 1)
    radius = math.sqrt(2) * (side / 2 + halo)
    corner, pitch = (int(west.min()), int(south.min())), int(east.max() - west.min()) + 1
    found, keys = [], []
    step = PAIRS // int(counts.max()) + 1
    for first in range(0, len(counts), step):
        job.check()
        ray, place = expand(counts[first : first + step])
        ray = ray + np.int64(first)
        row, column = np.divmod(place, width[ray])
        column, row = column + west[ray], row + south[ray]
        if counts[first : first + step].max() > 4:  # a long ray misses most tiles in its box
            near = rays.take(ray)
            dx, dy = column * side - near.x, row * side - near.y
            sine, cosine = np.sin(near.heading), np.cos(near.heading)
            beside = abs(dx * cosine - dy * sine) * np.cos(near.half_angle)
            beside -= (dx * sine + dy * cosine) * np.sin(near.half_angle)
            reached = (beside <= radius) & (np.hypot(dx, dy) <= near.length + radius)
            ray, column, row = ray[reached], column[reached], row[reached]
        found.append(ray.astype(np.int32))
        keys.append(pair_keys(row - corner[1], column - corner[0], pitch))
    ray, key = np.concatenate(found), np.concatenate(keys)
    if key.max() < len(key):
        occupied, tile = np.arange(key.max() + 1), key
    else:
        occupied, tile = np.unique(key, return_inverse=True)
    return [
        ((corner[0] + code % pitch, corner[1] + code // pitch), ray[pairs])
        for code, pairs in zip(occupied.tolist(), members(tile, len(occupied)))
        if len(pairs)
    ]


def _refuse_huge_map(
    model: Model, span: tuple[float, float], stretch: float, half_angle: Floats
) -> None:
    """Raise `LimitError`, with a cell size that would work, if the map needs too much."""
    if model.reach > MAX_RANGE:
        raise LimitError(
            f"Lines of sight may reach {MAX_RANGE:,.0f} m at most, MAX_DISTANCE and "
            f"{TAIL:g} times SIGMA_POSITION together. These reach {model.reach:,.0f} m."
        )
    if stretch > 2:
        raise LimitError(
            "One group covers more than half the globe without a gap. Choose a group field."
        )
    spread = float(half_angle.mean())

    def fits(trial: Model) -> bool:
        reach = trial.reach / trial.cell
        cells = len(half_angle) * (reach * TILE + spread * reach**2)
        box = math.prod(length / trial.cell + 2 * reach for length in span)
        return (
            min(cells, box) <= MAX_CELLS
            and cells / TILE**2 <= MAX_RAY_TILES
            and TAIL * trial.sigma_position / trial.cell <= MAX_HALO
        )

    workable = model
    while not fits(workable):
        workable = replace(workable, cell=round_up(workable.cell))
    if workable is not model:
        raise LimitError(
            f"A range of {model.max_distance:g} m, blurred by {model.sigma_position:g} m, needs "
            f"too many cells of {model.cell:g} m. A CELL_SIZE of {workable.cell:g} m would work."
        )
