"""A DataFrame, GeoDataFrame or mapping as `Observations`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timezone
from typing import Any

import numpy as np
import pandas as pd
import pyproj
import shapely

from ..arrays import Floats, Objects
from ..errors import InputError
from ..geodesy import GEOD
from ..job import Job
from ..photos.indoor import without_indoor
from ..reading.coordinates import read_coordinates
from ..reading.names import AZIMUTH_NAMES, COORDINATE_NAMES, CORRECTED_NAMES, DEGREE_NAMES
from ..reading.table import COLUMNS, Reading, ReadOptions, Table, read_table

WGS84 = "EPSG:4326"
#: The keyword that names each of `COLUMNS`, and all that `read_frame` takes.
KEYWORDS = {name: "north_field" if name == "north" else name for name in COLUMNS}
OPTIONS = {*KEYWORDS.values(), "x", "y", "crs", "north", "unit", "declination", "setting"}


class Crs:
    """Whole arrays between a CRS and WGS 84."""

    def __init__(self, crs: Any) -> None:
        try:
            self.crs = pyproj.CRS.from_user_input(crs)
        except pyproj.exceptions.CRSError as error:
            raise InputError(f"{crs!r} is not a known CRS.") from error
        self._transformer = pyproj.Transformer.from_crs(self.crs, WGS84, always_xy=True)

    def to_degrees(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self._apply(x, y, "FORWARD")

    def from_degrees(self, longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
        return self._apply(longitude, latitude, "INVERSE")

    def _apply(self, x: Floats, y: Floats, direction: str) -> tuple[Floats, Floats]:
        # With one more point, since pyproj takes an array of one for a scalar.
        moved = self._transformer.transform(np.append(x, 0), np.append(y, 0), direction=direction)
        first, second = np.where(np.isnan(x + y), np.nan, np.array(moved)[:, :-1])
        return first, second


@dataclass(frozen=True)
class FrameInput:
    """What was read. `reading.observations.row` counts the rows of `frame`."""

    #: Without its geometry column.
    frame: pd.DataFrame
    crs: Crs
    points: Objects
    reading: Reading
    #: The column that was read for each of `COLUMNS`.
    names: dict[str, Any]


def read_frame(
    data: Any,
    options: Mapping[str, Any],
    job: Job,
    *,
    needs_azimuth: bool,
    needs_time: bool = False,
) -> FrameInput:
    """Read `data` by the keywords in `options`, which `poi_density_plugin.locate` describes."""
    frame = _as_frame(data)
    frame, crs, x, y = _positions(
        frame, options.get("x"), options.get("y"), options.get("crs"), job
    )
    names = {c: options[key] for c, key in KEYWORDS.items() if options.get(key) is not None}
    if "azimuth" not in names and (obvious := first_column(frame, AZIMUTH_NAMES)):
        names["azimuth"] = obvious
    if needs_azimuth and "azimuth" not in names:
        raise InputError(f"Name the column of azimuths with azimuth=, out of: {_listed(frame)}.")
    read = ReadOptions(
        options.get("north", "true"),
        options.get("unit", "auto"),
        options.get("declination"),
        needs_azimuth,
        needs_time,
    )
    if first_column(frame, CORRECTED_NAMES) and names.get("azimuth") == "azimuth":
        read.require_true_north()
    longitude, latitude = crs.to_degrees(x, y)
    north = None
    if read.north == "grid" or "north" in names:
        step = 1e-6 if crs.crs.is_geographic else 0.1
        north = GEOD.inv(longitude, latitude, *crs.to_degrees(x, y + step))[0]
    is_origin = (x == 0) & (y == 0)  # which the reader knows for a missing position
    table = Table(
        np.where(is_origin, 0, longitude),
        np.where(is_origin, 0, latitude),
        grid_north=north,
        field_names={role: str(name) for role, name in names.items()},
        **{role: column(frame, name) for role, name in names.items()},
    )
    reading = read_table(table, read, job)
    if options.get("setting") is not None:
        reading = without_indoor(reading, column(frame, options["setting"]), job)
    points = np.full(len(x), None)
    is_placed = np.isfinite(longitude + latitude)
    points[is_placed] = shapely.points(longitude[is_placed], latitude[is_placed])
    return FrameInput(frame, crs, points, reading, names)


def read_polygons(polygons: Any) -> Objects | None:
    """A GeoDataFrame or GeoSeries in any CRS, or shapely's geometries in degrees, in degrees."""
    if hasattr(type(polygons), "to_crs"):
        if polygons.crs is None:
            raise InputError("The buildings have no CRS, so they could be anywhere. Give them one.")
        polygons = polygons.geometry.to_crs(WGS84)
    return None if polygons is None else np.fromiter(polygons, object)


