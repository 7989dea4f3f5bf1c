"""From the scan's squares to significant clusters in place and time.

The strongest is taken first, and its photos leave both the scan and the baseline. So a large event
neither makes the rest of the year look busy elsewhere, nor hides a small one on the same days.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...arrays import Booleans, Integers
from ...job import Job
from ...stats import binomial_llr, cell_codes
from ...tags.matrix import Tags
from ...tags.scores import FEW_PEOPLE, summing
from ..plane import tree_of
from .baseline import LEAST_PEOPLE, Baseline
from .scan import PROMISING, Run, scan
from .visits import Visits

#: Numerical: a circle's radius is at most this many sides of the square that showed it.
WIDEST = 2.0
#: Prior: a crowd thins out within this many times its circle's radius.
FRINGE = 1.5
#: Prior: metres between the middles of two events' crowds.
CROWDS_APART = 200.0
#: Fitted with `SIGNIFICANT`: chance crowds seldom share a tag, so a tag's evidence counts this many
#: times. At 2, false alarms come in more than one layer in twenty.
TAG_WEIGHT = 1.6
#: Numerical: the scan is repeated if the clusters took this share of the visits of their steps.
DISTORTING = 0.5


class Cluster(NamedTuple):
    #: The log likelihood ratio, and how many times the usual share of visits it has.
    log_ratio: float
    strength: float
    #: Its first and last step of time, and the share of the site's visits that those hold.
    first: int
    last: int
    share: float
    #: The photos of its place at all times, in order.
    photos: Integers

    def is_during(self, visits: Visits) -> Booleans:
        step = visits.step[self.photos]
        return (step >= self.first) & (step <= self.last)

    def members(self, visits: Visits) -> Integers:
        return self.photos[self.is_during(visits)]


def find_clusters(visits: Visits, tags: Tags | None, job: Job) -> list[Cluster]:
    """The significant ones, strongest first. A cluster's fringe is joined to it."""
    baseline = Baseline(visits, tags)
    tree, is_free = tree_of(visits.position), np.ones(len(visits), bool)
    clusters: list[Cluster] = []
    circles: list[tuple[complex, float]] = []
    is_distorted = True
    while is_distorted and is_free.any():
        free, is_distorted = np.flatnonzero(is_free), False
        runs = scan(visits.take(free), baseline, job.part(0, 0.5))
        for run in job.part(0.5, 0.6).steps(runs):
            run = run._replace(photos=free[run.photos][is_free[free[run.photos]]])
            square = tested(visits, baseline, run.photos, run.first, run.last)
            if square.log_ratio < PROMISING * baseline.needed:
                continue
            middle = complex(visits.position[square.members(visits)].mean())
            near = np.array(tree.query_ball_point([middle.real, middle.imag], WIDEST * run.side))
            circle = _best_circle(visits, baseline, np.sort(near[is_free[near]]), middle, run)
            photos = circle if len(circle) else run.photos
            refined = best_dates(visits, baseline, photos, run.first, run.last)
            cluster = max(refined, square, key=lambda each: each.log_ratio)
            if cluster.log_ratio < baseline.needed:
                continue
            own = cluster.members(visits)
            is_free[own] = False
            start, end = np.searchsorted(visits.step, [cluster.first, cluster.last + 1])
            is_distorted |= len(own) > DISTORTING * (end - start)
            left = visits.take(start + np.flatnonzero(is_free[start:end]))
            baseline.recount(cluster.first, cluster.last, left)
            radius = float(abs(visits.position[own] - middle).max())
            for index, (other, (centre, reach)) in enumerate(zip(clusters, circles)):
                is_then = (visits.step[own] >= other.first) & (visits.step[own] <= other.last)
                is_near = abs(middle - centre) < max(radius + FRINGE * reach, CROWDS_APART)
                if is_near and is_then.mean() > 0.5:
                    clusters[index] = other._replace(
                        photos=np.union1d(other.photos, cluster.photos)
                    )
                    break
            else:
                clusters.append(cluster)
                circles.append((middle, radius))
        job = job.part(0.6, 1)
    return clusters


