"""P-DBSCAN (Kisilevich et al. 2010): DBSCAN that counts photographers and stops where they thin."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from ...arrays import Booleans, Floats, pair_keys
from ...job import Job
from ..clusters import ROUNDING, Cloud, highest
from .dbscan import Dbscan
from .neighbours import DENSITY_CELL, connect, distances, merge

#: Decision: Addt. A cluster grows through photos whose density is within this share of its peak.
DENSITY_DROP = 0.1
#: Numerical: entries of the table of who is near which cell, held at a time.
ENTRIES = 4_000_000


def _cores(cloud: Cloud, radius: float, minimum: float, job: Job) -> Booleans:
    density = _people_within(cloud, radius, job.part(0, 0.8)) * (1 + ROUNDING)
    core = density >= minimum
    if core.any():
        peak = highest(density[core], connect(cloud.take(core), radius, job.part(0.8, 1)))
        core[core] = density[core] >= (1 - DENSITY_DROP - ROUNDING) * peak
    return core


def _people_within(cloud: Cloud, radius: float, job: Job) -> Floats:
    """Distinct photographers around each photo. Each counts for their photos' weight, up to 1."""
    cells, cell = merge(cloud, radius * DENSITY_CELL)
    person = np.unique(pair_keys(cloud.user, cloud.group, cloud.groups), return_inverse=True)[1]
    person_weight = np.minimum(np.bincount(person, cloud.weight), 1)
    visits = sparse.csr_matrix((np.ones(len(cloud), bool), (cell, person)))
    people = []
    for pairs in distances(cells, cells, radius, job):
        near = sparse.csr_matrix((np.ones(pairs.nnz, bool), (pairs.row, pairs.col)), pairs.shape)
        entries = np.cumsum(near @ np.diff(visits.indptr))
        starts = np.flatnonzero(np.diff(entries // ENTRIES, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], None]):
            job.check()
            people.append(near[start:end] @ visits @ person_weight)
    return np.concatenate(people)[cell]


#: The radius is Thomee et al.'s Eps of 0.005°.
P_DBSCAN = Dbscan(_cores, radius=555.0, minimum=3, counted="photographers")
locate = P_DBSCAN.locate
