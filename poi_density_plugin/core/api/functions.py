"""`locate`, `discover` and `find_events`, as `poi_density_plugin` offers them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ..discover import events, methods
from ..discover import run as discovery
from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from ..locate import run
from ..locate.registry import DEFAULT_METHOD, method_named
from ..locate.settings import EVERYTHING, Settings, Wanted
from ..observations import DEFAULT_USER_CAP
from ..reading.columns import name_of
from ..reading.names import INDIVIDUAL_NAMES
from ..results.discoveries import discovered_subjects, event_subjects, viewpoint_table
from ..results.known import with_known_individuals
from ..results.ranges import range_table
from ..results.subjects import Subjects
from .frames import OPTIONS, column, first_column, read_frame, read_polygons
from .result import Result

SETTINGS = {field.name for field in fields(Settings)} - {"known", "buildings"}


def locate(
    data: Any,
    *,
    azimuth: str | None = None,
    group: str | None = None,
    method: str = DEFAULT_METHOD,
    known: Mapping[Any, tuple[float, float]] | None = None,
    buildings: Any = None,
    individual: str | None = None,
    bandwidth: float | None = None,
    user_cap: float = DEFAULT_USER_CAP,
    wanted: Wanted = EVERYTHING,
    job: Job = DEFAULT_JOB,
    **options: Any,
) -> Result:
    """Find what each group of photos or bearings was pointing at.

    Parameters
    ----------
    data
        A GeoDataFrame of points in any CRS, a DataFrame, or a mapping of columns.
    azimuth
        The column of directions, clockwise from north: numbers, or text such as ``NE``. By
        default, one named azimuth, direction, bearing or heading.
    group
        The column whose equal values look at the same subject. By default all rows do.
    method
        ``adaptive``, or another of the toolbox's methods.
    known
        The true longitude and latitude of some groups or individuals, by name. They calibrate
        the observers.
    buildings
        A GeoDataFrame or GeoSeries of polygons, or shapely's in degrees. Where one matches the
        bearings, it is the footprint.
    individual, bandwidth
        For the table ``ranges``: the column that names the animal, by default individual or
        animal; and the kernel's standard deviation in metres, by default the reference one.
    user_cap
        The most photos that one person counts for in a group.
    wanted, job
        Which shapes to compute, and how to report progress and use workers.
    x, y, crs
        The columns of coordinates and their CRS, where `data` has no geometry. By default,
        columns such as lon and lat, in degrees on WGS 84.
    user, weight, time, tags, setting, north_field
        Columns, as in the toolbox's field parameters.
    azimuth_error, fov, position_error, distance
        Columns of degrees (the first two) and of metres.
    north, declination, unit
        ``true``, ``magnetic`` or ``grid``; degrees east to add to magnetic bearings; and
        ``degrees``, ``radians``, ``gon`` or ``mil``.
    kind, axial, pool_error, threshold, cluster_minimum
        The toolbox's settings of those names.
    sigma_azimuth, sigma_position, max_distance, cell_size, cluster_radius
        More of them: the first in degrees, and the others in metres.

    Returns
    -------
    Result
        With the tables estimates, footprints, uncertainty, sightlines, rejected and ranges.

    Examples
    --------
    >>> sheet = {"x": [500000, 501000, 500500], "y": [5000000, 5000000, 5001000],
    ...          "bearing": [45, "NW", 180]}
    >>> found = locate(sheet, crs="EPSG:32633", north="grid")
    >>> found
    <Result: 1 located, 0 weak, 0 failed; 3 rows used, 0 rejected>
    >>> found.to_dataframe()[["x", "y"]].round(-2).values.tolist()
    [[500500.0, 5000500.0]]
    """
    if known is not None and not isinstance(known, Mapping):
        raise InputError("known= maps each known group's name to its longitude and latitude.")
    places = {name_of(name): place for name, place in known.items()} if known else None
    settings = Settings(**_settings("locate", options, SETTINGS), known=places)
    needs_azimuth = method_named(method).needs_azimuth
    options |= {"azimuth": azimuth, "group": group}
    read = read_frame(data, options, job.part(0, 0.2), needs_azimuth=needs_azimuth)
    individual = individual or first_column(read.frame, INDIVIDUAL_NAMES)
    owners = None if individual is None else column(read.frame, individual)
    observations, part = read.reading.observations, job.part(0.2, 1)
    settings = with_known_individuals(settings, observations, owners)
    located = run.locate(
        observations,
        method,
        settings,
        buildings=read_polygons(buildings),
        wanted=wanted,
        user_cap=user_cap,
        job=part,
    )
    return Result(
        read,
        Subjects.of(located),
        located,
        job,
        is_grouped=True,
        ranges=lambda: range_table(located, owners, bandwidth, job),
    )


def discover(
    data: Any,
    *,
    azimuth: str | None = None,
    method: str = methods.METHODS[0],
    cutoff: float = methods.DEFAULT_CUTOFF,
    search_limit: int | None = None,
    buildings: Any = None,
    wanted: Wanted = EVERYTHING,
    job: Job = DEFAULT_JOB,
    **options: Any,
) -> Result:
    """Find everything that ungrouped photos or bearings were pointing at, from the first rank down.

    Parameters
    ----------
    data, azimuth, buildings, wanted, job, **options
        As in `locate`. With ``tags=``, subjects get names.
    method
        ``adaptive`` or ``sightline-density``.
    cutoff
        For sightline-density: the share of the highest maximum that a subject needs, 0 to 1.
    search_limit
        For adaptive: the most observations of one city that are searched.

    Returns
    -------
    Result
        With the tables estimates, footprints, uncertainty, sightlines, rejected and viewpoints.

    Examples
    --------
    >>> import numpy as np
    >>> turn = np.radians(np.arange(0, 360, 9.0))
    >>> reach = 100 + 7 * (np.arange(40) % 9)
    >>> photos = {"x": 500000 - reach * np.sin(turn), "y": 5000000 - reach * np.cos(turn),
    ...           "azimuth": np.degrees(turn) + 4 * np.sin(7 * turn)}
    >>> found = discover(photos, crs="EPSG:32633")
    >>> found.to_dataframe()[["rank", "x", "y"]].round({"x": -2, "y": -2}).values.tolist()
    [[1.0, 500000.0, 5000000.0]]
    """
    settings = Settings(**_settings("discover", options, SETTINGS))
    read = read_frame(data, options | {"azimuth": azimuth}, job.part(0, 0.2), needs_azimuth=True)
    found = discovery.discover(
        read.reading.observations,
        method,
        settings,
        buildings=read_polygons(buildings),
        cutoff=cutoff,
        search_limit=search_limit,
        wanted=wanted,
        job=job.part(0.2, 1),
    )
    subjects = discovered_subjects(found)
    return Result(read, subjects, found, job, viewpoints=lambda: viewpoint_table(subjects, job))


def find_events(
    data: Any,
    *,
    time: str = "time",
    azimuth: str | None = None,
    window: float | None = None,
    job: Job = DEFAULT_JOB,
    **options: Any,
) -> Result:
    """Find subjects that draw attention only for a while, the best attested first.

    Parameters
    ----------
    data, azimuth, job, **options
        As in `locate`, without its settings. With ``tags=``, events get names. Without
        azimuths, they are placed at their crowds.
    time
        The column of dates and times: datetimes, text or Unix seconds.
    window
        The step of time in days. By default a day, or an hour for under two weeks of data.

    Returns
    -------
    Result
        Its estimates and footprints have each event's start, end, strength and recurrence.

    Examples
    --------
    A year of aimless photos, and 60 people who all look at one spot on 1 June:

    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> x, y = np.hstack([rng.normal(0, 80, (2, 60)), rng.uniform(-900, 900, (2, 1000))])
    >>> azimuth = np.append(np.degrees(np.arctan2(-x, -y))[:60], rng.uniform(0, 360, 1000))
    >>> day = np.datetime64("2024-06-01") + np.append([0] * 60, rng.integers(-180, 180, 1000))
    >>> photos = {"x": 500000 + x, "y": 5000000 + y, "azimuth": azimuth, "time": day}
    >>> find_events(photos, crs="EPSG:32633").to_dataframe()["start"].dt.strftime("%d %b").tolist()
    ['01 Jun']
    """
    _settings("find_events", options, set())
    options |= {"azimuth": azimuth, "time": time}
    read = read_frame(data, options, job.part(0, 0.2), needs_azimuth=False, needs_time=True)
    observations = read.reading.observations
    found = events.find_events(observations, window, job=job.part(0.2, 1))
    return Result(read, event_subjects(found), found.located, job)


def _settings(function: str, options: dict[str, Any], allowed: set[str]) -> dict[str, Any]:
    """The keywords that are `allowed` settings. One that does not describe the input is refused."""
    if unknown := sorted(options.keys() - OPTIONS - allowed):
        raise TypeError(f"{function}() got an unexpected keyword argument {unknown[0]!r}")
    return {k: v for k, v in options.items() if k in allowed and (k, v) != ("kind", "auto")}
