"""Many symmetric 2 × 2 matrices at once, such as covariances, on points as complex numbers."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Points


class Symmetric(NamedTuple):
    """A symmetric 2 × 2 matrix for each group. The outer product of v is (|v|², v²)."""

    trace: Floats
    #: xx - yy + 2i xy.
    skew: Points

    @classmethod
    def of(cls, xx: Floats, yy: Floats, xy: Floats) -> Symmetric:
        return cls(xx + yy, xx - yy + 2j * xy)

    @classmethod
    def diagonal(cls, xx: Floats, yy: Floats) -> Symmetric:
        return cls(xx + yy, xx - yy + 0j)

    @classmethod
    def moment(cls, vectors: Points, weight: Floats) -> Symmetric:
        """The weighted sum of outer products along the last axis."""
        squares = weight * vectors * vectors
        return cls(abs(squares).sum(axis=-1), squares.sum(axis=-1))

    def plus(self, other: Symmetric) -> Symmetric:
        return Symmetric(self.trace + other.trace, self.skew + other.skew)

    def scaled(self, factor: Floats) -> Symmetric:
        return Symmetric(factor * self.trace, factor * self.skew)

    def times(self, vectors: Points) -> Points:
        """The product with one vector for each group, or with a row of them."""
        return ((self.trace * vectors.T + self.skew * vectors.T.conj()) / 2).T

    def norm(self, vectors: Points) -> Floats:
        """The quadratic form: each vector's squared length under this matrix."""
        return (vectors.conj() * self.times(vectors)).real

    def inverse(self) -> Symmetric:
        """A singular matrix is taken to have a tiny second eigenvalue."""
        trace = self.trace * (1 + 1e-12) + 1e-30
        determinant = np.multiply(*Symmetric(trace, self.skew).eigenvalues())
        return Symmetric(trace / determinant, -self.skew / determinant)

    def variances(self) -> Floats:
        """xx and yy, with shape (groups, 2)."""
        return np.stack([self.trace + self.skew.real, self.trace - self.skew.real], axis=-1) / 2

    def entries(self) -> Floats:
        """xx, yy and xy, with shape (groups, 3)."""
        return np.column_stack([self.variances(), self.skew.imag / 2])

    def eigenvalues(self) -> tuple[Floats, Floats]:
        """The larger and the smaller."""
        return (self.trace + abs(self.skew)) / 2, (self.trace - abs(self.skew)) / 2

    def major_axis(self) -> Points:
        """The unit eigenvector of the larger eigenvalue."""
        return np.exp(0.5j * np.angle(self.skew))

    def turned(self, axis: Points) -> Symmetric:
        """The moments of the same vectors, after each is multiplied by `axis`."""
        return Symmetric(self.trace * abs(axis) ** 2, self.skew * axis**2)
