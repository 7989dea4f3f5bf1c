"""How subjects compete for each photo's bearing.

A subject pulls a camera d metres away with a = A / (1 + (d / s)³). The photo is aimed at subject k
with probability a_k / (1 + Σa), and else at nothing. Its bearing's density over a stray one's is

    (1 + Σ a_k r_k) / (1 + Σ a_k),

where r is `inlier_likelihood_ratio`. Where people stand is taken as given, so a crowd is
no evidence, and a photo that one subject explains has nothing left to give to another.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Points, pair_keys
from ..bearings.likelihood import inlier_likelihood_ratio, range_density, residual_versine
from .scene import Scene, coordinates

#: The columns of `Subjects.traits`.
PULL, REACH, BLUR = range(3)
#: A subject is linked to the cameras that it pulls with more than this.
LEAST_PULL = 0.015
#: The relative step of the differences that stand for derivatives, good in single precision.
STEP = np.float32(0.03)


class Errors(NamedTuple):
    """How the layer's bearings and stated ranges err."""

    #: σθ in radians, and whether the tails are light.
    spread: float
    light: bool = False
    #: The mean and scale of ln(stated range / distance).
    range_bias: float = 0.0
    range_spread: float = 0.35
    #: χ in metres.
    limit: float = 1e6
    #: Whether the rows are detections: those from one standpoint are then of different subjects.
    is_survey: bool = False


@dataclass(frozen=True)
class Subjects:
    place: Points
    #: Shape (subjects, 3): the logarithms of A, of s in metres, and of the blur in metres, which
    #: is the subject's size and the positions' error together.
    traits: Floats

    @classmethod
    def join(cls, *parts: Subjects) -> Subjects:
        return cls(np.concatenate([p.place for p in parts]), np.vstack([p.traits for p in parts]))

    def __len__(self) -> int:
        return len(self.place)

    def take(self, rows: np.ndarray) -> Subjects:
        return Subjects(self.place[rows], self.traits[rows])

    def horizon(self) -> Floats:
        """Metres at which the pull falls to `LEAST_PULL`."""
        pull, reach, _ = np.exp(self.traits.T)
        return reach * np.cbrt(np.maximum(pull / LEAST_PULL, 8))


NO_SUBJECTS = Subjects(np.empty(0, complex), np.empty((0, 3)))


@dataclass(frozen=True)
class Links:
    """Pairs of a subject and a photo, sorted by subject. Every subject has at least one."""

    #: How many each subject has.
    sizes: Integers
    photo: Integers
    #: The photo of each pair.
    seen: Scene

    @classmethod
    def of(cls, scene: Scene, sizes: Integers, photo: Integers) -> Links:
        return cls(sizes, photo, scene.take(photo))

    @classmethod
    def around(cls, scene: Scene, subjects: Subjects, limit: float) -> Links:
        """Each subject with the cameras within its horizon, and within `limit` metres."""
        centres = coordinates(subjects.place)
        nearest = 1.001 * scene.tree.query(centres)[0] + 1e-3
        radius = np.maximum(np.minimum(subjects.horizon(), limit), nearest)
        found = scene.tree.query_ball_point(centres, radius, return_sorted=False)
        sizes = np.fromiter(map(len, found), int, len(found))
        return cls.of(scene, sizes, np.fromiter(itertools.chain(*found), int, sizes.sum()))

    @cached_property
    def starts(self) -> Integers:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def owner(self) -> Integers:
        return self.spread(np.arange(len(self.sizes)))

    def of_subject(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index] + self.sizes[index])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Each subject's value, for each of its pairs."""
        return np.repeat(values, self.sizes)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each subject's sum over its pairs."""
        return np.add.reduceat(values, self.starts) * np.ones(1)

    @cached_property
    def _standpoints(self) -> tuple[Integers, Integers, Integers]:
        """The pairs by subject and position, where each run begins, and each pair's run."""
        spot = np.unique(self.seen.position, return_inverse=True)[1]
        run = np.unique(pair_keys(self.owner, spot, len(spot)), return_inverse=True)[1]
        sizes = np.bincount(run)
        return np.argsort(run), np.cumsum(sizes) - sizes, run

    def best_of_standpoint(self, values: Floats) -> Floats:
        """The greatest value among the pairs that have the same subject and the same position."""
        order, starts, run = self._standpoints
        return np.maximum.reduceat(values[order], starts)[run]


