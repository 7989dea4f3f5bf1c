"""From the direction that a photo records to one that can be trusted, from true north."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..job import DEFAULT_JOB, Job
from ..messages import count_of
from ..reading.columns import as_column, factorize
from ..reading.dates import unix_seconds
from ..reading.declination import declination
from ..reading.placeholders import constant_rows
from .aim import IDLE_GIMBAL
from .record import Photo


def to_true_north(
    photos: Sequence[Photo], fixed_declination: float | None = None, job: Job = DEFAULT_JOB
) -> None:
    """Set each photo's `azimuth` and `declination`, or its `note` to the reason for having none.

    Magnetic directions are corrected by `fixed_declination` (degrees east) or else by IGRF-14.
    """
    magnetic = []
    _replace_idle_gimbals(photos)
    for photo, placeholder in zip(photos, _placeholders(photos)):
        if photo.azimuth_raw is None:
            photo.add_note("no direction recorded")
        elif photo.aimless:
            photo.add_note(photo.aimless)
        elif not -360 <= photo.azimuth_raw <= 720 or (
            photo.azimuth_raw == -1 and photo.azimuth_source == "GPSImgDirection"
        ):
            photo.add_note("direction is a code for unknown")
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


def _replace_idle_gimbals(photos: Sequence[Photo]) -> None:
    """Some drones record their gimbal's pitch, but write 0 for its yaw however they turn."""
    flights: dict[tuple[str | None, str | None], list[Photo]] = {}
    for photo in photos:
        if photo.azimuth_source == "GimbalYawDegree" and photo.flight_yaw is not None:
            flights.setdefault((photo.user, photo.camera), []).append(photo)
    for flight in flights.values():
        turns = len({photo.flight_yaw for photo in flight}) > 1
        if turns and not any(photo.azimuth_raw for photo in flight):
            for photo in flight:
                photo.azimuth_raw, photo.azimuth_source = photo.flight_yaw, "FlightYawDegree"
                photo.add_note(IDLE_GIMBAL)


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
