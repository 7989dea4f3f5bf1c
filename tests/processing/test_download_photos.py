import tempfile
from pathlib import Path

import pytest
from qgis.core import (
    QgsApplication,
    QgsAuthMethodConfig,
    QgsExpression,
    QgsExpressionContext,
    QgsProcessingException,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate

from poi_density_plugin.core.photos.record import FIELDS
from tests.processing.driving import (
    TEMPORARY,
    Log,
    point_layer,
    qgis_process,
    records,
    run,
    run_in_background,
)
from tests.services.fetching import SQUARE, TOWN
from tests.services.flickr import KEY
from tests.services.server import Fault
from tests.services.shots import JPEG, Shot, scattered

EXTENT = "13.68,13.78,51.01,51.09 [EPSG:4326]"


def download(feedback=None, **parameters):
    area = {} if "LANDMARKS" in parameters else {"EXTENT": EXTENT}
    return run("downloadphotos", feedback, **{**area, "OUTPUT": TEMPORARY, **parameters})


def numbers(results):
    return sorted(int(row["photo_id"].split("-")[1]) for row in records(results["OUTPUT"]))


def test_commons_is_the_default_and_gives_the_fields_of_imported_photos(services):
    services.shots = [Shot(1, SQUARE, heading="NE", owner="Ann", tags=("Dom",))]
    results = download(CONTACT="me@example.org")
    (row,) = records(results["OUTPUT"])
    assert {*FIELDS, "page", "author", "licence"} <= set(row)
    assert (row["azimuth"], row["author"], row["tags"], row["path"]) == (45, "Ann", "Dom", None)
    assert row["geometry"].coords[0] == SQUARE
    assert results["PARTIAL"] is False
    assert all("me@example.org" in seen.agent and not seen.is_image for seen in services.seen)


@pytest.mark.parametrize(
    ("extent", "found"),
    [
        ("411000,412500,5655500,5657000 [EPSG:25833]", [1]),
        ("13.68,13.78,51.01,51.09", [1]),
        ("3330000,3350000,-1895000,-1875000 [EPSG:3832]", [2, 3]),
        ("0,1,0,1 [EPSG:4326]", []),
    ],
)
def test_extents_in_any_crs(services, extent, found):
    services.shots = [Shot(1, SQUARE), Shot(2, (179.99, -16.8)), Shot(3, (-179.99, -16.8))]
    assert numbers(download(EXTENT=extent)) == found


def test_filters_as_scripts_and_the_dialog_give_them(services):
    services.shots = [
        Shot(1, SQUARE, tags=("Old Town",), licence="cc0"),
        Shot(2, SQUARE, tags=("Elbe",), taken="2021-01-01 00:00:00"),
        Shot(3, SQUARE, licence="by"),
    ]
    assert numbers(download(TAGS="old town, elbe,")) == [1, 2]
    assert numbers(download(START_DATE="2020-01-01")) == [2]
    assert numbers(download(END_DATE=QDate(2019, 8, 21), START_DATE=None)) == [1, 3]
    assert numbers(download(LICENCES=["public-domain", "cc-by"])) == [1, 3]
    assert numbers(download(LICENCES="cc-by")) == [3]
    assert numbers(download(LICENCES=[])) == [1, 2, 3]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"EXTENT": None}, "either an area"),
        ({"EXTENT": "411000,412500,5655500,5657000"}, "not on Earth"),
        ({"START_DATE": "2020-01-02", "END_DATE": "2020-01-01"}, "after the last"),
        ({"START_DATE": "last year"}, "START_DATE"),
        ({"TAGS": "???"}, "no letters or digits"),
        ({"SOURCE": "flickr", "AUTHENTICATION": "nothing"}, "does not exist"),
    ],
)
def test_bad_settings_are_named_before_any_request(services, parameters, message):
    with pytest.raises(QgsProcessingException, match=message):
        download(**parameters)
    assert not services.seen


def test_a_partial_result_is_written_and_says_so(services):
    services.shots, log = scattered(120, *TOWN), Log()
    services.fault = lambda seen: Fault(breaks="drop") if len(services.seen) > 2 else None
    results = download(log)
    assert (results["OUTPUT"].featureCount(), results["PARTIAL"]) == (50, True)
    assert "The result is partial" in log.text


