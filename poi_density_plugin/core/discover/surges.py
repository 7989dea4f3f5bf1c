"""Places and times at which far more people took photos than is usual there.

It is Kulldorff's space-time permutation scan on grids of every size. "Usual" is a place's share of
the whole site's visits at other times, so neither a famous place nor a busy day stands out.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Booleans, Floats, Integers, Points
from ..job import Job
from ..tourist.tag_scores import evidence
from .scene import coordinates, squares

#: Metres across the smallest squares, and the factor from each size to the next.
SMALLEST, GROWTH = 40.0, 2.0
#: Each size is laid at these offsets. Photos count where they stand, or half a square ahead.
LAYOUTS = ((0.0, 0.0), (0.5, 0.0), (0.25, 0.5), (0.75, 0.5))
#: An event has this many times its place's usual share of visits, and at least this many.
LEAST_STRENGTH, LEAST_VISITS = 3.0, 4.5
#: It holds at most this share of the site's visits: the rest must show what is usual.
LONGEST = 0.5
#: The log likelihood ratio that it needs, beyond the logarithm of the number of visits.
SURE = 8.5
#: Its photos are those within this many squares' sides of their middle.
REACH = 1.5


class Surge(NamedTuple):
    #: The log likelihood ratio, and how many times the usual share of visits it has.
    evidence: float
    strength: float
    #: Its first and last step of time, and the share of the site's visits that those hold.
    first: int
    last: int
    share: float
    middle: complex
    radius: float


@dataclass(frozen=True)
class Visits:
    """One site's photos, in order of time."""

    position: Points
    direction: Points
    #: The step of time, counted from 0.
    step: Integers
    #: A person's photos at one place and time share a weight of 1.
    weight: Floats


class _Clock:
    """How many visits the whole site had."""

    def __init__(self, visits: Visits) -> None:
        self.before = np.append(0, np.cumsum(np.bincount(visits.step, visits.weight)))
        self.total = float(self.before[-1])
        self.needed = math.log(1 + self.total) + SURE

    def judge(self, inside: Any, total: Any, first: Any, last: Any) -> tuple[Floats, Floats]:
        """The evidence and strength of `inside` of a place's `total` visits in these steps."""
        during = np.maximum(self.before[last + 1] - self.before[first], 1e-9)
        rest = np.maximum(self.total - during, 1e-9)
        strength = inside / during / ((total - inside + 0.5) / rest)
        counts = (strength >= LEAST_STRENGTH) & (inside >= LEAST_VISITS)
        counts &= during <= LONGEST * self.total
        found = np.zeros(counts.shape)
        inside, total, during, rest = (
            np.broadcast_to(v, counts.shape)[counts] for v in (inside, total, during, rest)
        )
        found[counts] = evidence(inside / during, during, (total - inside) / rest, rest)
        return found, strength


class _Run(NamedTuple):
    evidence: float
    side: float
    first: int
    last: int
    #: The photos of its square, at all times.
    photos: Integers


def surges(visits: Visits, is_free: Booleans, job: Job) -> list[Surge]:
    """The surges among the free photos, strongest first. Each takes its own out of `is_free`."""
    clock = _Clock(visits)
    extent = max(float(np.ptp(coordinates(visits.position), axis=0).max()), SMALLEST)
    sides = SMALLEST * GROWTH ** np.arange(max(1, int(math.log(extent / SMALLEST, GROWTH))))
    grids = [(side, *layout) for side in sides.tolist() for layout in LAYOUTS]
    scans = job.part(0, 0.9).map(partial(_scan, visits, visits.weight * is_free, clock), grids)
    runs = sorted((run for scan in scans for run in scan), key=lambda run: -run.evidence)
    found = []
    for run in job.part(0.9, 1).steps(runs):
        step, weight = visits.step[run.photos], visits.weight[run.photos] * is_free[run.photos]
        inside = weight[(step >= run.first) & (step <= run.last)].sum(keepdims=True)
        if clock.judge(inside, weight.sum(), run.first, run.last)[0] < clock.needed:
            continue
        ratio, strength, first, last = _best_steps(step, weight, run.first, run.last, clock)
        weight = weight * ((step >= first) & (step <= last))
        middle = complex(np.average(visits.position[run.photos], weights=weight))
        share = float(clock.before[last + 1] - clock.before[first]) / clock.total
        found.append(Surge(ratio, strength, first, last, share, middle, REACH * run.side))
        is_free[members_of(found[-1], visits)] = False
    return found


def members_of(surge: Surge, visits: Visits) -> Integers:
    """The photos at its place and time, whatever they show."""
    start, end = np.searchsorted(visits.step, [surge.first, surge.last + 1])
    return start + np.flatnonzero(abs(visits.position[start:end] - surge.middle) <= surge.radius)


def _scan(
    visits: Visits, weight: Floats, clock: _Clock, grid: tuple[float, float, float]
) -> list[_Run]:
    """The significant runs of steps in each square of one grid, none overlapping a better one."""
    side, offset, ahead = grid
    square = squares(
        visits.position + ahead * side * visits.direction.astype(complex), side, offset
    )
    order = np.argsort(square, kind="stable")
    ends = np.cumsum(np.bincount(square))
    totals = np.bincount(square, weight)
    square, step = square[order], visits.step[order]
    starts = np.flatnonzero(np.diff(square, prepend=-1) | np.diff(step, prepend=-1))
    square, step = square[starts], step[starts]
    before = np.append(0, np.cumsum(np.add.reduceat(weight[order], starts)))

    found, first, length = [np.empty((0, 3))], np.arange(len(starts)), 1
    while len(first):
        last = first + length - 1
        inside = before[last + 1] - before[first]
        ratio = clock.judge(inside, totals[square[first]], step[first], step[last])[0]
        is_sure = ratio >= clock.needed
        found.append(np.column_stack([ratio[is_sure], first[is_sure], last[is_sure]]))
        length += length // 3 + 1
        first = first[first + length <= len(starts)]
        first = first[square[first + length - 1] == square[first]]

    table, is_taken, runs = np.vstack(found), np.zeros(len(starts), bool), []
    for ratio, start, end in table[np.argsort(-table[:, 0], kind="stable")].tolist():
        start, end = int(start), int(end)
        if not is_taken[start : end + 1].any():
            is_taken[start : end + 1], code = True, square[start]
            photos = order[ends[code - 1] if code else 0 : ends[code]].copy()
            runs.append(_Run(ratio, side, int(step[start]), int(step[end]), photos))
    return runs


def _best_steps(
    step: Integers, weight: Floats, first: int, last: int, clock: _Clock
) -> tuple[float, float, int, int]:
    """The evidence, strength, first and last step after moving each end to where it does best."""
    steps, slot = np.unique(step, return_inverse=True)
    before = np.append(0, np.cumsum(np.bincount(slot, weight)))
    start, end = np.searchsorted(steps, [first, last]).tolist()
    for _ in range(2):
        inside = before[end + 1] - before[: end + 1]
        start = int(clock.judge(inside, before[-1], steps[: end + 1], steps[end])[0].argmax())
        inside = before[start + 1 :] - before[start]
        ratio, strength = clock.judge(inside, before[-1], steps[start], steps[start:])
        end = start + int(ratio.argmax())
    return float(ratio.max()), float(strength[end - start]), int(steps[start]), int(steps[end])
