"""The position and time in a FLIR thermal photo, whose app may write neither to EXIF.

The layout is the one that ExifTool's FLIR tag tables describe.
"""

from __future__ import annotations

import struct
from datetime import datetime, timedelta, timezone

from .source import Header, Values

_CAMERA_RECORD, _GPS_RECORD = 0x20, 0x2B
#: Valid flag, hemispheres, latitude, longitude, altitude, north reference and direction.
_GPS = struct.Struct("<I4xcxcx4xddf36xc11xf")
#: Where the camera record holds Unix seconds, milliseconds, and minutes west of Greenwich.
_TIME_OFFSET = 0x384


def read_flir(block: bytes, header: Header) -> None:
    """Add the tags of the FFF file that a JPEG's FLIR segments make up."""
    if not block.startswith(b"FFF\0"):
        return
    order = ">" if block[0x14:0x16] == b"\0\0" else "<"  # of the version number, about 100
    start, count = struct.unpack_from(order + "II", block, 0x18)
    for kind, offset in struct.iter_unpack(order + "H10xI16x", block[start : start + 32 * count]):
        if kind == _GPS_RECORD:
            header.other.update(_position(block, offset))
        elif kind == _CAMERA_RECORD:
            header.other["DateTimeOriginal"] = _time(block, offset)


def _position(block: bytes, offset: int) -> Values:
    valid, north, east, *numbers, reference, direction = _GPS.unpack_from(block, offset)
    if not valid:
        return {}
    return {
        **dict(zip(("GPSLatitude", "GPSLongitude", "GPSAltitude"), numbers)),
        "GPSLatitudeRef": north.decode("latin-1"),
        "GPSLongitudeRef": east.decode("latin-1"),
        "GPSImgDirection": direction,
        "GPSImgDirectionRef": reference.decode("latin-1"),
    }


def _time(block: bytes, offset: int) -> str:
    order = "<" if block[offset] else ">"  # the record begins with the 16-bit number 2
    seconds, _, west = struct.unpack_from(order + "IIh", block, offset + _TIME_OFFSET)
    return datetime.fromtimestamp(seconds, timezone(timedelta(minutes=-west))).isoformat()
