"""Writing discovered subjects with their viewpoints, and events."""

from __future__ import annotations

import numpy as np
import shapely

from ...core.discover.events import Event, Events
from ...core.discover.result import Discovery
from ...core.discover.viewpoints import Viewpoint, viewpoints
from ...core.job import Job
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import Rows
from ..outputs.sinks import texts, write_layer
from ..styles.discovery import events_style, ranked_style, viewpoints_style
from .outputs import write_subjects


def write_discovery(call: Call, found: Discovery, rows: Rows, job: Job) -> None:
    located, names = found.subjects(), texts(found.names)
    if not located.locations:
        job.warn(tr("No subject was found: the bearings meet nowhere more than by chance."))
    extra = {
        "name": names,
        "rank": np.arange(1, len(names) + 1),
        "score": found.score,
        "evidence": found.evidence,
    }
    write_subjects(call, located, rows, job.part(0, 0.8), extra, ranked_style, found.everything)
    if not call.is_set("VIEWPOINTS"):
        return
    table = np.reshape(viewpoints(located, job.part(0.8, 0.95)), (-1, len(Viewpoint._fields)))
    spots = Viewpoint(*table.T)
    subject = np.asarray(spots.subject, int)
    columns = {
        "group": texts(located.observations.group_names)[subject],
        "name": names[subject],
        "rank": np.asarray(spots.rank, int),
        "azimuth": spots.azimuth,
        "range_m": spots.distance,
        "n_obs": np.asarray(spots.photos, int),
        "n_users": np.asarray(spots.people, int),
    }
    points = shapely.points(spots.longitude, spots.latitude)
    write_layer(
        call,
        "VIEWPOINTS",
        columns,
        points,
        "Point",
        rows.layer.crs,
        style=viewpoints_style,
        job=job.part(0.95, 1),
    )


def write_events(call: Call, found: Events, rows: Rows, job: Job) -> None:
    job.log(tr("Events found: {}.").format(len(found.events)))
    numbers = np.reshape([event[:-1] for event in found.events], (-1, len(Event._fields) - 1))
    start, end, strength, evidence, occurrences, period = numbers.T
    extra = {
        "name": texts(event.name for event in found.events),
        "rank": np.arange(1, len(start) + 1),
        "start": np.floor(start).astype(np.int64).astype("M8[s]"),
        "end": np.ceil(end).astype(np.int64).astype("M8[s]"),
        "strength": strength,
        "evidence": evidence,
        "recurs": occurrences > 1,
        "n_times": occurrences.astype(int),
        "every_days": period,
    }
    write_subjects(call, found.located, rows, job, extra, events_style)
