"""A new user's first minutes in the QGIS desktop, which `test_desktop` has run this file."""

import json
import os
import re
import sys
import time
import traceback
from pathlib import Path

from qgis.core import QgsApplication, QgsExpressionContext, QgsExpressionContextUtils, QgsProject
from qgis.gui import QgsModelDesignerDialog, QgsProcessingAlgorithmDialogBase
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtGui import QFontDatabase
from qgis.PyQt.QtWidgets import QApplication
from qgis.utils import iface, plugins

FOLDER = Path(json.loads(os.environ["POI_DENSITY_SESSION"])["folder"])
PROJECT = QgsProject.instance()


def wait(seconds, done=None):
    end = time.monotonic() + seconds
    while time.monotonic() < end and not (done and done()):
        QApplication.processEvents()
        time.sleep(0.02)


def shown(kind):
    return next(w for w in QApplication.topLevelWidgets() if isinstance(w, kind) and w.isVisible())


def picture(widget, name):
    wait(1)
    wait(20, lambda: not iface.mapCanvas().isDrawing())
    widget.grab().save(str(FOLDER / f"{name}.png"))


def example(action, name):
    action.trigger()
    dialog = shown(QgsProcessingAlgorithmDialogBase)
    picture(dialog, f"{name}_dialog")
    dialog.runButton().click()
    wait(120, dialog.runButton().isEnabled)
    wait(120, lambda: not QgsApplication.taskManager().countActiveTasks())
    dialog.close()
    layers = {x.customProperty("poi_density/output"): x for x in PROJECT.mapLayers().values()}
    estimates, lines = layers["ESTIMATES"], layers["SIGHTLINES"]
    feature = next(estimates.getFeatures())
    context = QgsExpressionContext(QgsExpressionContextUtils.globalProjectLayerScopes(estimates))
    estimates.actions().actions()[0].run(estimates, feature, context)
    assert lines.selectedFeatureCount() == feature["n_supporting"] > 0
    assert {line["group"] for line in lines.selectedFeatures()} == {feature["group"]}
    picture(iface.mainWindow(), name)
    table = iface.showAttributeTable(estimates)
    table.resize(1400, 300)
    picture(table, f"{name}_table")
    table.close()
    PROJECT.write(str(FOLDER / "project.qgs"))
    fonts = set(re.findall(r'fontFamily="([^"]+)"', (FOLDER / "project.qgs").read_text()))
    assert fonts <= set(QFontDatabase().families()), fonts
    wait(0.5)
    PROJECT.clear()


def end(verdict):
    (FOLDER / "verdict.txt").write_text(verdict)
    os._exit(0)


def main():
    # QGIS would show an error in a box, and wait.
    sys.excepthook = lambda *error: end("".join(traceback.format_exception(*error)))
    iface.mainWindow().resize(1400, 900)
    photos, bearings, models, _ = plugins["poi_density_plugin"].menu.actions()
    example(photos, "photos")
    example(bearings, "bearings")
    models.menu().actions()[0].trigger()
    designer = shown(QgsModelDesignerDialog)
    assert designer.model().childAlgorithms() and not designer.model().sourceFilePath()
    picture(designer, "model")
    end("intact")


QTimer.singleShot(1000, main)
