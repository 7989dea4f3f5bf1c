"""Every subject in a layer of ungrouped observations, ranked and named."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Objects
from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from ..locate.result import Located, Location
from ..locate.settings import DEFAULT_SETTINGS, EVERYTHING, Settings, Wanted
from ..observations import DEFAULT_USER_CAP, Observations
from ..tags.scores import name_groups
from . import adaptive
from .methods import DEFAULT_CUTOFF, METHODS
from .result import Discovery


def discover(
    observations: Observations,
    method: str = METHODS[0],
    settings: Settings = DEFAULT_SETTINGS,
    *,
    buildings: Objects | None = None,
    cutoff: float = DEFAULT_CUTOFF,
    search_limit: int | None = None,
    wanted: Wanted = EVERYTHING,
    job: Job = DEFAULT_JOB,
) -> Discovery:
    """Find the subjects with one of `METHODS`. Groups are ignored, and rows of zero weight too.

    `cutoff` is the share of the highest maximum that sight-line density asks of the others.
    `search_limit` is the most observations of one site that the adaptive method searches.
    `buildings` are longitude/latitude polygons, from which it takes a footprint if one matches.
    """
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
    if search_limit is not None and search_limit < 1:
        raise InputError(f"SEARCH_LIMIT must be 1 or more, not {search_limit}.")
    if np.isnan(observations.azimuth).any():
        raise InputError("Every observation needs an azimuth.")
    seen = usable(observations)
    if buildings is not None:
        settings = replace(settings, buildings=buildings)
    if method == "adaptive":
        found = adaptive.discover(seen, settings, wanted, job.part(0, 0.95), search_limit)
    else:
        from . import maxima  # its libraries take long to load

        for name in sorted(settings.given().keys() & {"kind", "buildings"}):
            job.warn(f"The method {method} does not use {name.upper()}.")
        capped = seen.with_user_cap(DEFAULT_USER_CAP)
        found = maxima.discover(capped, settings, wanted, job.part(0, 0.95), cutoff)

    count = len(found.locations)
    order = np.lexsort((-found.evidence, -found.score))
    group = np.append(np.argsort(order), count)[found.subject]
    seen = replace(seen, group=group, group_names=(*map(str, range(1, count + 1)), None))
    locations = [*(found.locations[index] for index in order), Location.failed("no subject")]
    locations = [
        replace(location, probability=found.probability[rows], supporting=len(rows))
        for location, rows in zip(locations, seen.group_rows())
    ]
    names: list[str | None] = [None] * count
    if seen.tags is not None and count:
        names = name_groups(seen.tags, seen.user, np.where(group < count, group, -1), count)
    return Discovery(
        Located(seen, locations), names, found.score[order], found.evidence[order], found.density
    )


def usable(observations: Observations) -> Observations:
    """The rows that have a say, as one group."""
    if not observations.weight.any():
        raise InputError("There is no observation with a weight above 0.")
    if not observations.weight.all():
        observations = observations.take(np.flatnonzero(observations.weight))
    return replace(observations, group=np.zeros(len(observations), int), group_names=(None,))
