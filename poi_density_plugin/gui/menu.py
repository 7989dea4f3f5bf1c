"""The plugin's entries in the Plugins menu."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any, Callable

from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtGui import QDesktopServices, QIcon
from qgis.PyQt.QtWidgets import QMenu

from ..processing.framework.manual import page_url
from ..processing.framework.resources import ICON, MODELS, load_model, tr
from .examples import load_bearings, load_photos


def add_menu(iface: Any) -> QMenu:
    menu = iface.pluginMenu().addMenu(QIcon(ICON), "POI Density")
    _add(menu, tr("Load example: photos"), partial(load_photos, iface))
    _add(menu, tr("Load example: field bearings"), partial(load_bearings, iface))
    models = menu.addMenu(tr("Edit a copy of a model"))
    for path in MODELS:
        _add(models, load_model(path).name(), partial(edit_model, path))
    _add(menu, tr("Manual"), lambda: QDesktopServices.openUrl(QUrl(page_url("README"))))
    return menu


def _add(menu: QMenu, title: str, act: Callable[[], Any]) -> None:
    menu.addAction(title).triggered.connect(lambda _: act())


def edit_model(path: Path) -> None:
    from processing.modeler.ModelerDialog import ModelerDialog

    ModelerDialog.create(load_model(path)).show()
