"""Repeated random subsets of each landmark's photos (Thomee et al., Table II)."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..errors import InputError, LimitError
from ..job import Job
from .dataset import Dataset

#: Ten times what the paper draws.
MAX_REPEATS = 50
#: The size of the bin that holds each landmark's photos in full.
ALL = math.inf


@dataclass(frozen=True)
class Design:
    """How many photos to draw, and how often. Every design also tries all the photos once."""

    sizes: Sequence[int] = (5, 10, 20, 30, 40, 60, 80, 100, 200)
    repeats: int = 5
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.sizes, default=1) < 1 or min(self.repeats, self.seed) < 0:
            raise InputError("SAMPLE_SIZES must be 1 or more, and REPEATS and SEED 0 or more.")
        if self.repeats > MAX_REPEATS:
            raise LimitError(f"REPEATS may be {MAX_REPEATS} at most, not {self.repeats}.")


PAPER_DESIGN = Design()


def parse_sizes(text: str) -> list[int]:
    """
    >>> parse_sizes("5, 10;20")
    [5, 10, 20]
    """
    words = text.replace(",", " ").replace(";", " ").split()
    if not all(word.isdecimal() and len(word) < 10 for word in words):
        raise InputError(f"SAMPLE_SIZES must be whole numbers such as 5, 10, 20, not {text!r}.")
    return [int(word) for word in words]


def bin_name(size: float) -> str:
    return "all" if size == ALL else f"{size:.0f}"


@dataclass(frozen=True)
class Trials:
    """Samples of landmarks. The arrays have an entry for each, in the order of `rounds`."""

    dataset: Dataset
    #: The landmarks in each round, and the rows drawn for each.
    draws: Sequence[tuple[Integers, Sequence[Integers]]]
    subject: Integers
    #: The bin: a number of photos, or `ALL`.
    size: Floats
    repeat: Integers
    photos: Integers

    @classmethod
    def draw(cls, dataset: Dataset, design: Design, job: Job) -> Trials:
        """A landmark is left out of the bins for which it has too few photos."""
        observations = dataset.observations
        keys = (
            observations.weight,
            observations.azimuth,
            observations.latitude,
            observations.longitude,
            observations.group,
        )
        counts = np.bincount(observations.group)
        # Sorted, so that a seed draws the same photos whatever the order of the rows.
        rows = np.split(np.lexsort(keys), np.cumsum(counts)[:-1])
        sizes = [size for size in sorted(set(design.sizes)) if size <= counts.max()]
        rounds = [(size, repeat) for size in sizes for repeat in range(1, design.repeats + 1)]
        draws = []
        for size, repeat in job.steps(rounds):
            rng = np.random.default_rng([design.seed, size, repeat])
            groups = np.flatnonzero(counts >= size)
            draws.append((groups, [rng.choice(rows[group], size, False) for group in groups]))
        draws.append((np.arange(len(rows)), rows))
        size, repeat = np.repeat([*rounds, (ALL, 1)], [len(d[0]) for d in draws], axis=0).T
        subject = np.concatenate([groups for groups, _ in draws])
        photos = np.minimum(size, counts[subject]).astype(int)
        return cls(dataset, draws, subject, size, repeat.astype(int), photos)

    def __len__(self) -> int:
        return len(self.subject)

    def rounds(self, job: Job) -> Iterator[tuple[Dataset, Job]]:
        """Layers with one sample of each landmark, each with its share of `job`.

        A method that learns from the whole layer thus never sees photos that were not drawn.
        """
        parts = job.parts([len(groups) for groups, _ in self.draws])
        for (groups, rows), part in zip(self.draws, parts):
            part.report(0)
            yield self.dataset.sample(groups, rows), part

    def bins(self) -> tuple[Floats, Integers]:
        """The size of each bin, and how many samples it has."""
        return np.unique(self.size, return_counts=True)

    def by_bin(self, values: Floats) -> Floats:
        """The mean in each bin (equations 9 and 11), from an array with a row for each sample."""
        return np.array([values[self.size == size].mean(axis=0) for size in self.bins()[0]])
