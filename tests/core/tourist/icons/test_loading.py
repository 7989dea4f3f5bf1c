import struct

import cv2
import numpy as np
import pytest

from poi_density_plugin.core.photos.headers.source import UnusablePhoto
from poi_density_plugin.core.tourist.icons.loading import load
from simulation import photo_files, scenes

PICTURE = scenes.photograph(scenes.landmark(0), 0).image
JPEG = scenes.jpeg(PICTURE)


def png(image):
    return cv2.imencode(".png", image)[1].tobytes()


def loaded(tmp_path, content):
    path = tmp_path / "Фото ü.JPG"
    path.write_bytes(content)
    return load(str(path), 480)


def assert_is_the_picture(image):
    assert np.abs(np.subtract(image.shape, PICTURE.shape)).max() <= 2
    assert np.abs(cv2.resize(image, (480, 360)) - PICTURE.astype(float)).mean() < 5


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, 3)])
def test_exif_orientation_is_applied(tmp_path, orientation, turns):
    stored = scenes.jpeg(np.rot90(PICTURE, turns).copy())
    exif = photo_files.segment(0xE1, b"Exif\0\0" + photo_files.tiff(Orientation=orientation))
    assert_is_the_picture(loaded(tmp_path, stored[:2] + exif + stored[2:]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: scenes.jpeg(cv2.resize(PICTURE, (8192, 6144))),
        lambda: png(PICTURE.astype(np.uint16) * 257),
        lambda: png(cv2.cvtColor(PICTURE, cv2.COLOR_BGR2BGRA)),
        lambda: JPEG + b"a motion photo's video \xff\xda",
        lambda: JPEG[:-2],
        lambda: png(np.pad(PICTURE, ((60, 60), (0, 0), (0, 0)))),
        lambda: png(np.pad(PICTURE, ((0, 0), (60, 60), (0, 0)), constant_values=255)),
    ],
    ids=["50 megapixels", "16 bits", "alpha", "trailer", "no end", "black bars", "white bars"],
)
def test_unusual_files_give_the_same_picture(tmp_path, make):
    assert_is_the_picture(loaded(tmp_path, make()))


def test_a_burnt_out_sky_is_not_a_bar(tmp_path):
    picture = PICTURE.copy()
    picture[:50] = 255
    assert loaded(tmp_path, png(picture)).shape == PICTURE.shape


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not an image"),
        (b"<html>Not found</html>", "not an image"),
        (JPEG[: len(JPEG) // 2], "truncated"),
        (JPEG[:30], "truncated"),
        (photo_files.heic(), "HEIC"),
        (png(PICTURE[:20, :20]), "under 32 pixels"),
        (png(PICTURE[200:235]), "strip"),
        (png(np.full((99, 99), 7, np.uint8)), "blank"),
        (png(PICTURE)[:16] + struct.pack(">II", 30_000, 30_000), "250 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_give_their_reason(tmp_path, content, reason):
    with pytest.raises(UnusablePhoto, match=reason):
        loaded(tmp_path, content)


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("", "no path"),
        (".", "not found"),
        ("a\0b", "not found"),
        ("https://a.invalid/", "download"),
    ],
)
def test_what_is_no_file_gives_its_reason(path, reason):
    with pytest.raises(UnusablePhoto, match=reason):
        load(path, 480)
