"""Spreadsheets and GPS files."""

import csv
import zipfile
from xml.etree import ElementTree

import pytest
import shapely
from qgis.core import QgsProcessingException

from simulation.photo_files import gps, jpeg
from tests.processing.driving import TEMPORARY, Log, point_layer, records, run

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", "\t=1", " =1", "of:=1+1"]
PLAIN = ["-12.5", "+3", "-1e-3", "-", "a=b"]


def fixes(names=("fox & <cub>",), crs="EPSG:32633", **columns):
    """Three bearings on 13°E 51°N for each name, and one that fixes nothing."""
    count = len(names)
    return point_layer(
        [12.999, 13.0, 13.001] * count + [13.0],
        [51.0, 50.999, 51.0] * count + [51.0],
        crs,
        azimuth=[90.0, 0.0, 270.0] * count + [0.0],
        animal=[name for name in names for _ in range(3)] + ["alone"],
        **columns,
    )


def locate(layer, log=None, **outputs):
    outputs = {name: str(value) for name, value in outputs.items()}
    return run("locate", log, INPUT=layer, GROUP_FIELD="animal", METHOD="lenth-mle", **outputs)


def rows_of(path):
    with open(path, newline="", encoding="utf-8-sig") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


@pytest.mark.parametrize("ending", ["csv", "xlsx", "ods"])
def test_points_have_their_coordinates(tmp_path, ending):
    layer = locate(fixes(), ESTIMATES=TEMPORARY)["ESTIMATES"]
    (point,) = [f.geometry().asPoint() for f in layer.getFeatures() if f.hasGeometry()]
    rows = records(locate(fixes(), ESTIMATES=tmp_path / f"e.{ending}")["ESTIMATES"])
    (placed,) = [(float(row["x"]), float(row["y"])) for row in rows if row["x"]]
    assert len(rows) == 2 and placed == pytest.approx((point.x(), point.y()), abs=1e-3)


def test_copied_rows_keep_their_own_x_and_lines_have_their_shape(tmp_path):
    layer = point_layer(
        [13, 13.1, 13.2], [51] * 3, azimuth=["45", "?", "315"], animal=["a"] * 3, x=[1, 2, 3]
    )
    locate(layer, REJECTED=tmp_path / "r.csv", SIGHTLINES=tmp_path / "s.csv")
    (rejected,) = rows_of(tmp_path / "r.csv")
    assert (rejected["input_x"], float(rejected["x"]), float(rejected["y"])) == ("2", 13.1, 51)
    assert shapely.from_wkt(rows_of(tmp_path / "s.csv")[0]["wkt_geom"]).coords[0] == (13, 51)


def test_text_reaches_a_csv_as_text_and_numbers_as_numbers(tmp_path):
    texts = FORMULAS[:-1] + PLAIN
    count = 3 * len(texts) + 1
    columns = {"note": (texts * 4)[:count], "depth": [-1.5] * count, "@sum": [1] * count}
    locate(fixes(texts, **columns), SIGHTLINES=tmp_path / "s.csv", ESTIMATES=tmp_path / "e.csv")
    rows = rows_of(tmp_path / "s.csv")
    assert {row["note"] for row in rows} == {*(f"'{text}" for text in FORMULAS[:-1]), *PLAIN}
    assert {float(row["depth"]) for row in rows} == {-1.5} and "'@sum" in rows[0]
    assert "'=1+1" in {row["group"] for row in rows_of(tmp_path / "e.csv")}


@pytest.mark.parametrize(("ending", "sign"), [("xlsx", b"<f>"), ("ods", b"table:formula")])
def test_a_workbook_has_no_formula(tmp_path, ending, sign):
    path = locate(fixes(FORMULAS), ESTIMATES=tmp_path / f"e.{ending}")["ESTIMATES"]
    with zipfile.ZipFile(path) as book:
        assert not any(sign in book.read(name) for name in book.namelist())
    assert "=1+1" in {row["group"] for row in records(path)}


def test_estimates_are_named_waypoints_in_degrees(tmp_path):
    path, log = tmp_path / "fixes.gpx", Log()
    path.write_text("old")
    locate(fixes(), log, ESTIMATES=path)
    (point,) = ElementTree.parse(path).findall("{*}wpt")
    assert (float(point.get("lon")), float(point.get("lat"))) == pytest.approx((13, 51), abs=1e-5)
    assert point.findtext("{*}name") == "fox & <cub>"
    assert "status: located" in point.findtext("{*}desc")
    assert "Left out: 1" in log.text


def test_outlines_are_tracks(tmp_path):
    path = run("locate", INPUT=fixes(), FOOTPRINTS=str(tmp_path / "f.gpx"))["FOOTPRINTS"]
    (track,) = records(path)
    assert track["geometry"].envelope.contains(shapely.Point(13, 51))


def test_a_table_is_no_gpx(tmp_path):
    (tmp_path / "a.jpg").write_bytes(jpeg(**gps()))
    (tmp_path / "r.gpx").write_text("old")
    with pytest.raises(QgsProcessingException, match="GPX cannot hold"):
        run("importphotos", FOLDER=str(tmp_path), REJECTED=str(tmp_path / "r.gpx"))
    assert (tmp_path / "r.gpx").read_text() == "old"
