"""Fitting subjects and the layer's errors, and the odds that each subject is real."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Points
from ..job import Job
from .attention import BLUR, PULL, REACH, Errors, Gaze, Links, Rivals, Subjects

#: How far a subject's traits stray from the layer's usual ones: the scales of Student's t.
#: The first row holds at first, and the second once the layer is trusted.
LEEWAYS, TAIL = np.array([[0.8, 0.7, 0.5], [0.35, 0.5, 0.3]]), 4.0
#: The bounds of A, of s over the supporters' distance, and of the blur over s.
PULLS, REACHES, BLURS = np.log([[0.05, 60.0], [0.22, 3.3], [0.002, 0.7]])
#: A subject is drawn toward its cameras with this power of their distance; up to twice that
#: where subjects are known to draw crowds.
NEARNESS = 2.0
#: The longest step of a trait's logarithm, and of a position as a share of the viewing distance.
TRAIT_STEP, PLACE_STEP = 0.6, 0.35
#: Reweighted least squares creeps where many bearings are stray, so its steps are lengthened.
HASTE = 1.4
#: A camera is half claimed by other subjects when their pull is this.
CLAIM = 0.17
#: The log likelihood ratio that a crowd has by chance, what the rest is worth as evidence of a
#: subject, and the most that it is worth: a crowd may be a queue or a café.
LEAST_CROWD, CROWDING, MOST_CROWDING = 2.0, 1.0, 7.0
#: In a survey each row is a detection of something, with a range, and each subject has only a few.
#: A stray is then a subject seen once, which raises the log odds of those seen twice by this.
SURVEY = 3.5
#: What is surveyed is small: its blur is at most this share of s.
SURVEY_BLUR = 0.05
#: The middle of the prior on σθ, and the deviation of its logarithm.
USUAL_SPREAD = math.radians(10), 1.0
#: Radians: no compass is better.
LEAST_SPREAD = 0.002


@dataclass(frozen=True)
class Lore:
    """What has been learned about the layer."""

    errors: Errors
    #: Subjects for each photo's worth.
    rate: float
    #: The usual traits; NaN until some subject has shown them.
    usual: Floats
    #: The middle of the prior on σθ, and the deviation of its logarithm; 0 if it is fixed.
    expected_spread: tuple[float, float] = USUAL_SPREAD
    #: From 0 to 1: how far sure subjects vouch for the usual traits, and for drawing crowds.
    trust: float = 0.0

    @property
    def leeway(self) -> Floats:
        return LEEWAYS[0] + self.trust * (LEEWAYS[1] - LEEWAYS[0])

    def strain(self, traits: Floats) -> Floats:
        """How far each trait is from the usual, in units of `leeway`."""
        return np.nan_to_num(traits - self.usual) / self.leeway

    def log_prior(self, traits: Floats) -> Floats:
        return -(TAIL + 1) / 2 * np.log1p(self.strain(traits) ** 2 / TAIL).sum(axis=1)


class Grip:
    """How firmly its bearings hold each subject in place.

    A symmetric 2 × 2 matrix is kept as its mean eigenvalue, and a complex number whose size is half
    the eigenvalues' difference and whose angle is twice the major axis's.
    """

    def __init__(self, gaze: Gaze, share: Floats, lore: Lore) -> None:
        """`share` is what each pair counts for."""
        links, nearness = gaze.links, NEARNESS * (1 + lore.trust)
        self.support = links.total(share) + 1e-9
        #: The supporters' typical distance in metres.
        self.distance = np.exp(links.total(share * np.log(gaze.distance + 0.1)) / self.support)
        toward = gaze.offset / gaze.distance
        self.across = share * gaze.stiffness() / gaze.squared
        along: Floats | float = 0.0
        turn = (links.seen.direction * toward.conj()).imag
        force = (self.across * gaze.distance * turn) * (1j * toward)
        if links.seen.has_ranges:
            along = share * gaze.range_stiffness() / gaze.squared
            force += along * gaze.distance * np.nan_to_num(gaze.log_ratio) * toward
        drawn = links.total(
            share
            * gaze.distance
            / (gaze.squared + links.spread((self.distance**2 / 4).astype("f4")))
            * toward
        )
        self.force = links.total(force) - nearness * drawn / self.support
        self.mean = links.total(self.across + along) / 2 + nearness / self.distance**2
        self.skew = links.total((along - self.across) * toward * toward) / 2

    def determinant(self) -> Floats:
        return np.maximum(self.mean**2 - abs(self.skew) ** 2, 1e-6 * self.mean**2)

    def step(self) -> Points:
        """Newton's step in metres."""
        step = HASTE * (self.mean * self.force - self.skew * self.force.conj()) / self.determinant()
        return step / np.maximum(1, abs(step) / (PLACE_STEP * self.distance))

    def deviations(self) -> tuple[Floats, Floats, Floats]:
        """The position's longest and shortest standard deviation, and the first one's angle."""
        firmest = self.mean + abs(self.skew)
        angle = (np.angle(self.skew) + math.pi) / 2
        return np.sqrt(firmest / self.determinant()), firmest**-0.5, angle


