"""The boxes of ISO/IEC 14496-12, of which HEIC, AVIF and Canon's CR3 files are made."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from .source import ByteSource, Truncated

#: The boxes of tags come among the first few, and the picture data next to them.
MOST_TOP_BOXES = 64


def top_boxes(source: ByteSource) -> Iterator[tuple[bytes, int, int]]:
    """The type of each box in a file, and where its body starts and ends."""
    at = 0
    for _ in range(MOST_TOP_BOXES):
        if at + 8 > source.size:
            return
        size, kind = struct.unpack(">I4s", source.read(at, 8))
        body = at + (16 if size == 1 else 8)
        if size == 1:
            (size,) = struct.unpack(">Q", source.read(at + 8, 8))
        at = at + size if size else source.size
        if at > source.size and kind in (b"meta", b"moov", b"mdat"):  # others may be a trailer
            raise Truncated
        yield kind, body, at


def boxes_in(data: bytes, at: int = 0) -> Iterator[tuple[bytes, bytes]]:
    """The type and body of each box in `data`."""
    while at + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        if size < 8:
            return
        yield kind, data[at + 8 : at + size]
        at += size
