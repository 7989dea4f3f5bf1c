import io
import struct
from datetime import datetime, timezone

import numpy as np
import pytest

from poi_density_plugin.core.photos.describe import describe
from poi_density_plugin.core.photos.headers.source import UnusablePhoto
from simulation.photo_files import (
    ZERO_OVER_ZERO,
    cr3,
    gps,
    grey_picture,
    heic,
    jpeg,
    png,
    raf,
    segment,
    tiff,
    webp,
    xmp,
)

FULL = {
    **gps(-70.65, -33.44, 123.5, "M"),
    "DateTimeOriginal": "2019:08:21 10:57:23",
    "OffsetTimeOriginal": "-04:00",
    "Make": "Apple",
    "Model": "iPhone 8",
    "Artist": "Zoë",
    "FocalLengthIn35mmFilm": 36,
    "GPSHPositioningError": 4.5,
    "GPSAltitude": 12,
    "GPSAltitudeRef": 1,
}
KEYWORDS = xmp(
    "<dc:subject><rdf:Bag><rdf:li>Sacré Cœur</rdf:li>"
    "<rdf:li>R&amp;D</rdf:li></rdf:Bag></dc:subject>"
)
SIZE = {"ImageWidth": 60, "ImageLength": 40}
FILES = {
    "jpeg": jpeg(KEYWORDS, **FULL),
    "big-endian jpeg": jpeg(KEYWORDS, order=">", **FULL),
    "heic": heic(KEYWORDS, **FULL),
    "tiff": tiff(XMP=KEYWORDS, **SIZE, **FULL),
    "bigtiff": tiff(big=True, XMP=KEYWORDS, **SIZE, **FULL),
    "avif": heic(KEYWORDS, brand=b"avif", **FULL),
    "png": png(KEYWORDS, **FULL),
    "imagemagick's png": png(KEYWORDS, as_text=True, **FULL),
    "webp": webp(KEYWORDS, **FULL),
    "orf": b"IIRO" + tiff(XMP=KEYWORDS, **SIZE, **FULL)[4:],
    "rw2": b"IIU\0" + tiff(JpgFromRaw=jpeg(KEYWORDS, **FULL))[4:],
    "cr3": cr3(KEYWORDS, **FULL),
    "raf": raf(jpeg(KEYWORDS, **FULL)),
}
#: A header and a scan of noise in which, as in real pictures, each FF is followed by 00.
NOISY = jpeg(**gps())[:-2] + np.random.default_rng(0).bytes(20_000).replace(b"\xff", b"\xff\0")


def read(data):
    return describe(io.BytesIO(data), "photo")


@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_record(kind):
    photo = read(FILES[kind])
    assert (photo.longitude, photo.latitude) == pytest.approx((-70.65, -33.44))
    assert (photo.azimuth_raw, photo.north_ref_raw) == (123.5, "M")
    assert photo.taken == datetime(2019, 8, 21, 14, 57, 23, tzinfo=timezone.utc)
    assert (photo.user, photo.camera, photo.tags) == ("Zoë", "Apple iPhone 8", "Sacré Cœur;R&D")
    assert (photo.position_error, photo.altitude) == (4.5, -12)
    assert photo.fov == pytest.approx(53.13, abs=0.01)  # 2 atan(1/2)


@pytest.mark.parametrize(
    "packet",
    [
        xmp(exif__GPSLatitude="33,26.4S", exif__GPSLongitude="70,39,0W"),
        xmp(
            "<exif:GPSLatitude>-33.44</exif:GPSLatitude><exif:GPSLongitude>-70.65</exif:GPSLongitude>"
        ),
        xmp(drone_dji__GpsLatitude="-33.44", drone_dji__GpsLongtitude="-70.65"),
        xmp(drone_dji__GpsLatitude="-33.44", drone_dji__GpsLongitude="-70.65") + b"\0\0junk",
    ],
)
@pytest.mark.parametrize("exif", [{}, gps(0, 0)])
@pytest.mark.parametrize("container", [jpeg, heic])
def test_position_only_in_xmp(packet, exif, container):
    photo = read(container(packet, **exif))
    assert (photo.longitude, photo.latitude) == pytest.approx((-70.65, -33.44))


def test_direction_only_in_xmp_keeps_its_own_reference():
    packet = xmp(exif__GPSImgDirection="4500/100", exif__GPSImgDirectionRef="M")
    photo = read(jpeg(packet, **gps(direction=ZERO_OVER_ZERO, reference="T")))
    assert (photo.azimuth_raw, photo.north_ref_raw) == (45, "M")


