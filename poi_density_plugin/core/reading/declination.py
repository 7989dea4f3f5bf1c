"""Magnetic declination from the International Geomagnetic Reference Field, IGRF-14."""

from __future__ import annotations

from datetime import datetime
from functools import cache

import numpy as np
from scipy import ndimage

from ..arrays import Floats
from ..job import DEFAULT_JOB, Job
from ..packages import require
from .dates import unix_seconds
from .rejections import count_of

#: The model's epochs. Its field changes linearly from each to the next.
YEARS = range(1900, 2031, 5)
EPOCHS = np.array([unix_seconds(datetime(year, 1, 1)) for year in YEARS])
#: Degrees between the nodes at which the model is evaluated. Its shortest wave is 27° long, so a
#: cubic spline through them is within 0.02° of it except next to the magnetic poles.
SPACING = 5.0
#: The last trend is carried on for this many seconds (ten years) past the model's end.
EXTRAPOLATION = 10 * 365.25 * 86400
#: Rows between looks at the cancel button.
BATCH = 200_000


@cache
def _splines() -> Floats:
    """The horizontal field at sea level, shape (epoch, east and north, latitude, longitude).

    Latitude runs on over the pole and down the far side, where east and north are reversed, which
    makes both axes periodic and leaves no edge.
    """
    igrf = require("ppigrf", "Correcting magnetic bearings").igrf
    longitude, latitude = np.arange(0, 360, SPACING), np.arange(SPACING / 2 - 90, 90, SPACING)
    dates = [datetime(year, 1, 1) for year in YEARS]
    near = np.stack(igrf(longitude, latitude[:, None], 0.0, dates)[:2], axis=1)
    far = -np.roll(near[:, :, ::-1], len(longitude) // 2, axis=3)
    field = np.concatenate([near, far], axis=2)
    for axis in (2, 3):
        field = ndimage.spline_filter1d(field, axis=axis, mode="grid-wrap")
    return field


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
        nodes = np.array([latitude[rows] + 90 - SPACING / 2, longitude[rows] % 360]) / SPACING
        for index in np.flatnonzero(np.bincount(epoch)).tolist():
            here = epoch == index
            before, after = (_field(at, nodes[:, here]) for at in (index, index + 1))
            east, north = before + share[here] * (after - before)
            result[rows[here]] = np.degrees(np.arctan2(east, north))
    return result


def _field(epoch: int, nodes: Floats) -> Floats:
    return np.array(
        [
            ndimage.map_coordinates(component, nodes, mode="grid-wrap", prefilter=False)
            for component in _splines()[epoch]
        ]
    )
