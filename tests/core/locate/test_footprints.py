"""The size and shape of a subject, from its photos and from a map."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
import shapely.affinity

from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import Settings
from tests.bearings import ORIGIN, aimed, place_of, ring

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FRAME = Frame(*ORIGIN)


def find(seen, buildings=None, kind="photos"):
    if buildings is not None:
        buildings = FRAME.unproject_geometry(np.array(buildings))
    return locate(seen, settings=Settings(kind=kind), buildings=buildings).locations[0]


def ground(found):
    return FRAME.project_geometry(found.footprint)


def overlap(found, shape):
    return ground(found).intersection(shape).area / ground(found).union(shape).area


def from_the_south(seed, distance=100, count=60):
    """Photos of a façade whose middle is at 0."""
    rng = np.random.default_rng(seed)
    cameras = -1j * distance * np.exp(rng.normal(0, 0.3, count) + 1j * rng.normal(0, 0.25, count))
    return aimed(cameras, 0, rng.normal(0, 4, count))


def of_parts(seed, parts, count=250):
    """Photos from all round, each of a part that is near."""
    rng = np.random.default_rng(seed)
    targets = rng.choice(parts, count)
    return aimed(targets + ring(rng, count, 70), targets, rng.normal(0, 7, count))


def assert_density_agrees(found):
    patch = found.density[0]
    values = patch.values()
    inside = shapely.contains_xy(
        found.footprint, *patch.grid.position(*np.indices(values.shape)[::-1])
    )
    assert (inside != (values >= 0.5)).sum() <= 0.02 * inside.sum()


def test_the_width_follows_the_distance_and_the_lens():
    seen = from_the_south(0)
    usual, far = find(seen), find(from_the_south(0, distance=200))
    tele = find(replace(seen, fov=np.full(60, 20.0)))
    assert usual.width == pytest.approx(2 * 100 * np.tan(np.radians(58.72 / 2)), rel=0.25)
    assert 1.4 < far.width / usual.width < 2
    assert tele.width < 0.55 * usual.width
    assert np.ptp(ground(usual).bounds[::2]) == pytest.approx(usual.width, rel=0.15)
    assert usual.basis == "bearings"
    assert_density_agrees(usual)


@pytest.mark.parametrize("seed", range(3))
def test_a_subject_lies_behind_its_front_and_not_among_the_cameras(seed):
    seen = from_the_south(seed)
    found = find(seen)
    assert ground(found).centroid.y > place_of(found).imag + 5
    assert shapely.contains_xy(found.footprint, seen.longitude, seen.latitude).mean() < 0.05


@pytest.mark.parametrize("turn", [0, 0.7, 2.1])
def test_a_bridge_comes_out_long(turn):
    found = find(of_parts(1, np.linspace(-300, 300, 50) * np.exp(1j * turn)))
    level = shapely.affinity.rotate(ground(found), -turn, (0, 0), use_radians=True)
    west, south, east, north = level.bounds
    assert 450 < east - west < 750
    assert north - south < 160
    assert found.width == pytest.approx(600, rel=0.25)
    assert_density_agrees(found)


@pytest.mark.parametrize("seed", range(3))
def test_two_towers_come_out_in_two_parts(seed):
    footprint = ground(find(of_parts(seed, [-80, 80])))
    assert shapely.contains_xy(footprint, [-80, 0, 80], 0).tolist() == [True, False, True]


def test_a_point_source_is_given_no_size():
    rng = np.random.default_rng(0)
    found = find(aimed(ring(rng, 12), 0, rng.normal(0, 1, 12)), kind="instrument")
    assert found.width == 0
    assert found.uncertainty.contains(found.footprint)


HALL = shapely.box(-45, 0, 45, 60)
NEIGHBOURS = [shapely.box(x, y, x + 40, y + 40) for x in (-95, 55) for y in (-40, 10, 70)]
BEHIND = shapely.box(-45, 70, 45, 110)


@pytest.mark.parametrize("seed", range(3))
def test_the_matching_building_is_the_footprint(seed):
    found = find(from_the_south(seed), [*NEIGHBOURS, BEHIND, HALL])
    assert (found.basis, found.width) == ("building", pytest.approx(90, abs=0.1))
    assert overlap(found, HALL) > 0.999
    assert HALL.distance(shapely.Point(place_of(found).real, place_of(found).imag)) < 0.01
    assert_density_agrees(found)


def test_wings_that_touch_make_one_subject():
    wings = [shapely.box(x, 0, x + 30, 30) for x in (-45, -15, 15)]
    assert overlap(find(from_the_south(0), [*NEIGHBOURS, *wings]), shapely.union_all(wings)) > 0.99


def test_two_towers_are_two_buildings():
    towers = [shapely.box(x - 15, -15, x + 15, 15) for x in (-80, 80)]
    found = find(of_parts(0, [-80, 80]), [*towers, shapely.box(-15, 150, 15, 180)])
    assert overlap(found, shapely.union_all(towers)) > 0.99


def test_without_a_match_the_bearings_draw_the_footprint():
    seen = from_the_south(0)
    found = find(seen, [shapely.box(300, 0, 340, 40)])
    assert found.basis == "bearings"
    assert found.footprint.equals(find(seen).footprint)


def test_buildings_at_the_antimeridian_and_ones_that_cross_themselves():
    rng = np.random.default_rng(0)
    seen = aimed(ring(rng, 30, 60), 0, rng.normal(0, 3, 30), origin=(-179.9997, 10))
    bow_tie = shapely.Polygon(
        [(179.9993, 10), (179.9996, 10.0002), (179.9996, 10), (179.9993, 10.0002)]
    )
    house = shapely.box(-179.9999, 9.9998, -179.9995, 10.0002)
    found = locate(seen, buildings=np.array([bow_tie, house])).locations[0]
    assert found.basis == "building"
    assert found.footprint.area == pytest.approx(house.area, rel=0.01)
