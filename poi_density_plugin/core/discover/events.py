"""Subjects that draw attention only for a while, against what is usual at their place."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Integers, members, pair_keys
from ..errors import InputError, LimitError
from ..geodesy import GEOD
from ..job import DEFAULT_JOB, Job
from ..locate.result import Located
from ..locate.run import locate
from ..locate.settings import Wanted
from ..messages import round_up
from ..observations import Observations
from ..sites import SMALLEST_GAP
from ..stats import row_hash
from ..tags.scores import name_groups
from .run import usable
from .scene import Plane, coordinates
from .surges import LEAST_VISITS, Surge, Visits, members_of, surges
from .visits import DAY, HOUR, visit_weights

WEEK = 7
#: A layer that spans fewer days than this is cut into hours, and a longer one into days.
SHORT_SPAN = 14
#: The most steps of time: hours for a thousand years.
MAX_STEPS = 10_000_000
#: Something weekly must happen in at least this many weeks.
LEAST_WEEKS = 4
#: Photos are alike within this share of the square that showed the event, and this many radians.
ALIKE_SHARE, ALIKE_ANGLE = 0.5, 0.6
#: A photo is the event's if that is at least this probable. At most so many are compared with it.
UNUSUAL, COMPARED = 0.3, 2000
#: Events are at one place within this share of the smaller one's radius, plus their uncertainty.
SAME_PLACE = 0.2


class Event(NamedTuple):
    #: Unix seconds of its first and last photo.
    start: float
    end: float
    #: How many times the place's usual share of visits it drew, and the decimal log of the odds.
    strength: float
    evidence: float
    #: How many times something happens there, and the usual days between; NaN if only once.
    occurrences: int
    period: float
    name: str | None = None


@dataclass(frozen=True)
class Events:
    """The best attested first. Each one's group is its rank, counted from 1."""

    located: Located
    events: Sequence[Event]


class _Found(NamedTuple):
    event: Event
    radius: float
    #: Its observations, and the probability that each is owed to it.
    rows: Integers
    weight: Floats


def find_events(
    observations: Observations,
    window: float | None = None,
    *,
    footprints: bool = True,
    job: Job = DEFAULT_JOB,
) -> Events:
    """`window` is the step of time in days: a person counts once in each."""
    if observations.time is None or np.isnan(observations.time).any():
        raise InputError("Every observation needs a date and time.")
    seen = usable(observations)
    seen = seen.take(np.argsort(row_hash(seen.longitude, seen.latitude, seen.azimuth)))
    time = np.asarray(seen.time)
    seconds = _step_seconds(window, float(np.ptp(time)))
    step = (np.floor(time / seconds) - np.floor(time.min() / seconds)).astype(int)
    if step.max() < 2:
        job.warn("The photos span fewer than three steps of time, so nothing is usual yet.")
    _, position, heading = Plane.of(seen, SMALLEST_GAP)
    direction = np.sin(heading) + 1j * np.cos(heading)
    weight, site = visit_weights(seen, position, job.part(0, 0.05)), Plane.split(position)[0]
    # People are numbered by their first photo, since their codes depend on the rows' order.
    _, first, person = np.unique(seen.user, return_index=True, return_inverse=True)
    visitor = pair_keys(step, first[person], len(seen))

    found: list[_Found] = []
    done = 0.0
    for rows in members(site, site.max() + 1):
        part = job.part(0.05 + 0.7 * done, 0.05 + 0.7 * (done := done + len(rows) / len(seen)))
        if weight[rows].sum() >= 2 * LEAST_VISITS:
            rows = rows[np.argsort(visitor[rows], kind="stable")]
            visits = Visits(
                position[rows], direction[rows], step[rows], visitor[rows], weight[rows]
            )
            found += _at_site(visits, rows, time, seconds == DAY, part)
    found.sort(key=lambda each: -each.event.evidence)
    return _placed(seen, found, Wanted(False, footprints, False, False), job.part(0.75, 1))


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


