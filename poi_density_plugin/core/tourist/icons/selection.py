"""Which of a group's photos are read and compared, and why the others are not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...job import Job
from ...photos.indoor import FEWEST_LEFT, TAKEN_INDOORS
from .features import SiftFeatures, features_or_reason


@dataclass(frozen=True)
class PhotoColumns:
    """A row for each photo, of all groups."""

    paths: Sequence[str]
    users: Sequence[str | None] | None
    credits: Sequence[str | None] | None
    indoor: Sequence[bool] | None


def is_named(path: str, wish: str) -> bool:
    """Whether `wish` is this path, or its last parts.

    >>> is_named("trip/day 1/a.jpg", "day 1/a.jpg"), is_named("trip/data.jpg", "a.jpg")
    (True, False)
    """
    parts = Path(wish).parts
    return bool(parts) and Path(path).parts[-len(parts) :] == parts


def chosen_row(name: str, wish: str, rows: list[int] | None, paths: Sequence[str]) -> int:
    """The one of the group's `rows` that the user named."""
    if rows is None:
        raise InputError(f"A photo was chosen for “{name}”, but no group has that name.")
    found = {paths[row]: row for row in rows if is_named(paths[row], wish)}
    if not found:
        raise InputError(f"The group “{name}” has no photo “{wish}”.")
    if len(found) > 1:
        raise InputError(f"“{name}” has {len(found)} photos “{wish}”. Give more of the path.")
    return next(iter(found.values()))


def read_group(
    rows: list[int], wish: int | None, table: PhotoColumns, limit: int, job: Job
) -> tuple[dict[int, SiftFeatures], dict[int, str]]:
    """The features of up to `limit` distinct photos, and the reason for every other row."""
    order = [row for row in _in_turn(rows, table.users) if row != wish]
    inside = [row for row in order if table.indoor is not None and table.indoor[row]]
    outside = [row for row in order if table.indoor is None or not table.indoor[row]]
    read: dict[int, SiftFeatures] = {}
    skipped: dict[int, str] = {}
    _read_more(
        outside if wish is None else [wish, *outside], table.paths, limit, read, skipped, job
    )
    if len(read) < min(FEWEST_LEFT, limit):
        _read_more(inside, table.paths, limit, read, skipped, job.part(1, 1))
    else:
        skipped.update(dict.fromkeys(inside, TAKEN_INDOORS))
    return dict(sorted(read.items())), dict(sorted(skipped.items()))


def _read_more(
    queue: list[int],
    paths: Sequence[str],
    limit: int,
    read: dict[int, SiftFeatures],
    skipped: dict[int, str],
    job: Job,
) -> None:
    """Add each row of `queue` to `read`, until that holds `limit`, or else to `skipped`."""
    seen = {features.digest for features in read.values()}
    while queue and len(read) < limit:
        batch, queue = queue[: limit - len(read)], queue[limit - len(read) :]
        results = job.map(features_or_reason, [paths[row] for row in batch])
        for row, result in zip(batch, results):
            if isinstance(result, str):
                skipped[row] = result
            elif result.digest in seen:
                skipped[row] = "a copy of another photo"
            else:
                seen.add(result.digest)
                read[row] = result
        job = job.part(1, 1)
    skipped.update(dict.fromkeys(queue, f"beyond the {limit:,} photos compared in a group"))


def _in_turn(rows: list[int], users: Sequence[str | None] | None) -> list[int]:
    """`rows` in a fixed shuffled order, with everybody's first photo before anybody's second."""
    albums: dict[str | int, list[int]] = {}
    for row in np.random.default_rng(0).permutation(rows).tolist():
        albums.setdefault((users is not None and users[row]) or row, []).append(row)
    turns = [(turn, row) for album in albums.values() for turn, row in enumerate(album)]
    return [row for _, row in sorted(turns, key=lambda entry: entry[0])]
