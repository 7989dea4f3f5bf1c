"""Telling a photo's format from its first bytes, since its extension may be wrong."""

from __future__ import annotations

import re
import struct
import zlib
from typing import BinaryIO, Callable

from .chunks import read_png, read_webp
from .heif import BRANDS, read_heif
from .jpeg import read_jpeg
from .raws import read_cr3, read_raf, read_rw2
from .source import ByteSource, Damaged, Header, NotAPicture, UnusablePhoto
from .tiff import LAYOUTS, read_tiff

RAW_EXTENSIONS = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq"),
    *(".kdc", ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2"),
    *(".rwl", ".sr2", ".srf", ".srw", ".x3f"),
)
#: A file with one of these names is missed if it does not import, whatever it holds.
EXTENSIONS = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".heic", ".heif", ".hif", ".avif", ".tif", ".tiff"),
    *(".png", ".webp", ".gif", ".bmp", ".jxl", ".jp2", ".psd", ".tga", ".jxr", ".bpg", ".flif"),
    *(".xcf", ".psp", ".hdr", ".dpx", ".pcd", ".pcx", ".pgf", ".pict", ".ppm", ".pgm", ".lfp"),
    *RAW_EXTENSIONS,
)
#: How the pictures begin whose tags, if they have any, we do not read.
_UNREAD = {
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x6c\x7c]\0\0\0",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "JPEG 2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "Photoshop": rb"8BPS",
    "OpenEXR": rb"\x76\x2f\x31\x01",
    "Canon CRW": rb"II.{4}HEAPCCDR",
    "Minolta MRW": rb"\0MRM",
    "Sigma X3F": rb"FOVb",
}


def read_header(file: BinaryIO) -> Header:
    """The tags of a photo file. Raises `UnusablePhoto` with the reason."""
    source = ByteSource(file)
    try:
        return _reader(source.head)(source)
    except UnusablePhoto:
        raise
    except (struct.error, zlib.error, LookupError, ValueError) as error:  # missing, or too short
        raise Damaged from error


def _reader(head: bytes) -> Callable[[ByteSource], Header]:
    if head.startswith(b"\xff\xd8"):
        return read_jpeg
    if head[4:8] == b"ftyp":
        brands = head[8 : int.from_bytes(head[:4], "big")]
        if brands.startswith(b"crx "):
            return read_cr3
        if any(brand in brands for brand in BRANDS):
            return read_heif
    if head[:4] in LAYOUTS:
        return read_rw2 if head.startswith(b"IIU") else read_tiff
    if head.startswith(b"\x89PNG\r\n\x1a\n"):
        return read_png
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return read_webp
    if head.startswith(b"FUJIFILM"):
        return read_raf
    for name, signature in _UNREAD.items():
        if re.match(signature, head, re.DOTALL):
            raise UnusablePhoto(f"{name} files are not read: export it as a JPEG")
    raise NotAPicture("not a picture in a known format" if head else "file is empty")
