import numpy as np
import pytest
from qgis.core import QgsProcessingException, QgsRasterLayer, QgsVectorLayer

from simulation import bearing_layers as layers
from simulation import towns
from simulation.city import Happening, f1_score, simulate_city
from tests.processing.driving import TEMPORARY, Log, point_layer, records, run, run_in_background

VECTORS = ("ESTIMATES", "FOOTPRINTS", "UNCERTAINTY", "SIGHTLINES", "VIEWPOINTS")
FIELDS = {"USER_FIELD": "user", "TAGS_FIELD": "tags"}


@pytest.fixture(scope="module")
def city():
    return simulate_city(4, 1500, 1, happenings=(Happening(700, 700, 100, 102, 60),))


@pytest.fixture(scope="module")
def photos(city):
    seen = city.observations
    tags = [";".join(seen.tags.labels[tag] for tag in row) for row in seen.tags.matrix.tolil().rows]
    columns = {"azimuth": seen.azimuth, "user": seen.user, "tags": tags}
    taken = seen.time.astype("M8[s]").astype(str)
    return point_layer(seen.longitude, seen.latitude, "EPSG:3857", taken=taken, **columns)


def test_discover_writes_every_output(city, photos, tmp_path):
    outputs = {name: str(tmp_path / f"{name}.gpkg") for name in VECTORS}
    results = run("discover", INPUT=photos, DENSITY=str(tmp_path / "d.tif"), **FIELDS, **outputs)
    rows = {name: records(results[name]) for name in VECTORS}
    subjects = rows["ESTIMATES"]
    places = np.array([row["geometry"].coords[0] for row in subjects])
    assert f1_score(places, np.column_stack([city.longitude, city.latitude]), 40)[0] > 0.7
    assert [row["rank"] for row in subjects] == list(range(1, len(subjects) + 1))
    assert (subjects[0]["name"], subjects[0]["score"]) == ("sight 1", 1)
    groups = {row["group"] for row in subjects}
    for name in ("FOOTPRINTS", "UNCERTAINTY", "VIEWPOINTS"):
        assert {row["group"] for row in rows[name]} == groups

    lines = rows["SIGHTLINES"]
    assert len(lines) == photos.featureCount()
    assert sum(row["group"] == "1" for row in lines) == subjects[0]["n_obs"]
    assert {row["probability"] for row in lines if row["group"] is None} == {0}
    density = QgsRasterLayer(results["DENSITY"])
    assert density.dataProvider().bandStatistics(1).maximumValue == 1
    assert QgsVectorLayer(results["ESTIMATES"]).labelsEnabled()


def test_the_papers_maxima_follow_the_cutoff(photos):
    options = {"METHOD": "sightline-density", "ESTIMATES": TEMPORARY, "FOOTPRINTS": TEMPORARY}
    low, high = (run("discover", INPUT=photos, CUTOFF=c, **options) for c in (0.05, 0.9))
    assert low["ESTIMATES"].featureCount() > high["ESTIMATES"].featureCount() >= 1
    assert all(row["geometry"].is_valid for row in records(low["FOOTPRINTS"]))


def test_a_layer_of_noise_gives_empty_outputs_and_says_so(tmp_path):
    seen, log = layers.noise("uniform", 0, 300), Log()
    layer = point_layer(
        seen.longitude, seen.latitude, azimuth=seen.azimuth, taken=seen.row * 1e5 + 1e9
    )
    outputs = {name: str(tmp_path / f"{name}.shp") for name in VECTORS}
    results = run("discover", log, INPUT=layer, DENSITY=TEMPORARY, **outputs)
    assert [len(records(results[name])) for name in VECTORS] == [0, 0, 0, 300, 0]
    assert "No subject was found" in log.text
    results = run(
        "events", INPUT=layer, TIME_FIELD="taken", ESTIMATES=TEMPORARY, FOOTPRINTS=TEMPORARY
    )
    assert not records(results["ESTIMATES"]) and not records(results["FOOTPRINTS"])


def test_events_play_in_the_temporal_controller(photos, tmp_path):
    outputs = {name: str(tmp_path / f"{name}.gpkg") for name in VECTORS[:2]}
    results = run("events", INPUT=photos, TIME_FIELD="taken", **FIELDS, **outputs)
    for name in outputs:
        (event,) = records(results[name])
        days = [event[end].toUTC().toString("MM-dd") for end in ("start", "end")]
        assert days == ["04-11", "04-13"]
        assert (event["name"], event["recurs"]) == ("sight 5", False)
        layer = QgsVectorLayer(results[name])
        layer.loadDefaultStyle()
        timing = layer.temporalProperties()
        assert (timing.isActive(), timing.startField(), timing.endField()) == (True, "start", "end")


def test_events_need_a_time(photos):
    with pytest.raises(QgsProcessingException, match="TIME_FIELD"):
        run("events", INPUT=photos, ESTIMATES=TEMPORARY)


def test_both_run_as_background_tasks(photos):
    for name in ("discover", "events"):
        options = {"INPUT": photos, "TIME_FIELD": "taken", "ESTIMATES": TEMPORARY}
        succeeded, results, context = run_in_background(name, **options)
        assert succeeded and context.getMapLayer(results["ESTIMATES"]).featureCount()


def test_events_without_bearings_are_placed_at_the_crowd(city):
    seen = city.observations
    layer = point_layer(seen.longitude, seen.latitude, taken=seen.time, user=seen.user)
    options = {"TIME_FIELD": "taken", "USER_FIELD": "user", "FOOTPRINTS": TEMPORARY}
    results = run("events", INPUT=layer, ESTIMATES=TEMPORARY, **options)
    for name in ("ESTIMATES", "FOOTPRINTS"):
        assert [row["placed_by"] for row in records(results[name])] == ["crowd"]


def test_the_kind_can_be_stated():
    (seen, _), log = towns.listening_posts(0, [200 + 100j]), Log()
    layer = point_layer(seen.longitude, seen.latitude, azimuth=seen.azimuth)
    results = run("discover", log, INPUT=layer, KIND="instrument", ESTIMATES=TEMPORARY)
    assert len(records(results["ESTIMATES"])) == 1 and "kind instrument" in log.text
