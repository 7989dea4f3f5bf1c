"""Telling a photo's format from its first bytes, since its extension may be wrong."""

from __future__ import annotations

import struct
from typing import BinaryIO

from .heif import read_heif
from .jpeg import read_jpeg
from .source import Damaged, Header, Source, UnusablePhoto
from .tiff import LAYOUTS, read_tiff

EXTENSIONS = (".jpg", ".jpeg", ".jpe", ".heic", ".heif", ".hif", ".tif", ".tiff")


def read_header(file: BinaryIO) -> Header:
    """The tags of a JPEG, HEIC or TIFF file. Raises `UnusablePhoto` with the reason."""
    source = Source(file)
    try:
        if source.head.startswith(b"\xff\xd8"):
            return read_jpeg(source)
        if source.head[4:8] == b"ftyp":
            return read_heif(source)
        if source.head[:4] in LAYOUTS:
            return read_tiff(source)
    except UnusablePhoto:
        raise
    except (struct.error, LookupError, ValueError) as error:  # a part is missing or too short
        raise Damaged from error
    raise UnusablePhoto("not a JPEG, HEIC or TIFF file" if source.size else "file is empty")
