"""When a photo was taken, and in which time zone."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from functools import lru_cache

from ..reading.dates import parse_datetime
from .record import Photo
from .values import TagValues, to_number

#: No clock in a camera with a satellite receiver is right if it shows an earlier year.
FIRST_YEAR = 1981
#: Hours by which a camera's clock and its last fix may disagree and still tell the zone.
CLOCK_TOLERANCE = 5 / 60
#: Hours east of Greenwich: the range of all zones, and those that are not whole.
ZONES = (-12, 14)
ODD_ZONES = (-9.5, -4.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75)
#: Hours by which a country's clocks can differ from the sun's, as in the west of China.
ZONE_REACH = 3.25
#: The longitudes between which countries keep UTC, from the Azores to England.
UTC_LANDS = (-32.0, 2.0)


def read_time(photo: Photo, tags: TagValues) -> None:
    """Fill in `taken`."""
    clock = _camera_time(tags)
    if clock and not clock.tzinfo and "GPSTimeStamp" in tags.merged:
        clock = clock.replace(tzinfo=_zone(clock, photo.longitude, tags))
    photo.taken = clock or _gps_time(tags)
    if photo.taken is None and (edited := _first_time(tags, "ModifyDate", "DateTime")):
        photo.taken, photo.taken_is_edit = edited, True
        photo.add_note("time is that of the last edit")


def parse_camera_time(text: str) -> datetime | None:
    """A camera's date and time. Some phones call the first hour of the day 24.

    >>> parse_camera_time("2021:03:05 24:10:30").isoformat()
    '2021-03-05T00:10:30'
    """
    moment = parse_datetime(f"{text[:11]}00{text[13:]}" if text[11:14] == "24:" else text)
    return moment if moment and moment.year >= FIRST_YEAR else None


def _camera_time(tags: TagValues) -> datetime | None:
    offset = tags.text("OffsetTimeOriginal")
    for text in tags.texts("DateTimeOriginal"):
        if moment := (offset and parse_camera_time(text + offset)) or parse_camera_time(text):
            return moment
    return _first_time(tags, "DateCreated", "DateTimeDigitized", "CreateDate")


def _first_time(tags: TagValues, *names: str) -> datetime | None:
    return next(filter(None, map(parse_camera_time, tags.texts(*names))), None)


def _gps_clock(tags: TagValues) -> tuple[datetime | None, float | None]:
    """The satellites' day, and the hours into it in UTC. EXIF keeps them apart, XMP together."""
    stamp = tags.merged.get("GPSTimeStamp")
    if isinstance(stamp, str) and (moment := parse_camera_time(stamp)):
        moment = moment.astimezone(timezone.utc) if moment.tzinfo else moment
        return datetime(moment.year, moment.month, moment.day), _hours(moment)
    day = _parse_day(str(tags.merged.get("GPSDateStamp")))
    parts = stamp.split(":") if isinstance(stamp, str) else stamp
    if not isinstance(parts, (tuple, list)) or len(parts) != 3:
        return day, None
    hours = to_number(parts[0]) + to_number(parts[1]) / 60 + to_number(parts[2]) / 3600
    return day, hours if 0 <= hours <= 24 else None


@lru_cache(maxsize=64)  # a folder holds few days
def _parse_day(text: str) -> datetime | None:
    return parse_camera_time(text)


def _gps_time(tags: TagValues) -> datetime | None:
    day, hours = _gps_clock(tags)
    if day is None:
        return None
    return day.replace(tzinfo=timezone.utc) + timedelta(seconds=round(3600 * (hours or 0), 3))


def _zone(clock: datetime, longitude: float, tags: TagValues) -> timezone | None:
    """The zone that the camera's clock was set to, if its lead over the satellites' is one."""
    day, hours = _gps_clock(tags)
    if hours is None or tags.merged.get("GPSStatus") == "V":  # the time of an old fix
        return None
    days = clock.toordinal() - day.toordinal() if day else 0
    lead, solar = 24 * days + _hours(clock) - hours, longitude / 15
    is_dated = day is not None and ZONES[0] <= round(lead) <= ZONES[1]
    if not is_dated:  # phones leave the day out, or give the local one
        lead = solar + _within_a_day(lead - solar)
    zone = round(4 * lead) / 4
    is_zone = zone in ODD_ZONES or (zone % 1 == 0 and ZONES[0] <= zone <= ZONES[1])
    if not is_zone or abs(lead - zone) > CLOCK_TOLERANCE or abs(days) > 1:
        return None
    if zone == 0:  # some phones copy their own clock, wherever they are
        return timezone.utc if UTC_LANDS[0] <= longitude <= UTC_LANDS[1] else None
    # A traveller's camera keeps the time of home. But a fraction of an hour may be an old fix, and
    # 00:00:00 a blank, unless the place bears them out.
    is_local = abs(_within_a_day(zone - solar)) <= ZONE_REACH
    is_home = is_dated and hours != 0 and zone % 1 == 0
    return timezone(timedelta(hours=zone)) if is_local or is_home else None


def _hours(moment: datetime) -> float:
    return moment.hour + moment.minute / 60 + moment.second / 3600


def _within_a_day(hours: float) -> float:
    return (hours + 12) % 24 - 12
