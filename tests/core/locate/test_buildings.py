import numpy as np
import pytest
import shapely

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.core.locate.buildings import match_buildings
from poi_density_plugin.core.locate.settings import Settings
from simulation.streets import simulate_streets
from tests.bearings import ORIGIN, aimed, layer, ring

FRAME = Frame(*ORIGIN)


def boxes(*corners):
    return FRAME.unproject_geometry(shapely.box(*np.array(corners).T))


@pytest.mark.parametrize("occlusion", [False, True])
def test_the_right_building_comes_first_on_simulated_streets(occlusion):
    town = simulate_streets(10, 100, 40, 3, FRAME)
    matches = match_buildings(town.observations, town.buildings, occlusion=occlusion)
    first = matches.rank == 1
    right = matches.building[first] == town.subjects[matches.group[first]]
    assert right.sum() >= 90
    claimed = matches.probability[first].mean() / (1 - matches.probability_none[first].mean())
    assert claimed == pytest.approx(right.mean(), abs=0.08)
    listed = np.bincount(matches.group, matches.probability)[matches.group]
    assert (listed + matches.probability_none < 1 + 1e-9).all()


def test_a_subject_on_open_ground_is_none_of_them():
    rng = np.random.default_rng(0)
    seen = aimed(ring(rng, 30, 100), 0, rng.normal(0, 3, 30))
    matches = match_buildings(seen, np.append(boxes((40, 40, 70, 70), (11, -15, 40, 15)), None))
    assert matches.probability.sum() < 0.5


def test_a_courtyard_belongs_to_its_building():
    rng = np.random.default_rng(1)
    outer, court = boxes((-50, -50, 50, 50), (-35, -35, 35, 35))
    matches = match_buildings(
        aimed(ring(rng, 30), 0, rng.normal(0, 3, 30)), np.array([outer - court])
    )
    assert matches.probability[0] > 0.9


def test_a_nearer_building_hides_a_farther_one():
    seen = aimed(np.linspace(-25, 25, 8) + np.tile([0, -20j], 4), 130j)
    row = boxes((-30, 75, 30, 95), (-20, 105, 20, 145))
    loose = Settings(sigma_azimuth=8, kind="instrument")
    assert match_buildings(seen, row, loose).building[0] == 1
    assert match_buildings(seen, row, loose, occlusion=True).building[0] == 0


def test_a_collapsed_polygon_is_no_candidate():
    seen = aimed(ring(np.random.default_rng(2), 12), 0)
    flat = shapely.Polygon([ORIGIN] * 4)
    matches = match_buildings(seen, np.append(flat, boxes((-9, -9, 9, 9))), occlusion=True)
    assert matches.building.tolist() == [1]


def test_a_layer_without_polygons_is_refused():
    with pytest.raises(InputError, match="no polygon"):
        match_buildings(aimed([0, 50], 40j), np.array([None]))


def test_a_match_from_a_weak_position_says_so():
    rng = np.random.default_rng(3)
    seen = layer([aimed([0], 60j), aimed(ring(rng, 12) + 60j, 60j, rng.normal(0, 3, 12))])
    matches = match_buildings(seen, boxes((-15, 45, 15, 75)))
    assert (matches.status, matches.reason[1]) == (["weak", "located"], None)
