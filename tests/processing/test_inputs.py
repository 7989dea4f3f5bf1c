"""Layers and files as people bring them give the clean layer's result, or name the cause."""

import json
from datetime import datetime

import numpy as np
import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QUrl

from poi_density_plugin.core.geodesy import GEOD
from tests.processing.driving import TEMPORARY, Log, point_layer, records, run, save, transformer

BERGEN, SEATTLE = (5.32, 60.39), (-122.33, 47.61)
#: Metres. Exact bearings put the estimate on the subject.
TOLERANCE = 0.5


def scene(subject=BERGEN, count=6):
    """Cameras 100 m away on one side, so that a wrong north moves the estimate by metres."""
    origin = [np.full(count, value, float) for value in subject]
    longitude, latitude, azimuth = GEOD.fwd(
        *origin, np.linspace(20, 130, count), np.full(count, 100.0)
    )
    return longitude.tolist(), latitude.tolist(), (azimuth % 360).tolist()


LONGITUDE, LATITUDE, AZIMUTH = scene()


def locate(layer, log=None, **parameters):
    outputs = {"ESTIMATES": TEMPORARY, "REJECTED": TEMPORARY}
    return run("locate", log, INPUT=layer, **{"METHOD": "lenth-mle", **outputs, **parameters})


def check(layer, subject=BERGEN, used=6, **parameters):
    """The reasons for the rejected rows, once the estimate has proved right."""
    results = locate(layer, **parameters)
    (estimate,) = records(results["ESTIMATES"])
    assert GEOD.inv(estimate["geometry"].x, estimate["geometry"].y, *subject)[2] < TOLERANCE
    assert estimate["n_obs"] == used
    return [row["reason"] for row in records(results["REJECTED"])]


def refused(layer, cause, **parameters):
    with pytest.raises(QgsProcessingException, match=cause):
        locate(layer, **parameters)


def layer_of(kind, shapes, values, field="azimuth:double", crs="EPSG:4326"):
    layer = QgsVectorLayer(f"{kind}?crs={crs}&field={field}", "points", "memory")
    for shape, row in zip(shapes, values):
        feature = QgsFeature(layer.fields())
        feature.setGeometry(QgsGeometry.fromWkt(shape))
        feature.setAttributes(row if isinstance(row, list) else [row])
        assert layer.dataProvider().addFeatures([feature])[0]
    return layer


def points(form="Point ({} {})", x=LONGITUDE, y=LATITUDE):
    return [form.format(*position) for position in zip(x, y)]


@pytest.mark.parametrize("name", ["azimuth", "Direction", "BEARING", "heading"])
def test_obvious_azimuth_fields_need_not_be_named(name):
    assert check(point_layer(LONGITUDE, LATITUDE, other=[1] * 6, **{name: AZIMUTH})) == []


def test_bad_azimuths_and_positions_are_counted_and_listed():
    text = [f" {angle:.4f}° ".replace(".", ",") for angle in AZIMUTH]
    bad = [None, "n/a", "left", "-9999", "-1", "10", "10"]
    layer = point_layer(
        [*LONGITUDE, *[5.3] * 5, None, 0], [*LATITUDE, *[60.4] * 6, 0], azimuth=text + bad
    )
    log = Log()
    reasons = check(layer, log=log)
    for reason, word in zip(
        reasons, ["missing", "missing", "unreadable", "unknown", "-1", "no position", "0, 0"]
    ):
        assert word in reason
    assert len(reasons) == 7 and "azimuth missing: 2" in log.text


@pytest.mark.parametrize(("unit", "turn"), [("radians", 2 * np.pi), ("gon", 400), ("mil", 6400)])
def test_units(unit, turn):
    longitude, latitude, azimuth = scene(count=36)
    layer = point_layer(longitude, latitude, azimuth=np.array(azimuth) * turn / 360)
    check(layer, used=36, AZIMUTH_UNIT=unit)
    if unit != "gon":  # which cannot be told from degrees
        refused(layer, unit)