def climb(
    links: Links, subjects: Subjects, lore: Lore, rivals: Rivals | int, steps: int, job: Job
) -> Gaze:
    """Subjects nearer to their most probable places and traits.

    Each is fitted alone against fixed `rivals`, or all together if that is the number of photos.
    """
    weight = links.seen.weight
    for _ in range(steps):
        job.check()
        gaze = Gaze(links, subjects, lore.errors)
        others = rivals if isinstance(rivals, Rivals) else gaze.rivals(rivals)
        probability = gaze.probability(others)
        grip = Grip(gaze, weight * probability, lore)
        strain = lore.strain(subjects.traits)
        firmness = (TAIL + 1) / (TAIL + strain**2) / lore.leeway**2
        slope, curvature = -firmness * strain * lore.leeway, firmness.copy()

        surprise = probability - gaze.pull / (gaze.pull + others.pull)
        blurred = 2 * gaze.blur / gaze.variance
        scores = (
            surprise,
            3 * surprise * (1 - gaze.nearness),
            probability * gaze.slackening() * blurred,
        )
        for trait, score in enumerate(scores):
            slope[:, trait] += links.total(weight * score)
            curvature[:, trait] += links.total(weight * score * score)
        # The position was fitted to these same bearings, which makes them look too good.
        slope[:, BLUR] += links.total(grip.across * blurred) / (2 * grip.mean)
        shared = links.total(weight * scores[PULL] * scores[REACH])
        step = slope / curvature
        pair = curvature[:, [REACH, PULL]]
        step[:, :BLUR] = pair * slope[:, :BLUR] - shared[:, None] * slope[:, [REACH, PULL]]
        step[:, :BLUR] /= (1.1 * pair.prod(axis=1) - shared**2)[:, None]
        step[:, :BLUR] /= np.maximum(1, abs(step[:, :BLUR]).max(axis=1) / TRAIT_STEP)[:, None]
        traits = subjects.traits + step.clip(-TRAIT_STEP, TRAIT_STEP)
        traits[:, PULL] = traits[:, PULL].clip(*PULLS)
        traits[:, REACH] = traits[:, REACH].clip(*(np.log(grip.distance) + REACHES[:, None]))
        traits[:, BLUR] = traits[:, BLUR].clip(*(traits[:, REACH] + BLURS[:, None]))
        if lore.errors.is_survey:
            traits[:, BLUR] = np.minimum(traits[:, BLUR], traits[:, REACH] + math.log(SURVEY_BLUR))
        subjects = Subjects(subjects.place + grip.step(), traits)
    return Gaze(links, subjects, lore.errors)


def log_chance(gaze: Gaze, rivals: Rivals, grip: Grip, lore: Lore) -> Floats:
    """The logarithm of the prior probability of a subject just there, and just like that.

    Subjects are as dense as `Lore.rate` times the cameras, and "just there" is the area that the
    bearings leave open. Added to the gain in log likelihood, it gives the log odds (Laplace).
    In a layer whose subjects draw crowds, a crowd that no other subject claims raises it.
    """
    links, traits = gaze.links, gaze.subjects.traits
    # Over the plane, the nearness integrates to 7.6 s².
    cameras = links.total(links.seen.weight * gaze.nearness) / (7.6 * np.exp(2 * traits[:, REACH]))
    expected = lore.rate * cameras * 2 * math.pi / np.sqrt(grip.determinant())
    chance = np.log(np.clip(expected, 1e-30, lore.rate)) + lore.log_prior(traits)
    if lore.errors.is_survey:
        return chance + SURVEY
    return chance + lore.trust * _crowding(gaze, rivals)


def _crowding(gaze: Gaze, rivals: Rivals) -> Floats:
    """Poisson's log likelihood ratio for more unclaimed cameras near a subject than around it."""
    links, horizon = gaze.links, gaze.subjects.horizon()
    free = links.seen.weight / (1 + ((rivals.pull - 1) / CLAIM) ** 2)
    near = links.total(free * gaze.nearness**2)
    around = links.total(free * (gaze.distance > links.spread(horizon / 2)))
    # The square of the nearness integrates to 2.53 s².
    usual = 1 + around * 2.53 * np.exp(2 * gaze.subjects.traits[:, REACH]) / (
        0.75 * math.pi * horizon**2
    )
    near = np.maximum(near, usual)
    return np.clip(
        CROWDING * (near * np.log(near / usual) - near + usual - LEAST_CROWD), 0, MOST_CROWDING
    )
