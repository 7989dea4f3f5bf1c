"""Groups of bearings as equal-sized rows of arrays, each group in a unit-free frame of its own."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Floats, Integers, Points
from ...geodesy import EARTH_RADIUS, Frame

#: Prior: the standard deviation in metres of a phone's position in a town, along each axis.
GPS_ERROR = 12.0
#: Fitted to real tourists' poses: the correlation of any two errors in a group, as in Kish's
#: design effect. No number of bearings is worth more than its inverse.
CORRELATION = 0.025
#: Numerical: how far a subject is looked for, in spreads of the cameras.
REACH = 1500.0


@dataclass(frozen=True)
class GroupBatch:
    """Positions and directions are complex numbers. The unit of length is the cameras' spread."""

    #: Shape (groups,): the group's code, and its frame's origin in degrees.
    group: Integers
    longitude: Floats
    latitude: Floats
    #: The x axis's unit, in metres east + i north.
    axis: Points
    #: The cameras' middle.
    centre: Points
    #: The part of the group's weight that these bearings have: 1 unless they are a sample.
    share: Floats
    #: Shape (groups, bearings), in an order whose beginning is a fair sample. Padding weighs 0.
    observer: Integers
    weight: Floats
    #: The same, but fading for the few cameras that stand far from all others.
    crowd_weight: Floats
    direction: Points
    #: This bearing's variance over the layer's usual one.
    relative_variance: Floats
    #: Square radians that rounding adds.
    rounding_variance: Floats
    #: Square radians: the doubt about the observer's bias, which the residuals do not show.
    bias_variance: Floats
    #: Shape (groups, bearings, 2): where the camera probably stood, and the variance that is left,
    #: if positions are as good as stated (0) or as good as a phone's (1).
    positions: Points
    position_variances: Floats
    #: The tangent of half the field of view.
    half_view: Floats
    #: The logarithm of the stated range, or NaN, and its density among stray rows.
    log_range: Floats
    stray_range: Floats
    #: χ in metres, and whether bearings are known only up to 180°.
    limit: float | None
    is_axial: bool

    def __len__(self) -> int:
        return len(self.group)

    @property
    def size(self) -> int:
        """Bearings in the largest group."""
        return self.weight.shape[1]

    @property
    def scale(self) -> Floats:
        """Metres to a unit."""
        return abs(self.axis)

    @property
    def reach(self) -> Floats:
        return np.minimum(REACH, EARTH_RADIUS / self.scale)

    @property
    def power(self) -> Floats:
        return likelihood_power(self.weight.sum(axis=1))

    @property
    def position(self) -> Points:
        return self.positions[..., 0]

    def take(self, groups: Any) -> GroupBatch:
        return replace(self, **{k: v[groups] for k, v in self._arrays()})

    def part(self, bearings: slice) -> GroupBatch:
        return replace(self, **{k: v[:, bearings] for k, v in self._arrays() if v.ndim > 1})

    def _arrays(self) -> list[tuple[str, Any]]:
        return [(k, v) for k, v in vars(self).items() if isinstance(v, np.ndarray)]

    def sample(self, count: int) -> GroupBatch:
        return self if count >= self.size else self.part(slice(count))

    def turned(self, turn: Points) -> GroupBatch:
        """The same groups with their x axes along these unit vectors."""
        back = turn.conj()
        return replace(
            self,
            axis=self.axis * turn,
            centre=self.centre * back,
            direction=self.direction * back[:, None],
            positions=self.positions * back[:, None, None],
        )

    def degrees(self, point: Points) -> tuple[Floats, Floats]:
        """The longitude and latitude of each group's point."""
        metres = point * self.axis
        return Frame(self.longitude, self.latitude).unproject(metres.real, metres.imag)

    def point(self, longitude: Floats, latitude: Floats) -> Points:
        """The inverse of `degrees`."""
        east, north = Frame(self.longitude, self.latitude).project(longitude, latitude)
        return (east + 1j * north) / self.axis


def likelihood_power(count: Floats) -> Floats:
    """To which the likelihood of so many bearings is raised. A shared error never averages out."""
    return 1 / (1 + CORRELATION * np.maximum(count - 1, 0))


def denoised(position: Points, weight: Floats, variance: Floats | float) -> tuple[Points, Floats]:
    """Where cameras probably stood, given their error's variance, and the variance that is left.

    Noise widens a crowd without turning its bearings, which would pass for a more distant subject.
    So each position is drawn toward the crowd's middle, along each principal axis by the share
    that noise has in the spread there (regression calibration), but by four deviations at most.
    """
    share = weight / weight.sum(axis=1, keepdims=True)
    offset = position - (share * position).sum(axis=1, keepdims=True)
    turn = np.exp(0.5j * np.angle((share * offset * offset).sum(axis=1, keepdims=True)))
    offset = offset * turn.conj()
    freedom = np.maximum(1 - (share * share).sum(axis=1, keepdims=True), 1e-6)
    moves, left = [], np.zeros(position.shape)
    for along in offset.real, offset.imag:
        # The noise's share is 1 / ratio where that is small, and stays below 1.
        ratio = (share * along * along).sum(axis=1, keepdims=True) / freedom / (variance + 1e-30)
        noise = (1 + ratio) / (1 + ratio + ratio * ratio)
        most = 4 * np.sqrt(variance)
        moves.append(np.clip(noise * along, -most, most))
        left += variance * (1 - noise) / 2
    return position - (moves[0] + 1j * moves[1]) * turn, left