def column(frame: pd.DataFrame, name: Any) -> Objects:
    """A column as the reader takes it: None for pandas' several kinds of missing value."""
    if name not in frame.columns:
        raise InputError(f"There is no column {name!r}. The columns are: {_listed(frame)}.")
    values = frame[name]
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "fiu":
        return values.to_numpy()
    if isinstance(values.dtype, pd.DatetimeTZDtype):  # older pandas subtracts within one zone only
        values = values.dt.tz_convert(timezone.utc)
    return np.where(values.isna(), np.array(None), values.astype(object).to_numpy())


def first_column(frame: pd.DataFrame, names: Iterable[str]) -> Any:
    """The first of these lower-case names that is a column, as the frame spells it."""
    spelled = {str(name).lower(): name for name in frame.columns}
    return next((spelled[name] for name in names if name in spelled), None)


def _listed(frame: pd.DataFrame) -> str:
    return ", ".join(map(str, frame.columns))


def _as_frame(data: Any) -> pd.DataFrame:
    if not isinstance(data, (pd.DataFrame, Mapping)):
        kind = type(data).__name__
        raise InputError(f"Give a DataFrame, a GeoDataFrame or a mapping of columns, not a {kind}.")
    try:
        frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(dict(data))
    except ValueError as error:
        raise InputError(f"The columns do not make a table: {error}.") from error
    if frame.columns.has_duplicates:
        raise InputError(f"Two columns have the same name, among: {_listed(frame)}.")
    return frame


def _positions(
    frame: Any, x: Any, y: Any, crs: Any, job: Job
) -> tuple[pd.DataFrame, Crs, Floats, Floats]:
    """The frame without its geometry, the CRS, and the coordinates in it."""
    if (x is None) != (y is None):
        raise InputError("Name both x= and y=, or neither.")
    if hasattr(type(frame), "to_crs"):  # a GeoDataFrame
        geometry = frame.geometry
        frame = pd.DataFrame(frame.drop(columns=geometry.name))
        if x is None:
            return frame, *_geometry_positions(geometry, crs)
    if x is None:
        usual = (*DEGREE_NAMES, *COORDINATE_NAMES)
        pairs = (
            [first_column(frame, [name]) for name in pair] for pair in usual[:: -1 if crs else 1]
        )
        x, y = next(filter(all, pairs), (None, None))
        if x is None:
            raise InputError(f"Name the coordinates with x= and y=, out of: {_listed(frame)}.")
    system = Crs(crs or WGS84)
    cells = column(frame, x), column(frame, y)
    first, second = read_coordinates(
        *cells, system.crs.is_geographic, f'columns "{x}" and "{y}"', job
    )
    if crs is None and np.count_nonzero(abs(first) > 360) > np.count_nonzero(abs(first) <= 360):
        raise InputError(
            f'"{x}" and "{y}" are not degrees. Give their CRS, as in crs="EPSG:32632".'
        )
    return frame, system, first, second


def _geometry_positions(geometry: Any, crs: Any) -> tuple[Crs, Floats, Floats]:
    if geometry.crs is None and crs is None:
        raise InputError("The GeoDataFrame has no CRS, so it could be anywhere. Give it one.")
    system = Crs(geometry.crs or crs)
    if crs is not None and not Crs(crs).crs.equals(system.crs, ignore_axis_order=True):
        raise InputError("crs= is not the GeoDataFrame's own CRS. Leave it out.")
    points = np.array(geometry, object)
    points[shapely.is_empty(points)] = None
    if (others := shapely.get_type_id(points) > 0).any():
        raise InputError(
            f"The geometries must be points, but one is a {points[others][0].geom_type}."
        )
    return system, shapely.get_x(points), shapely.get_y(points)
