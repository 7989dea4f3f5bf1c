"""Reading tagged photos, and writing the landmarks found in them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ...core.arrays import expand
from ...core.errors import InputError
from ...core.job import Job
from ...core.reading.columns import name_of
from ...core.results.table import Columns, texts
from ...core.tourist.labels import label_for
from ...core.tourist.landmarks import Landmark, as_groups, find_landmarks
from ...core.tourist.spelling import proper_names
from ...core.tourist.viewpoints import Viewpoint
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import Layer
from ..inputs.observations import Input, read_observations
from ..outputs.sinks import copy_rows, write_layer
from ..styles.apply import Style
from ..styles.landmarks import members_style, viewpoints_style
from .fonts import warn_of_missing_letters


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


def read_labels(call: Call, read: Input, landmarks: Sequence[Landmark], job: Job) -> list[str]:
    """The names to print: as PLACES spells them, or else as the tags do."""
    proper: list[str | None] = [None] * len(landmarks)
    if call.is_set("PLACES"):
        layer = Layer(call, "PLACES")
        layer.transform()
        if not (field := layer.field("PLACES_FIELD") or layer.field_named("name")):
            message = tr("Choose the field that names the places (PLACES_FIELD), out of: {}.")
            raise InputError(message.format(", ".join(layer.fields.names())))
        rows, shapes = layer.read_geometries([field], job.part(0, 0.5))
        names = list(map(name_of, rows.columns[field].tolist()))
        proper = proper_names(landmarks, names, shapes, job.part(0.5, 1))
        message = tr("PLACES spells {} of the {} names.")
        job.log(message.format(len(proper) - proper.count(None), len(proper)))
    labels = [name or label_for(each, read.observations) for name, each in zip(proper, landmarks)]
    if call.is_set("OUTPUT"):
        warn_of_missing_letters(labels, job)
    return labels


def write_landmarks(
    call: Call, read: Input, landmarks: Sequence[Landmark], extra: Columns, style: Style, job: Job
) -> None:
    """Write OUTPUT, with `extra` columns added to the usual ones."""
    columns = {
        "group": texts(landmark.group for landmark in landmarks),
        "name": texts(landmark.name for landmark in landmarks),
        "rank": np.arange(1, len(landmarks) + 1),
        "importance": np.array([landmark.importance for landmark in landmarks]).round(4),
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


def write_viewpoints(
    call: Call,
    read: Input,
    landmarks: Sequence[Landmark],
    viewpoints: Sequence[Sequence[Viewpoint]],
    job: Job,
) -> None:
    owner, turn = expand(np.array([len(own) for own in viewpoints]))
    table = np.reshape([each for own in viewpoints for each in own], (-1, len(Viewpoint._fields)))
    longitude, latitude, azimuth, distance, photos, people = table.T
    columns = {
        "group": texts(landmark.group for landmark in landmarks)[owner],
        "rank": turn + 1,
        "azimuth": azimuth.round() % 360,
        "range_m": distance.round(),
        "n_photos": photos.astype(int),
        "n_users": people.astype(int),
    }
    points, crs = shapely.points(longitude, latitude), read.rows.layer.crs
    write_layer(call, "VIEWPOINTS", columns, points, "Point", crs, style=viewpoints_style, job=job)


def write_members(call: Call, read: Input, landmarks: Sequence[Landmark], job: Job) -> None:
    if not call.is_set("MEMBERS"):
        return
    held = as_groups(read.observations, landmarks, [landmark.photos for landmark in landmarks])
    importance = np.array([landmark.importance for landmark in landmarks]).round(4)
    columns = {
        "group": texts(held.group_names)[held.group],
        "importance": importance[held.group],
        "tagged": np.concatenate([np.isin(each.photos, each.tagged_photos) for each in landmarks]),
    }
    copy_rows(call, "MEMBERS", read.rows, held.row, columns, style=members_style, job=job)