def test_tags_of_an_embedded_document_are_not_the_photos():
    nested = '<m:Pantry><rdf:Bag><rdf:li><rdf:Description exif:GPSImgDirection="9"/></rdf:li></rdf:Bag></m:Pantry>'  # noqa: E501
    assert read(jpeg(xmp(nested), **gps())).azimuth_raw is None


def test_xmp_entities_are_never_expanded():
    packet = b'<!DOCTYPE x [<!ENTITY e "9">]>' + xmp(exif__GPSImgDirection="&e;")
    assert read(jpeg(packet, **gps())).azimuth_raw is None


@pytest.mark.parametrize(
    ("gimbal", "expected"),
    [
        ({"drone_dji__GimbalYawDegree": "+0.00"}, (0, "GimbalYawDegree")),
        ({}, (-86.3, "FlightYawDegree")),
    ],
)
def test_gimbal_yaw_comes_before_flight_yaw(gimbal, expected):
    photo = read(jpeg(xmp(drone_dji__FlightYawDegree="-86.3", **gimbal), **gps()))
    assert (photo.azimuth_raw, photo.azimuth_source) == expected


def test_a_mapping_cameras_pitch_counts_from_straight_down():
    photo = read(jpeg(xmp(Camera__Yaw="30", Camera__Pitch="2", DLS__Yaw="1.2"), **gps()))
    assert (photo.azimuth_raw, photo.pitch) == (30, -88)


def test_exif_that_gdal_carried_into_a_tiff():
    items = {"GPSLatitude": "(24) (30) (0)", "GPSLatitudeRef": "S", "GPSImgDirection": "(12.5)"}
    items.update(GPSLongitude="(120) (0) (36)", GPSLongitudeRef="E")
    text = "".join(f'<Item name="EXIF_{name}">{value}</Item>' for name, value in items.items())
    photo = read(tiff(GDALMetadata=text))
    assert (photo.longitude, photo.latitude, photo.azimuth_raw) == (120.01, -24.5, 12.5)


@pytest.mark.parametrize(
    ("tags", "user"),
    [
        ({"Artist": "Ana", "BodySerialNumber": "77"}, "Ana"),
        ({"Artist": "   ", "BodySerialNumber": "77"}, "77"),
        ({"Artist": "X100", "BodySerialNumber": "0000000"}, None),
        ({"packet": xmp("<dc:creator><rdf:Seq><rdf:li>Bo</rdf:li></rdf:Seq></dc:creator>")}, "Bo"),
        ({}, None),
    ],
)
def test_photographer_is_never_the_model(tags, user):
    assert read(jpeg(Make="Fuji", Model="X100", **gps(), **tags)).user == user


@pytest.mark.parametrize(
    ("declared", "encoding"), [(b"\x1c\1\x5a\0\3\x1b%G", "utf-8"), (b"", "cp1252")]
)
def test_iptc_and_windows_keywords(declared, encoding):
    word = "café".encode(encoding)
    iptc = declared + struct.pack(">3sH", b"\x1c\2\x19", len(word)) + word
    block = b"Photoshop 3.0\x008BIM\4\4\0\0" + struct.pack(">I", len(iptc)) + iptc
    windows = "café; 塔\0".encode("utf-16-le")
    assert read(jpeg(extra=segment(0xED, block), XPKeywords=windows, **gps())).tags == "café;塔"


@pytest.mark.parametrize(
    ("tags", "taken"),
    [
        ({"DateTimeOriginal": "2019:08:21 10:57:23"}, "2019-08-21T10:57:23"),
        (
            {"DateTimeOriginal": "2019:08:21 10:57:23", "OffsetTimeOriginal": "   :  "},
            "2019-08-21T10:57:23",
        ),
        ({"GPSDateStamp": "2019:08:21", "GPSTimeStamp": (8, 57, 23)}, "2019-08-21T08:57:23+00:00"),
        (
            {"DateTimeOriginal": "0000:00:00 00:00:00", "ModifyDate": "2020:01:02 03:04:05"},
            "2020-01-02T03:04:05",
        ),
    ],
)
def test_time_taken(tags, taken):
    assert read(jpeg(**gps(), **tags)).taken.isoformat() == taken


FILM = {**gps(), "FocalLengthIn35mmFilm": 24}
SENSOR = {**gps(), "FocalLength": 18, "PixelXDimension": 6000, "PixelYDimension": 4000}


