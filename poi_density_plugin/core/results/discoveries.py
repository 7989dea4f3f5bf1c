"""Discovered subjects with their viewpoints, and events, as tables."""

from __future__ import annotations

import numpy as np
import shapely

from ..arrays import expand
from ..discover.events import FoundEvents
from ..discover.result import Discovery
from ..geodesy import Frame
from ..job import Job
from ..viewpoints import Viewpoint, favourite_viewpoints
from .subjects import Subjects
from .table import OutputTable, moments, texts

#: Prior: more for one subject would crowd the map.
MOST_VIEWPOINTS = 5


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
    seen, places = subjects.located.observations, subjects.located.locations
    found = [
        favourite_viewpoints(seen, rows, Frame(place.longitude, place.latitude))[:MOST_VIEWPOINTS]
        for place, rows in zip(job.steps(places), seen.group_rows())
    ]
    subject, turn = expand(np.array([len(own) for own in found], int))
    table = np.reshape([each for own in found for each in own], (-1, len(Viewpoint._fields)))
    spots = Viewpoint(*table.T)
    columns = {
        "group": texts(seen.group_names)[subject],
        "name": subjects.leading["name"][subject],
        "rank": turn + 1,
        "azimuth": spots.azimuth,
        "range_m": spots.distance,
        "n_obs": np.asarray(spots.photos, int),
        "n_users": np.asarray(spots.people, int),
    }
    return OutputTable(columns, shapely.points(spots.longitude, spots.latitude), "Point")


def event_subjects(found: FoundEvents) -> Subjects:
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
