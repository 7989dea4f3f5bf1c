"""Where each bearing was taken: at the sheet's coordinates, or at a named station."""

from __future__ import annotations

import math
from collections.abc import Hashable

import numpy as np

from ..arrays import Booleans, Floats, Objects
from ..errors import InputError
from ..geodesy import GEOD
from ..job import Job
from ..messages import count_of, some_of
from ..reading.columns import factorize, folded, name_of, parse_number, tidy
from .sheet import Sheet, StationList

#: Metres from its station at which a row's own position is more than a second GPS reading.
ELSEWHERE = 100.0
#: Names shown in one message.
SHOWN = 10


def place_bearings(
    sheet: Sheet, stations: StationList | None, job: Job
) -> tuple[Floats, Objects, Booleans]:
    """Each bearing's place as in `Places.as_rows`, its station's name, and whether that is unknown.

    Coordinates that belong to one bearing outrank its station. Those that several share serve only
    the bearings that name none.
    """
    count = sheet.rows * sheet.slots
    own, names = np.full((count, 3), np.nan), np.full(count, None)
    if sheet.places:
        slots = [places.as_rows() for places in sheet.places] * (sheet.slots // len(sheet.places))
        own = np.stack(slots, axis=1).reshape(-1, 3)
    if not sheet.stations:
        return own, names, np.zeros(count, bool)
    codes, cells = factorize(sheet.per_bearing(sheet.stations))
    typed = [name_of(cell) for cell in cells]
    if stations is None:
        return own, np.array(typed, object)[codes], np.zeros(count, bool)

    known, places = _index(stations), stations.places.as_rows()
    found = np.array([known.get(name, known.get(_key(name), -1)) for name in typed], np.intp)
    spelled = [
        name_of(stations.names[row]) if row >= 0 else name if tidy(name) else None
        for name, row in zip(typed, found)
    ]
    is_named = np.array([name is not None for name in spelled], bool)[codes]
    names, found = np.array(spelled, object)[codes], found[codes]
    at_station = np.vstack([places, np.full(3, np.nan)])[found]
    has_own = ~np.isnan(own[:, :2]).all(axis=1) & (own[:, :2] != 0).any(axis=1)
    if len(sheet.places) < len(sheet.stations):
        has_own &= ~is_named
    _report_moves(own[has_own], at_station[has_own], names[has_own], job)
    uses_station = is_named & ~has_own
    return np.where(uses_station[:, None], at_station, own), names, uses_station & (found < 0)


def listing(names: Objects) -> str:
    """The first few distinct names, quoted."""
    return some_of(list(dict.fromkeys(filter(None, map(name_of, names)))), SHOWN)


def _key(name: str | None) -> Hashable:
    """What the spellings of one station share: "06" is 6, and "Ridge." is "ridge"."""
    number = parse_number(name) if name and "/" not in name else math.nan
    return (number if math.isfinite(number) else folded(name or "").rstrip("."),)


def _index(stations: StationList) -> dict[Hashable, int]:
    """Each station's row by its name, and by its `_key` unless another station shares that."""
    places = stations.places.as_rows()[:, :2]
    exact: dict[Hashable, int] = {}
    loose: dict[Hashable, int] = {}
    for row, name in enumerate(map(name_of, stations.names)):
        if name is None or not np.isfinite(places[row]).all():
            continue
        if (places[exact.setdefault(name, row)] != places[row]).any():
            raise InputError(
                f'The station "{name}" is listed twice, at different places. If it was moved, '
                "give each place a name of its own."
            )
        if loose.setdefault(_key(name), exact[name]) != exact[name]:
            loose[_key(name)] = -1
    if not exact:
        raise InputError("No station has both a name and a usable position.")
    return exact | loose


def _report_moves(own: Floats, at_station: Floats, names: Objects, job: Job) -> None:
    metres = GEOD.inv(own[:, 0], own[:, 1], at_station[:, 0], at_station[:, 1])[2]
    if (far := metres > ELSEWHERE).any():
        job.warn(
            f"For {count_of(np.count_nonzero(far), 'bearing')}, the sheet's coordinates were used "
            f"although they lie up to {metres[far].max():,.0f} m from the station that is named: "
            f"{listing(names[far])}."
        )
