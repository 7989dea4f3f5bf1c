"""The one place where raw columns become `Observations`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from ..arrays import Booleans, Floats, Integers, Objects
from ..errors import InputError
from ..geodesy import wrap_degrees
from ..job import DEFAULT_JOB, Job
from ..messages import count_of, field_phrase
from ..observations import Observations
from . import north
from .azimuths import TURN, read_azimuths
from .columns import (
    as_column,
    is_numeric,
    read_names,
    read_numbers,
    read_people,
    remark,
    warn_of_lookalikes,
)
from .measures import MEASURES, read_amounts, read_measure
from .names import CORRECTED_NAMES
from .placeholders import reject_placeholders
from .positions import check_positions
from .rejections import Rejections
from .times import read_times, report_period
from .zeros import reject_contradicted_zeros


@dataclass(frozen=True)
class Table:
    """Raw columns of equal length: arrays or lists of numbers, text, dates, lists and None."""

    #: Degrees on WGS 84: NaN without a geometry, infinite where impossible in the layer's CRS.
    longitude: Any
    latitude: Any
    azimuth: Any = None
    group: Any = None
    user: Any = None
    weight: Any = None
    time: Any = None
    tags: Any = None
    azimuth_error: Any = None
    position_error: Any = None
    fov: Any = None
    distance: Any = None
    #: Each row's own reference, such as T or M. Where it is blank, `ReadOptions.north` holds.
    north: Any = None
    #: The true azimuth of grid north at each row, in degrees. Only grid bearings need it.
    grid_north: Any = None
    #: The direction of the vehicle or boat, where `azimuth` is counted clockwise from it.
    heading: Any = None
    #: The layer's name for each of these columns.
    field_names: Mapping[str, str] = field(default_factory=dict)

    def describe(self, column: str) -> str:
        """How a message refers to a column."""
        return field_phrase(self.field_names.get(column, column))


#: The columns of `Table` that a user chooses.
COLUMNS = [
    column.name
    for column in fields(Table)[2:]
    if column.name not in ("grid_north", "heading", "field_names")
]


@dataclass(frozen=True)
class ReadOptions:
    """What the columns mean, and which of them a row cannot do without."""

    #: true, magnetic or grid.
    north: str = "true"
    #: auto (degrees, unless the values plainly are not), degrees, radians, gon or mil.
    unit: str = "auto"
    #: Degrees east, added to magnetic bearings in place of the model's value.
    declination: float | None = None
    needs_azimuth: bool = True
    needs_time: bool = False
    #: Whether each group is one fix of a point, so that its bearings can contradict a typed 0.
    judges_zeros: bool = False

    def __post_init__(self) -> None:
        if self.north not in north.NORTHS:
            raise InputError(f'North must be one of {", ".join(north.NORTHS)}, not "{self.north}".')
        if self.unit not in TURN:
            raise InputError(f'The unit must be one of {", ".join(TURN)}, not "{self.unit}".')
        if self.declination is not None and not abs(self.declination) <= 180:
            raise InputError("The declination must be between -180° (west) and 180° (east).")

    def require_true_north(self) -> None:
        """For azimuths that the plugin has already corrected."""
        if self.north != "true":
            raise InputError(
                "In imported photos and prepared bearings, 'azimuth' is already from true north, "
                f"so NORTH={self.north} would correct it twice. Leave NORTH as true, or use "
                "'azimuth_raw'."
            )


@dataclass(frozen=True)
class Reading:
    """The usable rows, and the others with a reason each."""

    observations: Observations
    rejected_rows: Integers
    reasons: Objects


DEFAULT_OPTIONS = ReadOptions()


def read_table(
    table: Table,
    options: ReadOptions = DEFAULT_OPTIONS,
    job: Job = DEFAULT_JOB,
    rejections: Rejections | None = None,
) -> Reading:
    """Clean observations from raw columns. Raises `InputError` if none is left, or in doubt.

    `rejections` holds what the caller has already found against the rows.
    """
    table = _checked(table, options)
    count = len(table.longitude)
    rows, rejections = np.arange(count), rejections or Rejections(count)
    check_positions(table.longitude, table.latitude, rejections)
    group, group_names = _read_groups(table, job)
    job.report(0.1)
    user = rows if table.user is None else read_people(table.user)
    time = _read_time(table, options, rejections, job.part(0.2, 0.5))
    azimuth = np.full(count, np.nan)
    if table.azimuth is not None:
        # Where no direction is needed, a row with a bad one only loses the direction.
        undirected = rejections if options.needs_azimuth else Rejections(count)
        undirected.add(~rejections.kept, "row left out")
        azimuth, zero = _read_directions(table, options, user, undirected, job.part(0.5, 0.6))
        _turn_to_true_north(azimuth, table, options, time, undirected, job.part(0.6, 0.8))
        if options.judges_zeros:
            reject_contradicted_zeros(
                zero, table.longitude, table.latitude, azimuth, group, undirected, job
            )
        if undirected is not rejections and not undirected.kept.all():
            job.log(f"Rows without a direction: {undirected.summary()}.")
    weight = _read_weights(table, rejections, job.part(0.8, 0.85))
    _report(table, rejections, job)

    longitude = table.longitude
    if (np.abs(longitude) > 180).any():
        longitude = longitude.copy()
        beyond = rejections.kept & (np.abs(longitude) > 180)
        longitude[beyond] = wrap_degrees(longitude[beyond])
    measures: dict[str, Any] = {
        name: read_measure(name, column, table.describe(name), rejections.kept, job.part(0.9, 0.9))
        for name in MEASURES
        if (column := getattr(table, name)) is not None
    }
    if table.tags is not None:
        from ..tags.parsing import parse_tags  # it loads scipy.sparse, which most runs do not need

        measures["tags"] = parse_tags(table.tags)
    measures["user_label"] = table.user
    observations = Observations(
        longitude, table.latitude, azimuth, group, user, weight, rows, group_names, time, **measures
    )
    if not rejections.kept.all():
        observations = observations.take(np.flatnonzero(rejections.kept))
    return Reading(observations, *rejections.listed())


def _checked(table: Table, options: ReadOptions) -> Table:
    """The table with arrays for columns, once it is known to be complete."""
    columns: dict[str, Any] = {
        column.name: as_column(values)
        for column in fields(table)
        if column.name != "field_names" and (values := getattr(table, column.name)) is not None
    }
    count = len(table.longitude)
    for name, values in columns.items():
        if len(values) != count:
            raise InputError(f"{name} has {count_of(len(values))}, but longitude has {count:,}.")
    if not count:
        raise InputError("The input is empty: it has 0 rows, or its filter or selection has.")
    if options.needs_azimuth and table.azimuth is None:
        raise InputError("Choose the field that holds the azimuth.")
    if options.needs_time and table.time is None:
        raise InputError("Choose the field that holds the time.")
    names = {column: name.lower() for column, name in table.field_names.items()}
    if names.get("azimuth") == "azimuth" and names.get("north") in CORRECTED_NAMES:
        raise InputError(
            '"azimuth" is already corrected to true north, so "north_ref_raw" would correct it '
            'twice. Leave the north field empty, or use it with "azimuth_raw".'
        )
    for name in columns.keys() & {"longitude", "latitude", "grid_north"}:
        columns[name] = read_numbers(columns[name])
    return replace(table, **columns)


def _read_groups(table: Table, job: Job) -> tuple[Integers, tuple[str | None, ...]]:
    if table.group is None:
        return np.zeros(len(table.longitude), np.intp), (None,)
    group, names = read_names(table.group)
    if not is_numeric(table.group):
        warn_of_lookalikes(names, table.describe("group"), job)
    # A spreadsheet's blank rows are not a group that failed.
    if names[-1] is None and np.isnan(table.longitude[group == len(names) - 1]).all():
        names = names[:-1]
    return group, names


def _read_time(
    table: Table, options: ReadOptions, rejections: Rejections, job: Job
) -> Floats | None:
    if table.time is None:
        return None
    name = table.describe("time")
    time = read_times(table.time, name, job)
    unreadable = np.isinf(time)
    if (unreadable & rejections.kept).any():
        job.warn(remark(table.time, unreadable, name, "could not be read as a date") + ".")
    if options.needs_time:
        rejections.add(np.isnan(time), "time missing")
        rejections.add(unreadable, "time unreadable")
    time[unreadable] = np.nan
    report_period(time[rejections.kept], name, job)
    return time


def _read_directions(
    table: Table, options: ReadOptions, user: Integers, rejections: Rejections, job: Job
) -> tuple[Floats, Booleans]:
    """Degrees from the table's own north, without the placeholders; and which cells hold 0."""
    name = table.describe("azimuth")
    azimuth, bare = read_azimuths(table.azimuth, options.unit, name, rejections, job)
    zero = bare & (azimuth == 0)
    if table.heading is not None:
        name = table.describe("heading")
        azimuth += read_azimuths(table.heading, options.unit, name, rejections, job, "heading")[0]
    device = np.zeros_like(user) if table.user is None else user
    reject_placeholders(azimuth, bare, device, table.longitude, table.latitude, rejections, job)
    return azimuth, zero


