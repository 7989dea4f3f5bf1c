"""What the algorithms that print a page share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingContext, QgsProcessingException, QgsProcessingFeedback
from qgis.PyQt.QtCore import QCoreApplication, QThread

from ...core.errors import PoiDensityError
from ..framework.algorithm import Algorithm
from ..framework.call import Call

if TYPE_CHECKING:
    from .page import Page


class PrintingAlgorithm(Algorithm):
    """Layouts and the project's layers may only be touched from the main thread."""

    GROUP = "tourist"

    #: The page and the run so far, if the page has to wait for that thread.
    _waiting: tuple[Page, Call] | None = None

    def print_page(self, call: Call, page: Page) -> None:
        if QThread.currentThread() == QCoreApplication.instance().thread():
            page.publish(call)  # here a failure fails the run, which it cannot do afterwards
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
            page.publish(call)
        except PoiDensityError as error:
            raise QgsProcessingException(str(error)) from None
        return {**earlier.results, **call.results}
