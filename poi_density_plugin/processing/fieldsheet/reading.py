"""From the parameters of `preparebearings` to the core's `Sheet` and `StationList`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from qgis.core import QgsCoordinateReferenceSystem

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.fieldsheet.sheet import Places, Sheet, StationList
from ...core.job import Job
from ...core.messages import field_phrase
from ...core.reading.coordinates import read_coordinates
from ...core.reading.names import AZIMUTH_NAMES, COORDINATE_NAMES, DEGREE_NAMES
from ..compat import field_list_kind
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import Rows
from ..inputs.positions import checked_degrees, grid_north
from ..inputs.transform import Transform, wgs84
from .tables import TypedTable

#: Without FIX_FIELDS or WINDOW, the first of these that the sheet has names the fixes.
FIX_NAMES = ("fix", "fix_id", "group")

Pair = tuple[str, str]


@dataclass(frozen=True)
class SheetInput:
    """What was read. `crs` is the output's, and the one whose grid north counts."""

    rows: Rows
    sheet: Sheet
    stations: StationList | None
    crs: QgsCoordinateReferenceSystem


def read_sheet(call: Call, job: Job) -> SheetInput:
    """Read INPUT, and STATIONS if it is given."""
    table = TypedTable(call, "INPUT")
    listed = TypedTable(call, "STATIONS") if call.is_set("STATIONS") else None

    def fields(parameter: str) -> list[str]:
        return table.require(parameter, _names(call, parameter))

    azimuths = fields("AZIMUTH_FIELDS") or [_obvious_azimuth(table, job)]
    stations, headings, fixes = map(fields, ("STATION_FIELDS", "HEADING_FIELD", "FIX_FIELDS"))
    is_unsaid = len(azimuths) == 1 and not fixes and not call.is_set("WINDOW")
    if is_unsaid and (name := table.obvious(FIX_NAMES)):
        job.log(tr("Reading fixes from the field {!r}.").format(name))
        fixes = [name]
    if listed is not None and not stations:
        stations = table.require("STATION_FIELDS", _names(call, "STATION_KEY"))
        if not stations:
            problem = tr("Choose the fields that name each bearing's station (STATION_FIELDS).")
            raise table.lacking(problem, ())
    single = {
        role: next(iter(fields(f"{role.upper()}_FIELD")), None)
        for role in ("date", "time", "individual", "user", "north")
    }
    if dated := single["date"] or single["time"]:
        table.check_date_system(dated)
    pairs, station_pairs = _coordinate_fields(call, table, listed, job)
    crs = _output_crs(call, [(table, pairs), (listed, station_pairs)], job)

    names = [*azimuths, *stations, *headings, *fixes, *filter(None, single.values())]
    rows, places = _read(call, table, names, pairs, crs, job)
    sheet = Sheet(rows.columns, azimuths, places, stations, headings, fixes=fixes, **single)
    if listed is None:
        return SheetInput(rows, sheet, None, crs)
    key = _station_key(call, listed, stations)
    known, places = _read(call, listed, [key], station_pairs, crs, job.part(1, 1))
    return SheetInput(rows, sheet, StationList(known.columns[key], places[0]), crs)


def _names(call: Call, parameter: str) -> list[str]:
    kind = field_list_kind()
    return list(filter(None, call.value(kind, parameter))) if call.is_set(parameter) else []


def _obvious_azimuth(table: TypedTable, job: Job) -> str:
    name = table.obvious(AZIMUTH_NAMES)
    if name is None:
        problem = tr("Choose the fields that hold the bearings (AZIMUTH_FIELDS).")
        raise table.lacking(problem, AZIMUTH_NAMES)
    job.log(tr("Reading azimuths from the field {!r}.").format(name))
    return name


def _station_key(call: Call, listed: TypedTable, stations: Sequence[str]) -> str:
    """The chosen field, or the one that is named like the sheet's: tower for tower1."""
    likely = [stations[0], stations[0].rstrip("0123456789_ "), "station", "name"]
    chosen = listed.require("STATION_KEY", _names(call, "STATION_KEY"))
    if key := next(iter(chosen), None) or listed.obvious(likely):
        return key
    raise listed.lacking(tr("Choose the field of STATIONS with their names (STATION_KEY)."), likely)


