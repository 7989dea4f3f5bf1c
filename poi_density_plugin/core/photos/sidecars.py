"""The files in which photo managers keep what they know of a photo, beside it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from .headers.json_records import read_takeout
from .headers.source import LARGEST_BLOCK, Header
from .headers.xmp import read_xmp

EXTENSIONS = (".xmp", ".json")
#: Takeout cuts the name of a record to this many characters before it adds ``(1).json``.
TAKEOUT_NAME = 46
#: An edited copy shares the record of its original. The ending is in the account's language.
_TAKEOUT_STEM = re.compile(
    r"(.*?)(?:-(?:edited|bearbeitet|modifié|modificato|editado|bewerkt|edytowane|編集済み))?"
    r"(\(\d+\))?",
    re.DOTALL,
)


def sidecars_of(name: str, present: Mapping[str, str]) -> list[str]:
    """The paths of a photo's XMP file and Takeout record, out of those `present` by name.

    All names are in lower case. darktable and digiKam add to a photo's name; Lightroom and
    Capture One replace its extension.

    >>> sidecars_of("a(1).jpg", {"a.jpg.json": "first", "a.jpg(1).json": "second"})
    ['second']
    """
    stem, dot, extension = name.rpartition(".") if "." in name else (name, "", "")
    match = _TAKEOUT_STEM.fullmatch(stem)
    original, count = (match[1] + dot + extension, match[2] or "") if match else (name, "")
    records = [
        f"{(title + ending)[:TAKEOUT_NAME]}{number}.json"
        for title, number in ((name, ""), (original, count))
        for ending in (".supplemental-metadata", "")
    ]
    kinds = [f"{name}.xmp", f"{stem}.xmp"], [*records, f"{name}.json", f"{stem}.json"]
    found = [next(filter(present.__contains__, names), None) for names in kinds]
    return [present[each] for each in found if each]


def read_sidecars(paths: Sequence[str], header: Header) -> bool:
    """Add their tags to `header`, and return whether all could be read."""
    is_whole = True
    for path in paths:
        try:
            with Path(path).open("rb") as file:
                content = file.read(min(Path(path).stat().st_size, LARGEST_BLOCK))
        except OSError:
            is_whole = False
            continue
        if path.lower().endswith(".xmp"):
            is_whole &= read_xmp(content, header.sidecar)
        else:
            is_whole &= read_takeout(content, header)
    return is_whole
