"""A header's tags as numbers and text, wherever and however they were written."""

from __future__ import annotations

from functools import lru_cache
from math import inf, isfinite
from typing import Any

from ..reading.columns import parse_number, tidy
from .headers.source import Header, Values

#: By this much an angle may change when a program copies it.
ROUNDING = 0.01


class TagValues:
    """Looks tags up by name: in a sidecar first, then in EXIF, in XMP and in other records."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self.blocks = list(filter(None, (header.sidecar, header.exif, header.xmp, header.other)))
        self.merged = {**header.other, **header.xmp, **header.exif, **header.sidecar}

    def is_corrected(self, name: str) -> bool:
        """Whether a sidecar holds this number, and not merely as a copy of the file's."""
        if name not in self.header.sidecar:
            return False
        own = self.header.exif.get(name, self.header.xmp.get(name, inf))
        return abs(to_number(self.header.sidecar[name]) - to_number(own)) > ROUNDING

    def located(self, *names: str) -> tuple[float | None, Values]:
        """The first finite number under any of these names, and the block that holds it."""
        for name in names:
            if name in self.merged:
                for block in self.blocks:
                    if name in block and isfinite(number := to_number(block[name])):
                        return number, block
        return None, {}

    def number(self, *names: str) -> float | None:
        """That number alone."""
        for name in names:
            if name in self.merged:
                value = self.merged[name]
                if type(value) in (float, int) and isfinite(value):  # as nearly all are
                    return float(value)
                return self.located(*names)[0]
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
                        if isinstance(item, str) and (item := _filled(item)):
                            found.append(item)
        return found

    def text(self, *names: str) -> str | None:
        found = self.texts(*names)
        return found[0] if found else None


def to_number(value: Any) -> float:
    """A tag's number, or its first if it has several. Not finite where it has none."""
    first = value[0] if isinstance(value, tuple) else value
    return parse_number(first) if isinstance(first, str) else float(first)


@lru_cache(maxsize=256)  # makes, models and names repeat
def _filled(text: str) -> str:
    text = text.strip("\0 ")
    return text if tidy(text) else ""