def test_placeholders_and_weights():
    layer = point_layer(
        LONGITUDE * 2 + [5.3] * 2,
        LATITUDE * 2 + [60.4] * 2,
        azimuth=AZIMUTH + [0.0] * 6 + [77.0] * 2,
        user=[None] * 6 + ["blind"] * 6 + [None] * 2,
        weight=[1] * 12 + [0, -1],
    )
    *zeros, negative = check(layer, USER_FIELD="user", WEIGHT_FIELD="weight")
    assert len(zeros) == 6 and "placeholder" in zeros[0] and negative == "weight negative"


@pytest.mark.parametrize(
    ("kind", "time"),
    [
        ("string(0)", "2020:01:01 10:57:23"),
        ("string(0)", "2020-01-01T10:57:23+02:00"),
        ("date", QDate(2020, 1, 1)),
        ("datetime", QDateTime(datetime(2020, 1, 1, 10))),
        ("long", 1_577_872_800),
    ],
)
def test_mixed_north_references_with_each_kind_of_date(kind, time):
    longitude, latitude, azimuth = scene(SEATTLE)
    norths = ["T", "M", "true", "Magnetic", "", None]
    rows = [
        [angle - 15.5 * (north in ("M", "Magnetic")), north, time]
        for angle, north in zip(azimuth, norths)
    ]
    fields = f"azimuth:double&field=north:string(0)&field=time:{kind}"
    layer = layer_of("Point", points(x=longitude, y=latitude), rows, fields)
    check(layer, SEATTLE, NORTH_FIELD="north", TIME_FIELD="time")
    check(layer, SEATTLE, NORTH_FIELD="north", DECLINATION=15.5)
    refused(layer, "dates, or give a fixed declination", NORTH_FIELD="north")


def test_ambiguous_dates():
    layer = point_layer(LONGITUDE, LATITUDE, azimuth=AZIMUTH, day=["03/04/2019"] * 6)
    refused(layer, "ambiguous", NORTH="magnetic", TIME_FIELD="day")


@pytest.mark.parametrize(
    ("crs", "subject"),
    [
        ("EPSG:3857", BERGEN),
        ("EPSG:25833", BERGEN),
        ("EPSG:2263", (-73.98, 40.75)),
        ("EPSG:4326", (179.9993, -16.8)),
        ("EPSG:4326", (30, 85)),
        ("EPSG:3413", (30, 85)),
    ],
)
def test_any_crs_gives_the_same_place(crs, subject):
    longitude, latitude, azimuth = scene(subject)
    assert check(point_layer(longitude, latitude, crs, azimuth=azimuth), subject) == []


def test_outputs_do_not_wrap_round_the_world():
    longitude, latitude, azimuth = scene((179.9993, -16.8))
    assert min(longitude) < 0 < max(longitude)
    layer = point_layer(longitude, latitude, azimuth=azimuth)
    results = locate(layer, METHOD="sightline-density", FOOTPRINTS=TEMPORARY, SIGHTLINES=TEMPORARY)
    shapes = [
        row["geometry"] for name in ("FOOTPRINTS", "SIGHTLINES") for row in records(results[name])
    ]
    assert len(shapes) == 7 and max(shape.length for shape in shapes) < 0.1


def test_grid_north():
    project = transformer("EPSG:4326", "EPSG:25833").transform
    target = project(QgsPointXY(*BERGEN))
    grid = [project(QgsPointXY(*camera)).azimuth(target) for camera in zip(LONGITUDE, LATITUDE)]
    assert (grid[0] - AZIMUTH[0]) % 360 == pytest.approx(8.4, abs=0.1)
    check(point_layer(LONGITUDE, LATITUDE, "EPSG:25833", azimuth=grid), NORTH="grid")
    log = Log()
    check(point_layer(LONGITUDE, LATITUDE, azimuth=AZIMUTH), log=log, NORTH="grid")
    assert "no bearing was corrected" in log.text


