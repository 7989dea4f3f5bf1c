from collections import Counter
from types import SimpleNamespace

import pytest
from qgis.core import QgsProcessingException, QgsVectorLayer

from simulation.cities import city, is_found
from tests.processing.driving import TEMPORARY, Log, point_layer, records, run

FIELDS = {"TAGS_FIELD": "tags", "USER_FIELD": "user"}


def layer_of(photos, crs="EPSG:4326", **more):
    return point_layer(
        photos.longitude, photos.latitude, crs, tags=photos.tags, user=photos.user, **more
    )


def found(rows, truth):
    landmarks = [
        SimpleNamespace(name=row["name"], longitude=row["geometry"].x, latitude=row["geometry"].y)
        for row in rows
    ]
    return all(is_found(landmarks, sight) for sight in truth)


@pytest.mark.parametrize(("crs", "suffix"), [("EPSG:3857", "gpkg"), ("EPSG:32633", "shp")])
def test_landmarks_and_their_members_agree(tmp_path, crs, suffix):
    photos, truth = city(1, sights=4, people=80)
    source = layer_of(photos, crs, group=["old"] * len(photos.user))
    output = str(tmp_path / f"landmarks.{suffix}")
    results = run("tagclusters", INPUT=source, **FIELDS, OUTPUT=output, MEMBERS=TEMPORARY)
    rows, members = records(output), records(results["MEMBERS"])
    assert found(rows, truth)
    assert [row["rank"] for row in rows] == [1, 2, 3, 4]
    assert Counter((each["group"], round(each["importance"], 6)) for each in members) == {
        (row["group"], round(row["importance"], 6)): row["n_photos"] for row in rows
    }
    first = rows[0]
    assert first["tags"].split(";")[0] == first["name"]
    assert first["region_tags" if suffix == "gpkg" else "region_tag"].startswith("rome;Italia")
    assert 60 <= first["radius_m"] < 250
    assert first["n_users"] == len({m["user"] for m in members if m["group"] == first["group"]})
    assert members[0]["input_group"] == "old"
    saved = QgsVectorLayer(output)
    assert saved.crs().authid() == crs
    assert saved.labelsEnabled()


def test_an_azimuth_field_is_noticed_and_rows_without_one_still_count():
    photos, truth = city(4, sights=3, people=80, aimed=True)
    source = layer_of(photos, azimuth=photos.azimuth % 360)
    rows = records(run("tagclusters", INPUT=source, **FIELDS, OUTPUT=TEMPORARY)["OUTPUT"])
    assert found(rows, truth)
    assert {row["placed_on"] for row in rows} == {"subject"}


def test_it_warns_without_photographers_and_lists_rejected_rows():
    source = point_layer([13.7, 13.7, None], [51.0, 51.0, None], tags=["a", None, "a"])
    log = Log()
    results = run("tagclusters", log, INPUT=source, TAGS_FIELD="tags", REJECTED=TEMPORARY)
    assert len(records(results["REJECTED"])) == 1
    assert "Without USER_FIELD" in log.text
    assert "by position alone" in log.text


def test_a_missing_field_is_named():
    with pytest.raises(QgsProcessingException, match="keywords"):
        run("tagclusters", INPUT=point_layer([1.0], [1.0], tags=["a"]), TAGS_FIELD="keywords")
