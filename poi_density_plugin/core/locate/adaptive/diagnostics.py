"""Whether a fit deserves to be called a location."""

from __future__ import annotations

import math

import numpy as np

from ...arrays import Booleans, Floats
from ..result import first_reasons
from .batch import GPS_ERROR
from .error_models import FAMILIES
from .fit import Fit

#: Bearings that span less than this angle at the subject are nearly parallel.
NARROW = math.radians(8)
#: The odds against noise that are asked for: this many for each bearing, up to the second figure.
ODDS_PER_BEARING, ENOUGH_ODDS = 1.35, 20.0
#: In viewing distances: a 95% radius above the first is loose, and above the second says little
#: more than the cameras' positions do.
LOOSE, WIDE = 0.5, 1.5


def weak_reasons(fit: Fit, radius: Floats, has_rival: Booleans) -> list[str | None]:
    """For each group, why its estimate is only a best guess, if it is. `radius` is the 95% one."""
    batch, distance = fit.batch, fit.residuals.distance
    support = fit.residuals.inlier_weight + 1e-6 * batch.weight
    support /= support.sum(axis=1, keepdims=True)
    offset = batch.position - (support * batch.position).sum(axis=1, keepdims=True)
    spread = np.sqrt((support * abs(offset) ** 2).sum(axis=1))
    toward = np.exp(2j * np.angle(fit.estimate[:, None] - batch.position))
    alike = np.maximum(*(abs((support * v).sum(axis=1)) for v in (toward, batch.direction**2)))
    # Lines from cameras on the right must turn left to meet ahead.
    ahead = (support * batch.direction).sum(axis=1, keepdims=True)
    parting = (support * (offset * ahead.conj()).imag * (batch.direction * ahead.conj()).imag).sum(
        1
    )
    diverges = (parting > 0) & (abs(ahead[:, 0]) > math.cos(math.pi / 4)) & (not batch.is_axial)
    # Stated ranges fix a place whatever the geometry, and so do very precise bearings.
    is_loose = radius > distance * np.where(np.isnan(batch.log_range).all(axis=1), LOOSE, WIDE)
    # Less is asked where the layer's other groups show that noise is rare.
    enough = np.clip(ENOUGH_ODDS * fit.noise / FAMILIES[-1].shares[0], 2, ENOUGH_ODDS)
    needed = np.minimum(batch.weight.sum(axis=1) * math.log(ODDS_PER_BEARING), np.log(enough))
    checks = {
        "the bearings come from one viewpoint": is_loose
        & (spread < np.minimum(GPS_ERROR / batch.scale, 2 * NARROW * distance)),
        "the bearings are nearly parallel, or diverge": (is_loose | (distance > batch.reach / 4))
        & ((alike > math.cos(2 * NARROW)) | diverges),
        "the bearings agree no better than chance": (fit.log_odds < needed)
        & (np.count_nonzero(batch.weight, axis=1) > 2),
        "nearly as many bearings point at a second place": has_rival,
        "the bearings leave a wide area open": radius > WIDE * distance,
    }
    return first_reasons(checks)
