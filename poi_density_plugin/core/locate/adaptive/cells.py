"""Places at which a posterior is evaluated, each standing for a patch of ground."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Integers, Points
from ...stats import GOLDEN

#: Numerical: the logarithm of the least mass kept, against the greatest. Single precision's limit.
FAINTEST = -70


class Resolution(NamedTuple):
    """On how many cells, and under how many error models, a posterior is evaluated."""

    #: In the first look: over all the ground, how many of those are kept, and round the peak.
    wide: int
    kept: int
    local: int
    #: Along the side of the final mesh.
    side: int
    #: The error models that are mixed there, times the root of the number of bearings.
    models: int


#: Numerical: for a posterior that is narrow or smooth, and for any other.
COARSE, FINE = Resolution(160, 16, 32, 16, 8), Resolution(448, 80, 80, 26, 12)
#: Numerical: so many bearings leave a smooth posterior. Fewer may leave ridges along their lines.
SMOOTH = 32


class Cells(NamedTuple):
    """Arrays of shape (groups, cells), in single precision."""

    x: Floats
    y: Floats
    #: The variance of a point that is anywhere in the cell.
    x_variance: Floats
    y_variance: Floats
    area: Floats

    @classmethod
    def of(cls, centre: Points, width: Any, height: Any) -> Cells:
        columns = centre.real, centre.imag, width**2 / 12, height**2 / 12, width * height
        return cls(*(column.astype("f4") for column in np.broadcast_arrays(*columns)))

    @classmethod
    def at(cls, point: Points) -> Cells:
        """One tiny cell at each group's point."""
        return cls.of(point[:, None], 1e-9, 1e-9)

    @property
    def centre(self) -> Points:
        return self.x + 1j * self.y

    def take(self, groups: Any) -> Cells:
        return Cells(*(column[groups] for column in self))

    def pick(self, cells: Integers) -> Cells:
        """These cells of each group."""
        return Cells(*(np.take_along_axis(column, cells, 1) for column in self))


class Spiral(NamedTuple):
    """Points that follow Student's t distribution evenly, as seeds fill a sunflower's head.

    They crowd within `width` and `height` of the centre, and reach out over several orders of
    magnitude. Arrays have shape (groups, 1).
    """

    centre: Points
    width: Any
    height: Any
    #: 2 over the degrees of freedom.
    tail: Any
    size: int

    def points(self) -> Points:
        step = np.arange(self.size)
        radius = np.sqrt(np.expm1(-self.tail * np.log1p(-(step + 0.5) / self.size)))
        at = radius * np.exp(2j * np.pi * GOLDEN * step)
        return self.centre + self.width * at.real + 1j * self.height * at.imag

    def density(self, points: Points) -> Floats:
        """The spiral's points per unit of area at these places."""
        offset = points - self.centre
        squared = (offset.real / self.width) ** 2 + (offset.imag / self.height) ** 2
        peak = self.size / (np.pi * self.tail * self.width * self.height)
        return peak * np.exp(-(1 + 1 / self.tail) * np.log1p(squared))

    def cells(self, points: Points, density: Floats) -> Cells:
        """Cells of this spiral's shape, as large as `density` points per unit of area leave."""
        aspect = np.sqrt(self.width / self.height)
        side = 1 / np.sqrt(density)
        return Cells.of(points, side * aspect, side / aspect)


def normalise(log_mass: Floats) -> tuple[Floats, Floats]:
    """Masses that sum to 1 over the last axis, and the logarithm of their former sum."""
    top = log_mass.max(axis=-1, keepdims=True)
    mass = log_mass - top
    np.exp(np.maximum(mass, FAINTEST, out=mass), out=mass)
    total = mass.sum(axis=-1, keepdims=True)
    mass /= total
    return mass, (top + np.log(total))[..., 0]
