"""The observations as the mixture takes them, in an order that the rows' order cannot affect."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Floats, Integers, Points
from ...bearings.stated import position_errors, relative_variance, stated_ranges
from ...locate.settings import Settings
from ...observations import Observations
from ...stats import shuffled
from ..plane import SITE_GAP, Plane, tree_of


@dataclass(frozen=True)
class Scene:
    """Photos in an order as good as random, so that any beginning is a fair sample."""

    #: Index into the observations.
    row: Integers
    position: Points
    #: The bearing as a unit vector.
    direction: Points
    #: The power of each one's likelihood: at most 1.
    weight: Floats
    user: Integers
    #: From `bearings.stated`, in metres.
    relative_variance: Floats
    position_variance: Floats
    log_range: Floats
    stray_range: Floats
    #: The bearing's density if it is stray, over a uniform one's.
    stray_bearing: Floats
    #: Codes, where they are known: of bearings that stations took together, and so of one subject;
    #: and of detections in one picture, and so of different subjects.
    occasion: Integers | None = None
    panorama: Integers | None = None
    #: From `denoising`, where positions may be poor.
    drift: Points | None = None

    @classmethod
    def of(
        cls, observations: Observations, settings: Settings, gap: float = SITE_GAP
    ) -> tuple[Plane, Scene]:
        plane, position, heading = Plane.of(observations, gap)
        weight, count = observations.weight, len(observations)
        row = shuffled(observations.longitude, observations.latitude, observations.azimuth, weight)
        stated = position_errors(observations, settings.sigma_position)
        relative, variance, log_range, stray_range, weight, stray_bearing = (
            _column(values, row)
            for values in (
                relative_variance(observations)[0],
                np.zeros(count) if stated is None else stated**2,
                *stated_ranges(observations),
                np.minimum(weight / np.median(weight), 1),
                np.ones(count),
            )
        )
        heading = heading.astype("f4")
        return plane, cls(
            row,
            position[row],
            (np.sin(heading) + 1j * np.cos(heading))[row],
            weight,
            observations.user[row],
            relative,
            variance,
            log_range,
            stray_range,
            stray_bearing,
        )

    def __len__(self) -> int:
        return len(self.row)

    def take(self, photos: Integers) -> Scene:
        columns = ((field.name, getattr(self, field.name)) for field in fields(self))
        return Scene(**{name: _take(each, photos) for name, each in columns if each is not None})

    @cached_property
    def anonymous(self) -> Scene:
        """Without the rows and users, which makes it quicker to `take` from."""
        nobody = np.broadcast_to(-1, len(self))
        return replace(self, row=nobody, user=nobody)

    @cached_property
    def tree(self) -> cKDTree:
        return tree_of(self.position)

    @cached_property
    def has_ranges(self) -> bool:
        return not np.isnan(self.log_range).all()


def _column(values: Floats, row: Integers) -> Floats:
    """In single precision. Most layers have one value in most columns, which is stored once."""
    values = values.astype("f4")
    is_constant = (values == values[0]).all() or np.isnan(values).all()
    return np.broadcast_to(values[0], len(row)) if is_constant else values[row]


def _take(values: Any, photos: Integers) -> Any:
    return values.take(photos) if values.strides[0] else np.broadcast_to(values[:1], len(photos))
