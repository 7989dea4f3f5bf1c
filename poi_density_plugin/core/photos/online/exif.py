"""The EXIF tags that a service has already read out of a photo."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..aim import read_aim
from ..headers.source import Header
from ..json_values import text
from ..optics import field_of_view
from ..setting import read_exposure
from ..values import TagValues
from .source import OnlinePhoto


def apply_exif(photo: OnlinePhoto, tags: Mapping[Any, Any]) -> None:
    """Fill in the direction, exposure and optics from tags by name, in raw or in readable form.

    Services show pictures upright, and give their sizes so.
    """
    exif: dict[str, Any] = {name: value for name in tags if (value := text(tags, name))}
    for name in ("FocalLength", "FocalLengthIn35mmFormat", "GPSHPositioningError"):
        if name in exif:  # as ExifTool names and writes them: "28 mm"
            exif[name.replace("Format", "Film")] = exif[name].rstrip(" m")
    header = Header(exif, size=photo.size, sideways=False)
    values = TagValues(header)
    read_aim(photo, values)
    read_exposure(photo, values)
    photo.fov, photo.fov_source = field_of_view(header, values)
    photo.position_error = values.positive("GPSHPositioningError")
    photo.camera = values.text("Model")
