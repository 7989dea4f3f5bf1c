from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.evaluate import tables
from poi_density_plugin.core.evaluate.compare import Contender, read_contenders, score
from poi_density_plugin.core.evaluate.ranking import aggregate
from poi_density_plugin.core.evaluate.report.tuning import write_tuning
from poi_density_plugin.core.evaluate.screening import Marks
from poi_density_plugin.core.evaluate.trials import Design, Trials
from poi_density_plugin.core.evaluate.tune import map_grid, rank_thresholds, split, tune
from poi_density_plugin.core.geodesy import GEOD
from poi_density_plugin.core.job import SERIAL_JOB
from poi_density_plugin.core.locate.groups import each_group
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import ESTIMATE_ONLY, Settings


@pytest.mark.parametrize("seed", range(5))
def test_no_order_is_closer_to_the_bins_than_the_aggregate(seed):
    rng = np.random.default_rng(seed)
    losses, weights = rng.integers(0, 9, (4, 5)), rng.dirichlet(np.ones(4))

    def footrule(order):
        return weights @ abs(stats.rankdata(losses, axis=1) - 1 - np.argsort(order)).sum(axis=1)

    best = min(map(footrule, permutations(range(5))))
    assert footrule(aggregate(losses, weights)) == pytest.approx(best)


def test_screening_finds_the_methods_own_peaks(buildings):
    grid = [Settings(0, 55, 500), Settings(0, 27.5, 2000), Settings(11, 27.5, 200)]
    seen = buildings.observations
    peaks = np.array(each_group(Marks.paint(grid, SERIAL_JOB).peaks, seen, SERIAL_JOB))
    for settings, screened in zip(grid, peaks.T):
        found = locate(seen, "sightline-density", settings, wanted=ESTIMATE_ONLY, user_cap=99)
        exact = np.array([(place.longitude, place.latitude) for place in found.locations]).T
        gaps = GEOD.inv(*exact, *screened)[2]
        assert np.median(gaps) < 8
        assert np.mean(gaps < 20) > 0.8  # two peaks of almost one height may swap


def test_thresholds_score_as_the_method_does(buildings):
    trials = Trials.draw(buildings.take(np.array([2, 5])), Design(repeats=0), SERIAL_JOB)
    ranking = rank_thresholds(trials, Settings(), 10, SERIAL_JOB)
    for index in (19, 39):
        method = Contender("sightline-density", ranking.candidates[index])
        expected = score(trials, method, 10, SERIAL_JOB).overlap.mean()
        assert ranking.means[0, index] == pytest.approx(expected)


def test_the_three_sets_share_no_landmark(buildings):
    names = [part.observations.group_names for part in split(buildings, True, 0)]
    assert list(map(len, names)) == [4, 2, 2]
    assert sorted(sum(names, ())) == sorted(buildings.observations.group_names)
    with pytest.raises(InputError, match="3 or more"):
        tune(buildings.take(np.array([0, 1])))


def test_the_whole_search(buildings, tmp_path):
    result = tune(buildings, design=Design((10,), 1))
    assert [len(ranking.candidates) for ranking in result.rankings] == [225, 50, 12, 12]
    maps = result.rankings[0]
    assert maps.candidates == map_grid()
    assert maps.means[:, maps.order()[0]].mean() <= np.quantile(maps.means.mean(axis=0), 0.05)
    kept_back = split(buildings, True, 0)[2].observations.group_names
    assert result.test.trials.dataset.observations.group_names == kept_back
    assert read_contenders(tables.winners(result)) == result.winners
    assert len(tables.rankings(result)["photos_all"]) == 299
    write_tuning(tmp_path / "report.html", result)
    assert str(result.winners[0].settings) in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("method", ["dbscan", "p-dbscan"])
def test_settings_that_lose_to_the_defaults_are_not_given_as_best(buildings, tmp_path, method):
    """At this scale no setting that is tried reaches from one camera to another."""
    result = tune(buildings, [method], Design(repeats=0), scale=0.001)
    (best,), (searched,) = read_contenders(tables.winners(result)), result.searched
    again = score(result.test.trials, best, 10, SERIAL_JOB)
    assert best != searched
    assert again.distance.tolist() == result.test.scores[method].distance.tolist()
    write_tuning(tmp_path / "report.html", result)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert f"<td>{best.settings}</td><td>the defaults</td>" in report


def test_the_tables_of_settings_hold_only_what_can_be_tuned():
    assert list(tables.settings([Settings(threshold=0.5)])) == [
        *("sigma_azimuth", "sigma_position", "max_distance", "cell_size", "threshold"),
        *("cluster_radius", "cluster_minimum"),
    ]
