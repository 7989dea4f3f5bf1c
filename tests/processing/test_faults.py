"""What goes wrong on real machines: each gives a clear message and harms nothing."""

import json
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingOutputLayerDefinition,
    QgsVectorLayer,
)

from poi_density_plugin.core.errors import Cancelled
from tests.processing.driving import TEMPORARY, Log, records, run, save
from tests.processing.test_locate import metres_off, survey


@pytest.fixture
def source(tmp_path):
    return Path(save(survey(count=3000), tmp_path / "in.gpkg"))


def command(source, **parameters):
    arguments = [f"{name}={value}" for name, value in {"INPUT": source, **parameters}.items()]
    return subprocess.run(
        ["qgis_process", "--json", "run", "poidensity:locate", "--", *arguments],
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("spelling", ["{}.gpkg", "{}", "ogr:dbname='{}.gpkg' table=\"in\" (geom)"])
def test_an_output_that_is_the_input(source, spelling):
    source = source.rename(source.with_name("not named after its table.gpkg"))
    before = source.read_bytes()
    with pytest.raises(QgsProcessingException, match="ESTIMATES would overwrite INPUT"):
        run("locate", INPUT=str(source), ESTIMATES=spelling.format(source.with_suffix("")))
    assert source.read_bytes() == before


def test_outputs_may_be_other_tables_of_the_inputs_geopackage(source):
    tables = {
        name: f"ogr:dbname='{source}' table=\"{name}\" (geom)"
        for name in ("ESTIMATES", "FOOTPRINTS")
    }
    for _ in range(2):  # the second run replaces the tables and their styles
        results = run("locate", INPUT=f"{source}|layername=in", **tables)
    assert len(records(results["ESTIMATES"])) == len(records(results["FOOTPRINTS"])) == 1
    assert QgsVectorLayer(results["ESTIMATES"]).renderer().type() == "categorizedSymbol"
    assert QgsVectorLayer(f"{source}|layername=in").featureCount() == 3000


def test_a_raster_needs_its_extension_before_any_work(source, tmp_path):
    with pytest.raises(QgsProcessingException, match="end its name with"):
        run("locate", INPUT=str(source), DENSITY=str(tmp_path / "d"), ESTIMATES=str(tmp_path / "e"))
    assert not list(tmp_path.glob("e*"))


def test_results_name_the_file_that_qgis_really_wrote(source, tmp_path):
    results = run("locate", INPUT=str(source), METHOD="average", ESTIMATES=str(tmp_path / "E.SHP"))
    assert len(records(results["ESTIMATES"])) == 1


def test_two_outputs_in_one_file(source, tmp_path):
    with pytest.raises(QgsProcessingException, match="FOOTPRINTS would overwrite ESTIMATES"):
        run(
            "locate",
            INPUT=str(source),
            **dict.fromkeys(["ESTIMATES", "FOOTPRINTS"], str(tmp_path / "o.gpkg")),
        )


@pytest.mark.parametrize("output", ["DENSITY", "ESTIMATES"])
def test_an_unwritable_output(source, output):
    name = "out.tif" if output == "DENSITY" else "out.gpkg"
    with pytest.raises(QgsProcessingException, match=r"Could not write.*is not a folder"):
        run("locate", INPUT=str(source), **{output: str(source / name)})


def test_a_locked_geopackage(source, tmp_path, monkeypatch):
    monkeypatch.setenv("SQLITE_BUSY_TIMEOUT", "50")
    other = save(survey(), tmp_path / "other.gpkg")
    holder = sqlite3.connect(other)
    holder.execute("BEGIN EXCLUSIVE")
    done = command(source, ESTIMATES=f"ogr:dbname='{other}' table=\"new\" (geom)")
    holder.close()
    assert done.returncode and "Could not write" in done.stderr and "Traceback" not in done.stderr
    assert len(records(other)) == 20


@pytest.mark.parametrize("percent", [10, 40, 75, 97])
def test_a_cancel_leaves_nothing(source, tmp_path, percent):
    log, folder = Log(), tmp_path / "out"
    log.progressChanged.connect(lambda done: done >= percent and log.cancel())
    outputs = {"DENSITY": str(folder / "d.tif"), "SIGHTLINES": str(folder / "s.gpkg")}
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("locate", log, INPUT=str(source), METHOD="sightline-density", **outputs)
    assert not list(folder.glob("*"))


@pytest.mark.parametrize("fault", [Cancelled, ZeroDivisionError])
def test_runs_that_stop_while_copying_rows_leave_the_input_readable(tmp_path, monkeypatch, fault):
    def stop(*_):
        raise fault

    opened, features = [], QgsProcessingFeatureSource.getFeatures
    monkeypatch.setattr(
        QgsProcessingFeatureSource,
        "getFeatures",
        lambda *arguments: opened.append(features(*arguments)) or opened[-1],
    )
    monkeypatch.setattr("poi_density_plugin.processing.outputs.sinks._reader", lambda _: stop)
    layer = QgsVectorLayer(save(survey(), tmp_path / "in.gpkg"))
    for _ in range(6):
        with pytest.raises(QgsProcessingException):
            run("locate", INPUT=layer, METHOD="average", SIGHTLINES=TEMPORARY)
        assert opened and all(iterator.isClosed() for iterator in opened)  # or the fifth run hangs
    assert len(records(layer)) == 20


def test_batch_modes_blank_outputs_are_not_wanted():
    algorithm = QgsApplication.processingRegistry().algorithmById("poidensity:locate")
    blank = QgsProcessingOutputLayerDefinition("")
    outputs = {each.name(): blank for each in algorithm.destinationParameterDefinitions()}
    outputs.update(DENSITY_FOLDER="", ESTIMATES=TEMPORARY)
    assert list(run("locate", INPUT=survey(), **outputs)) == ["ESTIMATES"]


def test_a_drive_that_is_not_there(source, monkeypatch):
    """Only on Windows can a path have no part that exists."""
    monkeypatch.setattr(
        "poi_density_plugin.processing.outputs.destinations._exists", lambda _: False
    )
    with pytest.raises(QgsProcessingException, match=r"Could not write.*no drive"):
        run("locate", INPUT=str(source), ESTIMATES=str(source.with_name("e.gpkg")))


def test_two_runs_at_once(source, tmp_path):
    def locate(name):
        done = command(source, DENSITY=tmp_path / "shared.tif", ESTIMATES=tmp_path / name)
        return records(json.loads(done.stdout)["results"]["ESTIMATES"])[0]

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(locate, ["a.gpkg", "b.gpkg"])
    assert metres_off(first) == metres_off(second) < 5
    assert not list(tmp_path.glob(".*"))


def test_a_large_table_whose_name_is_not_ascii(tmp_path):
    source = save(survey(count=6000), tmp_path / "Zürich.gpkg")
    results = run("locate", INPUT=source, METHOD="average", ESTIMATES=TEMPORARY)
    assert records(results["ESTIMATES"])[0]["n_obs"] == 6000
