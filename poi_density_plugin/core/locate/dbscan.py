"""DBSCAN on the cameras' positions (Ester et al. 1996), as tuned by Thomee et al."""

from __future__ import annotations

from functools import partial

from ..job import Job
from ..observations import Observations
from .clusters import Cloud, in_batches, largest_clusters
from .neighbours import core_points, grow
from .result import Location
from .settings import Settings, Wanted

#: The paper's Eps of 0.002° in metres, and its MinPts.
RADIUS, MINIMUM = 222.0, 3


def locate(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    radius, minimum = settings.cluster_radius or RADIUS, settings.cluster_minimum or MINIMUM
    return in_batches(partial(_cluster, radius, minimum, wanted.footprint), observations, job)


def _cluster(
    radius: float, minimum: int, footprint: bool, cloud: Cloud, job: Job
) -> list[Location]:
    core = core_points(cloud, radius, minimum, job.part(0, 0.5))
    label = grow(cloud, core, radius, job.part(0.5, 1))
    failure = f"no place has {minimum} observations within {radius:g} m"
    return largest_clusters(cloud, label, footprint, failure)
