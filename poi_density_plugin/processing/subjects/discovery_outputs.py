"""Writing discovered subjects with their viewpoints, and events."""

from __future__ import annotations

from ...core.discover.events import FoundEvents
from ...core.discover.result import Discovery
from ...core.job import Job
from ...core.results.discoveries import discovered_subjects, event_subjects, viewpoint_table
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import Rows
from ..outputs.sinks import write_layer
from ..styles.discovery import events_style, ranked_style, viewpoints_style
from .outputs import write_subjects


def write_discovery(call: Call, found: Discovery, rows: Rows, job: Job) -> None:
    subjects = discovered_subjects(found)
    if not subjects.located.locations:
        job.warn(tr("No subject was found: the bearings meet nowhere more than by chance."))
    write_subjects(call, subjects, rows, job.part(0, 0.8), ranked_style)
    if call.is_set("VIEWPOINTS"):
        columns, points, kind, *_ = viewpoint_table(subjects, job.part(0.8, 0.95))
        crs, job = rows.layer.crs, job.part(0.95, 1)
        write_layer(call, "VIEWPOINTS", columns, points, kind, crs, style=viewpoints_style, job=job)


def write_events(call: Call, found: FoundEvents, rows: Rows, job: Job) -> None:
    job.log(tr("Events found: {}.").format(len(found.events)))
    write_subjects(call, event_subjects(found), rows, job, events_style)