def _turn_to_true_north(
    azimuth: Floats,
    table: Table,
    options: ReadOptions,
    time: Floats | None,
    rejections: Rejections,
    job: Job,
) -> None:
    """Bring `azimuth`, in place, to true north and to 0 up to 360; NaN where it is rejected."""
    reference = north.read_norths(table.north, options.north, len(azimuth))
    rejections.add(reference == north.UNREADABLE, "north reference is not true, magnetic or grid")
    magnetic, grid = (
        rejections.kept & (reference == kind) for kind in (north.MAGNETIC, north.GRID)
    )
    if magnetic.any() and options.declination is None:
        azimuth[magnetic] += north.magnetic_correction(
            magnetic, table.longitude, table.latitude, time, rejections, job
        )
    elif magnetic.any():
        azimuth[magnetic] += options.declination
        bearings = count_of(np.count_nonzero(magnetic), "magnetic bearing")
        job.log(f"Corrected {bearings} with a fixed declination of {options.declination:+g}°.")
    elif options.declination is not None:
        job.warn("The declination was not used, because no bearing is marked as magnetic.")
    if grid.any():
        if table.grid_north is None:
            raise InputError("Grid bearings need a layer in the projected CRS of their grid.")
        rejections.add(grid & ~np.isfinite(table.grid_north), "grid north is undefined here")
        azimuth[grid] += table.grid_north[grid]
        north.report_grid(table.grid_north[grid & rejections.kept], job)
    azimuth[~rejections.kept] = math.nan
    outside = (azimuth < 0) | (azimuth >= 360)
    azimuth[outside] = azimuth[outside] % 360 % 360  # a hair below 0 first rounds up to 360


