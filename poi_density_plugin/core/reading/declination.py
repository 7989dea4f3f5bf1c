"""Magnetic declination from the International Geomagnetic Reference Field, IGRF-14."""

from __future__ import annotations

from datetime import datetime
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ..arrays import Floats, Objects
from ..job import DEFAULT_JOB, Job
from ..messages import count_of
from ..packages import require
from .dates import DAY, unix_seconds

#: The model's epochs. Its field changes linearly from each to the next.
YEARS = range(1900, 2031, 5)
EPOCHS = np.array([unix_seconds(datetime(year, 1, 1)) for year in YEARS])
#: The model is evaluated at nodes this many degrees apart. Its shortest wave is 27° long, so they
#: determine it, and Fourier interpolation fills in a grid with `STEP` degrees between nodes.
SPACING = 10.0
#: Linear interpolation on that grid is within 0.02° of the model except at the magnetic poles.
STEP = 0.5
FIRST_LATITUDE = SPACING / 2 - 90
NODES = round(360 / STEP)
#: The last trend is carried on for this many seconds (ten years) past the model's end.
EXTRAPOLATION = 10 * 365.25 * DAY
#: Rows between looks at the cancel button.
BATCH = 200_000


@cache
def _spectra() -> Objects:
    """Each epoch's 2-D Fourier transform of the field at sea level, as north + i east.

    Latitude runs on over the pole and down the far side, where east and north are reversed, which
    makes both axes periodic and leaves no edge.
    """
    igrf = require("ppigrf", "Correcting magnetic bearings").igrf
    longitude, latitude = np.arange(0, 360, SPACING), np.arange(FIRST_LATITUDE, 90, SPACING)
    east, north, _ = igrf(longitude, latitude[:, None], 0.0, [datetime(y, 1, 1) for y in YEARS])
    near = north + 1j * east
    far = -np.roll(near[:, ::-1], len(longitude) // 2, axis=2)
    return np.fft.fft2(np.concatenate([near, far], axis=1), norm="forward")


@lru_cache(maxsize=8)  # 4 MB each
def _grid(epoch: int) -> Objects:
    """The field at every `STEP`, with latitude as the first axis."""
    spectrum = _spectra()[epoch]
    waves = np.fft.fftfreq(len(spectrum), 1 / len(spectrum))
    basis = np.exp(2j * np.pi * np.outer(np.arange(NODES) / NODES, waves))
    return (basis @ spectrum @ basis.T).astype(np.complex64)


def declination(
    longitude: Floats, latitude: Floats, time: Floats, job: Job = DEFAULT_JOB
) -> Floats:
    """Degrees from true north east to magnetic north: true azimuth = magnetic + declination.

    Positions are in degrees and `time` in Unix seconds; a row with NaN gives NaN. Dates outside
    1900 to 2030 get a warning and the nearest value that the model supports.
    """
    result = np.full(len(time), np.nan)
    known = np.flatnonzero(np.isfinite(longitude) & np.isfinite(latitude) & np.isfinite(time))
    outside = np.count_nonzero((time[known] < EPOCHS[0]) | (time[known] > EPOCHS[-1]))
    if outside:
        job.warn(
            f"IGRF-14 covers {YEARS[0]} to {YEARS[-1]}, so the declination is approximate for "
            f"{count_of(outside, 'bearing')} dated outside those years. Check the dates."
        )
    for first in job.steps(range(0, len(known), BATCH)):
        rows = known[first : first + BATCH]
        when = np.clip(time[rows], EPOCHS[0], EPOCHS[-1] + EXTRAPOLATION)
        epoch = np.minimum(np.searchsorted(EPOCHS, when, "right"), len(EPOCHS) - 1) - 1
        share = (when - EPOCHS[epoch]) / np.diff(EPOCHS)[epoch]
        nodes = np.array([latitude[rows] - FIRST_LATITUDE, longitude[rows]]) / STEP
        for index in np.flatnonzero(np.bincount(epoch)).tolist():
            here = epoch == index
            before, after = _interpolate([_grid(index), _grid(index + 1)], nodes[:, here])
            result[rows[here]] = np.angle(before + share[here] * (after - before), deg=True)
    return result


def _interpolate(grids: list[Objects], nodes: Floats) -> list[Any]:
    """Bilinear values of periodic grids at fractional rows and columns."""
    low = np.floor(nodes).astype(np.intp)
    up, right = (nodes - low).astype(np.float32)
    (south, west), (north, east) = low % NODES, (low + 1) % NODES
    corners = [
        (row * NODES + column, row_share * column_share)
        for row, row_share in ((south, 1 - up), (north, up))
        for column, column_share in ((west, 1 - right), (east, right))
    ]
    return [sum(grid.take(cell) * share for cell, share in corners) for grid in grids]
