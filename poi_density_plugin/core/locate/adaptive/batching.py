"""From observations to batches of groups: each beside others of about its size."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...arrays import Integers, expand
from ...bearings.rounding import rounding_variance
from ...job import Job
from ...observations import Observations
from ..settings import Settings
from .batch import GroupBatch
from .frames import fallback_unit, framed
from .rows import GroupRows
from .sampling import sample_stations

#: Numerical: stations and rows in one batch, and how much larger than its smallest group its
#: largest may be.
BATCH_STATIONS, BATCH_ROWS, PADDING = 12_000, 250_000, 1.25


def batches(
    observations: Observations, observer: Integers, settings: Settings, job: Job
) -> list[tuple[GroupBatch, GroupRows]]:
    """All groups, each as a sample of its stations beside others of about its size, and as rows."""
    groups, columns, rows = sample_stations(observations, observer, settings, job)
    code = np.repeat(np.arange(len(groups.taken)), groups.taken)
    columns["rounding_variance"] = rounding_variance(columns.pop("azimuth"), code)[code]
    columns["bias_variance"] = np.zeros(len(code))
    place, variance = columns.pop("position"), columns.pop("position_variance")
    is_stated, unit = not np.isnan(variance).all(), fallback_unit(place, groups.taken)
    starts, firsts = (np.cumsum(counts) - counts for counts in (groups.taken, groups.rows))
    result = []
    for chosen in job.part(1, 1).steps(_similar_sizes(groups.taken, groups.rows)):
        slot = np.arange(groups.taken[chosen].max())
        is_real = slot < groups.taken[chosen, None]
        station = starts[chosen, None] + slot * is_real
        arrays: dict[str, Any] = {name: values[station] for name, values in columns.items()}
        arrays["weight"] *= is_real
        arrays |= framed(place[station], arrays, variance[station] if is_stated else None, unit)
        frames = chosen, groups.longitude[chosen], groups.latitude[chosen]
        arrays["share"] = groups.share[chosen]
        batch = GroupBatch(*frames, limit=settings.max_distance, is_axial=settings.axial, **arrays)
        owner, rank = expand(groups.rows[chosen])
        own = firsts[chosen][owner] + rank
        result.append((batch, GroupRows(owner=owner, **{k: v[own] for k, v in rows.items()})))
    return result


def _similar_sizes(sizes: Integers, rows: Integers) -> list[np.ndarray]:
    order = np.argsort(sizes, kind="stable")
    ranked, first, result = sizes[order], 0, []
    running = np.cumsum(rows[order])
    while first < len(order):
        similar = int(np.searchsorted(ranked, ranked[first] * PADDING, "right"))
        full = int(np.searchsorted(running, running[first] + BATCH_ROWS))
        last = min(similar, full, first + BATCH_STATIONS // max(int(ranked[first]), 24))
        result.append(order[first:last])
        first = last
    return result
