"""The segments that come before a JPEG's picture (ITU-T T.81, annex B)."""

from __future__ import annotations

import os
import re
import struct
from typing import BinaryIO, Callable

from .flir import read_flir
from .iptc import read_photoshop
from .source import ByteSource, Damaged, Header, Truncated
from .tiff import read_exif
from .xmp import read_xmp

_APP1, _APP13, START_OF_SCAN, _END_OF_IMAGE = 0xE1, 0xED, 0xDA, 0xD9
START_OF_FRAME = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_EXIF, _XMP, _FLIR = b"Exif\0", b"http://ns.adobe.com/xap/1.0/\0", b"FLIR\0"
END_MARKER, _SAMSUNG_TRAILER = b"\xff\xd9", b"SEFT"
#: Bytes of a segment's marker, its length and the longest of those signatures.
_OPENING = 4 + len(_XMP)
#: Varied bytes without a marker, which change any picture that they are decoded into.
_FILLER = bytes(range(0xFF))
#: Far more than real files have: a depth map or a thermal image takes a few hundred.
MOST_SEGMENTS = 5_000
#: Stray bytes between segments that are stepped over, as decoders do.
LONGEST_GAP = 4_096
#: Coded picture data has a stuffed FF 00 in every few hundred bytes.
TAIL_BYTES = 4_096
#: Bytes. Even a 200-megapixel JPEG is well below this.
LARGEST_DECODED = 500_000_000
_MARKER = re.compile(rb"\xff[^\x00\xff]")
#: Anything but a stuffed byte or a restart marker.
_NOT_PICTURE = re.compile(rb"\xff[^\x00\xd0-\xd7]")

#: Turns a JPEG's bytes into anything that is equal for equal pictures.
Decode = Callable[[bytes], object]


def read_jpeg(source: ByteSource) -> Header:
    """The header of a JPEG file."""
    header, flir, at = Header(), [], 2
    for _ in range(MOST_SEGMENTS):
        opening = source.read(at, max(min(_OPENING, source.size - at), 2))
        marker = opening[1]
        if opening[0] != 0xFF or marker in (0x00, 0xFF):
            at = _next_marker(source, at)
            continue
        if marker == _END_OF_IMAGE:
            break
        start, length = at + 4, int.from_bytes(opening[2:4], "big") - 2
        at = start + length if length > 0 else start
        if marker == _APP1:
            if opening.startswith(_EXIF, 4) and not header.exif.get("GPSLatitude"):
                read_exif(source.read(start + 6, length - 6), header)
            elif opening.startswith(_XMP, 4):
                read_xmp(source.read(start + len(_XMP), length - len(_XMP)), header.xmp)
            elif opening.startswith(_FLIR, 4):
                flir.append((start + 8, length - 8))
        elif marker == START_OF_SCAN:
            header.open_ended = _is_open_ended(source, at)
            break
        elif marker in START_OF_FRAME:
            header.size = struct.unpack(">xHH", source.read(start, 5))[::-1]
        elif marker == _APP13:
            read_photoshop(source.read(start, length), header)
    else:
        raise Damaged
    if flir and "GPSLatitude" not in header.exif:
        read_flir(source, flir, header)
    return header


def is_cut_short(file: BinaryIO, decode: Decode | None) -> bool:
    """Whether a JPEG without an end marker may lack part of its picture too.

    A decoder that has the whole picture takes no notice of the bytes that follow it.
    """
    if decode is None or file.seek(0, os.SEEK_END) > LARGEST_DECODED:
        return True
    file.seek(0)
    content = file.read()
    return decode(content + END_MARKER) != decode(content + _FILLER + END_MARKER)


def _next_marker(source: ByteSource, at: int) -> int:
    found = _MARKER.search(source.read(at, min(LONGEST_GAP, source.size - at)))
    if found is None:
        raise Damaged
    return at + found.start()


def _is_open_ended(source: ByteSource, picture: int) -> bool:
    """Whether the file stops in picture data, and not in a video or another phone's trailer."""
    if source.size <= picture:
        raise Truncated
    if source.read(source.size - 4, 4).endswith((END_MARKER, _SAMSUNG_TRAILER)):
        return False
    start = max(picture, source.size - TAIL_BYTES)
    tail = source.read(start, source.size - start)
    return not _NOT_PICTURE.search(tail) and (start == picture or _is_stuffed(tail))


def _is_stuffed(tail: bytes) -> bool:
    """Whether this is coded data, rather than padding or a table that happens to hold FF 00."""
    return tail.count(b"\xff\x00") > 1 and 8 * tail.count(b"\0") < len(tail)
