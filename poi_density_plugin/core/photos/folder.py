"""A folder of photo files as records."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from ..reading.rejections import count_of
from .describe import describe
from .directions import to_true_north
from .headers.formats import EXTENSIONS
from .headers.source import UnusablePhoto
from .record import Photo

#: Pictures that we cannot read. They are listed as rejected, whereas other files are passed over.
OTHER_PICTURES = (".png", ".webp", ".avif", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf")
#: Files read between looks at the cancel button: under a second even from a slow share.
BATCH = 16


@dataclass(frozen=True)
class FolderImport:
    """The photos that have a position, and the path and reason of each file that has none."""

    photos: list[Photo]
    rejected: list[tuple[str, str]]


def import_folder(
    folder: str | os.PathLike[str],
    recursive: bool = True,
    declination: float | None = None,
    job: Job = DEFAULT_JOB,
) -> FolderImport:
    """Read every JPEG, HEIC and TIFF file in `folder`, in the order of their paths.

    `declination`, in degrees east, replaces IGRF-14's for magnetic directions.
    """
    if not str(folder) or not Path(folder).is_dir():
        raise InputError(f'The photo folder "{folder}" does not exist, or is not a folder.')
    root = Path(os.path.abspath(folder))  # noqa: PTH100 (links stay as the user named them)
    paths, rejected = _find_photos(str(root), recursive, job)
    if not paths:
        where = "or its subfolders" if recursive else "(subfolders were not searched)"
        others = f" Left out: {_summary(rejected)}." if rejected else ""
        raise InputError(f'There are no JPEG, HEIC or TIFF files in "{folder}" {where}.{others}')
    photos = []
    for first in job.part(0, 0.9).steps(range(0, len(paths), BATCH)):
        for path in paths[first : first + BATCH]:
            try:
                with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs 5%)
                    photos.append(describe(file, path))
                subfolder = path[len(str(root)) :].rpartition(os.sep)[0].strip(os.sep)
                photos[-1].folder = subfolder.replace(os.sep, "/") or root.name
            except UnusablePhoto as fault:
                rejected.append((path, str(fault)))
            except OSError as error:
                rejected.append((path, f"cannot be read: {error.strerror}"))
    if not photos:
        raise InputError(f'No photo in "{folder}" has a usable position ({_summary(rejected)}).')
    to_true_north(photos, declination, job.part(0.9, 1))
    if rejected:
        job.warn(f"Rejected {count_of(len(rejected), 'file')} ({_summary(rejected)}).")
    directed = sum(photo.azimuth is not None for photo in photos)
    job.log(f"Imported {count_of(len(photos), 'photo')}, {directed:,} with an azimuth.")
    return FolderImport(photos, sorted(rejected))


def _find_photos(folder: str, recursive: bool, job: Job) -> tuple[list[str], list[tuple[str, str]]]:
    """The files to read, and what is rejected unread. Hidden files and folders are passed over."""
    paths, rejected, pending, seen = [], [], [folder], set()
    while pending:
        job.check()
        current = pending.pop()
        if (real := os.path.realpath(current)) in seen:  # links may lead round in a circle
            continue
        seen.add(real)
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name, reverse=True)
        except OSError as error:
            rejected.append((current, f"folder cannot be read: {error.strerror}"))
            continue
        for entry in entries:
            name = entry.name.lower()
            if name.startswith("."):
                continue
            if not _is_text(name) and (_is_folder(entry) or name.endswith(EXTENSIONS)):
                shown = os.fsencode(entry.path).decode(errors="replace")
                rejected.append((shown, "name is not valid Unicode: rename it"))
            elif _is_folder(entry):
                pending += [entry.path] if recursive else []
            elif name.endswith(EXTENSIONS):
                paths.append(entry.path)
            elif name.endswith(OTHER_PICTURES):
                rejected.append((entry.path, "not a JPEG, HEIC or TIFF file"))
    return sorted(paths), rejected


def _is_text(name: str) -> bool:
    """Python stands surrogates in for bytes that it cannot decode, and no layer can hold them."""
    return name.isascii() or not any("\ud800" <= char <= "\udfff" for char in name)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return Path(entry).is_dir() if entry.is_symlink() else entry.is_dir()


def _summary(rejected: list[tuple[str, str]]) -> str:
    counts = Counter(reason for _, reason in rejected).most_common()
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts)
