"""Distances and bearings on WGS 84, and flat frames in which one site can be worked on."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from pyproj import Geod

from .arrays import Booleans, Floats, Integers, Objects

#: Karney's geodesics. pyproj's `CRS` and `Transformer` crash on QGIS's pooled threads: keep out.
GEOD = Geod(ellps="WGS84")
ECCENTRICITY = math.sqrt(GEOD.es)
#: Mean radius in metres, for rough distances only.
EARTH_RADIUS = 6_371_008.8
#: Degrees up to which a geodesic and its great circle on the sphere of equal area enclose under
#: 0.002 m². Rings with a longer edge get Karney's area, which takes ten times as long.
SHORT_EDGE = 0.002

#: The coefficients of sin 2χ to sin 8χ, from the conformal latitude χ to the geodetic one.
_TO_GEODETIC = (
    np.array(
        [
            [1 / 2, 5 / 24, 1 / 12, 13 / 360],
            [0, 7 / 48, 29 / 240, 811 / 11520],
            [0, 0, 7 / 120, 81 / 1120],
            [0, 0, 0, 4279 / 161280],
        ]
    )
    @ GEOD.es ** np.arange(1, 5)
).tolist()


def wrap_degrees(angle: Any) -> Any:
    """The same direction, from -180 up to 180.

    >>> wrap_degrees(350.0)
    -10.0
    """
    return (angle + 180.0) % 360.0 - 180.0


def unit_vectors(longitude: Floats, latitude: Floats) -> Floats:
    """Positions in degrees as points on the unit sphere, shape (n, 3). They have no seam."""
    lam, phi = np.radians(longitude), np.radians(latitude)
    ring = np.cos(phi)
    return np.stack([ring * np.cos(lam), ring * np.sin(lam), np.sin(phi)], axis=-1)


def position_of(x: Any, y: Any, z: Any) -> tuple[Any, Any]:
    """Longitude and latitude in degrees: the inverse of `unit_vectors`, for any length."""
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def mean_position(
    longitude: Floats, latitude: Floats, weight: Floats | None = None
) -> tuple[float, float]:
    """The average longitude and latitude, right across 180° and near the poles."""
    middle = position_of(*np.average(unit_vectors(longitude, latitude), axis=0, weights=weight))
    return float(middle[0]), float(middle[1])


def mean_positions(
    longitude: Floats, latitude: Floats, group: Integers, weight: Floats | float = 1.0
) -> tuple[Floats, Floats]:
    """`mean_position` for each of the codes in `group`, from 0 up."""
    vectors = unit_vectors(longitude, latitude)
    return position_of(*(np.bincount(group, axis * weight) for axis in vectors.T))


def area(geometry: shapely.Geometry) -> float:
    """Square metres covered by a longitude/latitude polygon or multipolygon, less its holes."""
    return float(areas(np.array([geometry]))[0])


def areas(geometries: Objects) -> Floats:
    """The `area` of each, and 0 for None."""
    polygons, geometry = shapely.get_parts(geometries, return_index=True)
    rings, polygon = shapely.get_rings(polygons, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    step = np.diff(points, axis=0) * (np.diff(ring) == 0)[:, None]
    # Each edge's trapezium on the sphere of equal area.
    sine = _authalic(np.sin(np.radians(points[:, 1]))) / _authalic(1.0)
    half = sine / (1 + np.sqrt(np.maximum(1 - sine * sine, 0)))  # the tangent of half the latitude
    height = (half[:-1] + half[1:]) / (1 + half[:-1] * half[1:])
    excess = 2 * np.arctan(np.tan(np.radians(step[:, 0]) / 2) * height)
    enclosed = np.bincount(ring[1:], excess, len(rings)) * (GEOD.a**2 * _authalic(1.0) / 2)
    for index in np.unique(ring[1:][np.hypot(*step.T) > SHORT_EDGE]):
        enclosed[index] = GEOD.polygon_area_perimeter(*shapely.get_coordinates(rings[index]).T)[0]
    sign = np.where(np.diff(polygon, prepend=-1) > 0, 1, -1)
    return np.bincount(geometry[polygon], sign * abs(enclosed), len(geometries)).astype(float)


def _authalic(sine: Any) -> Any:
    """Snyder's q (3-12), which grows as the area between the equator and a latitude does."""
    scaled = ECCENTRICITY * sine
    return (1 - GEOD.es) * (sine / (1 - scaled * scaled) + np.arctanh(scaled) / ECCENTRICITY)


def _isometric(sine: Any) -> Any:
    """Isometric latitude on the ellipsoid, from the sine of the latitude."""
    sine = np.clip(sine, -1 + 1e-16, 1 - 1e-16)
    return np.arctanh(sine) - ECCENTRICITY * np.arctanh(ECCENTRICITY * sine)


