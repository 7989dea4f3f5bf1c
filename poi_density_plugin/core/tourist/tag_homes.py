"""Where each tag is at home, if anywhere: a scan for the circle that explains its use.

A landmark's name is used in one spot by many people. A city's name, a camera brand or "sunset" is
used wherever photos are taken. No list of words is needed to tell them apart.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Booleans, Floats, Integers, expand, pair_keys
from ..job import Job
from ..stats import binomial_llr, cell_codes, one_vote_each, row_quantiles, systematic_sample

#: Prior: a home's radius in metres, from a statue's to a park's.
RADII = 60.0 * 2.0 ** np.arange(5)
#: Numerical: photos that stand for a tag, and for the whole town. They bound the cost of each tag.
TAG_SAMPLE = 200
TOWN_SAMPLE = 2_000
#: Numerical: pairs of photos in one unit of work. Most tags are rare, and are scanned many at once.
BATCH = 200_000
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


class Town(NamedTuple):
    """A sample of all the photos, weighed as visits."""

    points: Floats
    weight: Floats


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
    town, town_weight = systematic_sample(one_vote_each(user), TOWN_SAMPLE)
    visitors = user[np.unique(visits(points, user, VISIT_SIZE), return_index=True)[1]]
    town_size = np.minimum(np.bincount(visitors), MOST_VISITS).sum()
    town_weight = town_weight * town_size / town_weight.sum()
    uses, town_uses = matrix.T.tocsr(), matrix[town].T.tocsr()
    order = np.argsort(sizes := np.diff(uses.indptr), kind="stable")
    cost = np.cumsum((sizes + np.minimum(sizes, TAG_SAMPLE) ** 2 + len(town))[order])
    batches = np.split(order, np.flatnonzero(np.diff(cost // BATCH)) + 1) if len(order) else []
    find = partial(_homes, points, user, Town(points[town], town_weight), least_llr)
    found = np.zeros((len(order), 7))
    for tags, own in zip(batches, job.map(find, [(uses[b], town_uses[b]) for b in batches])):
        found[tags] = own
    return Homes(found[:, :3], *found[:, 3:].T)


def _homes(
    points: Floats, user: Integers, town: Town, least_llr: float, batch: tuple[Any, Any]
) -> Floats:
    """A row of `Homes` for each tag. A batch is their use by all photos, and by the town's."""
    uses, town_uses = batch
    photo, weight = _samples(uses, user)
    middle, radius, focus, llr = _scan(points[photo], weight, town, town_uses.toarray() > 0)
    found = np.zeros((len(photo), 7))
    for tag in np.flatnonzero(llr >= least_llr):
        sampled, rows = points[photo[tag]], uses[tag].indices
        inside, present = (
            np.linalg.norm(each - middle[tag], axis=1) <= radius[tag]
            for each in (sampled, points[rows])
        )
        inside &= weight[tag] > 0
        sampled, votes = sampled[inside], weight[tag, inside]
        centre, people = densest_spot(sampled, votes), len(np.unique(user[rows[present]]))
        found[tag] = *centre, *extent(sampled - centre, votes), focus[tag], people
    return found


def _samples(uses: Any, user: Integers) -> tuple[Integers, Floats]:
    """A row of photos for each tag, and their votes: one for each person, and none for padding."""
    sizes, person = np.diff(uses.indptr), user[uses.indices]
    votes = one_vote_each(pair_keys(expand(sizes)[0], person, int(person.max()) + 1))
    for tag in np.flatnonzero(sizes > TAG_SAMPLE):
        own = votes[uses.indptr[tag] : uses.indptr[tag + 1]]
        own[:] = np.bincount(*systematic_sample(own, TAG_SAMPLE), len(own))
    kept = np.flatnonzero(votes)
    starts = np.searchsorted(kept, uses.indptr)
    sizes = np.diff(starts)[:, None]
    slot = np.arange(sizes.max())
    entry = kept[starts[:-1, None] + slot * (slot < sizes)]
    return uses.indices[entry], votes[entry] * (slot < sizes)


@np.errstate(divide="ignore", invalid="ignore")  # a tag that every photo has is nowhere at home
def _scan(sample: Floats, weight: Floats, town: Town, has_tag: Booleans) -> tuple[Floats, ...]:
    """For each tag's sample, the best circle's middle, radius, focus and log-likelihood ratio."""
    tags = np.arange(len(sample))
    squared = sum((axis[..., None] - axis[:, None]) ** 2 for axis in sample.transpose(2, 0, 1))
    held = np.stack([np.einsum("tij,tj->ti", squared <= r**2, weight) for r in RADII], axis=1)
    held, people = held.round(VOTE_DECIMALS), weight.sum(axis=1)
    middles = sample[tags[:, None], held.argmax(axis=2)]
    share = held.max(axis=2) / people[:, None]

    others = town.weight * ~has_tag
    squared = cdist(middles.reshape(-1, 3), town.points, "sqeuclidean").reshape(*share.shape, -1)
    other_share = np.einsum("trp,tp->tr", squared <= RADII[:, None] ** 2, others)
    other_share /= others.sum(axis=1, keepdims=True)
    best = (share - other_share).round(VOTE_DECIMALS).argmax(axis=1)
    share, other_share = share[tags, best], other_share[tags, best]
    # The circle was put round one of the votes, so that vote is no evidence.
    unforced = np.maximum((share * people - 1) / (people - 1), other_share)
    llr = binomial_llr(unforced, people - 1, other_share, others.sum(axis=1))
    return middles[tags, best], RADII[best], share - other_share, llr
