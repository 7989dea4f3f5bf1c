"""A user's afternoon in the QGIS desktop, which runs this file. `test_desktop` starts it.

The plan in POI_DENSITY_SESSION names a folder to work in, and layers with their group fields.
"""

import json
import os
import threading
import time
import traceback
from pathlib import Path

import processing
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from processing.tools.dataobjects import createContext
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QCoreApplication, Qt, QTimer
from qgis.utils import iface

PLAN = json.loads(os.environ["POI_DENSITY_SESSION"])
FOLDER, PROJECT = Path(PLAN["folder"]), QgsProject.instance()
#: Qt retires a thread after 30 idle seconds.
PAUSE = 45
FILES = {
    "DENSITY": "res.tif",
    "ESTIMATES": "res.shp",
    "SIGHTLINES": "lines.gpkg",
    "FOOTPRINTS": "footprints.geojson",
}
#: Locate's progress while it reads, locates, copies rows and writes the raster.
CANCELS = (5, 40, 74, 74, 74, 74, 74, 95)


def wait(seconds, done=None):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        QCoreApplication.processEvents()
        if done and done():
            return
        time.sleep(0.02)
    assert done is None, "QGIS hangs"


def press_run(dialog, cancel_at=None):
    """Run, pressing Cancel when the progress gets to `cancel_at`. Gives the log."""
    reached, pressed, create = threading.Event(), threading.Event(), dialog.createFeedback

    def hold(percent):  # in the task's thread, which waits for the button
        if cancel_at is not None and percent >= cancel_at:
            reached.set()
            pressed.wait(20)

    def watched_feedback():
        feedback = create()
        feedback.progressChanged.connect(hold, Qt.ConnectionType.DirectConnection)
        return feedback

    dialog.createFeedback = watched_feedback
    dialog.show()
    wait(0.2)
    dialog.runButton().click()
    if cancel_at is not None:
        wait(120, reached.is_set)
        dialog.cancelButton().click()
        pressed.set()
    wait(120, dialog.runButton().isEnabled)
    wait(120, lambda: not QgsApplication.taskManager().countActiveTasks())
    log = log_of(dialog)
    dialog.close()
    return log


def log_of(dialog):
    dialog.saveLogToFile(str(FOLDER / "log.txt"))
    log = (FOLDER / "log.txt").read_text()
    assert "Traceback" not in log, log
    return log


def from_dialog(name, inputs, outputs, cancel_at=None):
    algorithm = QgsApplication.processingRegistry().algorithmById(f"poidensity:{name}")
    values = {each.name(): None for each in algorithm.destinationParameterDefinitions()}
    values.update({k: QgsProcessingOutputLayerDefinition(v, PROJECT) for k, v in outputs.items()})
    log = press_run(processing.createAlgorithmDialog(algorithm, {**values, **inputs}), cancel_at)
    assert ("Cancelled." in log) == (cancel_at is not None), log
    assert cancel_at is not None or "Execution completed" in log, log


def in_batch(rows):
    """Locate for each row of values. All other outputs stay blank."""
    dialog = BatchAlgorithmDialog(
        QgsApplication.processingRegistry().createAlgorithmById("poidensity:locate"),
        parent=iface.mainWindow(),
    )
    panel = dialog.mainWidget()
    while panel.batchRowCount() < len(rows):
        panel.addRow()
    for row, values in enumerate(rows):
        for name, value in values.items():
            column = panel.parameter_to_column[name]
            if dialog.algorithm().parameterDefinition(name).isDestination():
                panel.tblParameters.cellWidget(row + 1, column).setValue(value)
            else:
                panel.wrappers[row][column].setParameterValue(value, createContext())
    log = press_run(dialog)
    assert log.count("correctly executed") == len(rows), log


def contents(folder):
    """SQLite's own files come and go while QGIS has a GeoPackage open."""
    paths = [path for path in folder.iterdir() if not path.name.endswith(("-wal", "-shm"))]
    return {path.name: path.read_bytes() for path in paths}


def positions(path):
    return [feature.geometry().asWkt(6) for feature in QgsVectorLayer(str(path)).getFeatures()]


def check_crs(layer, raster):
    """The raster has its CRS, and QGIS's own Reproject to it gives metres."""
    code = raster.crs().authid()
    assert code and QgsCoordinateReferenceSystem(code).toWkt(), f"{raster.source()} has no CRS"
    values = {"INPUT": layer, "TARGET_CRS": code, "OUTPUT": "TEMPORARY_OUTPUT"}
    moved = processing.run("native:reprojectlayer", values)["OUTPUT"]
    assert moved.featureCount() == layer.featureCount()
    assert moved.extent().yMaximum() > 1000, f"Reproject to {code} gives degrees"


def session():
    sites = []
    for name, (source, group) in PLAN["layers"].items():
        layer, folder = PROJECT.addMapLayer(QgsVectorLayer(source, name)), FOLDER / name
        # Blank as in batch mode, and as the history gives it. The dialog would preselect one.
        inputs = {"INPUT": layer.id(), "GROUP_FIELD": group, "USER_FIELD": None}
        outputs = {output: str(folder / file) for output, file in FILES.items()}
        from_dialog("locate", inputs, outputs)
        sites.append((layer, folder, inputs, outputs, positions(folder / "res.shp")))
    for name, inputs, outputs in PLAN["others"]:
        from_dialog(name, inputs, dict.fromkeys(outputs, "TEMPORARY_OUTPUT"))
    for _, folder, inputs, outputs, _ in sites:
        before = contents(folder)
        for percent in CANCELS:
            from_dialog("locate", inputs, outputs, percent)
            assert contents(folder) == before, f"a cancel at {percent}% changed the files"

    iface.mapCanvas().waitWhileRendering()
    wait(PAUSE)

    for layer, folder, inputs, outputs, first in sites:
        from_dialog("locate", inputs, outputs)
        assert positions(folder / "res.shp") == first != []
        check_crs(layer, QgsRasterLayer(outputs["DENSITY"]))
    in_batch(
        [
            {**inputs, "ESTIMATES": str(folder / file)}
            for _, folder, inputs, _, _ in sites
            for file in ("batch.gpkg", "batch.gpx")
        ]
    )
    for _, folder, _, _, first in sites:
        assert positions(folder / "batch.gpkg") == first
        assert positions(folder / "batch.gpx")
    for layer in PROJECT.mapLayers().values():
        assert layer.isValid() and layer.crs().toWkt(), f"{layer.name()} has lost its CRS"
    wait(1)
    iface.mainWindow().grab().save(str(FOLDER / "desktop.png"))


def main():
    try:
        session()
        verdict = "intact"
    except BaseException:
        verdict = traceback.format_exc()
    (FOLDER / "verdict.txt").write_text(verdict)
    os._exit(0)


QTimer.singleShot(1000, main)