def _conformal(latitude: Any) -> tuple[Any, Any]:
    """Sine and cosine of the conformal latitude, which maps the ellipsoid to a sphere."""
    isometric = _isometric(np.sin(np.radians(latitude)))
    return np.tanh(isometric), 1 / np.cosh(isometric)


@dataclass(frozen=True)
class Frame:
    """Metres east and north of an origin: the ellipsoid's oblique stereographic projection.

    It keeps angles, so a bearing needs only turning by the meridian convergence. Lengths grow by
    `scale`: 6 parts in 100,000 at 100 km from the origin. (Snyder 1987, equations 21-24 to 21-38.)
    The origin may be arrays, one origin per point, to project many groups in one call.
    """

    longitude: Any
    latitude: Any

    @classmethod
    def around(cls, longitude: Floats, latitude: Floats) -> Frame:
        """The frame centred on these positions."""
        return cls(*mean_position(longitude, latitude))

    def at(self, which: Integers | Booleans) -> Frame:
        """The frames of these origins, which may repeat."""
        frames = Frame(self.longitude[which], self.latitude[which])
        vars(frames)["_origin"] = tuple(each[which] for each in self._origin)
        return frames

    @cached_property
    def _origin(self) -> tuple[Any, Any, Any]:
        """Sine and cosine of the origin's conformal latitude, and the sphere's diameter."""
        latitude = np.clip(self.latitude, -89.99, 89.99)  # north must mean something there
        sine, cosine = _conformal(latitude)
        phi = np.radians(latitude)
        parallel = GEOD.a * np.cos(phi) / np.sqrt(1 - GEOD.es * np.sin(phi) ** 2)
        return sine, cosine, 2 * parallel / cosine

    def project(self, longitude: Any, latitude: Any) -> tuple[Floats, Floats]:
        """Easting and northing in metres, from degrees."""
        return self.project_bearings(longitude, latitude, 0.0)[:2]

    def project_bearings(
        self, longitude: Any, latitude: Any, azimuth: Any
    ) -> tuple[Floats, Floats, Floats]:
        """Easting, northing, and the heading in radians clockwise from the frame's north."""
        sine0, cosine0, diameter = self._origin
        sine, cosine = _conformal(latitude)
        lam = np.radians(longitude - self.longitude)
        sin_lam, cos_lam = np.sin(lam), np.cos(lam)
        factor = diameter / (1 + sine0 * sine + cosine0 * cosine * cos_lam)
        convergence = np.arctan2(
            sin_lam * (sine0 + sine), cosine0 * cosine + (1 + sine0 * sine) * cos_lam
        )
        return (
            factor * cosine * sin_lam,
            factor * (cosine0 * sine - sine0 * cosine * cos_lam),
            np.radians(azimuth) - convergence,
        )

    def unproject(self, easting: Any, northing: Any) -> tuple[Floats, Floats]:
        """Degrees from metres. Longitudes stay next to the origin's, so they may pass ±180."""
        sine0, cosine0, diameter = self._origin
        east, north = easting / diameter, northing / diameter
        toward = 1 - east * east - north * north
        x, y = cosine0 * toward - 2 * sine0 * north, 2 * east
        z, ring = sine0 * toward + 2 * cosine0 * north, np.sqrt(x * x + y * y)
        # Snyder's series 3-5 in powers of cos 2χ (3-35), good to a third of a millimetre.
        squared = z * z + ring * ring
        sine, cosine = 2 * z * ring / squared, (ring * ring - z * z) / squared
        a, b, c, d = _TO_GEODETIC
        series = a - c + cosine * (2 * b - 4 * d + cosine * (4 * c + cosine * (8 * d)))
        phi = np.arctan2(z, ring) + sine * series
        return self.longitude + np.degrees(np.arctan2(y, x)), np.degrees(phi)

    def scale(self, easting: Any, northing: Any) -> Any:
        """Frame metres per metre on the ground."""
        return 1 + (easting * easting + northing * northing) / (2 * EARTH_RADIUS) ** 2

    def project_geometry(self, geometry: Any) -> Any:
        """A longitude/latitude geometry, or an array of them, in this frame's metres."""
        return shapely.transform(geometry, lambda xy: np.column_stack(self.project(*xy.T)))

    def unproject_geometry(self, geometry: Any) -> Any:
        """A geometry in this frame's metres, or an array of them, in longitude and latitude."""
        return shapely.transform(geometry, lambda xy: np.column_stack(self.unproject(*xy.T)))
