from __future__ import annotations

from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed
from ..tourist import icon_parameters as icon


class Icons(Algorithm):
    NAME = "icons"
    GROUP = "tourist"
    TAGS = "landmark,photo,picture,marker,symbol,cartoon,cut-out,sift,consensus"

    def displayName(self) -> str:
        return tr("Make landmark icons")

    def shortHelpString(self) -> str:
        return tr(
            "Draws a map icon for each group of photos. It finds the view that most people "
            "photograph, blends those photos so that passers-by vanish, cuts the landmark out "
            "and gives it a drawn look. It needs OpenCV.\n"
            "Five or more photos from about the same spot work best. A group in which no photos "
            "match gets its best photo in a frame, with the status 'single'. Photos known to be "
            "indoors are left out. If the wrong view wins, choose another view or a photo for "
            "that group."
        )

    def declare(self) -> list[p.Parameter]:
        return [
            p.source("INPUT", tr("Photos"), tr("A row for each photo. A table will do."), p.TABLE),
            p.field(
                "PATH_FIELD",
                tr("Photo file"),
                tr("The path of each photo. A relative one starts from the layer's folder."),
                optional=False,
            ),
            *observed.fields("GROUP", "USER"),
            p.field(
                "IMPORTANCE_FIELD",
                tr("Importance"),
                tr("A group's largest value, or else 1, is scaled by how well its photos match."),
            ),
            p.number(
                "VIEW",
                tr("View"),
                tr("1 draws the most photographed view, 2 the next best, and so on."),
                1,
                minimum=1,
                integer=True,
            ),
            *p.advanced(
                *icon.photo_choices(max_photos=300),
                p.number(
                    "SIZE",
                    tr("Icon size (pixels)"),
                    tr("The side of each square PNG, from 16 to 1024."),
                    256,
                    integer=True,
                ),
                p.flag(
                    "KEEP_STEPS",
                    tr("Keep the intermediate images"),
                    tr("A folder beside each icon gets every step, and the views to choose from."),
                ),
            ),
            icon.folder(),
            p.sink(
                "OUTPUT",
                tr("Icons"),
                tr("A row for each group, placed amid the photos of its view."),
                p.ANY_GEOMETRY,
            ),
            p.sink(
                "REJECTED",
                tr("Rejected photos"),
                tr("Every row that was left out, with the reason."),
                p.ANY_GEOMETRY,
                usual=False,
            ),
        ]

    def execute(self, call: Call) -> None:
        from ...core.tourist.icons.run import make_icons, require_any
        from ..tourist.icon_layers import icon_folder, read_options, read_photo_table, write_icons

        options = read_options(
            call,
            size=call.integer("SIZE"),
            view=call.integer("VIEW"),
            keep_steps=call.flag("KEEP_STEPS"),
        )
        photos = read_photo_table(call, call.job.part(0, 0.01))
        folder = icon_folder(call)
        icons = make_icons(
            photos.paths,
            photos.groups,
            photos.users,
            photos.importances,
            photos.credits,
            indoor=photos.indoor,
            folder=folder,
            options=options,
            job=call.job.part(0.01, 0.99),
        )
        require_any(icons)
        call.results["FOLDER"] = folder
        write_icons(call, photos, icons, call.job.part(0.99, 1))