def test_wrong_coordinate_systems_name_the_cause():
    layer = point_layer(LONGITUDE, LATITUDE, azimuth=AZIMUTH)
    layer.setCrs(QgsCoordinateReferenceSystem())
    refused(layer, "no CRS")
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:25832"))
    refused(layer, "look like degrees")
    layer = point_layer(LONGITUDE, LATITUDE, "EPSG:25832", azimuth=AZIMUTH)
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    refused(layer, "CRS is wrong")
    longitude, latitude, azimuth = scene(SEATTLE)
    for crs in ("EPSG:4326", "EPSG:4269"):
        refused(layer_of("Point", points(x=latitude, y=longitude), azimuth, crs=crs), "swapped")


@pytest.mark.parametrize(
    ("kind", "form"),
    [
        ("MultiPoint", "MultiPoint (({} {}))"),
        ("PointZ", "PointZ ({} {} 50)"),
        ("PointM", "PointM ({} {} 7)"),
        ("MultiPointZM", "MultiPointZM (({} {} 50 7))"),
    ],
)
def test_every_kind_of_point_and_empty_ones(kind, form):
    layer = layer_of(kind, [*points(form), f"{kind} EMPTY"], [*AZIMUTH, 10])
    assert check(layer) == ["no position"]


def test_selection_filter_and_unsaved_edits(tmp_path):
    layer = point_layer([*LONGITUDE, 5.321], [*LATITUDE, 60.391], azimuth=[*AZIMUTH, 77.0])
    layer = QgsVectorLayer(save(layer, tmp_path / "points.gpkg"))
    QgsProject.instance().addMapLayer(layer)
    layer.selectByIds([1, 2, 3, 4])
    check(QgsProcessingFeatureSourceDefinition(layer.id(), True), used=4)
    layer.setSubsetString("azimuth <> 77")
    check(layer)
    layer.setSubsetString("")
    layer.startEditing()
    layer.deleteFeature(1)
    layer.changeAttributeValue(7, layer.fields().indexOf("azimuth"), None)
    assert check(layer, used=5) == ["azimuth missing"]
    layer.rollBack()
    QgsProject.instance().removeMapLayer(layer)


def test_nothing_to_work_with():
    refused(layer_of("Point", [], []), "empty")
    refused(layer_of("Point", points(), [None] * 4 + [9999] * 2), "missing: 4; .* unknown: 2")


def test_group_values_stay_text_and_out_of_paths(tmp_path):
    names = ["7", "../up", '<b>"it\'s"', "a/b", "東京", None]
    layer = point_layer(LONGITUDE * 6, LATITUDE * 6, azimuth=AZIMUTH * 6, site=np.repeat(names, 6))
    folder = tmp_path / "rasters"
    results = locate(
        layer, METHOD="sightline-density", GROUP_FIELD="site", DENSITY_FOLDER=str(folder)
    )
    assert [row["group"] for row in records(results["ESTIMATES"])] == names
    assert [path.parent for path in tmp_path.rglob("*.tif")] == [folder] * 6


def test_fields_named_like_ours_still_write_to_geopackage(tmp_path):
    clashes = {name: ["x"] * 7 for name in ("fid", "geom", "Reason", "group", "residual")}
    layer = point_layer([*LONGITUDE, 5], [*LATITUDE, 60], azimuth=[*AZIMUTH, None], **clashes)
    results = locate(layer, SIGHTLINES=str(tmp_path / "s.gpkg"), REJECTED=str(tmp_path / "r.gpkg"))
    assert [row["input_fid"] for row in records(results["SIGHTLINES"])] == ["x"] * 6
    assert records(results["REJECTED"])[0]["reason"] == "azimuth missing"


