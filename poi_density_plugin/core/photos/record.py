"""What is known of one photo, and the fields of the layer that holds it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime


@dataclass
class Photo:
    """One row of a photo layer; None is NULL. `directions.to_true_north` fills in `azimuth`."""

    #: Degrees on WGS 84.
    longitude: float
    latitude: float
    #: The image file on this computer.
    path: str | None = None
    #: Degrees clockwise from true north, from 0 up to 360.
    azimuth: float | None = None
    #: The direction as it was recorded, its reference (T, M or None) and the tag that held it.
    azimuth_raw: float | None = None
    north_ref_raw: str | None = None
    azimuth_source: str | None = None
    #: Degrees added to a magnetic `azimuth_raw`.
    declination: float | None = None
    #: The camera's clock, with its zone where that was recorded.
    taken: datetime | None = None
    user: str | None = None
    #: The name to credit. Unlike `user`, it is never a serial number.
    author: str | None = None
    #: Keywords joined by semicolons.
    tags: str | None = None
    #: Horizontal field of view of the upright picture in degrees, and what it was worked out from.
    fov: float | None = None
    fov_source: str | None = None
    #: Metres.
    position_error: float | None = None
    altitude: float | None = None
    #: Degrees above the horizon.
    pitch: float | None = None
    #: EXIF's code, 1 to 8, for how the stored picture must be turned to be upright.
    orientation: int | None = None
    #: The subfolder that holds the file, or the name of the imported folder at its top level.
    folder: str | None = None
    #: Make and model.
    camera: str | None = None
    #: Why `azimuth` is NULL, or what was assumed; several are joined by semicolons.
    note: str | None = None
    #: outdoor or indoor. `setting.judge_settings` fills it in.
    setting: str | None = None

    # The rest is evidence for `azimuth` and `setting`, and is not in the layer.
    #: Why `azimuth_raw` is not what the camera was aimed at, if the tags show that.
    aimless: str | None = None
    #: A drone's own heading in degrees.
    flight_yaw: float | None = None
    #: The lux that the exposure was set for, and whether a flash gave some of them.
    light: float | None = None
    flash: bool = False
    #: Whether `taken` is only when the file was last saved.
    taken_is_edit: bool = False

    def add_note(self, note: str) -> None:
        self.note = f"{self.note}; {note}" if self.note else note


#: The layer's fields in order, each an attribute of `Photo`, with its type.
FIELDS: dict[str, type] = {
    "path": str,
    "azimuth": float,
    "azimuth_raw": float,
    "north_ref_raw": str,
    "azimuth_source": str,
    "declination": float,
    "taken": datetime,
    "user": str,
    "author": str,
    "tags": str,
    "fov": float,
    "fov_source": str,
    "position_error": float,
    "altitude": float,
    "pitch": float,
    "orientation": int,
    "folder": str,
    "camera": str,
    "note": str,
    "setting": str,
}
