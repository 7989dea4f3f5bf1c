import json
from pathlib import Path

import pytest
import shapely
from qgis.core import QgsProcessingException, QgsVectorLayer

from tests.processing.driving import (
    TEMPORARY,
    Log,
    point_layer,
    qgis_process,
    records,
    run,
    run_in_background,
)

NAMES = ["Café <b>", "Dom", "Mill", "Tower"]


@pytest.fixture(scope="module")
def outlines(tmp_path_factory):
    features = [
        {
            "type": "Feature",
            "properties": {"name": name, "photos": 10 + i},
            "geometry": shapely.box(9 + i / 10, 50, 9.001 + i / 10, 50.0005).__geo_interface__,
        }
        for i, name in enumerate(NAMES)
    ]
    path = tmp_path_factory.mktemp("truth") / "outlines.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return str(path)


@pytest.fixture(scope="module")
def inputs(outlines):
    photos = str(Path(outlines).with_name("photos.gpkg"))
    run("simulate", INPUT=outlines, COUNT=25, OUTPUT=photos)
    return {"INPUT": photos, "GROUP_FIELD": "group", "USER_FIELD": "user", "TRUTH": outlines}


def test_simulated_photos_are_named_counted_and_styled(outlines, inputs):
    rows = records(
        run("simulate", INPUT=outlines, COUNT_FIELD="photos", OUTPUT=TEMPORARY)["OUTPUT"]
    )
    assert [[row["group"] for row in rows].count(name) for name in NAMES] == [10, 11, 12, 13]
    layer = QgsVectorLayer(inputs["INPUT"])
    assert layer.renderer().classAttribute() == "relevant"
    with pytest.raises(QgsProcessingException, match="COUNT_FIELD must hold whole numbers"):
        run("simulate", INPUT=outlines, COUNT_FIELD="name", OUTPUT=TEMPORARY)


def test_a_survey_of_points_in_a_projected_crs():
    collars = point_layer([5.3, 5.4], [60.4, 60.4], "EPSG:25833", group=[7, 8])
    survey = {"MODEL": "instrument", "COUNT": 4, "AZIMUTH_ERROR": 0, "POSITION_ERROR": 0}
    seen = run("simulate", INPUT=collars, OUTPUT=TEMPORARY, **survey)["OUTPUT"]
    assert seen.crs() == collars.crs()
    outputs = dict.fromkeys(("OUTPUT", "TESTS", "REPORT"), TEMPORARY)
    results = run(
        "compare", INPUT=seen, GROUP_FIELD="group", TRUTH=collars, METHODS=["lenth-mle"], **outputs
    )
    (row,) = records(results["OUTPUT"])
    assert (row["samples"], row["overlap"]) == (2, None)
    assert row["mean_m"] < 0.01
    assert records(results["TESTS"]) == []
    assert "Inside" not in Path(results["REPORT"]).read_text("utf-8")


def test_compare_from_the_command_line(inputs, tmp_path):
    outputs = {name: tmp_path / f"{name}.gpkg" for name in ("OUTPUT", "BY_PHOTOS", "ERRORS")}
    results = qgis_process(
        "compare",
        METHODS="dbscan,average",
        SAMPLE_SIZES="5,20",
        REPEATS=2,
        REPORT=tmp_path / "report.html",
        **inputs,
        **outputs,
    )
    assert [row["method"] for row in records(results["OUTPUT"])] == ["dbscan", "average"]
    assert [row["photos"] for row in records(results["BY_PHOTOS"])] == ["5", "20", "all"] * 2
    assert len(records(results["ERRORS"])) == 2 * 4 * 5
    assert "Café &lt;b&gt;" in Path(results["REPORT"]).read_text("utf-8")


