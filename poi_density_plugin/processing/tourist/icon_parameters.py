"""The parameters of drawing icons, alone or on the way to a map."""

from __future__ import annotations

from ..framework import parameters as p
from ..framework.resources import tr


def photo_choices(max_photos: int) -> list[p.Parameter]:
    """Which photos an icon is drawn from, and whom it credits."""
    return [
        p.table_of_pairs(
            "GROUP_VIEWS",
            tr("Views of single groups"),
            tr("A group, then the view to draw for it: 2 is the next best."),
            [tr("Group"), tr("View")],
        ),
        p.table_of_pairs(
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
