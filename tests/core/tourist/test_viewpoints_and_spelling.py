import numpy as np
import pytest
import shapely

from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.core.job import SERIAL_JOB
from poi_density_plugin.core.tourist.labels import edited_label
from poi_density_plugin.core.tourist.landmarks import Landmark, find_landmarks
from poi_density_plugin.core.tourist.spelling import proper_names
from poi_density_plugin.core.tourist.viewpoints import find_viewpoints
from simulation.cities import Photos, dresden

FRAME = Frame(179.999, 51)


def landmark(name, rows=()):
    return Landmark(name, name, 1, FRAME.longitude, FRAME.latitude, 60, (), (), rows, rows, 1)


@pytest.mark.parametrize("seed", range(5))
def test_viewpoints_are_where_many_people_stood(seed):
    random = np.random.default_rng(seed)
    crowds = [
        (random.normal((0, -120), 12, (40, 2)), np.arange(40)),
        (random.normal((600, 0), 25, (15, 2)), np.arange(15)),
        (random.normal((-200, 0), 5, (900, 2)), np.zeros(900, int)),  # one person's window
        (np.tile((0, 300), (60, 1)), np.arange(60)),  # picked from a list of places
    ]
    points, user = map(np.concatenate, zip(*crowds))
    blank = np.full(len(user), np.nan)
    photos = Photos(*FRAME.unproject(*points.T), user, np.full(len(user), "a", object), blank)
    first, second = find_viewpoints(landmark("a", np.arange(len(user))), photos.observations())
    assert FRAME.project(first.longitude, first.latitude) == pytest.approx((0, -120), abs=10)
    assert (second.azimuth, second.distance) == pytest.approx((270, 600), abs=20)
    assert first.people > 33 and second.people > 12


def test_dresdens_bridge_is_seen_from_the_top_of_the_cable_car(real_data):
    photos = dresden(real_data).observations()
    bridge = next(each for each in find_landmarks(photos) if each.name == "blaueswunder")
    places = [viewpoint[:2] for viewpoint in find_viewpoints(bridge, photos)]
    assert pytest.approx((13.8197, 51.0544), abs=5e-4) in places


@pytest.mark.parametrize(
    ("tag", "places", "expected"),
    [
        ("pragerstrase", {"Prager Straße": 50}, "Prager Straße"),
        ("bruehlscheterrasse", {"Brühlsche Terrasse": 50}, "Brühlsche Terrasse"),
        ("goldenerreiter", {"Café „Goldener Reiter“": 9, "Post": 0}, "Goldener Reiter"),
        ("oldhall", {"OLD HALL HOTEL": 0, "Old Hall": 300}, "Old Hall"),
        ("oldhall", {"Old Hall": 5000, "Old Halls": 0, None: 0}, None),
        ("東京タワー", {"東京タワー": 0}, "東京タワー"),
    ],
)
def test_a_place_nearby_lends_its_spelling(tag, places, expected):
    shapes = shapely.points([FRAME.unproject(east, 0) for east in places.values()])
    assert proper_names([landmark(tag)], list(places), shapes, SERIAL_JOB) == [expected]


def test_whichever_name_was_edited_is_printed():
    assert edited_label("Prager Straße", "pragerstrase", "pragerstrase") == "Prager Straße"
    assert edited_label("Prager Straße", "the shops", "pragerstrase") == "the shops"
    assert edited_label("Shops", "Mall", "pragerstrase") == "Shops"
    assert edited_label("Zoo", "zoo", None) == "Zoo"
