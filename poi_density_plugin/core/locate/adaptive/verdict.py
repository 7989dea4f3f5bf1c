"""Whether a fit deserves to be called a location."""

from __future__ import annotations

import math

import numpy as np

from ...arrays import Floats
from ..result import first_reasons
from .bursts import SPOT
from .fit import Fit
from .regimes import NOISE

#: Bearings that span less than this angle at the subject are nearly parallel.
NARROW = math.radians(8)
#: Cameras whose spread is within a spot, and less than this share of the range, are one viewpoint.
ONE_SPOT_SHARE = 0.15
#: The odds against noise that are asked for: this many for each bearing, up to the second figure.
ODDS_PER_BEARING, ENOUGH_ODDS = 1.35, 20.0
#: Less is asked where the layer's other groups show that noise is rare, down to this.
LEAST_ODDS = 2.0
#: A 95% radius of more than this many viewing distances says little more than the cameras do.
WIDE = 1.5


def weaknesses(fit: Fit, radius: Floats) -> list[str | None]:
    """For each group, why its estimate is only a best guess, if it is. `radius` is the 95% one."""
    views = fit.views
    total = views.weight.sum(axis=1)
    support = views.weight * (fit.probability + 1e-6)
    support /= support.sum(axis=1, keepdims=True)
    position, direction = views.x + 1j * views.y, views.sine + 1j * views.cosine
    middle = (support * position).sum(axis=1, keepdims=True)
    spread = np.sqrt((support * abs(position - middle) ** 2).sum(axis=1))
    toward = fit.estimate @ np.array([1, 1j])
    toward = np.exp(2j * np.angle(toward[:, None] - position))
    # Stated ranges fix a place whatever the geometry, and so do very precise bearings.
    is_loose = radius > fit.distance * np.where(np.isnan(views.log_range).all(axis=1), 0.25, WIDE)
    crossing = abs((support * toward).sum(axis=1))
    parallel = abs((support * direction**2).sum(axis=1))
    enough = np.clip(ENOUGH_ODDS * fit.noise / NOISE, LEAST_ODDS, ENOUGH_ODDS)
    needed = np.minimum(total * math.log(ODDS_PER_BEARING), np.log(enough))
    checks = {
        "one bearing cannot fix a position": is_loose
        & (np.count_nonzero(views.weight, axis=1) < 2),
        "the bearings come from one viewpoint": is_loose
        & (spread < np.minimum(SPOT / 2 / views.scale, ONE_SPOT_SHARE * fit.distance)),
        "the bearings are nearly parallel, or diverge": (
            is_loose | (fit.distance > views.reach / 4)
        )
        & (np.maximum(crossing, parallel) > math.cos(2 * NARROW)),
        "the bearings agree no better than chance": fit.log_odds < needed,
        "nearly as many bearings point at a second place": fit.has_rival,
        "the bearings leave a wide area open": radius > WIDE * fit.distance,
    }
    return first_reasons(checks)
