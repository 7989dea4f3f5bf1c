"""Discovered subjects with their viewpoints, and events, as tables."""

from __future__ import annotations

import numpy as np
import shapely

from ..discover.events import Events
from ..discover.result import Discovery
from ..discover.viewpoints import Viewpoint, viewpoints
from ..job import Job
from .subjects import Subjects
from .table import OutputTable, moments, texts


def discovered_subjects(found: Discovery) -> Subjects:
    columns = {
        "name": texts(found.names),
        "rank": np.arange(1, len(found.names) + 1),
        "score": found.score,
        "evidence": found.evidence,
    }
    return Subjects(found.subjects(), columns, evidence=found.everything)


def viewpoint_table(subjects: Subjects, job: Job) -> OutputTable:
    """Where each of `discovered_subjects` is most photographed from."""
    table = np.reshape(viewpoints(subjects.located, job), (-1, len(Viewpoint._fields)))
    spots = Viewpoint(*table.T)
    subject = np.asarray(spots.subject, int)
    columns = {
        "group": texts(subjects.located.observations.group_names)[subject],
        "name": subjects.leading["name"][subject],
        "rank": np.asarray(spots.rank, int),
        "azimuth": spots.azimuth,
        "range_m": spots.distance,
        "n_obs": np.asarray(spots.photos, int),
        "n_users": np.asarray(spots.people, int),
    }
    return OutputTable(columns, shapely.points(spots.longitude, spots.latitude), "Point")


def event_subjects(found: Events) -> Subjects:
    numbers = np.reshape([event[:6] for event in found.events], (-1, 6))
    start, end, strength, evidence, occurrences, period = numbers.T
    columns = {
        "name": texts(event.name for event in found.events),
        "rank": np.arange(1, len(start) + 1),
        "start": moments(np.floor(start)),
        "end": moments(np.ceil(end)),
        "strength": strength,
        "evidence": evidence,
        "recurs": occurrences > 1,
        "n_times": occurrences.astype(int),
        "every_days": period,
        "placed_by": texts(event.placed_by for event in found.events),
    }
    return Subjects(found.located, columns)
