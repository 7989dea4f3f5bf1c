"""A whole area from a service that lists only so many photos a box, and describes them apart."""

from __future__ import annotations

import hashlib
import heapq
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Callable

from ...errors import LimitError
from ...job import Job
from .boxes import Box
from .client import ServiceError
from .source import OnlinePhoto, Search, Source

#: Each box costs a request even if it is empty. These cover a large country.
MAX_BOXES = 2000
#: Photos listed for each one wanted, and in any case, before a sample is drawn from them.
LISTED_EACH, LISTED_ANYWAY = 10, 10_000
UNEVEN = "a random sample with too few from the most photographed places"


def _lot(item: object) -> bytes:
    """A place in an order that ignores position and time, and is the same in every run."""
    return hashlib.sha256(repr(item).encode()).digest()


@dataclass
class Survey:
    """Lists photos by place, halving each box that is full, then yields them in a fixed random
    order, so that stopping at the maximum thins the whole area alike."""

    source: Source
    search: Search
    job: Job
    #: The numbers of the photos in a box, and whether it may hold more.
    list_box: Callable[[Box], tuple[list[int], bool]]
    #: A record for each number in turn, or None if the photo is gone, `batch` to a request.
    describe: Callable[[Sequence[int]], Iterator[OnlinePhoto | None]]
    batch: int
    #: The shortest and the longest side of a box that the service takes, in metres.
    sides: tuple[float, float]

    _known: set[int] = field(default_factory=set)
    #: Described during the listing, so that a connection lost then still leaves something.
    _early: dict[int, OnlinePhoto | None] = field(default_factory=dict)
    _covered: float = 0.0
    _shown: float = 0.0

    def photos(self, boxes: Sequence[Box]) -> Iterator[OnlinePhoto]:
        tiles = sorted(self._tiles(boxes), key=_lot)
        waiting = deque((tile, 1 / len(tiles)) for tile in tiles)
        try:
            while waiting:
                fresh = self._list(waiting)
                if waiting:
                    self.source.selection = UNEVEN
                yield from self._in_order(sorted(fresh, key=_lot))
        except ServiceError:
            self.source.selection = UNEVEN
            yield from filter(None, self._early.values())
            raise

    def _tiles(self, boxes: Sequence[Box]) -> list[Box]:
        side = self.sides[1]
        bands = [band for box in boxes for band in box.cut(1, math.ceil(box.height / side))]
        columns = [math.ceil(band.width / side) for band in bands]
        if sum(columns) > MAX_BOXES:
            most = math.isqrt(MAX_BOXES) * side / 1000
            raise LimitError(
                f"{self.source.label} is searched {side / 1000:g} km at a time, and this area "
                f"would take {sum(columns):,} searches. Choose one of at most {most:g} km by "
                f"{most:g} km."
            )
        return [tile for band, count in zip(bands, columns) for tile in band.cut(count, 1)]

    def _list(self, waiting: deque[tuple[Box, float]]) -> list[int]:
        """Work through the boxes, each with its share of the area, until there are enough."""
        fresh: list[int] = []
        undescribed: list[tuple[bytes, int]] = []
        while waiting and len(fresh) < max(LISTED_ANYWAY, LISTED_EACH * self.search.maximum):
            box, share = waiting.popleft()
            listed, is_full = self.list_box(box.at_least(self.sides[0]))
            for number in set(listed) - self._known:
                fresh.append(number)
                heapq.heappush(undescribed, (_lot(number), number))
            self._known.update(listed)
            if is_full and max(box.width, box.height) > self.sides[0]:
                waiting.extend((half, share / 2) for half in box.halves())
            else:
                self._covered = min(1.0, self._covered + share)
                self._report(0.0)
                if is_full:
                    self._note_pile(box, len(listed))
            if self.batch <= min(len(undescribed), self.search.maximum - len(self._early)):
                likeliest = [heapq.heappop(undescribed)[1] for _ in range(self.batch)]
                self._early.update(zip(likeliest, self.describe(likeliest)))
        return fresh

    def _in_order(self, numbers: list[int]) -> Iterator[OnlinePhoto]:
        later = self.describe([number for number in numbers if number not in self._early])
        needed = len(numbers) if self.search.is_narrow else min(len(numbers), self.search.maximum)
        for done, number in enumerate(numbers):
            self._report(min(1.0, done / needed))
            if photo := self._early.pop(number) if number in self._early else next(later):
                yield photo

    def _report(self, described: float) -> None:
        self._shown = max(self._shown, self._covered * (1 + described) / 2)
        self.job.report(self._shown)

    def _note_pile(self, box: Box, listed: int) -> None:
        self.source.gaps.append(
            f"{self.source.label} lists only {listed:,} of the photos within {self.sides[0]:g} m "
            f"of latitude {box.south:.4f}, longitude {box.west:.4f}."
        )
