"""Writing located subjects: estimates, footprints, uncertainty and sight lines."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
import shapely

from ...core.geodesy import area
from ...core.job import Job
from ...core.locate.result import Located
from ...core.locate.sightlines import sightlines
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import Rows
from ..outputs.sinks import Columns, copy_rows, texts, write_layer
from ..styles import subjects
from ..styles.apply import Style


def write_subjects(
    call: Call,
    located: Located,
    rows: Rows,
    job: Job,
    extra: Columns | None = None,
    extra_style: Style | None = None,
    evidence: Located | None = None,
) -> None:
    """Write whichever of the vector outputs are wanted.

    `extra` columns, a value per subject, go on the estimates and polygons, and `extra_style` is
    applied to those layers after their usual style. Sight lines are drawn from `evidence` if it is
    given, which may hold observations that belong to no subject.
    """
    seen, places, crs = located.observations, located.locations, rows.layer.crs
    names, extra = texts(seen.group_names), dict(extra or {})
    statuses = Counter(place.status for place in places)
    counts = [statuses["located"], statuses["weak"], statuses["failed"]]
    say = job.warn if any(counts[1:]) else job.log
    say(tr("Subjects located: {}, weak: {}, failed: {}.").format(*counts))
    for reason, count in Counter(place.reason for place in places if place.reason).most_common(5):
        job.log(f"  {count} × {reason}")

    def styled(usual: Style) -> Style:
        def style(layer: Any) -> None:
            usual(layer)
            if extra_style:
                extra_style(layer)

        return style

    columns = {
        "group": names,
        **extra,
        "status": texts(place.status for place in places),
        "reason": texts(place.reason for place in places),
        "n_obs": np.bincount(seen.group, minlength=len(names)),
        "n_users": seen.users_per_group(),
        "radius_m": np.array([place.radius for place in places], float),
    }
    points = shapely.points(np.reshape([(p.longitude, p.latitude) for p in places], (-1, 2)))
    points[[place.status == "failed" for place in places]] = None
    style = styled(subjects.estimates_style)
    write_layer(call, "ESTIMATES", columns, points, "Point", crs, style=style, job=job.part(0, 0.1))

    for name, shapes, usual, part in (
        ("FOOTPRINTS", [p.footprint for p in places], subjects.footprints_style, (0.1, 0.2)),
        ("UNCERTAINTY", [p.uncertainty for p in places], subjects.uncertainty_style, (0.2, 0.3)),
    ):
        drawn = [index for index, shape in enumerate(shapes) if shape is not None]
        shapes = [shapes[index] for index in drawn]
        columns = {
            key: np.ma.asarray(values)[drawn] for key, values in {"group": names, **extra}.items()
        }
        columns["area_m2"] = np.array(
            [area(shape) for shape in job.part(*part).steps(shapes)], float
        )
        write_layer(
            call,
            name,
            columns,
            shapes,
            "MultiPolygon",
            crs,
            style=styled(usual),
            job=job.part(part[1], part[1]),
        )

    if call.is_set("SIGHTLINES"):
        evidence = evidence or located
        lines, seen = sightlines(evidence, job.part(0.3, 0.4)), evidence.observations
        columns = {
            "group": texts(seen.group_names)[seen.group],
            "range_m": lines.range,
            "residual": lines.residual,
            "probability": lines.probability,
        }
        copy_rows(
            call,
            "SIGHTLINES",
            rows,
            seen.row,
            columns,
            lines.lines,
            "LineString",
            style=subjects.sightlines_style,
            job=job.part(0.4, 1),
        )
