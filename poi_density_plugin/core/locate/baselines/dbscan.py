"""DBSCAN on the cameras' positions (Ester et al. 1996), as tuned by Thomee et al."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Callable

from ...arrays import Booleans
from ...job import Job
from ...observations import Observations
from ..clusters import Cloud, in_batches, largest_clusters
from ..result import Location
from ..settings import Settings, Wanted
from .neighbours import core_points, grow


@dataclass(frozen=True)
class Dbscan:
    """DBSCAN with a rule for its core points, and the settings that it has by default."""

    cores: Callable[[Cloud, float, float, Job], Booleans]
    #: Eps in metres, and how many of what is `counted` a core point has within it.
    radius: float
    minimum: int
    counted: str

    def locate(
        self, observations: Observations, settings: Settings, wanted: Wanted, job: Job
    ) -> list[Location]:
        chosen = replace(
            self,
            radius=settings.cluster_radius or self.radius,
            minimum=settings.cluster_minimum or self.minimum,
        )
        return in_batches(partial(chosen.cluster, wanted.footprint), observations, job)

    def cluster(self, footprint: bool, cloud: Cloud, job: Job) -> list[Location]:
        core = self.cores(cloud, self.radius, self.minimum, job.part(0, 0.7))
        label = grow(cloud, core, self.radius, job.part(0.7, 1))
        failure = f"no place has {self.minimum:g} {self.counted} within {self.radius:g} m"
        return largest_clusters(cloud, label, footprint, failure)


#: The radius is the paper's Eps of 0.002°.
DBSCAN = Dbscan(core_points, radius=222.0, minimum=3, counted="observations")
locate = DBSCAN.locate
