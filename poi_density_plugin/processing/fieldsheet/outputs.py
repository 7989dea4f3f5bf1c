"""Prepared bearings as layers."""

from __future__ import annotations

import numpy as np
import shapely

from ...core.arrays import Integers, Objects
from ...core.fieldsheet.prepare import Prepared
from ...core.job import Job
from ...core.results.table import moments
from ..framework.call import Call
from ..outputs.sinks import copy_rows
from ..styles.bearings import bearings_style
from .reading import SheetInput


def write_bearings(call: Call, read: SheetInput, prepared: Prepared, job: Job) -> None:
    """Write OUTPUT and REJECTED, each with the fields of the sheet."""
    kept, rejected = prepared.reading.observations.row, prepared.reading.rejected_rows
    columns = {
        "azimuth": prepared.reading.observations.azimuth,
        "group": prepared.fix[kept],
        "individual": prepared.individual[kept],
        "user": prepared.user[kept],
        "time": moments(prepared.time[kept]),
        "azimuth_raw": prepared.typed[kept],
        "north_ref_raw": prepared.north[kept],
    }
    reasons = {"bearing_field": prepared.field[rejected], "reason": prepared.reading.reasons}
    for name, chosen, added, style, part in (
        ("OUTPUT", kept, columns, bearings_style, job.part(0, 0.9)),
        ("REJECTED", rejected, reasons, None, job.part(0.9, 1)),
    ):
        rows, points = prepared.row[chosen], _points(prepared, chosen)
        copy_rows(
            call, name, read.rows, rows, added, points, "Point", crs=read.crs, style=style, job=part
        )


def _points(prepared: Prepared, chosen: Integers) -> Objects:
    longitude, latitude = prepared.longitude[chosen], prepared.latitude[chosen]
    is_placed = (np.abs(longitude) <= 360) & (np.abs(latitude) <= 90)
    is_placed &= (longitude != 0) | (latitude != 0)
    points = np.full(len(chosen), None)
    points[is_placed] = shapely.points(longitude[is_placed], latitude[is_placed])
    return points
