"""Driving algorithms as users do, on real layers."""

import json
import subprocess
import time

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from poi_density_plugin.processing.compat import is_null

TEMPORARY = "TEMPORARY_OUTPUT"


class Log(QgsProcessingFeedback):
    """Keeps what an algorithm said, in `text`."""

    text = ""

    def pushInfo(self, message):
        self.text += message + "\n"

    def pushWarning(self, message):
        self.pushInfo(message)

    def reportError(self, message, fatalError=False):
        self.pushInfo(message)


def _id(name):
    return name if ":" in name else f"poidensity:{name}"


def run(name, feedback=None, **parameters):
    """`processing.run`, for one of ours unless the name has a provider."""
    import processing

    return processing.run(_id(name), parameters, feedback=feedback or Log())


def run_in_background(name, feedback=None, **parameters):
    """Run as the dialog does. Gives success, the results, and the context that owns them."""
    context, feedback, ended = QgsProcessingContext(), feedback or Log(), []
    context.setProject(QgsProject.instance())
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(_id(name))
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
    task.executed.connect(lambda *outcome: ended.extend(outcome))
    QgsApplication.taskManager().addTask(task)
    while not ended:
        QgsApplication.processEvents()
        time.sleep(0.005)
    return ended[0], ended[1], context


def qgis_process(name, environment=None, **parameters):
    """The results of a real `qgis_process --json` call, whose output must be JSON alone."""
    arguments = [f"{key}={value}" for key, value in parameters.items()]
    command = ["qgis_process", "--json", "run", _id(name), "--", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)["results"]


def transformer(source, target):
    crs = QgsCoordinateReferenceSystem
    return QgsCoordinateTransform(crs(source), crs(target), QgsProject.instance())


def point_layer(longitude, latitude, crs="EPSG:4326", **columns):
    """A memory layer in `crs`, from degrees. A longitude of None gives no geometry."""
    columns = {name: v.tolist() if hasattr(v, "tolist") else list(v) for name, v in columns.items()}
    kinds = {float: "double", int: "long", str: "string(0)"}
    fields = "".join(
        f"&field={name}:{kinds[next((type(v) for v in values if v is not None), str)]}"
        for name, values in columns.items()
    )
    layer = QgsVectorLayer(f"Point?crs={crs}{fields}", "points", "memory")
    transform, features = transformer("EPSG:4326", crs), []
    for x, y, *values in zip(longitude, latitude, *columns.values()):
        feature = QgsFeature(layer.fields())
        if x is not None:
            feature.setGeometry(QgsGeometry.fromPointXY(transform.transform(QgsPointXY(x, y))))
        feature.setAttributes(values)
        features.append(feature)
    assert layer.dataProvider().addFeatures(features)[0]
    layer.updateExtents()
    return layer


def save(layer, path):
    """Write a layer to a file of the format that its extension names."""
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
    context = QgsProject.instance().transformContext()
    error, message, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(path), context, options
    )
    assert not error, message
    return str(path)


def records(layer):
    """An output's rows as dicts, with None for NULL and ``geometry`` as shapely's, in degrees."""
    import shapely

    layer = layer if isinstance(layer, QgsVectorLayer) else QgsVectorLayer(str(layer))
    assert layer.isValid()
    rows = []
    for feature in layer.getFeatures():
        values = [None if is_null(value) else value for value in feature.attributes()]
        geometry, shape = feature.geometry(), None
        if not geometry.isEmpty():
            geometry.transform(transformer(layer.crs(), "EPSG:4326"))
            shape = shapely.from_wkb(bytes(geometry.asWkb()))
        rows.append({**dict(zip(layer.fields().names(), values)), "geometry": shape})
    return rows