def test_every_method_is_compared_by_default(inputs):
    from poi_density_plugin.core.locate.registry import METHODS

    succeeded, results, context = run_in_background(
        "compare", REPEATS=0, OUTPUT=TEMPORARY, **inputs
    )
    assert succeeded
    rows = records(context.getMapLayer(results["OUTPUT"]))
    assert [row["method"] for row in rows] == list(METHODS)


def test_photos_without_azimuths_are_selected_by_their_tags(outlines):
    tags = ["dom"] * 3 + ["DOM;cafe b", "cafeb", "mill"]
    photos, log = point_layer([9.1005] * 6, [50.0002] * 6, tags=tags), Log()
    selection = {"INPUT": photos, "TAGS_FIELD": "tags", "TRUTH": outlines, "METHODS": ["average"]}
    (row,) = records(run("compare", log, ERRORS=TEMPORARY, **selection)["ERRORS"])
    assert (row["group"], row["n_obs"], row["distance_m"]) == ("Dom", 4, 0)
    assert "fewer than 4 photographers: 3" in log.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"GROUP_FIELD": None}, "TRUTH has 4 subjects"),
        ({"TAGS_FIELD": "group"}, "not both"),
        ({"TRUTH_FIELD": "photos"}, "is named like a true subject"),
        ({"SAMPLE_SIZES": "5 to 9"}, "SAMPLE_SIZES"),
        ({"METHODS": ["dbscan", "guess"]}, "METHODS"),
    ],
)
def test_mistakes_are_named(inputs, change, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("compare", OUTPUT=TEMPORARY, **{**inputs, **change})


def test_tuned_settings_go_on_to_compare(inputs, tmp_path):
    outputs = dict.fromkeys(("OUTPUT", "HELD_OUT", "REPORT"), TEMPORARY)
    best = str(tmp_path / "best.csv")
    tuned = run("tune", METHODS=["dbscan"], SCALE=0.5, REPEATS=1, BEST=best, **inputs, **outputs)
    searched = records(tuned["OUTPUT"])[0]["cluster_radius"]
    ours, default = ((row["mean_m"], -row["overlap"]) for row in records(tuned["HELD_OUT"]))
    assert searched in (55.5, 111, 277.5)
    assert tuned["CLUSTER_RADIUS"] == (searched if ours < default else 222)
    assert float(records(best)[0]["cluster_radius"]) == tuned["CLUSTER_RADIUS"]
    assert [row["method"] for row in records(tuned["HELD_OUT"])] == ["dbscan (tuned)", "dbscan"]
    results = run("compare", METHODS=["average"], SETTINGS=best, OUTPUT=TEMPORARY, **inputs)
    assert [row["method"] for row in records(results["OUTPUT"])] == ["average", "dbscan (tuned)"]


def test_subjects_without_a_name_stay_apart():
    subjects = point_layer([5.0, 5.1, 6.0], [50.0] * 3, name=["Dom", None, None])
    seen = run("simulate", INPUT=subjects, MODEL="instrument", COUNT=5, OUTPUT=TEMPORARY)["OUTPUT"]
    pairing = {"INPUT": seen, "GROUP_FIELD": "group", "TRUTH": subjects}
    results = run("compare", **pairing, METHODS=["lenth-mle"], REPEATS=0, ERRORS=TEMPORARY)
    errors = {row["group"]: row["distance_m"] for row in records(results["ERRORS"])}
    assert errors.keys() == {"Dom", "feature 2", "feature 3"}
    assert max(errors.values()) < 50


def test_metres_labelled_as_degrees_are_refused():
    subjects = point_layer([400_000.0], [5_600_000.0], name=["Dom"])
    photos = point_layer([5.0], [50.0])
    with pytest.raises(QgsProcessingException, match="Assign the right CRS"):
        run("simulate", INPUT=subjects, OUTPUT=TEMPORARY)
    with pytest.raises(QgsProcessingException, match="Assign the right CRS"):
        run("compare", INPUT=photos, TRUTH=subjects, METHODS=["average"], OUTPUT=TEMPORARY)
