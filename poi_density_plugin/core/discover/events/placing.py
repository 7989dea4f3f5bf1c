"""From clusters to events: their own photos, their places, their names and their recurrence."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import cKDTree

from ...arrays import Floats, Integers, Points
from ...bearings.posterior import CONFIDENCE
from ...geodesy import GEOD, Frame, wrap_degrees
from ...job import Job
from ...locate.result import Located, Location
from ...locate.settings import DEFAULT_SETTINGS, Wanted
from ...observations import Observations
from ...stats import group_quantile
from ...tags.scores import name_groups
from ..describe import describe
from ..plane import coordinates, tree_of
from .clusters import Cluster
from .result import Event, FoundEvents
from .splitting import SUBJECTS_APART
from .visits import DAY, Visits

#: Prior: metres around its densest crowd from which an event is photographed too.
SURROUNDINGS = 300.0
#: Prior: photos are alike within the crowd's median radius, and this many radians.
ALIKE_ANGLE = 0.6
#: Prior: a photo is the event's if that is at least this probable.
UNUSUAL = 0.3
#: Numerical: the most photos with which each is compared.
COMPARED = 2000
#: Prior: metres by which a photo's position may be out.
POSITION_ERROR = 10.0
#: Prior: a crowd's ground is the hull of this share of its photos, the nearest to its middle.
GROUND_SHARE = 0.8


class Candidate(NamedTuple):
    event: Event
    #: Its observations, and the probability that each is owed to it.
    rows: Integers
    weight: Floats


def candidates(
    clusters: list[Cluster], visits: Visits, observations: Observations, job: Job
) -> Iterator[Candidate]:
    """Each cluster with the photos of its time in and around it that are owed to it.

    A cluster is only an event's densest crowd, and those who stood elsewhere fix its subject.
    """
    middles = np.array([_middle(visits.position[each.members(visits)]) for each in clusters])
    tree, is_taken = tree_of(visits.position), np.zeros(len(visits), bool)
    for cluster in clusters:
        is_taken[cluster.members(visits)] = True
    for cluster, middle in zip(job.steps(clusters), middles):
        near = np.array(tree.query_ball_point(coordinates(middle), SURROUNDINGS), int)
        is_rival = [each.first <= cluster.last and each.last >= cluster.first for each in clusters]
        rivals = tree_of(middles[is_rival]).query(coordinates(visits.position[near]))[1]
        near = near[(middles[is_rival][rivals] == middle) & ~is_taken[near]]
        yield _candidate(cluster, middle, np.union1d(near, cluster.photos), visits, observations)


def _candidate(
    cluster: Cluster, middle: complex, photos: Integers, visits: Visits, observations: Observations
) -> Candidate:
    """Leaves out the photos that are like the ones taken there at other times."""
    place, is_during = visits.take(photos), cluster._replace(photos=photos).is_during(visits)
    offset, is_core = place.position - middle, np.isin(photos[is_during], cluster.photos)
    direction = np.nan_to_num(np.exp(1j * np.radians(observations.azimuth[place.row]))).astype(
        "c16"
    )
    radius = np.median(abs(offset[is_during][is_core])) + POSITION_ERROR
    looks = np.hstack([coordinates(offset) / radius, coordinates(direction / ALIKE_ANGLE)])

    def alike(others: Floats) -> Floats:
        every = len(others) // COMPARED + 1
        tree = cKDTree(others[::every])
        return every * tree.query_ball_point(looks[is_during], 1, return_length=True)

    usual = alike(looks[~is_during]) * cluster.share / (1 - cluster.share)
    excess = np.maximum(alike(looks[is_during]) - 1 - usual, 0) + 0.5
    # Beyond its crowd, an event's photos thin out as a subject's pull does.
    thinning = 1 + (abs(offset[is_during]) / (2 * radius)) ** 3
    excess = np.where(is_core, excess, np.median(excess[is_core]) / thinning)
    weight = excess / (excess + usual)
    is_kept = weight >= min(UNUSUAL, np.median(weight[is_core]))
    rows = place.row[is_during][is_kept]
    time = np.asarray(observations.time)[rows[is_core[is_kept]]]
    evidence = cluster.log_ratio / math.log(10)
    event = Event(float(time.min()), float(time.max()), cluster.strength, evidence, 1, math.nan)
    return Candidate(event, rows, weight[is_kept])


def placed(
    observations: Observations, found: list[Candidate], wanted: Wanted, job: Job
) -> FoundEvents:
    """The events with their places, without doubles, with their names and recurrence."""
    if not found:
        return FoundEvents(
            Located(replace(observations.take(np.empty(0, int)), group_names=()), []), []
        )
    rows = np.concatenate([each.rows for each in found])
    group = np.repeat(np.arange(len(found)), [len(each.rows) for each in found])
    weight = observations.weight[rows] * np.concatenate([each.weight for each in found])
    names = tuple(map(str, range(1, len(found) + 1)))
    photos = replace(observations.take(rows), group=group, weight=weight, group_names=names)
    places, placed_by = _locations(photos, wanted, job)
    kept, series = _series([each.event for each in found], places)

    is_kept = np.isin(group, kept)
    label = np.full(len(observations), -1)
    label[rows[is_kept]] = rank = np.searchsorted(kept, group[is_kept])
    titles: list[str | None] = [None] * len(kept)
    if observations.tags is not None:
        titles = name_groups(observations.tags, observations.user, label, len(kept))
    events = []
    for index, title in zip(kept, titles):
        event = found[index].event._replace(name=title, placed_by=placed_by[index])
        starts = sorted(
            found[other].event.start for other in kept if series[other] == series[index]
        )
        if event.occurrences == 1 and len(starts) > 1:
            period = float(np.median(np.diff(starts))) / DAY
            event = event._replace(occurrences=len(starts), period=period)
        events.append(event)
    photos = replace(
        photos.take(np.flatnonzero(is_kept)), group=rank, group_names=names[: len(kept)]
    )
    return FoundEvents(Located(photos, [places[index] for index in kept]), events)


def _locations(photos: Observations, wanted: Wanted, job: Job) -> tuple[list[Location], list[str]]:
    """Each group's subject if its bearings fix one, and else its crowd."""
    has_bearing = ~np.isnan(photos.azimuth)
    aimed = np.unique(photos.group[has_bearing])
    group = np.where(has_bearing, np.searchsorted(aimed, photos.group), -1)
    subjects = dict(zip(aimed.tolist(), describe(photos, group, DEFAULT_SETTINGS, wanted, job)))
    places, placed_by = [], []
    for index, rows in enumerate(photos.group_rows()):
        subject = subjects.get(index, Location.failed("there are no bearings"))
        # Even a weak estimate goes by where people stood, but only by those with a bearing.
        is_fair = subject.status == "weak" and has_bearing[rows].mean() > 0.5
        is_fixed = is_fair or subject.status == "located"
        places.append(subject if is_fixed else _crowd(photos, rows, subject.reason, wanted))
        placed_by.append("bearings" if is_fixed else "crowd")
    return places, placed_by


