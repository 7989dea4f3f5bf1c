import csv
import json
import os
from pathlib import Path

import numpy as np
import pytest

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.photos.folder import import_folder
from simulation.photo_files import ZERO_OVER_ZERO, box, gps, heic, jpeg, tiff, xmp

DATED = {"DateTimeOriginal": "2020:01:01 00:00:00"}


def imported(folder, files, **options):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return import_folder(folder, **options)


def test_bad_files_are_listed_and_the_rest_import(tmp_path):
    good = jpeg(**gps(direction=10))
    files = {
        "A.JPG": good,
        "sub/b.HEIC": heic(**gps()),
        "jpeg inside.heic": good,
        "c.jpg": good[:50],
    }
    files.update({"d.png": b"", "notes.txt": b"", "._A.JPG": b"", ".cache/e.jpg": good})
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    result = imported(tmp_path, files)
    assert [(Path(photo.path).name, photo.azimuth) for photo in result.photos] == [
        ("A.JPG", 10),
        ("jpeg inside.heic", 10),
        ("b.HEIC", None),
    ]
    assert [(Path(path).name, reason) for path, reason in result.rejected] == [
        ("c.jpg", "file is truncated"),
        ("d.png", "file is empty"),
        ("gone.jpg", "cannot be read: No such file or directory"),
    ]
    assert len(import_folder(tmp_path, recursive=False).photos) == 2


