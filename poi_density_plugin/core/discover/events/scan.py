"""Kulldorff's space-time permutation scan, on grids of every size."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...job import Job
from ..plane import coordinates, squares
from .baseline import LEAST_PEOPLE, Baseline
from .visits import Visits

#: Numerical: metres across the smallest squares. Each size is twice the last, and laid at these
#: offsets, so that no small crowd is cut by the edges of all.
SMALLEST, OFFSETS = 40.0, (0.0, 1 / 3, 2 / 3)
#: Numerical: a square is looked at with this share of the needed ratio, since a circle fits better
#: and tags may add to it.
PROMISING = 0.38
#: Prior: a run is several events if half its visits crowd into this share of its steps.
LUMPY = 0.18


class Run(NamedTuple):
    """Steps of time in which one square was unusually busy."""

    log_ratio: float
    first: int
    last: int
    side: float
    #: The photos of its square at all times.
    photos: Integers


def scan(visits: Visits, baseline: Baseline, job: Job) -> list[Run]:
    """The promising runs, the best first."""
    extent = max(float(np.ptp(coordinates(visits.position), axis=0).max()), SMALLEST)
    sides = SMALLEST * 2.0 ** np.arange(max(1, int(math.log2(extent / SMALLEST))))
    grids = [(side, offset) for side in sides.tolist() for offset in OFFSETS]
    found = job.map(partial(_scan_grid, visits, baseline), grids)
    return sorted((run for runs in found for run in runs), key=lambda run: -run.log_ratio)


def _scan_grid(visits: Visits, baseline: Baseline, grid: tuple[float, float]) -> list[Run]:
    """The promising runs in each square of one grid, none overlapping a better one."""
    square = squares(visits.position, *grid)
    order, ends = np.argsort(square, kind="stable"), np.append(0, np.cumsum(np.bincount(square)))
    square, visits = square[order], visits.take(order)
    weight = visits.shares(square)
    totals = np.bincount(square, weight)
    starts = np.flatnonzero(np.diff(square, prepend=-1) | np.diff(visits.step, prepend=-1))
    square, step, counts = square[starts], visits.step[starts], np.add.reduceat(weight, starts)
    before = np.append(0, np.cumsum(counts))

    found, first, length = [np.empty((0, 3))], np.flatnonzero(totals[square] >= LEAST_PEOPLE), 1
    while len(first):
        last = first + length - 1
        inside = before[last + 1] - before[first]
        ratio = baseline.test(inside, totals[square[first]] - inside, step[first], step[last])[0]
        is_promising = ratio >= PROMISING * baseline.needed
        found.append(np.column_stack([v[is_promising] for v in (ratio, first, last)]))
        length += length // 3 + 1
        first = first[first + length <= len(starts)]
        first = first[square[first + length - 1] == square[first]]

    table, is_taken, runs = np.vstack(found), np.zeros(len(starts), bool), []
    for ratio, start, end in table[np.argsort(-table[:, 0], kind="stable")].tolist():
        start, end = int(start), int(end)
        span = slice(start, end + 1)
        if not is_taken[span].any() and not is_lumpy(counts[span], step[end] - step[start] + 1):
            is_taken[span], code = True, square[start]
            photos = order[ends[code] : ends[code + 1]]
            runs.append(Run(ratio, int(step[start]), int(step[end]), grid[0], photos))
    return runs


def is_lumpy(counts: Floats, steps: int) -> bool:
    """Whether a run with these visits is several short events, and not one long one."""
    busiest = np.searchsorted(np.cumsum(np.sort(counts)[::-1]), counts.sum() / 2) + 1
    return bool(busiest < LUMPY * steps and counts.sum() / 2 >= LEAST_PEOPLE * busiest)
