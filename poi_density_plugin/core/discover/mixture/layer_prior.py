"""What a layer's subjects have in common, which is learned from them (empirical Bayes)."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...bearings.stated import STATED_PRIOR_SCALE, relative_variance
from ...locate.settings import Settings
from ...observations import Observations
from .kinds import Kind
from .model import LayerErrors

#: Prior: a subject's log parameters follow Student's t about the layer's usual ones, with these
#: scales and degrees of freedom.
PRIOR_SCALE, DEGREES = np.array([0.6, 0.6, 0.4]), 4.0
#: Prior: the deviation of ln σθ about the kind's.
SPREAD_PRIOR_SCALE = 1.0
#: Prior: no compass is better than this many radians.
LEAST_SPREAD = 0.002


@dataclass(frozen=True)
class LayerPrior:
    kind: Kind
    errors: LayerErrors
    #: Subjects for each bearing.
    rate: float
    #: The usual log parameters; NaN until some subject has shown them.
    usual: Floats
    #: The middle of the prior on σθ, and the deviation of its logarithm; 0 if it is fixed.
    spread_prior: tuple[float, float]
    #: From 0 to 1: how far sure subjects show that those of this layer draw crowds.
    trust: float = 0.0
    #: The share of the sure subjects that stand in a crowd of their own.
    crowded: float = 0.5

    @classmethod
    def initial(cls, observations: Observations, settings: Settings, kind: Kind) -> LayerPrior:
        prior = math.radians(kind.spread), SPREAD_PRIOR_SCALE
        stated = relative_variance(observations)[1]
        if settings.sigma_azimuth is not None:
            prior = max(math.radians(settings.sigma_azimuth), LEAST_SPREAD), 0.0
        elif stated is not None:
            prior = stated, STATED_PRIOR_SCALE
        errors = LayerErrors(prior[0], is_light=kind.name == "instrument")
        if settings.max_distance is not None:
            errors = errors._replace(limit=settings.max_distance)
        return cls(kind, errors, kind.rate, np.array([math.log(kind.pull), np.nan, np.nan]), prior)

    def z_scores(self, log_parameters: Floats) -> Floats:
        return np.nan_to_num(log_parameters - self.usual) / PRIOR_SCALE

    def log_prior(self, log_parameters: Floats) -> Floats:
        """For each subject, over that of the usual one."""
        squared = self.z_scores(log_parameters) ** 2
        return -(DEGREES + 1) / 2 * np.log1p(squared / DEGREES).sum(axis=1)

    def prior_derivatives(self, log_parameters: Floats) -> tuple[Floats, Floats]:
        """The gradient of `log_prior`, and the information that reweighting gives it."""
        z = self.z_scores(log_parameters)
        information = (DEGREES + 1) / (DEGREES + z**2) / PRIOR_SCALE**2
        return -information * z * PRIOR_SCALE, information
