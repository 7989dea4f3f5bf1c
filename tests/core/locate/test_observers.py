"""Biases of observers and stations, and calibration on known subjects."""

from dataclasses import replace

import numpy as np
import pytest

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY, Settings
from tests.bearings import aimed, errors, layer, place_of, point, real_set, ring

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

TOWERS = np.array([-1000 - 800j, 1000 - 800j, 1100 + 900j, -900 + 1000j])


def run(seen, **settings):
    return locate(seen, settings=Settings(**settings), wanted=ESTIMATE_ONLY)


def misses(located, targets):
    return abs(np.array([place_of(each) for each in located.locations]) - targets)


def known(targets, count):
    return {str(i): point(target).coords[0] for i, target in enumerate(targets[:count])}


def season(rng, bias, spread):
    targets = rng.uniform(-600, 600, (100, 2)) @ [1, 1j]
    return layer([aimed(TOWERS, t, rng.normal(bias, spread, 4)) for t in targets]), targets


@pytest.mark.parametrize("named", [False, True])
def test_a_tower_that_reads_high_is_found_and_corrected(named):
    seen, targets = season(np.random.default_rng(0), [0, 0, 7, 0], 2)
    fair = season(np.random.default_rng(0), 0, 2)[0]
    located = run(replace(seen, user=np.tile(np.arange(4), 100)) if named else seen)
    observers = located.observers
    order = np.argsort(observers.row)

    assert set(observers.role) == {"user" if named else "station"}
    assert observers.bearings.tolist() == [100] * 4
    assert observers.bias[order] == pytest.approx([0, 0, 7, 0], abs=1)
    assert observers.spread == pytest.approx(2, abs=0.5)
    assert misses(located, targets).mean() < 1.1 * misses(run(fair), targets).mean()


@pytest.mark.parametrize("seed", range(3))
def test_fair_towers_are_left_alone(seed):
    assert abs(run(season(np.random.default_rng(seed), 0, 3)[0]).observers.bias).max() < 1


def test_a_careless_observer_counts_for_less():
    seen, targets = season(np.random.default_rng(1), 0, [9, 2, 2, 2])
    located = run(seen)
    lenth = locate(seen, "lenth-huber")
    assert located.observers.row[located.observers.spread.argmax()] == 0
    assert misses(located, targets).mean() < 0.85 * misses(lenth, targets).mean()


def test_known_subjects_show_a_wrong_north_that_pairs_of_bearings_cannot():
    rng = np.random.default_rng(2)
    targets = 3000 * np.arange(40)
    sides = np.exp(2j * np.pi * rng.random((40, 1))) * [1, 1j]
    seen = layer([aimed(t + 400 * s, t, rng.normal(8, 2, 2)) for t, s in zip(targets, sides)])
    calibrated = run(seen, known=known(targets, 12))
    assert calibrated.observers.role.tolist() == ["rest"]
    assert calibrated.observers.bias[0] == pytest.approx(8, abs=1.5)
    assert misses(calibrated, targets)[12:].mean() < 0.4 * misses(run(seen), targets)[12:].mean()


@pytest.mark.parametrize("shift", [0, 120])
def test_known_subjects_set_the_size_of_the_regions(shift):
    rng = np.random.default_rng(3)
    targets = 3000 * np.arange(150)
    apparent = targets + shift * rng.normal(size=(150, 2)) @ [1, 1j]
    seen = layer([aimed(at + ring(rng, 4, 400), at, rng.normal(0, 2, 4)) for at in apparent])
    located = run(seen, known=known(targets, 50))
    missed = misses(located, targets)[50:]
    radius = np.array([each.radius for each in located.locations[50:]])
    assert np.mean(missed < radius) >= 0.9
    assert np.median(radius) < 3.5 * np.median(missed)


def test_a_third_of_the_real_collars_calibrates_the_rest(real_data):
    seen, truth = real_set(real_data / "collars")
    held = []
    for first in range(3):
        names = dict(zip(seen.group_names[first::3], map(tuple, truth[first::3])))
        found = run(seen, known=names).locations
        is_held = errors(found, truth) < [each.radius for each in found]
        held.append(np.delete(is_held, np.s_[first::3]).mean())
    assert np.mean(held) >= 0.9


def test_known_subjects_that_match_no_group_are_an_error():
    with pytest.raises(InputError, match=r"'0'.*'beacon 1'"):
        run(layer([aimed(TOWERS, 0)]), known={"beacon 1": (13.74, 51.05)})
