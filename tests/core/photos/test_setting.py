import numpy as np
import pytest

from benchmarks.indoor import judged
from poi_density_plugin.core.job import DEFAULT_JOB
from poi_density_plugin.core.photos.folder import import_folder
from poi_density_plugin.core.photos.indoor import without_indoor
from poi_density_plugin.core.photos.setting import sun_height
from poi_density_plugin.core.reading.table import Table, read_table
from simulation.photo_files import DIM, SUNNY, gps, jpeg, xmp

NOON, NIGHT = ({"DateTimeOriginal": f"2024:06:01 {hour}:00:00"} for hour in (13, 23))
STRUCTURED = xmp(
    '<exif:Flash exif:Fired="True"/>'
    "<exif:ISOSpeedRatings><rdf:Seq><rdf:li>100</rdf:li></rdf:Seq></exif:ISOSpeedRatings>",
    exif__FNumber="8/1",
    exif__ExposureTime="1/500",
)


@pytest.mark.parametrize(
    ("tags", "setting"),
    [
        (SUNNY | NOON, "outdoor"),
        (DIM | NOON, "indoor"),
        (DIM | NOON | {"Flash": 25}, "indoor"),
        ({"ApertureValue": 2, "ShutterSpeedValue": 5, "ISOSpeedRatings": 400} | NOON, "indoor"),
        (SUNNY, "outdoor"),
        (SUNNY | NOON | {"Flash": 25}, None),
        (NOON | {"packet": STRUCTURED}, None),
        (NOON | {"packet": STRUCTURED.replace(b"True", b"False")}, "outdoor"),
        (DIM | NIGHT, None),
        (SUNNY | NIGHT | {"OffsetTimeOriginal": "+01:00"}, None),
        (DIM | NOON | {"OffsetTimeOriginal": "-10:00"}, None),  # night where it was taken
        (DIM | {"DateTimeOriginal": "2024:12:01 16:30:00"}, None),  # dusk
        (DIM | {"ModifyDate": NOON["DateTimeOriginal"]}, None),
        (DIM | NOON | {"ISOSpeedRatings": 50}, None),  # a bright shop, or under trees
        (SUNNY | NOON | {"ExposureTime": 10}, None),
        (DIM, None),
        (NOON, None),
    ],
    ids=range(17),
)
def test_exposure_against_the_sun(tmp_path, tags, setting):
    (tmp_path / "a.jpg").write_bytes(jpeg(**gps(), **tags))
    assert import_folder(tmp_path).photos[0].setting == setting


def test_the_suns_height_agrees_with_a_published_example():
    """Reda and Andreas (2004), table A5.1: 50.11° from the zenith at Golden, Colorado."""
    seconds = np.datetime64("2003-10-17T19:30:30").astype(float)
    assert sun_height(-105.1786, 39.742476, seconds) == pytest.approx(90 - 50.11, abs=0.05)


def test_nothing_is_indoors_in_the_polar_night(tmp_path):
    for hour in range(24):
        data = jpeg(DateTimeOriginal=f"2024:12:20 {hour:02}:30:00", **gps(15.6, 78.2), **DIM)
        (tmp_path / f"{hour}.jpg").write_bytes(data)
    assert {photo.setting for photo in import_folder(tmp_path).photos} == {None}


def test_indoor_photos_stay_where_too_few_usable_ones_would_remain():
    settings = ["indoor", None, "outdoor", None] * 2
    azimuth = [10, 20, 30, None, 50, 60, 70, 80]
    table = Table(np.linspace(1, 2, 8), np.ones(8), azimuth, group=[1] * 4 + [2] * 4)
    reading = without_indoor(read_table(table), settings, DEFAULT_JOB)
    assert reading.observations.row.tolist() == [0, 1, 2, 5, 6, 7]
    assert (reading.rejected_rows.tolist(), reading.reasons[1]) == ([3, 4], "taken indoors")


@pytest.mark.parametrize("setting", ["indoor", "outdoor"])
def test_precision_on_real_photos(real_data, setting):
    labels = [label for label, verdict in judged(real_data) if verdict == setting]
    assert len(labels) >= 3 and labels.count(setting) >= 0.9 * len(labels)
