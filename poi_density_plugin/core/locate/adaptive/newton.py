"""The peak of a batch's likelihood, by iteratively reweighted least squares."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Points
from ...bearings.likelihood import inlier_likelihood_ratio
from .batch import GroupBatch
from .error_models import LEVELS, ErrorModel
from .likelihood import OUT_OF_RANGE


class Symmetric(NamedTuple):
    """A symmetric 2 × 2 matrix for each group. The outer product of v is (|v|², v²)."""

    trace: Floats
    #: xx - yy + 2i xy.
    skew: Points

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
        determinant = (trace - abs(self.skew)) * (trace + abs(self.skew)) / 4
        return Symmetric(trace / determinant, -self.skew / determinant)

    def variances(self) -> Floats:
        """xx and yy, with shape (groups, 2)."""
        return np.stack([self.trace + self.skew.real, self.trace - self.skew.real], axis=-1) / 2


class Residuals:
    """How each bearing meets its group's point, under one error model for each group."""

    def __init__(self, batch: GroupBatch, point: Points, models: ErrorModel) -> None:
        model = ErrorModel(*(np.reshape(column, (-1, 1)) for column in models))
        which = np.arange(len(batch)), slice(None), model.has_gps[:, 0].astype(np.intp)
        offset = point[:, None] - batch.positions[which] + 1e-12
        squared = offset.real**2 + offset.imag**2
        crowd = batch.crowd_weight
        #: The geometric mean of the cameras' distances.
        self.distance = np.exp((crowd * np.log(squared + 1e-4)).sum(1) / crowd.sum(1) / 2)
        #: Radians anticlockwise from the direction of the point, and that direction's gradient.
        self.angle = np.angle(batch.direction * offset.conj())
        if batch.is_axial:
            self.angle = (self.angle + np.pi / 2) % np.pi - np.pi / 2
        self.gradient = 1j * offset / squared
        metres = (model.blur * self.distance[:, None]) ** 2 + batch.position_variances[which]
        self.variance = model.spread**2 * batch.relative_variance + metres / squared
        self.variance += batch.rounding_variance
        versine = 2 * np.sin(self.angle / 2) ** 2
        inlier = (1 - model.stray) * inlier_likelihood_ratio(versine, self.variance, model.is_light)
        if batch.limit is not None:
            inlier *= np.where(squared > (batch.limit / batch.scale[:, None]) ** 2, OUT_OF_RANGE, 1)
        #: The likelihood against pure noise, and the probability of being aimed at the point.
        self.ratio = inlier / (1 + batch.is_axial) + model.stray
        self.probability = 1 - model.stray / self.ratio
        freedom = np.where(model.is_light, 7, 3)
        self.inlier_weight = batch.weight * self.probability
        #: The weight of each squared angle in least squares.
        self.precision = (
            self.inlier_weight * (freedom + 1) / (freedom * self.variance + 2 * versine)
        )

    def information(self) -> Symmetric:
        return Symmetric.moment(self.gradient, self.precision)

    def chi_square(self) -> Floats:
        return (self.precision * self.angle**2).sum(axis=1)


def find_peak(
    batch: GroupBatch,
    start: Points,
    model: ErrorModel,
    prior: Symmetric,
    steps: int,
    *,
    fits_spread: bool = False,
) -> tuple[Points, ErrorModel, Residuals]:
    """The likeliest point, under a heavy-tailed prior of precision `prior` about `start`.

    With `fits_spread`, each step also moves σθ toward what the residuals show.
    """
    point = start
    for _ in range(steps):
        residuals = Residuals(batch, point, model)
        score = (residuals.precision * residuals.angle * residuals.gradient).sum(axis=1)
        offset = point - start
        pull = prior.scaled(1 / (1 + prior.norm(offset) / 4))
        step = residuals.information().plus(pull).inverse().times(score - pull.times(offset))
        point = point + step / np.maximum(1, 2 * abs(step) / residuals.distance)
        if fits_spread:
            freedom = np.maximum(residuals.inlier_weight.sum(axis=1) - 2, 0.5)
            factor = np.sqrt(np.clip(residuals.chi_square() / freedom, 0.2, 2))
            factor = np.clip(model.spread * factor, *LEVELS[0][[0, -1]]) / model.spread
            model = model._replace(spread=model.spread * factor, blur=model.blur * factor)
    return point, model, Residuals(batch, point, model)
