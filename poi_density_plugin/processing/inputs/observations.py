"""From a point layer and the observation parameters to `Observations`, for every algorithm."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.errors import InputError
from ...core.job import Job
from ...core.observations import Observations
from ...core.photos.indoor import without_indoor
from ...core.reading.names import AZIMUTH_NAMES, CORRECTED_NAMES, INDIVIDUAL_NAMES
from ...core.reading.table import COLUMNS, Reading, ReadOptions, Table, read_table
from ..framework.call import Call
from ..framework.resources import tr
from ..outputs.sinks import copy_rows
from .layers import Layer, Rows
from .positions import checked_degrees, grid_north

#: By these fields a layer is known to come from `preparebearings`, also as a Shapefile.
PREPARED = (("group",), ("individual",), ("time",), ("azimuth_raw", "azimuth_ra"))


@dataclass(frozen=True)
class Input:
    """What was read. `observations.row` indexes `rows`."""

    rows: Rows
    reading: Reading
    #: The field that was read for each of `COLUMNS`.
    names: dict[str, str]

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
) -> Input:
    """Read INPUT by whichever observation parameters the algorithm offers.

    Each of `COLUMNS` is chosen by the parameter of its name in capitals, plus _FIELD.
    With `likes_azimuth`, an obvious azimuth field is read although rows can do without it.
    """
    layer = Layer(call)
    transform = layer.transform()
    names = {column: name for column in COLUMNS if (name := layer.field(f"{column.upper()}_FIELD"))}
    is_welcome = likes_azimuth and layer.field_named(*AZIMUTH_NAMES)
    if (needs_azimuth or is_welcome) and "azimuth" not in names:
        names["azimuth"] = _obvious_azimuth(layer, job)
    if is_prepared(layer) and call.algorithm.parameterDefinition("TIME_FIELD"):
        names.setdefault("time", layer.field_named("time") or "time")
    extra = [setting] if (setting := layer.field("SETTING_FIELD")) else []
    if call.algorithm.parameterDefinition("INDIVIDUAL_FIELD"):
        extra += filter(
            None, [layer.field("INDIVIDUAL_FIELD"), layer.field_named(*INDIVIDUAL_NAMES)]
        )
    rows, x, y = layer.read_points([*names.values(), *extra], job.part(0, 0.8))
    longitude, latitude = checked_degrees(transform, x, y)
    options = ReadOptions(
        north=call.text("NORTH") or "true",
        unit=call.text("AZIMUTH_UNIT") or "auto",
        declination=call.number("DECLINATION"),
        needs_azimuth=needs_azimuth,
        needs_time=needs_time,
    )
    if layer.field_named(*CORRECTED_NAMES) and names.get("azimuth") == "azimuth":
        options.require_true_north()
    north = grid_north(transform, x, y) if options.north == "grid" or "north" in names else None
    columns = {column: rows.columns[name] for column, name in names.items()}
    table = Table(longitude, latitude, grid_north=north, field_names=names, **columns)
    reading = read_table(table, options, job.part(0.8, 1))
    reading = without_indoor(reading, rows.columns[setting], job) if setting else reading
    return Input(rows, reading, names)


def is_prepared(layer: Layer) -> bool:
    return all(layer.field_named(*names) for names in PREPARED)


def _obvious_azimuth(layer: Layer, job: Job) -> str:
    name = layer.field_named(*AZIMUTH_NAMES)
    if name is None:
        message = tr("Choose the field that holds the azimuth (AZIMUTH_FIELD), out of: {}.")
        raise InputError(message.format(", ".join(layer.fields.names())))
    job.log(tr("Reading azimuths from the field {!r}.").format(name))
    return name
