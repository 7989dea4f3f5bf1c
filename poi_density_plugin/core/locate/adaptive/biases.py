"""The bias and spread of each observer or station, from all the groups in which it takes part.

It is a linear mixed model. A residual is the observer's bias, plus what moving the group's subject
would explain, plus noise. Each subject is projected out unless its place is known, and the biases
have Student's t prior with a scale that is learned.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Booleans, Floats, Integers, Points
from ...job import Job
from ...stats import cell_codes
from ...symmetric import Symmetric
from .batch import GroupBatch
from .error_models import LIGHT_SCALE, ErrorModel
from .fit import Fit
from .newton import Residuals, find_peak
from .observers import NOBODY
from .rows import GroupRows
from .shared_error import SHARED

#: Prior: the usual bias over the usual spread. It counts as one more observer.
USUAL_BIAS = 0.5
#: Prior: that an observer's spread is like the others' is worth this many residuals.
SPREAD_PRIOR_COUNT = 5.0
#: Prior: radians within which two bearings by one observer follow the same line.
SAME_LINE = 0.1


class Effects(NamedTuple):
    """For each observer, with `NOBODY` last."""

    #: Radians anticlockwise.
    bias: Floats
    #: Its variance over the usual one.
    relative_variance: Floats
    bias_variance: Floats
    #: The standard deviation of its bearings about its bias, in radians. NaN if nothing shows it.
    spread: Floats

    def corrected(self, batch: GroupBatch) -> GroupBatch:
        return replace(
            batch,
            direction=batch.direction * np.exp(-1j * self.bias[batch.observer]),
            relative_variance=batch.relative_variance * self.relative_variance[batch.observer],
            bias_variance=self.bias_variance[batch.observer],
        )

    def corrected_rows(self, rows: GroupRows) -> GroupRows:
        turn, ratio = np.exp(-1j * self.bias).astype("c8"), self.relative_variance.astype("f4")
        return rows._replace(
            direction=rows.direction * turn[rows.observer],
            relative_variance=rows.relative_variance * ratio[rows.observer],
        )


class _LinearModel(NamedTuple):
    """The linear model at the current estimates, with a row for each bearing."""

    observer: Integers
    group: Integers
    #: Equal for bearings that follow about the same line.
    line: Floats
    angle: Floats
    precision: Floats
    inlier_weight: Floats
    #: The gradient of the angle in the subject's position, times the root of that position's
    #: covariance: 0 where the subject is known.
    whitened: Points
    is_known: Booleans

    @classmethod
    def of(cls, batch: GroupBatch, residuals: Residuals, is_known: Booleans) -> _LinearModel:
        information = residuals.information()
        turn, floor = information.major_axis()[:, None], 1e-9 * information.trace + 1e-30
        major, minor = np.sqrt(np.array(information.eigenvalues()) + floor)[..., None]
        gradient = residuals.gradient / turn * ~is_known[:, None]
        columns = np.broadcast_arrays(
            batch.observer,
            batch.group[:, None],
            np.floor(np.angle(1j * batch.axis[:, None] / residuals.gradient.conj()) / SAME_LINE),
            residuals.angle,
            residuals.precision,
            residuals.inlier_weight,
            gradient.real / major + 1j * gradient.imag / minor,
            is_known[:, None],
        )
        return cls(*(column.ravel() for column in columns))

    def freedom(self) -> Floats:
        """Each row's share of the residuals' degrees of freedom."""
        return np.maximum(self.inlier_weight - self.precision * abs(self.whitened) ** 2, 0)

    def total(self, values: Floats, count: int) -> Floats:
        return np.bincount(self.observer % (count + 1), values, count + 1)[:count]

    def design_effect(self) -> float:
        """By how much the rows overstate what they show of the biases (Kish).

        An observer who looks along one line in several groups may repeat an error of that line
        alone, such as a reflection, which is no bias. The residuals show how far that is so.
        """
        code, weight = cell_codes(self.observer, self.line), self.observer != NOBODY
        z = np.sqrt(self.precision) * self.angle * weight
        return float(max((np.bincount(code, z) ** 2).sum() / ((z * z).sum() + 1e-12), 1))

    def normal_equations(self, count: int) -> tuple[Floats, Floats]:
        """For a change in the biases, with the subjects' positions projected out."""
        from scipy import sparse  # slow to load, and most layers have no observers

        group = np.unique(self.group, return_inverse=True)[1]
        weighted, index = self.precision * self.whitened, self.observer % (count + 1)
        matrix = np.diag(self.total(self.precision, count))
        score = self.total(self.precision * self.angle, count)
        for axis in weighted.real, weighted.imag:
            coupling = sparse.csr_matrix((axis, (group, index)), (group.max() + 1, count + 1))
            matrix -= (coupling.T @ coupling).toarray()[:count, :count]
            score -= (coupling.T @ np.bincount(group, axis * self.angle))[:count]
        return matrix, score


