from pathlib import Path

import pytest
from qgis.core import (
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProcessingException,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize

from simulation import scenes
from tests.processing.driving import TEMPORARY, Log, point_layer, records, run, run_in_background


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return scenes.write_photos(tmp_path_factory.mktemp("photos"), 1, 2)


def test_points_become_a_layer_drawn_with_its_icons(paths, tmp_path):
    photos = point_layer(
        [13.0, 13.002, 14.0],
        [51.0] * 3,
        "EPSG:25833",
        path=[*paths, "gone.jpg"],
        place=["../<b>Dom", "../<b>Dom", "lost"],
        author=["Ann", "Bob", None],
        licence=["CC BY 4.0", None, None],
        rank=["2,5", None, None],
    )
    log = Log()
    results = run(
        "icons",
        log,
        INPUT=photos,
        PATH_FIELD="path",
        GROUP_FIELD="place",
        IMPORTANCE_FIELD="rank",
        GROUP_VIEWS=["../<b>Dom", 2],
        FOLDER=str(tmp_path / "icons"),
        OUTPUT=str(tmp_path / "icons.gpkg"),
        REJECTED=TEMPORARY,
    )
    made, lost = records(results["OUTPUT"])
    assert (made["group"], made["status"], made["n_views"]) == ("../<b>Dom", "consensus", 2)
    assert (made["canonical"], made["credit"]) == (paths[0], "Ann (CC BY 4.0); Bob")
    assert Path(made["icon"]).parent == tmp_path / "icons" and made["importance"] > 0
    assert made["geometry"].coords[0] == pytest.approx((13.001, 51))
    assert (lost["status"], lost["icon"], lost["geometry"]) == ("failed", None, None)
    assert [row["reason"] for row in records(results["REJECTED"])] == ["file not found"]
    assert "there is no view 2" in log.text and "1 of 3 photos" in log.text

    layer, settings = QgsVectorLayer(results["OUTPUT"]), QgsMapSettings()
    point = next(layer.getFeatures()).geometry().asPoint()
    settings.setLayers([layer])
    settings.setExtent(QgsRectangle.fromCenterAndSize(point, 100, 100))
    settings.setOutputSize(QSize(200, 200))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    brick = [job.renderedImage().pixelColor(x, 115) for x in range(85, 115)]
    assert sum(colour.red() - colour.blue() > 30 for colour in brick) > 10


def test_a_table_with_relative_paths_and_addresses_in_the_background(paths):
    table = Path(paths[0]).with_name("photos.csv")
    table.write_text(f"path,group\n{Path(paths[0]).name},1\n{Path(paths[1]).as_uri()},2\n")
    inputs = {"INPUT": str(table), "PATH_FIELD": "path", "GROUP_FIELD": "group"}
    for _ in range(2):
        done, results, context = run_in_background(
            "icons", **inputs, FOLDER=TEMPORARY, OUTPUT=TEMPORARY
        )
        assert done
        rows = records(context.getMapLayer(results["OUTPUT"]))
        assert [(row["canonical"], row["status"]) for row in rows] == [(p, "single") for p in paths]
        assert Path(rows[0]["icon"]).parent == Path(results["FOLDER"])


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        ([], {}, "no photos"),
        (["a.jpg", "b.jpg", None], {}, r"file not found \(2\); no path \(1\)"),
        (["a.jpg"], {"IMPORTANCE_FIELD": "path"}, 'holds "a.jpg"'),
        (["a.jpg"], {"GROUP_VIEWS": ["Dom", "best"]}, "whole number"),
        (["a.jpg"], {"SIZE": 5000}, "16 to 1024"),
    ],
)
def test_bad_input_is_named(tmp_path, values, settings, message):
    photos = point_layer([13.0] * len(values), [51.0] * len(values), path=values)
    with pytest.raises(QgsProcessingException, match=message):
        run("icons", INPUT=photos, PATH_FIELD="path", FOLDER=str(tmp_path), **settings)


@pytest.mark.parametrize("folder", [TEMPORARY, None])
def test_a_saved_layer_does_not_depend_on_a_temporary_folder(paths, tmp_path, folder):
    photos, output = point_layer([13.0], [51.0], path=paths[:1]), str(tmp_path / "made.gpkg")
    results = run("icons", INPUT=photos, PATH_FIELD="path", FOLDER=folder, OUTPUT=output)
    (row,) = records(output)
    assert Path(row["icon"]).parent == Path(results["FOLDER"]) == tmp_path / "made-icons"
