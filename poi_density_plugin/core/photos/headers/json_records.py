"""What Mapillary's apps and Google Takeout say of a photo in JSON, under EXIF's names."""

from __future__ import annotations

import re
from datetime import datetime, timezone
from typing import Any

from ...reading.dates import LATEST
from ..json_values import dig, number, parse_json, text
from .source import Header, Values

#: Degrees by which a program's copy of a position may differ from the camera's: about 10 m.
COPY_TOLERANCE = 1e-4
_MAPILLARY_NUMBERS = {
    "GPSLatitude": "MAPLatitude",
    "GPSLongitude": "MAPLongitude",
    "GPSAltitude": "MAPAltitude",
    "GPSHPositioningError": "MAPGPSAccuracyMeters",
}
_MAPILLARY_TIME = re.compile(r"(\d{4})_(\d\d)_(\d\d)_(\d\d)_(\d\d)_(\d\d)")


def mapillary_tags(description: str) -> Values:
    """The tags in an EXIF description that Mapillary wrote. Its time is in UTC."""
    if '"MAP' not in description:
        return {}
    record = parse_json(description)
    tags: Values = {
        name: value
        for name, key in _MAPILLARY_NUMBERS.items()
        if (value := number(record, key)) is not None
    }
    for key, reference in (("MagneticHeading", "M"), ("TrueHeading", "T")):
        heading = number(record, "MAPCompassHeading", key)
        if heading is not None and heading >= 0:  # an iPhone's is negative where it is unknown
            tags.update(MAPCompassHeading=heading, MAPCompassHeadingRef=reference)
    if time := _MAPILLARY_TIME.match(text(record, "MAPCaptureTime") or ""):
        tags["DateCreated"] = "{}-{}-{}T{}:{}:{}Z".format(*time.groups())
    return tags


def read_takeout(content: bytes, header: Header) -> bool:
    """Add the tags of Takeout's record of a photo, and return whether it could be read.

    `geoData` is the place that Google Photos shows, and `geoDataExif` the one that the camera gave.
    """
    record = parse_json(content)
    shown, original = _place(dig(record, "geoData")), _place(dig(record, "geoDataExif"))
    is_moved = not original or any(
        abs(shown[name] - original[name]) > COPY_TOLERANCE
        for name in shown.keys() - {"GPSAltitude"}
    )
    if is_moved:
        header.sidecar = shown | header.sidecar
    header.other = (original or shown) | header.other
    if 0 < (seconds := number(record, "photoTakenTime", "timestamp") or 0) < LATEST:
        header.other.setdefault(
            "DateCreated", datetime.fromtimestamp(seconds, timezone.utc).isoformat()
        )
    return record is not None


def _place(node: Any) -> Values:
    """Takeout writes 0 for whatever it does not know."""
    latitude, longitude = number(node, "latitude"), number(node, "longitude")
    if latitude is None or longitude is None or not (latitude or longitude):
        return {}
    place = {"GPSLatitude": latitude, "GPSLongitude": longitude}
    return place | ({"GPSAltitude": altitude} if (altitude := number(node, "altitude")) else {})
