"""The metadata items of a HEIC, HEIF or AVIF file (ISO/IEC 14496-12 and 23008-12)."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from .boxes import boxes_in, top_boxes
from .source import LARGEST_BLOCK, ByteSource, Damaged, Header
from .tiff import read_exif
from .xmp import read_xmp

#: The brands that mark still pictures. Videos have the same boxes.
BRANDS = (b"mif1", b"mif2", b"msf1", b"heic", b"heix", b"heim", b"heis", b"avif", b"avis")


def read_heif(source: ByteSource) -> Header:
    """The header of a HEIF file."""
    boxes = dict(boxes_in(_meta(source), 4))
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
            read_xmp(data, header.xmp)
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


def _meta(source: ByteSource) -> bytes:
    found = [(start, end) for kind, start, end in top_boxes(source) if kind == b"meta"]
    if not found:
        raise Damaged
    return source.read(found[0][0], found[0][1] - found[0][0])


def _metadata_items(iinf: bytes) -> dict[int, bytes]:
    """The type of each EXIF or XMP item, by its number."""
    items = {}
    for _, entry in boxes_in(iinf, 8 if iinf[0] else 6):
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
    boxes = dict(boxes_in(iprp))
    properties, ipma = list(boxes_in(boxes[b"ipco"])), boxes[b"ipma"]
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
