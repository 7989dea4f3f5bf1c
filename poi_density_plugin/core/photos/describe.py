"""From a photo file to its record: which tag is believed for what."""

from __future__ import annotations

from collections.abc import Sequence
from typing import BinaryIO

from .aim import read_aim
from .headers.formats import read_header
from .headers.jpeg import Decode, is_cut_short
from .headers.source import Truncated
from .optics import field_of_view
from .position import read_altitude, read_position
from .record import Photo
from .setting import read_exposure
from .sidecars import read_sidecars
from .times import read_time
from .values import TagValues

#: XMP's comes first, since only its encoding is certain.
_ARTISTS = ("creator", "Artist", "By-line", "XPAuthor", "CameraOwnerName", "OwnerName")
_SERIALS = ("BodySerialNumber", "SerialNumber", "CameraSerialNumber", "DroneSerialNumber")


def describe(
    file: BinaryIO, path: str, sidecars: Sequence[str] = (), decode: Decode | None = None
) -> Photo:
    """What an open file and its sidecars say. Raises `UnusablePhoto` if they give no position."""
    header = read_header(file)
    if header.open_ended and is_cut_short(file, decode):
        raise Truncated
    has_all = read_sidecars(sidecars, header)
    tags = TagValues(header)
    photo = Photo(*read_position(tags), path=path)
    if not has_all:
        photo.add_note("its sidecar file cannot be read")
    read_aim(photo, tags)
    read_time(photo, tags)
    read_exposure(photo, tags)
    photo.fov, photo.fov_source = field_of_view(header, tags)
    make, model = tags.text("Make") or "", tags.text("Model") or ""
    repeats_make = model.lower().startswith(make.lower().partition(" ")[0])
    photo.camera = (model if repeats_make else f"{make} {model}".strip()) or None
    photo.author = _first_name(tags.texts(*_ARTISTS), make, model)
    photo.user = photo.author or _first_name(tags.texts(*_SERIALS), make, model)
    photo.tags = _keywords(tags, make)
    photo.position_error = tags.positive(
        "GPSHPositioningError", "Camera:GPSXYAccuracy", "RtkStdLon", "RtkStdLat"
    )
    photo.altitude = read_altitude(tags)
    if (orientation := tags.positive("Orientation")) and orientation <= 8:
        photo.orientation = int(orientation)
    if tags.merged.get("GPSStatus") == "V":
        photo.add_note("position may be stale: the receiver had no fix")
    return photo


def _keywords(tags: TagValues, make: str) -> str | None:
    if tags.merged.keys().isdisjoint(("subject", "Keywords", "XPKeywords")):
        return None
    keywords, older = tags.texts("subject"), tags.texts("Keywords")
    # IPTC repeats XMP's keywords, often in an encoding that it does not declare.
    keywords += filter(str.isascii, older) if keywords else older
    if make != "DJI":  # which keeps its shooting mode there
        keywords += [word for text in tags.texts("XPKeywords") for word in text.split(";")]
    return ";".join(dict.fromkeys(filter(None, map(str.strip, keywords)))) or None


def _first_name(names: list[str], make: str, model: str) -> str | None:
    """Never the camera's make or model, which would make all its owners one person."""
    for name in names:
        refused = make.lower(), model.lower(), f"{make} {model}".lower()
        if name.lower() not in refused and name.strip("0"):
            return name
    return None
