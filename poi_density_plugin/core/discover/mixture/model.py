"""The likelihood: how subjects compete for each photo's bearing.

A subject pulls a camera d metres away with a = A / (1 + (d / s)³). The photo is aimed at subject k
with probability a_k / (1 + Σa), and else at nothing. Its bearing's density over a stray one's is

    (1 + Σ a_k r_k) / (1 + Σ a_k),

where r is `inlier_likelihood_ratio`. Where people stand is taken as given, so a crowd is
no evidence, and a photo that one subject explains has nothing left to give to another.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Booleans, Floats, Integers, Points
from ...bearings.likelihood import inlier_likelihood_ratio, range_density, residual_versine
from ...stats import cell_codes
from ..plane import coordinates
from .kinds import stations
from .scene import Scene

#: The columns of `Components.log_parameters`.
PULL, REACH, BLUR = range(3)
#: Numerical: a subject is paired with the cameras that it pulls with more than this.
LEAST_PULL = 0.015
#: Numerical: pairs that are worked on at a time, to stay in the cache.
CHUNK = 60_000
#: Prior: what is left of a bearing's fit if those taken together with it point elsewhere.
UNACCOMPANIED = 0.1


class LayerErrors(NamedTuple):
    """How the layer's bearings and stated ranges err."""

    #: σθ in radians.
    spread: float
    #: The mean and scale of ln(stated range / distance). It starts wide, so that crossings lead.
    range_bias: float = 0.0
    range_spread: float = 0.4
    #: The share of its `Scene.drift` by which each camera is moved.
    shrinkage: float = 0.0
    #: χ in metres.
    limit: float = 1e6
    #: Whether the tails are light, as an instrument's are.
    is_light: bool = False


