"""A folder of photo files as records."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from ..messages import count_of, tally
from .describe import describe
from .directions import to_true_north
from .headers.formats import EXTENSIONS, RAW_EXTENSIONS
from .headers.jpeg import Decode
from .headers.source import NotAPicture, UnusablePhoto
from .listing import NOT_TEXT, is_text, list_files
from .record import Photo
from .setting import judge_settings

#: Files read between looks at the cancel button: under a second even from a slow share.
BATCH = 16


@dataclass(frozen=True)
class FolderImport:
    """The photos that have a position, and the path and reason of each other picture."""

    photos: list[Photo]
    rejected: list[tuple[str, str]]


def import_folder(
    folder: str | os.PathLike[str],
    recursive: bool = True,
    declination: float | None = None,
    job: Job = DEFAULT_JOB,
    decode: Decode | None = None,
) -> FolderImport:
    """Read every photo in `folder`, in the order of their paths.

    `declination`, in degrees east, replaces IGRF-14's for magnetic directions. It takes `decode`
    to tell a JPEG that only lacks its end marker from one that is truncated.
    """
    if not str(folder) or not Path(folder).is_dir():
        raise InputError(f'The photo folder "{folder}" does not exist, or is not a folder.')
    root = Path(os.path.abspath(folder))  # noqa: PTH100 (links stay as the user named them)
    listing = list_files(str(root), recursive, job)
    photos, rejected, skip = [], listing.rejected, len(str(root))
    for first in job.part(0, 0.9).steps(range(0, len(listing.paths), BATCH)):
        for path in listing.paths[first : first + BATCH]:
            subfolder, _, name = path[skip:].rpartition(os.sep)
            try:
                photos.append(_read_photo(path, name, listing.sidecars.get(path, ()), decode))
                photos[-1].folder = subfolder.strip(os.sep).replace(os.sep, "/") or root.name
            except NotAPicture as fault:
                if name.lower().endswith(EXTENSIONS) and not name.startswith("."):
                    rejected.append((path, str(fault)))
            except UnusablePhoto as fault:
                rejected.append((path, str(fault)))
            except OSError as error:
                rejected.append((path, f"cannot be read: {error.strerror}"))
    photos = _without_raw_twins(photos, rejected)
    if listing.passed_over:
        count = count_of(len(listing.passed_over), "folder")
        example = _shown(min(listing.passed_over))
        job.log(f"Passed over {count} of thumbnails or deleted files, such as {example}.")
    if not photos and not rejected:
        where = "or its subfolders" if recursive else "(subfolders were not searched)"
        raise InputError(f'There are no photos in "{folder}" {where}.')
    if not photos:
        raise InputError(f'No photo in "{folder}" has a usable position ({_summary(rejected)}).')
    to_true_north(photos, declination, job.part(0.9, 1))
    if rejected:
        job.warn(f"Rejected {count_of(len(rejected), 'file')} ({_summary(rejected)}).")
    if accompanied := sum(bool(listing.sidecars.get(photo.path or "")) for photo in photos):
        job.log(f"Read the sidecar files of {count_of(accompanied, 'photo')}.")
    directed = sum(photo.azimuth is not None for photo in photos)
    job.log(f"Imported {count_of(len(photos), 'photo')}, {directed:,} with an azimuth.")
    judge_settings(photos, job)
    return FolderImport(photos, sorted((_shown(path), reason) for path, reason in rejected))


def _read_photo(path: str, name: str, sidecars: Sequence[str], decode: Decode | None) -> Photo:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs 5%)
        photo = describe(file, path, sidecars, decode)
    if not is_text(name):
        raise UnusablePhoto(NOT_TEXT)
    if name.startswith("."):
        raise UnusablePhoto("hidden file")
    if name.lower().endswith(".thm"):
        raise UnusablePhoto("thumbnail of a video or a raw file")
    return photo


def _without_raw_twins(photos: list[Photo], rejected: list[tuple[str, str]]) -> list[Photo]:
    """A camera that saves each shot as a raw file and as a JPEG took one bearing, not two."""

    def shot(photo: Photo) -> tuple[object, ...]:
        clock = photo.taken and photo.taken.replace(tzinfo=None, microsecond=0)
        return (photo.path or "").rpartition(".")[0], clock, photo.camera

    is_raw = [(photo.path or "").lower().endswith(RAW_EXTENSIONS) for photo in photos]
    if not any(is_raw):
        return photos
    developed = {shot(photo) for photo, raw in zip(photos, is_raw) if photo.taken and not raw}
    kept = []
    for photo, raw in zip(photos, is_raw):
        if raw and shot(photo) in developed:
            rejected.append((photo.path or "", "raw copy of a photo that was imported"))
        else:
            kept.append(photo)
    return kept


def _summary(rejected: list[tuple[str, str]]) -> str:
    return tally(Counter(reason for _, reason in rejected).items())


def _shown(path: str) -> str:
    return path if is_text(path) else os.fsencode(path).decode(errors="replace")
