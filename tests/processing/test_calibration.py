"""Known subjects, observers and the kind of bearings, through Processing."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from tests.bearings import aimed, degrees, layer
from tests.processing.driving import TEMPORARY, Log, point_layer, records, run

TOWERS = np.array([-1000 - 800j, 1000 - 800j, 1100 + 900j, -900 + 1000j])
TARGETS = np.random.default_rng(0).uniform(-600, 600, (60, 2)) @ [1, 1j]
FIELDS = {"GROUP_FIELD": "fix", "USER_FIELD": "tower"}


@pytest.fixture
def season():
    rng = np.random.default_rng(1)
    seen = layer([aimed(TOWERS, target, rng.normal([6, 0, 0, 0], 2)) for target in TARGETS])
    columns = {"azimuth": seen.azimuth, "fix": seen.group.tolist(), "tower": list("ABCD") * 60}
    return point_layer(seen.longitude, seen.latitude, "EPSG:32633", **columns)


def beacons(count, **names):
    names = names or {"fix": list(range(count))}
    return point_layer(*degrees(TARGETS[:count]), "EPSG:3857", **names)


def assert_tower_a_reads_high(table, within=1):
    rows = records(table)
    assert [(row["user"], row["n_obs"]) for row in rows] == [(name, 60) for name in "ABCD"]
    assert [row["bias"] for row in rows] == pytest.approx([6, 0, 0, 0], abs=within)
    assert [row["spread"] for row in rows] == pytest.approx([2] * 4, abs=0.8)


def test_known_subjects_calibrate_a_season(season):
    log, outputs = Log(), dict.fromkeys(("ESTIMATES", "OBSERVERS"), TEMPORARY)
    plain = run("locate", INPUT=season, **FIELDS, **outputs)
    known = run("locate", log, INPUT=season, KNOWN=beacons(20), **FIELDS, **outputs)
    assert_tower_a_reads_high(plain["OBSERVERS"], within=2)  # residuals alone show less
    assert_tower_a_reads_high(known["OBSERVERS"])
    before, after = ([row["radius_m"] for row in records(r["ESTIMATES"])] for r in (plain, known))
    assert np.median(after) < 0.8 * np.median(before)
    assert "Known subjects: 20" in log.text


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"label": ["a", "b"]}, "KNOWN_FIELD"),
        ({"fix": [1, 1]}, "more than one place for '1'"),
        ({"name": ["a", "b"]}, "No group is among the known"),
    ],
)
def test_known_subjects_that_cannot_be_paired_are_refused(season, names, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("locate", INPUT=season, KNOWN=beacons(2, **names), ESTIMATES=TEMPORARY, **FIELDS)


def test_compare_reports_the_observers(season, tmp_path):
    report = tmp_path / "report.html"
    chosen = {"METHODS": ["lenth-mle"], "REPEATS": 0, "REPORT": str(report), "OBSERVERS": TEMPORARY}
    results = run("compare", INPUT=season, TRUTH=beacons(60), **FIELDS, **chosen)
    assert_tower_a_reads_high(results["OBSERVERS"])
    assert "<td>A</td><td>60</td><td>+" in report.read_text("utf-8")


def test_settings_reach_the_methods_that_use_them(season):
    log = Log()
    chosen = {"KIND": "photos", "POOL_ERROR": True, "AXIAL": False, "OBSERVERS": TEMPORARY}
    run("locate", log, INPUT=season, METHOD="lenth-mle", **FIELDS, **chosen)
    run("locate", log, INPUT=season, **FIELDS, **chosen)
    for said in (
        "lenth-mle does not use KIND",
        "lenth-mle gives no observers",
        "pooled over all groups",
        "adaptive does not use POOL_ERROR",
        "Groups of the kind photos: 60",
    ):
        assert said in log.text
    assert "AXIAL" not in log.text