def test_the_key_comes_from_the_authentication_manager_and_goes_nowhere_else(
    services, monkeypatch, tmp_path
):
    manager, configuration = QgsApplication.authManager(), QgsAuthMethodConfig("Basic")
    if not QgsApplication.qgisSettingsDirPath().startswith(tempfile.gettempdir()):
        pytest.skip("this would set the master password of a real profile: use `make test`")
    manager.setPasswordHelperEnabled(False)  # keep out of the system's keychain
    assert manager.setMasterPassword("tests", True)
    configuration.setName("Flickr")
    configuration.setConfig("password", KEY)
    assert manager.storeAuthenticationConfig(configuration)[0]
    monkeypatch.delenv("FLICKR_API_KEY")
    services.shots, log = [Shot(1, SQUARE, exif={"GPSImgDirection": 12})], Log()
    done, results, _ = run_in_background(
        "downloadphotos",
        log,
        SOURCE="flickr",
        EXTENT=EXTENT,
        DIRECTIONS=True,
        AUTHENTICATION=configuration.id(),
        OUTPUT=str(tmp_path / "photos.gpkg"),
        FOLDER=str(tmp_path),
    )
    assert done, log.text
    assert records(results["OUTPUT"])[0]["azimuth"] == 12
    assert KEY not in log.text + str(results) + str([seen.target for seen in services.seen])
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_in_the_background_again_and_again_and_cancelled(services):
    services.shots = scattered(3, *TOWN)
    for source in ("commons", "flickr", "flickr"):
        parameters = {"SOURCE": source, "EXTENT": EXTENT, "OUTPUT": TEMPORARY}
        assert run_in_background("downloadphotos", **parameters, FOLDER=TEMPORARY)[0]
    log = Log()
    services.fault = lambda seen: log.cancel() or Fault(breaks="stall")
    assert not run_in_background("downloadphotos", log, **parameters)[0]


def test_landmarks_give_grouped_photos_with_or_without_a_position(services, tmp_path):
    services.shots = [Shot(1, SQUARE, tags=("Dom",)), Shot(2, tags=("Dom", "Dresden"))]
    columns = {"group": [4], "tags": ["Dom;Church"], "region_tags": ["Dresden"], "radius_m": [90.0]}
    layer, log = point_layer(SQUARE[:1], SQUARE[1:], "EPSG:25833", **columns), Log()
    rows = records(download(log, LANDMARKS=layer, FOLDER=str(tmp_path))["OUTPUT"])
    assert [(row["group"], row["geometry"] is None) for row in rows] == [("4", True), ("4", False)]
    assert all(Path(row["path"]).read_bytes() == JPEG for row in rows)
    assert "geometries" not in log.text
    with pytest.raises(QgsProcessingException, match="no field region_tags, radius_m"):
        download(LANDMARKS=point_layer([1.0], [1.0], group=[1], tags=["a"]))


def test_from_the_command_line_with_a_style_that_keeps_titles_as_text(services, tmp_path):
    services.shots = [
        Shot(1, SQUARE, title='<img src="x">[% 1 %].jpg', licence="by"),
        Shot(2, SQUARE),
    ]
    results = qgis_process(
        "downloadphotos",
        SOURCE="flickr",
        EXTENT=EXTENT,
        LICENCES="cc-by,cc-by-nc",
        START_DATE="2019-01-01",
        OUTPUT=tmp_path / "photos.gpkg",
    )
    layer, context = QgsVectorLayer(results["OUTPUT"]), QgsExpressionContext()
    (feature,) = layer.getFeatures()
    context.setFeature(feature)
    tip = QgsExpression.replaceExpressionText(layer.mapTipTemplate(), context)
    assert tip == '<p>&lt;img src="x">[% 1 %].jpg · owner · CC BY 4.0</p>'


def test_many_requests_from_a_worker_thread(services):
    services.shots, log = scattered(200, *TOWN), Log()
    parameters = {"SOURCE": "flickr", "DIRECTIONS": True, "EXTENT": EXTENT, "FOLDER": TEMPORARY}
    done, results, _ = run_in_background("downloadphotos", log, **parameters)
    assert done, log.text
    assert len(list(Path(results["FOLDER"]).iterdir())) == 200
