"""Telling apart the events of one cluster: by their subjects, or else by a gap between crowds."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Booleans, Points
from ...job import Job, Progress
from ...locate.settings import Settings
from ...observations import Observations
from ...stats import binomial_llr
from ..mixture.run import find_subjects
from ..plane import Plane
from .baseline import LEAST_PEOPLE, Baseline
from .clusters import CROWDS_APART, Cluster, best_dates
from .visits import Visits

#: Prior: metres between the subjects of two events.
SUBJECTS_APART = 100.0
#: Prior: a gap has under this share of the smaller crowd's density, by this log likelihood ratio.
GAP_DENSITY, GAP_LOG_RATIO = 0.5, 2.0
#: Prior: two crowds watch one subject if each brings this share of its supporters.
SHARED_SUPPORT = 0.15
#: Numerical: the most photos of a cluster that are searched for subjects.
SEARCHED = 1500


class _Unlogged:
    """The same progress without the log, which would tell of every cluster's search."""

    def __init__(self, progress: Progress) -> None:
        self.report, self.is_cancelled, self.warn = (
            progress.report,
            progress.is_cancelled,
            progress.warn,
        )

    def log(self, message: str) -> None:
        pass


def split(
    cluster: Cluster,
    visits: Visits,
    baseline: Baseline,
    observations: Observations,
    plane: Plane,
    job: Job,
) -> list[Cluster]:
    """The parts that are each significant, if there are several, and else the whole."""
    own = visits.take(cluster.members(visits))
    has_bearing = ~np.isnan(observations.azimuth[own.row])
    centres, supporters = np.empty(0, complex), np.empty(0, complex)
    if has_bearing.sum() >= 2 * LEAST_PEOPLE:
        photos = replace(observations, tags=None).take(own.row[has_bearing])
        job = replace(job, progress=_Unlogged(job.progress))
        found = find_subjects(photos, Settings(kind="photos"), SEARCHED, job)
        for place in plane.positions(found.longitude, found.latitude)[np.argsort(-found.log_odds)]:
            if (abs(centres - place) > SUBJECTS_APART).all():
                centres = np.append(centres, place)
        supporters = own.position[has_bearing][found.assignment.subject >= 0]
    if len(centres) < 2:
        centres = _crowds(own.position, own.shares(), supporters)
    if len(centres) < 2:
        return [cluster]
    nearest = abs(visits.position[cluster.photos, None] - centres).argmin(axis=1)
    parts = [
        best_dates(visits, baseline, cluster.photos[nearest == index], cluster.first, cluster.last)
        for index in np.unique(nearest)
    ]
    parts = [part for part in parts if part.log_ratio >= baseline.needed]
    return parts if len(parts) > 1 else [cluster]


def _crowds(position: Points, weight: np.ndarray, supporters: Points) -> Points:
    """The middle of each crowd, by bisecting k-means while a gap lies between the halves."""
    middle = np.average(position, weights=weight)
    offset = position - middle
    is_far = (offset * np.exp(-0.5j * np.angle(weight @ offset**2))).real > 0
    for _ in range(10):
        if min(weight[is_far].sum(), weight[~is_far].sum()) < LEAST_PEOPLE:
            return np.array([middle])
        one, other = (np.average(position[s], weights=weight[s]) for s in (~is_far, is_far))
        is_far = _is_nearer(other, one, position)
    # Strips across the line between them: at the one, halfway and at the other.
    along = ((position - one) / (other - one)).real
    near, between, far = (weight[abs(along - at) < 1 / 8].sum() for at in (0, 0.5, 1))
    least, backs_far = min(near, far), _is_nearer(other, one, supporters)
    is_shared = min(backs_far.sum(), (~backs_far).sum()) > SHARED_SUPPORT * len(supporters)
    if abs(other - one) < CROWDS_APART or is_shared or between >= GAP_DENSITY * least:
        return np.array([middle])
    both = least + between
    if binomial_llr(least / both, both, between / both, both) / 2 < GAP_LOG_RATIO:
        return np.array([middle])
    sides = (~is_far, ~backs_far), (is_far, backs_far)
    return np.concatenate([_crowds(position[s], weight[s], supporters[b]) for s, b in sides])


def _is_nearer(place: complex, other: complex, position: Points) -> Booleans:
    return abs(position - place) < abs(position - other)
