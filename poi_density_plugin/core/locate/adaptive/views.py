"""Groups of observations as equal-sized rows of arrays, each in its own unit-free frame."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ...arrays import Floats, Integers, expand
from ...geodesy import Frame, unit_vectors
from ...observations import Observations
from ..settings import Settings
from .bursts import independence, is_one_viewpoint
from .likelihood import range_density

#: A group's scale is the distance from its middle within which this share of cameras stand.
SCALE_QUANTILE = 0.7
#: Metres: the scale of a layer that has only single viewpoints, which give no clue to it.
USUAL_SCALE = 200.0
#: The most observations of one group that are weighed. More would not move the answer.
MAX_VIEWS = 20_000
#: Observations in one batch, and how much larger than its smallest group its largest may be.
BATCH_VIEWS, PADDING = 512, 1.25
#: The least spread of the logarithm of stray rows' ranges.
LEAST_RANGE_SPREAD = 0.5
#: Errors are never quite independent, so even the best observation counts for a little less than 1.
CAUTION = 0.97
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
        """At most `count` views that stand for all, by priority sampling; none outweighs 1."""
        if count >= self.x.shape[1]:
            return self
        first, cut = self.part(slice(count)), self.priority[:, count, None]
        weight = np.where(first.weight > 0, np.maximum(first.weight, cut), 0) / np.maximum(cut, 1)
        return replace(first, weight=weight)


def group_quantile(
    values: Floats, group: Integers, share: float, weight: Floats | None = None
) -> Floats:
    """The value in each group below which lies `share` of its weight."""
    weight = np.ones(len(group)) if weight is None else weight
    order = np.lexsort((values, group))
    totals = np.bincount(group, weight)
    targets = np.cumsum(totals) - (1 - share) * totals * (1 - 1e-7)
    return values[order[np.searchsorted(np.cumsum(weight[order]), targets)]]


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


def batches(observations: Observations, settings: Settings) -> list[Views]:
    """All groups, batched with others of about their size."""
    group = observations.group
    sizes = np.bincount(group)
    longitude, latitude = _middles(observations)
    east, north, heading = Frame(longitude[group], latitude[group]).project_bearings(
        observations.longitude, observations.latitude, observations.azimuth
    )
    weight = observations.weight / group_quantile(observations.weight, group, 1 - 1e-6)[group]
    weight = (
        CAUTION * weight.clip(max=1) * independence(east, north, heading, group, observations.user)
    )
    # Bursts drag the plain middle toward themselves, so it is found again with the weights.
    longitude, latitude = _middles(observations, weight)
    east, north, heading = Frame(longitude[group], latitude[group]).project_bearings(
        observations.longitude, observations.latitude, observations.azimuth
    )
    log_range, stray_range = stated_ranges(observations)
    scale = _scales(np.hypot(east, north), heading, log_range, group, weight)
    doubled = (np.bincount(group, weight * wave(2 * heading)) for wave in (np.sin, np.cos))
    turn = math.pi / 2 - np.arctan2(*doubled) / 2
    position = (east + 1j * north) * (np.exp(-1j * turn) / scale)[group]
    heading = heading + turn[group]

    # An order that the rows' order cannot affect, and whose beginning is a fair sample.
    order = np.lexsort((observations.longitude, observations.latitude, observations.azimuth, group))
    priority = np.empty(len(group))
    priority[order] = weight[order] / ((expand(sizes)[1] + 1) * GOLDEN % 1)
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
    frames["usual"] = np.median(np.log(scale)) - np.log(scale)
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


def _middles(observations: Observations, weight: Floats | None = None) -> tuple[Floats, Floats]:
    """Each group's spatial median, roughly: a few of Weiszfeld's steps from its mean."""
    points, group = (
        unit_vectors(observations.longitude, observations.latitude).T,
        observations.group,
    )
    weight = np.ones(len(group)) if weight is None else weight
    pull = weight
    for _ in range(5):
        middle = np.array([np.bincount(group, pull * axis) for axis in points])
        middle /= np.linalg.norm(middle, axis=0) + 1e-300
        gap = np.linalg.norm(points - middle[:, group], axis=0)
        pull = weight / (
            gap + 1e-9 + 0.2 * (np.bincount(group, pull * gap) / np.bincount(group, pull))[group]
        )
    x, y, z = middle
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def _scales(
    distance: Floats, heading: Floats, log_range: Floats, group: Integers, weight: Floats
) -> Floats:
    """Each group's unit in metres: about how far its cameras are from each other or the subject."""
    mean = np.bincount(group, weight * distance) / np.bincount(group, weight)
    scale = np.maximum(group_quantile(distance, group, SCALE_QUANTILE, weight), mean / 4)
    stated = np.bincount(group, ~np.isnan(log_range))
    ranges = np.exp(np.bincount(group, np.nan_to_num(log_range)) / np.maximum(stated, 1))
    scale = np.where(stated > 0, np.maximum(scale, ranges / 2), scale)
    is_clue = ~is_one_viewpoint(mean, heading, group) | (stated > 0)
    return np.where(is_clue, scale, np.median(scale[is_clue]) if is_clue.any() else USUAL_SCALE)


def _similar_sizes(sizes: Integers) -> list[np.ndarray]:
    order = np.argsort(sizes, kind="stable")
    ranked, first, result = sizes[order], 0, []
    while first < len(order):
        similar = int(np.searchsorted(ranked, ranked[first] * PADDING, "right"))
        last = min(similar, first + BATCH_VIEWS // max(int(ranked[first]), 8) + 1)
        result.append(order[first:last])
        first = last
    return result
