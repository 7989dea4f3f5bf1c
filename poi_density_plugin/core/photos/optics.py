"""How wide a photo sees."""

from __future__ import annotations

import math

from ..observations import DEFAULT_FOV
from .headers.source import Header
from .values import TagValues

#: The 35 mm frame in millimetres. An equivalent focal length gives the same diagonal angle.
FILM_WIDTH, FILM_HEIGHT = 36.0, 24.0
#: Millimetres in each FocalPlaneResolutionUnit; inches are EXIF's default.
_UNITS: dict[float | None, float] = {None: 25.4, 2: 25.4, 3: 10.0, 4: 1.0, 5: 0.001}
#: Long sides of real sensors in millimetres. Resizing a photo can leave tags that imply others.
SENSOR_RANGE = (1.0, 70.0)
#: EXIF orientations that exchange width and height.
_SIDEWAYS = (5, 6, 7, 8)


def field_of_view(header: Header, tags: TagValues) -> tuple[float, str]:
    """Degrees across the upright picture, 2 atan(d / 2f), and what gave the width d."""
    if (sweep := panorama_sweep(tags)) is not None:
        return sweep, "panorama"
    if (stated := tags.positive("CameraHorizontalFOV")) and stated < 180:
        return stated, "recorded"
    width, height = tags.positive("PixelXDimension"), tags.positive("PixelYDimension")
    stored = header.size if header.size and min(header.size) > 0 else None
    # The camera's own dimensions give the frame's shape. Editors that turn the pixels may leave
    # them as they were, so the stored picture says which side is across.
    frame = (width, height) if width and height else stored or (FILM_WIDTH, FILM_HEIGHT)
    across, down = stored if stored and stored[0] != stored[1] else frame
    sideways = header.sideways
    if sideways is None:
        sideways = tags.number("Orientation") in _SIDEWAYS
    shape = min(frame) / max(frame)
    share = shape if (across < down) != sideways else 1.0

    if focal := tags.positive("FocalLengthIn35mmFilm"):
        # Wider shapes than 3:2 are cut from the sensor's height; they gain no width.
        side = min(math.hypot(FILM_WIDTH, FILM_HEIGHT) / math.hypot(1, shape), FILM_WIDTH)
        return _angle(side * share, focal), "35 mm focal length"
    focal, resolution = tags.positive("FocalLength"), tags.positive("FocalPlaneXResolution")
    if focal and resolution and (stored or width):
        side = max(frame) / resolution * _UNITS.get(tags.number("FocalPlaneResolutionUnit"), 0)
        if SENSOR_RANGE[0] <= side <= SENSOR_RANGE[1]:
            return _angle(side * share, focal), "sensor size"
    return DEFAULT_FOV, "default"


def panorama_sweep(tags: TagValues) -> float | None:
    """The degrees that a panorama spans, by Google's Photo Sphere tags. None for other photos."""
    if tags.merged.get("ProjectionType") not in ("equirectangular", "cylindrical"):
        return None
    shown, full = tags.positive("CroppedAreaImageWidthPixels"), tags.positive("FullPanoWidthPixels")
    return 360 * min(shown / full, 1.0) if shown and full else 360.0


def _angle(width: float, focal_length: float) -> float:
    return math.degrees(2 * math.atan(width / (2 * focal_length)))
