"""The look of ranked subjects, of their viewpoints and of events."""

from __future__ import annotations

from qgis.core import (
    Qgis,
    QgsProperty,
    QgsRenderContext,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)

from .photos import arrow
from .symbols import LABEL, define, label_settings, show_labels


def ranked_style(layer: QgsVectorLayer) -> None:
    """Dots grow with their score, and the labels of the first ranks are placed first."""
    if not layer.labelsEnabled():
        return
    for symbol in layer.renderer().symbols(QgsRenderContext()):
        symbol.setDataDefinedSize(QgsProperty.fromExpression('1.6 + 1.8 * sqrt("score")'))
    labels = label_settings("""concat("rank", '. ' || "name")""")
    labels.isExpression = True
    define(labels, {LABEL.Priority: '10 * sqrt("score")'})
    show_labels(layer, labels)


def viewpoints_style(layer: QgsVectorLayer) -> None:
    """An arrow toward the subject, larger where more people stood."""
    symbol = arrow()
    symbol.setDataDefinedSize(QgsProperty.fromExpression('min(1.2 + 0.4 * ln("n_users"), 4)'))
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def events_style(layer: QgsVectorLayer) -> None:
    """Shown by the Temporal Controller from start to end, and labelled with the first day."""
    timing = layer.temporalProperties()
    timing.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromFields)
    timing.setStartField("start")
    timing.setEndField("end")
    timing.setIsActive(True)
    if layer.labelsEnabled():
        labels = label_settings("""concat("name" || '\\n', format_date("start", 'yyyy-MM-dd'))""")
        labels.isExpression = True
        show_labels(layer, labels)