def tested(visits: Visits, baseline: Baseline, photos: Integers, first: int, last: int) -> Cluster:
    """A place in these steps. Each person counts once in them, on however many days they came."""
    place = visits.take(photos)
    is_during = (place.step >= first) & (place.step <= last)
    people = np.array([place.take(is_during).headcount()])
    ratio, strength = baseline.test(people, place.shares()[~is_during].sum(), first, last)
    if baseline.tags is not None and ratio > PROMISING * baseline.needed:
        ratio += TAG_WEIGHT * _tag_log_ratio(baseline.tags[place.row], place.person, is_during)
    share = baseline.share(first, last)
    return Cluster(ratio.item(), strength.item(), first, last, share, photos)


def _tag_log_ratio(tags: Tags, person: Integers, is_during: Booleans) -> float:
    """The evidence that people used some tag more than others do at that place at other times,
    less what the best of so many tags has by chance."""
    if is_during.all():
        return 0.0
    counts, sizes = [], []
    for rows in np.flatnonzero(is_during), np.flatnonzero(~is_during):
        by_person = summing(cell_codes(person[rows]), np.ones(len(rows))) @ tags.matrix[rows]
        counts.append(by_person.getnnz(axis=0))
        sizes.append(by_person.shape[0])
    inside, outside = counts[0] / sizes[0], counts[1] / sizes[1]
    is_shared = (counts[0] >= FEW_PEOPLE) & (inside > outside)
    best = binomial_llr(inside[is_shared], sizes[0], outside[is_shared], sizes[1]).max(initial=0)
    return max(float(best - np.log1p(np.count_nonzero(counts[0]))), 0.0)


def _best_circle(
    visits: Visits, baseline: Baseline, near: Integers, middle: complex, run: Run
) -> Integers:
    """Those of the photos within the radius that gives the run the highest ratio."""
    near = near[np.argsort(abs(visits.position[near] - middle), kind="stable")]
    place = visits.take(near)
    weight = np.zeros(len(near))
    nearest = np.unique(cell_codes(place.step, place.person), return_index=True)[1]
    weight[nearest] = place.weight[nearest]
    is_during = (place.step >= run.first) & (place.step <= run.last)
    inside, outside = np.cumsum(weight * is_during), np.cumsum(weight * ~is_during)
    ratio = baseline.test(inside, outside, run.first, run.last)[0]
    # Photos at one position are all inside or all outside.
    ratio[:-1] *= place.position[1:] != place.position[:-1]
    return np.sort(near[: len(near) - ratio[::-1].argmax()])


def best_dates(
    visits: Visits, baseline: Baseline, photos: Integers, first: int, last: int
) -> Cluster:
    """The place's cluster, after moving each end of the run to where it gives the highest ratio."""
    place = visits.take(photos)
    steps, slot = np.unique(place.step, return_inverse=True)
    before = np.append(0, np.cumsum(np.bincount(slot, place.shares())))
    margin = (last - first) // 2 + 2
    low, start, end, high = np.searchsorted(
        steps, [first - margin, first, last + 1, last + margin + 1]
    )
    if before[end] - before[start] < LEAST_PEOPLE:
        return tested(visits, baseline, photos, first, last)
    for _ in range(2):
        tried = np.arange(low, end)
        inside = before[end] - before[tried]
        start = tried[
            baseline.test(inside, before[-1] - inside, steps[tried], steps[end - 1])[0].argmax()
        ]
        tried = np.arange(start, high)
        inside = before[tried + 1] - before[start]
        end = (
            tried[
                baseline.test(inside, before[-1] - inside, steps[start], steps[tried])[0].argmax()
            ]
            + 1
        )
    return tested(visits, baseline, photos, int(steps[start]), int(steps[end - 1]))
