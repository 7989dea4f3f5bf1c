"""The likelihood of a batch's bearings at many places, under many error models."""

from __future__ import annotations

import numpy as np

from ...arrays import Floats
from ...bearings.likelihood import inlier_likelihood_ratio, range_density, residual_versine
from .batch import GroupBatch
from .cells import Cells
from .error_models import ErrorModel

#: Numerical: pairs of a bearing and a cell worked on at a time. With fewer, threads spend their
#: time handing one another the interpreter lock.
CHUNK = 400_000
#: Numerical: what a bearing is worth, against a stray one, to a place beyond MAX_DISTANCE.
OUT_OF_RANGE = 1e-6


class CellGeometry:
    """How bearings meet cells, whatever their errors. Arrays are (groups, bearings, cells)."""

    def __init__(self, batch: GroupBatch, cells: Cells, distance: Floats, has_gps: Floats) -> None:
        """`distance` is each cell's usual viewing distance, and `has_gps` has one per group."""
        which = np.arange(len(batch)), slice(None), np.asarray(has_gps, np.intp), None
        position, variance = batch.positions[which], batch.position_variances[which].astype("f4")
        x = cells.x[:, None] - position.real.astype("f4")
        y = cells.y[:, None] - position.imag.astype("f4")
        direction = batch.direction.astype("c8")[..., None]
        self.versine, squared = residual_versine(x, y, direction.real, direction.imag)
        if batch.is_axial:
            reverse = residual_versine(x, y, -direction.real, -direction.imag)[0]
            self.versine = np.minimum(self.versine, reverse)
        inverse = 1 / squared
        x *= x
        y *= y
        # A cell stands for all its ground, so no bearing is sharper there than the cell is wide.
        across = (cells.x_variance[:, None] * y + cells.y_variance[:, None] * x) * inverse
        self.least = across * inverse
        self.fixed = variance * inverse
        self.fixed += batch.rounding_variance.astype("f4")[..., None]
        self.nearness = (distance * distance)[:, None] * inverse
        self.relative_variance = batch.relative_variance.astype("f4")[..., None]
        if (self.relative_variance == 1).all():
            self.relative_variance = np.ones((), "f4")
        self.factor = 0.5 if batch.is_axial else None
        if batch.limit is not None:
            in_range = squared <= ((batch.limit / batch.scale) ** 2)[:, None, None]
            self.factor = np.where(in_range, 1, OUT_OF_RANGE).astype("f4") * (self.factor or 1)
        self.log_ratio = None
        if not np.isnan(batch.log_range).all():
            self.log_ratio = batch.log_range.astype("f4")[..., None] - 0.5 * np.log(squared)
            along = (cells.x_variance[:, None] * x + cells.y_variance[:, None] * y) * inverse
            self.depth = (along + variance) * inverse
            self.stray_range = batch.stray_range.astype("f4")[..., None]

    def inlier_ratio(self, model: ErrorModel) -> Floats:
        """The density of each aimed bearing over a stray one's. Models are (groups, 1, 1)."""
        variance = model.blur**2 * self.nearness
        variance += self.fixed
        variance += model.spread**2 * self.relative_variance
        np.maximum(variance, self.least, out=variance)
        ratio = inlier_likelihood_ratio(self.versine, variance, model.is_light)
        if self.log_ratio is not None:
            spread = np.sqrt(model.range_spread**2 + model.blur**2 * self.nearness + self.depth)
            fit = range_density(self.log_ratio, spread) / self.stray_range
            ratio *= np.where(np.isnan(fit), 1, fit)
        if self.factor is not None:
            ratio *= self.factor
        return ratio


def log_likelihood(batch: GroupBatch, cells: Cells, distance: Floats, models: ErrorModel) -> Floats:
    """Against pure noise, with shape (groups, models, cells).

    `models` has shape (models,) or (groups, models). Those with and without GPS must not alternate
    often, since each change means new geometry.
    """
    table = np.array([np.atleast_2d(column) for column in models], "f4")
    changes = ErrorModel(*np.diff(table, axis=2, prepend=np.float32(np.nan)).any(axis=1))
    is_new = np.any(changes._replace(stray=changes.spread), axis=0)
    result = np.empty((len(batch), table.shape[2], cells.x.shape[1]), "f4")
    step = max(CHUNK // (batch.size * result.shape[2]), 1)
    for groups in (slice(first, first + step) for first in range(0, len(batch), step)):
        part, places = batch.take(groups), cells.take(groups)
        weight = part.weight.astype("f4")[:, None]
        # Models that all groups share are plain numbers, with which numpy is much quicker.
        own = table[:, groups, :, None, None] if table.shape[1] > 1 else None
        for index in range(result.shape[1]):
            model = ErrorModel(*(table[:, 0, index] if own is None else own[:, :, index]))
            if changes.has_gps[index]:
                geometry = CellGeometry(part, places, distance[groups], model.has_gps.ravel())
            if is_new[index]:
                inlier = geometry.inlier_ratio(model)
            ratio = inlier * (1 - model.stray)
            ratio += model.stray
            np.matmul(weight, np.log(ratio, out=ratio), out=result[groups, index, None])
    return result
