"""A header's tags as numbers and text, wherever and however they were written."""

from __future__ import annotations

import math
from typing import Any

from ..reading.columns import parse_number, tidy
from .headers.source import Header


class TagValues:
    """Looks tags up by name: in EXIF first, then in XMP, then in other records."""

    def __init__(self, header: Header) -> None:
        self.blocks = (header.exif, header.xmp, header.other)
        self.merged = {**header.other, **header.xmp, **header.exif}

    def number(self, *names: str) -> float | None:
        """The first finite number under any of these names."""
        for name in names:
            if name in self.merged:
                for block in self.blocks:
                    if name in block and math.isfinite(number := to_number(block[name])):
                        return number
        return None

    def positive(self, *names: str) -> float | None:
        """As `number`, for quantities where cameras write 0 for unknown."""
        for name in names:
            if name in self.merged and (number := self.number(name)) and number > 0:
                return number
        return None

    def texts(self, *names: str) -> list[str]:
        """Every text under these names that is not blank, with lists flattened."""
        found = []
        for name in names:
            if name in self.merged:
                for block in self.blocks:
                    value = block.get(name, ())
                    for item in value if isinstance(value, tuple) else (value,):
                        if isinstance(item, str) and tidy(item := item.strip("\0 ")):
                            found.append(item)
        return found

    def text(self, *names: str) -> str | None:
        return next(iter(self.texts(*names)), None)


def to_number(value: Any) -> float:
    """A tag's number, or its first if it has several. Not finite where it has none."""
    first = value[0] if isinstance(value, tuple) else value
    return parse_number(first) if isinstance(first, str) else float(first)
