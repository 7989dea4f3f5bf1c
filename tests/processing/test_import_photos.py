import os
import re

import numpy as np
import pytest
from qgis.core import (
    QgsExpression,
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsProcessingException,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QBuffer, QUrl
from qgis.PyQt.QtGui import QImage

from poi_density_plugin.core.geodesy import GEOD
from poi_density_plugin.core.photos.record import FIELDS
from scripts.headless import render
from simulation.photo_files import gps, heic, jpeg
from tests.processing.driving import TEMPORARY, Log, qgis_process, records, run, run_in_background

MODEL = "Locate subjects in a photo folder"
TOWER, BRIDGE = (-122.33, 47.61), (-122.35, 47.62)
DECLINATION = 15.5  # there, at the start of 2020


def photograph(folder, subject, magnetic=True):
    """Eight photos from 80 m round a subject; every other one gives a magnetic direction."""
    folder.mkdir(parents=True, exist_ok=True)
    for step in range(8):
        *camera, azimuth = GEOD.fwd(*subject, 20 * step + 5, 80)
        is_magnetic = magnetic and step % 2
        direction = (azimuth - DECLINATION * is_magnetic) % 360
        tags = gps(*camera, direction, "M" if is_magnetic else "T")
        data = jpeg(DateTimeOriginal="2020:01:01 12:00:00", **tags)
        (folder / f"{step}.jpg").write_bytes(data)


def miss(estimate, subject):
    return GEOD.inv(estimate["geometry"].x, estimate["geometry"].y, *subject)[2]


def test_fields_log_and_rejected_files(tmp_path):
    tags = {"DateTimeOriginal": "2020:01:01 12:30:00", "OffsetTimeOriginal": "-08:00"}
    (tmp_path / "a.HEIC").write_bytes(heic(Orientation=6, **gps(*TOWER, 10, "M"), **tags))
    (tmp_path / "b.jpg").write_bytes(jpeg(**gps()))
    (tmp_path / "c.jpg").write_bytes(jpeg())
    log = Log()
    results = run("importphotos", log, FOLDER=str(tmp_path), OUTPUT=TEMPORARY, REJECTED=TEMPORARY)
    assert results["OUTPUT"].fields().names() == list(FIELDS)
    first, second = records(results["OUTPUT"])
    assert first["azimuth"] == pytest.approx(10 + DECLINATION, abs=0.15)
    assert (first["azimuth_raw"], first["north_ref_raw"], first["orientation"]) == (10, "M", 6)
    assert (first["taken"].time().hour(), first["taken"].toUTC().time().hour()) == (12, 20)
    assert [second[name] for name in ("azimuth", "taken", "user", "orientation")] == [None] * 4
    assert second["fov"] == 58.72
    (rejected,) = records(results["REJECTED"])
    assert (rejected["path"], rejected["reason"]) == (
        str(tmp_path / "c.jpg"),
        "no position recorded",
    )
    assert "no position recorded: 1" in log.text and "no direction recorded" in log.text


def test_a_jpeg_without_its_end_marker_is_told_from_a_truncated_one(tmp_path):
    pixels, buffer = np.random.default_rng(0).bytes(3 * 320 * 240), QBuffer()
    QImage(pixels, 320, 240, QImage.Format.Format_RGB888).save(buffer, "jpeg")
    whole = jpeg(picture=bytes(buffer.data())[2:], **gps())
    (tmp_path / "unmarked.jpg").write_bytes(whole[:-2])
    for share in range(1, 10):
        (tmp_path / f"cut{share}.jpg").write_bytes(whole[: len(whole) * share // 10])
    results = run("importphotos", FOLDER=str(tmp_path), OUTPUT=TEMPORARY, REJECTED=TEMPORARY)
    assert [row["path"] for row in records(results["OUTPUT"])] == [str(tmp_path / "unmarked.jpg")]
    assert [row["reason"] for row in records(results["REJECTED"])] == ["file is truncated"] * 9


def test_a_name_that_is_not_unicode_is_rejected_alone(tmp_path):
    (tmp_path / "a.jpg").write_bytes(jpeg(**gps()))
    (tmp_path / os.fsdecode(b"caf\xe9.jpg")).write_bytes(jpeg(**gps()))
    results = run("importphotos", FOLDER=str(tmp_path), OUTPUT=TEMPORARY, REJECTED=TEMPORARY)
    assert len(records(results["OUTPUT"])) == 1
    assert "rename" in records(results["REJECTED"])[0]["reason"]


@pytest.mark.parametrize("extension", ["gpkg", "shp"])
def test_the_saved_layer_has_arrows_and_a_map_tip(tmp_path, extension):
    path = tmp_path / 'a "b" #1 & <i>?%41.jpg'
    path.write_bytes(jpeg(Orientation=6, **gps(10, 0.5, 90)))
    output = run("importphotos", FOLDER=str(tmp_path), OUTPUT=str(tmp_path / f"out.{extension}"))
    layer = QgsVectorLayer(output["OUTPUT"])
    image = render([layer], QgsRectangle(9.5, 0, 10.5, 1), layer.crs(), size=(80, 80))
    colours = {(x, y): image.pixelColor(x, y) for x in range(80) for y in range(80)}
    x, y = np.mean([at for at, c in colours.items() if c.blue() > c.red() + 80], axis=0)
    assert x > 45 and abs(y - 40) < 2

    context = QgsExpressionContext(QgsExpressionContextUtils.globalProjectLayerScopes(layer))
    context.setFeature(next(layer.getFeatures()))
    tip = QgsExpression.replaceExpressionText(layer.mapTipTemplate(), context)
    assert QUrl(re.search('src="([^"]*)"', tip)[1]).toLocalFile() == str(path)
    assert "rotate(90deg)" in tip and "90°" in tip and "<i>" not in tip and "[%" not in tip


def test_import_then_locate_in_qgis_process(tmp_path):
    photograph(tmp_path / "photos", TOWER)
    photos = qgis_process("importphotos", FOLDER=tmp_path / "photos", OUTPUT=tmp_path / "p.gpkg")
    located = qgis_process("locate", INPUT=photos["OUTPUT"], ESTIMATES=tmp_path / "e.gpkg")
    assert miss(*records(located["ESTIMATES"]), TOWER) < 3


@pytest.mark.parametrize("extension", ["gpkg", "shp", "geojson"])
def test_raw_directions_give_the_same_and_are_never_corrected_twice(tmp_path, extension):
    photograph(tmp_path, TOWER)
    photos = run("importphotos", FOLDER=str(tmp_path), OUTPUT=str(tmp_path / f"p.{extension}"))
    cut = 10 if extension == "shp" else None
    given = {"INPUT": photos["OUTPUT"], "NORTH_FIELD": "north_ref_raw"[:cut], "TIME_FIELD": "taken"}
    located = run("locate", AZIMUTH_FIELD="azimuth_raw"[:cut], ESTIMATES=TEMPORARY, **given)
    assert miss(*records(located["ESTIMATES"]), TOWER) < 3
    with pytest.raises(QgsProcessingException, match="twice"):
        run("locate", AZIMUTH_FIELD="azimuth", ESTIMATES=TEMPORARY, **given)
    with pytest.raises(QgsProcessingException, match="twice"):
        run("locate", INPUT=photos["OUTPUT"], NORTH="magnetic", DECLINATION=5, ESTIMATES=TEMPORARY)


def test_the_native_importers_output_works_as_it_is(tmp_path):
    photograph(tmp_path, TOWER, magnetic=False)
    photos = run("native:importphotos", FOLDER=str(tmp_path), OUTPUT=TEMPORARY)["OUTPUT"]
    located = run("locate", INPUT=photos, TIME_FIELD="timestamp", ESTIMATES=TEMPORARY)
    assert miss(*records(located["ESTIMATES"]), TOWER) < 3


def test_the_model_locates_a_subject_for_each_subfolder(tmp_path):
    photograph(tmp_path / "photos/tower", TOWER)
    photograph(tmp_path / "photos/bridge", BRIDGE)
    outputs = {"import:Photos": tmp_path / "p.gpkg", "locate:Estimates": tmp_path / "e.gpkg"}
    qgis_process(MODEL, FOLDER=tmp_path / "photos", **outputs)
    bridge, tower = records(tmp_path / "e.gpkg")
    assert (bridge["group"], tower["group"]) == ("bridge", "tower")
    assert miss(bridge, BRIDGE) < 3 and miss(tower, TOWER) < 3


def test_the_model_runs_twice_in_the_background(tmp_path):
    photograph(tmp_path, TOWER)
    outputs = {"import:Photos": TEMPORARY, "locate:Estimates": TEMPORARY}
    for _ in range(2):
        succeeded, results, context = run_in_background(MODEL, FOLDER=str(tmp_path), **outputs)
        assert succeeded
        assert miss(*records(context.getMapLayer(results["locate:Estimates"])), TOWER) < 3