def _crowd(photos: Observations, rows: Integers, reason: str | None, wanted: Wanted) -> Location:
    """The middle of these photos, with the radius that holds 95% of their people."""
    frame = Frame.around(photos.longitude[rows], photos.latitude[rows])
    east, north = frame.project(photos.longitude[rows], photos.latitude[rows])
    _, person, count = np.unique(photos.user[rows], return_inverse=True, return_counts=True)
    position, weight = east + 1j * north, photos.weight[rows] / count[person]
    middle = _middle(position, weight)
    gap, footprint = abs(position - middle), None
    radius, core = (
        group_quantile(gap, 0 * person, share, weight).item()
        for share in (CONFIDENCE, GROUND_SHARE)
    )
    if wanted.footprint:
        hull = shapely.multipoints(coordinates(position[gap <= core])).convex_hull
        footprint = frame.unproject_geometry(shapely.MultiPolygon([hull.buffer(POSITION_ERROR)]))
    longitude, latitude = frame.unproject(middle.real, middle.imag)
    at = float(wrap_degrees(longitude)), float(latitude)
    return Location("weak", *at, reason, radius + POSITION_ERROR, footprint)


def _middle(position: Points, weight: Floats | None = None) -> complex:
    one = np.zeros(len(position), int)
    return complex(*(group_quantile(v, one, 0.5, weight).item() for v in coordinates(position).T))


def _series(events: list[Event], places: list[Location]) -> tuple[list[int], list[int]]:
    """Those that are no double of a better one, and for each the first event at its place."""
    longitude, latitude = np.array([(place.longitude, place.latitude) for place in places]).T
    start, end = np.array([event[:2] for event in events]).T
    is_single = np.array([event.occurrences == 1 for event in events])
    kept: list[int] = []
    series = list(range(len(events)))
    for index, event in enumerate(events):
        here = np.full(len(kept), longitude[index]), np.full(len(kept), latitude[index])
        is_here = GEOD.inv(*here, longitude[kept], latitude[kept])[2] < SUBJECTS_APART
        is_here &= is_single[kept] == is_single[index]
        if not (is_here & (start[kept] <= event.end) & (end[kept] >= event.start)).any():
            series[index] = series[kept[is_here.argmax()]] if is_here.any() else index
            kept.append(index)
    return kept, series
