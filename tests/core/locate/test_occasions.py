from dataclasses import replace

import numpy as np
import pytest

from poi_density_plugin.core.evaluate.observers import Tourist
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.locate.occasions import MOVING, is_moving
from poi_density_plugin.core.locate.registry import METHODS
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY, Settings
from simulation.bearing_layers import scatter
from tests.bearings import aimed, point, ring

TOWERS = np.array([-700 - 400j, 700 - 400j, 800j])
HOUR, DAY = 3600.0, 86400.0


def season(rng, targets, towers=TOWERS, sigma=3.0, repeats=1, bias=4.0, visit=0.0):
    """Each tower takes `repeats` bearings on each target, six hours after the one before."""
    occasion, tower, _ = np.indices((len(targets), len(towers), repeats)).reshape(3, -1)
    errors = rng.normal(0, sigma, len(tower)) + rng.normal(0, bias, len(towers))[tower]
    errors += rng.normal(0, visit, (len(targets), len(towers)))[occasion, tower]
    seen = aimed(towers[tower], np.asarray(targets)[occasion], errors)
    return replace(seen, time=6 * HOUR * occasion + 20.0 * (np.arange(len(tower)) % repeats))


def walk(rng, count=60):
    track = np.cumsum(scatter(rng, count))
    return 250 * (track - track.mean()) / track.std()


def vehicle(rng):
    """Three new standpoints each day."""
    targets = np.repeat(300 * scatter(rng, 12), 3)
    cameras = targets + 600 * np.exp(1j * (np.arange(36) * 2.1 + rng.normal(0, 0.3, 36)))
    seen = aimed(cameras, targets, rng.normal(0, 4, 36))
    return replace(seen, time=np.arange(36) // 3 * DAY + np.arange(36) % 3 * 400)


def tourists(rng, photos):
    """A year of them, each of whom takes all their photos within minutes."""
    outline = point(0).buffer(3e-4)
    seen = simulate([outline], [photos], Tourist(), seed=int(rng.integers(1e6))).observations
    arrival = rng.uniform(0, 365 * DAY, seen.user.max() + 1)
    return replace(seen, time=arrival[seen.user] + rng.uniform(0, 900, len(seen)))


def untimed(seen):
    return replace(seen, time=None)


def by_bearing(seen):
    return seen.take(np.argsort(seen.azimuth))


MOVERS = {
    "a walk": lambda rng: season(rng, walk(rng)),
    "a walk, from two towers": lambda rng: season(rng, walk(rng), TOWERS[:2]),
    "a walk without times": lambda rng: untimed(season(rng, walk(rng))),
    "a walk in shuffled rows": lambda rng: season(rng, walk(rng)).take(rng.permutation(180)),
    "a new place each time": lambda rng: season(rng, 250 * scatter(rng, 20), bias=0),
    "two occasions": lambda rng: season(rng, [-350, 350 + 200j], sigma=2, bias=0),
    "a vehicle": vehicle,
}
STILL = {
    "repeats": lambda rng: season(rng, np.zeros(60)),
    "poor repeats": lambda rng: season(rng, np.zeros(8), sigma=12),
    "two rounds": lambda rng: season(rng, np.zeros(2), sigma=6),
    "errors shared by a visit": lambda rng: season(rng, np.zeros(20), sigma=1, repeats=8, visit=5),
    "repeats without times": lambda rng: untimed(season(rng, np.zeros(60), sigma=8)),
    "sorted rows": lambda rng: by_bearing(untimed(season(rng, np.zeros(60), sigma=8))),
    "a few tourists": lambda rng: tourists(rng, 25),
    "a year of tourists": lambda rng: tourists(rng, 4000),
    "one instant": lambda rng: replace(aimed(ring(rng, 9), 0), time=np.zeros(9)),
    "unknown times": lambda rng: replace(aimed(ring(rng, 9), 0), time=np.full(9, np.nan)),
}


def rate(make):
    return np.mean([is_moving(make(np.random.default_rng(seed)))[0] for seed in range(40)])


@pytest.mark.parametrize("name", MOVERS)
def test_a_moving_source_is_noticed(name):
    assert rate(MOVERS[name]) >= 0.9


@pytest.mark.parametrize("name", STILL)
def test_a_still_source_is_not_called_moving(name):
    assert rate(STILL[name]) == 0


@pytest.mark.parametrize("method", METHODS)
def test_no_method_locates_a_moving_source(method):
    rng = np.random.default_rng(0)
    settings = Settings(max_distance=1500, cell_size=20)
    (place,) = locate(season(rng, walk(rng)), method, settings, wanted=ESTIMATE_ONLY).locations
    assert place.status != "located" and place.reason == MOVING
