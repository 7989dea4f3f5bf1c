"""Which files in a folder may be photos, and the sidecars of each."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ..job import Job
from . import sidecars
from .headers.formats import EXTENSIONS

#: Where network drives, systems and photo managers keep small copies and deleted files.
_COPIES = re.compile(
    r"@eadir|@__thumb|_?thumb(nail)?s|thmbnl|.*\.lrdata|__macosx"
    r"|[#@]recycle|\$recycle\.bin|#snapshot|@recently-snapshot"
)
#: Left unopened, since a cloud drive would first download all of it.
_VIDEOS = (".mp4", ".mov", ".m4v", ".avi", ".mkv", ".mts", ".lrv", ".lrf", ".insv")
NOT_TEXT = "name is not valid Unicode: rename it"


@dataclass
class Listing:
    #: The files to look into, in order, and the sidecars of those that have any.
    paths: list[str] = field(default_factory=list)
    sidecars: dict[str, list[str]] = field(default_factory=dict)
    #: The path and reason of what is rejected unread.
    rejected: list[tuple[str, str]] = field(default_factory=list)
    #: The folders of thumbnails and deleted files.
    passed_over: list[str] = field(default_factory=list)


def list_files(folder: str, recursive: bool, job: Job) -> Listing:
    """The files in `folder`, less those in hidden subfolders."""
    listing, pending, seen = Listing(), [folder], set()
    while pending:
        job.check()
        current = pending.pop()
        if (real := os.path.realpath(current)) in seen:  # links may lead round in a circle
            continue
        seen.add(real)
        try:
            with os.scandir(current) as found:
                entries = sorted(found, key=lambda entry: entry.name, reverse=True)
        except OSError as error:
            listing.rejected.append((current, f"folder cannot be read: {error.strerror}"))
            continue
        pending += _sort_out(entries, recursive, listing)
    listing.paths.sort()
    return listing


def is_text(name: str) -> bool:
    """Python stands surrogates in for bytes that it cannot decode, and no layer can hold them."""
    return name.isascii() or not any("\ud800" <= char <= "\udfff" for char in name)


def _sort_out(entries: list[os.DirEntry[str]], recursive: bool, listing: Listing) -> list[str]:
    """Add one folder's files to `listing`, and return the subfolders to search."""
    subfolders: list[str] = []
    files, beside = [], {}
    for entry in entries:
        name, is_link = entry.name.lower(), entry.is_symlink()
        is_folder = Path(entry).is_dir() if is_link else entry.is_dir()
        is_file = Path(entry).is_file() if is_link else entry.is_file()
        if is_folder and (name.startswith(".") or not recursive):
            continue
        if is_folder and not is_text(name):
            listing.rejected.append((entry.path, NOT_TEXT))
        elif is_folder:
            (listing.passed_over if _COPIES.fullmatch(name) else subfolders).append(entry.path)
        elif is_file and name.endswith(sidecars.EXTENSIONS):
            beside[name] = entry.path
        elif is_file and not name.endswith(_VIDEOS):
            files.append((name, entry.path))
        elif name.endswith(EXTENSIONS):  # a broken link
            listing.rejected.append((entry.path, "cannot be read: No such file or directory"))
    listing.paths += [path for _, path in files]
    if beside:
        listing.sidecars.update((path, sidecars.sidecars_of(name, beside)) for name, path in files)
    return subfolders
