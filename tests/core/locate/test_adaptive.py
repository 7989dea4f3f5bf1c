import json
from dataclasses import replace

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.bearings.likelihood import inlier_likelihood_ratio
from poi_density_plugin.core.errors import LimitError
from poi_density_plugin.core.evaluate.metrics import Truth
from poi_density_plugin.core.evaluate.observers import Instrument, Tourist
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.geodesy import Frame, area
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY, Settings, Wanted
from poi_density_plugin.core.locate.sightlines import sightlines
from tests.bearings import aimed, errors, place_of, point, real_set, ring

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def find(seen, **settings):
    return locate(seen, settings=Settings(**settings)).locations[0]


@pytest.mark.parametrize("light", [False, True])
@pytest.mark.parametrize("variance", [1e-4, 0.05, 30])
def test_the_bearing_density_integrates_to_one(light, variance):
    versine = 1 - np.cos(np.linspace(0, 2 * np.pi, 20_000, endpoint=False))
    assert inlier_likelihood_ratio(versine, np.array([variance]), light).mean() == pytest.approx(1)


@pytest.mark.parametrize("radius", [8, 300, 200_000])
def test_it_finds_the_scale_and_the_strays_by_itself(radius):
    rng = np.random.default_rng(0)
    noise = np.r_[rng.normal(0, 4, 40), rng.uniform(40, 320, 20)]
    seen = aimed(ring(rng, 60, radius), 0, noise)
    located = locate(seen)
    found, evidence = located.locations[0], sightlines(located)

    assert found.status == "located"
    assert abs(place_of(found)) < min(found.radius, 0.03 * radius)
    assert find(seen, kind="instrument", sigma_azimuth=4).radius < 0.07 * radius
    assert found.footprint.contains(point(0))
    assert np.median(evidence.probability[:40]) > 0.9
    assert evidence.probability[40:].max() < 0.2
    assert abs(evidence.residual[:40] - noise[:40]).max() < 4
    assert 0.19 < found.learned.stray_share < 0.45
    assert found.learned.spread == pytest.approx(4, rel=0.35)
    assert found.learned.distance == pytest.approx(radius, rel=0.1)
    assert found.supporting == pytest.approx(40, abs=2)


@pytest.mark.parametrize("seed", range(4))
def test_moving_turning_and_shuffling_the_scene(seed):
    rng = np.random.default_rng(seed)
    cameras, noise = ring(rng, 20), rng.normal(0, 8, 20)
    first = find(aimed(cameras, 30j, noise))
    origin, turn = (180 - seed * 1e-4, rng.choice([85, -40])), np.exp(1j * seed)
    moved = find(aimed(cameras * turn, 30j * turn, noise, origin))
    shuffled = find(aimed(cameras, 30j, noise).take(rng.permutation(20)))

    assert abs(place_of(moved, origin) / turn - place_of(first)) < 0.2 * first.radius
    assert abs(place_of(shuffled) - place_of(first)) < 0.01
    assert area(moved.uncertainty) == pytest.approx(area(first.uncertainty), rel=0.2)
    assert moved.footprint.is_valid and moved.uncertainty.is_valid
    assert moved.density[0].values().max() == 1


@pytest.mark.parametrize("count", [4, 12])
def test_the_region_holds_simulated_targets_95_times_in_100(count):
    targets = shapely.points(np.linspace(10, 11, 800), 50)
    seen = simulate(targets, count, Instrument(azimuth_error=6), seed=5).observations
    stated, wanted = Settings(6, kind="instrument"), Wanted(False, False, True, False)
    ours, unstated, lenth = (
        [each.uncertainty for each in locate(seen, *how, wanted=wanted).locations]
        for how in (("adaptive", stated), (), ("lenth-mle", Settings(6)))
    )
    assert 0.92 <= shapely.contains(ours, targets).mean() <= 0.98
    assert np.nanmedian(shapely.area(ours) / shapely.area(lenth)) < 1.2**2
    assert shapely.contains(unstated, targets).mean() > 0.97


