"""Moving subjects toward their most probable places and parameters."""

from __future__ import annotations

import math
from typing import Callable

import numpy as np

from ...arrays import Floats, Points
from ...job import Job
from ...symmetric import Symmetric
from .denoising import NEIGHBOURHOOD
from .layer_prior import LayerPrior
from .model import BLUR, PULL, REACH, Components, PairLikelihood, Pairs, Sums

#: Prior: the bounds of ln A, and of ln(s over the supporters' distance).
PULLS, REACHES = np.log([[0.05, 60.0], [0.22, 3.3]])
#: Numerical: the longest step of a log parameter, and of a place in viewing distances.
PARAMETER_STEP, PLACE_STEP = 0.6, 0.35
#: Numerical: reweighted least squares creeps where many bearings are stray.
OVER_RELAXATION = 1.4


class PositionInformation:
    """The gradient and the information of each subject's place, by reweighted least squares."""

    def __init__(self, likelihood: PairLikelihood, share: Floats, decay: float) -> None:
        """`share` is each pair's weight times its responsibility."""
        pairs, distance, squared = likelihood.pairs, likelihood.distance, likelihood.squared
        self.support = pairs.total(share) + 1e-9
        #: The supporters' typical distance in metres.
        self.distance = np.exp(pairs.total(share * np.log(distance + 0.1)) / self.support)
        toward = likelihood.offset / distance
        self.across = share * likelihood.irls_weight() / squared
        along: Floats | float = 0.0
        turn = (pairs.scene.direction * toward.conj()).imag
        gradient = (self.across * distance * turn) * (1j * toward)
        if pairs.scene.has_ranges:
            along = share * likelihood.range_irls_weight() / squared
            gradient += along * distance * np.nan_to_num(likelihood.log_ratio) * toward
        #: Of the log likelihood, with each pair's pull and variance held.
        self.gradient = pairs.total(gradient)
        # The prior is flat within half a viewing distance of a camera, and as far as one may have
        # been moved: it would draw a subject right into a crowd that has shrunk to a point.
        flat = self.distance**2 / 4 + (likelihood.errors.shrinkage * NEIGHBOURHOOD) ** 2
        softened = squared + pairs.repeat(flat.astype("f4"))
        self.prior_gradient = (
            -decay * pairs.total(share * distance / softened * toward) / self.support
        )
        self.matrix = Symmetric(
            pairs.total(self.across + along) + 2 * decay / self.distance**2,
            pairs.total((along - self.across) * toward * toward),
        )

    def step(self) -> Points:
        """Newton's step in metres."""
        step = self.matrix.inverse().times(OVER_RELAXATION * (self.gradient + self.prior_gradient))
        return step / np.maximum(1, abs(step) / (PLACE_STEP * self.distance))


def open_area(information: Symmetric) -> Floats:
    """The square metres that this information about a place leaves open."""
    larger, smaller = information.eigenvalues()
    return 2 * math.pi / np.sqrt(larger * np.maximum(smaller, 1e-7 * larger))


def parameter_scores(likelihood: PairLikelihood, others: Sums) -> tuple[Floats, Floats, Floats]:
    """The derivatives of each pair's `gain` by its subject's three log parameters."""
    responsibility = likelihood.responsibility(others)
    surprise = responsibility - likelihood.pull / (likelihood.pull + others.pull)
    by_blur = likelihood.variance_score() * 2 * likelihood.blur_variance / likelihood.variance
    return surprise, 3 * surprise * (1 - likelihood.nearness), responsibility * by_blur


def fit_map(
    pairs: Pairs,
    subjects: Components,
    prior: LayerPrior,
    others: Sums | Callable[[PairLikelihood], Sums],
    steps: int,
    job: Job,
) -> PairLikelihood:
    """Take some steps of Fisher scoring toward the maximum of the posterior.

    `others` is what the other subjects give each pair's photo: fixed, or found anew at each step.
    """
    weight = pairs.scene.weight
    for _ in range(steps):
        job.check()
        likelihood = PairLikelihood(pairs, subjects, prior.errors)
        rest = others if isinstance(others, Sums) else others(likelihood)
        position = PositionInformation(
            likelihood, weight * likelihood.responsibility(rest), prior.kind.decay
        )
        slope, curvature = prior.prior_derivatives(subjects.log_parameters)
        scores = parameter_scores(likelihood, rest)
        for column, score in enumerate(scores):
            slope[:, column] += pairs.total(weight * score)
            curvature[:, column] += pairs.total(weight * score * score)
        # As in REML: the place was fitted to these same bearings, which makes them look too good.
        blurred = position.across * likelihood.blur_variance / likelihood.variance
        slope[:, BLUR] += 2 * pairs.total(blurred) / position.matrix.trace

        # Pull and reach can stand in for each other, so they are solved together.
        shared, swapped = pairs.total(weight * scores[PULL] * scores[REACH]), [REACH, PULL]
        step = slope / curvature
        step[:, :BLUR] = (
            curvature[:, swapped] * slope[:, :BLUR] - shared[:, None] * slope[:, swapped]
        )
        step[:, :BLUR] /= (curvature[:, :BLUR].prod(axis=1) - shared**2)[:, None]
        step[:, :BLUR] /= np.maximum(1, abs(step[:, :BLUR]).max(axis=1) / PARAMETER_STEP)[:, None]
        moved = subjects.log_parameters + step.clip(-PARAMETER_STEP, PARAMETER_STEP)
        moved[:, PULL] = moved[:, PULL].clip(*PULLS)
        moved[:, REACH] = moved[:, REACH].clip(*(np.log(position.distance) + REACHES[:, None]))
        moved[:, BLUR] = np.minimum(moved[:, BLUR], np.log(prior.kind.blur * position.distance))
        subjects = Components(subjects.place + position.step(), moved)
    return PairLikelihood(pairs, subjects, prior.errors)
