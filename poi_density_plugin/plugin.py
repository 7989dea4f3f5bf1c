"""Adds the Processing provider to QGIS, and takes it away again."""

from __future__ import annotations

import sys
from pathlib import Path

from qgis.core import QgsApplication

from .processing.provider import Provider

#: The zip brings ppigrf in this folder. A copy that the user installed comes first.
VENDOR = str(Path(__file__).with_name("vendor"))


class PoiDensityPlugin:
    def __init__(self) -> None:
        self.provider: Provider | None = None

    def initProcessing(self) -> None:
        if self.provider is None:
            sys.path.append(VENDOR)
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)
            # The bundled models find their steps, and so their outputs, only once it is registered.
            self.provider.refreshAlgorithms()

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider.id())
            self.provider = None
            sys.path.remove(VENDOR)