def beside_the_paper(subjects, model):
    """Our mean distance and overlap over the paper's, on 5 to 100 simulated photos of each."""
    subjects, counts = subjects * 5, np.repeat([5, 10, 20, 40, 100], len(subjects))
    seen, truth = simulate(subjects, counts, model, seed=8).observations, Truth.of(subjects)
    ours, theirs = (
        np.mean(truth.score(locate(seen, m, wanted=Wanted(False, True, False, False)).locations), 1)
        for m in ("adaptive", "sightline-density")
    )
    return ours / theirs


def test_it_beats_the_paper_on_simulated_photos_of_small_buildings():
    boxes = [shapely.box(0, 0, 15 + i, 40) for i in range(100)]
    distance, overlap = beside_the_paper(list(Frame(7, 45).unproject_geometry(boxes)), Tourist())
    assert distance < 0.9  # 0.7 to 0.8 from seed to seed
    assert overlap > 1


@pytest.mark.parametrize(
    "model", [Tourist(), Tourist(facade_share=0)], ids=["façades", "all round"]
)
def test_it_beats_the_paper_on_simulated_photos_of_its_own_outlines(real_data, model):
    features = json.loads((real_data / "footprints/footprints.geojson").read_text("utf-8"))
    outlines = [shapely.geometry.shape(each["geometry"]) for each in features["features"]]
    assert beside_the_paper(outlines, model)[0] < 0.7


@pytest.mark.parametrize(
    ("name", "share", "slack", "held"),
    [
        ("phones", 0.9, 3, 0.85),
        ("collars", 1, 10, 0.75),
        ("fireballs", 0.9, 20_000, 0.85),
        ("beacons", 1, 0, 0.85),
    ],
)
def test_it_beats_lenth_on_real_bearings_with_honest_radii(real_data, name, share, slack, held):
    """`slack` is how far the set's own truth may be out, in metres."""
    seen, truth = real_set(real_data / name)
    found = locate(seen, wanted=ESTIMATE_ONLY).locations
    missed, radius = errors(found, truth), np.array([each.radius for each in found])
    assert np.mean(missed < radius + slack) >= held
    assert np.median(radius) < 5 * np.median(missed)
    theirs = (
        np.nanmean(errors(locate(seen, method, wanted=ESTIMATE_ONLY).locations, truth))
        for method in ("lenth-mle", "lenth-huber", "lenth-andrews")
    )
    assert missed.mean() < share * min(theirs)


def test_three_photos_from_one_spot_are_weak_and_their_region_holds_the_truth(real_data):
    seen, truth = real_set(real_data / "berliner_dom")
    found = find(seen)
    assert (found.status, found.reason) == ("weak", "the bearings come from one viewpoint")
    assert found.uncertainty.contains(shapely.Point(truth[0]))


ROW = np.linspace(-100, 100, 6)
RNG = np.random.default_rng(1)
CROWD = ring(RNG, 40, 80)


@pytest.mark.parametrize(
    "seen",
    [
        aimed([0], [100j]),
        aimed(np.zeros(5), 100j),
        aimed(ROW, ROW + 500j),
        aimed(CROWD, CROWD + 500j, RNG.normal(0, 0.5, 40)),
        aimed(ROW, 3 * ROW + 300j),
        aimed(ring(RNG, 40), 0, RNG.uniform(0, 360, 40)),
    ],
    ids=["one", "identical", "parallel", "many parallel", "diverging", "noise"],
)
def test_hopeless_geometry_is_never_a_confident_dot(seen):
    found = find(seen)
    assert found.status == "weak" and found.reason
    assert found.radius > 200
    assert area(found.uncertainty) > 10_000


@pytest.mark.parametrize("apart", [200, 1500])
def test_a_second_subject_shows_in_the_region_and_the_raster(apart):
    rng = np.random.default_rng(2)
    targets = np.tile([0, apart], 30)
    found = find(aimed(targets + ring(rng, 60), targets, np.repeat(rng.normal(0, 3, 30), 2)))
    assert "second place" in found.reason
    assert min(abs(place_of(found) - targets)) < 15
    assert found.radius > apart
    parts = [
        (*patch.grid.position(*np.indices(patch.values().shape)[::-1]), patch.values())
        for patch in found.density
    ]
    x, y, values = (np.concatenate(part, axis=None) for part in zip(*parts))
    for target in point(0), point(apart):
        assert found.uncertainty.distance(target) < 1e-4
        assert values[np.hypot(x - target.x, y - target.y) < 3e-4].max() > 0.05


