"""Fitting subjects and the layer's errors, and the odds that each subject is real."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..evaluate.observers import Points
from ..job import Job
from .attention import BLUR, PULL, REACH, Errors, Gaze, Links, Rivals, Subjects

#: How far a subject's traits stray from the layer's usual ones: the scales of Student's t.
LEEWAY, TAIL = np.array([0.8, 0.7, 0.5]), 4.0
#: The bounds of A, and of the blur as a share of s.
PULLS, BLURS = np.log([0.05, 60.0]), np.log([0.002, 0.7])
#: A subject is drawn toward its cameras with this power of their distance.
NEARNESS = 2.0
#: The longest step of a trait's logarithm, and of a position as a share of the viewing distance.
TRAIT_STEP, PLACE_STEP = 0.6, 0.35
#: Reweighted least squares creeps where many bearings are stray, so its steps are lengthened.
HASTE = 1.4
#: What `learn` expects of σθ, and of the bias and error of stated ranges: middle and deviation.
USUAL_SPREAD, RANGE_BIAS, RANGE_SPREAD = (math.radians(10), 1.0), (0.0, 0.4), (0.25, 0.8)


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

    def strain(self, traits: Floats) -> Floats:
        """How far each trait is from the usual, in units of `LEEWAY`."""
        return np.nan_to_num(traits - self.usual) / LEEWAY

    def log_prior(self, traits: Floats) -> Floats:
        return -(TAIL + 1) / 2 * np.log1p(self.strain(traits) ** 2 / TAIL).sum(axis=1)


class Grip:
    """How firmly its bearings hold each subject in place.

    A symmetric 2 × 2 matrix is kept as its mean eigenvalue, and a complex number whose size is half
    the eigenvalues' difference and whose angle is twice the major axis's.
    """

    def __init__(self, gaze: Gaze, share: Floats) -> None:
        """`share` is what each pair counts for."""
        links = gaze.links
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
        self.force = links.total(force) - NEARNESS * drawn / self.support
        self.mean = links.total(self.across + along) / 2 + NEARNESS / self.distance**2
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
        grip = Grip(gaze, weight * probability)
        strain = lore.strain(subjects.traits)
        firmness = (TAIL + 1) / (TAIL + strain**2) / LEEWAY**2
        slope, curvature = -firmness * strain * LEEWAY, firmness.copy()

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
        traits[:, REACH] = traits[:, REACH].clip(*(np.log(grip.distance) + [[-1.5], [1.2]]))
        traits[:, BLUR] = traits[:, BLUR].clip(*(traits[:, REACH] + BLURS[:, None]))
        subjects = Subjects(subjects.place + grip.step(), traits)
    return Gaze(links, subjects, lore.errors)


def log_chance(gaze: Gaze, grip: Grip, lore: Lore) -> Floats:
    """The logarithm of the prior probability of a subject just there, and just like that.

    Subjects are as dense as `Lore.rate` times the cameras, and "just there" is the area that the
    bearings leave open. Added to the gain in log likelihood, it gives the log odds (Laplace).
    """
    links, traits = gaze.links, gaze.subjects.traits
    # 7.6 s² is the integral of the nearness over the plane.
    cameras = links.total(links.seen.weight * gaze.nearness) / (7.6 * np.exp(2 * traits[:, REACH]))
    expected = lore.rate * cameras * 2 * math.pi / np.sqrt(grip.determinant())
    return np.log(np.clip(expected, 1e-30, lore.rate)) + lore.log_prior(traits)


def learn(gaze: Gaze, lore: Lore, photos: int, job: Job) -> tuple[Subjects, Lore]:
    """One round of line searches over the layer's errors and the size of all its subjects."""
    links, subjects = gaze.links, gaze.subjects
    weight = np.zeros(photos)
    weight[links.photo] = links.seen.weight
    share = links.seen.weight * gaze.probability(gaze.rivals(photos))
    middle, leeway = lore.expected_spread

    def unpack(values: Floats, light: bool) -> tuple[Subjects, Errors]:
        spread, bias, range_spread = values[0], values[2], values[3]
        errors = Errors(math.exp(spread), light, bias, math.exp(range_spread), lore.errors.limit)
        return replace(subjects, traits=subjects.traits + [0, 0, values[1]]), errors

    def merit(values: Floats, light: bool) -> float:
        job.check()
        trial = Gaze(links, *unpack(values, light))
        aimed, pull = trial.totals(photos)
        # The looser the errors, the more room each subject has, as in `log_chance`.
        room = -np.log(links.total(share / (trial.variance * trial.squared)) + 1e-30).sum()
        expected = math.log(middle), 0, RANGE_BIAS[0], math.log(RANGE_SPREAD[0])
        strain = (values - expected) / [leeway or 1, 1, RANGE_BIAS[1], RANGE_SPREAD[1]]
        return float(weight @ np.log(aimed / pull) + room - strain @ strain / 2)

    spread, light, bias, range_spread, _ = lore.errors
    values = np.array([math.log(spread), 0, bias, math.log(range_spread)])
    best = merit(values, light)
    free = [leeway > 0, True, links.seen.has_ranges, links.seen.has_ranges]
    for step in np.diag([0.2, 0.2, 0.08, 0.2])[free]:
        low, high = merit(values - step, light), merit(values + step, light)
        trial = values + step * np.clip((high - low) / 2 / max(2 * best - low - high, 1e-9), -3, 3)
        if (found := merit(trial, light)) > best:
            values, best = trial, found
    # Light tails need a wider scale to have the same quartiles.
    trial = values + np.array([leeway > 0, 1, 0, 0]) * (-0.12 if light else 0.12)
    if merit(trial, not light) > best:
        values, light = trial, not light
    subjects, errors = unpack(values, light)
    return subjects, replace(lore, errors=errors, usual=np.median(subjects.traits, axis=0))
