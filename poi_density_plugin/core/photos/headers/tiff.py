"""TIFF's directories of tags, which are also the body of an EXIF block (CIPA DC-008)."""

from __future__ import annotations

import html
import math
import re
import struct
from contextlib import suppress
from typing import Any, Callable

from .iptc import read_iptc
from .source import Damaged, Header, Source, Values
from .xmp import read_xmp

Read = Callable[[int, int], bytes]

IMAGE_TAGS = {
    0x0100: "ImageWidth",
    0x0101: "ImageLength",
    0x010F: "Make",
    0x0110: "Model",
    0x0112: "Orientation",
    0x0132: "ModifyDate",
    0x013B: "Artist",
    0x02BC: "XMP",
    0x83BB: "IPTC",
    0x8769: "ExifIFD",
    0x8825: "GPSIFD",
    0x9003: "DateTimeOriginal",
    0x9004: "DateTimeDigitized",
    0x9011: "OffsetTimeOriginal",
    0x920A: "FocalLength",
    0x9C9D: "XPAuthor",
    0x9C9E: "XPKeywords",
    0xA002: "PixelXDimension",
    0xA003: "PixelYDimension",
    0xA20E: "FocalPlaneXResolution",
    0xA210: "FocalPlaneResolutionUnit",
    0xA405: "FocalLengthIn35mmFilm",
    0xA430: "CameraOwnerName",
    0xA431: "BodySerialNumber",
    0xA480: "GDALMetadata",
    0xC62F: "CameraSerialNumber",
}
GPS_TAGS = {
    1: "GPSLatitudeRef",
    2: "GPSLatitude",
    3: "GPSLongitudeRef",
    4: "GPSLongitude",
    5: "GPSAltitudeRef",
    6: "GPSAltitude",
    7: "GPSTimeStamp",
    9: "GPSStatus",
    16: "GPSImgDirectionRef",
    17: "GPSImgDirection",
    29: "GPSDateStamp",
    31: "GPSHPositioningError",
}
#: Tags that hold another format, whatever type they claim.
_BLOCKS = frozenset(("XMP", "IPTC", "XPAuthor", "XPKeywords"))
_TEXT, _RATIONAL = "s", ("II", "ii")
#: Each field type's `struct` code. 129 is EXIF 3's UTF-8, and 16 to 18 are BigTIFF's.
_CODES = dict(enumerate(("B", "s", "H", "I", "II", "b", "B", "h", "i", "ii", "f", "d", "I"), 1))
_CODES.update({16: "Q", 17: "q", 18: "Q", 129: "s"})
_TYPES = {kind: (code, struct.calcsize("<" + code)) for kind, code in _CODES.items()}
#: None of our tags holds more numbers than this.
MOST_NUMBERS = 3
#: By its first four bytes: a file's byte order, and its codes for an entry count and an offset.
LAYOUTS = {
    b"II*\0": ("<", "H", "I"),
    b"MM\0*": (">", "H", "I"),
    b"II+\0": ("<", "Q", "Q"),
    b"MM\0+": (">", "Q", "Q"),
}
_GDAL_ITEM = re.compile(r'<Item name="EXIF_(\w+)"[^<>]*>([^<]*)<')
_GDAL_NUMBER = re.compile(r"\((-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)\)")


def read_tiff(source: Source) -> Header:
    """The header of a TIFF file."""
    header = Header()
    _read_tags(source.read, header)
    width, height = header.exif.get("ImageWidth"), header.exif.get("ImageLength")
    if isinstance(width, int) and isinstance(height, int):
        header.size = width, height
    return header


def read_exif(block: bytes, header: Header) -> None:
    """Add the tags of a JPEG's or HEIC's EXIF block."""

    def read(offset: int, length: int) -> bytes:
        if not 0 <= offset <= len(block) - length:
            raise Damaged
        return block[offset : offset + length]

    _read_tags(read, header)


def _read_tags(read: Read, header: Header) -> None:
    layout = LAYOUTS.get(read(0, 4))
    if layout is None:
        raise Damaged
    width = struct.calcsize("<" + layout[2])
    (first,) = struct.unpack(layout[0] + layout[2], read(width, width))
    tags = _directory(read, layout, first, IMAGE_TAGS)
    if isinstance(tags.get("ExifIFD"), int):
        with suppress(Damaged):  # the position may be intact even so
            tags.update(_directory(read, layout, tags["ExifIFD"], IMAGE_TAGS))
    if isinstance(tags.get("GPSIFD"), int) and tags["GPSIFD"]:
        tags.update(_directory(read, layout, tags["GPSIFD"], GPS_TAGS))
    if "XMP" in tags:
        read_xmp(tags.pop("XMP"), header)
    if "IPTC" in tags:
        read_iptc(tags.pop("IPTC"), header)
    for name in ("XPAuthor", "XPKeywords"):
        if name in tags:
            tags[name] = tags[name].decode("utf-16-le", "replace").partition("\0")[0]
    if "GDALMetadata" in tags:
        tags = {**_gdal_tags(str(tags.pop("GDALMetadata"))), **tags}
    header.exif = {**tags, **header.exif}


def _directory(read: Read, layout: tuple[str, ...], start: int, names: dict[int, str]) -> Values:
    order, count_code, offset_code = layout
    count_width, width = struct.calcsize(order + count_code), struct.calcsize(order + offset_code)
    (entries,) = struct.unpack(order + count_code, read(start, count_width))
    table = read(start + count_width, entries * (4 + 2 * width))
    tags = {}
    for tag, kind, count, data in struct.iter_unpack(f"{order}HH{offset_code}{width}s", table):
        if tag not in names or kind not in _TYPES or not count:
            continue
        name, (code, size) = names[tag], _TYPES[kind]
        if count * size > width:
            try:
                data = read(struct.unpack(order + offset_code, data)[0], count * size)
            except Damaged:  # editors leave single tags pointing nowhere
                continue
        tags[name] = data[: count * size] if name in _BLOCKS else _value(data, order, code, count)
    return tags


def _value(data: bytes, order: str, code: str, count: int) -> Any:
    if code == _TEXT:
        return data[:count].partition(b"\0")[0].decode("utf-8", "replace").strip()
    numbers = struct.unpack_from(order + code * min(count, MOST_NUMBERS), data)
    if code in _RATIONAL:
        pairs = zip(numbers[::2], numbers[1::2])
        numbers = tuple([above / below if below else math.nan for above, below in pairs])
    return numbers[0] if count == 1 else numbers


def _gdal_tags(xml: str) -> Values:
    """EXIF tags that GDAL carried into a TIFF as text, such as ``(24) (40) (49.0009)``."""
    tags: Values = {}
    for name, text in _GDAL_ITEM.findall(xml):
        if text.startswith("(") and (numbers := tuple(map(float, _GDAL_NUMBER.findall(text)))):
            tags[name] = numbers if len(numbers) > 1 else numbers[0]
        else:
            tags[name] = {"0x00": 0, "0x01": 1}.get(text, html.unescape(text).strip())
    return tags