@pytest.mark.parametrize("extension", ["gpkg", "shp", "geojson"])
@pytest.mark.parametrize("as_text", [False, True])
def test_saved_layers(tmp_path, extension, as_text):
    azimuth = [f"{angle:.5f}".replace(".", ",") for angle in AZIMUTH] if as_text else AZIMUTH
    layer = point_layer(
        [*LONGITUDE, None, 5], [*LATITUDE, None, 60], bearing=[*azimuth, None, None]
    )
    assert check(save(layer, tmp_path / f"ø.{extension}")) == ["no position", "azimuth missing"]


def test_a_shapefile_that_lost_its_prj(tmp_path):
    path = save(point_layer(LONGITUDE, LATITUDE, azimuth=AZIMUTH), tmp_path / "points.shp")
    (tmp_path / "points.prj").unlink()
    refused(path, "no CRS")


def test_geojson_with_a_bom_and_mixed_types(tmp_path):
    values = [*AZIMUTH[:3], *map(str, AZIMUTH[3:])]
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": position},
            "properties": {"azimuth": value},
        }
        for *position, value in zip(LONGITUDE, LATITUDE, values)
    ]
    text = json.dumps({"type": "FeatureCollection", "features": features})
    (tmp_path / "points.geojson").write_text(text, "utf-8-sig")
    layer = QgsVectorLayer(str(tmp_path / "points.geojson"))
    if records(layer)[0]["azimuth"] is None:  # as QGIS 3.22 reads a field of mixed types
        refused(layer, 'Every value in field "azimuth" is empty')
    else:
        assert check(layer) == []


def sheet(mark="."):
    rows = [
        [f"{v:.8f}".replace(".", mark) for v in row] for row in zip(LONGITUDE, LATITUDE, AZIMUTH)
    ]
    return [["lon", "lat", "bearing", "site"], *([*row, "Bryggen"] for row in rows)]


def table_to_points(path):
    given = {"XFIELD": "lon", "YFIELD": "lat", "TARGET_CRS": "EPSG:4326", "OUTPUT": TEMPORARY}
    return run("native:createpointslayerfromtable", INPUT=str(path), **given)["OUTPUT"]


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", "."), (";", ","), ("\t", ",")])
def test_csv_with_a_bom_and_blank_rows(tmp_path, delimiter, mark):
    lines = [delimiter.join(row) for row in sheet(mark)]
    lines[3:3] = ["", delimiter * 3]
    path = tmp_path / "field notes.csv"
    path.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    address = QUrl.fromLocalFile(str(path)).toString()
    options = f"?delimiter={delimiter.replace(chr(9), '%5Ct')}&decimalPoint={mark}&xField=lon&yField=lat&crs=EPSG:4326"  # noqa: E501
    check(QgsVectorLayer(address + options, "notes", "delimitedtext"), GROUP_FIELD="site")
    refused(str(path), "Create points layer from table")
    if mark == ".":
        check(table_to_points(path), GROUP_FIELD="site")
    else:
        refused(table_to_points(path), "decimal separator")


def test_xlsx_with_numbers_text_and_a_blank_row(tmp_path):
    from osgeo import ogr

    book = ogr.GetDriverByName("XLSX").CreateDataSource(str(tmp_path / "notes.xlsx"))
    page, (header, *rows) = book.CreateLayer("notes"), sheet()
    for name, kind in zip(header, [ogr.OFTReal] * 2 + [ogr.OFTString] * 2):
        page.CreateField(ogr.FieldDefn(name, kind))
    for row in [*rows[:2], [], *rows[2:]]:
        feature = ogr.Feature(page.GetLayerDefn())
        for index, value in enumerate(row):
            feature.SetField(index, value.replace(".", ",") + "°" if index == 2 else value)
        page.CreateFeature(feature)
    del page, book
    check(table_to_points(tmp_path / "notes.xlsx"), GROUP_FIELD="site")
