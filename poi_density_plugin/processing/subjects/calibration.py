"""The parameters that calibrate bearings on known subjects, and the table of observers."""

from __future__ import annotations

from ...core.errors import InputError
from ...core.job import Job
from ..framework import parameters as p
from ..framework.call import Call
from ..framework.resources import tr


def known() -> list[p.Parameter]:
    return [
        p.source(
            "KNOWN",
            tr("Known subjects"),
            tr(
                "The true places of some groups, such as test beacons. They calibrate each "
                "observer's bias and the size of every region."
            ),
            p.POINTS,
            optional=True,
        ),
        p.field(
            "KNOWN_FIELD",
            tr("Group of each known subject"),
            tr(
                "It names a group, or an individual for all its fixes. If empty, a field named "
                "like the group field, or else group or name, is used."
            ),
            "KNOWN",
        ),
    ]


def observers() -> p.Parameter:
    return p.sink(
        "OBSERVERS",
        tr("Observers"),
        tr("The bias and spread, in degrees, of each person or station that is in several groups."),
        p.TABLE,
        usual=False,
    )


def read_known(call: Call, job: Job) -> dict[str | None, tuple[float, float]] | None:
    """The longitude and latitude of each known subject, by its group's name."""
    import shapely

    from ...core.reading.columns import name_of
    from ..inputs.layers import Layer

    if not call.is_set("KNOWN"):
        return None
    layer = Layer(call, "KNOWN")
    layer.transform()
    field = layer.field("KNOWN_FIELD") or layer.field_named(
        call.text("GROUP_FIELD").lower(), "group", "name"
    )
    if field is None:
        message = tr("Choose the field that names the known subjects (KNOWN_FIELD), out of: {}.")
        raise InputError(message.format(", ".join(layer.fields.names())))
    rows, geometries = layer.read_geometries([field], job)
    places: dict[str | None, tuple[float, float]] = {}
    for name, geometry in zip(map(name_of, rows.columns[field].tolist()), geometries):
        for longitude, latitude in shapely.get_coordinates(geometry).tolist():
            if places.setdefault(name, (longitude, latitude)) != (longitude, latitude):
                raise InputError(tr("KNOWN gives more than one place for {!r}.").format(name))
    return places
