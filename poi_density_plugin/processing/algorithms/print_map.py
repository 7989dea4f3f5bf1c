from __future__ import annotations

from ...core.errors import InputError
from ..framework import parameters as p
from ..framework.call import Call
from ..framework.resources import tr
from ..tourist import page_parameters as page
from ..tourist.printing import PrintingAlgorithm


class PrintMap(PrintingAlgorithm):
    NAME = "printmap"
    TAGS = "landmark,sights,city,guide,tourist,layout,template,pdf,page"

    def displayName(self) -> str:
        return tr("Print a tourist map")

    def shortHelpString(self) -> str:
        return tr(
            "Prints a layer of landmarks as a page with an index, and gives a layout to edit.\n"
            "First change the layer as you like: move, add or delete sights, rename one in "
            "'label', reorder them in 'rank', or put another picture's path in 'icon'."
        )

    def declare(self) -> list[p.Parameter]:
        return [
            p.source(
                "INPUT",
                tr("Landmarks"),
                tr("From 'Make a tourist map' or 'Find landmarks from tags', or any named points."),
                p.POINTS,
            ),
            p.source(
                "VIEWPOINTS",
                tr("Viewpoints"),
                tr("As they were written with the landmarks."),
                p.POINTS,
                optional=True,
            ),
            p.source(
                "PHOTOS",
                tr("Photos"),
                tr("They are counted in the subtitle, and shade a page that has no base map."),
                p.POINTS,
                optional=True,
            ),
            *page.usual(),
            *p.advanced(
                p.field(
                    "USER_FIELD", tr("Photographer"), tr("If unset, a field named user."), "PHOTOS"
                ),
                p.number(
                    "MAX_LANDMARKS",
                    tr("Most landmarks"),
                    tr("If unset, as many as the page holds."),
                    minimum=1,
                    integer=True,
                ),
            ),
            *page.advanced(),
            *page.outputs(),
        ]

    def execute(self, call: Call) -> None:
        from ..tourist.page import Page
        from ..tourist.page_settings import read_page_settings
        from ..tourist.sight_reading import read_photos, read_sights

        if (settings := read_page_settings(call)) is None:
            raise InputError(tr("There is nothing to make. Set MAP, LAYOUT or OPEN_LAYOUT."))
        sights, region = read_sights(call, call.job.part(0, 0.3))
        photos = read_photos(call, call.job.part(0.3, 0.6))
        if photos is None and not call.parameters.get("BASE_LAYERS"):
            call.job.log(tr("Without BASE_LAYERS or PHOTOS, the sights stand on plain paper."))
        most = call.integer("MAX_LANDMARKS") if call.is_set("MAX_LANDMARKS") else None
        self.print_page(call, Page(settings, sights, photos, region, most))
