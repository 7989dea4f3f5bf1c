"""Unfolding a sheet into a `Table` of single bearings, for the one reader."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Booleans, Floats, Integers, Objects
from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from ..reading import north
from ..reading.columns import holds_code, is_blank
from ..reading.rejections import Rejections
from ..reading.table import DEFAULT_OPTIONS, Reading, ReadOptions, Table, read_table
from .fixes import name_fixes, names_in, report_fixes, with_individuals_filled_in
from .sheet import Sheet, StationList
from .stations import listing, place_bearings
from .times import read_moments

UNKNOWN_STATION = "station not found"


@dataclass(frozen=True)
class Prepared:
    """Every bearing of a sheet. `reading` says which are usable, and gives their true azimuths."""

    reading: Reading
    #: The sheet's row, and the field that held the bearing.
    row: Integers
    field: Objects
    longitude: Floats
    latitude: Floats
    #: The bearing as it was typed, and its north: T, M or G.
    typed: Objects
    north: Objects
    #: Text, or None.
    fix: Objects
    individual: Objects
    user: Objects
    #: Unix seconds, or NaN.
    time: Floats


def prepare(
    sheet: Sheet,
    stations: StationList | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    date_order: str = "auto",
    window: float | None = None,
    no_data: Sequence[str] = (),
    job: Job = DEFAULT_JOB,
) -> Prepared:
    """`window` is in minutes, and `no_data` lists the sheet's codes for "no bearing"."""
    if not sheet.rows:
        raise InputError("The sheet is empty: it has 0 rows, or its filter or selection has.")
    sheet = with_individuals_filled_in(sheet)
    places, station, is_unknown = place_bearings(sheet, stations, job)
    chosen = np.flatnonzero(_is_filled_in(sheet, station))
    places, station, is_unknown = places[chosen], station[chosen], is_unknown[chosen]
    row, slot = np.divmod(chosen, sheet.slots)
    dates, moments = read_moments(sheet, date_order, job.part(0.1, 0.3))
    without_fix = Rejections(sheet.rows)
    fix = name_fixes(sheet, moments, window, without_fix, job.part(0.3, 0.4))[row]

    azimuth = sheet.per_bearing(sheet.azimuths)[chosen]
    heading = sheet.per_bearing(sheet.headings)[chosen] if sheet.headings else None
    rejections = Rejections(len(chosen))
    rejections.add(is_blank(azimuth), "azimuth missing")
    for noun, column in (("azimuth", azimuth), ("heading", heading)):
        if column is not None and no_data:
            rejections.add(holds_code(column, no_data), f"{noun} is the code for no bearing")
    if stations is not None:
        _reject_unknown(is_unknown & rejections.kept, station, stations, rejections, job)
    rejections.add(
        np.isinf(places[:, :2]).any(axis=1), "coordinates unreadable, or impossible in the CRS"
    )
    rejections.adopt(without_fix, row)

    def texts(name: str | None) -> Objects:
        return names_in(sheet.columns[name])[row] if name else np.full(len(row), None)

    user = texts(sheet.user) if sheet.user else station
    norths = sheet.columns[sheet.north][row] if sheet.north else None
    dated = sheet.date or sheet.time
    names = {
        "azimuth": '", "'.join(sheet.azimuths),
        "heading": '", "'.join(sheet.headings),
        "time": dated,
        "north": sheet.north,
    }
    longitude, latitude, grid_north = np.where(np.isinf(places), np.nan, places).T
    table = Table(
        longitude,
        latitude,
        azimuth,
        group=fix,
        user=user if sheet.user or sheet.stations else None,
        time=dates[row] if dated else None,
        north=norths,
        grid_north=None if np.isnan(grid_north).all() else grid_north,
        heading=heading,
        field_names={column: name for column, name in names.items() if name},
    )
    reading = read_table(table, replace(options, judges_zeros=True), job.part(0.4, 1), rejections)
    unfound = reading.reasons == UNKNOWN_STATION
    reading.reasons[unfound] = [
        f'station "{name}" not found' for name in station[reading.rejected_rows[unfound]]
    ]
    time = moments[row]
    report_fixes(reading.observations, time[reading.observations.row], job)
    return Prepared(
        reading,
        row,
        np.array(sheet.azimuths, object)[slot],
        longitude,
        latitude,
        names_in(azimuth),
        np.array([*"TMG", None], object)[north.read_norths(norths, options.north, len(row))],
        fix,
        texts(sheet.individual),
        user,
        time,
    )


def _is_filled_in(sheet: Sheet, station: Objects) -> Booleans:
    """The bearings that someone meant to take, leaving out blank rows and a row's spare slots."""
    filled = ~is_blank(sheet.per_bearing(sheet.azimuths))
    if len(sheet.stations) == sheet.slots:
        filled |= ~is_blank(station)
    filled = filled.reshape(-1, sheet.slots)
    idle = np.flatnonzero(~filled.any(axis=1))
    for column in (*sheet.columns.values(), *(places.longitude for places in sheet.places)):
        filled[idle, 0] |= ~is_blank(column[idle])  # a row without any bearing is rejected once
    return filled.ravel()


def _reject_unknown(
    unknown: Booleans, names: Objects, stations: StationList, rejections: Rejections, job: Job
) -> None:
    if not unknown.any():
        return
    message = (
        f"Stations that are not found: {listing(names[unknown])}. The station layer's names are "
        f"{listing(stations.names)}, and each needs a position."
    )
    rejections.add(unknown, UNKNOWN_STATION)
    if not rejections.kept.any():
        raise InputError(message)
    job.warn(message)
