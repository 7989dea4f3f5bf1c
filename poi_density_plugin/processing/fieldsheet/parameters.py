"""The parameters of `preparebearings`, by the question that they answer."""

from __future__ import annotations

from qgis.core import QgsProcessingParameterCrs

from ..framework import parameters as p
from ..framework.resources import tr


def _several(name: str, label: str, help: str) -> p.Parameter:
    parameter = p.field(name, label, help)
    parameter.setAllowMultiple(True)
    return parameter


def bearings() -> list[p.Parameter]:
    return [
        p.source(
            "INPUT",
            tr("Field sheet"),
            tr("A table or a point layer, with a row for each bearing or for each fix."),
            p.TABLE,
        ),
        _several(
            "AZIMUTH_FIELDS",
            tr("Bearing fields"),
            tr(
                "One field, or several if a row holds a whole fix. If empty, a field named "
                "azimuth, direction, bearing or heading is used."
            ),
        ),
        p.text(
            "NO_DATA",
            tr("Codes for no bearing"),
            tr("Numbers or words between commas, such as 0,999,NS. Empty cells need no code."),
        ),
    ]


def places() -> list[p.Parameter]:
    return [
        _several(
            "X_FIELD",
            tr("Observer's X or longitude"),
            tr(
                "One field, or one for each bearing field. If empty, the geometry is used, or "
                "without stations a field such as lon, x or easting."
            ),
        ),
        _several("Y_FIELD", tr("Observer's Y or latitude"), tr("One field for each X field.")),
        p.with_help(
            QgsProcessingParameterCrs("CRS", tr("CRS of the coordinates"), optional=True),
            tr(
                "For coordinates typed in the sheet or a station table, for grid north, and for "
                "the output. If unset, it is the layers' own, or WGS 84 for fields named like lon "
                "and lat."
            ),
        ),
        p.source(
            "STATIONS",
            tr("Stations"),
            tr("A point layer, or a table with coordinates, of the places that the sheet names."),
            p.TABLE,
            optional=True,
        ),
        p.field(
            "STATION_KEY",
            tr("Name in the station layer"),
            tr("If empty, a field named like the sheet's station fields, or station or name."),
            "STATIONS",
        ),
        _several(
            "STATION_FIELDS",
            tr("Station of each bearing"),
            tr("The sheet's fields of station names: one for each bearing field, in that order."),
        ),
    ]


def fixes() -> list[p.Parameter]:
    return [
        p.field(
            "DATE_FIELD",
            tr("Date"),
            tr("A date field, text or a spreadsheet's day numbers. It may hold the time too."),
        ),
        p.field("TIME_FIELD", tr("Time"), tr("The time of day, such as 13:05, 1:05 PM or 1305.")),
        p.choice(
            "DATE_ORDER",
            tr("Date order"),
            tr(
                "Whether 6/10/24 has the day (dmy) or the month (mdy) first. auto stops unless "
                "some date shows it."
            ),
            ["auto", "dmy", "mdy"],
            "auto",
        ),
        p.field(
            "INDIVIDUAL_FIELD",
            tr("Individual"),
            tr("The animal, tag or frequency. A fix never mixes individuals."),
        ),
        _several(
            "FIX_FIELDS",
            tr("Fields that name the fix"),
            tr(
                "Rows that agree in these fields make one fix. Not needed if a row holds a whole "
                "fix, or if a field is named fix, fix_id or group."
            ),
        ),
        p.number(
            "WINDOW",
            tr("Time window of a fix (minutes)"),
            tr("A fix takes an individual's bearings for this long after its first."),
        ),
    ]


def rare() -> list[p.Parameter]:
    """Those that belong under Advanced."""
    return [
        p.field(
            "USER_FIELD",
            tr("Observer"),
            tr("Who took the bearing. If empty, the output's user is the station."),
        ),
        _several(
            "HEADING_FIELD",
            tr("Heading of the vehicle"),
            tr(
                "Added to bearings that were read clockwise from the front of a vehicle or boat. "
                "One field, or one for each bearing field."
            ),
        ),
        p.field(
            "STATION_X_FIELD",
            tr("Stations' X or longitude"),
            tr("For a station table whose fields are not named like lon, x or easting."),
            "STATIONS",
        ),
        p.field(
            "STATION_Y_FIELD",
            tr("Stations' Y or latitude"),
            tr("Goes with the stations' X field."),
            "STATIONS",
        ),
    ]