def test_folders_without_a_usable_photo(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        import_folder(tmp_path / "missing")
    with pytest.raises(InputError, match="no photos"):
        import_folder(tmp_path)
    with pytest.raises(InputError, match="no position recorded: 2"):
        imported(tmp_path, {"a.jpg": jpeg(), "b.jpg": jpeg()})


def test_only_magnetic_directions_are_corrected(tmp_path):
    seattle = -122.33, 47.61  # about 15.5° east in 2020
    files = {
        "a.jpg": jpeg(**gps(*seattle, 350, "M"), **DATED),
        "b.jpg": jpeg(**gps(*seattle, 350, "T"), **DATED),
        "c.jpg": jpeg(**gps(*seattle, 350, "M")),
    }
    magnetic, true, undated = imported(tmp_path, files).photos
    assert (magnetic.azimuth, magnetic.declination) == pytest.approx((5.5, 15.5), abs=0.15)
    assert (magnetic.azimuth_raw, true.azimuth, true.declination) == (350, 350, None)
    assert undated.azimuth is None and "give a declination" in undated.note
    assert [p.azimuth for p in import_folder(tmp_path, declination=-5).photos] == [345, 350, 345]


@pytest.mark.parametrize(
    ("data", "note"),
    [
        (jpeg(**gps(direction=ZERO_OVER_ZERO)), "no direction"),
        (jpeg(**gps(direction=9999)), "unknown"),
        (jpeg(xmp(exif__GPSImgDirection="-1"), **gps()), "unknown"),
        (
            jpeg(xmp(d__GimbalYawDegree="44", d__GimbalPitchDegree="-89.9"), **gps()),
            "straight down",
        ),
    ],
    ids=range(4),
)
def test_a_photo_without_a_line_of_sight_has_a_null_azimuth(tmp_path, data, note):
    (photo,) = imported(tmp_path, {"a.jpg": data}).photos
    assert photo.azimuth is None and note in photo.note


def test_placeholders_are_found_before_the_declination_disguises_them(tmp_path):
    files = {
        f"{model}{step}.jpg": jpeg(Model=model, **gps(13 + step / 1000, 51, angle, "M"), **DATED)
        for step in range(8)
        for model, angle in (("blind", 0), ("road", 90), ("turning", 45 * step))
    }
    photos = imported(tmp_path, files).photos
    assert [photo.camera for photo in photos if photo.azimuth is None] == ["blind"] * 8


def test_files_are_taken_by_their_content_and_no_picture_vanishes(tmp_path):
    good = jpeg(**gps())
    files = dict.fromkeys(["a.36P", "a.insp", "a.png", "bare", ".trashed.jpg", "clip.THM"], good)
    files.update({"b.dat": b"GIF89a", "BMW.txt": b"BMW" * 20, "c.3gp": box(b"ftyp", b"3gp4")})
    os.mkfifo(tmp_path / "pipe")
    result = imported(tmp_path, files)
    assert [Path(photo.path).name for photo in result.photos] == [
        "a.36P",
        "a.insp",
        "a.png",
        "bare",
    ]
    assert [Path(path).name for path, _ in result.rejected] == [".trashed.jpg", "b.dat", "clip.THM"]


def test_thumbnail_folders_are_passed_over_unless_asked_for(tmp_path):
    folders = ["tower", "@eaDir/a.jpg", "tower/Thumbs", "My Previews.lrdata/0", "#recycle"]
    result = imported(tmp_path, {f"{folder}/a.jpg": jpeg(**gps()) for folder in folders})
    assert ([photo.folder for photo in result.photos], result.rejected) == (["tower"], [])
    assert len(import_folder(tmp_path / "tower/Thumbs").photos) == 1


def test_a_shot_saved_as_raw_and_as_jpeg_counts_once(tmp_path):
    raw, later = tiff(**gps(), **DATED), tiff(**gps(), DateTimeOriginal="2021:01:01 00:00:00")
    files = {"a.JPG": jpeg(**gps(), **DATED), "a.DNG": raw, "a.NEF": later, "b.DNG": raw}
    result = imported(tmp_path, files)
    assert [Path(photo.path).name for photo in result.photos] == ["a.JPG", "a.NEF", "b.DNG"]
    assert result.rejected == [(str(tmp_path / "a.DNG"), "raw copy of a photo that was imported")]


@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.xmp", "A.XMP"])
@pytest.mark.parametrize("own", [{}, {"GPSMapDatum": "TOKYO", **gps(direction=5, reference="M")}])
def test_an_xmp_sidecar_overrules_the_file(tmp_path, name, own):
    sidecar = xmp(exif__GPSLatitude="50,0N", exif__GPSLongitude="10,0E", exif__GPSImgDirection="70")
    (photo,) = imported(tmp_path, {"a.jpg": jpeg(Model="X", **own), name: sidecar}).photos
    assert (photo.longitude, photo.latitude, photo.azimuth, photo.camera) == (10, 50, 70, "X")


@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.json"])
def test_a_damaged_sidecar_is_mentioned(tmp_path, name):
    (photo,) = imported(tmp_path, {"a.jpg": jpeg(**gps()), name: b"<{"}).photos
    assert "sidecar file cannot be read" in photo.note


def test_a_sidecar_that_only_copies_the_file_changes_nothing(tmp_path):
    drone = jpeg(xmp(d__GimbalYawDegree="40"), GPSMapDatum="TOKYO", **gps(139.75, 35.5, 5))
    (alone,) = imported(tmp_path, {"a.jpg": drone}).photos
    for written, azimuth in ((5, 40), (70, 70)):
        sidecar = xmp(
            e__GPSLatitude="35,30N", e__GPSLongitude="139,45E", e__GPSImgDirection=written
        )
        (photo,) = imported(tmp_path, {"a.xmp": sidecar}).photos
        assert (photo.latitude, photo.azimuth) == (alone.latitude, azimuth)


def takeout(longitude, latitude, **more):
    place = {"latitude": latitude, "longitude": longitude, "altitude": 0.0}
    return json.dumps({"geoData": place, "photoTakenTime": {"timestamp": "1600000000"}, **more})


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("a-edited.jpg", "a.jpg.supplemental-metadata.json"),
        (
            "PXL_20230815_123456789.PORTRAIT.jpg",
            "PXL_20230815_123456789.PORTRAIT.jpg.supplement.json",
        ),
        ("x" * 47 + ".jpg", "x" * 46 + ".json"),
    ],
)
def test_takeouts_records_are_found_by_their_clipped_names(tmp_path, name, record):
    (photo,) = imported(tmp_path, {name: jpeg(), record: takeout(10, 50).encode()}).photos
    assert (photo.longitude, photo.latitude, photo.altitude) == (10, 50, None)
    assert photo.taken.isoformat() == "2020-09-13T12:26:40+00:00"


