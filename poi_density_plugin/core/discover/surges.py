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
from ..tags.scores import evidence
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
SURE = 8.0
#: Its photos are those within this many squares' sides of their middle, or this many metres.
REACH, LEAST_REACH = 1.5, 300.0
#: A run is several events if half its visits fall in this share of its steps, and crowd those.
LUMPY = 0.18
#: The most squares that vote on its dates.
VOTERS = 7


class Surge(NamedTuple):
    #: The log likelihood ratio, and how many times the usual share of visits it has.
    evidence: float
    strength: float
    #: Its first and last step of time, and the share of the site's visits that those hold.
    first: int
    last: int
    share: float
    #: The middle of its cameras, the side of the square that showed it, and how far it reaches.
    middle: complex
    side: float
    radius: float


@dataclass(frozen=True)
class Visits:
    """One site's photos by step of time, with each person's in a step next to one another."""

    position: Points
    direction: Points
    #: The step of time, counted from 0.
    step: Integers
    #: A code that one person's photos in one step share, and what each photo is worth.
    visitor: Integers
    weight: Floats

    def take(self, photos: Integers) -> Visits:
        return Visits(*(column[photos] for column in vars(self).values()))


def _once_each(weight: Floats, *codes: Integers) -> Floats:
    """The weights, shared out within each run of photos that have the same codes."""
    run = np.cumsum(np.any([np.diff(code, prepend=code[0]) != 0 for code in codes], axis=0))
    return weight / np.bincount(run)[run]


class _Clock:
    """How many visits the whole site had."""

    def __init__(self, visits: Visits) -> None:
        weight = _once_each(visits.weight, visits.visitor)
        self.before = np.append(0, np.cumsum(np.bincount(visits.step, weight)))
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
    first: int
    last: int
    middle: complex
    side: float
    #: The photos of its square at all times, and their weights there.
    photos: Integers
    weight: Floats


def surges(visits: Visits, job: Job) -> tuple[list[Surge], Booleans]:
    """The surges, strongest first, and which photos belong to none."""
    clock, is_free = _Clock(visits), np.ones(len(visits.step), bool)
    extent = max(float(np.ptp(coordinates(visits.position), axis=0).max()), SMALLEST)
    sides = SMALLEST * GROWTH ** np.arange(max(1, int(math.log(extent / SMALLEST, GROWTH))))
    grids = [(side, *layout) for side in sides.tolist() for layout in LAYOUTS]
    scans = job.part(0, 0.9).map(partial(_scan, visits, clock), grids)
    runs = sorted((run for scan in scans for run in scan), key=lambda run: -run.evidence)
    firsts, lasts, middles = (np.array([run[field] for run in runs]) for field in (1, 2, 3))
    found = []
    for run in job.part(0.9, 1).steps(runs):
        step, weight = visits.step[run.photos], run.weight * is_free[run.photos]
        inside = weight[(step >= run.first) & (step <= run.last)].sum(keepdims=True)
        ratio, strength = clock.judge(inside, weight.sum(), run.first, run.last)
        if ratio[0] < clock.needed:
            continue
        radius = max(REACH * run.side, LEAST_REACH)
        # One square may miss a day by chance, so the best that see the same surge vote on its ends.
        is_same = (firsts <= run.last) & (lasts >= run.first) & (abs(middles - run.middle) < radius)
        ends = [_best_steps(runs[i], visits, clock) for i in np.flatnonzero(is_same)[:VOTERS]]
        first, last = np.sort(ends, axis=0)[[len(ends) // 2, (len(ends) - 1) // 2], [0, 1]].tolist()
        first, last = min(first, run.last), max(last, run.first)
        share = float(clock.before[last + 1] - clock.before[first]) / clock.total
        found.append(
            Surge(ratio.item(), strength.item(), first, last, share, run.middle, run.side, radius)
        )
        is_free[
            members_of(
                found[-1]._replace(first=min(first, run.first), last=max(last, run.last)), visits
            )
        ] = False
    return found, is_free


def members_of(surge: Surge, visits: Visits) -> Integers:
    """The photos at its place and time, whatever they show."""
    start, end = np.searchsorted(visits.step, [surge.first, surge.last + 1])
    return start + np.flatnonzero(abs(visits.position[start:end] - surge.middle) <= surge.radius)


def _scan(visits: Visits, clock: _Clock, grid: tuple[float, float, float]) -> list[_Run]:
    """The significant runs of steps in each square of one grid, none overlapping a better one."""
    side, offset, ahead = grid
    square = squares(
        visits.position + ahead * side * visits.direction.astype(complex), side, offset
    )
    order = np.argsort(square, kind="stable")
    ends = np.cumsum(np.bincount(square))
    square, step = square[order], visits.step[order]
    weight = _once_each(visits.weight[order], square, visits.visitor[order])
    totals = np.bincount(square, weight)
    starts = np.flatnonzero(np.diff(square, prepend=-1) | np.diff(step, prepend=-1))
    square, step, stops = square[starts], step[starts], np.append(starts[1:], len(order))
    counts = np.add.reduceat(weight, starts)
    before = np.append(0, np.cumsum(counts))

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
        inside = slice(start, end + 1)
        if not is_taken[inside].any() and not _is_lumpy(
            counts[inside], step[end] - step[start] + 1
        ):
            is_taken[inside], code = True, square[start]
            own = np.arange(ends[code - 1] if code else 0, ends[code])
            middle = complex(visits.position[order[starts[start] : stops[end]]].mean())
            runs.append(
                _Run(ratio, int(step[start]), int(step[end]), middle, side, order[own], weight[own])
            )
    return runs


def _is_lumpy(counts: Floats, steps: int) -> bool:
    """Whether a run with these visits is several short events, and not one long one."""
    busiest = np.searchsorted(np.cumsum(np.sort(counts)[::-1]), counts.sum() / 2) + 1
    return bool(busiest < LUMPY * steps and counts.sum() / 2 >= LEAST_VISITS * busiest)


def _best_steps(run: _Run, visits: Visits, clock: _Clock) -> tuple[int, int]:
    """The run's first and last step, after moving each to where it gives most evidence."""
    steps, slot = np.unique(visits.step[run.photos], return_inverse=True)
    before = np.append(0, np.cumsum(np.bincount(slot, run.weight)))
    start, end = np.searchsorted(steps, [run.first, run.last]).tolist()
    leeway = (run.last - run.first) // 2 + 2
    low, high = np.searchsorted(steps, [run.first - leeway, run.last + leeway + 1]).tolist()
    for _ in range(2):
        tried = np.arange(low, end + 1)
        inside = before[end + 1] - before[tried]
        start = tried[clock.judge(inside, before[-1], steps[tried], steps[end])[0].argmax()]
        tried = np.arange(start, high)
        inside = before[tried + 1] - before[start]
        end = tried[clock.judge(inside, before[-1], steps[start], steps[tried])[0].argmax()]
    return int(steps[start]), int(steps[end])
