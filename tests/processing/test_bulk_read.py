"""The quick way of reading a file gives the rows that QGIS would, or steps aside."""

import numpy as np
import pytest
from osgeo import ogr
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
    filtered.setSubsetString("SELECT * FROM points WHERE whole > 0")
    edited.startEditing()
    computed.addExpressionField("1", QgsField("computed", points.fields().field("real").type()))
    multipoints = run("native:promotetomulti", INPUT=points, OUTPUT=str(tmp_path / "m.gpkg"))

    assert not is_bulk(filtered, NUMBERS)
    assert not is_bulk(edited, NUMBERS)
    assert not is_bulk(computed, ["computed"])
    assert not is_bulk(multipoints["OUTPUT"], NUMBERS)
    assert not is_bulk(QgsProcessingFeatureSourceDefinition(path, featureLimit=5), NUMBERS)
    edited.rollBack()


def read_both_ways(source, names, monkeypatch):
    """Asserts that they agree, and says whether the quick way was taken."""
    by_feature = read(source, names)
    with monkeypatch.context() as patch:
        patch.setattr(bulk_read, "MIN_FEATURES", 0)
        assert read(source, names) == by_feature
        return is_bulk(source, names)


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".fgb"])
@pytest.mark.parametrize("subset", ["whole > 0", "\"text\" = 'Köln' OR real IS NULL"])
def test_a_filtered_layer(points, tmp_path, monkeypatch, suffix, subset):
    points = run("native:removenullgeometries", INPUT=points, OUTPUT=TEMPORARY)["OUTPUT"]
    layer = QgsVectorLayer(save(points, tmp_path / f"points{suffix}"))
    assert layer.setSubsetString(subset)
    assert 0 < layer.featureCount() < points.featureCount()
    is_quick = read_both_ways(layer, ["real", "gappy"], monkeypatch)
    assert is_quick or suffix != ".gpkg"


@pytest.mark.parametrize(("name", "is_quick"), [("Mill", True), ("Köln", False)])
def test_the_text_of_a_shapefile(tmp_path, monkeypatch, name, is_quick):
    points = point_layer([1, 2, 3, 4], [5, 6, 7, 8], text=[name, None, "", " a b "])
    assert read_both_ways(save(points, tmp_path / "p.shp"), ["text"], monkeypatch) == is_quick


@pytest.mark.parametrize(
    ("text", "is_quick"),
    [
        ("2019-08-21T10:57:23.120Z", True),
        ("2019-08-21T10:57:23", True),
        ("2019-08-21T10:57:23.999+05:30", True),
        ("2019-08-21T10:57:23.123456Z", None),
        ("2019/08/21 10:57:23", None),
        ("2019-08-21", None),
        ("soon", None),
    ],
)
@pytest.mark.parametrize("count", [2, 20])  # GDAL packs a mostly empty column in another way
def test_times(tmp_path, monkeypatch, count, text, is_quick):
    path = save(point_layer(range(count), range(count)), tmp_path / "points.gpkg")
    file = ogr.Open(path, 1)
    file.GetLayer().CreateField(ogr.FieldDefn("time", ogr.OFTDateTime))
    file.ExecuteSQL(f"UPDATE points SET time = '{text}' WHERE fid = 1")
    file.ExecuteSQL("UPDATE points SET time = '2020-01-01T00:00:00.000Z' WHERE fid = 2")
    del file
    was_quick = read_both_ways(path, ["time"], monkeypatch)
    assert is_quick is None or was_quick == bulk_read.GIVES_TIMES_AS_TEXT


def test_copies_of_repeated_features_in_any_order(points):
    layer, ids = Layer(call_for(points)), np.array([9, 2, 9, 50, 2, 9, 777])
    for total in (50, 5000):  # by going through them all, and by asking for a few
        found = {place: own[1] for place, _, own in layer.copies(ids, total)}
        assert found == {place: own - 26 for place, own in enumerate(ids[:-1].tolist())}
