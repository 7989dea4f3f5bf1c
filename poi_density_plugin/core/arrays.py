"""Array type names, and the index arithmetic that replaces loops over ragged data."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]
#: Positions as complex numbers, easting + i northing.
Points = NDArray[np.complexfloating[Any, Any]]
Objects = NDArray[Any]


def expand(counts: Integers) -> tuple[Integers, Integers]:
    """For items that each own `counts` slots: the owner of every slot, and its place there.

    >>> [part.tolist() for part in expand(np.array([2, 0, 3]))]
    [[0, 0, 2, 2, 2], [0, 1, 0, 1, 2]]
    """
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)


def pair_keys(first: Integers, second: Integers, span: int) -> Integers:
    """A number for each pair of codes, in their order. `second` is from 0 to `span` - 1.

    It has 64 bits also where numpy's default integer has 32, as on Windows before numpy 2.

    >>> pair_keys(np.array([70_000], np.int32), np.array([1], np.int32), 70_000).tolist()
    [4900000001]
    """
    return first.astype(np.int64) * span + second


def members(codes: Integers, count: int) -> list[Integers]:
    """The positions that hold each of the codes 0 to `count` - 1, in their original order.

    >>> [rows.tolist() for rows in members(np.array([2, 0, 2]), 3)]
    [[1], [], [0, 2]]
    """
    # numpy sorts 16-bit integers by radix, in linear time.
    order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")
    ends = np.cumsum(np.bincount(codes, minlength=count)).tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends)]


def connected_components(one: Integers, other: Integers, count: int) -> Integers:
    """Codes from 0 up for `count` nodes, equal where the links from `one` to `other` join them.

    >>> connected_components(np.array([0, 3]), np.array([3, 1]), 4).tolist()
    [0, 0, 1, 0]
    """
    from scipy.sparse import coo_matrix, csgraph  # most runs do without it

    links = coo_matrix((np.ones(len(one), bool), (one, other)), (count, count))
    return csgraph.connected_components(links, directed=False)[1]