def _at_site(
    visits: Visits, rows: Integers, time: Floats, is_daily: bool, job: Job
) -> list[_Found]:
    """One site's events, and then those too slight to see except on the same day of every week."""
    single, is_free = surges(visits, job.part(0, 0.7))
    found = [_described(surge, visits, rows, time) for surge in job.part(0.7, 0.75).steps(single)]
    if is_daily and visits.step[-1] - visits.step[0] >= LEAST_WEEKS * WEEK and is_free.any():
        # The week is cut on its quietest day, so that a weekend stays whole.
        weekday = (visits.step - np.bincount(visits.step % WEEK, visits.weight).argmin()) % WEEK
        order = np.flatnonzero(is_free)[np.argsort(weekday[is_free], kind="stable")]
        folded = replace(visits, step=weekday).take(order)
        for surge in surges(folded, job.part(0.75, 1))[0]:
            weekly = _described(surge, folded, rows[order], time)
            weeks = len(np.unique((time[weekly.rows] - weekly.event.start + DAY) // (WEEK * DAY)))
            if weeks >= LEAST_WEEKS:
                event = weekly.event._replace(occurrences=weeks, period=WEEK)
                found.append(weekly._replace(event=event))
    return found


def _described(surge: Surge, visits: Visits, rows: Integers, time: Floats) -> _Found:
    """A surge with its photos, less those that are like the ones taken there at other times."""
    during = members_of(surge, visits)
    others = np.flatnonzero(abs(visits.position - surge.middle) <= surge.radius)
    others = np.setdiff1d(others, during, assume_unique=True)

    def looks(photos: Integers) -> Floats:
        place = (visits.position[photos] - surge.middle) / (ALIKE_SHARE * surge.side)
        return np.hstack(
            [
                coordinates(place.astype(complex)),
                coordinates(visits.direction[photos]) / ALIKE_ANGLE,
            ]
        )

    def alike(photos: Integers) -> Floats:
        every = len(photos) // COMPARED + 1
        tree = cKDTree(looks(photos[::every]))
        return every * tree.query_ball_point(looks(during), 1, return_length=True)

    usual = alike(others) * surge.share / (1 - surge.share)
    excess = np.maximum(alike(during) - 1 - usual, 0) + 0.5
    weight = excess / (excess + usual)
    is_kept = weight >= min(UNUSUAL, np.median(weight))
    own = rows[during[is_kept]]
    start, end = float(time[own].min()), float(time[own].max())
    event = Event(start, end, surge.strength, surge.evidence / math.log(10), 1, math.nan)
    return _Found(event, surge.radius, own, weight[is_kept])


def _placed(seen: Observations, found: list[_Found], wanted: Wanted, job: Job) -> Events:
    """The events located by their bearings, without doubles, with their names and recurrence."""
    if not found:
        return Events(Located(replace(seen.take(np.empty(0, int)), group_names=()), []), [])
    rows = np.concatenate([each.rows for each in found])
    group = np.repeat(np.arange(len(found)), [len(each.rows) for each in found])
    weight = seen.weight[rows] * np.concatenate([each.weight for each in found])
    names = tuple(map(str, range(1, len(found) + 1)))
    photos = replace(seen.take(rows), group=group, weight=weight, group_names=names)
    places = locate(photos, wanted=wanted, job=job).locations

    table = np.array(
        [(p.longitude, p.latitude, p.radius, *f.event[:2], f.radius) for p, f in zip(places, found)]
    )
    longitude, latitude, doubt, start, end, radius = table.T
    slack = SAME_PLACE * radius + np.minimum(doubt, SAME_PLACE * radius)
    kept: list[int] = []
    series = np.arange(len(found))
    for index in range(len(found)):
        here = np.full(len(kept), longitude[index]), np.full(len(kept), latitude[index])
        gap = GEOD.inv(*here, longitude[kept], latitude[kept])[2]
        is_during = (start[kept] <= end[index]) & (end[kept] >= start[index])
        if (
            found[index].event.occurrences == 1
            and (is_during & (gap < slack[kept] + slack[index])).any()
        ):
            continue
        same = np.flatnonzero(gap < np.minimum(slack[kept], slack[index]))
        series[index] = series[kept[same[0]]] if len(same) else index
        kept.append(index)

    is_kept = np.isin(group, kept)
    label = np.full(len(seen), -1)
    label[rows[is_kept]] = rank = np.searchsorted(kept, group[is_kept])
    titles: list[str | None] = [None] * len(kept)
    if seen.tags is not None:
        titles = name_groups(seen.tags, seen.user, label, len(kept))
    events = []
    for index, title in zip(kept, titles):
        event, starts = found[index].event, np.sort(start[kept][series[kept] == series[index]])
        if event.occurrences == 1 and len(starts) > 1:
            period = float(np.median(np.diff(starts))) / DAY
            event = event._replace(occurrences=len(starts), period=period)
        events.append(event._replace(name=title))
    photos = replace(
        photos.take(np.flatnonzero(is_kept)), group=rank, group_names=names[: len(kept)]
    )
    return Events(Located(photos, [places[index] for index in kept]), events)
