import json

import numpy as np
import pytest

from poi_density_plugin.core.photos.folder import import_folder
from simulation.photo_files import gps, jpeg, xmp

PIX4D = "http://pix4d.com/camera/1.0"


@pytest.fixture
def imported(tmp_path):
    def read(*files):
        for number, data in enumerate(files):
            (tmp_path / f"{number}.jpg").write_bytes(data)
        return import_folder(tmp_path).photos

    return read


def dji(yaw, pitch, flight):
    angles = {"GimbalYaw": yaw, "GimbalPitch": pitch, "GimbalRoll": 0, "FlightYaw": flight}
    return jpeg(xmp(**{f"d__{name}Degree": f"{a:+.2f}" for name, a in angles.items()}), **gps())


def test_a_gimbal_that_is_all_zero_was_not_recorded(imported):
    (photo,) = imported(dji(0, 0, -160))
    assert (photo.azimuth, photo.pitch, photo.azimuth_source) == (200, None, "FlightYawDegree")


def test_nothing_was_recorded_if_the_aircrafts_angles_are_all_zero_too(imported):
    names = [part + axis for part in ("Gimbal", "Flight") for axis in ("Yaw", "Pitch", "Roll")]
    (photo,) = imported(jpeg(xmp(**{f"d__{name}Degree": "+0.00" for name in names}), **gps()))
    assert photo.azimuth is None and "placeholder" in photo.note


def test_a_gimbal_yaw_of_zero_is_north_unless_it_never_follows_the_aircraft(imported):
    assert [photo.azimuth for photo in imported(dji(0, -30, 3), dji(88, -30, 90))] == [0, 88]
    assert [photo.azimuth for photo in imported(dji(0, -30, 3), dji(0, -30, 90))] == [3, 90]


@pytest.mark.parametrize(
    ("make", "model", "namespace", "written", "roll", "pitch", "azimuth"),
    [
        ("Camera", "XL715", PIX4D, 0, 0, 0, 40),
        ("Camera", "XL715", PIX4D, -30, 0, -30, 40),
        ("Camera", "XL715", PIX4D, -90, 0, -90, None),
        ("Autel Robotics", "XT701", PIX4D, 60, 0, -30, 40),
        ("Autel Robotics", "XT701", PIX4D, 0, 0, -90, None),
        ("Autel Robotics", "XT701", PIX4D, -20, 0, -20, 40),
        ("PARROT", "Disco", "Camera/", 3, -1, 3, 40),
        ("senseFly", "S.O.D.A.", "http://ns.sensefly.com/Camera/1.0/", 45, 2, -45, 40),
        ("Any", "Mapper", PIX4D, -15, 0, -75, None),
        ("Any", "Mapper", PIX4D, 12, 30, -78, None),
        ("Any", "Other", "urn:other", 3, 0, None, 40),
        ("Any", "Other", "urn:other", -89, 0, -89, None),
    ],
)
def test_each_makers_zero_of_pitch(imported, make, model, namespace, written, roll, pitch, azimuth):
    packet = xmp(xmlns__Camera=namespace, Camera__Yaw=40, Camera__Pitch=written, Camera__Roll=roll)
    (photo,) = imported(jpeg(packet, Make=make, Model=model, **gps()))
    assert (photo.pitch, photo.azimuth) == (pitch, azimuth)


@pytest.mark.parametrize(
    "structure",
    [
        '<s:{0} rdf:parseType="Resource"><s:Pitch>{1}</s:Pitch><s:Yaw>{2}</s:Yaw></s:{0}>',
        '<s:{0} s:Pitch="{1}" s:Yaw="{2}"/>',
        '<s:{0}><rdf:Description s:Pitch="{1}"><s:Yaw>{2}</s:Yaw></rdf:Description></s:{0}>',
    ],
)
def test_skydios_angles_in_each_form_of_structure(imported, structure):
    def skydio(pitch):
        frames = (("VehicleOrientationNED", 1, 2), ("CameraOrientationNED", pitch, 75))
        return jpeg(xmp("".join(structure.format(*frame) for frame in frames)), **gps(direction=2))

    photos = imported(skydio(-20), skydio(-89.5))
    assert [(photo.azimuth, photo.pitch) for photo in photos] == [(75, -20), (None, -89.5)]


@pytest.mark.parametrize(("yaw", "azimuth"), [("12050/100", 120.5), ("-50/100", 89.5)])
def test_teals_yaw_counts_from_north_or_from_the_nose(imported, yaw, azimuth):
    packet = xmp(exif__CameraYaw=yaw, exif__CameraPitch="-3000/100", exif__PlatformYaw="9000/100")
    (photo,) = imported(jpeg(packet, **gps()))
    assert (photo.azimuth, photo.pitch) == (azimuth, -30)


def test_exifs_own_elevation_angle(imported):
    (photo,) = imported(jpeg(CameraElevationAngle=85, **gps(direction=5)))
    assert (photo.azimuth, photo.note) == (None, "camera points straight up")


def test_a_course_is_not_an_aim(imported):
    walker, looker, drone = imported(
        jpeg(GPSTrack=87.04, **gps(direction=87.04)),
        jpeg(GPSTrack=87.04, **gps(direction=88)),
        jpeg(xmp(Camera__Yaw=10), GPSTrack=87.04, **gps(direction=87.04)),
    )
    assert (walker.azimuth, walker.azimuth_raw, looker.azimuth) == (None, 87.04, 88)
    assert "course of travel" in walker.note and drone.azimuth == 10


@pytest.mark.parametrize(("true", "raw", "north"), [(123.0, 123, "T"), (-1, 120, "M")])
def test_mapillarys_description(imported, true, raw, north):
    record = {"MAPLatitude": 50, "MAPLongitude": -10, "MAPCaptureTime": "2022_10_06_10_32_43_000"}
    record["MAPCompassHeading"] = {"TrueHeading": true, "MagneticHeading": 120}
    (photo,) = imported(jpeg(ImageDescription=json.dumps(record)))
    assert (photo.longitude, photo.azimuth_raw, photo.north_ref_raw) == (-10, raw, north)
    assert photo.taken.isoformat() == "2022-10-06T10:32:43+00:00"


def panorama(heading, left, width, **tags):
    sizes = {"CroppedAreaLeft": left, "CroppedAreaImageWidth": width, "FullPanoWidth": 3600}
    properties = {f"GPano__{name}Pixels": pixels for name, pixels in sizes.items()}
    properties.update(GPano__ProjectionType="equirectangular", GPano__PoseHeadingDegrees=heading)
    return jpeg(xmp(**properties), **gps(**tags))


def test_a_full_sphere_aims_at_nothing(imported):
    (photo,) = imported(panorama(100, 0, 3600, direction=100))
    assert (photo.azimuth, photo.fov, photo.note) == (None, 360, "a full panorama aims at nothing")


def test_a_cropped_panorama_aims_at_its_own_middle(imported):
    random = np.random.default_rng(0)
    for heading, left, width in random.integers([0, 0, 100], [360, 1800, 1800], (20, 3)).tolist():
        middle = (heading - 180 + (left + width / 2) / 10) % 360
        files = panorama(heading, left, width), panorama(heading, left, width, direction=heading)
        assert [photo.azimuth for photo in imported(*files)] == pytest.approx([middle] * 2)