@pytest.mark.parametrize(
    ("data", "fov"),
    [
        (jpeg(**FILM), 73.74),
        (jpeg(size=(40, 60), **FILM), 53.13),
        (jpeg(Orientation=6, **FILM), 53.13),
        (jpeg(size=(40, 60), Orientation=8, **FILM), 73.74),
        (jpeg(size=(64, 48), **FILM), 71.59),
        (heic(quarter_turns=3, Orientation=6, **FILM), 53.13),
        (heic(quarter_turns=3, Orientation=1, **FILM), 53.13),
        (jpeg(FocalPlaneXResolution=2500, FocalPlaneResolutionUnit=3, **SENSOR), 67.38),
        (jpeg(FocalPlaneXResolution=72, **SENSOR), 58.72),
        (jpeg(FocalLengthIn35mmFilm=0, **gps()), 58.72),
        (jpeg(xmp(GPano__ProjectionType="equirectangular"), **FILM), 360),
        (jpeg(xmp(exif__CameraHorizontalFOV="6800/100"), **gps()), 68),
    ],
    ids=range(12),
)
def test_field_of_view(data, fov):
    assert read(data).fov == pytest.approx(fov, abs=0.01)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"<html>", "not a picture"),
        (b"GIF89a" + bytes(20), "GIF files are not read"),
        (jpeg(GPSMapDatum="ED50", **gps()), "datum ED50"),
        (FILES["png"][:60], "truncated"),
        (FILES["webp"][:-9], "truncated"),
        (FILES["cr3"][:-9], "truncated"),
        (jpeg(), "no position"),
        (jpeg(GPSVersionID=(2, 3, 0, 0)), "no position"),
        (jpeg(**gps(0, 0)), "exactly 0, 0"),
        (jpeg(**gps(10, 95)), "not on Earth"),
        (jpeg(**{**gps(), "GPSLatitude": (ZERO_OVER_ZERO,) * 3}), "0/0"),
        (jpeg(**{**gps(), "GPSLongitudeRef": None}), "hemisphere"),
        (FILES["jpeg"][:100], "truncated"),
        (FILES["heic"][:-10], "truncated"),
        (FILES["tiff"][:-40], "truncated"),
        (NOISY[:-999], "truncated"),
    ],
    ids=range(17),
)
def test_unusable_files_name_their_reason(data, reason):
    with pytest.raises(UnusablePhoto, match=reason):
        read(data)


@pytest.mark.parametrize(
    "trailer", [b"", bytes(9_000), np.random.default_rng(1).bytes(9_000), b"SEFT"], ids=range(4)
)
def test_a_trailer_is_not_a_truncation(trailer):
    assert read(NOISY + b"\xff\xd9" + trailer).latitude == pytest.approx(51.05)


def test_stray_bytes_between_segments_are_stepped_over():
    assert read(jpeg(extra=b"\0\0junk\xff\xff", **FILM)).fov == pytest.approx(73.74, abs=0.01)


def test_only_the_header_is_read():
    class Counting(io.BytesIO):
        total = 0

        def read(self, size=-1):
            data = super().read(size)
            self.total += len(data)
            return data

    file = Counting(jpeg(picture=grey_picture(30_000, 20_000), **gps()))
    describe(file, "photo")
    assert file.total < 20_000 < len(file.getvalue()) / 100


@pytest.mark.parametrize("kind", FILES)
def test_damaged_files_are_read_or_refused_but_never_crash(kind):
    random = np.random.default_rng(3)
    outcomes = set()
    for _ in range(1_500):
        data = np.frombuffer(FILES[kind], np.uint8).copy()
        places = random.integers(len(data), size=random.integers(1, 8))
        data[places] = random.choice([0, 1, 2, 5, 12, 60, 255, random.integers(256)], len(places))
        try:
            photo = read(data.tobytes())
        except UnusablePhoto:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert abs(photo.latitude) <= 90 and 0 <= photo.fov <= 360
    assert outcomes == {"read", "refused"}


def test_any_text_in_any_xmp_property_is_safe():
    random = np.random.default_rng(4)
    names = "GPSLatitude GPSImgDirection GPSTimeStamp GPSDateStamp DateTimeOriginal Orientation"
    names += " FNumber ExposureTime ISOSpeedRatings ApertureValue Flash GPSTrack"
    names += " FocalLengthIn35mmFilm PixelXDimension PixelYDimension GPSAltitude subject Make"
    pieces = [
        *"0159,./-+: NSWe",
        "1e999",
        "0/0",
        "2019:01:01",
        "<rdf:Seq><rdf:li>1</rdf:li></rdf:Seq>",
    ]
    for _ in range(1_500):
        values = {
            name: "".join(random.choice(pieces, random.integers(4))) for name in names.split()
        }
        elements = "".join(f"<exif:{name}>{text}</exif:{name}>" for name, text in values.items())
        packet = xmp(elements, exif__GPSLongitude="5", d__GpsLatitude="1", d__GpsLongitude="5")
        photo = read(jpeg(packet))
        assert photo.longitude == 5 and abs(photo.latitude) <= 90 and 0 < photo.fov <= 180


