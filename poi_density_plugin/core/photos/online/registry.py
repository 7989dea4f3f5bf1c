"""The sources by name. This module imports nothing heavy, since dialogs list them."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from ...errors import InputError

if TYPE_CHECKING:
    from .source import Source

#: Each is a module here, which holds a `Source` of the same name with a capital.
SOURCES = ("commons", "flickr")


def source_type(name: str) -> type[Source]:
    if name not in SOURCES:
        raise InputError(f"The source must be one of {', '.join(SOURCES)}.")
    return getattr(import_module(f".{name}", __package__), name.capitalize())
