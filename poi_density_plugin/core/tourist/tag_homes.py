"""Where each tag is at home, if anywhere: a scan for the circle that explains its use.

A landmark's name is used in one spot by many people. A city's name, a camera brand or "sunset" is
used wherever photos are taken. No list of words is needed to tell them apart.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Floats, Integers
from ..job import Job
from ..stats import binomial_llr, cell_codes, one_vote_each, row_quantiles, systematic_sample

#: Prior: a home's radius in metres, from a statue's to a park's.
RADII = 60.0 * 2.0 ** np.arange(5)
#: Numerical: photos that stand for a tag, and for the whole town. They bound the cost of each tag.
TAG_SAMPLE = 200
TOWN_SAMPLE = 2_000
#: Fitted: a person's photos within a cube of this many metres are one visit: one piece of evidence.
VISIT_SIZE = 250.0
#: Fitted: one person's visits are not independent without limit.
MOST_VISITS = 5
#: Fitted: the kernel's width as a share of the photos' median distance from their middle: wide
#: enough to bridge a ring of viewpoints. It is at least the error of a geotag, in metres.
BANDWIDTH = 0.65
LEAST_BANDWIDTH = 30.0
#: Prior: a bell-shaped crowd has all but 0.2% of its photos within this many spreads.
MOST_REACH = 3.0
#: Numerical: steps of mean shift towards the densest spot.
SHIFT_STEPS = 8
#: Numerical: sums of votes often tie. They are rounded, or the order of addition would pick the
#: winner.
VOTE_DECIMALS = 9


@dataclass(frozen=True)
class Homes:
    """One entry for each tag. One without a home, or that every photo has, is all zeros."""

    #: Shape (tags, 3): the spot where its use is densest.
    centre: Floats
    #: The `extent` of its votes in the circle that best separates its photos from the others.
    spread: Floats
    reach: Floats
    #: The share of its votes in the circle, less the share of the other photos there (Youden's J).
    focus: Floats
    #: How many people used it in the circle.
    people: Floats

    def __getitem__(self, tags: Integers) -> Homes:
        return Homes(*(values[tags] for values in vars(self).values()))


def visits(points: Floats, user: Integers, size: float) -> Integers:
    """A code for each photo, equal for one person's photos in one cube of `size` metres."""
    return cell_codes(cubes(points, size), user)


def cubes(points: Floats, size: float) -> Integers:
    """A code for each point, equal within a cube of `size` metres."""
    return cell_codes(*((points - points.min(axis=0)) // size).T)


def densest_spot(points: Floats, weight: Floats) -> Floats:
    """The mode of the points' Gaussian kernel density, by mean shift from the densest point."""
    apart = cdist(points, points)
    (around,) = _radii(apart[np.argmin(apart @ weight)], weight, 0.5)
    scale = -0.5 / max(LEAST_BANDWIDTH, BANDWIDTH * around) ** 2
    centre = points[np.argmax(np.exp(scale * apart**2) @ weight)]
    for _ in range(SHIFT_STEPS):
        pull = weight * np.exp(scale * ((points - centre) ** 2).sum(axis=1))
        centre = pull @ points / pull.sum()
    return centre


def extent(offsets: Floats, weight: Floats) -> tuple[float, float]:
    """Spread and reach in metres: the radii that hold half of the votes, and nine tenths.

    Far viewpoints cannot stretch the reach beyond `MOST_REACH` spreads.
    """
    distance = np.linalg.norm(offsets, axis=1)
    spread, reach = _radii(distance, weight, 0.5, 0.9)
    return spread, max(float(RADII[0]), min(reach, MOST_REACH * spread))


def _radii(distance: Floats, weight: Floats, *shares: float) -> list[float]:
    """The least distances that hold these shares of the votes, whatever their order."""
    just_under = np.array(shares) - 10.0**-VOTE_DECIMALS
    return row_quantiles(distance[None], weight[None], just_under)[0].tolist()


def find_homes(points: Floats, user: Integers, matrix: Any, least_llr: float, job: Job) -> Homes:
    """The homes of the columns of the (photos, tags) `matrix`. `points` are in metres.

    A home needs `least_llr`: the log-likelihood ratio against the tag's share of votes in its
    circle being that of the other photos.
    """
    sample, sample_weight = systematic_sample(one_vote_each(user), TOWN_SAMPLE)
    town, town_tags = points[sample], matrix[sample].tocsc()
    visitors = user[np.unique(visits(points, user, VISIT_SIZE), return_index=True)[1]]
    town_size = np.minimum(np.bincount(visitors), MOST_VISITS).sum()
    sample_weight = sample_weight * town_size / sample_weight.sum()

    columns = matrix.tocsc()
    centres, measures = np.zeros((matrix.shape[1], 3)), np.zeros((matrix.shape[1], 4))
    for tag in job.steps(range(matrix.shape[1])):
        rows = columns.indices[columns.indptr[tag] : columns.indptr[tag + 1]]
        others = sample_weight.copy()
        others[town_tags.indices[town_tags.indptr[tag] : town_tags.indptr[tag + 1]]] = 0
        if others.any() and (home := _home(points[rows], user[rows], town, others, least_llr)):
            centres[tag], measures[tag] = home
    return Homes(centres, *measures.T)


def _home(
    points: Floats, user: Integers, town: Floats, others: Floats, least_llr: float
) -> tuple[Floats, tuple[float, ...]] | None:
    """One tag's centre and measures. `others` weighs the `town`'s photos that lack the tag."""
    kept, weight = systematic_sample(one_vote_each(user), TAG_SAMPLE)
    sample, people = points[kept], weight.sum()
    held = ((cdist(sample, sample) <= RADII[:, None, None]) @ weight).round(VOTE_DECIMALS)
    middles = sample[held.argmax(axis=1)]
    share = held.max(axis=1) / people
    other_share = (cdist(middles, town) <= RADII[:, None]) @ others / others.sum()
    best = int(np.argmax((share - other_share).round(VOTE_DECIMALS)))
    # The circle was put round one of the votes, so that vote is no evidence.
    unforced = max((share[best] * people - 1) / (people - 1), other_share[best])
    if not binomial_llr(unforced, people - 1, other_share[best], others.sum()) >= least_llr:
        return None

    radius = RADII[best]
    inside = np.linalg.norm(sample - middles[best], axis=1) <= radius
    sample, weight = sample[inside], weight[inside]
    centre = densest_spot(sample, weight)
    return centre, (
        *extent(sample - centre, weight),
        share[best] - other_share[best],
        len(np.unique(user[np.linalg.norm(points - middles[best], axis=1) <= radius])),
    )
