from dataclasses import replace

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.errors import InputError, LimitError
from poi_density_plugin.core.geodesy import GEOD, area, wrap_degrees
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY, Settings
from poi_density_plugin.core.observations import Observations
from poi_density_plugin.core.surface import tiles
from tests.bearings import aimed, errors, place_of, point, real_set, ring
from tests.core.locate import literal


def find(seen, method="sightline-density", **settings):
    return locate(seen, method, Settings(**settings)).locations[0]


def whole_map(location):
    """The first site's grid, and all the patches pasted onto it."""
    grid = location.density[0].grid
    canvas = np.zeros((grid.rows + 8, grid.columns + 8))
    for patch in location.density[1:]:
        row = round((patch.grid.south - grid.south) / grid.cell) + 4
        column = round((patch.grid.west - grid.west) / grid.cell) + 4
        canvas[row : row + patch.grid.rows, column : column + patch.grid.columns] = patch.values()
    return grid, canvas[4:-4, 4:-4]


def cells_in(geometry, grid):
    return shapely.contains_xy(geometry, *grid.position(*np.indices((grid.columns, grid.rows)))).T


@pytest.fixture
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "TILE", 32)


@pytest.mark.parametrize("origin", [(13.7, 51.0), (-179.9995, 85.0)])
@pytest.mark.parametrize(
    ("sigma_azimuth", "sigma_position", "tolerance"),
    [(0, 0, 0.004), (0, 8, 0.002), (0, 22, 0.01), (6, 0, 0.001), (17, 8, 0.001), (17, 25, 0.02)],
)
def test_agrees_with_the_literal_equations_across_tile_edges(
    small_tiles, origin, sigma_azimuth, sigma_position, tolerance
):
    rng = np.random.default_rng(1)
    seen = aimed(ring(rng, 9, 150), 40 + 25j, rng.normal(0, 4, 9), origin)
    seen = replace(seen, weight=rng.uniform(0.5, 2, 9))
    found = find(
        seen,
        sigma_azimuth=sigma_azimuth,
        sigma_position=sigma_position,
        max_distance=300,
        threshold=0.3,
    )
    grid, fast = whole_map(found)
    slow = literal.weight_map(grid, seen, sigma_azimuth, sigma_position, 300)

    assert len(found.density) > 4
    assert abs(fast - slow).max() < tolerance
    assert GEOD.inv(found.longitude, found.latitude, *literal.estimate(grid, slow))[2] < 0.1
    differ = cells_in(found.footprint, grid) != literal.footprint(slow, 0.3)
    assert (abs(slow[differ] - 0.3) < tolerance).all()


def test_geo_relevance_counts_fields_of_view(small_tiles):
    rng = np.random.default_rng(2)
    fov = np.array([30, 60, np.nan, 120, 200, 360])
    seen = replace(aimed(ring(rng, 6, 100), 0, rng.normal(0, 9, 6)), fov=fov)
    found = find(seen, "geo-relevance", max_distance=250)
    grid, fast = whole_map(found)
    cells = grid.position(*np.meshgrid(np.arange(grid.columns), np.arange(grid.rows)))
    slow = np.zeros(fast.shape)
    for lon, lat, azimuth, width in zip(
        seen.longitude, seen.latitude, seen.azimuth, np.nan_to_num(fov, nan=58.72)
    ):
        toward, _, distance = GEOD.inv(*np.broadcast_arrays(lon, lat, *cells))
        slow += (abs(wrap_degrees(toward - azimuth)) <= width / 2) & (distance <= 250)
    assert abs(fast * slow.max() - slow).max() < 1e-4
    assert (cells_in(found.footprint, grid) == (slow == slow.max())).all()


def test_tied_maxima_are_averaged_and_each_keeps_its_area():
    cross = np.array([-100, -100j])
    seen = aimed(np.r_[cross, 2200 - cross], [0, 0, 2200, 2200])
    found = find(seen, sigma_position=22, max_distance=200)
    assert abs(place_of(found) - 1100) < 1
    assert len(found.footprint.geoms) == 2


def test_a_footprint_keeps_its_hole_and_drops_areas_without_a_maximum():
    corners = np.array([0, 200, 200 + 200j, 200j])
    seen = aimed(np.r_[corners, 900], np.r_[np.roll(corners, -1), 1100])
    footprint = find(seen, sigma_position=11, max_distance=200, threshold=0.5).footprint
    assert [len(part.interiors) for part in footprint.geoms] == [1]
    assert not footprint.intersects(point(100 + 100j))


def test_the_subject_may_lie_outside_the_cameras_box():
    found = find(aimed(np.linspace(-200, 200, 9), 250j), sigma_position=11)
    assert found.status == "located"
    assert abs(place_of(found) - 250j) < 6


