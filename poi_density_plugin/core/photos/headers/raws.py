"""Raw files that keep their tags elsewhere than a TIFF would, as ExifTool's tables describe."""

from __future__ import annotations

import io
import struct

from .boxes import boxes_in, top_boxes
from .jpeg import read_jpeg
from .source import ByteSource, Header
from .tiff import GPS_TAGS, IMAGE_TAGS, first_directory, read_exif, read_tiff
from .xmp import read_xmp

_CANON_BOX = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
#: Each of these boxes is a TIFF with one directory.
_CANON_TAGS = {b"CMT1": IMAGE_TAGS, b"CMT2": IMAGE_TAGS, b"CMT4": GPS_TAGS}


def read_cr3(source: ByteSource) -> Header:
    """The header of Canon's CR3."""
    header = Header()
    for kind, start, end in top_boxes(source):
        if kind == b"moov":
            for _, body in boxes_in(source.read(start, end - start)):
                for name, block in boxes_in(body, 16) if body.startswith(_CANON_BOX) else ():
                    if name in _CANON_TAGS:
                        read_exif(block, header, _CANON_TAGS[name])
        elif kind == b"uuid" and source.read(start, 16) == _XMP_BOX:
            read_xmp(source.read(start + 16, end - start - 16), header.xmp)
    return header


def read_raf(source: ByteSource) -> Header:
    """The header of Fujifilm's RAF, which is that of its preview."""
    return read_jpeg(source.part(*struct.unpack(">II", source.read(84, 8))))


def read_rw2(source: ByteSource) -> Header:
    """The header of Panasonic's RW2. Only its preview has all the tags."""
    header = read_tiff(source)
    if content := first_directory(source.read, {0x2E: "JpgFromRaw"})[1].get("JpgFromRaw"):
        preview = read_jpeg(ByteSource(io.BytesIO(content)))
        header.exif = preview.exif | header.exif
        header.xmp = preview.xmp | header.xmp
        header.size = preview.size
    return header
