"""One download from start to end: records first, then directions and images if asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Callable

from ...files import make_folder
from ...job import Job
from ...messages import count_of
from ..directions import to_true_north
from ..setting import judge_settings
from .boxes import Box
from .client import ServiceError
from .images import fetch_images, find_images
from .source import OnlinePhoto, Search, Source
from .tag_search import TagCluster, photos_of

#: The search's share of the progress bar beside a step that takes one request a photo.
SEARCH_WEIGHT = 0.2


@dataclass
class Download:
    photos: list[OnlinePhoto] = field(default_factory=list)
    #: Whether a fault or a cap of the service's kept back something that was asked for.
    partial: bool = False


def download_area(
    source: Source, boxes: Sequence[Box], search: Search, folder: Path | None, job: Job
) -> Download:
    """The photos whose cameras stood in `boxes`, with their images if there is a `folder`."""

    def collect(download: Download, search: Search, job: Job) -> None:
        found = _sifted(source, boxes, search, job)
        for photo in islice(found, search.maximum):
            download.photos.append(photo)  # one by one: a fault must not lose them
        if next(found, None):
            job.warn(
                f"The area has more than the maximum of {count_of(search.maximum, 'photo')}. "
                f"These are {source.selection}. Raise the maximum to get them all."
            )

    download = _run(source, collect, search, folder, job)
    judge_settings(download.photos, job)
    return download


def download_landmarks(
    source: Source,
    landmarks: Sequence[TagCluster],
    each: int,
    search: Search,
    folder: Path | None,
    job: Job,
) -> Download:
    """Up to `each` photos for every landmark. One that shows two landmarks is listed for both."""

    owners: list[TagCluster] = []

    def collect(download: Download, search: Search, job: Job) -> None:
        known: dict[str, OnlinePhoto] = {}
        for index, landmark in enumerate(job.steps(landmarks)):
            room = search.maximum - len(download.photos)
            if not room:
                job.warn(
                    f"The maximum of {count_of(search.maximum, 'photo')} was reached with "
                    f"{count_of(len(landmarks) - index, 'landmark')} still to search for."
                )
                return
            for photo in islice(photos_of(landmark, source, search), min(each, room)):
                download.photos.append(known.setdefault(photo.photo_id, photo))
                owners.append(landmark)
        if empty := len(set(landmarks) - set(owners)):
            job.warn(f"No photos were found for {count_of(empty, 'landmark')}.")

    download = _run(source, collect, search, folder, job)
    rows = [replace(photo, group=owner.group) for photo, owner in zip(download.photos, owners)]
    # Many have no position, but the sun stood as high for them as for their landmark.
    judge_settings(rows, job, [(owner.longitude, owner.latitude) for owner in owners])
    return replace(download, photos=rows)


def _sifted(
    source: Source, boxes: Sequence[Box], search: Search, job: Job
) -> Iterator[OnlinePhoto]:
    seen: set[str] = set()
    for photo in source.in_area(boxes, search, job):
        inside = any(box.contains(photo.longitude, photo.latitude) for box in boxes)
        if photo.photo_id in seen or (photo.is_placed and not inside):
            continue
        seen.add(photo.photo_id)
        if objection := search.objection(photo) if inside else "without an exact camera position":
            source.left_out[objection] += 1
        else:
            yield photo


def _run(
    source: Source,
    collect: Callable[[Download, Search, Job], None],
    search: Search,
    folder: Path | None,
    job: Job,
) -> Download:
    folder = folder and make_folder(folder)
    has_directions = search.directions or not source.directions_on_request
    asks_each = search.directions and source.directions_on_request
    search = replace(search, images=folder is not None, directions=asks_each)
    total = SEARCH_WEIGHT + search.directions + search.images
    searched, directed = SEARCH_WEIGHT / total, (SEARCH_WEIGHT + search.directions) / total
    download = Download()
    try:
        collect(download, search, job.part(0, searched))
        if search.directions:
            for photo in job.part(searched, directed).steps(_placed(download.photos)):
                source.read_direction(photo)
        if folder:
            absent = find_images(_distinct(download.photos), folder)
            job.log(f"Fetching {count_of(len(absent), 'image')} not yet in {folder}.")
            fetch_images(absent, folder, source, job.part(directed, 1))
    except ServiceError as error:
        if not download.photos:
            raise
        source.gaps.append(f"The download stopped early. {error} Run it again for the rest.")
        if folder:
            find_images(download.photos, folder)
    if not has_directions:
        job.log(f"{source.label} gives directions only when they are asked for.")
    elif placed := _placed(download.photos):
        to_true_north(placed, search.declination, job.part(1, 1))
    _summarise(download, source, job)
    return replace(download, partial=bool(source.gaps))


def _distinct(photos: Sequence[OnlinePhoto]) -> list[OnlinePhoto]:
    return list({photo.photo_id: photo for photo in photos}.values())


def _placed(photos: Sequence[OnlinePhoto]) -> list[OnlinePhoto]:
    return [photo for photo in _distinct(photos) if photo.is_placed]


def _summarise(download: Download, source: Source, job: Job) -> None:
    for reason, count in source.left_out.most_common():
        job.log(f"Left out {count_of(count, 'photo')} {reason}.")
    if download.photos:
        directed = sum(photo.azimuth is not None for photo in download.photos)
        job.log(
            f"Found {count_of(len(download.photos), 'photo')} on {source.label}, "
            f"{directed:,} with a direction."
        )
    else:
        job.warn(f"{source.label} has no photos that match.")
    for gap in dict.fromkeys(source.gaps):
        job.warn(f"The result is partial. {gap}")
