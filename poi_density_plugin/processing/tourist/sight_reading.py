"""A layer of landmarks, as it was written or as its user has left it, and what goes with it."""

from __future__ import annotations

import numpy as np
import shapely

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.job import Job
from ...core.reading.columns import example, is_blank, name_of, read_numbers, read_people
from ...core.tourist.labels import edited_label
from ...core.tourist.sights import Sight, edited_order
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import Layer
from .icon_layers import file_paths
from .page import Photos
from .pictures import read_picture

#: Pictures are read for so many sights: more than any page holds.
MOST_PICTURES = 200


class _NamedPoints:
    """Points and fields by their usual names. A field that the layer lacks is all NULL."""

    def __init__(self, call: Call, parameter: str, names: str, job: Job) -> None:
        self.parameter, layer = parameter, Layer(call, parameter)
        layer.transform()
        # Shapefiles keep ten letters of a name.
        self.fields = {name: layer.field_named(name, name[:10]) for name in names.split()}
        rows, shapes = layer.read_geometries(list(filter(None, self.fields.values())), job)
        points = shapely.centroid(shapes)
        self.places = np.column_stack([shapely.get_x(points), shapely.get_y(points)])
        self.is_placed = np.isfinite(self.places).all(axis=1)
        blank = np.full(len(shapes), None)
        self.columns = {
            name: rows.columns.get(own or "", blank) for name, own in self.fields.items()
        }

    def texts(self, name: str) -> list[str | None]:
        return list(map(name_of, self.columns[name].tolist()))

    def numbers(self, name: str, least: float = 0) -> Floats:
        column = self.columns[name]
        numbers = read_numbers(column)
        if (wrong := ~is_blank(column) & ~(np.isfinite(numbers) & (numbers >= least))).any():
            message = tr("In {}, {} holds {}, which is not a number that it can have.")
            raise InputError(message.format(self.parameter, name, example(column, wrong)))
        return numbers


def read_sights(call: Call, job: Job) -> tuple[list[Sight], str | None]:
    """INPUT's sights in the order of their ranks, and the tag that names their region."""
    fields = "group name label rank importance n_users icon credit region_tags"
    table = _NamedPoints(call, "INPUT", fields, job.part(0, 0.3))
    if not (table.fields["label"] or table.fields["name"]):
        raise InputError(tr("INPUT needs a field called label or name, as landmarks have."))
    if not table.is_placed.any():
        raise InputError(tr("INPUT has no landmark with a position."))
    if lost := np.count_nonzero(~table.is_placed):
        job.warn(tr("Landmarks left out for having no position: {}.").format(lost))
    importance = np.nan_to_num(table.numbers("importance"))
    importance = importance / float(importance.max(initial=1))
    order = edited_order(table.numbers("rank", -np.inf), importance)
    order = order[table.is_placed[order]]
    # Sizes follow the order, even where that no longer follows the importance.
    prominence = np.sort(importance[order])[::-1]
    prominence = prominence / prominence[0] if prominence[0] else prominence + 0.2
    groups, credits, people = table.texts("group"), table.texts("credit"), table.numbers("n_users")
    labels = list(map(edited_label, table.texts("label"), table.texts("name"), groups))
    icons = file_paths(call, table.texts("icon"))
    viewpoints = _read_viewpoints(call, job.part(0.3, 0.4))

    sights, unreadable = [], []
    for place, row in enumerate(job.part(0.4, 1).steps(order.tolist())):
        path = icons[row] if place < MOST_PICTURES or call.is_set("EXTENT") else None
        picture = read_picture(path) if path else None
        if path and not picture:
            unreadable.append(path)
        sights.append(
            Sight(
                labels[row],
                float(table.places[row, 0]),
                float(table.places[row, 1]),
                float(importance[row]),
                float(prominence[place]),
                picture,
                tuple(filter(None, (credits[row] or "").split("; "))) if picture else (),
                None if np.isnan(people[row]) else int(people[row]),
                tuple(viewpoints.get(groups[row], ())),
            )
        )
    if unreadable:
        message = tr("Markers stand in for icons that cannot be read: {}, such as {}.")
        job.warn(message.format(len(unreadable), unreadable[0]))
    regions = table.texts("region_tags")
    return sights, next((text.split(";")[0] for row in order if (text := regions[row])), None)


def _read_viewpoints(call: Call, job: Job) -> dict[str | None, list[tuple[float, float]]]:
    viewpoints: dict[str | None, list[tuple[float, float]]] = {}
    if call.is_set("VIEWPOINTS"):
        table = _NamedPoints(call, "VIEWPOINTS", "group rank", job)
        if not table.fields["group"]:
            raise InputError(tr("VIEWPOINTS needs the field group, which joins it to INPUT."))
        groups = table.texts("group")
        for row in np.argsort(table.numbers("rank", -np.inf), kind="stable"):
            if groups[row] and table.is_placed[row]:
                viewpoints.setdefault(groups[row], []).append(tuple(table.places[row].tolist()))
    return viewpoints


def read_photos(call: Call, job: Job) -> Photos | None:
    if not call.is_set("PHOTOS"):
        return None
    layer = Layer(call, "PHOTOS")
    transform, name = layer.transform(), layer.field("USER_FIELD") or layer.field_named("user")
    rows, x, y = layer.read_points([name] if name else [], job)
    longitude, latitude = transform.to_degrees(x, y)
    user = read_people(rows.columns[name]) if name else np.arange(len(x))
    placed = np.isfinite(longitude) & (np.abs(latitude) <= 90) & ((x != 0) | (y != 0))
    return Photos(longitude[placed], latitude[placed], user[placed]) if placed.any() else None
