"""Keywords and the photographer's name in IPTC's older format (IIM 4.2)."""

from __future__ import annotations

import struct

from .source import Header

#: Each is the marker byte, the record number and the dataset number.
_CHARACTER_SET, _KEYWORD, _BY_LINE = b"\x1c\x01\x5a", b"\x1c\x02\x19", b"\x1c\x02\x50"
_UTF8 = b"\x1b%G"
#: The signature and number of the Photoshop resource that holds IPTC in a JPEG.
_RESOURCE = b"8BIM\x04\x04"


def read_photoshop(block: bytes, header: Header) -> None:
    """Add the IPTC tags of a JPEG's Photoshop segment."""
    name = block.find(_RESOURCE) + len(_RESOURCE)
    if len(_RESOURCE) <= name < len(block):
        size = name + (block[name] + 2) // 2 * 2  # a counted string, padded to an even length
        length = int.from_bytes(block[size : size + 4], "big")
        read_iptc(block[size + 4 : size + 4 + length], header)


def read_iptc(block: bytes, header: Header) -> None:
    """Add the tags of a run of IPTC datasets."""
    encoding, keywords, at = "cp1252", [], 0
    while at + 5 <= len(block) and block[at] == 0x1C:
        dataset, length = struct.unpack_from(">3sH", block, at)
        value = block[at + 5 : at + 5 + length]
        at += 5 + length
        if dataset == _CHARACTER_SET and value == _UTF8:
            encoding = "utf-8"
        elif dataset == _KEYWORD:
            keywords.append(value.decode(encoding, "replace"))
        elif dataset == _BY_LINE:
            header.other.setdefault("By-line", value.decode(encoding, "replace"))
    if keywords:
        header.other["Keywords"] = tuple(keywords)
