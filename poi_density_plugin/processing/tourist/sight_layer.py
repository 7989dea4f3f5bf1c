"""Icons for the landmarks, and the layer that shows more of them as one zooms in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ...core.errors import MissingPackageError
from ...core.job import Job
from ...core.results.table import texts
from ...core.tourist.icons.run import Icon, make_icons
from ...core.tourist.icons.selection import is_named
from ...core.tourist.landmarks import Landmark, as_groups
from ...core.tourist.placement import Symbols, reveal_scales
from ...core.tourist.sights import Sight, icon_photos, positions
from ...core.tourist.viewpoints import Viewpoint
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.observations import Input
from ..styles.landmarks import LABEL_POINTS, sights_style
from .fonts import text_width
from .icon_layers import icon_folder, read_options, read_photo_table
from .landmark_layers import write_landmarks
from .pictures import read_picture

#: Pixels: enough for the largest icon at 300 dots to the inch.
ICON_PIXELS = 400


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
    options = read_options(call, size=ICON_PIXELS)
    for number, landmark in enumerate(landmarks):
        if wish := options.group_photos.get(
            landmark.group
        ):  # it may be a photo that was not tagged
            own = rows[read.observations.row[landmark.photos]]
            is_wish = [is_named(table.paths[row] or "", wish) for row in own]
            photos[number] = np.union1d(photos[number], landmark.photos[is_wish])
    chosen = as_groups(read.observations, landmarks, photos)
    rows = rows[chosen.row]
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


def as_sight(
    landmark: Landmark,
    label: str,
    icon: Icon | None,
    viewpoints: Sequence[Viewpoint],
    has_users: bool,
) -> Sight:
    return Sight(
        label,
        landmark.longitude,
        landmark.latitude,
        importance=round(landmark.importance, 4),
        prominence=round(landmark.importance, 4),
        picture=read_picture(str(icon.icon)) if icon and icon.icon else None,
        credits=icon.credits if icon else (),
        photographers=landmark.n_users if has_users else None,
        viewpoints=tuple((each.longitude, each.latitude) for each in viewpoints),
    )


def write_sights(
    call: Call,
    read: Input,
    landmarks: Sequence[Landmark],
    sights: Sequence[Sight],
    icons: Mapping[str | None, Icon],
    job: Job,
) -> None:
    own = [icons.get(landmark.group) for landmark in landmarks]
    widths = np.array([text_width(sight.label, LABEL_POINTS, bold=True) for sight in sights])
    longitude, latitude = positions(sights)
    extra = {
        "label": texts(sight.label for sight in sights),
        "icon": texts(sight.picture.path if sight.picture else None for sight in sights),
        "canonical": texts(icon.canonical if icon else None for icon in own),
        "n_views": np.array([icon.n_views if icon else 0 for icon in own]),
        "credit": texts("; ".join(sight.credits) or None for sight in sights),
        "size_mm": np.array([sight.size for sight in sights]),
        "height_mm": np.array([sight.height for sight in sights]),
        "max_scale": reveal_scales(longitude, latitude, Symbols.of(sights, widths).full),
    }
    write_landmarks(call, read, landmarks, extra, sights_style, job)
