"""TIFF's directories of tags, which are also the body of an EXIF block (CIPA DC-008)."""

from __future__ import annotations

import html
import math
import re
import struct
from contextlib import suppress
from typing import Callable

from .iptc import read_iptc
from .json_records import mapillary_tags
from .source import ByteSource, Damaged, Header, UnusablePhoto, Values
from .xmp import read_xmp

Read = Callable[[int, int], bytes]

IMAGE_TAGS = {
    0x0100: "ImageWidth",
    0x0101: "ImageLength",
    0x010E: "ImageDescription",
    0x010F: "Make",
    0x0110: "Model",
    0x0112: "Orientation",
    0x0132: "ModifyDate",
    0x013B: "Artist",
    0x014A: "SubIFDs",
    0x02BC: "XMP",
    0x829A: "ExposureTime",
    0x829D: "FNumber",
    0x83BB: "IPTC",
    0x8769: "ExifIFD",
    0x8825: "GPSIFD",
    0x8827: "ISOSpeedRatings",
    0x9003: "DateTimeOriginal",
    0x9004: "DateTimeDigitized",
    0x9011: "OffsetTimeOriginal",
    0x9201: "ShutterSpeedValue",
    0x9202: "ApertureValue",
    0x9209: "Flash",
    0x920A: "FocalLength",
    0x9405: "CameraElevationAngle",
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
_SIZE = {0x0100: "ImageWidth", 0x0101: "ImageLength"}
GPS_TAGS = {
    1: "GPSLatitudeRef",
    2: "GPSLatitude",
    3: "GPSLongitudeRef",
    4: "GPSLongitude",
    5: "GPSAltitudeRef",
    6: "GPSAltitude",
    7: "GPSTimeStamp",
    9: "GPSStatus",
    15: "GPSTrack",
    16: "GPSImgDirectionRef",
    17: "GPSImgDirection",
    18: "GPSMapDatum",
    29: "GPSDateStamp",
    31: "GPSHPositioningError",
}
#: Tags that hold another format, whatever type they claim.
_BLOCKS = frozenset(("XMP", "IPTC", "XPAuthor", "XPKeywords", "JpgFromRaw"))
#: Each field type's `struct` code. 129 is EXIF 3's UTF-8, and 16 to 18 are BigTIFF's.
_CODES = dict(enumerate(("B", "s", "H", "I", "II", "b", "B", "h", "i", "ii", "f", "d", "I"), 1))
_CODES.update({16: "Q", 17: "q", 18: "Q", 129: "s"})
#: None of our tags holds more numbers than this.
MOST_NUMBERS = 3


class _Layout:
    """How a file packs numbers: its byte order, and its codes for a count and an offset."""

    def __init__(self, order: str, count: str, offset: str) -> None:
        self.count, self.offset = struct.Struct(order + count), struct.Struct(order + offset)
        self.entry = struct.Struct(f"{order}HH{offset}{self.offset.size}s")
        #: By field type: its code, its size, and how to unpack none to `MOST_NUMBERS` of it.
        self.types = {
            kind: (
                code,
                struct.calcsize(order + code),
                [struct.Struct(order + code * n).unpack_from for n in range(MOST_NUMBERS + 1)],
            )
            for kind, code in _CODES.items()
        }


#: By a file's first four bytes. Olympus and Panasonic put their own numbers in their raw files.
LAYOUTS = {
    **dict.fromkeys((b"II*\0", b"IIRO", b"IIRS", b"IIU\0"), _Layout("<", "H", "I")),
    **dict.fromkeys((b"MM\0*", b"MMOR"), _Layout(">", "H", "I")),
    b"II+\0": _Layout("<", "Q", "Q"),
    b"MM\0+": _Layout(">", "Q", "Q"),
}
_GDAL_ITEM = re.compile(r'<Item name="EXIF_(\w+)"[^<>]*>([^<]*)<')
_GDAL_NUMBER = re.compile(r"\((-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)\)")


def read_tiff(source: ByteSource) -> Header:
    """The header of a TIFF file, or of a raw file that is built like one."""
    header = Header()
    _read_tags(source.read, header, IMAGE_TAGS)
    # A raw file's first picture is a thumbnail, which may have another shape than the sensor.
    pictures, others = [header.exif], header.exif.get("SubIFDs", ())
    for start in others if isinstance(others, tuple) else (others,):
        if isinstance(start, int):
            with suppress(UnusablePhoto):
                pictures.append(_directory(source.read, LAYOUTS[source.head[:4]], start, _SIZE))
    sizes = [(picture.get("ImageWidth"), picture.get("ImageLength")) for picture in pictures]
    whole = [(w, h) for w, h in sizes if isinstance(w, int) and isinstance(h, int)]
    header.size = max(whole, default=None)
    return header


def read_exif(block: bytes, header: Header, names: dict[int, str] = IMAGE_TAGS) -> None:
    """Add the tags of an EXIF block, whose first directory holds the tags in `names`."""
    size = len(block)

    def read(offset: int, length: int) -> bytes:
        if not 0 <= offset <= size - length:
            raise Damaged
        return block[offset : offset + length]

    _read_tags(read, header, names)


def first_directory(read: Read, names: dict[int, str]) -> tuple[_Layout, Values]:
    """How a TIFF is packed, and those of `names` that its first directory holds."""
    layout = LAYOUTS.get(read(0, 4))
    if layout is None:
        raise Damaged
    (first,) = layout.offset.unpack(read(layout.offset.size, layout.offset.size))
    return layout, _directory(read, layout, first, names)


def _read_tags(read: Read, header: Header, names: dict[int, str]) -> None:
    layout, tags = first_directory(read, names)
    if isinstance(tags.get("ExifIFD"), int):
        with suppress(Damaged):  # the position may be intact even so
            tags.update(_directory(read, layout, tags["ExifIFD"], IMAGE_TAGS))
    if isinstance(tags.get("GPSIFD"), int) and tags["GPSIFD"]:
        tags.update(_directory(read, layout, tags["GPSIFD"], GPS_TAGS))
    if "XMP" in tags:
        read_xmp(tags.pop("XMP"), header.xmp)
    if "IPTC" in tags:
        read_iptc(tags.pop("IPTC"), header)
    for name in ("XPAuthor", "XPKeywords"):
        if name in tags:
            tags[name] = tags[name].decode("utf-16-le", "replace").partition("\0")[0]
    if "GDALMetadata" in tags:
        tags = {**_gdal_tags(str(tags.pop("GDALMetadata"))), **tags}
    if "ImageDescription" in tags:
        header.other.update(mapillary_tags(str(tags["ImageDescription"])))
    tags.update(header.exif)
    header.exif = tags


def _directory(read: Read, layout: _Layout, start: int, names: dict[int, str]) -> Values:
    (entries,) = layout.count.unpack(read(start, layout.count.size))
    table = read(start + layout.count.size, entries * layout.entry.size)
    types, width, offset_in = layout.types, layout.offset.size, layout.offset.unpack
    tags: Values = {}
    for tag, kind, count, data in layout.entry.iter_unpack(table):
        if tag not in names or kind not in types or not count:
            continue
        name, (code, size, unpack) = names[tag], types[kind]
        if count * size > width:
            try:
                data = read(offset_in(data)[0], count * size)
            except Damaged:  # editors leave single tags pointing nowhere
                continue
        if name in _BLOCKS:
            tags[name] = data[: count * size]
        elif code == "s":
            tags[name] = data[:count].partition(b"\0")[0].decode("utf-8", "replace").strip()
        elif len(code) == 1:
            numbers = unpack[min(count, MOST_NUMBERS)](data)
            tags[name] = numbers[0] if count == 1 else numbers
        elif count == 1:
            above, below = unpack[1](data)
            tags[name] = above / below if below else math.nan
        else:
            parts = iter(unpack[min(count, MOST_NUMBERS)](data))
            tags[name] = tuple([a / b if b else math.nan for a, b in zip(parts, parts)])
    return tags


def _gdal_tags(xml: str) -> Values:
    """EXIF tags that GDAL carried into a TIFF as text, such as ``(24) (40) (49.0009)``."""
    tags: Values = {}
    for name, text in _GDAL_ITEM.findall(xml):
        if text.startswith("(") and (numbers := tuple(map(float, _GDAL_NUMBER.findall(text)))):
            tags[name] = numbers if len(numbers) > 1 else numbers[0]
        else:
            tags[name] = {"0x00": 0, "0x01": 1}.get(text, html.unescape(text).strip())
    return tags
