"""Groups of observations as equal-sized rows of arrays, each in its own unit-free frame."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ...arrays import Floats, Integers, expand
from ...bearings.stated import position_errors, relative_variance, stated_ranges
from ...geodesy import Frame
from ...job import Job
from ...observations import Observations
from ...stats import GOLDEN
from ..settings import Settings
from .bursts import worth
from .framing import axes, middles, scales

#: The most observations of one group that are weighed. More would not move the answer.
MAX_VIEWS = 20_000
#: Observations in one batch, and how much larger than its smallest group its largest may be.
BATCH_VIEWS, PADDING = 1024, 1.25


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
    stated = position_errors(observations, settings.sigma_position)
    columns = {
        "weight": weight,
        "priority": priority,
        "x": position.real,
        "y": position.imag,
        "sine": np.sin(heading),
        "cosine": np.cos(heading),
        "looseness": relative_variance(observations)[0],
        "position_variance": ((0 if stated is None else stated) / scale[group]) ** 2,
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
