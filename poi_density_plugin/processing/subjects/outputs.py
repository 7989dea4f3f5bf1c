"""Writing located subjects: estimates, footprints, uncertainty and sight lines."""

from __future__ import annotations

from functools import partial
from typing import Any

from ...core.job import Job
from ...core.results.subjects import Subjects
from ..framework.call import Call
from ..inputs.group_fields import GroupFields
from ..inputs.layers import Rows
from ..outputs.sinks import copy_rows, write_layer
from ..styles import subjects as styles
from ..styles.apply import Style


def write_subjects(
    call: Call,
    subjects: Subjects,
    rows: Rows,
    job: Job,
    extra_style: Style | None = None,
    shared: GroupFields | None = None,
) -> None:
    """Write whichever of the vector outputs are wanted.

    The estimates and polygons get the `shared` fields, and `extra_style` after their usual one.
    """
    subjects.report(job)
    project = rows.layer.transform().from_degrees
    for name, make, usual, part in (
        ("ESTIMATES", lambda _: subjects.estimates(project), styles.estimates_style, (0, 0.1)),
        ("FOOTPRINTS", subjects.footprints, styles.footprints_style, (0.1, 0.2)),
        ("UNCERTAINTY", subjects.uncertainty, styles.uncertainty_style, (0.2, 0.3)),
    ):
        if call.is_set(name):
            table = make(job.part(*part))
            write_layer(
                call,
                name,
                *table[:3],
                crs=rows.layer.crs,
                copied=shared.of(table.groups) if shared else None,
                style=partial(_both, usual, extra_style),
                job=job.part(part[1], part[1]),
            )
    if call.is_set("SIGHTLINES"):
        columns, lines, kind, _, chosen = subjects.sightlines(job.part(0.3, 0.4))
        style, job = styles.sightlines_style, job.part(0.4, 1)
        copy_rows(call, "SIGHTLINES", rows, chosen, columns, lines, kind, style=style, job=job)


def _both(usual: Style, added: Style | None, layer: Any) -> None:
    usual(layer)
    if added:
        added(layer)
