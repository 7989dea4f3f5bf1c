"""Grids whose lines crowd where the probability is: fine at every peak, yet reaching its tails."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Points
from ...stats import row_quantiles
from .cells import Cells

#: Numerical: a mesh reaches a little past all but this share of the probability on each side.
LEFT_OUT = 0.002
#: Numerical: its lines follow this power of the probability, to leave some for its flanks.
CROWDING = 0.2
#: The shares of a normal distribution that lie below -1, 0 and 1 deviations.
SIGMA_SHARES = np.array([0.16, 0.5, 0.84])


@dataclass(frozen=True)
class Mesh:
    """One rectangular mesh per group. Values on it have shape (groups, y cells, x cells)."""

    #: Shape (groups, 2, cells + 1): the lines along x, and along y.
    edges: Floats

    @classmethod
    def over(cls, cells: Cells, mass: Floats, reach: Floats, count: int) -> Mesh:
        """A mesh of `count` cells a side, whose lines follow the `mass` of scattered cells."""
        at = np.stack([cells.x, cells.y], axis=1)
        variance = np.stack([cells.x_variance, cells.y_variance], axis=1)
        shares = np.r_[LEFT_OUT, SIGMA_SHARES, 1 - LEFT_OUT]
        marks = row_quantiles(at.reshape(2 * len(at), -1), mass.repeat(2, axis=0), shares)
        first, low, middle, high, last = marks.T.reshape(5, -1, 2, 1).astype(float)
        finest = 1 / np.sqrt((1 / variance.astype(float)) @ mass[..., None])
        width = np.hypot((high - low) / 2, finest)
        # On this axis, equal steps are even near the peak and grow in proportion far from it.
        ends = np.concatenate(
            [1.3 * (first - middle) - 3 * width, 1.3 * (last - middle) + 3 * width], axis=2
        )
        limits = reach[:, None, None] * np.array([-1, 1]) - middle
        ends = np.arcsinh(
            ends.clip(np.minimum(limits[..., :1], -width), np.maximum(limits[..., 1:], width))
            / width
        )
        warped = ends[..., :1] + np.diff(ends) * np.linspace(0, 1, 2 * count + 1)
        below = _below(middle + width * np.sinh(warped), at, 4 * variance) @ mass[:, None, :, None]
        margins = np.diff(below[..., 0]) / 2
        need = (np.maximum(margins, 0).astype(float) + LEFT_OUT / count) ** CROWDING
        return cls(middle + width * np.sinh(_invert(need, warped, np.linspace(0, 1, count + 1))))

    @cached_property
    def centres(self) -> Floats:
        return (self.edges[..., 1:] + self.edges[..., :-1]) / 2

    @cached_property
    def widths(self) -> Floats:
        return np.diff(self.edges)

    @cached_property
    def cells(self) -> Cells:
        count = self.widths.shape[2]
        (x, y), (width, height) = (
            (np.tile(each[:, 0], count), each[:, 1].repeat(count, axis=1))
            for each in (self.centres.astype("f4"), self.widths.astype("f4"))
        )
        return Cells(x, y, width**2 / 12, height**2 / 12, width * height)

    def gap(self, point: Points) -> Floats:
        """Each cell's distance from its group's point."""
        x, y = (self.centres - _pairs(point)[..., None]).astype("f4").swapaxes(0, 1) ** 2
        return np.sqrt(x[:, None] + y[..., None])

    def deviations(self, mass: Floats) -> tuple[Floats, Floats]:
        """Along each axis, the median, and a standard deviation that far tails do not sway."""
        low, middle, high = np.moveaxis(_invert(_margins(mass), self.edges, SIGMA_SHARES), 2, 0)
        return middle, (high - low) / 2

    def median(self, mass: Floats) -> Points:
        """The point of least expected distance, by Weiszfeld's iteration."""
        softness = np.sqrt(self.cells.area).reshape(mass.shape) / 2
        point = self.deviations(mass)[0] @ np.array([1, 1j])
        for _ in range(10):
            margins = _margins(mass / (self.gap(point) + softness))
            point = (margins * self.centres).sum(axis=2) / margins.sum(axis=2) @ np.array([1, 1j])
        return point

    def moved(self, point: Points, target: Points, factor: Floats) -> Mesh:
        """With `point` moved to `target`, and lengths along each axis multiplied by `factor`."""
        offsets = self.edges - _pairs(point)[..., None]
        return Mesh(_pairs(target)[..., None] + factor[..., None] * offsets)

    def convolved(self, mass: Floats, variance: Floats) -> tuple[Mesh, Floats]:
        """The mass after an error of this variance along each axis, on a mesh that suits it."""
        middle, deviation = (column[..., None] for column in self.deviations(mass))
        wider = np.sqrt(deviation**2 + variance[..., None])
        offsets = self.edges - middle
        edges = self.edges + 3 * (wider - deviation) * np.tanh(offsets / (3 * deviation))
        spread = variance[..., None] + self.widths**2 / 100
        along_x, along_y = np.diff(_below(edges, self.centres, spread), axis=2).swapaxes(0, 1)
        mass = np.maximum(along_y @ mass @ along_x.swapaxes(1, 2), 1e-30)
        return Mesh(edges), mass / mass.sum(axis=(1, 2), keepdims=True)


def _pairs(point: Points) -> Floats:
    return np.stack([point.real, point.imag], axis=-1)


def _margins(mass: Floats) -> Floats:
    ones = np.ones(mass.shape[1], mass.dtype)  # a product is far quicker than a short sum
    return np.stack([ones @ mass, mass @ ones], axis=1).astype(float)


def _below(edges: Floats, centres: Floats, variance: Floats) -> Floats:
    """From -1 to 1: how much of a logistic distribution about each centre is below each edge."""
    slope = (np.pi / np.sqrt(12 * variance)).astype("f4")[..., None, :]
    below = edges.astype("f4")[..., None] - centres.astype("f4")[..., None, :]
    below *= slope
    return np.tanh(below, out=below)


def _invert(shares: Floats, edges: Floats, quantiles: Floats) -> Floats:
    """Where along each row of `edges` the running sum of its `shares` reaches the quantiles."""
    running = np.zeros(edges.shape)
    np.cumsum(shares + 1e-12, axis=-1, out=running[..., 1:])
    running /= running[..., -1:]
    # Rows are set apart, so that one call interpolates them all.
    apart = 2 * np.arange(running[..., 0].size).reshape(*running.shape[:-1], 1)
    return np.interp(quantiles + apart, (running + apart).ravel(), edges.ravel())
