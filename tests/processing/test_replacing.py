"""What was at an output's place stays whole until the new result is, and its neighbours always."""

import gc
import resource
import signal
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsRemappingSinkDefinition,
    QgsVectorLayer,
)

from tests.processing.driving import Log, point_layer, records, run, run_in_background, save
from tests.processing.test_locate import survey

ENDINGS = [
    "gpkg",
    "shp",
    "geojson",
    "json",
    "csv",
    "xlsx",
    "ods",
    "gpx",
    "kml",
    "gml",
    "fgb",
    "sqlite",
    "tab",
]


def lines(path, count=20, log=None):
    return run("locate", log, INPUT=survey(count=count), METHOD="average", SIGHTLINES=path)[
        "SIGHTLINES"
    ]


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return list(database.iterdump())


@contextmanager
def full_after(size):
    """No file can grow past `size` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_old_result_outlasts_a_cancel_and_a_full_disk(tmp_path, ending):
    path = str(tmp_path / f"lines.{ending}")
    assert len(records(lines(path))) == 20
    before, log = files(tmp_path), Log()
    log.progressChanged.connect(lambda done: done > 78 and log.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        lines(path, 4500, log)
    assert files(tmp_path) == before
    with pytest.raises(QgsProcessingException, match="Could not write"), full_after(100_000):
        lines(path, 4500)
    assert files(tmp_path) == before
    assert len(records(lines(path, 30))) == 30
    assert not list(tmp_path.glob(".*"))


def test_a_file_that_lacks_only_its_last_bytes_is_not_taken_for_whole(tmp_path):
    size = Path(lines(str(tmp_path / "whole.csv"), 1000)).stat().st_size
    with pytest.raises(QgsProcessingException, match="Could not write"), full_after(size - 5):
        lines(str(tmp_path / "cut.csv"), 1000)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_an_old_raster_outlasts_a_full_disk_and_so_do_the_runs_other_outputs(tmp_path):
    outputs = {"DENSITY": str(tmp_path / "d.tif"), "ESTIMATES": str(tmp_path / "e.csv")}
    run("locate", INPUT=survey(), **outputs)
    before = files(tmp_path)
    with pytest.raises(QgsProcessingException, match=r"write.*d\.tif"), full_after(200_000):
        run("locate", INPUT=survey(count=300), METHOD="sightline-density", CELL_SIZE=1, **outputs)
    assert files(tmp_path) == before


@pytest.mark.parametrize("room", [0, 50_000, 200_000, 300_000])
def test_a_disk_that_fills_while_a_table_is_replaced(tmp_path, room):
    """The draft fits, since the limit is on each file, but the larger GeoPackage cannot grow."""
    path = Path(save(survey(count=9000), tmp_path / "mine.gpkg")).rename(tmp_path / "all.gpkg")
    lines(str(path))
    with closing(sqlite3.connect(path)) as database:  # or the table would fit into the log file
        database.execute("PRAGMA journal_mode=DELETE")
    before, limit = dump(path), path.stat().st_size + room
    with pytest.raises(QgsProcessingException, match="Could not write"), full_after(limit):
        lines(str(path), 2500)
    assert dump(path) == before


@pytest.mark.parametrize("ending", ["gpkg", "sqlite"])
def test_a_plain_path_keeps_the_other_tables_while_they_are_open(tmp_path, ending):
    path = Path(save(survey(), tmp_path / f"mine.{ending}")).rename(tmp_path / f"all.{ending}")
    mine = QgsVectorLayer(f"{path}|layername=mine")
    before = records(mine)
    for count in (30, 40):
        result = lines(str(path), count)
        assert result == f"{path}|layername=all"
        assert len(records(result)) == count
    assert records(mine) == records(f"{path}|layername=mine") == before


@pytest.mark.parametrize("name", ["lines", 'it\'s "mine"; Zürich'])
@pytest.mark.parametrize("mode", [gdal.DontUseExceptions, gdal.UseExceptions])
def test_a_second_result_is_like_the_first(tmp_path, name, mode, request):
    request.addfinalizer(gdal.UseExceptions if gdal.GetUseExceptions() else gdal.DontUseExceptions)
    mode()

    def describe():
        layer = QgsVectorLayer(lines(str(tmp_path / f"{name}.gpkg")))
        with closing(sqlite3.connect(layer.source())) as database:
            assert "part_" not in str(database.execute("SELECT * FROM sqlite_master").fetchall())
        kinds = [(field.name(), field.typeName()) for field in layer.fields()]
        look = layer.renderer().dump()
        return layer.source(), kinds, layer.crs(), layer.hasSpatialIndex(), look, records(layer)

    assert describe() == describe()
    assert not [each for each in gc.get_objects() if isinstance(each, gdal.Dataset)]


def test_a_file_is_loaded_under_its_own_name(tmp_path):
    path = str(tmp_path / "e.gpkg")
    output = QgsProcessingOutputLayerDefinition(path, QgsProject.instance())
    is_done, results, context = run_in_background("locate", INPUT=survey(), ESTIMATES=output)
    assert is_done and list(context.layersToLoadOnCompletion()) == [results["ESTIMATES"]] == [path]


def test_rows_are_appended_only_by_a_run_that_ends_well(tmp_path):
    path, log = lines(str(tmp_path / "lines.gpkg")), Log()
    output = QgsProcessingOutputLayerDefinition(path)
    output.setRemappingDefinition(QgsRemappingSinkDefinition())
    log.progressChanged.connect(lambda done: done > 78 and log.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("locate", log, INPUT=survey(), SIGHTLINES=output, DENSITY="TEMPORARY_OUTPUT")
    assert len(records(path)) == 20
    lines(output)
    assert len(records(path)) == 40


def test_a_shapefiles_old_index_goes(tmp_path):
    (tmp_path / "lines.qix").write_text("of other rows")
    lines(str(tmp_path / "lines.shp"))
    assert not (tmp_path / "lines.qix").exists()


def test_the_users_style_is_left_alone(tmp_path):
    path, log = str(tmp_path / "survey.tif"), Log()
    survey().saveNamedStyle(str(tmp_path / "survey.qml"))
    before = (tmp_path / "survey.qml").read_bytes()
    run("locate", log, INPUT=survey(), DENSITY=path)
    assert (tmp_path / "survey.qml").read_bytes() == before
    assert "No style is saved for survey.tif" in log.text


def test_our_style_is_the_users_once_they_have_saved_over_it(tmp_path):
    layer = QgsVectorLayer(lines(str(tmp_path / "lines.geojson")))
    layer.setOpacity(0.123)
    layer.saveNamedStyle(layer.styleURI())
    assert QgsVectorLayer(lines(str(tmp_path / "lines.geojson"))).opacity() == 0.123


def test_a_layer_of_the_same_name_is_not_restyled(tmp_path):
    mine = save(survey(), tmp_path / "survey.shp")
    run("locate", INPUT=mine, ESTIMATES=str(tmp_path / "survey.geojson"))
    assert QgsVectorLayer(mine).renderer().type() == "singleSymbol"


@pytest.mark.parametrize(
    "runs", [["DENSITY ESTIMATES"] * 2, ["DENSITY", "ESTIMATES"], ["ESTIMATES", "DENSITY"]]
)
@pytest.mark.parametrize("ending", ["shp", "gpkg", "tab"])
def test_a_raster_and_points_of_one_name_each_open_styled(tmp_path, runs, ending):
    (tmp_path / "res.pdf").write_text("a report")
    paths = {"DENSITY": str(tmp_path / "res.tif"), "ESTIMATES": str(tmp_path / f"res.{ending}")}
    for names in runs:
        run("locate", INPUT=survey(), **{name: paths[name] for name in names.split()})
    raster, points = QgsRasterLayer(paths["DENSITY"]), QgsVectorLayer(paths["ESTIMATES"])
    assert raster.renderer().type() == "singlebandpseudocolor"
    assert points.renderer().type() == "categorizedSymbol"


def densities(folder, names):
    x, y = np.tile([[12.999, 13.0, 13.001], [51.0, 50.999, 51.0]], len(names))
    layer = point_layer(x, y, azimuth=[90.0, 0.0, 270.0] * len(names), site=np.repeat(names, 3))
    run("locate", INPUT=layer, GROUP_FIELD="site", DENSITY_FOLDER=str(folder))
    return sorted(path.name for path in folder.iterdir())


def test_the_density_folder_holds_one_runs_rasters_and_the_users_files(tmp_path):
    densities(tmp_path, ["a", "b"])
    (tmp_path / "kept.tif").write_bytes((tmp_path / "a.tif").read_bytes())
    (tmp_path / "dem.tif").write_text("mine")
    expected = ["b.qml", "b.tif", "c.qml", "c.tif", "dem.tif", "kept.tif"]
    assert densities(tmp_path, ["b", "c"]) == expected
    before = files(tmp_path)
    with pytest.raises(QgsProcessingException, match=r"would overwrite.*dem\.tif"):
        densities(tmp_path, ["b", "dem"])
    assert files(tmp_path) == before