@pytest.mark.parametrize(
    ("shown", "longitude"), [((0, 0), 13.74), ((13.74003, 51.05), 13.74), ((10, 50), 10)]
)
def test_takeout_overrules_the_camera_only_where_the_photo_was_moved(tmp_path, shown, longitude):
    record = takeout(*shown, geoDataExif={"longitude": 13.74, "latitude": 51.05}).encode()
    (photo,) = imported(tmp_path, {"a.jpg": jpeg(**gps(), **DATED), "a.jpg.json": record}).photos
    assert (photo.longitude, photo.taken.year) == (pytest.approx(longitude, abs=1e-7), 2020)


def test_real_photos_agree_with_exiftool(real_data):
    folder = real_data / "exif_photos"
    result = import_folder(folder)
    photos, rejected = {Path(photo.path): photo for photo in result.photos}, dict(result.rejected)
    with (folder / "exiftool_values.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(photos) + len(rejected) == 35
    # The table lacks these: one file has them only in XMP, the other has its W in another tag.
    # The first also has an orientation only for its thumbnail.
    corrections = {
        "drewnoakes/Nikon D5000.jpg": {
            "GPSLatitude": 48.88872637,
            "GPSLongitude": 21.04325117,
            "Orientation": "",
        },
        "drewnoakes/FLIR iPhone device.jpg": {"GPSLongitude": -118.25426817},
    }
    for row in rows:
        row.update(corrections.get(row["file"], {}))
        if row["GPSLatitude"] == "0":
            assert rejected[str(folder / row["file"])] == "position is exactly 0, 0"
            continue
        photo = photos[folder / row["file"]]
        expected = {
            "latitude": row["GPSLatitude"],
            "longitude": row["GPSLongitude"] or row["GPSLongtitude"],
            "azimuth_raw": row["GimbalYawDegree"] or row["GPSImgDirection"],
            "pitch": row["GimbalPitchDegree"],
            "altitude": row["GPSAltitude"] or photo.altitude,
            "position_error": row["GPSHPositioningError"] or photo.position_error,
            "orientation": row["Orientation"] or photo.orientation,
        }
        for name, value in expected.items():
            number = None if value in ("", None) else pytest.approx(float(value), abs=1e-6)
            assert getattr(photo, name) == number, (row["file"], name)
        assert photo.north_ref_raw == (row["GPSImgDirectionRef"] or None)
        assert row["Model"] in (photo.camera or "")
        if row["DateTimeOriginal"]:
            assert f"{photo.taken:%Y:%m:%d %H:%M:%S}" == row["DateTimeOriginal"][:19]
        if row["FocalLengthIn35mmFormat"] not in ("", "0"):
            assert photo.fov_source in ("35 mm focal length", "panorama")


def test_any_takeout_record_leaves_the_photo_on_earth(tmp_path):
    random = np.random.default_rng(0)
    values = [None, True, 0, 1.5, -1e99, 1e400, 10**400, "7", "x", [], [1], {}]
    for number in range(200):
        parts = (values[index] for index in random.integers(len(values), size=7))
        shown, own = (
            {key: next(parts) for key in ("latitude", "longitude", "altitude")} for _ in "ab"
        )
        record = {
            "geoData": shown,
            "geoDataExif": own,
            "photoTakenTime": {"timestamp": next(parts)},
        }
        (tmp_path / f"{number}.jpg.json").write_text(json.dumps(record))
        (tmp_path / f"{number}.jpg").write_bytes(jpeg(**gps()))
    photos = import_folder(tmp_path).photos
    assert len(photos) == 200 and all(abs(photo.latitude) <= 90 for photo in photos)
