"""Resampling patches, each in its own frame, into one raster in a host's CRS."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..antimeridian import Projection
from ..arrays import Floats, Integers
from ..job import Job
from .patch import Patch
from .raster import Raster
from .raster_crs import Grids

#: The most cells in a raster's extent, and along its side. Full, it takes 512 MB of memory.
MAX_CELLS = 2**27
MAX_SIDE = 2**16
#: Coarse patches may be enlarged to this many cells in all, or to a few times their own.
ENLARGED_CELLS = 2e7
ENLARGEMENT = 4
#: A sum is smooth, so it loses nothing on cells that are this many times coarser.
SMOOTH = 8
#: In cells: how far a piece's flat placement may be from the projection's.
TOLERANCE = 0.2
#: Values are rounded to this many steps, which halves the file and empties the far tails.
STEPS = 2**16
#: Cells that are interpolated at a time, to stay in the processor's cache.
STRIP = 30_000
#: On patches of fewer cells than this, threads only queue for the interpreter lock.
THREADED = 50_000
#: Where on a piece the projection is sampled, from -1 to 1 along each side.
PROBES = np.mgrid[-1:1:3j, -1:1:3j].reshape(2, -1)


class Piece(NamedTuple):
    """Part of a patch, small enough for the projection to be taken as affine across it."""

    #: The first and last row and column of the patch that it covers.
    first: np.ndarray
    last: np.ndarray
    #: The raster's fractional row and column are `matrix` @ (index - `first`) + `offset`.
    matrix: Floats
    offset: Floats


def mosaic(
    parts: Sequence[Sequence[Patch]],
    project: Projection,
    job: Job,
    summed: bool = False,
    is_overview: bool = False,
) -> Raster:
    """The greatest value of any patch in each cell, at the patches' usual cell size if it fits.

    If `summed`, each of `parts` gets the same mass instead, and their sum is scaled to a peak of 1.
    An overview is expected to be coarse, and draws no warning.
    """
    patches = [patch for part in parts for patch in part]
    grids = Grids([patch.grid for patch in patches])
    sides = grids.cell_sides(project)
    tolerated = math.inf if is_overview else SMOOTH if summed else 1
    raster = _blank_raster(patches, grids, np.sqrt(sides.prod(axis=1)), project, job, tolerated)
    filled = np.flatnonzero([patch.source is not None for patch in patches])
    pieces = _cut_pieces(grids, filled, np.maximum(sides[:, 1] / raster.cell, 1), project, raster)
    order = sorted(pieces)
    work = [(patches[index], pieces[index]) for index in order]
    enlarged = (grids.columns * grids.rows)[:, 0] * np.maximum(sides[:, 1] / raster.cell, 1) ** 2
    is_small = enlarged[filled].sum() < THREADED * len(filled)
    done = zip(order, map(_resample, job.steps(work)) if is_small else job.map(_resample, work))
    owner = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    for _, own in groupby(done, lambda each: owner[each[0]]):
        windows = (window for _, each in own for window in each)
        if summed:
            _add_unit_mass(raster, list(windows))
        else:
            for window in windows:
                raster.raise_to(*window)
    if summed:
        peak = max((block.max() for block in raster.blocks.values()), default=1)
        for block in raster.blocks.values():
            block /= peak
    return raster


def _add_unit_mass(raster: Raster, windows: list[tuple[int, int, Floats]]) -> None:
    if len(windows) > 1:  # they may overlap
        merged = replace(raster, blocks={})
        for window in windows:
            merged.raise_to(*window)
        windows = list(merged.windows())
    mass = float(sum(values.sum(dtype=float) for _, _, values in windows))
    for top, left, values in windows if mass else ():
        raster.raise_to(top, left, values / mass, np.add)


def _blank_raster(
    patches: Sequence[Patch],
    grids: Grids,
    sides: Floats,
    project: Projection,
    job: Job,
    tolerated: float,
) -> Raster:
    x, y = project(*grids.spans())
    west, north, width, height = map(float, (x.min(), y.max(), np.ptp(x), np.ptp(y)))
    usual = np.argsort(sides)[(len(sides) - 1) // 2]
    cells = (grids.columns * grids.rows)[:, 0] * [patch.source is not None for patch in patches]
    budget = max(ENLARGED_CELLS, ENLARGEMENT * cells.sum())
    cell = max(
        sides[usual],
        math.sqrt(width * height / MAX_CELLS),
        max(width, height) / MAX_SIDE,
        math.sqrt((cells * sides**2).sum() / budget),
    )
    if cell > sides[usual] * tolerated:
        asked = grids.cell[usual, 0]
        job.warn(
            f"The sites do not fit one raster with {asked:.3g} m cells, so it is coarsened to "
            f"cells of about {asked * cell / sides[usual]:,.1f} m, keeping the maxima. Estimates "
            "and footprints keep their full resolution. For full-resolution rasters, run on one "
            "site at a time or, in locate, set DENSITY_FOLDER."
        )
    return Raster(west, north, cell, math.ceil(width / cell), math.ceil(height / cell))


def _cut_pieces(
    grids: Grids, patch: np.ndarray, sides: Floats, project: Projection, raster: Raster
) -> dict[int, list[Piece]]:
    """Quarter each patch until every piece is flat. `sides` is its cell in the raster's cells."""
    pieces: dict[int, list[Piece]] = {}
    first = np.zeros((len(patch), 2), int)
    last = np.hstack([grids.rows, grids.columns]).astype(int)[patch] - 1
    while len(patch):
        middle, half = (first + last) / 2, np.maximum((last - first) / 2, 0.5)
        probes = middle[:, :, None] + half[:, :, None] * PROBES
        longitude, latitude = grids.position(probes[:, 1], probes[:, 0], patch)
        x, y = project(longitude.ravel(), latitude.ravel())
        target = np.stack([raster.north - y, x - raster.west]) / raster.cell - 0.5
        target = np.nan_to_num(target, posinf=np.nan, neginf=np.nan, nan=np.nan)
        target = target.reshape(2, len(patch), -1).swapaxes(0, 1)
        centre, slopes = target.mean(axis=2), target @ PROBES.T / (PROBES[0] @ PROBES[0])
        error = abs(centre[:, :, None] + slopes @ PROBES - target).max(axis=(1, 2))
        is_flat = error <= TOLERANCE * sides[patch]
        for i in np.flatnonzero(is_flat):
            matrix = slopes[i] / half[i]
            offset = centre[i] + matrix @ (first[i] - middle[i])
            pieces.setdefault(patch[i], []).append(Piece(first[i], last[i], matrix, offset))
        bent = ~is_flat & ((last - first).max(axis=1) > 3)
        # What is still bent at a few cells across lies on the CRS's seam. It shrinks to a dot at
        # its middle probe, which keeps its maximum.
        dot = np.clip(target[:, :, 4], 0, [raster.rows - 1, raster.columns - 1])
        for i in np.flatnonzero(~is_flat & ~bent & np.isfinite(dot).all(axis=1)):
            piece = Piece(first[i], last[i], np.eye(2) / 1000, dot[i])
            pieces.setdefault(patch[i], []).append(piece)
        patch, first, last = np.tile(patch[bent], 4), first[bent], last[bent]
        split = (first + last) // 2
        quarters = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], bool)[:, None]
        first = np.where(quarters, split, first).reshape(-1, 2)
        last = np.where(quarters, last, np.minimum(split + 1, last)).reshape(-1, 2)
    return pieces


