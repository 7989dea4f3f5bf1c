"""The evidence: each observation's line of sight, and how it relates to its group's estimate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Floats, Objects, expand
from ..geodesy import GEOD, wrap_degrees
from ..job import DEFAULT_JOB, Job
from .result import Located

#: Metres drawn when no observation in the layer has an estimate to reach.
FALLBACK_LENGTH = 500.0
#: Metres between vertices, so that a geodesic keeps its curve in any CRS.
VERTEX_SPACING = 10_000.0
#: Lines drawn between looks at the cancel button.
CHUNK = 100_000


@dataclass(frozen=True)
class Sightlines:
    """One entry for each of `Located.observations`; NaN where the value does not exist."""

    #: Geodesics along the bearing, as long as the range. None where there is no bearing.
    lines: Objects
    #: Metres from the camera to the estimate.
    range: Floats
    #: The bearing less the direction of the estimate, from -180° to 180°.
    residual: Floats
    probability: Floats


def sightlines(located: Located, job: Job = DEFAULT_JOB) -> Sightlines:
    seen = located.observations
    target = np.array([(place.longitude, place.latitude) for place in located.locations])
    toward, _, distance = GEOD.inv(seen.longitude, seen.latitude, *target[seen.group].T)
    probability = np.full(len(seen), np.nan)
    for rows, location in zip(seen.group_rows(), located.locations):
        if location.probability is not None:
            probability[rows] = location.probability

    reaches = distance > 0
    usual = np.median(distance[reaches]) if reaches.any() else FALLBACK_LENGTH
    drawn = np.flatnonzero(~np.isnan(seen.azimuth))
    length, lines = np.where(reaches, distance, usual), np.full(len(seen), None, object)
    for first in job.steps(range(0, len(drawn), CHUNK)):
        rows = drawn[first : first + CHUNK]
        lines[rows] = _geodesics(
            seen.longitude[rows], seen.latitude[rows], seen.azimuth[rows], length[rows]
        )
    return Sightlines(lines, distance, wrap_degrees(seen.azimuth - toward), probability)


def _geodesics(longitude: Floats, latitude: Floats, azimuth: Floats, length: Floats) -> Objects:
    segments = np.ceil(length / VERTEX_SPACING).astype(int)
    line, vertex = expand(segments + 1)
    x, y, far = longitude[line], latitude[line], vertex > 0
    line = line[far]
    east, y[far], _ = GEOD.fwd(
        x[far], y[far], azimuth[line], (length / segments)[line] * vertex[far]
    )
    x[far] += wrap_degrees(east - x[far])
    return shapely.linestrings(x, y, indices=np.cumsum(~far) - 1)
