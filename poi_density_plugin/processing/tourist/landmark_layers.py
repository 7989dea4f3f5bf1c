"""Reading tagged photos, and writing the landmarks found in them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ...core.job import Job
from ...core.tourist.landmarks import Landmark, as_groups, find_landmarks
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.observations import Input, read_observations
from ..outputs.sinks import Columns, copy_rows, texts, write_layer
from ..styles.apply import Style
from ..styles.landmarks import members_style


def read_landmarks(call: Call, job: Job) -> tuple[Input, list[Landmark]]:
    read = read_observations(call, job.part(0, 0.3), needs_azimuth=False, likes_azimuth=True)
    read.write_rejected(call, job.part(0.3, 0.3))
    if not call.text("USER_FIELD"):
        job.warn(tr("Without USER_FIELD, one busy photographer can pass for a crowd."))
    landmarks = find_landmarks(read.observations, call.integer("MIN_USERS"), job.part(0.3, 1))
    held = sum(len(landmark.photos) for landmark in landmarks)
    message = tr("Landmarks found: {}. They hold {:,} of the {:,} photos.")
    job.log(message.format(len(landmarks), held, len(read.observations)))
    if region := landmarks[0].region_tags:
        job.log(tr("Region-wide tags: {}.").format(", ".join(region)))
    return read, landmarks


def write_landmarks(
    call: Call, read: Input, landmarks: Sequence[Landmark], extra: Columns, style: Style, job: Job
) -> None:
    """Write OUTPUT, with `extra` columns added to the usual ones or put in their place."""
    columns = {
        "group": texts(landmark.group for landmark in landmarks),
        "name": texts(landmark.name for landmark in landmarks),
        "rank": np.arange(1, len(landmarks) + 1),
        "importance": np.array([landmark.importance for landmark in landmarks]),
        "n_users": np.array([landmark.n_users for landmark in landmarks]),
        "n_photos": np.array([len(landmark.photos) for landmark in landmarks]),
        "tags": texts(";".join(landmark.tags) or None for landmark in landmarks),
        "region_tags": texts(";".join(landmark.region_tags) or None for landmark in landmarks),
        "radius_m": np.array([landmark.radius for landmark in landmarks]).round(1),
        "placed_on": texts(landmark.placed_on for landmark in landmarks),
        **extra,
    }
    points = shapely.points([(landmark.longitude, landmark.latitude) for landmark in landmarks])
    write_layer(call, "OUTPUT", columns, points, "Point", read.rows.layer.crs, style=style, job=job)


def write_members(call: Call, read: Input, landmarks: Sequence[Landmark], job: Job) -> None:
    if not call.is_set("MEMBERS"):
        return
    held = as_groups(read.observations, landmarks, [landmark.photos for landmark in landmarks])
    columns = {
        "group": texts(held.group_names)[held.group],
        "importance": np.array([landmark.importance for landmark in landmarks])[held.group],
        "tagged": np.concatenate([np.isin(each.photos, each.tagged_photos) for each in landmarks]),
    }
    copy_rows(call, "MEMBERS", read.rows, held.row, columns, style=members_style, job=job)
