"""The segments that come before a JPEG's picture (ITU-T T.81, annex B)."""

from __future__ import annotations

import re
import struct

from .flir import read_flir
from .iptc import read_photoshop
from .source import LARGEST_BLOCK, Damaged, Header, Source, Truncated
from .tiff import read_exif
from .xmp import read_xmp

_APP1, _APP13, _START_OF_SCAN, _END_OF_IMAGE = 0xE1, 0xED, 0xDA, 0xD9
_START_OF_FRAME = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_EXIF, _XMP, _FLIR = b"Exif\0", b"http://ns.adobe.com/xap/1.0/\0", b"FLIR\0"
#: Far more than real files have: a depth map or a thermal image takes a few hundred.
MOST_SEGMENTS = 5_000
#: Stray bytes between segments that are stepped over, as decoders do.
LONGEST_GAP = 4_096
#: Coded picture data has a stuffed FF 00 in every few hundred bytes.
TAIL_BYTES = 4_096
_MARKER = re.compile(rb"\xff[^\x00\xff]")
#: Anything but a stuffed byte or a restart marker.
_NOT_PICTURE = re.compile(rb"\xff[^\x00\xd0-\xd7]")


def read_jpeg(source: Source) -> Header:
    """The header of a JPEG file."""
    header, flir, at = Header(), [], 2
    for _ in range(MOST_SEGMENTS):
        lead, marker = source.read(at, 2)
        if lead != 0xFF or marker in (0x00, 0xFF):
            at = _next_marker(source, at)
            continue
        if marker == _END_OF_IMAGE:
            break
        start = at + 4
        length = int.from_bytes(source.read(at + 2, 2), "big") - 2
        at = start + max(length, 0)
        if marker == _START_OF_SCAN:
            _check_complete(source, at)
            break
        if marker in _START_OF_FRAME:
            header.size = struct.unpack(">xHH", source.read(start, 5))[::-1]
        elif marker == _APP13:
            read_photoshop(source.read(start, length), header)
        elif marker == _APP1:
            signature = source.read(start, min(length, len(_XMP)))
            if signature.startswith(_EXIF) and not header.exif.get("GPSLatitude"):
                read_exif(source.read(start + 6, length - 6), header)
            elif signature == _XMP:
                read_xmp(source.read(start + len(_XMP), length - len(_XMP)), header)
            elif signature.startswith(_FLIR):
                flir.append((start + 8, length - 8))
    else:
        raise Damaged
    if flir and "GPSLatitude" not in header.exif and sum(n for _, n in flir) <= LARGEST_BLOCK:
        read_flir(b"".join(source.read(*part) for part in flir), header)
    return header


def _next_marker(source: Source, at: int) -> int:
    found = _MARKER.search(source.read(at, min(LONGEST_GAP, source.size - at)))
    if found is None:
        raise Damaged
    return at + found.start()


def _check_complete(source: Source, picture: int) -> None:
    """Raise if the file stops in the middle of the picture data.

    A missing end marker does not show that, since phones append videos and other trailers.
    """
    if source.size <= picture:
        raise Truncated
    if source.read(source.size - 2, 2) != b"\xff\xd9":
        start = max(picture, source.size - TAIL_BYTES)
        tail = source.read(start, source.size - start)
        if not _NOT_PICTURE.search(tail) and (start == picture or _is_stuffed(tail)):
            raise Truncated


def _is_stuffed(tail: bytes) -> bool:
    """Whether this is coded data, rather than padding or a table that happens to hold FF 00."""
    return tail.count(b"\xff\x00") > 1 and 8 * tail.count(b"\0") < len(tail)
