"""What a download reads from QGIS, and the layer that it leaves there."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from qgis.core import QgsVectorLayer

from ...core.errors import InputError
from ...core.geodesy import wrap_degrees
from ...core.job import Job
from ...core.photos.online.boxes import Box, boxes_of
from ...core.photos.online.source import FIELDS, OnlinePhoto
from ...core.photos.online.tag_search import TagCluster
from ...core.reading.columns import name_of, read_numbers
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import Layer
from ..inputs.transform import Transform
from ..styles.photos import caption, photos_style
from .photo_layer import write_photos

LANDMARK_FIELDS = ("group", "tags", "region_tags", "radius_m")
#: Points along each side of an extent, whose edges bend in longitude and latitude.
GRID_POINTS = 33
_CREDIT = "<p>{}</p>".format(caption('"title", "author", "licence"'))


def read_area(call: Call) -> tuple[Box, ...]:
    """The boxes that hold EXTENT. Without a CRS of its own or a project's, it is in degrees."""
    extent, crs = call.value("Extent", "EXTENT"), call.value("ExtentCrs", "EXTENT")
    x, y = (extent.xMinimum(), extent.xMaximum()), (extent.yMinimum(), extent.yMaximum())
    if not crs.isValid() or crs.authid() == "EPSG:4326":
        return boxes_of(x[0], y[0], x[1], y[1])
    grid_x, grid_y = np.meshgrid(np.linspace(*x, GRID_POINTS), np.linspace(*y, GRID_POINTS))
    longitude, latitude = Transform(crs, call.context).to_degrees(grid_x.ravel(), grid_y.ravel())
    if not np.isfinite(longitude + latitude).all():
        raise InputError(tr("The area reaches beyond what its CRS covers. Choose a smaller one."))
    middle = longitude[len(longitude) // 2]
    longitude = middle + wrap_degrees(longitude - middle)
    bounds = np.array([longitude.min(), latitude.min(), longitude.max(), latitude.max()])
    return boxes_of(*bounds.tolist())


def read_tag_clusters(call: Call, job: Job) -> list[TagCluster]:
    layer = Layer(call, "LANDMARKS")
    spelled = {name: layer.field_named(name, name[:10]) for name in LANDMARK_FIELDS}  # Shapefiles
    if missing := [name for name, found in spelled.items() if not found]:
        message = tr("LANDMARKS must be the output of tag clustering, but it has no field {}.")
        raise InputError(message.format(", ".join(missing)))
    transform, names = layer.transform(), list(filter(None, spelled.values()))
    rows, x, y = layer.read_points(names, job)
    longitude, latitude = transform.to_degrees(x, y)
    groups, tags, regions, radii = (rows.columns[name] for name in names)
    radii = np.nan_to_num(read_numbers(radii), posinf=0)
    placed = np.flatnonzero(np.isfinite(longitude) & (np.abs(latitude) <= 90))
    if len(placed) < len(x):
        job.warn(tr("{} landmarks have no position and are left out.").format(len(x) - len(placed)))
    return [
        TagCluster(
            name_of(groups[row]),
            float(wrap_degrees(longitude[row])),
            float(latitude[row]),
            float(radii[row]),
            *(tuple((name_of(column[row]) or "").split(";")) for column in (tags, regions)),
        )
        for row in placed
    ]


def write_online_photos(call: Call, photos: Sequence[OnlinePhoto], job: Job) -> None:
    has_images = call.is_set("FOLDER")

    def style(layer: QgsVectorLayer) -> None:
        photos_style(layer)
        layer.setMapTipTemplate((layer.mapTipTemplate() if has_images else "") + _CREDIT)
        layer.setDisplayExpression('"title"')

    fields = FIELDS | ({"group": str} if call.is_set("LANDMARKS") else {})
    write_photos(call, photos, job, fields, style)
