"""Writing files so that a failed run harms nothing, under names that stay in their folder."""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import OutputError

#: Characters kept of a name. At four bytes each they still fit any file system's 255.
LONGEST_STEM = 50
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@contextmanager
def writing(what: Path | str) -> Iterator[None]:
    """Turns an `OSError` into a message that names `what` could not be written."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"Could not write {what}: {error.strerror or error}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write beside `path`, which takes its place only if the block ends well."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def make_folder(folder: str | Path) -> Path:
    """`folder` as an absolute path, created if it is missing."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"The folder {folder} cannot be created: {error.strerror}.") from error
    return Path(folder).absolute()


def require_writable(path: Path) -> None:
    """Fail now if `path` is locked or cannot be made. An existing file is left as it is."""
    make_folder(path.parent)
    with writing(path):
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            path.open("r+b").close()
        else:
            path.unlink()


def file_stems(names: Iterable[str | None]) -> list[str]:
    """A distinct file name for each of users' names, safe on any system.

    >>> file_stems(["../Dom", "dom", None, "NUL"])
    ['Dom', 'dom_2', 'all', 'NUL_']
    """
    stems, taken = [], set()
    for name in names:
        base = re.sub(r"[^\w-]+", "_", "all" if name is None else name).strip("_-")
        base = (base[:LONGEST_STEM] or "group") + "_" * bool(WINDOWS_DEVICES.fullmatch(base))
        stem, number = base, 1
        while stem.casefold() in taken:
            number += 1
            stem = f"{base}_{number}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems
