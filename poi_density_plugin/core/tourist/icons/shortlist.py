"""A cheap estimate of how much every pair of photos shares, to choose the pairs worth matching.

All the photos' descriptors are sorted into small cells of similar ones and compared only within
a cell, so the cost grows with the number of photos rather than with the number of pairs.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Integers, members
from ...job import Job
from .features import DESCRIPTOR_LENGTH, SiftFeatures, cosines
from .imaging import Image, to_bytes

#: A cell with more descriptors than this is split into `BRANCHES`.
MAX_CELL = 1_500
BRANCHES = 12
#: Descriptors this alike are usually the same spot; unrelated ones seldom are.
MIN_COSINE = 0.93
#: Bins for the turn between two photos.
TURNS = 16


def estimate_similarity(photos: Sequence[SiftFeatures], job: Job) -> Floats:
    """A symmetric matrix that is roughly proportional to equation 2."""
    count = len(photos)
    sizes = np.array([len(photo) for photo in photos])
    descriptors = np.concatenate([photo.descriptors for photo in photos])
    angles = np.concatenate([photo.angles for photo in photos])
    owner = np.repeat(np.arange(count), sizes)
    votes = np.zeros((count * count, TURNS), np.float32)
    for cell in job.steps(_cells(descriptors, job)):
        alike = cosines(descriptors[cell], descriptors[cell]) > MIN_COSINE
        first, second = np.divmod(np.flatnonzero(alike), len(cell))
        # A feature with look-alikes in its own photo (one window of many) has one vote among them.
        twins = np.bincount(first[owner[cell[first]] == owner[cell[second]]], minlength=len(cell))
        weight = 1 / np.maximum(twins[first] * twins[second], 1)
        first, second = cell[first], cell[second]
        turn = np.floor((angles[first] - angles[second]) * (TURNS / (2 * np.pi))).astype(int)
        np.add.at(votes, (owner[first] * count + owner[second], turn % TURNS), weight)
    # True matches agree on the turn between two photos; chance ones spread over all turns.
    votes += np.roll(votes, 1, axis=1)
    shared = (votes.max(axis=1) - votes.mean(axis=1)).reshape(count, count).astype(float)
    np.fill_diagonal(shared, 0)
    return (shared + shared.T) / 2 / np.sqrt(np.maximum(np.outer(sizes, sizes), 1))


def _cells(descriptors: Image, job: Job) -> list[Integers]:
    """The leaves of a tree of spherical k-means."""
    cells: list[Integers] = []
    pending: list[Integers] = [np.arange(len(descriptors))]
    while pending:
        job.check()
        rows = pending.pop()
        if len(rows) <= MAX_CELL:
            cells.append(rows)
            continue
        centres = _centres(descriptors[rows[:: len(rows) // MAX_CELL]], len(rows))
        nearest = np.concatenate(
            [
                cosines(descriptors[chunk], centres).argmax(axis=1)
                for chunk in np.array_split(rows, len(rows) // MAX_CELL)
            ]
        )
        parts = [rows[part] for part in members(nearest, len(centres)) if len(part)]
        # Identical descriptors cannot be told apart.
        pending += parts if len(parts) > 1 else np.array_split(rows, 2)
    return cells


def _centres(sample: Image, total: int) -> Image:
    count = min(BRANCHES, 1 + 2 * total // MAX_CELL)
    centres = sample[:: len(sample) // count][:count]
    for _ in range(4):
        nearest = cosines(sample, centres).argmax(axis=1)
        sums = np.eye(count, dtype=np.float32)[nearest].T @ sample.astype(np.float32)
        lengths = np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1)
        centres = to_bytes(DESCRIPTOR_LENGTH * sums / lengths)
    return centres
