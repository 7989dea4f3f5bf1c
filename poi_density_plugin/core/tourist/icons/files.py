"""Writing pictures into a folder that may hold the user's own files."""

from __future__ import annotations

import hashlib
import itertools
import re
import unicodedata
from pathlib import Path

from ...errors import OutputError
from .imaging import Image, opencv

#: Characters of the group's name kept in a file name, which leaves room in Windows's 260.
MAX_NAME = 40


def prepare_folder(folder: str | Path) -> Path:
    """`folder` as an absolute path, created if it is missing."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise OutputError(f"The folder {folder} cannot be created: {error}") from error
    return Path(folder).absolute()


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
    try:
        while True:
            path = next(paths)
            try:
                with path.open("xb") as file:
                    file.write(content)
            except FileExistsError:
                if not path.is_file() or path.read_bytes() != content:
                    continue
            return path
    except OSError as error:
        raise OutputError(f"An icon cannot be written in {folder}: {error.strerror}.") from error
