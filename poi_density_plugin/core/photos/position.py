"""Where a photo was taken."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from operator import truediv
from typing import Any

from .datums import to_wgs84
from .headers.json_records import COPY_TOLERANCE
from .headers.source import UnusablePhoto
from .values import TagValues, to_number

#: Names of the latitude and the longitude. DJI misspells one of its own.
_NAMES = (
    ("GPSLatitude", "GPSLongitude"),
    ("GpsLatitude", "GpsLongitude"),
    ("GpsLatitude", "GpsLongtitude"),
    ("Latitude", "Longitude"),
)
#: XMP's form: degrees, minutes and perhaps seconds between commas, then the hemisphere.
_XMP_COORDINATE = re.compile(r"([-+\d./]+(?:, ?[\d./]+){0,2}) ?([NSEW]?)")


def read_position(tags: TagValues) -> tuple[float, float]:
    """Degrees on WGS 84 from the first block that has usable ones, else `UnusablePhoto`."""
    faults: list[str] = []
    places = _places(tags, faults)
    place, datum = next(places, (None, None))
    if place is None:
        raise UnusablePhoto(faults[0] if faults else "no position recorded")
    if datum is None and "GPSMapDatum" in tags.merged:  # a sidecar may copy a position without it
        datum = next(
            (name for other, name in places if math.dist(place, other) < COPY_TOLERANCE), None
        )
    return to_wgs84(*place, datum) if isinstance(datum, str) else place


def _places(tags: TagValues, faults: list[str]) -> Iterator[tuple[tuple[float, float], Any]]:
    """Each usable position with its datum. The others add their reasons to `faults`."""
    for block in tags.blocks:
        for north, east in _NAMES:
            if north in block and east in block:
                try:
                    place = _checked(
                        _coordinate(block[east], block.get(east + "Ref"), "EW"),
                        _coordinate(block[north], block.get(north + "Ref"), "NS"),
                    )
                except UnusablePhoto as fault:
                    faults.append(str(fault))
                else:
                    yield place, block.get("GPSMapDatum")


def read_altitude(tags: TagValues) -> float | None:
    """Metres. References 1 and 3 mean below the ellipsoid and below the sea (EXIF 3.0)."""
    altitude, block = tags.located("GPSAltitude", "AbsoluteAltitude")
    is_below = to_number(block.get("GPSAltitudeRef", 0)) in (1, 3)
    return -abs(altitude) if altitude and is_below else altitude


def _coordinate(value: Any, reference: Any, hemispheres: str) -> float:
    """Signed degrees, or NaN."""
    letter = reference[:1].upper() if isinstance(reference, str) else ""
    if isinstance(value, tuple) and isinstance(value[0], float):
        parts = list(value)
    elif isinstance(value, str):
        match = _XMP_COORDINATE.fullmatch(value.upper())
        if match is None:
            return math.nan
        parts, letter = list(map(to_number, match[1].split(","))), match[2] or letter
    else:
        parts = list(map(to_number, value if isinstance(value, tuple) else (value,)))
    if len(parts) == 3 and math.isnan(parts[2]) and parts[1] % 1:
        del parts[2]  # decimal minutes, and 0/0 for the seconds
    degrees = sum(map(truediv, map(abs, parts), (1, 60, 3600)))
    if parts[0] < 0 or letter == hemispheres[1]:
        return -degrees
    if letter != hemispheres[0] and isinstance(value, tuple) and degrees > 0:
        raise UnusablePhoto("position has no hemisphere (N, S, E or W)")
    return degrees


def _checked(longitude: float, latitude: float) -> tuple[float, float]:
    if not math.isfinite(longitude + latitude):
        raise UnusablePhoto("position is not a number (such as 0/0)")
    if abs(longitude) > 180 or abs(latitude) > 90:
        raise UnusablePhoto("position is not on Earth")
    if longitude == latitude == 0:
        raise UnusablePhoto("position is exactly 0, 0")
    return longitude, latitude
