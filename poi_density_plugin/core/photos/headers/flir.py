"""The position and time in a FLIR thermal photo, whose app may write neither to EXIF.

The layout is the one that ExifTool's FLIR tag tables describe.
"""

from __future__ import annotations

import struct
from datetime import datetime, timedelta, timezone

from .source import ByteSource, Header, Values

_CAMERA_RECORD, _GPS_RECORD = 0x20, 0x2B
#: Valid flag, hemispheres, latitude, longitude, altitude, north reference, course and direction.
_GPS = struct.Struct("<I4xcxcx4xddf36xc7xff")
#: Where the camera record holds Unix seconds, milliseconds, and minutes west of Greenwich.
_TIME_OFFSET = 0x384
#: Real files have a dozen or two.
MOST_RECORDS = 256


def read_flir(source: ByteSource, segments: list[tuple[int, int]], header: Header) -> None:
    """Add the tags of the FFF file that a JPEG's segments make up, each a start and a length."""

    def read(offset: int, length: int) -> bytes:
        data = b""
        for start, size in segments:
            if offset < size and len(data) < length:
                data += source.read(start + offset, min(length - len(data), size - offset))
            offset = max(offset - size, 0)
        return data

    head = read(0, 32)
    if not head.startswith(b"FFF\0"):
        return
    order = ">" if head[0x14:0x16] == b"\0\0" else "<"  # of the version number, about 100
    start, count = struct.unpack_from(order + "II", head, 0x18)
    index = read(start, 32 * min(count, MOST_RECORDS))
    for kind, offset in struct.iter_unpack(order + "H10xI16x", index):
        if kind == _GPS_RECORD:
            header.other.update(_position(read(offset, _GPS.size)))
        elif kind == _CAMERA_RECORD:
            header.other["DateTimeOriginal"] = _time(read(offset, _TIME_OFFSET + 10))


def _position(record: bytes) -> Values:
    valid, north, east, *numbers, reference, course, direction = _GPS.unpack(record)
    if not valid:
        return {}
    return {
        **dict(zip(("GPSLatitude", "GPSLongitude", "GPSAltitude"), numbers)),
        "GPSLatitudeRef": north.decode("latin-1"),
        "GPSLongitudeRef": east.decode("latin-1"),
        "GPSTrack": course,
        "GPSImgDirection": direction,
        "GPSImgDirectionRef": reference.decode("latin-1"),
    }


def _time(record: bytes) -> str:
    order = "<" if record[0] else ">"  # the record begins with the 16-bit number 2
    seconds, _, west = struct.unpack_from(order + "IIh", record, _TIME_OFFSET)
    return datetime.fromtimestamp(seconds, timezone(timedelta(minutes=-west))).isoformat()
