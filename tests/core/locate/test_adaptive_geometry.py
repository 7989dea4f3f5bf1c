"""Cases whose answer can be drawn with a ruler, and crowds before one façade."""

from dataclasses import replace

import numpy as np
import pytest

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY, Settings
from tests.bearings import aimed, layer, place_of, ring

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def find(seen, method="adaptive", **settings):
    return locate(seen, method, Settings(**settings), wanted=ESTIMATE_ONLY).locations


def misses(found, targets):
    return abs(np.array([place_of(each) for each in found]) - targets)


def wedge(rng, count, distance=60, gps=7):
    """Phones south of a subject at 0, whose positions err while their aim does not."""
    cameras = -1j * distance * np.exp(rng.normal(0, 0.3, count) + 1j * rng.normal(0, 0.15, count))
    noisy = cameras + gps * rng.standard_t(3, (count, 2)) @ [1, 1j]
    return aimed(noisy, noisy - cameras, 12 * rng.standard_t(3, count))


@pytest.mark.parametrize(
    ("cameras", "target"),
    [
        ([-8000, 7000 + 500j], 2000 + 12_000j),
        ([-150, 150], 500j),
        ([-40j, 1800, -900 + 1400j], 0),
        ([-60, 90], 20 + 110j),
    ],
)
def test_lines_that_meet_give_their_crossing_whatever_else_is_in_the_layer(cameras, target):
    rng = np.random.default_rng(0)
    fix, others = aimed(cameras, target), [wedge(rng, 30) for _ in range(20)]
    alone, among = find(fix)[0], find(layer([fix, *others]))[0]
    assert (alone.status, alone.learned.kind) == ("located", "instrument")
    assert misses([alone, among], target).max() < 0.002 * alone.learned.distance
    assert among.radius == pytest.approx(alone.radius, rel=0.01)


def test_repeats_sharpen_a_towers_direction_but_keep_its_bias():
    rng = np.random.default_rng(1)
    once, often = (
        find(
            layer([aimed([-500, 500] * k, 870j, rng.normal(0, 2, 2 * k)) for _ in range(40)]),
            kind="instrument",
            sigma_azimuth=2,
        )
        for k in (1, 36)
    )
    assert misses(often, 870j).mean() < misses(once, 870j).mean() / 4
    assert 0.6 < often[0].radius / once[0].radius < 0.9


def test_a_stray_among_repeats_is_not_averaged_in():
    seen = aimed([-500, 500] * 10, 870j, np.r_[70, np.zeros(19)])
    found = locate(seen).locations[0]
    assert abs(place_of(found) - 870j) < 5
    assert found.probability[0] < 0.1 < 0.9 < found.probability[1:].min()


@pytest.mark.parametrize("north", [0, 3.7])
def test_bearings_rounded_to_a_compass_rose_do_as_well_as_lenth(north):
    rng = np.random.default_rng(2)
    targets = rng.uniform(-500, 500, 12) + 1000j
    roads = [aimed(np.linspace(-300, 300, 30), target, rng.normal(0, 1, 30)) for target in targets]
    roads = [replace(r, azimuth=np.round((r.azimuth - north) / 22.5) * 22.5 + north) for r in roads]
    ours, lenth = ([find(road, m)[0] for road in roads] for m in ("adaptive", "lenth-mle"))
    assert np.median(misses(ours, targets)) < 1.5 * np.median(misses(lenth, targets))


