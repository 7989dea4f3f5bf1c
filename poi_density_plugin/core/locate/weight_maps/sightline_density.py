"""The method of Thomee, Arapakis and Shamma (2016), section 4."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from ...job import Job
from ...observations import Observations
from ...surface.brushes import TAIL, Fan, Line
from ...surface.tiles import Model
from ..groups import each_group
from ..result import Location
from ..settings import Settings, Wanted
from .peak import locate_at_peak

#: The values that section 5.1 chose, with its 5e-5° cells taken as 5.5 m.
PAPER = Settings(
    sigma_azimuth=0.0, sigma_position=55.0, max_distance=500.0, cell_size=5.5, threshold=0.8
)


def model_for(settings: Settings) -> tuple[Model, float]:
    """The map's model, and the half angle in radians of each line of sight."""
    chosen = settings.over(PAPER).given()
    sigma = math.radians(chosen["sigma_azimuth"])
    brush = Fan(sigma) if sigma else Line()
    model = Model(brush, chosen["cell_size"], chosen["max_distance"], chosen["sigma_position"])
    return model, min(TAIL * sigma, math.pi)


def locate(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    return each_group(partial(_locate_group, settings, wanted), observations, job)


def _locate_group(settings: Settings, wanted: Wanted, group: Observations, job: Job) -> Location:
    model, half_angle = model_for(settings)
    threshold = settings.over(PAPER).given()["threshold"]
    return locate_at_peak(group, np.full(len(group), half_angle), model, threshold, wanted, job)
