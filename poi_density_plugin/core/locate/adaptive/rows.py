"""Every row of a batch's groups, of which the posterior has seen a sample of stations."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Booleans, Floats, Integers, Points
from ...symmetric import Symmetric
from .batch import GPS_ERROR
from .error_models import ErrorModel
from .fit import Fit
from .newton import robust_weights


class Rows(NamedTuple):
    """Flat arrays, sorted by group. Lengths are metres east + i north in the group's frame."""

    #: The row among the observations, and its group's place in the batch.
    row: Integers
    owner: Integers
    observer: Integers
    is_sampled: Booleans
    weight: Floats
    position: Points
    direction: Points
    relative_variance: Floats
    #: NaN where the layer states none.
    position_variance: Floats

    def of_groups(self, groups: Integers) -> tuple[Booleans, Rows]:
        """Which rows are of these sorted groups, and those rows for a batch of them alone."""
        place = np.full(self.owner[-1] + 1, -1)
        place[groups] = np.arange(len(groups))
        chosen = (owner := place[self.owner]) >= 0
        columns: list[Any] = [column[chosen] for column in self]
        rows = Rows(*columns)
        return chosen, rows._replace(owner=owner[chosen])

    def consult(self, fitted: Fit) -> tuple[Points, Floats]:
        """How far the rows outside the sample move each estimate, by one step of Newton's method,
        and each row's probability of being aimed at it."""
        batch, counts = fitted.batch, np.bincount(self.owner)

        def each(values: Any, kind: str = "f4") -> Any:
            return np.repeat(np.asarray(values).astype(kind), counts)

        model = ErrorModel(*map(each, fitted.model))
        offset = (each(fitted.estimate * batch.axis, "c16") - self.position).astype("c8")
        squared = offset.real**2 + offset.imag**2 + np.float32(1e-12)
        turned = self.direction * offset.conj()
        angle = np.arctan2(turned.imag, turned.real)
        usual = each(GPS_ERROR**2 * fitted.model.has_gps)
        metres = np.where(np.isnan(self.position_variance), usual, self.position_variance)
        metres += each((fitted.model.blur * fitted.residuals.distance * batch.scale) ** 2)
        variance = model.spread**2 * self.relative_variance + metres / squared
        variance += each(batch.rounding_variance[:, 0])
        is_far = batch.limit is not None and squared > batch.limit**2
        angle, _, probability, precision, slope = robust_weights(
            angle, variance, model, batch.is_axial, is_far
        )
        if not (is_large := batch.share < 1).any():
            return np.zeros(len(batch), complex), probability

        def total(values: Any) -> Any:
            return np.add.reduceat(values, np.cumsum(counts) - counts, dtype=complex)

        # Times `back`, this is the angle's gradient along each group's own axes.
        gradient, back = offset / squared, 1j * batch.axis.conj()
        pull = self.weight * precision * angle * gradient
        # A crowd's errors are not as the model has them, so only the sample's luck is taken out.
        score = total(pull) - fitted.is_photos * total(pull * self.is_sampled) / batch.share
        bend = self.weight * (0.1 * precision + 0.9 * slope)
        curvature = Symmetric(
            total(bend / squared).real * abs(back) ** 2, total(bend * gradient**2) * back**2
        )
        curvature = curvature.scaled(fitted.power).plus(
            Symmetric.diagonal(*fitted.prior_precision().T)
        )
        shift = curvature.inverse().times(fitted.power * score * back)
        is_peak = curvature.eigenvalues()[1] > 0
        reach = 4 * np.hypot(*fitted.mesh.deviations(fitted.mass)[1].T) / np.sqrt(batch.share)
        return np.where(is_large & is_peak & (abs(shift) < reach), shift, 0), probability
