"""Where the icons and models are, and how strings are translated."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProcessingModelAlgorithm
from qgis.PyQt.QtCore import QCoreApplication

_PACKAGE = Path(__file__).parents[2]
#: Inside the plugin's folder once it is installed, and beside it in a checkout.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"
ICON = str(RESOURCES / "icon.svg")
MODELS = sorted(RESOURCES.glob("models/*.model3"))


def tr(text: str) -> str:
    return QCoreApplication.translate("@default", text)


def load_model(path: Path) -> QgsProcessingModelAlgorithm:
    """It does not know its file, so saving asks for another."""
    model = QgsProcessingModelAlgorithm()
    model.fromFile(str(path))
    return model
