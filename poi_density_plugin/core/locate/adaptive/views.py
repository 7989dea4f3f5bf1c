"""Groups of observations as equal-sized rows of arrays, each in its own unit-free frame."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ...arrays import Floats, Integers, expand
from ...geodesy import Frame
from ...job import Job
from ...observations import Observations
from ..settings import Settings
from .bursts import worth
from .framing import axes, middles, scales
from .likelihood import range_density

#: The most observations of one group that are weighed. More would not move the answer.
MAX_VIEWS = 20_000
#: Observations in one batch, and how much larger than its smallest group its largest may be.
BATCH_VIEWS, PADDING = 1024, 1.25
#: The least spread of the logarithm of stray rows' ranges.
LEAST_RANGE_SPREAD = 0.5
GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Views:
    """A batch of groups. The x axis follows each group's usual line of sight."""

    #: Shape (groups,): the group's code, its frame's origin in degrees, metres to a unit, and
    #: the angle in radians anticlockwise from east to the x axis.
    group: Integers
    longitude: Floats
    latitude: Floats
    scale: Floats
    turn: Floats
    #: The logarithm of the layer's usual scale, in the group's units.
    usual: Floats
    #: How far out the subject is looked for.
    reach: Floats
    #: Shape (groups, views), the most telling first. Padding has weight 0.
    row: Integers
    weight: Floats
    priority: Floats
    x: Floats
    y: Floats
    #: The bearing's components along x and y.
    sine: Floats
    cosine: Floats
    #: This bearing's variance over the layer's usual one, and its position's stated variance.
    looseness: Floats
    position_variance: Floats
    #: The logarithm of the stated range, or NaN, and its density among stray rows.
    log_range: Floats
    stray_range: Floats

    def __len__(self) -> int:
        return len(self.group)

    def take(self, groups: Integers | slice) -> Views:
        return Views(*(getattr(self, field.name)[groups] for field in fields(self)))

    def part(self, views: slice) -> Views:
        arrays = vars(self).items()
        return replace(self, **{name: v[:, views] for name, v in arrays if v.ndim == 2})

    def sample(self, count: int) -> Views:
        """At most `count` views that stand for all, by priority sampling."""
        if count >= self.x.shape[1]:
            return self
        first, cut = self.part(slice(count)), self.priority[:, count, None]
        weight = np.where(first.weight > 0, np.maximum(first.weight, cut), 0) / np.maximum(cut, 1)
        return replace(first, weight=weight)


def looseness(observations: Observations) -> tuple[Floats, float | None]:
    """Each bearing's variance relative to the usual one, and the usual stated error in radians."""
    relative, usual = np.ones(len(observations)), None
    if (error := _known(observations.azimuth_error)) is not None:
        error = np.maximum(error, max(0.05, float(np.median(error)) / 10))
        usual = float(np.exp(np.log(error).mean()))
        relative, usual = (error / usual) ** 2, math.radians(usual)
    if (fov := _known(observations.fov)) is not None:
        relative = relative * (0.5 + 0.5 * (fov / np.median(fov)) ** 2)  # half the error is framing
    return relative, usual


def position_errors(observations: Observations, settings: Settings) -> Floats:
    """Each position's stated standard deviation in metres: 0 where the layer states none."""
    stated = _known(observations.position_error)
    if settings.sigma_position is None and stated is not None:
        return stated
    return np.full(len(observations), settings.sigma_position or 0.0)


def stated_ranges(observations: Observations) -> tuple[Floats, Floats]:
    """The logarithm of each range in metres, NaN if unknown, and its density among all rows."""
    log_range = np.full(len(observations), np.nan)
    if observations.distance is None or not (known := observations.distance > 0).any():
        return log_range, log_range
    log_range[known] = np.log(observations.distance[known])
    spread = max(float(log_range[known].std()), LEAST_RANGE_SPREAD)
    return log_range, range_density(log_range - log_range[known].mean(), spread)


def _known(values: Floats | None) -> Floats | None:
    """The column with its median in place of unknown values, unless all are unknown."""
    if values is None or np.isnan(values).all():
        return None
    return np.where(np.isnan(values), np.nanmedian(values), values)


def batches(observations: Observations, settings: Settings, job: Job) -> list[Views]:
    """All groups, batched with others of about their size."""
    group = observations.group
    sizes = np.bincount(group)
    degrees = observations.longitude, observations.latitude, observations.azimuth
    longitude, latitude = middles(observations, np.ones(len(group)))
    east, north, heading = Frame(longitude[group], latitude[group]).project_bearings(*degrees)
    job.check()
    weight = worth(observations, east, north, heading)
    job.check()
    # Bursts drag the plain middle toward themselves, so it is found again with the weights.
    longitude, latitude = middles(observations, weight)
    east, north, heading = Frame(longitude[group], latitude[group]).project_bearings(*degrees)
    log_range, stray_range = stated_ranges(observations)
    scale = scales(np.hypot(east, north), heading, log_range, group, weight)
    job.check()
    turn, reach = axes(heading, group, weight, scale)
    position = (east + 1j * north) * (np.exp(-1j * turn) / scale)[group]
    heading = heading + turn[group]

    # An order that the rows' order cannot affect, and whose beginning is a fair sample.
    job.check()
    order = np.lexsort((observations.longitude, observations.latitude, observations.azimuth, group))
    priority = np.empty(len(group))
    priority[order] = weight[order] / ((expand(sizes)[1] + 1) * GOLDEN % 1)
    job.check()
    order = np.lexsort((-priority, group))
    columns = {
        "weight": weight,
        "priority": priority,
        "x": position.real,
        "y": position.imag,
        "sine": np.sin(heading),
        "cosine": np.cos(heading),
        "looseness": looseness(observations)[0],
        "position_variance": (position_errors(observations, settings) / scale[group]) ** 2,
        "log_range": log_range - np.log(scale[group]),
        "stray_range": stray_range,
    }
    frames = {"longitude": longitude, "latitude": latitude, "scale": scale, "turn": turn}
    frames |= {"usual": np.median(np.log(scale)) - np.log(scale), "reach": reach}
    starts, result = np.cumsum(sizes) - sizes, []
    for chosen in _similar_sizes(sizes):
        place = np.arange(sizes[chosen].max())
        is_real = place < sizes[chosen, None]
        row = order[starts[chosen, None] + place * is_real]
        arrays: dict[str, Any] = {
            name: values[row].astype(np.float32) for name, values in columns.items()
        }
        arrays["weight"] *= is_real
        arrays["priority"] *= is_real
        arrays |= {name: values[chosen] for name, values in frames.items()}
        result.append(Views(group=chosen, row=row, **arrays))
    return result


def _similar_sizes(sizes: Integers) -> list[np.ndarray]:
    order = np.argsort(sizes, kind="stable")
    ranked, first, result = sizes[order], 0, []
    while first < len(order):
        similar = int(np.searchsorted(ranked, ranked[first] * PADDING, "right"))
        last = min(similar, first + BATCH_VIEWS // max(int(ranked[first]), 8) + 1)
        result.append(order[first:last])
        first = last
    return result
