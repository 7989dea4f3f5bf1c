"""Processing's own dialog, with fitting fields offered and chosen as soon as the layer is."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingAlgorithm, QgsProcessingParameters
from qgis.gui import QgsFieldComboBox
from qgis.PyQt import sip

from ..compat import algorithm_dialog
from .preselection import Role, likely_field, likely_layers, offered_fields, role_of


def preselecting_dialog(algorithm: QgsProcessingAlgorithm, parent: Any) -> Any:
    """None leaves the dialog to QGIS. A parameter's default could name only one field."""
    dialog = algorithm_dialog(algorithm, parent)
    if dialog is None:
        return None
    panel = dialog.mainWidget()
    for name, layer in likely_layers(algorithm.name()).items():
        panel.wrappers[name].setParameterValue(layer, panel.processing_context)
    for parameter in algorithm.parameterDefinitions():
        if parameter.type() == "field" and not parameter.allowMultiple():
            box = sip.cast(panel.wrappers[parameter.name()].wrappedWidget(), QgsFieldComboBox)
            source = panel.wrappers[parameter.parentLayerParameterName()]
            role = role_of(algorithm.name(), parameter.name())
            _follow(source, box, role, panel.processing_context)
    return dialog


def _follow(source: Any, box: QgsFieldComboBox, role: Role, context: Any) -> None:
    """Fill `box` whenever `source` changes. The user's choice stays while the layer has it."""
    chosen: list[str] = []

    def fill() -> None:
        layer = QgsProcessingParameters.parameterAsVectorLayer(
            source.parameterDefinition(), source.parameterValue(), context
        )
        if layer is not None:
            fields = offered_fields(role, layer)
            box.setFields(fields)
            kept = [name for name in chosen[-1:] if not name or name in fields.names()]
            box.setField(kept[0] if kept else likely_field(role, fields))

    box.setAllowEmptyFieldName(True)  # or a required field would start as the layer's first
    box.activated.connect(lambda _: chosen.append(box.currentField()))
    source.widgetValueHasChanged.connect(fill)
    fill()