def _resample(work: tuple[Patch, list[Piece]]) -> list[tuple[int, int, Floats]]:
    """The top row, left column and values of each piece in the raster's cells."""
    patch, pieces = work
    whole = patch.values().astype(np.float32, copy=False)
    windows = []
    for first, last, matrix, offset in pieces:
        values = whole[first[0] : last[0] + 1, first[1] : last[1] + 1]
        if not values.any():
            continue
        corners = (
            matrix @ ((last - first)[:, None] * [[0, 0, 1, 1], [0, 1, 0, 1]]) + offset[:, None]
        )
        corner = np.floor(corners.min(axis=1)).astype(int)
        shape = np.ceil(corners.max(axis=1)).astype(int) - corner + 1
        offset = offset - corner
        inverse = np.linalg.inv(matrix)
        window = _interpolated(values, inverse, -inverse @ offset, shape)
        _keep_maxima(window, values, matrix, offset)
        windows.append(
            (corner[0], corner[1], np.rint(window.clip(0, 1) * STEPS) / np.float32(STEPS))
        )
    return windows


def _interpolated(values: Floats, matrix: Floats, offset: Floats, shape: Integers) -> Floats:
    """Bilinear `scipy.ndimage.affine_transform`, which takes longer to load than this to run."""
    window, (rows, columns) = np.empty(shape, np.float32), values.shape
    padded = np.zeros((rows + 1, columns + 1), np.float32)
    padded[:-1, :-1] = values
    flat, step = padded.ravel(), max(STRIP // shape[1], 1)
    along = (matrix[:, 1:] * np.arange(shape[1])).astype("f4")[:, None]
    for top in range(0, shape[0], step):
        down = matrix[:, :1] * np.arange(top, min(top + step, shape[0])) + offset[:, None]
        row, column = at = down.astype("f4")[..., None] + along
        is_inside = (row >= 0) & (row <= rows - 1) & (column >= 0) & (column <= columns - 1)
        at *= is_inside
        whole = np.floor(at)
        at -= whole
        index = whole[0].astype(np.intp) * (columns + 1) + whole[1].astype(np.intp)
        a, b, c, d = (flat[shift:].take(index) for shift in (0, 1, columns + 1, columns + 2))
        a += column * (b - a)
        c += column * (d - c)
        window[top : top + step] = (a + row * (c - a)) * is_inside
    return window


def _keep_maxima(window: Floats, values: Floats, matrix: Floats, offset: Floats) -> None:
    """Put back the peak, which interpolation blunts, and all maxima if the cells are coarser."""

    def place(row: np.ndarray, column: np.ndarray, heights: Floats) -> None:
        cells = np.rint(matrix @ np.array([row.ravel(), column.ravel()]) + offset[:, None])
        flat = np.ravel_multi_index(tuple(cells.astype(int)), window.shape, "clip")
        np.maximum.at(window.reshape(-1), flat, heights.ravel())

    steps = np.hypot(*matrix)
    is_coarser = steps.min() < 0.9
    top = np.array(np.unravel_index(values.argmax(), values.shape))
    if is_coarser or values.max() > 1 - 1 / STEPS:
        place(top[:1], top[1:], values.max(keepdims=True))
    if is_coarser:
        # Pool first, in blocks of at most half a raster cell, so that few values need placing.
        rows, columns = (
            np.arange(0, size, max(1, int(0.5 / step))) for size, step in zip(values.shape, steps)
        )
        pooled = np.maximum.reduceat(np.maximum.reduceat(values, rows, 0), columns, 1)
        centres = [
            (starts + np.append(starts[1:], size) - 1) / 2
            for starts, size in zip((rows, columns), values.shape)
        ]
        row, column = np.meshgrid(*centres, indexing="ij")
        place(row, column, pooled)
