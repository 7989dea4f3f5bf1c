"""Whether bearings that were given no group point at more than one subject.

It asks the bearings alone, so that its answer holds for every method.
"""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Floats
from ..geodesy import Frame
from ..observations import Observations
from ..stats import cell_codes

SEVERAL = (
    "the bearings point at several subjects: set a group field that tells them apart, or find "
    "them with 'Discover subjects'"
)
#: Numerical: the most rows that are looked at, the places that are tried, and the most lines
#: among which a line finds its partner.
MOST, TRIED, PARTNERS = 1200, 400, 20
#: Numerical: degrees within which two standpoints are one, about 10 m.
SPOT = 1e-4
#: Prior: degrees by which a bearing that aims at a place may usually miss it.
AIM = 15
#: Decisions: in standard errors, a second place's excess of bearings and a pair's gain over one
#: place; and the second's share of the first's bearings. Less is only a source of strays.
LEAST_SCORE, LEAST_GAIN, LEAST_SHARE = 3.5, 2.5, 0.35
#: Numerical: the fewest rows that can tell, and the turns in which a pair of places is improved.
FEWEST, ROUNDS = 24, 4


@np.errstate(divide="ignore", invalid="ignore")
def has_several_subjects(seen: Observations, axial: bool = False) -> bool:
    """Whether the bearings that miss the best place meet at a second one, nearly as well."""
    rng = np.random.default_rng(0)
    rows = np.flatnonzero(~np.isnan(seen.azimuth))
    if len(rows) < FEWEST:
        return False
    rows = rng.choice(rows, min(len(rows), MOST), replace=False)
    longitude, latitude, azimuth = seen.longitude[rows], seen.latitude[rows], seen.azimuth[rows]
    shot = cell_codes(np.floor(longitude / SPOT), np.floor(latitude / SPOT), azimuth // (2 * AIM))
    own = np.unique(shot, return_index=True)[1]  # repeats add no evidence
    east, north, heading = Frame.around(longitude, latitude).project_bearings(
        longitude[own], latitude[own], azimuth[own]
    )
    position, way = east + 1j * north, 1j * np.exp(-1j * heading)

    # The places tried are where lines cross, each with the nearest of a few or of many others.
    first = rng.integers(len(own), size=TRIED)
    others = rng.integers(len(own), size=(TRIED, PARTNERS))
    gaps = abs(position[others] - position[first, None])
    gaps[(gaps == 0) | (np.arange(PARTNERS) > np.arange(TRIED)[:, None] % PARTNERS)] = np.inf
    second = others[np.arange(TRIED), gaps.argmin(axis=1)]
    across = way[second].conj()
    reach = ((position[second] - position[first]) * across).imag / (way[first] * across).imag
    places = (position[first] + reach * way[first])[np.isfinite(reach) & (reach != 0)]
    if not len(places):
        return False
    miss = abs(np.angle((places[:, None] - position) * way.conj(), deg=True))
    miss = np.minimum(miss, 180 - miss) if axial else miss
    aims = np.exp(-0.5 * (miss / AIM) ** 2)
    aims -= AIM * math.sqrt(2 * math.pi) / (180 if axial else 360)  # what chance would give
    best = int(aims.sum(axis=1).argmax())
    return _two_from_anywhere(miss, best) or _two_from_near(
        aims, abs(places[:, None] - position), best
    )


def _two_from_anywhere(miss: Floats, best: int) -> bool:
    """Whether the bearings that miss the best place meet at another, more than beside it.

    `miss` has degrees, by place and row.
    """
    hit, beside = miss < AIM, (miss > AIM) & (miss < 3 * AIM)
    first = hit[best].sum() - beside[best].sum() / 2
    hits = (hit & (miss[best] > 2 * AIM)).sum(axis=1)
    chance = (beside & ~hit[best]).sum(axis=1) / 2
    is_clear = hits - chance > LEAST_SCORE * np.sqrt(hits + chance / 2)
    return bool((is_clear & (hits - chance > LEAST_SHARE * first)).any())


def _two_from_near(aims: Floats, distance: Floats, best: int) -> bool:
    """Whether two places beat the best one, if each row is taken to look at the nearer.

    This tells far more where most bearings are poor, as those of photos are.
    """
    one = other = best
    for _ in range(ROUNDS):
        totals = np.where(distance < distance[other], aims, aims[other]).sum(axis=1)
        one, other = other, int(totals.argmax())
    nearer = distance[one] < distance[other]
    gain = np.where(nearer, aims[one], aims[other]) - aims[best]
    lesser, greater = sorted([aims[one, nearer].sum(), aims[other, ~nearer].sum()])
    is_clear = gain.sum() > LEAST_GAIN * math.sqrt((gain**2).sum())
    return bool(is_clear and lesser > LEAST_SHARE * greater and gain.sum() > LEAST_SHARE * lesser)
