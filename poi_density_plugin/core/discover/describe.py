"""Describing found subjects with `locate`, so that place, region and footprint follow one rule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Integers, expand
from ..job import Job
from ..locate.result import Location
from ..locate.run import locate
from ..locate.settings import Settings, Wanted
from ..observations import Observations
from ..stats import row_hash

#: Numerical: the subjects share this many observations, and each may have at least the second.
DESCRIBED, EACH = 10_000, 250


def describe(
    observations: Observations, group: Integers, settings: Settings, wanted: Wanted, job: Job
) -> Sequence[Location]:
    """One location for each code of `group` from 0 up, from a fair sample of its rows."""
    rows, count = np.flatnonzero(group >= 0), int(group.max()) + 1
    if not count:
        return []
    sizes, most = np.bincount(group[rows]), max(DESCRIBED // count, EACH)
    lot = row_hash(
        observations.longitude[rows], observations.latitude[rows], observations.azimuth[rows]
    )
    # Most rows of a large group can be ruled out without sorting them.
    is_near = lot / 2.0**64 < (2 * most / sizes)[group[rows]]
    rows, lot = rows[is_near], lot[is_near]
    rows = rows[np.lexsort((lot, group[rows]))][expand(np.bincount(group[rows]))[1] < most]
    sample = replace(
        replace(observations, tags=None).take(rows),
        group=group[rows],
        group_names=tuple(map(str, range(count))),
    )
    wanted = replace(wanted, probability=False)
    return locate(sample, settings=settings, wanted=wanted, job=job).locations
