"""The main job: one subject for each group of observations."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from ..observations import DEFAULT_USER_CAP, Observations
from .registry import DEFAULT_METHOD, method_named
from .result import Located, Location
from .settings import DEFAULT_SETTINGS, EVERYTHING, Settings, Wanted


def locate(
    observations: Observations,
    method: str = DEFAULT_METHOD,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    wanted: Wanted = EVERYTHING,
    user_cap: float = DEFAULT_USER_CAP,
    job: Job = DEFAULT_JOB,
) -> Located:
    """Locate the subject of each group with one of `registry.METHODS`.

    Rows of zero weight are left out of the result's observations.
    """
    chosen = method_named(method)
    if chosen.needs_azimuth and np.isnan(observations.azimuth).any():
        raise InputError(f"The method {method} needs an azimuth for every observation.")
    for name in sorted(settings.given().keys() - chosen.reads.split()):
        job.warn(f"The method {method} does not use {name.upper()}.")
    if not observations.weight.all():
        observations = observations.take(np.flatnonzero(observations.weight))
    observations = observations.with_user_cap(user_cap)

    names = observations.group_names
    occupied = np.flatnonzero(np.bincount(observations.group, minlength=len(names)))
    locations = [Location.failed("no usable observation")] * len(names)
    if len(occupied):
        compact = replace(
            observations,
            group=np.searchsorted(occupied, observations.group),
            group_names=tuple(names[group] for group in occupied),
        )
        for group, location in zip(occupied, chosen.load()(compact, settings, wanted, job)):
            locations[group] = location
    return Located(observations, locations)