def test_rough_bearings_are_not_lent_a_better_instruments_precision():
    rng = np.random.default_rng(3)
    rough, fine = (
        1500 * np.arange(80),
        1500 * (np.arange(240) % 80 + 6j + 1j * (np.arange(240) // 80)),
    )
    groups = [aimed(at + ring(rng, 3, 500), at, rng.normal(0, 8, 3)) for at in rough]
    groups += [aimed(at + ring(rng, 4, 500), at, rng.normal(0, 2, 4)) for at in fine]
    found = find(layer(groups))[:80]
    assert np.mean(misses(found, rough) < [each.radius for each in found]) >= 0.88


@pytest.mark.parametrize("count", [10, 60, 400])
def test_a_crowd_before_a_facade_finds_its_range_however_large(count):
    rng = np.random.default_rng(count)
    seen = layer([wedge(rng, count) for _ in range(16)])
    found = find(seen)
    assert np.mean([each.learned.kind == "photos" for each in found]) > 0.8
    assert misses(found, 0).mean() < 0.75 * misses(find(seen, "sightline-density"), 0).mean()
    assert np.mean(misses(found, 0) < [each.radius for each in found]) >= 0.9


def test_a_large_group_is_placed_by_all_its_bearings():
    rng = np.random.default_rng(4)
    seen = layer([aimed(ring(rng, 5000, 3000), 0, rng.normal(0, 3, 5000)) for _ in range(6)])
    ours, lenth = (find(seen, m, sigma_azimuth=3) for m in ("adaptive", "lenth-mle"))
    assert misses(ours, 0).mean() < 1.5 * misses(lenth, 0).mean() + 1
    assert find(seen, sigma_azimuth=3, kind="instrument")[0].radius < 1.3 * lenth[0].radius


def test_the_kind_can_be_stated():
    seen = wedge(np.random.default_rng(5), 20)
    assert find(seen, kind="instrument")[0].learned.kind == "instrument"
    assert find(aimed([-500, 500], 870j), kind="photos")[0].learned.kind == "photos"
    with pytest.raises(InputError, match="photos or instrument"):
        Settings(kind="drone")


def test_bearings_known_only_up_to_a_half_turn():
    rng = np.random.default_rng(6)
    towers, targets = [-1000 - 800j, 1000 - 800j, 1100 + 900j, -900 + 1000j], ring(rng, 40, 400)
    seen = layer([aimed(towers, target, rng.normal(0, 3, 4)) for target in targets])
    flipped = replace(seen, azimuth=(seen.azimuth + 180 * rng.integers(2, size=160)) % 360)
    found = find(flipped, axial=True)
    assert misses(found, targets).mean() < 1.1 * misses(find(seen), targets).mean()
    assert sum(each.supporting for each in found) > 155


@pytest.mark.parametrize("turn", [0, 0.6, 2])
def test_the_covariance_describes_the_region(turn):
    turn = np.exp(1j * turn)
    seen = aimed(np.linspace(-300, 300, 12) * turn, 1000j * turn)
    ours, lenth = (
        find(seen, m, sigma_azimuth=1, kind="instrument")[0] for m in ("adaptive", "lenth-mle")
    )
    assert ours.covariance == pytest.approx(lenth.covariance, abs=0.3 * sum(lenth.covariance[:2]))


@pytest.mark.parametrize("method", ["adaptive", "sightline-density"])
@pytest.mark.parametrize("bearings", [[0] * 4, [10] * 4, [-20, -7, 7, 20]])
def test_parallel_or_diverging_lines_are_never_located(method, bearings):
    seen = replace(aimed([-75, -25, 25, 75], 1j), azimuth=np.array(bearings) % 360.0)
    found = find(seen, method)[0]
    assert found.status == "weak"
    assert "parallel" in found.reason or "diverge" in found.reason


def random_scene(rng):
    """Any scale, count, precision and fan of cameras, and any of the optional inputs."""
    count, scale = round(np.exp(rng.uniform(0, 6))), np.exp(rng.uniform(0, 12))
    error, fan = np.exp(rng.uniform(-4, 3)), np.exp(rng.uniform(-3.5, 1.5))
    cameras = scale * np.exp(
        rng.normal(0, 0.3, count) + 1j * rng.normal(rng.uniform(0, 7), fan, count)
    )
    is_stray = rng.random(count) < rng.choice([0, 0, 0.3]) * (count > 8)
    seen = aimed(
        cameras, 0, np.where(is_stray, rng.uniform(0, 360, count), rng.normal(0, error, count))
    )
    columns = {
        "distance": abs(cameras) * rng.lognormal(0, 0.2, count),
        "azimuth_error": np.full(count, error),
        "position_error": np.full(count, scale / 1000),
        "weight": rng.uniform(0.5, 2, count),
        "user": rng.integers(0, count, count),
    }
    settings = {
        "sigma_azimuth": error,
        "kind": "instrument",
        "axial": True,
        "max_distance": 5 * scale,
    }
    columns, settings = (
        {name: value for name, value in each.items() if rng.random() < 0.2}
        for each in (columns, settings)
    )
    return replace(seen, **columns), Settings(**settings)


def test_any_scene_gives_valid_shapes_and_an_honest_radius():
    rng, ratios = np.random.default_rng(7), []
    for seen, settings in (random_scene(rng) for _ in range(120)):
        found = locate(seen, settings=settings).locations[0]
        assert found.footprint.is_valid and found.uncertainty.is_valid
        assert np.isfinite([*found.covariance, found.width, *found.probability]).all()
        ratios += [abs(place_of(found)) / found.radius] * (found.status == "located")
    assert len(ratios) > 60
    assert np.mean(np.array(ratios) < 1) > 0.93


@pytest.mark.parametrize("target", [870j, 300 + 600j, -200 + 1500j])
def test_thousands_of_identical_rows_are_two_bearings(target):
    assert misses(find(aimed([-500, 500] * 3000, target)), target)[0] < 2


def test_all_rows_of_a_large_group_find_a_subject_that_few_are_aimed_at():
    rng = np.random.default_rng(8)

    def crowd(aimed_share):
        cameras = 60 + rng.normal(0, 120, (4000, 2)) @ [1, 1j]
        is_aimed = rng.random(4000) < aimed_share
        error = np.where(is_aimed, rng.normal(0, 12, 4000), rng.uniform(0, 360, 4000))
        return aimed(cameras, 0, error)

    faint, noise = (find(layer([crowd(share) for _ in range(12)])) for share in (0.08, 0))
    assert np.median(misses(faint, 0)) < 10
    assert sum("chance" in (place.reason or "") for place in faint) <= 2
    assert all("chance" in place.reason for place in noise)


def test_a_standpoint_that_two_large_groups_happen_to_share_does_no_harm():
    rng = np.random.default_rng(9)
    cameras = [np.r_[500, rng.normal(0, 300, (5000, 2)) @ [1, 1j]] for _ in range(2)]
    found = find(layer([aimed(each, 0, rng.normal(0, 3, 5001)) for each in cameras]))
    assert misses(found, 0).max() < 1
