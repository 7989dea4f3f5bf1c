"""What the cameras' positions alone say about where the subject is: the prior.

It is a mixture of patterns in which people stand. Each pattern is a density over the subject's
position, written in three features of how the cameras would look from there.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .batch import GroupBatch
from .cells import FAINTEST, Cells

#: Numerical: the cameras of a group that the prior, its footprint and its buildings go by.
CAMERAS = 48
#: Prior: in spreads of the cameras, none counts as nearer than this.
NEAREST = 0.15
#: Prior: the metres from which landmarks are photographed, and the scale of their logarithm.
PHOTO_DISTANCE = 70.0, 0.85


class Pattern(NamedTuple):
    #: Its probability for an instrument, and for photos.
    shares: tuple[float, float]
    #: The density falls with this power of the viewing distance.
    decay: float
    #: The middle and scale of Student's t on `Features.scatter` and on `Features.fan`.
    scatter: tuple[float, float] | None = None
    fan: tuple[float, float] | None = None


#: The shares are priors. `benchmarks.standpoints` fits the rest: the façade to real tourists, all
#: round to simulated ones, and the survey to real bearings. For a distant subject, the cube makes
#: all parallaxes equally likely.
PATTERNS = {
    "façade": Pattern((0.05, 0.55), 4.0, (-0.71, 0.34), (-3.77, 0.52)),
    "all round": Pattern((0.15, 0.3), 2.5, None, (0.69, 1.86)),
    "survey": Pattern((0.6, 0.13), 3.0, (-1.29, 0.82), (-0.99, 1.34)),
    "distant": Pattern((0.2, 0.02), 3.0),
}
#: The prior's components: each kind with each pattern.
COMPONENTS = [(kind, p) for kind in (0, 1) for p in PATTERNS.values()]
IS_PHOTOS = np.array([kind for kind, _ in COMPONENTS], bool)


class Features(NamedTuple):
    """How the cameras stand about each cell: shape (groups, cells)."""

    #: The mean logarithm of their distances, in the group's units.
    log_distance: Floats
    #: The logarithm of the deviation about that mean.
    scatter: Floats
    #: The logarithm of the circular variance of the directions in which they lie.
    fan: Floats
    #: The logarithm of the mean of their distances with power -2, which the nearest rule.
    log_near: Floats

    @classmethod
    def of(cls, batch: GroupBatch, cells: Cells) -> Features:
        batch = batch.sample(CAMERAS)
        share = batch.crowd_weight / batch.crowd_weight.sum(axis=1, keepdims=True)
        share, position = share.astype("f4")[:, None], batch.position.astype("c8")[..., None]
        x, y = cells.x[:, None] - position.real, cells.y[:, None] - position.imag
        squared = x * x + y * y + np.float32(NEAREST**2)
        logs, inverse = 0.5 * np.log(squared), 1 / np.sqrt(squared)
        mean = share @ logs
        logs -= mean
        deviation = np.sqrt(share @ (logs * logs))
        resultant = np.sqrt((share @ (x * inverse)) ** 2 + (share @ (y * inverse)) ** 2)
        # The constants keep both logarithms finite where all cameras look alike.
        return cls(
            mean[:, 0],
            np.log(deviation[:, 0] + 0.05),
            np.log(1.02 - resultant[:, 0]),
            -0.5 * np.log(share @ (inverse * inverse))[:, 0],
        )

    def log_density(self, pattern: Pattern) -> Floats:
        """Up to a constant, at any scale."""
        result = -pattern.decay * self.log_distance
        for feature, student in (self.scatter, pattern.scatter), (self.fan, pattern.fan):
            if student is not None:
                result += log_student(feature, *student)
        return result

    def log_photo_factor(self, scale: Floats) -> Floats:
        """What photos add to it: their usual distance. `scale` is metres to each group's unit."""
        usual = np.log(PHOTO_DISTANCE[0] / scale).astype("f4")[:, None]
        return log_student(self.log_near, usual, PHOTO_DISTANCE[1])

    def log_masses(self, batch: GroupBatch, cells: Cells) -> Floats:
        """Of each cell, up to a constant: shape (groups, components, cells)."""
        is_beyond = cells.x**2 + cells.y**2 > (batch.reach**2)[:, None]
        area = np.log(cells.area) + np.float32(2 * FAINTEST) * is_beyond
        kinds = area, area + self.log_photo_factor(batch.scale)
        patterns = {pattern: self.log_density(pattern) for pattern in PATTERNS.values()}
        return np.stack([kinds[kind] + patterns[pattern] for kind, pattern in COMPONENTS], axis=1)


def log_student(value: Floats, middle: Floats | float, scale: Floats | float) -> Floats:
    """The log density of Student's t with 5 degrees of freedom, less that at its middle."""
    z = (value - middle) / scale
    return -3 * np.log1p(z * z / 5)
