from dataclasses import replace

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.discover.adaptive import audiences
from poi_density_plugin.core.discover.describe import originals
from poi_density_plugin.core.discover.run import discover
from poi_density_plugin.core.errors import Cancelled, InputError
from poi_density_plugin.core.geodesy import GEOD, Frame
from poi_density_plugin.core.job import SERIAL_JOB, Job, LoggedProgress
from poi_density_plugin.core.locate.result import Covariance, Location
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY, Settings
from poi_density_plugin.core.results.discoveries import discovered_subjects, viewpoint_table
from simulation import bearing_layers as layers
from simulation.bearing_layers import (
    degrees,
    estimates,
    f1,
    joined,
    observed,
    ringed,
    scatter,
    toward,
    turns,
)
from simulation.city import simulate_city

PAPER = "sightline-density"


def quick(seen, *arguments, **options):
    return discover(seen, *arguments, wanted=ESTIMATE_ONLY, **options)


@pytest.fixture(scope="module")
def town():
    return layers.city(layers.at_viewpoints, 1, subjects=10, photos=3000)


@pytest.fixture(scope="module")
def found(town):
    return discover(town[0])


def test_a_town_is_found_and_better_than_by_the_papers_maxima(town, found):
    assert f1(found, town[1], 40) >= 0.9
    assert 0.3 < f1(quick(town[0], PAPER), town[1], 40) < f1(found, town[1], 40)


def test_subjects_are_ranked_by_people_and_drawn_on_one_scale(town, found):
    located = found.subjects()
    assert (np.diff(located.observations.users_per_group()) <= 0).all()
    assert GEOD.inv(*estimates(located)[0], *town[1][0])[2] < 20
    peaks, people = (
        [p.values().max() for p in found.density],
        located.observations.users_per_group(),
    )
    assert max(peaks) == 1
    assert min(peaks) == pytest.approx((people[-1] / people[0]) ** 0.5, rel=1e-5)
    for place in located.locations:
        point = shapely.Point(place.longitude, place.latitude)
        assert place.footprint.is_valid and place.footprint.contains(point)
        assert place.uncertainty.is_valid and place.uncertainty.contains(point)


def test_the_uncertainty_holds_the_truth(town, found):
    regions = shapely.union_all([place.uncertainty for place in found.subjects().locations])
    assert shapely.contains_xy(regions, *town[1].T).sum() >= 8


def test_photos_of_nothing_have_no_group_and_no_probability(town, found):
    everything = found.everything
    assert len(everything.observations) == len(town[0])
    assert everything.observations.group_names[-1] is None
    assert len(everything.locations[-1].probability) > len(town[0]) / 2
    assert not everything.locations[-1].probability.any()
    assert all((place.probability > 0).all() for place in everything.locations[:-1])


def test_row_order_and_threads_change_nothing(town, found):
    shuffled = town[0].take(np.random.default_rng(0).permutation(len(town[0])))
    again = quick(shuffled, job=SERIAL_JOB).subjects()
    assert estimates(again) == pytest.approx(estimates(found.subjects()), abs=1e-9)


def test_a_sample_is_searched_and_every_photo_is_then_given_out(town):
    sampled = quick(town[0], search_limit=1500)
    assert f1(sampled, town[1], 40) > 0.6
    assert np.count_nonzero(sampled.subjects().observations.group == 0) > 300


@pytest.mark.parametrize("kind", layers.NOISES)
def test_bearings_aimed_at_nothing_hardly_ever_give_a_subject(kind):
    """About one such layer in a hundred gives one."""
    counts = (200, 200, 200, 200, 1000, 1000, 4000)
    found = [quick(layers.noise(kind, *each)).subjects().locations for each in enumerate(counts)]
    assert sum(map(bool, found)) <= 1