def estimate_effects(
    fits: Sequence[Fit], truths: Sequence[Points], count: int, job: Job
) -> Effects:
    """From groups that were fitted without them. `truths` are NaN where the subject is unknown."""
    effects = Effects(*np.outer([0, 1, 0, np.nan], np.ones(count + 1)))
    points, models = [each.estimate for each in fits], _with_known_errors(fits, truths)
    prior_variance: Floats = np.zeros(0)
    design_effect = 1.0
    for step in job.steps(range(5)):
        parts = []
        for index, (fitted, truth, model) in enumerate(zip(fits, truths, models)):
            batch, is_known = effects.corrected(fitted.batch), ~np.isnan(truth)
            loose = Symmetric.diagonal(*(0.01 / fitted.mesh.deviations(fitted.mass)[1].T ** 2))
            peak = find_peak(batch, points[index], model, loose, 2)[0]
            points[index] = np.where(is_known, truth, peak)
            parts.append(_LinearModel.of(batch, Residuals(batch, points[index], model), is_known))
        rows = _LinearModel(*map(np.concatenate, zip(*parts)))
        freedom, chi_square = rows.freedom(), rows.precision * rows.angle**2
        dispersion = (chi_square.sum() + 1) / (freedom.sum() + 1)
        usual = USUAL_BIAS**2 * dispersion * rows.inlier_weight.sum() / rows.precision.sum()
        # A bias that is left in would pass for errors of lines. So the first round takes the
        # bearings at their word, and the second judges the lines once and for all.
        if step == 1:
            design_effect = (1 + SHARED) * rows.design_effect()
        matrix, score = (
            each / (design_effect * dispersion) for each in rows.normal_equations(count)
        )
        bias, doubt, prior_variance = _shrunk(
            matrix,
            score + matrix @ effects.bias[:-1],
            usual,
            prior_variance if step else np.full(count, usual),
        )
        ratio, worth = effects.relative_variance[:-1], SPREAD_PRIOR_COUNT * design_effect
        if step:
            ratio = ratio * rows.total(chi_square, count) / dispersion + worth
            ratio /= rows.total(freedom, count) + worth
        effects = effects._replace(bias=np.append(bias, 0), relative_variance=np.append(ratio, 1))

    # Errors against known subjects are the truer measure, wherever there are enough of them.
    is_tested = np.append(rows.total(freedom * rows.is_known, count) >= 3, False)
    counted = rows.is_known | ~is_tested[rows.observer]
    squares, shown = (
        rows.total(counted * each, count) for each in (rows.inlier_weight * rows.angle**2, freedom)
    )
    spread = np.sqrt(squares / np.where(shown >= 1, shown, np.nan))
    # The doubt lies in the two directions that move a subject, where it does not average out.
    size = np.count_nonzero(rows.inlier_weight) / sum(len(each.batch) for each in fits)
    doubt = np.minimum(doubt * size / 2, prior_variance)
    # As far as lines have errors of their own, a bias may be no more than the mean of a few.
    doubt += bias**2 * (1 - (1 + SHARED) / design_effect)
    return effects._replace(bias_variance=np.append(doubt, 0), spread=np.append(spread, np.nan))


def _with_known_errors(fits: Sequence[Fit], truths: Sequence[Points]) -> list[ErrorModel]:
    """The fits' error models, but for known subjects one that suits the errors against them."""
    angles = np.concatenate(
        [
            Residuals(each.batch, np.nan_to_num(truth), each.model).angle[
                ~np.isnan(truth)[:, None] & (each.batch.weight > 0)
            ]
            for each, truth in zip(fits, truths)
        ]
    )
    if not len(angles):
        return [each.model for each in fits]
    spread = 1.5 * LIGHT_SCALE * np.median(abs(angles))
    return [
        each.model._replace(
            spread=np.maximum(each.model.spread, spread * ~np.isnan(truth)),
            is_light=each.model.is_light & np.isnan(truth),
        )
        for each, truth in zip(fits, truths)
    ]


def _shrunk(
    information: Floats, score: Floats, usual: float, variance: Floats
) -> tuple[Floats, Floats, Floats]:
    """The biases' posterior mean and variance, and their prior variances, learned by EM."""
    for _ in range(8):
        covariance = np.linalg.inv(information + np.diag(1 / variance))
        bias = covariance @ score
        squares = bias**2 + np.diag(covariance)
        common = (len(bias) + 1) / ((1 / variance).sum() + 1 / usual)
        variance = (3 * common + squares) / 4
    return bias, np.diag(covariance), variance
