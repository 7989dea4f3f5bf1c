"""Writing pictures into a folder that may hold the user's own files."""

from __future__ import annotations

import hashlib
import itertools
import os
import re
import unicodedata
from pathlib import Path

from ...files import replacing
from .imaging import Image, opencv

#: Characters of the group's name kept in a file name, which leaves room in Windows's 260.
MAX_NAME = 40


def file_stem(group: str | None, icon: Image) -> str:
    """Safe letters from the group's name, then a digest of the whole name and of the icon.

    A changed icon gets a new name, so QGIS never shows a cached picture in its place.
    """
    plain = unicodedata.normalize("NFKD", group or "").encode("ascii", "ignore").decode()
    letters = "-".join(re.findall("[a-z0-9]+", plain.lower()))[:MAX_NAME] or "icon"
    return f"{letters}-{hashlib.sha256(ascii(group).encode() + icon.tobytes()).hexdigest()[:10]}"


def write_png(folder: Path, stem: str, image: Image) -> Path:
    """Write `image` without replacing anything. A file that already holds it is reused."""
    content = opencv().imencode(".png", image)[1].tobytes()
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.png" for n in itertools.count(1))
    path = next(path for path in paths if _is_free_for(path, content))
    if not os.path.lexists(path):
        with replacing(path) as draft:
            draft.write_bytes(content)
    return path


def _is_free_for(path: Path, content: bytes) -> bool:
    if not os.path.lexists(path):
        return True
    return path.is_file() and os.access(path, os.R_OK) and path.read_bytes() == content
