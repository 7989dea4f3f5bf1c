"""Landmarks as a map shows them: an icon or a marker, a size and a label (Chen et al., 5 and 6)."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Booleans, Floats, Integers
from .icons.imaging import opencv
from .icons.run import Icon
from .landmarks import Landmark

#: Millimetres across, at no importance and at the greatest. An icon is unreadable below the first.
ICON_SIZES = (10.0, 24.0)
MARKER_SIZES = (3.8, 8.5)
#: With fewer tagged photos than this, those merely taken there help to make the icon.
LEAST_TAGGED = 3


@dataclass(frozen=True)
class Sight:
    landmark: Landmark
    label: str
    #: Ω of equation 3, as a share of the first sight's.
    importance: float
    #: None, or without a file, where a plain marker stands in.
    icon: Icon | None = None
    #: The share of the square icon's height that is not empty.
    filled: float = 1.0

    @property
    def picture(self) -> str | None:
        return str(self.icon.icon) if self.icon and self.icon.icon else None

    @property
    def credits(self) -> tuple[str, ...]:
        return self.icon.credits if self.icon else ()

    @property
    def size(self) -> float:
        return self._between(*ICON_SIZES) if self.picture else self.marker_size

    @property
    def marker_size(self) -> float:
        return self._between(*MARKER_SIZES)

    def _between(self, least: float, most: float) -> float:
        """Millimetres across. Above the least size, it grows with the root of the importance."""
        return round(least + (most - least) * math.sqrt(self.importance), 2)

    @property
    def height(self) -> float:
        return round(self.size * self.filled, 2)


def positions(sights: Sequence[Sight]) -> Floats:
    """Longitudes and latitudes, shape (2, sights)."""
    return np.array([(sight.landmark.longitude, sight.landmark.latitude) for sight in sights]).T


def icon_photos(landmark: Landmark, has_file: Booleans) -> Integers:
    """The photos to draw a landmark from: those tagged as it, if there are enough."""
    tagged = landmark.tagged_photos[has_file[landmark.tagged_photos]]
    return tagged if len(tagged) >= LEAST_TAGGED else landmark.photos[has_file[landmark.photos]]


def rank_sights(
    landmarks: Sequence[Landmark], labels: Sequence[str], icons: Mapping[str | None, Icon]
) -> list[Sight]:
    """The sights by equation 3, most important first. `icons` were made with ω = 1.

    A landmark whose photos are missing or do not match would get 0 from that equation. It gets the
    factor of the least clusterable of the others instead, so that it stays on the map.
    """
    own = [icons.get(landmark.group) for landmark in landmarks]
    factors = np.array([icon.importance if icon else 0.0 for icon in own])
    factors[factors == 0] = min(factors[factors > 0], default=1.0)
    weights = factors * [landmark.importance for landmark in landmarks]
    return [
        Sight(landmarks[i], labels[i], float(weights[i] / weights.max()), own[i], _filled(own[i]))
        for i in np.argsort(-weights, kind="stable")
    ]


def _filled(icon: Icon | None) -> float:
    """Measured about the middle, so that a label can sit close under a low building."""
    if icon is None or icon.icon is None:
        return 1.0
    cv2 = opencv()
    alpha = cv2.imdecode(np.fromfile(icon.icon, np.uint8), cv2.IMREAD_UNCHANGED)[:, :, 3]
    rows = np.flatnonzero(alpha.any(axis=1)) + 0.5
    return float(np.abs(2 * rows / len(alpha) - 1).max(initial=0))
