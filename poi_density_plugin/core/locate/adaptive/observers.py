"""Who took each bearing: the people and stations that are in several groups."""

from __future__ import annotations

import numpy as np

from ...arrays import Booleans, Integers
from ...observations import Observations
from ...stats import cell_keys
from ..result import Observers

#: The code of a bearing whose observer takes part in no other group.
NOBODY = -1
#: Numerical: only the observers with the most bearings are estimated.
MOST_OBSERVERS = 500


def identify(observations: Observations, pools_rest: bool) -> tuple[Integers, Observers]:
    """Each row's observer, and what is known of the observers before any fit.

    An observer is a user who is in several groups, or else a position that is. With `pools_rest`,
    all other rows are one more.
    """
    group, user = observations.group, observations.user.astype(np.int64)
    code = np.where(_recurs(user, group), user, NOBODY)
    if group.any():
        degrees = observations.longitude, observations.latitude
        spot = cell_keys(*(np.rint(column * 1e7 + 0.25) for column in degrees))
        if len(rest := np.flatnonzero((code == NOBODY) & _may_repeat(spot))):
            station = np.unique(spot[rest], return_inverse=True)[1]
            code[rest] = np.where(_recurs(station, group[rest]), user.max() + 2 + station, NOBODY)
    if pools_rest:
        code[code == NOBODY] = user.max() + 1
    rows = np.flatnonzero(code != NOBODY)
    codes, first, counts = np.unique(code[rows], return_index=True, return_counts=True)
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_OBSERVERS])
    index = np.full(codes.max(initial=0) + 2, NOBODY)
    index[codes[kept]] = np.arange(len(kept))
    role = np.array(["user", "rest", "station"])[np.sign(codes[kept] - user.max() - 1).clip(-1) + 1]
    unknown = np.full(len(kept), np.nan)
    return index[code], Observers(rows[first[kept]], role, counts[kept], unknown, unknown)


def _recurs(code: Integers, group: Integers) -> Booleans:
    """Whether each row's code is in more than one group."""
    one = np.empty(code.max() + 1, np.int64)
    one[code] = group
    return (np.bincount(code, one[code] != group) > 0)[code]


def _may_repeat(key: Integers) -> Booleans:
    """True of every key that occurs twice, and of few others. It spares an indirect sort of all."""
    ordered, size = np.sort(key), 4 * len(key) + 1
    is_marked = np.zeros(size, bool)
    is_marked[ordered[1:][ordered[1:] == ordered[:-1]] % size] = True
    return is_marked[key % size]
