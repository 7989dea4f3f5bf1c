"""From the direction that a photo records to one that can be trusted, from true north."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..job import DEFAULT_JOB, Job
from ..reading.columns import as_column, factorize
from ..reading.dates import unix_seconds
from ..reading.declination import declination
from ..reading.placeholders import constant_rows
from ..reading.rejections import count_of
from .record import Photo

#: Within this many degrees of straight down or up, the frame holds what lies on every side.
VERTICAL_MARGIN = 10.0


def to_true_north(
    photos: Sequence[Photo], fixed_declination: float | None = None, job: Job = DEFAULT_JOB
) -> None:
    """Set each photo's `azimuth` and `declination`, or its `note` to the reason for having none.

    Magnetic directions are corrected by `fixed_declination` (degrees east) or else by IGRF-14.
    """
    magnetic = []
    for photo, placeholder in zip(photos, _placeholders(photos)):
        if photo.azimuth_raw is None:
            photo.add_note("no direction recorded")
        elif not -360 <= photo.azimuth_raw <= 720 or (
            photo.azimuth_raw == -1 and photo.azimuth_source == "GPSImgDirection"
        ):
            photo.add_note("direction is a code for unknown")
        elif photo.pitch is not None and abs(photo.pitch) >= 90 - VERTICAL_MARGIN:
            photo.add_note(f"camera points straight {'down' if photo.pitch < 0 else 'up'}")
        elif placeholder:
            photo.add_note("direction is a placeholder: this device always writes 0")
        elif photo.north_ref_raw != "M":
            photo.azimuth = photo.azimuth_raw % 360
            if photo.north_ref_raw is None and photo.azimuth_source == "GPSImgDirection":
                photo.add_note("north reference not recorded: taken as true")
        elif photo.taken is None and fixed_declination is None:
            photo.add_note("magnetic direction without a date: give a declination")
        else:
            magnetic.append(photo)
    if magnetic:
        _correct(magnetic, fixed_declination, job)
    notes = Counter(note for photo in photos if photo.note for note in photo.note.split("; "))
    for note, count in notes.most_common():
        job.warn(f"{count_of(count, 'photo')}: {note}.")


def _placeholders(photos: Sequence[Photo]) -> list[bool]:
    raw, longitude, latitude = (
        np.array([getattr(photo, name) for photo in photos], float)
        for name in ("azimuth_raw", "longitude", "latitude")
    )
    device = factorize(as_column([(photo.user, photo.camera) for photo in photos]))[0]
    return (constant_rows(raw, device, longitude, latitude) & (raw == 0)).tolist()


def _correct(photos: list[Photo], fixed: float | None, job: Job) -> None:
    if fixed is None:
        columns = [(photo.longitude, photo.latitude, unix_seconds(photo.taken)) for photo in photos]
        longitude, latitude, time = np.array(columns).T
        angles = declination(longitude, latitude, time, job).tolist()
    else:
        angles = [fixed] * len(photos)
    azimuths = (np.array([photo.azimuth_raw for photo in photos]) + angles) % 360
    for photo, angle, azimuth in zip(photos, angles, azimuths.tolist()):
        photo.declination, photo.azimuth = angle, azimuth
    source = "IGRF-14" if fixed is None else f"a fixed declination of {fixed:+g}°"
    job.log(f"Corrected {count_of(len(photos), 'magnetic direction')} to true north with {source}.")
