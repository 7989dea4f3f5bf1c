"""The parameters of drawing icons, alone or on the way to a map."""

from __future__ import annotations

from qgis.core import QgsProcessingParameterMatrix

from ..framework import parameters as p
from ..framework.resources import tr


def photo_choices(max_photos: int) -> list[p.Parameter]:
    """Which photos an icon is drawn from, and whom it credits."""
    views = QgsProcessingParameterMatrix(
        "GROUP_VIEWS", tr("Views of single groups"), 1, False, [tr("Group"), tr("View")]
    )
    views.setFlags(views.flags() | p.Parameter.Flag.FlagOptional)
    return [
        p.with_help(views, tr("A group, then the view to draw for it: 2 is the next best.")),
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
