"""Bounded reads from a file, and what is found in its header."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from ...errors import InputError

#: One read of this many bytes covers the whole header of most photos.
HEAD_BYTES = 16_384
#: No block of tags is this large; a damaged length must not make us read a whole file.
LARGEST_BLOCK = 16 * 2**20

Values = dict[str, Any]


class UnusablePhoto(InputError):
    """The message is the reason that the user sees, the same for every photo with that fault."""


class NotAPicture(UnusablePhoto):
    """Worth a word only if the file's name promised a picture."""


class Truncated(UnusablePhoto):
    def __init__(self) -> None:
        super().__init__("file is truncated")


class Damaged(UnusablePhoto):
    def __init__(self) -> None:
        super().__init__("file header is damaged")


@dataclass
class Header:
    """Tags under their EXIF or XMP names. Values are text, numbers, or tuples of either."""

    exif: Values = field(default_factory=dict)
    xmp: Values = field(default_factory=dict)
    #: From IPTC, and makers' and apps' records, which count for less than the two above.
    other: Values = field(default_factory=dict)
    #: The user's corrections, from a file beside the photo. They count for most.
    sidecar: Values = field(default_factory=dict)
    #: Width and height in pixels as stored.
    size: tuple[int, int] | None = None
    #: Whether the container turns the picture on its side. None leaves that to EXIF.
    sideways: bool | None = None
    #: A JPEG that ends in picture data: it is cut short, or only lacks its end marker.
    open_ended: bool = False


class ByteSource:
    """An open binary file, or `size` bytes of it from `start`, read by offset."""

    def __init__(self, file: BinaryIO, start: int = 0, size: int | None = None) -> None:
        self._file, self._start = file, start
        self.head = file.read(HEAD_BYTES if size is None else min(size, HEAD_BYTES))
        self.size = file.seek(0, os.SEEK_END) if size is None else size

    def part(self, offset: int, length: int) -> ByteSource:
        """A file that is embedded in this one."""
        if offset + length > self.size:
            raise Truncated
        return ByteSource(self._file, self._file.seek(self._start + offset), length)

    def read(self, offset: int, length: int) -> bytes:
        """Exactly these bytes."""
        end = offset + length
        if offset < 0 or not 0 <= length <= LARGEST_BLOCK:
            raise Damaged
        if end <= len(self.head):
            return self.head[offset:end]
        if end > self.size:
            raise Truncated
        self._file.seek(self._start + offset)
        return self._file.read(length)