@dataclass(frozen=True)
class Components:
    """The mixture's subjects."""

    place: Points
    #: Shape (subjects, 3): the logarithms of the pull A, of the reach s in metres, and of the blur
    #: in metres, which is the subject's size and the positions' error together.
    log_parameters: Floats

    @classmethod
    def join(cls, *parts: Components) -> Components:
        return cls(
            np.concatenate([part.place for part in parts]),
            np.vstack([part.log_parameters for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.place)

    def take(self, rows: np.ndarray) -> Components:
        return Components(self.place[rows], self.log_parameters[rows])

    def horizon(self) -> Floats:
        """Metres at which the pull falls to `LEAST_PULL`, and at least twice the reach."""
        pull, reach, _ = np.exp(self.log_parameters.T)
        return reach * np.cbrt(np.maximum(pull / LEAST_PULL, 8))


NO_SUBJECTS = Components(np.empty(0, complex), np.empty((0, 3)))


@dataclass(frozen=True)
class Pairs:
    """Pairs of a subject and a photo, sorted by subject. Every subject has at least one."""

    #: How many each subject has.
    sizes: Integers
    photo: Integers
    #: The photo of each pair, without its row and its user.
    scene: Scene

    @classmethod
    def of(cls, scene: Scene, sizes: Integers, photo: Integers) -> Pairs:
        return cls(sizes, photo, scene.anonymous.take(photo))

    @classmethod
    def around(cls, scene: Scene, subjects: Components, limit: float) -> Pairs:
        """Each subject with the cameras within its horizon, and within `limit` metres."""
        centres = coordinates(subjects.place)
        nearest = 1.001 * scene.tree.query(centres)[0] + 1e-3
        radius = np.maximum(np.minimum(subjects.horizon(), limit), nearest)
        found = scene.tree.query_ball_point(centres, radius, return_sorted=False)
        sizes = np.fromiter(map(len, found), int, len(found))
        return cls.of(scene, sizes, np.fromiter(itertools.chain(*found), int, sizes.sum()))

    def take(self, is_kept: Booleans) -> Pairs:
        """The pairs of some subjects."""
        own = np.flatnonzero(self.repeat(is_kept))
        return Pairs(self.sizes[is_kept], self.photo[own], self.scene.take(own))

    @cached_property
    def starts(self) -> Integers:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def owner(self) -> Integers:
        return self.repeat(np.arange(len(self.sizes)))

    def of_subject(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index] + self.sizes[index])

    def repeat(self, values: np.ndarray) -> np.ndarray:
        """Each subject's value, for each of its pairs."""
        return np.repeat(values, self.sizes)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each subject's sum over its pairs, in double precision."""
        return np.add.reduceat(values, self.starts) * np.ones(1)

    @cached_property
    def _occasions(self) -> tuple[Integers, Integers]:
        occasion = cell_codes(self.owner, np.asarray(self.scene.occasion))
        return occasion, cell_codes(occasion, stations(self.scene))

    def companions(self, values: Floats) -> Floats:
        """The sum over the pairs that have the same subject and occasion, but another station."""
        everyone, own = (np.bincount(code, values)[code] for code in self._occasions)
        return (everyone - own).astype("f4")

    @cached_property
    def _panoramas(self) -> tuple[Integers, Integers, Integers]:
        """The pairs by subject and panorama, where each run begins, and each pair's run."""
        run = cell_codes(self.owner, np.asarray(self.scene.panorama))
        sizes = np.bincount(run)
        return np.argsort(run), np.cumsum(sizes) - sizes, run

    def best_of_panorama(self, values: Floats) -> Floats:
        """The greatest value among the pairs that have the same subject and panorama."""
        order, starts, run = self._panoramas
        return np.maximum.reduceat(values[order], starts)[run]


def chunks(sizes: Integers) -> list[Integers]:
    """Runs of subjects with these numbers of pairs, each with about `CHUNK` in all."""
    starts = np.unique(np.cumsum(sizes) // CHUNK, return_index=True)[1]
    return list(np.split(np.arange(len(sizes)), starts)[1:])


class Sums(NamedTuple):
    """1 + Σ a r and 1 + Σ a over some subjects, for each photo or each pair."""

    aimed: Floats
    pull: Floats

    def take(self, rows: Integers) -> Sums:
        return Sums(self.aimed[rows].astype("f4"), self.pull[rows].astype("f4"))


class PairLikelihood:
    """How well the bearing of each pair fits its subject."""

    def __init__(self, pairs: Pairs, subjects: Components, errors: LayerErrors) -> None:
        self.pairs, self.subjects, self.errors, scene = pairs, subjects, errors, pairs.scene
        self.offset = (pairs.repeat(subjects.place) - scene.position).astype("c8")
        if errors.shrinkage and scene.drift is not None:
            self.offset -= errors.shrinkage * scene.drift
        self.versine, self.squared = residual_versine(
            self.offset.real, self.offset.imag, scene.direction.real, scene.direction.imag
        )
        pull, reach, blur = map(pairs.repeat, np.exp(subjects.log_parameters.T).astype("f4"))
        self.distance = np.sqrt(self.squared)
        cubed = self.distance / reach
        cubed *= cubed * cubed
        #: 1 at the subject and 0 far from it.
        self.nearness = 1 / (1 + cubed)
        self.pull = pull * self.nearness * (self.distance <= errors.limit)
        self.blur_variance = blur * blur / self.squared
        self.variance = self.blur_variance + scene.position_variance / self.squared
        self.range_variance = self.variance + np.float32(errors.range_spread**2)
        self.variance += np.float32(errors.spread**2) * scene.relative_variance
        # Beyond this a bearing is as good as uniform, and single precision would overflow.
        np.minimum(self.variance, 1e3, out=self.variance)
        ratio = inlier_likelihood_ratio(self.versine, self.variance, errors.is_light)
        ratio /= scene.stray_bearing
        if scene.has_ranges:
            self.log_ratio = scene.log_range - np.log(self.distance) - np.float32(errors.range_bias)
            fit = range_density(self.log_ratio, np.sqrt(self.range_variance)) / scene.stray_range
            ratio *= np.where(np.isnan(fit), 1, fit)
        if scene.occasion is not None and len(ratio):
            is_alone = pairs.companions(np.ones(len(ratio))) == 0
            agreement = pairs.companions(ratio / (1 + ratio)) + is_alone
            ratio *= agreement.clip(UNACCOMPANIED, 1)
        if scene.panorama is not None and len(ratio):
            ratio *= ratio >= pairs.best_of_panorama(ratio)
        #: a r.
        self.aimed = self.pull * ratio

    def totals(self, photos: int) -> Sums:
        """What all these subjects together give each of a scene's photos."""
        sums = (np.bincount(self.pairs.photo, v, photos) for v in (self.aimed, self.pull))
        return Sums(*(1.0 + total for total in sums))

    def leave_one_out(self, photos: int) -> Sums:
        """For each pair, what the other subjects give its photo."""
        aimed, pull = (total[self.pairs.photo] for total in self.totals(photos))
        return Sums((aimed - self.aimed).astype("f4"), (pull - self.pull).astype("f4"))

    def responsibility(self, others: Sums) -> Floats:
        """The probability that each pair's photo is aimed at its subject."""
        return self.aimed / (self.aimed + others.aimed)

    def gains(self, others: Sums) -> Floats:
        """What each pair adds to the log likelihood."""
        return self.pairs.scene.weight * gain(self.aimed, self.pull, others)

    def irls_weight(self) -> Floats:
        """-∂ ln r / ∂(1 - cos δ): the inverse variance with which a bearing draws its subject."""
        power = 4 if self.errors.is_light else 2
        return power / ((power - 0.5) * self.variance + self.versine)

    def variance_score(self) -> Floats:
        """∂ ln r / ∂ ln variance."""
        a = 1 / (3.5 if self.errors.is_light else 1.5) / self.variance
        normaliser = 3 * a / (1 + 2 * a) - a / (1 + a)
        if self.errors.is_light:
            normaliser += 4 * a / (1 + 2 * a) - a * (5 * a + 2) / (1 + a * (2.5 * a + 2))
        return self.versine * self.irls_weight() - normaliser

    def range_irls_weight(self) -> Floats:
        """Like `irls_weight`, for half the squared error of ln(range); 0 where there is none."""
        return np.nan_to_num(4 / (3 * self.range_variance + self.log_ratio**2))


def gain(aimed: Floats, pull: Floats, others: Sums) -> Floats:
    """The logarithm of the factor by which one more subject changes a bearing's density."""
    return np.log((1 + aimed / others.aimed) / (1 + pull / others.pull))
