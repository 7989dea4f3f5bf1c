"""How one line of sight marks the cells: the orientation models, before any blur.

All lengths are in cells. Cell (row, column) spans x from column to column + 1, and y likewise.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..arrays import Floats, expand

#: Samples worked on at a time: few enough to stay in the processor's cache.
CHUNK = 100_000
#: Samples in one unit of work, between two looks at the cancel button.
BATCH = 20_000_000
#: A half-normal is cut at this many standard deviations, where it is 0.03% of its peak.
TAIL = 4.0


class Rays(NamedTuple):
    """Lines of sight. Angles are radians, and headings run clockwise from the y axis."""

    x: Floats
    y: Floats
    heading: Floats
    length: Floats
    weight: Floats
    #: How far to each side of its heading a ray marks cells.
    half_angle: Floats

    def take(self, rows: np.ndarray | slice) -> Rays:
        return Rays(*(column[rows] for column in self))


class Brush(Protocol):
    def paint(self, rays: Rays, rows: int, columns: int, blur: float) -> Floats:
        """The summed marks of `rays`, as exact as a Gaussian blur of `blur` cells will show."""

    def ceiling(self, blur: float) -> float:
        """The most that a ray of weight 1 can add to a cell after that blur."""

    def batch(self, rows: int, columns: int) -> int:
        """How many rays it paints in a few tenths of a second at worst."""


class Line:
    """σθ = 0: each cell gets the length of line that it holds, so no direction is favoured."""

    #: Under a blur this wide, in cells, one sample per column crossed is as good as two.
    SMOOTH = 3.0

    def ceiling(self, blur: float) -> float:
        return 1.1 / (math.sqrt(2 * math.pi) * blur) if blur >= self.SMOOTH else 1.5

    def batch(self, rows: int, columns: int) -> int:
        return BATCH // max(rows, columns) + 1

    def paint(self, rays: Rays, rows: int, columns: int, blur: float) -> Floats:
        # Step along the axis that the ray runs closer to: `major`. The other is `minor`.
        east, north = np.sin(rays.heading), np.cos(rays.heading)
        flat = np.abs(east) >= np.abs(north)
        along, across = np.where(flat, east, north), np.where(flat, north, east)
        major, minor = np.where(flat, rays.x, rays.y), np.where(flat, rays.y, rays.x)
        major_size, minor_size = np.where(flat, columns, rows), np.where(flat, rows, columns)
        slope = across / along
        slope[np.abs(slope) < 1e-9] = 1e-9
        ends = major, major + along * rays.length
        edges = major - minor / slope, major + (minor_size - minor) / slope
        start = np.maximum(np.maximum(np.minimum(*ends), np.minimum(*edges)), 0).astype("f4")
        stop = np.minimum(np.minimum(np.maximum(*ends), np.maximum(*edges)), major_size).astype(
            "f4"
        )
        first = np.floor(start)
        steps = np.where(stop > start, np.ceil(stop) - first, 0).astype(np.int16)

        # Samples may stray a cell past the window, so it gets a border that is cut off later.
        pitch = columns + 4
        major_stride, minor_stride = np.where(flat, 1, pitch), np.where(flat, pitch, 1)
        table = np.array(
            [
                start - first,
                stop - first,
                minor + 2 + slope * (first - major),
                slope,
                rays.weight / np.abs(along),
            ],
            np.float32,
        )
        strides = np.array([(first + 2) * major_stride, major_stride, minor_stride], np.int32)
        canvas = np.zeros((rows + 4) * pitch)
        order = np.argsort(steps, kind="stable")[::-1][: np.count_nonzero(steps)]
        while len(order):
            longest = int(steps[order[0]])
            chunk, order = np.split(order, [max(CHUNK, canvas.size) // longest + 1])
            samples = self._samples(table[:, chunk], strides[:, chunk], longest, blur < self.SMOOTH)
            for cells, lengths in samples:
                canvas += np.bincount(cells.ravel(), lengths.ravel(), canvas.size)
        return canvas.reshape(-1, pitch)[2:-2, 2:-2]

    @staticmethod
    def _samples(
        table: Floats, strides: np.ndarray, steps: int, exact: bool
    ) -> Iterator[tuple[np.ndarray, Floats]]:
        """Flat cell indices and weighted lengths, each of shape (steps, rays)."""
        start, stop, minor, slope, weight = table
        origin, major_stride, minor_stride = strides
        step = np.arange(steps + 1, dtype=np.int32)[:, None]
        # Where each ray enters and leaves each column. Past its end it stands still, weightless.
        crossing = np.minimum(np.maximum(step.astype(np.float32), start), stop)
        lengths = (crossing[1:] - crossing[:-1]) * weight
        column = origin + np.minimum(step[:-1], stop.astype(np.int32)) * major_stride
        if not exact:
            middle = (crossing[1:] + crossing[:-1]) * (slope / 2) + minor
            yield column + middle.astype(np.int32) * minor_stride, lengths
            return
        height = crossing * slope + minor
        low, high = np.minimum(height[1:], height[:-1]), np.maximum(height[1:], height[:-1])
        upper = np.floor(high)
        share = np.minimum((high - upper + 1e-12) / (high - low + 1e-12), 1)
        cells = column + upper.astype(np.int32) * minor_stride
        yield cells, lengths * share
        yield cells - minor_stride, lengths * (1 - share)


@dataclass(frozen=True)
class Fan:
    """σθ > 0: equation 2 at each cell centre, without its constant factor."""

    #: σθ in radians.
    sigma: float

    def ceiling(self, blur: float) -> float:
        return 1.1

    def batch(self, rows: int, columns: int) -> int:
        return BATCH // (rows * columns) + 1

    def paint(self, rays: Rays, rows: int, columns: int, blur: float) -> Floats:
        # A blur hides finer detail than this, so one sample can stand for a block of cells.
        width = self.sigma * float(rays.length.min())
        stride = max(1, int(min(blur / 2, width / 12)))
        x = np.arange(stride // 2, columns, stride, dtype=np.float32) + 0.5
        y = np.arange(stride // 2, rows, stride, dtype=np.float32)[:, None] + 0.5
        samples = np.zeros((len(y), len(x)), np.float32)
        count = CHUNK // samples.size + 1
        for first in range(0, len(rays.x), count):
            part = Rays(*(column[first : first + count, None, None] for column in rays))
            east, north = x - part.x, y - part.y
            sine, cosine = np.sin(part.heading), np.cos(part.heading)
            angle = np.arctan2(east * cosine - north * sine, east * sine + north * cosine + 1e-6)
            seen = (east * east + north * north <= part.length**2) & (abs(angle) <= part.half_angle)
            exponent = np.maximum(angle * angle * np.float32(-0.5 / self.sigma**2), -(TAIL**2))
            samples += (np.exp(exponent) * part.weight * seen).sum(axis=0)
        canvas = np.zeros((rows, columns), np.float32)
        canvas[stride // 2 :: stride, stride // 2 :: stride] = samples * stride**2
        return canvas


class Sector:
    """A field of view: 1 for each cell whose centre it holds (Epshtein et al. 2007)."""

    def ceiling(self, blur: float) -> float:
        return 1.001

    def batch(self, rows: int, columns: int) -> int:
        return BATCH // (4 * rows) + 1

    def paint(self, rays: Rays, rows: int, columns: int, blur: float) -> Floats:
        # Each row of a convex sector is one run of cells: mark its two ends, then sum along rows.
        ray, piece = expand(np.ceil(rays.half_angle / (0.45 * math.pi)).astype(int))
        pieces = np.bincount(ray)[ray]
        rays = rays.take(ray)
        left = rays.heading.astype(float) + rays.half_angle * (2 * piece / pieces - 1)
        right = rays.heading.astype(float) + rays.half_angle * (2 * (piece + 1) / pieces - 1)
        ends = np.zeros(rows * (columns + 1))
        row = np.arange(rows)[:, None]
        count = CHUNK // rows + 1
        for first in range(0, len(ray), count):
            part = slice(first, first + count)
            north = row + 0.5 - rays.y[part]
            high = np.sqrt(np.maximum(rays.length[part] ** 2 - north * north, 0))
            low = -high
            for edge, side in ((left[part], 1), (right[part], -1)):
                crossing, is_western = north * np.tan(edge), side * np.cos(edge) > 0
                low = np.where(is_western, np.maximum(low, crossing), low)
                high = np.where(is_western, high, np.minimum(high, crossing))
            weight = ((high > low) * rays.weight[part]).ravel()
            for end, sign in ((low, 1), (high, -1)):
                column = np.ceil(end + rays.x[part] - 0.5).clip(0, columns).astype(int)
                ends += sign * np.bincount(
                    (row * (columns + 1) + column).ravel(), weight, ends.size
                )
        return ends.reshape(rows, -1).cumsum(axis=1)[:, :-1]
