"""From observations to batches of groups: frames, stations, weights and a fair order."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...arrays import Floats, Integers, Points, group_quantile
from ...bearings.rounding import rounding_variance
from ...bearings.stated import position_errors, relative_variance, stated_ranges
from ...geodesy import Frame, position_of, unit_vectors
from ...job import Job
from ...observations import DEFAULT_FOV, Observations
from ...stats import row_hash, row_quantiles
from ..settings import Settings
from .batch import GPS_ERROR, GroupBatch, denoised
from .standpoints import NEAREST
from .stations import SAME_PLACE, Stations, merge_repeats

#: Numerical: bearings in one batch, and how much larger than its smallest group its largest may be.
BATCH_BEARINGS, PADDING = 1024, 1.25
#: Prior: the most bearings that a stated weight can make one count for.
HEAVIEST = 5.0
#: Prior: metres from which a subject is seen, where nothing in the layer gives a scale.
USUAL_DISTANCE = 200.0
#: Prior: a camera this many spreads from the middle is half a member of the crowd.
OUTSKIRTS = 4.0


def batches(
    observations: Observations, observer: Integers, settings: Settings, job: Job
) -> tuple[list[GroupBatch], Stations]:
    """All groups, batched with others of about their size, and the stations that they hold."""
    group, degrees = observations.group, (observations.longitude, observations.latitude)
    longitude, latitude = _middles(observations)
    east, north, heading = Frame(longitude[group], latitude[group]).project_bearings(
        *degrees, observations.azimuth
    )
    job.check()
    fold = 2 if settings.axial else 1  # doubling an angle forgets which end is which
    direction = np.exp(1j * fold * (np.pi / 2 - heading))
    stations = merge_repeats(east + 1j * north, direction, group, observations.user)
    job.check()

    row, group = stations.row, group[stations.row]
    stated = position_errors(observations, settings.sigma_position)
    log_range, stray_range = stated_ranges(observations)
    columns = {
        "observer": observer[row],
        "weight": _weights(observations, stations),
        "direction": np.sqrt(stations.direction) if settings.axial else stations.direction,
        "relative_variance": _mean(stations, relative_variance(observations)[0])
        * stations.variance(),
        "rounding_variance": rounding_variance(observations.azimuth[row], group)[group],
        "bias_variance": np.zeros(len(row)),
        "half_view": _half_views(observations, stations),
        "log_range": _mean(stations, log_range),
        "stray_range": _mean(stations, stray_range),
    }
    variance = None if stated is None else _mean(stations, stated**2)
    place = stations.position
    lot = row_hash(place.real / 1e5, place.imag / 1e5, np.angle(stations.direction) / 1e3)
    order = np.argsort(group + (lot >> np.uint64(40)) / 2**24)
    sizes, result = np.bincount(group), []
    starts = np.cumsum(sizes) - sizes
    spreads = np.sqrt(np.bincount(group, abs(place - place[order[starts]][group]) ** 2) / sizes / 2)
    spreads = spreads[spreads > SAME_PLACE]
    # Cameras at one place have no spread. This unit puts their subject at the usual distance.
    unit = (np.median(spreads) if len(spreads) else USUAL_DISTANCE) / (2 * NEAREST)
    for chosen in job.steps(_similar_sizes(sizes)):
        slot = np.arange(sizes[chosen].max())
        is_real = slot < sizes[chosen, None]
        station = order[starts[chosen, None] + slot * is_real]
        arrays: dict[str, Any] = {name: values[station] for name, values in columns.items()}
        arrays["weight"] *= is_real
        stated = None if variance is None else variance[station]
        arrays |= _framed(place[station], arrays, stated, unit)
        frames = longitude[chosen], latitude[chosen]
        result.append(
            GroupBatch(
                chosen,
                *frames,
                station=station,
                limit=settings.max_distance,
                is_axial=settings.axial,
                **arrays,
            )
        )
    return result, stations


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


def _mean(stations: Stations, values: Floats) -> Floats:
    """Each station's mean of the values that are known, or NaN."""
    known = stations.total(~np.isnan(values))
    return stations.total(np.nan_to_num(values)) / np.where(known > 0, known, np.nan)


def _half_views(observations: Observations, stations: Stations) -> Floats:
    fov = np.full(len(stations.row), np.nan)
    if observations.fov is not None:
        fov = _mean(stations, observations.fov)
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
        weight *= _mean(stations, stated * np.minimum(sizes / np.bincount(group, stated), 1)[group])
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


def _similar_sizes(sizes: Integers) -> list[np.ndarray]:
    order = np.argsort(sizes, kind="stable")
    ranked, first, result = sizes[order], 0, []
    while first < len(order):
        similar = int(np.searchsorted(ranked, ranked[first] * PADDING, "right"))
        last = min(similar, first + BATCH_BEARINGS // max(int(ranked[first]), 8) + 1)
        result.append(order[first:last])
        first = last
    return result
