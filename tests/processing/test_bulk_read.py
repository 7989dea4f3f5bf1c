"""The quick way of reading a file gives the rows that QGIS would, or steps aside."""

import numpy as np
import pytest
from qgis.core import (
    QgsApplication,
    QgsField,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)

from poi_density_plugin.core.job import SERIAL_JOB
from poi_density_plugin.processing.framework.call import Call
from poi_density_plugin.processing.inputs import bulk_read
from poi_density_plugin.processing.inputs.layers import Layer
from tests.processing.driving import TEMPORARY, Log, point_layer, run, save

NUMBERS = ["real", "whole", "gappy"]


@pytest.fixture
def points():
    rng = np.random.default_rng(0)
    longitude = [None if i % 7 == 3 else x for i, x in enumerate(rng.uniform(10, 11, 50))]
    return point_layer(
        longitude,
        rng.uniform(50, 51, 50),
        real=[None if i % 5 == 1 else i / 3 for i in range(50)],
        whole=list(range(-25, 25)),
        gappy=[None if i % 4 == 1 else 2**55 + i for i in range(50)],
        text=(["Köln", None, "", "東京", "12,5"] * 10),
    )


def call_for(source):
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    algorithm = QgsApplication.processingRegistry().algorithmById("poidensity:locate")
    return Call(algorithm, {"INPUT": source}, context, Log())


def read(source, names):
    rows, x, y = Layer(call_for(source)).read_points(names, SERIAL_JOB)
    return [repr(column.tolist()) for column in (rows.feature_ids, x, y, *rows.columns.values())]


def is_bulk(source, names):
    return bulk_read.read_in_bulk(call_for(source), "INPUT", names, SERIAL_JOB) is not None


@pytest.mark.parametrize("with_z", [False, True])
@pytest.mark.parametrize(("suffix", "names"), [(".gpkg", [*NUMBERS, "text"]), (".shp", NUMBERS)])
def test_the_same_rows_as_by_feature(points, tmp_path, monkeypatch, suffix, names, with_z):
    if with_z:
        points = run("native:setzvalue", INPUT=points, OUTPUT=TEMPORARY)["OUTPUT"]
    path = save(points, tmp_path / f"points{suffix}")
    by_feature = read(path, names)
    monkeypatch.setattr(bulk_read, "MIN_FEATURES", 0)
    assert is_bulk(path, names)
    assert read(path, names) == by_feature


def test_it_steps_aside_where_qgis_sees_something_else(points, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk_read, "MIN_FEATURES", 0)
    path = save(points, tmp_path / "points.gpkg")
    filtered, edited, computed = (QgsVectorLayer(path) for _ in range(3))
    filtered.setSubsetString("whole > 0")
    edited.startEditing()
    computed.addExpressionField("1", QgsField("computed", points.fields().field("real").type()))
    multipoints = run("native:promotetomulti", INPUT=points, OUTPUT=str(tmp_path / "m.gpkg"))

    assert not is_bulk(filtered, NUMBERS)
    assert not is_bulk(edited, NUMBERS)
    assert not is_bulk(computed, ["computed"])
    assert not is_bulk(multipoints["OUTPUT"], NUMBERS)
    assert not is_bulk(QgsProcessingFeatureSourceDefinition(path, featureLimit=5), NUMBERS)
    edited.rollBack()
