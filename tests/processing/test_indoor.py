"""Indoor photos in the algorithms and models that leave them out."""

import pytest

from poi_density_plugin.core.geodesy import GEOD
from simulation.photo_files import DIM, SUNNY, gps, jpeg
from tests.processing.driving import TEMPORARY, Log, point_layer, records, run
from tests.processing.test_online_models import EXTENT, SUBJECTS, visitors
from tests.services.shots import Shot

TOWER = (13.74, 51.05)


@pytest.fixture
def folder(tmp_path):
    """Five outdoor photos of a tower and two of a crypt, and four indoor photos of each."""
    for name, outside in (("tower", 5), ("crypt", 2)):
        (tmp_path / name).mkdir()
        for step in range(outside + 4):
            *camera, azimuth = GEOD.fwd(*TOWER, 40 * step, 80)
            exposure = SUNNY if step < outside else DIM
            tags = gps(*camera, azimuth % 360) | exposure
            data = jpeg(DateTimeOriginal="2024:06:01 13:00:00", **tags)
            (tmp_path / name / f"{step}.jpg").write_bytes(data)
    return str(tmp_path)


def test_the_folder_model_leaves_them_out_unless_too_few_would_remain(folder):
    log, outputs = Log(), {"import:Photos": TEMPORARY, "locate:Estimates": TEMPORARY}
    results = run("Locate subjects in a photo folder", log, FOLDER=folder, **outputs)
    counts = {row["group"]: row["n_obs"] for row in records(results["locate:Estimates"])}
    assert counts == {"crypt": 6, "tower": 5}
    assert len(records(results["import:Photos"])) == 15
    assert "Left out 4 photos taken indoors" in log.text and "Kept 4 photos" in log.text


@pytest.mark.parametrize(("field", "left_out"), [("setting", 4), (None, 0)])
def test_compare_leaves_them_out_on_request(folder, field, left_out):
    results = run(
        "compare",
        INPUT=run("importphotos", FOLDER=folder, OUTPUT=TEMPORARY)["OUTPUT"],
        GROUP_FIELD="folder",
        SETTING_FIELD=field,
        TRUTH=point_layer([TOWER[0]], [TOWER[1]], name=["tower"]),
        METHODS=["average"],
        REPEATS=0,
        REJECTED=TEMPORARY,
    )
    rejected = [(row["folder"], row["reason"]) for row in records(results["REJECTED"])]
    assert rejected == [("tower", "taken indoors")] * left_out


def test_the_online_model_leaves_them_out(services):
    exif = {"GPSImgDirection": 10, **DIM}
    services.shots = [*visitors(25), Shot(99, SUBJECTS["zwinger"], exif=exif)]
    log, outputs = Log(), {"download:Photos": TEMPORARY, "discover:Estimates": TEMPORARY}
    run("Discover subjects in an area", log, EXTENT=EXTENT, **outputs)
    assert "Left out 1 photo taken indoors" in log.text


@pytest.fixture(scope="module")
def church(tmp_path_factory):
    """Four photos of one view, taken indoors, and three of another, with as many of a mill."""
    pytest.importorskip("cv2")
    from simulation import scenes

    folder = tmp_path_factory.mktemp("church")
    paths = [path for seed in range(2) for path in scenes.write_photos(folder, seed, 4 - seed)]
    return point_layer(
        [13.74 + step / 1e5 for step in range(7)] + [13.76] * 7,
        [51.05] * 14,
        path=paths + [None] * 7,
        setting=["indoor"] * 4 + ["outdoor", None, "outdoor"] + [None] * 7,
        tags=["church"] * 7 + ["mill"] * 7,
        user=[f"person {number}" for number in range(14)],
    ), paths


@pytest.mark.parametrize("algorithm", ["icons", "touristmap"])
@pytest.mark.parametrize("keep", [False, True])
def test_an_icon_shows_the_outside_by_default(church, algorithm, keep):
    (layer, paths), log = church, Log()
    grouping = {"GROUP_FIELD" if algorithm == "icons" else "TAGS_FIELD": "tags"}
    given = {"INPUT": layer, "PATH_FIELD": "path", "USER_FIELD": "user", **grouping}
    results = run(
        algorithm, log, OUTPUT=TEMPORARY, **given, **({"KEEP_INDOOR": True} if keep else {})
    )
    (canonical,) = filter(None, (row["canonical"] for row in records(results["OUTPUT"])))
    assert (canonical in paths[:4]) == keep
    assert ("taken indoors (4)" in log.text) != keep
