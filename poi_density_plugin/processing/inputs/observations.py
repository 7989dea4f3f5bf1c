"""From a point layer and the observation parameters to `Observations`, for every algorithm."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.geodesy import GEOD
from ...core.job import Job
from ...core.observations import Observations
from ...core.photos.indoor import without_indoor
from ...core.reading.table import Reading, ReadOptions, Table, read_table
from ..framework.call import Call
from ..framework.resources import tr
from ..outputs.sinks import copy_rows
from .layers import Layer, Rows
from .observation_parameters import AZIMUTH_NAMES
from .transform import Transform

#: The columns of `Table`. Each is chosen by the parameter of its name in capitals, plus _FIELD.
COLUMNS = [
    "azimuth",
    "group",
    "user",
    "weight",
    "time",
    "tags",
    "azimuth_error",
    "position_error",
    "fov",
    "distance",
    "north",
]
#: Degrees outside its CRS's area of use at which a layer is surely misplaced.
FAR_OUTSIDE = 10.0


@dataclass(frozen=True)
class Input:
    """What was read. `observations.row` indexes `rows`."""

    rows: Rows
    reading: Reading

    @property
    def observations(self) -> Observations:
        return self.reading.observations

    def write_rejected(self, call: Call, job: Job) -> None:
        reasons = {"reason": self.reading.reasons}
        copy_rows(call, "REJECTED", self.rows, self.reading.rejected_rows, reasons, job=job)


def read_observations(
    call: Call,
    job: Job,
    *,
    needs_azimuth: bool = True,
    likes_azimuth: bool = False,
    needs_time: bool = False,
    extra_fields: tuple[str, ...] = (),
) -> Input:
    """Read INPUT by whichever observation parameters the algorithm offers.

    The fields chosen by the parameters named in `extra_fields` come along in `Input.rows`.
    With `likes_azimuth`, an obvious azimuth field is read although rows can do without it.
    """
    layer = Layer(call)
    transform = layer.transform()
    names = {column: name for column in COLUMNS if (name := layer.field(f"{column.upper()}_FIELD"))}
    is_welcome = likes_azimuth and layer.field_named(*AZIMUTH_NAMES)
    if (needs_azimuth or is_welcome) and "azimuth" not in names:
        names["azimuth"] = _obvious_azimuth(layer, job)
    extra = [name for parameter in extra_fields if (name := layer.field(parameter))]
    extra += [setting] if (setting := layer.field("SETTING_FIELD")) else []
    rows, x, y = layer.read_points([*names.values(), *extra], job.part(0, 0.8))
    longitude, latitude = _degrees(transform, x, y)
    options = ReadOptions(
        north=call.text("NORTH") or "true",
        unit=call.text("AZIMUTH_UNIT") or "auto",
        declination=call.number("DECLINATION"),
        needs_azimuth=needs_azimuth,
        needs_time=needs_time,
    )
    is_imported = layer.field_named("north_ref_raw", "north_ref_") is not None
    if is_imported and names.get("azimuth") == "azimuth" and options.north != "true":
        message = tr(
            "In imported photos, 'azimuth' is already from true north, so NORTH={} would correct "
            "it twice. Leave NORTH as true, or use 'azimuth_raw'."
        )
        raise InputError(message.format(options.north))
    grid_north = None
    if options.north == "grid" or "north" in names:
        step = 1e-6 if layer.crs.isGeographic() else 0.1
        grid_north = GEOD.inv(longitude, latitude, *transform.to_degrees(x, y + step))[0]
    columns = {column: rows.columns[name] for column, name in names.items()}
    table = Table(longitude, latitude, grid_north=grid_north, field_names=names, **columns)
    reading = read_table(table, options, job.part(0.8, 1))
    return Input(rows, without_indoor(reading, rows.columns[setting], job) if setting else reading)


def _obvious_azimuth(layer: Layer, job: Job) -> str:
    name = layer.field_named(*AZIMUTH_NAMES)
    if name is None:
        message = tr("Choose the field that holds the azimuth (AZIMUTH_FIELD), out of: {}.")
        raise InputError(message.format(", ".join(layer.fields.names())))
    job.log(tr("Reading azimuths from the field {!r}.").format(name))
    return name


def _degrees(transform: Transform, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Longitude and latitude, unless the coordinates plainly belong to another CRS."""
    longitude, latitude = transform.to_degrees(x, y)
    crs = transform.crs
    is_origin = (x == 0) & (y == 0)
    placed = np.flatnonzero(np.isfinite(x) & np.isfinite(y) & ~is_origin)
    if len(placed) and not crs.isGeographic():
        sample = placed[:: len(placed) // 1000 + 1]
        xs, ys, name = x[sample], y[sample], crs.authid() or crs.description()
        is_like_degrees = abs(xs).max() <= 180 and abs(ys).max() <= 180
        if is_like_degrees and 0 < max(np.ptp(xs), np.ptp(ys)) < 1:
            message = tr(
                "The coordinates look like degrees, but the layer's CRS, {}, is projected. "
                "Assign the right CRS, probably EPSG:4326."
            )
            raise InputError(message.format(name))
        if not _is_near_area(transform, xs, ys) and _is_near_area(transform, ys, xs):
            message = tr("The points lie far outside the area of {}: x and y seem to be swapped.")
            raise InputError(message.format(name))
    return np.where(is_origin, 0, longitude), np.where(is_origin, 0, latitude)


def _is_near_area(transform: Transform, x: Floats, y: Floats) -> bool:
    area = transform.crs.bounds()
    longitude, latitude = transform.to_degrees(x, y)
    width = (area.xMaximum() - area.xMinimum()) % 360 or 360  # the area may cross 180°
    with np.errstate(invalid="ignore"):
        is_near = (longitude - area.xMinimum() + FAR_OUTSIDE) % 360 <= width + 2 * FAR_OUTSIDE
    is_near &= (latitude > area.yMinimum() - FAR_OUTSIDE) & (
        latitude < area.yMaximum() + FAR_OUTSIDE
    )
    return bool(is_near.mean() >= 0.5)
