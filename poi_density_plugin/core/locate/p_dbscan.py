"""P-DBSCAN (Kisilevich et al. 2010): DBSCAN that counts photographers and stops where they thin."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy import sparse

from ..arrays import Floats
from ..job import Job
from ..observations import Observations
from .clusters import ROUNDING, Cloud, highest, in_batches, largest_clusters
from .neighbours import DENSITY_CELL, connect, distances, grow, merge
from .result import Location
from .settings import Settings, Wanted

#: Thomee et al.'s Eps of 0.005° in metres, and their MinOwners.
RADIUS, MINIMUM = 555.0, 3
#: Addt: a cluster grows through photos whose density is within this share of its peak.
DENSITY_DROP = 0.1
#: Entries of the table of who is near which cell, held at a time.
ENTRIES = 4_000_000


def locate(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    radius, minimum = settings.cluster_radius or RADIUS, settings.cluster_minimum or MINIMUM
    return in_batches(partial(_cluster, radius, minimum, wanted.footprint), observations, job)


def _cluster(
    radius: float, minimum: int, footprint: bool, cloud: Cloud, job: Job
) -> list[Location]:
    density = _people_within(cloud, radius, job.part(0, 0.6)) * (1 + ROUNDING)
    core = density >= minimum
    if core.any():
        peak = highest(density[core], connect(cloud.take(core), radius, job.part(0.6, 0.8)))
        core[core] = density[core] >= (1 - DENSITY_DROP - ROUNDING) * peak
    label = grow(cloud, core, radius, job.part(0.8, 1))
    failure = f"no place has {minimum} photographers within {radius:g} m"
    return largest_clusters(cloud, label, footprint, failure)


def _people_within(cloud: Cloud, radius: float, job: Job) -> Floats:
    """Distinct photographers around each photo. Each counts for their photos' weight, up to 1."""
    cells, cell = merge(cloud, radius * DENSITY_CELL)
    person = np.unique(
        cloud.user.astype(np.int64) * cloud.groups + cloud.group, return_inverse=True
    )[1]
    worth = np.minimum(np.bincount(person, cloud.weight), 1)
    visits = sparse.csr_matrix((np.ones(len(cloud), bool), (cell, person)))
    people = []
    for pairs in distances(cells, cells, radius, job):
        near = sparse.csr_matrix((np.ones(pairs.nnz, bool), (pairs.row, pairs.col)), pairs.shape)
        entries = np.cumsum(near @ np.diff(visits.indptr))
        starts = np.flatnonzero(np.diff(entries // ENTRIES, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], None]):
            job.check()
            people.append(near[start:end] @ visits @ worth)
    return np.concatenate(people)[cell]
