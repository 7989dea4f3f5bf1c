"""Geo-relevance (Epshtein et al. 2007), as Thomee et al. run it in section 5.2.3.

A cell's weight is the number of fields of view that hold it. The footprint is the cells that
share the highest weight, and the estimate is their average.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from ...job import Job
from ...observations import DEFAULT_FOV, Observations
from ...surface.brushes import Sector
from ...surface.tiles import Model
from ..groups import each_group
from ..result import Location
from ..settings import Settings, Wanted
from .peak import locate_at_peak
from .sightline_density import PAPER

#: The paper's fields of view are endless, but it gathers photos within 2.5 km of a landmark.
DEFAULTS = Settings(max_distance=2500.0, cell_size=PAPER.cell_size)


def locate(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    chosen = settings.over(DEFAULTS).given()
    model = Model(Sector(), chosen["cell_size"], chosen["max_distance"])
    return each_group(partial(_locate_group, model, wanted), observations, job)


def _locate_group(model: Model, wanted: Wanted, group: Observations, job: Job) -> Location:
    fov = np.full(len(group), np.nan) if group.fov is None else group.fov
    half_angle = np.radians(np.nan_to_num(fov, nan=DEFAULT_FOV)) / 2
    return locate_at_peak(group, half_angle, model, 1.0, wanted, job)
