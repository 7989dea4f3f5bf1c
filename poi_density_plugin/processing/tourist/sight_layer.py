"""Icons for the landmarks, and the layer that shows more of them as one zooms in."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.errors import MissingPackageError
from ...core.job import Job
from ...core.tourist.icons.run import Icon, Options, make_icons
from ...core.tourist.landmarks import Landmark, as_groups
from ...core.tourist.placement import Symbols, reveal_scales
from ...core.tourist.sights import Sight, icon_photos, positions
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.observations import Input
from ..outputs.sinks import texts
from ..styles.landmarks import LABEL_POINTS, sights_style, text_width
from .icon_layers import icon_folder, read_group_views, read_photo_table
from .landmark_layers import write_landmarks

#: Pixels: enough for the largest icon at 300 dots to the inch.
ICON_PIXELS = 320


def draw_icons(
    call: Call, read: Input, landmarks: Sequence[Landmark], job: Job
) -> dict[str | None, Icon]:
    """The icons by group. Where there can be none, it says why."""
    if not call.text("PATH_FIELD"):
        job.warn(tr("No photo files were given (PATH_FIELD), so the map has plain markers."))
        return {}
    table = read_photo_table(call, job.part(0, 0.02))
    row_of = {feature: row for row, feature in enumerate(table.rows.feature_ids.tolist())}
    rows = np.array([row_of[feature] for feature in read.rows.feature_ids.tolist()])
    has_file = np.array([bool(path) for path in table.paths])[rows[read.observations.row]]
    photos = [icon_photos(landmark, has_file) for landmark in landmarks]
    chosen = as_groups(read.observations, landmarks, photos)
    rows = rows[chosen.row]
    options = Options(
        size=ICON_PIXELS, group_views=read_group_views(call), max_photos=call.integer("MAX_PHOTOS")
    )
    folder = icon_folder(call)
    try:
        icons = make_icons(
            [table.paths[row] for row in rows],
            [chosen.group_names[group] for group in chosen.group],
            table.users and [table.users[row] for row in rows],
            credits=[table.credits[row] for row in rows],
            indoor=table.indoor and [table.indoor[row] for row in rows],
            folder=folder,
            options=options,
            job=job.part(0.02, 1),
        )
    except MissingPackageError as error:
        job.warn(tr("The map has plain markers. {}").format(error))
        return {}
    call.results["FOLDER"] = folder
    if plain := len(landmarks) - sum(icon.icon is not None for icon in icons):
        message = tr(
            "{} of {} landmarks have no image file that can be read: plain markers stand in."
        )
        job.warn(message.format(plain, len(landmarks)))
    return {icon.group: icon for icon in icons}


def symbols_of(sights: Sequence[Sight]) -> Symbols:
    widths = [text_width(sight.label, LABEL_POINTS, bold=True) for sight in sights]
    return Symbols.of(sights, np.array(widths))


def write_sights(call: Call, read: Input, sights: Sequence[Sight], job: Job) -> None:
    landmarks = [sight.landmark for sight in sights]
    longitude, latitude = positions(sights)
    extra = {
        "importance": np.array([sight.importance for sight in sights]),
        "label": texts(sight.label for sight in sights),
        "icon": texts(sight.picture for sight in sights),
        "canonical": texts(sight.icon.canonical if sight.icon else None for sight in sights),
        "n_views": np.array([sight.icon.n_views if sight.icon else 0 for sight in sights]),
        "credit": texts("; ".join(sight.credits) or None for sight in sights),
        "size_mm": np.array([sight.size for sight in sights]),
        "height_mm": np.array([sight.height for sight in sights]),
        "max_scale": reveal_scales(longitude, latitude, symbols_of(sights).full),
    }
    write_landmarks(call, read, landmarks, extra, sights_style, job)