def _read_weights(table: Table, rejections: Rejections, job: Job) -> Floats:
    if table.weight is None:
        return np.ones(len(table.longitude))
    weight = read_amounts(table.weight, table.describe("weight"), job)
    rejections.add(np.isnan(weight), "weight missing")
    rejections.add(weight < 0, "weight negative")
    rejections.add(np.isinf(weight), "weight unreadable")
    if not (rejections.kept & (weight > 0)).any():
        rejections.add(weight == 0, "every weight is zero")
    return weight


def _report(table: Table, rejections: Rejections, job: Job) -> None:
    count, kept = len(rejections.kept), np.count_nonzero(rejections.kept)
    if not kept:
        hint = ""
        if np.isnan(table.longitude).all():
            hint = (
                " If this is a text file or a spreadsheet, check its X and Y fields, its "
                "delimiter and its decimal separator."
            )
        elif table.azimuth is not None and np.isnan(read_numbers(table.azimuth)).all():
            hint = f" Every value in {table.describe('azimuth')} is empty."
        raise InputError(
            f"No usable rows: all {count:,} were rejected ({rejections.summary()}).{hint}"
        )
    if kept < count:
        job.warn(f"Rejected {count - kept:,} of {count_of(count)} ({rejections.summary()}).")
    job.log(f"Using {count_of(kept, 'observation')}.")
