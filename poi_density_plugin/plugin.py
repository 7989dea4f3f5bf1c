"""Adds the Processing provider and the menu to QGIS, and takes them away again."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication

from .processing.provider import Provider

#: The zip brings ppigrf in this folder. A copy that the user installed comes first.
VENDOR = str(Path(__file__).with_name("vendor"))


class PoiDensityPlugin:
    def __init__(self, iface: Any = None) -> None:
        self.iface = iface
        self.provider: Provider | None = None
        self.menu: Any = None

    def initProcessing(self) -> None:
        if self.provider is None:
            sys.path.append(VENDOR)
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)
            # The bundled models find their steps, and so their outputs, only once it is registered.
            self.provider.refreshAlgorithms()

    def initGui(self) -> None:
        self.initProcessing()
        if self.iface is not None:
            from .gui.menu import add_menu

            self.menu = add_menu(self.iface)

    def unload(self) -> None:
        if self.menu is not None:
            self.iface.pluginMenu().removeAction(self.menu.menuAction())
            self.menu.deleteLater()
            self.menu = None
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider.id())
            self.provider = None
            sys.path.remove(VENDOR)