def test_a_burst_counts_about_as_much_as_one_photo():
    rng = np.random.default_rng(3)
    cameras = np.r_[ring(rng, 8), 150 + ring(rng, 60, 2)]
    seen = aimed(cameras, np.r_[np.zeros(8), np.full(60, 120j)], rng.normal(0, 2, 68))
    burst, single = find(seen), find(seen.take(np.arange(9)))
    assert abs(place_of(burst) - place_of(single)) < 5
    repeated = find(seen.take(np.tile(np.arange(8), 25)))
    assert repeated.radius > 0.7 * find(seen.take(np.arange(8))).radius


def test_precise_bearings_from_a_short_base_reach_far():
    noise = np.random.default_rng(6).normal(0, 0.02, 40)
    seen = aimed(np.linspace(-50, 50, 40), 5000j, noise)
    found, stated = find(seen), find(seen, sigma_azimuth=0.02)
    assert abs(place_of(found) - 5000j) < stated.radius < 300
    assert found.learned.spread < 0.04


@pytest.mark.parametrize("count", [5, 20])
def test_one_position_on_another_continent_does_no_harm(count):
    rng = np.random.default_rng(7)
    seen = aimed(ring(rng, count), 0, rng.normal(0, 2, count))
    found = find(replace(seen, longitude=np.r_[-74, seen.longitude[1:]]))
    assert abs(place_of(found)) < 15


def test_neither_a_stranger_nor_one_heavy_weight_silences_the_rest():
    rng = np.random.default_rng(8)
    seen = aimed(ring(rng, 200), 0, rng.normal(0, 5, 200))
    first = np.arange(200) == 0
    assert (
        find(replace(seen, user=first.astype(int)), sigma_azimuth=5, kind="instrument").radius < 30
    )
    assert find(replace(seen, weight=np.where(first, 1000.0, 1))).radius < 1.3 * find(seen).radius
    assert find(replace(seen, weight=np.full(200, 0.001))).radius == find(seen).radius


def test_a_lone_surveyor_loses_nothing():
    rng = np.random.default_rng(4)
    seen = aimed(ring(rng, 30), 0, rng.normal(0, 5, 30))
    assert find(replace(seen, user=np.zeros(30, int))).radius == find(seen).radius


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [("azimuth_error", 1, 20), ("position_error", 2, 70), ("fov", 15, 170)],
)
def test_stated_errors_decide_whom_to_believe(column, good, bad):
    cameras = 200 * np.exp(2j * np.pi * np.arange(6) / 6)
    seen = aimed(cameras, np.tile([0, 25], 3))
    one, other = (
        place_of(find(replace(seen, **{column: np.tile(pair, 3).astype(float)})))
        for pair in ([good, bad], [bad, good])
    )
    assert one.real < 12.5 - 1 < 12.5 + 1 < other.real


def test_stated_ranges_fix_what_parallel_bearings_cannot():
    seen = aimed(np.linspace(-20, 20, 6), 600j)
    found = find(replace(seen, distance=np.array([560, 640, np.nan, 610, 590, 600])))
    assert abs(place_of(found) - 600j) < 50
    assert found.status == "located"


@pytest.mark.parametrize("metres", [5, 600, 40_000])
def test_one_bearing_with_a_range_is_a_position(metres):
    found = find(replace(aimed([0], metres * 1j), distance=np.array([float(metres)])))
    assert abs(place_of(found) - metres * 1j) < 0.15 * metres


def test_settings_are_honoured():
    rng = np.random.default_rng(5)
    seen = aimed(ring(rng, 12), 0, rng.normal(0, 2, 12))
    usual = find(seen)
    assert find(seen, sigma_azimuth=20).radius > 3 * usual.radius
    assert find(seen, sigma_position=60).radius > 3 * usual.radius
    assert area(find(seen, threshold=0.1).footprint) > 2 * area(usual.footprint)
    assert find(seen, cell_size=2).density[0].grid.cell == 2
    assert abs(place_of(find(aimed(ROW, 3000j), max_distance=400))) < 450
    with pytest.raises(LimitError, match="CELL_SIZE"):
        find(seen, cell_size=1e-4)
