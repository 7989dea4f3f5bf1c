"""What the action on an estimate does: select the rows that support it."""

from __future__ import annotations

from qgis.core import QgsExpression, QgsProject
from qgis.utils import iface

from ..processing.framework.resources import tr
from ..processing.styles.evidence import OUTPUT, RUN, misses


def select_support(layer_id: str, feature_id: int) -> None:
    """Select them in the sight lines of the same run, which hold the input's fields."""
    project = QgsProject.instance()
    estimates = project.mapLayer(layer_id)
    own = QgsExpression.createFieldEqualityExpression(
        "group", estimates.getFeature(feature_id)["group"]
    )
    found = [
        layer
        for layer in project.mapLayers().values()
        if layer.customProperty(OUTPUT) == "SIGHTLINES"
        and layer.customProperty(RUN) == estimates.customProperty(RUN)
    ]
    for lines in found:
        lines.selectByExpression(f"{own} AND NOT {misses(lines)}")
    if iface is None:
        return
    if found:
        message = tr("Supporting rows selected in the sight lines: {}.")
        message = message.format(found[0].selectedFeatureCount())
    else:
        message = tr("The project lacks this run's sight lines. Run again, and ask for them too.")
    iface.messageBar().pushInfo("POI Density", message)
