import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.evaluate.metrics import Truth
from poi_density_plugin.core.evaluate.observers import Instrument
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import Settings
from poi_density_plugin.core.observations import Observations

METHODS = ["lenth-mle", "lenth-huber", "lenth-andrews"]
FRAME, UNIT = Frame(20.0, 0.0), 100.0
#: Lenth's example: x, y and bearing. The sixth is an outlier.
EXAMPLE = np.array(
    [
        [9.0, 9.4, 9.95, 8.7, 8.07, 5.6, 4.4, 1.85],
        [3.2, 5.5, 9.05, 8.7, 9.7, 9.0, 8.9, 5.25],
        [234, 215, 196, 193, 188, 250, 160, 118],
    ]
)


def fix(method, x, y, bearing, **settings):
    seen = Observations.of(*FRAME.unproject(np.array(x) * UNIT, np.array(y) * UNIT), bearing)
    return locate(seen, method, Settings(**settings)).locations[0]


def position(found):
    return np.array(FRAME.project(found.longitude, found.latitude)) / UNIT


@pytest.mark.parametrize(
    ("method", "outlier", "published"),
    [
        ("lenth-mle", False, (7.23, 1.98, 0.156, 0.156, 0.664)),
        ("lenth-huber", False, (7.21, 1.98, 0.152, 0.152, 0.662)),
        ("lenth-andrews", False, (7.21, 1.97, 0.156, 0.155, 0.669)),
        ("lenth-mle", True, (5.87, 1.13, 1.490, 1.733, 0.509)),
        ("lenth-huber", True, (6.78, 1.66, 0.883, 0.945, 0.600)),
        ("lenth-andrews", True, (7.21, 1.97, 0.156, 0.155, 0.669)),
    ],
)
def test_published_estimates_and_standard_errors(method, outlier, published):
    found = fix(method, *(EXAMPLE if outlier else np.delete(EXAMPLE, 5, axis=1)))
    assert found.status == "located"
    assert position(found) == pytest.approx(published[:2], abs=0.005)
    ring = shapely.get_coordinates(FRAME.project_geometry(found.uncertainty))[:-1].T / UNIT
    errors = ring.std(axis=1) / math.sqrt(-math.log(0.05))
    assert [*errors, np.corrcoef(ring)[0, 1]] == pytest.approx(published[2:], abs=0.001)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("x", "bearing", "reason"),
    [
        ([0], [10], "one bearing"),
        ([0, 0, 0], [10, 20, 30], "one place"),
        ([0, 1, 2], [0, 0, 0], "parallel"),
        ([0, 1], [350, 10], "behind"),
        ([0, 1, 2], [330, 1, 30], "behind"),
        ([0, 1], [45, 135], "behind"),
    ],
)
def test_impossible_geometry_fails_with_its_reason(method, x, bearing, reason):
    found = fix(method, x, [0] * len(x), bearing)
    assert found.status == "failed"
    assert reason in found.reason


@pytest.mark.parametrize("method", METHODS)
def test_two_bearings_have_an_ellipse_only_with_a_known_error(method):
    found = fix(method, [0, 2], [0, 0], [45, 315])
    assert (found.status, found.uncertainty) == ("weak", None)
    assert position(found) == pytest.approx([1, 1])
    found = fix(method, [0, 2], [0, 0], [45, 315], sigma_azimuth=2)
    sideways = math.sqrt(2) * UNIT * math.radians(2)
    assert found.status == "located"
    assert found.radius == pytest.approx(2.448 * sideways, rel=0.01)


def test_ellipses_hold_95_percent_when_the_error_is_known():
    subjects = shapely.points(np.full(600, 179.999), np.linspace(-85, 85, 600))
    seen = simulate(subjects, 6, Instrument(position_error=0)).observations
    found = locate(seen, "lenth-mle", Settings(sigma_azimuth=3)).locations
    distance = Truth.of(subjects).score(found)[0]
    assert 0.92 < np.mean(distance <= [place.radius for place in found]) < 0.98
    inside = [
        shapely.intersects_xy(place.uncertainty, [point.x, point.x - 360], point.y).any()
        for place, point in zip(found, subjects)
    ]
    assert 0.92 < np.mean(inside) < 0.98


@pytest.mark.parametrize("method", METHODS)
def test_a_weight_of_two_is_the_bearing_twice(method):
    seen = Observations.of(*FRAME.unproject(*EXAMPLE[:2] * UNIT), EXAMPLE[2])
    heavy = locate(replace(seen, weight=np.array([2.0] + [1] * 7)), method).locations[0]
    twice = locate(seen.take(np.array([0, *range(8)])), method).locations[0]
    assert position(heavy) == pytest.approx(position(twice), abs=1e-4)
    assert heavy.radius == pytest.approx(twice.radius, rel=1e-3)


TOWERS = [0, 15.32, 8.43], [0, -0.43, 13.49]


@pytest.mark.parametrize("method", METHODS)
def test_bearings_that_meet_only_at_the_pole_are_parallel(method):
    seen = Observations.of([10.399, 10.3997, 10.4003, 10.401], [50] * 4, [0] * 4)
    found = locate(seen, method).locations[0]
    assert (found.status, found.reason) == ("failed", "the bearings are parallel or diverge")


def test_a_cocked_hat_wider_than_the_stated_error_says_so():
    found = fix("lenth-andrews", *TOWERS, [47, 308, 166], sigma_azimuth=1.5)
    assert (found.status, "SIGMA_AZIMUTH" in found.reason) == ("weak", True)
    assert position(found) == pytest.approx(position(fix("lenth-mle", *TOWERS, [47, 308, 166])))


@pytest.mark.parametrize("turn", np.linspace(-2, 2, 9))
def test_an_iteration_that_circles_its_maximum_settles(turn):
    assert fix("lenth-mle", *TOWERS, np.array([53, 313, 140]) + turn).status == "located"


@pytest.mark.parametrize("method", METHODS)
def test_whole_degrees_that_happen_to_meet_are_no_better_than_whole_degrees(method):
    found = fix(method, *TOWERS, [43, 342, 117])
    assert found.radius > 1600 * math.radians(1) / math.sqrt(12)


def test_an_error_pooled_over_a_season_gives_honest_ellipses():
    subjects = shapely.points(np.linspace(10, 11, 600), 50)
    seen = simulate(subjects, 3, Instrument(position_error=0)).observations
    own, pooled = (
        locate(seen, "lenth-mle", Settings(pool_error=pools)).locations for pools in (False, True)
    )
    own, pooled = (
        shapely.contains([each.uncertainty for each in found], subjects).mean()
        for found in (own, pooled)
    )
    assert own < 0.7 < 0.88 < pooled < 0.98


def test_the_covariance_is_the_ellipses():
    found = fix("lenth-mle", *np.delete(EXAMPLE, 5, axis=1))
    east, north, both = np.array(found.covariance) / UNIT**2
    errors = [math.sqrt(east), math.sqrt(north), both / math.sqrt(east * north)]
    assert errors == pytest.approx([0.156, 0.156, 0.664], abs=0.001)
