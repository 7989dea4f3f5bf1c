"""Running a method that treats each group on its own."""

from __future__ import annotations

from functools import partial
from typing import Callable, TypeVar

import numpy as np

from ..job import SERIAL_JOB, Job
from ..observations import Observations

Result = TypeVar("Result")

#: A group with this many rows gets all the workers to itself, and its own cancel checks.
LARGE_GROUP = 2_000
#: Smaller groups go to the workers in batches, to spread the cost of handing them over.
BATCH_GROUPS = 16


def each_group(
    function: Callable[[Observations, Job], Result], observations: Observations, job: Job
) -> list[Result]:
    """`function` of each group's observations, in the order of `group_names`."""
    groups = observations.group_rows()
    if len(groups) == 1:
        return [function(observations, job)]
    sizes = np.array([len(rows) for rows in groups])
    results: dict[int, Result] = {}
    done = 0.0
    for group in np.flatnonzero(sizes >= LARGE_GROUP).tolist():
        share = sizes[group] / len(observations)
        results[group] = function(observations.take(groups[group]), job.part(done, done + share))
        done += share
    small = np.flatnonzero(sizes < LARGE_GROUP).tolist()
    step = max(1, min(BATCH_GROUPS, len(small) // (4 * job.threads)))
    batches = [
        [observations.take(groups[group]) for group in small[first : first + step]]
        for first in range(0, len(small), step)
    ]
    finished = job.part(done, 1).map(partial(_run_batch, function), batches)
    results.update(zip(small, [result for batch in finished for result in batch]))
    return [results[group] for group in range(len(groups))]


def _run_batch(
    function: Callable[[Observations, Job], Result], batch: list[Observations]
) -> list[Result]:
    return [function(group, SERIAL_JOB) for group in batch]
