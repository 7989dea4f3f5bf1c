"""Finding events from end to end."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...arrays import members
from ...errors import InputError, LimitError
from ...job import DEFAULT_JOB, Job
from ...locate.settings import Wanted
from ...messages import round_up
from ...observations import Observations
from ...sites import SMALLEST_GAP
from ...stats import row_hash
from ..plane import Plane
from ..run import usable
from .baseline import LEAST_PEOPLE, Baseline
from .clusters import find_clusters
from .placing import Candidate, candidates, placed
from .result import FoundEvents
from .splitting import split
from .visits import DAY, HOUR, Visits, people

#: Prior: a layer that spans fewer days than this is cut into hours, and a longer one into days.
SHORT_SPAN = 14
#: Numerical: the most steps of time: hours for a thousand years.
MAX_STEPS = 10_000_000
#: Prior: the days after which events come round, and how many times one must have done so.
CYCLES = {7.0: 4, 365.2425: 3}


def find_events(
    observations: Observations,
    window: float | None = None,
    *,
    footprints: bool = True,
    job: Job = DEFAULT_JOB,
) -> FoundEvents:
    """`window` is the step of time in days: a person counts once in each.

    Azimuths may be NaN. An event whose bearings fix no subject is placed at its crowd.
    """
    if observations.time is None or np.isnan(observations.time).any():
        raise InputError("Every observation needs a date and time.")
    observations = usable(observations)
    columns = observations.longitude, observations.latitude, np.nan_to_num(observations.azimuth)
    observations = observations.take(np.argsort(row_hash(*columns, np.asarray(observations.time))))
    time = np.asarray(observations.time)
    seconds = _step_seconds(window, float(np.ptp(time)))
    step = (np.floor(time / seconds) - np.floor(time.min() / seconds)).astype(np.int64)
    if step.max() < 2:
        job.warn("The photos span fewer than three steps of time, so nothing is usual yet.")
    plane, position, _ = Plane.of(observations, SMALLEST_GAP)
    weight = np.minimum(observations.weight / np.median(observations.weight), 1)
    everything = Visits(
        np.arange(len(step)), position, step, people(observations, position, job), weight
    )

    site = Plane.split(position)[0]
    sites, found = members(site, site.max() + 1), []
    for rows, part in zip(sites, job.part(0.05, 0.8).parts([len(rows) for rows in sites])):
        visits = everything.take(rows)
        cycles = [c for c in CYCLES if seconds == DAY and np.ptp(visits.step) > (CYCLES[c] - 1) * c]
        for cycle, stretch in zip([None, *cycles], part.parts([1] * (1 + len(cycles)))):
            if visits.weight.sum() >= 2 * LEAST_PEOPLE:
                events, visits = _events(visits, cycle, observations, plane, stretch)
                found += events
    found.sort(key=lambda each: -each.event.evidence)
    return placed(observations, found, Wanted(False, footprints, False, False), job.part(0.8, 1))


def _step_seconds(window: float | None, span: float) -> float:
    if window is None:
        return HOUR if span < SHORT_SPAN * DAY else DAY
    if not 0 < window < math.inf:
        raise InputError(f"WINDOW must be more than 0 days, not {window:g}.")
    if span / DAY / window > MAX_STEPS:
        raise LimitError(
            f"The photos span {span / DAY:,.0f} days, which is too many steps of {window:g}. "
            f"A WINDOW of {round_up(span / DAY / MAX_STEPS):g} days would work."
        )
    return window * DAY


def _events(
    site: Visits, cycle: float | None, observations: Observations, plane: Plane, job: Job
) -> tuple[list[Candidate], Visits]:
    """One site's events, and the visits that belong to none.

    With a `cycle` in days, all weeks or years are laid on top of one another. That shows what is
    too slight to see on any one date.
    """
    visits = site
    if cycle:
        # The cycle is cut on its quietest day, so that a weekend stays whole.
        day = (site.step % cycle).astype(np.int64)
        cut = np.bincount(day, site.weight, int(cycle)).argmin()
        visits = replace(site, step=((site.step - cut) % cycle).astype(np.int64))
    visits = visits.in_order()
    baseline = Baseline(visits, observations.tags)
    clusters, found = find_clusters(visits, observations.tags, job.part(0, 0.8)), []
    pieces = [
        piece
        for cluster, part in zip(clusters, job.part(0.8, 0.95).parts([1] * len(clusters)))
        for piece in split(cluster, visits, baseline, observations, plane, part)
    ]
    if not pieces:
        return [], site
    for piece, each in zip(pieces, candidates(pieces, visits, observations, job.part(0.95, 1))):
        if cycle:
            steps = site.step[np.searchsorted(site.row, visits.row[piece.members(visits)])]
            times = len(np.unique((steps - cut) // cycle))
            if times < CYCLES[cycle]:
                continue
            each = each._replace(event=each.event._replace(occurrences=times, period=cycle))
        found.append(each)
    taken = [visits.row[cluster.members(visits)] for cluster in clusters]
    return found, site.take(~np.isin(site.row, np.concatenate(taken)))
