"""From a photo file to its record: which tag is believed for what."""

from __future__ import annotations

import math
from datetime import datetime, timedelta, timezone
from typing import BinaryIO

from ..reading.dates import parse_datetime
from .headers.formats import read_header
from .optics import field_of_view
from .position import read_position
from .record import Photo
from .values import TagValues, to_number

#: Tags that hold a direction, best first: where the camera points, then where the aircraft does.
#: GPSDestBearing and GPSTrack are not among them: they describe the journey.
DIRECTION_TAGS = (
    "GimbalYawDegree",
    "CameraYawDegree",
    "GPSImgDirection",
    "PoseHeadingDegrees",
    "Camera:Yaw",
    "FlightYawDegree",
)
_ARTISTS = ("Artist", "creator", "By-line", "XPAuthor", "CameraOwnerName", "OwnerName")
_SERIALS = ("BodySerialNumber", "SerialNumber", "CameraSerialNumber", "DroneSerialNumber")
#: No clock in a camera with a satellite receiver is right if it shows an earlier year.
FIRST_YEAR = 1981


def describe(file: BinaryIO, path: str) -> Photo:
    """What an open file says of itself. Raises `UnusablePhoto` if it has no position."""
    header = read_header(file)
    tags = TagValues(header)
    photo = Photo(*read_position(tags), path=path)
    _read_direction(photo, tags)
    photo.fov, photo.fov_source = field_of_view(header, tags)
    photo.taken = _time_taken(tags)
    if photo.taken is None and (edited := _first_time(tags, "ModifyDate", "DateTime")):
        photo.taken = edited
        photo.add_note("time is that of the last edit")
    make, model = tags.text("Make") or "", tags.text("Model") or ""
    repeats_make = model.lower().startswith(make.lower().partition(" ")[0])
    photo.camera = (model if repeats_make else f"{make} {model}".strip()) or None
    camera_names = {make, model, f"{make} {model}"}
    photo.author = _first_name(tags.texts(*_ARTISTS), camera_names)
    photo.user = photo.author or _first_name(tags.texts(*_SERIALS), camera_names)
    keywords = tags.texts("subject", "Keywords")
    if make != "DJI":  # which keeps its shooting mode there
        keywords += [word for text in tags.texts("XPKeywords") for word in text.split(";")]
    photo.tags = ";".join(dict.fromkeys(filter(None, map(str.strip, keywords)))) or None
    photo.position_error = tags.positive(
        "GPSHPositioningError", "Camera:GPSXYAccuracy", "RtkStdLon", "RtkStdLat"
    )
    photo.altitude = tags.number("GPSAltitude", "AbsoluteAltitude")
    if photo.altitude and tags.number("GPSAltitudeRef") == 1:
        photo.altitude = -abs(photo.altitude)
    if (orientation := tags.positive("Orientation")) and orientation <= 8:
        photo.orientation = int(orientation)
    if tags.merged.get("GPSStatus") == "V":
        photo.add_note("position may be stale: the receiver had no fix")
    return photo


def _read_direction(photo: Photo, tags: TagValues) -> None:
    photo.pitch = tags.number("GimbalPitchDegree", "CameraPitchDegree")
    if photo.pitch is None and (from_nadir := tags.number("Camera:Pitch")) is not None:
        photo.pitch = from_nadir - 90
    for name in filter(tags.merged.__contains__, DIRECTION_TAGS):
        for block in tags.blocks:
            if name in block and math.isfinite(angle := to_number(block[name])):
                photo.azimuth_raw, photo.azimuth_source = angle, name
                reference = str(block.get(name + "Ref"))[:1].upper()
                photo.north_ref_raw = reference if reference in ("T", "M") else None
                return


def _time_taken(tags: TagValues) -> datetime | None:
    for text in tags.texts("DateTimeOriginal"):
        zoned = parse_datetime(text + (tags.text("OffsetTimeOriginal") or ""))
        if (moment := zoned or parse_datetime(text)) and moment.year >= FIRST_YEAR:
            return moment
    return _first_time(tags, "DateCreated", "DateTimeDigitized", "CreateDate") or _gps_time(tags)


def _first_time(tags: TagValues, *names: str) -> datetime | None:
    moments = map(parse_datetime, tags.texts(*names))
    return next((moment for moment in moments if moment and moment.year >= FIRST_YEAR), None)


def _gps_time(tags: TagValues) -> datetime | None:
    """EXIF keeps the satellites' date and time apart, and XMP together. Both are UTC."""
    day, clock = _first_time(tags, "GPSDateStamp"), tags.merged.get("GPSTimeStamp")
    if day and isinstance(clock, tuple):
        seconds = sum(to_number(part) * unit for part, unit in zip(clock, (3600, 60, 1)))
        day += timedelta(seconds=seconds if 0 <= seconds <= 86400 else 0)
    moment = day or _first_time(tags, "GPSTimeStamp")
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc) if moment else None


def _first_name(names: list[str], camera_names: set[str]) -> str | None:
    """Never the camera's make or model, which would make all its owners one person."""
    refused = {name.lower() for name in camera_names}
    for name in names:
        if name.lower() not in refused and name.strip("0"):
            return name
    return None
