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

#: One subject is drawn between two looks at the cancel button, and a layer takes about 0.5 kB a
#: row to write.
MAX_COUNT, MAX_OBSERVATIONS = 1_000_000, 10_000_000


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
    if sizes.max() > MAX_COUNT or sizes.sum() > MAX_OBSERVATIONS:
        raise LimitError(
            f"The limit is {MAX_COUNT:,} observations a subject and {MAX_OBSERVATIONS:,} in all. "
            f"A count of {min(MAX_COUNT, MAX_OBSERVATIONS // len(sizes)):,} for each would work."
        )
    truth, draws, people = Truth.of(subjects), [], 0
    for index in job.steps(range(len(truth))):
        rng = np.random.default_rng([seed, index])
        sightings = model.observe(truth.shapes[index], int(sizes[index]), rng)
        frame = Frame(truth.longitude[index], truth.latitude[index])
        place = frame.unproject(sightings.position.real, sightings.position.imag)
        true_north = frame.project_bearings(*place, 0.0)[2]
        draws.append(
            (*place, sightings.heading - true_north, people + sightings.person, sightings.relevant)
        )
        people += int(sightings.person.max()) + 1
    longitude, latitude, heading, user, relevant = map(np.concatenate, zip(*draws))
    observations = replace(
        Observations.of(wrap_degrees(longitude), latitude, np.degrees(heading)),
        group=np.repeat(np.arange(len(truth)), sizes),
        user=user,
        group_names=tuple(map(str, range(1, len(truth) + 1)) if names is None else names),
    )
    return Simulation(observations, relevant)


def read_counts(
    column: Objects, labels: Sequence[str | None], names: Sequence[str | None]
) -> Integers:
    """A count for each of `names`: the sum of the cells whose label is that name."""
    counts = read_numbers(column)
    unusable = ~((counts >= 1) & (counts <= MAX_COUNT) & (counts == np.floor(counts)))
    if unusable.any():
        raise InputError(
            f"COUNT_FIELD must hold whole numbers from 1 to {MAX_COUNT:,}, "
            f"not {example(column, unusable)}."
        )
    totals: Counter[str | None] = Counter()
    for label, count in zip(labels, counts.tolist()):
        totals[label] += int(count)
    return np.array([totals[name] for name in names])
