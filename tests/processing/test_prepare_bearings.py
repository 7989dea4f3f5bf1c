import zipfile

import numpy as np
import pytest
from qgis.core import QgsProcessingException, QgsVectorLayer

from poi_density_plugin.processing.framework.resources import RESOURCES
from tests.processing.driving import (
    TEMPORARY,
    Log,
    point_layer,
    qgis_process,
    records,
    run,
    run_in_background,
    save,
)

SHEET = RESOURCES / "sample/made_up_sheet.csv"
TUTORIAL = {
    "INPUT": str(SHEET),
    "AZIMUTH_FIELDS": "bearing1;bearing2;bearing3",
    "NO_DATA": "999",
    "NORTH": "grid",
    "CRS": "EPSG:32632",
    "STATIONS": str(RESOURCES / "sample/made_up_stations.csv"),
    "STATION_FIELDS": "station1;station2;station3",
    "DATE_FIELD": "date",
    "TIME_FIELD": "time",
    "DATE_ORDER": "dmy",
    "INDIVIDUAL_FIELD": "animal",
}


def prepare(log=None, **parameters):
    results = run("preparebearings", log, OUTPUT=TEMPORARY, REJECTED=TEMPORARY, **parameters)
    return records(results["OUTPUT"]), records(results["REJECTED"])


def essence(rows):
    names = ("azimuth", "group", "individual", "user", "time")
    return [(*(row[name] for name in names), row["geometry"].wkt) for row in rows]


def places(rows):
    return np.array([row["geometry"].coords[0] for row in rows])