@pytest.mark.parametrize("decimals", [5, 8, 15])
def test_the_last_bits_of_the_input_change_nothing(decimals):
    seen, rng = simulate_city(6, 800, seed=0).observations, np.random.default_rng(0)
    columns = {n: getattr(seen, n).round(decimals) for n in ("longitude", "latitude", "azimuth")}
    nudged = {n: np.nextafter(v, rng.choice([-1e9, 1e9], len(v))) for n, v in columns.items()}
    one, other = (quick(replace(seen, **each)).subjects() for each in (columns, nudged))
    assert len(one.locations) > 1
    assert estimates(one) == pytest.approx(estimates(other), abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_two_towers_are_two(seed):
    seen = ringed(np.random.default_rng(seed), [0, 100], 200, noise=12, stray=0.5)
    assert f1(quick(seen), degrees([0, 100]), 30) == 1


@pytest.mark.parametrize("scale", [0.05, 40])
def test_the_scale_is_learned(scale):
    centres = scale * np.array([0, 700, 500j, 600 + 900j])
    seen = ringed(np.random.default_rng(2), centres, 120, 50 * scale, 300 * scale, 8, 0.4, scale)
    assert f1(quick(seen), degrees(centres), 25 * scale) == 1


def test_a_few_clean_bearings_each_are_enough():
    rng = np.random.default_rng(3)
    centres = layers.spaced(rng, 20, 6000, 500)
    seen = ringed(rng, centres, 7, 150, 500, noise=3, stray=0.02, gps=3)
    assert f1(quick(seen), degrees(centres), 50) >= 0.9


def test_cities_far_apart_and_across_180_degrees_share_a_layer():
    rng, centres = np.random.default_rng(4), [-300, 400 + 200j]
    frames = Frame(180.0, -17.0), Frame(15.0, 85.0), Frame(-70.0, 40.0)
    seen = joined(*(ringed(rng, centres, 200, frame=frame) for frame in frames))
    truth = np.vstack([degrees(centres, frame) for frame in frames])
    assert f1(discover(seen), truth, 40) == 1
    assert f1(discover(seen, PAPER, cutoff=0.7), truth, 80) == 1


def test_one_person_makes_a_subject_only_where_there_are_few():
    rng = np.random.default_rng(5)
    own = ringed(rng, [1500], 300, 20, 100, stray=0.1)
    own = replace(own, user=np.zeros(300, int))
    crowd = ringed(rng, [0], 200)
    assert f1(quick(joined(crowd, own)), degrees([0]), 40) == 1
    assert f1(quick(own), degrees([1500]), 40) == 1


def test_a_crowd_that_looks_one_way_fixes_no_place():
    rng = np.random.default_rng(6)
    seen = observed(10 * scatter(rng, 400), rng.normal(0, 0.15, 400))
    assert not quick(seen).subjects().locations


def test_two_places_that_each_hold_the_other_are_one_subject():
    def at(position, east, north):
        covariance = Covariance(east**2, north**2, 0)
        return Location("located", *layers.degrees([position])[0], covariance=covariance)

    same = [at(0, 20, 20), at(15, 30, 10)]
    side_by_side = [at(1000, 5, 80), at(1030, 5, 80)]
    vague_beside_sure = [at(2000, 5, 5), at(2060, 90, 90)]
    places = same + side_by_side + vague_beside_sure
    assert originals(places, None).tolist() == [0, 0, 2, 3, 4, 5]
    assert originals(same, "instrument").tolist() == [0, 1]


def test_viewpoints_have_a_direction_and_a_count():
    rng = np.random.default_rng(7)
    position = np.repeat([-100j, 120], [200, 90]) + 8 * scatter(rng, 290)
    seen = observed(position, toward(-position) + rng.normal(0, 0.1, 290))
    table = viewpoint_table(discovered_subjects(quick(seen)), SERIAL_JOB).columns
    assert table["rank"].tolist() == [1, 2]
    assert (table["azimuth"] + 180) % 360 == pytest.approx([180, 90], abs=5)
    assert table["range_m"] == pytest.approx([100, 120], abs=10)
    assert 170 < table["n_users"][0] <= 200 and 70 < table["n_obs"][1] <= 90


def test_audiences_are_counted_with_32_bit_codes():
    codes = np.arange(70_000, dtype=np.int32)
    seen = observed(np.zeros(len(codes), complex), np.zeros(len(codes)), user=codes)
    assert (audiences(seen, codes, len(codes)) == 1).all()


def test_subjects_are_named_by_their_own_tags():
    names = quick(simulate_city(4, 1500, seed=1).observations).names
    assert names[0] == "sight 1" and "city" not in names


def test_settings_are_honoured():
    seen = ringed(np.random.default_rng(8), [0], 200, 200, 300, stray=0.3)
    tight, loose = (quick(seen, settings=Settings(sigma_azimuth=s)) for s in (15, 35))
    assert f1(tight, degrees([0]), 30) == 1
    assert loose.subjects().locations[0].radius > 1.2 * tight.subjects().locations[0].radius
    assert f1(quick(seen, settings=Settings(max_distance=80)), degrees([0]), 100) == 0
    assert f1(quick(replace(seen, weight=np.arange(200.0) % 2)), degrees([0]), 40) == 1


@pytest.mark.parametrize("method", ["adaptive", PAPER])
@pytest.mark.parametrize("count", [1, 2, 3, 60])
def test_photos_from_one_point_do_not_break_it(method, count):
    rng = np.random.default_rng(count)
    for heading in (np.zeros(count), turns(rng, count)):
        found = discover(observed(np.zeros(count, complex), heading), method)
        assert len(found.everything.observations) == count
        places = estimates(found.subjects())
        # The paper's lines end 500 m out, and the mixture sees no crossing.
        reach = [GEOD.inv(*place, *degrees([0])[0])[2] for place in places]
        assert 0 <= max(reach) < 700 if method == PAPER else not reach


def test_bad_requests_are_refused(town):
    for options, message in (({"method": "best"}, "no method"), ({"search_limit": 0}, "SEARCH")):
        with pytest.raises(InputError, match=message):
            discover(town[0], **options)
    with pytest.raises(InputError, match="weight"):
        discover(replace(town[0], weight=np.zeros(len(town[0]))))


def test_it_can_be_cancelled(town):
    class Impatient(LoggedProgress):
        fraction = 0

        def report(self, fraction):
            self.fraction = fraction

        def is_cancelled(self):
            return self.fraction > 0.2

    with pytest.raises(Cancelled):
        discover(town[0], job=Job(Impatient()))


def test_real_traffic_lights_beat_clustering_the_projected_points(real_data):
    seen, truth = layers.traffic_lights(real_data)
    assert f1(quick(seen), truth, 3) > 0.55
