"""The mean of the places where the photos were taken (Thomee et al., section 5.2.1)."""

from __future__ import annotations

from ...geodesy import mean_positions
from ...job import Job
from ...observations import Observations
from ..result import Location
from ..settings import Settings, Wanted


def locate(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    longitude, latitude = mean_positions(
        observations.longitude, observations.latitude, observations.group, observations.weight
    )
    return [Location("located", *mean) for mean in zip(longitude.tolist(), latitude.tolist())]