@pytest.fixture
def typed(tmp_path):
    def write(text, name="sheet.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return str(tmp_path / name)

    return write


def test_the_tutorial_goes_from_the_sheet_to_fixes(tmp_path):
    bearings, rejected = tmp_path / "bearings.gpkg", tmp_path / "rejected.csv"
    qgis_process("preparebearings", **TUTORIAL, OUTPUT=bearings, REJECTED=rejected)
    assert [(row["bearing_field"], row["reason"]) for row in records(rejected)] == [
        ("bearing3", "azimuth is the code for no bearing"),
        ("bearing2", 'station "Bran" not found'),
        ("bearing2", "azimuth far above 360°, unlike the others"),
    ]
    first = records(bearings)[0]
    assert (first["individual"], first["user"], first["date"]) == ("fox", "Ridge", "2/5/24")
    assert first["time"].toUTC().toString("yyyy-MM-dd hh:mm") == f"2024-05-02 {first['input_time']}"
    # 1.41° east of the central meridian at 60.2° north
    assert first["azimuth"] - float(first["bearing1"]) == pytest.approx(1.224, abs=0.005)
    layer = QgsVectorLayer(str(bearings))
    assert layer.crs().authid() == "EPSG:32632"
    assert [category.label() for category in layer.renderer().categories()][2:4] == ["fox", "hare"]

    fixes = run("locate", INPUT=layer, GROUP_FIELD="group", METHOD="lenth-mle", ESTIMATES=TEMPORARY)
    assert len(places(records(fixes["ESTIMATES"]))) == 20
    with pytest.raises(QgsProcessingException, match="twice"):
        run("locate", INPUT=layer, GROUP_FIELD="group", NORTH="grid", ESTIMATES=TEMPORARY)


def test_typed_fields_and_workbooks_give_what_text_gives(tmp_path):
    expected = essence(prepare(**TUTORIAL)[0])
    detected = QgsVectorLayer(f"{SHEET.as_uri()}?geomType=none", "sheet", "delimitedtext")
    for source in (detected, save(detected, tmp_path / "sheet.xlsx")):
        output = str(tmp_path / "out.gpkg")
        run("preparebearings", **TUTORIAL | {"INPUT": source, "OUTPUT": output})
        assert essence(records(output)) == expected


def test_a_workbook_that_qgis_misreads_names_the_cause(typed, tmp_path):
    text = typed("lon,lat,bearing,day\n15,45,10,2024-06-10\n")
    with pytest.raises(QgsProcessingException, match=r"Field1, .*header row for data"):
        prepare(INPUT=save(QgsVectorLayer(text), tmp_path / "text.xlsx"))
    detected = QgsVectorLayer(f"file://{text}?geomType=none", "sheet", "delimitedtext")
    mac = tmp_path / "mac.xlsx"
    with zipfile.ZipFile(save(detected, tmp_path / "a.xlsx")) as a, zipfile.ZipFile(mac, "w") as b:
        for name in a.namelist():
            b.writestr(
                name, a.read(name).replace(b"<sheets>", b'<workbookPr date1904="1"/><sheets>')
            )
    with pytest.raises(QgsProcessingException, match="1904"):
        prepare(INPUT=str(mac), DATE_FIELD="day")


def test_a_station_layer_in_another_crs_beside_typed_coordinates(typed):
    stations = point_layer([15.0], [45.0], "EPSG:3857", name=["Mast"])
    sheet = typed("at;E;N;Bearing\nmast;;;10\n;500000,0;5000000,0;20,5\nPit;;;30\n")
    given = {"STATIONS": stations, "STATION_FIELDS": "at", "X_FIELD": "e", "Y_FIELD": "n"}
    kept, rejected = prepare(INPUT=sheet, CRS="EPSG:32633", **given)
    assert places(kept) == pytest.approx(np.array([[15, 45], [15, 45.153477]]), abs=1e-6)
    assert [row["azimuth"] for row in kept] == [10, 20.5]
    assert [(row["reason"], row["geometry"]) for row in rejected] == [
        ('station "Pit" not found', None)
    ]


def test_a_station_table_s_coordinate_fields_can_be_chosen(typed):
    given = {
        "INPUT": typed("site,bearing,x,y\nA,10,1,1\n"),
        "STATIONS": typed("site,e,n\nA,15,45\n", "stations.csv"),
        "STATION_KEY": "site",
        "CRS": "EPSG:4326",
    }
    for prefix in ("STATION_", ""):
        kept, _ = prepare(**given, **{f"{prefix}X_FIELD": "e", f"{prefix}Y_FIELD": "n"})
        assert places(kept).tolist() == [[15, 45]]
    with pytest.raises(QgsProcessingException, match=r"STATION_X_FIELD.*site, e, n"):
        prepare(**given)


def test_coordinates_and_headings_for_each_bearing_of_a_row(typed):
    kept, _ = prepare(
        INPUT=typed("lon1,lat1,h1,b1,lon2,lat2,h2,b2\n15,45,350,40,16,46,90,-10\n"),
        AZIMUTH_FIELDS=["b1", "b2"],
        HEADING_FIELD=["h1", "h2"],
        X_FIELD=["lon1", "lon2"],
        Y_FIELD=["lat1", "lat2"],
    )
    assert places(kept).tolist() == [[15, 45], [16, 46]]
    assert [(row["azimuth"], row["group"]) for row in kept] == [(30, "1"), (80, "1")]


def test_a_point_layer_with_usual_names_needs_no_settings_and_runs_in_the_background():
    layer = point_layer([15, 15.1], [45, 45], "EPSG:32633", bearing=["NE", "315"], fix=[7, 7])
    for _ in range(2):
        ok, results, context = run_in_background("preparebearings", INPUT=layer, OUTPUT=TEMPORARY)
        output = context.getMapLayer(results["OUTPUT"])
        assert ok and output.crs() == layer.crs()
        assert [(row["azimuth"], row["group"]) for row in records(output)] == [
            (45, "7"),
            (315, "7"),
        ]


@pytest.mark.parametrize(
    ("text", "more", "cause"),
    [
        ("Foxes 2024,,\nlon,lat,bearing\n15,45,10\n", {}, "fields are: Foxes 2024.*title row"),
        ("Foxes,May,2024 by\nlon,lat,b\n15,45,10\n", {"AZIMUTH_FIELDS": "b"}, "title row"),
        ("lon,lat,b\n15,45,10\n", {"AZIMUTH_FIELDS": "c"}, r"fields are: lon, lat, b\.$"),
        ("x,y,bearing\n500000,5000000,10\n", {}, "Choose the CRS"),
        ("x,y,bearing\n15,45,10\n15.1,45,20\n", {"CRS": "EPSG:32633"}, "look like degrees"),
        ("tower,bearing\nA,10\n", {}, "choose their layer"),
        ("lon,lat,bearing\n15,45,10\n", {"X_FIELD": "lon"}, "as many fields"),
        ("lon,lat,bearing\n", {}, "empty"),
        ("lon,lat,bearing\n,,\n", {}, "empty"),
    ],
)
def test_a_sheet_that_cannot_be_read_names_the_cause(typed, text, more, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        prepare(INPUT=typed(text), **more)


def test_locate_itself_rejects_a_mistyped_bearing():
    layer, log = point_layer([15, 15.01, 15.02], [45, 45, 45.01], bearing=[45, 315, 565]), Log()
    results = run("locate", log, INPUT=layer, METHOD="lenth-mle", REJECTED=TEMPORARY)
    assert [row["bearing"] for row in records(results["REJECTED"])] == [565]
    assert '"565"' in log.text
