import numpy as np
import pytest

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.geodesy import GEOD
from poi_density_plugin.core.photos.online.boxes import Box, boxes_around, boxes_of


@pytest.mark.parametrize(
    ("extent", "spans"),
    [
        ((170, 0, -170, 1), [(170, 180), (-180, -170)]),
        ((-181, 0, -179, 1), [(179, 180), (-180, -179)]),
        ((200, 0, 210, 1), [(-160, -150)]),
        ((170, 0, 180, 1), [(170, 180)]),
        ((-200, 0, 200, 1), [(-180, 180)]),
    ],
)
def test_extents_round_the_antimeridian(extent, spans):
    assert [(box.west, box.east) for box in boxes_of(*extent)] == spans


@pytest.mark.parametrize("extent", [(1, 1, 1, 2), (4e5, 5e6, 5e5, 6e6), (np.nan, 0, 1, 1)])
def test_impossible_extents(extent):
    with pytest.raises(InputError, match="empty or not on Earth"):
        boxes_of(*extent)


def test_a_box_around_a_point_holds_its_circle():
    random = np.random.default_rng(1)
    for longitude, latitude, azimuth in random.uniform((179, -85, 0), (180, 85, 360), (300, 3)):
        point = GEOD.fwd(longitude, latitude, azimuth, 19_800)[:2]
        assert any(box.contains(*point) for box in boxes_around(longitude, latitude, 20_000))


def test_a_grown_box_stays_on_the_globe_and_holds_the_original():
    grown = Box(179.999999, 60, 180, 60.000001).at_least(12)
    assert (grown.width, grown.height) == pytest.approx((12, 12))
    assert grown.east == 180
    assert grown.contains(179.999999, 60)
