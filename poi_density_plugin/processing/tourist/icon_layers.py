"""The table of photos that icons are made from, and the layer of icons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    QgsProcessingUtils,
)
from qgis.PyQt.QtCore import QUrl

from ...core.arrays import Objects
from ...core.errors import InputError
from ...core.geodesy import mean_position
from ...core.job import Job
from ...core.photos.indoor import is_indoor
from ...core.reading.columns import example, name_of, parse_number, read_numbers
from ...core.results.table import texts
from ...core.tourist.icons.run import Icon, Options
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import Layer, Rows
from ..outputs.destinations import file_of, input_layer, output_file
from ..outputs.sinks import copy_rows, write_layer
from ..styles.landmarks import icons_style


@dataclass(frozen=True)
class PhotoTable:
    rows: Rows
    #: In degrees, or None.
    shapes: Objects
    paths: list[str | None]
    groups: list[str | None] | None
    users: list[str | None] | None
    importances: list[float] | None
    credits: list[str | None]
    indoor: list[bool] | None


def read_photo_table(call: Call, job: Job) -> PhotoTable:
    layer = Layer(call)
    chosen = [layer.field(f"{name}_FIELD") for name in ("PATH", "GROUP", "USER", "IMPORTANCE")]
    chosen.append(layer.field("AUTHOR_FIELD") or layer.field_named("author", "credit"))
    chosen.append(layer.field("LICENCE_FIELD") or layer.field_named("licence", "license"))
    setting = None if call.flag("KEEP_INDOOR") else layer.field_named("setting")
    rows, shapes = layer.read_geometries(list(filter(None, [*chosen, setting])), job)
    indoor = is_indoor(rows.columns[setting]).tolist() if setting else None
    paths, groups, users, _, authors, licences = (
        list(map(name_of, rows.columns[name].tolist())) if name else None for name in chosen
    )
    importances = None
    if name := chosen[3]:
        numbers = read_numbers(rows.columns[name])
        if (wrong := np.isinf(numbers) | (numbers < 0)).any():
            message = tr("IMPORTANCE_FIELD must hold numbers of 0 or more, but {} holds {}.")
            raise InputError(message.format(name, example(rows.columns[name], wrong)))
        importances = numbers.tolist()
    blank = [None] * len(shapes)
    credits = [
        f"{author} ({licence})" if author and licence else author or licence
        for author, licence in zip(authors or blank, licences or blank)
    ]
    paths = file_paths(call, paths or blank)
    return PhotoTable(rows, shapes, paths, groups, users, importances, credits, indoor)


def file_paths(call: Call, values: Sequence[str | None]) -> list[str | None]:
    """Paths that can be opened: ``file:`` addresses decoded, relative ones from INPUT's folder."""
    layer = input_layer(call, "INPUT")
    place = None if layer is None else file_of(layer)
    folder = (place[0].parent if place else Path()).absolute()

    def resolve(value: str | None) -> str | None:
        if value and value.lower().startswith("file:"):
            return QUrl(value).toLocalFile()
        return str(folder / value) if value and "://" not in value else value

    return [resolve(value) for value in values]


def icon_folder(call: Call) -> str:
    """A saved layer must not depend on a temporary folder, so its icons go beside it."""
    if output_file(call, "FOLDER"):
        return call.value("FileOutput", "FOLDER")
    if layer := output_file(call, "OUTPUT"):
        return str(layer[0].with_name(f"{layer[0].stem}-icons"))
    return QgsProcessingUtils.generateTempFilename("icons")


def read_options(call: Call, **own: Any) -> Options:
    """What `icon_parameters.photo_choices` asks, with an algorithm's `own` options."""
    views = {}
    for group, view in call.pairs("GROUP_VIEWS"):
        number = parse_number(view)
        if not number.is_integer():
            message = tr("GROUP_VIEWS needs a whole number after the group {!r}.")
            raise InputError(message.format(group))
        views[group] = int(number)
    photos, most = dict(call.pairs("GROUP_PHOTOS")), call.integer("MAX_PHOTOS")
    return Options(group_views=views, group_photos=photos, max_photos=most, **own)


def write_icons(call: Call, photos: PhotoTable, icons: Sequence[Icon], job: Job) -> None:
    """Write OUTPUT and REJECTED."""
    columns = {
        "group": texts(icon.group for icon in icons),
        "icon": texts(str(icon.icon) if icon.icon else None for icon in icons),
        "canonical": texts(icon.canonical for icon in icons),
        "n_views": np.array([icon.n_views for icon in icons]),
        "importance": np.array([icon.importance for icon in icons]).round(4),
        "credit": texts(icon.credit or None for icon in icons),
        "status": texts(icon.status for icon in icons),
        "reason": texts(icon.reason or None for icon in icons),
        "view": np.ma.masked_equal([icon.view for icon in icons], 0),
        "n_photos": np.array([icon.n_photos for icon in icons]),
    }
    layer = photos.rows.layer
    if layer.has_geometry:
        points = [_middle(photos.shapes[list(icon.view_rows)]) for icon in icons]
        write_layer(call, "OUTPUT", columns, points, "Point", layer.crs, style=icons_style, job=job)
    else:
        write_layer(call, "OUTPUT", columns, job=job)
    skipped = dict(sorted(entry for icon in icons for entry in icon.skipped.items()))
    rows, reasons = np.array(list(skipped), int), {"reason": texts(skipped.values())}
    copy_rows(call, "REJECTED", photos.rows, rows, reasons, job=job.part(1, 1))


def _middle(shapes: Objects) -> shapely.Point | None:
    places = shapely.get_coordinates(shapes)
    places = places[np.isfinite(places).all(axis=1) & places.any(axis=1)]
    return shapely.Point(mean_position(*places.T)) if len(places) else None
