"""The peak of a batch's likelihood, by iteratively reweighted least squares."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Points
from ...bearings.likelihood import inlier_likelihood_ratio
from ...symmetric import Symmetric
from .batch import GroupBatch
from .error_models import LEVELS, ErrorModel
from .likelihood import OUT_OF_RANGE

#: Numerical: a step of less than the root of this many deviations ends the iteration.
SETTLED = 1e-3


class Weights(NamedTuple):
    #: Radians anticlockwise from the direction of the point to the bearing.
    angle: Floats
    #: The likelihood against pure noise, and the probability of being aimed at the point.
    ratio: Floats
    probability: Floats
    #: The weight of the squared angle in least squares, and the slope of the angle's pull.
    precision: Floats
    slope: Floats


def robust_weights(
    angle: Floats, variance: Floats, model: ErrorModel, is_axial: bool, is_far: Any
) -> Weights:
    """What each bearing is worth, from its residual and that residual's variance if it is aimed."""
    if is_axial:
        angle = (angle + math.pi / 2) % math.pi - math.pi / 2
    versine = 2 * np.sin(angle / 2) ** 2
    inlier = (1 - model.stray) * inlier_likelihood_ratio(versine, variance, model.is_light)
    inlier *= (1 - is_far + OUT_OF_RANGE * is_far) / (1 + is_axial)
    ratio = inlier + model.stray
    probability, freedom = inlier / ratio, 3 + 4 * model.is_light
    student = (freedom + 1) / (freedom * variance + 2 * versine)
    precision = probability * student
    slope = precision * (1 - 2 * versine * student * (2 / (freedom + 1) + 1 - probability))
    return Weights(angle, ratio, probability, precision, slope)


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
        #: The gradient of the direction in which each camera sees the point.
        self.gradient = 1j * offset / squared
        metres = (model.blur * self.distance[:, None]) ** 2 + batch.position_variances[which]
        variance = model.spread**2 * batch.relative_variance + metres / squared
        variance += batch.rounding_variance
        is_far = batch.limit is not None and squared > (batch.limit / batch.scale[:, None]) ** 2
        angle = np.angle(batch.direction * offset.conj())
        weights = robust_weights(angle, variance, model, batch.is_axial, is_far)
        self.angle, self.ratio, self.probability = weights[:3]
        self.inlier_weight = batch.weight * self.probability
        self.precision = batch.weight * weights.precision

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
        curvature = residuals.information().plus(pull)
        step = curvature.inverse().times(score - pull.times(offset))
        point = point + step / np.maximum(1, 2 * abs(step) / residuals.distance)
        change = curvature.norm(step)
        if fits_spread:
            freedom = np.maximum(residuals.inlier_weight.sum(axis=1) - 2, 0.5)
            factor = np.sqrt(np.clip(residuals.chi_square() / freedom, 0.2, 2))
            factor = np.clip(model.spread * factor, *LEVELS[0][[0, -1]]) / model.spread
            model = model._replace(spread=model.spread * factor, blur=model.blur * factor)
            change += (factor - 1) ** 2
        if change.max() < SETTLED:
            break
    return point, model, Residuals(batch, point, model)
