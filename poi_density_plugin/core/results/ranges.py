"""Each individual's home range and core area, as a table."""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Objects, members
from ..errors import InputError
from ..geodesy import area
from ..job import Job
from ..locate.home_range import FEWEST_FIXES, LEVELS, home_range
from ..locate.result import Located
from ..reading.columns import read_names
from .table import OutputTable, is_constant, sample_rows, shapes, texts


def range_table(
    located: Located, individual: Objects | None, bandwidth: float | None, job: Job
) -> OutputTable:
    """Ranges from the `located` fixes. `individual` is a column of the table that was read."""
    if bandwidth is not None and not 0 < bandwidth < math.inf:
        raise InputError(f"BANDWIDTH must be more than 0, not {bandwidth:g}.")
    seen, places = located.observations, located.locations
    owner, names = read_names(
        np.full(seen.row.max() + 1, None) if individual is None else individual
    )
    if not is_constant(owner[seen.row], seen.group):
        raise InputError("A group holds several individuals, so it is no fix. Group by fix.")
    good = np.flatnonzero([place.status == "located" for place in places])
    fixes = [good[own] for own in members(owner[sample_rows(seen)[good]], len(names))]
    used = np.unique(owner[seen.row]).tolist()
    if few := [names[i] or "(no name)" for i in used if len(fixes[i]) < FEWEST_FIXES]:
        job.warn(
            f"A range needs {FEWEST_FIXES} located fixes. Individuals with fewer: {len(few):,}, "
            f"such as {few[0]}."
        )
    ranged = [i for i in used if len(fixes[i]) >= FEWEST_FIXES]
    found = [home_range([places[g] for g in fixes[i]], bandwidth) for i in job.steps(ranged)]
    outlines = shapes(outline for each in found for outline in each.outlines)
    columns = {
        "individual": texts(names[i] for i in ranged).repeat(len(LEVELS)),
        "percent": np.tile(LEVELS, len(ranged)),
        "area_m2": np.array([area(outline) for outline in outlines], float),
        "n_fixes": np.array([len(fixes[i]) for i in ranged], int).repeat(len(LEVELS)),
        "bandwidth": np.array([each.bandwidth for each in found], float).repeat(len(LEVELS)),
    }
    return OutputTable(columns, outlines, "MultiPolygon")
