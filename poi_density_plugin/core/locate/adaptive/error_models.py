"""The ways in which a group's bearings may err, and how likely each is before any is seen."""

from __future__ import annotations

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats
from ...bearings.stated import STATED_PRIOR_SCALE, USUAL_RANGE_SPREAD, relative_variance
from ...observations import Observations
from ..settings import Settings
from .standpoints import COMPONENTS, IS_PHOTOS, log_student


class ErrorModel(NamedTuple):
    """Each field is an array: of shape (models,) for a table, or (groups, models) for a batch."""

    #: σθ in radians: the scale of the error of compass and framing.
    spread: Any
    #: The scale of an error in metres, such as the subject's size, over the viewing distance.
    blur: Any
    #: The share of bearings that point anywhere.
    stray: Any
    #: Whether the tails are light, like Student's t with 7 degrees, or heavy, with 3.
    is_light: Any
    #: Whether positions are as poor as a phone's.
    has_gps: Any
    #: The scale of the error in the logarithm of a stated range.
    range_spread: Any

    def pick(self, which: Any) -> ErrorModel:
        return ErrorModel(*(column[which] for column in self))


class Family(NamedTuple):
    """Error models that differ only in σθ."""

    stray: float
    is_light: bool
    has_gps: bool
    #: Its probability among instruments, and among photos.
    shares: tuple[float, float]


#: Prior. The last is pure noise.
FAMILIES = (
    Family(0.002, True, False, (0.52, 0.0)),
    Family(0.03, False, False, (0.35, 0.05)),
    Family(0.2, False, False, (0.06, 0.02)),
    Family(0.55, False, False, (0.01, 0.02)),
    Family(0.04, False, True, (0.035, 0.25)),
    Family(0.3, False, True, (0.005, 0.22)),
    Family(0.55, False, True, (0.0, 0.24)),
    Family(0.77, False, True, (0.0, 0.18)),
    Family(1.0, False, True, (0.02, 0.02)),
)
#: Prior: the greatest stray share of a group that has a subject at all.
MOST_STRAY = 0.9
#: Prior: the middle of σθ in radians and the scale of its logarithm, with exact positions and
#: with a phone's.
USUAL_SPREADS = (math.radians(5), 1.0), (math.radians(11), 0.45)
#: Numerical: the levels of σθ, likewise. They are closest together where σθ usually is.
LEVELS = np.radians(np.linspace(0.02**0.2, 28**0.2, 14) ** 5), np.radians(np.geomspace(3.5, 24, 7))
#: Prior: the factor on the odds of an instrument's light tails where the user states σθ.
TRUST = 8.0
#: Prior: the blur over σθ, with light tails and with heavy ones.
BLURS = 0.2, 0.4
#: Student's t with 7 degrees, and with 3, is as informative as a standard normal at these scales.
LIGHT_SCALE, HEAVY_SCALE = math.sqrt(8 / 10), math.sqrt(4 / 6)
#: Prior: metres over which a crowd of photographers spreads, and the scale of their logarithm.
CROWD_SPREAD = 40.0, 1.0
#: Prior: photos and instruments are equally likely in a group of that spread and this size, and
#: the odds grow with the square of the size, up to the second figure.
EVEN_ODDS_SIZE, MOST_ODDS = 3.5, 100.0


class ErrorModelGrid(NamedTuple):
    models: ErrorModel
    #: Shape (models, patterns): the probability of each pair among those of the pattern's kind.
    prior: Floats
    #: ``photos`` or ``instrument`` if the user has said which.
    kind: str | None
    #: Whether the layer gives a field of view, as only photos have.
    has_fov: bool
    #: Whether the user has set σθ.
    is_stated: bool

    @classmethod
    def of(cls, observations: Observations, settings: Settings) -> ErrorModelGrid:
        fixed = None if settings.sigma_azimuth is None else math.radians(settings.sigma_azimuth)
        stated = relative_variance(observations)[1]
        has_ranges = observations.distance is not None and (observations.distance > 0).any()
        has_fov = observations.fov is not None and not np.isnan(observations.fov).all()
        usual, prior_scale = USUAL_RANGE_SPREAD
        steps = np.array([-1.5, 0, 1.5] if has_ranges else [0])
        range_spreads = usual * np.exp(prior_scale * steps)
        rows, shares = [], []
        for family, range_spread in itertools.product(FAMILIES, range_spreads):
            spreads, blurs, chance = _levels(family, fixed, stated)
            spreads = spreads * (LIGHT_SCALE if family.is_light else 1)
            rows += [(*level, *family[:3], range_spread) for level in zip(spreads, blurs)]
            instrument, photos = family.shares
            if fixed is not None:  # whoever knows their instrument's error seldom has wild ones
                instrument *= (TRUST if family.is_light else 1) / (
                    1 + (TRUST - 1) * FAMILIES[0].shares[0]
                )
            shares.append(np.outer(chance / len(range_spreads), (instrument, photos)))
        # Neighbours that differ in the stray share alone have most of their work in common.
        models = ErrorModel(*map(np.array, zip(*rows)))
        order = np.lexsort(
            (models.blur, models.spread, models.range_spread, models.is_light, models.has_gps)
        )
        prior = np.concatenate(shares)[order][:, IS_PHOTOS.astype(int)]
        return cls(
            models.pick(order),
            prior * [p.shares[k] for k, p in COMPONENTS],
            settings.kind,
            has_fov,
            fixed is not None,
        )

    def prior_for(self, count: Floats, spread: Floats) -> Floats:
        """Shape (groups, models, patterns), from each group's size and its spread in metres."""
        usual, scale = math.log(CROWD_SPREAD[0]), CROWD_SPREAD[1]
        # However close together they seem to be, a GPS may have scattered one person's photos.
        spread = np.maximum(np.log(spread)[:, None], np.where(self.models.has_gps, usual, -np.inf))
        odds = np.minimum((count[:, None] / EVEN_ODDS_SIZE) ** 2, MOST_ODDS)
        odds = (MOST_ODDS if self.has_fov else odds) * np.exp(log_student(spread, usual, scale))
        prior = self.prior * np.where(IS_PHOTOS, odds[..., None], 1)
        if self.kind is not None:
            prior *= (self.kind == "photos") == IS_PHOTOS
        return prior / prior.sum(axis=(1, 2), keepdims=True)


def _levels(family: Family, fixed: float | None, stated: float | None) -> tuple[Floats, ...]:
    """The family's levels of σθ and of the blur, and the probability of each.

    `fixed` is a σθ that the user set, and `stated` the layer's usual one, in radians.
    """
    middle, prior_scale = USUAL_SPREADS[family.has_gps]
    blur, levels = BLURS[not family.is_light], LEVELS[family.has_gps]
    if family.stray == 1:
        return np.array([middle]), np.array([middle]), np.ones(1)
    if fixed is not None:  # the blur must then take up whatever the user has not stated
        spread, steps = max(fixed, 1e-4), 2.0 ** np.arange(5)
        return np.full(len(steps), spread), spread * blur * steps, steps**-2 / (steps**-2).sum()
    logs = np.log(levels)
    density = np.exp(log_student(logs, math.log(middle), prior_scale)) / prior_scale
    if stated is not None:
        density += (
            10
            * np.exp(log_student(logs, math.log(stated), STATED_PRIOR_SCALE))
            / STATED_PRIOR_SCALE
        )
    chance = density * np.gradient(logs)
    return levels, blur * levels, chance / chance.sum()
