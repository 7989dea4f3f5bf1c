"""Grids whose lines crowd where the probability is: fine at every peak, yet reaching far out."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats

#: The first mesh's cells are about even within this distance of the middle, and grow beyond.
EVEN = 0.5
#: The share of a mesh's lines that are spread over the whole reach, whatever the probability.
LOOKOUT = 0.25
#: The other lines follow this power of the probability, which leaves enough for its flanks.
CROWDING = 0.25
#: The logarithm of the least mass kept, against the greatest: single precision's limit.
FAINTEST = -70


@dataclass(frozen=True)
class Mesh:
    """One rectangular mesh per group. Values on it have shape (groups, y cells, x cells)."""

    #: Shape (groups, 2, cells + 1): the lines along x, and along y.
    edges: Floats

    @classmethod
    def wide(cls, reach: Floats, cells: int) -> Mesh:
        limit = np.arcsinh(reach / EVEN)[:, None, None]
        steps = np.linspace(-1, 1, cells + 1)
        steps = 0.6 * steps + 0.4 * steps**3
        return cls(EVEN * np.sinh(limit * np.array([steps, steps])))

    @classmethod
    def at(cls, point: Floats) -> Mesh:
        """One tiny cell at each group's point."""
        return cls(point[..., None] + np.array([-1e-9, 1e-9]))

    @cached_property
    def centres(self) -> Floats:
        return (self.edges[..., 1:] + self.edges[..., :-1]) / 2

    @cached_property
    def widths(self) -> Floats:
        return np.diff(self.edges)

    @property
    def x(self) -> Floats:
        return self.centres[:, 0, None, :]

    @property
    def y(self) -> Floats:
        return self.centres[:, 1, :, None]

    @cached_property
    def log_area(self) -> Floats:
        return np.log(self.widths[:, 0, None, :] * self.widths[:, 1, :, None]).astype(np.float32)

    def focused(self, mass: Floats, cells: int) -> Mesh:
        """A mesh with the same reach, whose lines follow `mass` on this one."""
        margins = np.stack([mass.sum(axis=1), mass.sum(axis=2)], axis=1).astype(float)
        margins /= margins.sum(axis=2, keepdims=True)
        low, middle, high = np.split(
            _invert(margins, self.edges, np.array([0.16, 0.5, 0.84])), 3, 2
        )
        width = (high - low) / 2
        # On this axis, equal steps are even near the peak and grow in proportion far from it.
        warped = np.arcsinh((self.edges - middle) / width)
        steps = np.diff(warped)
        # A peak may lie just over the line from the cell that found it.
        density = margins / steps
        spilled = density.copy()
        spilled[..., 1:] = np.maximum(
            spilled[..., 1:],
            0.05 * np.minimum(density[..., :-1], margins[..., :-1] / steps[..., 1:]),
        )
        spilled[..., :-1] = np.maximum(
            spilled[..., :-1],
            0.05 * np.minimum(density[..., 1:], margins[..., 1:] / steps[..., :-1]),
        )
        need = spilled**CROWDING * steps
        need *= (1 - LOOKOUT) / need.sum(axis=2, keepdims=True)
        need += LOOKOUT * steps / steps.sum(axis=2, keepdims=True)
        return Mesh(middle + width * np.sinh(_invert(need, warped, np.linspace(0, 1, cells + 1))))

    def joined(self, other: Mesh) -> Mesh:
        """The lines of both meshes, which have the same reach."""
        edges = np.sort(np.concatenate([self.edges, other.edges[..., 1:-1]], axis=2))
        return Mesh(edges + 1e-9 * np.arange(edges.shape[2]))  # no two lines may coincide

    def gap(self, point: Floats) -> Floats:
        """Each cell's distance from its group's point."""
        x, y = point.T[..., None, None]
        return np.sqrt(((self.x - x) ** 2).astype("f4") + ((self.y - y) ** 2).astype("f4"))

    def mode(self, mass: Floats) -> Floats:
        """The centre of the densest cell, shape (groups, 2)."""
        best = (np.log(mass) - self.log_area).reshape(len(mass), -1).argmax(axis=1)
        cell = np.column_stack(np.divmod(best, mass.shape[2])[::-1])
        return np.take_along_axis(self.centres, cell[..., None], axis=2)[..., 0]

    def median(self, mass: Floats) -> Floats:
        """The point of least expected distance, shape (groups, 2), by Weiszfeld's iteration."""
        softness = np.exp(self.log_area / 2) / 4
        point = self.mode(mass)
        for _ in range(16):
            pull = mass / (self.gap(point) + softness)
            margins = np.stack([pull.sum(axis=1), pull.sum(axis=2)], axis=1).astype(float)
            point = (margins * self.centres).sum(axis=2) / margins.sum(axis=2)
        return point


def _invert(shares: Floats, edges: Floats, quantiles: Floats) -> Floats:
    """Where along each row of `edges` the running sum of its `shares` reaches the quantiles."""
    running = np.zeros(edges.shape)
    np.cumsum(shares + 1e-12, axis=-1, out=running[..., 1:])
    running /= running[..., -1:]
    # Rows are set apart, so that one call interpolates them all.
    apart = 2 * np.arange(running[..., 0].size).reshape(*running.shape[:-1], 1)
    return np.interp(quantiles + apart, (running + apart).ravel(), edges.ravel())


def normalise(log_mass: Floats) -> tuple[Floats, Floats]:
    """Masses that sum to 1 over the last two axes, and the logarithm of their former sum."""
    top = log_mass.max(axis=(-2, -1), keepdims=True)
    mass = log_mass - top
    np.exp(np.maximum(mass, FAINTEST, out=mass), out=mass)
    total = mass.sum(axis=(-2, -1), keepdims=True)
    mass /= total
    return mass, (top + np.log(total))[..., 0, 0]
