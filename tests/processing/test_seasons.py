"""From a season's sheet to its fix table, its map and its home ranges."""

import csv
from datetime import datetime

import numpy as np
import pytest
from qgis.core import (
    QgsApplication,
    QgsDateTimeRange,
    QgsFeatureRequest,
    QgsProcessingException,
    QgsVectorLayer,
    QgsVectorLayerTemporalContext,
)
from qgis.PyQt.QtCore import QDateTime, Qt

import poi_density_plugin as poi
from poi_density_plugin.core.locate.occasions import MOVING
from poi_density_plugin.processing.framework.resources import RESOURCES
from tests.bearings import aimed, layer, ring
from tests.processing.driving import TEMPORARY, Log, point_layer, qgis_process, records, run, save
from tests.processing.test_prepare_bearings import TUTORIAL

MODEL = "Fixes, tracks and home ranges from a field sheet"
BEACONS = str(RESOURCES / "sample/made_up_beacons.geojson")


@pytest.fixture(scope="module")
def bearings(tmp_path_factory):
    path = tmp_path_factory.mktemp("season") / "bearings.gpkg"
    return run("preparebearings", OUTPUT=str(path), **TUTORIAL)["OUTPUT"]


def test_the_fix_table_has_place_time_ellipse_and_the_sheets_fields(bearings, tmp_path):
    run("locate", INPUT=bearings, GROUP_FIELD="group", ESTIMATES=str(tmp_path / "e.gpkg"))
    fixes = QgsVectorLayer(str(tmp_path / "e.gpkg"))
    fix = next(each for each in fixes.getFeatures() if each["group"] == "fox 2024-05-02 06:12")
    point = fix.geometry().asPoint()
    assert (fix["x"], fix["y"]) == pytest.approx((point.x(), point.y()), abs=1e-6)
    assert fix["time"].toUTC().toString("yyyy-MM-dd HH:mm") == "2024-05-02 06:12"
    assert (fix["animal"], fix["individual"], fix["n_supporting"]) == ("fox", "fox", 3)
    assert not {"azimuth", "user", "input_group"} & set(fixes.fields().names())
    variances, axes = np.linalg.eigh([[fix["var_x"], fix["cov_xy"]], [fix["cov_xy"], fix["var_y"]]])
    assert [fix["minor_m"], fix["major_m"]] == pytest.approx(np.sqrt(5.9915 * variances), rel=1e-4)
    assert fix["orientation"] == pytest.approx(np.degrees(np.arctan2(*axes[:, 1])) % 180)


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson"])
def test_a_field_that_varies_only_in_the_last_row_is_left_out(tmp_path, suffix):
    seen = layer([aimed(ring(np.random.default_rng(i), 300), 0) for i in range(3)])
    late, empty = [1] * 899 + [2], [None if g == 1 else 0.5 for g in seen.group]
    columns = {"azimuth": seen.azimuth, "site": seen.group, "late": late, "x": empty}
    path = save(point_layer(seen.longitude, seen.latitude, **columns), tmp_path / f"in{suffix}")
    results = run("locate", INPUT=path, GROUP_FIELD="site", METHOD="average", ESTIMATES=TEMPORARY)
    rows = records(results["ESTIMATES"])
    assert [(row["site"], row["input_x"]) for row in rows] == [(0, 0.5), (1, None), (2, 0.5)]
    assert "late" not in rows[0]


def test_python_and_the_toolbox_give_the_same_table():
    rng = np.random.default_rng(0)
    seen = layer([aimed(ring(rng, 9), 0, rng.normal(0, 4, 9)) for _ in range(2)])
    columns = {"azimuth": seen.azimuth, "site": seen.group}
    points = point_layer(seen.longitude, seen.latitude, **columns)
    rows = records(
        run("locate", INPUT=points, GROUP_FIELD="site", ESTIMATES=TEMPORARY)["ESTIMATES"]
    )
    found = poi.locate({"lon": seen.longitude, "lat": seen.latitude, **columns}, group="site")
    table = found.to_dataframe().drop(columns=["longitude", "latitude"])
    assert [*table.columns, "geometry"] == list(rows[0])
    for name in table.select_dtypes("number"):
        assert table[name].tolist() == pytest.approx([row[name] for row in rows])


def test_a_season_opens_by_individual_and_plays_in_time(bearings, tmp_path):
    paths = {
        name: str(tmp_path / f"{name}.gpkg") for name in ("ESTIMATES", "UNCERTAINTY", "RANGES")
    }
    run("locate", INPUT=bearings, GROUP_FIELD="group", **paths)
    fixes, regions, ranges = map(QgsVectorLayer, paths.values())
    colours = [
        {c.value(): c.symbol().symbolLayer(0).strokeColor().name() for c in r.categories()}
        for r in (regions.renderer(), ranges.renderer())
    ]
    dots = {each.value(): each.symbol().color().name() for each in fixes.renderer().categories()}
    assert colours[0] == colours[1] == dots and dots["fox"] != dots["hare"]
    day = [QDateTime.fromString(f"2024-05-0{d}T00:00:00Z", Qt.DateFormat.ISODate) for d in (3, 4)]
    for shown in (fixes, regions):
        shown.loadDefaultStyle()  # as the desktop does, after the provider has reset the timing
        context = QgsVectorLayerTemporalContext()
        context.setLayer(shown)
        rule = shown.temporalProperties().createFilterString(context, QgsDateTimeRange(*day))
        assert len(list(shown.getFeatures(QgsFeatureRequest().setFilterExpression(rule)))) == 4