def test_the_artist_is_credited_but_never_a_serial_number():
    assert read(jpeg(Artist="Zoë", BodySerialNumber="77", **gps())).author == "Zoë"
    unsigned = read(jpeg(BodySerialNumber="77", **gps()))
    assert (unsigned.author, unsigned.user) == (None, "77")


def test_samsungs_trailer_stands_in_for_the_end_marker():
    data = NOISY + b"Image_UTC_Data1600000000000SEFH" + bytes(20) + b"SEFT"
    assert read(data).latitude == pytest.approx(51.05)


def test_a_raw_files_shape_is_its_sensors_and_not_its_thumbnails():
    tags = {"ImageWidth": 160, "ImageLength": 120, **FILM}
    start = len(tiff(SubIFDs=0, **tags))
    sensor = tiff(ImageWidth=6000, ImageLength=4000)[8:]
    assert read(tiff(SubIFDs=start, **tags) + sensor).fov == pytest.approx(73.74, abs=0.01)


@pytest.mark.parametrize(("reference", "altitude"), [(0, 12), (1, -12), (2, 12), (3, -12)])
def test_altitude_references(reference, altitude):
    assert read(jpeg(GPSAltitude=12, GPSAltitudeRef=reference, **gps())).altitude == altitude


@pytest.mark.parametrize(
    "datum", ["WGS-84", "WGS 1984", "ETRS89", "NAD83", "JGD2011", "", "unknown"]
)
def test_datums_as_good_as_wgs84_are_left_alone(datum):
    assert read(jpeg(GPSMapDatum=datum, **gps())).latitude == pytest.approx(51.05, abs=1e-8)


def test_the_tokyo_datum_is_converted():
    photo = read(jpeg(GPSMapDatum="TOKYO", **gps(139.75, 35.68)))
    assert (photo.longitude, photo.latitude) == pytest.approx((139.746768, 35.683239), abs=2e-6)


def test_xmp_text_is_preferred_to_text_in_an_undeclared_encoding():
    words = ("Mühle".encode(), b"mill")
    iptc = b"".join(struct.pack(">3sH", b"\x1c\2\x19", len(word)) + word for word in words)
    block = b"Photoshop 3.0\x008BIM\4\4\0\0" + struct.pack(">I", len(iptc)) + iptc
    packet = xmp(
        "<dc:subject><rdf:Bag><rdf:li>Mühle</rdf:li></rdf:Bag></dc:subject>"
        "<dc:creator><rdf:Seq><rdf:li>Jörg</rdf:li></rdf:Seq></dc:creator>"
    )
    photo = read(jpeg(packet, extra=segment(0xED, block), Artist=b"J\xf6rg\0", **gps()))
    assert (photo.tags, photo.author) == ("Mühle;mill", "Jörg")


@pytest.mark.parametrize(
    ("longitude", "clock", "day", "utc", "taken"),
    [
        (139.7, "20:00:00", "2024:06:01", (11, 0, 0), "20:00:00+09:00"),
        (139.7, "20:00:00", "2024:06:01", (10, 58, 30), "20:00:00+09:00"),
        (139.7, "02:00:00", "2024:05:31", (17, 0, 0), "02:00:00+09:00"),
        (139.7, "02:00:00", "2024:06:01", (17, 0, 0), "02:00:00+09:00"),  # the local day
        (139.7, "13:00:00", "2024:06:01", (11, 0, 0), "13:00:00+02:00"),  # a traveller's clock
        (-157.8, "20:00:00", None, (6, 0, 0), "20:00:00-10:00"),
        (85.3, "16:45:00", "2024:06:01", (11, 0, 0), "16:45:00+05:45"),
        (-0.1, "11:00:00", "2024:06:01", (11, 0, 0), "11:00:00+00:00"),
        (12.5, "20:00:00", "2024:06:01", (20, 0, 0), "20:00:00"),  # a copy of the clock
        (139.7, "20:00:00", "2024:06:01", (10, 45, 0), "20:00:00"),  # an old fix
        (139.7, "20:00:00", "2024:03:01", (11, 0, 0), "20:00:00"),
        (139.7, "09:00:00", "2024:06:01", (0, 0, 0), "09:00:00+09:00"),
        (139.7, "13:00:00", "2024:06:01", (0, 0, 0), "13:00:00"),  # a blank
        (10, "24:10:30", None, None, "00:10:30"),
    ],
)
def test_the_gps_clock_gives_a_missing_zone(longitude, clock, day, utc, taken):
    times = {"DateTimeOriginal": f"2024:06:01 {clock}", "GPSDateStamp": day, "GPSTimeStamp": utc}
    assert read(jpeg(**gps(longitude, 30), **times)).taken.isoformat() == f"2024-06-01T{taken}"
