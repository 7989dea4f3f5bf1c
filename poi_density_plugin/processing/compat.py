"""Every difference between QGIS 3.22 and 4.x that the plugin meets."""

from __future__ import annotations

from typing import Any

import qgis.core
from qgis.core import Qgis, QgsApplication, QgsField, QgsPalLayerSettings
from qgis.PyQt.QtCore import QMetaType, QThreadPool, QVariant

VERSION = Qgis.QGIS_VERSION_INT
STYLE_NAME = "POI Density"

#: By kind, Qt's names for the types of field. A new field gets the first.
_FIELD_TYPES = {
    "text": ("QString",),
    "integer": ("LongLong",),
    "real": ("Double",),
    "boolean": ("Bool",),
    "datetime": ("QDateTime", "QDate"),
    "list": ("QStringList", "QVariantList", "QVariantMap"),
}


def _field_type(name: str) -> Any:
    """Before 3.38 it is `QVariant`'s, whose names lack the prefix."""
    if VERSION >= 33800:
        return getattr(QMetaType.Type, name)
    return getattr(QVariant, name.removeprefix("QVariant").removeprefix("Q"))


def make_field(name: str, kind: str) -> QgsField:
    """A field of kind text, integer, real, boolean or datetime."""
    return QgsField(name, _field_type(_FIELD_TYPES[kind][0]))


def is_nested(field: QgsField) -> bool:
    """Whether a field holds JSON objects."""
    return field.type() == _field_type("QVariantMap")


def field_kind(field: QgsField) -> str:
    """One of the kinds of `make_field`, or list or other. A date alone counts as a datetime."""
    for kind, names in _FIELD_TYPES.items():
        if field.type() in map(_field_type, names):
            return kind
    return "integer" if field.isNumeric() else "other"


def is_null(value: Any) -> bool:
    """Whether an attribute is NULL, which is a `QVariant` on Qt 5 and None on Qt 6."""
    return value is None or (isinstance(value, QVariant) and value.isNull())


def field_list_kind() -> str:
    """What follows ``parameterAs`` in the method that reads a list of fields."""
    return "Strings" if VERSION >= 33200 else "Fields"


def task_pool() -> QThreadPool:
    """The threads that background tasks run on."""
    manager = QgsApplication.taskManager()
    return manager.threadPool() if hasattr(manager, "threadPool") else QThreadPool.globalInstance()


def raster_format(driver: str, extension: str) -> Any:
    """A format as QGIS 4 lists it: a plain pair in the versions that have no class for it."""
    pair = getattr(qgis.core, "QgsProcessingFormatExtensionPair", None)
    return pair(driver, extension) if pair else (driver, extension)


def set_layer_order(details: Any, key: int) -> None:
    """Load a layer above those of lower key. Before 3.32 QGIS offers no say in the order."""
    if VERSION >= 33200:
        details.layerSortKey = key


def store_style_in_database(layer: Any) -> None:
    """Keep the layer's style in its GeoPackage, as the one that QGIS opens it with."""
    if VERSION < 32600:  # these ask in a modal box before they replace a style
        own, ids, names, *_ = layer.listStylesInDatabase()
        for style_id, name in list(zip(ids, names))[: max(own, 0)]:
            if name == STYLE_NAME:
                layer.deleteStyleFromDatabase(style_id)
    save = layer.saveStyleToDatabaseV2 if VERSION >= 34400 else layer.saveStyleToDatabase
    save(STYLE_NAME, "", True, "")


def label_over_point(settings: QgsPalLayerSettings) -> None:
    """Place labels at a fixed offset from their points."""
    placements = Qgis.LabelPlacement if VERSION >= 32600 else QgsPalLayerSettings.Placement
    settings.placement = placements.OverPoint


def set_label_format(label: Any, text: Any) -> None:
    """Give a layout's label the font, size and colour of a `QgsTextFormat`."""
    if VERSION >= 32400:
        label.setTextFormat(text)
    else:
        label.setFont(text.toQFont())
        label.setFontColor(text.color())


def keep_text_as_text(settings: Any) -> None:
    """Make a layout's PDF or SVG export write text that can be searched and edited."""
    settings.textRenderFormat = Qgis.TextRenderFormat.AlwaysText


def algorithm_dialog(algorithm: Any, parent: Any) -> Any:
    """Processing's dialog, or None in QGIS 4, where its class is no longer certain."""
    if VERSION >= 40000:
        return None
    from processing.gui.AlgorithmDialog import AlgorithmDialog

    return AlgorithmDialog(algorithm.create(), parent=parent)
