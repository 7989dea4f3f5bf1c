"""Every row of a batch's groups, of which the posterior has seen a sample of stations."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Booleans, Floats, Integers, Points
from ...symmetric import Symmetric
from .batch import GPS_ERROR
from .error_models import MOST_STRAY, ErrorModel
from .fit import Fit
from .newton import robust_weights

#: Numerical: with a greater stray share, a sample holds too few aimed bearings to find their peak.
FAINT = 0.7
#: Numerical: among many strays, the likelihood bends by about this share of what the weights say.
OBSERVED = 0.3
#: Numerical: steps toward that peak on all rows.
STEPS = 5
#: Prior: the separate places at which chance could have put such a peak.
PLACES = 200


class GroupRows(NamedTuple):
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

    def of_groups(self, groups: Integers) -> tuple[Booleans, GroupRows]:
        """Which rows are of these sorted groups, and those rows for a batch of them alone."""
        place = np.full(self.owner[-1] + 1, -1)
        place[groups] = np.arange(len(groups))
        chosen = (owner := place[self.owner]) >= 0
        columns: list[Any] = [column[chosen] for column in self]
        rows = GroupRows(*columns)
        return chosen, rows._replace(owner=owner[chosen])

    def consult(self, fitted: Fit) -> tuple[Fit, Floats]:
        """The fit, moved by the rows outside its sample, and each row's probability of being aimed.

        One step of Newton's method will do, unless the sample was nearly all stray.
        """
        batch, is_large = fitted.batch, fitted.batch.share < 1
        pulls = _Pulls(self, fitted, fitted.estimate, fitted.model)
        if not is_large.any():
            return fitted, pulls.weights.probability
        # A crowd's errors are not as the model has them, so only the sample's luck is taken out.
        score = pulls.score() - fitted.is_photos * pulls.score(self.is_sampled) / batch.share
        curvature = pulls.curvature(0.1 * pulls.weights.precision + 0.9 * pulls.weights.slope)
        prior = Symmetric.diagonal(*fitted.prior_precision().T)
        curvature = curvature.scaled(fitted.power).plus(prior)
        shift = curvature.inverse().times(score) * fitted.power
        reach = 4 * np.hypot(*fitted.mesh.deviations(fitted.mass)[1].T) / np.sqrt(batch.share)
        is_peak = curvature.eigenvalues()[1] > 0
        shift = np.where(is_large & is_peak & (abs(shift) < reach), shift, 0)
        probability = pulls.weights.probability
        if (is_faint := is_large & (fitted.model.stray > FAINT)).any():
            peak, pulls = self._faint_peak(fitted)
            log_ratio = pulls.total(np.log(pulls.weights.ratio)).real
            is_faint &= log_ratio > 0
            log_odds = np.where(is_faint, log_ratio - np.log(PLACES), fitted.log_odds)
            shift = np.where(is_faint, peak - fitted.estimate, shift)
            probability = np.where(is_faint[self.owner], pulls.weights.probability, probability)
            fitted = replace(fitted, log_odds=log_odds)
        return fitted.moved(shift), probability

    def _faint_peak(self, fitted: Fit) -> tuple[Points, _Pulls]:
        """The nearest peak of all rows' likelihood, if few are aimed at it."""
        model = fitted.model._replace(stray=np.minimum(fitted.model.stray, MOST_STRAY))
        peak, pulls = fitted.estimate, _Pulls(self, fitted, fitted.estimate, model)
        for _ in range(STEPS):
            curvature = pulls.curvature(OBSERVED * pulls.weights.precision)
            step = curvature.inverse().times(pulls.score())
            peak = peak + step / np.maximum(1, 2 * abs(step) / fitted.residuals.distance)
            pulls = _Pulls(self, fitted, peak, model)
        return peak, pulls


class _Pulls:
    """`Residuals` for flat rows, in single precision. Sums are along each group's own axes."""

    def __init__(self, rows: GroupRows, fitted: Fit, point: Points, models: ErrorModel) -> None:
        batch, counts = fitted.batch, np.bincount(rows.owner)

        def each(values: Any, kind: str = "f4") -> Any:
            return np.repeat(np.asarray(values).astype(kind), counts)

        model = ErrorModel(*map(each, models))
        offset = (each(point * batch.axis, "c16") - rows.position).astype("c8")
        squared = offset.real**2 + offset.imag**2 + np.float32(1e-12)
        turned = rows.direction * offset.conj()
        usual = each(GPS_ERROR**2 * models.has_gps)
        metres = np.where(np.isnan(rows.position_variance), usual, rows.position_variance)
        metres += each((models.blur * fitted.residuals.distance * batch.scale) ** 2)
        variance = model.spread**2 * rows.relative_variance + metres / squared
        variance += each(batch.rounding_variance[:, 0])
        is_far = batch.limit is not None and squared > batch.limit**2
        angle = np.arctan2(turned.imag, turned.real)
        self.weights = robust_weights(angle, variance, model, batch.is_axial, is_far)
        # Times `_back`, this is the angle's gradient along each group's own axes.
        self._gradient, self._back = offset / squared, 1j * batch.axis.conj()
        self._squared, self._weight, self._starts = squared, rows.weight, np.cumsum(counts) - counts

    def total(self, values: Any) -> Any:
        return np.add.reduceat(self._weight * values, self._starts, dtype=complex)

    def score(self, counts: Any = True) -> Points:
        pull = self.weights.precision * self.weights.angle * counts
        return self.total(pull * self._gradient) * self._back

    def curvature(self, bend: Floats) -> Symmetric:
        trace, skew = self.total(bend / self._squared).real, self.total(bend * self._gradient**2)
        return Symmetric(trace, skew).turned(self._back)
