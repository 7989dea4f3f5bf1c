"""The chunks of PNG and WebP files that hold EXIF and XMP."""

from __future__ import annotations

import struct
import zlib

from .source import LARGEST_BLOCK, ByteSource, Header, Truncated
from .tiff import read_exif
from .xmp import read_xmp

#: Enough for a gigabyte of PNG in the usual chunks of 8 kB.
MOST_CHUNKS = 131_072
_XMP_KEYWORD = b"XML:com.adobe.xmp"
#: ImageMagick and GIMP keep EXIF as hexadecimal text under these keywords.
_EXIF_KEYWORDS = (b"Raw profile type exif", b"Raw profile type APP1")


def read_png(source: ByteSource) -> Header:
    """The header of a PNG file. The tags may follow the picture."""
    header, at = Header(size=struct.unpack(">II", source.read(16, 8))), 8
    for _ in range(MOST_CHUNKS):
        length, kind = struct.unpack(">I4s", source.read(at, 8))
        if kind == b"IEND" or (kind == b"IDAT" and "GPSLatitude" in header.exif):
            break
        if kind == b"eXIf":
            _read_exif(source.read(at + 8, length), header)
        elif kind in (b"tEXt", b"zTXt", b"iTXt") and length <= LARGEST_BLOCK:
            keyword, _, body = source.read(at + 8, length).partition(b"\0")
            if keyword == _XMP_KEYWORD:
                read_xmp(_text(kind, body), header.xmp)
            elif keyword in _EXIF_KEYWORDS:  # its name and its length come first
                digits = b"".join(_text(kind, body).split()[2:])
                _read_exif(bytes.fromhex(digits.decode("ascii")), header)
        at += length + 12
    return header


def read_webp(source: ByteSource) -> Header:
    """The header of a WebP file."""
    header, at, end = Header(), 12, 8 + int.from_bytes(source.read(4, 4), "little")
    if end > source.size:
        raise Truncated
    for _ in range(MOST_CHUNKS):
        if at + 8 > end:
            break
        kind, length = struct.unpack("<4sI", source.read(at, 8))
        if kind == b"VP8X":
            width, height = (int.from_bytes(source.read(at + n, 3), "little") for n in (12, 15))
            header.size = width + 1, height + 1
        elif kind == b"EXIF":
            _read_exif(source.read(at + 8, length), header)
        elif kind == b"XMP ":
            read_xmp(source.read(at + 8, length), header.xmp)
        at += 8 + length + length % 2
    return header


def _read_exif(block: bytes, header: Header) -> None:
    """Some programs leave JPEG's signature in front."""
    read_exif(block.removeprefix(b"Exif\0\0"), header)


def _text(kind: bytes, body: bytes) -> bytes:
    """What follows a text chunk's keyword, without its flags, language and compression."""
    if kind == b"tEXt":
        return body
    text = body[1:] if kind == b"zTXt" else body[2:].split(b"\0", 2)[2]
    is_packed = kind == b"zTXt" or body[0]
    return zlib.decompressobj().decompress(text, LARGEST_BLOCK) if is_packed else text
