"""The datum that a photo's position is on (EXIF's GPSMapDatum)."""

from __future__ import annotations

import math
import re
from functools import lru_cache

from ..geodesy import GEOD
from .headers.source import UnusablePhoto

#: Names, without spaces and signs, of datums within a few metres of WGS 84, and of none at all.
_LIKE_WGS84 = re.compile(
    r"wgs|w84|worldgeodetic|4326|4979|itrf|etr[sf]|euref|grs(19)?80|nad(19)?83|gda|jgd|cgcs|nzgd2000"
    r"|sirgas|rgf93|sweref|pz90|twd97|^(unknown|undefined|none|null|default|gps|rtk|.{0,2})$"
)
#: Semi-major axis in metres and flattening.
BESSEL = (6_377_397.155, 1 / 299.1528128)
#: Metres along the geocentric axes: EPSG's "Tokyo to WGS 84 (108)", good to 9 m.
TOKYO_SHIFT = (-146.414, 507.337, 680.507)


def to_wgs84(longitude: float, latitude: float, datum: str) -> tuple[float, float]:
    """Degrees on WGS 84. EXIF names one other datum, Tokyo; any else raises `UnusablePhoto`."""
    if _is_like_wgs84(datum):
        return longitude, latitude
    if "tokyo" not in datum.lower():
        name = "".join(filter(str.isprintable, datum[:40]))
        raise UnusablePhoto(f"position is on the datum {name}, not WGS 84")
    point = _geocentric(math.radians(longitude), math.radians(latitude), *BESSEL)
    x, y, z = (axis + shift for axis, shift in zip(point, TOKYO_SHIFT))
    # Exact on the ellipsoid, and within a metre for a point this near it.
    latitude = math.atan2(z, (1 - GEOD.f) ** 2 * math.hypot(x, y))
    return math.degrees(math.atan2(y, x)), math.degrees(latitude)


@lru_cache(maxsize=64)
def _is_like_wgs84(datum: str) -> bool:
    return _LIKE_WGS84.search(re.sub("[^a-z0-9]", "", datum.lower())) is not None


def _geocentric(east: float, north: float, axis: float, flattening: float) -> tuple[float, ...]:
    squeeze = (1 - flattening) ** 2
    radius = axis / math.sqrt(1 - (1 - squeeze) * math.sin(north) ** 2)
    ring = radius * math.cos(north)
    return ring * math.cos(east), ring * math.sin(east), radius * squeeze * math.sin(north)
