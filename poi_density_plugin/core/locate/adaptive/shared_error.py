"""The error that a whole group shares, which its bearings' agreement cannot show.

A wrong north, a reflection, a source that moved and an observer who lets one bearing guide the
next all shift the peak and leave the residuals small. The posterior is convolved with such a shift.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Points
from ...symmetric import Symmetric
from .fit import Fit
from .mesh import Mesh

#: Fitted to the real sets: the variance that a group shares, over that of independent errors.
SHARED = 2.0
#: Fitted to the real sets: the variance of a shift in any direction, over the variance that
#: bearings from all round would leave, times their number. Few bearings hide the most.
SHIFT = 30.0
#: Prior: however rough the bearings, that shift's deviation is at most this share of the range.
MOST_SHIFT = 0.25
#: Prior: with this many known subjects, their variance is doubled for safety.
DOUBT = 5.0


def total_variance(fitted: Fit) -> Floats:
    """Of the estimate along each axis, from the bearings alone: shape (groups, 2)."""
    information, count = fitted.information(), fitted.batch.weight.sum(axis=1) / fitted.batch.share
    independent = information.inverse().variances()
    effect = SHARED + 1 / fitted.power
    shift = 2 * SHIFT / (information.trace * count.clip(3) + 1e-30)
    shift = np.minimum(shift, (MOST_SHIFT * fitted.residuals.distance) ** 2)
    # Each bearing moves the estimate by this much for every radian of bias.
    influence = (
        fitted.residuals.information()
        .inverse()
        .times(fitted.residuals.precision * fitted.residuals.gradient)
    )
    bias = Symmetric.moment(influence, fitted.batch.bias_variance).variances()
    total = effect[:, None] * independent + shift[:, None] + bias
    return np.where(fitted.is_independent[:, None], independent, total)


def widened(fitted: Fit, variance: Floats) -> tuple[Mesh, Floats]:
    """The posterior if the bearings left this variance. Where the prior rules, little changes."""
    information = fitted.information().scaled(fitted.power)
    rest = fitted.prior_precision()
    added = 1 / (1 / variance + rest) - 1 / (1 / information.inverse().variances() + rest)
    return fitted.mesh.convolved(fitted.mass, added.clip(0, fitted.batch.reach[:, None] ** 2))


class Calibration(NamedTuple):
    """What known subjects say of every estimate's variance."""

    #: It is multiplied by this, which is 1 or less.
    factor: float = 1.0
    #: A shift in any direction is added, whose deviation is this share of the viewing distance.
    shift: float = 0.0

    def apply(self, variance: Floats, distance: Floats) -> Floats:
        return self.factor * variance + (self.shift * distance[:, None]) ** 2

    @classmethod
    def of(cls, error: Points, variance: Floats, distance: Floats) -> Calibration:
        """Under which these errors have χ²'s mean, with a margin if they are few.

        The mean is winsorised, so that one mistyped place does not rule it.
        """
        count = len(error)
        rank = max(math.floor(0.9 * (count + 1)), 1)
        expected = 2 * rank / (count + 1) * count / (count + DOUBT)
        squares = np.column_stack([error.real, error.imag]) ** 2

        def excess(shift: float) -> float:
            squared = (squares / cls(1, shift).apply(variance, distance)).sum(axis=1)
            return float(np.minimum(squared, np.sort(squared)[rank - 1]).mean()) / expected

        if (factor := excess(0)) <= 1:
            return cls(factor + (1 - factor) * (DOUBT / (DOUBT + count)) ** 2)
        from scipy.optimize import brentq  # slow to load, and seldom needed

        most = 2 * float((abs(error) / distance).max()) / math.sqrt(expected)
        return cls(1, brentq(lambda shift: excess(shift) - 1, 0, most))
