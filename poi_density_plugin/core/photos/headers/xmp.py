"""The properties of an XMP packet, whether written as attributes or as elements."""

from __future__ import annotations

from contextlib import suppress
from xml.parsers import expat

from .source import Header

#: Prefixes that stay part of a name, because their properties have names as plain as `Yaw`.
#: All others are dropped: makers use several prefixes and namespaces for the same property.
_KEPT_PREFIXES = frozenset(("Camera", "DLS"))


def read_xmp(packet: bytes, header: Header) -> None:
    """Add a packet's top-level properties: text, or a tuple of it for a list.

    Of a packet that is not well formed, those before the fault are kept.
    """
    # XMP allows no document type, and without one there are no entities to expand.
    if b"<!DOCTYPE" in packet:
        return
    parser = expat.ParserCreate("utf-8")
    reader = _Reader(header)
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.text.append
    # Cameras pad values with NULs and write names in other encodings; neither should lose the rest.
    text = packet.replace(b"\0", b"").decode("utf-8", "replace")
    with suppress(expat.ExpatError):
        parser.Parse(text[max(text.find("<"), 0) :].rstrip(), True)


class _Reader:
    """Follows rdf:RDF, its descriptions, their properties and the items of their lists."""

    def __init__(self, header: Header) -> None:
        self.properties = header.xmp
        self.text: list[str] = []
        self.items: list[str] = []
        #: Elements open inside rdf:RDF, or -1 outside it.
        self.depth = -1

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.text.clear()
        if self.depth >= 0 or name.endswith(":RDF"):
            self.depth += 1
        if self.depth == 1:
            for attribute, value in attributes.items():
                self._keep(attribute, value.strip())

    def end(self, name: str) -> None:
        if self.depth == 4 and name.endswith(":li"):
            self.items.append("".join(self.text).strip())
        elif self.depth == 2:
            self._keep(name, tuple(self.items) or "".join(self.text).strip())
            self.items.clear()
        self.text.clear()
        self.depth = max(self.depth - 1, -1)

    def _keep(self, name: str, value: str | tuple[str, ...]) -> None:
        prefix, _, local = name.partition(":")
        if value and prefix != "xmlns":
            self.properties.setdefault(name if prefix in _KEPT_PREFIXES else local, value)
