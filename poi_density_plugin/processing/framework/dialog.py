"""Processing's own dialog, with the azimuth field chosen as soon as the layer is."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingAlgorithm, QgsProcessingParameters

from ...core.reading.names import AZIMUTH_NAMES
from ..compat import algorithm_dialog
from ..inputs.observation_parameters import first_field


def preselecting_dialog(algorithm: QgsProcessingAlgorithm, parent: Any) -> Any:
    """None leaves the dialog to QGIS. A parameter's default could name only one field."""
    if algorithm.parameterDefinition("AZIMUTH_FIELD") is None:
        return None
    dialog = algorithm_dialog(algorithm, parent)
    if dialog is None:
        return None
    panel = dialog.mainWidget()
    points, azimuth = panel.wrappers["INPUT"], panel.wrappers["AZIMUTH_FIELD"]

    def preselect() -> None:
        context = panel.processing_context
        layer = QgsProcessingParameters.parameterAsVectorLayer(
            points.parameterDefinition(), points.parameterValue(), context
        )
        if layer is not None and not azimuth.parameterValue():
            azimuth.setParameterValue(first_field(layer.fields(), AZIMUTH_NAMES), context)

    points.widgetValueHasChanged.connect(preselect)
    preselect()
    return dialog
