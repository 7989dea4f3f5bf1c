"""The main job: one subject for each group of observations."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Integers, Objects
from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from ..observations import DEFAULT_USER_CAP, Observations
from .occasions import MOVING, flag_moving
from .registry import DEFAULT_METHOD, method_named
from .result import Located, Location
from .settings import DEFAULT_SETTINGS, EVERYTHING, Settings, Wanted
from .several import SEVERAL, has_several_subjects


def locate(
    observations: Observations,
    method: str = DEFAULT_METHOD,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    buildings: Objects | None = None,
    wanted: Wanted = EVERYTHING,
    user_cap: float = DEFAULT_USER_CAP,
    job: Job = DEFAULT_JOB,
) -> Located:
    """Locate the subject of each group with one of `registry.METHODS`.

    Rows of zero weight are left out of the result's observations. `buildings` are
    longitude/latitude polygons, from which the default method takes a footprint if one matches.
    """
    if buildings is not None:
        settings = replace(settings, buildings=buildings)
    chosen = method_named(method)
    if chosen.needs_azimuth and np.isnan(observations.azimuth).any():
        raise InputError(f"The method {method} needs an azimuth for every observation.")
    for name in sorted(settings.given().keys() - chosen.reads.split()):
        job.warn(f"The method {method} does not use {name.upper()}.")
    used, compact, occupied = prepare(observations, user_cap)
    locations = [Location.failed("no usable observation")] * len(used.group_names)
    found = chosen.load()(compact, settings, wanted, job)
    found = found if isinstance(found, Located) else Located(compact, found)
    for group, location in zip(occupied, found.locations):
        locations[group] = location
    if settings.kind != "photos":
        locations = flag_moving(used, locations, settings.axial, job.part(1, 1))
    place = locations[0]
    is_open = used.group_names == (None,) and place.status != "failed" and place.reason != MOVING
    if is_open and has_several_subjects(used, settings.axial):
        job.warn(f"All rows were taken for one subject, but {SEVERAL}.")
        reason = "; ".join(filter(None, [SEVERAL, place.reason]))
        locations = [replace(place, status="weak", reason=reason)]
    return Located(used, locations, found.observers)


def prepare(
    observations: Observations, user_cap: float
) -> tuple[Observations, Observations, Integers]:
    """The rows that have a say, with the cap applied; the same with no empty groups, as the
    methods need them; and the former code of each group that is left."""
    if not observations.weight.any():
        raise InputError("There is no observation with a weight above 0.")
    if not observations.weight.all():
        observations = observations.take(np.flatnonzero(observations.weight))
    used = observations.with_user_cap(user_cap)
    occupied = np.flatnonzero(np.bincount(used.group))
    names = tuple(used.group_names[group] for group in occupied)
    compact = replace(used, group=np.searchsorted(occupied, used.group), group_names=names)
    return used, compact, occupied
