"""Handing whole groups to the workers."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Callable, TypeVar

import numpy as np

from ..arrays import Integers, members
from ..job import SERIAL_JOB, Job
from ..observations import Observations

Result = TypeVar("Result")
Work = Callable[[Observations, Job], Result]

#: Numerical, for a method that takes one group at a time: the rows of a group that could take over
#: a second, and the most groups in a batch, which spreads the cost of handing them over.
LARGE_GROUP, BATCH_GROUPS = 2_000, 16
#: Numerical, for a method that takes many groups at once: the same, and the rows in a batch.
HUGE_GROUP, BATCH_ROWS = 16_000, 4_000
#: Numerical, for plain work on every row: the rows in a part, which then fits a processor's cache.
PART_ROWS = 40_000


def each_group(function: Work[Result], observations: Observations, job: Job) -> list[Result]:
    """`function` of each group's observations, in order. Every group must have a row."""
    if len(observations.group_names) == 1:
        return [function(observations, job)]
    is_large = np.bincount(observations.group) >= LARGE_GROUP
    step = max(1, min(BATCH_GROUPS, int((~is_large).sum()) // (4 * job.threads)))
    batch = np.where(is_large, -np.cumsum(is_large), (np.cumsum(~is_large) - 1) // step)
    return _spread(partial(_one_by_one, function), observations, batch, LARGE_GROUP, job)


def each_batch(function: Work[list[Result]], observations: Observations, job: Job) -> list[Result]:
    """A result for each group, from `function` of several groups that are numbered from 0."""
    sizes = np.bincount(observations.group)
    batch = (np.cumsum(sizes) - sizes) // BATCH_ROWS
    return _spread(partial(_renumbered, function), observations, batch, HUGE_GROUP, job)


def parts_of(observations: Observations) -> list[Integers]:
    """The rows in the order of their groups, cut into parts that each hold whole groups."""
    sizes = np.bincount(observations.group)
    starts = (np.cumsum(sizes) - sizes)[sizes > 0]
    cuts = starts[np.flatnonzero(np.diff(starts // PART_ROWS)) + 1]
    return np.split(np.concatenate(observations.group_rows()), cuts)


def _spread(
    function: Work[list[Result]], observations: Observations, batch: Integers, long: int, job: Job
) -> list[Result]:
    """Run the batches that `batch` puts each group in.

    One with a group of `long` rows gets all the workers to itself, and its own cancel checks.
    """
    batch, sizes = np.unique(batch, return_inverse=True)[1], np.bincount(observations.group)
    count = int(batch.max()) + 1
    groups, rows = (members(codes, count) for codes in (batch, batch[observations.group]))
    alone, shared = (
        [i for i, own in enumerate(groups) if (sizes[own].max() >= long) == is_long]
        for is_long in (True, False)
    )
    *parts, rest = job.parts([*(len(rows[i]) for i in alone), sum(len(rows[i]) for i in shared)])
    done = [function(observations.take(rows[i]), part) for i, part in zip(alone, parts)]
    done += rest.map(partial(_serially, function), [observations.take(rows[i]) for i in shared])
    results = [result for each in done for result in each]
    order = np.argsort(np.concatenate([groups[i] for i in alone + shared]))
    return [results[place] for place in order.tolist()]


def _serially(function: Work[Result], batch: Observations) -> Result:
    return function(batch, SERIAL_JOB)


def _one_by_one(function: Work[Result], batch: Observations, job: Job) -> list[Result]:
    return [
        function(batch.take(np.flatnonzero(batch.group == g)), job) for g in np.unique(batch.group)
    ]


def _renumbered(function: Work[Result], batch: Observations, job: Job) -> Result:
    job.report(0)
    return function(replace(batch, group=batch.group - batch.group.min()), job)
