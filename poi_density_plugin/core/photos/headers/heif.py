"""The metadata items of a HEIC or HEIF file (ISO/IEC 14496-12 and 23008-12)."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from .source import LARGEST_BLOCK, Damaged, Header, Source, Truncated
from .tiff import read_exif
from .xmp import read_xmp

#: The `meta` box comes among the first few, and the picture data next to it.
MOST_TOP_BOXES = 64


def read_heif(source: Source) -> Header:
    """The header of a HEIF file."""
    boxes = dict(_boxes(_meta(source), 4))
    header = Header()
    kinds = _metadata_items(boxes[b"iinf"])
    for item, in_meta, extents in _locations(boxes[b"iloc"], kinds):
        if sum(length for _, length in extents) > LARGEST_BLOCK:
            raise Damaged
        data = b"".join(
            boxes[b"idat"][start : start + length] if in_meta else source.read(start, length)
            for start, length in extents
        )
        if kinds[item] != b"Exif":
            read_xmp(data, header)
        elif block := data[4 + int.from_bytes(data[:4], "big") :]:  # editors leave it empty
            read_exif(block, header)
    if b"iprp" in boxes and b"pitm" in boxes:
        header.sideways = False  # in HEIF, EXIF's orientation is only informative
        for kind, body in _properties(boxes[b"iprp"], int.from_bytes(boxes[b"pitm"][4:], "big")):
            if kind == b"ispe":
                header.size = struct.unpack_from(">II", body, 4)
            elif kind == b"irot":
                header.sideways = bool(body[0] & 1)
    return header


def _meta(source: Source) -> bytes:
    meta, at = None, 0
    for _ in range(MOST_TOP_BOXES):
        if at + 8 > source.size:
            break
        size, kind = struct.unpack(">I4s", source.read(at, 8))
        body = at + (16 if size == 1 else 8)
        if size == 1:
            (size,) = struct.unpack(">Q", source.read(at + 8, 8))
        end = at + size if size else source.size
        if kind == b"mdat" and end > source.size:
            raise Truncated
        if kind == b"meta" and meta is None:
            meta = source.read(body, end - body)
        at = end
    if meta is None:
        raise Truncated if at > source.size else Damaged
    return meta


def _boxes(data: bytes, at: int = 0) -> Iterator[tuple[bytes, bytes]]:
    """The type and body of each box in `data`."""
    while at + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        if size < 8:
            return
        yield kind, data[at + 8 : at + size]
        at += size


def _metadata_items(iinf: bytes) -> dict[int, bytes]:
    """The type of each EXIF or XMP item, by its number."""
    items = {}
    for _, entry in _boxes(iinf, 8 if iinf[0] else 6):
        if b"Exif" in entry or b"application/rdf+xml" in entry:
            item, kind = struct.unpack_from(">4xI2x4s" if entry[0] > 2 else ">4xH2x4s", entry)
            if kind in (b"Exif", b"mime"):
                items[item] = kind
    return items


def _locations(
    iloc: bytes, wanted: dict[int, bytes]
) -> Iterator[tuple[int, bool, list[tuple[int, int]]]]:
    """Each wanted item, whether it lies in the `idat` box, and each part's start and length."""

    def number(start: int, width: int) -> int:
        return int.from_bytes(iloc[start : start + width], "big")

    version = iloc[0]
    (offset_width, length_width), (base_width, index_width) = (divmod(b, 16) for b in iloc[4:6])
    id_width, index_width = 4 if version == 2 else 2, index_width if version else 0
    entry = struct.Struct(f">{'I' if version == 2 else 'H'}{2 if version else 0}s2x{base_width}sH")
    extent_width = index_width + offset_width + length_width
    if not length_width:
        raise Damaged
    at, remaining = 6 + id_width, set(wanted)
    for _ in range(number(6, id_width)):
        item, method, base, count = entry.unpack_from(iloc, at)
        first = at + entry.size
        at = first + count * extent_width
        if item in remaining:
            remaining.remove(item)
            origin = int.from_bytes(base, "big")
            extents = [
                (origin + number(part, offset_width), number(part + offset_width, length_width))
                for part in range(first + index_width, at, extent_width)
            ]
            yield item, method == b"\0\1", extents


def _properties(iprp: bytes, primary: int) -> list[tuple[bytes, bytes]]:
    """The property boxes of the main picture, as opposed to its tiles and thumbnails."""
    boxes = dict(_boxes(iprp))
    properties, ipma = list(_boxes(boxes[b"ipco"])), boxes[b"ipma"]
    entry = struct.Struct(">IB" if ipma[0] else ">HB")
    code, width, mask = ("H", 2, 0x7FFF) if ipma[3] & 1 else ("B", 1, 0x7F)
    at = 8
    while at + entry.size <= len(ipma):
        item, count = entry.unpack_from(ipma, at)
        at += entry.size
        if item == primary:
            indices = [index & mask for index in struct.unpack_from(f">{count}{code}", ipma, at)]
            return [properties[index - 1] for index in indices if index]
        at += count * width
    return []
