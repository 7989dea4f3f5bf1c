"""Small statistics that several jobs share."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .arrays import Floats, Integers

#: Its multiples fill the unit interval evenly.
GOLDEN = (math.sqrt(5) - 1) / 2
#: Values are hashed in steps of a centimetre's worth of degrees. The steps start at an irrational
#: share of one, so that no round decimal or binary number lies on an edge between two.
QUANTUM, QUANTUM_START = 2.0**-23, 2**0.5 - 1
#: So many of those steps are about the metre or two within which cameras stand at one spot.
COARSER = 128


def row_hash(*columns: np.ndarray) -> Integers:
    """A hash of each row's values, by the finaliser of Steele's SplitMix64.

    They are quantised first, since their last bits differ between processors and file formats.
    """
    key = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        key += np.floor(np.asarray(column, float) / QUANTUM + QUANTUM_START).view(np.uint64)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            key = (key ^ (key >> np.uint64(shift))) * np.uint64(factor)
    return key


def shuffled(*columns: np.ndarray) -> Integers:
    """The rows in an order that is as good as random, and depends on their values alone.

    One row whose last bits cross an edge of the hash would shift all the others. So the order goes
    by far coarser steps, which have fewer edges, and the fine ones only break its ties.
    """
    coarse, low = row_hash(*(column / COARSER for column in columns)), np.uint64(24)
    return np.argsort((coarse >> low << low) + (row_hash(*columns) >> np.uint64(40)))


def cell_codes(*columns: np.ndarray) -> Integers:
    """Codes from 0 up that rows share if they are equal in all these whole-number columns.

    >>> cell_codes(np.array([7, -2, 7]), np.array([1, 1, 1])).tolist()
    [1, 0, 1]
    """
    return np.unique(cell_keys(*columns), return_inverse=True)[1]


def cell_keys(*columns: np.ndarray) -> Integers:
    """Like `cell_codes`, but of any size, which saves sorting."""
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        key = key * 2_147_483_659 + column.astype(np.int64)  # a prime: wrapping round does no harm
    return key


def row_quantiles(values: Floats, weight: Floats, shares: Floats) -> Floats:
    """For each row, the values below which lie these shares of its weight: (rows, shares)."""
    order = np.argsort(values, axis=1)
    order += values.shape[1] * np.arange(len(values))[:, None]
    running = np.cumsum(np.broadcast_to(weight, order.shape).take(order), axis=1, dtype=float)
    place = (running[:, None, :] < shares[:, None] * running[:, None, -1:]).sum(axis=2)
    return values.take(np.take_along_axis(order, place, 1))


def group_quantile(
    values: Floats, group: Integers, share: float, weight: Floats | None = None
) -> Floats:
    """The value in each group below which lies `share` of its weight."""
    weight = np.ones(len(group)) if weight is None else weight
    order = np.lexsort((values, group))
    totals = np.bincount(group, weight)
    targets = np.cumsum(totals) - (1 - share) * totals * (1 - 1e-7)
    return values[order[np.searchsorted(np.cumsum(weight[order]), targets)]]


def group_medians(values: Floats, group: Integers, count: int) -> Floats:
    """The median of the values in each of `count` groups, NaN apart. It is NaN if none is left.

    >>> group_medians(np.array([4.0, np.nan, 1.0, 7.0]), np.array([0, 0, 0, 2]), 3).tolist()
    [2.5, nan, 7.0]
    """
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    codes = group[order].astype(np.min_scalar_type(count))  # which numpy sorts by radix
    ordered = np.append(values[order[np.argsort(codes, kind="stable")]], np.nan)
    sizes = np.bincount(group[order], minlength=count)
    middle = np.cumsum(sizes) - sizes + np.array([(sizes - 1) // 2, sizes // 2])
    return ordered[np.where(sizes > 0, middle, -1)].mean(axis=0)


def systematic_sample(weight: Floats, size: int) -> tuple[Integers, Floats]:
    """At most `size` rows, evenly spaced by weight, and the weights that make up for the rest.

    >>> [part.tolist() for part in systematic_sample(np.array([3.0, 0.5, 0.25, 0.25]), 2)]
    [[0], [4.0]]
    """
    if len(weight) <= size:
        return np.arange(len(weight)), weight
    total = np.cumsum(weight)
    step = total[-1] / size
    rows, times = np.unique(
        np.searchsorted(total, (np.arange(size) + 0.5) * step), return_counts=True
    )
    return rows, times * step


def binomial_llr(share: Any, size: Any, other_share: Any, other_size: Any) -> Any:
    """The log-likelihood ratio that two samples have different shares (half the G statistic).

    >>> round(float(binomial_llr(1.0, 5, 0.0, 5) / np.log(2)))
    10
    """
    from scipy.special import xlogy  # locating does without it

    def likelihood(rate: Any, count: Any) -> Any:
        rate = np.clip(rate, 0, 1)
        return count * (xlogy(rate, rate) + xlogy(1 - rate, 1 - rate))

    total = size + other_size
    pooled = (share * size + other_share * other_size) / total
    return likelihood(share, size) + likelihood(other_share, other_size) - likelihood(pooled, total)


def one_vote_each(user: Integers) -> Floats:
    """Weights under which each person's photos add up to 1."""
    _, person, photos = np.unique(user, return_inverse=True, return_counts=True)
    return 1 / photos[person]
