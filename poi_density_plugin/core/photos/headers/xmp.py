"""The properties of an XMP packet, whether written as attributes or as elements."""

from __future__ import annotations

import re
from functools import lru_cache
from xml.parsers import expat

from .source import Values

#: Prefixes that stay part of a name, because their properties have names as plain as `Yaw`.
#: All others are dropped: makers use several prefixes and namespaces for the same property.
_KEPT_PREFIXES = frozenset(("Camera", "DLS", "xmlns"))
#: Makers mean different things by this prefix, so its namespace is kept as a property.
CAMERA_NAMESPACE = "xmlns:Camera"
_DECLARATION = re.compile(CAMERA_NAMESPACE + r"""\s*=\s*["']([^"']*)""")
_LISTS = frozenset(("Bag", "Seq", "Alt"))


def read_xmp(packet: bytes, properties: Values) -> bool:
    """Add a packet's top-level properties: text, or a tuple of it for a list.

    A structure's fields are named as ExifTool does: ``CameraOrientationNEDYaw``. Returns whether
    the packet is well formed. If it is not, the properties before the fault are kept.
    """
    # XMP allows no document type, and without one there are no entities to expand.
    if b"<!DOCTYPE" in packet:
        return False
    parser = expat.ParserCreate("utf-8")
    reader = _Reader(properties)
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.text.append
    # Cameras pad values with NULs and write names in other encodings; neither should lose the rest.
    text = packet.replace(b"\0", b"").decode("utf-8", "replace")
    text = text.rpartition("<?xpacket end")[0] or text  # and the padding before it is stripped
    if declared := _DECLARATION.search(text):
        properties.setdefault(CAMERA_NAMESPACE, declared[1])
    try:
        parser.Parse(text[max(text.find("<"), 0) :].rstrip(), True)
    except expat.ExpatError:
        return False
    return True


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    prefix, _, local = name.partition(":")
    return name if prefix in _KEPT_PREFIXES else local


class _Reader:
    """Follows rdf:RDF, its descriptions, their properties, and the items or fields of each."""

    def __init__(self, properties: Values) -> None:
        self.properties = properties
        self.text: list[str] = []
        self.items: list[str] = []
        #: Elements open inside rdf:RDF, or -1 outside it.
        self.depth = -1
        #: The property being read, and whether it is a list.
        self.property, self.is_list = "", False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.text.clear()
        if self.depth < 0 and not name.endswith(":RDF"):
            return
        self.depth = depth = self.depth + 1
        if depth == 2:
            self.property, self.is_list = _key(name), False
        elif depth == 3:
            self.is_list = _key(name) in _LISTS
        if attributes and (depth == 1 or (depth in (2, 3) and not self.is_list)):
            owner = self.property if depth > 1 else ""
            for attribute, written in attributes.items():
                if value := written.strip():
                    self.properties.setdefault(owner + _key(attribute), value)

    def end(self, name: str) -> None:
        depth, text = self.depth, "".join(self.text).strip()
        self.text.clear()
        if depth == 2:
            if self.items or text:
                self.properties.setdefault(self.property, tuple(self.items) or text)
            self.items.clear()
        elif depth == 4 and self.is_list:
            self.items.append(text)
        elif text and depth in (3, 4):
            self.properties.setdefault(self.property + _key(name), text)
        if depth >= 0:
            self.depth = depth - 1
