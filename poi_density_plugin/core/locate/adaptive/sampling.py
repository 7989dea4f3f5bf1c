"""Each group's rows in its own frame, and a fair sample of its stations with their weights."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Integers, expand
from ...bearings.stated import position_errors, relative_variance, stated_ranges
from ...geodesy import Frame
from ...job import Job
from ...observations import DEFAULT_FOV, Observations
from ...stats import group_quantile, row_hash
from ..groups import parts_of
from ..settings import Settings
from .frames import origins
from .stations import Stations, merge_repeats

#: Numerical: the stations of a group that its posterior is computed from.
SAMPLED = 192
#: Prior: the most bearings that a stated weight can make one count for.
HEAVIEST = 5.0

Columns = dict[str, Any]


class Groups(NamedTuple):
    #: The frame's origin in degrees.
    longitude: Floats
    latitude: Floats
    rows: Integers
    #: The stations in the sample, and their part of the group's weight.
    taken: Integers
    share: Floats


def sample_stations(
    observations: Observations, observer: Integers, settings: Settings, job: Job
) -> tuple[Groups, Columns, Columns]:
    """The groups, their sampled stations, and their rows. Both are sorted by group."""
    error, user = position_errors(observations, settings.sigma_position), observations.user
    log_range, stray_range = stated_ranges(observations)
    whole = {
        "observer": observer,
        "person": np.where(np.bincount(user)[user] > 1, user, -1),
        "relative_variance": relative_variance(observations)[0],
        "position_variance": np.broadcast_to(np.nan if error is None else error**2, len(user)),
        "log_range": log_range,
        "stray_range": stray_range,
    }
    sample = partial(_sample, replace(observations, tags=None), whole, settings.axial)
    groups, stations, rows = zip(*job.map(sample, parts_of(observations)))
    return Groups(*map(np.concatenate, zip(*groups))), _joined(stations), _joined(rows)


def _joined(parts: tuple[Columns, ...]) -> Columns:
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


def _sample(
    observations: Observations, whole: Columns, is_axial: bool, rows: Integers
) -> tuple[Groups, Columns, Columns]:
    """`sample_stations` of these rows. `whole` has the columns that depend on the whole layer."""
    seen, own = observations.take(rows), {name: values[rows] for name, values in whole.items()}
    group, degrees = seen.group - seen.group[0], (seen.longitude, seen.latitude)
    seen, counts = replace(seen, group=group), np.bincount(group)
    # An order that the rows' order cannot affect, and whose beginning is a fair sample.
    lot = (row_hash(*degrees, seen.azimuth) >> np.uint64(44)) / 2**20
    origin = origins(seen, lot * counts[group] < SAMPLED)
    east, north, heading = Frame(*origin).at(group).project_bearings(*degrees, seen.azimuth)
    position, direction = east + 1j * north, np.sin(heading) + 1j * np.cos(heading)
    # Doubling an angle forgets which end is which.
    doubled = direction * direction if is_axial else direction
    stations = merge_repeats(position, doubled, group, own["person"])

    weight, owner = _weights(seen, stations), group[stations.row]
    lot = np.bincount(stations.of_row, lot)
    order, sizes = np.argsort(owner + (lot - np.floor(lot))), np.bincount(owner)
    starts, taken = np.cumsum(sizes) - sizes, np.minimum(sizes, SAMPLED)
    sampled = order[np.repeat(starts, taken) + expand(taken)[1]]
    is_sampled = np.zeros(len(owner), bool)
    is_sampled[sampled] = True
    share = np.bincount(owner, weight * is_sampled) / np.bincount(owner, weight)

    averaged = "relative_variance", "position_variance", "log_range", "stray_range"
    sample = {name: stations.mean(own[name])[sampled] for name in averaged} | {
        "observer": own["observer"][stations.row[sampled]],
        "azimuth": seen.azimuth[stations.row[sampled]],
        "weight": weight[sampled],
        "position": stations.position[sampled],
        "direction": stations.direction[sampled] ** (0.5 if is_axial else 1),
        "half_view": _half_views(seen, stations, sampled),
    }
    sample["relative_variance"] *= stations.variance()[sampled]
    each = {name: own[name].astype("f4") for name in averaged[:2]} | {
        "row": rows,
        "observer": own["observer"],
        "is_sampled": is_sampled[stations.of_row],
        "weight": ((weight / stations.repeats)[stations.of_row] * stations.agreement).astype("f4"),
        "position": position,
        "direction": direction.astype("c8"),
    }
    return Groups(*origin, counts, taken, share), sample, each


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