@pytest.mark.parametrize("seed", range(6))
def test_moving_turning_and_shuffling_the_scene(seed):
    rng = np.random.default_rng(seed)
    cameras, noise = ring(rng, 30), rng.normal(0, 8, 30)
    first = find(aimed(cameras, 30j, noise))
    origin, turn = (
        (rng.choice([180, rng.uniform(-180, 180)]), rng.uniform(-85, 85)),
        np.exp(1j * seed),
    )
    moved = find(aimed(cameras * turn, 30j * turn, noise, origin))
    shuffled = find(aimed(cameras, 30j, noise).take(rng.permutation(30)))

    assert abs(place_of(moved, origin) / turn - place_of(first)) < 1.5 * 5.5
    assert area(moved.footprint) == pytest.approx(area(first.footprint), rel=0.04)
    assert abs(place_of(shuffled) - place_of(first)) < 1e-3
    assert moved.footprint.is_valid
    assert first.footprint.contains(shapely.Point(first.longitude, first.latitude))


def test_skipping_tiles_changes_no_estimate(small_tiles):
    rng = np.random.default_rng(3)
    seen = aimed(ring(rng, 60, 700), ring(rng, 60, 300))
    settings = Settings(sigma_position=11, threshold=0.01)
    quick = locate(seen, "sightline-density", settings, wanted=ESTIMATE_ONLY).locations[0]
    assert place_of(quick) == place_of(locate(seen, "sightline-density", settings).locations[0])


def test_one_busy_photographer_cannot_outvote_the_rest():
    rng = np.random.default_rng(4)
    targets = np.r_[np.zeros(15), np.full(60, 2000)]
    seen = aimed(targets + ring(rng, 75), targets)
    known = replace(seen, user=np.minimum(seen.user, 15))
    assert abs(place_of(find(seen)) - 2000) < 6
    assert abs(place_of(find(known))) < 6
    assert abs(place_of(locate(known, "sightline-density", user_cap=20).locations[0]) - 2000) < 6
    alone = replace(seen, user=np.zeros(75, int))
    assert (alone.with_user_cap(10).weight == 1).all()


def test_weights_count_and_a_group_without_any_fails():
    rng = np.random.default_rng(5)
    targets = np.repeat([0, 2000, 4000], 10)
    seen = replace(
        aimed(targets + ring(rng, 30), targets),
        weight=np.repeat([1.0, 3, 0], 10),
        group=np.repeat([0, 0, 1], 10),
        group_names=("a", "b"),
    )
    first, second = locate(seen, "sightline-density").locations
    assert abs(place_of(first) - 2000) < 6
    assert second.status == "failed"


def test_one_group_on_two_continents_maps_only_its_sites():
    rng = np.random.default_rng(6)
    here, there = aimed(ring(rng, 20), 0), aimed(ring(rng, 5), 0, origin=(151.2, -33.9))
    columns = (
        np.r_[getattr(here, n), getattr(there, n)] for n in ("longitude", "latitude", "azimuth")
    )
    found = find(Observations.of(*columns))
    assert abs(place_of(found)) < 6
    assert sum(patch.grid.rows * patch.grid.columns for patch in found.density) < 1e6


@pytest.mark.parametrize(
    ("cameras", "targets", "reason"),
    [
        ([0], [100], "no two"),
        ([0, 1, 2j], [99, 100j, -99], "viewpoint"),
        ([0, 60j], [900, 900 + 60j], "parallel"),
    ],
)
def test_poor_geometry_is_weak(cameras, targets, reason):
    found = find(aimed(cameras, targets))
    assert found.status == "weak"
    assert reason in found.reason


@pytest.mark.parametrize("settings", [{"cell_size": 0.001}, {"max_distance": 2e6, "cell_size": 1}])
def test_billions_of_cells_are_refused_with_a_size_that_works(settings):
    seen = aimed(ring(np.random.default_rng(7), 4), 0)
    with pytest.raises(LimitError, match="would work") as refusal:
        find(seen, **settings)
    advised = float(str(refusal.value).split("CELL_SIZE of ")[1].split()[0])
    chosen = Settings(**{**settings, "cell_size": advised})
    found = locate(seen, "sightline-density", chosen, wanted=ESTIMATE_ONLY).locations[0]
    assert abs(place_of(found)) < 30


@pytest.mark.parametrize("bad", [{"cell_size": 0}, {"threshold": 1.5}, {"max_distance": np.nan}])
def test_impossible_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad)).upper()):
        Settings(**bad)


@pytest.mark.parametrize(("name", "plain_version"), [("collars", 128), ("phones", 38)])
def test_real_bearings(real_data, name, plain_version):
    seen, truth = real_set(real_data / name)
    found = locate(seen, "sightline-density", wanted=ESTIMATE_ONLY).locations
    assert errors(found, truth).mean() == pytest.approx(plain_version, rel=0.08)
