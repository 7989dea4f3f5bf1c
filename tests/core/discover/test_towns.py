"""Layers whose subjects are plain to see, but hard to tell apart."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.discover.run import discover
from poi_density_plugin.core.geodesy import GEOD, area
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY, Settings
from simulation import bearing_layers as layers
from simulation import towns
from simulation.city import f1_score, simulate_city

SOURCES = [200 + 100j, -400 + 300j, 100 - 450j]


def f1(observations, truth, metres, **settings):
    found = discover(observations, settings=Settings(**settings), wanted=ESTIMATE_ONLY)
    return layers.f1(found, truth, metres)


@pytest.mark.parametrize("sources", [1, 3])
@pytest.mark.parametrize("seed", range(2))
def test_fixed_towers_find_their_sources_and_no_ghost(seed, sources):
    assert f1(*towns.listening_posts(seed, SOURCES[:sources]), 60) == 1


@pytest.mark.parametrize("seed", range(3))
def test_reflected_signals_that_happen_to_cross_are_no_source(seed):
    assert f1(*towns.listening_posts(seed, SOURCES, repeats=15, stray=0.1), 60) == 1


def test_three_bearings_of_an_instrument_make_a_source():
    layer, truth = towns.listening_posts(0, SOURCES[:1], towns.TOWERS[:3], repeats=1)
    assert f1(layer, truth, 100, kind="instrument") == 1


def test_times_tell_two_towers_sources_from_their_ghosts():
    layer, truth = towns.listening_posts(
        0, [-200 - 200j, 300 - 400j, 100 + 230j], towns.TOWERS[:2], timed=True
    )
    assert f1(layer, truth, 60) == 1
    assert f1(replace(layer, time=None), truth, 60) < 1


def test_a_street_survey_needs_the_instrument_kind():
    layer, truth = towns.street_survey(0)
    assert f1(layer, truth, 3) >= 0.85 > f1(layer, truth, 3, kind="photos")


def test_a_peak_is_found_from_a_town_five_kilometres_away():
    rng = np.random.default_rng(0)
    town = layers.anywhere(rng, 300, 2000)
    layer = layers.observed(town, layers.toward(5000j - town) + rng.normal(0, 0.05, 300))
    assert f1(layer, layers.degrees([5000j]), 400) == 1


def test_two_subjects_60_metres_apart_are_two():
    pairs = (
        layers.ringed(np.random.default_rng(s), [0, 60], 150, 40, 150, 10, 0.4, 5) for s in range(4)
    )
    assert [f1(layer, layers.degrees([0, 60]), 20) for layer in pairs] == [1] * 4


def test_most_of_an_old_town_is_found():
    """One town scores from about 0.6 to 0.9, with the seed and with numpy's version."""
    assert np.mean([f1(*towns.old_town(seed), 40) for seed in range(6)]) >= 0.66


def test_crowds_that_gps_has_widened_are_not_taken_for_one_distant_subject():
    """Left where they were recorded, the cameras give 0.94."""
    assert np.mean([f1(*towns.facades(seed), 60) for seed in range(8)]) >= 0.98


@pytest.mark.parametrize("seed", range(4))
def test_precise_bearings_from_a_moving_platform_tell_its_subjects_apart(seed):
    rng = np.random.default_rng(seed)
    track, subjects = layers.anywhere(rng, 400, 1200), layers.spaced(rng, 10, 1000)
    heading = layers.toward(np.resize(subjects, 400) - track) + rng.normal(0, 0.02, 400)
    assert f1(layers.observed(track, heading), layers.degrees(subjects), 50) == 1


def test_an_archive_by_few_photographers_gives_its_small_monuments():
    assert f1(*towns.archive(0), 40) >= 0.7


def test_locate_and_discover_agree_on_a_lone_subject():
    layer = layers.ringed(np.random.default_rng(0), [0], 100, 40, 120, 10, 0.3)
    (one,), (other,) = locate(layer).locations, discover(layer).subjects().locations
    assert GEOD.inv(one.longitude, one.latitude, other.longitude, other.latitude)[2] < 1
    assert other.radius == pytest.approx(one.radius, rel=0.1)
    assert area(other.footprint) == pytest.approx(area(one.footprint), rel=0.1)


def test_a_matching_building_is_the_footprint():
    layer = layers.ringed(np.random.default_rng(0), [0], 100, 40, 120, 10, 0.3)
    boxes = layers.HOME.unproject_geometry(shapely.box([-15, 200], -12, [15, 230], 12))
    (place,) = discover(layer, buildings=boxes).subjects().locations
    assert place.basis == "building" and area(place.footprint) == pytest.approx(720, rel=0.01)


def test_faint_subjects_seen_from_all_sides_are_not_left_out_as_directions():
    """One city scores from about 0.84 to 0.92, and 0.06 less if they are left out."""
    cities = [simulate_city(seed=seed) for seed in range(1000, 1003)]
    scores = [f1(c.observations, np.column_stack([c.longitude, c.latitude]), 40) for c in cities]
    assert np.mean(scores) >= 0.85


def test_famous_subjects_seen_from_one_side_are_not_left_out_as_directions():
    city = simulate_city(seed=1002)
    found = layers.estimates(discover(city.observations, wanted=ESTIMATE_ONLY).subjects())
    assert f1_score(found, np.column_stack([city.longitude, city.latitude])[:4], 40)[2] == 1
