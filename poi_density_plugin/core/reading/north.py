"""Turning azimuths from magnetic or grid north to true north."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..arrays import Booleans, Floats, Integers, Objects
from ..errors import InputError
from ..geodesy import wrap_degrees
from ..job import Job
from ..messages import count_of
from .columns import parse_each, tidy
from .dates import DAY
from .declination import declination
from .rejections import Rejections

NORTHS = ("true", "magnetic", "grid")
TRUE, MAGNETIC, GRID, UNREADABLE = range(4)
_SPELLINGS = {
    **dict.fromkeys(("t", "tn", "true", "geo", "geographic", "geodetic"), TRUE),
    **dict.fromkeys(("m", "mn", "mag", "magn", "magnetic"), MAGNETIC),
    **dict.fromkeys(("g", "gn", "grid"), GRID),
}
#: Smaller positive "Unix seconds" (before 1971) are day numbers, years or a stopwatch's seconds.
SMALLEST_TIMESTAMP = 365 * DAY
#: Degrees between grid and true north that are only rounding.
NO_CONVERGENCE = 1e-4


def parse_north(value: Any, default: int) -> int:
    """Which north a cell names, or `default` where it is blank."""
    text = tidy(value)
    word = text.removesuffix("north").removesuffix("direction").strip(" °._-")
    return _SPELLINGS.get(word, UNREADABLE) if text else default


def read_norths(column: Objects | None, default: str, rows: int) -> Integers:
    """Each row's reference: its own where it has one, else the layer's."""
    if column is None:
        return np.full(rows, NORTHS.index(default), np.int8)
    return parse_each(column, lambda cell: parse_north(cell, NORTHS.index(default)), np.int8)


def magnetic_correction(
    magnetic: Booleans,
    longitude: Floats,
    latitude: Floats,
    time: Floats | None,
    rejections: Rejections,
    job: Job,
) -> Floats:
    """The declination in degrees of each `magnetic` row. Those without a date are rejected."""
    if time is None or np.isnan(time[magnetic]).all():
        raise InputError(
            f"Magnetic north moves, and no date is known for "
            f"{count_of(np.count_nonzero(magnetic), 'magnetic bearing')}. Choose a time field "
            "that holds their dates, or give a fixed declination."
        )
    dated = time[magnetic & ~np.isnan(time)]
    if dated.min() >= 0 and dated.max() < SMALLEST_TIMESTAMP:
        raise InputError(
            f"The times of the magnetic bearings, such as {dated[0]:g}, are not calendar dates or "
            "Unix seconds. Choose a time field that holds dates, or give a fixed declination."
        )
    rejections.add(magnetic & np.isnan(time), "magnetic bearing without a date or a declination")
    angles = declination(longitude[magnetic], latitude[magnetic], time[magnetic], job)
    job.log(
        f"Corrected {count_of(len(dated), 'magnetic bearing')} to true north with IGRF-14: "
        f"declination {np.nanmin(angles):+.2f}° to {np.nanmax(angles):+.2f}°."
    )
    return angles


def report_grid(angles: Floats, job: Job) -> None:
    """Say by how many degrees the grid bearings were turned."""
    angles = wrap_degrees(angles)
    if (np.abs(angles) > NO_CONVERGENCE).any():
        job.log(
            f"Corrected {count_of(len(angles), 'grid bearing')} to true north by "
            f"{angles.min():+.2f}° to {angles.max():+.2f}°."
        )
    else:
        job.warn(
            "Grid north is true north in this layer's CRS, so no bearing was corrected. If they "
            "follow another grid, such as a map's UTM zone, reproject the layer to that CRS first."
        )