def test_prepared_bearings_without_their_group_are_remarked_on(bearings):
    log = Log()
    run("locate", log, INPUT=bearings, ESTIMATES=TEMPORARY)
    assert "GROUP_FIELD is empty" in log.text
    with pytest.raises(QgsProcessingException, match=r"prepared bearings.*twice"):
        run("locate", INPUT=bearings, NORTH="grid", ESTIMATES=TEMPORARY)
    with pytest.raises(QgsProcessingException, match="several individuals"):
        run("locate", INPUT=bearings, RANGES=TEMPORARY)


def test_beacons_that_are_named_as_individuals_measure_the_stations(bearings):
    inputs = {"INPUT": bearings, "GROUP_FIELD": "group", "USER_FIELD": "user", "KNOWN": BEACONS}
    rows = records(run("locate", **inputs, OBSERVERS=TEMPORARY)["OBSERVERS"])
    biases = {row["user"]: row["bias"] for row in rows if row["user"]}
    assert biases == pytest.approx(dict.fromkeys(["Ridge", "Barn", "Mast", "Ford"], 0), abs=2.5)


@pytest.mark.parametrize("method", ["adaptive", "lenth-mle", "sightline-density"])
def test_methods_with_a_density_or_an_ellipse_can_be_summed(bearings, tmp_path, method):
    import rasterio

    inputs = {"INPUT": bearings, "GROUP_FIELD": "group", "METHOD": method, "MAX_DISTANCE": 1500}
    log = Log()
    run("locate", log, **inputs, COMBINE="sum", DENSITY=str(tmp_path / "d.tif"))
    with rasterio.open(tmp_path / "d.tif") as file:
        assert file.read().max() == 1 and "gives no" not in log.text


def test_the_model_goes_from_the_sheet_to_tracks_and_ranges(tmp_path):
    model = QgsApplication.processingRegistry().algorithmById(f"poidensity:{MODEL}")
    assert model.validate() == (True, [])
    names = {each.description(): each.name() for each in model.destinationParameterDefinitions()}
    paths = {key: tmp_path / f"{key}.gpkg" for key in ("Fixes", "Tracks", "Ranges")}
    qgis_process(MODEL, **TUTORIAL, **{names[key]: path for key, path in paths.items()})
    fixes, tracks, ranges = map(records, paths.values())
    foxes = [fix for fix in fixes if (fix["individual"], fix["status"]) == ("fox", "located")]
    route = [fix["geometry"].coords[0] for fix in sorted(foxes, key=lambda fix: fix["time"])]
    (track,) = (row["geometry"] for row in tracks if row["individual"] == "fox")
    assert np.allclose(track.coords, route, rtol=0, atol=1e-8)
    outlines = {(row["individual"], row["percent"]): row["geometry"] for row in ranges}
    assert list(outlines) == [("fox", 95), ("fox", 50), ("hare", 95), ("hare", 50)]
    assert outlines["fox", 95].contains(outlines["fox", 50]) and outlines["fox", 95].contains(track)


def test_a_real_season_matches_its_published_positions(real_data, tmp_path):
    folder, output = real_data / "towers", str(tmp_path / "bearings.gpkg")
    results = run(
        "preparebearings",
        **TUTORIAL
        | {"INPUT": str(folder / "sheet.csv"), "STATIONS": str(folder / "stations.csv")}
        | {"STATION_FIELDS": "tower1;tower2;tower3", "CRS": "EPSG:26712"}
        | {"NO_DATA": "", "DATE_ORDER": "auto", "OUTPUT": output, "REJECTED": TEMPORARY},
    )
    assert [row[row["bearing_field"]] for row in records(results["REJECTED"])] == ["0"] * 45
    published = list(csv.DictReader((folder / "published.csv").read_text().splitlines()))
    for method in ("lenth-mle", "adaptive"):
        inputs = {"INPUT": output, "METHOD": method, "ESTIMATES": TEMPORARY}
        (whole,) = records(run("locate", **inputs)["ESTIMATES"])
        assert (whole["status"], whole["reason"]) == ("weak", MOVING)
        fixes = records(run("locate", GROUP_FIELD="group", **inputs)["ESTIMATES"])
        found, metres = {fix["group"]: fix for fix in fixes}, []
        for row in published:
            fix = found[f"340 {datetime.strptime(row['date'] + row['time'], '%m/%d/%y%H:%M:%S')}"]
            metres.append(np.hypot(fix["x"] - float(row["x"]), fix["y"] - float(row["y"])))
        assert len(metres) == 246 and np.median(metres) < 30
