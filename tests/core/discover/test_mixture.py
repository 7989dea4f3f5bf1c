"""The mixture's derivatives, and one case for each of its corrections."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.discover.mixture import kinds, learning, odds, search, selection
from poi_density_plugin.core.discover.mixture.denoising import with_drift
from poi_density_plugin.core.discover.mixture.fit import PositionInformation, parameter_scores
from poi_density_plugin.core.discover.mixture.kinds import (
    INSTRUMENT,
    PHOTOS,
    kind_of,
    with_associations,
)
from poi_density_plugin.core.discover.mixture.layer_prior import LayerPrior
from poi_density_plugin.core.discover.mixture.model import (
    Components,
    LayerErrors,
    PairLikelihood,
    Pairs,
    Sums,
)
from poi_density_plugin.core.discover.mixture.repeats import repeats
from poi_density_plugin.core.discover.mixture.run import find_subjects
from poi_density_plugin.core.discover.mixture.scene import Scene
from poi_density_plugin.core.discover.mixture.streets import with_streets
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.job import SERIAL_JOB
from poi_density_plugin.core.locate.settings import Settings
from simulation import bearing_layers as layers
from simulation import towns
from simulation.city import CITY_TOURIST, simulate_city

ALONE = Sums(*np.ones((2, 1), "f4"))


def scene_of(observations):
    return Scene.of(observations, Settings())[1]


def count(observations):
    return len(find_subjects(observations, Settings(), None, SERIAL_JOB).log_odds)


def likelihood(place, log_parameters, is_light, has_ranges=False):
    rng = np.random.default_rng(0)
    seen = layers.ringed(rng, [0], 60, noise=8, stray=0.2)
    scene = scene_of(replace(seen, distance=rng.uniform(80, 250, 60)) if has_ranges else seen)
    pairs = Pairs.of(scene, np.array([60]), np.arange(60))
    subjects = Components(np.array([place], complex), np.array([log_parameters]))
    return PairLikelihood(pairs, subjects, LayerErrors(0.15, is_light=is_light))


@pytest.mark.parametrize("is_light", [False, True])
@pytest.mark.parametrize("column", range(3))
def test_parameter_scores_match_finite_differences(column, is_light):
    at, step = np.log([1.5, 150, 40]), 0.01 * np.eye(3)[column]
    low, high = (likelihood(20j, at + s, is_light).gains(ALONE) for s in (-step, step))
    score = parameter_scores(likelihood(20j, at, is_light), ALONE)[column]
    assert score == pytest.approx((high - low) / 0.02, abs=1e-3)


@pytest.mark.parametrize("is_light", [False, True])
@pytest.mark.parametrize("has_ranges", [False, True])
def test_the_gradient_of_a_place_matches_finite_differences(is_light, has_ranges):
    """With an endless reach and no blur, the pull and the variance do not depend on the place."""

    def at(place):
        return likelihood(place, np.log([1, 1e5, 1e-3]), is_light, has_ranges)

    here = at(30 + 20j)
    gradient = PositionInformation(here, here.responsibility(ALONE), 0).gradient
    slopes = [
        (at(30 + 20j + s).gains(ALONE) - at(30 + 20j - s).gains(ALONE)).sum() for s in (0.5, 0.5j)
    ]
    assert gradient.item() == pytest.approx(complex(*slopes), rel=0.01)


def test_the_information_is_the_curvature_where_bearings_are_exact():
    position = np.array([100, 150j, -80 - 60j, 200 + 90j])
    scene = scene_of(layers.observed(position, layers.toward(-position)))
    pairs, centre = (
        Pairs.of(scene, np.array([4]), np.arange(4)),
        scene.position.mean() - position.mean(),
    )

    def at(offset):
        subjects = Components(np.array([centre + offset]), np.log([[1, 1e5, 1e-3]]))
        return PairLikelihood(pairs, subjects, LayerErrors(0.1))

    information = PositionInformation(at(0), np.ones(4), 0)
    for unit in 1, 1j, (1 + 1j) / 2**0.5:
        curvature = np.log(at(0).aimed ** 2 / at(unit).aimed / at(-unit).aimed).sum()
        expected = information.matrix.norm(np.array([unit]))
        assert expected.item() == pytest.approx(curvature, rel=0.02)


def test_the_gradient_of_the_prior_matches_finite_differences():
    prior = LayerPrior(PHOTOS, LayerErrors(0.1), 0.1, np.array([0.0, 4, 2]), (0.1, 1))
    at, steps = np.array([[0.7, 3.1, 2.2]]), 1e-5 * np.eye(3)
    slopes = (prior.log_prior(at + steps) - prior.log_prior(at - steps)) / 2e-5
    assert prior.prior_derivatives(at)[0][0] == pytest.approx(slopes)


def test_a_burst_is_one_line_and_a_crowd_is_many():
    rng = np.random.default_rng(0)
    burst = layers.observed(layers.scatter(rng, 20), rng.normal(0, 0.03, 20))
    crowd = layers.observed(30 * layers.scatter(rng, 200), rng.normal(0, 0.03, 200))
    assert 1 <= (1 / repeats(scene_of(burst), SERIAL_JOB)).sum() < 1.2
    assert (1 / repeats(scene_of(crowd), SERIAL_JOB)).sum() > 130


def test_bearings_along_streets_are_expected_and_weigh_less():
    streets, open_ground = (
        with_streets(scene_of(layers.noise(kind, 0, 1000)), SERIAL_JOB)
        for kind in ("one-way streets", "uniform")
    )
    assert np.median(streets.stray_bearing) > 2 and np.median(streets.weight) < 0.5
    assert (open_ground.stray_bearing == 1).all() and (open_ground.weight == 1).all()


def test_the_kind_follows_the_layer_unless_it_is_stated():
    posts, survey = towns.listening_posts(0, [0])[0], towns.street_survey(0)[0]
    assert [kind_of(scene_of(each), None) for each in (posts, survey)] == [INSTRUMENT] * 2
    assert kind_of(scene_of(posts), "photos") == PHOTOS
    for kind in layers.NOISES:
        assert kind_of(scene_of(layers.noise(kind, 0, 300)), None) == PHOTOS


def test_crowds_bring_out_faint_subjects(monkeypatch):
    seen = simulate_city(15, 2500, 0).observations
    with_crowds = count(seen)
    monkeypatch.setattr(odds, "MOST_CROWDING", 0)
    assert count(seen) < with_crowds <= 15


def test_where_subjects_draw_crowds_having_none_counts_against_one():
    def crowded(seen):
        prior = LayerPrior.initial(seen, Settings(), PHOTOS)
        found = search.search(scene_of(seen), prior, SERIAL_JOB)
        is_alone = odds.crowding(found.likelihood, found.others) < -3
        untrusting = replace(found, prior=replace(found.prior, trust=0))
        assert (found.cost > untrusting.cost)[is_alone & (found.cost > 1)].all()
        return found.prior.crowded

    assert crowded(simulate_city(15, 2500, 0).observations) > 0.7 > crowded(towns.archive(0)[0])


def test_a_much_photographed_subject_stays_one():
    assert count(simulate_city(1, 25_000, 0, aimless_share=0).observations) == 1


@pytest.mark.parametrize(
    "switch", [(odds, "MISFIT", 0), (kinds, "PHOTOS", PHOTOS._replace(satellite=0))]
)
def test_the_costs_of_misfit_and_of_satellites_keep_a_building_whole(monkeypatch, switch):
    building = layers.HOME.unproject_geometry(shapely.buffer(shapely.points([[0, 0]]), 30))
    people = replace(CITY_TOURIST, stray_share=0.2, broken_compass_share=0)  # and no other sight
    crowds = [simulate(building, [1500], people, seed).observations for seed in range(6)]
    assert list(map(count, crowds)) == [1] * 6
    monkeypatch.setattr(*switch)
    assert max(map(count, crowds)) > 1


def searched(seen):
    prior = LayerPrior.initial(seen, Settings(), PHOTOS)
    return search.search(with_drift(scene_of(seen)), prior, SERIAL_JOB)


def test_cameras_are_drawn_toward_their_crowds_only_where_positions_are_poor():
    exact, poor = (searched(towns.facades(0, gps)[0]).prior.errors.shrinkage for gps in (0, 15))
    assert exact < 0.2 and poor > 0.8


def test_the_search_proper_keeps_what_the_pilot_learned_but_none_of_its_subjects(monkeypatch):
    """What that gains is less than single layers vary, so the benchmark measures it."""
    states, births = [], search._births
    monkeypatch.setattr(search, "_births", lambda *given: states.append(given[0]) or births(*given))
    searched(towns.facades(0)[0])
    pilot, afresh = states[search.SMALL_ROUNDS[0] - 1 :][:2]
    assert len(pilot.subjects) > 10 and len(afresh.subjects) == 0
    assert afresh.prior.trust > 0.5 and afresh.prior.errors.shrinkage > 0.8


def test_an_instruments_first_rounds_do_not_lower_the_rate_of_subjects(monkeypatch):
    seen = towns.listening_posts(0, [0])[0]
    prior = LayerPrior.initial(seen, Settings(), INSTRUMENT)
    assert search.search(scene_of(seen), prior, SERIAL_JOB).prior.rate < INSTRUMENT.rate / 2
    monkeypatch.setattr(search, "START_ROUNDS", search.WARM)
    assert search.search(scene_of(seen), prior, SERIAL_JOB).prior.rate == INSTRUMENT.rate


@pytest.mark.parametrize("switch", [(selection, "PEER"), (search, "SPLIT_GAIN")])
def test_faint_twin_towers_are_split_and_kept_as_a_pair(monkeypatch, switch):
    twins = [layers.ringed(np.random.default_rng(seed), [0, 100], 150) for seed in range(8)]
    resolved = sum(count(seen) == 2 for seen in twins)
    monkeypatch.setattr(*switch, np.inf)
    assert sum(count(seen) == 2 for seen in twins) < resolved


def test_real_ranges_are_trusted_no_more_than_they_deserve(real_data, monkeypatch):
    """Against the true lights, the logarithms of the ranges have a scale of about 0.3."""
    seen = layers.traffic_lights(real_data)[0]
    monkeypatch.setattr(search, "STARTS", (1.0,))

    def range_spread():
        prior = LayerPrior.initial(seen, Settings(), INSTRUMENT)
        scene = with_associations(scene_of(seen), None)
        return search.search(scene, prior, SERIAL_JOB).prior.errors.range_spread

    assert 0.27 < range_spread() < 0.45
    monkeypatch.setattr(learning, "RANGE_OPTIMISM", 1)
    assert range_spread() < 0.27
