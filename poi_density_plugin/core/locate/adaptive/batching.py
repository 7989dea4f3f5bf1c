"""From observations to batches of groups: stations, weights and a fair sample."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ...arrays import Floats, Integers, expand
from ...bearings.rounding import rounding_variance
from ...bearings.stated import position_errors, relative_variance, stated_ranges
from ...job import Job
from ...observations import DEFAULT_FOV, Observations
from ...stats import group_quantile, row_hash
from ..settings import Settings
from .batch import GroupBatch
from .frames import fallback_unit, framed, origins, projected
from .rows import Rows
from .stations import Stations, merge_repeats

#: Numerical: the stations of a group that its posterior is computed from.
SAMPLED = 192
#: Numerical: stations and rows in one batch, and how much larger than its smallest group its
#: largest may be.
BATCH_STATIONS, BATCH_ROWS, PADDING = 6144, 100_000, 1.25
#: Prior: the most bearings that a stated weight can make one count for.
HEAVIEST = 5.0


def batches(
    observations: Observations, observer: Integers, settings: Settings, job: Job
) -> list[tuple[GroupBatch, Rows]]:
    """All groups, each as a sample of its stations beside others of about its size, and as rows."""
    group, degrees = observations.group, (observations.longitude, observations.latitude)
    # An order that the rows' order cannot affect, and whose beginning is a fair sample.
    lot = (row_hash(*degrees, observations.azimuth) >> np.uint64(44)) / 2**20
    longitude, latitude = origins(observations, lot * np.bincount(group)[group] < SAMPLED)
    chunks = [slice(first, first + BATCH_ROWS) for first in range(0, len(group), BATCH_ROWS)]
    parts = job.map(partial(projected, observations, longitude, latitude), chunks)
    position, direction = map(np.concatenate, zip(*parts))
    # Doubling an angle forgets which end is which.
    doubled = direction * direction if settings.axial else direction
    stations = merge_repeats(position, doubled, group, observations.user)
    job.check()

    weight, owner = _weights(observations, stations), group[stations.row]
    lot = np.bincount(stations.of_row, lot)
    order, sizes = np.argsort(owner + (lot - np.floor(lot))), np.bincount(owner)
    starts, taken = np.cumsum(sizes) - sizes, np.minimum(sizes, SAMPLED)
    sampled = order[np.repeat(starts, taken) + expand(taken)[1]]
    is_sampled = np.zeros(len(owner), bool)
    is_sampled[sampled] = True

    relative = relative_variance(observations)[0]
    stated = position_errors(observations, settings.sigma_position)
    variance = np.full(len(group), np.nan) if stated is None else stated**2
    share = (weight / stations.repeats)[stations.of_row] * stations.agreement
    rows = [
        observer,
        is_sampled[stations.of_row],
        share.astype("f4"),
        position,
        direction.astype("c8"),
    ]
    rows += [relative.astype("f4"), variance.astype("f4")]

    row, place = stations.row[sampled], stations.position[sampled]
    log_range, stray_range = (
        stations.mean(column)[sampled] for column in stated_ranges(observations)
    )
    columns = {
        "observer": observer[row],
        "weight": weight[sampled],
        "direction": stations.direction[sampled] ** (0.5 if settings.axial else 1),
        "relative_variance": (stations.mean(relative) * stations.variance())[sampled],
        "rounding_variance": rounding_variance(observations.azimuth[row], group[row])[group[row]],
        "bias_variance": np.zeros(len(row)),
        "half_view": _half_views(observations, stations, sampled),
        "log_range": log_range,
        "stray_range": stray_range,
    }
    variance, total = stations.mean(variance)[sampled], np.bincount(owner, weight)
    starts, unit = np.cumsum(taken) - taken, fallback_unit(place, taken)
    members, result = observations.group_rows(), []
    for chosen in job.steps(_similar_sizes(taken, np.bincount(group))):
        slot = np.arange(taken[chosen].max())
        is_real = slot < taken[chosen, None]
        station = starts[chosen, None] + slot * is_real
        arrays: dict[str, Any] = {name: values[station] for name, values in columns.items()}
        arrays["weight"] *= is_real
        arrays |= framed(
            place[station], arrays, None if stated is None else variance[station], unit
        )
        arrays["share"] = np.where(
            taken[chosen] < sizes[chosen], arrays["weight"].sum(axis=1) / total[chosen], 1
        )
        frames = chosen, longitude[chosen], latitude[chosen]
        batch = GroupBatch(*frames, limit=settings.max_distance, is_axial=settings.axial, **arrays)
        own = [members[each] for each in chosen.tolist()]
        which, place_of = np.concatenate(own), np.repeat(np.arange(len(own)), list(map(len, own)))
        result.append((batch, Rows(which, place_of, *(column[which] for column in rows))))
    return result


def _half_views(observations: Observations, stations: Stations, chosen: Integers) -> Floats:
    fov = np.full(len(chosen), np.nan)
    if observations.fov is not None:
        fov = stations.mean(observations.fov)[chosen]
    # A panorama's width says nothing of its subject's.
    return np.tan(np.radians(np.where((fov > 0) & (fov < 120), fov, DEFAULT_FOV) / 2))


def _weights(observations: Observations, stations: Stations) -> Floats:
    """The power to which each station's likelihood is raised. Only stated weights' ratios count."""
    group, stated, capped = observations.group, observations.weight, observations.capped
    weight = np.ones(len(stations.row))
    if capped is not None:
        stated, weight = stated / capped, np.minimum(stations.total(capped), 1)
    if np.ptp(stated) > 1e-9 * stated.max():
        sizes = np.bincount(group)
        usual = np.exp(np.bincount(group, np.log(stated)) / sizes)
        usual = np.maximum(usual, group_quantile(stated, group, 0.75))
        stated = np.minimum(stated / usual[group], HEAVIEST)
        weight *= stations.mean(stated * np.minimum(sizes / np.bincount(group, stated), 1)[group])
    return weight


def _similar_sizes(sizes: Integers, rows: Integers) -> list[np.ndarray]:
    order = np.argsort(sizes, kind="stable")
    ranked, first, result = sizes[order], 0, []
    running = np.cumsum(rows[order])
    while first < len(order):
        similar = int(np.searchsorted(ranked, ranked[first] * PADDING, "right"))
        full = int(np.searchsorted(running, running[first] + BATCH_ROWS))
        last = min(similar, full, first + BATCH_STATIONS // max(int(ranked[first]), 16))
        result.append(order[first:last])
        first = last
    return result
