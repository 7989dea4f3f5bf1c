import math

import numpy as np
import pytest

from poi_density_plugin.core.reading.azimuths import parse_azimuth

WRITTEN = {
    12.5: ["12,5", " 12.5° ", "12°30'", "12° 30′ 00″", "12d30m", "12-30-00", "12.5 deg", "+012.50"],
    -12.5: ["-12°30'", "−12,5"],
    45: ["4500/100", "NE", "north-east", "North East", "N.E.", "N45E", "N 45° E", "045", "4.5e1"],
    22.5: ["nne", "north-northeast", "N 22°30' E"],
    11.25: ["NbE", "north by east"],
    90: ["E", "east"],
    135: ["S45E"],
    225: ["S 45 W", "south 45 west"],
    350: ["N10W"],
}


@pytest.mark.parametrize(
    ("text", "angle"), [(text, angle) for angle, texts in WRITTEN.items() for text in texts]
)
def test_notations(text, angle):
    assert parse_azimuth(text)[0] == angle


@pytest.mark.parametrize(
    "text",
    [
        "12°75'",
        "N 95 E",
        "1/0",
        "12 km",
        "1.2.3",
        "NS",
        "45 M",
        "12.5°30'",
        "1_0",
        "10-20",
        "12:30",
    ],
)
def test_what_is_not_surely_an_angle_is_unreadable(text):
    assert math.isinf(parse_azimuth(text)[0])


def test_written_angles_read_back():
    random = np.random.default_rng(0)
    for degrees, minutes, seconds in random.integers([90, 60, 60], size=(300, 3)):
        angle, text = degrees + minutes / 60 + seconds / 3600, f"{degrees}°{minutes}'{seconds}\""
        assert parse_azimuth(text)[0] == pytest.approx(angle)
        assert parse_azimuth(f"S {text} E")[0] == pytest.approx(180 - angle)
        assert parse_azimuth(f"{angle:.9f}".replace(".", ","))[0] == pytest.approx(angle)


def test_any_text_gives_a_float():
    random = np.random.default_rng(1)
    pieces = [*"0123456789.,/-+: °'\"nsewdmE٣²\0", "north", "e999"]
    for _ in range(10_000):
        text = "".join(pieces[index] for index in random.integers(len(pieces), size=6))
        assert isinstance(parse_azimuth(text[: random.integers(1, 12)])[0], float)
