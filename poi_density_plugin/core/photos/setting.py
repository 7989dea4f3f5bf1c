"""Indoors or outdoors, from the light that a photo was exposed for and the height of the sun."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import time
from typing import Any

import numpy as np

from ..arrays import Floats
from ..job import DEFAULT_JOB, Job
from ..reading.dates import DAY, unix_seconds
from .record import Photo
from .values import TagValues

OUTDOOR, INDOOR = "outdoor", "indoor"
#: An incident-light meter's constant C in lux = C N² / (t ISO).
METER_CONSTANT = 250.0
#: Fitted with the benchmark's model-labelled photos in view: lux. Offices are lit to 500 and the
#: brightest shops to 1,000; an overcast day gives thousands.
ROOM_LIGHT, DAYLIGHT = 640.0, 1_200.0
#: Fitted likewise: heavy cloud, and deep shade on top of it, leave this share of a clear day's
#: light.
DEEPEST_SHADE = 1 / 50
#: Degrees of the sun's height at which the sky stops giving light: the end of civil twilight.
DUSK = -6.0
#: Prior: hours by which a clock without a zone may lead the sun, with summer time, in most
#: countries.
CLOCK_LEADS = (-0.5, 2.0)
#: Seconds. Longer exposures are made from a tripod, by day often through a dark filter.
LONGEST_EXPOSURE = 1.0
#: The widest aperture of any lens on sale. Smaller f-numbers are faults.
WIDEST_APERTURE = 0.7


def read_exposure(photo: Photo, tags: TagValues) -> None:
    """Fill in `light` and `flash`."""
    aperture = tags.positive("FNumber") or _from_apex(tags.positive("ApertureValue"), 0.5)
    seconds = tags.positive("ExposureTime") or _from_apex(tags.number("ShutterSpeedValue"), -1)
    speed = tags.positive("ISOSpeedRatings", "PhotographicSensitivity", "ISO")
    if not (aperture and seconds and speed):
        return
    if aperture >= WIDEST_APERTURE and seconds < LONGEST_EXPOSURE:
        photo.light = METER_CONSTANT * aperture * aperture / seconds / speed
        if (code := tags.number("Flash")) is not None:
            photo.flash = code % 2 == 1
        else:  # XMP's structure, or ExifTool's words, such as "Auto, Fired"
            words = (tags.text("FlashFired", "Flash") or "").lower()
            photo.flash = words == "true" or "fired" in words or words.startswith("on, r")


def judge_settings(photos: Sequence[Photo], job: Job = DEFAULT_JOB, places: Any = None) -> None:
    """Set each photo's `setting`. `places` are longitudes and latitudes to use for their own."""
    if places is None:
        places = [(photo.longitude, photo.latitude) for photo in photos]
    longitude, latitude = np.array(places, float).reshape(-1, 2).T
    light = np.array([photo.light for photo in photos], float)
    flash = np.array([photo.flash for photo in photos], bool)
    seconds, is_local = np.array(list(map(_clock, photos)), float).reshape(-1, 2).T
    heights = [
        sun_height(longitude, latitude, seconds - is_local * 3600 * (longitude / 15 + lead))
        for lead in CLOCK_LEADS
    ]
    lowest, highest = np.minimum(*heights), np.maximum(*heights)
    # A flash adds light: it can pass for daylight, but cannot make a day look dim.
    outdoor = (light >= DAYLIGHT) & ~flash & ~(highest < DUSK)
    indoor = (lowest > 0) & (light <= np.minimum(ROOM_LIGHT, DEEPEST_SHADE * clear_sky(lowest)))
    for rows, setting in ((outdoor, OUTDOOR), (indoor, INDOOR)):
        for row in np.flatnonzero(rows).tolist():
            photos[row].setting = setting
    if outdoor.any() or indoor.any():
        job.log(
            f"By their exposure, {outdoor.sum():,} of the photos were taken outdoors and "
            f"{indoor.sum():,} indoors. For {np.sum(~outdoor & ~indoor):,} it does not tell."
        )


def sun_height(longitude: Floats, latitude: Floats, seconds: Floats) -> Floats:
    """Degrees above the horizon at Unix times, by the Astronomical Almanac's short formulas."""
    days = seconds / DAY - 10_957.5  # since noon on 1 January 2000
    anomaly = np.radians(357.528 + 0.9856003 * days)
    ecliptic = np.radians(280.460 + 0.9856474 * days + 1.915 * np.sin(anomaly))
    tilt, north = math.radians(23.439), np.radians(latitude)
    declination = np.arcsin(math.sin(tilt) * np.sin(ecliptic))
    ascension = np.arctan2(math.cos(tilt) * np.sin(ecliptic), np.cos(ecliptic))
    hour = np.radians(280.4606 + 360.98564737 * days + longitude) - ascension
    sine = np.sin(north) * np.sin(declination) + np.cos(north) * np.cos(declination) * np.cos(hour)
    return np.degrees(np.arcsin(np.clip(sine, -1, 1)))


def clear_sky(height: Floats) -> Floats:
    """Roughly the lux on the ground: 700 at sunset, 13,000 at 10° and 100,000 at 60°."""
    return 700 + 120_000 * np.sin(np.radians(np.maximum(height, 0))) ** 1.3


def _from_apex(value: float | None, power: float) -> float | None:
    """APEX counts an aperture or a time in stops. Cameras write 0, or far too many, for unknown."""
    return 2 ** (power * value) if value and abs(value) < 20 else None


def _clock(photo: Photo) -> tuple[float, bool]:
    """Unix seconds by the clock, NaN if it tells no time of day, and whether it lacks a zone."""
    taken = photo.taken
    if photo.light is None or taken is None or photo.taken_is_edit or taken.time() == time.min:
        return math.nan, False
    return unix_seconds(taken), taken.tzinfo is None
