"""Boxes of longitude and latitude, cut to the sizes that services take."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...errors import InputError
from ...geodesy import EARTH_RADIUS

#: Metres in a degree of latitude.
DEGREE = math.radians(EARTH_RADIUS)


@dataclass(frozen=True)
class Box:
    """Degrees on WGS 84, edges included. It never crosses 180°."""

    west: float
    south: float
    east: float
    north: float

    @property
    def width(self) -> float:
        """Metres across the middle."""
        middle = math.radians((self.south + self.north) / 2)
        return (self.east - self.west) * DEGREE * math.cos(middle)

    @property
    def height(self) -> float:
        """Metres from south to north."""
        return (self.north - self.south) * DEGREE

    def contains(self, longitude: float, latitude: float) -> bool:
        return self.west <= longitude <= self.east and self.south <= latitude <= self.north

    def cut(self, columns: int, rows: int) -> list[Box]:
        """Equal parts in degrees, which share their edges exactly."""
        east, north = _edges(self.west, self.east, columns), _edges(self.south, self.north, rows)
        return [
            Box(east[column], north[row], east[column + 1], north[row + 1])
            for row in range(rows)
            for column in range(columns)
        ]

    def halves(self) -> list[Box]:
        """The box cut across its longer side."""
        return self.cut(2, 1) if self.width > self.height else self.cut(1, 2)

    def at_least(self, side: float) -> Box:
        """The box, grown where needed to `side` metres each way."""
        south, north = _grown(self.south, self.north, side / DEGREE, 90)
        parallel = DEGREE * math.cos(math.radians((south + north) / 2))
        west, east = _grown(self.west, self.east, side / parallel, 180)
        return Box(west, south, east, north)


def _edges(low: float, high: float, parts: int) -> list[float]:
    return [low + (high - low) * step / parts for step in range(parts)] + [high]


def _grown(low: float, high: float, span: float, bound: float) -> tuple[float, float]:
    if high - low >= span:
        return low, high
    start = max(-bound, min((low + high - span) / 2, bound - span))
    return start, min(bound, start + span)


def boxes_of(west: float, south: float, east: float, north: float) -> tuple[Box, ...]:
    """An extent as one box, or as two if it crosses 180° (east beyond 180, or less than west).

    >>> [(box.west, box.east) for box in boxes_of(179, 0, 181, 1)]
    [(179, 180), (-180, -179)]
    """
    if not (-90 <= south < north <= 90 and max(abs(west), abs(east)) <= 360 and west != east):
        raise InputError(
            f"The area runs from longitude {west:g} to {east:g} and latitude {south:g} to "
            f"{north:g}, which is empty or not on Earth. Check the extent and its CRS."
        )
    if east - west >= 360:
        return (Box(-180, south, 180, north),)
    west += 360 * (west < -180) - 360 * (west >= 180)
    east += 360 * (east <= -180) - 360 * (east > 180)
    if west < east:
        return (Box(west, south, east, north),)
    return Box(west, south, 180, north), Box(-180, south, east, north)


def boxes_around(longitude: float, latitude: float, radius: float) -> tuple[Box, ...]:
    """The box that reaches `radius` metres each way from a point, or its two parts at 180°."""
    rise = radius / DEGREE
    reach = min(180.0, rise / math.cos(math.radians(latitude)))
    south, north = max(-90.0, latitude - rise), min(90.0, latitude + rise)
    return boxes_of(longitude - reach, south, longitude + reach, north)
