from __future__ import annotations

from functools import partial
from typing import Any, Callable

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterMultipleLayers,
)
from qgis.PyQt.QtCore import QCoreApplication, QThread

from ...core.errors import PoiDensityError
from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed
from ..tourist import icon_parameters as icon
from ..tourist import parameters as tagged

#: Far more than any map can show. Keeping them apart takes time by their square.
LANDMARK_LIMIT = 2_000
#: Enough to find the usual view, and few enough to draw dozens of icons in minutes.
PHOTOS_PER_ICON = 60


class TouristMap(Algorithm):
    NAME = "touristmap"
    GROUP = "tourist"
    TAGS = "landmark,sights,city,guide,print,layout,pdf,icons,photos,poi"

    #: The page and the results so far, if the page has to wait for the main thread.
    _waiting: tuple[Callable[[Call], None], Call] | None = None

    def displayName(self) -> str:
        return tr("Make a tourist map")

    def shortHelpString(self) -> str:
        return tr(
            "Finds the landmarks in a layer of tagged photos, draws an icon for each from the "
            "photos themselves, and sizes it by importance. It gives a layer that shows more "
            "landmarks as you zoom in, and a page to print.\n"
            "Icons need the photo files and OpenCV. Without them the map has numbered markers."
        )

    def declare(self) -> list[p.Parameter]:
        base = QgsProcessingParameterMultipleLayers(
            "BASE_LAYERS", tr("Base map"), QgsProcessing.SourceType.TypeMapLayer, optional=True
        )
        return [
            *tagged.photos(),
            p.field("PATH_FIELD", tr("Photo file"), tr("The photos to draw the icons from.")),
            p.text("TITLE", tr("Title"), tr("If empty, the most used region-wide tag.")),
            p.with_help(
                base,
                tr("Layers under the page's icons, the first on top. If none, the photos' places."),
            ),
            p.choice("PAPER", tr("Paper"), tr("Upright."), list(tagged.PAPERS), "A4"),
            *p.advanced(
                p.number(
                    "MAX_LANDMARKS",
                    tr("Most landmarks"),
                    tr("The layer holds this many, and the page as many of them as fit."),
                    50,
                    minimum=1,
                    maximum=LANDMARK_LIMIT,
                    integer=True,
                ),
                *icon.photo_choices(PHOTOS_PER_ICON),
            ),
            *tagged.advanced(),
            icon.folder(),
            p.sink("OUTPUT", tr("Landmarks"), tr("Icons and names, for any base map."), p.POINTS),
            p.file_output(
                "MAP",
                tr("Printed map"),
                tr("A page with a title, an inset, scale bars, an index and the photo credits."),
                "PDF (*.pdf);;SVG (*.svg);;PNG (*.png)",
            ),
            observed.rejected(),
        ]

    def execute(self, call: Call) -> None:
        from ...core.tourist.labels import label_for
        from ...core.tourist.sights import rank_sights
        from ..tourist.landmark_layers import read_landmarks
        from ..tourist.page import page_path, print_page
        from ..tourist.sight_layer import draw_icons, write_sights

        job, path = call.job, page_path(call) if call.is_set("MAP") else None
        found = 0.1 if call.text("PATH_FIELD") else 0.7
        read, landmarks = read_landmarks(call, job.part(0, found))
        landmarks = landmarks[: call.integer("MAX_LANDMARKS")]
        labels = [label_for(landmark, read.observations) for landmark in landmarks]
        icons = draw_icons(call, read, landmarks, job.part(found, 0.9))
        sights = rank_sights(landmarks, labels, icons)
        write_sights(call, read, sights, job.part(0.9, 0.95))
        if path:
            page = partial(print_page, path=path, sights=sights, photos=read.observations)
            if QThread.currentThread() == QCoreApplication.instance().thread():
                page(call)  # here a failure fails the run, which it cannot do afterwards
            else:
                self._waiting = page, call

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        """QGIS calls this in the main thread, once a background task is over."""
        if self._waiting is None:
            return {}
        (page, earlier), self._waiting = self._waiting, None
        call = Call(self, earlier.parameters, context, feedback)
        try:
            page(call)
        except PoiDensityError as error:
            raise QgsProcessingException(str(error)) from None
        return {**earlier.results, **call.results}
