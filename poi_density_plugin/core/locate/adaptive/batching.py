"""From observations to batches of groups: frames, stations, weights and a fair order."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ...arrays import Floats, Integers, Points, expand, group_quantile
from ...bearings.rounding import rounding_variance
from ...bearings.stated import position_errors, relative_variance, stated_ranges
from ...geodesy import Frame, position_of, unit_vectors
from ...job import Job
from ...observations import DEFAULT_FOV, Observations
from ...stats import row_hash, row_quantiles
from ..settings import Settings
from .batch import GPS_ERROR, GroupBatch, denoised
from .rows import Rows
from .standpoints import NEAREST, PHOTO_DISTANCE
from .stations import SAME_PLACE, Stations, merge_repeats

#: Numerical: the stations of a group that its posterior is computed from.
SAMPLED = 192
#: Numerical: stations and rows in one batch, and how much larger than its smallest group its
#: largest may be.
BATCH_STATIONS, BATCH_ROWS, PADDING = 3072, 100_000, 1.25
#: Prior: the most bearings that a stated weight can make one count for.
HEAVIEST = 5.0
#: Prior: a camera this many spreads from the middle is half a member of the crowd.
OUTSKIRTS = 4.0


def batches(
    observations: Observations, observer: Integers, settings: Settings, job: Job
) -> list[tuple[GroupBatch, Rows]]:
    """All groups, each as a sample of its stations beside others of about its size, and as rows."""
    group, degrees = observations.group, (observations.longitude, observations.latitude)
    # An order that the rows' order cannot affect, and whose beginning is a fair sample.
    lot = (row_hash(*degrees, observations.azimuth) >> np.uint64(44)) / 2**20
    longitude, latitude = _middles(
        observations.take(np.flatnonzero(lot * np.bincount(group)[group] < SAMPLED))
    )
    job.check()
    parts = job.map(partial(_projected, observations, longitude, latitude), _chunks(len(group)))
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
    starts, unit = np.cumsum(taken) - taken, _unit(place, taken)
    members, result = observations.group_rows(), []
    for chosen in job.steps(_similar_sizes(taken, np.bincount(group))):
        slot = np.arange(taken[chosen].max())
        is_real = slot < taken[chosen, None]
        station = starts[chosen, None] + slot * is_real
        arrays: dict[str, Any] = {name: values[station] for name, values in columns.items()}
        arrays["weight"] *= is_real
        arrays |= _framed(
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


def _chunks(count: int) -> list[slice]:
    return [slice(first, first + BATCH_ROWS) for first in range(0, count, BATCH_ROWS)]


def _projected(
    seen: Observations, longitude: Floats, latitude: Floats, rows: slice
) -> tuple[Points, Points]:
    """These rows' positions in metres and their directions, each in its own group's frame."""
    frames = Frame(longitude[seen.group[rows]], latitude[seen.group[rows]])
    east, north, heading = frames.project_bearings(
        seen.longitude[rows], seen.latitude[rows], seen.azimuth[rows]
    )
    return east + 1j * north, np.sin(heading) + 1j * np.cos(heading)


def _middles(observations: Observations) -> tuple[Floats, Floats]:
    """Each group's spatial median in degrees, roughly, by Weiszfeld's steps from its mean."""
    points = unit_vectors(observations.longitude, observations.latitude).T
    group, pull, before = observations.group, np.ones(len(observations)), np.zeros(1)
    for _ in range(40):
        middle = np.array([np.bincount(group, pull * axis) for axis in points], float)
        middle /= np.linalg.norm(middle, axis=0) + 1e-300
        gap = np.linalg.norm(points - middle[:, group], axis=0)
        usual = np.bincount(group, pull * gap) / np.bincount(group, pull) + 1e-9
        if (np.linalg.norm(middle - before, axis=0) < 0.1 * usual).all():
            break
        pull, before = 1 / (gap + 0.2 * usual[group]), middle
    return position_of(*middle)


def _unit(position: Points, sizes: Integers) -> float:
    """Metres for cameras that are all at one place: it puts their subject at the usual distance."""
    starts = np.cumsum(sizes) - sizes
    squares = abs(position - np.repeat(position[starts], sizes)) ** 2
    spreads = np.sqrt(np.add.reduceat(squares, starts) / sizes / 2)
    spreads = spreads[spreads > SAME_PLACE]
    return float(np.median(spreads) if len(spreads) else PHOTO_DISTANCE[0]) / (2 * NEAREST)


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


def _framed(
    position: Points, arrays: dict[str, Any], variance: Floats | None, unit: float
) -> dict[str, Any]:
    """The arrays that depend on each group's middle, unit and axis. The arguments are in metres."""
    weight, direction, log_range = arrays["weight"], arrays["direction"], arrays["log_range"]
    pull = weight
    for _ in range(8):
        centre = (pull * position).sum(axis=1) / pull.sum(axis=1)
        gap = abs(position - centre[:, None])
        usual = (pull * gap).sum(axis=1) / pull.sum(axis=1) + 1e-9
        pull = weight / (gap + 0.2 * usual[:, None])
    spread = np.maximum(row_quantiles(gap, weight, np.array([0.6]))[:, 0], usual)
    # Cameras that are all but at one place give no scale, so a stated range or the layer does.
    is_ranged = ~np.isnan(log_range)
    stated = np.exp(np.nansum(log_range, axis=1) / is_ranged.sum(axis=1).clip(1)) * is_ranged.any(
        axis=1
    )
    spread = np.where(spread < NEAREST * stated, stated / (2 * NEAREST), spread)
    spread[spread < SAME_PLACE] = unit
    crowd = weight / (1 + (gap / (OUTSKIRTS * spread[:, None])) ** 2)
    turn = np.exp(0.5j * np.angle((weight * direction * direction).sum(axis=1)))
    turn[(weight * direction * turn.conj()[:, None]).real.sum(axis=1) < 0] *= -1
    axis = spread * turn
    both = (0.0, GPS_ERROR**2) if variance is None else (variance, variance)
    places, variances = zip(*(denoised(position, crowd, each) for each in both))
    return {
        "axis": axis,
        "centre": centre / axis,
        "crowd_weight": crowd,
        "direction": direction / turn[:, None],
        "positions": np.stack(places, axis=2) / axis[:, None, None],
        "position_variances": np.stack(variances, axis=2) / spread[:, None, None] ** 2,
        "log_range": log_range - np.log(spread)[:, None],
    }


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
