"""Which fields a dialog offers, and which fields and layers it starts with.

A script that leaves a parameter out is not affected by any of this.
"""

from __future__ import annotations

from typing import Callable, NamedTuple

from qgis.core import QgsField, QgsFields, QgsProject, QgsVectorLayer, QgsWkbTypes

from ...core.reading.names import AZIMUTH_NAMES, INDIVIDUAL_NAMES
from ..compat import field_kind

#: Numbers often arrive as text, and dates as either.
NUMBER, TEXT = ("integer", "real", "text"), ("text",)
MOMENT = ("datetime", *NUMBER)
#: Alone, these may be text for a time of day or for a date in any order.
VAGUE_TIMES = ("time", "date")


class Role(NamedTuple):
    #: Field names in lower case, from the likeliest down.
    names: tuple[str, ...] = ()
    #: The `field_kind` of those on offer. Empty for any.
    kinds: tuple[str, ...] = ()
    is_sure: Callable[[QgsField], bool] = lambda _: True


def _is_moment(field: QgsField) -> bool:
    return field.name().lower() not in VAGUE_TIMES or field_kind(field) == "datetime"


ROLES = {
    "AZIMUTH_FIELD": Role(AZIMUTH_NAMES, NUMBER),
    "GROUP_FIELD": Role(("group", "subject", "fix", "fix_id", "folder")),
    "USER_FIELD": Role(("user", "user_id", "photographer", "observer", "owner", "author"), NUMBER),
    "TAGS_FIELD": Role(("tags", "keywords"), ("text", "list")),
    "TIME_FIELD": Role(
        ("taken", "date_taken", "datetaken", "datetime", "timestamp", *VAGUE_TIMES),
        MOMENT,
        _is_moment,
    ),
    "FOV_FIELD": Role(("fov", "field_of_view", "hfov"), NUMBER),
    "PATH_FIELD": Role(("path", "photo", "file"), TEXT),
    "SETTING_FIELD": Role((), TEXT),
    "NORTH_FIELD": Role((), TEXT),
    **dict.fromkeys(
        ("WEIGHT_FIELD", "AZIMUTH_ERROR_FIELD", "POSITION_ERROR_FIELD", "DISTANCE_FIELD"),
        Role((), NUMBER),
    ),
}
#: Where an algorithm means something else by a parameter's name.
OWN_ROLES = {
    "preparebearings": {
        "DATE_FIELD": Role(("date", "datetime"), MOMENT),
        "TIME_FIELD": Role(("time",)),
        "INDIVIDUAL_FIELD": Role(INDIVIDUAL_NAMES),
    },
    "simulate": {"GROUP_FIELD": Role(("name",))},
    # Tags would pair the photos with the truth in another way than the group does.
    **{name: {"TAGS_FIELD": Role((), ("text", "list"))} for name in ("compare", "tune")},
}
#: By algorithm and parameter: the fields that the layer has, and one that it lacks.
LAYERS = {
    "printmap": {
        "INPUT": ({"label", "rank"}, "range_m"),
        "VIEWPOINTS": ({"group", "rank", "range_m"}, "n_obs"),
        "PHOTOS": ({"tags"}, "group"),
    }
}


def role_of(algorithm: str, parameter: str) -> Role:
    return {**ROLES, **OWN_ROLES.get(algorithm, {})}.get(parameter, Role())


def offered_fields(role: Role, layer: QgsVectorLayer) -> QgsFields:
    fitting = QgsFields()
    for field in layer.fields():
        is_row_number = field.name() == "fid"
        if not role.kinds or (field_kind(field) in role.kinds and not is_row_number):
            fitting.append(field)
    return fitting


def likely_field(role: Role, fields: QgsFields) -> str:
    """Empty if no name says so."""
    spelled = {field.name().lower(): field.name() for field in fields if role.is_sure(field)}
    return next((spelled[name] for name in role.names if name in spelled), "")


def likely_layers(algorithm: str) -> dict[str, str]:
    """By parameter, the id of the project's point layer that fits it, if only one does."""
    fields = {
        key: set(layer.fields().names())
        for key, layer in QgsProject.instance().mapLayers().items()
        if isinstance(layer, QgsVectorLayer)
        and layer.geometryType() == QgsWkbTypes.GeometryType.PointGeometry
    }
    fitting = {
        parameter: [key for key, names in fields.items() if has <= names and lacks not in names]
        for parameter, (has, lacks) in LAYERS.get(algorithm, {}).items()
    }
    return {parameter: keys[0] for parameter, keys in fitting.items() if len(keys) == 1}
