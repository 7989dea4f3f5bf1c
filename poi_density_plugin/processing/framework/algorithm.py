"""What every algorithm shares: its entry in the toolbox, and how a run starts and fails."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ...core.errors import Cancelled, PoiDensityError
from ...core.packages import require_essentials
from ..outputs.destinations import check_destinations
from .call import Call
from .dialog import preselecting_dialog
from .manual import help_url
from .resources import ICON, tr
from .text_files import check_text_files
from .threads import keep_task_threads


def _group_titles() -> dict[str, str]:
    return {
        "bearings": tr("Find subjects"),
        "photos": tr("Get photos"),
        "tourist": tr("Tourist maps"),
        "evaluate": tr("Evaluate methods"),
    }


class Algorithm(QgsProcessingAlgorithm):
    """A subclass sets `NAME` and `GROUP`, and writes `displayName`, `shortHelpString`, `declare`
    and `execute`."""

    NAME = ""
    #: bearings, photos, tourist or evaluate.
    GROUP = ""
    #: Comma-separated words by which the toolbox's search finds it.
    TAGS = ""

    def declare(self) -> list[QgsProcessingParameterDefinition]:
        """The inputs and outputs, in the dialog's order. See `parameters`."""
        raise NotImplementedError

    def execute(self, call: Call) -> None:
        """Read, call the core, write. It runs in a worker thread."""
        raise NotImplementedError

    def name(self) -> str:
        return self.NAME

    def groupId(self) -> str:
        return self.GROUP

    def group(self) -> str:
        return _group_titles()[self.GROUP]

    def tags(self) -> list[str]:
        return self.TAGS.split(",")

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def helpUrl(self) -> str:
        return help_url(self.NAME)

    def createInstance(self) -> Algorithm:
        return type(self)()

    def createCustomParametersWidget(self, parent: Any = None) -> Any:
        return preselecting_dialog(self, parent)

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        for parameter in self.declare():
            self.addParameter(parameter)

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        call = Call(self, parameters, context, feedback or QgsProcessingFeedback())
        keep_task_threads()
        try:
            with call.cleanup:
                require_essentials()
                check_destinations(call)
                check_text_files(call)
                self.execute(call)
                call.job.check()
                call.drafts.publish()
        except Cancelled:
            message = tr("Cancelled.")
        except PoiDensityError as error:
            message = str(error)
        except MemoryError:
            message = tr("There is not enough memory. Try a part of the layer, or larger cells.")
        else:
            return call.results
        # Out here the error is gone, and with it the arrays and open files of its frames.
        raise QgsProcessingException(message)
