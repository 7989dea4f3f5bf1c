"""Images into a folder, each fetched once and named by us."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path

from ...files import replacing
from ...job import Job
from ...messages import count_of
from .client import PersistentError, RefusedError, Reply
from .source import OnlinePhoto, Source

#: How each kind of file begins. Its content gives a file its extension, never its address.
SIGNATURES = {".jpg": rb"\xff\xd8\xff", ".png": rb"\x89PNG\r\n\x1a\n", ".webp": rb"RIFF....WEBP"}
#: A host that fails or forbids this many images in a row is down, or has shut us out.
MAX_STREAK = 3


def find_images(photos: Sequence[OnlinePhoto], folder: Path) -> list[OnlinePhoto]:
    """Set the `path` of the photos whose images are in `folder`, and return the others."""
    saved = {path.stem: path for path in folder.iterdir() if path.suffix in SIGNATURES}
    for photo in photos:
        if photo.photo_id in saved:
            photo.path = str(saved[photo.photo_id])
    return [photo for photo in photos if photo.path is None]


def fetch_images(photos: Sequence[OnlinePhoto], folder: Path, source: Source, job: Job) -> None:
    """Save each photo's image and set its `path`. One that fails does not stop the rest."""
    refusals: Counter[str] = Counter()
    streak = 0
    try:
        for photo in job.steps(photos):
            try:
                suffix, content = _fetch(photo.image_url, source)
            except (RefusedError, PersistentError) as error:
                streak += not isinstance(error, RefusedError) or error.code == HTTPStatus.FORBIDDEN
                if streak == MAX_STREAK:
                    raise
                refusals[str(error)] += 1
            else:
                streak = 0
                path = folder / (photo.photo_id + suffix)
                with replacing(path) as draft:  # so that no later run takes half a file for whole
                    draft.write_bytes(content)
                photo.path = str(path)
    finally:
        for why, count in refusals.items():
            source.gaps.append(f"No image for {count_of(count, 'photo')}: {why}")


def _fetch(url: str | None, source: Source) -> tuple[str, bytes]:
    if url is None or not source.serves(url):
        raise RefusedError(f"{source.label} gave no address for it on its own image hosts.")
    return source.client.fetch(url, _recognise)


def _recognise(reply: Reply) -> tuple[str, bytes]:
    for suffix, signature in SIGNATURES.items():
        if re.match(signature, reply.body, re.DOTALL):
            return suffix, reply.body
    raise RefusedError("What came is not a JPEG, PNG or WebP image.")
