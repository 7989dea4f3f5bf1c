"""Landmarks as a map shows them: an icon or a marker, a size and a label (Chen et al., 5 and 6)."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Booleans, Floats, Integers
from .icons.run import Icon
from .landmarks import Landmark

#: Millimetres at no importance and at the greatest: the side of a square as large as the icon,
#: which is unreadable below the first, and the width of a marker.
ICON_SIZES = (9.0, 20.0)
MARKER_SIZES = (3.8, 8.0)
#: No icon is longer than this many sides of its square.
LONGEST = 1.7
#: With fewer tagged photos than this, those merely taken there help to make the icon.
LEAST_TAGGED = 3
#: The importance that earns one, two and three stars.
STARS = (0.1, 0.2, 0.4)


@dataclass(frozen=True)
class Picture:
    path: str
    #: The width and height of what is not transparent, about the middle, in widths of the file.
    shape: tuple[float, float] = (1.0, 1.0)


@dataclass(frozen=True)
class Sight:
    label: str
    longitude: float
    latitude: float
    #: Ω of equation 3, as a share of the greatest. It earns the stars.
    importance: float
    #: From 0 to 1. It sets the size, and differs from the importance if a user changed the order.
    prominence: float
    #: None where a plain marker stands in.
    picture: Picture | None = None
    credits: tuple[str, ...] = ()
    photographers: int | None = None
    #: The longitude and latitude of each, the favourite first.
    viewpoints: tuple[tuple[float, float], ...] = ()

    @property
    def stars(self) -> int:
        return sum(self.importance >= least for least in STARS)

    @property
    def size(self) -> float:
        """Millimetres across the marker or the picture's file. Equal sights get equal areas."""
        least, most = ICON_SIZES if self.picture else MARKER_SIZES
        side = least + (most - least) * math.sqrt(self.prominence)
        wide, tall = self._shape
        return round(side / max(math.sqrt(wide * tall), max(wide, tall) / LONGEST), 2)

    @property
    def width(self) -> float:
        return round(self.size * self._shape[0], 2)

    @property
    def height(self) -> float:
        return round(self.size * self._shape[1], 2)

    @property
    def _shape(self) -> tuple[float, float]:
        return self.picture.shape if self.picture else (1.0, 1.0)


def positions(sights: Sequence[Sight]) -> Floats:
    """Longitudes and latitudes, shape (2, sights)."""
    return np.array([(sight.longitude, sight.latitude) for sight in sights]).T


def icon_photos(landmark: Landmark, has_file: Booleans) -> Integers:
    """The photos to draw a landmark from: those tagged as it, if there are enough."""
    tagged = landmark.tagged_photos[has_file[landmark.tagged_photos]]
    return tagged if len(tagged) >= LEAST_TAGGED else landmark.photos[has_file[landmark.photos]]


def rank_by_icons(
    landmarks: Sequence[Landmark], icons: Mapping[str | None, Icon]
) -> list[Landmark]:
    """The landmarks by equation 3, most important first. `icons` were made with ω = 1.

    A landmark whose photos are missing or do not match would get 0 from that equation. It gets the
    factor of the least clusterable of the others instead, so that it stays on the map.
    """
    own = [icons.get(landmark.group) for landmark in landmarks]
    factors = np.array([icon.importance if icon else 0.0 for icon in own])
    factors[factors == 0] = min(factors[factors > 0], default=1.0)
    weights = factors * [landmark.importance for landmark in landmarks]
    return [
        replace(landmarks[i], importance=float(weights[i] / weights.max()))
        for i in np.argsort(-weights, kind="stable")
    ]


def edited_order(rank: Floats, importance: Floats) -> Integers:
    """The rows of an edited layer by rank. Those without one follow, by importance.

    A sight that was given another's rank goes to that place: ahead of the other if it came from
    below, and behind it if from above. Either way the less important of the two is first.

    >>> edited_order(np.array([1, 2, 1, np.nan]), np.array([1, 0.5, 0.2, 0.9])).tolist()
    [2, 0, 1, 3]
    """
    has_rank = ~np.isnan(rank)
    return np.lexsort((np.where(has_rank, 1, -1) * importance, np.where(has_rank, rank, np.inf)))
