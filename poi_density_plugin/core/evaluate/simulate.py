"""Seeded observations of known subjects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from ..arrays import Booleans, Integers, Objects
from ..errors import InputError, LimitError
from ..geodesy import Frame, wrap_degrees
from ..job import DEFAULT_JOB, Job
from ..observations import Observations
from ..reading.columns import example, read_numbers
from .metrics import Truth
from .observers import TOURIST, Instrument, Tourist

#: About 4 GB while they are drawn.
MAX_OBSERVATIONS = 20_000_000


class Simulation(NamedTuple):
    #: One group for each subject, in order.
    observations: Observations
    #: Whether each observation is truly of its subject, however wrong its sensors were.
    relevant: Booleans


def simulate(
    subjects: Sequence[shapely.Geometry] | Objects,
    counts: int | Sequence[int] | Integers,
    model: Tourist | Instrument = TOURIST,
    seed: int = 0,
    *,
    names: Sequence[str | None] | None = None,
    job: Job = DEFAULT_JOB,
) -> Simulation:
    """`counts` observations of each longitude/latitude footprint, line or point.

    A subject's observations depend only on its shape, its place in the list and the seed.
    """
    if not len(subjects):
        raise InputError("There is no subject to observe.")
    sizes = np.broadcast_to(counts, len(subjects))
    if sizes.min() < 1 or seed < 0:
        raise InputError("Every subject needs a count of 1 or more, and the seed 0 or more.")
    if sizes.sum() > MAX_OBSERVATIONS:
        raise LimitError(
            f"{sizes.sum():,} observations are more than the limit of {MAX_OBSERVATIONS:,}. "
            f"A count of {MAX_OBSERVATIONS // len(sizes):,} for each subject would work."
        )
    truth = Truth.of(subjects)
    draws = [
        model.observe(truth.shapes[index], int(sizes[index]), np.random.default_rng([seed, index]))
        for index in job.steps(range(len(truth)))
    ]
    position, heading, person, relevant = map(np.concatenate, zip(*draws))
    group = np.repeat(np.arange(len(truth)), sizes)
    frame = Frame(truth.longitude[group], truth.latitude[group])
    longitude, latitude = frame.unproject(position.real, position.imag)
    true_north = frame.project_bearings(longitude, latitude, 0.0)[2]
    people = np.array([draw.person.max() + 1 for draw in draws])
    observations = replace(
        Observations.of(wrap_degrees(longitude), latitude, np.degrees(heading - true_north)),
        group=group,
        user=person + (np.cumsum(people) - people)[group],
        group_names=tuple(map(str, range(1, len(truth) + 1)) if names is None else names),
    )
    return Simulation(observations, relevant)


def read_counts(
    column: Objects, labels: Sequence[str | None], names: Sequence[str | None]
) -> Integers:
    """A count for each of `names`: the sum of the cells whose label is that name."""
    counts = read_numbers(column)
    unusable = ~((counts >= 1) & (counts <= MAX_OBSERVATIONS) & (counts == np.floor(counts)))
    if unusable.any():
        raise InputError(
            f"COUNT_FIELD must hold whole numbers from 1 to {MAX_OBSERVATIONS:,}, "
            f"not {example(column, unusable)}."
        )
    totals: Counter[str | None] = Counter()
    for label, count in zip(labels, counts.tolist()):
        totals[label] += int(count)
    return np.array([totals[name] for name in names])
