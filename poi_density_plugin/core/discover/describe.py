"""Describing found subjects with `locate`, so that place, region and footprint follow one rule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Integers, expand
from ..bearings.ellipses import ELLIPSE_SCALE
from ..geodesy import Frame, unit_vectors
from ..job import Job
from ..locate.result import Location
from ..locate.run import locate
from ..locate.settings import Settings, Wanted
from ..observations import Observations
from ..stats import row_hash
from ..symmetric import Symmetric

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


def originals(locations: Sequence[Location], kind: str | None) -> Integers:
    """Each location's own index, or that of an earlier one which is the same subject.

    A near and a far crowd may each have made a subject, and then be found to look at one place: two
    that are each other's nearest, and lie in each other's 95% ellipse. An instrument's ellipses are
    mostly error that its sources share, which says nothing of the gap between them.
    """
    own = np.arange(len(locations))
    if len(own) < 2 or kind == "instrument":
        return own
    longitude, latitude = np.array([(each.longitude, each.latitude) for each in locations]).T
    vectors = unit_vectors(longitude, latitude)
    first, second = cKDTree(vectors).query(vectors, 2)[1].T
    other = np.where(first == own, second, first)
    east, north = Frame(longitude, latitude).project(longitude[other], latitude[other])
    precision = Symmetric.of(*np.array([each.covariance for each in locations]).T).inverse()
    holds = precision.norm(east + 1j * north) < ELLIPSE_SCALE**2
    return np.where(holds & holds[other] & (other[other] == own), np.minimum(own, other), own)