def _coordinate_fields(
    call: Call, table: TypedTable, listed: TypedTable | None, job: Job
) -> tuple[list[Pair], list[Pair]]:
    """The X and Y fields of the sheet and of the stations. Without any, the geometry serves."""
    if listed is None:
        return _pairs(call, table, "") or _obvious_pair(table, "X_FIELD, Y_FIELD", job), []
    theirs = _pairs(call, listed, "STATION_")
    names = _names(call, "X_FIELD")
    if len(names) == 1 and listed.find(names[0]) and not (theirs or listed.has_geometry):
        theirs = _pairs(call, listed, "")
        if not table.find(names[0]):
            return [], theirs
    # Beside stations, a sheet's x and y may be the fix's own, so they are used only if chosen.
    theirs = theirs or _obvious_pair(listed, "STATION_X_FIELD, STATION_Y_FIELD", job)
    return _pairs(call, table, ""), theirs


def _pairs(call: Call, table: TypedTable, prefix: str) -> list[Pair]:
    x, y = (
        table.require(parameter, _names(call, parameter))
        for parameter in (f"{prefix}X_FIELD", f"{prefix}Y_FIELD")
    )
    if len(x) != len(y):
        raise InputError(
            tr("Choose as many fields for {0}X_FIELD as for {0}Y_FIELD.").format(prefix)
        )
    return list(zip(x, y))


def _obvious_pair(table: TypedTable, parameters: str, job: Job) -> list[Pair]:
    if table.has_geometry:
        return []
    usual = (*DEGREE_NAMES, *COORDINATE_NAMES)
    for names in usual:
        x, y = map(table.find, names)
        if x and y:
            message = tr("Reading the positions of {} from the fields {!r} and {!r}.")
            job.log(message.format(table.parameter, x, y))
            return [(x, y)]
    problem = tr("{} has no geometry, so choose its coordinate fields ({}).")
    if table.parameter == "INPUT":
        problem += " " + tr("If it names stations, choose their layer (STATIONS).")
    raise table.lacking(problem.format(table.parameter, parameters), [x for x, _ in usual])


def _output_crs(
    call: Call, tables: Sequence[tuple[TypedTable | None, Sequence[Pair]]], job: Job
) -> QgsCoordinateReferenceSystem:
    """The chosen CRS, or else that of the first table that shows one."""
    if call.is_set("CRS") and (crs := call.value("Crs", "CRS")).isValid():
        return crs
    if isinstance(call.parameters.get("CRS"), str) and call.is_set("CRS"):
        raise InputError(tr("CRS: {!r} is not a known CRS.").format(call.parameters["CRS"]))
    for table, pairs in tables:
        if pairs and _are_degrees(pairs):
            crs = wgs84()
        elif table is not None and table.has_geometry and table.crs.isValid():
            crs = table.crs
        else:
            continue
        if any(pairs for _, pairs in tables):
            job.log(tr("Reading typed coordinates as {}.").format(crs.userFriendlyIdentifier()))
        return crs
    raise InputError(tr("Choose the CRS of the coordinates (CRS): they could be anywhere."))


def _are_degrees(pairs: Sequence[Pair]) -> bool:
    x, y = (name.lower().strip().rstrip("0123456789_ ") for name in pairs[0])
    return (x, y) in DEGREE_NAMES


def _read(
    call: Call,
    table: TypedTable,
    names: Sequence[str],
    pairs: Sequence[Pair],
    crs: QgsCoordinateReferenceSystem,
    job: Job,
) -> tuple[Rows, list[Places]]:
    """The named fields, and the places of each pair of coordinate fields or of the geometry."""
    rows, points = table.read([*names, *(name for pair in pairs for name in pair)], job)
    grid = Transform(crs, call.context, call.job)
    if not pairs:
        own = table.transform() if points and table.crs.isValid() else grid
        return rows, [_places(call, own, grid, *points)] if points else []
    own = grid
    if _are_degrees(pairs) and not crs.isGeographic():
        own = Transform(wgs84(), call.context, call.job)
    places = []
    for pair in pairs:
        x, y = (rows.columns[name] for name in pair)
        x, y = read_coordinates(x, y, own.crs.isGeographic(), field_phrase(*pair), job.part(1, 1))
        places.append(_places(call, own, grid, x, y))
    return rows, places


def _places(call: Call, own: Transform, grid: Transform, x: Floats, y: Floats) -> Places:
    longitude, latitude = checked_degrees(own, x, y)
    if call.text("NORTH") != "grid" and not call.is_set("NORTH_FIELD"):
        return Places(longitude, latitude)
    return Places(longitude, latitude, grid_north(grid, *grid.from_degrees(longitude, latitude)))
