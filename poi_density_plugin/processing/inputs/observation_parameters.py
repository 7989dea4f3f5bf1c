"""The parameters of every algorithm that reads observations from a point layer."""

from __future__ import annotations

from collections.abc import Iterable

from qgis.core import QgsFields

from ...core.reading.names import AZIMUTH_NAMES
from ..framework import parameters as p
from ..framework.resources import tr


def first_field(fields: QgsFields, names: Iterable[str]) -> str | None:
    """The first of these lower-case names that is a field, as the layer spells it."""
    spelled = {name.lower(): name for name in fields.names()}
    return next((spelled[name] for name in names if name in spelled), None)


def points() -> p.Parameter:
    help = tr("Where each photo or bearing was taken, in any CRS.")
    return p.source("INPUT", tr("Points"), help, p.POINTS)


def fields(*names: str) -> list[p.Parameter]:
    """Optional fields of INPUT, named as in ``fields("AZIMUTH", "GROUP")``."""
    texts = {
        "AZIMUTH": (
            tr("Azimuth"),
            tr(
                "The direction of view, clockwise from north: a number, or text such as NE or "
                "S 45 W. If empty, a field named azimuth, direction, bearing or heading is used."
            ),
        ),
        "GROUP": (
            tr("Group"),
            tr("Rows with the same value look at the same subject. If empty, all rows do."),
        ),
        "USER": (
            tr("Photographer or observer"),
            tr("Keeps one busy person from outvoting the rest. Each empty value is a new person."),
        ),
        "WEIGHT": (tr("Weight"), tr("How much each row counts. A row of weight 0 has no say.")),
        "TIME": (tr("Date and time"), tr("A date field, text, or Unix seconds.")),
        "TAGS": (tr("Tags"), tr("A list field, or text split by semicolons, commas or spaces.")),
        "AZIMUTH_ERROR": (
            tr("Azimuth error (degrees)"),
            tr("The standard deviation of each bearing, where it is known."),
        ),
        "POSITION_ERROR": (
            tr("Position error (metres)"),
            tr("The accuracy of each position, as the GPS reported it."),
        ),
        "SETTING": (
            tr("Setting, to leave out indoor photos"),
            tr("Rows that say indoor are left out, unless fewer than three others would remain."),
        ),
        "FOV": (tr("Field of view (degrees)"), tr("Each photo's horizontal field of view.")),
        "DISTANCE": (
            tr("Distance to the subject (metres)"),
            tr("A rough range to the subject, where one was estimated."),
        ),
    }
    parameters = {name: p.field(f"{name}_FIELD", *texts[name]) for name in names}
    if "AZIMUTH" in parameters:  # for QGIS 4, where `dialog` cannot preselect
        parameters["AZIMUTH"].setGuiDefaultValueOverride(AZIMUTH_NAMES[0])
    return list(parameters.values())


def north() -> list[p.Parameter]:
    """What the azimuths are measured from, and in. All belong under Advanced."""
    return [
        p.choice(
            "NORTH",
            tr("Azimuths are measured from"),
            tr(
                "True north, magnetic north, or the grid north of the layer's CRS. Magnetic "
                "bearings need a date field or a declination."
            ),
            ["true", "magnetic", "grid"],
            "true",
        ),
        p.field(
            "NORTH_FIELD",
            tr("North of each row"),
            tr("T for true or M for magnetic. Empty rows follow the choice above."),
        ),
        declination(),
        p.choice(
            "AZIMUTH_UNIT",
            tr("Azimuth unit"),
            tr("auto means degrees, but stops if the values look like radians."),
            ["auto", "degrees", "radians", "gon", "mil"],
            "auto",
        ),
    ]


def declination() -> p.Parameter:
    return p.number(
        "DECLINATION",
        tr("Magnetic declination (degrees east)"),
        tr("Added to magnetic bearings. If unset, IGRF-14 gives it by place and date."),
        minimum=-180,
        maximum=180,
    )


def user_cap() -> p.Parameter:
    return p.number(
        "USER_CAP",
        tr("Most photos that one person counts for"),
        tr("In each group, a busier person's weights are scaled down. A lone observer is spared."),
        10,
        minimum=1,
        integer=True,
    )


def rejected() -> p.Parameter:
    help = tr("Every row that was left out, with the reason.")
    return p.sink("REJECTED", tr("Rejected rows"), help, p.POINTS, usual=False)
