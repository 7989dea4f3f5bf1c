"""The parameters of drawing icons, alone or on the way to a map."""

from __future__ import annotations

from qgis.core import QgsProcessingParameterMatrix

from ..compat import is_null
from ..framework import parameters as p
from ..framework.call import Call
from ..framework.resources import tr


def table_of_pairs(name: str, label: str, help: str, headers: list[str]) -> p.Parameter:
    table = QgsProcessingParameterMatrix(name, label, 1, False, headers)
    table.setFlags(table.flags() | p.Parameter.Flag.FlagOptional)
    return p.with_help(table, help)


def pairs(call: Call, name: str) -> list[tuple[str, str]]:
    """The rows of a `table_of_pairs` that are not blank."""
    from ...core.reading.columns import name_of

    cells = call.value("Matrix", name) if call.is_set(name) else []
    texts = ["" if is_null(cell) else name_of(cell) or "" for cell in cells]
    return [pair for pair in zip(texts[::2], [*texts[1::2], ""]) if any(pair)]


def photo_choices(max_photos: int) -> list[p.Parameter]:
    """Which photos an icon is drawn from, and whom it credits."""
    return [
        table_of_pairs(
            "GROUP_VIEWS",
            tr("Views of single groups"),
            tr("A group, then the view to draw for it: 2 is the next best."),
            [tr("Group"), tr("View")],
        ),
        table_of_pairs(
            "GROUP_PHOTOS",
            tr("Photos of single groups"),
            tr("A group, then the file name or path of the one of its photos to draw it from."),
            [tr("Group"), tr("Photo")],
        ),
        p.field("AUTHOR_FIELD", tr("Author"), tr("If unset, a field named author.")),
        p.field("LICENCE_FIELD", tr("Licence"), tr("If unset, a field named licence.")),
        p.flag(
            "KEEP_INDOOR",
            tr("Let indoor photos into icons"),
            tr("Otherwise those whose field named setting says indoor are a last resort."),
        ),
        p.number(
            "MAX_PHOTOS",
            tr("Most photos compared in a group"),
            tr("A larger group is sampled, taking from each photographer in turn."),
            max_photos,
            minimum=1,
            integer=True,
        ),
    ]


def folder() -> p.Parameter:
    help = tr(
        "It is created if it is missing, and no file in it is replaced. Unless one is named, the "
        "icons go beside the output layer's file, if there is one."
    )
    return p.folder_output("FOLDER", tr("Icon folder"), help)