class Rivals(NamedTuple):
    """1 + Σ a r and 1 + Σ a over the other subjects, for each photo or each pair."""

    aimed: Floats
    pull: Floats

    def take(self, rows: Integers) -> Rivals:
        return Rivals(self.aimed[rows].astype("f4"), self.pull[rows].astype("f4"))


class Gaze:
    """How the camera of each pair sees its subject."""

    def __init__(self, links: Links, subjects: Subjects, errors: Errors) -> None:
        self.links, self.subjects, self.errors, seen = links, subjects, errors, links.seen
        self.offset = (links.spread(subjects.place) - seen.position).astype("c8")
        self.versine, self.squared = residual_versine(
            self.offset.real, self.offset.imag, seen.direction.real, seen.direction.imag
        )
        pull, reach, blur = map(links.spread, np.exp(subjects.traits.T).astype("f4"))
        self.distance = np.sqrt(self.squared)
        cubed = self.distance / reach
        cubed *= cubed * cubed
        #: 1 at the subject and 0 far from it.
        self.nearness = 1 / (1 + cubed)
        self.pull = pull * self.nearness * (self.distance <= errors.limit)
        self.blur = blur * blur / self.squared
        self.variance = self.blur + seen.position_variance / self.squared
        self.range_variance = self.variance + np.float32(errors.range_spread**2)
        self.variance += np.float32(errors.spread**2) * seen.looseness
        # Beyond this a bearing is as good as uniform, and single precision would overflow.
        np.minimum(self.variance, 1e3, out=self.variance)
        self.ratio = inlier_likelihood_ratio(self.versine, self.variance, errors.light)
        self.aimed = self.pull * self.ratio / seen.stray_bearing
        if seen.has_ranges:
            self.log_ratio = seen.log_range - np.log(self.distance) - np.float32(errors.range_bias)
            fit = range_density(self.log_ratio, np.sqrt(self.range_variance)) / seen.stray_range
            self.aimed *= np.where(np.isnan(fit), 1, fit)
        if errors.is_survey:
            self.aimed *= self.aimed >= links.best_of_standpoint(self.aimed)

    def turned(self) -> Gaze:
        """The same with every camera turned round."""
        seen = replace(self.links.seen, direction=-self.links.seen.direction)
        return Gaze(replace(self.links, seen=seen), self.subjects, self.errors)

    def totals(self, photos: int) -> Rivals:
        """What all these subjects together give each of a scene's photos."""
        sums = (np.bincount(self.links.photo, v, photos) for v in (self.aimed, self.pull))
        return Rivals(*(1.0 + total for total in sums))

    def rivals(self, photos: int) -> Rivals:
        """For each pair, what the other subjects give its photo."""
        aimed, pull = (total[self.links.photo] for total in self.totals(photos))
        return Rivals((aimed - self.aimed).astype("f4"), (pull - self.pull).astype("f4"))

    def probability(self, rivals: Rivals) -> Floats:
        """That each pair's photo is aimed at its subject."""
        return self.aimed / (self.aimed + rivals.aimed)

    def gains(self, rivals: Rivals) -> Floats:
        """What each pair adds to the log likelihood."""
        return self.links.seen.weight * gain(self.aimed, self.pull, rivals)

    def stiffness(self) -> Floats:
        """-∂ ln r / ∂(1 - cos δ): the inverse variance with which a bearing draws its subject."""
        step = STEP * self.variance
        moved = inlier_likelihood_ratio(self.versine + step, self.variance, self.errors.light)
        return np.log(self.ratio / moved) / step

    def slackening(self) -> Floats:
        """∂ ln r / ∂ ln variance."""
        wider = inlier_likelihood_ratio(self.versine, self.variance * (1 + STEP), self.errors.light)
        return np.log(wider / self.ratio) / np.log1p(STEP)

    def range_stiffness(self) -> Floats:
        """Like `stiffness`, for the logarithm of the stated range; 0 where there is none."""
        spread, step = np.sqrt(self.range_variance), STEP * self.range_variance
        here, moved = (range_density(np.sqrt(self.log_ratio**2 + 2 * s), spread) for s in (0, step))
        return np.nan_to_num(np.log(here / moved) / step)


def gain(aimed: Floats, pull: Floats, rivals: Rivals) -> Floats:
    """The logarithm of the factor by which one more subject changes a bearing's density."""
    return np.log((1 + aimed / rivals.aimed) / (1 + pull / rivals.pull))
